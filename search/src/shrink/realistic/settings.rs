//! An object that a container would configure fails for any input while its settings are `null`. So a test of its handlers
//! sets them, and makes the call that follows injection.

use crate::catalog::{Catalog, Kind, MemberId, STRING};
use crate::mocks::{Role, has_any};
use crate::program::{Argument, Program, Step};
use crate::shrink::Judge;
use crate::shrink::telling::marked;
use crate::values::ordinary;
use throwline_analysis::words::{is_among, words_of};
use throwline_core::Result;
use throwline_core::literal::Literal;

const MAX_SETTINGS: usize = 2;
/// As text and as Base64 it is long enough for a key of HMAC-SHA256.
const SIGNING_KEY: &str = "0123456789012345678901234567890123456789012345678901234567890123";

pub fn configure_subject(judge: &mut dyn Judge) -> Result<()> {
    let (program, catalog) = (judge.program(), judge.catalog());
    let last = program.steps.len() - 1;
    let is_new = |at: &usize| *program.steps[*at].role(catalog) == Role::Plain;
    let Some(subject) = program.steps[last].receiver(catalog).filter(is_new) else { return Ok(()) };
    let class = program.steps[subject].static_type(catalog);
    let is_unused = |id: &MemberId| program.steps.iter().all(|step| step.member() != Some(*id));
    let mut settings = catalog.mocks.injections.clone();
    settings.retain(|id| {
        let field = catalog.member(*id);
        catalog.is_a(class, field.owner) && field.inputs[1].class == STRING && is_unused(id)
    });
    if program.has_failure(catalog) || !(1..=MAX_SETTINGS).contains(&settings.len()) {
        return Ok(());
    }
    let is_start = |id: &MemberId| {
        let member = catalog.member(*id);
        member.kind == Kind::Method && has_any(&member.info.annotations, &["PostConstruct"]) && is_unused(id)
    };
    let start = catalog.calls_on(class).iter().copied().find(is_start);
    let with_values = |value: &dyn Fn(&str) -> String| configured(&program, subject, &settings, start, value, catalog);
    let mut programs = vec![with_values(&usual_value)];
    // A call without arguments can fail only for a setting.
    if program.steps[last].arguments.len() == 1 && settings.len() == 1 {
        programs.push(with_values(&|name| marked("invalid", name) + "!"));
    }
    judge.takes_first_of(programs)?;
    Ok(())
}

fn usual_value(name: &str) -> String {
    let is_key = words_of(name).last().is_some_and(|word| is_among("key secret", word));
    let [usual, ..] = ordinary::texts(name);
    if is_key { SIGNING_KEY.to_owned() } else { usual }
}

fn configured(
    program: &Program,
    subject: usize,
    settings: &[MemberId],
    start: Option<MemberId>,
    value: &dyn Fn(&str) -> String,
    catalog: &Catalog,
) -> Program {
    let mut steps = Vec::new();
    for id in settings {
        let text = Literal::Text(value(&catalog.member(*id).name).into());
        steps.push(Step::of(*id, vec![Argument::Result(subject), Argument::Literal(text)]));
    }
    steps.extend(start.map(|id| Step::of(id, vec![Argument::Result(subject)])));
    program.with_steps_at(subject + 1, steps)
}
