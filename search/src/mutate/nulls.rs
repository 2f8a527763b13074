//! A new value is seldom `null` deep in an object, where checks of keys and elements look for one.

use super::Mutation;
use crate::catalog::library;
use crate::program::{Action, Argument, Program, Step};
use crate::values::pick;
use throwline_core::literal::Literal;

/// Each kind of container, with a factory that takes `null`. Many others refuse it.
const HOLDING_NULL: [(&str, &str); 3] = [
    ("java.util.Map", "java.util.Collections#singletonMap(java.lang.Object,java.lang.Object)"),
    ("java.util.Set", "java.util.Collections#singleton(java.lang.Object)"),
    ("java.util.List", library::SINGLETON_LIST),
];

impl Mutation<'_, '_> {
    pub(super) fn pass_null(&mut self, program: &Program) -> Option<Program> {
        let (catalog, at) = (self.builder.catalog, self.builder.rng.usize(..program.steps.len()));
        let mut changed = program.clone();
        if let Some(tolerant) = self.made_by_tolerant_factory(&program.steps[at]) {
            changed.steps[at] = tolerant;
        }
        let step = &changed.steps[at];
        let mut positions: Vec<usize> = (usize::from(step.has_receiver(catalog))..step.arguments.len()).collect();
        positions.retain(|position| !catalog.class(step.input(*position, catalog).class).is_primitive);
        let position = *pick(&positions, self.builder.rng)?;
        Some(changed.with(at, position, Argument::Literal(Literal::Null)).without_orphans(program))
    }

    /// For a step that makes a container from its first elements.
    fn made_by_tolerant_factory(&self, step: &Step) -> Option<Step> {
        let catalog = self.builder.catalog;
        let is_made =
            |kind: &str| catalog.class_named(kind).zip(step.made).is_some_and(|(kind, made)| catalog.is_a(made, kind));
        let (_, key) = HOLDING_NULL.iter().find(|(kind, _)| is_made(kind) && !step.has_receiver(catalog))?;
        let factory = catalog.member_named(key)?;
        let arguments = step.arguments.get(..catalog.member(factory).inputs.len())?.to_vec();
        Some(Step { action: Action::Use(factory), arguments, made: Some(catalog.member(factory).result) })
    }
}
