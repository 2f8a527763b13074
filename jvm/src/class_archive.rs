//! Confirming a test takes several fresh JVMs, and loading JUnit 5 is most of each one's work. So those classes are
//! kept in a class data archive (JEP 350), which a JVM maps instead of parsing and linking them.
//!
//! An archive serves only jars, and only those that begin the class path. So the classes are copied into a jar that
//! goes first. It has no resource, so every resource is found where it would be without it.

use crate::channel::join_paths;
use crate::helper::Helper;
use crate::world::needed_variables;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use throwline_core::{Error, Result};
use throwline_host::content::{files_under, stamp};
use throwline_host::files::relative;
use throwline_host::{cache, process};
use throwline_project::Jdk;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

const OLDEST_JDK: u32 = 17;
const ARCHIVED_LIBRARIES: [&str; 6] = [
    "junit-jupiter-api-",
    "junit-jupiter-engine-",
    "junit-platform-commons-",
    "junit-platform-engine-",
    "junit-platform-launcher-",
    "opentest4j-",
];
const REHEARSAL_LIMIT: Duration = Duration::from_secs(120);

pub(crate) struct ClassArchive {
    /// It takes the place of the helper's own jars on the boot class path.
    pub probes_jar: PathBuf,
    /// JUnit's classes and the runner's. It has to begin the class path.
    pub runner_jar: PathBuf,
    archive: PathBuf,
}

impl ClassArchive {
    /// For a JVM with Jupiter on this class path, made on first use. It only saves time, so `None` is no failure.
    pub fn for_classpath(helper: &Helper, jdk: &Jdk, classpath: &[PathBuf]) -> Option<Self> {
        let is_archived = |entry: &&PathBuf| {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            ARCHIVED_LIBRARIES.iter().any(|start| name.starts_with(start))
        };
        let libraries: Vec<PathBuf> = classpath.iter().filter(is_archived).cloned().collect();
        // A project's own class of JUnit's has to stay ahead of the library's.
        let replaces_junit = classpath.iter().any(|entry| entry.join("org/junit").is_dir());
        if jdk.major < OLDEST_JDK || libraries.len() != ARCHIVED_LIBRARIES.len() || replaces_junit {
            return None;
        }
        let made = Self::prepare(helper, jdk, &libraries).ok()?;
        if made.archive.is_file() { Some(made) } else { None }
    }

    /// A JVM that cannot use the archive starts without it, and says nothing.
    pub fn jvm_options(&self) -> [String; 2] {
        [format!("-XX:SharedArchiveFile={}", self.archive.display()), "-Xlog:cds*=off".into()]
    }

    fn prepare(helper: &Helper, jdk: &Jdk, libraries: &[PathBuf]) -> Result<Self> {
        let stamps: Vec<String> = libraries.iter().map(|library| stamp(library)).collect();
        let key = cache::key([format!("{:?}", (helper.runner_classpath(), libraries, stamps)).as_str()]);
        let jars = cache::folder(&format!("runner-jars-{key}"), |folder| {
            write_jar(&folder.join("probes.jar"), &helper.probe_folders(), &[])
                .and_then(|()| write_jar(&folder.join("runner.jar"), &helper.runner_classpath(), libraries))
                .map_err(|cause| Error::io("write", folder, &cause))
        })?;
        let (probes_jar, runner_jar) = (jars.join("probes.jar"), jars.join("runner.jar"));

        // The archive records the jars' paths and times, so it is made only once they are in their place.
        let key =
            cache::key([format!("{:?}", (&jars, stamp(&runner_jar), &jdk.home, stamp(&jdk.tool("java")))).as_str()]);
        let folder = cache::folder(&format!("runner-archive-{key}"), |folder| {
            let mut java = Command::new(jdk.tool("java"));
            java.env_clear().envs(needed_variables()).args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m"]);
            java.arg(format!("-XX:ArchiveClassesAtExit={}", folder.join("classes.jsa").display()));
            java.arg(format!("-Xbootclasspath/a:{}", probes_jar.display()));
            java.arg("-cp")
                .arg(join_paths([&runner_jar].into_iter().chain(libraries))?)
                .arg("throwline.runner.Rehearsal");
            // If this JDK makes no archive, the folder stays empty, and it is not asked again.
            if !process::run(&mut java, REHEARSAL_LIMIT).is_ok_and(|finished| finished.succeeded()) {
                let _ = fs::remove_file(folder.join("classes.jsa"));
            }
            Ok(())
        })?;
        Ok(Self { probes_jar, runner_jar, archive: folder.join("classes.jsa") })
    }
}

/// Joins the classes of `folders` and of `jars`.
pub(crate) fn write_jar(file: &Path, folders: &[PathBuf], jars: &[PathBuf]) -> io::Result<()> {
    let mut joined = ZipWriter::new(File::create(file)?);
    for folder in folders {
        for class in files_under([folder]) {
            joined.start_file(relative(folder, &class), SimpleFileOptions::default())?;
            joined.write_all(&fs::read(class)?)?;
        }
    }
    for jar in jars {
        let mut jar = ZipArchive::new(File::open(jar)?)?;
        for position in 0..jar.len() {
            let entry = jar.by_index_raw(position)?;
            // JUnit's classes for newer Java versions only serve the module path, which a candidate is not on.
            if entry.name_raw().starts_with(b"org/") && entry.name_raw().ends_with(b".class") {
                joined.raw_copy_file(entry)?;
            }
        }
    }
    joined.finish()?;
    Ok(())
}
