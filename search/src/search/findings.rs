//! What a search hands over: shrunk winners, near misses, and reasons.

use super::{MAX_DEATHS, Search};
use crate::catalog::{Catalog, Scope, package_of};
use crate::goal::properties_read;
use crate::mocks::with_default_stated;
use crate::pool::Pool;
use crate::program::{Program, Step};
use crate::render;
use crate::render::{Dialect, Names, Typing};
use crate::shrink::{
    Judge, arranged, close_texts, fill_beans, make_others_valid, move_derived_number, move_to_boundaries,
    move_to_compared, moves_to_compared, shrink, state_if_it_decides, tell_ids_apart,
};
use crate::state::{SearchState, WINS_KEPT, Win, literal_pairs};
use throwline_analysis::style::Sketch;
use throwline_core::Result;
use throwline_core::guard::Boundary;
use throwline_core::index::{Index, MethodId, ThrowId};
use throwline_core::literal::Literal;
use throwline_core::report::{GeneratorName, Miss, ReasonCode};
use throwline_core::verdict::Thrown;
use throwline_jvm::{Gain, ProgramRun, RunOptions};

/// The winners, and then the best one again, shrunk with more care for static state.
pub const FINDINGS_PER_THROW: usize = WINS_KEPT + 1;
const MAX_SHRINK_RUNS: usize = 2500;
/// Each of these loads the project's classes anew.
const MAX_SHRINK_RUNS_WITH_TRACES: usize = 80;
/// The first constants of a goal are those of its own method, and so the likeliest limits of its other checks.
const MAX_LIMITS_TRIED: usize = 8;

/// A shrunk program that fires a throw.
pub struct Finding {
    win: Win,
    pub scope: Scope,

    /// Methods of the classes that the test is about, the likeliest first.
    pub subjects: Vec<MethodId>,
}

impl Finding {
    pub fn generator(&self) -> GeneratorName {
        self.win.generator
    }

    /// What the call throws, then its causes down to the target's exception.
    pub fn thrown(&self) -> &[Thrown] {
        &self.win.thrown
    }
}

impl Search {
    /// The winner of this rank for a throw, shrunk.
    pub fn finding(&mut self, index: &Index, id: ThrowId, rank: usize) -> Result<Option<Finding>> {
        let Some(win) = self.state.wins.get(&id).and_then(|wins| wins.get(rank % WINS_KEPT)).cloned() else {
            return Ok(None);
        };
        let reload = win.leaves_traces || rank >= WINS_KEPT;
        let runs_left = if reload { MAX_SHRINK_RUNS_WITH_TRACES } else { MAX_SHRINK_RUNS };
        let goal = self.targets.iter().map(|target| &target.goal).find(|goal| goal.id == id);
        let own_nodes = goal.map_or(Vec::new(), |goal| goal.own_nodes.clone().collect());
        let mut judge = Shrinking { state: &mut self.state, id, own_nodes, win: win.clone(), reload, runs_left };
        let mut program = shrink(win.program, &mut judge)?;
        program = close_texts(program, &mut judge)?;
        let entry = program.steps.last().and_then(Step::member);
        if let Some(happy) = entry.and_then(|entry| judge.state.pool.happy_call(entry)).cloned() {
            let limits = goal.map_or(&[][..], |goal| &goal.dictionary.numbers);
            program = make_others_valid(program, &happy, &limits[..limits.len().min(MAX_LIMITS_TRIED)], &mut judge)?;
        }
        // A run tells what the JDK compared only while a node is watched.
        let watched = goal.map_or(&[][..], |goal| &goal.near[..goal.near.len().min(1)]);
        if program.steps.iter().any(|step| moves_to_compared(step, &judge.state.catalog))
            && let Some((_, run)) =
                judge.state.run(vec![program.clone()], RunOptions { watched, reload, ..RunOptions::default() })?.first()
        {
            program = move_to_compared(program, &literal_pairs(&run.compared), &mut judge)?;
        }
        let boundaries = goal.map_or(&[][..], |goal| &goal.boundaries);
        move_to_boundaries(program, boundaries, &mut judge)?;
        for boundary in boundaries.iter().filter(|boundary| boundary.is_last) {
            move_derived_number(&judge.win.program.clone(), boundary, &mut judge)?;
        }
        let entry = entry_of(&judge.win.program, &judge.state.catalog);
        let reads = properties_read(entry.into_iter().chain([index.throw(id).method]).collect(), index);
        fill_beans(judge.win.program.clone(), &reads, &mut judge)?;
        tell_ids_apart(judge.win.program.clone(), &mut judge)?;
        if let Some(stated) = with_default_stated(&judge.win.program, &judge.win.calls, &judge.state.catalog) {
            state_if_it_decides(stated, judge.win.program.clone(), &mut judge)?;
        }
        let in_order = arranged(&judge.win.program, &judge.state.catalog);
        if in_order != judge.win.program {
            judge.still_wins(in_order)?;
        }
        let win = Win { generator: win.generator, ..judge.win };
        let catalog = &self.state.catalog;
        let (steps, entry) = (&win.program.steps, entry_of(&win.program, catalog));
        let receiver = win
            .program
            .last_receiver(catalog)
            .map(|class| catalog.class(class))
            .filter(|class| class.scope != Scope::Nowhere);
        let of_receiver = receiver.and_then(|class| class.members.iter().find_map(|id| catalog.member(*id).source));
        let inherits = |own: &MethodId| entry.is_none_or(|entry| index.method(entry).owner != index.method(*own).owner);
        let called = steps.iter().rev().filter_map(|step| catalog.member(step.member()?).source);
        let subjects = of_receiver
            .filter(inherits)
            .into_iter()
            .chain(entry)
            .chain([index.throw(id).method])
            .chain(called)
            .collect();
        Ok(Some(Finding { subjects, scope: win.program.scope(catalog), win }))
    }

