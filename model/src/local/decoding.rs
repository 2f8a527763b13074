//! Writes the replies to one prompt, a batch at a time.

use super::reply::Reply;
use super::writing::Writing;
use crate::failed;
use crate::network::Network;
use crate::sampler::Dice;
use crate::text::Vocabulary;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use throwline_core::Result;
use throwline_core::completer::{Completion, IsComplete, Sampling};

/// Replies decoded together. More would add memory but no speed.
pub const BATCH: usize = 16;

/// Each can be turned off, to show that it changes no reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Speedups {
    pub prefix_cache: bool,
    pub batching: bool,
    pub speculation: bool,
}

impl Speedups {
    pub const ALL: Self = Self { prefix_cache: true, batching: true, speculation: true };
    pub const NONE: Self = Self { prefix_cache: false, batching: false, speculation: false };
}

/// What a model has done so far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Work {
    pub prompt_tokens: usize,
    /// Those that the cache did not have.
    pub tokens_read: usize,
    pub reading: Duration,
    pub tokens_written: usize,
    pub writing: Duration,
    pub passes: usize,
    pub guesses: usize,
    pub right_guesses: usize,
}

/// What is asked of [`Decoder::run`].
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub prompt: &'a [u32],
    /// Bytes that every reply must begin with, and that are not part of it.
    pub owed: &'a [u8],
    pub sampling: Sampling,
    pub is_complete: IsComplete<'a>,
    pub is_cancelled: &'a AtomicBool,
}

pub struct Decoder {
    pub network: Network,
    pub speedups: Speedups,
    pub work: Work,
}

impl Decoder {
    pub fn new(network: Network) -> Self {
        Self { network, speedups: Speedups::ALL, work: Work::default() }
    }

    /// Hands over each reply with its number: within a batch the shortest first, however they were sped up.
    pub fn run(&mut self, order: Order, vocabulary: &Vocabulary, deliver: &dyn Fn(usize, Completion)) -> Result<()> {
        let Sampling { samples, seed, max_new_tokens, .. } = order.sampling;
        let batch = if self.speedups.batching { BATCH } else { 1 };
        for first in (0..samples).step_by(batch).take_while(|_| !order.is_cancelled.load(Ordering::Relaxed)) {
            let reply = |sample| Reply::new(Dice::new(seed, sample), order.owed, max_new_tokens);
            let writing = Writing::new((first..samples.min(first + batch)).map(reply).collect(), order.sampling);
            self.write(order, vocabulary, writing, &|index, reply| deliver(first + index, reply))?;
        }
        Ok(())
    }

    fn read(&mut self, prompt: &[u32]) -> Result<Vec<f32>> {
        if !self.speedups.prefix_cache {
            self.network.forget_prompt();
        }
        let start = Instant::now();
        self.work.prompt_tokens += prompt.len();
        self.work.tokens_read += prompt.len() - self.network.known_prefix(prompt);
        let logits = self.network.read_prompt(prompt).map_err(failed);
        self.work.reading += start.elapsed();
        logits
    }

    fn write(
        &mut self,
        order: Order,
        vocabulary: &Vocabulary,
        mut writing: Writing,
        deliver: &dyn Fn(usize, Completion),
    ) -> Result<()> {
        let mut logits = self.read(order.prompt)?;
        let start = Instant::now();
        let mut waiting: Vec<usize> = (0..writing.replies.len()).collect();
        loop {
            writing.draw(&logits, vocabulary, order.is_complete, &mut self.work)?;
            let replies = &writing.replies;
            // An open reply is at least one token longer than it is now.
            waiting.sort_by_key(|&at| (replies[at].drawn.len() + usize::from(replies[at].finish.is_none()), at));
            while let Some(reply) = waiting.first().and_then(|&at| replies[at].completion()) {
                deliver(waiting.remove(0), reply);
            }
            if writing.is_done() || order.is_cancelled.load(Ordering::Relaxed) {
                break;
            }
            if self.speedups.speculation {
                writing.guess(order.prompt, self.network.backend().cheap_rows(), &mut self.work);
            }
            logits = self.network.extend(&writing.growth()).map_err(failed)?;
            self.work.passes += 1;
        }
        self.work.writing += start.elapsed();
        Ok(())
    }
}
