//! Shrinks a winner, and runs the programs that the shrinker's passes propose.

use super::stages::improve;
use crate::archive::Ending;
use crate::catalog::{Catalog, Scope};
use crate::goal::Goal;
use crate::mocks::Collaboration;
use crate::pool::Pool;
use crate::program::Program;
use crate::shrink::{Judge, Outcome, Passes};
use crate::state::{SearchState, literal_pairs};
use crate::win::Win;
use std::sync::Arc;
use throwline_core::Result;
use throwline_core::guard::Boundary;
use throwline_core::index::Index;
use throwline_core::literal::Literal;
use throwline_jvm::{Gain, ProgramRun, RunOptions};

const MAX_RUNS: usize = 4000;
/// A slow run counts as one more for each such time, so that no winner is shrunk for over 20 seconds.
const SLOW_MILLIS_PER_RUN: u64 = 5;
/// A program that hangs takes seconds. On a busy machine a sound one may seem to, so the first does not end the shrinking.
const RUNS_PER_DEATH: usize = MAX_RUNS / 3;
/// Each of these loads the project's classes anew.
const MAX_RUNS_WITH_RELOAD: usize = 80;

/// With `is_apart`, it is shrunk for a test class of its own. Only a throw's first attempt `prefers_samples`, in case a nested
/// class is what the build refuses.
pub(super) fn shrunk(
    win: Win,
    is_apart: bool,
    prefers_samples: bool,
    goal: &Goal,
    index: &Index,
    state: &mut SearchState,
) -> Result<Win> {
    let stays_free = is_apart && !matches!(win.program.scope(&state.catalog), Scope::TestClass(_));
    let mut judge = Shrinking {
        state,
        goal,
        win: win.clone(),
        reload: false,
        stays_free,
        prefers_samples,
        runs_left: MAX_RUNS,
        wants_return: false,
    };
    // The search's other programs may have left its JVMs in a state in which nothing wins.
    if !win.leaves_traces && !is_apart && judge.still_wins_whole(win.program.clone())?.is_none() {
        judge.state.executor.stop_jvms();
        judge.runs_left = MAX_RUNS;
    }
    // Where static state may have a part, the quick way counts only if its result wins without what its runs have left.
    let minds_state = win.leaves_traces || is_apart;
    let mut fault = None;
    let mut is_done = !minds_state || judge.still_wins_whole(win.program.clone())?.is_some();
    if is_done {
        fault = improve(&mut judge, index)?;
    }
    if minds_state {
        (judge.reload, judge.runs_left) = (true, MAX_RUNS_WITH_RELOAD);
        let quick = std::mem::replace(&mut judge.win, win.clone()).program;
        is_done = is_done && judge.still_wins_whole(quick)?.is_some();
    }
    if !is_done {
        fault = improve(&mut judge, index)?;
    }
    Ok(Win { generator: win.generator, fault, ..judge.win })
}

pub(super) struct Shrinking<'a> {
    state: &'a mut SearchState,
    pub goal: &'a Goal,
    win: Win,
    /// Each run loads the classes anew.
    reload: bool,
    /// The program may take nothing from a test class.
    stays_free: bool,
    pub prefers_samples: bool,
    runs_left: usize,
    /// For the moment a program counts as a winner if its call returns.
    wants_return: bool,
}

