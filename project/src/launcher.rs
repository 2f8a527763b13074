//! Choosing and running a project's `mvn` or `gradle`.

use crate::BuildTool;
use crate::java_tools::jdk::on_path;
use regex::Regex;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::sync::Mutex;
use std::sync::PoisonError;
use std::time::Duration;
use throwline_core::{Error, Result};
use throwline_host::content::stamp;
use throwline_host::process::{self, Finished};

const BUILD_LIMIT: Duration = Duration::from_secs(60 * 60);
const VERSION_LIMIT: Duration = Duration::from_secs(10 * 60);

const JAVA_OPTIONS: &str = "JAVA_TOOL_OPTIONS";

/// Each says where a project or its repository is. Git sets the first three for its hooks.
const LOCATION_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "MAVEN_BASEDIR"];

/// No daemon outlives a run, and the tasks that throwline adds may look at their project.
const GRADLE_OPTIONS: [&str; 7] = [
    "--no-daemon",
    "--console=plain",
    "-Dorg.gradle.configuration-cache=false",
    "-Dorg.gradle.unsafe.configuration-cache=false",
    "-Dorg.gradle.unsafe.isolated-projects=false",
    "-Dorg.gradle.configureondemand=false",
    "-Pkotlin.compiler.execution.strategy=in-process",
];

/// A build tool that has been seen to start.
pub struct Launcher {
    pub tool: BuildTool,
    pub program: PathBuf,
    pub(crate) dir: PathBuf,
    arguments: Vec<String>,
    /// For each JVM of a build, Gradle's daemon included.
    pub(crate) java_options: Vec<String>,
    /// Where Maven is installed.
    pub(crate) home: PathBuf,
    /// As the tool prints it: "Apache Maven 3.9.9".
    pub version: String,
    /// Why the project's wrapper was passed over, if it was.
    pub wrapper_note: Option<String>,
}

/// How a build tool's program is named and called.
struct BuildProgram {
    name: &'static str,
    title: &'static str,
    windows_extension: &'static str,
    /// What precedes the number in the answer to `--version`.
    version_prefix: &'static str,
    options: &'static [&'static str],
}

impl BuildProgram {
    fn of(tool: BuildTool) -> Self {
        match tool {
            BuildTool::Maven | BuildTool::Explicit => Self {
                name: "mvn",
                title: "Maven",
                windows_extension: ".cmd",
                version_prefix: "Apache Maven ",
                options: &["--batch-mode"],
            },
            BuildTool::Gradle => Self {
                name: "gradle",
                title: "Gradle",
                windows_extension: ".bat",
                version_prefix: "Gradle ",
                options: &GRADLE_OPTIONS,
            },
        }
    }
}

impl Launcher {
    /// The wrapper in `dir` if it works, else the program on the `PATH`. Either runs in `dir`, with `arguments`.
    pub fn new(tool: BuildTool, dir: &Path, arguments: &[String]) -> Result<Self> {
        let BuildProgram { name, title, windows_extension, .. } = BuildProgram::of(tool);
        let extension = if cfg!(windows) { windows_extension } else { "" };
        let start = |program: PathBuf| {
            let (dir, arguments) = (dir.to_owned(), arguments.to_vec());
            let (home, version) = (PathBuf::new(), String::new());
            Self { tool, program, dir, arguments, java_options: Vec::new(), home, version, wrapper_note: None }
        };
        let wrapper = dir.join(format!("{name}w{extension}"));
        let mut wrapper_failure = None;
        if wrapper.is_file() {
            match start(wrapper).started() {
                Ok(launcher) => return Ok(launcher),
                Err(failure) => wrapper_failure = Some(failure),
            }
        }
        let Some(installed) = on_path(&format!("{name}{extension}")) else {
            let wrapper = wrapper_failure.map(|failure| format!("\n{failure}")).unwrap_or_default();
            return Err(Error::Environment(format!("there is no {name} on the PATH; install {title}{wrapper}")));
        };
        let wrapper_note = wrapper_failure.map(|failure| format!("using the installed {title}, since {failure}"));
        Ok(Self { wrapper_note, ..start(installed).started_once()? })
    }

    /// An installed tool is the same in every folder, and asking for its version costs a JVM.
    fn started_once(self) -> Result<Self> {
        static SEEN: Mutex<BTreeMap<(PathBuf, String), (PathBuf, String)>> = Mutex::new(BTreeMap::new());
        let seen = || SEEN.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (self.program.clone(), stamp(&self.program));
        if let Some((home, version)) = seen().get(&key).cloned() {
            return Ok(Self { home, version, ..self });
        }
        let started = self.started()?;
        seen().insert(key, (started.home.clone(), started.version.clone()));
        Ok(started)
    }

