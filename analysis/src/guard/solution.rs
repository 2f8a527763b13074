//! Values that meet a guard. z3 is asked about one value at a time, in the order in which a person
//! would try them, so `n < 0` gives -1 and `n > 100` gives 101, and not just any model.

use super::Z3;
use super::execution::library::is_collection;
use super::solver::Prover;
use throwline_core::guard::Guard;
use throwline_core::index::Index;
use throwline_core::java::{Operator, Type, UnaryOperator, Value};
use throwline_core::term::{Kind, Term};

/// A longer text or array has no place in a test's source.
const MAX_LENGTH: i64 = 2048;

/// An input of the entry method, or a field of one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// `None` for the receiver.
    pub parameter: Option<String>,
    pub field: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Choice {
    /// `null`, a primitive or a string.
    Value(Value),
    EnumConstant(String),
    /// An array or a collection with so many elements.
    Size(usize),
    /// An array of whole numbers, some of which matter.
    Numbers(Vec<i64>),
    /// Any object.
    Present,
}

pub type Solution = Vec<(Place, Choice)>;

/// Up to two: one that avoids `null` where it can, and one that takes it.
pub fn solutions(index: &Index, guard: &Guard, z3: &mut Z3) -> Vec<Solution> {
    let condition = guard.on_inputs();
    let mut terms: Vec<Term> = Vec::new();
    condition.contains(&mut |term| {
        if !terms.contains(term) {
            terms.push(term.clone());
        }
        false
    });
    // z3 gives up on a quotient of two unknowns, and then rules nothing out.
    let divisors: Vec<Term> = terms.iter().filter_map(divisor).cloned().collect();
    terms.sort_by_key(|term| !divisors.iter().any(|divisor| divisor.contains(&mut |part| part == term)));
    let solve = |prefers_null: bool| {
        let facts = condition.conjuncts().to_vec();
        let mut chooser = Chooser { index, prover: Prover::new(z3, index), facts, terms: &terms };
        terms.iter().filter_map(|term| Some((place(term)?, chooser.choose(term, prefers_null)?))).collect()
    };
    let mut found: Vec<Solution> = [false, true].map(solve).into();
    found.dedup();
    found.retain(|_| !guard.is_unsatisfiable());
    found
}

fn divisor(term: &Term) -> Option<&Term> {
    match term.kind() {
        Kind::Binary(Operator::Divide | Operator::Remainder, _, divisor) if divisor.value().is_none() => Some(divisor),
        _ => None,
    }
}

fn place(term: &Term) -> Option<Place> {
    let within = |object: &Term, field: String| {
        let parameter = if *object.kind() == Kind::This { None } else { Some(place(object)?.parameter?) };
        if matches!(object.kind(), Kind::This | Kind::Parameter(_)) {
            Some(Place { parameter, field: Some(field) })
        } else {
            None
        }
    };
    match term.kind() {
        Kind::Parameter(name) => Some(Place { parameter: Some(name.clone()), field: None }),
        Kind::Field { object: Some(object), field } => within(object, field.name.clone()),
        Kind::Call { owner, name, receiver: Some(object), arguments } if arguments.is_empty() => {
            let property = name.strip_prefix("get").or(name.strip_prefix("is")).unwrap_or(name);
            let mut letters = property.chars();
            let field = letters.next()?.to_lowercase().chain(letters).collect();
            if !owner.class_name().is_some_and(|class| class.starts_with("java.")) {
                within(object, field)
            } else {
                None
            }
        }
        _ => None,
    }
}

struct Chooser<'a> {
    index: &'a Index,
    prover: Prover<'a>,
    /// The guard and the choices so far.
    facts: Vec<Term>,
    /// Every part of the guard.
    terms: &'a [Term],
}

fn compared(operator: Operator, left: &Term, right: Term) -> Term {
    Term::new(Type::Boolean, Kind::Binary(operator, left.clone(), right))
}

