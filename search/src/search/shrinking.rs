//! Takes a winner through the shrinker's passes, and runs the programs that they propose.

use crate::archive::Ending;
use crate::catalog::{Catalog, Scope};
use crate::goal::{Goal, properties_read, properties_tested, with_callees};
use crate::mocks::with_default_stated;
use crate::pool::Pool;
use crate::program::{Program, Step, entry_of};
use crate::shrink::{self, Judge, Outcome};
use crate::state::{SearchState, literal_pairs};
use crate::values::ordinary;
use crate::win::Win;
use throwline_core::Result;
use throwline_core::guard::Boundary;
use throwline_core::index::Index;
use throwline_core::java::Type;
use throwline_core::literal::Literal;
use throwline_jvm::{Gain, ProgramRun, RunOptions};

const MAX_RUNS: usize = 4000;
/// Each of these loads the project's classes anew.
const MAX_RUNS_WITH_RELOAD: usize = 80;
/// The first constants of a goal are those of its own method, and so the likeliest limits of its other checks.
const MAX_LIMITS_TRIED: usize = 8;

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
    let mut judge =
        Shrinking { state, goal, win: win.clone(), reload: false, stays_free, prefers_samples, runs_left: MAX_RUNS };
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

/// First makes the program small, then puts what decides at its limit, and then makes all else ordinary. Returns what is wrong
/// with the test's one faulty value, if that shows.
fn improve(judge: &mut Shrinking, index: &Index) -> Result<Option<shrink::Fault>> {
    let goal = judge.goal;
    // Only a shrinker's run reports the steps' values, and a program may be too small for any pass to change.
    judge.still_wins_whole(judge.program())?;
    shrink::shrink(judge.program(), judge)?;
    let properties_tested =
        |judge: &Shrinking| properties_tested(goal.method, goal.id, judge.win.tests_skipped.unwrap_or(0), index);
    shrink::set_state_directly(&properties_tested(judge), judge)?;
    if judge.prefers_samples {
        shrink::use_samples(judge)?;
    }
    if goal.wants_failure {
        shrink::use_plain_failures(judge)?;
    } else {
        shrink::drop_needless_failures(judge)?;
    }
    shrink::close_texts(judge.program(), judge)?;
    shrink::spoil_valid_texts(judge)?;
    shrink::fill_variable_arguments(judge)?;
    shrink::use_plain_times(judge)?;
    shrink::move_towards_zero(judge)?;
    shrink::unshare_values(judge)?;
    let entry = judge.win.program.steps.last().and_then(Step::member);
    if let Some(happy) = entry.and_then(|entry| judge.state.pool.happy_call(entry)).cloned() {
        shrink::complete_builder(&happy, judge)?;
        let limits = &goal.dictionary.numbers;
        shrink::make_others_valid(judge.program(), &happy, &limits[..limits.len().min(MAX_LIMITS_TRIED)], judge)?;
    }

    let entry = entry_of(&judge.win.program, &judge.state.catalog);
    let methods = with_callees(entry.into_iter().chain([goal.method]).collect(), index);
    let code: String = methods.iter().map(|method| index.method(*method).source.as_str()).collect();
    if goal.ends_in_comparison {
        let reads_clock = ["now(", "Clock", "new Date("].iter().any(|sign| code.contains(sign));
        shrink::move_to_compared(&judge.compared()?, reads_clock, judge)?;
    }
    shrink::move_to_boundaries(judge.program(), &goal.boundaries, judge)?;
    for boundary in goal.boundaries.iter().filter(|boundary| boundary.is_last) {
        shrink::move_derived_number(&judge.program(), boundary, judge)?;
        if shrink::use_ordinary_constants(judge)? {
            shrink::move_derived_number(&judge.program(), boundary, judge)?;
        }
    }

    shrink::fill_only_argument(judge)?;
    shrink::answer_what_is_handed_on(judge)?;
    shrink::answer_getters(judge)?;
    shrink::arrange(judge)?;
    shrink::tell_ids_apart(judge)?;
    shrink::answer_each_call_apart(judge)?;
    shrink::give_each_role_its_entity(judge)?;
    let tested = properties_tested(judge);
    let reads = properties_read(&methods, index);
    shrink::fill_beans(judge.program(), &reads, judge)?;
    shrink::set_what_is_looked_up(&reads, judge)?;
    shrink::state_deciding_defaults(&tested, judge)?;
    shrink::state_settings(&tested, judge)?;
    shrink::tell_ids_apart(judge)?;
    shrink::arrange(judge)?;
    shrink::name_keys_by_lookup(judge)?;
    shrink::use_names_of_constants(&goal.clues.parsed_enums, judge)?;
    shrink::use_telling_texts(if entry == Some(goal.method) { &goal.caught } else { &[] }, judge)?;
    shrink::end_after_start(judge)?;
    // A number that lies at its limit has to stay there.
    if !goal.boundaries.iter().any(|boundary| boundary.is_last) && !goal.ends_in_comparison {
        shrink::use_usual_numbers(judge)?;
    }
    shrink::agree_with_lookups(judge)?;
    shrink::ask_for_own_keys(judge)?;
    // What fires a handler is a failure, and no answer before that.
    if !goal.wants_failure
        && let Some(stated) = with_default_stated(&judge.win.program, &judge.win.calls, &code, &judge.state.catalog)
    {
        let tests_property =
            tested.iter().any(|read| read.owner.class_name().is_some_and(|class| !class.starts_with("java.")));
        shrink::state_if_it_decides(stated, judge.program(), tests_property, judge)?;
    }
    // The owner's id of a fixture's entity shows only where the code compares it.
    let mut constants: Vec<Literal> =
        judge.compared()?.into_iter().take(MAX_LIMITS_TRIED).map(|(_, wanted)| wanted).collect();
    constants.extend(constants_of(goal, &judge.state.catalog));
    let fault = shrink::leave_one_fault(&constants, judge)?;
    shrink::mark_wrong_password(judge)?;
    shrink::mark_refused_text(judge)?;
    shrink::use_named_values(judge)?;
    shrink::mark_unknown_key(judge)?;
    shrink::chain_builders(judge)?;
    shrink::arrange(judge)?;
    Ok(fault)
}

