//! Builds the embedded Java helper into the user's cache, once per version of its sources.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::{cache, process};
use throwline_project::{Jdk, fetch_artifacts};

const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/java_sources.rs"));
const LIBRARIES: &str = include_str!("../java/libraries.txt");
const OLDEST_TOOL_JDK: u32 = 17;
const COMPILE_LIMIT: Duration = Duration::from_secs(300);

/// The compiled helper, and the JDK that runs its tool part.
#[derive(Debug, Clone)]
pub struct Helper {
    dir: PathBuf,
    pub jdk: Jdk,
}

struct Library {
    part: &'static str,
    coordinates: &'static str,
    sha256: &'static str,
}

fn libraries() -> Vec<Library> {
    let parse = |line: &'static str| {
        let mut words = line.split_whitespace();
        Some(Library { part: words.next()?, coordinates: words.next()?, sha256: words.next()? })
    };
    LIBRARIES.lines().filter(|line| !line.starts_with('#')).filter_map(parse).collect()
}

impl Helper {
    /// `build_jdk` is the project's. `near` is a project whose build tool fetches the libraries.
    pub fn prepare(build_jdk: &Jdk, near: Option<&Path>, progress: &dyn Progress) -> Result<Self> {
        let jdk = tool_jdk(build_jdk)?;
        let key = cache::key(SOURCES.iter().flat_map(|(name, text)| [*name, *text]).chain([LIBRARIES]));
        let dir = cache::folder(&format!("helper-{key}"), |dir| {
            progress.start("Building the Java helper", None, Unit::Items);
            copy_libraries(dir, near)?;
            compile(&jdk, dir, "probe", 8)?;
            compile(&jdk, dir, "runner", 8)?;
            compile(&jdk, dir, "tool", OLDEST_TOOL_JDK)
        })?;
        Ok(Self { dir, jdk })
    }

    pub(crate) fn tool_classpath(&self) -> Vec<PathBuf> {
        classpath(&self.dir, "tool")
    }

    pub(crate) fn runner_classes(&self) -> PathBuf {
        self.dir.join("runner")
    }

    pub(crate) fn probe_classes(&self) -> PathBuf {
        self.dir.join("probe")
    }
}

fn tool_jdk(build_jdk: &Jdk) -> Result<Jdk> {
    if build_jdk.major >= OLDEST_TOOL_JDK {
        return Ok(build_jdk.clone());
    }
    let others = match std::env::var_os("THROWLINE_JAVA_HOME") {
        Some(home) => vec![Jdk::at(Path::new(&home))?],
        None => Jdk::installed().into_iter().chain(Jdk::others()).collect(),
    };
    if let Some(other) = others.into_iter().find(|other| other.major >= OLDEST_TOOL_JDK) {
        return Ok(other);
    }
    Err(Error::Environment(format!(
        "the build uses JDK {}, and throwline's analysis needs JDK {OLDEST_TOOL_JDK} or later beside it; \
         install one and set THROWLINE_JAVA_HOME to it (tests still run on the build's JDK)",
        build_jdk.major
    )))
}

fn jar(dir: &Path, library: &Library) -> PathBuf {
    dir.join(format!("{}.jar", library.coordinates.replace(':', "-")))
}

fn classpath(dir: &Path, part: &str) -> Vec<PathBuf> {
    let jars = libraries().into_iter().filter(|library| library.part == part).map(|library| jar(dir, &library));
    jars.chain([dir.join(part)]).collect()
}

fn copy_libraries(dir: &Path, near: Option<&Path>) -> Result<()> {
    let libraries = libraries();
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
        let copy = jar(dir, library);
        fs::write(&copy, bytes).map_err(|cause| Error::io("write", &copy, &cause))?;
    }
    Ok(())
}

fn compile(jdk: &Jdk, dir: &Path, part: &str, release: u32) -> Result<()> {
    let mut javac = Command::new(jdk.tool("javac"));
    javac.args(["-proc:none", "-encoding", "UTF-8", "--release", &release.to_string(), "-d"]).arg(dir.join(part));
    javac.arg("-cp").arg(crate::channel::join_paths(classpath(dir, part).iter().chain([&dir.join("probe")]))?);
    for (name, text) in SOURCES.iter().filter(|(name, _)| Path::new(name).starts_with(part)) {
        let file = dir.join("src").join(name);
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
