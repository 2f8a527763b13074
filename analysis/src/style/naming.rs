//! Says in a few words what a test of a throw shows: `throwsWhenTextIsEmpty`. The words come from the
//! throw's own condition, else from its message.

use super::draft::{STUB_MESSAGE, Sketch};
use super::phrase::{HOLE, MAX_CHARS, phrase};

use crate::traces::simple_name;
use crate::words::{camel, capitalized};
use throwline_core::guard::Guard;
use throwline_core::index::{Index, ThrowId};
use throwline_core::java::{Operator, UnaryOperator, Value};
use throwline_core::term::{Kind, Opaque, Term};
use throwline_core::verdict::Thrown;

/// Best first, and never none. `guard` is that of the throw within its own method, `chain` what
/// the call throws with its causes down to this throw's exception, and `sketch` the test.
pub fn behaviours(index: &Index, id: ThrowId, guard: &Guard, chain: &[Thrown], sketch: &Sketch) -> Vec<String> {
    let exception = simple_name(&index.throw(id).exception);
    let thrown = chain.last();
    let conjuncts = guard.condition().conjuncts();
    let is_in_catch = guard.is_in_catch();
    let is_unsupported = conjuncts.is_empty() && exception == "UnsupportedOperationException" && guard.is_exact();
    let condition = if !is_in_catch { conjuncts.last().and_then(|last| clause(last, true)) } else { None };
    let seen = thrown.filter(|thrown| !thrown.is_from_jdk && thrown.cause_class.is_none());
    let seen =
        seen.and_then(|thrown| thrown.message.as_deref()).filter(|message| *message != STUB_MESSAGE).and_then(phrase);
    // The source has no values in it, but it may hold only a piece of the message.
    let is_piece = |written: &String| {
        written.matches(char::is_uppercase).count() <= 2
            && seen.as_ref().is_some_and(|seen| !seen.starts_with(written.as_str()))
    };
    let message =
        written_message(index, id).and_then(|text| phrase(&text)).filter(|written| !is_piece(written)).or(seen);
    let cause = thrown
        .and_then(|thrown| thrown.lasting_cause_class.as_deref())
        .and_then(|class| class.rsplit(['.', '$']).next());
    let mut told = [
        condition.filter(|clause| clause.len() <= MAX_CHARS).map(|clause| format!("throwsWhen{clause}")),
        if !is_unsupported { message.map(|words| format!("reports{words}")) } else { None },
    ];
    if !speaks_of_arguments(conjuncts) {
        told.reverse();
    }
    let wraps = if is_in_catch { cause.map(|cause| format!("wraps{cause}")) } else { None };
    let unsupported = if is_unsupported { Some("isUnsupported".to_owned()) } else { None };
    let mut found: Vec<String> = unsupported.into_iter().chain(told.into_iter().flatten()).chain(wraps).collect();
    if found.is_empty() {
        let verb = if chain.len() > 1 {
            "wraps"
        } else if is_in_catch {
            "propagates"
        } else {
            "throws"
        };
        found.push(format!("{verb}{exception}"));
    }
    let best = found[0].clone();
    let own = index.throw(id).method;
    // These are in nearly every test of a class, so the throw's own method says more.
    let is_telling = |word: &&String| word.len() > 2 && !["String", "Object", "int"].contains(&word.as_str());
    let (telling, plain): (Vec<&String>, Vec<&String>) = sketch.context.iter().partition(is_telling);
    let with = |word: &String| format!("{best}For{}", camel(word));
    let name = &index.method(own).name;
    let inner = if sketch.callee.as_ref() != Some(name) && !name.starts_with('<') {
        Some(format!("{best}In{}", camel(name)))
    } else {
        None
    };
    found.extend(telling.into_iter().map(with).chain(inner).chain(plain.into_iter().map(with)));
    found
}

/// Fields and locals mean nothing to a caller, and the last of several type tests is not the reason.
fn speaks_of_arguments(conjuncts: &[Term]) -> bool {
    let has = |term: &Term, is_it: fn(&Kind) -> bool| term.contains(&mut |part| is_it(part.kind()));
    let tests_type = |term: &&Term| has(term, |kind| matches!(kind, Kind::InstanceOf(..)));
    conjuncts.last().is_some_and(|last| {
        has(last, |kind| matches!(kind, Kind::Parameter(_)))
            && !(tests_type(&last) && conjuncts.iter().filter(tests_type).count() > 1)
    })
}

fn subject(term: &Term) -> Option<String> {
    Some(match term.kind() {
        Kind::Parameter(name) | Kind::Opaque(_, Opaque::Assigned(name, _)) if name.len() > 2 => camel(name),
        Kind::Field { field, .. } => camel(&field.name),
        Kind::Cast(inner) | Kind::Opaque(_, Opaque::Updated(inner)) => subject(inner)?,
        Kind::Length(array) => subject(array)? + "Length",
        Kind::Call { name, receiver: Some(receiver), arguments, .. } if arguments.is_empty() => match name.as_str() {
            "length" | "size" => subject(receiver)? + &capitalized(name),
            "trim" => subject(receiver)?,
            getter => getter.strip_prefix("get").filter(|property| !property.is_empty())?.to_owned(),
        },
        _ => return None,
    })
}

