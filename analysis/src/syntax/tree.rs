//! Java syntax trees. Walks are iterative, so deep nesting costs no stack.

use std::ops::{ControlFlow, Range};
use throwline_core::{Error, Result};
pub use tree_sitter::Tree;
use tree_sitter::{ParseOptions, Parser};

/// The longest text that is parsed.
pub const MAX_SOURCE_BYTES: usize = 8 << 20;
/// The deepest syntax tree that is accepted. Each operand of `a + b + ...` is one level.
pub const MAX_NESTING: usize = 5_000;

const TYPE_DECLARATIONS: [&str; 5] = [
    "annotation_type_declaration",
    "class_declaration",
    "enum_declaration",
    "interface_declaration",
    "record_declaration",
];

pub fn refused(why: &str) -> Error {
    Error::Input(format!("the Java source {why}; split or simplify it"))
}

pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_SOURCE_BYTES {
        Err(refused(&format!("is larger than {} MiB", MAX_SOURCE_BYTES >> 20)))
    } else {
        Ok(())
    }
}

pub fn parse(text: &str) -> Result<Tree> {
    check_size(text.len())?;
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_java_orchard::LANGUAGE.into())
        .map_err(|cause| Error::Environment(format!("cannot load the Java grammar: {cause}; reinstall throwline")))?;

    // Error recovery can take quadratic time. Valid Java needs far less than one check per byte.
    let mut checks_left = text.len() + 1_000;
    let mut within_budget = |_: &_| {
        checks_left = checks_left.saturating_sub(1);
        if checks_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let input = for_the_grammar(text);
    let options = ParseOptions::new().progress_callback(&mut within_budget);
    let tree = parser
        .parse_with_options(&mut |at, _| input.get(at..).unwrap_or_default(), None, Some(options))
        .ok_or_else(|| refused("has too many syntax errors to be read"))?;
    if is_too_deep(&tree) {
        return Err(refused(&format!("is nested more than {MAX_NESTING} levels deep")));
    }
    Ok(tree)
}

/// The text at the same length, without two things that Java allows and the grammar does not: a lone carriage return
/// as a line end, and escaped letters in names.
fn for_the_grammar(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    let mut at = 0;
    while at < bytes.len() {
        match bytes[at..] {
            [b'\r', b'\n', ..] | [b'\\', b'\\', ..] => at += 1,
            [b'\r', ..] => bytes[at] = b'\n',
            [b'\\', b'u', ..] => bytes[at] = b'_',
            _ => {}
        }
        at += 1;
    }
    bytes
}

fn is_too_deep(tree: &Tree) -> bool {
    let (mut cursor, mut depth) = (tree.walk(), 0);
    while depth <= MAX_NESTING {
        if depth + cursor.node().descendant_count() > MAX_NESTING && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return false;
            }
            depth -= 1;
        }
    }
    true
}

/// One method, parsed inside a class of its own.
pub struct LoneMethod {
    text: String,
    tree: Tree,
}

impl LoneMethod {
    const OPENING: &str = "class $Wrapper {\n";

    /// Tolerates syntax errors.
    pub fn parse(source: &str) -> Option<Self> {
        let text = format!("{}{source}\n}}", Self::OPENING);
        Some(Self { tree: parse(&text).ok()?, text })
    }

    pub fn root(&self) -> Node<'_> {
        Node::root(&self.tree, &self.text)
    }

    /// `None` unless the source is exactly one well-formed method with a body.
    pub fn method(&self) -> Option<Node<'_>> {
        let [class] = self.root().parts()[..] else { return None };
        let [method] = class.field("body")?.parts()[..] else { return None };
        let is_whole = !self.root().has_error() && class.range().end == self.text.len();
        if is_whole && method.kind() == "method_declaration" && method.field("body").is_some() {
            Some(method)
        } else {
            None
        }
    }

    /// Where an offset of the tree lies in the source that was given.
    pub fn source_offset(&self, offset: usize) -> usize {
        offset - Self::OPENING.len()
    }
}

/// A node together with the text of its whole tree.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    raw: tree_sitter::Node<'a>,
    pub source: &'a str,
}

/// A node and how it hangs in the tree.
#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub node: Node<'a>,
    pub parent: Node<'a>,
    /// Empty if the grammar gives the position no name.
    pub field: &'a str,
}

impl<'a> Node<'a> {
    pub fn root(tree: &'a Tree, source: &'a str) -> Self {
        Self { raw: tree.root_node(), source }
    }

    fn wrap(self, raw: tree_sitter::Node<'a>) -> Self {
        Self { raw, source: self.source }
    }

