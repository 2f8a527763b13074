//! Where the test's class has a method that makes a bean, its author expects a test to call it.

use super::{Bean, beans};
use crate::catalog::{Catalog, Kind, MemberId};
use crate::program::{Argument, Program, Step};
use crate::shrink::fields::is_special;
use crate::shrink::plain_values::{Ordinary, values};
use crate::shrink::{Judge, improved, setters};
use throwline_core::Result;
use throwline_core::literal::Literal;

/// The usual value of each parameter, or the next: a second user needs another id.
const RANKS_TRIED: usize = 2;

pub(super) fn with_helpers(mut program: Program, judge: &mut dyn Judge) -> Result<Program> {
    let (mut number, mut has_helper) = (0, false);
    while let Some(bean) = beans(&program, judge.catalog()).into_iter().nth(number) {
        // One that a helper makes is no longer among the beans.
        if bean.build.is_none() && judge.takes_first_of(made_by_helpers(&program, &bean, judge.catalog()))? {
            (program, has_helper) = (judge.program(), true);
        } else {
            number += 1;
        }
    }
    for at in 0..program.steps.len() - 1 {
        if judge.takes_first_of(with_ready_object(&program, at, judge.catalog()))? {
            // The old constructor's arguments have gone, and the later steps have moved up.
            return with_helpers(judge.program(), judge);
        }
    }
    // The helper may take what a setter gave the plain object.
    if has_helper { improved(program, &setters::into_constructor, judge) } else { Ok(program) }
}

/// `program` with each helper that takes nothing, such as `user()`, in place of a constructor with values at step `at`.
fn with_ready_object(program: &Program, at: usize, catalog: &Catalog) -> Vec<Program> {
    let mut programs = Vec::new();
    let maker = program.steps.get(at).and_then(Step::member).map(|id| catalog.member(id));
    let Some(maker) = maker.filter(|maker| maker.kind == Kind::Constructor && !maker.inputs.is_empty()) else {
        return programs;
    };
    for (fixture, id) in &catalog.mocks.helpers {
        let helper = catalog.member(*id);
        // Two objects from one helper would be doubles.
        let is_used = program.steps.iter().any(|step| step.member() == Some(*id));
        if helper.result == maker.result
            && helper.parameters().is_empty()
            && !is_used
            && !is_special(helper)
            && program.steps.iter().any(|step| step.member() == Some(*fixture))
        {
            let arguments = if helper.has_receiver() { vec![Argument::Result(0)] } else { Vec::new() };
            let longer =
                program.after(&Program { steps: vec![Step::of(*fixture, Vec::new()), Step::of(*id, arguments)] });
            programs.push(longer.with_uses_moved(at + 2, 1).without_orphans(&longer).with_one_fixture(catalog));
        }
    }
    programs
}

/// `program` with each helper in turn for the bean's constructor. Those with the fewest parameters come first.
fn made_by_helpers(program: &Program, bean: &Bean, catalog: &Catalog) -> Vec<Program> {
    let mut helpers = catalog.mocks.helpers.clone();
    helpers.retain(|(_, helper)| catalog.member(*helper).result == bean.class);
    helpers.sort_by_key(|(_, helper)| catalog.member(*helper).parameters().len());
    let mut programs = Vec::new();
    for (fixture, helper) in helpers {
        let Some(test) = program.steps[..bean.holder].iter().position(|step| step.member() == Some(fixture)) else {
            continue;
        };
        let mut calls: Vec<Program> =
            (0..RANKS_TRIED).filter_map(|rank| with_call(program, bean, helper, test, rank, catalog)).collect();
        // The very call that the test has already would make a double of that object.
        let is_double = |changed: &Program| {
            let first_values = changed.steps.iter().filter(|step| step.member() == Some(helper));
            let firsts: Vec<_> =
                first_values.filter_map(|step| step.arguments.iter().find(|given| given.step().is_none())).collect();
            (1..firsts.len()).any(|at| firsts[..at].contains(&firsts[at]))
        };
        calls.sort_by_key(is_double);
        programs.extend(calls);
    }
    programs
}

/// `test` is the step that gives the test's own object. A literal parameter gets its value of this `rank`.
fn with_call(
    program: &Program,
    bean: &Bean,
    helper: MemberId,
    test: usize,
    rank: usize,
    catalog: &Catalog,
) -> Option<Program> {
    let member = catalog.member(helper);
    let mut arguments = if member.has_receiver() { vec![Argument::Result(test)] } else { Vec::new() };
    let mut made = Vec::new();
    for input in member.parameters() {
        let mut choices = values(input, catalog);
        let is_literal = matches!(choices.first(), Some(Ordinary::Literal(_)));
        arguments.push(match (choices.is_empty(), &catalog.class(input.class).primitive) {
            (true, Some(ty)) => Argument::Literal(Literal::number(ty, 0)),
            (true, None) => return None,
            (false, _) => match choices.remove(if is_literal { rank.min(choices.len() - 1) } else { 0 }) {
                Ordinary::Literal(literal) => Argument::Literal(literal),
                Ordinary::Made(step) => {
                    made.push(step);
                    Argument::Result(bean.holder + made.len() - 1)
                }
            },
        });
    }
    let holder = bean.holder + made.len();
    let mut changed = program.with_steps_at(bean.holder, made);
    changed.steps[holder] = Step::of(helper, arguments);
    Some(changed)
}
