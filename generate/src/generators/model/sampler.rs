//! Three ways to draw a batch of samples from one prompt. They differ only in how much of the reply
//! is written beforehand, so the model reads the prompt once for all of them.
//!
//! A small model often knows the value that fires a throw, yet gets the receiver, the overload or
//! the number of arguments wrong. Analysis knows those, and asks for the values alone:
//!
//! ```java
//! Formatter formatter = /* the model */;
//! // needed: syntax == null || syntax.isEmpty()
//! String syntax = /* the model */;
//! formatter.printHelp(syntax);
//! ```

use super::call_shape::{CallShape, Slot, needed};
use super::judge::SampleJudge;
use crate::generators::model::whole_reply;
use throwline_analysis::steps;
use throwline_core::Result;
use throwline_core::completer::{Chat, ChatFormat, Completer, Drawn, Finish, IsComplete, Listener, Sampling};
use throwline_prompts::reply;

const VALUE_TOKENS: usize = 40;
/// The most mixes of values from different samples that one batch tries.
const MAX_MIXES: usize = 48;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ReplyStyle {
    /// The model writes the set-up and the call.
    Free,
    /// The model writes the value of the receiver and of each argument.
    Values,
    /// The model writes what happens between those declarations and the call.
    Steps,
}

pub(crate) struct Sampler<'a> {
    pub completer: &'a mut dyn Completer,
    pub format: &'a dyn ChatFormat,
    pub chat: &'a Chat,
    pub sampling: Sampling,
    pub shape: &'a CallShape,
    /// The likeliest value of each slot that compiles, kept from `Values` for `Steps`.
    pub likeliest: &'a mut Vec<String>,
}

impl Sampler<'_> {
    /// Each sample is tried as soon as it is written, and the first that is verified ends the batch.
    pub fn draw(&mut self, style: ReplyStyle, judge: &mut SampleJudge) -> Result<Drawn> {
        match style {
            _ if !self.completer.continues_replies() => self.whole(judge),
            ReplyStyle::Values if !self.shape.slots.is_empty() => self.values(judge).map(|()| Drawn::Replies),
            ReplyStyle::Steps => self.steps(judge).map(|_| Drawn::Replies),
            ReplyStyle::Free | ReplyStyle::Values => {
                self.ask(self.chat.clone(), None, &reply::is_complete, &mut |_, reply| {
                    judge.try_sample(reply::body(&reply.text), reply.finish == Finish::Length)?;
                    Ok(judge.flow())
                })
            }
        }
    }

    /// A server cannot be relied on to continue a reply, so its model writes the test by itself.
    fn whole(&mut self, judge: &mut SampleJudge) -> Result<Drawn> {
        self.ask(self.chat.clone(), None, &|_| false, &mut |_, reply| {
            let test = whole_reply::test_in(&reply, judge.entry.name);
            judge.scope.offered = test.imports;
            judge.try_sample(&test.statements, reply.finish == Finish::Length)?;
            Ok(judge.flow())
        })
    }

    fn values(&mut self, judge: &mut SampleJudge) -> Result<()> {
        let mut drawn: Vec<Vec<String>> = Vec::new();
        let mut usable: Vec<Vec<String>> = Vec::new();
        self.likeliest.clear();
        for slot in &self.shape.slots {
            let declared = self.declarations(self.likeliest.iter());
            let lead: String = declared.iter().map(|line| format!("{line}\n")).chain(hints(slot)).collect();
            let lead = format!("{lead}{} {} =", slot.type_name, slot.name);
            let mut values = std::collections::BTreeMap::new();
            let is_complete = |text: &str| reply::value(text).is_some();
            self.ask(self.led(&lead, judge), Some(VALUE_TOKENS), &is_complete, &mut |sample, reply| {
                values.insert(sample, reply::value(&reply.text).unwrap_or(&reply.text).trim().to_owned());
                Ok(std::ops::ControlFlow::Continue(()))
            })?;
            let values: Vec<String> = values.into_values().collect();
            let compiling = compiling(slot, &declared, &values, judge)?;
            self.likeliest.push(compiling[0].clone());
            usable.push(compiling);
            drawn.push(values);
        }
        for sample in 0..drawn.iter().map(Vec::len).min().unwrap_or(0) {
            if judge.flow().is_break() {
                break;
            }
            judge.try_sample(&self.call_with(drawn.iter().map(|values| &values[sample])), false)?;
        }
        for mix in mixes(&usable.iter().map(Vec::len).collect::<Vec<_>>()) {
            if judge.flow().is_break() {
                break;
            }
            judge.try_body(&self.call_with(mix.iter().zip(&usable).map(|(choice, values)| &values[*choice])))?;
        }
        Ok(())
    }

    fn steps(&mut self, judge: &mut SampleJudge) -> Result<Drawn> {
        let conditions: Vec<&str> =
            self.shape.slots.iter().filter_map(|slot| slot.condition.as_deref()).take(1).collect();
        let goal = conditions.iter().map(|condition| format!("// change them so that: {condition}\n"));
        let lead: String =
            self.declarations(self.likeliest.iter()).iter().map(|line| format!("{line}\n")).chain(goal).collect();
        let (declared, call) = (self.declarations(self.likeliest.iter()), &self.shape.call);
        self.ask(self.led(&lead, judge), None, &reply::is_complete, &mut |_, reply| {
            let written = steps::parsable_prefix(reply::body(&reply.text)).unwrap_or_default();
            judge.try_sample(&body(&declared, written, call), false)?;
            Ok(judge.flow())
        })
    }

    /// The chat whose reply goes on after `lead`, the statements written for the model.
    fn led(&self, lead: &str, judge: &SampleJudge) -> Chat {
        let lead = lead.replace('\n', &format!("\n{}", judge.frame.body_indent()));
        Chat { reply_start: format!("{}{lead}", self.chat.reply_start), ..self.chat.clone() }
    }

    fn ask(&mut self, chat: Chat, tokens: Option<usize>, is_complete: IsComplete, listener: Listener) -> Result<Drawn> {
        let max_new_tokens = tokens.unwrap_or(self.sampling.max_new_tokens);
        if self.format.count_tokens(&chat)? + max_new_tokens > self.format.context_tokens() {
            return Ok(Drawn::PromptTooLong);
        }
        self.sampling.seed = self.sampling.seed.wrapping_add(1);
        self.completer.draw(&chat, &Sampling { max_new_tokens, ..self.sampling }, is_complete, listener)
    }

    fn declarations<'v>(&self, values: impl Iterator<Item = &'v String>) -> Vec<String> {
        self.shape.slots.iter().zip(values).map(|(slot, value)| slot.declaration(value)).collect()
    }

    fn call_with<'v>(&self, values: impl Iterator<Item = &'v String>) -> String {
        body(&self.declarations(values), "", &self.shape.call)
    }
}

