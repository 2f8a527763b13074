//! Closes what shrinking has left open in a text. `[a` has two faults where its test is about one, and `[a]` has that one.

use crate::program::{Argument, Program};
use crate::shrink::Judge;
use crate::values::closed;
use throwline_core::Result;
use throwline_core::literal::Literal;

pub fn close_texts(mut program: Program, judge: &mut dyn Judge) -> Result<Program> {
    let mut open_texts = Vec::new();
    for (step, position, literal) in program.literals() {
        if let Literal::Text(text) = literal {
            // A prefix such as `Bearer ` is meant to have something after it.
            let is_prefix = text.ends_with(' ') && text.starts_with(char::is_alphabetic);
            let whole = if is_prefix { Some(format!("{text}value")) } else { closed(text) };
            open_texts.extend(whole.map(|text| (step, position, Literal::Text(text.into()))));
        }
    }
    for (step, position, text) in open_texts {
        if let Some(won) = judge.still_wins_whole(program.with(step, position, Argument::Literal(text)))? {
            program = won;
        }
    }
    Ok(program)
}
