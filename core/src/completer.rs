//! What the rest of throwline needs from a language model.

use crate::Result;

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

pub trait Completer {
    /// Draws `sampling.samples` replies. Each stops once `is_complete` accepts the text written
    /// after `reply_start`. The same arguments give the same replies, whatever was asked before.
    fn complete(
        &mut self,
        chat: &Chat,
        sampling: &Sampling,
        is_complete: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<Completion>>;
}
