//! Real JVMs for the tests of other crates. These functions panic on failure.

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, PoisonError};
use throwline_core::index::Index;
use throwline_core::progress::Silent;
use throwline_jvm::{Helper, Tool};
use throwline_project::{Jdk, Module};

static TOOL: LazyLock<Mutex<Tool>> = LazyLock::new(|| Mutex::new(Tool::new(helper())));

pub fn jdk() -> Jdk {
    Jdk::installed().expect("tests need a JDK")
}

pub fn helper() -> Helper {
    Helper::prepare(&jdk(), None, &Silent).unwrap_or_else(|error| panic!("{error}"))
}

/// Lends the one warm tool JVM of this process.
pub fn with_tool<T>(work: impl FnOnce(&mut Tool) -> T) -> T {
    work(&mut TOOL.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Indexes source files given as (relative path, text).
pub fn index_sources(files: &[(&str, &str)]) -> Index {
    let dir = tempfile::tempdir().expect("a temporary folder");
    let write = |(name, text): &(&str, &str)| {
        let file = dir.path().join(name);
        throwline_host::files::write_atomically(&file, text.as_bytes()).expect("a writable temporary folder");
        file
    };
    let sources: Vec<PathBuf> = files.iter().map(write).collect();
    let module = Module { encoding: "UTF-8".into(), classes: dir.path().join("classes"), ..Module::default() };
    with_tool(|tool| tool.index(&module, &sources)).unwrap_or_else(|error| panic!("{error}"))
}
