//! Runs programs and keeps what they teach: recipes, near misses and winners.

use crate::archive::{Archive, Ending, Specimen};
use crate::catalog::{Catalog, ClassId, Kind, MemberId, Scope, Sources, package_of};
use crate::executor::Executor;
use crate::mocks::{Collaboration, Role, is_test_of};
use crate::pool::Pool;
use crate::program::{Argument, Program, Step, entry_of};
use crate::types::Inference;
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use throwline_core::Result;
use throwline_core::index::{MethodId, ThrowId};
use throwline_core::literal::Literal;
use throwline_core::report::GeneratorName;
use throwline_core::verdict::Thrown;
use throwline_jvm::{Awaited, ProgramRun, RunOptions};

/// In case the best does not compile or is not confirmed.
pub const WINS_KEPT: usize = 3;
/// An object that takes so long to make would slow every program that used it.
const SLOW_WORK: usize = 8;
const MAX_STEPS: usize = 64;
/// A test class's first set-up may be refused for the work of class initialisers, so one refusal proves nothing.
const MAX_REFUSED_SET_UPS: usize = 4;

/// A program whose last step throws the target's exception, or one with that as its cause.
#[derive(Clone)]
pub struct Win {
    pub program: Program,
    /// What the last step throws, and its causes down to the target's exception.
    pub thrown: Vec<Thrown>,
    pub calls: Arc<[Collaboration]>,
    /// The value of each step, if it has a literal and the run was asked for it.
    pub values: Vec<Option<Literal>>,
    /// The result that throws instead, when a test waits for it.
    pub awaited: Option<Awaited>,
    pub leaves_traces: bool,
    /// Its last step is a call that any user of the project could make.
    pub is_public: bool,
    /// Its last step is a call of the class that holds the throw.
    pub is_direct: bool,
    pub is_deprecated: bool,
    /// Its last step is a call such as `hashCode()`, which tells a reader nothing of the throw.
    pub is_oblique: bool,
    /// It makes an object with its collaborators, although its test class has one ready.
    pub ignores_fixture: bool,
    /// It borrows from another class's test or from another package, and so has to stand where no reader would look for it.
    pub is_astray: bool,
    /// It writes out a class, where a mock or a real object might do.
    pub has_needless_stub: bool,
    /// It passes on a `null` that a call or a field has given, where no reader can see it.
    pub hides_null: bool,
    pub generator: GeneratorName,
    pub size: usize,
    /// It has also won with the classes loaded anew.
    pub is_rechecked: bool,
}

impl Win {
    /// Its size, and what else a reviewer would hold against it.
    pub fn cost(&self) -> usize {
        let is_accident =
            self.thrown.last().and_then(|thrown| thrown.cause_class.as_deref()).is_some_and(|cause| {
                ["java.lang.NullPointerException", "java.lang.ClassCastException"].contains(&cause)
            });
        let flaws = [
            (self.thrown.len() > 1 && self.awaited.is_none(), 60),
            (self.leaves_traces, 200),
            (is_accident, 50),
            (!self.is_public, 45),
            (!self.is_direct, 35),
            (self.is_deprecated, 25),
            (self.is_oblique, 40),
            (self.ignores_fixture, 60),
            (self.is_astray, 70),
            (self.has_needless_stub, 30),
            (self.hides_null, 20),
        ];
        self.size + flaws.iter().filter(|(has_it, _)| *has_it).map(|(_, cost)| cost).sum::<usize>()
    }
}

type Acceptance = dyn Fn(&Program, &Catalog) -> bool + Send;

pub struct SearchState {
    pub executor: Box<dyn Executor>,
    pub sources: Sources,
    pub catalog: Catalog,
    pub pool: Pool,
    pub archive: Archive,
    pub rng: Rng,
    /// For each throw that is searched for, best first.
    pub wins: BTreeMap<ThrowId, Vec<Win>>,
    /// The top-level class of each.
    pub homes: BTreeMap<ThrowId, String>,
    /// The method of each.
    pub methods: BTreeMap<ThrowId, MethodId>,
    /// Those in private code that nothing calls. A test that has the project reflect on it shows nothing.
    pub only_reflected: BTreeSet<ThrowId>,
    /// For each test class, how often in a row its set-up has been refused.
    pub refused_set_ups: BTreeMap<MemberId, usize>,
    /// Who is credited with a win.
    pub generator: GeneratorName,
    /// Whether a winner will do; the user may have named the method to call, or the test class.
    pub is_acceptable: Box<Acceptance>,
    /// A slow one counts as several.
    pub runs: usize,
}

