//! Reads loosely written test code as a straight line of steps.
//!
//! A model wraps the call that matters in `try`, in assertions and in further calls:
//! `try { assertNull(builder.build().name()); } catch (Exception e) {}`. Here the wrapping is
//! taken off, so that `builder.build()` alone can go into the assertion.

use tree_sitter::{Node, Parser, Tree};

const PREFIX: &str = "class C { void m() {\n";
/// Longer code is not read, which also bounds how deeply it can nest.
const MAX_BYTES: usize = 8 * 1024;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    /// The statement, its later lines indented relative to its first.
    pub source: String,
    /// An assertion or a print: it sets nothing up.
    pub is_inert: bool,
    /// The calls and `new` expressions that can stand alone, outermost first.
    pub calls: Vec<CallText>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CallText {
    /// The method's name, or the simple name of the class.
    pub name: String,
    pub source: String,
}

/// The statements of `code` up to the first that does not parse.
pub fn steps(code: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    if let Some((text, tree)) = parsable_prefix(code).and_then(parse) {
        for statement in statements(&tree) {
            flatten(statement, &text, &mut steps);
        }
    }
    steps
}

pub fn is_one_statement(code: &str) -> bool {
    code.len() <= MAX_BYTES && parse(code).is_some_and(|(_, tree)| statements(&tree).len() == 1)
}

/// `call` with the value of `declaration` in place of its variable, if that value calls nothing
/// and the variable appears once.
pub fn inlined(declaration: &str, call: &str) -> Option<String> {
    let (text, tree) = parse(&format!("{declaration}\n{call};"))?;
    let [declared, used] = statements(&tree)[..] else { return None };
    let variable = declared.child_by_field_name("declarator")?;
    let (name, value) = (variable.child_by_field_name("name")?, variable.child_by_field_name("value")?);
    let is_plain = |node: Node| {
        node.kind().ends_with("_literal")
            || matches!(node.kind(), "true" | "false" | "identifier" | "field_access" | "unary_expression")
    };
    let is_use = |node: &Node| {
        let is_member = node.prev_sibling().is_some_and(|before| before.kind() == ".");
        node.kind() == "identifier" && !is_member && text[node.byte_range()] == text[name.byte_range()]
    };
    let [only] = descendants(used).filter(is_use).collect::<Vec<_>>()[..] else { return None };
    (is_plain(value) && descendants(value).all(|node| node.kind() != "argument_list")).then(|| {
        format!(
            "{}{}{}",
            &text[used.start_byte()..only.start_byte()],
            &text[value.byte_range()],
            &text[only.end_byte()..used.end_byte() - 1]
        )
    })
}

pub(crate) fn statements(tree: &Tree) -> Vec<Node<'_>> {
    let opening = tree.root_node().descendant_for_byte_range(PREFIX.len() - 2, PREFIX.len() - 1);
    opening.and_then(|brace| brace.parent()).map(children).unwrap_or_default()
}

pub(crate) fn descendants(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut pending = vec![root];
    std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(children(*node))))
}

/// The longest run of whole lines that parses as statements.
pub fn parsable_prefix(code: &str) -> Option<&str> {
    let mut code = &code[..code.floor_char_boundary(MAX_BYTES)];
    while parse(code).is_none() {
        code = code.rsplit_once('\n')?.0;
    }
    Some(code)
}

pub(crate) fn parse(code: &str) -> Option<(String, Tree)> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java_orchard::LANGUAGE.into()).ok()?;
    let text = format!("{PREFIX}{code}\n}} }}");
    let tree = parser.parse(&text, None).filter(|tree| !tree.root_node().has_error())?;
    Some((text, tree))
}

pub(crate) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

fn flatten(statement: Node, text: &str, steps: &mut Vec<Step>) {
    let inner = match statement.kind() {
        "block" => {
            for child in children(statement) {
                flatten(child, text, steps);
            }
            return;
        }
        "try_statement" => statement.child_by_field_name("body"),
        // A test must not throw its own exception or leave early.
        "throw_statement" | "return_statement" => return,
        _ => None,
    };
    let value = match statement.kind() {
        "expression_statement" => statement.named_child(0),
        _ => statement.child_by_field_name("declarator").and_then(|variable| variable.child_by_field_name("value")),
    };
    let assertion = value.filter(|call| is_inert(*call, text));
    let arguments = assertion.and_then(|call| call.child_by_field_name("arguments")).map(children).unwrap_or_default();
    let argument = |kind: &str| arguments.iter().copied().find(|argument| argument.kind() == kind);
    let lambda_body = argument("lambda_expression").and_then(|lambda| lambda.child_by_field_name("body"));
    if let Some(block) = inner.or(lambda_body.filter(|body| body.kind() == "block")) {
        return flatten(block, text, steps);
    }
    let mut calls = Vec::from_iter(argument("method_reference").and_then(|method| as_call(&text[method.byte_range()])));
    if matches!(statement.kind(), "expression_statement" | "local_variable_declaration") {
        collect_calls(lambda_body.unwrap_or(statement), text, &mut calls);
    }
    let is_inert = assertion.is_some() || statement.kind() == "assert_statement";
    steps.push(Step { source: source_of(statement, statement, text), is_inert, calls });
}

