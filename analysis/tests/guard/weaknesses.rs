//! One test for each defect of exLong's guards.

use crate::{exact, necessary};

#[test]
fn negation_keeps_parentheses() {
    exact("void f(boolean a, boolean b, boolean c) { if (a || b && c) return; HIT; }", "!a && (!b || !c)");
    exact("void f(Object o) { if (o instanceof String) return; HIT; }", "!(o instanceof String)");
}

#[test]
fn substitution_keeps_parentheses() {
    exact("void f(int a, int b) { int n = a + b; if (n * 3 > a - n) HIT; }", "(a + b) * 3 > a - (a + b)");
}

#[test]
fn joining_keeps_parentheses() {
    exact("void f(boolean a, boolean b, boolean c) { if (a || b) { if (c) HIT; } }", "(a || b) && c");
}

#[test]
fn a_compound_assignment_uses_the_old_value() {
    exact("void f(int a, int b) { a += b; if (a > 10) HIT; }", "a + b > 10");
    exact("void f(byte a) { a += 200; if (a == 1) HIT; }", "(byte) (a + 200) == 1");
}

#[test]
fn a_catch_is_a_condition() {
    necessary(
        "void f(Reader in, Object log) { try { log.toString(); in.read(); } catch (IOException e) { HIT; } }",
        "thrownBy(in.read()) instanceof IOException",
    );
    exact("void f(int n) { try { if (n < 0) throw new EOFException(); } catch (IOException e) {\n HIT; } }", "n < 0");
}

#[test]
fn an_else_if_needs_the_earlier_tests_to_fail() {
    exact(
        "void f(int a, int b, int c) { if (a > 0) {} else if (b > 0) {} else if (c > 0) HIT; }",
        "a <= 0 && b <= 0 && c > 0",
    );
}

#[test]
fn a_call_in_an_earlier_if_is_no_exit() {
    exact(
        "int calls; void count() { calls++; }\n void f(int a, int b) { if (a > 0) { count(); } if (b > 0) HIT; }",
        "b > 0",
    );
    necessary("void f(int a, int b) { if (a > 0) { System.out.println(); } if (b > 0) HIT; }", "b > 0");
}

#[test]
fn an_assignment_in_an_earlier_if_counts() {
    exact("void f(int a, boolean reset) { if (reset) a = 0; if (a > 5) HIT; }", "!reset && a > 5");
}

#[test]
fn an_assignment_in_an_earlier_while_counts() {
    necessary("void f(int a) { int n = 0; while (a > 1) { a /= 2; n++; } if (n > 5) HIT; }", "n > 5");
    necessary("void f(int a) { while (a > 9) a /= 10; if (a == 7) HIT; }", "updated(a) == 7");
}

#[test]
fn an_assignment_in_an_earlier_try_counts() {
    exact("void f(int a) { int n = 0; try { n = a + 1; } finally { n *= 2; } if (n > 5) HIT; }", "(a + 1) * 2 > 5");
    necessary(
        "void f(String s) { int n = 0; try { n = Integer.parseInt(s); } catch (NumberFormatException e) {} if (n > 5) HIT; }",
        "!(thrownBy(Integer.parseInt(s)) instanceof NumberFormatException) && s != null && Integer.parseInt(s) > 5",
    );
}

#[test]
fn constructor_arguments_are_substituted() {
    exact("T(int size) { if (size < 0) HIT; }\n static T of(int a, int b) { return new T(a - b); } // 1", "a - b < 0");
}
