//! Makes a value of any type: a literal, an object that is at hand, one that is known to work, or a
//! new one from a constructor, factory, builder, constant or stub.

use crate::catalog::{
    BYTES, CHARS, CLASS, Catalog, ClassId, Input, Kind, MemberId, OBJECT, Origin, STRING, Scope, VOID, library,
};
use crate::goal::Goal;
use crate::mocks::Role;
use crate::pool::Pool;
use crate::program::{Action, Argument, Program, Step};
use crate::values::{chance, pick, pick_weighted};
use fastrand::Rng;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// How deeply constructors nest.
const MAX_DEPTH: usize = 4;
/// Of a type's many makers, so many are weighed for one choice.
const MAKERS_WEIGHED: usize = 24;

pub struct Builder<'a> {
    pub catalog: &'a Catalog,
    pub pool: &'a Pool,
    pub goal: &'a Goal,
    pub rng: &'a mut Rng,
    pub steps: Vec<Step>,
    /// Where the test will stand, as far as that is settled.
    pub scope: Scope,
    /// How many objects are being made around the next value.
    pub depth: usize,
}

const NULL: Argument = Argument::Literal(Literal::Null);

impl<'a> Builder<'a> {
    pub fn new(catalog: &'a Catalog, pool: &'a Pool, goal: &'a Goal, rng: &'a mut Rng) -> Self {
        Self { catalog, pool, goal, rng, steps: Vec::new(), scope: goal.home.clone(), depth: 0 }
    }

    /// Takes over the place where `program` has to stand, if it needs one.
    pub fn settle_in(&mut self, program: &Program) {
        self.scope =
            Some(program.scope(self.catalog)).filter(|scope| *scope != Scope::Anywhere).unwrap_or(self.scope.clone());
    }

    pub fn chance(&mut self, percent: u32) -> bool {
        chance(self.rng, percent)
    }

    pub fn can_use(&self, member: MemberId) -> bool {
        self.scope.allows(&self.catalog.member(member).scope)
    }

    pub fn push(&mut self, action: Action, arguments: Vec<Argument>) -> Argument {
        let mut step = Step { action, arguments, made: None };
        step.made = Some(step.static_type(self.catalog))
            .filter(|class| *class != VOID && *step.role(self.catalog) != Role::Fixture);
        self.steps.push(step);
        Argument::Result(self.steps.len() - 1)
    }

    /// Adds a whole program, and gives its last result.
    pub fn append(&mut self, program: &Program) -> Argument {
        let offset = self.steps.len();
        self.steps.extend(program.steps.iter().map(|step| step.renumbered(|old| old + offset)));
        self.steps.len().checked_sub(1).map_or(NULL, Argument::Result)
    }

    /// Calls `id`. `given` supplies the arguments that are not left to chance.
    pub fn call(
        &mut self,
        id: MemberId,
        given: &mut dyn FnMut(&mut Self, usize) -> Option<Argument>,
    ) -> Option<Argument> {
        let member = self.catalog.member(id);
        let mut arguments = Vec::with_capacity(member.inputs.len());
        for (position, input) in member.inputs.iter().enumerate() {
            // The JDK is not under test, so it gets the values that suit it.
            let is_of_jdk = self.catalog.class(member.owner).origin == Origin::Jdk;
            let names_a_file = is_of_jdk && input.class == STRING && self.is_file(member.result);
            let example = match pick(self.pool.examples(id, position), self.rng) {
                Some(example) if names_a_file || self.chance(if is_of_jdk { 90 } else { 45 }) => Some(example),
                _ => None,
            };
            arguments.push(match (given(self, position), example) {
                (Some(argument), _) => argument,
                (None, _) if position == 0 && member.has_receiver() => self.object(input)?,
                (None, Some(example)) => Argument::Literal(example.clone()),
                (None, None) => self.value(input),
            });
        }
        Some(self.push(Action::Use(id), arguments))
    }

    fn is_file(&self, class: ClassId) -> bool {
        &*self.catalog.class(class).name == "java.io.File"
    }

    pub fn call_on(&mut self, id: MemberId, receiver: &Argument) -> Option<Argument> {
        self.call(id, &mut |_, position| if position == 0 { Some(receiver.clone()) } else { None })
    }

