//! The Java that came after the paper.

use super::{Generator, printing};
use crate::tree::{any, just, node, nodes};

pub static LAMBDAS: Generator = Generator {
    name: "lambdas",
    about: "A lambda or a method reference uses A's members, its parameter and a captured variable",
    release: 17,
    refactorings: &[
        "extract-method added",
        "extract-variable added",
        "rename-field A.f x",
        "rename-method A.m renamed",
        "inline-method A.m",
        "change-signature A.m added",
    ],
    trees: || {
        let value = nodes(&["$0", "$0 + $1"], [any(&["x", "f", "f++", "m(x)", "this.m(c)"]), any(&["c", "f"])]);
        let functions = [
            "x -> /*[*/$0/*]*/",
            "(var x) -> { return /*[*/$0/*]*/; }",
            "(int x) -> { /*[*/ if (x > 1) { return $0; } return 0; /*]*/ }",
            "/*[*/x -> $0/*]*/",
            "x -> ((IntSupplier) () -> /*[*/$0/*]*/).getAsInt()",
            "/*[*/this::m/*]*/",
            "/*[*/new A()::m/*]*/",
        ];
        let places = [
            "int run() { int c = 2; IntUnaryOperator op = $0; f = 5; return op.applyAsInt(3); }",
            "int run() { int c = 2; return twice($0); }",
            "int run() { int c = 2; return twice(f > 0 ? $0 : null); }",
            "final int c = 2; IntUnaryOperator op = $0; int run() { f = 5; return twice(op); }",
        ];
        let class = node(
            "import java.util.function.*; class A { int f = 1; int m(int x) { $0 } int twice(IntUnaryOperator op) { return op.applyAsInt(op.applyAsInt(3)); } $1 }",
            [
                any(&["return x * 2;", "f += x; return f;", "int c = 4; return x + c;"]),
                nodes(&places, [nodes(&functions, [value])]),
            ],
        );
        printing(class, just("new A().run()"))
    },
};

pub static GENERICS: Generator = Generator {
    name: "generics",
    about: "A generic class with a generic superclass and a subclass that binds, passes on or erases its parameter",
    release: 17,
    refactorings: &[
        "pull-up A.m",
        "push-down A.m",
        "rename-method A.m renamed",
        "rename-field A.f renamed",
        "rename-class A T",
        "encapsulate-field A.f",
        "inline-method A.m",
    ],
    trees: || {
        let methods = [
            "T m(T x) { return f == null ? x : f; }",
            "Object m(T x) { T y = x; return y; }",
            "<U extends T> Object m(U x) { return x; }",
            "<T> Object m(T x) { return List.<T>of(x); }",
            "Object m(T x) { List<? super T> all = new ArrayList<>(); all.add(x); return all; }",
            "<S> Object m(T x) { S none = null; return x; }",
        ];
        let a = node(
            "import java.util.*; class A<T$0> extends Base<$1> { T f; $2 }",
            [
                any(&["", " extends Number", " extends Number & Comparable<T>"]),
                any(&["T", "String", "List<T>"]),
                any(&methods),
            ],
        );
        let heirs = [
            "class B extends A<Integer> { $0 }",
            "class B extends A { $0 }",
            "class B extends A<Integer> { Integer m(Integer x) { return 9; } $0 }",
            "class B extends A<Integer> { class T {} $0 }",
        ];
        let run = any(&[
            "Object run() { f = 2; return m(1); }",
            "Object run() { A<Integer> a = this; a.f = 2; a.f++; return a.m(1); }",
            "Object run() { A<? extends Number> a = this; return a.f; }",
            "Object run() { var a = new A<Long>() {}; return a.m(3L); }",
        ]);
        printing(node("class Base<S> {} $0 $1", [a, nodes(&heirs, [run])]), just("new B().run()"))
    },
};

