//! Words for a comparison: `CountIsNegative`, `StatusIsNotOpen`, `DueDateIsInThePast`.

use super::clause::{Clause, Wording};
use super::lookup::singular;
use super::subject::Called;
use crate::words::{camel, is_among, is_quality, words_of};
use throwline_core::java::{Operator, Type, Value};
use throwline_core::term::{Kind, Term};

/// The longest literal that is put into a name.
const MAX_WORD_CHARS: usize = 12;

impl Wording<'_> {
    pub fn comparison(&self, operator: Operator, left: &Term, right: &Term) -> Option<Clause> {
        if (is_fixed(left) || is_now(left)) && !is_fixed(right) && !is_now(right) {
            return self.comparison(operator.mirrored(), right, left);
        }
        if let Some(call) = Called::behind(left)
            && whole_number(right) == Some(0)
        {
            match (call.name, call.receiver, call.arguments) {
                ("compareTo" | "compareToIgnoreCase", Some(first), [second]) => {
                    return self.comparison(operator, first, second);
                }
                ("signum", Some(number), []) => return self.comparison(operator, number, right),
                _ => {}
            }
        }
        if let Some(number) = whole_number(right) {
            self.against_number(operator, left, right, number)
        } else if operator.is_equality() {
            self.equality(left, right, operator == Operator::Equal)
        } else if is_time(left.ty()) {
            self.order_in_time(operator, left, right)
        } else if right.value().is_some() && *left.ty() != Type::Char {
            let is_less = matches!(operator, Operator::Less | Operator::LessOrEqual);
            Some(Clause::is(self.subject(left)?, true, if is_less { "TooSmall" } else { "TooLarge" }))
        } else if let Some(clause) = self.index_past_end(operator, left, right) {
            Some(clause)
        } else {
            let relation = match operator {
                Operator::Less => "IsLessThan",
                Operator::LessOrEqual => "IsAtMost",
                Operator::Greater => "Exceeds",
                _ => "IsAtLeast",
            };
            self.relation(left, relation, right)
        }
    }

    /// For `index >= items.length`, either way round.
    fn index_past_end(&self, operator: Operator, left: &Term, right: &Term) -> Option<Clause> {
        let (index, length) = match operator {
            Operator::GreaterOrEqual => (left, right),
            Operator::LessOrEqual => (right, left),
            _ => return None,
        };
        measured(length)?;
        let noun = self.subject(index).filter(|noun| noun.ends_with("Index") || noun.ends_with("Position"))?;
        Some(Clause::is(noun, true, "OutOfBounds"))
    }

    pub fn equality(&self, left: &Term, right: &Term, is_equal: bool) -> Option<Clause> {
        let (left, right) = (constant_behind(left), constant_behind(right));
        if is_fixed(left) && !is_fixed(right) {
            return self.equality(right, left, is_equal);
        }
        let word = match (right.kind(), right.value()) {
            (_, Some(Value::Null)) => return self.nullness(left, is_equal),
            (_, Some(Value::Boolean(flag))) => return self.clause(left, *flag == is_equal),
            (Kind::Field { field, .. }, _) if field.owner == Type::Boolean.boxed() => {
                // A `Boolean` that is not `FALSE` may be null, and so need not be true.
                let is_true = field.name == "TRUE";
                return if is_true || is_equal { self.clause(left, is_true == is_equal) } else { None };
            }
            (Kind::EnumConstant(name) | Kind::Constant { name, .. }, _) => camel(name),
            (Kind::Field { field, .. }, _) if is_fixed(right) => camel(&field.name),
            (_, Some(Value::Text(text))) if text.is_empty() => "Empty".to_owned(),
            (_, Some(Value::Text(text))) if is_word(text) => camel(text),
            (_, Some(_)) => return None,
            _ => {
                if let Some(clause) = self.other_owner(left, right).filter(|_| !is_equal) {
                    return Some(clause);
                }
                // `code.equals(code.toUpperCase())`
                if let Some(call) =
                    Called::behind(right).filter(|call| call.receiver == Some(left) && call.name.ends_with("Case"))
                {
                    return Some(Clause::is(self.subject(left)?, is_equal, call.name.trim_start_matches("to")));
                }
                let (mut first, mut second) = (self.subject(left)?, self.subject(right)?);
                let is_one_a_parameter = [left, right].iter().any(|side| matches!(side.kind(), Kind::Parameter(_)));
                if !first.eq_ignore_ascii_case(&second) || !is_one_a_parameter {
                    (first, second) = (self.subject_with_whose(left)?, self.subject_with_whose(right)?);
                }
                return Some(match (first.eq_ignore_ascii_case(&second), is_equal) {
                    (true, true) => Clause::is(first, true, "TheSame"),
                    (true, false) => Clause::new(first, "DoesNotMatch"),
                    (false, true) => Clause::new(first, &format!("Equals{second}")),
                    (false, false) => Clause::new(first, &format!("DiffersFrom{second}")),
                });
            }
        };
        // `RoleIsNotRoleAdmin` would say it twice.
        let noun = self.subject(left)?;
        let last_word = words_of(&noun).last().map(|word| camel(word)).unwrap_or_default();
        let word = word.strip_prefix(&last_word).filter(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(&word);
        Some(Clause::is(noun.clone(), is_equal, without_ending(word, &last_word)))
    }

    pub fn nullness(&self, value: &Term, is_null: bool) -> Option<Clause> {
        // A member that the code has looked for by reflection is not a value that the test could have left out.
        let is_member = value.ty().class_name().is_some_and(|class| class.starts_with("java.lang.reflect."))
            && !matches!(value.kind(), Kind::Parameter(_));
        // `Color.byName(name)` gives `null` for a name that it does not know.
        let is_conversion = Called::behind(value).is_some_and(|call| {
            let starts_so = words_of(call.name).first().is_some_and(|word| is_among("by for from of", word));
            call.receiver.is_none() && !call.arguments.is_empty() && starts_so
        });
        let quality = match (is_null, is_member) {
            (true, _) if is_conversion => "Unknown",
            (true, true) => "NotFound",
            (true, false) => "Null",
            (false, _) => "Set",
        };
        self.lookup(value, !is_null).or_else(|| Some(Clause::is(self.subject(value)?, true, quality)))
    }

    fn against_number(&self, operator: Operator, left: &Term, right: &Term, number: i64) -> Option<Clause> {
        use Operator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        if *left.ty() == Type::Char || *right.ty() == Type::Char {
            return None;
        }
        let is_whole = left.ty().unboxed().bits().is_some();
        let (operator, number) = match (operator, number) {
            (Less, 1) if is_whole => (LessOrEqual, 0),
            (GreaterOrEqual, 1) if is_whole => (Greater, 0),
            other => other,
        };
        if let Some(call) = Called::behind(left).filter(|call| !call.is_of_jdk())
            && let Some((verb, rest)) = words_of(call.name).split_first()
            && is_among("count exists", verb)
            && rest.iter().any(|word| word == "by")
        {
            match (operator, number) {
                (Greater | NotEqual, 0) | (Equal, 1) => return self.existence(call, rest, true),
                (Equal | LessOrEqual, 0) => return self.existence(call, rest, false),
                _ => {}
            }
        }
        if let Some((container, is_text)) = measured(left) {
            let noun = self.subject(container)?;
            match (operator, number) {
                (Equal | LessOrEqual, 0) => return Some(Clause::is(noun, true, "Empty")),
                (NotEqual | Greater, 0) => return Some(Clause::is(noun, false, "Empty")),
                (Less | LessOrEqual, _) if is_text => return Some(Clause::is(noun, true, "TooShort")),
                (Greater | GreaterOrEqual, _) if is_text => return Some(Clause::is(noun, true, "TooLong")),
                _ if singular(&noun).is_none() => {}
                (Less | LessOrEqual, _) => return Some(Clause::bare(true, &format!("ThereAreTooFew{noun}"))),
                (Greater | GreaterOrEqual, _) => return Some(Clause::bare(true, &format!("ThereAreTooMany{noun}"))),
                (NotEqual, _) => return Some(Clause::is(format!("NumberOf{noun}"), true, "Wrong")),
                _ => {}
            }
        }
        let (holds, quality) = match (operator, number, right.kind()) {
            (Equal | NotEqual, _, Kind::Constant { name, .. }) => (operator == Equal, camel(name)),
            (Equal | NotEqual, 0, _) => (operator == Equal, "Zero".to_owned()),
            (Equal | NotEqual, 1, _) => (operator == Equal, "One".to_owned()),
            (Equal | NotEqual, 2..1000, _) => (operator == Equal, number.to_string()),
            (Less | GreaterOrEqual, 0, _) => (operator == Less, "Negative".to_owned()),
            (Greater | LessOrEqual, 0, _) => (operator == Greater, "Positive".to_owned()),
            (Less | LessOrEqual, ..) => (true, "TooSmall".to_owned()),
            (Greater | GreaterOrEqual, 1.., _) => (true, "TooLarge".to_owned()),
            _ => return None,
        };
        let noun = self.subject(left)?;
        Some(Clause::is(noun.clone(), holds, without_ending(&quality, &noun)))
    }

    fn order_in_time(&self, operator: Operator, left: &Term, right: &Term) -> Option<Clause> {
        let (relation, relation_to_now) = match operator {
            Operator::Less => ("IsBefore", "IsInThePast"),
            Operator::LessOrEqual => ("IsNotAfter", "IsNotInTheFuture"),
            Operator::Greater => ("IsAfter", "IsInTheFuture"),
            _ => ("IsNotBefore", "IsNotInThePast"),
        };
        if is_now(right) {
            Some(Clause::new(self.subject(left)?, relation_to_now))
        } else {
            self.relation(left, relation, right)
        }
    }

    /// `None` if both have one name, since `SizeExceedsSize` says nothing.
    fn relation(&self, left: &Term, relation: &str, right: &Term) -> Option<Clause> {
        let (first, second) = (self.subject(left)?, self.subject(right)?);
        if first == second { None } else { Some(Clause::new(first, &format!("{relation}{second}"))) }
    }
}

