//! Builds the embedded Java helper into the user's cache, once per version of its sources.

use crate::building::{compile, copy_libraries, pinned};
use std::path::{Path, PathBuf};
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::cache;
use throwline_project::Jdk;

const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/java_sources.rs"));
const LIBRARIES: &str = include_str!("../java/libraries.txt");
const OLDEST_TOOL_JDK: u32 = 17;

/// The compiled helper, and the JDK that runs its tool part.
#[derive(Debug, Clone)]
pub struct Helper {
    dir: PathBuf,
    pub jdk: Jdk,
}

impl Helper {
    /// `build_jdk` is the project's. `near` is a project whose build tool fetches the libraries.
    pub fn prepare(build_jdk: &Jdk, near: Option<&Path>, progress: &dyn Progress) -> Result<Self> {
        let jdk = tool_jdk(build_jdk)?;
        let key = cache::key(SOURCES.iter().flat_map(|(name, text)| [*name, *text]).chain([LIBRARIES]));
        let dir = cache::folder(&format!("helper-{key}"), |dir| {
            progress.start("Building the Java helper", None, Unit::Items);
            copy_libraries(&Vec::from_iter(pinned(LIBRARIES)), dir, near)?;
            compile_part(&jdk, dir, "probe", 8)?;
            compile_part(&jdk, dir, "runner", 8)?;
            compile_part(&jdk, dir, "hook", 8)?;
            compile_part(&jdk, dir, "tool", OLDEST_TOOL_JDK)
        })?;
        Ok(Self { dir, jdk })
    }

    pub(crate) fn tool_classpath(&self) -> Vec<PathBuf> {
        [classpath(&self.dir, "tool"), self.hook_classpath()].concat()
    }

    /// What a guarded JVM loads apart from the project, to rewrite the classes of libraries.
    pub(crate) fn hook_classpath(&self) -> Vec<PathBuf> {
        classpath(&self.dir, "hook")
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
    let others = match Jdk::for_helpers()? {
        Some(jdk) => vec![jdk],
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

fn classpath(dir: &Path, part: &str) -> Vec<PathBuf> {
    let jars = pinned(LIBRARIES).filter(|library| library.part == part).map(|library| library.jar(dir));
    jars.chain([dir.join(part)]).collect()
}

fn compile_part(jdk: &Jdk, dir: &Path, part: &str, release: u32) -> Result<()> {
    let sources = SOURCES.iter().copied().filter(|(name, _)| Path::new(name).starts_with(part));
    let classpath = [classpath(dir, part), classpath(dir, "hook"), vec![dir.join("probe")]].concat();
    compile(jdk, sources, &classpath, release, &dir.join(part))
}
