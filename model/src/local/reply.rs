//! One sample being written.

use crate::sampler::Dice;
use throwline_core::completer::{Completion, Finish, IsComplete};

pub struct Reply<'a> {
    pub dice: Dice,
    /// The end of `reply_start` that this reply has yet to write.
    pub owed: &'a [u8],
    pub drawn: Vec<u32>,
    pub finish: Option<Finish>,
    written: Vec<u8>,
    /// How many more tokens may add to `written`.
    pub room: usize,
}

impl<'a> Reply<'a> {
    pub fn new(dice: Dice, owed: &'a [u8], room: usize) -> Self {
        let finish = if room == 0 { Some(Finish::Length) } else { None };
        Self { dice, owed, drawn: Vec::new(), finish, written: Vec::new(), room }
    }

    pub fn add(&mut self, token: u32, spelling: &[u8], is_complete: IsComplete) {
        self.drawn.push(token);
        let repaid = spelling.len().min(self.owed.len());
        self.owed = &self.owed[repaid..];
        if spelling.is_empty() {
            self.finish = Some(Finish::Stop);
        } else if repaid < spelling.len() {
            self.written.extend(&spelling[repaid..]);
            self.room -= 1;
            if is_complete(&self.text()) {
                self.finish = Some(Finish::Stop);
            } else if self.room == 0 {
                self.finish = Some(Finish::Length);
            }
        }
    }

    /// What was written, less a character of which only the first bytes have come.
    pub fn text(&self) -> String {
        let unfinished = self.written.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        String::from_utf8_lossy(&self.written[..self.written.len() - unfinished]).into_owned()
    }

    pub fn completion(&self) -> Option<Completion> {
        self.finish.map(|finish| Completion { text: self.text(), finish })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_reply_owes_is_neither_returned_nor_counted() {
        let mut reply = Reply::new(Dice::new(0, 0), b"\n  ", 1);
        reply.add(0, b"\n ", &|_| panic!("nothing is written yet"));
        reply.add(0, b" int", &|_| false);
        assert_eq!(reply.completion(), Some(Completion { text: "int".into(), finish: Finish::Length }));
    }

    #[test]
    fn a_character_split_over_tokens_appears_once_it_is_whole() {
        let mut reply = Reply::new(Dice::new(0, 0), b"", 9);
        reply.add(0, b"a\xc3", &|text| text != "a");
        reply.add(0, b"\xa9", &|text| text != "aé");
        assert_eq!(reply.finish, None);
        reply.add(0, b"", &|_| false);
        assert_eq!(reply.completion(), Some(Completion { text: "aé".into(), finish: Finish::Stop }));
    }
}
