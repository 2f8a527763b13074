//! Says in a few words what a test of a throw shows: `throwsWhenTextIsEmpty`. The words come from the
//! throw's own condition, else from its message or its exception's name.

mod clause;
mod comparison;
mod exception;
mod failure;
mod idiom;
mod lookup;
mod ownership;
mod pattern;
mod phrase;
mod plainness;
mod question;
mod regex;
mod rule;
mod subject;
mod written;

pub use failure::is_about_bad_data;
pub use pattern::{NamePattern, display_name};
pub use question::sign_named;
pub use subject::plain_noun;

use super::draft::{STUB_MESSAGE, Sketch};
use super::message::keep_own_words;
use super::statement::ThrowStatement;
use crate::traces::simple_name;
use crate::words::{camel, is_among, joined, last_name, mentions, words_of};
use clause::{Clause, Wording};
use exception::{
    cause_words, details, fact_in_name, is_bare_label, is_in_other_language, later_sentences, message_words,
};
use rule::Reading;
use subject::Called;
use throwline_core::guard::Guard;
use throwline_core::index::{Index, Operand, ThrowId};
use throwline_core::java::Operator;
use throwline_core::term::{Kind, Opaque, Term};
use throwline_core::verdict::Thrown;
use written::Reason;

/// How long a name should be at most, without its prefix and underscores.
const MAX_NAME_CHARS: usize = 60;
/// What a behaviour may take even after a method with a very long name.
const MIN_ROOM: usize = 40;
/// A word that tells two tests apart may go this far past the limit, since the other choice is a number.
const SPARE_CHARS: usize = 12;
/// A name may go this far past the limit to give the true condition, or where the other choice is to name only the exception.
const LAST_RESORT_CHARS: usize = 28;

/// The result of a method that can do nothing but throw.
const UNSUPPORTED: &str = "isUnsupported";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Behaviour {
    /// What the method does: `throws`, `reportsNoRoom`.
    result: String,
    /// `ClubIsFull`
    condition: Option<String>,
    /// For a pattern that has it beside the condition.
    exception: String,
    /// Another method of the class throws the same exception with the same message.
    is_shared: bool,
    /// What follows the method's name, to tell it from its overloads: `WithGuest`. Most often empty.
    overload: String,
}

impl Behaviour {
    pub fn of(result: String) -> Self {
        Self { result, condition: None, exception: String::new(), is_shared: false, overload: String::new() }
    }

    pub fn throws_when(condition: String, exception: &str) -> Self {
        Self { condition: Some(condition), exception: exception.into(), ..Self::of("throws".into()) }
    }

    fn of_overload(&self, difference: &str) -> Self {
        Self { overload: format!("With{}", camel(difference)), ..self.clone() }
    }

    fn is_quotation(&self) -> bool {
        self.result.starts_with("reports")
    }

    fn chars(&self) -> usize {
        self.result.len() + self.condition.as_ref().map_or(0, |condition| "When".len() + condition.len())
    }

    fn followed_by(&self, words: &str) -> Self {
        let mut longer = self.clone();
        longer.condition.as_mut().unwrap_or(&mut longer.result).push_str(words);
        longer
    }
}

