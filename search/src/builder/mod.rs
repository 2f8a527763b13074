//! Makes a value of any type: a literal, an object that is at hand, one that is known to work, or a
//! new one from a constructor, factory, builder, constant or stub.

mod maps;
mod objects;
mod reflection;

use crate::catalog::{
    BYTES, CHARS, CLASS, Catalog, ClassId, Input, Member, MemberId, OBJECT, Origin, STRING, Scope, VOID, library,
};
use crate::goal::Goal;
use crate::mocks::{Role, complete_future};
use crate::pool::Pool;
use crate::program::{Action, Argument, Program, Step};
use crate::types::{Bindings, Ty};
use crate::values::{chance, ordinary, pick};
use fastrand::Rng;
use throwline_analysis::words::words_of;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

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
    /// Those that the program has literals of.
    named_classes: Vec<ClassId>,
}

const NULL: Argument = Argument::Literal(Literal::Null);

impl<'a> Builder<'a> {
    pub fn new(catalog: &'a Catalog, pool: &'a Pool, goal: &'a Goal, rng: &'a mut Rng) -> Self {
        Self {
            catalog,
            pool,
            goal,
            rng,
            steps: Vec::new(),
            scope: goal.home.clone(),
            depth: 0,
            named_classes: Vec::new(),
        }
    }

    /// Takes over the place where `program` has to stand, if it needs one.
    pub fn settle_in(&mut self, program: &Program) {
        self.scope =
            Some(program.scope(self.catalog)).filter(|scope| *scope != Scope::Anywhere).unwrap_or(self.scope.clone());
        for (.., literal) in program.literals() {
            if let Literal::Class(name) = literal {
                self.named_classes.extend(self.catalog.class_named(name));
            }
        }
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
        self.call_with(id, Bindings::new(), given)
    }

    fn call_with(
        &mut self,
        id: MemberId,
        mut bindings: Bindings,
        given: &mut dyn FnMut(&mut Self, usize) -> Option<Argument>,
    ) -> Option<Argument> {
        let member = self.catalog.member(id);
        let mut arguments = Vec::with_capacity(member.inputs.len());
        for (position, declared) in member.inputs.iter().enumerate() {
            let bound = self.bound_input(member, position, &bindings);
            let input = bound.as_ref().unwrap_or(declared);
            // The JDK is not under test, so it gets the values that suit it.
            let is_of_jdk = self.catalog.class(member.owner).origin == Origin::Jdk;
            let names_a_file = is_of_jdk && input.class == STRING && self.is_file(member.result);
            let example = match pick(self.pool.examples(id, position), self.rng) {
                Some(example) if names_a_file || self.chance(if is_of_jdk { 95 } else { 45 }) => Some(example),
                _ => None,
            };
            arguments.push(match (given(self, position), example) {
                (Some(argument), _) => argument,
                (None, _) if position == 0 && member.has_receiver() => self.object(input)?,
                (None, Some(example)) => {
                    if let Literal::Class(name) = example {
                        self.named_classes.extend(self.catalog.class_named(name));
                    }
                    Argument::Literal(example.clone())
                }
                // A `null` among the elements would only get in the way.
                (None, None) if is_of_jdk && !bindings.is_empty() => self.present(input).unwrap_or(NULL),
                (None, None) => self.value(input),
            });
            if position == 0 && member.has_receiver() && !member.input_types[0].is_plain() {
                bindings.extend(self.bindings_of(&arguments[0], member.owner));
            }
        }
        Some(self.push(Action::Use(id), arguments))
    }

    /// A member's input with its type variables filled in, if that tells more than its declaration.
    fn bound_input(&self, member: &Member, position: usize, bindings: &Bindings) -> Option<Input> {
        if bindings.is_empty() {
            return None;
        }
        let (declared, bound) = (&member.inputs[position], member.input_types[position].as_input(bindings));
        let is_narrower = self.catalog.is_a(bound.class, declared.class);
        if is_narrower { Some(Input { name: declared.name.clone(), ..bound }) } else { None }
    }