/// Such as `TextIsEmpty`, for a term that `holds` or does not.
fn clause(term: &Term, holds: bool) -> Option<String> {
    let is = if holds { "Is" } else { "IsNot" };
    let quality =
        |name: &str| name.strip_prefix("is").filter(|rest| rest.starts_with(char::is_uppercase)).map(str::to_owned);
    Some(match term.kind() {
        Kind::Unary(UnaryOperator::Not, inner) => clause(inner, !holds)?,
        Kind::Or(parts) if holds => {
            let clauses: Vec<String> = parts.iter().map(|part| clause(part, true)).collect::<Option<_>>()?;
            let halves: Vec<(&str, &str)> =
                clauses.iter().map(|clause| clause.rsplit_once("Is")).collect::<Option<_>>()?;
            let (subject, qualities): (&str, Vec<&str>) =
                (halves.first()?.0, halves.iter().map(|half| half.1).collect());
            let is_range = qualities.contains(&"TooLarge");
            let quality = if is_range { "OutOfRange".to_owned() } else { qualities.join("Or") };
            halves.iter().all(|half| half.0 == subject).then(|| format!("{subject}Is{quality}"))?
        }
        Kind::Field { field, .. } => {
            format!("{}{}", if holds { "" } else { "Not" }, quality(&field.name).unwrap_or(camel(&field.name)))
        }
        Kind::InstanceOf(value, class) => {
            format!("{}{is}{}", subject(value)?, capitalized(simple_name(&class.short_name())).replace("[]", "Array"))
        }
        Kind::Call { name, receiver: Some(receiver), arguments, .. } if arguments.is_empty() => match subject(receiver)
        {
            Some(subject) => format!("{subject}{is}{}", quality(name)?),
            None if *receiver.kind() == Kind::This => format!("{}{}", if holds { "" } else { "Not" }, quality(name)?),
            None => return None,
        },
        Kind::Binary(operator, left, right) if holds => comparison(*operator, left, right)?,
        _ => return None,
    })
}

fn comparison(operator: Operator, left: &Term, right: &Term) -> Option<String> {
    let subject = subject(left)?;
    let container = if matches!(left.kind(), Kind::Length(_) | Kind::Call { .. }) && !left.to_string().contains(".get")
    {
        subject.strip_suffix("Length").or(subject.strip_suffix("Size"))
    } else {
        None
    };
    let quality = match (operator, right.kind(), right.value()) {
        (Operator::Equal, Kind::EnumConstant(name) | Kind::Constant { name, .. }, _) => camel(name),
        (Operator::Equal, _, Some(Value::Null)) => "Null".into(),
        (Operator::Equal | Operator::LessOrEqual, _, Some(Value::Integer(0)))
        | (Operator::Less, _, Some(Value::Integer(1)))
            if container.is_some() =>
        {
            return Some(format!("{}IsEmpty", container?));
        }
        (Operator::Equal, _, Some(Value::Integer(0))) => "Zero".into(),
        (Operator::Less, _, Some(Value::Integer(0))) => "Negative".into(),
        (Operator::LessOrEqual, _, Some(Value::Integer(0))) | (Operator::Less, _, Some(Value::Integer(1))) => {
            "NotPositive".into()
        }
        (Operator::Less | Operator::LessOrEqual, _, Some(_)) => "TooSmall".into(),
        (Operator::Greater | Operator::GreaterOrEqual, _, Some(Value::Integer(2..))) => "TooLarge".into(),
        _ => return None,
    };
    Some(format!("{subject}Is{quality}"))
}

/// The text that the throw statement spells out, with a hole for each value between its literals.
fn written_message(index: &Index, id: ThrowId) -> Option<String> {
    let (throw, method) = (index.throw(id), index.method(index.throw(id).method));
    let lines = method
        .source
        .lines()
        .skip(throw.line.checked_sub(method.start_line)? as usize)
        .take((throw.end_line - throw.line) as usize + 1);
    let statement = lines.collect::<String>().replace("\\\"", "").replace("'\"'", "");
    let pieces = statement.split_once(throw.callee().unwrap_or("throw"))?.1.split('"').enumerate().skip(1);
    let text = pieces.map(|(at, piece)| match piece.trim() {
        _ if at % 2 == 1 => piece.to_owned(),
        "+" => String::new(),
        _ => format!(" {HOLE} "),
    });
    // What follows a line break is advice, and not the news.
    text.collect::<String>().split("\\n").next().map(str::to_owned)
}
