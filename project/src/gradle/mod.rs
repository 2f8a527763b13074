//! Everything that knows Gradle. An init script has each project report on itself, and `module` turns
//! those reports into the build model.

mod module;

use crate::fetch::Coordinates;
use crate::upgrade::Resolution;
use crate::{Gate, Jdk, Launcher, Project, TestRequest};
use module::Report;
use std::path::Path;
use std::process::Command;
use throwline_core::{Error, Result};
use throwline_host::content::files_under;
use throwline_host::files::{Scratch, write_atomically};
use throwline_host::process::last_lines;

const MODEL_SCRIPT: &str = include_str!("model.init.gradle");
const TESTS_SCRIPT: &str = include_str!("tests.init.gradle");
const SKIP_GATES_SCRIPT: &str = include_str!("skip-gates.init.gradle");
const SHOWN_LINES: usize = 30;
/// Each task with its title, and whether it rewrites files.
const GATES: [(&str, &str, bool); 4] = [
    // Its other formats need tools that Java does not.
    ("spotlessJavaApply", "Spotless", true),
    ("googleJavaFormat", "google-java-format", true),
    ("formatTest", "Spring Java Format", true),
    ("checkstyleTest", "Checkstyle", false),
];

pub fn load(gradle: &Launcher) -> Result<Project> {
    let (reports, android_projects) = watch_build(gradle, None)?;
    let mut notes = Vec::new();
    for name in android_projects {
        notes.push(format!("{name}: left out, since throwline does not read Android projects"));
    }
    let modules = reports.iter().map(|report| report.module(&mut notes)).collect::<Result<_>>()?;
    let has_task = |task: &str| reports.iter().any(|report| report.tasks.iter().any(|own| own == task));
    let gate = |(task, title, formats): (&str, &str, bool)| Gate {
        name: title.into(),
        formats,
        command: [gradle.words(), vec!["--continue".into(), task.into()]].concat(),
    };
    let gates = GATES.into_iter().filter(|(task, ..)| has_task(task)).map(gate).collect();
    Ok(Project { root: gradle.dir.clone(), modules, notes, gates, outside_inputs: Vec::new() })
}

pub fn resolve(gradle: &Launcher, coordinates: &str) -> Result<Vec<Resolution>> {
    Ok(watch_build(gradle, Some(coordinates))?.0.into_iter().filter_map(|report| report.upgrade).collect())
}

/// With the coordinates of an `upgrade`, each project also tells what its libraries would then be.
/// Also gives the paths of the Android projects, which make no report.
fn watch_build(gradle: &Launcher, upgrade: Option<&str>) -> Result<(Vec<Report>, Vec<String>)> {
    let (scratch, folder) = (Scratch::new()?, Scratch::new()?);
    let mut command = command_with_script(gradle, MODEL_SCRIPT, scratch.path())?;
    command.env("THROWLINE_UPGRADE", upgrade.unwrap_or_default());
    command.env("THROWLINE_REPORTS", folder.path()).arg("throwlineModel");
    let finished = gradle.run(&mut command)?;
    if !finished.succeeded() {
        let lacks_jdk = finished.output.contains("toolchain");
        let installed =
            if lacks_jdk { Some(Jdk::hint("install the one that the build's toolchain asks for")) } else { None };
        return Err(Error::Environment(format!(
            "the project in {} does not build; make `gradle testClasses` pass first. {} says:\n{}{}",
            gradle.dir.display(),
            gradle.version,
            errors(&finished.output),
            installed.unwrap_or_default()
        )));
    }
    let read = |file: &std::path::PathBuf| {
        let bytes = std::fs::read(file).map_err(|cause| Error::io("read", file, &cause))?;
        serde_json::from_slice(&bytes).map_err(|why| {
            Error::Environment(format!("cannot read the build's settings from Gradle ({why}); use Gradle 7 to 9"))
        })
    };
    let mut reports: Vec<Report> = files_under([&folder.path().to_owned()]).iter().map(read).collect::<Result<_>>()?;
    reports.sort_by(|a, b| a.path.cmp(&b.path));
    let android = finished.output.lines().filter_map(|line| line.strip_prefix("throwline: Android project "));
    Ok((reports, android.map(str::to_owned).collect()))
}

/// Runs the `test` task of each requested project, on the classes that the requests in `folder` name.
pub fn test_command(gradle: &Launcher, requests: &[TestRequest], folder: &Path) -> Result<Command> {
    let mut command = command_with_script(gradle, TESTS_SCRIPT, folder)?;
    // The cache must neither answer for the tests nor keep anything of the copy.
    command.env("THROWLINE_TESTS", folder).args(["--no-build-cache", "--continue"]);
    for request in requests {
        // Only the root project goes by its name rather than its path.
        let path = if request.module.starts_with(':') { request.module.as_str() } else { "" };
        command.arg(format!("{path}:test"));
        command.args(request.other_suites.iter().map(|task| format!("{path}:{task}")));
    }
    Ok(command)
}

/// The init scripts are kept in `folder`.
fn command_with_script(gradle: &Launcher, script: &str, folder: &Path) -> Result<Command> {
    let mut command = gradle.command();
    for (name, text) in [("throwline.init.gradle", script), ("skip-gates.init.gradle", SKIP_GATES_SCRIPT)] {
        let file = folder.join(name);
        write_atomically(&file, text.as_bytes())?;
        command.arg("--init-script").arg(file);
    }
    Ok(command)
}

/// Puts each jar in its folder under `into`. Gives Gradle's errors if it fails.
pub fn download(gradle: &Launcher, libraries: &[&Coordinates], into: &Path) -> Result<Option<String>> {
    let copy = |library: &&Coordinates| {
        let (Coordinates { group, name, version }, folder, jar) = (library, library.folder(), library.jar());
        format!("fetch('{group}:{name}:{version}@jar', '{folder}', '{jar}')\n")
    };
    let script = "if (repositories.isEmpty()) { repositories.mavenCentral() }
        def fetch = { id, folder, jar ->
            def found = configurations.detachedConfiguration(dependencies.create(id)).singleFile
            new File(mkdir(folder), jar).bytes = found.bytes
        }\n";
    let script = script.to_owned() + &libraries.iter().map(copy).collect::<String>();
    write_atomically(&into.join("build.gradle"), script.as_bytes())?;
    write_atomically(&into.join("settings.gradle"), b"rootProject.name = 'fetch'")?;
    let finished = gradle.run(gradle.command().arg("--project-dir").arg(into).arg("help"))?;
    Ok((!finished.succeeded()).then(|| errors(&finished.output)))
}

/// The compiler's errors, and what Gradle says went wrong.
pub fn errors(output: &str) -> String {
    let (before, summary) = output.split_once("* What went wrong:").unwrap_or((output, ""));
    let summary = summary.split("* Try:").next().unwrap_or_default();
    let is_error =
        |line: &&str| (line.contains(": error:") || line.starts_with("e: ")) && !summary.contains(line.trim());
    let lines = before.lines().filter(is_error).chain(summary.lines().filter(|line| !line.trim().is_empty()));
    let shown: Vec<&str> = lines.take(SHOWN_LINES).collect();
    if shown.is_empty() { last_lines(output, 10) } else { shown.join("\n") }
}
