//! Runs a real sweep and keeps what it asked of the model.

use crate::{Fallible, Request};
use std::cell::RefCell;
use std::path::Path;
use throwline_core::completer::{
    Chat, ChatFormat, Completer, Drawn, IsComplete, Listener, ModelWork, Models, Sampling,
};
use throwline_core::progress::{Progress, Silent};
use throwline_core::report::GeneratorName;
use throwline_generate::options::ChosenOptions;
use throwline_generate::{ProjectSource, Task};
use throwline_model::{Hardware, LocalModel, ModelSource};
use throwline_workspace::{LoadOptions, Selection};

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

struct Recorded {
    source: ModelSource,
    recorder: RefCell<Recorder>,
}

impl Models for Recorded {
    fn with_format(
        &self,
        _: &dyn Progress,
        work: &mut dyn FnMut(&dyn ChatFormat) -> throwline_core::Result<()>,
    ) -> throwline_core::Result<()> {
        work(self.source.chat_format())
    }

    fn with_model(&self, _: &dyn Progress, work: ModelWork) -> throwline_core::Result<()> {
        work("recorded", self.source.chat_format(), &mut *self.recorder.borrow_mut())
    }
}

/// As `throwline sweep --from-scratch --generators model`.
pub fn sweep(project: &Path, model: &str) -> Fallible<Vec<Request>> {
    let source = ModelSource::locate(Some(model), None, &Silent)?;
    let recorder = Recorder { model: LocalModel::load(&source, Hardware::default(), &Silent)?, requests: Vec::new() };
    let models = Recorded { source, recorder: recorder.into() };
    let generators = Some(vec![GeneratorName::Model]);
    let chosen = ChosenOptions { generators, from_scratch: Some(true), jobs: Some(1), ..ChosenOptions::default() };
    let request = throwline_generate::Request::new(Task::Generate, Selection::default(), chosen.resolve());
    let project =
        ProjectSource::Disk { root: &project.canonicalize()?, load: &LoadOptions::default(), resumable: None };
    let run = throwline_generate::run(project, &request, &models, &Silent)?;
    let mut recorder = models.recorder.into_inner();
    println!("{:?}\n{:?}", run.report().summary, recorder.model.take_work());
    Ok(recorder.requests)
}
