//! Rewrites a test so that the receiver and each argument of its last call is a declared variable:
//!
//! ```java
//! new Parser().parse("");   // becomes
//!
//! Parser parser = new Parser();
//! String text = "";
//! parser.parse(text);
//! ```
//!
//! No type is resolved here, and values may be computed in another order. So each result is a proposal to be run.

use crate::steps::{children, descendants, parse, statements, unindented};
use crate::traces::simple_name;
use tree_sitter::Node;

/// A call whose inputs are variables.
pub struct DeclaredCall<'a> {
    /// The method's name, or the simple name of the class.
    pub name: &'a str,
    pub has_receiver: bool,
    /// The receiver, if there is one, and then the arguments.
    pub inputs: Vec<Variable<'a>>,
    pub source: &'a str,
}

pub struct Variable<'a> {
    pub type_name: &'a str,
    pub name: &'a str,
    /// A line that goes above its declaration.
    pub comment: Option<String>,
}

impl Variable<'_> {
    fn declared(&self, type_name: &str, value: &str) -> String {
        let comment = self.comment.as_ref().map_or(String::new(), |comment| format!("{comment}\n"));
        format!("{comment}{type_name} {} = {value};", self.name)
    }
}

/// `code` up to a call of that name, once for each such call and the last one first.
pub fn with_declared_inputs(code: &str, call: &DeclaredCall) -> Vec<String> {
    let Some((text, tree)) = parse(code) else { return Vec::new() };
    let all = statements(&tree);
    let mut forms = Vec::new();
    for (position, statement) in all.iter().enumerate().rev() {
        if !matches!(statement.kind(), "expression_statement" | "local_variable_declaration") {
            continue;
        }
        let rewrite = Rewrite { text: &text, setup: &all[..position], last: *statement, call };
        for written in descendants(*statement).filter(|node| called_name(*node, &text) == Some(call.name)) {
            forms.extend(rewrite.values(written).iter().map(|values| rewrite.with(values)));
        }
    }
    forms
}

fn called_name<'t>(node: Node, text: &'t str) -> Option<&'t str> {
    let name = match node.kind() {
        "method_invocation" => node.child_by_field_name("name")?,
        "object_creation_expression" => node.child_by_field_name("type")?,
        _ => return None,
    };
    text[name.byte_range()].split('<').next().map(simple_name)
}

/// What a call passes for one input.
#[derive(Clone)]
enum Value<'t> {
    One(Node<'t>),
    /// The elements of a variable-length argument.
    Spread(Vec<Node<'t>>),
}

impl<'t> Value<'t> {
    fn nodes(&self) -> &[Node<'t>] {
        match self {
            Self::One(node) => std::slice::from_ref(node),
            Self::Spread(nodes) => nodes,
        }
    }
}

/// A statement of the set-up that declares one variable and gives it a value.
struct Local<'t> {
    position: usize,
    name: &'t str,
    type_name: &'t str,
    value: Node<'t>,
}

struct Rewrite<'t> {
    text: &'t str,
    setup: &'t [Node<'t>],
    last: Node<'t>,
    call: &'t DeclaredCall<'t>,
}

impl<'t> Rewrite<'t> {
    /// Each way to match what is written with the inputs: a last array may have been given by its elements.
    fn values(&self, written: Node<'t>) -> Vec<Vec<Value<'t>>> {
        // The grammar has no field for the `outer` of `outer.new Inner()`.
        let outer =
            || written.child(0).filter(|first| written.kind() == "object_creation_expression" && first.is_named());
        let receiver = if self.call.has_receiver { written.child_by_field_name("object").or_else(outer) } else { None };
        let arguments = written.child_by_field_name("arguments").map(children).unwrap_or_default();
        let given: Vec<Node> = receiver.into_iter().chain(arguments).collect();
        let (inputs, mut ways) = (&self.call.inputs, Vec::new());
        if receiver.is_some() != self.call.has_receiver {
            return ways;
        }
        if given.len() == inputs.len() {
            ways.push(given.iter().copied().map(Value::One).collect());
        }
        if inputs.last().is_some_and(|input| input.type_name.ends_with("[]"))
            && let Some((fixed, rest)) = given.split_at_checked(inputs.len() - 1)
        {
            ways.push(fixed.iter().copied().map(Value::One).chain([Value::Spread(rest.to_vec())]).collect());
        }
        ways
    }

    fn with(&self, values: &[Value<'t>]) -> String {
        // Each local that is passed becomes its input, the first time.
        let mut adopted: Vec<(Local, usize)> = Vec::new();
        for (input, value) in values.iter().enumerate() {
            if let Value::One(node) = value
                && let Some(local) = self.local(&self.text[node.byte_range()])
                && adopted.iter().all(|(other, _)| other.position != local.position)
            {
                adopted.push((local, input));
            }
        }
        let names: Vec<(&str, &str)> =
            adopted.iter().map(|(local, input)| (local.name, self.call.inputs[*input].name)).collect();
        let source = |node: Node, statement: Node| self.renamed(node, statement, &names);
        let passed = || values.iter().flat_map(Value::nodes);
        // Its declaration, and its place in the call.
        let is_only_passed = |local: &Local| {
            self.setup.iter().chain(passed()).flat_map(|node| self.uses(*node, local.name)).count() == 2
        };

        let mut lines: Vec<Option<String>> = self.setup.iter().map(|line| Some(source(*line, *line))).collect();
        for (position, (input, value)) in self.call.inputs.iter().zip(values).enumerate() {
            let value = match (adopted.iter().find(|(_, input)| *input == position), value) {
                (Some((local, _)), _) => {
                    let value = source(local.value, self.setup[local.position]);
                    if !is_only_passed(local) {
                        lines[local.position] = Some(input.declared(local.type_name, &value));
                        continue;
                    }
                    lines[local.position] = None;
                    value
                }
                (None, Value::One(node)) => source(*node, self.last),
                (None, Value::Spread(nodes)) => {
                    format!("{{{}}}", nodes.iter().map(|node| source(*node, self.last)).collect::<Vec<_>>().join(", "))
                }
            };
            lines.push(Some(input.declared(input.type_name, &value)));
        }
        lines.push(Some(format!("{};", self.call.source)));
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }

    fn local(&self, name: &str) -> Option<Local<'t>> {
        self.setup.iter().enumerate().find_map(|(position, statement)| {
            let [variable] =
                statement.children_by_field_name("declarator", &mut statement.walk()).collect::<Vec<_>>()[..]
            else {
                return None;
            };
            let text_of = |node: Option<Node>| node.map(|node| &self.text[node.byte_range()]);
            let local = Local {
                position,
                name: text_of(variable.child_by_field_name("name"))?,
                type_name: text_of(statement.child_by_field_name("type"))?,
                value: variable.child_by_field_name("value")?,
            };
            if local.name == name && variable.child_by_field_name("dimensions").is_none() { Some(local) } else { None }
        })
    }

    fn uses(&self, root: Node<'t>, name: &'t str) -> impl Iterator<Item = Node<'t>> {
        descendants(root).filter(move |node| {
            let is_member = node.prev_sibling().is_some_and(|before| matches!(before.kind(), "." | "::"));
            let is_called = node.next_sibling().is_some_and(|after| after.kind() == "argument_list");
            node.kind() == "identifier" && !is_member && !is_called && self.text[node.byte_range()] == *name
        })
    }

