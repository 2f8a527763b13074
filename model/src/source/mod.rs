//! Finding a model, and reading everything about it but its weights.

mod adapter;
mod files;
mod gguf;
mod gguf_tokenizer;
mod hub;

pub use adapter::{Adapter, SETTINGS as ADAPTER_SETTINGS, WEIGHTS as ADAPTER_WEIGHTS};
pub use files::{SHARD_INDEX, read_json};

use crate::backend::{Backend, Hardware};
use crate::config::Config;
use crate::memory;
use crate::text::{ChatTemplate, TextFormat};
use crate::training::Example;
use crate::weights::{Checkpoint, damaged};
use files::Files;
use hub::Hub;
use serde_json::Value;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use throwline_core::completer::{Chat, ChatFormat};
use throwline_core::progress::{Progress, Silent};
use throwline_core::{Error, Result};
use throwline_host::cache;
use tokenizers::Tokenizer;

pub const DEFAULT_MODEL: &str = "Qwen/Qwen2.5-Coder-1.5B-Instruct";
/// Taken when the user named no model and the default cannot be downloaded.
pub const FALLBACK_MODEL: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";

/// A name that stands for a model and an adapter. Our prompts give the test's name, hence the revision.
const EXLONG: [&str; 3] =
    ["exlong", "codellama/CodeLlama-7b-Instruct-hf", "EngineeringSoftware/exLong@with-etest-name"];

/// A model whose configuration, tokenizer and chat template are at hand.
pub struct ModelSource {
    name: String,
    config: Config,
    format: Arc<TextFormat>,
    origin: Origin,
    adapter: Option<Adapter>,
}

enum Origin {
    Files(Files),
    Gguf(PathBuf, Checkpoint),
}

impl ModelSource {
    /// Finds the model that `spec` names: a hub id, a folder, a `.gguf` file or a preset. Fetches no weights but an
    /// adapter's. An adapter alone gets the model that it names.
    pub fn locate(spec: Option<&str>, adapter: Option<&str>, progress: &dyn Progress) -> Result<Self> {
        Self::locate_on(&Hub::from_environment(), spec, adapter, progress)
    }

    /// Whether [`Self::locate`] would give the model an adapter.
    pub fn is_adapted(spec: Option<&str>, adapter: Option<&str>) -> bool {
        resolve_preset(spec, adapter).1.is_some()
    }

    /// With that of its adapter.
    pub fn name(&self) -> String {
        self.adapter.as_ref().map_or(self.name.clone(), |adapter| format!("{} with {}", self.name, adapter.name()))
    }

    /// Refuses a model that would not fit.
    pub fn check_fit(&self, hardware: Hardware) -> Result<()> {
        self.backend_on(hardware).map(drop)
    }

    /// What the model reads for `chat`.
    pub fn chat_tokens(&self, chat: &Chat) -> Result<Vec<u32>> {
        self.format.encode(chat)
    }

    /// What the model learns from `chat`, whose `reply_start` is the whole answer.
    pub fn example(&self, chat: &Chat) -> Result<Example> {
        self.format.encode_example(chat)
    }

    /// The tokens of `text`, without a template.
    pub fn text_tokens(&self, text: &str) -> Result<Vec<u32>> {
        self.format.encode_text(text)
    }

    pub fn chat_format(&self) -> &dyn ChatFormat {
        self.format.as_ref()
    }

    fn locate_on(hub: &Hub, spec: Option<&str>, adapter: Option<&str>, progress: &dyn Progress) -> Result<Self> {
        let (spec, adapter) = resolve_preset(spec, adapter);
        let Some(adapter) = adapter.map(|adapter| Adapter::read(hub, adapter, progress)).transpose()? else {
            return Self::locate_base(hub, spec, progress);
        };
        let named = spec.or(adapter.base()).ok_or_else(|| {
            Error::Input(format!("the adapter {} does not name its base model; give --model", adapter.name()))
        })?;
        let base = Self::locate_base(hub, Some(named), progress)?;
        adapter.check_against(&base.name, &base.config)?;
        Ok(Self { adapter: Some(adapter), ..base })
    }

    fn locate_base(hub: &Hub, spec: Option<&str>, progress: &dyn Progress) -> Result<Self> {
        let from_hub = |id: &str| Self::from_files(id, Files::Hub(hub.repository(id)?), progress);
        let Some(spec) = spec else {
            return from_hub(DEFAULT_MODEL).or_else(|_| {
                progress.note(&format!(
                    "The default model, {DEFAULT_MODEL}, cannot be downloaded; using {FALLBACK_MODEL} instead."
                ));
                from_hub(FALLBACK_MODEL)
            });
        };
        let path = Path::new(spec);
        if path.is_dir() {
            Self::from_files(spec, Files::Folder(path.to_owned()), progress)
        } else if path.is_file() {
            let (config, format, checkpoint) = gguf::read(path).map_err(|cause| unusable(spec, &cause))?;
            let origin = Origin::Gguf(path.to_owned(), checkpoint);
            Ok(Self { name: spec.to_owned(), config, format: Arc::new(format), origin, adapter: None })
        } else if is_hub_id(spec) {
            from_hub(spec)
        } else if crate::is_url(spec) {
            Err(Error::Input(
                "a server's URL is taken only from --model, so that no project's settings can send source or a key away"
                    .into(),
            ))
        } else {
            Err(unusable(spec, "there is no such file or folder, and it is not a hub id of the form OWNER/NAME"))
        }
    }

