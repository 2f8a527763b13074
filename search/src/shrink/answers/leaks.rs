//! "Order null is closed" shows that a test has left out something which every real order has.

use super::{lessen, with_one_more_answer, with_one_more_property};
use crate::catalog::{Catalog, STRING};
use crate::goal::PropertyRead;
use crate::program::{Argument, Program, Step};
use crate::shrink::{Judge, nulls};
use crate::values::ordinary;
use crate::win::Win;
use throwline_core::Result;
use throwline_core::literal::Literal;

/// Sets the property, or stubs the call, whose `null` the message quotes. `code` is that which makes the message.
pub fn fill_what_message_shows(reads: &[PropertyRead], code: &str, judge: &mut dyn Judge) -> Result<()> {
    let mut texts = code.split('"').skip(1).step_by(2);
    // A `null` that the test passes is its point, and one that the code spells is a word of the sentence.
    if nulls(&judge.winner().program) > 0 || texts.any(|text| text.contains("null")) {
        return Ok(());
    }
    let longer = |judge: &dyn Judge| {
        let (program, catalog) = (&judge.winner().program, judge.catalog());
        let properties = with_one_more_property(program, reads, catalog);
        [properties, with_one_more_setting(program, catalog), with_one_more_answer(judge)].concat()
    };
    lessen(|win, _| nulls_in_message(win), longer, judge)
}

/// `program` with each text that the object under test can be given, and has not been.
fn with_one_more_setting(program: &Program, catalog: &Catalog) -> Vec<Program> {
    let last = program.steps.len() - 1;
    let (Some(subject), Some(class)) = (program.steps[last].receiver(catalog), program.last_receiver(catalog)) else {
        return Vec::new();
    };
    let mut programs = Vec::new();
    for id in catalog.calls_on(class).iter() {
        let member = catalog.member(*id);
        let is_new = program.steps.iter().all(|step| step.member() != Some(*id));
        if let ([input], true) = (member.parameters(), member.name.starts_with("set") && is_new)
            && input.class == STRING
        {
            let [usual, ..] = ordinary::texts(&input.name);
            let setter = Step::of(*id, vec![Argument::Result(subject), Argument::Literal(Literal::Text(usual.into()))]);
            programs.push(program.with_steps_at(last, vec![setter]));
        }
    }
    programs
}

fn nulls_in_message(win: &Win) -> usize {
    let message = win.thrown.last().and_then(|thrown| thrown.message.as_deref()).unwrap_or_default();
    message.split(|sign: char| !sign.is_alphanumeric()).filter(|word| *word == "null").count()
}
