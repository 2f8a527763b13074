//! When a builder takes a mock or a field of the test's class, and not a new real object.

use crate::builder::Builder;
use crate::catalog::{Catalog, ClassId, Input, MemberId, OBJECT};
use crate::program::{Action, Argument, Program};
use crate::values::pick;

impl Builder<'_> {
    /// The object that a test class sets up, more often than not if there is one.
    pub fn subject_in_fixture(&mut self, input: &Input) -> Option<Argument> {
        let mut fields = self.catalog.subjects_in_fixtures(input.class);
        if fields.is_empty() {
            return None;
        }
        // A test class need not lie in the package of the class that it tests.
        let so_far = Program { steps: self.steps.clone() }.scope(self.catalog);
        fields.retain(|(fixture, _)| so_far.allows(&self.catalog.member(*fixture).scope));
        if fields.is_empty() || self.depth > 0 || !self.chance(65) {
            return None;
        }
        let (fixture, field) = *pick(&fields, self.rng)?;
        Some(self.fixture_field(fixture, field))
    }

    /// Reads a field of the test's own object, unless a step does so already.
    pub fn fixture_field(&mut self, fixture: MemberId, field: MemberId) -> Argument {
        self.scope = self.catalog.member(fixture).scope.clone();
        let mut once = |member: MemberId, arguments: Vec<Argument>| match self
            .steps
            .iter()
            .position(|step| step.member() == Some(member))
        {
            Some(known) => Argument::Result(known),
            None => self.push(Action::Use(member), arguments),
        };
        let test = once(fixture, Vec::new());
        once(field, vec![test])
    }

    /// A field of the test class in which the program stands, or a new mock; or `None`, for a real object.
    pub fn collaborator(&mut self, input: &Input) -> Option<Argument> {
        let catalog = self.catalog;
        let fits = |(fixture, field): &&(MemberId, MemberId)| {
            let is_set_up = self.steps.iter().any(|step| step.member() == Some(*fixture));
            is_set_up && input.class != OBJECT && catalog.is_a(catalog.member(*field).result, input.class)
        };
        let fields: Vec<(MemberId, MemberId)> = catalog.mocks.fixture_fields.iter().filter(fits).copied().collect();
        let helpers: Vec<(MemberId, MemberId)> = catalog.mocks.helpers.iter().filter(fits).copied().collect();
        if !fields.is_empty() && self.chance(50) {
            let (fixture, field) = *pick(&fields, self.rng)?;
            return Some(self.fixture_field(fixture, field));
        }
        if let Some((fixture, helper)) = pick(&helpers, self.rng).copied()
            && self.depth < 2
            && self.chance(60)
        {
            return self.call_helper(fixture, helper);
        }
        let maker = catalog.mocks.maker_of(input.class).filter(|maker| self.can_use(*maker))?;
        let is_under_test = self
            .goal
            .class
            .is_some_and(|class| catalog.is_a(class, input.class) && !is_interface(catalog, input.class));
        // What an object is made with is likelier to be a collaborator than what a method is given.
        if is_under_test || !self.chance(if self.depth > 0 { 85 } else { 40 }) {
            return None;
        }
        self.scope = self.scope.and(&catalog.member(maker).scope);
        Some(self.push(Action::Use(maker), Vec::new()))
    }

    fn call_helper(&mut self, fixture: MemberId, helper: MemberId) -> Option<Argument> {
        let test = Argument::Result(self.steps.iter().position(|step| step.member() == Some(fixture))?);
        self.depth += 1;
        let made = if self.catalog.member(helper).has_receiver() {
            self.call_on(helper, &test)
        } else {
            self.call(helper, &mut |_, _| None)
        };
        self.depth -= 1;
        made
    }

    /// Fills the fields that a container or a database would.
    pub fn inject(&mut self, object: &Argument, class: ClassId) {
        let catalog = self.catalog;
        for injection in catalog.mocks.injections.iter().filter(|id| catalog.is_a(class, catalog.member(**id).owner)) {
            let field = catalog.member(*injection);
            // Some throws need an entity that is not yet stored, and most parameters of a plugin are optional.
            let is_parameter =
                field.info.annotations.is_empty() && catalog.mocks.maker_of(field.inputs[1].class).is_none();
            if (is_parameter || field.info.annotations.iter().any(|annotation| annotation == "Id")) && self.chance(30) {
                continue;
            }
            if let Some(value) = self.present(&field.inputs[1]) {
                self.push(Action::Use(*injection), vec![object.clone(), value]);
            }
        }
    }
}

fn is_interface(catalog: &Catalog, class: ClassId) -> bool {
    catalog.class(class).info.as_ref().is_some_and(|info| info.is_interface)
}
