//! The tests in code that a model wrote whole, each as statements that need nothing else from that code.
//!
//! Fields become variables, the set-up method comes first, and simple helpers are inlined. Whether that
//! kept the meaning is for the JVM to say.

use super::editing::layout::margin_of;
use super::imports::Import;
use super::method::test_annotation;
use super::tree::{Node, parse};
use std::collections::BTreeSet;

const MAX_BYTES: usize = 32 * 1024;
/// Also ends a helper that calls itself.
const MAX_INLINED: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Standalone {
    pub statements: String,
    pub imports: Vec<Import>,
}

/// `code` may be a file, a class or loose members, and may break off; a test that is not whole is left out.
pub fn standalone_tests(code: &str) -> Vec<Standalone> {
    let code = &code[..code.floor_char_boundary(MAX_BYTES)];
    let Ok(tree) = parse(code) else { return Vec::new() };
    let root = Node::root(&tree, code);
    let imports: Vec<Import> =
        root.descendants().filter(|node| node.kind() == "import_declaration").filter_map(Import::read).collect();
    let mut tests: Vec<_> = root.visits().filter(|visit| is_whole_method(visit.node)).collect();
    if tests.iter().any(|test| test_annotation(test.node).is_some()) {
        tests.retain(|test| test_annotation(test.node).is_some());
    } else {
        tests.retain(|test| parameters(test.node).is_empty() && !is_set_up(test.node));
    }
    let standalone = |test: &super::tree::Visit| Standalone {
        statements: statements(test.node, &test.parent.parts()).join("\n"),
        imports: imports.clone(),
    };
    tests.iter().map(standalone).collect()
}

/// The first whole test method in such code, with the code's imports. One that declares no exception gets
/// `throws Exception`, as in the paper's evaluation.
pub fn first_test(code: &str) -> Option<(String, Vec<Import>)> {
    let code = &code[..code.floor_char_boundary(MAX_BYTES)];
    let tree = parse(code).ok()?;
    let root = Node::root(&tree, code);
    let imports = root.descendants().filter(|node| node.kind() == "import_declaration").filter_map(Import::read);
    let test = root.descendants().find(|node| is_whole_method(*node) && test_annotation(*node).is_some())?;
    let (head, rest) = test.text().split_at(test.field("parameters")?.range().end - test.range().start);
    let throws = if test.part("throws").is_some() { "" } else { " throws Exception" };
    Some((dedented(&format!("{head}{throws}{rest}"), test), imports.collect()))
}

fn is_whole_method(node: Node) -> bool {
    node.kind() == "method_declaration" && !node.has_error() && node.field("body").is_some()
}

fn is_set_up(method: Node) -> bool {
    method.annotations().iter().any(|annotation| annotation.simple_name().starts_with("Before"))
}

fn body(method: Node) -> Vec<Node> {
    method.field("body").map(Node::parts).unwrap_or_default()
}

fn parameters(method: Node<'_>) -> Vec<&str> {
    method.field("parameters").map(Node::parts).unwrap_or_default().into_iter().map(Node::name).collect()
}

fn words(code: &str) -> impl Iterator<Item = String> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != '$').map(str::to_owned)
}

fn statements(test: Node, members: &[Node]) -> Vec<String> {
    let methods = || members.iter().copied().filter(|member| is_whole_method(*member));
    let mut writer =
        Writer { helpers: methods().filter(|method| method.annotations().is_empty()).collect(), inlined: 0 };
    // Each with the name that it declares.
    let mut set_up: Vec<(&str, String)> = Vec::new();
    let mut unset: Vec<(&str, &str)> = Vec::new();
    for member in members.iter().copied().filter(|member| !member.has_error()) {
        if member.is_type_declaration() {
            let start = member.part("modifiers").map_or(0, |modifiers| modifiers.range().len());
            set_up.push((member.name(), dedented(member.text()[start..].trim_start(), member)));
        }
        let Some(kind) = member.field("type").map(Node::text) else { continue };
        for variable in member.parts().into_iter().filter(|part| part.kind() == "variable_declarator") {
            match variable.field("value") {
                Some(_) => set_up.push((variable.name(), format!("{kind} {};", writer.statement(variable, &[])))),
                // Left out unless it is set here: the real test class may have it.
                None => unset.push((variable.name(), kind)),
            }
        }
    }
    let mut write = |statement: Node| {
        let text = writer.statement(statement, &[]);
        match unset.iter().position(|(name, _)| text.split_once('=').is_some_and(|(left, _)| left.trim() == *name)) {
            Some(at) => (unset[at].0, format!("{} {text}", unset.remove(at).1)),
            None => ("", text),
        }
    };
    set_up.extend(methods().filter(|method| is_set_up(*method)).flat_map(body).map(&mut write));
    let own: Vec<String> = body(test).into_iter().map(|statement| write(statement).1).collect();

    let shadowed: Vec<String> = body(test).into_iter().flat_map(Node::variable_names).collect();
    let declared: BTreeSet<&str> = set_up.iter().map(|(name, _)| *name).filter(|name| !name.is_empty()).collect();
    let mut needed: BTreeSet<String> = own.iter().flat_map(|text| words(text)).collect();
    needed.retain(|name| !shadowed.contains(name));
    let mut kept = vec![false; set_up.len()];
    loop {
        // A statement that declares nothing goes with the first variable that it names.
        let is_needed = |(name, text): &(&str, String)| match *name {
            "" => words(text).find(|word| declared.contains(word.as_str())).is_none_or(|word| needed.contains(&word)),
            name => needed.contains(name),
        };
        let Some(at) = (0..set_up.len()).find(|&at| !kept[at] && is_needed(&set_up[at])) else { break };
        kept[at] = true;
        needed.extend(words(&set_up[at].1));
    }
    set_up
        .into_iter()
        .zip(kept)
        .filter_map(|((_, text), is_kept)| if is_kept { Some(text) } else { None })
        .chain(own)
        .collect()
}

