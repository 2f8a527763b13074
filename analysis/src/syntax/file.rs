//! A test file, read.

use super::editing::layout::{self, Style};
use super::members::{Member, declarations_in, members};
use super::method::{self, TestMethod};
use super::tree::{self, Node};
use super::{Framework, Import, SourceText, names};
use std::collections::BTreeSet;
use std::ops::Range;
use throwline_core::{Error, Result};
use tree_sitter::Tree;

/// A Java file of tests. Its primary class is the top-level one that is named like the file.
#[derive(Debug, Clone)]
pub struct TestFile {
    source: SourceText,
    tree: Tree,
    pub(crate) style: Style,
    package: String,
    class_name: String,
    is_abstract: bool,
    superclass: Option<String>,
    framework: Option<Framework>,
    imports: Vec<Import>,
    header: String,
    tests: Vec<TestMethod>,
    /// Where `tests` are, in the same order.
    pub(crate) test_ranges: Vec<Range<usize>>,
    members: Vec<Member>,
    helpers: Vec<TestMethod>,
    method_names: BTreeSet<String>,
}

impl TestFile {
    /// `class_name` is the file's stem. A file with syntax errors is read as far as possible, and refuses edits.
    ///
    /// Fails beyond [`MAX_SOURCE_BYTES`](super::MAX_SOURCE_BYTES) or [`MAX_NESTING`](super::MAX_NESTING).
    pub fn parse(source: SourceText, class_name: &str) -> Result<TestFile> {
        let tree = tree::parse(source.text())
            .map_err(|error| Error::Input(format!("cannot read {class_name}.java: {error}")))?;
        let root = Node::root(&tree, source.text());
        let class = primary_class(root, class_name);
        let package = root.part("package_declaration").and_then(|declaration| declaration.parts().pop());
        let package = package.map(Node::compact_text).unwrap_or_default();
        let imports: Vec<Import> = root.parts().into_iter().filter_map(Import::read).collect();

        let found = find_tests(root, &package, class_name);
        let test_ranges: Vec<_> = found.iter().map(|(method, _)| method.range()).collect();
        let mut annotations: Vec<Node> = found.iter().filter_map(|(node, _)| method::test_annotation(*node)).collect();
        annotations.extend(class.and_then(method::test_annotation));
        // In a file that mixes frameworks, a plain `@Test` decides.
        annotations.sort_by_key(|annotation| annotation.name() != "Test");
        let declarations = class.map(declarations_in).unwrap_or_default().into_iter();
        let methods: Vec<Node> = declarations.filter(|node| node.kind() == "method_declaration").collect();
        let helpers = methods.iter().filter(|method| !test_ranges.contains(&method.range()));

        let documented = found.iter().filter(|(method, _)| layout::has_javadoc(*method)).count();

        Ok(TestFile {
            style: Style { has_javadoc: 2 * documented > found.len(), ..Style::of(source.text(), class) },
            class_name: class_name.to_owned(),
            is_abstract: class.is_some_and(|c| c.has_modifier("abstract") || c.kind() == "interface_declaration"),
            superclass: class.and_then(superclass),
            framework: annotations.iter().find_map(|annotation| framework_of(*annotation, &imports)),
            header: layout::with_line_feeds(&source.text()[header_range(root)]),
            members: class.map(|class| members(class, &test_ranges)).unwrap_or_default(),
            helpers: helpers.map(|method| TestMethod::read(*method, "", false)).collect(),
            method_names: methods.iter().map(|method| method.name().into()).collect(),
            tests: found.into_iter().map(|(_, test)| test).collect(),
            test_ranges,
            package,
            imports,
            tree,
            source,
        })
    }

    pub fn source(&self) -> &SourceText {
        &self.source
    }

    /// Empty for the default package.
    pub fn package(&self) -> &str {
        &self.package
    }

    /// The simple name of the primary class.
    pub fn class_name(&self) -> &str {
        &self.class_name
    }

    /// True of an interface too.
    pub fn is_abstract(&self) -> bool {
        self.is_abstract
    }

    /// As written, without type arguments.
    pub fn superclass(&self) -> Option<&str> {
        self.superclass.as_deref()
    }

    /// What the file's `@Test` means. `None` for JUnit 3 and a file without tests.
    pub fn framework(&self) -> Option<Framework> {
        self.framework
    }

    pub fn imports(&self) -> &[Import] {
        &self.imports
    }

    /// The comments that open the file, with line feeds and none at the end. Empty if there are none.
    pub fn header(&self) -> &str {
        &self.header
    }

    /// The tests of all top-level and member classes, in source order.
    pub fn tests(&self) -> &[TestMethod] {
        &self.tests
    }

    /// The primary class's members that are not tests, in source order.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The primary class's methods that are not tests. Their `class` is empty.
    pub fn helpers(&self) -> &[TestMethod] {
        &self.helpers
    }

    /// The names of all the primary class's methods.
    pub fn method_names(&self) -> &BTreeSet<String> {
        &self.method_names
    }

    /// Whether the primary class has a method of this name, or any class such a test.
    pub fn has_method(&self, name: &str) -> bool {
        self.method_names.contains(name) || self.tests.iter().any(|test| test.name == name)
    }

