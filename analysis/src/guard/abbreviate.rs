//! Spells out a repeated opaque value once, and then calls it by its variable's name.
//!
//! ```java
//! (line = in.readLine()) != null && line.startsWith("#")
//! ```
//!
//! Printing `in.readLine()` twice would also suggest two calls.

use std::collections::{HashMap, HashSet};
use throwline_core::term::{Kind, Opaque, Term};

/// A value that is no call keeps its spelling unless a name saves this many characters.
const MIN_SAVING: usize = 10;

/// The variable that first held each opaque value.
pub type Names = HashMap<Term, String>;

pub fn abbreviated(condition: &Term, names: &Names) -> String {
    let mut writer = Writer { names, uses: HashMap::new(), taken: HashSet::new(), given: HashMap::new() };
    writer.count(condition);
    writer.rewrite(condition).to_string()
}

struct Writer<'a> {
    names: &'a Names,
    uses: HashMap<&'a Term, usize>,
    taken: HashSet<String>,
    given: HashMap<Term, String>,
}

impl<'a> Writer<'a> {
    fn count(&mut self, term: &'a Term) {
        if let Kind::Opaque(_, Opaque::Named(name) | Opaque::Allocated { name: Some(name), .. }) = term.kind() {
            self.taken.insert(name.clone());
            return;
        }
        if self.names.get(term).is_some_and(|name| is_worth_naming(term, name)) {
            let uses = self.uses.entry(term).or_default();
            *uses += 1;
            if *uses > 1 {
                return;
            }
        }
        for part in term.kind().parts() {
            self.count(part);
        }
    }

    fn rewrite(&mut self, term: &Term) -> Term {
        let shown = |about| Term::new(term.ty().clone(), Kind::Opaque(0, about));
        if let Some(name) = self.given.get(term) {
            return shown(Opaque::Named(name.clone()));
        } else if matches!(term.kind(), Kind::Opaque(_, Opaque::Allocated { name: Some(_), .. })) {
            return term.clone();
        }
        let spelt = term.map_parts(|part| self.rewrite(part));
        let mut name = match self.names.get(term) {
            Some(name) if self.uses.get(term) > Some(&1) => name.clone(),
            _ => return spelt,
        };
        while !self.taken.insert(name.clone()) {
            name.push('2');
        }
        self.given.insert(term.clone(), name.clone());
        shown(Opaque::Assigned(name, spelt))
    }
}

fn is_worth_naming(term: &Term, name: &str) -> bool {
    let is_call =
        matches!(term.kind(), Kind::Opaque(_, Opaque::Evaluated(call)) if matches!(call.kind(), Kind::Call { .. }));
    is_call
        || matches!(term.kind(), Kind::Opaque(_, Opaque::ElementOf(_)))
        || term.to_string().len() >= name.len() + MIN_SAVING
}
