//! A password that a policy refuses is a strong one with one thing wrong: `Strong!Password` has only no digit.

use crate::archive::Ending;
use crate::shrink::Judge;
use crate::shrink::telling::{is_marked, with_all};
use throwline_analysis::words::{is_among, words_of};
use throwline_core::Result;
use throwline_core::literal::Literal;

pub const STRONG_PASSWORD: &str = "Str0ng!Password1";
/// Each lacks one kind of character, or has a space.
const WEAK_PASSWORDS: [&str; 5] =
    ["Strong!Password", "str0ng!password1", "STR0NG!PASSWORD1", "Str0ngPassword1", "Str0ng! Password"];

pub fn is_password(parameter: &str) -> bool {
    words_of(parameter).iter().any(|word| is_among("passwd password pwd", word))
}

/// Changes the password that decides the throw, if a strong one gets past that throw.
pub fn weaken_password(judge: &mut dyn Judge) -> Result<()> {
    let program = judge.program();
    let Some(before) = judge.outcome_of(program.clone())? else { return Ok(()) };
    for (step, position, literal) in program.literals() {
        let Literal::Text(text) = literal else { continue };
        let name = program.steps[step].input(position, judge.catalog()).name;
        if !is_password(&name) || text.trim().is_empty() || is_marked(text) {
            continue;
        }
        // Its confirmation changes with it, so two that merely differ are left alone.
        let with = |new: &str| with_all(&program, literal, Literal::Text(new.into()));
        let is_shared = |(other, at, given): (usize, usize, &Literal)| {
            given == literal && !is_password(&program.steps[other].input(at, judge.catalog()).name)
        };
        if program.literals().any(is_shared) {
            continue;
        }
        let strong = judge.outcome_of(with(STRONG_PASSWORD))?;
        if !strong.is_some_and(|strong| strong.ending == Ending::Returned || strong.jumps > before.jumps) {
            continue;
        }
        // A text that was only filled up to a length lies at a limit, and has to stay there.
        let as_long: String = STRONG_PASSWORD.chars().chain(std::iter::repeat('x')).take(text.len()).collect();
        let is_filled = text.chars().all(|letter| letter == 'a');
        let mut weak = if is_filled { Vec::new() } else { WEAK_PASSWORDS.to_vec() };
        weak.push(&as_long);
        if judge.takes_first_of(weak.into_iter().map(with).collect())? {
            break;
        }
    }
    Ok(())
}
