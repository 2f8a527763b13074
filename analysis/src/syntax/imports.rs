//! Import declarations, and where new ones go.

use super::editing::import_order::{Group, ImportOrder, group_of, is_gap_between};
use super::editing::layout::{Style, end_of_line};
use super::file::header_range;
use super::source::Insertion;
use super::tree::{Node, last_segment};
use std::collections::{BTreeMap, BTreeSet};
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
    pub fn of_method(class: &str, method: &str) -> Self {
        Self { path: format!("{class}.{method}"), is_static: true }
    }

    pub fn read(node: Node) -> Option<Import> {
        if node.kind() != "import_declaration" {
            return None;
        }
        let has_keyword = |keyword: &str| node.children().iter().any(|child| child.kind() == keyword);
        let parts: Vec<String> = node.parts().into_iter().map(Node::compact_text).collect();
        if !has_keyword("module") {
            Some(Import { path: parts.join("."), is_static: has_keyword("static") })
        } else {
            None
        }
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
pub fn insertions(root: Node, style: &Style, new: &BTreeSet<Import>) -> Vec<Insertion> {
    let nodes = root.children();
    let existing: Vec<(usize, Import)> =
        nodes.iter().enumerate().filter_map(|(index, node)| Some((index, Import::read(*node)?))).collect();
    let after = |index: usize, text: String| (end_of_line(&nodes, index).0, format!("\n{text}"));
    let before = |index: usize, text: String| (nodes[index].range().start, format!("{text}\n"));

    let mut own = ImportOrder::default();
    own.learn(root);
    let order = style.imports.as_deref().unwrap_or(&own);

    let mut beside_peers = Vec::new();
    // Imports of a group that the file lacks, by the number of existing imports that they follow.
    let mut blocks: BTreeMap<usize, Vec<&Import>> = BTreeMap::new();
    for import in new {
        let group = group_of(import);
        let peers: Vec<&(usize, Import)> = existing.iter().filter(|(_, old)| group_of(old) == group).collect();
        let follows = |old: &Import| order.precedes(&group, &group_of(old));
        match neighbour(import, &peers) {
            Some((index, old)) if old < import => beside_peers.push(after(*index, import.to_string())),
            Some((index, _)) => beside_peers.push(before(*index, import.to_string())),
            None => {
                let block = blocks.entry(existing.iter().take_while(|(_, old)| !follows(old)).count()).or_default();
                let after_own = block.iter().rposition(|other| group_of(other) == group).map(|last| last + 1);
                let at = after_own.unwrap_or_else(|| block.iter().take_while(|other| !follows(other)).count());
                block.insert(at, import);
            }
        }
    }

    let gap = |a: &Group, b: &Group| if order.separates(a, b) { "\n" } else { "" };
    // At one offset, insertions keep this order.
    let (mut leading, mut trailing) = (Vec::new(), Vec::new());
    for (at, block) in blocks {
        let groups: Vec<Group> = block.iter().map(|import| group_of(import)).collect();
        let line = |at: usize| format!("{}{}", gap(&groups[at.saturating_sub(1)], &groups[at]), block[at]);
        let text = (0..block.len()).map(line).collect::<Vec<_>>().join("\n");
        let (previous, next) = (existing[..at].last(), existing.get(at));
        let above = previous.map_or("", |(_, old)| gap(&group_of(old), &groups[0]));
        let below = next.map_or("", |(_, old)| gap(&groups[groups.len() - 1], &group_of(old)));
        let has_gap = previous.zip(next).is_some_and(|(a, b)| is_gap_between(nodes[a.0], nodes[b.0]));
        let preamble = nodes.iter().rposition(|n| matches!(n.kind(), "package_declaration" | "import_declaration"));
        let header = header_range(root);
        match (previous, next, preamble) {
            (_, Some((next, _)), _) if previous.is_none() || (has_gap && !above.is_empty()) => {
                leading.push(before(*next, text + below))
            }
            (Some((previous, _)), ..) => {
                trailing.push(after(*previous, format!("{above}{text}{}", if has_gap { "" } else { below })))
            }
            (.., Some(last)) => trailing.push(after(last, format!("\n{text}"))),
            _ if header.is_empty() => leading.push((header.end, text + "\n\n")),
            _ => trailing.push((header.end, format!("\n\n{text}"))),
        }
    }
    [leading, beside_peers, trailing].concat()
}

/// The import that `new` goes next to. Files order their groups in many ways, but sort within a group.
fn neighbour<'a>(new: &Import, peers: &[&'a (usize, Import)]) -> Option<&'a (usize, Import)> {
    let shared = |old: &Import| old.path.split('.').zip(new.path.split('.')).take_while(|(a, b)| a == b).count();
    let most = peers.iter().map(|(_, old)| shared(old)).max()?;
    let group = peers.iter().copied().filter(|(_, old)| shared(old) == most);
    let predecessor = group.clone().filter(|(_, old)| old < new).max_by_key(|(_, old)| old);
    predecessor.or(group.min_by_key(|(_, old)| old))
}

#[cfg(test)]
mod tests {
    use crate::syntax::{Import, SourceText, TestFile};

    fn file(imports: &str) -> TestFile {
        let text = format!("package p;\n\n{imports}\n\nclass T {{\n}}\n");
        TestFile::parse(SourceText::decode(text.into_bytes(), "UTF-8").unwrap(), "T").unwrap()
    }

    #[test]
    fn a_group_that_a_file_lacks_goes_where_the_suite_has_it() {
        let lines = ["static org.A.check", "java.io.File", "org.junit.Test", "com.acme.Cart"];
        let imports = lines.map(|line| Import { path: line.replace("static ", ""), is_static: line.contains(' ') });
        let [statics, java, org, com] = imports.each_ref().map(Import::to_string);
        for layout in [
            format!("{statics}\n\n{java}\n\n{org}\n\n{com}"),
            format!("{statics}\n\n{com}\n{java}\n{org}"),
            format!("{com}\n{org}\n\n{java}\n\n{statics}"),
        ] {
            let mut files = [&layout, &org, &java, &statics].map(|imports| file(imports));
            TestFile::share_import_order(&mut files.each_mut());
            let new = TestFile::new_class("p", "T", "UTF-8", Some(&files[1]), false).unwrap();
            for start in files.iter().chain([&new]) {
                let at_once = start.with_test("@Test void a() { check(new File(), new Cart()); }", &imports).unwrap();
                let first = start.with_test("@Test void a() { check(); }", &imports).unwrap().file;
                let second = first.with_test("@Test void b() { new File(); }", &imports).unwrap().file;
                for edited in [at_once, second.with_test("@Test void c() { new Cart(); }", &imports).unwrap()] {
                    let text = edited.file.source().text();
                    assert!(text.starts_with(&format!("package p;\n\n{layout}\n\nclass")), "{layout}\nbut\n{text}");
                }
            }
        }
    }
}
