//! A program that builds its own object from mocks, written for a class whose `@InjectMocks` field holds one. The class
//! gains the `@Mock` fields that it lacks, as its author would add them.

use super::{Renderer, Value};
use crate::catalog::{ClassId, Kind, Member};
use crate::mocks::{Role, has_any};
use crate::program::Argument;
use throwline_core::literal::Literal;

impl<'a> Renderer<'a> {
    /// Does nothing unless the last call is on an object that Mockito could have made for `test_class`.
    pub(super) fn use_injected_subject(&mut self, test_class: &str) -> Option<()> {
        let (catalog, steps) = (self.catalog, &self.program.steps);
        self.program.last_receiver(catalog)?;
        let subject = steps.last()?.needs().next()?;
        let constructor = catalog.member(steps[subject].member()?);
        let fields = self.fields_of(catalog.class_named(test_class)?);
        let injected = fields
            .iter()
            .find(|field| field.result == constructor.owner && has_any(&field.info.annotations, &["InjectMocks"]))?;
        if constructor.kind != Kind::Constructor || constructor.has_receiver() || constructor.inputs.is_empty() {
            return None;
        }
        let is_injectable = |argument: &Argument| match argument {
            // A lambda that does nothing only stands in for the `null` that Mockito passes.
            Argument::Result(at) if steps[*at].member().is_some_and(|id| catalog.member(id).stub.is_some()) => {
                !steps[*at].is_failing_stub(catalog) && self.program.uses(*at).len() == 1
            }
            Argument::Result(at) => steps[*at].role(catalog).is_mock(),
            Argument::Literal(literal) => *literal == Literal::Null,
        };
        // Mockito picks a constructor's arguments by their class alone.
        let is_alone = |class: ClassId| constructor.inputs.iter().filter(|input| input.class == class).count() == 1;
        if !steps[subject].arguments.iter().all(is_injectable)
            || !constructor.inputs.iter().all(|input| is_alone(input.class))
        {
            return None;
        }

        self.sketch.variables.extend(fields.iter().map(|field| field.name.clone()));
        for (position, argument) in steps[subject].arguments.iter().enumerate() {
            let Some(mock) =
                argument.step().filter(|at| !matches!(steps[*at].role(catalog), Role::FixtureField { .. }))
            else {
                continue;
            };
            let input = &constructor.inputs[position];
            let is_needed = self.program.uses(mock).len() > 1 || self.calls.iter().any(|call| call.is_on_step(mock));
            let name = match fields.iter().find(|field| field.role.is_mock() && field.result == input.class) {
                Some(field) => field.name.clone(),
                None if is_needed => {
                    self.declare_annotated_mock(input, &constructor.info.parameters[position].declared)
                }
                None => String::new(),
            };
            self.in_fields.insert(mock, Value { text: name, class: input.class, adapts: false });
        }
        self.in_fields.insert(subject, Value { text: injected.name.clone(), class: constructor.owner, adapts: false });
        Some(())
    }

    fn fields_of(&self, test_class: ClassId) -> Vec<&'a Member> {
        let catalog = self.catalog;
        let fields = catalog.mocks.fixture_fields.iter().map(|(_, field)| catalog.member(*field));
        fields.filter(|field| field.owner == test_class).collect()
    }
}
