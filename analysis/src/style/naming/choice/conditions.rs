//! What a throw's own condition offers for a test's name, and how much that means to a caller.

use super::{Naming, is_exception};
use crate::style::draft::Sketch;
use crate::style::naming::clause::{Clause, Wording};
use crate::style::naming::failure;
use crate::style::naming::subject::Called;
use crate::style::naming::written::Reason;
use throwline_core::guard::Guard;
use throwline_core::java::Operator;
use throwline_core::term::{Kind, Opaque, Term};

/// The throw's condition in words: first those that mean something to a caller, then those about the code's insides.
pub(super) fn conditions(naming: &Naming) -> (Vec<String>, Vec<String>) {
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
        matches!(part.kind(), Kind::Opaque(_, Opaque::Named(_) | Opaque::Assigned(..))) && is_exception(part)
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
