//! Says in a few words what a test of a throw shows: `throwsWhenTextIsEmpty`. The words come from the
//! throw's own condition, else from its message.

use throwline_analysis::syntax::TestFile;
use throwline_analysis::traces::simple_name;
use throwline_analysis::words::{capitalized, decapitalized};
use throwline_core::guard::Guard;
use throwline_core::index::{Index, ThrowId};
use throwline_core::java::{Operator, UnaryOperator, Value};
use throwline_core::term::{Kind, Opaque, Term};
use throwline_jvm::Thrown;

const MAX_CHARS: usize = 52;
const MAX_MESSAGE_WORDS: usize = 8;
/// A name does not end in one of these.
const DANGLING: &str = "and are as at be because been but by cannot for from got has have in is it must not of on or than that to was were while with";

/// Best first, and never none. `guard` is that of the throw within its own method, `thrown` its
/// exception as seen, and `context` what else sets the test apart.
pub(crate) fn behaviours(
    index: &Index,
    id: ThrowId,
    guard: &Guard,
    thrown: Option<&Thrown>,
    context: &[String],
) -> Vec<String> {
    let exception = simple_name(&index.throw(id).exception);
    let conjuncts = guard.condition().conjuncts();
    let is_in_catch =
        guard.condition().contains(&mut |term| matches!(term.kind(), Kind::Opaque(_, Opaque::ThrownBy(_))));
    let is_unsupported = conjuncts.is_empty() && exception == "UnsupportedOperationException" && guard.is_exact();
    let condition = conjuncts.last().filter(|_| !is_in_catch).and_then(|last| clause(last, true));
    let seen = thrown
        .filter(|thrown| !thrown.is_from_jdk && thrown.cause_class.is_none())
        .and_then(|thrown| words(thrown.message.as_deref()?));
    // The source has no values in it, but it may hold only a piece of the message.
    let written = message_words(index, id);
    let is_piece = |written: &String| {
        written.matches(char::is_uppercase).count() <= 2
            && seen.as_ref().is_some_and(|seen| !seen.starts_with(written.as_str()))
    };
    let message = written.filter(|written| !is_piece(written)).or(seen);
    let cause =
        thrown.and_then(|thrown| thrown.cause_class.as_deref()).and_then(|class| class.rsplit(['.', '$']).next());
    let mut found: Vec<String> = [
        is_unsupported.then(|| "isUnsupported".to_owned()),
        condition.filter(|clause| clause.len() <= MAX_CHARS).map(|clause| format!("throwsWhen{clause}")),
        message.filter(|_| !is_unsupported).map(|words| format!("reports{words}")),
        cause.filter(|_| is_in_catch).map(|cause| format!("wraps{cause}")),
    ]
    .into_iter()
    .flatten()
    .collect();
    if found.is_empty() {
        found.push(format!("{}{exception}", if is_in_catch { "propagates" } else { "throws" }));
    }
    let best = found[0].clone();
    found.extend(context.iter().filter(|word| word.len() > 2).map(|word| format!("{best}For{}", camel(word))));
    found
}

/// The first of `names` that is free; the editor numbers one that is not.
pub(crate) fn free_name<'a>(names: &'a [String], file: &TestFile, is_taken: impl Fn(&String) -> bool) -> &'a str {
    names.iter().find(|name| !file.method_names().contains(*name) && !is_taken(name)).unwrap_or(&names[0])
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

/// `maxSize` and `MAX_SIZE` both become `MaxSize`.
fn camel(name: &str) -> String {
    let word = |word: &str| {
        if word.contains(char::is_lowercase) { capitalized(word) } else { capitalized(&word.to_lowercase()) }
    };
    name.split(['_', '$']).map(word).collect()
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
    let container = subject
        .strip_suffix("Length")
        .or(subject.strip_suffix("Size"))
        .filter(|_| matches!(left.kind(), Kind::Length(_) | Kind::Call { .. }) && !left.to_string().contains(".get"));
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

/// The first words of the first sentence that the throw statement spells out.
fn message_words(index: &Index, id: ThrowId) -> Option<String> {
    let (throw, method) = (index.throw(id), index.method(index.throw(id).method));
    let lines = method
        .source
        .lines()
        .skip(throw.line.checked_sub(method.start_line)? as usize)
        .take((throw.end_line - throw.line) as usize + 1);
    let statement = lines.collect::<String>().replace("\\\"", "").replace("'\"'", "");
    let literals: Vec<&str> =
        statement.split_once(throw.check().unwrap_or("throw"))?.1.split('"').skip(1).step_by(2).collect();
    words(&literals.join(" "))
}

fn words(message: &str) -> Option<String> {
    let plain =
        message.replace("n't", " not").replace("Ca not", "Cannot").replace("ca not", "cannot").replace("\\n", ". ");
    // A label such as "Invalid data: " begins many messages, and tells none apart.
    let plain = plain
        .split_once(": ")
        .filter(|(label, _)| label.split(' ').count() <= 3)
        .map(|(_, rest)| rest)
        .filter(|rest| rest.split_whitespace().filter(|word| word.starts_with(char::is_alphabetic)).count() >= 2)
        .unwrap_or(&plain);
    let mut words: Vec<&str> = Vec::new();
    for word in plain.split_whitespace().filter(|word| !word.contains(['%', '\\', '/', '@']) && !word.contains("java."))
    {
        words.extend(
            word.split(|c: char| !c.is_ascii_alphanumeric())
                .filter(|piece| piece.len() > 1 && !["an", "An", "the", "The"].contains(piece)),
        );
        if words.len() >= 2 && word.ends_with(['.', ',', ':', ';', '!']) {
            break;
        }
    }
    words.truncate(MAX_MESSAGE_WORDS);
    let is_dangling = |word: &str| DANGLING.split(' ').any(|dangling| dangling == decapitalized(word));
    while words.last().is_some_and(|word| is_dangling(word)) || words.concat().len() > MAX_CHARS {
        words.pop();
    }
    (words.len() >= 2).then(|| words.into_iter().map(camel).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_gives_its_first_whole_phrase() {
        let cases = [
            ("input file is null, cannot add", Some("InputFileIsNull")),
            ("Expected an int but was ", Some("ExpectedInt")),
            ("Invalid data: Expected map, but was: 0x", Some("ExpectedMap")),
            ("Can't read %s as JSON.", Some("CannotReadAsJson")),
            ("\u{4e16}\u{754c} x", None),
        ];
        for (message, expected) in cases {
            assert_eq!(words(message).as_deref(), expected, "{message}");
        }
    }
}