    pub fn value(&mut self, input: &Input) -> Argument {
        let is_primitive = self.catalog.class(input.class).is_primitive;
        if !is_primitive && self.chance(if self.depth == 0 { 8 } else { 3 }) {
            return NULL;
        }
        self.present(input).unwrap_or(NULL)
    }

    /// A value other than `null`.
    pub fn present(&mut self, input: &Input) -> Option<Argument> {
        let (catalog, dictionary) = (self.catalog, &self.goal.dictionary);
        if let Some(ty) = &catalog.class(input.class).primitive {
            return Some(Argument::Literal(dictionary.primitive(ty, self.rng)));
        }
        let is_literal = [STRING, BYTES, CHARS, CLASS].contains(&input.class);
        if let Some(at_hand) = self.at_hand(input.class)
            && self.chance(if is_literal { 25 } else { 40 })
        {
            return Some(at_hand);
        }
        Some(Argument::Literal(match input.class {
            STRING if names_a_file(input) && self.chance(50) => {
                return self.call(catalog.member_named(library::FILE_PATH)?, &mut |_, _| None);
            }
            STRING => self.text(),
            CHARS => Literal::Chars(dictionary.text(self.rng)),
            BYTES => {
                let data = match pick(&self.pool.data, self.rng) {
                    Some(found) if self.chance(25) => Some(found),
                    _ => None,
                };
                Literal::Bytes(data.cloned().unwrap_or_else(|| dictionary.bytes(self.rng)))
            }
            CLASS => self.class_literal(input)?,
            class if catalog.class(class).element.is_some() => {
                let length = [0, 1, 1, 1, 2, 2, 3][self.rng.usize(..7)];
                return Some(self.array(input, length));
            }
            class if catalog.is_a(STRING, class) && self.chance(if class == OBJECT { 30 } else { 80 }) => self.text(),
            class
                if catalog.is_a(catalog.class_named("int")?, class)
                    && self.chance(if class == OBJECT { 25 } else { 70 }) =>
            {
                dictionary.primitive(pick(&[Type::Int, Type::Int, Type::Long, Type::Double], self.rng)?, self.rng)
            }
            // Such as `java.lang.reflect.Type`.
            class if class != OBJECT && catalog.is_a(CLASS, class) && self.chance(75) => {
                self.class_literal(&Input::of(CLASS))?
            }
            _ => return self.collaborator(input).or_else(|| self.new_object(input)),
        }))
    }

    /// A value that a method can be called on.
    pub fn object(&mut self, input: &Input) -> Option<Argument> {
        let at_hand = self.at_hand(input.class);
        let is_real = |object: &Argument| object.step().is_some_and(|at| !self.steps[at].role(self.catalog).is_mock());
        match at_hand.filter(is_real) {
            Some(at_hand) if self.chance(75) => Some(at_hand),
            _ => self.subject_in_fixture(input).or_else(|| self.new_object(input)),
        }
    }

    pub fn at_hand(&mut self, wanted: ClassId) -> Option<Argument> {
        let fits = |at: &usize| {
            let made = self.steps[*at].made;
            made.is_some_and(|made| self.catalog.is_a(made, wanted) && self.catalog.class(made).primitive.is_none())
        };
        let found: Vec<usize> = (0..self.steps.len()).filter(fits).collect();
        pick(&found, self.rng).copied().map(Argument::Result)
    }

    pub fn new_object(&mut self, input: &Input) -> Option<Argument> {
        // A known collection has elements of who knows what type.
        let has_elements = !input.arguments.is_empty() && self.catalog.class(input.class).origin == Origin::Jdk;
        let prefers_known = !has_elements && self.chance(if self.depth == 0 { 55 } else { 80 });
        if prefers_known {
            self.known(input).or_else(|| self.made(input))
        } else {
            self.made(input).or_else(|| self.known(input))
        }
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
        let is_generic = self.catalog.class(maker.owner).origin == Origin::Jdk && !input.arguments.is_empty();
        self.depth += 1;
        // The JDK's factories take the elements in the order of the type's arguments.
        let made = self.call(id, &mut |builder, position| {
            if !is_generic {
                return None;
            }
            let own = maker.inputs.get(position)?;
            match own.class {
                // A stub takes its answer, whose type comes last, as in `Function<String, IOException>`.
                OBJECT if maker.stub.is_some() => builder.present(&Input::of(*input.arguments.last()?)),
                OBJECT => builder.present(&Input::of(*input.arguments.get(position)?)),
                _ => builder.present(&Input { arguments: input.arguments.clone(), ..own.clone() }),
            }
        });
        if let Some(object) = made.as_ref().filter(|_| maker.kind == Kind::Constructor && self.depth <= 2) {
            self.inject(object, maker.owner);
        }
        if let Some(object) = made.as_ref()
            && self.depth <= 2
            && self.chance(25)
        {
            self.change(object);
        }
        self.depth -= 1;
        made
    }

