//! A batch of replies between forward passes, of which it needs few.
//!
//! Replies that are equal so far form a branch and share its rows. A pass also reads tokens that a
//! branch is guessed to write next. Each token is still drawn from the model's own logits with the
//! reply's own dice; a right guess only means that the next logits are there already. So neither
//! saving can change a reply.

use super::Work;
use super::lookup::{self, Guess, LONGEST_MATCH};
use super::reply::Reply;
use crate::network::Fork;
use crate::sampler::Odds;
use crate::text::Vocabulary;
use throwline_core::completer::{IsComplete, Sampling};
use throwline_core::{Error, Result};

struct Branch {
    /// Indices of replies.
    members: Vec<usize>,
    /// The branch of the last pass that it grew from.
    parent: usize,
    guess: Vec<u32>,
}

pub struct Writing<'a> {
    pub replies: Vec<Reply<'a>>,
    sampling: Sampling,
    branches: Vec<Branch>,
}

impl<'a> Writing<'a> {
    /// Its first logits are the prompt's.
    pub fn new(replies: Vec<Reply<'a>>, sampling: Sampling) -> Self {
        let members = (0..replies.len()).filter(|&index| replies[index].finish.is_none()).collect();
        Self { replies, sampling, branches: vec![Branch { members, parent: 0, guess: Vec::new() }] }
    }

    pub fn is_done(&self) -> bool {
        self.branches.is_empty()
    }

    /// What the next pass has to read.
    pub fn growth(&self) -> Vec<(Fork, Vec<u32>)> {
        let rows = |branch: &Branch| {
            let drawn = &self.replies[branch.members[0]].drawn;
            let length = drawn.len() - 1;
            (Fork { parent: branch.parent, length }, [&drawn[length..], &branch.guess].concat())
        };
        self.branches.iter().map(rows).collect()
    }

    /// Draws from each branch's rows for as long as its guess holds, and keeps the branches that go on.
    pub fn draw(
        &mut self,
        logits: &[f32],
        vocabulary: &Vocabulary,
        is_complete: IsComplete,
        work: &mut Work,
    ) -> Result<()> {
        let Self { replies, sampling, branches } = self;
        let (mut rows, mut next) = (logits.chunks(vocabulary.size()), Vec::new());
        for (parent, branch) in branches.iter().enumerate() {
            let mut members = branch.members.clone();
            for (at, logits) in rows.by_ref().take(1 + branch.guess.len()).enumerate() {
                let Some(&first) = members.first() else { continue };
                work.right_guesses += usize::from(at > 0);
                let odds = odds(logits, replies[first].owed, vocabulary, sampling)?;
                let mut by_token: Vec<(u32, Vec<usize>)> = Vec::new();
                for member in std::mem::take(&mut members) {
                    let reply = &mut replies[member];
                    let token = odds.draw(&mut reply.dice);
                    reply.add(token, vocabulary.spelling(token), is_complete);
                    work.tokens_written += 1;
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
        *branches = next;
        Ok(())
    }

    /// From the prompt and this batch alone, so that even the rounding does not depend on earlier requests.
    pub fn guess(&mut self, prompt: &[u32], cheap_rows: usize, work: &mut Work) {
        let Self { replies, branches, .. } = self;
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
        lookup::ration(&mut guesses, cheap_rows.saturating_sub(branches.len()));
        for (branch, guess) in branches.iter_mut().zip(guesses) {
            work.guesses += guess.tokens.len();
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
