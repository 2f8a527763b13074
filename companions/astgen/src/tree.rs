//! Java syntax trees, and spaces of them.
//!
//! A node is a production, written as Java with numbered holes, and the trees that fill the holes. So any syntax that javac
//! knows can be generated. A hole gains no parentheses: write them where precedence needs them.
//!
//! ```
//! use throwline_astgen::tree::{any, node};
//!
//! let reference = any(&["f", "this.f"]);
//! let statement = node("$0 = $0 $1 1;", [reference, any(&["+", "*"])]);
//! assert_eq!(statement.size(), 4);
//! assert_eq!(statement.get(3).unwrap().to_string(), "this.f = this.f * 1;");
//! ```

use crate::space::Space;
use std::fmt;
use std::rc::Rc;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tree {
    production: &'static str,
    children: Rc<[Tree]>,
}

pub type Trees = Space<Tree>;

/// One leaf.
pub fn just(code: &'static str) -> Trees {
    any(&[code])
}

/// Each of these leaves.
pub fn any(codes: &[&'static str]) -> Trees {
    Space::of(codes.iter().map(|production| Tree { production, children: [].into() }))
}

/// A node for each combination of `children`. `$0` to `$9` stand for them, as often as they occur.
pub fn node(production: &'static str, children: impl IntoIterator<Item = Trees>) -> Trees {
    let add =
        |lists: Space<Vec<Tree>>, child: Trees| lists.product(child).map(|(list, last)| [list, vec![last]].concat());
    let lists = children.into_iter().fold(Space::literal(Vec::new()), add);
    lists.map(move |children| Tree { production, children: children.into() })
}

/// [`node`] for each of the productions. A child that one does not use adds nothing to its size.
pub fn nodes<const N: usize>(productions: &[&'static str], children: [Trees; N]) -> Trees {
    Space::chain_all(productions.iter().map(|production| {
        let used = |(at, child): (usize, &Trees)| {
            if production.contains(&format!("${at}")) { child.clone() } else { just("") }
        };
        node(production, children.iter().enumerate().map(used))
    }))
}

impl fmt::Display for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut pieces = self.production.split('$');
        f.write_str(pieces.next().unwrap_or_default())?;
        for piece in pieces {
            match piece.get(..1).and_then(|digit| self.children.get(digit.parse::<usize>().ok()?)) {
                Some(child) => write!(f, "{child}{}", &piece[1..])?,
                None => write!(f, "${piece}")?,
            }
        }
        Ok(())
    }
}
