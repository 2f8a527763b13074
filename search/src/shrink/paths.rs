//! Gives a file that does not exist the plainest path, with a name that says whether its absence is the fault.

use super::Judge;
use crate::catalog::library;
use crate::program::{Argument, Step};
use throwline_analysis::words::{is_among, words_of};
use throwline_core::Result;
use throwline_core::literal::Literal;

const MISSING: &str = "missing.txt";

/// A file that nothing creates needs no temporary folder.
pub fn use_plain_missing_files(judge: &mut dyn Judge) -> Result<()> {
    for at in 0..judge.winner().program.steps.len() {
        let (mut program, catalog) = (judge.program(), judge.catalog());
        if program.steps[at].member() == catalog.member_named(library::SCRATCH_ABSENT)
            && let Some(plain) = catalog.member_named(library::NEW_FILE)
        {
            program.steps[at] = Step::of(plain, vec![Argument::Literal(Literal::Text(MISSING.into()))]);
            judge.still_wins_whole(program)?;
        }
    }
    Ok(())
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
        // An empty file may be refused too, but then the code has tried to read it.
        let has_read = winner.thrown.iter().any(|thrown| thrown.cause_class.is_some());
        judge.go_back_to(winner.clone());
        if wins_with_file && !has_read {
            judge.still_wins_whole(program.with(at, 0, Argument::Literal(Literal::Text(name.into()))))?;
        }
    }
    Ok(())
}
