//! Says a condition in a few words: `TextIsNullOrEmpty`. What it says holds whenever the condition does. Where it is
//! not sure of that, it says nothing.

use super::comparison::opposite;
use super::lookup::singular;
use super::subject::{Called, is_optional, plain_noun, subject};
use crate::style::Sketch;
use crate::traces::simple_name;
use crate::words::{camel, capitalized, is_among, is_quality, joined, mentions, words_of};
use throwline_core::index::Index;
use throwline_core::java::{Operator, UnaryOperator, Value};
use throwline_core::term::{Kind, Opaque, Term};

const OUTSIDE_A_RANGE: &str = "IsNegative IsNotPositive IsTooSmall IsTooLarge";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Clause {
    /// Empty for the object under test.
    subject: String,
    predicate: String,
}

impl Clause {
    pub fn new(subject: String, predicate: &str) -> Self {
        Self { subject, predicate: predicate.to_owned() }
    }

    pub fn is(subject: String, holds: bool, quality: &str) -> Self {
        Self { subject, predicate: format!("Is{}{quality}", if holds { "" } else { "Not" }) }
    }

    /// Of the object under test: `Closed`, `NotOpen`.
    pub fn bare(holds: bool, quality: &str) -> Self {
        Self { subject: String::new(), predicate: format!("{}{quality}", if holds { "" } else { "Not" }) }
    }

    /// A `MailVerificationToken` that is not found may be called a `Token`, if there is no `room` for more.
    pub fn shortened(mut self, room: usize) -> Self {
        let mut words = words_of(&self.subject);
        let is_lookup = self.is_lookup() && !words.iter().any(|word| is_among("and or", word));
        while is_lookup && words.len() > 1 && self.text().len() > room {
            words.remove(0);
            self.subject = joined(&words);
        }
        self
    }

    /// Whether it says that something is in a store, or is not.
    pub fn is_lookup(&self) -> bool {
        is_among("AlreadyExists DoesNotExist Exists IsNotFound IsTaken IsUnknown", &self.predicate)
    }

    pub fn text(&self) -> String {
        // A count such as `weeks` is one number, but a collection is its elements.
        let is_of_elements = ["Empty", "Found", "Null"].iter().any(|word| self.predicate.contains(word));
        // In `NumberOfTries`, the plural is not the subject.
        let is_one_noun = !words_of(&self.subject).iter().any(|word| is_among("between for from in of per to", word));
        if is_of_elements
            && is_one_noun
            && singular(&self.subject).is_some()
            && let Some(rest) = self.predicate.strip_prefix("Is")
        {
            return format!("{}Are{rest}", self.subject);
        }
        if singular(&self.subject).is_some() && self.predicate == "DoesNotMatch" {
            return format!("{}DoNotMatch", self.subject);
        }
        format!("{}{}", self.subject, self.predicate)
    }
}

/// What the words for one test's condition are taken from.
pub struct Wording<'a> {
    pub index: &'a Index,
    pub sketch: &'a Sketch,
    /// The test calls the throw's own method, so its arguments are that method's parameters.
    pub is_called: bool,
}

