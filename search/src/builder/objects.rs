//! Makes an object in a way that is known to work or in a new one, and sets what the throw depends on.

use super::Builder;
use crate::catalog::{ClassId, Input, Kind, MemberId, OBJECT, Origin, STRING, VOID};
use crate::program::{Action, Argument};
use crate::values::{pick, pick_weighted};
use throwline_analysis::words::capitalized;

/// How deeply constructors nest.
const MAX_DEPTH: usize = 4;
/// Of a type's many makers, so many are weighed for one choice.
const MAKERS_WEIGHED: usize = 24;
/// So many setters are called on one new object.
const MAX_SETTERS: usize = 8;

impl Builder<'_> {
    pub fn new_object(&mut self, input: &Input) -> Option<Argument> {
        if let Some((factory, build)) = self.catalog.library_builders.get(&input.class).copied()
            && self.depth < MAX_DEPTH
            && self.chance(60)
        {
            return self.built_by_library(factory, build);
        }
        // A known collection has elements of who knows what type.
        let has_elements = !input.arguments.is_empty() && self.catalog.class(input.class).origin == Origin::Jdk;
        let prefers_known = !has_elements && self.chance(if self.depth == 0 { 55 } else { 80 });
        if prefers_known {
            self.known(input).or_else(|| self.made(input))
        } else {
            self.made(input).or_else(|| self.known(input))
        }
    }

    /// The builder gets most of the properties that the code on the way reads.
    fn built_by_library(&mut self, factory: MemberId, build: MemberId) -> Option<Argument> {
        let (catalog, goal) = (self.catalog, self.goal);
        let mut builder = self.push(Action::Use(factory), Vec::new());
        let mut setters = self.setters_of(catalog.member(factory).result);
        // Of a setter's overloads, one is enough.
        self.rng.shuffle(&mut setters);
        self.depth += 1;
        for property in &goal.clues.properties {
            let names = [property.clone(), format!("set{}", capitalized(property))];
            let setter = setters.iter().find(|id| names.contains(&catalog.member(**id).name));
            if let Some(setter) = setter.filter(|id| catalog.member(**id).result == catalog.member(factory).result)
                && self.chance(75)
            {
                builder = self.call_on(*setter, &builder).unwrap_or(builder);
            }
        }
        self.depth -= 1;
        self.call_on(build, &builder)
    }

    fn known(&mut self, input: &Input) -> Option<Argument> {
        let classes = self.pool.subclasses(input.class, self.catalog);
        for _ in 0..3 {
            let makers = self.pool.makers(*pick(&classes, self.rng)?);
            let recipe = if self.rng.bool() { makers.first() } else { pick(makers, self.rng) }?;
            let scope = recipe.scope(self.catalog);
            if self.scope.allows(&scope) {
                self.scope = self.scope.and(&scope);
                return Some(self.append(recipe));
            }
        }
        None
    }

    fn made(&mut self, input: &Input) -> Option<Argument> {
        let makers = self.catalog.makers(input.class);
        let weighed: Vec<MemberId> = if makers.len() <= MAKERS_WEIGHED {
            makers.to_vec()
        } else {
            (0..MAKERS_WEIGHED).map(|_| makers[self.rng.usize(..makers.len())]).collect()
        };
        let weights: Vec<(MemberId, f32)> = weighed.into_iter().map(|id| (id, self.weight(id, input))).collect();
        let id = pick_weighted(&weights, self.rng, |(_, weight)| *weight)?.0;
        let maker = self.catalog.member(id);
        self.scope = self.scope.and(&maker.scope);
        let bindings = self.catalog.bindings_to_make(id, input).unwrap_or_default();
        self.depth += 1;
        let made = self.call_with(id, bindings, &mut |builder, position| {
            // A stub takes its answer, whose type comes last, as in `Function<String, IOException>`.
            if maker.stub.is_some() && maker.inputs[position].class == OBJECT && maker.source.is_none() {
                return builder.present(input.arguments.last()?);
            }
            None
        });
        let made = made.map(|object| self.set_up(object, maker.result));
        self.depth -= 1;
        made
    }

    /// Gives the object, or the last link in a chain of setters that each return it.
    fn set_up(&mut self, mut object: Argument, class: ClassId) -> Argument {
        if self.depth <= 3 && self.catalog.class(class).origin == Origin::Main {
            if self.chance(60) {
                object = self.fill(object, class);
            }
            self.inject(&object, class);
        }
        // A bean of the tests is data for code that reflects, so no getter on the way tells which property matters.
        while self.depth <= 2 && self.catalog.class(class).origin == Origin::Fixture && self.chance(45) {
            let Some(setter) = pick(&self.setters_of(class), self.rng).copied() else { break };
            self.call_on(setter, &object);
        }
        if self.depth <= 2 && self.chance(25) {
            self.change(&object);
        }
        object
    }

    /// Calls most of the setters whose values are read on the way. A bean without them ends a run early, with a `null`.
    fn fill(&mut self, mut object: Argument, class: ClassId) -> Argument {
        let (catalog, goal) = (self.catalog, self.goal);
        let mut setters = self.setters_of(class);
        setters.retain(|id| goal.setters.contains(id));
        self.rng.shuffle(&mut setters);
        setters.truncate(MAX_SETTERS);
        setters.sort();
        for setter in setters {
            if self.chance(80)
                && let Some(result) = self.call_on(setter, &object)
                && catalog.member(setter).result == class
            {
                object = result;
            }
        }
        object
    }

    fn setters_of(&self, class: ClassId) -> Vec<MemberId> {
        let mut setters = self.catalog.calls_on(class).to_vec();
        setters.retain(|id| {
            let member = self.catalog.member(*id);
            let is_chained = member.result == member.owner;
            let is_setter = member.inputs.len() == 2 && (is_chained || member.name.starts_with("set"));
            is_setter && member.kind == Kind::Method && self.can_use(*id)
        });
        setters
    }

    fn weight(&self, id: MemberId, wanted: &Input) -> f32 {
        let (catalog, maker) = (self.catalog, self.catalog.member(id));
        let is_object = |input: &&Input| catalog.class(input.class).primitive.is_none() && input.class != STRING;
        let objects = maker.inputs.iter().filter(is_object).count();
        if !self.can_use(id) || self.depth > MAX_DEPTH || (objects > 0 && self.depth == MAX_DEPTH) {
            return 0.0;
        }
        if catalog.bindings_to_make(id, wanted).is_none() {
            return 0.0;
        }
        let thrown = catalog.stubs.get(&id).and_then(|stub| stub.thrown);
        if thrown.is_some_and(|class| self.goal.caught.iter().all(|caught| caught != class)) {
            return 0.0;
        }
        let is_from_jdk = |class: ClassId| catalog.class(class).origin == Origin::Jdk;
        let base = match maker.kind {
            _ if maker.stub.is_some() && !maker.inputs.is_empty() && self.supplies_exception(wanted) => 12.0,
            _ if maker.stub.is_some() && self.goal.wants_failure => 6.0,
            // A concrete class is extended only to make it fail.
            _ if maker.stub.is_some()
                && catalog.class(maker.result).info.as_ref().is_some_and(|info| !info.is_abstract) =>
            {
                0.0
            }
            _ if maker.stub.is_some() => 1.0,
            _ if is_from_jdk(wanted.class)
                && wanted.class != OBJECT
                && !is_from_jdk(maker.owner)
                && maker.kind != Kind::Constructor =>
            {
                0.05
            }
            Kind::Constructor => 4.0,
            // A person would not ask a mapper or a service for what `new` gives.
            _ if maker.has_receiver() && maker.name != "build" && catalog.plain_constructor(wanted.class).is_some() => {
                0.05
            }
            // A builder's setters are called as it is made.
            _ if maker.name == "build" && maker.has_receiver() => 4.0,
            _ if maker.result == maker.owner && maker.has_receiver() => 0.3,
            _ if !maker.has_receiver() => 3.0,
            _ if catalog.is_a(maker.owner, wanted.class) => 0.3,
            _ => 1.0,
        };
        base / (1 + objects * self.depth.max(1)) as f32 * if maker.info.is_deprecated { 0.2 } else { 1.0 }
    }

    /// Whether this is a type such as `Supplier<? extends IOException>`.
    fn supplies_exception(&self, input: &Input) -> bool {
        input.arguments.last().is_some_and(|supplied| self.catalog.is_exception(supplied.class))
    }

    /// Calls a method on an object, most likely one that sets what the throw depends on.
    pub fn change(&mut self, object: &Argument) -> Option<Argument> {
        let calls = self.catalog.calls_on(self.steps[object.step()?].made?);
        let (catalog, goal, scope) = (self.catalog, self.goal, &self.scope);
        let weight = |id: &MemberId| match catalog.member(*id) {
            member if !scope.allows(&member.scope) => 0.0,
            _ if goal.setters.contains(id) => 10.0,
            // A test that sets a field directly can make states that the class never would.
            member if member.kind == Kind::Write => 0.0,
            member if member.kind == Kind::Read => 0.3,
            member if member.result == VOID || member.inputs.len() > 1 => 2.0,
            member if member.result == STRING || catalog.class(member.result).is_primitive => 0.7,
            _ => 1.5,
        };
        let id = *pick_weighted(&calls, self.rng, weight)?;
        self.call_on(id, object)
    }
}
