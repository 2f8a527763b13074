//! The members of a test class that are not tests.

use super::editing::layout;
use super::tree::Node;
use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MemberKind {
    Field,
    /// A `@Before...` or `@After...` method.
    Fixture,
    Helper,
    Type,
    /// A constructor or an initialiser.
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Member {
    pub kind: MemberKind,
    /// Several for `int a, b;`, none for [`MemberKind::Other`].
    pub names: Vec<String>,
    pub is_private: bool,
    /// Dedented, with line feeds, without comments or nested tests.
    pub source: String,
}

/// `tests` are the sorted ranges of the file's test methods.
pub fn members(class: Node, tests: &[Range<usize>]) -> Vec<Member> {
    let is_test = |member: &Node| tests.binary_search_by_key(&member.range().start, |test| test.start).is_ok();
    let read = |member: Node| {
        let name = || vec![member.name().to_owned()];
        let (kind, names) = match member.kind() {
            "field_declaration" | "constant_declaration" => (MemberKind::Field, member.variable_names()),
            "method_declaration" if is_fixture(member) => (MemberKind::Fixture, name()),
            "method_declaration" => (MemberKind::Helper, name()),
            _ if member.is_type_declaration() => (MemberKind::Type, name()),
            _ => (MemberKind::Other, Vec::new()),
        };
        let mut omitted = layout::comments(member);
        if kind == MemberKind::Type {
            omitted.extend_from_slice(tests);
        }
        Member { kind, names, is_private: member.has_modifier("private"), source: layout::excerpt(member, omitted) }
    };
    declarations_in(class).into_iter().filter(|member| !is_test(member)).map(read).collect()
}

/// What the body of a type declares.
pub fn declarations_in(class: Node) -> Vec<Node> {
    let body = class.field("body");
    body.map(|body| body.part("enum_body_declarations").unwrap_or(body).parts()).unwrap_or_default()
}

fn is_fixture(method: Node) -> bool {
    let mut names = method.annotations().into_iter().map(Node::simple_name);
    names.any(|name| name.starts_with("Before") || name.starts_with("After"))
}
