//! The model that the options name: one in this process, or a server's.

use crate::args::Common;
use std::path::Path;
use std::time::Duration;
use throwline_core::completer::{ChatFormat, Completer};
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};
use throwline_generate::REPLY_TOKENS;
use throwline_host::process::KEY_VARIABLE;
use throwline_model::{Hardware, LocalModel, ModelSource, RemoteModel, ServerFormat, ServerOptions, is_url};
use throwline_project::Settings;

/// A server's model writes the whole test, and often some prose too.
const WHOLE_REPLY_TOKENS: usize = 1024;

#[derive(Debug)]
pub enum ModelChoice {
    Local { model: Option<String>, adapter: Option<String> },
    Server { url: String, name: Option<String> },
}

impl ModelChoice {
    pub fn new(common: &Common, root: &Path, settings: &Settings) -> Result<Self> {
        // A path in the settings starts at the project.
        let from_settings = |name: &String| {
            let path = Some(root.join(name)).filter(|path| path.exists());
            path.map_or(name.clone(), |path| path.to_string_lossy().into_owned())
        };
        let (model, adapter, name) = (&common.prompting.model, &common.prompting.adapter, &common.server.model_name);
        match model.clone().filter(|model| is_url(model)) {
            Some(_) if adapter.is_some() => Err(Error::Input(
                "--adapter is for a local model; load it into the server, and name it with --model-name".into(),
            )),
            Some(url) => Ok(Self::Server { url, name: name.clone() }),
            None if name.is_some() => Err(Error::Input("--model-name is for a server; give --model its URL".into())),
            None => Ok(Self::Local {
                model: model.clone().or(settings.model.as_ref().map(from_settings)),
                // The settings' adapter belongs to the settings' model.
                adapter: adapter.clone().or(settings.adapter.as_ref().filter(|_| model.is_none()).map(from_settings)),
            }),
        }
    }

    pub fn reply_tokens(&self) -> usize {
        if matches!(self, Self::Server { .. }) { WHOLE_REPLY_TOKENS } else { REPLY_TOKENS }
    }

    /// Finds a server that does not answer, or an adapter that does not match or fit, before any work.
    pub fn check(&self, common: &Common, progress: &dyn Progress) -> Result<()> {
        match self {
            Self::Server { url, name } => connect(url, name, common, progress).map(drop),
            Self::Local { model, adapter } if ModelSource::is_adapted(model.as_deref(), adapter.as_deref()) => {
                ModelSource::locate(model.as_deref(), adapter.as_deref(), progress)?.check_fit(hardware(common))
            }
            Self::Local { .. } => Ok(()),
        }
    }

    /// Loads no weights and asks no server.
    pub fn with_format(&self, progress: &dyn Progress, work: impl FnOnce(&dyn ChatFormat) -> Result<()>) -> Result<()> {
        match self {
            Self::Server { .. } => work(&ServerFormat::default()),
            Self::Local { model, adapter } => {
                work(ModelSource::locate(model.as_deref(), adapter.as_deref(), progress)?.chat_format())
            }
        }
    }

    /// `work` also gets the model's name.
    pub fn with_model(
        &self,
        common: &Common,
        progress: &dyn Progress,
        work: impl FnOnce(&str, &dyn ChatFormat, &mut dyn Completer) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Server { url, name } => {
                let mut model = connect(url, name, common, progress)?;
                let (name, format) = (model.name().to_owned(), model.chat_format());
                work(&name, format.as_ref(), &mut model)
            }
            Self::Local { model, adapter } => {
                let source = ModelSource::locate(model.as_deref(), adapter.as_deref(), progress)?;
                work(&source.name(), source.chat_format(), &mut LocalModel::load(&source, hardware(common), progress)?)
            }
        }
    }
}

pub fn hardware(common: &Common) -> Hardware {
    Hardware { device: common.generation.device.into(), precision: common.generation.precision.into() }
}

fn connect<'a>(
    url: &str,
    name: &Option<String>,
    common: &Common,
    progress: &'a dyn Progress,
) -> Result<RemoteModel<'a>> {
    let options = ServerOptions {
        url: url.to_owned(),
        model_name: name.clone(),
        key: std::env::var(KEY_VARIABLE).ok(),
        concurrency: common.server.concurrency.into(),
        timeout: Duration::from_secs(common.server.model_timeout),
        first_pause: Duration::from_secs(1),
    };
    RemoteModel::connect(&options, progress)
}