impl Wording<'_> {
    /// For a condition that `holds`, or does not.
    pub fn clause(&self, term: &Term, holds: bool) -> Option<Clause> {
        match term.kind() {
            Kind::Unary(UnaryOperator::Not, inner) => self.clause(inner, !holds),
            Kind::And(_) if holds => self.all_of(&operands(term, true, true)),
            Kind::Or(_) if !holds => self.all_of(&operands(term, false, true)),
            Kind::And(_) | Kind::Or(_) => self.any_of(&operands(term, holds, false)),
            Kind::Binary(operator, left, right) if operator.is_comparison() => {
                // With NaN, `a < b` and `a >= b` are both false.
                let may_be_nan = left.ty().unboxed().is_floating() || right.ty().unboxed().is_floating();
                if !holds && may_be_nan && !operator.is_equality() {
                    return None;
                }
                self.comparison(if holds { *operator } else { opposite(*operator) }, left, right)
            }
            Kind::InstanceOf(value, class) => {
                let class = capitalized(simple_name(&class.short_name())).replace("[]", "Array").replace('$', "");
                let is_given_exception = matches!(value.kind(), Kind::Parameter(_)) && class.ends_with("Exception");
                let noun = self.subject(value).or(Some("Cause".to_owned()).filter(|_| is_given_exception))?;
                // `ValueIsValue` would say nothing.
                let quality = if noun == class { format!("OfType{class}") } else { class };
                Some(Clause::is(noun, holds, &quality))
            }
            Kind::Call { .. } => self.question(Called::behind(term)?, holds),
            Kind::Cast(inner) | Kind::Opaque(_, Opaque::Evaluated(inner)) => self.clause(inner, holds),
            Kind::Opaque(_, Opaque::Assigned(name, value)) => {
                self.named_match(name, value, holds).or_else(|| self.clause(value, holds)).or_else(|| flag(name, holds))
            }
            Kind::Field { object: Some(object), field } if *object.kind() != Kind::This => {
                let quality = flag(&field.name, true).filter(|clause| clause.subject.is_empty())?;
                Some(Clause::is(self.subject(object)?, holds, &quality.predicate))
            }
            Kind::Field { field, .. } => flag(&field.name, holds),
            Kind::Parameter(name)
                if (name.starts_with("is") || words_of(name).len() == 1)
                    && let Some(clause) = flag(name, holds) =>
            {
                Some(clause)
            }
            Kind::Parameter(name) => {
                let noun = Some(plain_noun(name)).filter(|noun| noun.len() > 2).unwrap_or("Argument".to_owned());
                Some(Clause::is(noun, true, if holds { "True" } else { "False" }))
            }
            _ => None,
        }
    }

    pub fn subject(&self, term: &Term) -> Option<String> {
        subject(term, self.index)
    }

    /// Whether a statement before the test's call holds this code.
    pub fn sets_up(&self, code: &str) -> bool {
        self.sketch.setup.iter().any(|statement| statement.contains(code))
    }

    /// For each of the tests that hold together in a condition, where it has several. The last comes first, since it decides.
    pub fn clauses_of_parts(&self, term: &Term) -> Vec<Clause> {
        let parts = operands(term, true, true);
        let mut clauses = Vec::new();
        for (at, (part, holds)) in parts.iter().enumerate().rev() {
            let protects = parts[at + 1..].iter().any(|(later, _)| only_protects(part, *holds, later));
            if parts.len() > 1 && !protects {
                clauses.extend(self.clause(part, *holds));
            }
        }
        clauses
    }

    fn all_of(&self, operands: &[(&Term, bool)]) -> Option<Clause> {
        let (last, earlier) = operands.split_last()?;
        // An update asks whether a name is taken only if the name has changed, which goes without saying.
        let deciding = self.clause(last.0, last.1)?;
        if is_among("AlreadyExists IsTaken", &deciding.predicate) {
            return Some(deciding);
        }
        let mut clauses = Vec::new();
        for (term, holds) in earlier {
            if !only_protects(term, *holds, last.0) {
                clauses.push(self.clause(term, *holds)?);
            }
        }
        // An id that is given only makes the code look the thing up.
        clauses.retain(|clause| {
            clause.predicate != "IsSet" || !clause.subject.ends_with("Id") || deciding.subject.ends_with("Id")
        });
        clauses.push(deciding);
        if let [one, other] = &clauses[..]
            && let Some(change) = change_of_state(one, other).or(change_of_state(other, one))
        {
            return Some(change);
        }
        if let [first, .., _] = &clauses[..]
            && clauses.iter().all(|clause| clause.subject == first.subject && clause.predicate.starts_with("IsNot"))
        {
            let others: Vec<&str> = clauses.iter().map(|clause| &clause.predicate["IsNot".len()..]).collect();
            let predicate = match others[..] {
                _ if others[0].starts_with(|c: char| c.is_ascii_digit()) => "IsWrong".to_owned(),
                [first, second] if words_of(first).len() + words_of(second).len() == 2 => {
                    format!("IsNeither{first}Nor{second}")
                }
                [first, second] if [first, second].iter().any(|word| is_quality(&word.to_lowercase())) => return None,
                _ => "IsUnsupported".to_owned(),
            };
            return Some(Clause::new(first.subject.clone(), &predicate));
        }
        combined(&clauses, "And")
    }

    /// For a value that is `null` or else at fault in another way: whether it is `null` in this test, if that shows.
    pub fn passes_null(&self, value: &Term, noun: &str) -> Option<bool> {
        let has = |code: &str| self.sets_up(code) || self.sketch.call.contains(code);
        let has_null = self.sketch.setup.iter().chain([&self.sketch.call]).any(|code| mentions(code, "null"));
        let is_text = value.ty().is_string();
        if let Some(odd) = self.sketch.odd_argument.as_ref().and_then(|odd| odd.strip_prefix(&format!("{noun}Is"))) {
            Some(odd == "Null")
        } else if matches!(value.kind(), Kind::Parameter(_)) && self.is_called {
            if has_null { None } else { Some(false) }
        } else if has(&format!(".set{noun}(null)")) {
            Some(true)
        } else if has(&format!(".set{noun}(")) || (is_text && !has_null && (has("\"\"") || has("\" \""))) {
            Some(false)
        } else {
            // A bean that the test makes has no text but those that it is given.
            let makes_bean =
                self.sketch.setup.iter().any(|statement| statement.contains(" = new ") && statement.ends_with("();"));
            let is_boxed = value.ty().unboxed() != *value.ty();
            if (is_text && has_null) || ((is_text || is_boxed) && makes_bean) { Some(true) } else { None }
        }
    }

    /// The value that a test asks to be `null`.
    pub fn wanted_null(term: &Term, holds: bool) -> Option<&Term> {
        let Kind::Binary(operator, value, null) = term.kind() else { return None };
        if null.value() == Some(&Value::Null) && holds == (*operator == Operator::Equal) { Some(value) } else { None }
    }

    fn any_of(&self, operands: &[(&Term, bool)]) -> Option<Clause> {
        // A test takes one side of `a == null || a.isEmpty()`, and its name should not promise both.
        let mut possible = operands.to_vec();
        if let [(first, holds), (second, _), ..] = *operands
            && let Some(value) =
                Self::wanted_null(first, holds).filter(|value| second.contains(&mut |part| part == *value))
            && let Some(noun) = self.subject(value)
        {
            let is_all_about_it = operands.iter().all(|(term, _)| term.contains(&mut |part| part == value));
            match self.passes_null(value, &noun) {
                Some(false) => drop(possible.remove(0)),
                Some(true) if is_all_about_it => possible.truncate(1),
                _ => {}
            }
        }
        let clauses: Vec<Clause> =
            possible.iter().map(|(term, holds)| self.clause(term, *holds)).collect::<Option<_>>()?;
        if let Some(taken) = clauses.iter().find(|clause| Some(clause.text()) == self.sketch.odd_argument) {
            return Some(taken.clone());
        }
        let subject = &clauses.first()?.subject;
        let is_range = clauses.iter().any(|clause| clause.predicate == "IsTooLarge")
            && clauses.iter().all(|clause| clause.subject == *subject && is_among(OUTSIDE_A_RANGE, &clause.predicate));
        if is_range {
            return Some(Clause::is(subject.clone(), true, "OutOfRange"));
        }
        if let [short, long] = &clauses[..]
            && short.subject == long.subject
            && [short, long].iter().all(|clause| is_among("IsTooShort IsTooLong", &clause.predicate))
        {
            return Some(Clause::new(subject.clone(), "HasInvalidLength"));
        }
        if let [first, second] = &clauses[..]
            && first.subject == second.subject
            && let Some(either) =
                one_order(&first.predicate, &second.predicate).or(one_order(&second.predicate, &first.predicate))
        {
            return Some(Clause::new(subject.clone(), &either));
        }
        // If the `FromCard` or the `ToCard` is blocked, a `Card` is.
        let kind = |clause: &Clause| (words_of(&clause.subject).pop(), clause.predicate.clone());
        if clauses.iter().any(|clause| clause.subject != *subject)
            && clauses.iter().all(|clause| kind(clause) == kind(&clauses[0]))
            && let (Some(noun), predicate) = kind(&clauses[0])
        {
            return Some(Clause::new(camel(&noun), &predicate));
        }
        combined(&clauses, "Or")
    }
}

