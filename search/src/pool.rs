//! What is known to work: ways to make an object of each class, and the literals that tests pass.

use crate::catalog::{Catalog, ClassId, MemberId, Origin, STRING, Scope};
use crate::mocks::Role;
use crate::program::{Argument, Program, Step};
use crate::values::chance;
use fastrand::Rng;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

const RECIPES_PER_CLASS: usize = 6;
const MAX_RECIPE_STEPS: usize = 14;
const TESTS_PER_MEMBER: usize = 4;
const EXAMPLES_PER_INPUT: usize = 24;
/// That of about seven plain steps.
const MAX_USUAL_OBJECT_SIZE: usize = 130;

/// An object that an existing test sets up for a call.
#[derive(Clone, PartialEq, Eq)]
pub struct UsualObject {
    pub steps: Program,
    /// The step that gives it. Later ones set its values.
    pub object: usize,
}

impl UsualObject {
    /// `program` with this object as one argument.
    pub fn given_to(&self, program: &Program, step: usize, position: usize, catalog: &Catalog) -> Program {
        let longer = program.after(&self.steps);
        longer.with(step + self.steps.steps.len(), position, Argument::Result(self.object)).with_one_fixture(catalog)
    }
}

#[derive(Default)]
pub struct Pool {
    /// By the class at run time. The last step makes the object, and the first recipe is the shortest.
    makers: BTreeMap<ClassId, Vec<Program>>,
    subclasses: RefCell<HashMap<ClassId, Arc<[ClassId]>>>,
    examples: HashMap<(MemberId, usize), Vec<Literal>>,
    /// How often the existing tests pass a text, by the name of the parameter in lower case and the class that takes it.
    named_texts: BTreeMap<String, BTreeMap<(ClassId, Arc<str>), usize>>,
    /// For each method and constructor of the project, the shortest program that ends in a call which returned.
    happy_calls: HashMap<MemberId, Program>,
    /// For each method and constructor of the project, existing tests up to a call of it. The shortest comes first.
    tests: HashMap<MemberId, Vec<Program>>,
    /// By class, each way in which the existing tests set up one of the project's objects, and how often they do.
    usual_objects: HashMap<ClassId, Vec<(UsualObject, usize)>>,
    pub texts: Vec<Arc<str>>,
    /// For class literals. Those that tests use appear more than once.
    pub classes: Vec<ClassId>,
    /// The contents of small data files.
    pub data: Vec<Arc<[u8]>>,
}

impl Pool {
    /// Takes recipes from a program that has run.
    pub fn learn(&mut self, program: &Program, catalog: &Catalog, rng: &mut Rng) {
        for (at, step) in program.steps.iter().enumerate() {
            let Some(class) = step.made.filter(|class| *class != STRING && catalog.class(*class).primitive.is_none())
            else {
                continue;
            };
            let known = self.makers.get(&class).map_or(0, Vec::len);
            if known == RECIPES_PER_CLASS && !chance(rng, 3) {
                continue;
            }
            let recipe = program.slice(at, true, catalog);
            // The JDK's objects are better made by the JDK than fetched from some corner of the project.
            let limit = if catalog.class(class).origin == Origin::Jdk { 3 } else { MAX_RECIPE_STEPS };
            // A mock is no object of its class, and a test class's fields serve only the tests that belong there.
            let has_fixture =
                recipe.steps.iter().any(|step| matches!(step.role(catalog), Role::Fixture | Role::Helper));
            if has_fixture
                || step.role(catalog).is_mock()
                || recipe.steps.len() > limit
                || recipe.scope(catalog) == Scope::Nowhere
            {
                continue;
            }
            if known == 0 {
                self.subclasses.borrow_mut().clear();
            }
            let makers = self.makers.entry(class).or_default();
            if !makers.contains(&recipe) {
                makers.push(recipe);
                makers.sort_by_cached_key(|recipe| recipe.size(catalog));
                if makers.len() > RECIPES_PER_CLASS {
                    makers.remove(rng.usize(2..makers.len()));
                }
            }
        }
    }

    /// `completed` counts the steps that returned.
    pub fn learn_happy_calls(&mut self, program: &Program, completed: usize, catalog: &Catalog) {
        for (at, step) in program.steps.iter().enumerate().take(completed) {
            let Some(id) = step.member().filter(|id| catalog.member(*id).source.is_some()) else { continue };
            if self.happy_calls.get(&id).is_none_or(|known| known.steps.len() > at + 1) {
                self.happy_calls.insert(id, Program { steps: program.steps[..=at].to_vec() });
            }
        }
    }

    pub fn happy_call(&self, member: MemberId) -> Option<&Program> {
        self.happy_calls.get(&member)
    }

