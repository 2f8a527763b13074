//! What a throw's message, and the exception that it has caught, offer for a test's name.

use super::{Naming, is_outcome};
use crate::style::naming::exception::{cause_words, details, later_sentences};
use crate::style::naming::rule::{self, Reading};
use crate::style::naming::written::Reason;
use crate::style::naming::{Behaviour, failure, is_lookup};
use crate::style::statement::{HOLE, ThrowStatement};
use crate::words::{is_among, joined, mentions, words_of};

/// These say less than any message does.
const GENERAL_PARAMETERS: &str = "arg code data id input key name raw source str string text val value";

impl Naming<'_> {
    /// Whether even the words of the code's own condition say more than this reading of the message.
    pub(super) fn says_little(&self, reading: &Behaviour) -> bool {
        // Without its values, "cannot have offset of 0 and length of 1" is no sentence.
        let message = ThrowStatement::of(self.index, self.id).message().unwrap_or_default();
        if message.matches(HOLE).count() > 2 && self.sketch.fault.is_some() {
            return true;
        }
        let Some(condition) = &reading.condition else {
            // `deleteOrderRejectsOrder`, and `rejectsOrderWithStatus` without the value that followed.
            let callee = self.sketch.callee.as_deref().unwrap_or_default();
            return reading.is_quotation()
                || reading.result.starts_with("refusesTo")
                || reading.result.strip_prefix("rejects").is_some_and(|what| {
                    callee.contains(what) || ["Argument", "State", "Status"].iter().any(|word| what.ends_with(word))
                });
        };
        // Code says "not found" also of a thing that is there, but deleted or another user's.
        let denies_find = is_lookup(condition) && self.sketch.finds_something();
        let is_denial = ["NotAllowedTo", "NotAuthorizedTo"].iter().any(|words| condition.contains(words));
        // "Must start with 'X-'" has lost what it starts with.
        let is_cut = ["NotStart", "NotEnd", "NotContain"].iter().any(|ending| condition.ends_with(ending));
        // "Date required" does not say whether it is `null` or blank, nor which of two.
        let is_label = message.trim_end().ends_with(" required") && message.split_whitespace().count() == 2;
        is_cut
            || is_label
            || is_refused_change(condition)
            || condition.starts_with("UnableTo")
            || condition.starts_with("AccessIs")
            || condition.ends_with("IsRejected")
            || is_denial
            || denies_find
    }

    pub(super) fn reading_of(&self, words: &str) -> Behaviour {
        match rule::reading(words, self.sketch.callee.as_deref().unwrap_or_default(), self.guard.is_in_catch()) {
            Reading::Condition(condition) => self.throws_when(condition),
            Reading::Result(result) => match self.unmet_expectation(&result) {
                Some(condition) => self.throws_when(condition),
                None => Behaviour::of(result),
            },
        }
    }

    /// "Expected ':'" says that it is missing, and "expected an int but was a name" that something else was there.
    fn unmet_expectation(&self, result: &str) -> Option<String> {
        let mut words = words_of(result.strip_prefix("expects")?);
        words.truncate(words.iter().position(|word| is_among("at but for in", word)).unwrap_or(words.len()));
        if words.len() > 1 && is_among("begin one valid", &words[0]) {
            words.remove(0);
        }
        if !(1..=3).contains(&words.len()) || words.iter().any(|word| is_among("be to", word)) {
            return None;
        }
        let message = self.chain.last()?.message.as_deref()?;
        let noun = joined(&words);
        let names_other = ["but", "found", "got"].iter().any(|word| mentions(message, word));
        // "Expected 2 values but got 3" has lost its number.
        let counts = message.split(' ').nth(1).is_some_and(|word| word.parse::<u32>().is_ok());
        if names_other && counts {
            return Some(format!("NumberOf{noun}IsWrong"));
        }
        Some(if names_other { format!("InputIsNot{noun}") } else { format!("{noun}IsMissing") })
    }

    /// What the message says after `readings`, with what the caught exception or the refusal means in its place among that.
    pub(super) fn of_message(&self, message: Option<String>, mut readings: Vec<Behaviour>) -> Vec<Behaviour> {
        readings.extend(message.map(|words| self.reading_of(&words)));
        // "Invalid version (no major number)" has its news in the second place.
        if readings.first().and_then(|first| first.condition.as_ref()).is_some_and(|words| words.ends_with("Invalid")) {
            let details = details(self.index, self.id, self.room).into_iter().map(|words| self.reading_of(&words));
            let is_news =
                |words: &String| !is_outcome(words) && !words.ends_with("Invalid") && !words.contains("Cannot");
            readings.splice(0..0, details.filter(|detail| detail.condition.as_ref().is_some_and(is_news)).take(1));
        }
        // A later sentence that only makes a quotation is most often advice.
        let later = later_sentences(self.index, self.id, self.room).into_iter().map(|words| self.reading_of(&words));
        let has_opening = !readings.is_empty();
        readings.extend(later.filter(|reading| self.is_in_english && (has_opening || !reading.is_quotation())));
        let is_refused = |reading: &Behaviour| reading.condition.as_deref().is_some_and(is_refused_change);
        if readings.first().is_some_and(is_refused) && readings.get(1).is_some_and(|later| later.condition.is_some()) {
            readings.swap(0, 1);
        }
        if let Some(first) = readings.first().and_then(|first| first.condition.as_deref()) {
            readings.splice(0..0, self.invalid_argument(first).map(|words| self.throws_when(words)));
        }
        let cause = self.cause();
        let meaning = match self.reason {
            Some(Reason::Failure(catch, attempt)) if self.sketch.failing.is_none() => {
                let method = self.index.method(self.index.throw(self.id).method);
                let of_input = || {
                    failure::invalid_input(method, catch, attempt, cause)
                        .filter(|_| self.is_called && !self.sketch.has_stubs())
                };
                let meaning = failure::meaning(catch, attempt, cause).or_else(of_input);
                meaning
                    .or_else(|| self.condition_in_cause())
                    .or(self.sketch.odd_value.clone())
                    .or_else(|| self.closed_input())
            }
            // A handler may throw through a helper of its own.
            _ if (self.guard.is_in_catch() || cause.is_some()) && self.sketch.failing.is_none() => {
                cause.and_then(failure::meaning_of_class)
            }
            _ if self.is_refusal() => Some("UserIsNotAuthorized".to_owned()),
            _ if self.is_repeated_call() => Some("CalledTwice".to_owned()),
            _ => None,
        };
        // A message comes first only where it states a condition, and not merely that something failed or was denied.
        let states_condition =
            |reading: &&Behaviour| reading.condition.as_ref().is_some_and(|words| !is_outcome(words));
        if readings
            .first()
            .and_then(|first| first.condition.as_deref())
            .is_some_and(|words| words.starts_with("AccessIs"))
        {
            readings.sort_by_key(|reading| !states_condition(&reading));
        }
        // "Not an amount" has no subject, so `NumberIsMalformed` says more.
        let lacks_subject = |reading: &Behaviour| {
            reading.condition.as_ref().is_some_and(|words| words_of(words).first().is_some_and(|word| word == "not"))
        };
        let is_caught = self.guard.is_in_catch();
        let comes_first = |reading: &&Behaviour| states_condition(reading) && !(is_caught && lacks_subject(reading));
        let at = readings.iter().take_while(comes_first).count();
        readings.splice(at..at, meaning.map(|words| self.throws_when(words)));
        readings
    }

    /// A message may have been copied from another class, and then calls something invalid that this call does not take.
    fn invalid_argument(&self, said: &str) -> Option<String> {
        let ([parameter], Some(odd)) = (&self.sketch.parameters[..], &self.sketch.odd_value) else { return None };
        let (subject, own) = (words_of(said.strip_suffix("IsInvalid")?), words_of(parameter));
        let is_general = own.iter().any(|word| is_among(GENERAL_PARAMETERS, word));
        let is_other = own.iter().all(|word| !subject.contains(word));
        if odd.ends_with("IsInvalid") && !is_general && is_other && self.is_called { Some(odd.clone()) } else { None }
    }

    /// What a handler has caught often says what was wrong, where the handler only says what failed.
    fn condition_in_cause(&self) -> Option<String> {
        let words = cause_words(self.index, self.chain.last()?, self.room).filter(|_| self.is_in_english)?;
        self.reading_of(&words).condition.filter(|words| !is_outcome(words))
    }
}

/// "The name cannot be set" says what was refused, and not why.
fn is_refused_change(condition: &str) -> bool {
    ["Changed", "Modified", "Set", "Updated"].iter().any(|done| condition.ends_with(&format!("CannotBe{done}")))
}
