//! Removes the parts of a condition that the rest implies.
//!
//! The result has the same value, and is as safe to evaluate from left to right:
//!
//! ```java
//! x >= 0 && x > 5                               // x > 5
//! (x <= 0 || s != null) && x > 0                // x > 0 && s != null
//! y != 0 && x / y > 1 && y > 5                  // unchanged: the division needs y != 0
//! ```

use super::arithmetic::{binary, cast, constant, unary};
use super::logic::{and, conditional, is_never_null, is_null_literal, not};
use super::solver::{Prover, variables};
use throwline_core::java::{Operator, Type};
use throwline_core::term::{Kind, Term};

pub fn simplify(condition: &Term, prover: &mut Prover<'_>) -> Term {
    Simplifier { prover, facts: Vec::new() }.condition(condition)
}

struct Simplifier<'p, 'a> {
    prover: &'p mut Prover<'a>,
    /// What holds wherever the term in hand is evaluated.
    facts: Vec<Term>,
}

impl Simplifier<'_, '_> {
    fn given(&mut self, facts: &[Term], term: &Term) -> Term {
        let known = self.facts.len();
        self.facts.extend_from_slice(facts);
        let simpler = self.value(term);
        self.facts.truncate(known);
        simpler
    }

    fn condition(&mut self, condition: &Term) -> Term {
        match condition.kind() {
            _ if self.prover.is_spent() || condition.value().is_some() => condition.clone(),
            Kind::And(parts) => self.conjunction(parts),
            Kind::Or(_) => not(&self.conjunction(not(condition).conjuncts())),
            _ => {
                let test = self.operands(condition);
                match test.kind() {
                    _ if test.value().is_some() => test,
                    Kind::And(_) | Kind::Or(_) if test.size() < condition.size() => self.condition(&test),
                    _ if self.facts.contains(&test) || self.prover.refutes(&self.facts, &not(&test)) => {
                        Term::boolean(true)
                    }
                    _ if self.prover.refutes(&self.facts, &test) => Term::boolean(false),
                    _ => test,
                }
            }
        }
    }

    fn conjunction(&mut self, parts: &[Term]) -> Term {
        let mut kept: Vec<Term> = Vec::new();
        for part in parts {
            let simpler = self.given(&kept, part);
            if simpler.as_boolean() == Some(false) {
                return simpler;
            }
            kept.extend_from_slice(simpler.conjuncts());
        }
        let mut position = 0;
        while position < kept.len() && !self.prover.is_spent() {
            position += usize::from(!self.use_later_parts(&mut kept, position));
        }
        and(&kept)
    }

    /// Simplifies one part by those after it that do not rely on it, and moves it behind them if it shrinks.
    fn use_later_parts(&mut self, parts: &mut Vec<Term>, position: usize) -> bool {
        let part = parts[position].clone();
        let taken: Vec<Risk<'_>> = parts[..=position].iter().flat_map(|earlier| risks(earlier, false)).collect();
        // After `a != 0 || v != null`, even `a == 0` may be what makes `v.length` safe.
        let is_choice = |fact: &&Term| matches!(fact.kind(), Kind::Or(_) | Kind::Conditional(..));
        let known = self.facts.iter().chain(&parts[..position]).flat_map(Term::conjuncts);
        let shields: Vec<&Term> = known.filter(is_choice).chain([&part]).collect();
        let can_go_first = |later: &&Term| {
            let is_safe = |risk: &Risk<'_>| !shields.iter().any(|shield| risk.may_be_averted_by(shield));
            risks(later, true).iter().all(|risk| taken.contains(risk) || is_safe(risk))
        };
        let later = &parts[position + 1..];
        let independent = &later[..later.iter().take_while(can_go_first).count()];
        let used = variables(&part);
        let Some(last) = independent.iter().rposition(|other| !variables(other).is_disjoint(&used)) else {
            return false;
        };
        let simpler = self.given(&[&parts[..position], &independent[..=last]].concat(), &part);
        if simpler.size() >= part.size() && simpler.value().is_none() {
            return false;
        }
        let end = position + last + 2;
        parts.splice(end..end, simpler.conjuncts().iter().cloned());
        parts.remove(position);
        simpler.as_boolean() != Some(false)
    }

    fn value(&mut self, term: &Term) -> Term {
        if *term.ty() == Type::Boolean { self.condition(term) } else { self.operands(term) }
    }

    /// Settles the conditional expressions within a term.
    fn operands(&mut self, term: &Term) -> Term {
        if !term.contains(&mut |part| matches!(part.kind(), Kind::Conditional(..) | Kind::And(_) | Kind::Or(_))) {
            return term.clone();
        }
        match term.kind() {
            Kind::Conditional(test, then, otherwise) => {
                let test = self.condition(test);
                if let Some(holds) = test.as_boolean() {
                    return self.value(if holds { then } else { otherwise });
                }
                let then = self.given(std::slice::from_ref(&test), then);
                conditional(&test, &then, &self.given(&[not(&test)], otherwise))
            }
            Kind::Unary(operator, operand) => unary(*operator, &self.operands(operand)),
            Kind::Binary(operator, left, right) if !term.ty().is_reference() => {
                binary(*operator, &self.value(left), &self.value(right))
            }
            Kind::Cast(operand) => cast(&self.value(operand), term.ty()),
            Kind::Length(_) | Kind::Element(..) | Kind::Field { .. } | Kind::Call { .. } => {
                let settled = term.map_parts(|part| self.value(part));
                // A branch that no execution takes may be a null, and `null.length()` is not Java.
                if settled.kind().parts().into_iter().any(is_null_literal) { term.clone() } else { settled }
            }
            _ => term.clone(),
        }
    }
}

/// A way in which evaluating a term can throw.
#[derive(PartialEq)]
enum Risk<'t> {
    /// This reference may be null, or of the wrong class.
    Reference(&'t Term),
    /// This division, array access or call may fail.
    Operation(&'t Term),
}

impl Risk<'_> {
    fn may_be_averted_by(&self, condition: &Term) -> bool {
        match self {
            Self::Reference(reference) => !variables(reference).is_disjoint(&variables(condition)),
            Self::Operation(_) => true,
        }
    }
}

/// With `even_conditional` unset, only the risks that every evaluation takes.
fn risks(term: &Term, even_conditional: bool) -> Vec<Risk<'_>> {
    let (mut found, mut pending) = (Vec::new(), vec![term]);
    while let Some(term) = pending.pop() {
        let (reference, can_fail) = match term.kind() {
            Kind::Opaque(..) => continue,
            Kind::Field { object, .. } => (object.as_ref(), false),
            Kind::Length(array) => (Some(array), false),
            Kind::Cast(operand) if operand.ty().is_reference() => (Some(operand), term.ty().is_reference()),
            Kind::Element(array, _) => (Some(array), true),
            Kind::Call { owner, name, receiver, .. } => {
                (receiver.as_ref(), !(owner.is_string() && matches!(name.as_str(), "length" | "isEmpty" | "equals")))
            }
            Kind::Binary(Operator::Divide | Operator::Remainder, _, divisor) => {
                (None, !term.ty().is_floating() && constant(divisor).is_none_or(|value| value == 0))
            }
            _ => (None, false),
        };
        found.extend(reference.filter(|reference| !is_never_null(reference)).map(Risk::Reference));
        if can_fail {
            found.push(Risk::Operation(term));
        }
        let is_lazy = matches!(term.kind(), Kind::And(_) | Kind::Or(_) | Kind::Conditional(..));
        pending.extend(term.kind().parts().into_iter().take(if is_lazy && !even_conditional { 1 } else { usize::MAX }));
    }
    found
}