/// Best first, and never none. `guard` is that of the throw within its own method, `chain` what
/// the call throws with its causes down to this throw's exception, and `sketch` the test.
pub fn behaviours(index: &Index, id: ThrowId, guard: &Guard, chain: &[Thrown], sketch: &Sketch) -> Vec<Behaviour> {
    let room = MAX_NAME_CHARS.saturating_sub(sketch.callee.as_deref().unwrap_or("constructor").len()).max(MIN_ROOM);
    let exception = simple_name(&index.throw(id).exception);
    let mut chain = chain.to_vec();
    for thrown in &mut chain {
        keep_own_words(thrown, index);
    }
    let naming = Naming {
        index,
        id,
        guard,
        chain: &chain,
        sketch,
        reason: reason_in_test(index, id, sketch),
        exception,
        expected: chain.first().and_then(|thrown| thrown.classes.first()).map_or(exception, |class| last_name(class)),
        is_called: sketch.callee.as_deref().unwrap_or("<init>") == index.method(index.throw(id).method).name,
        is_in_english: !is_in_other_language(index, id),
        room: room - "throwsWhen".len(),
    };
    let mut found = naming.of_any_length();
    found.retain(|behaviour| behaviour.chars() <= room + LAST_RESORT_CHARS);
    let is_fit = |behaviour: &Behaviour| behaviour.condition.is_some() || behaviour.chars() <= room;
    if found.iter().any(is_fit) {
        found.retain(is_fit);
    }
    if found.is_empty() {
        found.push(naming.of_exception_alone());
    }
    // Where an overload has taken the best name, the same with an ending is better than a mere quotation of the message.
    let first_quotation = found.iter().skip(1).position(Behaviour::is_quotation);
    let at = first_quotation.map_or(found.len(), |at| at + 1);
    let mut longer: Vec<Behaviour> =
        distinctions(index, id, sketch).iter().map(|words| found[0].followed_by(words)).collect();
    longer.retain(|behaviour| behaviour.chars() <= room.max(found[0].chars()) + SPARE_CHARS);
    found.splice(at..at, longer);
    let twins = methods_with_twins(index, id);
    let own_name = &index.method(index.throw(id).method).name;
    if let Some(difference) = &sketch.overload {
        // Where overloads make the same check, each test says which one it is about.
        let at = usize::from(!naming.is_called || !twins.contains(&own_name));
        found.insert(at, found[0].of_overload(difference));
    }
    let is_shared = twins.iter().any(|name| *name != own_name);
    for behaviour in &mut found {
        behaviour.is_shared = is_shared;
    }
    found
}

/// Of a condition with several sides, only the one that holds in the test is its reason.
fn reason_in_test<'a>(index: &'a Index, id: ThrowId, sketch: &Sketch) -> Option<Reason<'a>> {
    // A `?:` in the message has a jump of its own, which would be counted among the condition's.
    let skipped = sketch.tests_skipped.filter(|_| !ThrowStatement::of(index, id).contains(" ? "));
    match (written::reason(index, id)?, skipped) {
        (Reason::Condition(whole), Some(skipped)) => {
            Some(Reason::Condition(written::side_that_held(&whole, skipped).unwrap_or(&whole).clone()))
        }
        (reason, _) => Some(reason),
    }
}

/// The names of the class's other methods that throw the same exception with the same message.
fn methods_with_twins(index: &Index, id: ThrowId) -> Vec<&String> {
    let (own, message) = (index.throw(id), ThrowStatement::of(index, id).message());
    let mut names = Vec::new();
    for other_id in index.throw_ids() {
        let other = index.throw(other_id);
        if other.method != own.method
            && index.method(other.method).owner == index.method(own.method).owner
            && other.exception == own.exception
            && ThrowStatement::of(index, other_id).message() == message
        {
            names.push(&index.method(other.method).name);
        }
    }
    names
}

/// What one test's name is made from.
struct Naming<'a> {
    index: &'a Index,
    id: ThrowId,
    guard: &'a Guard,
    chain: &'a [Thrown],
    sketch: &'a Sketch,
    reason: Option<Reason<'a>>,
    /// The simple name of the target's exception.
    exception: &'a str,
    /// That of what the call throws, which may wrap it.
    expected: &'a str,
    /// The test calls the throw's own method. Another may reach even an unconditional throw only on a condition.
    is_called: bool,
    /// Only then do its messages give words.
    is_in_english: bool,
    /// For the words of a condition.
    room: usize,
}

