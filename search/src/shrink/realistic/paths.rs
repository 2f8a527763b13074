//! Gives a file that does not exist the plainest path, with a name that says whether its absence is the fault.

use crate::catalog::library;
use crate::program::{Argument, Step};
use crate::shrink::Judge;
use crate::win::Win;
use throwline_analysis::words::{is_among, words_of};
use throwline_core::Result;
use throwline_core::literal::Literal;

const MISSING: &str = "missing.txt";

/// A file that nothing reads or creates needs no temporary folder.
pub fn use_plain_missing_files(judge: &mut dyn Judge) -> Result<()> {
    for at in 0..judge.winner().program.steps.len() {
        let (program, catalog) = (judge.program(), judge.catalog());
        let is = |key: &str| program.steps[at].is(key, catalog);
        let Some(maker) = catalog.member_named(library::NEW_FILE) else { break };
        let mut plain = program.clone();
        plain.steps[at] = Step::of(maker, vec![Argument::Literal(Literal::Text(MISSING.into()))]);
        if is(library::SCRATCH_ABSENT) {
            let renamed = program.with(at, 0, Argument::Literal(Literal::Text("missing".into())));
            judge.takes_first_of(vec![plain, renamed])?;
        } else if (is(library::SCRATCH_FILE) || is(library::SCRATCH_FOLDER)) && !has_cause(judge.winner()) {
            judge.still_wins_whole(plain)?;
        }
    }
    Ok(())
}

/// Then the code may have tried to read the file, and a missing one would fail for another reason than an empty one.
fn has_cause(win: &Win) -> bool {
    win.caught.is_some() || win.thrown.iter().any(|thrown| thrown.cause_class.is_some())
}

pub fn name_paths_that_are_not_read(judge: &mut dyn Judge) -> Result<()> {
    let missing = Argument::Literal(Literal::Text(MISSING.into()));
    for at in 0..judge.winner().program.steps.len() {
        let (winner, catalog) = (judge.winner().clone(), judge.catalog());
        let (program, step) = (&winner.program, &winner.program.steps[at]);
        let Some(scratch_file) = catalog.member_named(library::SCRATCH_FILE) else { break };
        if step.member() != catalog.member_named(library::NEW_FILE) || step.arguments != [missing.clone()] {
            continue;
        }
        let mut used = program.uses(at).first().copied();
        if let Some((user, _)) =
            used.filter(|(user, _)| program.steps[*user].member() == catalog.member_named(library::TO_PATH))
        {
            used = program.uses(user).first().copied();
        }
        let Some((user, position)) = used else { continue };
        let mut words = words_of(&program.steps[user].input(position, catalog).name);
        words.retain(|word| word.len() > 2 && !is_among("dir directory file folder path", word));
        let name = if words.is_empty() { "example".to_owned() } else { words.join("-") };

        let mut with_file = program.clone();
        with_file.steps[at] =
            Step::of(scratch_file, vec![missing.clone(), Argument::Literal(Literal::Bytes([].into()))]);
        let wins_with_file = judge.still_wins_whole(with_file)?.is_some();
        judge.go_back_to(winner.clone());
        if wins_with_file && !has_cause(&winner) {
            judge.still_wins_whole(program.with(at, 0, Argument::Literal(Literal::Text(name.into()))))?;
        }
    }
    Ok(())
}
