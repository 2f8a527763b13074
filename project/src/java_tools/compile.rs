//! Running a module's own javac.

use crate::{Module, argument_file};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use throwline_core::{Error, Result};
use throwline_host::files::{Scratch, write_atomically};
use throwline_host::process::{self, Finished};

const COMPILE_LIMIT: Duration = Duration::from_secs(30 * 60);
/// Up to so many files, javac ends before an optimising JVM would pay off.
const FEW_SOURCES: usize = 50;

impl Module {
    /// Compiles `sources` and no others into `out`. A compile error is a result.
    pub fn run_javac(
        &self,
        options: &[String],
        sources: &[PathBuf],
        classpath: &[PathBuf],
        out: &Path,
    ) -> Result<Finished> {
        let classpath = std::env::join_paths(classpath)
            .map_err(|cause| Error::Input(format!("{}: {cause}; give each jar as an entry of its own", self.name)))?;
        let (out, classpath) = (out.to_string_lossy(), classpath.to_string_lossy());
        let fixed = ["-g", "-implicit:none", "-encoding", &self.encoding, "-d", &out, "-cp", &classpath];
        let sources: Vec<String> = sources.iter().map(|file| file.to_string_lossy().into_owned()).collect();
        let (scratch, javac) = (Scratch::new()?, self.jdk.tool("javac"));
        let list = scratch.path().join("arguments");
        let arguments = fixed.into_iter().chain(options.iter().chain(&sources).map(String::as_str));
        write_atomically(&list, argument_file(arguments).as_bytes())?;
        let mut command = Command::new(&javac);
        if sources.len() <= FEW_SOURCES {
            command.args(["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]);
        }
        command.current_dir(&self.dir).arg(format!("@{}", list.display()));
        process::run(&mut command, COMPILE_LIMIT).map_err(|cause| Error::io("run", &javac, &cause))
    }
}
