//! Simplification under Java's rules, and printing.

use crate::exact;

#[track_caller]
fn simplifies(parameters: &str, condition: &str, expected: &str) {
    exact(&format!("void f({parameters}) {{ if ({condition}) HIT; }}"), expected);
}

#[track_caller]
fn stays(parameters: &str, condition: &str) {
    simplifies(parameters, condition, condition);
}

#[test]
fn implied_parts_are_dropped() {
    simplifies("int x", "x >= 0 && x > 5 && x != 2", "x > 5");
    simplifies("int x, boolean b", "(x < 0 || b) && x > 3", "x > 3 && b");
    simplifies("int x", "x > 5 && x < 3", "false");
    simplifies("char c", "c >= 0", "true");
}

#[test]
fn integers_wrap_around() {
    stays("int x", "x + 1 < x");
    stays("int x", "Math.abs(x) < 0");
    simplifies("int x", "x + 1L < x", "false");
    simplifies("long x", "x > 0 && x + 1 < 0", "x > 0 && x + 1 < 0");
}

#[test]
fn shifts_division_and_casts_follow_java() {
    simplifies("int x", "(x << 32) != x", "false");
    simplifies("long x", "(x << 32) != x", "(x << 32) != x");
    simplifies("int x", "x < 0 && x % 2 == 1", "false");
    simplifies("int x", "(byte) x > 127", "false");
    simplifies("double d", "d != d && (int) d != 0", "false");
    simplifies("double d", "d > 1e10 && (int) d != Integer.MAX_VALUE", "false");
}

#[test]
fn nan_fails_every_order() {
    exact("void f(double d) { if (d < 0 || d >= 0) return; HIT; }", "!(d < 0.0) && !(d >= 0.0)");
    stays("float f", "f != f");
}

#[test]
fn lengths_and_strings_are_understood() {
    simplifies("int[] a", "a.length < 0", "false");
    simplifies("String s", r#"s.equals("ab") && s.length() != 2"#, "false");
    simplifies("String s", r#"s.startsWith("-") && !s.isEmpty()"#, r#"s != null && s.startsWith("-")"#);
    simplifies("String s", r#"s != null && "a".equals(s)"#, r#""a".equals(s)"#);
    simplifies("List<String> l", "l.isEmpty() && l.size() < 5", "l != null && l.isEmpty()");
}

#[test]
fn what_makes_a_later_part_safe_stays() {
    stays("String s", "s != null && s.isEmpty()");
    stays("int x, int y", "y != 0 && x / y > 1 && y > 5");
    simplifies("int[] a, int i", "a[i] == 1", "a != null && i >= 0 && i < a.length && a[i] == 1");
    simplifies("Integer a, Integer b", "(int) a == b", "a != null && b != null && (int) a == b");
    simplifies("Boolean a, Boolean b", "(boolean) a == b", "a != null && b != null && (boolean) a == b");
}

#[test]
fn class_literals_are_distinct() {
    simplifies("Class<?> c", "c != int[].class && c == Map.Entry.class", "c == Map.Entry.class");
    simplifies("Class<?> c", "c == void.class && c == int.class", "false");
}

#[test]
fn literals_are_escaped() {
    stays("char c", r"c == '\'' || c == '\n' || c == '\\' || c == '\u00e9'");
    stays("String s", r#""a\"b\t\ud83d\ude00".equals(s)"#);
    stays("long n", "n == 5000000000L || n == Long.MIN_VALUE || (n & 0xff) == 3");
    stays("double d", "d == 1e-9 || d == Double.POSITIVE_INFINITY");
}

#[test]
fn constants_keep_their_name_unless_it_is_private() {
    exact("static final int MAX = 9; void f(int n) { if (MAX < n && n > 3) HIT; }", "n > T.MAX");
    exact("private static final int MAX = 9; void f(int n) { if (n > MAX + 1) HIT; }", "n > 10");
}

#[test]
fn a_part_stays_behind_the_test_that_makes_it_safe_through_an_earlier_choice() {
    let members =
        "void f(int a, int[] v) { if (a == 0 || a == 1) v[0] = 1; int x = a == 0 || a == 1 ? v[a] : 0; HIT; }";
    exact(members, "((a != 0 && a != 1) || (v != null && v.length > 0)) && ((a != 0 && a != 1) || a < v.length)");
}
