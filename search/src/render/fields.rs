//! The object under test and its mocks as fields of a new test class, which all its tests then share.

use super::{Renderer, Value};
use crate::catalog::{Input, Kind, Member, MemberId};
use crate::mocks::Role;
use crate::program::Step;
use throwline_core::report::TestField;

/// How the module's other test classes make their mocks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FieldStyle {
    /// `@Mock` and `@InjectMocks`, under Mockito's extension.
    Annotated,
    /// `mock(...)` and `new`, in the fields' initialisers.
    Initialised,
}

/// Which fields a test may add to its class.
#[derive(Debug, Clone, Copy)]
pub enum NewFields<'a> {
    /// The class is new, and gets the object under test and its mocks.
    All(FieldStyle),
    /// This class exists. It may gain the mocks that its object under test lacks.
    MissingMocks(&'a str),
}

/// A collaborator of the object under test.
struct Collaborator<'a> {
    input: &'a Input,
    declared: &'a str,
    /// The steps that make it and that inject it, if the program has them.
    mock: Option<usize>,
    injection: Option<usize>,
}

impl<'a> Renderer<'a> {
    /// Does nothing unless the last call is on an object that is made from mocks alone.
    pub(super) fn declare_fields(&mut self, style: FieldStyle) -> Option<()> {
        let (catalog, steps) = (self.catalog, &self.program.steps);
        self.program.last_receiver(catalog)?;
        let subject = steps.last()?.needs().next()?;
        let constructor = catalog.member(steps[subject].member()?);
        if constructor.kind != Kind::Constructor || constructor.has_receiver() || self.is_generic(constructor.owner) {
            return None;
        }
        let collaborators = match (constructor.inputs.is_empty(), style) {
            (false, _) => self.given_to_constructor(&steps[subject], constructor)?,
            (true, FieldStyle::Annotated) => self.injected_into(subject, constructor),
            (true, FieldStyle::Initialised) => return None,
        };
        if collaborators.is_empty() {
            return None;
        }

        // `@InjectMocks` fills a constructor by type, and of two mocks that fit it takes either.
        let has_rival = |one: &Collaborator| {
            collaborators.iter().filter(|other| catalog.is_a(other.input.class, one.input.class)).count() > 1
        };
        let is_ambiguous = !constructor.inputs.is_empty() && collaborators.iter().any(has_rival);
        let style = if is_ambiguous { FieldStyle::Initialised } else { style };

        let mut names = Vec::new();
        for Collaborator { input, declared, mock, injection } in collaborators {
            let name = match style {
                FieldStyle::Annotated => self.declare_annotated_mock(input, declared),
                FieldStyle::Initialised => self.declare_initialised_mock(input, declared),
            };
            self.in_fields.extend(mock.map(|at| (at, Value { text: name.clone(), class: input.class, adapts: false })));
            self.in_fields
                .extend(injection.map(|at| (at, Value { text: String::new(), class: input.class, adapts: false })));
            names.push(name);
        }

        let name = self.names.variable(&Input::of(constructor.owner), &mut self.sketch.variables);
        let type_name = self.names.of(constructor.owner);
        let source = match style {
            FieldStyle::Annotated => {
                let extend_with = self.names.top_level("org.junit.jupiter.api.extension.ExtendWith");
                let extension = self.names.top_level("org.mockito.junit.jupiter.MockitoExtension");
                self.sketch.class_set_up.annotation = Some(format!("@{extend_with}({extension}.class)"));
                format!("@{}\nprivate {type_name} {name};", self.names.top_level("org.mockito.InjectMocks"))
            }
            FieldStyle::Initialised => {
                let gap = if names.len() > 1 { "\n        " } else { " " };
                format!("private final {type_name} {name} ={gap}new {type_name}({});", names.join(", "))
            }
        };
        self.sketch.class_set_up.fields.push(TestField { name: name.clone(), source });
        self.in_fields.insert(subject, Value { text: name, class: constructor.owner, adapts: false });
        Some(())
    }

    /// Gives the new field's name. `declared` is its type.
    pub(super) fn declare_annotated_mock(&mut self, input: &Input, declared: &str) -> String {
        let name = self.names.variable(input, &mut self.sketch.variables);
        let source =
            format!("@{}\nprivate {} {name};", self.names.top_level("org.mockito.Mock"), self.names.form(declared));
        self.sketch.class_set_up.fields.push(TestField { name: name.clone(), source });
        name
    }

    fn declare_initialised_mock(&mut self, input: &Input, declared: &str) -> String {
        let name = self.names.variable(input, &mut self.sketch.variables);
        let source = format!("private final {} {name} = {};", self.names.form(declared), self.new_mock(input.class));
        self.sketch.class_set_up.fields.push(TestField { name: name.clone(), source });
        name
    }

    /// `None` unless each argument is a mock of its own.
    fn given_to_constructor(&self, step: &Step, constructor: &'a Member) -> Option<Vec<Collaborator<'a>>> {
        let mut collaborators: Vec<Collaborator> = Vec::new();
        for ((argument, input), used) in
            step.arguments.iter().zip(&constructor.inputs).zip(&constructor.info.parameters)
        {
            let mock = argument.step().filter(|at| self.is_mock_of(*at, input))?;
            if collaborators.iter().any(|other| other.mock == Some(mock)) {
                return None;
            }
            collaborators.push(Collaborator { input, declared: &used.declared, mock: Some(mock), injection: None });
        }
        Some(collaborators)
    }

    /// Every injected field that can hold a mock, so that each test of the class declares the same ones.
    fn injected_into(&self, subject: usize, constructor: &Member) -> Vec<Collaborator<'a>> {
        let (catalog, steps) = (self.catalog, &self.program.steps);
        let sets =
            |at: usize, field: MemberId| steps[at].member() == Some(field) && steps[at].needs().next() == Some(subject);
        let mut collaborators = Vec::new();
        for id in &catalog.mocks.injections {
            let (field, input) = (catalog.member(*id), &catalog.member(*id).inputs[1]);
            if catalog.is_a(constructor.owner, field.owner) && catalog.mocks.maker_of(input.class).is_some() {
                let gives_mock =
                    |at: &usize| steps[*at].arguments[1].step().is_some_and(|mock| self.is_mock_of(mock, input));
                let injection = (0..steps.len()).find(|at| sets(*at, *id)).filter(gives_mock);
                let mock = injection.and_then(|at| steps[at].arguments[1].step());
                collaborators.push(Collaborator {
                    input,
                    declared: &field.info.parameters[0].declared,
                    mock,
                    injection,
                });
            }
        }
        collaborators
    }

    fn is_mock_of(&self, at: usize, input: &Input) -> bool {
        let step = &self.program.steps[at];
        *step.role(self.catalog) == Role::Mock && step.static_type(self.catalog) == input.class
    }
}