/// What a batch brought.
#[derive(Default)]
pub struct BatchResult {
    pub came_nearer: bool,
    pub deaths: usize,
    /// The first effect that the guard refused.
    pub attempt: Option<String>,
    pub programs: usize,
    /// The programs that the guard refused.
    pub refused: usize,
    /// The programs whose mocks were called, with those calls.
    pub with_calls: Vec<(Arc<Program>, Arc<[Collaboration]>)>,
}

impl SearchState {
    /// Runs programs, and gives each as far as it ran, with the classes of its results.
    pub fn run(&mut self, mut programs: Vec<Program>, options: RunOptions) -> Result<Vec<(Program, ProgramRun)>> {
        programs.retain(|program| {
            (1..=MAX_STEPS).contains(&program.steps.len())
                && program.scope(&self.catalog) != Scope::Nowhere
                // Reflection would read a static field of `null`, and so without its class's set-up.
                && !program.steps.iter().any(|step| has_null_receiver(step, &self.catalog))
                && Inference::of(program, &self.catalog).is_some()
        });
        let encoded: Vec<String> = programs.iter().map(|program| program.encode(&self.catalog)).collect();
        let runs = self.executor.run(&encoded, options)?;
        self.runs += runs.iter().map(|run| 1 + run.work).sum::<usize>();
        let thrown = runs.iter().flat_map(|run| &run.thrown).flat_map(|cause| &cause.exception.classes);
        for name in runs.iter().flat_map(|run| &run.made).flatten().chain(thrown).filter(|name| !name.is_empty()) {
            self.catalog.name(name);
        }
        self.catalog.load_pending(self.executor.as_mut(), &self.sources)?;
        for call in runs.iter().flat_map(|run| &run.mock_calls) {
            self.catalog.load_stubs(call, self.executor.as_mut(), &self.sources)?;
        }
        for (program, run) in programs.iter_mut().zip(&runs) {
            program.steps.truncate(run.made.len() + 1);
            self.note_set_up(program, run);
            for (at, step) in program.steps.iter_mut().enumerate() {
                let known =
                    |name: &String| self.catalog.class_named(name).filter(|id| self.catalog.class(*id).info.is_some());
                // The test's own object is no value to pass on.
                let made =
                    run.made.get(at).and_then(Option::as_ref).filter(|_| *step.role(&self.catalog) != Role::Fixture);
                step.made = made.map(|name| known(name).unwrap_or(step.static_type(&self.catalog)));
            }
        }
        Ok(programs.into_iter().zip(runs).collect())
    }

    /// Gives up a test class whose set-up keeps being refused, so that no winner is held to have ignored it.
    fn note_set_up(&mut self, program: &Program, run: &ProgramRun) {
        let is_fixture = |step: &Step| *step.role(&self.catalog) == Role::Fixture;
        let Some(at) = program.steps.iter().position(is_fixture) else { return };
        let Some(fixture) = program.steps[at].member().filter(|_| !run.died) else { return };
        let refusals = self.refused_set_ups.entry(fixture).or_default();
        *refusals = if at < run.made.len() { 0 } else { *refusals + 1 };
        if *refusals == MAX_REFUSED_SET_UPS {
            self.catalog.forget_fixture(fixture);
        }
    }

    /// Runs programs and learns from them.
    pub fn try_out(&mut self, programs: Vec<Program>, watched: &[usize]) -> Result<BatchResult> {
        let mut outcome = BatchResult::default();
        for (program, run) in self.run(programs, RunOptions { watched, ..RunOptions::default() })? {
            outcome.deaths += usize::from(run.died);
            outcome.programs += 1;
            outcome.refused += usize::from(run.attempt.is_some());
            outcome.attempt = outcome.attempt.take().or(run.attempt.clone());
            let program = Arc::new(program);
            outcome.came_nearer |= self.learn(&program, &run, watched);
            if !run.is_refused && !run.mock_calls.is_empty() {
                let calls = self.collaborations(&program, &run);
                outcome.with_calls.push((program, calls));
            }
        }
        Ok(outcome)
    }

