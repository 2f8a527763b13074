//! Results that a later run may take instead of working them out, in `.throwline/cache`. Each is kept with
//! a fingerprint of all that it depends on, and of this very program.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use throwline_host::content::{self, Fingerprint};
use throwline_host::files::{GENERATED_NOTICE, state_path, write_atomically};
use throwline_host::verbose;

const KEPT_FILES: &str = "sources";

#[derive(Clone)]
pub struct Cache {
    root: PathBuf,
    is_write_only: bool,
}

/// A fingerprint that starts with this program's identity.
pub fn fingerprint() -> Fingerprint {
    static PROGRAM: std::sync::LazyLock<String> =
        std::sync::LazyLock::new(|| std::env::current_exe().map(|file| content::of_file(&file)).unwrap_or_default());
    let mut print = Fingerprint::default();
    print.add((env!("CARGO_PKG_VERSION"), &*PROGRAM));
    print
}

impl Cache {
    /// Under `--no-cache` it `is_write_only`: it gives nothing, and still keeps this run's results for the next.
    pub fn new(root: &Path, is_write_only: bool) -> Self {
        Self { root: root.to_owned(), is_write_only }
    }

    fn file(&self, kind: &str, owner: &Path) -> Option<PathBuf> {
        let name = format!("{kind}-{}", content::of_bytes(owner.as_os_str().as_encoded_bytes()));
        Some(state_path(&self.root, "cache").ok()?.join(name))
    }

    pub fn text(&self, kind: &str, owner: &Path, key: &str) -> Option<String> {
        if self.is_write_only {
            return None;
        }
        let text = fs::read_to_string(self.file(kind, owner)?).ok()?;
        text.strip_prefix(GENERATED_NOTICE)?.strip_prefix(key)?.strip_prefix('\n').map(str::to_owned)
    }

    /// What cannot be kept is worked out again next time.
    pub fn put_text(&self, kind: &str, owner: &Path, key: &str, text: &str) {
        if let Some(file) = self.file(kind, owner)
            && let Err(error) = write_atomically(&file, format!("{GENERATED_NOTICE}{key}\n{text}").as_bytes())
        {
            verbose::log(|| format!("not cached: {error}"));
        }
    }

    pub fn remove(&self, kind: &str, owner: &Path) {
        if let Some(file) = self.file(kind, owner) {
            let _ = fs::remove_file(file);
        }
    }

    /// Keeps the content of these files under their fingerprints, and that of no others.
    pub fn keep_files(&self, files: &BTreeMap<PathBuf, String>) {
        let Ok(folder) = state_path(&self.root, KEPT_FILES) else { return };
        let wanted: BTreeSet<PathBuf> = files.values().map(|print| folder.join(print)).collect();
        for old in content::files_under([&folder]).iter().filter(|old| !wanted.contains(*old)) {
            let _ = fs::remove_file(old);
        }
        let _ = fs::create_dir_all(&folder);
        for (file, print) in files.iter().filter(|(_, print)| !folder.join(print).exists()) {
            if let Ok(bytes) = fs::read(file) {
                let _ = fs::write(folder.join(print), [GENERATED_NOTICE.as_bytes(), &bytes].concat());
            }
        }
    }

    /// A copy that is not whole is dropped.
    pub fn kept_file(&self, print: &str) -> Option<Vec<u8>> {
        let file = state_path(&self.root, KEPT_FILES).ok()?.join(print);
        let stored = fs::read(&file).unwrap_or_default();
        let bytes = stored
            .strip_prefix(GENERATED_NOTICE.as_bytes())
            .map(<[u8]>::to_vec)
            .filter(|bytes| content::of_bytes(bytes) == print);
        if bytes.is_none() {
            let _ = fs::remove_file(file);
        }
        bytes
    }

    pub fn get<T: DeserializeOwned>(&self, kind: &str, owner: &Path, key: &str) -> Option<T> {
        serde_json::from_str(&self.text(kind, owner, key)?).ok()
    }

    pub fn put(&self, kind: &str, owner: &Path, key: &str, value: &impl Serialize) {
        if let Ok(text) = serde_json::to_string(value) {
            self.put_text(kind, owner, key, &text);
        }
    }
}
