//! A straight line of calls. It ends at the first one that throws, and that call is the one under
//! a test's assertion.

use crate::catalog::{BYTES, Catalog, ClassId, Input, Kind, MemberId, OBJECT, Origin, STRING, Scope, library};

use crate::mocks::Role;
use crate::samples::Sample;
use std::fmt::Write;
use throwline_core::index::MethodId;
use throwline_core::literal::Literal;

/// A call with more inputs is hard to read.
const USUAL_INPUTS: usize = 5;
/// Of several objects that are made from nothing, a reader expects one of these.
const USUAL_EMPTY_OBJECTS: [&str; 4] =
    ["java.lang.Object", "java.util.ArrayList", "java.util.HashMap", "java.util.HashSet"];
/// A test has to declare it, so a class that the project's tests have is cheaper.
const SIZE_OF_SAMPLE: usize = 6;
/// A test can spell these out. One that it asks some object of the project for is a riddle.
const PLAIN_VALUES: [&str; 6] =
    ["java.io.File", "java.math.", "java.nio.file.Path", "java.sql.Date", "java.time.", "java.util.Date"];
/// More than the size of any program that spells its inputs out.
const COST_OF_HIDDEN_INPUTS: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Use(MemberId),
    /// An array of this class, with the arguments as its elements.
    Array(ClassId),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Argument {
    /// That of an earlier step.
    Result(usize),
    Literal(Literal),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub action: Action,
    pub arguments: Vec<Argument>,
    /// The class of its result when it last ran, else its static type. `None` if there was no result.
    pub made: Option<ClassId>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Program {
    pub steps: Vec<Step>,
}

impl Argument {
    /// As [`Program::encode`] writes it.
    pub fn from_token(token: &str) -> Option<Self> {
        match token.strip_prefix('r') {
            Some(number) => number.parse().ok().map(Self::Result),
            None => Literal::from_token(token).map(Self::Literal),
        }
    }

    pub fn step(&self) -> Option<usize> {
        if let Self::Result(step) = self { Some(*step) } else { None }
    }
}

impl Step {
    /// A use of `member` that has not run yet.
    pub fn of(member: MemberId, arguments: Vec<Argument>) -> Self {
        Self { action: Action::Use(member), arguments, made: None }
    }

    pub fn member(&self) -> Option<MemberId> {
        if let Action::Use(member) = self.action { Some(member) } else { None }
    }

    pub fn needs(&self) -> impl Iterator<Item = usize> {
        self.arguments.iter().filter_map(Argument::step)
    }

    pub fn input(&self, position: usize, catalog: &Catalog) -> Input {
        match self.action {
            Action::Use(member) => catalog.member(member).inputs[position].clone(),
            Action::Array(class) => Input::of(catalog.class(class).element.unwrap_or(OBJECT)),
        }
    }

    pub fn static_type(&self, catalog: &Catalog) -> ClassId {
        match self.action {
            Action::Use(member) => catalog.member(member).result,
            Action::Array(class) => class,
        }
    }

    pub fn role<'a>(&self, catalog: &'a Catalog) -> &'a Role {
        self.member().map_or(&Role::Plain, |member| &catalog.member(member).role)
    }

    pub fn has_receiver(&self, catalog: &Catalog) -> bool {
        self.member().is_some_and(|member| catalog.member(member).has_receiver())
    }

    /// Whether it uses the member with this key.
    pub fn is(&self, key: &str, catalog: &Catalog) -> bool {
        self.member().is_some_and(|id| catalog.key(id) == key)
    }

    pub fn is_setter(&self, catalog: &Catalog) -> bool {
        self.member().is_some_and(|id| catalog.member(id).name.starts_with("set"))
    }

    /// Whether it makes an anonymous class or a lambda that throws.
    pub fn is_failing_stub(&self, catalog: &Catalog) -> bool {
        self.member().and_then(|id| catalog.stubs.get(&id)).is_some_and(|stub| stub.fails)
    }

    /// The step whose result it is called on.
    pub fn receiver(&self, catalog: &Catalog) -> Option<usize> {
        if self.has_receiver(catalog) { self.arguments.first()?.step() } else { None }
    }

    pub fn renumbered(&self, new_number: impl Fn(usize) -> usize) -> Self {
        let mut step = self.clone();
        for argument in &mut step.arguments {
            if let Argument::Result(number) = argument {
                *number = new_number(*number);
            }
        }
        step
    }
}

