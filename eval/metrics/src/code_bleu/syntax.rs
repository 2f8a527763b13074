//! Syntax trees, and the share of the reference's subtrees that the candidate has too.

use super::comments::without_comments;
use super::parser::{children, parse};
use crate::limits::Budget;
use std::collections::HashSet;
use throwline_core::Result;
use tree_sitter::Tree;

pub struct Parsed {
    pub line: String,
    pub tree: Tree,
}

impl Parsed {
    /// exLong joins the words before it removes comments, so a `//` comment takes the rest of the method with it.
    pub fn new(words: &[&str]) -> Result<Self> {
        let line = without_comments(&words.join(" "));
        let tree = parse(&line)?;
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
