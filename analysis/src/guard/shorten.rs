//! Leaves out the parts of a condition that help no reader. Each step only weakens the condition.

use super::abbreviate::{Names, abbreviated};
use super::logic::{and, conditional, not, or};
use super::solver::{Prover, variables};
use throwline_core::term::{Kind, Opaque, Term};

/// The most parts that go to the solver.
const MAX_PARTS: usize = 80;
/// The most characters in a guard. One with opaque terms is only a hint, and is kept shorter.
const MAX_LENGTH: usize = 600;
const MAX_OPAQUE_LENGTH: usize = 320;

/// `later_rounds` are opaque loop conditions, which matter only if a later part uses their variables.
pub fn without_noise(condition: &Term, later_rounds: &[Term]) -> Term {
    let condition = without_elided(condition);
    let parts = condition.conjuncts();
    let is_idle = |position: usize| {
        let (part, later) = (&parts[position], &parts[position + 1..]);
        let is_used = |variable: &&Term| {
            variable.is_opaque() && later.iter().any(|other| other.contains(&mut |inner| inner == *variable))
        };
        part.is_opaque()
            && later_rounds.iter().any(|test| test.conjuncts().contains(part))
            && !variables(part).iter().any(is_used)
    };
    let nearest = parts.len().saturating_sub(MAX_PARTS)..parts.len();
    and(nearest.filter(|position| !is_idle(*position)).map(|position| &parts[position]))
}

fn without_elided(condition: &Term) -> Term {
    let has_elided = |term: &Term| term.contains(&mut |part| matches!(part.kind(), Kind::Opaque(_, Opaque::Elided)));
    match condition.kind() {
        _ if !has_elided(condition) => condition.clone(),
        Kind::And(parts) => and(&parts.iter().map(without_elided).collect::<Vec<_>>()),
        Kind::Or(parts) => or(&parts.iter().map(without_elided).collect::<Vec<_>>()),
        Kind::Conditional(test, then, otherwise) if !has_elided(test) => {
            conditional(test, &without_elided(then), &without_elided(otherwise))
        }
        _ => Term::boolean(true),
    }
}

/// Two reads of a field with a call between them may differ, yet they print alike. This drops the
/// opaque parts that a reader would take for a repeat of the others, or a contradiction of later ones.
pub fn without_lookalikes(condition: &Term, prover: &mut Prover<'_>) -> Term {
    let mut parts = condition.conjuncts().to_vec();
    let mut as_read: Vec<Term> = parts.iter().map(as_printed).collect();

    let mut position = 0;
    while position < parts.len() {
        let (earlier, part, later) = (&as_read[..position], &as_read[position], &as_read[position + 1..]);
        // Of two parts that read the same, the first may be what makes those between them safe.
        let is_idle = parts[position].is_opaque()
            && (earlier.contains(part)
                || (!later.is_empty() && !later.contains(part))
                    && (prover.refutes(later, part) || prover.refutes(&[earlier, later].concat(), &not(part))));
        if is_idle {
            parts.remove(position);
            as_read.remove(position);
        } else {
            position += 1;
        }
    }
    and(&parts)
}

fn as_printed(term: &Term) -> Term {
    match term.kind() {
        _ if !term.is_opaque() => term.clone(),
        Kind::Opaque(_, Opaque::Evaluated(shown)) => as_printed(shown),
        Kind::Opaque(_, Opaque::Updated(place)) => {
            Term::new(term.ty().clone(), Kind::Opaque(0, Opaque::Updated(as_printed(place))))
        }
        _ => term.map_parts(as_printed),
    }
}

/// Drops the longest parts, opaque ones first, and last of all the test nearest to the throw.
pub fn within_length(condition: &Term, names: &Names) -> Term {
    let mut parts = condition.conjuncts().to_vec();
    loop {
        let whole = and(&parts);
        let length = abbreviated(&whole, names).len();
        let earlier = parts.iter().enumerate().take(parts.len().saturating_sub(1));
        match earlier.max_by_key(|(_, part)| (part.is_opaque(), part.size())) {
            Some((position, _)) if length > if whole.is_opaque() { MAX_OPAQUE_LENGTH } else { MAX_LENGTH } => {
                parts.remove(position);
            }
            None if length > MAX_LENGTH => return Term::boolean(true),
            _ => return whole,
        }
    }
}