impl Program {
    /// What it costs a reader. A step counts 16.
    pub fn size(&self, catalog: &Catalog) -> usize {
        let of_argument = |argument: &Argument| match argument {
            Argument::Literal(Literal::Text(text) | Literal::Chars(text)) => 1 + text.len() / 4,
            // It is written as `new byte[16]`.
            Argument::Literal(Literal::Bytes(bytes)) if bytes.iter().all(|byte| *byte == 0) => 1 + bytes.len() / 16,
            Argument::Literal(Literal::Bytes(bytes)) => 1 + bytes.len() / 2,
            Argument::Literal(Literal::Null) => 4,
            Argument::Literal(Literal::Class(name)) if Sample::named(name).is_some() => SIZE_OF_SAMPLE,
            _ => 1,
        };
        let of_member = |id: MemberId| {
            let member = catalog.member(id);
            let is_fixture = catalog.class(member.owner).origin == Origin::Fixture;
            // Of several constants that will do, a reader expects the usual one.
            let is_unusual =
                member.kind == Kind::Read && !["DEFAULT", "INSTANCE", "EMPTY"].contains(&member.name.as_str());
            // No time at all is seldom an ordinary span.
            let is_no_time = member.name == "ZERO" && catalog.class(member.owner).name.starts_with("java.time.");
            let is_unusual_empty = member.kind == Kind::Constructor
                && member.inputs.is_empty()
                && !USUAL_EMPTY_OBJECTS.contains(&&*catalog.class(member.owner).name);
            let is_fetched_value = member.source.is_some()
                && member.parameters().is_empty()
                && PLAIN_VALUES.iter().any(|start| catalog.class(member.result).name.starts_with(start));
            member.bulk
                + 32 * usize::from(is_fetched_value)
                + SIZE_OF_SAMPLE * usize::from(Sample::named(&catalog.class(member.owner).name).is_some())
                + usize::from(is_unusual_empty)
                + 6 * usize::from(is_no_time)
                + usize::from(is_unusual) * (1 + member.name.len() / 8)
                + 24 * usize::from(member.info.is_deprecated)
                + 40 * usize::from(library::varies(&member.name))
                + 6 * usize::from(member.scope != Scope::Anywhere)
                + 2 * usize::from(is_fixture)
                + 24 * usize::from(member.kind == Kind::Write && member.scope != Scope::Anywhere)
                + 8 * member.inputs.len().saturating_sub(USUAL_INPUTS)
        };
        let of_step = |step: &Step| {
            // What the test's class has already costs next to nothing.
            match step.role(catalog) {
                Role::Fixture => return 0,
                Role::FixtureField { .. } => return 2,
                // Where either will do, a reader expects a user who is signed in.
                Role::Anonymous => return 60,
                Role::Helper => return 6 + step.arguments.iter().map(of_argument).sum::<usize>(),
                _ => {}
            }
            // Only a few methods, such as `equals`, are meant to get their own receiver.
            let gets_itself = step.has_receiver(catalog) && step.arguments[1..].contains(&step.arguments[0]);
            16 + 30 * usize::from(gets_itself)
                + step.member().map_or(0, of_member)
                + step.arguments.iter().map(of_argument).sum::<usize>()
        };
        self.steps.iter().map(of_step).sum()
    }

    /// Of two programs that come equally near, the smaller is kept to be mutated.
    pub fn size_as_parent(&self, catalog: &Catalog) -> usize {
        self.size(catalog) + if self.hides_inputs(catalog) { COST_OF_HIDDEN_INPUTS } else { 0 }
    }