pub static RECORDS: Generator = Generator {
    name: "records",
    about: "A record with implicit or written constructors and accessors, top-level or nested, and the uses of a component",
    release: 17,
    refactorings: &[
        "rename-field A.f renamed",
        "rename-class A Renamed",
        "rename-method A.m renamed",
        "inline-method A.m",
        "move-to-top A",
    ],
    trees: || {
        let constructor = any(&[
            "",
            "A { f = Math.abs(f); }",
            "A(int f, int g) { this.f = f + 1; this.g = g; }",
            "A(int f) { this(f, 0); }",
        ]);
        let accessor = any(&["", "public int f() { return f * 2; }", "static int f(A a) { return a.f; }"]);
        let record = node(
            "record A(int f, int g) $0 { $1 $2 int m() { return $3; } }",
            [any(&["", "implements Cloneable"]), constructor, accessor, any(&["f", "f()", "this.f + g"])],
        );
        let usage = any(&[
            "a.f()",
            "a.m()",
            "a.f",
            "((java.util.function.ToIntFunction<A>) A::f).applyAsInt(a)",
            "(Object) a instanceof A b ? b.f() : 0",
        ]);
        let run = node("int run() { A a = new A(-1, 2); return $0; }", [usage]);
        printing(
            nodes(&["$0 class B { $1 }", "class B { $0 $1 }", "class B { private $0 $1 }"], [record, run]),
            just("new B().run()"),
        )
    },
};

pub static SEALED_TYPES: Generator = Generator {
    name: "sealed-types",
    about: "A sealed class or interface, with or without a permits clause, and its final, sealed and non-sealed subtypes",
    release: 17,
    refactorings: &[
        "rename-class A Renamed",
        "rename-class S Renamed",
        "move-to-top A",
        "pull-up A.m",
        "rename-method A.m renamed",
    ],
    trees: || {
        let classes = any(&[
            "final class A extends S { int m() { return 1; } }",
            "non-sealed class A extends S { int m() { return new A() {}.hashCode() * 0; } }",
            "sealed class A extends S { int m() { return 2; } static final class Leaf extends A {} }",
        ]);
        let implementations = any(&[
            "record A() implements S { int m() { return 3; } }",
            "final class A implements S { int m() { return 4; } }",
            "non-sealed class A implements S { public int m() { return 5; } }",
        ]);
        let hierarchy =
            |layouts: &[&'static str], subtypes| nodes(layouts, [subtypes, any(&["", "int k() { return 6; }"])]);
        let types = hierarchy(
            &[
                "sealed class S permits A { $1 } $0",
                "abstract sealed class S permits p.A, C { $1 } $0 final class C extends S {}",
                "sealed class S { static $0 $1 } import p.S.A;",
                "sealed class S permits S.A { static $0 $1 } import p.S.*;",
            ],
            classes,
        )
        .chain(hierarchy(
            &[
                "sealed interface S permits A, C {} $0 enum C implements S {}",
                "sealed interface S { $0 } import p.S.A;",
                "sealed interface S permits S.A { $0 } import static p.S.A;",
            ],
            implementations,
        ));
        let usage = any(&[
            "((A) s).m()",
            "s instanceof A a ? a.m() : -1",
            "!(s instanceof A a) || a.m() > 1",
            "S.class.getPermittedSubclasses().length",
        ]);
        printing(
            node("$0 class B { Object run() { S s = new A(); return $1; } }", [types, usage]),
            just("new B().run()"),
        )
    },
};

pub static SWITCH_PATTERNS: Generator = Generator {
    name: "switch-patterns",
    about: "A switch over type and record patterns with guards, in which an expression or a body is selected",
    release: 21,
    refactorings: &[
        "extract-method added",
        "extract-variable added",
        "rename-field B.f x",
        "rename-class A Renamed",
        "inline-method B.m",
    ],
    trees: || {
        let pattern =
            any(&["Integer x", "A(int x, var rest)", "A(var x, String rest)", "A(int first, A(int x, Object rest))"]);
        let value = any(&["x + f", "m(x)", "f++"]);
        let cases = [
            "case $0 -> /*[*/$1/*]*/;",
            "case $0 when /*[*/$1 > 2/*]*/ -> x;",
            "case $0 when x > 1 -> { /*[*/ int y = $1; yield y; /*]*/ }",
            "case $0 -> { /*[*/ if (x > 1) { yield $1; } /*]*/ yield 0; }",
            "case $0 -> { int y = 1; /*[*/ y += $1; /*]*/ yield y; }",
            "case $0 -> { throw new IllegalStateException(\"\" + /*[*/$1/*]*/); }",
        ];
        let classes = node(
            "record A(int first, Object rest) {} class B { int f = 1; int m(int y) { $0 } int run(Object o) { return switch (o) { $1 $2 -> -1; }; } }",
            [
                any(&["return y * f;", "f += y; return f;"]),
                nodes(&cases, [pattern, value]),
                any(&["default", "case null, default", "case Object other"]),
            ],
        );
        printing(
            classes,
            just(
                r#"java.util.stream.Stream.of(1, 5, "s", new A(2, "t"), new A(3, new A(4, 0))).map(new B()::run).toList()"#,
            ),
        )
    },
};