    fn collaborations(&self, program: &Program, run: &ProgramRun) -> Arc<[Collaboration]> {
        run.mock_calls.iter().filter_map(|call| Collaboration::of(call, program, &self.catalog)).collect()
    }

    /// Returns whether the program came nearer to a watched node than any before.
    pub fn learn(&mut self, program: &Arc<Program>, run: &ProgramRun, watched: &[usize]) -> bool {
        if run.is_refused {
            return false;
        }
        if !run.leaves_traces && run.work < SLOW_WORK {
            self.pool.learn(program, &self.catalog, &mut self.rng);
            self.pool.learn_happy_calls(program, run.made.len(), &self.catalog);
        }
        let (size, calls) = (program.size_as_parent(&self.catalog) + run.work, self.collaborations(program, run));
        let (compared_in_jdk, matched) = (literal_pairs(&run.compared).into(), literal_pairs(&run.matched).into());
        let hides_inputs = program.hides_inputs(&self.catalog);
        let specimen = Specimen {
            program: Arc::clone(program),
            hides_inputs,
            ending: Ending::of(run),
            calls,
            compared: None,
            compared_in_jdk,
            matched,
        };
        let mut came_nearer = false;
        for gain in &run.gains {
            came_nearer |= self.archive.add(&specimen, size, gain, &mut self.rng) && watched.contains(&gain.0);
        }
        for site in run.thrown.iter().flat_map(|cause| &cause.sites) {
            if self.wins.contains_key(site)
                && let Some(win) = self.win(*site, program, run)
            {
                self.keep(*site, win);
            }
        }
        came_nearer
    }

    pub fn win(&self, target: ThrowId, program: &Program, run: &ProgramRun) -> Option<Win> {
        let depth = run.thrown.iter().position(|cause| cause.sites.contains(&target))?;
        let last = self.catalog.member(program.steps.last()?.member()?);
        let receiver = program.last_receiver(&self.catalog);
        let mut classes = receiver
            .into_iter()
            .chain([if last.stub.is_some() { last.result } else { last.owner }])
            .flat_map(|class| self.catalog.lineage(class));
        let is_home = |class: ClassId| {
            self.catalog.class(class).info.as_ref().is_some_and(|info| info.top == self.homes[&target])
        };
        let has_fixture = receiver.is_some_and(|class| self.catalog.has_own_fixture(class));
        // A stub is under test only for the constructor that it calls.
        if (last.stub.is_none() || last.source.is_some())
            && last.role == Role::Plain
            && !run.leaves_stub_unused
            && run.awaited.as_ref().is_none_or(|awaited| ends_in_use_of(program, awaited.step))
            && !program.steps.iter().any(|step| is_stream_of_null(step, &self.catalog))
            && !self.only_reflected.contains(&target)
            && (self.is_acceptable)(program, &self.catalog)
        {
            Some(Win {
                program: program.clone(),
                thrown: run.thrown[..=depth].iter().map(|cause| cause.exception.clone()).collect(),
                calls: self.collaborations(program, run),
                values: run.values.iter().map(|token| Literal::from_token(token.as_deref()?)).collect(),
                awaited: run.awaited.clone(),
                leaves_traces: run.leaves_traces,
                is_public: last.scope == Scope::Anywhere,
                is_deprecated: last.info.is_deprecated,
                is_direct: classes.any(is_home),
                is_oblique: ["equals", "hashCode", "toString"].contains(&last.name.as_str())
                    && last.source != self.methods.get(&target).copied(),
                ignores_fixture: has_fixture
                    && !program.steps.iter().any(|step| *step.role(&self.catalog) == Role::Fixture)
                    && has_collaborators(program, &self.catalog),
                is_astray: is_astray(program, last.owner, &self.catalog),
                has_needless_stub: program.steps.iter().any(|step| is_needless_stub(step, &self.catalog)),
                hides_null: program
                    .steps
                    .iter()
                    .flat_map(Step::needs)
                    .any(|at| gives_null(&program.steps[at], &self.catalog)),
                generator: self.generator,
                size: program.size(&self.catalog) + self.cost_of_detours(target, program),
                is_rechecked: false,
            })
        } else {
            None
        }
    }

