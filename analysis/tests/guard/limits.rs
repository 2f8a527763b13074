//! Odd and huge input costs precision, never the answer.

use crate::{guard, guard_along, marked, necessary};
use throwline_analysis::guard::{Z3, guard_of};
use throwline_core::index::{MethodId, ThrowId};

#[test]
fn an_exponential_value_goes_by_its_name() {
    let guard = guard(&format!("void f(int n) {{ int h = n; {} if (h == 7) HIT; }}", "h = h * h + h;".repeat(200)));
    assert!(!guard.is_exact() && guard.to_string().len() < 600, "{guard}");
    assert!(guard.to_string().ends_with("== 7"), "{guard}");
}

#[test]
fn a_long_guard_keeps_the_test_nearest_to_the_throw() {
    let exits: String = (0..300).map(|n| format!("if (a == {}) return;", 2 * n)).collect();
    let guard = guard(&format!("void f(int a, int b) {{ {exits} if (b < 0) HIT; }}"));
    assert!(!guard.is_exact() && guard.to_string().len() <= 600, "{guard}");
    assert!(guard.to_string().ends_with(" && b < 0"), "{guard}");
}

#[test]
fn deep_code_is_followed_and_deeper_code_is_not() {
    let nested = |depth: usize| format!("void f(int a) {{ {} HIT; }}", "if (a > 0) ".repeat(depth));
    assert_eq!(guard(&nested(95)).to_string(), "a > 0");
    assert!(guard(&format!("void f(int a) {{ if ({}a > 0) HIT; }}", "a + ".repeat(90))).to_string().ends_with("> 0"));
    necessary(&nested(500), "true");
}

#[test]
fn a_question_too_hard_for_z3_is_no_proof() {
    // 3037000493 * 3037000453
    let guard = guard(
        "void f(long a, long b) { if (a > 1 && b > 1 && a < 4000000000L && b < 4000000000L && a * b == 9223371873002223329L) HIT; }",
    );
    assert!(guard.is_exact() && guard.to_string().ends_with("a * b == 9223371873002223329L"), "{guard}");
}

#[test]
fn a_trace_that_does_not_fit_says_nothing() {
    let (index, trace) = marked("void f(int n) { g(1); } // 1\n void g(int n) { if (n < 0) HIT; }");
    assert!(guard_along(&index, &trace).is_unsatisfiable());
    let changes: [fn(&mut throwline_core::trace::Trace); 4] = [
        |trace| trace.frames.clear(),
        |trace| trace.frames[0].line = 999,
        |trace| trace.frames[1].method = MethodId(999),
        |trace| trace.target = ThrowId(999),
    ];
    for change in changes {
        let mut broken = trace.clone();
        change(&mut broken);
        let guard = guard_along(&index, &broken);
        assert!(!guard.is_exact() && !guard.is_unsatisfiable(), "{guard}");
    }
}

#[cfg(unix)]
#[test]
fn a_solver_that_dies_leaves_the_guard_unsimplified() {
    let dir = tempfile::tempdir().unwrap();
    let program = dir.path().join("z3");
    // A child writes the script: a file that this process had open could not be run by another thread's fork.
    let script =
        "#!/bin/sh\nread question\ncase $question in *'(assert false)'*) echo unsat; echo end-of-answer;; esac";
    let write = ["-c", "printf '%s\\n' \"$1\" > \"$0\" && chmod +x \"$0\""];
    assert!(std::process::Command::new("sh").args(write).arg(&program).arg(script).status().unwrap().success());
    let (index, trace) = marked("void f(int x) { if (x > 5 && x < 3) HIT; }");

    let guard = guard_of(&index, &trace, &mut Z3::start(&program).unwrap());

    assert_eq!((guard.to_string().as_str(), guard.is_unsatisfiable()), ("x > 5 && x < 3", false));
    assert!(Z3::start(&dir.path().join("missing")).is_none());
}
