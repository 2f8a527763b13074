//! What the rest of throwline needs from a language model.

use crate::Result;
use crate::progress::Progress;
use std::ops::ControlFlow;

/// One exchange with a model, before its chat template is applied.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Chat {
    pub system: String,
    pub user: String,
    /// The beginning of the assistant's reply, which the model continues.
    pub reply_start: String,
}

/// A model's chat template and tokenizer. It needs no weights.
pub trait ChatFormat {
    /// The exact text that the model reads, ending with `reply_start`.
    fn render(&self, chat: &Chat) -> Result<String>;
    /// How many tokens the model reads for `chat`.
    fn count_tokens(&self, chat: &Chat) -> Result<usize>;
    /// The most tokens that prompt and reply may have together.
    fn context_tokens(&self) -> usize;
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sampling {
    pub samples: usize,
    pub seed: u64,
    /// Zero always takes the likeliest token.
    pub temperature: f32,
    pub top_p: f32,
    pub max_new_tokens: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    /// The model ended its turn, or the caller's test said that the reply is complete.
    Stop,
    /// The reply used up `max_new_tokens`.
    Length,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completion {
    /// What the model wrote after `reply_start`.
    pub text: String,
    pub finish: Finish,
}

/// Judges the text written after `reply_start`.
pub type IsComplete<'a> = &'a (dyn Fn(&str) -> bool + Sync);
/// Hears a reply and its sample's number, and says whether more are wanted.
pub type Listener<'a> = &'a mut dyn FnMut(usize, Completion) -> Result<ControlFlow<()>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Drawn {
    Replies,
    /// The window is too small. By now [`ChatFormat::context_tokens`] says so too.
    PromptTooLong,
}

pub trait Completer {
    /// Draws up to `sampling.samples` replies, and hands each to `listener` when it is ready. A reply may stop
    /// once `is_complete` accepts it. A local model gives the same replies in the same order for the same
    /// arguments, whatever was asked before.
    fn draw(&mut self, chat: &Chat, sampling: &Sampling, is_complete: IsComplete, listener: Listener) -> Result<Drawn>;

    /// Whether replies continue `reply_start`. If not, each is a whole message.
    fn continues_replies(&self) -> bool {
        true
    }

    /// All replies, by their numbers; none if the prompt is too long.
    fn complete(&mut self, chat: &Chat, sampling: &Sampling, is_complete: IsComplete) -> Result<Vec<Completion>> {
        let mut replies = std::collections::BTreeMap::new();
        self.draw(chat, sampling, is_complete, &mut |number, reply| {
            replies.insert(number, reply);
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(replies.into_values().collect())
    }
}

/// Gets a model's name, its format and the model.
pub type ModelWork<'a> = &'a mut dyn FnMut(&str, &dyn ChatFormat, &mut dyn Completer) -> Result<()>;

/// Where a model comes from. It is loaded only for work that needs it.
pub trait Models {
    /// Loads no weights and asks no server.
    fn with_format(&self, progress: &dyn Progress, work: &mut dyn FnMut(&dyn ChatFormat) -> Result<()>) -> Result<()>;
    fn with_model(&self, progress: &dyn Progress, work: ModelWork) -> Result<()>;
}
