//! Proofs that no test can fire a throw. Each rests on guards that z3 refuted, never on an "unknown".

use super::{Z3, guard_of};
use crate::traces::{CallGraph, call_name, own_trace};
use throwline_core::index::{Access, Index, MethodKind, ThrowId};
use throwline_core::trace::Trace;

const MAX_FRAMES: usize = 4;
const MAX_CALLERS: usize = 8;

pub fn why_unreachable(index: &Index, graph: &CallGraph, id: ThrowId, z3: &mut Z3) -> Option<String> {
    let trace = own_trace(index, id);
    let name = call_name(index, trace.entry());
    if guard_of(index, &trace, z3).is_unsatisfiable() {
        return Some(format!("the conditions on the way to it in {name} contradict each other"));
    }
    no_caller_gets_there(index, graph, &trace, z3).then(|| {
        let mut lines: Vec<String> = graph.callers(trace.entry()).iter().map(|call| call.line.to_string()).collect();
        lines.dedup();
        format!("{name} is private, and no call of it (line {}) can meet its condition", lines.join(", "))
    })
}

fn no_caller_gets_there(index: &Index, graph: &CallGraph, trace: &Trace, z3: &mut Z3) -> bool {
    let (method, callers) = (index.method(trace.entry()), graph.callers(trace.entry()));
    // A framework may call an annotated method, and a file that was not read may hold a call.
    let has_known_callers = method.access == Access::Private
        && matches!(method.kind, MethodKind::Method | MethodKind::Constructor)
        && !method.source.trim_start().starts_with('@')
        && index.problems.is_empty();
    has_known_callers
        && trace.frames.len() < MAX_FRAMES
        && (1..=MAX_CALLERS).contains(&callers.len())
        && callers.iter().all(|caller| {
            let longer = Trace { frames: [&[*caller], trace.frames.as_slice()].concat(), ..trace.clone() };
            guard_of(index, &longer, z3).is_unsatisfiable() || no_caller_gets_there(index, graph, &longer, z3)
        })
}