fn dedented(text: &str, node: Node) -> String {
    text.replace(&format!("\n{}", margin_of(node)), "\n")
}

struct Writer<'a> {
    helpers: Vec<Node<'a>>,
    inlined: usize,
}

/// A helper's parameters, each with the text of its argument.
type Arguments<'a> = [(&'a str, String)];

impl Writer<'_> {
    fn statement(&mut self, node: Node, arguments: &Arguments) -> String {
        dedented(&self.text(node, arguments), node)
    }

    fn text(&mut self, node: Node, arguments: &Arguments) -> String {
        let (mut text, mut from) = (String::new(), node.range().start);
        for visit in node.visits() {
            let inner = visit.node;
            if inner.range().start < from {
                continue;
            }
            let replaced = match inner.kind() {
                "identifier" if !["name", "field"].contains(&visit.field) => {
                    arguments.iter().find(|(name, _)| *name == inner.text()).map(|(_, value)| value.clone())
                }
                "field_access" => inner.text().strip_prefix("this.").map(str::to_owned),
                "expression_statement" => inner.parts().first().and_then(|call| self.inline(*call, arguments, true)),
                _ => self.inline(inner, arguments, false),
            };
            if let Some(replaced) = replaced.filter(|replaced| text.len() + replaced.len() <= MAX_BYTES) {
                text.extend([&node.source[from..inner.range().start], &replaced]);
                from = inner.range().end;
            }
        }
        text + &node.source[from..node.range().end]
    }

    /// The body of a helper in place of its call: statements that never return, or else one returned value.
    fn inline(&mut self, call: Node, outer: &Arguments, as_statements: bool) -> Option<String> {
        if call.kind() != "method_invocation" || call.field("object").is_some() || self.inlined == MAX_INLINED {
            return None;
        }
        let is_called =
            |helper: &&Node| helper.name() == call.name() && parameters(**helper).len() == call.arguments().len();
        let helper = *self.helpers.iter().find(is_called)?;
        let parts = match body(helper)[..] {
            _ if as_statements && helper.descendants().all(|node| node.kind() != "return_statement") => body(helper),
            [only] if !as_statements && only.kind() == "return_statement" => only.parts(),
            _ => return None,
        };
        self.inlined += 1;
        let values: Vec<String> = call.arguments().into_iter().map(|value| self.operand(value, outer)).collect();
        let arguments: Vec<_> = parameters(helper).into_iter().zip(values).collect();
        let write =
            |part| if as_statements { self.statement(part, &arguments) } else { self.operand(part, &arguments) };
        Some(parts.into_iter().map(write).collect::<Vec<_>>().join("\n"))
    }

    fn operand(&mut self, value: Node, arguments: &Arguments) -> String {
        let text = self.text(value, arguments);
        let is_loose = ["binary_expression", "ternary_expression", "cast_expression"].contains(&value.kind());
        if is_loose { format!("({text})") } else { text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bodies(code: &str) -> Vec<String> {
        standalone_tests(code).into_iter().map(|test| test.statements).collect()
    }

    #[test]
    fn a_test_takes_what_it_needs_of_its_class() {
        let code = "package p;\nimport java.util.List;\nclass T {
            private static final int MANY = 9, FEW = 1;
            private Cart cart;
            private Till till, theirs;
            static class Stub implements Item {}
            @BeforeEach void setUp() { this.cart = new Cart(MANY); till = new Till(); till.open(cart); cart.open(); }
            @Test void adds() { fill(item(1 + 1)); theirs.use(new Stub()); }
            @Test void own() { Cart cart = null; }
            private Item item(int size) { return new Item(size * 2).size(size); }
            void fill(Item one) { cart.add(one); cart.close(); }
        }";
        let expected = "int MANY = 9;\nclass Stub implements Item {}\nCart cart = new Cart(MANY);\ncart.open();\n\
                        cart.add(new Item((1 + 1) * 2).size((1 + 1)));\ncart.close();\ntheirs.use(new Stub());";
        assert_eq!(bodies(code), [expected, "Cart cart = null;"]);
        assert_eq!(standalone_tests(code)[0].imports, [Import::of_type("java.util.List")]);
    }

    #[test]
    fn loose_methods_count_and_one_that_breaks_off_does_not() {
        assert_eq!(bodies("import a.B;\n@Test\nvoid a() {\n  f();\n}"), ["f();"]);
        assert_eq!(bodies("public void testA() { f(); }"), ["f();"]);
        assert_eq!(bodies("class T {\n@Test void a() { f(); }\n@Test void b() { g(1, "), ["f();"]);
        assert_eq!(bodies("@Test void b() { g(1);"), [""; 0]);
    }

    #[test]
    fn helpers_that_call_themselves_or_swell_are_bounded() {
        let swelling = format!("int g(int x) {{ return g({}); }}", ["x"; 200].join("+"));
        for helper in ["int g(int x) { return g(x); }", &swelling] {
            let body = bodies(&format!("class T {{ @Test void a() {{ f(g(1)); }} {helper} }}")).remove(0);
            assert!(body.starts_with("f(g(") && body.len() <= 2 * MAX_BYTES, "{}", body.len());
        }
    }
}
