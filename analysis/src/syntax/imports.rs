//! Import declarations, and where new ones go.

use super::file::header_range;
use super::layout::end_of_line;
use super::source::Insertion;
use super::tree::{Node, last_segment};
use std::collections::BTreeSet;
use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Import {
    /// `a.b.C`, `a.b.C.member` or `a.b.*`.
    pub path: String,
    pub is_static: bool,
}

impl fmt::Display for Import {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "import {}{};", if self.is_static { "static " } else { "" }, self.path)
    }
}

impl Import {
    pub fn of_type(class: &str) -> Self {
        Self { path: class.to_owned(), is_static: false }
    }

    /// `None` for any other node, and for `import module`.
    pub(super) fn read(node: Node) -> Option<Import> {
        if node.kind() != "import_declaration" {
            return None;
        }
        let has_keyword = |keyword: &str| node.children().iter().any(|child| child.kind() == keyword);
        let parts: Vec<String> = node.parts().into_iter().map(Node::compact_text).collect();
        (!has_keyword("module")).then(|| Import { path: parts.join("."), is_static: has_keyword("static") })
    }

    /// The last segment: a simple name or `*`.
    pub fn name(&self) -> &str {
        last_segment(&self.path)
    }

    /// The package or class that is imported from.
    pub fn owner(&self) -> &str {
        self.path.rsplit_once('.').map_or("", |(owner, _)| owner)
    }

    pub fn is_wildcard(&self) -> bool {
        self.name() == "*"
    }
}

/// The insertions, with line feeds, that add `new` to the file `root` in sorted places.
pub fn insertions(root: Node, new: &BTreeSet<Import>) -> Vec<Insertion> {
    let nodes = root.children();
    let existing: Vec<(usize, Import)> =
        nodes.iter().enumerate().filter_map(|(index, node)| Some((index, Import::read(*node)?))).collect();
    let after = |index: usize, text: String| (end_of_line(&nodes, index).0, format!("\n{text}"));
    let before = |index: usize, text: String| (nodes[index].range().start, format!("{text}\n"));

    let mut insertions = Vec::new();
    for is_static in [true, false] {
        let added: Vec<&Import> = new.iter().filter(|import| import.is_static == is_static).collect();
        let peers: Vec<&(usize, Import)> = existing.iter().filter(|(_, old)| old.is_static == is_static).collect();
        if !peers.is_empty() {
            insertions.extend(added.into_iter().filter_map(|import| {
                let (index, neighbour) = neighbour(import, &peers)?;
                Some(if neighbour < import {
                    after(*index, import.to_string())
                } else {
                    before(*index, import.to_string())
                })
            }));
        } else if !added.is_empty() {
            let block = added.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
            let preamble = nodes.iter().rposition(|n| matches!(n.kind(), "package_declaration" | "import_declaration"));
            let header = header_range(root);
            insertions.push(match (existing.first(), preamble) {
                (Some((first, _)), _) if is_static => before(*first, block + "\n"),
                (_, Some(last)) => after(last, format!("\n{block}")),
                _ if header.is_empty() => (header.end, block + "\n\n"),
                _ => (header.end, format!("\n\n{block}")),
            });
        }
    }
    insertions
}

/// The import that `new` goes next to. Files order their groups in many ways, but sort within a group.
fn neighbour<'a>(new: &Import, peers: &[&'a (usize, Import)]) -> Option<&'a (usize, Import)> {
    let shared = |old: &Import| old.path.split('.').zip(new.path.split('.')).take_while(|(a, b)| a == b).count();
    let most = peers.iter().map(|(_, old)| shared(old)).max()?;
    let group = peers.iter().copied().filter(|(_, old)| shared(old) == most);
    let predecessor = group.clone().filter(|(_, old)| old < new).max_by_key(|(_, old)| old);
    predecessor.or(group.min_by_key(|(_, old)| old))
}
