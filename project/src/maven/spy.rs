//! Running the build with throwline's Maven extension, whose sources are in `java/`.

use super::log;
use super::report::{self, Execution};
use crate::{Jdk, Launcher, TestRequest};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use throwline_core::{Error, Result};
use throwline_host::files::{Scratch, write_atomically};
use throwline_host::{cache, process};

const SOURCES: [(&str, &str); 8] = [
    ("BuildSpy.java", include_str!("../../java/throwline/maven/BuildSpy.java")),
    ("Execution.java", include_str!("../../java/throwline/maven/Execution.java")),
    ("JsonLines.java", include_str!("../../java/throwline/maven/JsonLines.java")),
    ("Parameters.java", include_str!("../../java/throwline/maven/Parameters.java")),
    ("Setting.java", include_str!("../../java/throwline/maven/Setting.java")),
    ("SurefireReports.java", include_str!("../../java/throwline/maven/SurefireReports.java")),
    ("TestRun.java", include_str!("../../java/throwline/maven/TestRun.java")),
    ("Upgrade.java", include_str!("../../java/throwline/maven/Upgrade.java")),
];
const COMPILE_LIMIT: Duration = Duration::from_secs(5 * 60);
const EXTENSION_PROPERTY: &str = "maven.ext.class.path";
const REPORT_PROPERTY: &str = "throwline.report";
const TESTS_PROPERTY: &str = "throwline.tests";
const UPGRADE_PROPERTY: &str = "throwline.upgrade";

/// Offline instrumentation would rewrite the classes that throwline reads.
const JACOCO_SWITCH: &str = "jacoco.skip";
const SWITCHES: [(&str, &str); 14] = [
    // A cached module would run no plugin and so go unreported.
    ("maven.build.cache.enabled", "false"),
    // Formatters rewrite sources.
    ("fmt.skip", "true"),
    ("formatter.skip", "true"),
    ("impsort.skip", "true"),
    ("license.skip", "true"),
    ("sort.skip", "true"),
    ("spotless.apply.skip", "true"),
    // Checks take time, and fail builds that compile.
    ("animal.sniffer.skip", "true"),
    ("checkstyle.skip", "true"),
    ("cpd.skip", "true"),
    ("pmd.skip", "true"),
    ("rat.skip", "true"),
    ("spotbugs.skip", "true"),
    ("spotless.check.skip", "true"),
];

/// Builds the project up to the `test` phase. Gives the executions of the compiler and Surefire in the order they ran.
/// With the coordinates of an `upgrade`, each also tells what its libraries would then be.
pub fn watch_build(maven: &Launcher, upgrade: Option<&str>) -> Result<Vec<Execution>> {
    let scratch = Scratch::new()?;
    let report_file = scratch.path().join("report.jsonl");
    write_atomically(&report_file, b"")?;

    let mut command = command_with_extension(maven)?;
    command.arg(define(REPORT_PROPERTY, &report_file)).arg(format!("-D{JACOCO_SWITCH}=true"));
    command.args(upgrade.map(|coordinates| format!("-D{UPGRADE_PROPERTY}={coordinates}")));
    let finished = maven.run(command.arg("test"))?;
    if !finished.succeeded() {
        let errors = log::errors(&finished.output);
        let lacks_jdk = ["toolchain", "release version", "target release", "source release", "--release"]
            .iter()
            .any(|words| errors.contains(words));
        let installed = if lacks_jdk {
            Some(Jdk::hint("set JAVA_HOME or toolchains.xml to the one that the build asks for"))
        } else {
            None
        };
        return Err(Error::Environment(format!(
            "the project in {} does not build; make `mvn test-compile` pass first. Maven says:\n{errors}{}",
            maven.dir.display(),
            installed.unwrap_or_default()
        )));
    }

    let text = fs::read_to_string(&report_file).map_err(|cause| Error::io("read", &report_file, &cause))?;
    let mut executions = report::parse(&text)?;
    for execution in &mut executions {
        for own in
            SWITCHES.map(|(name, _)| name).into_iter().chain([EXTENSION_PROPERTY, REPORT_PROPERTY, JACOCO_SWITCH])
        {
            execution.user_properties.remove(own);
        }
    }
    Ok(executions)
}

/// Builds the requested modules and those that they need, and runs the tests that the requests in `folder` name.
pub fn test_command(maven: &Launcher, requests: &[TestRequest], folder: &Path, is_in_place: bool) -> Result<Command> {
    let mut command = command_with_extension(maven)?;
    command.arg(define(TESTS_PROPERTY, folder));
    let modules: Option<Vec<String>> = requests.iter().map(|request| selector(maven, &request.dir)).collect();
    if let Some(modules) = modules {
        command.args(["--also-make", "--projects", &modules.join(",")]);
    }
    if is_in_place {
        command.arg(format!("-D{JACOCO_SWITCH}=true"));
    }
    // This phase stops the services that were started for Failsafe.
    let has_suites = requests.iter().any(|request| !request.other_suites.is_empty());
    command.args(["--fail-at-end", if has_suites { "post-integration-test" } else { "test" }]);
    Ok(command)
}

/// How `--projects` names the module in `dir`, if that lies below the root.
fn selector(maven: &Launcher, dir: &Path) -> Option<String> {
    let below = dir.strip_prefix(&maven.dir).ok()?.to_str()?;
    if below.is_empty() || below.contains([',', ':']) {
        return None;
    }
    Some(format!("./{below}"))
}

fn command_with_extension(maven: &Launcher) -> Result<Command> {
    let mut command = maven.command();
    command.arg(define(EXTENSION_PROPERTY, &extension(maven)?));
    command.args(SWITCHES.map(|(name, value)| format!("-D{name}={value}")));
    Ok(command)
}

fn define(property: &str, path: &Path) -> OsString {
    let mut argument = OsString::from(format!("-D{property}="));
    argument.push(path);
    argument
}

/// The folder of the extension's classes, compiled against the Maven that will load them.
fn extension(maven: &Launcher) -> Result<PathBuf> {
    let key = cache::key(SOURCES.map(|(_, source)| source).into_iter().chain([maven.version.as_str()]));
    cache::folder(&format!("maven-extension-{key}"), |dir| {
        for (name, source) in SOURCES {
            write_atomically(&dir.join(name), source.as_bytes())?;
        }
        write_atomically(&dir.join("META-INF/sisu/javax.inject.Named"), b"throwline.maven.BuildSpy\n")?;
        let javac = Jdk::installed()?.tool("javac");
        let mut command = Command::new(&javac);
        command.current_dir(dir).args(["-source", "8", "-target", "8", "-proc:none", "-nowarn", "-d", ".", "-cp"]);
        command.arg(maven.home.join("lib").join("*")).args(SOURCES.map(|(name, _)| name));
        let finished = process::run(&mut command, COMPILE_LIMIT).map_err(|cause| Error::io("run", &javac, &cause))?;
        if finished.succeeded() {
            return Ok(());
        }
        Err(Error::Environment(format!(
            "cannot compile throwline's extension for {} in {}; use Maven 3.6 to 4.0:\n{}",
            maven.version,
            maven.home.display(),
            process::last_lines(&finished.output, 10)
        )))
    })
}
