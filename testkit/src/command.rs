//! Runs the `throwline` binary, which Cargo builds for the tests of its package.

use crate::project::TestProject;
use serde_json::Value;
use std::path::PathBuf;
use std::process::Command;

/// The time limit is ample, so that a busy machine changes no verdict.
pub const SWEEP: [&str; 7] =
    ["sweep", "--generators", "solver,mutate", "--mutants", "100", "--candidate-timeout", "120"];

pub fn throwline() -> Command {
    Command::new(std::env::var_os("CARGO_BIN_EXE_throwline").expect("run this test with `cargo test`"))
}

pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn ended(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}\n{}", self.stdout, self.stderr))
    }
}

impl TestProject {
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = throwline();
        command.args(arguments).current_dir(&self.root);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn report(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--format", "json"]].concat()).ended(0).json()
    }

    #[track_caller]
    pub fn sweep(&self, more: &[&str]) -> Value {
        self.report(&[&SWEEP, more].concat())
    }
}

/// The processes that have `folder` for their temporary one.
pub fn processes_in(folder: &std::path::Path) -> Vec<PathBuf> {
    let variable = format!("TMPDIR={}\0", folder.display());
    let has_it = |process: &PathBuf| {
        String::from_utf8_lossy(&std::fs::read(process.join("environ")).unwrap_or_default()).contains(&variable)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().map(|entry| entry.path()).filter(has_it).collect()
}