/// `VersionIsNotSupportedVersion` would say it twice.
fn without_ending<'a>(constant: &'a str, noun: &str) -> &'a str {
    constant.strip_suffix(noun).filter(|rest| is_quality(&rest.to_lowercase())).unwrap_or(constant)
}

/// What holds where this comparison does not, NaN aside.
pub fn opposite(operator: Operator) -> Operator {
    match operator {
        Operator::Equal => Operator::NotEqual,
        Operator::NotEqual => Operator::Equal,
        Operator::Less => Operator::GreaterOrEqual,
        Operator::LessOrEqual => Operator::Greater,
        Operator::Greater => Operator::LessOrEqual,
        _ => Operator::Less,
    }
}

/// `Status.PAID` for `Status.PAID.name()` or `Status.PAID.value`, which only stand for that constant.
fn constant_behind(term: &Term) -> &Term {
    let whole = match term.kind() {
        Kind::Field { object, .. } => object.as_ref(),
        Kind::Call { receiver, arguments, .. } if arguments.is_empty() => receiver.as_ref(),
        _ => None,
    };
    whole.filter(|whole| matches!(whole.kind(), Kind::EnumConstant(_))).unwrap_or(term)
}

pub fn is_fixed(term: &Term) -> bool {
    match term.kind() {
        Kind::Field { object: None, field } => field.is_final,
        kind => term.value().is_some() || matches!(kind, Kind::EnumConstant(_)),
    }
}

