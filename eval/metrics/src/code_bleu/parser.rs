//! Parses any text as Java in bounded time.

use crate::limits::{MAX_NESTING, refused};
use std::cell::Cell;
use std::ops::ControlFlow;
use throwline_core::{Error, Result};
use tree_sitter::{Node, ParseOptions, Parser, Tree};

/// Each `<` may start a comparison or type arguments. Giving up on many takes quadratic time, with no way to stop it.
const MAX_ANGLE_BRACKETS: usize = 4_000;
/// Error recovery can be quadratic in the parser, which reports once in a hundred operations, and in the lexer, which
/// reads to the end for each unclosed `/*`. So both reports and reads count.
const MAX_CALLBACKS: usize = 4_000;
const BYTES_PER_READ: usize = 256;

/// The tree is no deeper than [`MAX_NESTING`], so it is safe to walk by recursion.
pub fn parse(text: &str) -> Result<Tree> {
    if text.matches('<').count() > MAX_ANGLE_BRACKETS {
        return Err(refused(&format!("has more than {MAX_ANGLE_BRACKETS} `<` signs")));
    }
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_java::LANGUAGE.into())
        .map_err(|cause| Error::Environment(format!("cannot load the Java grammar: {cause}; reinstall throwline")))?;

    let callbacks = Cell::new(0);
    let mut read = |at: usize, _| {
        callbacks.update(|count| count + 1);
        text.as_bytes().get(at..text.ceil_char_boundary(at + BYTES_PER_READ)).unwrap_or_default()
    };
    let mut on_report = |_: &_| {
        callbacks.update(|count| count + 1);
        if callbacks.get() > MAX_CALLBACKS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let tree = parser
        .parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut on_report)))
        .ok_or_else(|| refused("has too many syntax errors to be parsed"))?;
    if is_too_deep(&tree) {
        return Err(refused(&format!("is nested more than {MAX_NESTING} levels deep")));
    }
    Ok(tree)
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

fn is_too_deep(tree: &Tree) -> bool {
    let mut level = vec![tree.root_node()];
    for _ in 0..=MAX_NESTING {
        level = level.into_iter().flat_map(children).collect();
    }
    !level.is_empty()
}
