//! Makes values fit the ones beside them: a length its array, and an answer its question.

use crate::catalog::{Catalog, Kind, Origin};
use crate::mocks::Role;
use crate::program::{Argument, Program, Step};
use crate::shrink::{Judge, choices};
use crate::values::units;
use throwline_analysis::words::{is_among, words_of};
use throwline_core::Result;
use throwline_core::java::Type;
use throwline_core::literal::Literal;

/// In `write(bytes, 0, 0)`, the second zero would look like the fault.
pub fn give_whole_lengths(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let mut programs = Vec::new();
    for (at, position, literal) in program.literals() {
        let step = &program.steps[at];
        let name = words_of(&step.input(position, catalog).name);
        let size = step.arguments[..position].iter().rev().find_map(|earlier| match earlier {
            Argument::Literal(array @ (Literal::Bytes(_) | Literal::Chars(_))) => Some(units(array)?.len()),
            _ => None,
        });
        if let (Literal::Primitive(Type::Int, 0), Some(size)) = (literal, size)
            && name.last().is_some_and(|word| is_among("count len length", word))
        {
            programs.push(program.with(at, position, Argument::Literal(Literal::number(&Type::Int, size as i64))));
        }
    }
    judge.takes_first_of(programs)?;
    Ok(())
}

/// `findCode("123")` can only find `"123"`, where the code is both what it asks by and what it gives.
pub fn answer_with_what_is_asked(judge: &mut dyn Judge) -> Result<()> {
    let (winner, catalog) = (judge.winner().clone(), judge.catalog());
    let (program, mut programs) = (&winner.program, Vec::new());
    for call in winner.calls.iter() {
        let (Some([arguments]), [stub]) = (call.arguments.as_deref(), &call.answering_steps(program)[..]) else {
            continue;
        };
        let [asked @ Argument::Literal(Literal::Text(_))] = &arguments[..] else { continue };
        let is_what_is_sought = |(at, position, literal): (usize, usize, &Literal)| {
            let name = program.steps[at].input(position, catalog).name;
            Argument::Literal(literal.clone()) == *asked
                && words_of(call.method_name(catalog)).get(1..).is_some_and(|noun| *noun == words_of(&name))
        };
        let (at, position) = program.steps[*stub].arguments[1].step().map_or((*stub, 1), |optional| (optional, 0));
        let is_text = matches!(program.steps[at].arguments.get(position), Some(Argument::Literal(Literal::Text(_))));
        if is_text && program.literals().any(is_what_is_sought) {
            programs.push(program.with(at, position, asked.clone()));
        }
    }
    judge.takes_first_of(programs)?;
    Ok(())
}

/// An existing test may make a user, return it from a mock and pass on its id. Once the mock finds nothing, the id can be a literal.
pub fn drop_objects_that_are_only_asked(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let programs = (0..program.steps.len()).filter_map(|at| with_literals_for_getters(&program, at, catalog)).collect();
    judge.takes_first_of(programs)?;
    Ok(())
}

fn with_literals_for_getters(program: &Program, object: usize, catalog: &Catalog) -> Option<Program> {
    let is_getter = |step: &Step| {
        let member = step.member().map(|id| catalog.member(id));
        step.arguments.len() == 1
            && member.is_some_and(|member| member.kind == Kind::Method && member.name.starts_with("get"))
    };
    let (step, uses) = (&program.steps[object], program.uses(object));
    let is_only_asked = !uses.is_empty() && uses.iter().all(|(user, _)| is_getter(&program.steps[*user]));
    let is_own = step.made.is_some_and(|class| catalog.class(class).origin == Origin::Main);
    if !is_only_asked || !is_own || *step.role(catalog) != Role::Plain {
        return None;
    }
    let mut changed = program.clone();
    for (getter, _) in uses {
        let takers = program.uses(getter);
        let (taker, position) = *takers.first()?;
        let literal = choices(&program.steps[taker], position, catalog).into_iter().next()?;
        for (taker, position) in takers {
            changed = changed.with(taker, position, Argument::Literal(literal.clone()));
        }
    }
    Some(changed.without_orphans(program))
}
