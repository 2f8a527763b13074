//! Puts the possible names of one test in order: those of its condition, its message, its inputs and its exception.

mod conditions;
pub(super) mod grammar;
mod message;

use super::clause::Wording;
use super::exception::{fact_in_name, is_bare_label, message_words};
use super::written::Reason;
use super::{Behaviour, LAST_RESORT_CHARS, UNSUPPORTED, failure, is_lookup, plainness, twins};
use crate::style::cause::cause_as_caught;
use crate::style::draft::{STUB_MESSAGE, Sketch};
use crate::style::statement::ThrowStatement;
use crate::words::{camel, decapitalized, is_among, last_name, mentions, words_of};
use conditions::conditions;
use throwline_core::guard::Guard;
use throwline_core::index::{Index, Operand, ThrowId};
use throwline_core::term::{Kind, Opaque, Term};
use throwline_core::verdict::Thrown;

/// The name of an exception with more is that of a class, and no longer a sentence.
const MAX_WORDS_OF_FACT: usize = 5;
/// A condition with one of these speaks of two values.
const OF_TWO_VALUES: [&str; 6] = ["And", "ChangesFrom", "Exceeds", "IsAfter", "IsBefore", "IsLessThan"];

/// What one test's name is made from.
pub(super) struct Naming<'a> {
    pub index: &'a Index,
    pub id: ThrowId,
    pub guard: &'a Guard,
    pub chain: &'a [Thrown],
    pub sketch: &'a Sketch,
    pub reason: Option<Reason<'a>>,
    /// The simple name of the target's exception.
    pub exception: &'a str,
    /// That of what the call throws, which may wrap it.
    pub expected: &'a str,
    /// The test calls the throw's own method. Another may reach even an unconditional throw only on a condition.
    pub is_called: bool,
    /// Only then do its messages give words.
    pub is_in_english: bool,
    /// For the words of a condition.
    pub room: usize,
}