pub fn is_word(text: &str) -> bool {
    text.len() <= MAX_WORD_CHARS && text.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
}

pub fn whole_number(term: &Term) -> Option<i64> {
    match (term.kind(), term.value()) {
        (_, Some(Value::Integer(number))) => Some(*number),
        (_, Some(Value::Floating(bits))) if f64::from_bits(*bits) == 0.0 => Some(0),
        (Kind::Field { object: None, field }, _) if field.name == "ZERO" => Some(0),
        _ => None,
    }
}

/// What this term is the length or size of, and whether that is a text.
fn measured(term: &Term) -> Option<(&Term, bool)> {
    match term.kind() {
        Kind::Length(array) => Some((array, false)),
        Kind::Call { name, receiver: Some(receiver), .. } if is_among("length size", name) => {
            Some((receiver, receiver.ty().is_string()))
        }
        _ => None,
    }
}

fn is_time(ty: &Type) -> bool {
    let Some(class) = ty.class_name() else { return false };
    ["Date", "Time", "Instant", "Timestamp", "Calendar", "YearMonth"].iter().any(|ending| class.ends_with(ending))
}

fn is_now(term: &Term) -> bool {
    let is_new_date = matches!(term.kind(), Kind::New(arguments) if arguments.is_empty());
    is_time(term.ty()) && (is_new_date || Called::behind(term).is_some_and(|call| call.name == "now"))
}
