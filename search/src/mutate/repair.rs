//! A run that ended early tells what its program lacks, though no branch does.

use super::Mutation;
use crate::archive::Ending;
use crate::catalog::{Origin, library};
use crate::program::{Action, Argument, Program, Step};
use crate::values::{closed, pick};
use throwline_core::literal::Literal;

impl Mutation<'_, '_> {
    pub(super) fn repair(&mut self, program: &Program, ending: Ending) -> Option<Program> {
        match ending {
            Ending::NullDereference => self.without_a_null(program),
            Ending::Unsupported => self.with_modifiable_copy(program),
            Ending::AtThrow(_) | Ending::OtherFailure if self.builder.chance(30) => self.with_closed_text(program),
            _ => None,
        }
    }

    /// The smallest text that gets a parser to some place breaks off there. The checks that follow need all of it.
    fn with_closed_text(&mut self, program: &Program) -> Option<Program> {
        let mut changed = Vec::new();
        for (at, position, literal) in program.literals() {
            if let Literal::Text(text) = literal
                && let Some(whole) = closed(text.trim_end_matches([',', ' ']))
            {
                changed.push((at, position, Literal::Text(whole.into())));
            }
        }
        let (at, position, whole) = pick(&changed, self.builder.rng)?;
        Some(program.with(*at, *position, Argument::Literal(whole.clone())))
    }

    fn without_a_null(&mut self, program: &Program) -> Option<Program> {
        let nulls: Vec<_> = program.literals().filter(|(.., literal)| **literal == Literal::Null).collect();
        let (at, position, _) = *pick(&nulls, self.builder.rng)?;
        let input = program.steps[at].input(position, self.builder.catalog);
        let (changed, at, value) = self.before(program, at, |builder| builder.present(&input))?;
        Some(changed.with(at, position, value))
    }

    /// One of the JDK's fixed lists, sets or maps is passed on as a copy that can be changed.
    fn with_modifiable_copy(&mut self, program: &Program) -> Option<Program> {
        let catalog = self.builder.catalog;
        let mut copies = Vec::new();
        for (at, step) in program.steps.iter().enumerate() {
            let is_of_jdk =
                step.member().is_some_and(|id| catalog.class(catalog.member(id).owner).origin == Origin::Jdk);
            for (kind, key) in library::MODIFIABLE_COPIES {
                if is_of_jdk && *catalog.class(step.static_type(catalog)).name == **kind {
                    copies.push((at, catalog.member_named(key)?));
                }
            }
        }
        let (at, constructor) = *pick(&copies, self.builder.rng)?;
        let made = Some(catalog.member(constructor).result);
        let copy = Step { action: Action::Use(constructor), arguments: vec![Argument::Result(at)], made };
        let mut changed = program.with_steps_at(at + 1, vec![copy]);
        for step in &mut changed.steps[at + 2..] {
            *step = step.renumbered(|old| if old == at { at + 1 } else { old });
        }
        Some(changed)
    }
}
