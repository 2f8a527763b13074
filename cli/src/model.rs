//! The model that the options name: one in this process, or a server's.

use crate::args::Common;
use std::path::Path;
use std::time::Duration;
use throwline_core::{Error, Result};
use throwline_generate::REPLY_TOKENS;
use throwline_host::process::KEY_VARIABLE;
use throwline_model::{Hardware, Provider, ServerOptions, is_url};
use throwline_project::Settings;

/// A server's model writes the whole test, and often some prose too.
const WHOLE_REPLY_TOKENS: usize = 1024;

#[derive(Debug, Clone)]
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

    pub fn provider(&self, common: &Common) -> Provider {
        match self.clone() {
            Self::Local { model, adapter } => Provider::local(model, adapter, hardware(common)),
            Self::Server { url, name } => Provider::Server(ServerOptions {
                url,
                model_name: name,
                key: std::env::var(KEY_VARIABLE).ok(),
                concurrency: common.server.concurrency.into(),
                timeout: Duration::from_secs(common.server.model_timeout),
                first_pause: Duration::from_secs(1),
            }),
        }
    }
}

pub fn hardware(common: &Common) -> Hardware {
    Hardware { device: common.generation.device.into(), precision: common.generation.precision.into() }
}
