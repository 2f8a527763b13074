//! The reason for a throw that calls have fired, when they did so by chance or the build runs no class that could hold them.

use crate::generators::turn::{TargetResult, Turn};
use throwline_analysis::destination::what_the_build_includes;
use throwline_core::Result;
use throwline_core::index::ThrowId;
use throwline_core::report::ReasonCode;
use throwline_host::secrets::redact;
use throwline_search::{Dialect, Scope, Search, Typing};

/// Names the build's patterns and shows the calls, since no test or log has them.
pub(super) fn explain(id: ThrowId, turn: &mut Turn, search: &mut Search) -> Result<()> {
    let probed = turn.probed;
    if turn.results().entries[&id].reason_code != Some(ReasonCode::NoTestClass) || turn.is_out_of_time() {
        return Ok(());
    }
    if search.is_won_by_chance(id) {
        let reason = "calls fired it, but not every time; it needs a fixed value in place of a random one";
        turn.set(id, TargetResult::Missed(ReasonCode::NotRepeatable.because(reason)));
        return Ok(());
    }
    let Some(finding) = search.finding(&probed.index, id, 0)? else { return Ok(()) };
    let sketch = search.sketch(&finding, &Dialect { folder: "folder", ..Dialect::default() }, Typing::Inferred);
    let place = match &finding.scope {
        Scope::Package(package) if !package.is_empty() => format!(" in the package {package}"),
        _ => String::new(),
    };
    let includes = what_the_build_includes(&probed.module.tests.includes);
    let mut reason =
        format!("no class{place} that could hold its test is run by the build{includes}; these calls fire it:");
    for statement in &sketch.setup {
        reason += &format!("\n{statement}");
    }
    reason += &format!("\n{};", sketch.call);
    turn.set(id, TargetResult::Missed(ReasonCode::NoTestClass.because(redact(&reason))));
    Ok(())
}
