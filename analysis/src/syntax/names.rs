//! The names that a piece of code uses, declares and calls.

use super::tree::{LoneMethod, Node, Visit, last_segment};
use std::collections::BTreeSet;

/// The names in a method that an import, its class or its package must supply.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FreeNames {
    /// Simple names of types and annotations. A capitalised receiver counts, unless it is like `UTF_8`.
    pub types: BTreeSet<String>,
    /// Methods called with no receiver.
    pub methods: BTreeSet<String>,
}

/// Reads as much as it can of a method with syntax errors.
pub fn free_names(method_source: &str) -> FreeNames {
    let mut names = FreeNames::default();
    let Some(parsed) = LoneMethod::parse(method_source) else { return names };
    for reference in free_references(parsed.root()) {
        if reference.role == Role::Method {
            names.methods.insert(reference.name.to_owned());
        } else if reference.looks_like_type() {
            names.types.insert(reference.name.to_owned());
        }
    }
    names
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Type,
    Annotation,
    Method,
    Value,
    /// Before a dot, where syntax cannot tell a type from a variable or a package.
    Receiver,
}

/// A use of a name with no qualifier.
#[derive(Debug, Clone, Copy)]
pub struct Reference<'a> {
    pub name: &'a str,
    pub offset: usize,
    pub role: Role,
}

impl Reference<'_> {
    pub fn looks_like_type(&self) -> bool {
        let is_constant = self.name.contains('_') && !self.name.contains(char::is_lowercase);
        match self.role {
            Role::Type | Role::Annotation => true,
            Role::Receiver => self.name.starts_with(char::is_uppercase) && !is_constant,
            Role::Method | Role::Value => false,
        }
    }
}

enum Occurrence {
    Use(Role),
    Declaration(Role),
}

fn occurrence(Visit { node, parent, field }: Visit) -> Option<Occurrence> {
    use Occurrence::{Declaration, Use};
    let is_first = || node.range().start == parent.range().start;
    let is_capitalised = || node.text().starts_with(char::is_uppercase);
    Some(match (node.kind(), parent.kind(), field) {
        ("type_identifier", "type_parameter", _) => Declaration(Role::Type),
        ("type_identifier", "scoped_type_identifier", _) if !is_first() || !is_capitalised() => return None,
        ("type_identifier", ..) if node.text() == "var" => return None,
        ("type_identifier", ..) => Use(Role::Type),
        (kind, ..) if kind != "identifier" => return None,

        (_, "annotation" | "marker_annotation", "name") => Use(Role::Annotation),
        (_, "scoped_identifier", "scope") if is_capitalised() => Use(Role::Type),
        (_, "record_pattern", _) => Use(Role::Type),
        (_, "method_invocation", "name") if is_first() => Use(Role::Method),
        (_, "method_invocation" | "field_access", "object") => Use(Role::Receiver),
        (_, "method_reference", _) if is_first() => Use(Role::Receiver),
        (_, "method_invocation" | "field_access" | "method_reference" | "scoped_identifier", _) => return None,
        // A name in a `case` label is most often an enum constant, which needs no import.
        (_, "labeled_statement" | "break_statement" | "continue_statement" | "switch_label", _) => return None,
        (_, "element_value_pair", "key") | (_, "constructor_declaration", "name") => return None,

        (_, "method_declaration", "name") => Declaration(Role::Method),
        (.., "name") if parent.is_type_declaration() => Declaration(Role::Type),
        (.., "name" | "parameters") => Declaration(Role::Value),
        (_, "inferred_parameters" | "type_pattern" | "record_pattern_component", _) => Declaration(Role::Value),
        _ => Use(Role::Value),
    })
}

/// Every unqualified use below `node`, in source order.
pub fn references<'a>(node: Node<'a>) -> impl Iterator<Item = Reference<'a>> {
    node.visits().filter_map(|visit| match occurrence(visit)? {
        Occurrence::Use(role) => Some(Reference { name: visit.node.text(), offset: visit.node.range().start, role }),
        Occurrence::Declaration(_) => None,
    })
}

/// The uses of names that are not declared anywhere below `node`.
pub fn free_references<'a>(node: Node<'a>) -> Vec<Reference<'a>> {
    let (mut types, mut methods, mut values) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    // The outermost method is a test, which does not call itself; it may well share a name with what it tests.
    let outermost = node.descendants().find(|inner| inner.kind() == "method_declaration").map(Node::range);
    for visit in node.visits() {
        match occurrence(visit) {
            Some(Occurrence::Declaration(Role::Method)) if Some(visit.parent.range()) == outermost => false,
            Some(Occurrence::Declaration(Role::Method)) => methods.insert(visit.node.text()),
            Some(Occurrence::Declaration(Role::Type)) => types.insert(visit.node.text()),
            Some(Occurrence::Declaration(_)) => values.insert(visit.node.text()),
            _ => false,
        };
    }
    let is_declared = |Reference { name, role, .. }: &Reference| match role {
        Role::Type | Role::Annotation => types.contains(name),
        Role::Method => methods.contains(name),
        Role::Value => values.contains(name),
        Role::Receiver => values.contains(name) || types.contains(name),
    };
    references(node).filter(|reference| !reference.name.is_empty() && !is_declared(reference)).collect()
}

/// The simple names of the methods called or referred to and of the types instantiated, each once, in source order.
pub fn calls(node: Node) -> Vec<String> {
    let called = |Visit { node, parent, field }: Visit| match (parent.kind(), field, node.kind()) {
        ("method_invocation", "name", _) => Some(node.text().to_owned()),
        ("object_creation_expression", "type", _) => Some(simple_type_name(node)),
        ("method_reference", _, "new") => parent.parts().first().copied().map(simple_type_name),
        ("method_reference", _, "identifier") if node.range().end == parent.range().end => Some(node.text().to_owned()),
        _ => None,
    };
    distinct(node.visits().filter_map(called))
}

pub fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    names.filter(|name| seen.insert(name.clone())).collect()
}

/// A type as written, without its type arguments.
pub fn raw_type_name(written: Node) -> String {
    let raw = if written.kind() == "generic_type" { written.parts().first().copied() } else { None };
    raw.unwrap_or(written).compact_text()
}

fn simple_type_name(written: Node) -> String {
    last_segment(&raw_type_name(written)).to_owned()
}

/// The calls of `a().b().c()`, from `c` back to `a`.
pub fn call_chain<'a>(expression: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    let receivers = std::iter::successors(Some(expression), |call| call.field("object"));
    receivers.take_while(|node| node.kind() == "method_invocation")
}

/// Whether `call` has no receiver, or one that is written like a class.
pub fn is_static_call(call: Node) -> bool {
    call.field("object").is_none_or(|receiver| {
        let name = last_segment(receiver.text());
        let is_class = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        is_class && matches!(receiver.kind(), "identifier" | "field_access")
    })
}
