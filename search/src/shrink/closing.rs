//! Closes what shrinking has left open in a text. `[a` has two faults where its test is about one, and `[a]` has that one.

use super::Judge;
use crate::program::{Argument, Program};
use crate::values::closed;
use throwline_core::Result;
use throwline_core::literal::Literal;

pub fn close_texts(mut program: Program, judge: &mut dyn Judge) -> Result<Program> {
    let mut open_texts = Vec::new();
    for (step, position, literal) in program.literals() {
        if let Literal::Text(text) = literal {
            open_texts.extend(closed(text).map(|text| (step, position, Literal::Text(text.into()))));
        }
    }
    for (step, position, text) in open_texts {
        if let Some(won) = judge.still_wins_whole(program.with(step, position, Argument::Literal(text)))? {
            program = won;
        }
    }
    Ok(program)
}
