//! Sets a winner beside a *twin*: the same test with the fewest other values that let its call go on. The first of those
//! values shows what is at fault. Each further one shows a second fault, which a later check would refuse too.

mod edits;
mod fault;

pub use edits::{Edit, edited, holders_of_one, is_empty_holder, stand_ins};

use super::boundaries::halve_towards;
use super::ids::thing_of;
use super::telling::mark_as_refused;
use super::{Judge, Outcome};
use crate::archive::Ending;
use crate::mocks::Answer;
use crate::program::{Argument, Program};
use edits::edits_of;
use throwline_analysis::words::{is_among, words_of};
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

const MAX_FAULTS: usize = 4;
/// For each of those.
const MAX_EDITS_TRIED: usize = 120;

/// Mends all of the winner's faults but the one that fires its throw, and shows that one as plainly as it can. `constants` are
/// values that the code on the way knows. Returns the fault, if the call returns without it.
pub fn leave_one_fault(constants: &[Literal], judge: &mut dyn Judge) -> Result<Option<String>> {
    let program = judge.program();
    let has_mocks = !judge.winner().calls.is_empty();
    let (edits, ending) = twin_of(&program, constants, judge)?;
    let Some((cure, others)) = edits.split_first() else { return Ok(None) };
    let mut kept: Vec<Edit> = Vec::new();
    // Where the twin's mock finds an entity that the test has not, that entity may be what a later check refuses.
    let is_made_up = program.steps[cure.step].role(judge.catalog()).is_stub() && matches!(cure.value, Answer::Made(_));
    let is_placeholder = |edit: &&Edit| match &program.steps[edit.step].arguments[edit.position] {
        Argument::Literal(literal) => literal.as_integer().is_none_or(|number| number == 0),
        Argument::Result(made) => program.steps[*made].arguments.is_empty(),
    };
    // A negative number may get past a check, but would look like a fault itself.
    let is_negative = |edit: &&Edit| matches!(&edit.value, Answer::Literal(value) if value.as_integer().is_some_and(|number| number < 0));
    for other in others.iter().filter(|edit| (!is_made_up || is_placeholder(edit)) && !is_negative(edit)) {
        kept.push(other.clone());
        if judge.still_wins_whole(edited(&program, &kept))?.is_none() {
            kept.pop();
        }
    }

    // The new values have moved the steps, so the faulty one is looked for again.
    let (mended, old) = (judge.program(), &program.steps[cure.step]);
    let holds_fault = |at: &usize| {
        let given = &old.arguments[cure.position];
        let step = &mended.steps[*at];
        step.action == old.action && (given.step().is_some() || step.arguments[cure.position] == *given)
    };
    let place = if kept.is_empty() { Some(cure.step) } else { (0..mended.steps.len()).rfind(holds_fault) };
    let Some(step) = place else { return Ok(None) };
    let cure = Edit { step, ..cure.clone() };
    let mut has_one_valid_value = false;
    if let Answer::Literal(valid) = &cure.value {
        has_one_valid_value = move_next_to(valid, &cure, judge)?;
        mark_as_refused(step, cure.position, judge)?;
    }
    // Past its last check, a twin may still fail for want of a stub.
    let is_through =
        ending.is_some_and(|ending| ending == Ending::Returned || (has_mocks && !matches!(ending, Ending::AtThrow(_))));
    // Beside the one valid number, another is neither too large nor too small.
    let is_only_fault = is_through && kept.len() == others.len() && !has_one_valid_value;
    Ok(fault::in_words(&judge.winner().program, &cure, judge.catalog()).filter(|_| is_only_fault))
}

/// How the winner's call ends once all the values are mended that can be.
pub fn ending_of_twin(constants: &[Literal], judge: &mut dyn Judge) -> Result<Option<Ending>> {
    Ok(twin_of(&judge.program(), constants, judge)?.1)
}

