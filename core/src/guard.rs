//! The condition under which a trace reaches its throw.

use crate::java::{Operator, Type, Value};
use crate::term::{Kind, Opaque, Term};
use std::fmt;

/// What holds on entry to a trace's first method whenever execution follows the trace to its throw.
///
/// It displays as one line of Java.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Guard {
    condition: Term,
    text: String,
    is_exact: bool,
}

/// Where a comparison in a guard changes from true to false.
#[derive(Debug, Clone, Copy)]
pub struct Boundary {
    /// The nearest number that meets the comparison.
    pub inside: i64,
    /// Its neighbour, which does not.
    pub outside: i64,
    /// It is in the guard's last condition. An earlier one is most often a check that the call has to pass.
    pub is_last: bool,
}

impl Guard {
    /// `is_complete` says that nothing but `condition` can keep execution from the throw.
    /// A condition of `false` claims a proof that the throw is never reached.
    pub fn new(condition: Term, is_complete: bool) -> Self {
        let is_exact = condition.as_boolean() == Some(false) || (is_complete && !condition.is_opaque());
        Self { text: condition.to_string(), condition, is_exact }
    }

    /// Displays as `text`, a shorter spelling of the same condition.
    pub fn spelt(self, text: String) -> Self {
        Self { text, ..self }
    }

    /// The guard that claims nothing.
    pub fn unknown() -> Self {
        Self::new(Term::boolean(true), false)
    }

    pub fn condition(&self) -> &Term {
        &self.condition
    }

    /// Whether the guard is also sufficient: every input that meets it fires the throw.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// Whether it is proved that no input follows this trace to the throw. Another trace may.
    pub fn is_unsatisfiable(&self) -> bool {
        self.condition.as_boolean() == Some(false)
    }

    /// Whether its last part orders two objects, such as sums of money or times.
    pub fn ends_in_comparison(&self) -> bool {
        let orders = |name: &str| ["compareTo", "isAfter", "isBefore"].contains(&name);
        let mut is_one = |part: &Term| matches!(part.kind(), Kind::Call { name, .. } if orders(name));
        self.condition().conjuncts().last().is_some_and(|last| last.contains(&mut is_one))
    }

    /// Whether something has to throw first.
    pub fn is_in_catch(&self) -> bool {
        self.condition.contains(&mut |term| matches!(term.kind(), Kind::Opaque(_, Opaque::ThrownBy(_))))
    }

    /// One for each comparison of order with a whole constant, the last first. A length that the last condition wants to
    /// differ has one too, just below the valid length, and any other number just above. A small one or a status of success is a
    /// code, and has no neighbours.
    pub fn boundaries(&self) -> Vec<Boundary> {
        let mut boundaries = Vec::new();
        for (from_end, conjunct) in self.condition.conjuncts().iter().rev().enumerate() {
            conjunct.contains(&mut |term| {
                if let Kind::Binary(operator, left, right) = term.kind()
                    && let Some(&Value::Integer(limit)) = right.value()
                    && let (Some(below), Some(above)) = (limit.checked_sub(1), limit.checked_add(1))
                {
                    let sides = match operator {
                        Operator::Less => Some((below, limit)),
                        Operator::LessOrEqual => Some((limit, above)),
                        Operator::Greater => Some((above, limit)),
                        Operator::GreaterOrEqual => Some((limit, below)),
                        Operator::NotEqual if from_end == 0 && limit > 2 && is_length(left) => Some((below, limit)),
                        // An HTTP status of 500 says more than one of 201.
                        Operator::NotEqual if from_end == 0 && limit.abs() > 2 && !(200..300).contains(&limit) => {
                            Some((above, limit))
                        }
                        _ => None,
                    };
                    boundaries.extend(sides.map(|(inside, outside)| Boundary {
                        inside,
                        outside,
                        is_last: from_end == 0,
                    }));
                }
                false
            });
        }
        boundaries
    }

    /// The part that speaks of the inputs alone: the guard with each opaque test taken to hold.
    pub fn on_inputs(&self) -> Term {
        without_opaque(&self.condition)
    }
}

fn without_opaque(condition: &Term) -> Term {
    let combine = |mut parts: Vec<Term>, kind: fn(Vec<Term>) -> Kind| match parts.len() {
        0 => Term::boolean(true),
        1 => parts.remove(0),
        _ => Term::new(Type::Boolean, kind(parts)),
    };
    match condition.kind() {
        _ if !condition.is_opaque() => condition.clone(),
        Kind::And(parts) => {
            combine(parts.iter().flat_map(|part| without_opaque(part).conjuncts().to_vec()).collect(), Kind::And)
        }
        Kind::Or(parts) => {
            let parts: Vec<Term> = parts.iter().map(without_opaque).collect();
            let always = parts.iter().any(|part| part.as_boolean() == Some(true));
            if always { Term::boolean(true) } else { combine(parts, Kind::Or) }
        }
        // The other branch may be what makes a later part safe, as `b != 0` does for `a / b`.
        Kind::Conditional(test, then, otherwise) if !test.is_opaque() => {
            let [then, otherwise] = [then, otherwise].map(without_opaque);
            let always = [&then, &otherwise].iter().all(|branch| branch.as_boolean() == Some(true));
            if always { then } else { Term::new(Type::Boolean, Kind::Conditional(test.clone(), then, otherwise)) }
        }
        _ => Term::boolean(true),
    }
}

fn is_length(term: &Term) -> bool {
    match term.kind() {
        Kind::Length(_) => true,
        Kind::Call { name, .. } => name == "length",
        _ => false,
    }
}

impl fmt::Display for Guard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(formatter)
    }
}