impl Naming<'_> {
    fn throws_when(&self, condition: String) -> Behaviour {
        let condition = self.side_taken(&condition).unwrap_or(condition);
        let callee = self.sketch.callee.as_deref().unwrap_or_default();
        Behaviour::throws_when(plainness::without_repeat(condition, callee), self.expected)
    }

    /// A message may say "null or empty", but a test passes only one of the two. `None` unless its code shows which.
    fn side_taken(&self, condition: &str) -> Option<String> {
        let code = self.sketch.setup.concat() + &self.sketch.call;
        let has_empty =
            ["\"\"", "\" \"", "[0]", "List<>()", "Set<>()", "Map<>()"].iter().any(|empty| code.contains(empty));
        let endings = ["ExpiredOrInvalid", "InvalidOrExpired", "InvalidOrMissing", "MissingOrInvalid"];
        if let Some(start) = endings.iter().find_map(|ending| condition.strip_suffix(ending)) {
            return Some(format!("{start}Invalid")).filter(|_| {
                self.sketch.call.contains('"') && !self.sketch.has_stubs() && !has_empty && !mentions(&code, "null")
            });
        }
        let (start, quality) = condition.split_once("NullOr").filter(|(_, rest)| is_among("Blank Empty", rest))?;
        if let Some(Reason::Condition(side)) = &self.reason
            && Wording::wanted_null(side, true).is_some()
        {
            return Some(format!("{start}Null"));
        }
        match (has_empty, mentions(&code, "null") || code.contains("builder().build()")) {
            (true, false) => Some(format!("{start}{quality}")),
            (false, true) => Some(format!("{start}Null")),
            _ => None,
        }
    }

    fn of_any_length(&self) -> Vec<Behaviour> {
        let Self { index, id, guard, sketch, exception, room, .. } = *self;
        let throws_when = |condition: String| self.throws_when(condition);
        let (conditions, inner_conditions) = conditions(self);
        let thrown_text = self.chain.last().and_then(|thrown| thrown.message.as_deref()).unwrap_or_default();
        let (obscure_conditions, plain_conditions): (Vec<String>, Vec<String>) = conditions
            .into_iter()
            .partition(|words| self.is_in_english && plainness::is_obscure(words, thrown_text, exception, sketch));
        let (obscure_inner, clear_inner): (Vec<String>, Vec<String>) = inner_conditions
            .into_iter()
            .partition(|words| plainness::is_obscure(words, thrown_text, exception, sketch));
        // A phrase that is cut short may lose what was wrong, so a long one is preferred if it states a condition.
        let long = message_words(index, id, self.chain.last(), room + LAST_RESORT_CHARS);
        let message = match &long {
            Some(words) if self.reading_of(words).condition.is_some_and(|condition| !is_outcome(&condition)) => long,
            _ => message_words(index, id, self.chain.last(), room).or(long),
        };
        let message = message.filter(|_| self.is_in_english);
        let is_unconditional = guard.condition().conjuncts().is_empty() && guard.is_exact() && !guard.is_in_catch();
        let says_so =
            message.as_deref().is_some_and(|words| words.ends_with("NotImplemented") || words == "NotSupported");
        let is_unsupported = is_unconditional
            && (self.is_called || message.is_none() || says_so)
            && (says_so || ["UnsupportedOperationException", "NotImplementedException"].contains(&exception));

        let mut found = Vec::new();
        // One "not found" often serves for several kinds of thing, and for one that is there but deleted.
        let (lookup_fact, other_fact): (Vec<String>, Vec<String>) =
            fact_in_name(exception).into_iter().partition(|words| is_lookup(words));
        if is_unsupported {
            found.push(Behaviour::of(UNSUPPORTED.into()));
        } else if message.is_none() && !plain_conditions.first().is_some_and(|words| is_lookup(words)) {
            found.extend(other_fact.iter().cloned().map(throws_when));
        }
        found.extend(self.misuse_of_iterator().map(throws_when));
        // A helper such as `checkNotNull(what)` has a word of its own for what the test passes as `headers`.
        let quality = |words: &str| words_of(words).pop();
        let is_same_fault = |odd: &String| {
            let is_alike = |own: &String| words_of(own).len() == 3 && quality(own) == quality(odd);
            !self.is_called && !odd.starts_with("Argument") && plain_conditions.first().is_some_and(is_alike)
        };
        // After a row of `instanceof`, a `null` is of no supported type either, but a reader would look for a type.
        let is_of_no_type = |odd: &String| {
            odd.ends_with("Null") && plain_conditions.first().is_some_and(|words| words.ends_with("UnsupportedType"))
        };
        found.extend(
            sketch.odd_argument.clone().filter(|odd| is_same_fault(odd) || is_of_no_type(odd)).map(throws_when),
        );
        // In a refusal, two ids that differ are the owner's and the caller's.
        let compares = |words: &String| words.contains("DiffersFrom") || words.ends_with("DoesNotMatch");
        let mut all_conditions = plain_conditions.iter().chain(&obscure_conditions);
        if self.is_refusal() && all_conditions.any(|words| compares(words) && !words.contains("Password")) {
            found.push(throws_when("UserIsNotOwner".into()));
        }
        found.extend(plain_conditions.into_iter().map(throws_when));
        found.extend(sketch.odd_class.clone().map(throws_when));
        // A login gives one message for both of its faults.
        if sketch.setup.iter().any(|statement| statement.contains("matches(\"wrong-password\"")) {
            found.push(throws_when("PasswordIsWrong".into()));
        }
        let is_reflected = matches!(self.reason, Some(Reason::Failure(catch, _)) if failure::is_of_invocation(catch));
        let failure =
            |part: &String| if is_reflected { "InvokedMethodThrows".to_owned() } else { format!("{part}Fails") };
        // A stub that would fail may never have been called.
        let has_failed = guard.is_in_catch() || sketch.has_stubs() || thrown_text.contains(STUB_MESSAGE);
        found.extend(sketch.failing.iter().filter(|_| has_failed).map(failure).map(throws_when));
        // A handler's message speaks of what failed inside, and an odd argument is why it did.
        found.extend(sketch.odd_argument.clone().filter(|_| guard.is_in_catch()).map(throws_when));
        let (label, message) =
            if message.as_deref().is_some_and(is_bare_label) { (message, None) } else { (None, message) };
        let (labels, label_readings): (Vec<Behaviour>, Vec<Behaviour>) =
            label.map(|words| self.reading_of(&words)).into_iter().partition(Behaviour::is_quotation);
        if !is_unsupported {
            // An exception that was written for this case says it in fewer words than its message, which holds values.
            found.extend(other_fact.into_iter().map(throws_when));
            let mut readings = self.of_message(message, label_readings);
            let tells_more = |reading: &Behaviour| {
                let is_other_fact =
                    |words: &String| !is_outcome(words) && !words.contains("Found") && !is_lookup(words);
                sketch.finds_something() && reading.condition.as_ref().is_some_and(is_other_fact)
            };
            let at = usize::from(readings.first().is_some_and(tells_more));
            readings.splice(at..at, lookup_fact.into_iter().map(throws_when));
            let at = readings.iter().position(|reading| self.says_little(reading)).unwrap_or(readings.len());
            let own_words = clear_inner.into_iter().chain(sketch.fault.clone()).chain(obscure_conditions);
            readings.splice(at..at, own_words.map(throws_when));
            found.extend(readings);
        }
        if !is_unconditional || !self.is_called || !matches!(index.throw(id).operand, Operand::New(_)) {
            found.extend(sketch.odd_argument.clone().map(throws_when));
        } else if !is_unsupported {
            found.push(Behaviour::of(format!("alwaysThrows{}", self.expected)));
        }
        found.extend(sketch.odd_value.clone().filter(|_| !is_unconditional || !self.is_called).map(throws_when));
        found.extend(sketch.only_answer.clone().filter(|_| !guard.is_in_catch()).map(throws_when));
        found.extend(obscure_inner.into_iter().map(throws_when));
        found.extend(labels);
        if guard.is_in_catch()
            && let Some(cause) = self.chain.last().and_then(|thrown| thrown.lasting_cause_class.as_deref())
            && !is_among("Exception RuntimeException Throwable", last_name(cause))
        {
            found.push(Behaviour::of(format!("wraps{}", last_name(cause))));
        }
        found
    }

    /// Whether even the words of the code's own condition say more than this reading of the message.
    fn says_little(&self, reading: &Behaviour) -> bool {
        let Some(condition) = &reading.condition else {
            // `deleteOrderRejectsOrder`, and `rejectsOrderWithStatus` without the value that followed.
            let callee = self.sketch.callee.as_deref().unwrap_or_default();
            return reading.is_quotation()
                || reading
                    .result
                    .strip_prefix("rejects")
                    .is_some_and(|what| callee.contains(what) || what.ends_with("State") || what.ends_with("Status"));
        };
        // Code says "not found" also of a thing that is there, but deleted or another user's.
        let denies_find = is_lookup(condition) && self.sketch.finds_something();
        condition.starts_with("UnableTo") || denies_find
    }

    fn reading_of(&self, words: &str) -> Behaviour {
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
    fn of_message(&self, message: Option<String>, mut readings: Vec<Behaviour>) -> Vec<Behaviour> {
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
        let meaning = match self.reason {
            Some(Reason::Failure(catch, attempt)) if self.sketch.failing.is_none() => {
                let cause = self.chain.last().and_then(|thrown| thrown.cause_class.as_deref());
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
            _ if self.guard.is_in_catch() && self.sketch.failing.is_none() => {
                self.chain.last().and_then(|thrown| failure::meaning_of_class(thrown.cause_class.as_deref()?))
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

    /// What a handler has caught often says what was wrong, where the handler only says what failed.
    fn condition_in_cause(&self) -> Option<String> {
        let words = cause_words(self.index, self.chain.last()?, self.room).filter(|_| self.is_in_english)?;
        self.reading_of(&words).condition.filter(|words| !is_outcome(words))
    }

    /// `ReaderIsClosed`, if closing it is the last thing that the test does first.
    fn closed_input(&self) -> Option<String> {
        let variable = self.sketch.setup.last()?.strip_suffix(".close();")?;
        Some(format!("{}IsClosed", camel(&words_of(variable).pop()?)))
            .filter(|_| variable.chars().all(char::is_alphanumeric))
    }

    /// An iterator's conditions are about its own fields, but its contract says what they mean.
    fn misuse_of_iterator(&self) -> Option<String> {
        let has_moved = self.sketch.setup.iter().any(|statement| statement.contains(".next"));
        match (self.sketch.callee.as_deref()?, self.expected) {
            _ if !self.sketch.call.ends_with("()") => None,
            ("next" | "nextElement", "NoSuchElementException") => Some("NoElementIsLeft".into()),
            ("remove", "IllegalStateException") if !has_moved => Some("NextWasNotCalled".into()),
            _ => None,
        }
    }

    /// Whether the last thing that the test does first is to call the same method, and the message minds that.
    fn is_repeated_call(&self) -> bool {
        let Some((method, _)) = self.sketch.call.split_once('(') else { return false };
        let message = self.chain.last().and_then(|thrown| thrown.message.as_deref()).unwrap_or_default().to_lowercase();
        self.sketch.setup.last().is_some_and(|statement| statement.starts_with(&format!("{method}(")))
            && ["already", "once", "twice"].iter().any(|word| message.contains(word))
    }

    fn is_refusal(&self) -> bool {
        ["AccessDenied", "Forbidden", "NotAuthorized", "Unauthorized"].iter().any(|word| self.exception.contains(word))
    }

    fn of_exception_alone(&self) -> Behaviour {
        let is_rethrown = self.guard.is_in_catch() && !matches!(self.index.throw(self.id).operand, Operand::New(_));
        // `throw e` has a static type such as `Throwable`, which says less than what the test sees.
        Behaviour::of(match (self.chain.len() > 1, is_rethrown) {
            (true, _) => format!("wraps{}", self.exception),
            (false, true) => format!("propagates{}", self.expected),
            (false, false) => format!("throws{}", self.expected),
        })
    }
}

fn is_lookup(words: &str) -> bool {
    words.ends_with("NotFound") || words.ends_with("NotExist")
}

fn is_outcome(words: &str) -> bool {
    words.starts_with("UnableTo") || words.starts_with("AccessIs") || words.ends_with("Fails")
}

/// The throw's condition in words: first those that mean something to a caller, then those about the code's insides.
fn conditions(naming: &Naming) -> (Vec<String>, Vec<String>) {
    let Naming { index, id, guard, sketch, is_called, room, .. } = *naming;
    let (mut plain, mut inner, mut parts) = (Vec::new(), Vec::new(), Vec::new());
    let mut terms = Vec::new();
    let wording = Wording { index, sketch, is_called };
    let own_class = &index.owner(index.throw(id).method).name;
    let mut no_case = |value: &Term, quality: &str| {
        let words = wording.subject(value).map(|noun| format!("{noun}Is{quality}"));
        if concerns_caller(value, own_class, sketch) && !reads_working_variable(value) {
            plain.extend(words)
        } else {
            inner.extend(words)
        }
    };
    match &naming.reason {
        Some(Reason::Condition(term)) => terms.push(term.clone()),
        Some(Reason::NoCase(value)) => no_case(value, if value.ty().is_string() { "Unknown" } else { "Unsupported" }),
        Some(Reason::NoCaseForClass(value)) => no_case(value, "OfUnsupportedType"),
        Some(Reason::AfterChecks) => return (plain, inner),
        Some(Reason::Failure(catch, attempt)) => match failure::stubbed_failure(catch, attempt, sketch) {
            Some(words) => plain.push(words),
            None => inner.extend(failure::declared_failure(catch, attempt, sketch)),
        },
        None => {}
    }
    // Where the guard has gaps, its last part may be an earlier check that the test has passed.
    if !guard.is_in_catch() && (terms.is_empty() || guard.is_exact()) {
        terms.extend(deciding_part(guard, terms.first()).cloned());
    }
    // A local that holds an earlier failure tells a caller nothing.
    let holds_failure = |part: &Term| {
        matches!(part.kind(), Kind::Opaque(_, Opaque::Named(_) | Opaque::Assigned(..)))
            && part.ty().class_name().is_some_and(|class| class.ends_with("Exception") || class.ends_with("Throwable"))
    };
    terms.retain(|term| !term.contains(&mut |part| holds_failure(part)));
    for term in terms {
        let whole = wording.clause(&term, true).map(|clause| clause.shortened(room));
        if let Some(clause) = &whole {
            let is_plain =
                concerns_caller(&term, own_class, sketch) && (clause.is_lookup() || !reads_working_variable(&term));
            if is_plain { plain.push(clause.text()) } else { inner.push(clause.text()) }
        }
        // A part of the condition holds too, and says more than the exception's name.
        if whole.is_none_or(|clause| clause.text().len() > room) {
            parts.extend(wording.clauses_of_parts(&term).iter().map(Clause::text).filter(|words| words.len() <= room));
        }
    }
    plain.truncate(1);
    inner.truncate(1);
    inner.extend(parts.into_iter().take(1));
    (plain, inner)
}

/// The guard's last part, if that alone can be the reason.
fn deciding_part<'a>(guard: &'a Guard, written: Option<&Term>) -> Option<&'a Term> {
    let has = |term: &Term, is_it: fn(&Kind) -> bool| term.contains(&mut |part| is_it(part.kind()));
    let tests_type = |term: &&Term| has(term, |kind| matches!(kind, Kind::InstanceOf(..)));
    let conjuncts = guard.condition().conjuncts();
    let last = conjuncts.last()?;
    // After a `switch` or a row of tests, the value is none of several, and each dereference adds a `!= null`.
    let is_one_of_many = matches!(last.kind(), Kind::Binary(Operator::NotEqual, ..))
        || (matches!(last.kind(), Kind::Unary(..))
            && conjuncts.iter().filter(|one| matches!(one.kind(), Kind::Unary(..))).count() > 1)
        || (tests_type(&last) && conjuncts.iter().filter(tests_type).count() > 1)
        || written.is_some_and(|term| matches!(term.kind(), Kind::And(_)));
    if is_one_of_many { None } else { Some(last) }
}

/// A caller knows the arguments, and what other objects answer. Fields and locals mean nothing to it.
fn concerns_caller(condition: &Term, own_class: &str, sketch: &Sketch) -> bool {
    condition.contains(&mut |part| {
        let asks_another = Called::behind(part).is_some_and(|call| {
            let is_own = match call.receiver {
                Some(receiver) => *receiver.kind() == Kind::This,
                None => call.owner.class_name() == Some(own_class),
            };
            !call.is_of_jdk() && !is_own
        });
        // A constructor may check the fields in which it has just stored its arguments.
        let holds_argument =
            matches!(part.kind(), Kind::Field { field, .. } if sketch.callee.is_none() && sketch.parameters.contains(&field.name));
        asks_another || holds_argument || matches!(part.kind(), Kind::Parameter(_))
    })
}

/// Whether the condition is about a local that the method has worked out for itself, such as the pieces of a text.
fn reads_working_variable(condition: &Term) -> bool {
    condition.contains(&mut |part| match part.kind() {
        Kind::Opaque(_, Opaque::Assigned(_, value)) => Called::behind(value)
            .is_some_and(|call| call.is_of_jdk() || (call.receiver.is_none() && !part.ty().is_string())),
        Kind::Opaque(_, Opaque::Named(_)) => true,
        _ => false,
    })
}

/// Endings that tell tests with one behaviour apart, best first.
fn distinctions(index: &Index, id: ThrowId, sketch: &Sketch) -> Vec<String> {
    // These are in nearly every test of a class, so the throw's own method says more.
    let is_telling = |word: &&String| word.len() > 2 && !["String", "Object", "int"].contains(&word.as_str());
    let (telling, common): (Vec<&String>, Vec<&String>) = sketch.context.iter().partition(is_telling);
    let mut endings: Vec<String> = telling.iter().map(|word| format!("For{}", without_verb(word))).collect();
    let own = &index.method(index.throw(id).method).name;
    if sketch.callee.as_ref() != Some(own) && !own.starts_with('<') {
        endings.push(format!("In{}", camel(own)));
    }
    endings.extend(common.iter().map(|word| format!("For{}", camel(word))));
    endings
}

/// `TrustStore` for `useTrustStore`.
fn without_verb(name: &str) -> String {
    match &words_of(name)[..] {
        [verb, rest @ ..] if !rest.is_empty() && is_among("add enable get put register use", verb) => joined(rest),
        _ => camel(name),
    }
}
