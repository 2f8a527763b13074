//! Finding a model, and reading everything about it but its weights.

mod gguf;
mod gguf_tokenizer;
mod hub;

use crate::config::Config;
use crate::text::{ChatTemplate, TextFormat};
use crate::weights::{Checkpoint, damaged};
use hub::{Hub, Repository};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use throwline_core::completer::ChatFormat;
use throwline_core::progress::{Progress, Silent};
use throwline_core::{Error, Result};
use throwline_host::cache;
use tokenizers::Tokenizer;

pub const DEFAULT_MODEL: &str = "Qwen/Qwen2.5-Coder-1.5B-Instruct";
/// Taken when the user named no model and the default cannot be downloaded.
pub const FALLBACK_MODEL: &str = "HuggingFaceTB/SmolLM2-1.7B-Instruct";

const WHOLE_WEIGHTS: &str = "model.safetensors";
const SHARD_INDEX: &str = "model.safetensors.index.json";

/// A model whose configuration, tokenizer and chat template are at hand.
pub struct ModelSource {
    name: String,
    config: Config,
    format: Arc<TextFormat>,
    origin: Origin,
}

enum Origin {
    Files(Files),
    Gguf(PathBuf, Checkpoint),
}

/// A model's files as `transformers` saves them.
enum Files {
    Hub(Repository),
    Folder(PathBuf),
}

impl ModelSource {
    /// Finds the model that `spec` names: a hub id, a folder or a `.gguf` file. Fetches no weights.
    pub fn locate(spec: Option<&str>, progress: &dyn Progress) -> Result<Self> {
        Self::locate_on(&Hub::from_environment(), spec, progress)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn chat_format(&self) -> &dyn ChatFormat {
        self.format.as_ref()
    }

    fn locate_on(hub: &Hub, spec: Option<&str>, progress: &dyn Progress) -> Result<Self> {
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
            Ok(Self { name: spec.to_owned(), config, format: Arc::new(format), origin })
        } else if is_hub_id(spec) {
            from_hub(spec)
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
        Ok(Self { name: name.to_owned(), config, format: Arc::new(format), origin: Origin::Files(files) })
    }

    pub(crate) fn config(&self) -> &Config {
        &self.config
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

    /// The original weights, downloaded if need be.
    pub(crate) fn checkpoint(&self, progress: &dyn Progress) -> Result<Checkpoint> {
        match &self.origin {
            Origin::Gguf(_, checkpoint) => Ok(checkpoint.clone()),
            Origin::Files(files) => Checkpoint::from_safetensors(&files.weights(&self.name, progress)?),
        }
    }

    /// A short name that changes when the weights do. It needs no download.
    pub(crate) fn fingerprint(&self) -> Result<String> {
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

impl Files {
    fn at_hand(&self, file: &str) -> Option<PathBuf> {
        match self {
            Self::Hub(repository) => repository.cached(file),
            Self::Folder(folder) => Some(folder.join(file)).filter(|path| path.is_file()),
        }
    }

    fn fetch(&self, file: &str, progress: &dyn Progress) -> Result<Option<PathBuf>> {
        match self {
            Self::Hub(repository) => repository.fetch(file, progress),
            Self::Folder(_) => Ok(self.at_hand(file)),
        }
    }

    fn weights(&self, name: &str, progress: &dyn Progress) -> Result<Vec<PathBuf>> {
        // With an index at hand, asking for the whole file would be a needless request.
        let whole = match self.at_hand(SHARD_INDEX) {
            Some(_) => self.at_hand(WHOLE_WEIGHTS),
            None => self.fetch(WHOLE_WEIGHTS, progress)?,
        };
        if let Some(whole) = whole {
            return Ok(vec![whole]);
        }
        let missing = |file: &str| unusable(name, &format!("it has no {file}"));
        let path = self.fetch(SHARD_INDEX, progress)?.ok_or_else(|| missing(WHOLE_WEIGHTS))?;
        let index = read_json(&path)?;
        let listed = index["weight_map"].as_object().ok_or_else(|| damaged(&path, "it has no weight_map"))?;
        let shards: BTreeSet<&str> = listed.values().filter_map(Value::as_str).collect();
        let inside = |shard: &&str| Path::new(shard).components().all(|part| matches!(part, Component::Normal(_)));
        if !shards.iter().all(inside) {
            return Err(damaged(&path, "it names a file outside the model"));
        }
        shards.into_iter().map(|shard| self.fetch(shard, progress)?.ok_or_else(|| missing(shard))).collect()
    }
}

const NO_TEMPLATE: &str = "it has no chat template, so it is probably not an Instruct model";

fn unusable(name: &str, cause: &str) -> Error {
    Error::Input(format!(
        "cannot use the model {name}: {cause}; give --model the hub id, folder or .gguf file of a Llama or Qwen2 \
         chat model, such as {FALLBACK_MODEL}"
    ))
}

fn is_hub_id(spec: &str) -> bool {
    let is_name = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    !spec.ends_with(".gguf") && spec.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name))
}

/// `chat_template` is one template or a list of named ones.
fn declared_template(settings: &Value) -> Option<&str> {
    match &settings["chat_template"] {
        Value::Array(named) => named.iter().find(|entry| entry["name"] == "default")?["template"].as_str(),
        template => template.as_str(),
    }
}

fn read_json(path: &Path) -> Result<Value> {
    let bytes = fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
    serde_json::from_slice(&bytes).map_err(|cause| damaged(path, &cause.to_string()))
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
