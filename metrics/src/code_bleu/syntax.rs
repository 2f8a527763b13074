//! Syntax trees, and the share of the reference's subtrees that the candidate has too.

use super::comments::without_comments;
use crate::limits::{Budget, MAX_NESTING, refused};
use std::collections::HashSet;
use std::ops::ControlFlow;
use throwline_core::{Error, Result};
use tree_sitter::{Node, ParseOptions, Parser, Tree};

/// A tree no deeper than [`MAX_NESTING`], so it is safe to walk by recursion.
pub struct Parsed {
    pub line: String,
    pub tree: Tree,
}

impl Parsed {
    /// exLong joins the words before it removes comments, so a `//` comment takes the rest of the method with it.
    pub fn new(words: &[&str]) -> Result<Self> {
        let line = without_comments(&words.join(" "));
        let tree = parse(line.as_bytes())?;
        let mut level = vec![tree.root_node()];
        for _ in 0..=MAX_NESTING {
            level = level.into_iter().flat_map(children).collect();
        }
        if !level.is_empty() {
            return Err(refused(&format!("is nested more than {MAX_NESTING} levels deep")));
        }
        Ok(Self { line, tree })
    }

    /// The root and every node with children, as S-expressions: kinds and fields, but no names, values or operators.
    fn subtrees(&self) -> Result<Vec<String>> {
        let (mut subtrees, mut budget) = (Vec::new(), Budget::default());
        let mut pending = vec![self.tree.root_node()];
        while let Some(node) = pending.pop() {
            budget.spend(node.descendant_count())?;
            subtrees.push(node.to_sexp());
            pending.extend(children(node).into_iter().filter(|child| child.child_count() > 0));
        }
        Ok(subtrees)
    }
}

/// Unlike an n-gram, one subtree of the candidate can match many of the reference.
pub fn syntax_match(reference: &Parsed, candidate: &Parsed) -> Result<f64> {
    let sought = reference.subtrees()?;
    let present: HashSet<String> = candidate.subtrees()?.into_iter().collect();
    Ok(sought.iter().filter(|subtree| present.contains(*subtree)).count() as f64 / sought.len() as f64)
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

fn parse(text: &[u8]) -> Result<Tree> {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_java::LANGUAGE.into())
        .map_err(|cause| Error::Environment(format!("cannot load the Java grammar: {cause}; reinstall throwline")))?;
    // Error recovery can take quadratic time. The parser reports once in a hundred operations.
    let mut reports = 0..5_000;
    let mut on_report = |_: &_| reports.next().map_or(ControlFlow::Break(()), |_| ControlFlow::Continue(()));
    let options = ParseOptions::new().progress_callback(&mut on_report);
    parser
        .parse_with_options(&mut |at, _| text.get(at..).unwrap_or_default(), None, Some(options))
        .ok_or_else(|| refused("has too many syntax errors to be parsed"))
}
