//! Asks z3 whether conditions can hold together.

mod encode;
mod locate;
mod process;

pub use process::Z3;

use process::Answer;
use std::collections::HashSet;
use std::time::{Duration, Instant};
use throwline_core::index::Index;
use throwline_core::term::{Kind, Term};

/// What one guard may cost. The counts give the same guard on every machine; the clock is a last resort.
const MAX_QUESTIONS: usize = 500;
const MAX_UNKNOWN_ANSWERS: usize = 3;
const MAX_TIME: Duration = Duration::from_secs(10);

/// The solver, with the budget of one guard. Once that is spent, it proves nothing more.
pub struct Prover<'a> {
    z3: &'a mut Z3,
    index: &'a Index,
    questions: usize,
    unknown_answers: usize,
    deadline: Instant,
}

impl<'a> Prover<'a> {
    pub fn new(z3: &'a mut Z3, index: &'a Index) -> Self {
        Self { z3, index, questions: 0, unknown_answers: 0, deadline: Instant::now() + MAX_TIME }
    }

    pub fn is_spent(&self) -> bool {
        self.questions >= MAX_QUESTIONS
            || self.unknown_answers >= MAX_UNKNOWN_ANSWERS
            || Instant::now() >= self.deadline
    }

    /// Whether it is proved that `claim` fails wherever all `facts` hold.
    pub fn refutes(&mut self, facts: &[Term], claim: &Term) -> bool {
        if self.is_spent() {
            return false;
        }
        self.questions += 1;
        let script = encode::assertions(self.index, &relevant(facts, claim));
        let answer = self.z3.check(&script, self.deadline);
        self.unknown_answers += usize::from(answer == Answer::Unknown);
        answer == Answer::Unsatisfiable
    }
}

/// The claim, and the facts that a chain of shared variables links to it.
fn relevant<'t>(facts: &'t [Term], claim: &'t Term) -> Vec<&'t Term> {
    let mut linked = variables(claim);
    let mut chosen = vec![claim];
    let mut others: Vec<(&Term, HashSet<&Term>)> = facts.iter().map(|fact| (fact, variables(fact))).collect();
    while let Some(position) = others.iter().position(|(_, used)| !used.is_disjoint(&linked)) {
        let (fact, used) = others.remove(position);
        linked.extend(used);
        chosen.push(fact);
    }
    chosen
}

/// The unknowns that a term's value depends on.
pub fn variables(term: &Term) -> HashSet<&Term> {
    let (mut found, mut pending) = (HashSet::new(), vec![term]);
    while let Some(term) = pending.pop() {
        match term.kind() {
            Kind::Parameter(_) | Kind::This | Kind::Field { .. } | Kind::Opaque(..) => drop(found.insert(term)),
            Kind::Call { .. } => {
                found.insert(term);
                pending.extend(term.kind().parts());
            }
            kind => pending.extend(kind.parts()),
        }
    }
    found
}