/// `StatusChangesFromClosedToOpen` for `StatusIsClosed` and `NewStatusIsOpen`.
fn change_of_state(old: &Clause, new: &Clause) -> Option<Clause> {
    let state = |clause: &Clause| {
        clause.predicate.strip_prefix("Is").filter(|rest| !rest.starts_with("Not")).map(str::to_owned)
    };
    if new.subject.strip_prefix("New")? != old.subject {
        return None;
    }
    Some(Clause::new(old.subject.clone(), &format!("ChangesFrom{}To{}", state(old)?, state(new)?)))
}

/// `IsNotAfterStart` for `EqualsStart` or `IsBeforeStart`.
fn one_order(equality: &str, order: &str) -> Option<String> {
    let other = equality.strip_prefix("Equals")?;
    match order.strip_suffix(other)? {
        "IsBefore" => Some(format!("IsNotAfter{other}")),
        "IsAfter" => Some(format!("IsNotBefore{other}")),
        _ => None,
    }
}

/// The parts of a condition that all hold, or of which one does, each with its truth value.
fn operands(term: &Term, holds: bool, all_hold: bool) -> Vec<(&Term, bool)> {
    match term.kind() {
        Kind::Unary(UnaryOperator::Not, inner) => operands(inner, !holds, all_hold),
        Kind::And(parts) if holds == all_hold => {
            parts.iter().flat_map(|part| operands(part, holds, all_hold)).collect()
        }
        Kind::Or(parts) if holds != all_hold => parts.iter().flat_map(|part| operands(part, holds, all_hold)).collect(),
        _ => vec![(term, holds)],
    }
}

