//! Compiles main sources with code of ours in them, and does without the pieces that javac refuses.

use crate::jvm::statements::{Home, Texts, compile_copies};
use crate::jvm::{Answer, Replay};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use throwline_core::text::one_line;
use throwline_core::{Error, Result};
use throwline_jvm::Tool;
use throwline_project::Module;

/// javac holds some errors back until others are mended. After so many rounds, a file loses all its pieces at once.
const PATIENT_ROUNDS: usize = 8;

/// Text to insert. Those at one offset keep their order, and those of one owner stand or fall together.
pub(crate) struct Piece<Owner> {
    pub owner: Owner,
    pub file: PathBuf,
    pub at: usize,
    pub text: String,
}

/// The copy of a statement, as a method of its class.
pub(crate) struct Method<'a> {
    home: &'a Home,
    name: String,
    receiver: String,
}

impl<'a> Method<'a> {
    pub fn new(home: &'a Home, number: usize, variant: usize) -> Self {
        let name = format!("$inline{number}_{variant}");
        Self { home, receiver: format!("{name}_this"), name }
    }

    /// `receiver` is an expression for `this`, if the copy uses it.
    pub fn pieces<Owner: Copy>(&self, owner: Owner, file: &Path, body: &str, receiver: &str) -> Vec<Piece<Owner>> {
        // The semicolon ends the constants of an enum.
        let piece = |at: usize, head: &str, name: &str, body: &str| Piece {
            owner,
            file: file.to_owned(),
            at,
            text: format!(
                "\n; {head} java.lang.Object {name}(java.lang.Object[] $in) throws java.lang.Throwable {{\n{body}\n}}\n"
            ),
        };
        let giver = self.home.receiver_at.map(|at| piece(at, "static", &self.receiver, &format!("return {receiver};")));
        [piece(self.home.at, &self.home.head, &self.name, body)].into_iter().chain(giver).collect()
    }

    pub fn replay(&self, answer: Answer) -> Replay<'_> {
        let receiver = self.home.receiver_at.map(|_| self.receiver.as_str());
        Replay { class: &self.home.holder, method: &self.name, receiver, answer }
    }
}

/// Gives the owners that had to go, each with javac's complaint.
pub(crate) fn compile<Owner: Copy + Ord>(
    tool: &mut Tool,
    module: &Module,
    texts: &Texts,
    mut pieces: Vec<Piece<Owner>>,
    out: &Path,
) -> Result<BTreeMap<Owner, String>> {
    pieces.sort_by_key(|piece| piece.at);
    let mut refused = BTreeMap::new();
    for round in 0.. {
        let mut places: BTreeMap<&Path, Vec<(Range<usize>, Owner)>> = BTreeMap::new();
        let mut copies = Texts::new();
        for (file, text) in texts {
            let (mut copy, mut from) = (String::new(), 0);
            for piece in pieces.iter().filter(|piece| piece.file == *file && !refused.contains_key(&piece.owner)) {
                copy += &text[std::mem::replace(&mut from, piece.at)..piece.at];
                places.entry(file).or_default().push((copy.len()..copy.len() + piece.text.len(), piece.owner));
                copy += &piece.text;
            }
            copies.insert(file.clone(), copy + &text[from..]);
        }
        let errors = compile_copies(tool, module, &copies, out)?;
        if errors.is_empty() {
            break;
        }
        for error in errors {
            let Some(places) = places.get(&*error.file) else {
                return Err(Error::Environment(format!(
                    "the sources of {} do not compile outside the build; check its compiler options: {} {}",
                    module.name,
                    error.file.display(),
                    one_line(&error.message)
                )));
            };
            let distance = |span: &Range<usize>| {
                span.start.saturating_sub(error.offset) + (error.offset + 1).saturating_sub(span.end)
            };
            let nearest =
                if round < PATIENT_ROUNDS { places.iter().map(|(span, _)| distance(span)).min() } else { None };
            for (_, owner) in places.iter().filter(|(span, _)| nearest.is_none_or(|nearest| distance(span) == nearest))
            {
                refused.entry(*owner).or_insert_with(|| one_line(&error.message));
            }
        }
    }
    Ok(refused)
}
