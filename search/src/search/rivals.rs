//! Which of a throw's many winners the search meets first is chance, and shrinking cannot turn every one into a good test. So
//! a test with blemishes gets rivals, made afresh and shrunk in the same way, and the best of them all is taken.

use super::blemishes::blemishes;
use super::shrinking::shrunk;
use super::{BATCH, STUBBING_ROUNDS};
use crate::builder::Builder;
use crate::goal::{Goal, Writers};
use crate::mocks::with_stub;
use crate::program::Program;
use crate::state::SearchState;
use crate::win::Win;
use crate::{mutate, solver};
use fastrand::Rng;
use throwline_core::Result;
use throwline_core::index::Index;
use throwline_jvm::RunOptions;

const MAX_RIVALS: usize = 4;
/// In the units of a program's size.
const COST_OF_BLEMISH: usize = 40;
/// That of about ten steps. A longer test may have a much shorter rival.
const USUAL_SIZE: usize = 180;
/// A rival that is hardly better is only different.
const MIN_GAIN: usize = 12;
/// The CPU time that slow programs may take while rivals are looked for.
const MAX_SLOW_MILLIS: u64 = 500;

/// `first` is shrunk already.
pub(super) fn best_of_rivals(
    first: Win,
    goal: &Goal,
    writers: &Writers,
    index: &Index,
    state: &mut SearchState,
) -> Result<Win> {
    let is_clean = |win: &Win, state: &SearchState| {
        blemishes(win, goal, &state.catalog, &state.pool) == 0 && win.size <= USUAL_SIZE
    };
    if first.leaves_traces || is_clean(&first, state) {
        return Ok(first);
    }
    // The finishing passes add steps to make a test realistic, so its size counts for less than in the search.
    let score = |win: &Win, state: &SearchState| {
        win.cost() - win.size + win.size / 4 + COST_OF_BLEMISH * blemishes(win, goal, &state.catalog, &state.pool)
    };
    let mut best = first;
    for rival in rivals(&best, goal, writers, state)? {
        let rival = shrunk(rival, false, true, goal, index, state)?;
        if score(&rival, state) + MIN_GAIN <= score(&best, state) && wins_from_clean_state(&rival, goal, state)? {
            best = Win { generator: best.generator, ..rival };
        }
        if is_clean(&best, state) {
            break;
        }
    }
    Ok(best)
}

/// Other winners with no more flaws than `first`, the cheapest first.
fn rivals(first: &Win, goal: &Goal, writers: &Writers, state: &mut SearchState) -> Result<Vec<Win>> {
    // With numbers of its own, a throw's rivals do not depend on which other throws needed some.
    let mut rng = Rng::with_seed(goal.id.0 as u64);
    let mut programs = Vec::new();
    for _ in 0..BATCH {
        let mut builder = Builder::new(&state.catalog, &state.pool, goal, &mut rng);
        programs.extend(solver::call_toward_goal(&mut builder, writers).map(|_| Program { steps: builder.steps }));
        for _ in 0..2 {
            let mut builder = Builder::new(&state.catalog, &state.pool, goal, &mut rng);
            programs.extend(mutate::changed_once(&mut builder, writers, &first.program));
        }
    }
    let (mut found, mut slow_millis) = (Vec::new(), 0);
    for _ in 0..=STUBBING_ROUNDS {
        let mut with_more_stubs = Vec::new();
        for batch in programs.chunks(BATCH / 4) {
            for (program, run) in state.run(batch.to_vec(), RunOptions::default())? {
                slow_millis += if run.died { MAX_SLOW_MILLIS } else { run.slow_millis };
                if run.is_refused {
                    continue;
                } else if let Some(win) = state.win(goal.id, &program, &run) {
                    found.push(win);
                } else if !run.mock_calls.is_empty() {
                    let calls = state.collaborations(&program, &run);
                    let mut builder = Builder::new(&state.catalog, &state.pool, goal, &mut rng);
                    with_more_stubs.extend(with_stub(&mut builder, &program, &calls));
                }
            }
            if slow_millis >= MAX_SLOW_MILLIS {
                return Ok(Vec::new());
            }
        }
        programs = with_more_stubs;
    }
    found.retain(|win| win.cost() - win.size <= first.cost() - first.size && !win.leaves_traces);
    found
        .sort_by_cached_key(|win| win.cost() + COST_OF_BLEMISH * blemishes(win, goal, &state.catalog, &state.pool) / 4);
    // Two programs with the same calls most often shrink to the same test.
    let calls = |win: &Win| {
        win.program.without_idle_steps(&state.catalog).steps.iter().map(|step| step.action).collect::<Vec<_>>()
    };
    let mut seen = vec![calls(first)];
    found.retain(|win| {
        let is_new = !seen.contains(&calls(win));
        seen.push(calls(win));
        is_new
    });
    found.truncate(MAX_RIVALS);
    Ok(found)
}

/// A rival may have won only through static state that other programs have left.
fn wins_from_clean_state(rival: &Win, goal: &Goal, state: &mut SearchState) -> Result<bool> {
    let ran = state.run(vec![rival.program.clone()], RunOptions { reload: true, ..RunOptions::default() })?;
    Ok(ran.first().and_then(|(program, run)| state.win(goal.id, program, run)).is_some_and(|win| !win.leaves_traces))
}