fn literal(ty: &Type, value: Value) -> Term {
    Term::new(ty.clone(), Kind::Literal(value))
}

fn call(result: Type, receiver: &Term, name: &str, arguments: Vec<Term>) -> Term {
    let (owner, receiver) = (receiver.ty().clone(), Some(receiver.clone()));
    Term::new(result, Kind::Call { owner, name: name.into(), receiver, arguments })
}

impl Chooser<'_> {
    /// Adds `claim` to the facts, unless they rule it out.
    fn take(&mut self, claim: Term) -> bool {
        let is_possible = !self.prover.refutes(&self.facts, &claim);
        if is_possible {
            self.facts.push(claim);
        }
        is_possible
    }

    fn take_equal(&mut self, term: &Term, value: &Value) -> bool {
        self.take(compared(Operator::Equal, term, literal(term.ty(), value.clone())))
    }

    fn choose(&mut self, term: &Term, prefers_null: bool) -> Option<Choice> {
        let ty = term.ty();
        if !ty.is_reference() {
            return self.primitive(term).map(Choice::Value);
        }
        if (prefers_null && self.take_equal(term, &Value::Null))
            || !self.take(compared(Operator::NotEqual, term, Term::null()))
        {
            return Some(Choice::Value(Value::Null));
        }
        let constants = ty.class_name().and_then(|class| self.index.enums.get(class));
        Some(if let Some(constants) = constants {
            let constant = |name: &String| Term::new(ty.clone(), Kind::EnumConstant(name.clone()));
            let chosen = constants.iter().find(|name| self.take(compared(Operator::Equal, term, constant(name))));
            Choice::EnumConstant(chosen?.clone())
        } else if ty.is_string() {
            Choice::Value(Value::Text(self.text(term)?))
        } else if ty.unboxed() != *ty {
            Choice::Value(self.primitive(&Term::new(ty.unboxed(), Kind::Cast(term.clone())))?)
        } else if matches!(ty, Type::Array(_)) {
            self.array(term)?
        } else if is_collection(ty) {
            Choice::Size(self.length(&call(Type::Int, term, "size", Vec::new()))?)
        } else {
            Choice::Present
        })
    }

    fn primitive(&mut self, term: &Term) -> Option<Value> {
        let ty = term.ty();
        let constants = self.terms.iter().filter_map(|term| match term.value()? {
            Value::Integer(number) => Some(*number as f64),
            Value::Floating(bits) => Some(f64::from_bits(*bits)),
            _ => None,
        });
        if ty.is_floating() {
            let near = constants.flat_map(|constant| [constant, constant + 1.0, constant - 1.0]);
            let wanted =
                [1.0, 0.0, -1.0, 0.5].into_iter().chain(near).chain([f64::NAN, f64::INFINITY, f64::NEG_INFINITY]);
            let wanted: Vec<Value> = wanted.map(|number| Value::Floating(number.to_bits())).collect();
            let is_nan = |value: &Value| *value == Value::Floating(f64::NAN.to_bits());
            // NaN alone differs from itself.
            return wanted.into_iter().find(|value| match is_nan(value) {
                true => self.take(compared(Operator::NotEqual, term, term.clone())),
                false => self.take_equal(term, value),
            });
        } else if *ty == Type::Boolean {
            return [false, true].map(Value::Boolean).into_iter().find(|value| self.take_equal(term, value));
        }
        self.integer(term).map(Value::Integer)
    }

    fn integer(&mut self, term: &Term) -> Option<i64> {
        let (ty, width) = (term.ty(), term.ty().bits()?);
        let wrapped =
            |number: i64| if *ty == Type::Char { number & 0xffff } else { number << (64 - width) >> (64 - width) };
        let mut near: Vec<i64> = (self.terms.iter())
            .filter_map(|term| if let Some(Value::Integer(number)) = term.value() { Some(*number) } else { None })
            .flat_map(|number| [number, number.wrapping_add(1), number.wrapping_sub(1)])
            .collect();
        near.sort_by_key(|number| (number.unsigned_abs(), *number < 0));
        let usual: &[i64] = if *ty == Type::Char { &[97, 65, 48, 32, 33] } else { &[1, 0, -1, 2] };
        let mut wanted = usual.iter().copied().chain(near).filter(|number| wrapped(*number) == *number);
        if let Some(number) = wanted.find(|number| self.take_equal(term, &Value::Integer(*number))) {
            return Some(number);
        }
        // Bit by bit from the sign down, which gives the value nearest to zero.
        let mut number = 0_i64;
        for bit in (0..width).rev() {
            let mask = Value::Integer(wrapped(1 << bit));
            let masked = Term::new(ty.clone(), Kind::Binary(Operator::BitAnd, term.clone(), literal(ty, mask.clone())));
            let (first, second) =
                if wrapped(number) < 0 { (mask, Value::Integer(0)) } else { (Value::Integer(0), mask) };
            let taken = [first, second].into_iter().find(|value| self.take_equal(&masked, value))?;
            number |= i64::from(taken != Value::Integer(0)) << bit;
        }
        Some(wrapped(number))
    }

    fn length(&mut self, term: &Term) -> Option<usize> {
        if !self.take(compared(Operator::LessOrEqual, term, Term::int(MAX_LENGTH as i32))) {
            return None;
        }
        self.integer(term).filter(|length| (0..=MAX_LENGTH).contains(length)).map(|length| length as usize)
    }

    fn array(&mut self, array: &Term) -> Option<Choice> {
        let size = self.length(&Term::new(Type::Int, Kind::Length(array.clone())))?;
        let (terms, mut numbers) = (self.terms, None);
        for element in terms.iter().filter(|term| term.ty().bits().is_some()) {
            if let Kind::Element(owner, position) = element.kind()
                && owner == array
                && let Some(at) = self.integer(position).and_then(|at| usize::try_from(at).ok()).filter(|at| *at < size)
                && let Some(number) = self.integer(element)
            {
                numbers.get_or_insert_with(|| vec![0; size])[at] = number;
            }
        }
        Some(numbers.map_or(Choice::Size(size), Choice::Numbers))
    }

    fn text(&mut self, string: &Term) -> Option<String> {
        let terms = self.terms;
        let (mut start, mut middle, mut end) = ("", "", "");
        for test in terms.iter().filter(|test| *test.ty() == Type::Boolean && test.kind().parts().contains(&string)) {
            let text_of = |part: &&'_ Term| matches!(part.value(), Some(Value::Text(_)));
            let (Kind::Call { name, .. }, Some(other)) = (test.kind(), test.kind().parts().into_iter().find(text_of))
            else {
                continue;
            };
            let Some(Value::Text(text)) = other.value() else { continue };
            // A test that need not hold is left to fail, as it does for most strings.
            if self.take(Term::new(Type::Boolean, Kind::Unary(UnaryOperator::Not, test.clone()))) {
                continue;
            }
            match name.as_str() {
                "equals" | "equalsIgnoreCase" => return Some(text.clone()),
                "startsWith" => start = text,
                "endsWith" => end = text,
                "contains" => middle = text,
                _ => {}
            }
        }
        let mut units: Vec<u16> = [start, middle].concat().encode_utf16().collect();
        let length = self.length(&call(Type::Int, string, "length", Vec::new()))?;
        units.resize(length.saturating_sub(end.encode_utf16().count()).max(units.len()), b'a'.into());
        units.extend(end.encode_utf16());
        for character in terms {
            if let Kind::Call { name, receiver: Some(receiver), arguments, .. } = character.kind()
                && let ("charAt", true, [position]) = (name.as_str(), receiver == string, arguments.as_slice())
                && let Some(unit) = self.integer(position).and_then(|at| units.get_mut(usize::try_from(at).ok()?))
            {
                *unit = self.integer(character)? as u16;
            }
        }
        Some(String::from_utf16_lossy(&units))
    }
}