fn as_call(method_reference: &str) -> Option<CallText> {
    Some(match method_reference.rsplit_once("::")? {
        (class, "new") => CallText { name: crate::traces::simple_name(class).into(), source: format!("new {class}()") },
        (receiver, name) => CallText { name: name.into(), source: format!("{receiver}.{name}()") },
    })
}

fn is_inert(call: Node, text: &str) -> bool {
    let source = &text[call.byte_range()];
    let name = call.child_by_field_name("name").map_or("", |name| &text[name.byte_range()]);
    call.kind() == "method_invocation"
        && (name.starts_with("assert")
            || name == "fail"
            || ["assert", "System.out.", "System.err."].iter().any(|start| source.starts_with(start)))
}

fn collect_calls(root: Node, text: &str, calls: &mut Vec<CallText>) {
    let mut pending = std::collections::VecDeque::from([root]);
    while let Some(node) = pending.pop_front() {
        let name = match node.kind() {
            "method_invocation" if !is_inert(node, text) => node.child_by_field_name("name"),
            "object_creation_expression" => node.child_by_field_name("type"),
            // Their calls may use names that exist only inside them.
            "lambda_expression" | "class_body" => continue,
            _ => None,
        };
        if let Some(name) = name {
            let raw = text[name.byte_range()].split('<').next().unwrap_or_default();
            calls.push(CallText {
                name: crate::traces::simple_name(raw).to_owned(),
                source: source_of(node, root, text),
            });
        }
        pending.extend(children(node));
    }
}

fn source_of(node: Node, statement: Node, text: &str) -> String {
    unindented(&text[node.byte_range()], statement, text)
}

/// `source`, less the indentation of the line on which `statement` starts.
pub(crate) fn unindented(source: &str, statement: Node, text: &str) -> String {
    let line = text[..statement.start_byte()].rsplit('\n').next().unwrap_or_default();
    let indent = &line[..line.len() - line.trim_start().len()];
    source.replace(&format!("\n{indent}"), "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sources(code: &str) -> Vec<String> {
        steps(code).into_iter().filter(|step| !step.is_inert).map(|step| step.source).collect()
    }

    fn calls(code: &str) -> Vec<String> {
        steps(code)
            .into_iter()
            .flat_map(|step| step.calls)
            .map(|call| format!("{}: {}", call.name, call.source))
            .collect()
    }

    #[test]
    fn try_blocks_and_nested_assertions_are_opened() {
        let code = "try {\n  A a = make(); // why\n  assertThrows(X.class, () -> {\n    a.close();\n  });\n  fail();\n} catch (X e) { log(e); }";
        assert_eq!(sources(code), ["A a = make();", "a.close();"]);
    }

    #[test]
    fn calls_are_found_inside_assertions_declarations_and_chains() {
        assert_eq!(calls("assertNull(b.build().name());"), ["name: b.build().name()", "build: b.build()"]);
        assert_eq!(calls("Object o = new a.Box<String>(1);"), ["Box: new a.Box<String>(1)"]);
        assert_eq!(calls("assertThrows(X.class, () -> p.parse(\"\"));"), ["parse: p.parse(\"\")"]);
        assert_eq!(calls("list.forEach(x -> use(x));"), ["forEach: list.forEach(x -> use(x))"]);
    }

    #[test]
    fn code_that_breaks_off_keeps_its_whole_statements() {
        assert_eq!(sources("int n = 1;\nuse(n);\nuse(\"abc"), ["int n = 1;", "use(n);"]);
        assert_eq!(sources("This test calls parse."), [""; 0]);
    }

    #[test]
    fn only_a_plain_value_that_is_used_once_is_inlined() {
        assert_eq!(inlined("int n = -1;", "a.n(n, \"n\", b.n)").as_deref(), Some("a.n(-1, \"n\", b.n)"));
        assert_eq!(inlined("Class<?> c = File.class;", "f(c)").as_deref(), Some("f(File.class)"));
        for (declaration, call) in
            [("int n = 1;", "f(n, n)"), ("A a = new A();", "f(a)"), ("int n = g().x;", "f(n)"), ("g();", "f()")]
        {
            assert_eq!(inlined(declaration, call), None, "{declaration}");
        }
    }

    #[test]
    fn a_throw_of_the_tests_own_is_dropped() {
        assert_eq!(sources("use(1);\nthrow new X();"), ["use(1);"]);
    }

    #[test]
    fn later_lines_keep_their_relative_indentation() {
        assert_eq!(sources("        a.b()\n            .c();"), ["a.b()\n    .c();"]);
    }

    #[test]
    fn mangled_code_gives_only_steps_that_parse() {
        let pieces =
            ["a.b(", ")", ";", "\n", "{", "}", "try ", "catch (X e) ", "\"é", "\"", "() -> ", "new A", "f();", "// c"];
        let mut random = fastrand::Rng::with_seed(7);
        let mut found = 0;
        for _ in 0..2000 {
            let code: String = (0..random.usize(1..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            for step in steps(&code) {
                found += 1;
                assert!(parse(&step.source).is_some(), "{code:?} gave {step:?}");
            }
        }
        assert!(found > 20, "only {found} steps");
    }
}
