//! Where a handler catches the failure of a stream or a callback, the test shows that in the plainest way.

use super::{Judge, arguments};
use crate::program::{Argument, Program, Step};
use throwline_core::Result;
use throwline_core::literal::Literal;

/// A stub that fails at once takes the place of one that fails late or on closing, and of a `null` that makes a library fail.
pub fn use_plain_failures(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let mut plainer = Vec::new();
    for (at, position) in arguments(&program) {
        let step = &program.steps[at];
        let old_bulk = match &step.arguments[position] {
            Argument::Literal(Literal::Null) => usize::MAX,
            Argument::Result(made) => match program.steps[*made].member() {
                Some(id) if catalog.stubs.get(&id).is_some_and(|stub| stub.fails) => catalog.member(id).bulk,
                _ => continue,
            },
            Argument::Literal(_) => continue,
        };
        let wanted = step.input(position, catalog).class;
        for (id, stub) in &catalog.stubs {
            let maker = catalog.member(*id);
            if stub.fails && maker.inputs.is_empty() && maker.result == wanted && maker.bulk < old_bulk {
                let recipe = Program { steps: vec![Step::of(*id, Vec::new())] };
                plainer.push((maker.bulk, program.with_object(at, position, &recipe)));
            }
        }
    }
    plainer.sort_by_key(|(bulk, _)| *bulk);
    judge.takes_first_of(plainer.into_iter().map(|(_, program)| program).collect())?;
    Ok(())
}