/// Whether a test only makes sure of a value that `later` uses, as the first in `a != null && a.isEmpty()` does.
fn only_protects(test: &Term, holds: bool, later: &Term) -> bool {
    let value = match test.kind() {
        Kind::Binary(operator, value, null) if null.value() == Some(&Value::Null) => {
            if holds == (*operator == Operator::NotEqual) { Some(value) } else { None }
        }
        Kind::Call { owner, name, receiver, .. } if is_optional(owner) && holds == (name == "isPresent") => {
            receiver.as_ref()
        }
        _ => None,
    };
    value.is_some_and(|value| later.contains(&mut |part| part == value))
}

/// Several clauses as one, saying only once what they share.
fn combined(clauses: &[Clause], joint: &str) -> Option<Clause> {
    let (first, others) = clauses.split_first()?;
    let mut whole = first.clone();
    for other in others {
        if other == first {
            continue;
        } else if other.subject == first.subject
            && [first, other].iter().all(|one| one.predicate.starts_with("BelongsToAnother"))
        {
            // One who is neither the buyer nor the seller is just another user.
            whole.predicate = "BelongsToAnotherUser".to_owned();
        } else if other.subject == first.subject {
            // `IsNotOpenOrFull` could be read in two ways.
            let shares_verb = first.predicate.starts_with("Is") && !whole.predicate.contains("Not");
            let rest = other.predicate.strip_prefix("Is").filter(|_| shares_verb).unwrap_or(&other.predicate);
            let verb = ["StartsWith", "EndsWith"].into_iter().find(|verb| first.predicate.starts_with(verb));
            let rest = verb.and_then(|verb| rest.strip_prefix(verb)).unwrap_or(rest);
            whole.predicate += &format!("{joint}{rest}");
        } else if others.len() > 1 {
            return None;
        } else if other.predicate == first.predicate && (first.predicate.starts_with("Is") || joint == "Or") {
            whole.subject += &format!("{joint}{}", other.subject);
            if joint == "And" {
                whole.predicate = first.predicate.replacen("Is", "Are", 1);
            }
        } else {
            whole.predicate += &format!("{joint}{}", other.text());
        }
    }
    Some(whole)
}

/// For a boolean variable whose name is a quality, as `closed` and `isDoorOpen` are.
fn flag(name: &str, holds: bool) -> Option<Clause> {
    let mut words = words_of(name);
    // Android's style puts an `m` before the name of a field.
    if words.len() > 1 && words[0] == "m" {
        words.remove(0);
    }
    let has_verb = words.first()? == "is";
    let words = &words[usize::from(has_verb)..];
    let (last, start) = words.split_last()?;
    if start.iter().any(|word| is_among("already has no not", word)) {
        None
    } else if let [owner @ .., can, be] = start
        && (can.as_str(), be.as_str()) == ("can", "be")
    {
        let verb = if holds { "CanBe" } else { "CannotBe" };
        Some(Clause::new(joined(owner), &format!("{verb}{}", camel(last))))
    } else if !start.is_empty() && is_quality(last) {
        // `spotIsBooked` has its verb already.
        let owner = start.strip_suffix(&["is".to_owned()]).unwrap_or(start);
        Some(Clause::is(joined(owner), holds, &camel(last)))
    } else if has_verb || is_quality(last) {
        Some(Clause::bare(holds, &joined(words)))
    } else {
        None
    }
}
