//! Drawing a token from logits.

use throwline_core::completer::Sampling;

/// Tokens under e^-16 times as likely as the best are not worth an exponential and a sort.
const NEGLIGIBLE: f32 = 16.0;

/// One sample's own random numbers, so that it does not depend on how many others are drawn.
pub struct Dice(fastrand::Rng);

impl Dice {
    pub fn new(seed: u64, sample: usize) -> Self {
        let seed = fastrand::Rng::with_seed(seed).u64(..) ^ fastrand::Rng::with_seed(!(sample as u64)).u64(..);
        Self(fastrand::Rng::with_seed(seed))
    }
}

/// The tokens that may be drawn, with their weights; never none.
pub struct Odds {
    likely: Vec<(u32, f32)>,
    total: f32,
}

impl Odds {
    /// `None` if no logit is a number.
    pub fn new(logits: &[f32], &Sampling { temperature, top_p, .. }: &Sampling) -> Option<Self> {
        let best =
            logits.iter().copied().fold(f32::NEG_INFINITY, |best, logit| if logit > best { logit } else { best });
        if !best.is_finite() {
            return None;
        }
        if temperature == 0.0 {
            let token = logits.iter().position(|logit| *logit == best)?;
            return Some(Self { likely: vec![(token as u32, 1.0)], total: 1.0 });
        }
        let floor = best - NEGLIGIBLE * temperature;
        let mut likely: Vec<(u32, f32)> = (0..)
            .zip(logits)
            .filter(|(_, logit)| **logit >= floor)
            .map(|(token, logit)| (token, ((logit - best) / temperature).exp()))
            .collect();
        likely.sort_by(|a, b| b.1.total_cmp(&a.1));

        // The fewest tokens that together have the share `top_p`.
        let wanted = top_p * likely.iter().map(|(_, weight)| weight).sum::<f32>();
        let mut total = 0.0;
        let nucleus = likely.iter().position(|(_, weight)| {
            total += weight;
            total >= wanted
        });
        likely.truncate(nucleus.map_or(likely.len(), |last| last + 1));
        Some(Self { likely, total })
    }

    /// For logits that were those of `tokens` alone.
    pub fn among(mut self, tokens: &[u32]) -> Self {
        for (token, _) in &mut self.likely {
            *token = tokens[*token as usize];
        }
        self
    }

    pub fn draw(&self, dice: &mut Dice) -> u32 {
        let mut point = dice.0.f32() * self.total;
        let drawn = self.likely.iter().find(|(_, weight)| {
            point -= weight;
            point < 0.0
        });
        drawn.unwrap_or(&self.likely[self.likely.len() - 1]).0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn odds(logits: &[f32], temperature: f32, top_p: f32) -> Option<Odds> {
        Odds::new(logits, &Sampling { samples: 1, seed: 0, temperature, top_p, max_new_tokens: 1 })
    }

    fn assert_shares(temperature: f32, top_p: f32, expected: [f32; 3]) {
        let (odds, mut dice) = (odds(&[0.1, 0.6, 0.3].map(f32::ln), temperature, top_p).unwrap(), Dice::new(7, 0));
        let mut shares = [0.0; 3];
        for _ in 0..10_000 {
            shares[odds.draw(&mut dice) as usize] += 1e-4;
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
            let (odds, mut dice) = (odds(&[0.0; 100], 1.0, 1.0).unwrap(), Dice::new(seed, sample));
            (0..8).map(|_| odds.draw(&mut dice)).collect::<Vec<_>>()
        };
        let all: std::collections::HashSet<_> = (0..16).map(|index| draws(index as u64 / 4, index % 4)).collect();
        assert_eq!(all.len(), 16);
    }

    #[test]
    fn logits_that_are_not_numbers_give_no_token() {
        assert!(odds(&[f32::NAN; 4], 1.0, 1.0).is_none());
    }
}
