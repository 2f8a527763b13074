//! The values that are chosen for a guard, proofs that none exist, and preconditions.

use crate::{Z3, guard_along, marked};
use std::sync::PoisonError;
use throwline_analysis::guard::{Choice, solutions, why_unreachable};
use throwline_analysis::preconditions::add_preconditions;
use throwline_analysis::traces::own_trace;
use throwline_core::java::Value;
use throwline_testkit::jvm::index_sources;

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

fn proof(members: &str) -> Option<String> {
    let (index, trace) = marked(members);
    let z3 = &mut Z3.lock().unwrap_or_else(PoisonError::into_inner);
    why_unreachable(&index, trace.target, z3)
}

#[test]
fn a_contradiction_within_the_method_makes_a_throw_unreachable() {
    let cases = [
        "void f(int n) { if (n > 0) return; if (n > 5) HIT; }",
        "int n; void f() { int read = n; if (read > 0) return; if (read > 5) HIT; }",
        "enum E { A(1), B(2) { }; final int n; E(int n) { this.n = n; } }
         void f(E e) { switch (e) { case A: case B: return; default: HIT; } }",
    ];
    for members in cases {
        assert!(proof(members).is_some_and(|proof| proof.contains("contradict")), "{members}");
    }
}

#[test]
fn no_proof_rests_on_what_a_framework_an_initialiser_or_a_thread_can_break() {
    let cases = [
        // Dependency injection, data binding and serialisation call private members.
        "private T(int n) { if (n < 0) HIT; }\n static T make() { return new T(1); }",
        "private void setSize(int n) { if (n < 0) HIT; }\n T() { setSize(1); }",
        "private record R(int n) { R { if (n < 0) HIT; } }\n Object f() { return new R(1); }",
        "int n; private void readObjectNoData() { if (n < 0) HIT; }\n void f() { n = 1; readObjectNoData(); }",
        // Deserialisation sets a final field.
        "final int n = hashCode();
         void f(ObjectInputStream in) throws Exception { if (n > 0) return; in.defaultReadObject(); if (n > 0) HIT; }",
        // Reading a field runs its class's initialiser.
        "static int n; static class Late { static int k = ++n; }
         static void f() { if (n != 0) return; int k = Late.k; if (n != 0) HIT; }",
        // An enum's constructor sees an object that is none of its constants yet, and constants that are null.
        "enum E { A, B; E() { f(this); } }\n static void f(E e) { if (e == null || e == E.A || e == E.B) return; HIT; }",
        "enum E { A; static final Object X = null; E() { f(); } }\n static void f() { if (E.A == null) HIT; }",
        // Another thread.
        "boolean closed; void f() { if (closed) return; synchronized (this) { if (closed) HIT; } }",
        "void f(int[] shared) { if (shared[0] > 0) return; if (shared[0] > 0) HIT; }",
        "void f(StringBuffer shared) { if (shared.length() > 0) return; if (shared.length() > 0) HIT; }",
        // A subclass.
        "void f(Random r) { if (r.nextInt() == 1 && r.nextInt() != 1) HIT; }",
        "void f(java.math.BigDecimal d) { if (d.signum() == 1 && d.signum() != 1) HIT; }",
    ];
    for members in cases {
        assert_eq!(proof(members), None, "{members}");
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
    add_preconditions(&mut index, true);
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
