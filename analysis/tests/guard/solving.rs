//! The values that are chosen for a guard, proofs that none exist, and preconditions.

use crate::{Z3, guard_along, marked};
use std::sync::PoisonError;
use throwline_analysis::guard::{Choice, solutions, why_unreachable};
use throwline_analysis::preconditions::add_preconditions;
use throwline_analysis::traces::{CallGraph, own_trace};
use throwline_core::java::Value;
use throwline_jvm::testing::index_sources;

/// Each solution as `name=value` pairs.
fn solved(members: &str) -> Vec<String> {
    let (index, trace) = marked(members);
    let guard = guard_along(&index, &trace);
    let shown = |choice: &Choice| match choice {
        Choice::Value(Value::Null) => "null".to_owned(),
        Choice::Value(Value::Integer(number)) => number.to_string(),
        Choice::Value(Value::Boolean(flag)) => flag.to_string(),
        Choice::Value(Value::Floating(bits)) => f64::from_bits(*bits).to_string(),
        Choice::Value(Value::Text(text)) => format!("{text:?}"),
        Choice::EnumConstant(name) => name.clone(),
        other => format!("{other:?}"),
    };
    let all = solutions(&index, &guard, &mut Z3.lock().unwrap_or_else(PoisonError::into_inner));
    let pair = |(place, choice): &(throwline_analysis::guard::Place, Choice)| {
        format!("{}={}", place.field.as_ref().or(place.parameter.as_ref()).unwrap(), shown(choice))
    };
    all.iter().map(|solution| solution.iter().map(pair).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn the_values_are_those_that_a_person_would_pick() {
    let cases: [(&str, &[&str]); 15] = [
        ("void f(int n) { if (n < 0) HIT; }", &["n=-1"]),
        ("void f(long n) { if (n > 100) HIT; }", &["n=101"]),
        ("void f(int n) { if (n * 3 == 4713) HIT; }", &["n=1571"]),
        ("void f(int n) { if (n + 1 < n) HIT; }", &["n=2147483647"]),
        ("void f(char c) { if (c > 127) HIT; }", &["c=128"]),
        ("void f(double d) { if (d != d) HIT; }", &["d=NaN"]),
        ("void f(String s) { if (s == null || s.isEmpty()) HIT; }", &["s=\"\"", "s=null"]),
        ("void f(String s) { if (s.length() == 3 && s.charAt(1) == '-') HIT; }", &["s=\"a-a\""]),
        ("void f(String s) { if (s.startsWith(\"--\")) HIT; }", &["s=\"--\""]),
        ("void f(int[] a, List<String> l) { if (a.length > 2 && l.isEmpty()) HIT; }", &["a=Size(3) l=Size(0)"]),
        ("void f(int[] v, int n) { if (v[1] == n + 6) HIT; }", &["v=Numbers([0, 1]) n=-5"]),
        ("void f(int a, int b) { if (a / b > 1) HIT; }", &["b=1 a=2"]),
        ("enum E { A, B }\n void f(E e) { if (e != null && e != E.A) HIT; }", &["e=B"]),
        ("boolean closed; void f() { if (closed) HIT; }", &["closed=true"]),
        ("void f(int n) { if (n < 0 && n > 0) HIT; }", &[]),
    ];
    for (members, expected) in cases {
        assert_eq!(solved(members), expected, "{members}");
    }
}

#[test]
fn only_a_proof_makes_a_throw_unreachable() {
    let check = "void check(int n) { if (n < 0) HIT; }";
    let cases = [
        ("void f(int n) { if (n > 0) return; if (n > 5) HIT; }".to_owned(), Some("contradict")),
        (format!("private {check}\nvoid f(byte b) {{ check(b & 255); }}"), Some("no call of it (line 3)")),
        (format!("private {check}\nvoid f(int n) {{ check(1); }}\nvoid g(int n) {{ check(n); }}"), None),
        (format!("{check}\nvoid f() {{ check(1); }}"), None),
        (format!("private {check}"), None),
        (
            format!(
                "private {check}\nvoid f() {{ check(1); }}\njava.util.function.IntConsumer g() {{ return this::check; }}"
            ),
            None,
        ),
        (format!("private {check}\nvoid f(int n) {{ if (n >= 0) check(n + 1); }}"), None),
        ("void f(Random r) { if (r.nextInt() == 1 && r.nextInt() != 1) HIT; }".to_owned(), None),
    ];
    for (members, expected) in cases {
        let (index, trace) = marked(&members);
        let z3 = &mut Z3.lock().unwrap_or_else(PoisonError::into_inner);
        let proof = why_unreachable(&index, &CallGraph::new(&index), trace.target, z3);
        assert_eq!(proof.is_some(), expected.is_some(), "{members}: {proof:?}");
        assert!(proof.unwrap_or_default().contains(expected.unwrap_or_default()));
    }
}

#[test]
fn each_call_of_a_check_is_a_site_with_its_own_guard() {
    let source = "class T { int count;
        static void isTrue(boolean holds) { if (!holds) throw new IllegalArgumentException(); }
        static <V> V present(V value) { return java.util.Objects.requireNonNull(value); }
        void add(int n) { if (n < 0) throw new Error(); count += n; }
        void f(String name, int size) {
            java.util.Objects.requireNonNull(name);
            isTrue(size > 0);
            add(present(name).length());
        } }";
    let mut index = index_sources(&[("T.java", source)]);
    add_preconditions(&mut index);
    let describe = |id| {
        let site = index.throw(id);
        Some(format!(
            "{} {}: {}",
            site.check()?,
            site.exception.rsplit('.').next()?,
            guard_along(&index, &own_trace(&index, id))
        ))
    };
    assert_eq!(
        index.throw_ids().filter_map(describe).collect::<Vec<_>>(),
        [
            "requireNonNull NullPointerException: name == null",
            "isTrue IllegalArgumentException: name != null && size <= 0",
            "present NullPointerException: name != null && size > 0",
        ]
    );
}
