//! Files of a model on the Hugging Face hub, through the hub's standard cache.

use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFClientSync, HFError};
use std::fs;
use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::cache;

/// Where the hub and its cache are, and how patient to be. `None` leaves the choice to `hf-hub`,
/// which reads `HF_ENDPOINT`, `HF_HOME` and `HF_TOKEN`.
#[derive(Debug, Clone)]
pub struct Hub {
    pub endpoint: Option<String>,
    pub cache: Option<PathBuf>,
    pub offline: bool,
    /// How long a download may go without a byte.
    pub patience: Duration,
}

impl Hub {
    pub fn from_environment() -> Self {
        let setting = |name: &str| std::env::var(name).unwrap_or_default().to_lowercase();
        Self {
            endpoint: None,
            cache: None,
            offline: ["1", "true", "yes", "on"].contains(&setting("HF_HUB_OFFLINE").as_str()),
            patience: Duration::from_secs(setting("HF_HUB_DOWNLOAD_TIMEOUT").parse().unwrap_or(60)),
        }
    }

    pub fn repository(&self, id: &str) -> Result<Repository> {
        let mut builder = HFClient::builder().retry_max_attempts(2);
        if let Some(endpoint) = &self.endpoint {
            builder = builder.endpoint(endpoint);
        }
        if let Some(cache) = &self.cache {
            builder = builder.cache_dir(cache);
        }
        let client = builder.build_sync().map_err(|cause| {
            Error::Environment(format!("cannot set up downloads from the model hub: {cause}; check HF_ENDPOINT"))
        })?;
        Ok(Repository { hub: self.clone(), client, id: id.to_owned(), revision: None })
    }
}

#[derive(Clone)]
pub struct Repository {
    hub: Hub,
    client: HFClientSync,
    id: String,
    /// `None` is the main branch.
    revision: Option<String>,
}

enum Update {
    Size(u64),
    Received(u64),
    /// Another process is downloading the file.
    Waiting,
    Ended(std::result::Result<PathBuf, HFError>),
}

struct Relay(Sender<Update>);

impl ProgressHandler for Relay {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        let _ = self.0.send(match event {
            DownloadEvent::Start { total_bytes, .. } => Update::Size(*total_bytes),
            DownloadEvent::Progress { files } => Update::Received(files.iter().map(|file| file.bytes_completed).sum()),
            DownloadEvent::AggregateProgress { bytes_completed, .. } => Update::Received(*bytes_completed),
            DownloadEvent::Complete => return,
        });
    }
}

impl Repository {
    pub fn at(self, revision: Option<&str>) -> Self {
        Self { revision: revision.map(str::to_owned), ..self }
    }

    pub fn cached(&self, file: &str) -> Option<PathBuf> {
        let (owner, name) = hf_hub::split_id(&self.id);
        let model = self.client.model(owner, name);
        model.download_file().filename(file).maybe_revision(self.revision.clone()).local_files_only(true).send().ok()
    }

    /// The file from the cache, else from the hub; `None` if the model has no such file.
    pub fn fetch(&self, file: &str, progress: &dyn Progress) -> Result<Option<PathBuf>> {
        if let Some(path) = self.cached(file) {
            return Ok(Some(path));
        }
        if self.hub.offline {
            return Err(Error::Environment(self.failure(file, "it is not cached and HF_HUB_OFFLINE is set; unset it")));
        }
        let _turn = self.wait_for_turn(file, progress);
        if let Some(path) = self.cached(file) {
            return Ok(Some(path));
        }
        let updates = self.start_download(file);
        let (mut size, mut received) = (0, 0);
        let ended = loop {
            match updates.recv_timeout(self.hub.patience) {
                Ok(Update::Size(bytes)) => {
                    (size, received) = (bytes, 0);
                    let stage = format!("Downloading {}/{file}", self.id);
                    progress.start(&stage, Some(size).filter(|size| *size > 0), Unit::Bytes);
                }
                Ok(Update::Received(bytes)) => {
                    progress.advance(bytes.saturating_sub(received));
                    received = received.max(bytes);
                }
                Ok(Update::Waiting) => {}
                Ok(Update::Ended(result)) => break result,
                Err(_) => break Err(HFError::Other("the hub stopped answering".into())),
            }
        };
        progress.finish();
        match ended {
            // hf-hub stores whatever answers its GET, an error page too.
            Ok(path) if file.ends_with(".safetensors") && path.metadata().is_ok_and(|stored| stored.len() < size) => {
                let _ = path.canonicalize().and_then(fs::remove_file);
                let _ = fs::remove_file(&path);
                Err(Error::Environment(self.failure(file, "the hub sent only part of it; run again")))
            }
            Ok(path) => Ok(Some(path)),
            Err(HFError::EntryNotFound { .. }) => Ok(None),
            Err(HFError::AuthRequired { .. } | HFError::Forbidden { .. } | HFError::RepoNotFound { .. }) => {
                Err(Error::Input(self.failure(
                    file,
                    "the hub refused it; check the model's name, and set HF_TOKEN if it is private or gated",
                )))
            }
            Err(cause) => Err(Error::Environment(self.failure(
                file,
                &format!("{cause}; check the network, HF_ENDPOINT and HF_HOME, or give --model a local folder"),
            ))),
        }
    }

    /// hf-hub's own lock lets a second run replace the file's link while the first reads through it. Where no lock
    /// can be had, the download itself says what is wrong with the cache.
    fn wait_for_turn(&self, file: &str, progress: &dyn Progress) -> Option<fs::File> {
        let locks = self.hub.cache.clone().unwrap_or_else(hf_hub::resolve_cache_dir).join(".locks");
        fs::create_dir_all(&locks).ok()?;
        let lock = fs::File::create(locks.join(format!("throwline-{}.lock", cache::key([&self.id, file])))).ok()?;
        if lock.try_lock().is_err() {
            progress.start(&format!("Waiting for another run to download {file}"), None, Unit::Items);
            lock.lock().ok()?;
            progress.finish();
        }
        Some(lock)
    }

    /// On its own thread, because hf-hub has no timeout and its callback cannot borrow `Progress`.
    fn start_download(&self, file: &str) -> mpsc::Receiver<Update> {
        let (sender, updates) = mpsc::channel();
        let (repository, file) = (self.clone(), file.to_owned());
        std::thread::spawn(move || {
            let (owner, name) = hf_hub::split_id(&repository.id);
            let model = repository.client.model(owner, name);
            loop {
                let download = model.download_file().filename(&file).maybe_revision(repository.revision.clone());
                match download.progress(Relay(sender.clone())).send() {
                    Err(HFError::CacheLockTimeout { .. }) if sender.send(Update::Waiting).is_ok() => {}
                    result => break drop(sender.send(Update::Ended(result))),
                }
            }
        });
        updates
    }

    fn failure(&self, file: &str, cause: &str) -> String {
        format!("cannot download {file} of {}: {cause}", self.id)
    }
}
