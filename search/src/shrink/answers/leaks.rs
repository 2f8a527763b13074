//! "Order null is closed" shows that a test has left out something which every real order has.

use super::{lessen, with_one_more_answer, with_one_more_property};
use crate::goal::PropertyRead;
use crate::shrink::{Judge, nulls};
use crate::win::Win;
use throwline_core::Result;

/// Sets the property, or stubs the call, whose `null` the message quotes. `code` is that which makes the message.
pub fn fill_what_message_shows(reads: &[PropertyRead], code: &str, judge: &mut dyn Judge) -> Result<()> {
    let mut texts = code.split('"').skip(1).step_by(2);
    // A `null` that the test passes is its point, and one that the code spells is a word of the sentence.
    if nulls(&judge.winner().program) > 0 || texts.any(|text| text.contains("null")) {
        return Ok(());
    }
    let longer = |judge: &dyn Judge| {
        [with_one_more_property(&judge.winner().program, reads, judge.catalog()), with_one_more_answer(judge)].concat()
    };
    lessen(|win, _| nulls_in_message(win), longer, judge)
}

fn nulls_in_message(win: &Win) -> usize {
    let message = win.thrown.last().and_then(|thrown| thrown.message.as_deref()).unwrap_or_default();
    message.split(|sign: char| !sign.is_alphanumeric()).filter(|word| *word == "null").count()
}
