//! The folder of a run, which one process holds at a time.

use crate::checkpoint::Checkpoint;
use crate::curves;
use std::fs::{self, File, TryLockError};
use std::path::{Component, Path, PathBuf};
use throwline_core::{Error, Result};
use throwline_host::files::write_atomically;
use throwline_model::training::Trained;

const CHECKPOINT: &str = "checkpoint.safetensors";
/// With no checkpoint beside it, each is someone else's work.
const FOREIGN: [&str; 4] = ["adapter_config.json", "adapter_model.safetensors", "adapter_model.bin", "config.json"];
const LAST: &str = "last";
const HISTORY_SCHEMA: u32 = 1;

pub struct Folder {
    path: PathBuf,
    /// Ends with the process, however that ends.
    _lock: File,
}

impl Folder {
    pub fn claim(path: &Path) -> Result<Self> {
        let refuse =
            |cause: String| Error::Input(format!("cannot train into {}: {cause}; give another --out", path.display()));
        if let Some(file) = FOREIGN.iter().find(|file| path.join(file).exists() && !path.join(CHECKPOINT).exists()) {
            return Err(refuse(format!("it already has {file}, but no checkpoint to resume from")));
        }
        let lock = fs::create_dir_all(path).and_then(|()| File::create(path.join(".lock")));
        let lock = lock.map_err(|cause| refuse(cause.to_string()))?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_owned(), _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(refuse("another run is training there".into())),
            Err(TryLockError::Error(cause)) => Err(refuse(cause.to_string())),
        }
    }

    /// The folder's checkpoint if it has one, and else `fresh`.
    pub fn resume(&self, fresh: Checkpoint) -> Result<Checkpoint> {
        let path = self.path.join(CHECKPOINT);
        if path.exists() { fresh.resumed_from(&path) } else { Ok(fresh) }
    }

    pub fn save(&self, checkpoint: &Checkpoint) -> Result<()> {
        checkpoint.write(&self.path.join(CHECKPOINT))
    }

    /// The lowest loss on a few rows need not mark the most useful adapter, so `eval` can try this one too.
    pub fn publish_last(&self, adapter: Trained) -> Result<()> {
        adapter.save(&self.path.join(LAST), &portable_name(&adapter.base.name()))
    }

    /// Writes what users read. All of it follows from the checkpoint, so a kill between the files loses nothing.
    pub fn publish(&self, checkpoint: &Checkpoint, adapter: Trained, steps: usize) -> Result<()> {
        #[derive(serde::Serialize)]
        struct Versioned<'a> {
            schema: u32,
            #[serde(flatten)]
            history: &'a crate::history::History,
        }
        adapter.save(&self.path, &portable_name(&adapter.base.name()))?;
        let history = serde_json::to_vec(&Versioned { schema: HISTORY_SCHEMA, history: &checkpoint.history });
        write_atomically(
            &self.path.join("history.json"),
            &history.map_err(|cause| Error::Environment(cause.to_string()))?,
        )?;
        write_atomically(&self.path.join("curves.svg"), curves::plot(&checkpoint.history, steps).as_bytes())
    }
}

/// Adapters get shared, so an absolute path becomes one from the current folder.
fn portable_name(model: &str) -> String {
    std::env::current_dir().ok().and_then(|here| path_from(&here, Path::new(model))).unwrap_or(model.to_owned())
}

fn path_from(here: &Path, target: &Path) -> Option<String> {
    let shared = here.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    let up = here.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf = [Component::CurDir].into_iter().chain(up).chain(target.components().skip(shared)).collect();
    if shared > 0 { Some(path.to_string_lossy().into_owned()) } else { None }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_an_absolute_path_is_rewritten() {
        let from = |target: &str| path_from(Path::new("/home/ann/work"), Path::new(target));
        assert_eq!(from("/home/ann/models/small").as_deref(), Some("./../models/small"));
        assert_eq!(from("/home/ann/work/small").as_deref(), Some("./small"));
        assert_eq!((from("owner/name"), from("../small")), (None, None));
    }
}
