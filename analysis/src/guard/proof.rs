//! The proof that no test can fire a throw. It rests on a guard that z3 refuted, never on an "unknown".
//!
//! Only the throw's own method counts. Its callers prove nothing, even if it is private: serialisation, data
//! binding and dependency injection call private members with values of their own.

use super::{Z3, guard_of};
use crate::traces::{call_name, own_trace};
use throwline_core::index::{Index, ThrowId};

pub fn why_unreachable(index: &Index, id: ThrowId, z3: &mut Z3) -> Option<String> {
    let trace = own_trace(index, id);
    if !guard_of(index, &trace, z3).is_unsatisfiable() {
        return None;
    }
    Some(format!("the conditions on the way to it in {} contradict each other", call_name(index, trace.entry())))
}
