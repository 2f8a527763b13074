//! Writes a batch of replies in few forward passes.
//!
//! Replies that are equal so far form a branch and share its rows. A pass also reads tokens that a
//! branch is guessed to write next. Each token is still drawn from the model's own logits with the
//! reply's own dice; a right guess only means that the next logits are there already. So neither
//! saving can change a reply.

use super::lookup::{self, Guess, LONGEST_MATCH};
use super::reply::Reply;
use crate::failed;
use crate::network::{Fork, Network};
use crate::sampler::{Dice, Odds};
use crate::text::Vocabulary;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use throwline_core::completer::{Completion, IsComplete, Sampling};
use throwline_core::{Error, Result};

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

struct Branch {
    /// Indices of replies.
    members: Vec<usize>,
    /// The branch of the last pass that it grew from.
    parent: usize,
    guess: Vec<u32>,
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
            let mut replies: Vec<Reply> = (first..samples.min(first + batch)).map(reply).collect();
            self.write(order, vocabulary, &mut replies, &|index, reply| deliver(first + index, reply))?;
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
        replies: &mut [Reply],
        deliver: &dyn Fn(usize, Completion),
    ) -> Result<()> {
        let mut logits = self.read(order.prompt)?;
        let start = Instant::now();
        let mut waiting: Vec<usize> = (0..replies.len()).collect();
        let members = waiting.iter().copied().filter(|&index| replies[index].finish.is_none()).collect();
        let mut branches = vec![Branch { members, parent: 0, guess: Vec::new() }];
        loop {
            branches = self.draw(order, vocabulary, &branches, &logits, replies)?;
            // An open reply is at least one token longer than it is now.
            waiting.sort_by_key(|&at| (replies[at].drawn.len() + usize::from(replies[at].finish.is_none()), at));
            while let Some(reply) = waiting.first().and_then(|&at| replies[at].completion()) {
                deliver(waiting.remove(0), reply);
            }
            if branches.is_empty() || order.is_cancelled.load(Ordering::Relaxed) {
                break;
            }
            if self.speedups.speculation {
                self.guess(order.prompt, &mut branches, replies);
            }
            let rows = |branch: &Branch| {
                let drawn = &replies[branch.members[0]].drawn;
                let length = drawn.len() - 1;
                (Fork { parent: branch.parent, length }, [&drawn[length..], &branch.guess].concat())
            };
            logits = self.network.extend(&branches.iter().map(rows).collect::<Vec<_>>()).map_err(failed)?;
            self.work.passes += 1;
        }
        self.work.writing += start.elapsed();
        Ok(())
    }

    /// Draws from each branch's rows for as long as its guess holds, and gives the branches that go on.
    fn draw(
        &mut self,
        order: Order,
        vocabulary: &Vocabulary,
        branches: &[Branch],
        logits: &[f32],
        replies: &mut [Reply],
    ) -> Result<Vec<Branch>> {
        let (mut rows, mut next) = (logits.chunks(vocabulary.size()), Vec::new());
        for (parent, branch) in branches.iter().enumerate() {
            let mut members = branch.members.clone();
            for (at, logits) in rows.by_ref().take(1 + branch.guess.len()).enumerate() {
                let Some(&first) = members.first() else { continue };
                self.work.right_guesses += usize::from(at > 0);
                let odds = odds(logits, replies[first].owed, vocabulary, &order.sampling)?;
                let mut by_token: Vec<(u32, Vec<usize>)> = Vec::new();
                for member in std::mem::take(&mut members) {
                    let reply = &mut replies[member];
                    let token = odds.draw(&mut reply.dice);
                    reply.add(token, vocabulary.spelling(token), order.is_complete);
                    self.work.tokens_written += 1;
                    match by_token.iter_mut().find(|(same, _)| *same == token) {
                        _ if reply.finish.is_some() => {}
                        _ if branch.guess.get(at) == Some(&token) => members.push(member),
                        Some((_, others)) => others.push(member),
                        None => by_token.push((token, vec![member])),
                    }
                }
                next.extend(by_token.into_iter().map(|(_, members)| Branch { members, parent, guess: Vec::new() }));
            }
        }
        Ok(next)
    }

    /// From the prompt and this batch alone, so that even the rounding does not depend on earlier requests.
    fn guess(&mut self, prompt: &[u32], branches: &mut [Branch], replies: &[Reply]) {
        let lead = &prompt[prompt.len().saturating_sub(LONGEST_MATCH)..];
        let texts: Vec<Vec<u32>> = replies.iter().map(|reply| [lead, &reply.drawn].concat()).collect();
        let guess = |branch: &Branch| {
            let own = branch.members[0];
            let all = [prompt].into_iter().chain(texts.iter().chain([&texts[own]]).map(Vec::as_slice));
            let mut guess = Guess::new(&texts[own], all);
            guess.tokens.truncate(replies[own].room - 1);
            guess
        };
        let mut guesses: Vec<Guess> = branches.iter().map(guess).collect();
        lookup::ration(&mut guesses, self.network.backend().cheap_rows().saturating_sub(branches.len()));
        for (branch, guess) in branches.iter_mut().zip(guesses) {
            self.work.guesses += guess.tokens.len();
            branch.guess = guess.tokens;
        }
    }
}

fn odds(logits: &[f32], owed: &[u8], vocabulary: &Vocabulary, sampling: &Sampling) -> Result<Odds> {
    let odds = if owed.is_empty() {
        Odds::new(logits, sampling)
    } else {
        let allowed = vocabulary.continuations(owed);
        let logits: Vec<f32> = allowed.iter().map(|&token| logits[token as usize]).collect();
        Odds::new(&logits, sampling).map(|odds| odds.among(&allowed))
    };
    odds.ok_or_else(|| {
        Error::Environment(
            "the model's output is not a number; try another --precision, or another model if its files are damaged"
                .into(),
        )
    })
}
