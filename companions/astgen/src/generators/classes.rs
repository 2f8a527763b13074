//! How classes contain, extend and name each other.

use super::{Generator, printing};
use crate::tree::{any, just, node, nodes};

pub static CLASS_RELATIONSHIPS: Generator = Generator {
    name: "class-relationships",
    about: "A is top-level or a member, and B contains, extends or names it. C is a class, a type parameter or a variable",
    release: 17,
    refactorings: &["rename-class A Renamed", "rename-class A C", "move-to-top A"],
    trees: || {
        let with = |declarations: &'static str, names: &[&'static str]| {
            let members = any(&[
                "",
                "A() {}",
                "A copy() { return new A(); }",
                "class C {}",
                "int g = seed();",
                "int h = Base.this.f;",
            ]);
            let a = node("class A { static final int N = 1; static int seed() { return 2; } $0 }", [members]);
            let uses = [
                "$0 x = new $0();",
                "$0[] x = new $0[2];",
                "java.util.List<? extends $0> x = null;",
                "Object o = null; boolean x = o instanceof $0 y;",
                "Object x = $0.class.getModifiers();",
                "int x = $0.N + $0.seed();",
                "Object x = new $0() {};",
                "java.util.function.Supplier<Object> x = $0::new;",
                "class Local extends $0 {}",
            ];
            let rival = any(&[
                "",
                "class C {}",
                "int C;",
                "class C { static final int N = 5; static int seed() { return 6; } }",
            ]);
            let user = node(
                "int f = 3; $0 int run() { $1 return $2.N; }",
                [rival, nodes(&uses, [any(names)]), any(&names[..1])],
            );
            node(declarations, [a, user, any(&["", "<C>"])])
        };
        let placed = [
            with("$0 class Base {} class B$2 { $1 }", &["A", "p.A"]),
            with("$0 class Base {} class B$2 extends A { $1 }", &["A", "p.A"]),
            with("class Base { int f = 4; $0 } class B$2 extends Base { $1 }", &["A", "Base.A", "B.A"]),
            with("class Base { static $0 } class B$2 { $1 }", &["Base.A", "p.Base.A"]),
            with("class Base { static $0 } import p.Base.A; class B$2 { $1 }", &["A"]),
            with("interface Base { $0 } class B$2 implements Base { $1 }", &["A", "B.A"]),
            with("class Base {} class B$2 { $0 $1 }", &["A", "B.A"]),
            with("class Base {} class B$2 { private static $0 $1 }", &["A", "p.B.A"]),
        ];
        printing(crate::space::Space::chain_all(placed), just("new B().run()"))
    },
};

pub static HIERARCHY: Generator = Generator {
    name: "hierarchy",
    about: "A has a superclass and a subclass, and its method m overrides, overloads or calls theirs",
    release: 17,
    refactorings: &["pull-up A.m", "push-down A.m", "rename-method A.m renamed", "rename-method A.m k"],
    trees: || {
        let inherited = any(&[
            "",
            "int k() { return 1; }",
            "int k() { return 1; } int m(long x) { return 2; }",
            "int k() { return 1; } int m(int x) { return 3; }",
        ]);
        let result =
            any(&["x", "k()", "super.k()", "this.k()", "A.this.k()", "f", "super.f", "new A().k()", "other(this)"]);
        let own = any(&["", "int k() { return 4; }", "int f = 5;"]);
        let overloads = "static int other(Base b) { return 6; } static int other(A a) { return 7; } static int other(B b) { return 8; }";
        let heir = any(&[
            "",
            "int k() { return 9; }",
            "int f = 10;",
            "int m(long x) { return 11; }",
            "int k(int x) { return 12; }",
        ]);
        let call = any(&["m(0)", "super.m(0)", "((A) this).m(0)", "new B().m(0)", "((Base) this).m(0)"]);
        let classes = node(
            "class Base { int f = 13; $0 $1 } class A extends Base { $2 $3 int m(int x) { return $4; } }
             class B extends A { $5 int run() { return $6; } }",
            [inherited, just(overloads), own, any(&["", "protected"]), result, heir, call],
        );
        printing(classes, just("new B().run()"))
    },
};
