//! Compiles embedded Java sources against libraries whose checksums are pinned.

use crate::channel::join_paths;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use throwline_core::{Error, Result};
use throwline_host::{cache, process};
use throwline_project::{Jdk, fetch_artifacts};

const COMPILE_LIMIT: Duration = Duration::from_secs(300);

pub(crate) struct Library {
    pub part: &'static str,
    coordinates: &'static str,
    sha256: &'static str,
}

impl Library {
    pub fn jar(&self, dir: &Path) -> PathBuf {
        dir.join(format!("{}.jar", self.coordinates.replace(':', "-")))
    }
}

/// Each line of `list` has a part's name, coordinates and a SHA-256.
pub(crate) fn pinned(list: &'static str) -> impl Iterator<Item = Library> {
    let parse = |line: &'static str| {
        let mut words = line.split_whitespace();
        Some(Library { part: words.next()?, coordinates: words.next()?, sha256: words.next()? })
    };
    list.lines().filter(|line| !line.starts_with('#')).filter_map(parse)
}

/// `near` is a project whose build tool fetches them.
pub(crate) fn copy_libraries(libraries: &[Library], dir: &Path, near: Option<&Path>) -> Result<()> {
    let coordinates: Vec<&str> = libraries.iter().map(|library| library.coordinates).collect();
    for (library, file) in libraries.iter().zip(fetch_artifacts(&coordinates, near)?) {
        let bytes = fs::read(&file).map_err(|cause| Error::io("read", &file, &cause))?;
        if cache::sha256(&bytes) != library.sha256 {
            return Err(Error::Environment(format!(
                "{} does not have the checksum that throwline pins; delete {} and the copy that your build \
                 tool keeps, then run again",
                library.coordinates,
                file.display()
            )));
        }
        let copy = library.jar(dir);
        fs::write(&copy, bytes).map_err(|cause| Error::io("write", &copy, &cause))?;
    }
    Ok(())
}

/// The `sources`, each a name and a text, are written beside `out`.
pub(crate) fn compile<'a>(
    jdk: &Jdk,
    sources: impl Iterator<Item = (&'a str, &'a str)>,
    classpath: &[PathBuf],
    release: u32,
    out: &Path,
) -> Result<()> {
    let mut javac = Command::new(jdk.tool("javac"));
    javac.args(["-proc:none", "-encoding", "UTF-8", "--release", &release.to_string(), "-d"]).arg(out);
    javac.arg("-cp").arg(join_paths(classpath)?);
    for (name, text) in sources {
        let file = out.with_file_name("src").join(name);
        throwline_host::files::write_atomically(&file, text.as_bytes())?;
        javac.arg(file);
    }
    let finished =
        process::run(&mut javac, COMPILE_LIMIT).map_err(|cause| Error::io("run", &jdk.tool("javac"), &cause))?;
    if finished.succeeded() {
        return Ok(());
    }
    Err(Error::Environment(format!(
        "JDK {} cannot compile throwline's Java helper; try JDK 17 to 25:\n{}",
        jdk.major,
        process::last_lines(&finished.output, 30)
    )))
}
