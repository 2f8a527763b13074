//! The model that the options name: one in this process, or a server's.

use crate::flags::Common;
use std::path::Path;
use std::time::Duration;
use throwline_core::{Error, Result};
use throwline_host::process::KEY_VARIABLE;
use throwline_model::{Hardware, Provider, ServerOptions, is_url};
use throwline_project::Settings;

#[derive(Debug, Clone)]
pub enum ModelChoice {
    Local { model: Option<String>, adapter: Option<String> },
    Server { url: String, name: Option<String> },
}

impl ModelChoice {
    pub fn new(common: &Common, root: &Path, settings: &Settings) -> Result<Self> {
        // A path in the settings starts at the project.
        let from_settings = |name: &String| {
            let path = root.join(name);
            if path.exists() { path.to_string_lossy().into_owned() } else { name.clone() }
        };
        let (model, adapter, name) = (&common.prompting.model, &common.prompting.adapter, &common.server.model_name);
        match model.clone().filter(|model| is_url(model)) {
            Some(_) if adapter.is_some() => Err(Error::Input(
                "--adapter is for a local model; load it into the server, and name it with --model-name".into(),
            )),
            Some(url) => Ok(Self::Server { url, name: name.clone() }),
            None if name.is_some() => Err(Error::Input("--model-name is for a server; give --model its URL".into())),
            // The settings' adapter belongs to the settings' model.
            None if model.is_some() => Ok(Self::Local { model: model.clone(), adapter: adapter.clone() }),
            None => Ok(Self::Local {
                model: settings.model.as_ref().map(from_settings),
                adapter: adapter.clone().or(settings.adapter.as_ref().map(from_settings)),
            }),
        }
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