    /// What the variables of `owner` stand for in a receiver.
    fn bindings_of(&self, receiver: &Argument, owner: ClassId) -> Bindings {
        let Some(step) = receiver.step().map(|at| &self.steps[at]) else { return Bindings::new() };
        let declared = step.member().map(|id| self.catalog.member(id).result_type.clone());
        let mut bindings = Bindings::new();
        for ty in declared.into_iter().chain(step.made.map(Ty::plain)) {
            bindings.extend(self.catalog.bindings_of_receiver(&ty, owner));
        }
        bindings.retain(|(_, input)| input.class != OBJECT);
        bindings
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
            return Some(Argument::Literal(self.number(ty)));
        }
        let is_literal = [STRING, BYTES, CHARS, CLASS].contains(&input.class);
        // The path of a temporary file would do for an address or a password, but mislead.
        let is_path =
            |steps: &[Step], given: &Argument| given.step().is_some_and(|at| steps[at].is(library::FILE_PATH, catalog));
        if let Some(at_hand) = self.at_hand(input.class)
            && (names_a_file(input) || !is_path(&self.steps, &at_hand))
            && self.chance(if is_literal { 25 } else { 40 })
        {
            return Some(at_hand);
        }
        if catalog.is_future(input.class) && self.chance(70) {
            return complete_future(self, input);
        }
        if !self.goal.clues.map_keys.is_empty() && self.takes_text_keys(input) && self.chance(50) {
            return self.map_with_wanted_keys(input);
        }
        let is_narrower = |class: &&ClassId| **class != input.class && catalog.is_a(**class, input.class);
        if (input.class == OBJECT || catalog.is_exception(input.class))
            && let Some(tested) = pick(&self.goal.clues.tested_classes, self.rng).filter(is_narrower)
            && self.chance(35)
            && let Some(value) = self.present(&Input::of(*tested))
        {
            return Some(value);
        }
        Some(Argument::Literal(match input.class {
            STRING if names_a_file(input) && self.chance(50) => {
                return self.call(catalog.member_named(library::FILE_PATH)?, &mut |_, _| None);
            }
            STRING if let Some(text) = self.date_or_time(input) => text,
            // A parameter's name often tells its format.
            STRING if !input.name.is_empty() && self.chance(12) => {
                Literal::Text(ordinary::texts(&input.name)[self.rng.usize(..2)].as_str().into())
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
            _ => {
                let object = self.reflected_member(input.class).or_else(|| self.collaborator(input));
                return object.or_else(|| self.new_object(input));
            }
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

    /// An array of the input's class. An `Object[]` holds what the input's type argument says.
    pub fn array(&mut self, input: &Input, length: usize) -> Argument {
        let element = self.catalog.class(input.class).element.unwrap_or(OBJECT);
        let element = match input.arguments.first() {
            Some(argument) if self.catalog.is_a(argument.class, element) => argument.clone(),
            _ => Input::of(element),
        };
        self.depth += 1;
        let elements =
            (0..length).map(|_| self.value(&Input { name: input.name.clone(), ..element.clone() })).collect();
        self.depth -= 1;
        self.push(Action::Array(input.class), elements)
    }

    /// Often one that the program has used, since two ids that have to be equal seldom are by chance.
    fn number(&mut self, ty: &Type) -> Literal {
        let mut earlier = Vec::new();
        for argument in self.steps.iter().flat_map(|step| &step.arguments) {
            if let Argument::Literal(literal @ Literal::Primitive(own, _)) = argument
                && own == ty
                && *ty != Type::Boolean
            {
                earlier.push(literal);
            }
        }
        match pick(&earlier, self.rng) {
            Some(literal) if chance(self.rng, 25) => (*literal).clone(),
            _ => self.goal.dictionary.primitive(ty, self.rng),
        }
    }

    /// For a text whose name says that it is a date or a time, most often one of that kind which the code's patterns take.
    fn date_or_time(&mut self, input: &Input) -> Option<Literal> {
        let texts = &self.goal.clues.valid_texts;
        let words = if texts.is_empty() { Vec::new() } else { words_of(&input.name) };
        let has = |wanted: &str| words.iter().any(|word| word == wanted);
        let kind = (has("date"), has("time"));
        let fitting: Vec<_> =
            texts.iter().filter(|text| (text.contains("01"), text.contains("12:00")) == kind).collect();
        if kind == (false, false) || fitting.is_empty() || self.chance(20) {
            return None;
        }
        Some(Literal::Text((*pick(&fitting, self.rng)?).clone()))
    }

    fn text(&mut self) -> Literal {
        if let Some(valid) = pick(&self.goal.clues.valid_texts, self.rng)
            && self.chance(40)
        {
            return Literal::Text(valid.clone());
        }
        if !self.named_classes.is_empty()
            && self.chance(25)
            && let Some(name) = self.field_name()
        {
            return name;
        }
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
        let bound = input.arguments.first().map_or(OBJECT, |argument| argument.class);
        let mut drawn: Vec<ClassId> = (0..40).filter_map(|_| pick(&self.pool.classes, self.rng)).copied().collect();
        if let Some(named) = pick(&self.goal.clues.literal_classes, self.rng)
            && self.chance(25)
        {
            drawn.insert(0, *named);
        }
        let fits =
            |class: &ClassId| self.catalog.is_a(*class, bound) && self.scope.allows(&self.catalog.class(*class).scope);
        let id = drawn.into_iter().find(fits).unwrap_or(bound);
        self.named_classes.push(id);
        let class = self.catalog.class(id);
        self.scope = self.scope.and(&class.scope);
        Some(Literal::Class(class.name.clone()))
    }
}

fn names_a_file(input: &Input) -> bool {
    let name = input.name.to_lowercase();
    ["path", "file", "dir", "directory", "folder"].iter().any(|word| name.ends_with(word))
}