    fn from_files(name: &str, files: Files, progress: &dyn Progress) -> Result<Self> {
        let required =
            |file: &str| files.fetch(file, progress)?.ok_or_else(|| unusable(name, &format!("it has no {file}")));
        let config =
            Config::from_json(&read_json(&required("config.json")?)?).map_err(|cause| unusable(name, &cause))?;
        let settings = read_json(&required("tokenizer_config.json")?)?;
        let template = match declared_template(&settings) {
            Some(template) => template.to_owned(),
            None => {
                let path = files.fetch("chat_template.jinja", progress)?.ok_or_else(|| unusable(name, NO_TEMPLATE))?;
                fs::read_to_string(&path).map_err(|cause| Error::io("read", &path, &cause))?
            }
        };
        let path = required("tokenizer.json")?;
        let tokenizer = Tokenizer::from_file(&path).map_err(|cause| damaged(&path, &cause.to_string()))?;
        let token = |key: &str| settings[key].as_str().or(settings[key]["content"].as_str()).unwrap_or_default();
        let format = ChatTemplate::new(template, token("bos_token"), token("eos_token"))
            .and_then(|template| TextFormat::new(tokenizer, template, &config))
            .map_err(|cause| unusable(name, &cause))?;
        Ok(Self {
            name: name.to_owned(),
            config,
            format: Arc::new(format),
            origin: Origin::Files(files),
            adapter: None,
        })
    }

    pub(crate) fn config(&self) -> &Config {
        &self.config
    }

    pub(crate) fn adapter(&self) -> Option<&Adapter> {
        self.adapter.as_ref()
    }

    pub(crate) fn backend_on(&self, hardware: Hardware) -> Result<Backend> {
        let gguf = self.gguf_checkpoint();
        let stored: Vec<_> = gguf.iter().flat_map(|file| file.0.values()).map(|stored| stored.dtype).collect();
        memory::first_fitting(&self.name, &self.config, gguf, hardware.backends(&stored)?, memory::available)
    }

    pub(crate) fn text_format(&self) -> Arc<TextFormat> {
        Arc::clone(&self.format)
    }

    pub(crate) fn gguf_checkpoint(&self) -> Option<&Checkpoint> {
        match &self.origin {
            Origin::Gguf(_, checkpoint) => Some(checkpoint),
            Origin::Files(_) => None,
        }
    }

    /// One of the model's files, downloaded if need be. A GGUF file has none.
    pub(crate) fn file(&self, name: &str, progress: &dyn Progress) -> Result<Option<PathBuf>> {
        match &self.origin {
            Origin::Files(files) => files.fetch(name, progress),
            Origin::Gguf(..) => Ok(None),
        }
    }

    /// The original weights, downloaded if need be.
    pub(crate) fn checkpoint(&self, progress: &dyn Progress) -> Result<Checkpoint> {
        match &self.origin {
            Origin::Gguf(_, checkpoint) => Ok(checkpoint.clone()),
            Origin::Files(files) => Checkpoint::from_safetensors(&files.weights(&self.name, progress)?),
        }
    }

    /// A short name that changes when the weights do. It needs no download.
    pub fn fingerprint(&self) -> Result<String> {
        let mut parts = match &self.origin {
            // The cache keeps each commit's files in a folder named after it.
            Origin::Files(Files::Hub(repository)) => {
                let config = repository.cached("config.json");
                let commit = config.as_deref().and_then(Path::parent).and_then(Path::file_name).unwrap_or_default();
                vec![self.name.clone(), commit.to_string_lossy().into_owned()]
            }
            Origin::Files(folder) => {
                folder.weights(&self.name, &Silent)?.iter().map(|file| stamp(file)).collect::<Result<_>>()?
            }
            Origin::Gguf(file, _) => vec![stamp(file)?],
        };
        parts.extend(self.config.tensors().iter().map(|spec| format!("{}{:?}", spec.name, spec.dims)));
        Ok(cache::key(parts.iter().map(String::as_str)))
    }
}

const NO_TEMPLATE: &str = "it has no chat template, so it is probably not an Instruct model";

fn unusable(name: &str, cause: &str) -> Error {
    Error::Input(format!(
        "cannot use the model {name}: {cause}; give --model the hub id, folder or .gguf file of a Llama or Qwen2 \
         chat model, such as {FALLBACK_MODEL}"
    ))
}

/// A folder or file of the preset's name goes first, and so does the user's own adapter.
fn resolve_preset<'a>(spec: Option<&'a str>, adapter: Option<&'a str>) -> (Option<&'a str>, Option<&'a str>) {
    let [preset, model, its_adapter] = EXLONG;
    match spec {
        Some(name) if name == preset && !Path::new(name).exists() => (Some(model), adapter.or(Some(its_adapter))),
        _ => (spec, adapter),
    }
}

fn is_name(part: &str) -> bool {
    part.starts_with(|first: char| first.is_ascii_alphanumeric())
        && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
}

fn is_hub_id(spec: &str) -> bool {
    !spec.ends_with(".gguf") && spec.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name))
}

/// `chat_template` is one template or a list of named ones.
fn declared_template(settings: &Value) -> Option<&str> {
    match &settings["chat_template"] {
        Value::Array(named) => named.iter().find(|entry| entry["name"] == "default")?["template"].as_str(),
        template => template.as_str(),
    }
}

/// Identifies a file's content without reading gigabytes.
fn stamp(file: &Path) -> Result<String> {
    let describe = || -> std::io::Result<String> {
        let metadata = file.metadata()?;
        let modified = metadata.modified()?.duration_since(std::time::UNIX_EPOCH).unwrap_or_default();
        Ok(format!("{} {} {}", file.canonicalize()?.display(), metadata.len(), modified.as_nanos()))
    };
    describe().map_err(|cause| Error::io("read", file, &cause))
}

#[cfg(test)]
mod tests;