    /// A reader expects a test to call the throw's own method, and to make its inputs with `new` and not through a service.
    fn cost_of_detours(&self, target: ThrowId, program: &Program) -> usize {
        let catalog = &self.catalog;
        let is_from_service = |at: &usize| {
            let step = &program.steps[*at];
            let is_on_field = step
                .receiver(catalog)
                .is_some_and(|own| matches!(program.steps[own].role(catalog), Role::FixtureField { .. }));
            is_on_field && step.arguments.len() > 1 && !program.uses(*at).is_empty()
        };
        let is_own_method = entry_of(program, catalog) == self.methods.get(&target).copied();
        40 * usize::from(!is_own_method) + 60 * (0..program.steps.len()).filter(is_from_service).count()
    }

    /// The winners of a throw end in different calls or differ in their set-up, so that they do not all fail for one reason.
    fn keep(&mut self, target: ThrowId, mut win: Win) {
        let wins = self.wins.entry(target).or_default();
        // A later generator that only shortens a test does not take the credit for it.
        win.generator = wins.first().map_or(win.generator, |first| first.generator);
        let last = |win: &Win| (win.program.steps.last().map(|step| step.action), win.ignores_fixture);
        match wins.iter_mut().find(|other| last(other) == last(&win)) {
            Some(other) if win.cost() < other.cost() => *other = win,
            Some(_) => return,
            None => wins.push(win),
        }
        wins.sort_by_key(Win::cost);
        wins.truncate(WINS_KEPT);
    }
}

/// A test is named and judged by its last call, so that call must give the result that fails, or be given it.
fn ends_in_use_of(program: &Program, result: usize) -> bool {
    result + 1 == program.steps.len()
        || program.steps.last().is_some_and(|last| last.needs().any(|needed| needed == result))
}

/// Whether the last step's receiver is made with, or given, something that is or could be a mock.
fn has_collaborators(program: &Program, catalog: &Catalog) -> bool {
    let subject = program.steps.last().and_then(|last| last.needs().next());
    let inputs = subject.and_then(|at| program.steps[at].member()).map_or(&[][..], |id| &catalog.member(id).inputs);
    inputs.iter().any(|input| catalog.mocks.maker_of(input.class).is_some())
        || program.steps.iter().any(|step| *step.role(catalog) == Role::Injection)
}

/// `called` is the class that declares the last step's method. An abstract one is tested through its subclasses.
fn is_astray(program: &Program, called: ClassId, catalog: &Catalog) -> bool {
    let Some(info) = &catalog.class(called).info else { return false };
    let receiver = program.last_receiver(catalog).and_then(|class| catalog.class(class).info.as_ref());
    match program.scope(catalog) {
        Scope::TestClass(test_class) => {
            let is_of_subclass = info.is_abstract && receiver.is_some_and(|own| is_test_of(&test_class, &own.top));
            !is_test_of(&test_class, &info.top) && !is_of_subclass
        }
        Scope::Package(package) => {
            [Some(info), receiver].iter().flatten().all(|class| package_of(&class.top) != &*package)
        }
        _ => false,
    }
}

fn has_null_receiver(step: &Step, catalog: &Catalog) -> bool {
    step.has_receiver(catalog) && step.arguments.first() == Some(&Argument::Literal(Literal::Null))
}

fn gives_null(step: &Step, catalog: &Catalog) -> bool {
    step.made.is_none() && *step.role(catalog) != Role::Fixture
}

fn is_needless_stub(step: &Step, catalog: &Catalog) -> bool {
    // One method can be a lambda, which is as short as a mock.
    if step.member().and_then(|id| catalog.stubs.get(&id)).is_none_or(|stub| stub.methods.len() <= 1) {
        return false;
    }
    let class = step.static_type(catalog);
    let is_real = |maker: &MemberId| catalog.member(*maker).kind == Kind::Constructor;
    catalog.mocks.maker_of(class).is_some() || catalog.makers(class).iter().any(is_real)
}

/// Such as `new DataInputStream(null)`. It fails when it is read, but a stub says so plainly.
fn is_stream_of_null(step: &Step, catalog: &Catalog) -> bool {
    step.arguments.contains(&Argument::Literal(Literal::Null))
        && catalog.class(step.static_type(catalog)).name.starts_with("java.io.")
        && step.member().is_some_and(|id| catalog.member(id).kind == Kind::Constructor)
}

pub fn literal_pairs(tokens: &[(String, String)]) -> Vec<(Literal, Literal)> {
    tokens.iter().filter_map(|(seen, wanted)| Literal::from_token(seen).zip(Literal::from_token(wanted))).collect()
}