    fn weight(&self, id: MemberId, wanted: &Input) -> f32 {
        let (catalog, maker) = (self.catalog, self.catalog.member(id));
        let is_object = |input: &&Input| catalog.class(input.class).primitive.is_none() && input.class != STRING;
        let objects = maker.inputs.iter().filter(is_object).count();
        if !self.can_use(id) || self.depth > MAX_DEPTH || (objects > 0 && self.depth == MAX_DEPTH) {
            return 0.0;
        }
        let is_from_jdk = |class: ClassId| catalog.class(class).origin == Origin::Jdk;
        let base = match maker.kind {
            _ if maker.stub.is_some() && !maker.inputs.is_empty() && self.supplies_exception(wanted) => 12.0,
            _ if maker.stub.is_some() && self.goal.wants_failure => 6.0,
            _ if maker.stub.is_some() => 1.0,
            _ if is_from_jdk(wanted.class)
                && wanted.class != OBJECT
                && !is_from_jdk(maker.owner)
                && maker.kind != Kind::Constructor =>
            {
                0.05
            }
            Kind::Constructor => 4.0,
            _ if !maker.has_receiver() => 3.0,
            _ if catalog.is_a(maker.owner, wanted.class) => 0.3,
            _ => 1.0,
        };
        base / (1 + objects * self.depth.max(1)) as f32 * if maker.info.is_deprecated { 0.2 } else { 1.0 }
    }

    /// Whether this is a type such as `Supplier<? extends IOException>`.
    fn supplies_exception(&self, input: &Input) -> bool {
        match (input.arguments.last(), self.catalog.class_named("java.lang.Throwable")) {
            (Some(supplied), Some(throwable)) => self.catalog.is_a(*supplied, throwable),
            _ => false,
        }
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

    /// An array of the input's class. An `Object[]` holds what the input's type argument says.
    pub fn array(&mut self, input: &Input, length: usize) -> Argument {
        let element = self.catalog.class(input.class).element.unwrap_or(OBJECT);
        let element = if element == OBJECT { input.arguments.first().copied().unwrap_or(element) } else { element };
        self.depth += 1;
        let elements =
            (0..length).map(|_| self.value(&Input { name: input.name.clone(), ..Input::of(element) })).collect();
        self.depth -= 1;
        self.push(Action::Array(input.class), elements)
    }

    fn text(&mut self) -> Literal {
        // A name that is used twice is often what a check looks for.
        let earlier = self.steps.iter().flat_map(|step| &step.arguments).filter_map(|argument| match argument {
            Argument::Literal(Literal::Text(text)) => Some(text),
            _ => None,
        });
        let earlier: Vec<_> = earlier.collect();
        let text = match self.rng.u32(..10) {
            0 | 1 => pick(&earlier, self.rng).copied(),
            2 | 3 => pick(&self.pool.texts, self.rng),
            _ => None,
        };
        Literal::Text(text.cloned().unwrap_or_else(|| self.goal.dictionary.text(self.rng)))
    }

    fn class_literal(&mut self, input: &Input) -> Option<Literal> {
        let bound = input.arguments.first().copied().unwrap_or(OBJECT);
        let fits =
            |class: &ClassId| self.catalog.is_a(*class, bound) && self.scope.allows(&self.catalog.class(*class).scope);
        let drawn: Vec<ClassId> = (0..40).filter_map(|_| pick(&self.pool.classes, self.rng)).copied().collect();
        let class = self.catalog.class(drawn.into_iter().find(fits).unwrap_or(bound));
        self.scope = self.scope.and(&class.scope);
        Some(Literal::Class(class.name.clone()))
    }
}

fn names_a_file(input: &Input) -> bool {
    let name = input.name.to_lowercase();
    ["path", "file", "dir", "directory", "folder"].iter().any(|word| name.ends_with(word))
}
