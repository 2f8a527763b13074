//! Fingerprints of environment variables, by which a cache notices a new value without holding the old one.

use crate::cache;
use crate::content::Fingerprint;
use crate::files::write_atomically;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

/// A shell changes these from one command to the next.
const OF_THE_SHELL: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];

/// A fingerprint that starts with a random key from the user's cache. Whoever has only a project's folder cannot try
/// out guesses at what went into it.
pub fn private_fingerprint() -> Fingerprint {
    static KEY: LazyLock<String> = LazyLock::new(|| {
        // The standard library seeds these hashers from the operating system.
        let new = format!("{:x}{:x}", RandomState::new().hash_one(0), RandomState::new().hash_one(1));
        let folder = cache::folder("fingerprint-key", |folder| write_atomically(&folder.join("key"), new.as_bytes()));
        folder.ok().and_then(|folder| std::fs::read_to_string(folder.join("key")).ok()).unwrap_or(new)
    });
    let mut print = Fingerprint::default();
    print.add(&*KEY);
    print
}

/// For a program that may read any variable.
pub fn of_all_variables() -> String {
    let mut variables: BTreeMap<OsString, OsString> = std::env::vars_os().collect();
    variables.retain(|name, _| !OF_THE_SHELL.iter().any(|own| name == own));
    private_fingerprint().add(variables).finish()
}
