//! The files of a model or an adapter, in a folder or on the hub.

use super::hub::Repository;
use super::unusable;
use crate::weights::damaged;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};

const WHOLE_WEIGHTS: &str = "model.safetensors";
pub const SHARD_INDEX: &str = "model.safetensors.index.json";

pub enum Files {
    Hub(Repository),
    Folder(PathBuf),
}

impl Files {
    pub fn at_hand(&self, file: &str) -> Option<PathBuf> {
        match self {
            Self::Hub(repository) => repository.cached(file),
            Self::Folder(folder) => Some(folder.join(file)).filter(|path| path.is_file()),
        }
    }

    pub fn fetch(&self, file: &str, progress: &dyn Progress) -> Result<Option<PathBuf>> {
        match self {
            Self::Hub(repository) => repository.fetch(file, progress),
            Self::Folder(_) => Ok(self.at_hand(file)),
        }
    }

    pub fn weights(&self, name: &str, progress: &dyn Progress) -> Result<Vec<PathBuf>> {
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

pub fn read_json(path: &Path) -> Result<Value> {
    let bytes = fs::read(path).map_err(|cause| Error::io("read", path, &cause))?;
    serde_json::from_slice(&bytes).map_err(|cause| damaged(path, &cause.to_string()))
}
