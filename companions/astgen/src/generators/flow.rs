//! Throws under branches, loops, switches, handlers and calls.

use super::Generator;
use crate::space::Space;
use crate::tree::{Trees, any, node};

/// What `Grid.java` expects of this class: `run` with these parameters, the field `count`, and a line for each throw or call.
pub const FLOW_CLASS: &str = "p/A.java";
pub const FLOW_PARAMETERS: &str = "int a, int b, String s, int[] v";

pub static EXCEPTION_FLOW: Generator = Generator {
    name: "exception-flow",
    about: "Throws and a checking call under branches, loops, switches, try, catch and finally, with effects between them",
    release: 17,
    refactorings: &["extract-method added", "inline-method A.check"],
    trees: || {
        let checks = [
            "if (n < 0) { throw new IllegalArgumentException(); }",
            "if (n > count) { throw new IllegalArgumentException(); } count++;",
            "if (n == 1) { return; } count = n; if (n % 2 != 0) { throw new IllegalStateException(); }",
            "try { count = 6 / n; } catch (ArithmeticException e) { throw new IllegalArgumentException(e); }",
        ];
        node(
            r#"public class A { public int count;
                 public int run(int a, int b, String s, int[] v) { int x = 0; $0 /*[*/ $1 /*]*/ if ($2) { throw new IllegalStateException(); } return x; }
                 private void check(int n) { $3 } private boolean isSmall(int n) { return n >= 0 && n < 2; } }
               public class Main { public static void main(String[] args) { for (int i = 0; i < 48; i++) { A subject = new A();
                 try { System.out.println(subject.run(i % 4 - 1, i / 4 % 3, i < 36 ? "ab" : null, new int[i / 12 % 3]) + " " + subject.count); }
                 catch (RuntimeException e) { System.out.println(e.getClass() + " " + subject.count); } } } }"#,
            [
                compound("i", simple()).chain(simple()),
                compound("j", compound("k", simple())),
                condition(),
                any(&checks),
            ],
        )
    },
};

fn condition() -> Trees {
    any(&[
        "a < 0",
        "a >= 0",
        "a > b",
        "a == b",
        "a + 1 < a",
        "a % 2 == -1",
        "(byte) a == -1",
        "a / b > 1",
        "b != 0 && a / b > 1",
        "x > 0",
        "x == 0",
        "x++ > 0",
        "(x = a) > 1",
        "count > 0",
        "isSmall(a)",
        "s == null",
        "s.isEmpty()",
        "s != null && s.length() > a",
        "v == null || v.length <= b",
        "v[0] == a",
        "a < 0 ? b > 0 : x < b",
        "Math.abs(a) < 0",
    ])
}

fn effect() -> Trees {
    any(&[
        "x++;",
        "x = b;",
        "a = -a;",
        "b -= a;",
        "count++;",
        "s = \"\";",
        "v[0] = 1;",
        "x = v[a];",
        "check(a);",
        "check(b & 1);",
    ])
}

fn exit() -> Trees {
    any(&["return 1;", "throw new IllegalArgumentException();", "throw new IllegalStateException();"])
}

/// It can end normally, so more may follow it.
fn simple() -> Trees {
    // An effect would otherwise be rare beside all the conditions.
    let effects = effect().product(Space::of(0..6)).map(|(effect, _)| effect);
    effects.chain(node("if ($0) { $1 }", [condition(), exit()]))
}

/// `counter` names its own variable and label. Every form has the same children, so that each is drawn as often.
fn compound(counter: &'static str, inner: Trees) -> Trees {
    let forms = [
        "$0 $1",
        "if ($2) { $0 }",
        "if ($2) { $0 } else { $1 }",
        "if ($2) { $1 $4 } $0",
        "try { $0 } catch (IllegalArgumentException e$3) { $1 }",
        "try { $0 $1 } catch (RuntimeException e$3) { if ($2) { throw e$3; } }",
        "try { $0 } catch (ArithmeticException | NullPointerException e$3) { $4 }",
        "try { $0 } finally { $1 }",
        "try { if ($2) { $4 } $0 } catch (IllegalStateException e$3) { x = 2; } finally { $1 }",
        "try (java.io.StringReader $3 = new java.io.StringReader(s)) { $0 }",
        "synchronized (v) { $0 }",
        "for (int $3 = 0; $3 < b && $3 < 3; $3++) { $0 }",
        "for (int $3 = 0; $3 < 2; $3++) { if ($2) { continue; } $0 $1 }",
        "for (int $3 : v) { if ($3 == a) { break; } $0 }",
        "do { $0 if ($2) { break; } $1 } while (false);",
        "while (true) { try { if ($2) { break; } $4 } finally { $0 } }",
        "$3: { if ($2) { break $3; } $0 }",
        "switch (b) { case 0: $0 case 1: $1 break; default: x = 3; }",
        "switch (s) { case \"ab\" -> { $0 } case \"\" -> { $4 } default -> {} }",
        "x = switch (a) { case 0, 1 -> { $1 yield 1; } default -> $2 ? 2 : x; }; $0",
    ];
    Space::of(forms).dependent(|form| node(form, [inner.clone(), simple(), condition(), any(&[counter]), exit()]))
}
