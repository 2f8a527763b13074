//! Builds the embedded Java helper into the user's cache, once per version of its sources.

pub(crate) mod compiling;

use crate::class_archive::write_jar;
use compiling::{compile, copy_libraries, pinned};
use include_dir::{Dir, include_dir};
use std::path::{Path, PathBuf};
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::cache;
use throwline_project::Jdk;

static JAVA: Dir = include_dir!("$CARGO_MANIFEST_DIR/java");
const LIBRARIES: &str = include_str!("../../java/libraries.txt");
const PROBE_JAR: &str = "probe.jar";
const OLDEST_TOOL_JDK: u32 = 17;
/// What runs beside the project's code has to load on its JDK.
const OLDEST_PROJECT_JDK: u32 = 8;

/// The folders of the helper's sources, each with the Java release that it is compiled for.
const PARTS: [(&str, u32); 4] = [
    ("probe", OLDEST_PROJECT_JDK),
    ("runner", OLDEST_PROJECT_JDK),
    ("hook", OLDEST_PROJECT_JDK),
    ("tool", OLDEST_TOOL_JDK),
];

/// Java that another crate adds to the helper's JVMs.
#[derive(Debug)]
pub struct Extension {
    pub name: &'static str,
    /// It has the folders `probe`, `runner` and `tool`, which go where the helper's own of those names go.
    pub java: &'static Dir<'static>,
    /// The class that implements `throwline.tool.Operations.Extension`.
    pub operations: &'static str,
    /// The class that implements `throwline.runner.Listener`.
    pub listener: &'static str,
}

/// The compiled helper, and the JDK that runs its tool part.
#[derive(Debug, Clone)]
pub struct Helper {
    dir: PathBuf,
    pub jdk: Jdk,
    /// With the folder of its classes.
    extension: Option<(&'static Extension, PathBuf)>,
}

impl Helper {
    /// `build_jdk` is the project's. `near` is a project whose build tool fetches the libraries.
    pub fn prepare(build_jdk: &Jdk, near: Option<&Path>, progress: &dyn Progress) -> Result<Self> {
        let jdk = tool_jdk(build_jdk)?;
        let dir = cache::folder(&format!("helper-{}", cache_key(&JAVA, LIBRARIES)), |dir| {
            progress.start("Building the Java helper", None, Unit::Items);
            copy_libraries(&Vec::from_iter(pinned(LIBRARIES)), dir, near)?;
            compile_parts(&jdk, &JAVA, dir, dir)
        })?;
        Ok(Self { dir, jdk, extension: None })
    }

    pub fn extended(self, extension: &'static Extension, progress: &dyn Progress) -> Result<Self> {
        let key = cache_key(extension.java, &self.dir.to_string_lossy());
        let classes = cache::folder(&format!("helper-{}-{key}", extension.name), |dir| {
            progress.start(&format!("Building the Java helper of {}", extension.name), None, Unit::Items);
            compile_parts(&self.jdk, extension.java, &self.dir, dir)
        })?;
        Ok(Self { extension: Some((extension, classes)), ..self })
    }

    pub(crate) fn extension(&self) -> Option<&'static Extension> {
        self.extension.as_ref().map(|(extension, _)| *extension)
    }

    pub(crate) fn tool_classpath(&self) -> Vec<PathBuf> {
        [libraries(&self.dir, "tool"), self.classes("tool"), self.hook_classpath()].concat()
    }

    /// What a guarded JVM loads apart from the project, to rewrite the classes of libraries.
    pub(crate) fn hook_classpath(&self) -> Vec<PathBuf> {
        [libraries(&self.dir, "hook"), vec![self.dir.join("hook")]].concat()
    }

    pub(crate) fn runner_classpath(&self) -> Vec<PathBuf> {
        self.classes("runner")
    }

    /// It is the boot class path of every JVM that runs the project's code, with the helper's own jar first. A folder
    /// there would be what `getResource("")` gives a test that looks for its own classes' folder.
    pub fn probe_classpath(&self) -> Vec<PathBuf> {
        self.classes(PROBE_JAR)
    }

    pub(crate) fn probe_folders(&self) -> Vec<PathBuf> {
        self.classes("probe")
    }

    fn classes(&self, part: &str) -> Vec<PathBuf> {
        let mut folders = vec![self.dir.join(part)];
        if let Some((_, classes)) = &self.extension {
            folders.push(classes.join(part));
        }
        folders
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

fn libraries(helper_dir: &Path, part: &str) -> Vec<PathBuf> {
    pinned(LIBRARIES).filter(|library| library.part == part).map(|library| library.jar(helper_dir)).collect()
}

/// The path and the text of each file under `folder`.
fn sources(folder: &'static Dir) -> Vec<(&'static str, &'static str)> {
    let mut found = Vec::new();
    for file in folder.files() {
        found.extend(file.path().to_str().zip(file.contents_utf8()));
    }
    for inner in folder.dirs() {
        found.extend(sources(inner));
    }
    found
}

fn cache_key(java: &'static Dir, dependencies: &str) -> String {
    cache::key(sources(java).into_iter().flat_map(|(name, text)| [name, text]).chain([dependencies]))
}

/// Compiles each part of `java` into a folder of its name in `out`.
fn compile_parts(jdk: &Jdk, java: &'static Dir, helper_dir: &Path, out: &Path) -> Result<()> {
    for (part, release) in PARTS {
        let Some(folder) = java.get_dir(part) else { continue };
        let mut classpath = [libraries(helper_dir, part), libraries(helper_dir, "hook")].concat();
        classpath.extend([part, "probe", "hook"].map(|own| helper_dir.join(own)));
        classpath.push(out.join("probe"));
        compile(jdk, sources(folder).into_iter(), &classpath, release, &out.join(part))?;
    }
    let jar = out.join(PROBE_JAR);
    write_jar(&jar, &[out.join("probe")], &[]).map_err(|cause| Error::io("write", &jar, &cause))
}
