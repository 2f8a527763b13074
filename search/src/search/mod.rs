//! A search of one module: its stages and their budgets.

mod blemishes;
mod chance;
mod findings;
mod parents;
mod prepare;
mod rivals;
mod shrinking;
mod stages;

pub use findings::{FINDINGS_PER_THROW, Finding};
pub use prepare::{SearchInputs, WinnerConstraints};

use crate::builder::Builder;
use crate::goal::{Goal, GoalGraph};
use crate::mocks::with_stub;
use crate::program::Program;
use crate::solver;
use crate::state::{BatchResult, SearchState};
use crate::stubs::Stub;
use crate::win::Win;
use std::collections::BTreeSet;
use std::time::Instant;
use throwline_core::Result;
use throwline_core::index::ThrowId;
use throwline_core::progress::{Progress, is_past};
use throwline_core::report::GeneratorName;
use throwline_jvm::RunOptions;

const BATCH: usize = 48;
const SOLVER_PASSES: usize = 4;
const STUBBING_ROUNDS: usize = 5;
/// The batches that one throw gets in one pass, unless it keeps coming nearer.
const BATCHES_PER_TURN: usize = 4;
/// A hard throw may take so many times its share from the easy ones.
const MAX_SHARES: usize = 6;
const WATCHED_NODES: usize = 6;
/// After so many programs have hung or ended the JVM, a throw is given up.
const MAX_DEATHS: usize = 2;
/// So it is once its slow programs have taken this much CPU time.
const MAX_SLOW_MILLIS: u64 = 8000;

struct TargetState {
    goal: Goal,
    /// The other throws of the search whose methods have the same name.
    twins: Vec<ThrowId>,
    /// The positions of the seeds that end in a call which can lead to it.
    seeds: Vec<usize>,
    runs: usize,
    deaths: usize,
    slow_millis: u64,
    /// What the guard first refused a program for it.
    attempt: Option<String>,
    programs: usize,
    refused: usize,
    is_tried: bool,
    /// A winner has fired it only with some random numbers.
    is_won_by_chance: bool,
}

impl TargetState {
    fn note(&mut self, outcome: &BatchResult) {
        self.deaths += outcome.deaths;
        self.slow_millis += outcome.slow_millis;
        self.attempt = self.attempt.take().or(outcome.attempt.clone());
        self.programs += outcome.programs;
        self.refused += outcome.refused;
    }

    fn is_too_slow(&self) -> bool {
        self.slow_millis >= MAX_SLOW_MILLIS
    }

    fn is_given_up(&self) -> bool {
        self.deaths >= MAX_DEATHS || self.is_too_slow()
    }

    /// What the guard refused, if that happened often enough to explain a miss. Any search strays into a refusal.
    fn frequent_attempt(&self) -> Option<&str> {
        if self.refused * 4 >= self.programs { self.attempt.as_deref() } else { None }
    }
}

pub struct Search {
    state: SearchState,
    goal_graph: GoalGraph,
    stubs: Vec<Stub>,
    /// What `mutate` starts from.
    seeds: Vec<Program>,
    /// The nodes whose nearest program has been tried with its inputs written out.
    spelt_nodes: BTreeSet<usize>,
    /// Those whose nearest program has been tried with every class.
    swept_nodes: BTreeSet<usize>,
    targets: Vec<TargetState>,
}

impl Search {
    /// No batch begins after `until`, here and in [`Self::mutate`].
    pub fn solve(&mut self, until: Option<Instant>, progress: &dyn Progress) -> Result<()> {
        self.state.generator = GeneratorName::Solver;
        for pass in 0..SOLVER_PASSES {
            for target in &mut self.targets {
                progress.checkpoint()?;
                // The first pass takes every throw, since a direct test beats one that was found on the way.
                if (pass == 0 || !is_won(&self.state, target)) && !target.is_given_up() && !is_past(until) {
                    target.is_tried = true;
                    let SearchState { catalog, pool, rng, .. } = &mut self.state;
                    let draw = |_| {
                        let mut builder = Builder::new(catalog, pool, &target.goal, rng);
                        solver::call_toward_goal(&mut builder, &self.goal_graph.writers)
                            .map(|_| Program { steps: builder.steps })
                    };
                    let programs = (0..BATCH << pass.min(1)).filter_map(draw).collect();
                    try_out_and_stub(&mut self.state, target, programs)?;
                }
                progress.advance(u64::from(pass + 1 == SOLVER_PASSES));
            }
            self.recheck()?;
        }
        Ok(())
    }

