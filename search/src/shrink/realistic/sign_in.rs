//! A winner that has copied an existing test's way to sign a user in takes ours, which signs the user out again.

use crate::goal::SECURITY_HOLDER;
use crate::program::Step;
use crate::shrink::{Judge, shrink};
use throwline_core::Result;

/// Replaces `SecurityContextHolder.getContext().setAuthentication(token)`. Its context may be a mock that another test has left.
pub fn sign_in_apart(judge: &mut dyn Judge) -> Result<()> {
    let (mut program, catalog) = (judge.program(), judge.catalog());
    let Some(sign_ins) = catalog.mocks.sign_ins else { return Ok(()) };
    let get_context = format!("{SECURITY_HOLDER}#getContext()");
    for at in 0..program.steps.len() {
        let step = &program.steps[at];
        let sets_token = step.member().is_some_and(|id| catalog.member(id).name == "setAuthentication");
        if sets_token && step.receiver(catalog).is_some_and(|context| program.steps[context].is(&get_context, catalog))
        {
            program.steps[at] = Step::of(sign_ins.with_own_token, step.arguments[1..].to_vec());
        }
    }
    if program != judge.winner().program && judge.still_wins_whole(program)?.is_some() {
        shrink(judge.program(), judge)?;
    }
    Ok(())
}
