//! Runs a real sweep and keeps what it asked of the model.

use crate::{Outcome, Request};
use std::path::Path;
use std::time::Duration;
use throwline_core::completer::{Chat, Completer, Drawn, IsComplete, Listener, Sampling};
use throwline_core::progress::Silent;
use throwline_generate::{ModelAccess, ModelOptions, Options, REPLY_TOKENS, Selection, Survey, Wishes, Workspace};
use throwline_model::{Hardware, LocalModel, ModelSource};
use throwline_prompts::Template;

struct Recorder {
    model: LocalModel,
    requests: Vec<Request>,
}

impl Completer for Recorder {
    fn draw(
        &mut self,
        chat: &Chat,
        sampling: &Sampling,
        is_complete: IsComplete,
        listener: Listener,
    ) -> throwline_core::Result<Drawn> {
        let (Chat { system, user, reply_start }, Sampling { samples, seed, temperature, top_p, max_new_tokens }) =
            (chat.clone(), *sampling);
        let is_value = is_complete("1;");
        self.requests.push(Request {
            system,
            user,
            reply_start,
            samples,
            seed,
            temperature,
            top_p,
            max_new_tokens,
            is_value,
        });
        self.model.draw(chat, sampling, is_complete, listener)
    }
}

/// As `throwline sweep --from-scratch --generators model`.
pub fn sweep(project: &Path, model: &str) -> Outcome<Vec<Request>> {
    let workspace = Workspace::open(&project.canonicalize()?, &Default::default(), &Silent)?;
    let options = Options {
        from_scratch: true,
        records_calls: false,
        preconditions: false,
        test_limit: Duration::from_secs(300),
        candidate_limit: Duration::from_secs(10),
        jobs: 1,
    };
    let mut survey = Survey::take(workspace, &Selection::default(), Wishes::default(), options, &Silent)?;
    let source = ModelSource::locate(Some(model), None, &Silent)?;
    let mut recorder =
        Recorder { model: LocalModel::load(&source, Hardware::default(), &Silent)?, requests: Vec::new() };
    let template = Template::built_in()?;
    let options =
        &ModelOptions { samples: 24, repairs: 1, seed: 0, prompt_tokens: 768, reply_tokens: REPLY_TOKENS, template };
    let mut access = ModelAccess { name: model, format: source.chat_format(), completer: &mut recorder, options };
    survey.ask_model(&mut access, &Silent)?;
    println!("{:?}\n{:?}", survey.into_report().summary, recorder.model.take_work());
    Ok(recorder.requests)
}