/// The edits that take the call past one check after another, and how it then ends.
fn twin_of(program: &Program, constants: &[Literal], judge: &mut dyn Judge) -> Result<(Vec<Edit>, Option<Ending>)> {
    let mut chosen: Vec<Edit> = Vec::new();
    let Some(mut reached) = judge.outcome_of(program.clone())? else { return Ok((chosen, None)) };
    let possible = edits_of(program, constants, judge.knowledge());
    // Any other failure most often comes of a mock without a stub, which a strict test must not have.
    while chosen.len() < MAX_FAULTS && matches!(reached.ending, Ending::AtThrow(_)) {
        let mut best: Option<(Edit, Outcome)> = None;
        let free = possible.iter().filter(|edit| !chosen.iter().any(|taken| taken.is_in_place_of(edit)));
        for edit in free.take(MAX_EDITS_TRIED) {
            let tried = edited(program, &[&chosen[..], std::slice::from_ref(edit)].concat());
            let Some(outcome) = judge.outcome_of(tried)?.filter(|outcome| is_further(*outcome, reached)) else {
                continue;
            };
            if best.as_ref().is_none_or(|(_, known)| rank(outcome, reached) > rank(*known, reached)) {
                best = Some((edit.clone(), outcome));
            }
            if outcome.ending == Ending::Returned {
                break;
            }
        }
        let Some((edit, outcome)) = best else { break };
        chosen.push(edit);
        reached = outcome;
    }
    // An edit after which the same check still fails was worth making only if a later one got past that check.
    let returns = reached.ending == Ending::Returned;
    while let Some((_, earlier)) = chosen.split_last()
        && !returns
        && judge.outcome_of(edited(program, earlier))?.is_some_and(|before| before.ending == reached.ending)
    {
        chosen.pop();
    }
    Ok((chosen, Some(reached.ending)))
}

fn is_further(outcome: Outcome, before: Outcome) -> bool {
    match (outcome.ending, before.ending) {
        (Ending::Returned, _) => true,
        // Throws are numbered in the order of their source, and one `orElseThrow` follows another without a jump.
        (Ending::AtThrow(new), Ending::AtThrow(old)) if new <= old => outcome.jumps > before.jumps,
        _ => outcome.jumps >= before.jumps,
    }
}

/// The greater is the better.
fn rank(outcome: Outcome, before: Outcome) -> (bool, bool, usize) {
    (outcome.ending == Ending::Returned, outcome.ending != before.ending, outcome.jumps)
}

/// Brings a faulty number as near to the `valid` one as it can come, by halving. Returns whether that is the only valid one.
fn move_next_to(valid: &Literal, cure: &Edit, judge: &mut dyn Judge) -> Result<bool> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let step = &program.steps[cure.step];
    let Argument::Literal(own @ Literal::Primitive(ty @ (Type::Int | Type::Long | Type::Float | Type::Double), _)) =
        &step.arguments[cure.position]
    else {
        return Ok(false);
    };
    let name = step.input(cure.position, catalog).name;
    let is_id = step.member().is_some_and(|id| thing_of(&name, catalog.member(id), catalog).is_some());
    // Where a lifetime ends depends on the clock, so one just short of that would fire the throw only some of the time.
    let is_lifetime = words_of(&name).iter().any(|word| is_among("expiration expires expiry ttl validity", word));
    let (Some(own), Some(valid), false) = (own.as_integer(), valid.as_integer(), is_id || is_lifetime) else {
        return Ok(false);
    };
    let with = |number: i64| program.with(cure.step, cure.position, Argument::Literal(Literal::number(ty, number)));
    // Where only one value is valid, 500 says more than 201 does.
    let beyond = valid.saturating_add(if own > valid { -1 } else { 1 });
    if own.abs_diff(valid) > 1 && valid > 1 && judge.still_wins_whole(with(beyond))?.is_some() {
        judge.still_wins_whole(program)?;
        return Ok(true);
    }
    halve_towards(valid, cure.step, cure.position, judge)?;
    Ok(false)
}
