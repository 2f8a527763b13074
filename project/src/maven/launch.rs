//! Choosing and running the `mvn` of a project.

use super::log;
use crate::jdk::on_path;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use throwline_core::{Error, Result};
use throwline_host::process::{self, Finished};

const BUILD_LIMIT: Duration = Duration::from_secs(60 * 60);
const VERSION_LIMIT: Duration = Duration::from_secs(10 * 60);
const MVN: &str = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
const WRAPPER: &str = if cfg!(windows) { "mvnw.cmd" } else { "mvnw" };

/// A Maven that has been seen to start.
pub struct Maven {
    program: PathBuf,
    dir: PathBuf,
    pub home: PathBuf,
    /// As Maven prints it: "Apache Maven 3.9.9".
    pub version: String,
    /// Why the project's wrapper was passed over, if it was.
    pub wrapper_note: Option<String>,
}

impl Maven {
    /// The wrapper in `dir` if it works, else the `mvn` on the `PATH`. Either runs in `dir`.
    pub fn for_folder(dir: &Path) -> Result<Self> {
        let wrapper = dir.join(WRAPPER);
        let wrapper_failure = match wrapper.is_file().then(|| Self::started(wrapper, dir)) {
            Some(Ok(maven)) => return Ok(maven),
            Some(Err(failure)) => Some(failure),
            None => None,
        };
        let Some(installed) = on_path(MVN) else {
            let wrapper = wrapper_failure.map(|failure| format!("\n{failure}")).unwrap_or_default();
            return Err(Error::Environment(format!("there is no mvn on the PATH; install Apache Maven{wrapper}")));
        };
        let mut maven = Self::started(installed, dir)?;
        maven.wrapper_note = wrapper_failure.map(|failure| format!("using the installed Maven, since {failure}"));
        Ok(maven)
    }

    fn started(program: PathBuf, dir: &Path) -> Result<Self> {
        let finished = run_within(batch_command(&program, dir).arg("--version"), VERSION_LIMIT)?;
        let line = |start: &str| finished.output.lines().find_map(|line| line.strip_prefix(start)).map(str::trim);
        match (line("Apache Maven "), line("Maven home: ")) {
            (Some(version), Some(home)) if finished.succeeded() => Ok(Self {
                program,
                dir: dir.to_owned(),
                home: dir.join(home),
                version: format!("Apache Maven {version}"),
                wrapper_note: None,
            }),
            _ => {
                let said = process::last_lines(&finished.output, 5);
                Err(Error::Environment(format!("{} does not start:\n{said}", program.display())))
            }
        }
    }

    pub fn command(&self) -> Command {
        batch_command(&self.program, &self.dir)
    }

    /// Runs a [`Self::command`]. A failed build is a result; its output has no colour codes.
    pub fn run(&self, command: &mut Command) -> Result<Finished> {
        run_within(command, BUILD_LIMIT)
    }
}

fn batch_command(program: &Path, dir: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(dir).arg("--batch-mode");
    command
}

fn run_within(command: &mut Command, limit: Duration) -> Result<Finished> {
    let program = PathBuf::from(command.get_program());
    let finished = process::run(command, limit).map_err(|cause| Error::io("run", &program, &cause))?;
    let output = log::without_colours(&finished.output);
    if finished.status.is_none() {
        return Err(Error::Environment(format!(
            "{} was stopped after {} minutes; run it yourself to see what it waits for. It ended with:\n{}",
            program.display(),
            limit.as_secs() / 60,
            process::last_lines(&output, 5)
        )));
    }
    Ok(Finished { output, ..finished })
}
