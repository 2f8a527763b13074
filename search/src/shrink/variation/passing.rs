//! A winner has only what its own throw needs, so a later check may refuse it too: a builder lacks two values, or a graph both
//! ends of an edge. No change of a value mends that. The shortest program whose call returns has all of it, and can lack one thing.

use super::{MAX_CHANGES_PER_TEST, SPARE_SIZE, changes, is_used};
use crate::archive::Ending;
use crate::program::{Program, Step};
use crate::shrink::contrast::ending_of_twin;
use crate::shrink::{Judge, Passes, improved, shrink, use_telling_texts, use_usual_objects, without_step};
use throwline_core::Result;
use throwline_core::literal::Literal;

const MAX_TESTS: usize = 2;

/// Returns whether such a program has taken the winner's place. `constants` are values that the code on the way knows.
pub fn vary_passing_call(constants: &[Literal], judge: &mut dyn Judge) -> Result<bool> {
    let winner = judge.winner().clone();
    // What a mock would answer later cannot be in a test with strict stubs.
    let Some(called) = winner.program.steps.last().and_then(Step::member).filter(|_| winner.calls.is_empty()) else {
        return Ok(false);
    };
    if !matches!(ending_of_twin(constants, judge)?, Some(Ending::AtThrow(_))) {
        return Ok(false);
    }
    let pool = judge.knowledge().1;
    let mut starts: Vec<(Program, Passes)> = Vec::new();
    for test in pool.tests_of(called).iter().take(MAX_TESTS) {
        starts.push((test.clone(), drop_needless_steps));
    }
    starts.extend(pool.happy_call(called).map(|found| (found.clone(), make_plain as Passes)));
    for (start, passes) in starts {
        let Some(passing) = judge.with_passes(start, passes)? else { continue };
        let mut changed = changes::toward(&winner.program, &passing, judge.catalog());
        changed.truncate(MAX_CHANGES_PER_TEST);
        if !judge.takes_first_of(changed)? {
            continue;
        }
        let (varied, catalog) = (judge.winner(), judge.catalog());
        let strict = varied.program.only(|at| is_used(at, varied, catalog)).without_idle_steps(catalog);
        let has_won = judge.still_wins_whole(strict)?.is_some();
        let varied = judge.winner();
        if has_won
            && varied.program.steps.len() > winner.program.steps.len()
            && varied.program.odd_literals() <= winner.program.odd_literals()
            && varied.cost() <= winner.cost() + SPARE_SIZE
        {
            use_telling_texts(&[], judge)?;
            return Ok(true);
        }
        judge.go_back_to(winner.clone());
    }
    Ok(false)
}

/// An existing test has its author's values, which are better than any that shrinking finds.
fn drop_needless_steps(judge: &mut dyn Judge) -> Result<()> {
    improved(judge.program(), &without_step, judge)?;
    Ok(())
}

fn make_plain(judge: &mut dyn Judge) -> Result<()> {
    shrink(judge.program(), judge)?;
    use_usual_objects(judge)
}
