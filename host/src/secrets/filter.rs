//! Decides which of the known secrets and credential-like forms in a text count, and masks them.

use super::MASK;
use super::forms::{self, Form, looks_random};
use super::public::Public;
use super::spellings::{Sighting, Spellings};
use super::variables::{Kind, Secret};
use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

/// What a text is, which decides how little counts as a secret in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    /// Code, a message or a log.
    Text,
    /// The same, on its way out of the project.
    Shared,
    /// A recorded value that is to be stored.
    Value,
    /// A recorded value that a new test may use, as the existing test does that it came from.
    Seed,
}

#[derive(Default)]
pub(super) struct Filter {
    secrets: HashSet<Secret>,
    spellings: Spellings,
    pub public: Public,
}

impl Filter {
    pub fn add(&mut self, secrets: Vec<Secret>) {
        for secret in secrets {
            if self.secrets.insert(secret.clone()) {
                self.spellings.add(&secret);
            }
        }
    }

    /// In order, and none touching another.
    pub fn find(&self, text: &str, usage: Usage) -> Vec<Range<usize>> {
        let is_value = matches!(usage, Usage::Value | Usage::Seed);
        let mut places = Vec::new();
        for Sighting { place, kind } in self.spellings.find(text, is_value) {
            let found = &text[place.clone()];
            // A password such as "postgres" is also a word. A real one stays secret even if someone has committed it.
            let is_real_credential = kind == Kind::Credential
                && looks_random(found)
                && self.secrets.contains(&Secret { text: found.to_owned(), kind });
            if is_real_credential || !(self.public.has(found) || is_in_mask(text, &place)) {
                places.push(place);
            }
        }
        for (place, form) in forms::find(text) {
            let counts = match (form, usage) {
                (Form::Issued, _) | (Form::Likely, Usage::Shared | Usage::Value) => true,
                (Form::Possible, Usage::Text | Usage::Shared) => false,
                _ => !self.public.has(&text[place.clone()]),
            };
            if counts {
                places.push(place);
            }
        }
        merged(places)
    }

    pub fn redact<'a>(&self, text: &'a str, usage: Usage) -> Cow<'a, str> {
        let places = self.find(text, usage);
        if places.is_empty() {
            return Cow::Borrowed(text);
        }
        let (mut redacted, mut done) = (String::new(), 0);
        for place in places {
            redacted.push_str(&text[done..place.start]);
            redacted.push_str(MASK);
            done = place.end;
        }
        redacted.push_str(&text[done..]);
        Cow::Owned(redacted)
    }
}

/// A text may be redacted twice, and a password may be the word "secret".
fn is_in_mask(text: &str, place: &Range<usize>) -> bool {
    text.match_indices(MASK).any(|(start, _)| start <= place.start && place.end <= start + MASK.len())
}

fn merged(mut places: Vec<Range<usize>>) -> Vec<Range<usize>> {
    places.sort_by_key(|place| place.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for place in places {
        match merged.last_mut() {
            Some(last) if place.start <= last.end => last.end = last.end.max(place.end),
            _ => merged.push(place),
        }
    }
    merged
}
