//! How fields are declared, read and written.

use super::{Generator, printing};
use crate::space::Space;
use crate::tree::{Trees, any, just, node, nodes};

/// Expressions that read or write the reference.
fn uses(references: &[&'static str]) -> Trees {
    let reference = nodes(&["$0", "($0)"], [any(references)]);
    let productions = [
        "$0",
        "$0 = 2",
        "$0 += 2",
        "$0 *= 1 + 2",
        "$0 /= 0.5",
        "$0++",
        "--$0",
        "-$0",
        "$0 + 2",
        "$0 = $0 = 3",
        "$0 > 0 ? $0 : 4",
    ];
    nodes(&productions, [reference])
}

fn statements(references: &[&'static str]) -> Trees {
    nodes(&["$0;", "log($0);"], [uses(references)]).filter(|statement| {
        let text = statement.to_string();
        text.starts_with("log") || text.contains('=') || text.contains("++") || text.contains("--")
    })
}

pub static SINGLE_CLASS_FIELD_REFERENCE: Generator = Generator {
    name: "single-class-field-reference",
    about: "A method of A uses its field f, bare or qualified, in each kind of expression",
    release: 17,
    refactorings: &["rename-field A.f renamed", "rename-field A.f g", "encapsulate-field A.f"],
    trees: || {
        let field = node("$0 $1 f = 1;", [any(&["", "private", "static"]), any(&["int", "byte", "Integer"])]);
        let statement = statements(&["f", "this.f", "A.this.f", "new A().f", "self().f", "A.f"]);
        let class = node(
            r#"class A { $0 String seen = ""; A self() { seen += "s"; return this; } void log(Object value) { seen += value; }
               String run() { $1 $2 return seen + " " + this.f; } }"#,
            [field, any(&["", "int g = 7;"]), statement],
        );
        printing(class, just("new A().run()"))
    },
};

pub static DUAL_CLASS_FIELD_REFERENCE: Generator = Generator {
    name: "dual-class-field-reference",
    about: "A separate, member or local class B, which may extend A, uses A's field f",
    release: 17,
    refactorings: &[
        "rename-field A.f renamed",
        "rename-field A.f g",
        "encapsulate-field A.f",
        "push-down A.f",
        "move-to-top B",
    ],
    trees: || {
        let placed = |classes: &'static str, is_inner: bool| {
            Space::of([false, true]).dependent(|is_heir| {
                let mut references = vec!["new A().f"];
                if is_heir || is_inner {
                references.push("f");
            }
            if is_heir {
                references.extend(["this.f", "super.f", "((A) this).f"]);
            }
            if is_inner {
                references.push("A.this.f");
            }
            let b = node(
                    r#"class B $0 { $1 String seen = ""; void log(Object value) { seen += value; } String m() { $2 return seen + " " + $3; } }"#,
                    [just(if is_heir { "extends A" } else { "" }), any(&["", "int g = 7;", "int f = 8;"]), statements(&references), any(&references[references.len() - 1..])],
                );
                node(classes, [any(&["", "private", "static"]), b])
            })
        };
        let classes = placed("class A { $0 int f = 1; String run() { return new B().m(); } } $1", false)
            .chain(placed("class A { $0 int f = 1; $1 String run() { return new B().m(); } }", true))
            .chain(placed("class A { $0 int f = 1; String run() { $1 return new B().m(); } }", true));
        printing(classes, just("new A().run()"))
    },
};

pub static TWO_FIELDS: Generator = Generator {
    name: "two-fields",
    about: "One of A's fields initialises the other, in one declaration or in two",
    release: 17,
    refactorings: &["rename-field A.f renamed", "encapsulate-field A.f", "encapsulate-field A.g"],
    trees: || {
        let value = nodes(&["$0", "$0 + 1", "$0++", "$0 = 5"], [any(&["f", "this.f", "A.f", "(f)"])]);
        let layouts = [
            "$0 int f = 1, g = $1;",
            "$0 int g = $1, f = 1;",
            "$0 int f = 1; $0 int g = $1;",
            "$0 int g = $1; $0 int f = 1;",
            "$0 int f = 1, h[] = {$1}, g = h[0];",
        ];
        let fields = nodes(&layouts, [any(&["", "public", "static", "final", "static final", "@Deprecated"]), value]);
        printing(
            node("class A { $0 }", [fields]),
            any(&["new A().f * 10 + new A().g", "switch (1) { case A.f -> 1; default -> 0; }"]),
        )
        .filter(|program| {
            // Only a constant can be a case.
            let text = program.to_string();
            !text.contains("case") || text.contains("static final")
        })
    },
};

pub static ARRAY_FIELD: Generator = Generator {
    name: "array-field",
    about: "A field of each primitive type, with up to two pairs of brackets on the type and on the name",
    release: 17,
    refactorings: &["encapsulate-field A.f", "rename-field A.f renamed", "push-down A.f"],
    trees: || {
        const BRACKETS: [&str; 3] = ["", "[]", "[][]"];
        const VALUES: [&str; 5] = ["", " = {}", " = {{}}", " = {{{}}}", " = {{{{}}}}"];
        let dimensions = Space::of(0..3).product(Space::of(0..3));
        let field = dimensions.dependent(|(on_type, on_name): (usize, usize)| {
            let primitive = any(&["boolean", "byte", "char", "short", "int", "long", "float", "double"]);
            let value = any(&["", VALUES[on_type + on_name]]);
            node(
                "$0$1 f$2$3$4;",
                [primitive, just(BRACKETS[on_type]), just(BRACKETS[on_name]), value, any(&["", ", g", ", g[]"])],
            )
        });
        let statement = any(&["", "f = f;", "f[0] = f[0];", "for (var item : f) { f = f.clone(); }"]);
        let classes = node("class A { $0 } class B extends A { Object run() { $1 return f; } }", [field, statement]);
        printing(classes, just("java.util.Arrays.deepToString(new Object[] {new B().run()})"))
    },
};