fn body(declarations: &[String], steps: &str, call: &str) -> String {
    let parts = declarations.iter().cloned().chain([steps.trim().to_owned(), format!("{call};")]);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn hints(slot: &Slot) -> impl Iterator<Item = String> {
    let makers =
        if !slot.makers.is_empty() { Some(format!("// made by: {}\n", slot.makers.join(" or "))) } else { None };
    makers.into_iter().chain(slot.condition.iter().map(|condition| needed(condition) + "\n"))
}

/// The distinct values that compile, likeliest first but `null` last; never none. One compilation tells for all.
fn compiling(slot: &Slot, declared: &[String], values: &[String], judge: &mut SampleJudge) -> Result<Vec<String>> {
    let mut distinct: Vec<String> = Vec::new();
    for value in values {
        if !distinct.contains(value) && steps::is_one_statement(&slot.declaration(value)) {
            distinct.push(value.clone());
        }
    }
    // javac looks at data flow only once the types are right, so a second pass may find more.
    while !distinct.is_empty() {
        let blocks = distinct.iter().map(|value| format!("{{ {} }}", slot.declaration(value)));
        let setup: Vec<String> = declared.iter().cloned().chain(blocks).collect();
        let errors = judge.compile_errors(&judge.frame.focused(&setup, "hashCode()", true))?;
        let broken: Vec<usize> = errors
            .iter()
            .filter_map(|(line, _)| judge.frame.setup_at(&setup, *line)?.checked_sub(declared.len()))
            .collect();
        if broken.is_empty() {
            break;
        }
        distinct =
            (distinct.into_iter().enumerate()).filter(|(at, _)| !broken.contains(at)).map(|(_, value)| value).collect();
    }
    if distinct.iter().all(|value| value == "null") && !distinct.iter().any(|value| value == slot.fallback()) {
        distinct.push(slot.fallback().to_owned());
    }
    distinct.sort_by_key(|value| {
        (value == "null", std::cmp::Reverse(values.iter().filter(|other| *other == value).count()))
    });
    Ok(distinct)
}

/// Choices of one value per slot, given how many each has: fewest departures from the likeliest first.
fn mixes(counts: &[usize]) -> Vec<Vec<usize>> {
    let mut mixes = vec![vec![0; counts.len()]];
    let mut next = 0;
    while next < mixes.len() && mixes.len() < MAX_MIXES {
        let base = mixes[next].clone();
        let first_open = base.iter().rposition(|choice| *choice > 0).map_or(0, |last| last + 1);
        for (slot, count) in counts.iter().enumerate().skip(first_open) {
            mixes.extend((1..*count).map(|choice| [&base[..slot], &[choice], &base[slot + 1..]].concat()));
        }
        next += 1;
    }
    mixes.truncate(MAX_MIXES);
    mixes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mixes_are_distinct_nearest_first_and_bounded() {
        assert_eq!(mixes(&[2, 1, 3]), [[0, 0, 0], [1, 0, 0], [0, 0, 1], [0, 0, 2], [1, 0, 1], [1, 0, 2]]);
        assert_eq!(mixes(&[8; 20]).len(), MAX_MIXES);
    }
}
