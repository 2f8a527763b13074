use crate::{exact, guard, necessary};

#[test]
fn arguments_pass_through_each_caller() {
    exact(
        "void a(int x) { if (x != 50) b(x + 1, 2); } // 1
         void b(int p, int q) { c(p * q); } // 2
         void c(long n) { if (n * n > 99) HIT; }",
        "x != 50 && (long) ((x + 1) * 2) * ((x + 1) * 2) > 99",
    );
}

#[test]
fn a_call_is_guarded_by_the_expression_around_it() {
    let check = "\n boolean check(int n) { if (n > 9) HIT; return true; }";
    exact(&format!("boolean f(int a, int b) {{ return a > 0 || check(b); }} // 1{check}"), "a <= 0 && b > 9");
    exact(&format!("boolean f(int a, int b) {{ return a > 0 ? check(b) : false; }} // 1{check}"), "a > 0 && b > 9");
    exact(&format!("boolean f(int a, int b) {{ return check(a) && check(b); }} // 1{check}"), "a > 9 || b > 9");
}

#[test]
fn constructors_delegate() {
    exact(
        "static class Base { Base(int size) { if (size < 0) HIT; } }
         static class Sub extends Base {
           Sub(String s) { this(s.length(), 5); } // 1
           Sub(int a, int b) { super(a - b); } // 2
         }",
        "s != null && s.length() - 5 < 0",
    );
}

#[test]
fn variable_arguments_become_an_array() {
    let check = "\n void check(int... all) { if (all.length > 1 && all[1] < 0) HIT; }";
    exact(&format!("void f(int a, int b) {{ check(a, b); }} // 1{check}"), "b < 0");
    exact(&format!("void f(int a) {{ check(a); }} // 1{check}"), "false");
}

#[test]
fn the_receiver_replaces_this() {
    exact(
        "boolean closed; static void use(T stream) { stream.read(); } // 1
         void read() { if (closed) HIT; }",
        "stream != null && stream.closed",
    );
}

#[test]
fn a_new_objects_fields_come_from_its_constructor() {
    exact(
        "final int size; T(int size) { this.size = size; }
         static void f(int n) { new T(n - 1).check(); } // 1
         void check() { if (size == 0) HIT; }",
        "n - 1 == 0",
    );
}

#[test]
fn small_helpers_are_inlined() {
    exact(
        "boolean open; boolean isOpen() { return open; }
         static void checkPositive(int n) { if (n <= 0) throw new Error(); }
         void f(int n, Object o) { checkPositive(n); Objects.requireNonNull(o); if (!isOpen()) HIT; }",
        "n > 0 && o != null && !this.open",
    );
}

#[test]
fn another_objects_getter_keeps_its_name() {
    exact(
        "int n; int size() { return n; }\n static void f(T t) { if (t.size() > 3) HIT; }",
        "t != null && t.size() > 3",
    );
}

#[test]
fn an_override_needs_its_class() {
    necessary(
        "interface Shape { void scale(int by); }
         void f(Shape shape, int n) { shape.scale(-n); } // 1
         static class Dot implements Shape { public void scale(int by) { if (by == 4) HIT; } }",
        "shape instanceof T.Dot && -n == 4",
    );
}

#[test]
fn library_code_between_frames_hides_the_arguments() {
    necessary(
        "void f(List<Integer> all, int n) { if (n > 0) all.forEach(this::check); } // 1
         void check(int n) { if (n < 0) HIT; }",
        "n > 0 && n2 < 0",
    );
}

#[test]
fn a_method_that_runs_its_own_lambda_is_one_frame() {
    necessary(
        "void f(List<Integer> all, int max) { all.forEach(n -> { // 1
           if (n > max) HIT; }); }",
        "n > max",
    );
}

#[test]
fn unknown_code_may_change_a_field() {
    necessary(
        "int n; void f(Runnable r) { if (n > 0) return; r.run(); if (n > 0) HIT; }",
        "this.n <= 0 && r != null && this.n > 0",
    );
    necessary(
        "final int n = hashCode();\n void f(Runnable r) { if (n > 0) return; r.run(); if (n > 5) HIT; }",
        "r != null && this.n > 5",
    );
}

#[test]
fn two_calls_may_give_two_answers() {
    assert!(
        !guard("void f(Iterator<?> it) { if (it.hasNext()) { it.next(); if (!it.hasNext()) HIT; } }")
            .is_unsatisfiable()
    );
    assert!(!guard("volatile int n; void f() { if (n != n) HIT; }").is_unsatisfiable());
    assert!(!guard("void f(String s) { if (s.substring(1) != s.substring(1)) HIT; }").is_unsatisfiable());
}

#[test]
fn a_subclass_may_reach_what_the_project_cannot() {
    necessary("int limit() { return 1; }\n void f() { if (limit() < 0) HIT; }", "this.limit() < 0");
    exact("final int limit() { return 1; }\n void f() { if (limit() < 0) HIT; }", "false");
}
