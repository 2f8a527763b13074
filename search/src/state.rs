//! Runs programs and keeps what they teach: recipes, near misses and winners.

use crate::archive::{Archive, Ending, Specimen};
use crate::catalog::{Catalog, MemberId, Scope, Sources};
use crate::executor::Executor;
use crate::mocks::{Collaboration, Role};
use crate::pool::Pool;
use crate::program::{Argument, Program, Step};
use crate::types::Inference;
use crate::win::Win;
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use throwline_core::Result;
use throwline_core::index::{MethodId, ThrowId};
use throwline_core::literal::Literal;
use throwline_core::report::GeneratorName;
use throwline_jvm::{ProgramRun, RunOptions};

/// In case the best does not compile or is not confirmed.
pub const WINS_KEPT: usize = 3;
/// An object that takes so long to make would slow every program that used it.
const SLOW_WORK: usize = 8;
const MAX_STEPS: usize = 64;
/// A test class's first set-up may be refused for the work of class initialisers, so one refusal proves nothing.
const MAX_REFUSED_SET_UPS: usize = 4;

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
    /// The CPU time of its slow programs.
    pub slow_millis: u64,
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
                // The test's own object is no value to pass on, nor is the message that a failing stub reports.
                let is_value = !matches!(step.role(&self.catalog), Role::Fixture | Role::Failure(_));
                let made = run.made.get(at).and_then(Option::as_ref).filter(|_| is_value);
                step.made = made.map(|name| known(name).unwrap_or(step.static_type(&self.catalog)));
            }
        }
        Ok(programs.into_iter().zip(runs).collect())
    }

    /// Gives up a test class whose set-up keeps being refused, so that no winner is held to have ignored it.
    fn note_set_up(&mut self, program: &Program, run: &ProgramRun) {
        let is_fixture = |step: &Step| *step.role(&self.catalog) == Role::Fixture;
        let Some(at) = program.steps.iter().position(is_fixture) else { return };
        let Some(fixture) = program.steps[at].member().filter(|_| !run.died && !run.is_skipped) else { return };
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
            outcome.slow_millis += run.slow_millis;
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

    pub fn collaborations(&self, program: &Program, run: &ProgramRun) -> Arc<[Collaboration]> {
        run.mock_calls.iter().filter_map(|call| Collaboration::of(call, program, &self.catalog)).collect()
    }

    /// Returns whether the program came nearer to a watched node than any before.
    pub fn learn(&mut self, program: &Arc<Program>, run: &ProgramRun, watched: &[usize]) -> bool {
        if run.is_refused {
            return false;
        }
        if !run.leaves_traces && !run.has_read_variable && run.work < SLOW_WORK {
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

fn has_null_receiver(step: &Step, catalog: &Catalog) -> bool {
    step.has_receiver(catalog) && step.arguments.first() == Some(&Argument::Literal(Literal::Null))
}

pub fn literal_pairs(tokens: &[(String, String)]) -> Vec<(Literal, Literal)> {
    tokens.iter().filter_map(|(seen, wanted)| Literal::from_token(seen).zip(Literal::from_token(wanted))).collect()
}
