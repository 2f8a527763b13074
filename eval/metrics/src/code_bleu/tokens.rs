//! The tokens that data flows between.

use super::parser::children;
use super::syntax::Parsed;
use std::collections::HashMap;
use std::ops::Range;
use tree_sitter::Node;

/// Stands for a token's text: equal texts of one method have equal names.
pub type Name = usize;

/// Any token but a keyword or punctuation, so also a literal, a type or a method's name.
#[derive(Clone, Copy)]
pub struct Operand {
    /// Its place among the method's tokens.
    pub position: usize,
    pub name: Name,
}

pub struct Tokens {
    pub count: usize,
    /// Tokens that the parser made up are empty and can share a range. The last stands for them all.
    by_range: HashMap<Range<usize>, (Operand, String)>,
}

impl Tokens {
    pub fn of(parsed: &Parsed) -> Self {
        let letters: Vec<char> = parsed.line.chars().collect();
        let nodes = tokens_under(parsed.tree.root_node());
        let (mut names, mut by_range) = (HashMap::new(), HashMap::new());
        for (position, node) in nodes.iter().enumerate() {
            // CodeXGLUE cuts characters at byte offsets, so after a non-ASCII letter it reads each token too far right.
            let text: String = node.byte_range().filter_map(|at| letters.get(at)).collect();
            let name = *names.entry(text.clone()).or_insert(position);
            by_range.insert(node.byte_range(), (Operand { position, name }, text));
        }
        Self { count: nodes.len(), by_range }
    }

    /// Keywords and punctuation are the tokens whose kind is their own text.
    pub fn operand(&self, token: Node) -> Option<Operand> {
        self.by_range.get(&token.byte_range()).filter(|(_, text)| text != token.kind()).map(|(operand, _)| *operand)
    }

    pub fn operands_under(&self, node: Node) -> Vec<Operand> {
        tokens_under(node).into_iter().filter_map(|token| self.operand(token)).collect()
    }
}

pub fn is_token(node: Node) -> bool {
    node.child_count() == 0 || matches!(node.kind(), "string_literal" | "character_literal")
}

fn tokens_under(node: Node<'_>) -> Vec<Node<'_>> {
    let (mut tokens, mut pending) = (Vec::new(), vec![node]);
    while let Some(node) = pending.pop() {
        if is_token(node) {
            tokens.push(node);
        } else {
            pending.extend(children(node).into_iter().rev());
        }
    }
    tokens
}
