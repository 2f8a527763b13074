//! The settings that decide a run's result, and what follows from them for each step.

use fastrand::Rng;
use std::collections::BTreeMap;
use throwline_model::training::Lora;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TrainingOptions {
    pub lora: Lora,
    pub epochs: usize,
    /// Ends the run, and its cosine, early.
    pub max_steps: Option<usize>,
    /// Examples per step.
    pub accumulate: usize,
    pub learning_rate: f64,
    /// In steps.
    pub warmup: usize,
    /// The largest norm of a step's gradient, or 0 for any.
    pub clip: f64,
    pub max_tokens: usize,
    /// In steps; three times an epoch if `None`.
    pub validate_every: Option<usize>,
    pub seed: u64,
}

/// What a stream of random numbers is for. Each derives from the seed alone, so a checkpoint need not hold it.
#[derive(Clone, Copy)]
enum Stream {
    Order,
    Dropout,
}

impl TrainingOptions {
    /// exLong's.
    pub const PAPER: Self = Self {
        lora: Lora { rank: 32, alpha: 16.0, dropout: 0.05 },
        epochs: 3,
        max_steps: None,
        accumulate: 8,
        learning_rate: 2e-4,
        warmup: 10,
        clip: 1.0,
        max_tokens: 4096,
        validate_every: None,
        seed: 0,
    };

    pub fn steps(&self, examples: usize) -> usize {
        (self.epochs * self.steps_per_epoch(examples)).min(self.max_steps.unwrap_or(usize::MAX))
    }

    /// For the step that follows `done` of `steps`, as `transformers`' cosine schedule with warm-up has it.
    pub fn rate(&self, done: usize, steps: usize) -> f64 {
        if done < self.warmup {
            return self.learning_rate * done as f64 / self.warmup as f64;
        }
        let progress = (done - self.warmup) as f64 / (steps - self.warmup) as f64;
        self.learning_rate * (1.0 + (std::f64::consts::PI * progress).cos()) / 2.0
    }

    /// Each step's examples, by index. An epoch's last step may have fewer.
    pub(crate) fn batches(&self, examples: usize) -> Vec<Vec<usize>> {
        let epoch = |number: usize| {
            let mut order: Vec<usize> = (0..examples).collect();
            self.random(Stream::Order, number).shuffle(&mut order);
            order.chunks(self.accumulate).map(<[usize]>::to_vec).collect::<Vec<_>>()
        };
        (0..).flat_map(epoch).take(self.steps(examples)).collect()
    }

    pub(crate) fn dropout_seed(&self, done: usize) -> u64 {
        self.random(Stream::Dropout, done).u64(..)
    }

    pub(crate) fn validates_after(&self, step: usize, examples: usize) -> bool {
        let every = self.validate_every.unwrap_or(self.steps_per_epoch(examples).div_ceil(3));
        step.is_multiple_of(every) || step == self.steps(examples)
    }

    /// By the flag that sets each.
    pub(crate) fn settings(&self) -> BTreeMap<String, String> {
        let optional = |number: Option<usize>| number.map_or("unset".into(), |number| number.to_string());
        let settings = [
            ("--rank", self.lora.rank.to_string()),
            ("--alpha", self.lora.alpha.to_string()),
            ("--dropout", self.lora.dropout.to_string()),
            ("--epochs", self.epochs.to_string()),
            ("--max-steps", optional(self.max_steps)),
            ("--accumulate", self.accumulate.to_string()),
            ("--learning-rate", self.learning_rate.to_string()),
            ("--warmup", self.warmup.to_string()),
            ("--clip", self.clip.to_string()),
            ("--max-tokens", self.max_tokens.to_string()),
            ("--validate-every", optional(self.validate_every)),
            ("--seed", self.seed.to_string()),
        ];
        settings.into_iter().map(|(flag, value)| (flag.to_owned(), value)).collect()
    }

    fn steps_per_epoch(&self, examples: usize) -> usize {
        examples.div_ceil(self.accumulate)
    }

    fn random(&self, stream: Stream, index: usize) -> Rng {
        let mixed = |seed: u64, part: u64| Rng::with_seed(seed).u64(..) ^ part;
        Rng::with_seed(mixed(mixed(self.seed, stream as u64), index as u64)).fork()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_epoch_has_every_example_once_in_an_order_of_its_own() {
        let recipe = TrainingOptions { epochs: 2, ..TrainingOptions::PAPER };
        let batches = recipe.batches(20);
        assert_eq!(batches.iter().map(Vec::len).collect::<Vec<_>>(), [8, 8, 4, 8, 8, 4]);
        let (first, second) = (batches[..3].concat(), batches[3..].concat());
        assert_ne!(first, second);
        assert!((0..20).all(|example| first.contains(&example) && second.contains(&example)));
        assert_eq!(TrainingOptions { max_steps: Some(4), ..recipe }.batches(20), batches[..4]);
        assert_ne!(TrainingOptions { seed: 1, ..recipe }.batches(20), batches);
    }
}