    /// Whether it passes on what no mutation can reach into: an object from a helper class of the tests, a data
    /// file, or a text or byte array that the project has made, as in `read(write(order))`.
    pub fn hides_inputs(&self, catalog: &Catalog) -> bool {
        let is_hidden = |step: &Step| {
            let Some(member) = step.member().map(|id| catalog.member(id)) else { return false };
            let origin = catalog.class(member.owner).origin;
            let is_from_helper = origin == Origin::Fixture && !member.has_receiver() && member.inputs.is_empty();
            let is_made_text = origin != Origin::Jdk && [STRING, BYTES].contains(&member.result);
            member.kind == Kind::Method
                && member.role == Role::Plain
                && member.stub.is_none()
                && (is_from_helper || is_made_text)
        };
        let is_data_file =
            |literal: &Literal| matches!(literal, Literal::Text(path) if catalog.data_files.contains_key(&**path));
        self.steps.iter().flat_map(Step::needs).any(|needed| is_hidden(&self.steps[needed]))
            || self.literals().any(|(.., literal)| is_data_file(literal))
    }

    /// The class that the last step's receiver had at run time.
    pub fn last_receiver(&self, catalog: &Catalog) -> Option<ClassId> {
        let last = self.steps.last().filter(|step| step.has_receiver(catalog))?;
        if catalog.member(last.member()?).kind == Kind::Constructor {
            return None;
        }
        self.steps[last.arguments.first()?.step()?].made
    }

    /// Where a test with these steps can stand.
    pub fn scope(&self, catalog: &Catalog) -> Scope {
        let mut scope = Scope::Anywhere;
        for step in &self.steps {
            scope = scope.and(match step.action {
                Action::Use(member) => &catalog.member(member).scope,
                Action::Array(class) => &catalog.class(class).scope,
            });
            for argument in &step.arguments {
                if let Argument::Literal(Literal::Class(name)) = argument {
                    scope = scope.and(catalog.class_named(name).map_or(&Scope::Nowhere, |id| &catalog.class(id).scope));
                }
            }
        }
        scope
    }

    /// As `Explorer.java` reads it.
    pub fn encode(&self, catalog: &Catalog) -> String {
        let mut text = self.size_as_parent(catalog).to_string();
        for step in &self.steps {
            let _ = match step.action {
                Action::Use(member) => write!(text, "\t{}", member.0),
                Action::Array(class) => write!(text, "\t{}", catalog.class(class).name),
            };
            for argument in &step.arguments {
                text.push(' ');
                match argument {
                    Argument::Result(step) => drop(write!(text, "r{step}")),
                    Argument::Literal(literal) => literal.write_token(&mut text),
                }
            }
        }
        text
    }

    /// The steps that `is_kept` marks, less those that need one which is gone.
    pub fn only(&self, is_kept: impl Fn(usize) -> bool) -> Self {
        let mut numbers: Vec<Option<usize>> = Vec::with_capacity(self.steps.len());
        let mut steps = Vec::new();
        for (at, step) in self.steps.iter().enumerate() {
            let stays = is_kept(at) && step.needs().all(|needed| numbers[needed].is_some());
            numbers.push(if stays { Some(steps.len()) } else { None });
            if stays {
                steps.push(step.renumbered(|old| numbers[old].unwrap_or_default()));
            }
        }
        Self { steps }
    }

    /// These of its steps, in this order. Each must come after those that it needs.
    pub fn in_order(&self, order: &[usize]) -> Self {
        let new_number = |old: usize| order.iter().position(|at| *at == old).unwrap_or(old);
        Self { steps: order.iter().map(|at| self.steps[*at].renumbered(new_number)).collect() }
    }

    /// Whether step `at` is `other`, or is made from its result in any number of steps.
    pub fn depends_on(&self, at: usize, other: usize) -> bool {
        let mut depends = vec![false; self.steps.len()];
        for (between, step) in self.steps.iter().enumerate().take(at + 1).skip(other) {
            depends[between] = between == other || step.needs().any(|needed| depends[needed]);
        }
        depends[at]
    }