    /// `share` is the number of programs for each throw of the search, on average.
    pub fn mutate(&mut self, share: usize, until: Option<Instant>, progress: &dyn Progress) -> Result<()> {
        self.state.generator = GeneratorName::Mutate;
        if self.targets.iter().all(|target| is_won(&self.state, target)) {
            return Ok(());
        }
        for batch in self.seeds.chunks(BATCH).take_while(|_| !is_past(until)) {
            progress.checkpoint()?;
            self.state.try_out(batch.to_vec(), &[])?;
        }
        self.share_out_seeds();
        let (total, start, mut shown) = (share * self.targets.len().max(MAX_SHARES), self.state.runs, 0);
        let is_open = |state: &SearchState, target: &TargetState| {
            // A test with a flaw is worth a little more searching, and one that is likely to be refused a whole share.
            let limit = match state.wins[&target.goal.id].first() {
                None => MAX_SHARES * share,
                Some(win) if win.leaves_traces || win.has_read_variable => share,
                Some(_) => share / 8,
            };
            !is_won(state, target)
                && target.runs < limit
                && !target.is_given_up()
                && !target.goal.near.is_empty()
                && !is_past(until)
        };
        while self.state.runs - start < total && self.targets.iter().any(|target| is_open(&self.state, target)) {
            for at in 0..self.targets.len() {
                let mut batches = BATCHES_PER_TURN;
                while batches > 0 && is_open(&self.state, &self.targets[at]) {
                    progress.checkpoint()?;
                    batches = if self.mutate_once(at)? { BATCHES_PER_TURN } else { batches - 1 };
                }
                let done = ((self.state.runs - start) * self.targets.len() / total).min(self.targets.len());
                progress.advance((done - std::mem::replace(&mut shown, done)) as u64);
            }
            self.recheck()?;
        }
        for target in &mut self.targets {
            target.is_tried |= target.runs > 0 || !is_past(until);
        }
        Ok(())
    }

    /// Returns whether a mutant came nearer.
    fn mutate_once(&mut self, at: usize) -> Result<bool> {
        self.spell_out_nearest(at)?;
        self.try_unguided_inputs(at)?;
        let frontier = self.frontier(at);
        let programs = (0..BATCH).filter_map(|_| self.next_mutant(at, &frontier)).collect();
        let target = &mut self.targets[at];
        let before = self.state.runs;
        let outcome = self.state.try_out(programs, &frontier[..frontier.len().min(WATCHED_NODES)])?;
        target.runs += (self.state.runs - before).max(1);
        target.note(&outcome);
        Ok(outcome.came_nearer)
    }

    /// Drops the winners that only won through static state which earlier programs left. If an earlier run of the same
    /// program left it, as when a name is registered twice, the program run twice takes its place.
    fn recheck(&mut self) -> Result<()> {
        let state = &mut self.state;
        let unchecked = state.wins.iter().flat_map(|(id, wins)| wins.iter().map(move |win| (*id, win)));
        let (ids, programs): (Vec<ThrowId>, Vec<Program>) =
            unchecked.filter(|(_, win)| !win.is_rechecked).map(|(id, win)| (id, win.program.clone())).unzip();
        if programs.is_empty() {
            return Ok(());
        }
        let mut reload = true;
        for (id, program) in ids.into_iter().zip(programs) {
            let ran = state.run(vec![program.clone()], RunOptions { reload, ..RunOptions::default() })?;
            let again = ran.first().and_then(|(program, run)| state.win(id, program, run));
            let twice = if again.is_none() { run_twice(state, id, &program)? } else { None };
            let wins = state.wins.entry(id).or_default();
            reload = again.is_none() || wins.iter().any(|win| win.program == program && win.leaves_traces);
            wins.retain(|win| win.program != program || again.is_some());
            for win in wins.iter_mut().filter(|win| win.program == program) {
                win.is_rechecked = true;
            }
            wins.extend(twice);
            wins.sort_by_key(Win::cost);
        }
        Ok(())
    }

    /// Frees the JVMs' memory until they are needed again.
    pub fn stop_jvms(&mut self) {
        self.state.executor.stop_jvms();
    }
}

/// A mock's default answer often ends a call early, at no branch that could guide a mutant. So each program whose mocks
/// were called gets one more stub, round after round.
fn try_out_and_stub(state: &mut SearchState, target: &mut TargetState, mut programs: Vec<Program>) -> Result<()> {
    for _ in 0..=STUBBING_ROUNDS {
        let outcome = state.try_out(programs, &[])?;
        target.note(&outcome);
        if outcome.with_calls.is_empty() || is_won(state, target) || target.is_given_up() {
            break;
        }
        let SearchState { catalog, pool, rng, .. } = state;
        programs = Vec::new();
        for (program, calls) in outcome.with_calls.iter().take(BATCH) {
            programs.extend(with_stub(&mut Builder::new(catalog, pool, &target.goal, rng), program, calls));
        }
    }
    Ok(())
}

fn run_twice(state: &mut SearchState, id: ThrowId, program: &Program) -> Result<Option<Win>> {
    let ran = state.run(vec![program.after(program)], RunOptions { reload: true, ..RunOptions::default() })?;
    let win = ran.first().and_then(|(program, run)| state.win(id, program, run));
    Ok(win.map(|win| Win { leaves_traces: true, is_rechecked: true, ..win }))
}

fn is_won(state: &SearchState, target: &TargetState) -> bool {
    state.wins[&target.goal.id].first().is_some_and(|win| win.cost() == win.size)
}
