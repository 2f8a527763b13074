//! Marks the entries of the throws that no sensible test can fire, which keeps them from the generators.

use crate::results::ModuleResults;
use throwline_analysis::defensive::why_defensive;
use throwline_core::index::ThrowId;
use throwline_core::report::{Entry, ReasonCode, Status};
use throwline_workspace::ProbedModule;

pub(super) fn note(probed: &ProbedModule, id: ThrowId, entry: &mut Entry) {
    // No rule stands against a test that fires the throw, even one that `--from-scratch` hides.
    if entry.status != Status::Uncovered || !probed.firing(id, false).is_empty() {
        return;
    }
    let Some(defence) = why_defensive(&probed.index, id) else { return };
    if defence.is_proof {
        entry.status = Status::Unreachable;
        entry.reason = Some(defence.reason);
    } else {
        entry.reason = Some(format!("it is defensive: {}", defence.reason));
        entry.reason_code = Some(ReasonCode::Defensive);
    }
}

/// For a run that generates, where `uncovered` would mean that there is more to try.
pub(super) fn mark_missed(results: &mut ModuleResults) {
    for entry in results.entries.values_mut().filter(|entry| entry.is_defensive()) {
        entry.status = Status::Missed;
    }
}