impl Shrinking<'_> {
    /// `None` once its runs are used up, and for a program that no test could hold.
    fn run(&mut self, program: Program, options: RunOptions) -> Result<Option<(Program, ProgramRun)>> {
        let Some(left) = self.runs_left.checked_sub(1) else { return Ok(None) };
        let ran = self.state.run(vec![program], RunOptions { reload: self.reload, ..options })?.pop();
        self.runs_left = match &ran {
            Some((_, run)) if run.died => left.saturating_sub(RUNS_PER_DEATH),
            Some((_, run)) => left.saturating_sub((run.slow_millis / SLOW_MILLIS_PER_RUN) as usize),
            None => left,
        };
        Ok(ran)
    }

    /// Gives `passes` half of the runs that are left, so that a slow winner still gets the passes that follow.
    pub fn with_half_the_runs(&mut self, passes: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let kept = self.runs_left / 2;
        self.runs_left -= kept;
        passes(self)?;
        self.runs_left += kept;
        Ok(())
    }

    pub fn is_slow(&mut self) -> Result<bool> {
        Ok(self.run(self.program(), RunOptions::default())?.is_some_and(|(_, run)| run.slow_millis > 0))
    }

    fn as_winner_if_it_returns(&self, program: Program, run: &ProgramRun) -> Option<Win> {
        let is_same_call = program.steps.last()?.action == self.win.program.steps.last()?.action;
        if !is_same_call || run.is_refused || run.leaves_traces || Ending::of_outermost(run) != Ending::Returned {
            return None;
        }
        Some(Win {
            calls: self.state.collaborations(&program, run),
            values: run.values.iter().map(|token| Literal::from_token(token.as_deref()?)).collect(),
            thrown: Vec::new(),
            program,
            ..self.win.clone()
        })
    }

    /// The values that the winner gives the JDK to compare, the latest first, each with one that would change the result.
    pub fn compared(&mut self) -> Result<Vec<(Literal, Literal)>> {
        // A run tells them only while a node is watched.
        let watching = RunOptions { watched: &self.goal.near[..self.goal.near.len().min(1)], ..RunOptions::default() };
        Ok(self.run(self.program(), watching)?.map_or(Vec::new(), |(_, run)| literal_pairs(&run.compared)))
    }
}

impl Judge for Shrinking<'_> {
    fn still_wins(&mut self, program: Program) -> Result<Option<Program>> {
        if self.stays_free && matches!(program.scope(&self.state.catalog), Scope::TestClass(_)) {
            return Ok(None);
        }
        let ran = self.run(program, RunOptions { with_values: true, ..RunOptions::default() })?;
        let misses_limit = |win: &Win| self.goal.misses_limit(win.tests_skipped);
        let is_as_good = |win: &Win| {
            win.cost() - win.size <= self.win.cost() - self.win.size && misses_limit(win) <= misses_limit(&self.win)
        };
        let win = match ran {
            Some((program, run)) if self.wants_return => self.as_winner_if_it_returns(program, &run),
            Some((program, run)) => self.state.win(self.goal.id, &program, &run).filter(is_as_good),
            None => None,
        };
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

    fn outcome_of(&mut self, program: Program) -> Result<Option<Outcome>> {
        let steps = program.steps.len();
        let ran =
            self.run(program, RunOptions::default())?.filter(|(ran, run)| !run.is_refused && ran.steps.len() == steps);
        Ok(ran.map(|(_, run)| Outcome { ending: Ending::of_outermost(&run), jumps: run.jumps }))
    }

    fn with_passes(&mut self, passing: Program, passes: Passes) -> Result<Option<Program>> {
        let winner = self.win.clone();
        self.wants_return = true;
        let returns = self.still_wins_whole(passing)?.is_some();
        if returns {
            passes(self)?;
        }
        self.wants_return = false;
        Ok(Some(std::mem::replace(&mut self.win, winner).program).filter(|_| returns))
    }

    fn calls_of(&mut self, program: Program) -> Result<Arc<[Collaboration]>> {
        let ran = self.run(program, RunOptions::default())?;
        Ok(ran.map(|(program, run)| self.state.collaborations(&program, &run)).unwrap_or_default())
    }

    fn result_of(&mut self, program: Program) -> Result<Option<Literal>> {
        let last = program.steps.len() - 1;
        let options = RunOptions { with_values: true, ..RunOptions::default() };
        let mut token = || -> Result<Option<String>> {
            Ok(self.run(program.clone(), options)?.and_then(|(_, run)| run.values.get(last)?.clone()))
        };
        let (first, second) = (token()?, token()?);
        Ok(first.filter(|first| Some(first) == second.as_ref()).and_then(|token| Literal::from_token(&token)))
    }

    fn value_at(&mut self, boundary: &Boundary, program: Program) -> Result<Option<i64>> {
        let own_nodes: Vec<usize> = self.goal.own_nodes.clone().collect();
        let options = RunOptions { watched: &own_nodes, ..RunOptions::default() };
        let Some((_, run)) = self.run(program, options)? else { return Ok(None) };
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

    fn winner(&self) -> &Win {
        &self.win
    }

    fn go_back_to(&mut self, winner: Win) {
        self.win = winner;
    }

    fn knowledge(&self) -> (&Catalog, &Pool) {
        (&self.state.catalog, &self.state.pool)
    }
}
