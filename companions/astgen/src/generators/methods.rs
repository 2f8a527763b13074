//! Methods, their calls, their parameters and their variables.

use super::{Generator, printing};
use crate::tree::{any, just, node, nodes};

pub static METHOD_REFERENCE: Generator = Generator {
    name: "method-reference",
    about: "A calls or refers to its method m, which may be overloaded, through each kind of receiver",
    release: 17,
    refactorings: &["rename-method A.m renamed", "rename-method A.m k", "inline-method A.m"],
    trees: || {
        let body = any(&[
            "return 1;",
            "return f + 1;",
            "return f++;",
            "f *= 2; return f;",
            "if (f > 1) { return 2; } return 3;",
            "return (byte) f;",
        ]);
        let method =
            node("$0 $1 m() { $2 }", [any(&["", "private", "static", "synchronized"]), any(&["int", "long"]), body]);
        let call = any(&[
            "m()",
            "this.m()",
            "A.this.m()",
            "new A().m()",
            "self().m()",
            "((A) null).m()",
            "((java.util.function.LongSupplier) this::m).getAsLong()",
        ]);
        let contexts = [
            "log($0);",
            "$0;",
            "log(2 * $0);",
            "log(f + $0);",
            "log(f > 5 && $0 > 0);",
            "for (int i = 0; i < 2 && $0 > 0; i++) { log(i); }",
            "new Object() { long k() { return 9; } void go() { log($0); } }.go();",
        ];
        let class = node(
            r#"class A { static int f = 2; String seen = ""; $0 $1 A self() { seen += "s"; return this; }
               void log(Object value) { seen += value.getClass().getSimpleName() + value; } String run() { $2 return seen + f; } }"#,
            [
                method,
                any(&["", "int m(int x) { return 4; }", "int k(int... x) { return 5; }"]),
                nodes(&contexts, [call]),
            ],
        );
        printing(class, just("new A().run()"))
    },
};

pub static PARAMETERS: Generator = Generator {
    name: "parameters",
    about: "A's method m reads or writes its parameters, which may hide a field, and callers pass arguments with effects",
    release: 17,
    refactorings: &[
        "change-signature A.m added",
        "change-signature A.m f",
        "inline-method A.m",
        "rename-method A.m renamed",
    ],
    trees: || {
        let last = any(&["int y", "final int y", "long y", "Integer y", "int y, int... more", "double y"]);
        let body = any(&[
            "return x;",
            "return y / 2;",
            "return y - x;",
            "return x * x;",
            "x++; return x + y;",
            "f++; return x + f;",
            "return this.f + y;",
            "int z = 5; return x + z;",
        ]);
        let overload = any(&[
            "",
            "Object m(int x, int y, int z) { return -1; }",
            "Object m(long x, long y, long z) { return -2; }",
        ]);
        let argument = any(&["1", "z", "f", "f++", "z + 1", "next()"]);
        let class = node(
            r#"class A { int f = 3; int next() { return ++f; } Object m(int x, $0) { $1 } $2
               String run() { int z = 7; Object result = m($3, $4); return result + " " + z + " " + f $5; } }"#,
            [last, body, overload, argument.clone(), argument, any(&["", "+ m(1, 2, 3)"])],
        );
        printing(class, just("new A().run()"))
    },
};

pub static LOCAL_VARIABLES: Generator = Generator {
    name: "local-variables",
    about: "A selected variable or expression, with statements between its value and its use",
    release: 17,
    refactorings: &["inline-variable", "extract-variable added"],
    trees: || {
        let value = any(&["1", "f", "f + 1", "f++", "next()", "v[0]", "7 / f", "f > 0 ? 1 : 2"]);
        let between = any(&["", "f = 0;", "next();", "v[0] = 9;"]);
        let usage = [
            "log($0);",
            "log($0 / 2);",
            "log(-$0 * $0);",
            "log(f > 0 && $0 > 0);",
            "log(next() + $0);",
            "Runnable r = () -> log($0); f++; r.run();",
        ];
        let declared = node(
            "$0 /*[*/x/*]*/ = $1; $2 $3",
            [
                any(&["int", "long", "Integer", "var", "double"]),
                value.clone(),
                between.clone(),
                nodes(&usage, [just("x")]),
            ],
        );
        let once = usage.map(|production| {
            if production.contains("* $0") { "for (int i = 0; i < 2; i++) { log($0); f++; }" } else { production }
        });
        let selected = value.dependent(|value| {
            let value = crate::space::Space::literal(value);
            let marked = nodes(&once, [node("(/*[*/$0/*]*/)", [value.clone()])]);
            node("$0 $1 $2", [nodes(&["", "log($0);"], [value]), between.clone(), marked])
        });
        let class = node(
            r#"class A { int f = 3; int[] v = {4}; String seen = ""; int next() { return ++f; }
               void log(Object value) { seen += value.getClass().getSimpleName() + value; } String run() { $0 return seen + f; } }"#,
            [declared.chain(selected)],
        );
        printing(class, just("new A().run()"))
    },
};
