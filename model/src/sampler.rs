//! Drawing a token from logits.

use throwline_core::completer::Sampling;

/// Tokens under e^-16 times as likely as the best are not worth an exponential and a sort.
const NEGLIGIBLE: f32 = 16.0;

pub struct Sampler {
    random: fastrand::Rng,
    temperature: f32,
    top_p: f32,
}

impl Sampler {
    /// Each sample has its own random numbers, so it does not depend on how many others are drawn.
    pub fn new(sampling: &Sampling, sample: usize) -> Self {
        let seed = fastrand::Rng::with_seed(sampling.seed).u64(..) ^ fastrand::Rng::with_seed(!(sample as u64)).u64(..);
        Self { random: fastrand::Rng::with_seed(seed), temperature: sampling.temperature, top_p: sampling.top_p }
    }

    /// An index into `logits`; `None` if none of them is a number.
    pub fn draw(&mut self, logits: &[f32]) -> Option<usize> {
        let best =
            logits.iter().copied().fold(f32::NEG_INFINITY, |best, logit| if logit > best { logit } else { best });
        if !best.is_finite() {
            return None;
        }
        if self.temperature == 0.0 {
            return logits.iter().position(|logit| *logit == best);
        }
        let floor = best - NEGLIGIBLE * self.temperature;
        let mut likely: Vec<(usize, f32)> = (logits.iter().enumerate())
            .filter(|(_, logit)| **logit >= floor)
            .map(|(index, logit)| (index, ((logit - best) / self.temperature).exp()))
            .collect();
        likely.sort_by(|a, b| b.1.total_cmp(&a.1));

        // The fewest tokens that together have the share `top_p`.
        let wanted = self.top_p * likely.iter().map(|(_, weight)| weight).sum::<f32>();
        let mut total = 0.0;
        let nucleus = likely.iter().position(|(_, weight)| {
            total += weight;
            total >= wanted
        });
        likely.truncate(nucleus.map_or(likely.len(), |last| last + 1));

        let mut point = self.random.f32() * total;
        let drawn = likely.iter().find(|(_, weight)| {
            point -= weight;
            point < 0.0
        });
        drawn.or(likely.last()).map(|(index, _)| *index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sampler(temperature: f32, top_p: f32, seed: u64, sample: usize) -> Sampler {
        Sampler::new(&Sampling { samples: 1, seed, temperature, top_p, max_new_tokens: 1 }, sample)
    }

    fn assert_shares(temperature: f32, top_p: f32, expected: [f32; 3]) {
        let mut sampler = sampler(temperature, top_p, 7, 0);
        let mut shares = [0.0; 3];
        for _ in 0..10_000 {
            shares[sampler.draw(&[0.1, 0.6, 0.3].map(f32::ln)).unwrap()] += 1e-4;
        }
        assert!(shares.iter().zip(expected).all(|(share, expected)| (share - expected).abs() < 0.02), "{shares:?}");
    }

    #[test]
    fn draws_follow_temperature_and_top_p() {
        assert_shares(1.0, 1.0, [0.1, 0.6, 0.3]);
        assert_shares(0.5, 1.0, [1.0 / 46.0, 36.0 / 46.0, 9.0 / 46.0]);
        assert_shares(1.0, 0.8, [0.0, 2.0 / 3.0, 1.0 / 3.0]);
        assert_shares(1.0, 0.0, [0.0, 1.0, 0.0]);
        assert_shares(0.0, 1.0, [0.0, 1.0, 0.0]);
    }

    #[test]
    fn neighbouring_seeds_and_samples_share_no_draws() {
        let draws = |seed, sample| {
            let mut sampler = sampler(1.0, 1.0, seed, sample);
            (0..8).map(|_| sampler.draw(&[0.0; 100])).collect::<Vec<_>>()
        };
        let all: std::collections::HashSet<_> = (0..16).map(|index| draws(index as u64 / 4, index % 4)).collect();
        assert_eq!(all.len(), 16);
    }

    #[test]
    fn logits_that_are_not_numbers_give_no_token() {
        assert_eq!(sampler(1.0, 1.0, 0, 0).draw(&[f32::NAN; 4]), None);
    }
}
