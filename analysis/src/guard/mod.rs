//! The guard of a trace: what its entry method's inputs must meet for the throw to fire.
//!
//! `execution` finds the condition, `simplify` removes what z3 proves redundant, and `shorten`
//! what is too long or obscure. Every step may give up precision, and none may exclude an
//! execution that reaches the throw.

mod abbreviate;
mod arithmetic;
mod execution;
mod logic;
mod proof;
mod shorten;
mod simplify;
mod solution;
mod solver;

pub use proof::why_unreachable;
pub use solution::{Choice, Place, Solution, solutions};
pub use solver::Z3;

use crate::traces::own_trace;
use execution::World;
use solver::Prover;
use throwline_core::guard::Guard;
use throwline_core::index::{Index, TargetKind};
use throwline_core::trace::Trace;

/// On trouble the guard says less, down to `true`.
pub fn guard_of(index: &Index, trace: &Trace, z3: &mut Z3) -> Guard {
    if let Some(site) = index.throws.get(trace.target.0)
        && let TargetKind::Precondition { fails_at: Some(inner), .. } = site.kind
    {
        let frames = [trace.frames.clone(), own_trace(index, inner).frames].concat();
        return guard_of(index, &Trace { target: inner, frames, origin: trace.origin }, z3);
    }
    // What the project's own classes cannot reach, a subclass, a framework or another thread may.
    for world in [World::Closed, World::Open] {
        let Some(reach) = execution::reach(index, trace, world) else { break };
        let condition = shorten::without_noise(&reach.condition, &reach.later_rounds);
        let mut prover = Prover::new(z3, index);
        let simplified = simplify::simplify(&condition, &mut prover);
        let shown = shorten::within_length(&shorten::without_lookalikes(&simplified, &mut prover), &reach.names);
        if shown.as_boolean() != Some(false) || (world == World::Open && reach.is_certain) {
            let is_complete = reach.is_complete && condition == reach.condition && shown == simplified;
            let text = abbreviate::abbreviated(&shown, &reach.names);
            return Guard::new(shown, is_complete).spelt(text);
        }
    }
    Guard::unknown()
}