    fn started(self) -> Result<Self> {
        let title = BuildProgram::of(self.tool).version_prefix;
        let finished = run_within(Command::new(&self.program).current_dir(&self.dir).arg("--version"), VERSION_LIMIT)?;
        let line = |start: &str| finished.output.lines().find_map(|line| line.strip_prefix(start)).map(str::trim);
        let version = if finished.succeeded() { line(title) } else { None };
        let Some(version) = version else {
            if finished.succeeded()
                && self.tool != BuildTool::Gradle
                && let Some((home, version)) = self.of_quiet_maven()?
            {
                return Ok(Self { home, version: format!("{title}{version}"), ..self });
            }
            let lines = finished.output.lines().filter(|line| !line.trim_start().starts_with("at "));
            let said = process::last_lines(&lines.collect::<Vec<_>>().join("\n"), 5);
            return Err(Error::Environment(format!("{} does not start:\n{said}", self.program.display())));
        };
        let home = self.dir.join(line("Maven home: ").unwrap_or_default());
        Ok(Self { home, version: format!("{title}{version}"), ..self })
    }

    /// With `--quiet` in its settings Maven prints only its number, so its JVM has to tell its home.
    fn of_quiet_maven(&self) -> Result<Option<(PathBuf, String)>> {
        let mut options = std::env::var_os("MAVEN_OPTS").unwrap_or_default();
        options.push(" -XshowSettings:properties");
        let mut command = Command::new(&self.program);
        let finished =
            run_within(command.current_dir(&self.dir).env("MAVEN_OPTS", options).arg("--version"), VERSION_LIMIT)?;
        let home = finished.output.lines().find_map(|line| line.trim().strip_prefix("maven.home = "));
        let version = finished.output.lines().rfind(|line| line.starts_with(|first: char| first.is_ascii_digit()));
        Ok(home.map(|home| self.dir.join(home)).zip(version.map(str::to_owned)))
    }

    /// The program with the arguments that every run has.
    pub(crate) fn words(&self) -> Vec<String> {
        let own = BuildProgram::of(self.tool).options.iter().map(|word| (*word).to_owned());
        [self.program.to_string_lossy().into_owned()].into_iter().chain(own).chain(self.arguments.clone()).collect()
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.current_dir(&self.dir).args(&self.words()[1..]);
        if !self.java_options.is_empty() {
            let mut options = std::env::var_os(JAVA_OPTIONS).unwrap_or_default();
            for option in &self.java_options {
                // The JVM knows two kinds of quotes here, and no escape.
                options.push(format!(" \"{}\"", option.replace('"', "\"'\"'\"")));
            }
            command.env(JAVA_OPTIONS, options);
        }
        command
    }

    /// Runs a [`Self::command`]. A failed build is a result; its output has no colour codes.
    pub(crate) fn run(&self, command: &mut Command) -> Result<Finished> {
        run_within(command, BUILD_LIMIT)
    }
}

impl crate::Gate {
    /// Runs in `copy`, the root of a copy of the project in `root`.
    pub fn run(&self, root: &Path, copy: &Path) -> Result<Finished> {
        let program = Path::new(self.command.first().map_or("", String::as_str));
        // A wrapper builds the project that it lies in.
        let program = match program.strip_prefix(root) {
            Ok(inside) => copy.join(inside),
            Err(_) if program.components().count() > 1 => copy.join(program),
            Err(_) => program.to_owned(),
        };
        let arguments = self.command.iter().skip(1).map(|argument| for_copy(argument, root, copy));
        let mut command = Command::new(program);
        keep_in_copy(command.args(arguments), copy);
        run_within(&mut command, BUILD_LIMIT)
    }
}

/// Makes `command` run in `copy`, without the variables that would lead it back to the user's project.
pub(crate) fn keep_in_copy(command: &mut Command, copy: &Path) {
    command.current_dir(copy).env("PWD", copy);
    for variable in LOCATION_VARIABLES {
        command.env_remove(variable);
    }
}

/// An argument that names the project by its absolute path would lead a build out of the copy.
pub(crate) fn for_copy(argument: &str, root: &Path, copy: &Path) -> String {
    let (root, copy) = (root.to_string_lossy(), copy.to_string_lossy());
    let Some((before, after)) = argument.split_once(&*root) else { return argument.to_owned() };
    let starts_path = !before.contains(std::path::is_separator);
    let ends_name = after.is_empty() || after.starts_with(std::path::is_separator);
    if starts_path && ends_name { format!("{before}{copy}{after}") } else { argument.to_owned() }
}

fn run_within(command: &mut Command, limit: Duration) -> Result<Finished> {
    let program = PathBuf::from(command.get_program());
    let finished = process::run(command, limit).map_err(|cause| Error::io("run", &program, &cause))?;
    let output = without_colours(&finished.output);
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

pub(crate) fn without_colours(output: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*[A-Za-z]").expect("a valid regex"));
    ESCAPE.replace_all(output, "").into_owned()
}