impl Naming<'_> {
    fn throws_when(&self, condition: String) -> Behaviour {
        let condition = self.side_taken(&condition).unwrap_or(condition);
        let callee = self.sketch.callee.as_deref().unwrap_or_default();
        Behaviour::throws_when(plainness::without_repeat(grammar::tidied(&condition), callee), self.expected)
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
            // A value that the test never sets, as in a builder, is not in sight as either.
            (false, false) => Some(format!("{start}Missing")),
            (true, true) => None,
        }
    }

    pub fn of_any_length(&self) -> Vec<Behaviour> {
        let Self { index, id, guard, sketch, exception, room, .. } = *self;
        let throws_when = |condition: String| self.throws_when(condition);
        let (conditions, inner_conditions) = conditions(self);
        let thrown_text = self.chain.last().and_then(|thrown| thrown.message.as_deref()).unwrap_or_default();
        let (obscure_conditions, plain_conditions): (Vec<String>, Vec<String>) =
            conditions.into_iter().partition(|words| {
                plainness::looks_up_local(words, thrown_text, sketch)
                    || (self.is_in_english && plainness::is_obscure(words, thrown_text, exception, sketch))
            });
        let (obscure_inner, clear_inner): (Vec<String>, Vec<String>) = inner_conditions
            .into_iter()
            .partition(|words| plainness::is_obscure(words, thrown_text, exception, sketch));
        // A phrase that is cut short may lose what was wrong, so a long one is preferred if it states a condition.
        let long = message_words(index, id, self.chain.last(), self.is_called, room + LAST_RESORT_CHARS);
        let message = match &long {
            Some(words) if self.reading_of(words).condition.is_some_and(|condition| !is_outcome(&condition)) => long,
            _ => message_words(index, id, self.chain.last(), self.is_called, room).or(long),
        };
        let message = message.filter(|_| self.is_in_english);
        let is_unconditional = guard.condition().conjuncts().is_empty() && guard.is_exact() && !guard.is_in_catch();
        let says_so = message.as_deref().is_some_and(|words| {
            words.ends_with("NotImplemented")
                || words.starts_with("Unimplemented")
                || is_among("NotSupported UnsupportedMethod UnsupportedOperation", words)
        });
        let is_unsupported = is_unconditional
            && (self.is_called || message.is_none() || says_so)
            && (says_so || ["UnsupportedOperationException", "NotImplementedException"].contains(&exception));

        let always_throws = is_unconditional && self.is_called && matches!(index.throw(id).operand, Operand::New(_));

        let mut found = Vec::new();
        // One "not found" often serves for several kinds of thing, and for one that is there but deleted.
        let (lookup_fact, other_fact): (Vec<String>, Vec<String>) =
            fact_in_name(exception).into_iter().partition(|words| is_lookup(words));
        if is_unsupported {
            found.push(Behaviour::of(UNSUPPORTED.into()));
        } else if always_throws {
            // Whatever its message says is no condition.
            found.push(Behaviour::of(format!("alwaysThrows{}", self.expected)));
        } else if message.is_none() && !plain_conditions.first().is_some_and(|words| is_lookup(words)) {
            found.extend(other_fact.iter().cloned().map(throws_when));
        }
        found.extend(self.misuse_of_iterator().map(throws_when));
        found.extend(self.repeated_setter().map(throws_when));
        // A handler may first look elsewhere, as in a superclass. What it has caught is still the reason.
        if matches!(self.reason, Some(Reason::Condition(_))) && guard.is_in_catch() && sketch.failing.is_none() {
            found.extend(self.cause().and_then(failure::meaning_of_class).map(throws_when));
        }
        let passes_directory = sketch.setup.iter().any(|statement| statement.contains("Files.createDirectory("));
        if guard.is_in_catch() && passes_directory && sketch.failing.is_none() && sketch.parameters.len() == 1 {
            found.push(throws_when("FileIsDirectory".into()));
        }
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
        if self.is_wrong_password(thrown_text) {
            found.push(throws_when("PasswordIsWrong".into()));
        }
        found.extend(plain_conditions.into_iter().map(throws_when));
        // One message often serves for several states, and the twin has shown which one this test sets.
        found.extend(sketch.fault.clone().filter(|words| words.ends_with("ed")).map(throws_when));
        if self.shares_message() {
            found.extend(clear_inner.iter().chain(&obscure_conditions).cloned().map(throws_when));
        }
        found.extend(sketch.odd_class.clone().map(throws_when));
        let is_reflected = matches!(self.reason, Some(Reason::Failure(catch, _)) if failure::is_of_invocation(catch));
        let failure = |part: &String| match part.as_str() {
            _ if is_reflected => "InvokedMethodThrows".to_owned(),
            "MultipartFile" => "FileCannotBeRead".to_owned(),
            _ => format!("{part}Fails"),
        };
        // A stub that would fail may never have been called.
        let has_failed = guard.is_in_catch() || sketch.has_stubs() || thrown_text.contains(STUB_MESSAGE);
        // A handler that tells exceptions apart has a throw for each.
        let is_sorted = self.guard.condition().contains(&mut |part| {
            matches!(part.kind(), Kind::InstanceOf(value, _) if is_exception(value) && !matches!(value.kind(), Kind::Opaque(_, Opaque::ThrownBy(_))))
        });
        let with_class = |words: String| match &sketch.failure_class {
            Some(class) if is_sorted => format!("{words}With{class}"),
            _ => words,
        };
        found.extend(sketch.failing.iter().filter(|_| has_failed).map(failure).map(with_class).map(throws_when));
        let demands_result = index.method(index.throw(id).method).source.contains(".orElseThrow(");
        let has_only_missed = guard.is_in_catch() && sketch.failing.is_none() && demands_result;
        found.extend(
            sketch
                .not_found
                .iter()
                .filter(|_| has_only_missed)
                .map(|entity| throws_when(format!("{entity}IsNotFound"))),
        );
        // Where any one of several values will do, none of them is at fault alone.
        if thrown_text.to_lowercase().starts_with("at least one of") {
            found.push(throws_when("NoRequiredValueIsGiven".into()));
        }
        // A handler's message speaks of what failed inside, and an odd argument is why it did.
        // Where the cause has a meaning of its own, as an unknown algorithm has, that argument only lacks a value.
        let cause = self.cause();
        let is_of_argument = |odd: &String| match cause {
            Some(class) if odd.ends_with("Null") => {
                class.ends_with("NullPointerException") || failure::meaning_of_class(class).is_none()
            }
            Some(class) if odd == "StreamIsEmpty" => is_among("EOFException IOException", last_name(class)),
            Some("java.io.NotSerializableException") => false,
            _ => true,
        };
        found.extend(
            sketch.odd_argument.clone().filter(|odd| guard.is_in_catch() && is_of_argument(odd)).map(throws_when),
        );
        let (label, message) =
            if message.as_deref().is_some_and(is_bare_label) { (message, None) } else { (None, message) };
        let (labels, label_readings): (Vec<Behaviour>, Vec<Behaviour>) =
            label.map(|words| self.reading_of(&words)).into_iter().partition(Behaviour::is_quotation);
        if !is_unsupported {
            // An exception that was written for this case says it in fewer words than its message, which holds values.
            let is_short = |words: &String| words_of(words).len() <= MAX_WORDS_OF_FACT || sketch.fault.is_none();
            let mut readings = self.of_message(message, label_readings);
            // One that serves for several cases does not, so there a message that states a condition comes first.
            let states_condition = |reading: &Behaviour| {
                let is_brief = |words: &String| words_of(words).len() <= MAX_WORDS_OF_FACT && !is_outcome(words);
                reading.condition.as_ref().is_some_and(is_brief) && !self.says_little(reading)
            };
            let at = usize::from(self.shares_exception() && readings.first().is_some_and(states_condition));
            found.extend(readings[..at].iter().cloned());
            found.extend(other_fact.into_iter().filter(is_short).map(throws_when));
            let tells_more = |reading: &Behaviour| {
                let is_other_fact =
                    |words: &String| !is_outcome(words) && !words.contains("Found") && !is_lookup(words);
                sketch.finds_something() && reading.condition.as_ref().is_some_and(is_other_fact)
            };
            let at = usize::from(readings.first().is_some_and(tells_more));
            readings.splice(at..at, lookup_fact.into_iter().map(throws_when));
            let at = readings.iter().position(|reading| self.says_little(reading)).unwrap_or(readings.len());
            let marked =
                sketch.odd_value.clone().filter(|words| words.ends_with("Invalid") || words.ends_with("Unknown"));
            // The twin changes one value, and so shows only half of a condition about two.
            let (of_two, of_one): (Vec<String>, Vec<String>) =
                clear_inner.into_iter().partition(|words| OF_TWO_VALUES.iter().any(|joint| words.contains(joint)));
            let own_words = of_two.into_iter().chain(self.fault()).chain(of_one).chain(self.ended_subject());
            // A `null` in the test is in plain sight, even if the name of its place is not.
            let passes_null = sketch.setup.iter().chain([&sketch.call]).any(|code| mentions(code, "null"));
            let of_null = obscure_inner.iter().filter(|words| passes_null && words.ends_with("IsNull")).cloned();
            let own_words = own_words.chain(marked).chain(of_null).chain(obscure_conditions);
            readings.splice(at..at, own_words.map(throws_when));
            // What a service checks is a property of an entity, which says more than a quotation of the message.
            let of_entity = obscure_inner.iter().filter(|_| sketch.finds_something()).cloned().map(throws_when);
            if let Some(at) = readings.iter().position(Behaviour::is_quotation) {
                readings.splice(at..at, of_entity);
            }
            found.extend(readings);
        }
        if !always_throws {
            found.extend(sketch.odd_argument.clone().filter(is_of_argument).map(throws_when));
        }
        found.extend(sketch.odd_value.clone().filter(|_| !is_unconditional || !self.is_called).map(throws_when));
        // An answer that a caller has had on the way is not why the throw fires.
        let is_asked_here = |answer: &String| {
            let method = answer.split("Returns").next().unwrap_or_default();
            mentions(&index.method(index.throw(id).method).source, &decapitalized(method))
        };
        found.extend(
            sketch.only_answer.clone().filter(|answer| !guard.is_in_catch() && is_asked_here(answer)).map(throws_when),
        );
        found.extend(obscure_inner.into_iter().map(throws_when));
        found.extend(failure::meaning_of_class(exception).filter(|_| !is_unconditional).map(throws_when));
        found.extend(self.last_action().map(|verb| Behaviour::of(format!("throwsAfter{}", camel(verb)))));
        found.extend(labels);
        // Without a message, the name of the project's own exception is all that is said: `WrongFileFormatException`.
        if let Some(words) =
            exception.strip_suffix("Exception").filter(|_| !index.throw(id).exception.starts_with("java"))
            && !is_unconditional
        {
            found.extend(Some(self.reading_of(words)).filter(|reading| reading.condition.is_some()));
        }
        if guard.is_in_catch()
            && let Some(cause) = self.chain.last().and_then(|thrown| thrown.lasting_cause_class.as_deref())
            && !is_among("Exception RuntimeException Throwable", last_name(cause))
        {
            let caught = self.chain.last().and_then(|thrown| cause_as_caught(thrown, index, id));
            found.push(Behaviour::of(format!("wraps{}", last_name(caught.as_deref().unwrap_or(cause)))));
        }
        found
    }

    /// The class of what the throw's handler has caught, even if its exception does not keep that.
    fn cause(&self) -> Option<&str> {
        let caught = self.sketch.caught.as_deref().filter(|_| self.guard.is_in_catch());
        self.chain.last().and_then(|thrown| thrown.cause_class.as_deref()).or(caught)
    }

    /// A flag that is "already" set is refused for being what it was, whichever that is.
    fn fault(&self) -> Option<String> {
        let fault = self.sketch.fault.as_ref()?;
        let message = self.chain.last().and_then(|thrown| thrown.message.as_deref()).unwrap_or_default();
        match fault.strip_suffix("True").or(fault.strip_suffix("False")) {
            Some(start) if mentions(message, "already") => Some(format!("{start}Unchanged")),
            _ => Some(fault.clone()),
        }
    }

    /// A login gives one `message` for an unknown user and a wrong password.
    fn is_wrong_password(&self, message: &str) -> bool {
        let message = message.to_lowercase();
        let names_both = mentions(&message, "or") || message.contains("credentials");
        let compares = matches!(&self.reason, Some(Reason::Condition(term))
            if term.to_string().contains("assword") && term.to_string().contains("equals("));
        (names_both && compares)
            || self.sketch.setup.iter().any(|statement| statement.contains("matches(\"wrong-password\""))
    }

    /// Whether the project throws the same class elsewhere with another message.
    fn shares_exception(&self) -> bool {
        let (index, own) = (self.index, ThrowStatement::of(self.index, self.id).message());
        let mut namesakes = index.throw_ids().filter(|id| index.throw(*id).exception == index.throw(self.id).exception);
        namesakes.any(|id| ThrowStatement::of(index, id).message() != own)
    }

    /// Whether another throw of its method has the same exception and message, which then cannot tell the two apart.
    fn shares_message(&self) -> bool {
        let method_of = |id: ThrowId| self.index.throw(id).method;
        twins(self.index, self.id).into_iter().any(|twin| method_of(twin) == method_of(self.id))
    }

    /// `ReaderIsClosed`, if closing it is the last thing that the test does first.
    fn closed_input(&self) -> Option<String> {
        let variable = self.sketch.setup.last()?.strip_suffix(".close();")?;
        Some(format!("{}IsClosed", camel(&words_of(variable).pop()?)))
            .filter(|_| variable.chars().all(char::is_alphanumeric))
    }

    /// `trip`, if the last thing that the test does first is to call that on the object that it then calls.
    fn last_action(&self) -> Option<&str> {
        let (subject, _) = self.sketch.call.split_once('.')?;
        let verb = self.sketch.setup.last()?.strip_prefix(subject)?.strip_prefix('.')?.strip_suffix("();")?;
        if verb.chars().all(char::is_alphanumeric) { Some(verb) } else { None }
    }

    /// `Destroyed`, if that action ends the object.
    fn ended_subject(&self) -> Option<String> {
        let verb = self.last_action()?;
        let endings = [("close", "Closed"), ("destroy", "Destroyed"), ("shutdown", "ShutDown"), ("stop", "Stopped")];
        endings.iter().find(|(own, _)| *own == verb).map(|(_, state)| (*state).to_owned())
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

    /// `OwnerIsAlreadySet`, if the test calls that setter a second time and the throw asks only whether its field has a value.
    fn repeated_setter(&self) -> Option<String> {
        let property = self.sketch.callee.as_deref()?.strip_prefix("set")?;
        let (method, _) = self.sketch.call.split_once('(')?;
        let is_second = self.sketch.setup.iter().any(|statement| statement.starts_with(&format!("{method}(")));
        let is_about_field = match &self.reason {
            Some(Reason::Condition(term)) => !term.contains(&mut |part| matches!(part.kind(), Kind::Parameter(_))),
            _ => false,
        };
        if is_second && is_about_field && self.is_called { Some(format!("{property}IsAlreadySet")) } else { None }
    }

    /// Whether the last thing that the test does first is to call the same method, and the message minds that.
    fn is_repeated_call(&self) -> bool {
        let Some((method, _)) = self.sketch.call.split_once('(') else { return false };
        let message = self.chain.last().and_then(|thrown| thrown.message.as_deref()).unwrap_or_default().to_lowercase();
        self.sketch.setup.last().is_some_and(|statement| statement.starts_with(&format!("{method}(")))
            && ["already", "once", "twice"].iter().any(|word| message.contains(word))
    }

    fn is_refusal(&self) -> bool {
        let message = ThrowStatement::of(self.index, self.id).message().unwrap_or_default();
        // An application may throw one class for everything, with such a word as the whole message.
        let label = camel(message.trim_matches(|c: char| !c.is_alphabetic()));
        let words = [
            "AccessDenied",
            "AccessNot",
            "Forbidden",
            "NoPermission",
            "NotAuthorized",
            "PermissionDenied",
            "Unauthorized",
        ];
        words.iter().any(|word| self.exception.contains(word) || label == *word)
    }

    pub fn of_exception_alone(&self) -> Behaviour {
        let is_rethrown = self.guard.is_in_catch() && !matches!(self.index.throw(self.id).operand, Operand::New(_));
        // `throw e` has a static type such as `Throwable`, which says less than what the test sees.
        Behaviour::of(match (self.chain.len() > 1, is_rethrown) {
            (true, _) => format!("wraps{}", self.exception),
            (false, true) => format!("propagates{}", self.expected),
            (false, false) => format!("throws{}", self.expected),
        })
    }
}

fn is_exception(value: &Term) -> bool {
    value.ty().class_name().is_some_and(|class| class.ends_with("Exception") || class.ends_with("Throwable"))
}

fn is_outcome(words: &str) -> bool {
    words.starts_with("UnableTo") || words.starts_with("AccessIs") || words.ends_with("Fails")
}