/// The numbers and the names of constants that may be valid inputs on the way to the throw.
fn constants_of(goal: &Goal, catalog: &Catalog) -> Vec<Literal> {
    let numbers =
        goal.dictionary.numbers.iter().take(MAX_LIMITS_TRIED).map(|number| Literal::number(&Type::Long, *number));
    let mut constants: Vec<Literal> = numbers.collect();
    for class in &goal.clues.parsed_enums {
        let usual = ordinary::constants(*class, catalog).into_iter().take(MAX_LIMITS_TRIED);
        constants.extend(usual.map(|id| Literal::Text(catalog.member(id).name.as_str().into())));
    }
    constants.extend(goal.clues.valid_texts.iter().take(MAX_LIMITS_TRIED).cloned().map(Literal::Text));
    constants
}

struct Shrinking<'a> {
    state: &'a mut SearchState,
    goal: &'a Goal,
    win: Win,
    /// Each run loads the classes anew.
    reload: bool,
    /// The program may take nothing from a test class.
    stays_free: bool,
    prefers_samples: bool,
    runs_left: usize,
}

impl Shrinking<'_> {
    /// `None` once its runs are used up, and for a program that no test could hold.
    fn run(&mut self, program: Program, options: RunOptions) -> Result<Option<(Program, ProgramRun)>> {
        let Some(left) = self.runs_left.checked_sub(1) else { return Ok(None) };
        let ran = self.state.run(vec![program], RunOptions { reload: self.reload, ..options })?.pop();
        self.runs_left = if ran.as_ref().is_some_and(|(_, run)| run.died) { 0 } else { left };
        Ok(ran)
    }

    /// The values that the winner gives the JDK to compare, the latest first, each with one that would change the result.
    fn compared(&mut self) -> Result<Vec<(Literal, Literal)>> {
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
        let is_as_good = |win: &Win| win.cost() - win.size <= self.win.cost() - self.win.size;
        let win = ran.and_then(|(program, run)| self.state.win(self.goal.id, &program, &run)).filter(is_as_good);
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

    fn result_of(&mut self, program: Program) -> Result<Option<Literal>> {
        let last = program.steps.len() - 1;
        let options = RunOptions { with_values: true, ..RunOptions::default() };
        let token = self.run(program, options)?.and_then(|(_, run)| run.values.get(last)?.clone());
        Ok(token.and_then(|token| Literal::from_token(&token)))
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

    fn knowledge(&self) -> (&Catalog, &Pool) {
        (&self.state.catalog, &self.state.pool)
    }
}
