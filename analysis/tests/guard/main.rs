//! Guards of real Java, typed by javac and simplified by z3.

mod agreement;
mod calls;
mod control_flow;
mod defensive;
mod limits;
mod random_java;
mod semantics;
mod solving;
mod weaknesses;

use std::sync::{LazyLock, Mutex, PoisonError};
use throwline_analysis::guard::{Z3, guard_of};
use throwline_core::guard::Guard;
use throwline_core::index::Index;
use throwline_core::progress::Silent;
use throwline_core::trace::{Frame, Trace, TraceOrigin};
use throwline_testkit::jvm::index_sources;

static Z3: LazyLock<Mutex<Z3>> = LazyLock::new(|| Mutex::new(Z3::locate(&Silent).unwrap()));

fn guard_along(index: &Index, trace: &Trace) -> Guard {
    guard_of(index, trace, &mut Z3.lock().unwrap_or_else(PoisonError::into_inner))
}

/// The trace through `lines`, each in the innermost method around it. The last has the throw.
fn trace_through(index: &Index, lines: &[u32]) -> Trace {
    let frame = |line: &u32| {
        let is_around = |id: &_| {
            let method = index.method(*id);
            !method.source.is_empty() && (method.start_line..=method.end_line).contains(line)
        };
        let innermost = index.method_ids().filter(is_around).min_by_key(|id| index.method(*id).source.len());
        Frame { method: innermost.expect("a method around each line"), line: *line }
    };
    let target = index.throw_ids().filter(|id| Some(&index.throw(*id).line) == lines.last()).last().expect("a throw");
    Trace { target, frames: lines.iter().map(frame).collect(), origin: TraceOrigin::Static }
}

/// Indexes `members` as a class. `HIT` stands for the target throw, and `// 1`, `// 2`, ... mark the calls to it.
fn marked(members: &str) -> (Index, Trace) {
    let source = format!("import java.io.*; import java.util.*; class T {{\n{members}\n}}");
    let line_of = |marker: &str| source.lines().position(|line| line.contains(marker)).map(|line| line as u32 + 1);
    let lines: Vec<u32> = (1..).map_while(|step| line_of(&format!("// {step}"))).chain(line_of("HIT")).collect();
    let index = index_sources(&[("T.java", &source.replace("HIT", "throw new IllegalStateException()"))]);
    assert!(index.problems.is_empty(), "{:?}", index.problems);
    let trace = trace_through(&index, &lines);
    (index, trace)
}

fn guard(members: &str) -> Guard {
    let (index, trace) = marked(members);
    guard_along(&index, &trace)
}

#[track_caller]
fn exact(members: &str, expected: &str) {
    let guard = guard(members);
    assert_eq!((guard.to_string().as_str(), guard.is_exact()), (expected, true));
    assert_eq!(guard.is_unsatisfiable(), expected == "false");
}

#[track_caller]
fn necessary(members: &str, expected: &str) {
    let guard = guard(members);
    assert_eq!((guard.to_string().as_str(), guard.is_exact(), guard.is_unsatisfiable()), (expected, false, false));
}