    /// Whether most of its tests have a Javadoc comment, or most of its neighbour's if it is new.
    pub fn has_javadoc(&self) -> bool {
        self.style.has_javadoc
    }

    /// The width of one level of indentation, with a tab as four.
    pub fn indent_width(&self) -> usize {
        self.style.step.replace('\t', "    ").len()
    }

    /// The file without test methods and comments, with line feeds.
    pub fn skeleton(&self) -> String {
        let text = self.source.text();
        let omitted = [layout::comments(self.root()), self.test_ranges.clone()].concat();
        layout::tidied(&layout::without(text, content_start(text)..text.len(), omitted))
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node::root(&self.tree, self.source.text())
    }

    pub(crate) fn primary_class(&self) -> Option<Node<'_>> {
        primary_class(self.root(), &self.class_name)
    }
}

fn primary_class<'a>(root: Node<'a>, name: &str) -> Option<Node<'a>> {
    root.parts().into_iter().find(|node| node.is_type_declaration() && node.name() == name)
}

fn superclass(class: Node) -> Option<String> {
    class.field("superclass")?.parts().pop().map(names::raw_type_name)
}

/// The offset past a byte order mark.
fn content_start(text: &str) -> usize {
    text.len() - text.trim_start_matches('\u{feff}').len()
}

/// An empty range at the start of the content if there is no header.
pub fn header_range(root: Node) -> Range<usize> {
    let mut comments: Vec<Node> = root.children().into_iter().take_while(|node| node.is_comment()).collect();
    if root.parts().first().is_some_and(|first| first.is_type_declaration()) {
        comments.pop_if(|last| last.text().starts_with("/**"));
    }
    match (comments.first(), comments.last()) {
        (Some(first), Some(last)) => first.range().start..last.range().end,
        _ => content_start(root.source)..content_start(root.source),
    }
}

pub fn qualified(package: &str, name: &str) -> String {
    if package.is_empty() { name.to_owned() } else { format!("{package}.{name}") }
}

fn find_tests<'a>(root: Node<'a>, package: &str, primary_name: &str) -> Vec<(Node<'a>, TestMethod)> {
    struct Container<'a> {
        node: Node<'a>,
        /// The binary name of the class that it is or is in.
        class: Option<String>,
        is_disabled: bool,
    }
    let mut tests = Vec::new();
    let mut pending = vec![Container { node: root, class: None, is_disabled: false }];
    while let Some(Container { node, class, is_disabled }) = pending.pop() {
        let declarations = if node.is_type_declaration() { declarations_in(node) } else { node.parts() };
        let methods: Vec<Node> = declarations.iter().copied().filter(|d| d.kind() == "method_declaration").collect();
        let mut own: Vec<Node> = methods.iter().copied().filter(|m| method::test_annotation(*m).is_some()).collect();
        // In TestNG, `@Test` on a class makes a test of each public method that is no fixture.
        if node.is_type_declaration() && method::test_annotation(node).is_some() {
            let is_implied = |method: &Node| method.has_modifier("public") && method.annotations().is_empty();
            own.extend(methods.iter().copied().filter(is_implied));
        }
        if own.is_empty() && superclass(node).is_some_and(|name| name.ends_with("TestCase")) {
            own.extend(methods.into_iter().filter(|m| method::is_named_like_a_test(*m)));
        }
        // A syntax error can leave methods outside any class.
        let owner = class.clone().unwrap_or_else(|| qualified(package, primary_name));
        tests.extend(own.into_iter().map(|test| (test, TestMethod::read(test, &owner, is_disabled))));

        for node in declarations {
            if node.is_type_declaration() {
                let nested = class.as_ref().map(|outer| format!("{outer}${}", node.name()));
                let class = nested.or_else(|| Some(qualified(package, node.name())));
                pending.push(Container { node, class, is_disabled: is_disabled || method::is_disabled(node) });
            } else if node.kind() == "ERROR" {
                pending.push(Container { node, class: class.clone(), is_disabled });
            }
        }
    }
    tests.sort_by_key(|(method, _)| method.range().start);
    tests
}

fn framework_of(annotation: Node, imports: &[Import]) -> Option<Framework> {
    let of_path = |path: &str| match path.rsplit_once('.')?.0 {
        "org.junit" | "org.junit.experimental.theories" => Some(Framework::JUnit4),
        "org.testng.annotations" => Some(Framework::TestNg),
        package => {
            if package.starts_with("org.junit.jupiter.") {
                Some(Framework::Jupiter)
            } else {
                None
            }
        }
    };
    let name = annotation.field("name")?.compact_text();
    let types = || imports.iter().filter(|import| !import.is_static);
    match types().find(|import| import.name() == name) {
        Some(import) => of_path(&import.path),
        None if name.contains('.') => of_path(&name),
        None => {
            let has_annotation = |import: &&Import| {
                name != "Test"
                    || matches!(import.owner(), "org.junit" | "org.junit.jupiter.api" | "org.testng.annotations")
            };
            types()
                .filter(|import| import.is_wildcard())
                .filter(has_annotation)
                .find_map(|import| of_path(&import.path))
        }
    }
}
