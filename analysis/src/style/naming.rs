//! Says in a few words what a test of a throw shows: `throwsWhenTextIsEmpty`. The words come from the
//! throw's own condition, else from its message or its exception's name.

mod clause;
mod comparison;
mod failure;
mod lookup;
mod ownership;
mod pattern;
mod phrase;
mod question;
mod rule;
mod subject;
mod written;

pub use pattern::{NamePattern, display_name};

use super::draft::{STUB_MESSAGE, Sketch};
use super::statement::ThrowStatement;
use crate::traces::simple_name;
use crate::words::{camel, is_among, last_name, words_of};
use clause::{Clause, Wording};
use phrase::{fact, phrase};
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
/// A name may go this far past the limit where the other choice is to name only the exception.
const LAST_RESORT_CHARS: usize = 28;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Behaviour {
    /// What the method does: `throws`, `reportsNoRoom`.
    result: String,
    /// `ClubIsFull`
    condition: Option<String>,
    /// For a pattern that has it beside the condition.
    exception: String,
}

impl Behaviour {
    pub fn of(result: String) -> Self {
        Self { result, condition: None, exception: String::new() }
    }

    pub fn throws_when(condition: String, exception: &str) -> Self {
        Self { result: "throws".into(), condition: Some(condition), exception: exception.into() }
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
    // The test expects what its call throws, which may wrap the target's exception.
    let expected = chain.first().and_then(|thrown| thrown.classes.first()).map_or(exception, |class| last_name(class));
    let throws_when = |condition: String| Behaviour::throws_when(condition, expected);
    let room_for_words = room - "throwsWhen".len();
    let (plain_conditions, inner_conditions) = conditions(index, id, guard, sketch, room_for_words);
    let of_message = |words: String| match rule::reading(
        &words,
        sketch.callee.as_deref().unwrap_or_default(),
        guard.is_in_catch(),
    ) {
        Reading::Condition(condition) => throws_when(condition),
        Reading::Result(result) => Behaviour::of(result),
    };
    let message = message_words(index, id, chain.last(), room_for_words)
        .or_else(|| message_words(index, id, chain.last(), room_for_words + LAST_RESORT_CHARS));
    let is_unconditional = guard.condition().conjuncts().is_empty() && guard.is_exact() && !guard.is_in_catch();
    // A caller may reach an unconditional throw only on a condition of its own.
    let is_called = sketch.callee.as_ref() == Some(&index.method(index.throw(id).method).name);
    let is_unsupported = is_unconditional && exception == "UnsupportedOperationException";

    let mut found = Vec::new();
    if is_unsupported {
        found.push(Behaviour::of("isUnsupported".into()));
    } else if message.is_none()
        && !plain_conditions.first().is_some_and(|words| words.ends_with("NotFound") || words.ends_with("NotExist"))
    {
        // One exception often serves for several kinds of thing that are missing, so a lookup's own words come first.
        found.extend(fact_in_name(exception).map(throws_when));
    }
    // A helper such as `checkNotNull(what)` has a word of its own for what the test passes as `headers`.
    let quality = |words: &str| words_of(words).pop();
    let is_same_fault = |odd: &String| {
        plain_conditions.first().is_some_and(|own| words_of(own).len() == 3 && quality(own) == quality(odd))
    };
    found.extend(
        sketch
            .odd_argument
            .clone()
            .filter(|odd| !is_called && !odd.starts_with("Argument") && is_same_fault(odd))
            .map(throws_when),
    );
    found.extend(plain_conditions.into_iter().map(throws_when));
    found.extend(sketch.failing.iter().map(|part| throws_when(format!("{part}Fails"))));
    // A handler's message speaks of what failed inside, and an odd argument is why it did.
    found.extend(sketch.odd_argument.clone().filter(|_| guard.is_in_catch()).map(throws_when));
    if !is_unsupported {
        // An exception that was written for this case says it in fewer words than its message, which holds values.
        found.extend(fact_in_name(exception).map(throws_when));
        let mut readings: Vec<Behaviour> =
            message.into_iter().chain(later_sentences(index, id, room_for_words)).map(of_message).collect();
        let is_refusal =
            ["AccessDenied", "Forbidden", "NotAuthorized", "Unauthorized"].iter().any(|word| exception.contains(word));
        let of_exception = match written::reason(index, id) {
            Some(Reason::Failure(catch, _)) if sketch.failing.is_none() => {
                failure::meaning(catch, chain.last().and_then(|thrown| thrown.cause_class.as_deref()))
            }
            _ if is_refusal => Some("UserIsNotAuthorized".to_owned()),
            _ => None,
        };
        // A message comes first only where it states a condition, and not merely that something failed.
        let states_condition = |reading: &&Behaviour| {
            reading.condition.as_ref().is_some_and(|words| !words.starts_with("UnableTo") && !words.ends_with("Fails"))
        };
        let at = readings.iter().take_while(states_condition).count();
        readings.splice(at..at, of_exception.map(throws_when));
        found.extend(readings);
    }
    if is_unconditional && is_called && matches!(index.throw(id).operand, Operand::New(_)) {
        if !is_unsupported {
            found.push(Behaviour::of(format!("alwaysThrows{expected}")));
        }
    } else {
        found.extend(sketch.odd_argument.clone().map(throws_when));
    }
    found.extend(inner_conditions.into_iter().map(throws_when));
    if guard.is_in_catch()
        && let Some(cause) = chain.last().and_then(|thrown| thrown.lasting_cause_class.as_deref())
    {
        found.push(Behaviour::of(format!("wraps{}", last_name(cause))));
    }
    let has_short_one = found.iter().any(|behaviour| behaviour.chars() <= room);
    let room = if has_short_one { room } else { room + LAST_RESORT_CHARS };
    found.retain(|behaviour| behaviour.chars() <= room);
    if found.is_empty() {
        let verb = if chain.len() > 1 {
            "wraps"
        } else if guard.is_in_catch() && !matches!(index.throw(id).operand, Operand::New(_)) {
            "propagates"
        } else {
            "throws"
        };
        // `throw e` has a static type such as `Throwable`, which says less than what the test sees.
        found.push(Behaviour::of(format!("{verb}{}", if chain.len() > 1 { exception } else { expected })));
    }
    // Where an overload has taken the best name, the same with an ending is better than a mere quotation of the message.
    let first_quotation = found.iter().skip(1).position(|behaviour| behaviour.result.starts_with("reports"));
    let at = first_quotation.map_or(found.len(), |at| at + 1);
    let mut longer: Vec<Behaviour> =
        distinctions(index, id, sketch).iter().map(|words| found[0].followed_by(words)).collect();
    longer.retain(|behaviour| behaviour.chars() <= room + SPARE_CHARS);
    found.splice(at..at, longer);
    found
}

/// The throw's condition in words: first those that mean something to a caller, then those about the code's insides.
fn conditions(index: &Index, id: ThrowId, guard: &Guard, sketch: &Sketch, room: usize) -> (Vec<String>, Vec<String>) {
    let (mut plain, mut inner, mut parts) = (Vec::new(), Vec::new(), Vec::new());
    let mut terms = Vec::new();
    let is_called = sketch.callee.as_deref().unwrap_or("<init>") == index.method(index.throw(id).method).name;
    let wording = Wording { index, sketch, is_called };
    let own_class = &index.owner(index.throw(id).method).name;
    let mut no_case = |value: &Term, quality: &str| {
        let words = wording.subject(value).map(|noun| format!("{noun}Is{quality}"));
        if concerns_caller(value, own_class) && !reads_working_variable(value) {
            plain.extend(words)
        } else {
            inner.extend(words)
        }
    };
    match written::reason(index, id) {
        Some(Reason::Condition(term)) => terms.push(term),
        Some(Reason::NoCase(value)) => no_case(&value, if value.ty().is_string() { "Unknown" } else { "Unsupported" }),
        Some(Reason::NoCaseForClass(value)) => no_case(&value, "OfUnsupportedType"),
        Some(Reason::AfterChecks) => return (plain, inner),
        Some(Reason::Failure(catch, attempt)) => match failure::stubbed_failure(attempt, sketch) {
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
            let is_plain = concerns_caller(&term, own_class) && (clause.is_lookup() || !reads_working_variable(&term));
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
fn concerns_caller(condition: &Term, own_class: &str) -> bool {
    condition.contains(&mut |part| {
        let asks_another = Called::behind(part).is_some_and(|call| {
            let is_own = match call.receiver {
                Some(receiver) => *receiver.kind() == Kind::This,
                None => call.owner.class_name() == Some(own_class),
            };
            !call.is_of_jdk() && !is_own
        });
        asks_another || matches!(part.kind(), Kind::Parameter(_))
    })
}

/// Whether the condition is about a local that the method has worked out for itself, such as the pieces of a text.
fn reads_working_variable(condition: &Term) -> bool {
    condition.contains(&mut |part| match part.kind() {
        Kind::Opaque(_, Opaque::Assigned(_, value)) => Called::behind(value).is_some_and(|call| call.is_of_jdk()),
        Kind::Opaque(_, Opaque::Named(_)) => true,
        _ => false,
    })
}

/// Throws whose messages begin alike often differ in the sentence that they end with, so that comes first.
fn later_sentences(index: &Index, id: ThrowId, room: usize) -> Vec<String> {
    let message = ThrowStatement::of(index, id).message().filter(|text| text.is_ascii()).unwrap_or_default();
    let message = message.replace("! ", ". ");
    let sentences: Vec<&str> = message.split(". ").skip(1).collect();
    sentences.into_iter().rev().filter_map(|sentence| phrase(sentence, room)).collect()
}

/// The opening phrase of the message, from the source if it is there, and else as it was thrown.
fn message_words(index: &Index, id: ThrowId, thrown: Option<&Thrown>, room: usize) -> Option<String> {
    let source = ThrowStatement::of(index, id).message();
    // Without its accented words, a sentence in another language could mean the opposite.
    if source.as_ref().is_some_and(|text| text.contains(|c: char| c.is_alphabetic() && !c.is_ascii())) {
        return None;
    }
    // The key of a translated message, such as `expired_with_param`, is no sentence.
    let is_key = |text: &String| text.contains('_') && !text.contains(' ') && fact(&words_of(text)).is_none();
    let source = source.filter(|text| !is_key(text));
    let thrown = thrown.filter(|thrown| !thrown.is_foreign && thrown.cause_class.is_none());
    let seen = thrown.and_then(|thrown| thrown.message.as_deref());
    // A message with `='` in it lists an object's fields and is no sentence.
    let seen = seen.filter(|message| *message != STUB_MESSAGE && !message.contains("='"));
    let seen = seen.and_then(|message| phrase(&without_values(without_status(message)), room));
    // In `name + " is taken"`, the value is the subject, and the test passes the parameter's name for it.
    let first_word = thrown.and_then(|thrown| thrown.message.as_deref()?.split(' ').next());
    let parameters = &index.method(index.throw(id).method).parameters;
    let subject = first_word.filter(|word| parameters.iter().any(|parameter| parameter.name == *word));
    let source = source.map(|text| match (subject, text.strip_prefix('%')) {
        (Some(subject), Some(rest)) => format!("{subject}{rest}"),
        _ => text,
    });
    let Some(written) = source.and_then(|text| phrase(&text, room)) else {
        return seen;
    };
    // The source has no values in it, but it may hold only a piece of the message.
    let is_piece = words_of(&written).len() <= 2 && seen.as_ref().is_some_and(|seen| !seen.starts_with(&written));
    if is_piece { seen } else { Some(written) }
}

/// In a message as it was thrown, a number or a quoted text is most often the test's own value.
fn without_values(message: &str) -> String {
    let pieces = message.split('"').enumerate();
    let unquoted: String = pieces.map(|(at, piece)| if at % 2 == 1 { "%" } else { piece }).collect();
    let is_number = |word: &str| word.contains(|c: char| c.is_ascii_digit()) && !word.contains(char::is_alphabetic);
    unquoted.split(' ').map(|word| if is_number(word) { "%" } else { word }).collect::<Vec<_>>().join(" ")
}

/// Web frameworks begin a message with a status, such as `404 NOT_FOUND`.
fn without_status(message: &str) -> &str {
    let mut words = message.splitn(3, ' ');
    let is_code = words.next().is_some_and(|code| code.len() == 3 && code.parse::<u16>().is_ok());
    let is_name = words.next().is_some_and(|name| !name.contains(char::is_lowercase));
    if is_code && is_name { words.next().unwrap_or("") } else { message }
}

/// `EmailIsAlreadyUsed` for `EmailAlreadyUsedException`, unless the exception is one for any kind of thing.
fn fact_in_name(exception: &str) -> Option<String> {
    let words = words_of(exception.strip_suffix("Exception")?);
    let is_general = is_among("class data element entity file item object record resource", words.first()?);
    if is_general { None } else { fact(&words) }
}

/// Endings that tell tests with one behaviour apart, best first.
fn distinctions(index: &Index, id: ThrowId, sketch: &Sketch) -> Vec<String> {
    // These are in nearly every test of a class, so the throw's own method says more.
    let is_telling = |word: &&String| word.len() > 2 && !["String", "Object", "int"].contains(&word.as_str());
    let (telling, common): (Vec<&String>, Vec<&String>) = sketch.context.iter().partition(is_telling);
    let mut endings: Vec<String> = telling.iter().map(|word| format!("For{}", camel(word))).collect();
    let own = &index.method(index.throw(id).method).name;
    if sketch.callee.as_ref() != Some(own) && !own.starts_with('<') {
        endings.push(format!("In{}", camel(own)));
    }
    endings.extend(common.iter().map(|word| format!("For{}", camel(word))));
    endings
}
