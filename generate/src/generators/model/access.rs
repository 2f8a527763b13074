//! A loaded model, and how it is prompted and sampled.

use crate::options::GenerateOptions;
use throwline_core::Result;
use throwline_core::completer::{Chat, ChatFormat, Completer, Drawn, IsComplete, Listener, Sampling};
use throwline_core::progress::Progress;
use throwline_prompts::{Budget, Context, Prompt, Template};

/// Well above the paper's 0.2: every sample is checked, so variety is worth more than caution.
pub const TEMPERATURE: f32 = 0.8;
pub const TOP_P: f32 = 0.95;

pub struct ModelOptions {
    /// The most replies to draw for one throw.
    pub samples: usize,
    /// How often the model is then told what went wrong, for one more batch each time.
    pub repairs: usize,
    pub seed: u64,
    pub prompt_tokens: usize,
    pub reply_tokens: usize,
    pub template: Template,
}

pub struct ModelAccess<'a> {
    pub format: &'a dyn ChatFormat,
    pub completer: &'a mut dyn Completer,
    pub options: &'a ModelOptions,
}

impl ModelOptions {
    /// Fails if the user's template is faulty.
    pub fn new(options: &GenerateOptions) -> Result<Self> {
        let template = options.template.clone().map_or_else(Template::built_in, Template::new)?;
        let GenerateOptions { samples, repairs, seed, prompt_tokens, reply_tokens, .. } = *options;
        Ok(Self { samples, repairs, seed, prompt_tokens, reply_tokens, template })
    }

    /// A small window is shared evenly between prompt and reply.
    pub fn reply_tokens_in(&self, format: &dyn ChatFormat) -> usize {
        self.reply_tokens.min(format.context_tokens() / 2)
    }

    pub fn prompt(&self, context: &Context, format: &dyn ChatFormat) -> Result<Prompt> {
        let budget = Budget { prompt_tokens: self.prompt_tokens, reply_tokens: self.reply_tokens_in(format) };
        throwline_prompts::build(context, &self.template, format, budget)
    }
}

/// Has a checkpoint before each batch and each reply.
pub(super) struct Interruptible<'a> {
    pub model: &'a mut dyn Completer,
    pub progress: &'a dyn Progress,
}

impl Completer for Interruptible<'_> {
    fn draw(&mut self, chat: &Chat, sampling: &Sampling, is_complete: IsComplete, listener: Listener) -> Result<Drawn> {
        self.progress.checkpoint()?;
        self.model.draw(chat, sampling, is_complete, &mut |number, reply| {
            self.progress.checkpoint().and_then(|()| listener(number, reply))
        })
    }

    fn continues_replies(&self) -> bool {
        self.model.continues_replies()
    }
}
