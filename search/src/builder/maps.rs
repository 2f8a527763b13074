//! A map that stands for a request or for settings is of use only with the keys that the code asks it for.

use super::Builder;
use crate::catalog::{Input, OBJECT, STRING, library};
use crate::program::{Action, Argument};
use throwline_core::literal::Literal;

const MAX_KEYS: usize = 8;

impl Builder<'_> {
    pub(super) fn takes_text_keys(&self, input: &Input) -> bool {
        ["java.util.HashMap", "java.util.Map"].contains(&&*self.catalog.class(input.class).name)
            && input.arguments.first().is_none_or(|key| [OBJECT, STRING].contains(&key.class))
            && self.depth <= 2
    }

    /// Now and then a key is left out, since that may be what the throw is about.
    pub(super) fn map_with_wanted_keys(&mut self, input: &Input) -> Option<Argument> {
        let (catalog, goal) = (self.catalog, self.goal);
        let put = catalog.member_named(library::PUT)?;
        let map = self.push(Action::Use(catalog.member_named(library::NEW_MAP)?), Vec::new());
        let values = input.arguments.get(1).cloned().unwrap_or(Input::of(OBJECT));
        self.depth += 1;
        for key in goal.clues.map_keys.iter().take(MAX_KEYS) {
            if self.chance(85)
                && let Some(value) = self.present(&Input { name: key.clone(), ..values.clone() })
            {
                self.push(Action::Use(put), vec![map.clone(), Argument::Literal(Literal::Text(key.clone())), value]);
            }
        }
        self.depth -= 1;
        Some(map)
    }
}