    pub fn kind(self) -> &'a str {
        self.raw.kind()
    }

    pub fn range(self) -> Range<usize> {
        let Range { start, end } = self.raw.byte_range();
        // The grammar counts the first half of a CRLF as part of a line comment.
        let has_return = self.source.get(start..end).is_some_and(|text| text.ends_with('\r'));
        self.source.floor_char_boundary(start)..self.source.floor_char_boundary(end - usize::from(has_return))
    }

    pub fn text(self) -> &'a str {
        &self.source[self.range()]
    }

    /// The tokens of a name or type, without the space and comments between them.
    pub fn compact_text(self) -> String {
        let tokens = self.descendants().filter(|node| node.raw.child_count() == 0 && !node.is_comment());
        tokens.map(Node::text).collect()
    }

    /// Counted from 1.
    pub fn line(self) -> u32 {
        self.raw.start_position().row as u32 + 1
    }

    pub fn has_error(self) -> bool {
        self.raw.has_error()
    }

    pub fn first_error(self) -> Option<Self> {
        if self.has_error() {
            Some(self.descendants().find(|n| n.raw.is_error() || n.raw.is_missing()).unwrap_or(self))
        } else {
            None
        }
    }

    pub fn is_comment(self) -> bool {
        matches!(self.kind(), "line_comment" | "block_comment")
    }

    pub fn is_type_declaration(self) -> bool {
        TYPE_DECLARATIONS.contains(&self.kind())
    }

    pub fn is_text_block(self) -> bool {
        self.kind() == "string_literal" && self.text().starts_with("\"\"\"")
    }

    pub fn parent(self) -> Option<Self> {
        self.raw.parent().map(|raw| self.wrap(raw))
    }

    /// Its sibling, which may be a comment or punctuation.
    pub fn previous(self) -> Option<Self> {
        self.raw.prev_sibling().map(|raw| self.wrap(raw))
    }

    /// The nodes below it that start at `offset`, innermost first.
    pub fn starting_at(self, offset: usize) -> impl Iterator<Item = Self> {
        let token = self.raw.descendant_for_byte_range(offset, offset + 1).map(|raw| self.wrap(raw));
        std::iter::successors(token, |node| node.parent()).take_while(move |node| node.range().start == offset)
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.raw.child_by_field_name(name).map(|raw| self.wrap(raw))
    }

    /// The text of the `name` field, or nothing.
    pub fn name(self) -> &'a str {
        self.field("name").map_or("", Node::text)
    }

    /// With punctuation and comments.
    pub fn children(self) -> Vec<Self> {
        self.raw.children(&mut self.raw.walk()).map(|raw| self.wrap(raw)).collect()
    }

    /// The children without punctuation, keywords and comments.
    pub fn parts(self) -> Vec<Self> {
        self.children().into_iter().filter(|child| child.raw.is_named() && !child.is_comment()).collect()
    }

    pub fn part(self, kind: &str) -> Option<Self> {
        self.parts().into_iter().find(|part| part.kind() == kind)
    }

    pub fn arguments(self) -> Vec<Self> {
        self.field("arguments").map(Node::parts).unwrap_or_default()
    }

    /// The names of a field or local variable declaration.
    pub fn variable_names(self) -> Vec<String> {
        let declarators = self.parts().into_iter().filter(|part| part.kind() == "variable_declarator");
        declarators.map(|declarator| declarator.name().to_owned()).collect()
    }

    fn modifiers(self) -> Vec<Self> {
        self.part("modifiers").map(Node::parts).unwrap_or_default()
    }

    pub fn has_modifier(self, keyword: &str) -> bool {
        self.modifiers().iter().any(|modifier| modifier.text() == keyword)
    }

    pub fn annotations(self) -> Vec<Self> {
        self.modifiers().into_iter().filter(|modifier| modifier.kind().ends_with("annotation")).collect()
    }

    /// `Test` for the annotation `@org.junit.Test`.
    pub fn simple_name(self) -> &'a str {
        last_segment(self.name())
    }

    /// The node itself and all below it, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.visits().map(|visit| visit.node)
    }

    /// Like [`Self::descendants`]. The first node stands in for its own parent.
    pub fn visits(self) -> impl Iterator<Item = Visit<'a>> {
        let (mut cursor, mut parents, mut done) = (self.raw.walk(), Vec::new(), false);
        std::iter::from_fn(move || {
            if done {
                return None;
            }
            let node = self.wrap(cursor.node());
            let parent = parents.last().copied().unwrap_or(self);
            let visit = Visit { node, parent, field: cursor.field_name().unwrap_or_default() };
            if cursor.goto_first_child() {
                parents.push(node);
            } else {
                while !done && !cursor.goto_next_sibling() {
                    done = parents.pop().is_none() || !cursor.goto_parent();
                }
            }
            Some(visit)
        })
    }
}

/// `C` for `a.b.C`.
pub fn last_segment(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name).trim()
}