    pub fn add_test(&mut self, test: Program, catalog: &Catalog) {
        let Some(member) = test.steps.last().and_then(Step::member) else { return };
        self.learn_usual_objects(&test, catalog);
        let tests = self.tests.entry(member).or_default();
        if !tests.contains(&test) && test.scope(catalog) != Scope::Nowhere {
            tests.push(test);
            // A test that only passes nulls and empty things is short, but shows no ordinary use.
            tests.sort_by_cached_key(|test| (test.odd_literals(), test.size(catalog)));
            tests.truncate(TESTS_PER_MEMBER);
        }
    }

    fn learn_usual_objects(&mut self, test: &Program, catalog: &Catalog) {
        let Some(last) = test.steps.last() else { return };
        // An object that only now gets its values is not ready.
        let is_setter = last.is_setter(catalog);
        for at in last.needs().filter(|at| !is_setter || last.receiver(catalog) != Some(*at)) {
            let class = test.steps[at].static_type(catalog);
            if catalog.class(class).origin != Origin::Main {
                continue;
            }
            let (steps, object) = test.set_up_of(at, catalog);
            let is_plain = |step: &Step| !step.role(catalog).is_mock() && !step.role(catalog).is_stub();
            // A test of a price of zero shows no ordinary object.
            let is_extreme =
                |literal: &Literal| matches!(literal, Literal::Primitive(ty, ..=0) if *ty != Type::Boolean);
            if steps.literals().any(|(.., literal)| is_extreme(literal))
                || !steps.steps.iter().all(is_plain)
                || steps.odd_literals() > 0
                || steps.size(catalog) > MAX_USUAL_OBJECT_SIZE
            {
                continue;
            }
            let (usual, known) = (UsualObject { steps, object }, self.usual_objects.entry(class).or_default());
            match known.iter_mut().find(|(other, _)| *other == usual) {
                Some((_, count)) => *count += 1,
                None => known.push((usual, 1)),
            }
        }
    }

    /// The most frequent first. There are none where the tests themselves most often leave such an object bare.
    pub fn usual_objects(&self, class: ClassId, catalog: &Catalog) -> Vec<UsualObject> {
        let mut known = self.usual_objects.get(&class).cloned().unwrap_or_default();
        known.sort_by_cached_key(|(usual, count)| (std::cmp::Reverse(*count), usual.steps.size(catalog)));
        let is_bare = |usual: &UsualObject| match &usual.steps.steps[..] {
            [only] => {
                only.member().is_some_and(|id| catalog.class(catalog.member(id).owner).origin == Origin::Main)
                    && only.arguments.is_empty()
            }
            _ => false,
        };
        if known.first().is_some_and(|(usual, _)| is_bare(usual)) {
            return Vec::new();
        }
        known.into_iter().map(|(usual, _)| usual).filter(|usual| !is_bare(usual)).collect()
    }

    pub fn tests_of(&self, member: MemberId) -> &[Program] {
        self.tests.get(&member).map_or(&[], Vec::as_slice)
    }

    pub fn makers(&self, class: ClassId) -> &[Program] {
        self.makers.get(&class).map_or(&[], Vec::as_slice)
    }

    /// The classes with a recipe whose objects are a `wanted`.
    pub fn subclasses(&self, wanted: ClassId, catalog: &Catalog) -> Arc<[ClassId]> {
        let find = || self.makers.keys().copied().filter(|class| catalog.is_a(*class, wanted)).collect();
        Arc::clone(self.subclasses.borrow_mut().entry(wanted).or_insert_with(find))
    }

    pub fn add_example(&mut self, member: MemberId, position: usize, literal: Literal, rng: &mut Rng) {
        let examples = self.examples.entry((member, position)).or_default();
        if !examples.contains(&literal) {
            examples.push(literal);
            if examples.len() > EXAMPLES_PER_INPUT {
                examples.swap_remove(rng.usize(..examples.len()));
            }
        }
    }

    pub fn count_text(&mut self, parameter: &str, class: ClassId, text: &Arc<str>) {
        *self.named_texts.entry(parameter.to_lowercase()).or_default().entry((class, Arc::clone(text))).or_default() +=
            1;
    }

    /// The texts that the existing tests pass under this name: first to this class, and of those the most frequent.
    pub fn usual_texts(&self, parameter: &str, class: ClassId) -> Vec<(ClassId, Arc<str>)> {
        let mut texts = Vec::from_iter(self.named_texts.get(&parameter.to_lowercase()).into_iter().flatten());
        texts.sort_by_key(|((taker, _), count)| (*taker != class, std::cmp::Reverse(**count)));
        texts.into_iter().map(|(text, _)| text.clone()).collect()
    }

    pub fn examples(&self, member: MemberId, position: usize) -> &[Literal] {
        self.examples.get(&(member, position)).map_or(&[], Vec::as_slice)
    }
}
