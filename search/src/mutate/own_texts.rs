//! A class that reads a format often writes it too, and what it writes gets past its own checks.

use super::Mutation;
use crate::builder::Builder;
use crate::catalog::{Kind, STRING};
use crate::goal::Writers;
use crate::program::Program;
use crate::values::pick;
use throwline_core::literal::Literal;

/// `program` with one of its texts replaced by what a method of the throw's class returns.
pub fn with_own_text(builder: &mut Builder, writers: &Writers, program: &Program) -> Option<Program> {
    builder.settle_in(program);
    let catalog = builder.catalog;
    let mut makers = catalog.class(builder.goal.class?).members.to_vec();
    makers.retain(|id| {
        let member = catalog.member(*id);
        member.kind == Kind::Method && member.result == STRING && builder.can_use(*id)
    });
    let maker = *pick(&makers, builder.rng)?;
    let texts: Vec<_> = program.literals().filter(|(.., literal)| matches!(literal, Literal::Text(_))).collect();
    let (step, position, _) = *pick(&texts, builder.rng)?;
    let mut mutation = Mutation { builder, writers };
    let (changed, at, text) = mutation.before(program, step, |builder| builder.call(maker, &mut |_, _| None))?;
    Some(changed.with(at, position, text))
}
