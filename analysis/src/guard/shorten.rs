//! Leaves out the parts of a condition that help no reader. Each step only weakens the condition.

use super::logic::{and, conditional, not, or};
use super::solver::variables;
use throwline_core::java::Type;
use throwline_core::term::{Kind, Opaque, Term};

/// The most parts that go to the solver.
const MAX_PARTS: usize = 80;
/// The most characters in a guard. One with opaque terms is only a hint, and is kept shorter.
const MAX_LENGTH: usize = 600;
const MAX_OPAQUE_LENGTH: usize = 320;

/// Before the solver sees it. `later_rounds` are loop conditions, which matter only for their variables.
pub fn without_noise(condition: &Term, later_rounds: &[Term]) -> Term {
    let condition = without_elided(condition);
    let parts = condition.conjuncts();
    let is_idle = |position: usize| {
        let is_used = |variable: &&Term| {
            variable.is_opaque()
                && parts[position + 1..].iter().any(|later| later.contains(&mut |part| part == *variable))
        };
        later_rounds.iter().any(|test| test.conjuncts().contains(&parts[position]))
            && parts[position].is_opaque()
            && !variables(&parts[position]).iter().any(is_used)
    };
    and((parts.len().saturating_sub(MAX_PARTS)..parts.len())
        .filter(|position| !is_idle(*position))
        .map(|position| &parts[position]))
}

fn without_elided(condition: &Term) -> Term {
    let has_elided = |term: &Term| term.contains(&mut |part| matches!(part.kind(), Kind::Opaque(_, Opaque::Elided)));
    match condition.kind() {
        _ if !has_elided(condition) => condition.clone(),
        Kind::And(parts) => and(&parts.iter().map(without_elided).collect::<Vec<_>>()),
        Kind::Or(parts) => or(&parts.iter().map(without_elided).collect::<Vec<_>>()),
        Kind::Conditional(test, then, otherwise) if *condition.ty() == Type::Boolean && !has_elided(test) => {
            conditional(test, &without_elided(then), &without_elided(otherwise))
        }
        _ => Term::boolean(true),
    }
}

/// After the solver. The last part, the test nearest to the throw, goes last.
pub fn readable(condition: &Term) -> Term {
    let mut parts: Vec<(Term, String)> = Vec::new();
    for part in condition.conjuncts() {
        // Two calls that read alike would look like a repeat or a contradiction; the later one matters.
        let (text, opposite) = (part.to_string(), not(part).to_string());
        if parts.iter().any(|(_, earlier)| *earlier == text) {
            continue;
        }
        parts.retain(|(_, earlier)| *earlier != opposite);
        parts.push((part.clone(), text));
    }
    loop {
        let limit = if parts.iter().any(|(part, _)| part.is_opaque()) { MAX_OPAQUE_LENGTH } else { MAX_LENGTH };
        let length: usize = parts.iter().map(|(_, text)| text.len() + " && ".len()).sum();
        let earlier = parts.iter().enumerate().take(parts.len().saturating_sub(1));
        match earlier.max_by_key(|(_, (part, text))| (part.is_opaque(), text.len())) {
            Some((position, _)) if length > limit => drop(parts.remove(position)),
            None if length > MAX_LENGTH => return Term::boolean(true),
            _ => return and(parts.iter().map(|(part, _)| part)),
        }
    }
}
