//! Gives a test numbers that could occur, where the search has taken any that fire the throw.

use crate::catalog::Origin;
use crate::program::Argument;
use crate::shrink::Judge;
use crate::shrink::boundaries::halve_towards;
use crate::values::ordinary;
use throwline_analysis::words::{is_among, words_of};
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

const EXTREMES: [i64; 4] = [i32::MIN as i64, i32::MAX as i64, i64::MIN, i64::MAX];
const USUAL_STOCK: i64 = 5;
const MAY_BE_ZERO: &str =
    "begin column depth flags from idx index len length mode off offset options page pos position row start";

/// Such a number stays only where the throw is about an overflow.
pub fn replace_extreme_numbers(judge: &mut dyn Judge) -> Result<()> {
    let program = judge.program();
    for (at, position, literal) in program.literals() {
        if literal.as_integer().is_some_and(|number| EXTREMES.contains(&number)) {
            halve_towards(0, at, position, judge)?;
        }
    }
    Ok(())
}

/// A zero that decides nothing would look like the fault, or like a limit. A position may well be zero, and a setter may state one on purpose.
pub fn replace_idle_zeros(judge: &mut dyn Judge) -> Result<()> {
    for (at, position, literal) in judge.program().literals() {
        let (program, catalog) = (judge.program(), judge.catalog());
        let Literal::Primitive(ty @ (Type::Int | Type::Long), 0) = literal else { continue };
        let step = &program.steps[at];
        let words = words_of(&step.input(position, catalog).name);
        let is_of_project =
            step.member().is_some_and(|id| catalog.class(catalog.member(id).owner).origin == Origin::Main);
        let is_quantity = words.concat().len() > 2 && !words.iter().any(|word| is_among(MAY_BE_ZERO, word));
        if !is_of_project || !is_quantity || step.is_setter(catalog) {
            continue;
        }
        let with = |number| program.with(at, position, Argument::Literal(Literal::number(ty, number)));
        // If the call returns with one less, the zero lies at the throw's own limit.
        if !judge.completes(with(-1))? {
            judge.still_wins_whole(with(1))?;
        }
    }
    Ok(())
}

/// `stock + change < 0` holds for a stock of -1 and no change, but no stock is negative. It is the change that is too large.
pub fn move_sign_to_argument(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let last = program.steps.len() - 1;
    let (mut stocks, mut changes) = (Vec::new(), Vec::new());
    for (at, position, literal) in program.literals() {
        let Literal::Primitive(ty @ (Type::Int | Type::Long), number) = literal else { continue };
        let name = program.steps[at].input(position, catalog).name;
        if at == last && words_of(&name).last().is_some_and(|word| word != "id") {
            changes.push((position, ty));
        } else if at < last && *number < 0 && ordinary::is_counted(&name) {
            stocks.push((at, position, ty));
        }
    }
    let ([(at, position, ty)], [(argument, argument_type)]) = (&stocks[..], &changes[..]) else { return Ok(()) };
    let stocked = program.with(*at, *position, Argument::Literal(Literal::number(ty, USUAL_STOCK)));
    let with_change = |change| stocked.with(last, *argument, Argument::Literal(Literal::number(argument_type, change)));
    judge.takes_first_of([USUAL_STOCK, USUAL_STOCK + 1, -USUAL_STOCK, -USUAL_STOCK - 1].map(with_change).to_vec())?;
    Ok(())
}