    /// Each use of a step's result, as the user's number and the argument's position.
    pub fn uses(&self, at: usize) -> Vec<(usize, usize)> {
        let mut uses = Vec::new();
        for (user, step) in self.steps.iter().enumerate() {
            for (position, argument) in step.arguments.iter().enumerate() {
                if argument.step() == Some(at) {
                    uses.push((user, position));
                }
            }
        }
        uses
    }

    /// Without one step. Where that is a link in a chain, such as a builder's, its users get its receiver.
    pub fn without(&self, gone: usize, catalog: &Catalog) -> Self {
        let step = &self.steps[gone];
        let is_alike = |needed: &usize| {
            self.steps[*needed].made.is_some_and(|class| catalog.is_a(class, step.static_type(catalog)))
        };
        let stand_in = step.needs().find(is_alike).unwrap_or(gone);
        self.with_uses_moved(gone, stand_in).only(|at| at != gone)
    }

    /// Each step that took the result of step `from` takes that of step `to`.
    pub fn with_uses_moved(&self, from: usize, to: usize) -> Self {
        Self {
            steps: self.steps.iter().map(|step| step.renumbered(|old| if old == from { to } else { old })).collect(),
        }
    }

    /// Step `last` with what it needs. With `changes`, also the earlier calls on those objects.
    pub fn slice(&self, last: usize, changes: bool, catalog: &Catalog) -> Self {
        self.slice_from(vec![false; self.steps.len()], last, changes, catalog)
    }

    /// Likewise with the changes, and with the earlier stubs if the step works on more than beans. It need not be given a
    /// mock to call it, since Mockito may have injected one.
    pub fn slice_with_stubs(&self, last: usize, catalog: &Catalog) -> Self {
        let plain = self.slice(last, true, catalog);
        if !plain.steps.iter().any(|step| matches!(step.role(catalog), Role::Fixture | Role::Mock)) {
            return plain;
        }
        let is_stub = |at: usize| at < last && matches!(self.steps[at].role(catalog), Role::Answer(_));
        self.slice_from((0..self.steps.len()).map(is_stub).collect(), last, true, catalog)
    }

    /// The steps before the last that make the result of step `at` and set its values, and the new number of that step.
    pub fn set_up_of(&self, at: usize, catalog: &Catalog) -> (Self, usize) {
        let mut is_needed = vec![false; self.steps.len()];
        is_needed[at] = true;
        for (other, step) in self.steps[..self.steps.len() - 1].iter().enumerate().rev() {
            is_needed[other] |=
                step.receiver(catalog) == Some(at) && step.arguments.len() > 1 && self.uses(other).is_empty();
            for needed in step.needs() {
                is_needed[needed] |= is_needed[other];
            }
        }
        (self.only(|other| is_needed[other]), is_needed[..at].iter().filter(|is_kept| **is_kept).count())
    }

    /// The last step, the stubs and the signing in, with what they need and the calls that set those objects up.
    pub fn without_idle_steps(&self, catalog: &Catalog) -> Self {
        let has_effect = |step: &Step| step.role(catalog).is_stub() || step.role(catalog).is_sign_in();
        self.slice_from(self.steps.iter().map(has_effect).collect(), self.steps.len() - 1, true, catalog)
    }

    /// With only the first step that gives the test's own object, and the first that reads each of its fields.
    pub fn with_one_fixture(&self, catalog: &Catalog) -> Self {
        let first_like = |at: usize| match self.steps[at].role(catalog) {
            Role::Fixture | Role::FixtureField { .. } => {
                (0..at).find(|earlier| self.steps[*earlier].action == self.steps[at].action).unwrap_or(at)
            }
            _ => at,
        };
        Self { steps: self.steps.iter().map(|step| step.renumbered(first_like)).collect() }
            .only(|at| first_like(at) == at)
    }

