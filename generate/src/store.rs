//! Results that a later run may take instead of working them out, in `.throwline/cache`. Each is kept with
//! a fingerprint of all that it depends on, and of this very program.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::path::{Path, PathBuf};
use throwline_host::content::{self, Fingerprint};
use throwline_host::files::{state_path, write_atomically};

#[derive(Clone)]
pub(crate) struct Store {
    root: PathBuf,
    is_read: bool,
}

/// A fingerprint that starts with this program's identity.
pub(crate) fn fingerprint() -> Fingerprint {
    static PROGRAM: std::sync::LazyLock<String> =
        std::sync::LazyLock::new(|| std::env::current_exe().map(|file| content::of_file(&file)).unwrap_or_default());
    let mut print = Fingerprint::default();
    print.add((env!("CARGO_PKG_VERSION"), &*PROGRAM));
    print
}

impl Store {
    /// Unless it `is_read`, it is only filled.
    pub fn new(root: &Path, is_read: bool) -> Self {
        Self { root: root.to_owned(), is_read }
    }

    fn file(&self, kind: &str, owner: &Path) -> Option<PathBuf> {
        let name = format!("{kind}-{}", content::of_bytes(owner.as_os_str().as_encoded_bytes()));
        Some(state_path(&self.root, "cache").ok()?.join(name))
    }

    pub fn text(&self, kind: &str, owner: &Path, key: &str) -> Option<String> {
        let text = std::fs::read_to_string(self.file(kind, owner).filter(|_| self.is_read)?).ok()?;
        text.strip_prefix(key)?.strip_prefix('\n').map(str::to_owned)
    }

    /// What cannot be kept is worked out again next time.
    pub fn put_text(&self, kind: &str, owner: &Path, key: &str, text: &str) {
        if let Some(file) = self.file(kind, owner) {
            let _ = write_atomically(&file, format!("{key}\n{text}").as_bytes());
        }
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