    pub fn sketch(&self, finding: &Finding, dialect: &Dialect, typing: Typing) -> Sketch {
        render::sketch(&finding.win.program, Some(&finding.win), &self.state.catalog, &self.stubs, dialect, typing)
    }

    /// The nearest class of an exception that a test in `test_class` can name: as source, and its import.
    pub fn exception_name(&self, thrown: &Thrown, test_class: &str) -> Option<(String, Vec<String>)> {
        let (catalog, scope) = (&self.state.catalog, Scope::TestClass(test_class.into()));
        let mut classes = thrown.classes.iter().filter_map(|name| catalog.class_named(name));
        let class = classes.find(|id| scope.and(&catalog.class(*id).scope) == scope)?;
        let mut names = Names::importing(catalog, package_of(test_class));
        Some((names.of(class), names.imports()))
    }

    /// The program that came nearest to a throw without firing it.
    pub fn nearest_miss(&self, id: ThrowId, dialect: &Dialect) -> Option<Sketch> {
        let goal = &self.targets.iter().find(|target| target.goal.id == id)?.goal;
        let program = self.state.archive.smallest(self.state.archive.frontier(goal).next()?)?;
        Some(render::sketch(program, None, &self.state.catalog, &self.stubs, dialect, Typing::Inferred))
    }

    /// Why the search has no winner for a throw; `None` if time ran out before its turn.
    pub fn obstacle(&self, id: ThrowId) -> Option<Miss> {
        let target = self.targets.iter().find(|target| target.goal.id == id && target.is_tried)?;
        let (goal, archive) = (&target.goal, &self.state.archive);
        let nearest = archive.frontier(goal).next();
        let has_entered = nearest.is_some_and(|node| goal.own_nodes.contains(&node));
        Some(if goal.entries.is_empty() {
            Miss::no_entry()
        } else if !self.state.wins[&id].is_empty() {
            ReasonCode::NoTestClass.because("calls fired it, but no class that the build runs can hold them as a test")
        } else if nearest.is_some() && nearest == goal.near.first().copied() {
            ReasonCode::Caught.because("a call fired it, but the project's own code caught the exception")
        } else if goal.accident_node().is_some_and(|node| archive.smallest(node).is_some()) {
            ReasonCode::NullDereference
                .because("calls got to it only by a null dereference, which is no behaviour to test")
        } else if target.deaths >= MAX_DEATHS {
            ReasonCode::NotFinished.because("calls on the way to it hung or ended the JVM")
        } else if has_entered && goal.wants_failure {
            ReasonCode::NothingFailed.because("calls got into its method, but none made the try block fail")
        } else if has_entered {
            ReasonCode::ConditionNotMet.because("calls got into its method, but none met its condition")
        } else if let Some(what) = target.frequent_attempt() {
            ReasonCode::Refused.because(format!("no call got into its method; one was refused, because it {what}"))
        } else {
            ReasonCode::MethodNotReached.because("no call got into its method")
        })
    }