    fn slice_from(&self, mut is_needed: Vec<bool>, last: usize, changes: bool, catalog: &Catalog) -> Self {
        is_needed[last] = true;
        for (at, step) in self.steps[..=last].iter().enumerate().rev() {
            let receiver = step.receiver(catalog);
            let gives_nothing_new =
                step.made.is_none() || receiver.is_some_and(|own| self.steps[own].made == step.made);
            is_needed[at] |= changes && gives_nothing_new && receiver.is_some_and(|receiver| is_needed[receiver]);
            if is_needed[at] {
                for needed in step.needs() {
                    is_needed[needed] = true;
                }
            }
        }
        self.only(|at| is_needed[at])
    }

    /// Each literal's step and position.
    pub fn literals(&self) -> impl Iterator<Item = (usize, usize, &Literal)> {
        self.steps.iter().enumerate().flat_map(|(at, step)| {
            step.arguments.iter().enumerate().filter_map(move |(position, argument)| match argument {
                Argument::Literal(literal) => Some((at, position, literal)),
                Argument::Result(_) => None,
            })
        })
    }

    /// Whether it has a stub or a mock throw.
    pub fn has_failure(&self, catalog: &Catalog) -> bool {
        self.steps.iter().any(|step| matches!(step.role(catalog), Role::Failure(_)) || step.is_failing_stub(catalog))
    }

    /// How many of its literals are `null`, or a text that is empty or has spaces around it.
    pub fn odd_literals(&self) -> usize {
        let is_odd = |literal: &Literal| match literal {
            Literal::Text(text) => text.is_empty() || text.trim().len() < text.len(),
            other => *other == Literal::Null,
        };
        self.literals().filter(|(.., literal)| is_odd(literal)).count()
    }

    /// The steps of `first`, then these.
    pub fn after(&self, first: &Self) -> Self {
        let shifted = self.steps.iter().map(|step| step.renumbered(|old| old + first.steps.len()));
        Self { steps: first.steps.iter().cloned().chain(shifted).collect() }
    }

    /// With `new` before step `at`. Their arguments are numbered as they will stand.
    pub fn with_steps_at(&self, at: usize, new: Vec<Step>) -> Self {
        let mut steps = self.steps[..at].to_vec();
        let shift = new.len();
        steps.extend(new);
        for step in &self.steps[at..] {
            steps.push(step.renumbered(|old| if old < at { old } else { old + shift }));
        }
        Self { steps }
    }

    pub fn with(&self, step: usize, position: usize, argument: Argument) -> Self {
        let mut changed = self.clone();
        changed.steps[step].arguments[position] = argument;
        changed
    }

    /// With the last result of `recipe` as one argument, and without what only the old argument needed.
    pub fn with_object(&self, step: usize, position: usize, recipe: &Self) -> Self {
        let (longer, shift) = (self.after(recipe), recipe.steps.len());
        longer.with(step + shift, position, Argument::Result(shift - 1)).without_orphans(&longer)
    }

    /// Without the steps whose only purpose was a result that `before` used and this does not.
    pub fn without_orphans(&self, before: &Self) -> Self {
        let is_used_in =
            |program: &Self, at: usize| program.steps.iter().any(|step| step.needs().any(|needed| needed == at));
        let mut is_gone = vec![false; self.steps.len()];
        for at in (0..self.steps.len().saturating_sub(1)).rev() {
            let mut users = self.steps.iter().enumerate().filter(|(_, step)| step.needs().any(|needed| needed == at));
            is_gone[at] = is_used_in(before, at) && users.all(|(user, _)| is_gone[user]);
        }
        self.only(|at| !is_gone[at])
    }
}

/// The method whose code the last step runs first.
pub fn entry_of(program: &Program, catalog: &Catalog) -> Option<MethodId> {
    let member = catalog.member(program.steps.last()?.member()?);
    let receiver = program.last_receiver(catalog);
    let overrides =
        receiver.into_iter().flat_map(|class| catalog.lineage(class)).flat_map(|class| &catalog.class(class).members);
    let mut overrides = overrides.map(|id| catalog.member(*id)).filter(|other| catalog.overrides(other, member));
    overrides.find_map(|other| other.source).or(member.source)
}
