//! The generators in turn, with the options that a user chose.

use super::Survey;
use crate::model_generator::{ModelAccess, ModelOptions};
use crate::search_generator::SearchOptions;
use crate::workspace::Options;
use std::time::Duration;
use throwline_core::Result;
use throwline_core::completer::{Chat, Completer, Drawn, IsComplete, Listener, Models, Sampling};
use throwline_core::progress::Progress;
use throwline_core::report::Generator;
use throwline_prompts::Template;

#[derive(Debug, Clone)]
pub struct Recipe {
    pub options: Options,
    pub generators: Vec<Generator>,
    pub mutants: usize,
    pub seed: u64,
    pub samples: usize,
    pub repairs: usize,
    pub prompt_tokens: usize,
    pub reply_tokens: usize,
    /// The text of the user's own.
    pub template: Option<String>,
    /// For a sweep.
    pub budget: Option<Duration>,
}

impl Recipe {
    pub fn model_options(&self) -> Result<ModelOptions> {
        let template = self.template.clone().map_or_else(Template::built_in, Template::new)?;
        let Self { samples, repairs, seed, prompt_tokens, reply_tokens, .. } = *self;
        Ok(ModelOptions { samples, repairs, seed, prompt_tokens, reply_tokens, template })
    }
}

impl Survey {
    /// The model is loaded only if a throw needs it.
    pub fn generate(&mut self, recipe: &Recipe, models: &dyn Models, progress: &dyn Progress) -> Result<()> {
        // `solver` and `mutate` share one search when one follows the other.
        for stage in recipe.generators.chunk_by(|a, b| (*a == Generator::Model) == (*b == Generator::Model)) {
            progress.checkpoint()?;
            if !self.has_open_throws()? {
                break;
            } else if stage[0] == Generator::Model {
                let options = &recipe.model_options()?;
                models.with_model(progress, &mut |name, format, model| {
                    let completer = &mut Interruptible { model, progress };
                    self.ask_model(&mut ModelAccess { name, format, completer, options }, progress)
                })?;
            } else {
                let options = SearchOptions { generators: stage.to_vec(), mutants: recipe.mutants, seed: recipe.seed };
                self.search(&options, progress)?;
            }
        }
        Ok(())
    }
}

/// Has a checkpoint before each batch and each reply.
struct Interruptible<'a> {
    model: &'a mut dyn Completer,
    progress: &'a dyn Progress,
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