    /// Whether any program has fired the throw, even if nothing came of it.
    pub fn has_fired(&self, id: ThrowId) -> bool {
        let node = self.targets.iter().find(|target| target.goal.id == id).and_then(|target| target.goal.near.first());
        node.is_some_and(|node| self.state.archive.smallest(*node).is_some())
    }
}

/// The method whose code the last step runs first.
pub(super) fn entry_of(program: &Program, catalog: &Catalog) -> Option<MethodId> {
    let member = catalog.member(program.steps.last()?.member()?);
    let receiver = program.last_receiver(catalog);
    let overrides =
        receiver.into_iter().flat_map(|class| catalog.lineage(class)).flat_map(|class| &catalog.class(class).members);
    let mut overrides = overrides.map(|id| catalog.member(*id)).filter(|other| other.info.key == member.info.key);
    overrides.find_map(|other| other.source).or(member.source)
}

struct Shrinking<'a> {
    state: &'a mut SearchState,
    id: ThrowId,
    /// Those of the throw's method.
    own_nodes: Vec<usize>,
    win: Win,
    reload: bool,
    runs_left: usize,
}

impl Shrinking<'_> {
    /// `None` once its runs are used up, and for a program that no test could hold.
    fn run(&mut self, program: Program, with_values: bool) -> Result<Option<(Program, ProgramRun)>> {
        let Some(left) = self.runs_left.checked_sub(1) else { return Ok(None) };
        let options = RunOptions { reload: self.reload, with_values, ..RunOptions::default() };
        let ran = self.state.run(vec![program], options)?.pop();
        self.runs_left = if ran.as_ref().is_some_and(|(_, run)| run.died) { 0 } else { left };
        Ok(ran)
    }
}

impl Judge for Shrinking<'_> {
    fn still_wins(&mut self, program: Program) -> Result<Option<Program>> {
        let ran = self.run(program, false)?;
        let is_as_good = |win: &Win| win.cost() - win.size <= self.win.cost() - self.win.size;
        let win = ran.and_then(|(program, run)| self.state.win(self.id, &program, &run)).filter(is_as_good);
        Ok(win.map(|win| {
            self.win = win;
            self.win.program.clone()
        }))
    }

    fn still_wins_whole(&mut self, program: Program) -> Result<Option<Program>> {
        let (before, steps) = (self.win.clone(), program.steps.len());
        let won = self.still_wins(program)?.filter(|ran| ran.steps.len() == steps);
        if won.is_none() {
            self.win = before;
        }
        Ok(won)
    }

    fn completes(&mut self, program: Program) -> Result<bool> {
        let steps = program.steps.len();
        let ran = self.run(program, false)?;
        Ok(ran.is_some_and(|(_, run)| !run.is_refused && run.thrown.is_empty() && run.made.len() == steps))
    }

    fn gives_nothing(&mut self, program: Program) -> Result<bool> {
        let last = program.steps.len() - 1;
        let token = self.run(program, true)?.and_then(|(_, run)| run.values.get(last)?.clone());
        let value = token.and_then(|token| Literal::from_token(&token));
        Ok(value.is_some_and(|value| value == Literal::Null || value.as_integer() == Some(0)))
    }

    fn value_at(&mut self, boundary: &Boundary, program: Program) -> Result<Option<i64>> {
        let options = RunOptions { reload: self.reload, watched: &self.own_nodes, ..RunOptions::default() };
        let Some((_, run)) = self.state.run(vec![program], options)?.pop() else { return Ok(None) };
        // The deciding comparison is the last one made.
        for Gain(.., operands) in run.gains.iter().rev() {
            let number = |at: usize| Literal::from_token(operands.get(at)?.as_deref()?)?.as_integer();
            if let (Some(value), Some(limit)) = (number(0), number(1))
                && [boundary.inside, boundary.outside].contains(&limit)
                && value.cmp(&boundary.outside) == boundary.inside.cmp(&boundary.outside)
            {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    fn knowledge(&self) -> (&Catalog, &Pool) {
        (&self.state.catalog, &self.state.pool)
    }
}