    fn renamed(&self, node: Node<'t>, statement: Node, names: &[(&'t str, &str)]) -> String {
        let mut edits: Vec<_> =
            names.iter().flat_map(|(from, to)| self.uses(node, from).map(|found| (found.byte_range(), *to))).collect();
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        let mut source = self.text[node.byte_range()].to_owned();
        for (range, name) in edits {
            source.replace_range(range.start - node.start_byte()..range.end - node.start_byte(), name);
        }
        unindented(&source, statement, self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forms(code: &str, inputs: &[(&str, &str)], source: &str) -> Vec<String> {
        let comment = |name: &str| if name == "size" { Some("// needed: size < 0".to_owned()) } else { None };
        let call = DeclaredCall {
            name: source.split('(').next().unwrap().rsplit(['.', ' ']).next().unwrap(),
            has_receiver: source.starts_with("box."),
            inputs: inputs
                .iter()
                .map(|(type_name, name)| Variable { type_name, name, comment: comment(name) })
                .collect(),
            source,
        };
        with_declared_inputs(code, &call)
    }

    fn of_put(code: &str) -> Vec<String> {
        forms(code, &[("Box", "box"), ("Object", "item"), ("int", "size")], "box.put(item, size)")
    }

    #[test]
    fn values_move_into_declarations_in_the_order_of_the_inputs() {
        let expected =
            "Box box = new Box();\nObject item = \"é\";\n// needed: size < 0\nint size = -1;\nbox.put(item, size);";
        assert_eq!(of_put("new Box().put(\"é\", -1);"), [expected]);
        assert_eq!(
            of_put("final int n = -1;\nString s = \"é\";\nint old = new Box().put(s, n).size();\nf();"),
            [expected]
        );
    }

    #[test]
    fn a_local_that_the_set_up_uses_stays_there_with_its_type() {
        assert_eq!(
            of_put("final Crate b = make();\nb.b(\"b\", c.b, b(b));\nb.put(b, b.size());"),
            [
                "Crate box = make();\nbox.b(\"b\", c.b, b(box));\nObject item = box;\n// needed: size < 0\nint size = box.size();\nbox.put(item, size);"
            ]
        );
    }

    #[test]
    fn a_last_array_may_have_been_written_as_its_elements() {
        let of_join = |code| forms(code, &[("String[]", "parts")], "Text.join(parts)");
        assert_eq!(of_join("join(a, b);"), ["String[] parts = {a, b};\nText.join(parts);"]);
        assert_eq!(
            of_join("Text.join(a);"),
            ["String[] parts = a;\nText.join(parts);", "String[] parts = {a};\nText.join(parts);"]
        );
    }

    #[test]
    fn constructors_are_calls_and_other_overloads_are_not() {
        assert_eq!(forms("new a.Box<X>(1);", &[("int", "n")], "new Box(n)"), ["int n = 1;\nnew Box(n);"]);
        assert_eq!(
            forms("make().new Lid(1);", &[("Box", "box"), ("int", "n")], "box.new Lid(n)"),
            ["Box box = make();\nint n = 1;\nbox.new Lid(n);"]
        );
        assert_eq!(of_put("b.put(1);\nput(1, 2);\nfor (;;) b.put(1, 2);"), [""; 0]);
    }

    #[test]
    fn any_form_parses_and_ends_with_the_call() {
        let lines = [
            "Box a = b;",
            "int b = 1, c = 2;",
            "int c[] = {1};",
            "var é = a.put(b, é);",
            "a.put(a, a);",
            "f(a, () -> b);",
        ];
        let (mut random, mut found) = (fastrand::Rng::with_seed(5), 0);
        for _ in 0..300 {
            let code: Vec<&str> = (0..random.usize(1..5)).map(|_| lines[random.usize(..lines.len())]).collect();
            for form in of_put(&code.join("\n")) {
                found += 1;
                assert!(parse(&form).is_some() && form.ends_with("\nbox.put(item, size);"), "{code:?} gave {form}");
            }
        }
        assert!(found > 100, "only {found} forms");
    }
}
