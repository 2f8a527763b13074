use crate::{exact, necessary};

#[test]
fn an_unconditional_throw_has_the_guard_true() {
    exact("void f() { HIT; }", "true");
}

#[test]
fn early_exits_add_their_negation() {
    exact("void f(String s) { if (s == null) throw new Error();\n if (s.isEmpty()) HIT; }", "s != null && s.isEmpty()");
    exact("void f(int a, int b) { out: { if (a > 0) { if (b > 0) break out; } HIT; } }", "a <= 0 || b <= 0");
}

#[test]
fn increments_happen_in_order() {
    exact("void f(int i) { int j = i++; ++i; if (i * j == 8) HIT; }", "(i + 2) * i == 8");
}

#[test]
fn switch_cases_fall_through() {
    let switch = |arms: &str| format!("void f(int n) {{ switch (n) {{ {arms} }} }}");
    exact(&switch("case 1: break; case 2: case 3: HIT;"), "n == 2 || n == 3");
    exact(&switch("case 1: break; default: case 2: HIT; case 3: return;"), "n != 1 && n != 3");
    exact(&switch("case 1 -> {} case 2, 3 -> {} default -> HIT;"), "n != 1 && n != 2 && n != 3");
}

#[test]
fn switches_on_strings_and_enums_need_a_selector() {
    exact(r#"void f(String s) { switch (s) { case "a": return; case "b": HIT; } }"#, r#"s != null && s.equals("b")"#);
    exact("enum E { A, B, C }\n void f(E e) { switch (e) { case A: return; case B: HIT; } }", "e == T.E.B");
    exact("enum E { A, B }\n void f(E e) { switch (e) { case A: case B: return; default: HIT; } }", "false");
}

#[test]
fn a_switch_expression_gives_its_arms_value() {
    exact(
        "void f(int n, int m) { int v = switch (n) { case 1 -> 0; default -> { yield m; } }; if (v > 3) HIT; }",
        "n != 1 && m > 3",
    );
}

#[test]
fn a_pattern_binds_its_variable() {
    exact(
        "void f(Object o) { if (o instanceof String s && s.isEmpty()) HIT; }",
        "o instanceof String && ((String) o).isEmpty()",
    );
}

#[test]
fn a_loop_is_one_arbitrary_round() {
    necessary(
        "void f(int[] a) { for (int i = 0; i < a.length; i++) { if (a[i] == 0) continue; if (a[i] <= 0) HIT; } }",
        "a != null && a.length > 0 && i < a.length && a[i] != 0 && a[i] <= 0",
    );
    necessary(
        "void f(List<String> names) { for (String name : names) { if (name != null && name.isEmpty()) HIT; } }",
        "names != null && (name = elementOf(names)) != null && name.isEmpty()",
    );
}

#[test]
fn a_search_that_fails_is_shown() {
    necessary(
        "void f(int[] a, int key) { for (int x : a) { if (x == key) return; } HIT; }",
        "a != null && !inSomeIteration(elementOf(a) == key)",
    );
}

#[test]
fn a_variable_that_a_loop_leaves_alone_stays_known() {
    necessary("void f(int n, int m) { int k = m + 1; while (n > 0) n--; if (k == 0) HIT; }", "m + 1 == 0");
}

#[test]
fn a_finally_block_runs_however_its_try_ends() {
    necessary("void f(int a, int b) { try { if (a > 0) return; } finally { if (b > 0) HIT; } }", "b > 0");
}

#[test]
fn a_lambda_keeps_what_it_captured() {
    necessary(
        "void f(List<Integer> all, int max) { if (max < 0) return; all.forEach(n -> { if (n > max) HIT; }); }",
        "max >= 0 && n > max",
    );
}

#[test]
fn fields_follow_their_assignments() {
    exact(
        "int size; void f(int n) { if (n > 0) size += n; if (size > 9) HIT; }",
        "(n > 0 ? this.size + n : this.size) > 9",
    );
    necessary("int x; void f(T other) { x = 1; if (other.x == 2) HIT; }", "other != null && updated(other.x) == 2");
}

#[test]
fn a_repeated_call_is_named_once() {
    necessary(
        r##"void f(BufferedReader in) throws IOException { String line = in.readLine(); if (line != null && line.startsWith("#")) HIT; }"##,
        r##"in != null && (line = in.readLine()) != null && line.startsWith("#")"##,
    );
}
