//! How a project orders and separates its groups of imports, learnt from its test files.

use crate::syntax::Import;
use crate::syntax::tree::Node;
use std::collections::{BTreeMap, BTreeSet};

/// Whether they are static, and their first segment, such as `java`. An empty segment stands for any.
pub type Group = (bool, String);

pub fn group_of(import: &Import) -> Group {
    (import.is_static, import.path.split('.').next().unwrap_or_default().to_owned())
}

pub fn is_gap_between(earlier: Node, later: Node) -> bool {
    later.line() > earlier.line() + 1
}

#[derive(Debug, Default)]
pub struct ImportOrder {
    /// In how many files one group comes before another: with no blank line between them, and with one.
    pairs: BTreeMap<[Group; 2], [usize; 2]>,
}

impl ImportOrder {
    pub fn learn(&mut self, root: Node) {
        let (mut block, mut last, mut blocks) = (0, None, Vec::new());
        for (node, import) in root.parts().into_iter().filter_map(|node| Some((node, Import::read(node)?))) {
            block += usize::from(last.replace(node).is_some_and(|last| is_gap_between(last, node)));
            let group = group_of(&import);
            if blocks.iter().all(|(seen, _)| *seen != group) {
                blocks.push((group, block));
            }
        }
        let mut seen = BTreeSet::new();
        for (at, (first, first_block)) in blocks.iter().enumerate() {
            for (second, second_block) in &blocks[at + 1..] {
                let is_apart = first_block != second_block;
                seen.extend([([first.clone(), second.clone()], is_apart), ([any(first), any(second)], is_apart)]);
            }
        }
        for (pair, is_apart) in seen {
            self.pairs.entry(pair).or_default()[usize::from(is_apart)] += 1;
        }
    }

    /// The counts with `a` first and with `b` first; for groups that no file has both of, those of their kinds.
    fn counts(&self, a: &Group, b: &Group) -> [[usize; 2]; 2] {
        let both = |a: &Group, b: &Group| {
            [[a, b], [b, a]].map(|pair| self.pairs.get(&pair.map(Clone::clone)).copied().unwrap_or_default())
        };
        Some(both(a, b)).filter(|counts| *counts != [[0; 2]; 2]).unwrap_or_else(|| both(&any(a), &any(b)))
    }

    /// Where the files do not tell, static imports come first and the rest by the alphabet.
    pub fn precedes(&self, a: &Group, b: &Group) -> bool {
        let [before, after] = self.counts(a, b).map(|[joined, apart]| joined + apart);
        if before == after || a == b { (!a.0, &a.1) < (!b.0, &b.1) } else { before > after }
    }

    pub fn separates(&self, a: &Group, b: &Group) -> bool {
        let [before, after] = self.counts(a, b);
        let (joined, apart) = (before[0] + after[0], before[1] + after[1]);
        a != b && if joined == apart { a.0 != b.0 } else { apart > joined }
    }
}

fn any(group: &Group) -> Group {
    (group.0, String::new())
}
