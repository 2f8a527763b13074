//! The real binary on many kinds of project, without a real model. `scripts/test` supplies Gradle and the other JDKs.

#![cfg(unix)]

mod astgen;
mod caching;
mod ci;
mod claims;
#[path = "../../../generate/tests/common/mod.rs"]
mod common;
mod delivery;
mod editor;
mod explicit;
mod gates;
mod inline;
mod maven;
#[path = "../../../model/src/remote/mock_server.rs"]
mod mock_server;
mod models;
mod needs_clients;
mod needs_gradle;
mod needs_jdks;
mod resuming;
mod secrets;
mod served;
mod serving;
mod serving_guards;
mod snapshot;
mod trust;
mod workbench;

use common::Copy;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

/// The time limit is ample, so that a busy machine changes no verdict.
const SWEEP: [&str; 7] = ["sweep", "--generators", "solver,mutate", "--mutants", "100", "--candidate-timeout", "120"];
const CART: &str = "src/main/java/com/acme/shop/Cart.java";
const ACCOUNT: &str = "src/main/java/com/acme/bank/Account.java";
const ACCOUNT_TEST: &str = "src/test/java/com/acme/bank/AccountTest.java";
const MONEY: &str = "src/main/java/com/acme/bank/Money.java";
const SMALL_MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";

static SWEPT_EXAMPLE: LazyLock<Swept> = LazyLock::new(|| swept(&Copy::example()));

/// The report of `sweep --write`, and the project's files afterwards.
type Swept = (Value, BTreeMap<PathBuf, String>);

fn swept(copy: &Copy) -> Swept {
    (copy.sweep(&["--write"]), copy.files())
}

struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Ran {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    fn ended(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}\n{}", self.stdout, self.stderr))
    }
}

impl Copy {
    fn with(files: &[(&str, &str)]) -> Self {
        let copy = Self::empty("my project");
        files.iter().for_each(|(name, text)| copy.write(name, text));
        copy
    }

    /// The example, built by throwline itself, which takes a second where Maven takes five.
    fn example() -> Self {
        let copy = Self::of("example");
        copy.describe_build("");
        copy
    }

    /// Lists the usual folders and JUnit 5 in `throwline.toml`. `more` goes into the module's table.
    fn describe_build(&self, more: &str) {
        let libraries = throwline_project::fetch_artifacts(
            &[
                "org.junit.jupiter:junit-jupiter-api:5.10.2",
                "org.junit.platform:junit-platform-commons:1.10.2",
                "org.opentest4j:opentest4j:1.3.0",
                "org.apiguardian:apiguardian-api:1.1.2",
            ],
            None,
        );
        let module = "[[module]]\nname = 'app'\nsources = ['src/main/java']\ntests = ['src/test/java']";
        self.write("throwline.toml", format!("{module}\ntest_classpath = {:?}\n{more}", libraries.unwrap()));
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        assert!(self.text(file).contains(old), "{file} lacks {old}");
        self.write(file, self.text(file).replacen(old, new, 1));
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_throwline"));
        command.args(arguments).current_dir(&self.root);
        command
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    #[track_caller]
    fn report(&self, arguments: &[&str]) -> Value {
        self.run(&[arguments, &["--format", "json"]].concat()).ended(0).json()
    }

    #[track_caller]
    fn sweep(&self, more: &[&str]) -> Value {
        self.report(&[&SWEEP, more].concat())
    }

    fn git(&self, arguments: &[&str]) {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"];
        Ran::of(Command::new("git").args(identity).args(arguments).current_dir(&self.root)).ended(0);
    }

    /// The content of each of the project's own files.
    fn files(&self) -> BTreeMap<PathBuf, String> {
        let read =
            |file: PathBuf| (file.strip_prefix(&self.root).unwrap().to_owned(), self.text(file.to_str().unwrap()));
        throwline_host::content::own_files(&self.root).into_iter().map(read).collect()
    }
}

/// The processes that have `folder` for their temporary one.
fn processes_in(folder: &std::path::Path) -> Vec<PathBuf> {
    let variable = format!("TMPDIR={}\0", folder.display());
    let has_it = |process: &PathBuf| {
        String::from_utf8_lossy(&std::fs::read(process.join("environ")).unwrap_or_default()).contains(&variable)
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().map(|entry| entry.path()).filter(has_it).collect()
}

fn entries(report: &Value) -> &[Value] {
    report["throws"].as_array().unwrap()
}

fn statuses(report: &Value) -> Vec<&str> {
    entries(report).iter().map(|entry| entry["status"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_statuses(report: &Value, expected: &[&str]) {
    assert_eq!(statuses(report), expected, "{report:#}");
}

fn warnings(report: &Value) -> String {
    report["warnings"].as_array().unwrap().iter().map(|warning| format!("{}\n", warning.as_str().unwrap())).collect()
}
