//! The build model. All paths are absolute.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Project {
    pub root: PathBuf,
    /// In build order. Aggregators, which have no code, are left out.
    pub modules: Vec<Module>,
    /// Things that the user should know, such as a part of `argLine` that was dropped.
    pub notes: Vec<String>,
    /// In the order in which they run.
    pub gates: Vec<Gate>,
    /// What the build looked at outside the project, if it was watched.
    pub outside_inputs: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BuildTool {
    #[default]
    Maven,
    Gradle,
    /// `throwline.toml` lists the modules, and throwline compiles them.
    Explicit,
}

/// A formatter or checker that a new test has to pass.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gate {
    pub name: String,
    /// It rewrites files rather than judging them.
    pub formats: bool,
    /// A program and its arguments, to run in the root of a copy of the project.
    pub command: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Jdk {
    pub home: PathBuf,
    /// 8, 17, 25, ...
    pub major: u32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Module {
    pub name: String,
    pub tool: BuildTool,
    pub dir: PathBuf,
    pub jdk: Jdk,
    /// Every root that the compiler reads, generated ones too.
    pub source_roots: Vec<PathBuf>,
    /// The build's own test root comes first, whether or not it exists.
    pub test_roots: Vec<PathBuf>,
    /// Where the build writes. Sources below it are generated.
    pub build_dir: PathBuf,
    pub classes: PathBuf,
    pub test_classes: PathBuf,
    /// Those of tests in other languages. They are on `test_classpath`.
    pub other_test_classes: Vec<PathBuf>,
    /// What main code compiles against, without `classes`.
    pub compile_classpath: Vec<PathBuf>,
    /// What tests run against, without `classes` and `test_classes`.
    pub test_classpath: Vec<PathBuf>,
    /// What they compile against, if that is something else.
    pub test_compile_classpath: Vec<PathBuf>,
    /// The libraries on `test_classpath`.
    pub test_artifacts: Vec<Artifact>,
    /// The sources' charset, by its Java name.
    pub encoding: String,
    /// The Java language level of test code: 7, 8, 17, ...
    pub test_release: u32,
    /// The javac options that decide what compiles: release, preview features, processors,
    /// exports. No class path, output folder, encoding or lint option.
    pub javac_options: Vec<String>,
    pub test_javac_options: Vec<String>,
    /// With `fails_on_warning`, the options by which a test that compiles can still fail the build.
    /// Empty if there are none.
    pub test_lint_options: Vec<String>,
    pub fails_on_warning: bool,
    pub tests: TestSettings,
    /// The name and folder of the module whose tests this one has taken for its own; see [`Self::with_tests_of`].
    pub test_host: Option<(String, PathBuf)>,
}

/// A library with its Maven coordinates.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Artifact {
    pub group: String,
    pub name: String,
    pub version: String,
    pub file: PathBuf,
}

/// How the build runs tests.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct TestSettings {
    /// The build files outside the project that it inherits from, each with its fingerprint at the time of the build.
    pub inherited_files: Vec<(PathBuf, String)>,
    /// Ready for `java`: `argLine` split and expanded, system properties, and `-ea` if the build enables assertions.
    pub jvm_args: Vec<String>,
    /// On top of the inherited environment.
    pub environment: BTreeMap<String, String>,
    pub working_dir: PathBuf,
    /// `None` if the libraries decide, as in Maven.
    pub engine: Option<Engine>,
    /// Patterns as Surefire reads them, the build's defaults filled in.
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
    /// JUnit 5 tag expressions, JUnit 4 category classes or TestNG groups. None is blank.
    pub groups: Vec<String>,
    pub excluded_groups: Vec<String>,
    /// Each class gets a JVM of its own.
    pub is_isolated: bool,
    /// The settings that the fields above cannot express. With any, the build itself has to run the existing tests.
    pub uncopied: Vec<String>,
    /// Failsafe's tests, or Gradle's other test tasks by name.
    pub other_suites: Vec<String>,
    /// The user has asked for those.
    pub runs_other_suites: bool,
}

/// What a build runs its tests with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Engine {
    Junit4,
    Platform,
    Testng,
}

impl Jdk {
    /// The path of `java`, `javac` or another of the JDK's programs.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(format!("{name}{}", std::env::consts::EXE_SUFFIX))
    }
}

impl Module {
    /// This module's main code, with all that concerns tests taken from `host`, which depends on it.
    pub fn with_tests_of(&self, host: &Self) -> Self {
        let seen_from_here = |classpath: &[PathBuf]| {
            let others = classpath.iter().filter(|entry| **entry != self.classes);
            [&host.classes].into_iter().chain(others).cloned().collect()
        };
        let compiles_apart = !host.test_compile_classpath.is_empty();
        Self {
            test_roots: host.test_roots.clone(),
            test_classes: host.test_classes.clone(),
            other_test_classes: host.other_test_classes.clone(),
            test_classpath: seen_from_here(&host.test_classpath),
            test_compile_classpath: if compiles_apart {
                seen_from_here(&host.test_compile_classpath)
            } else {
                Vec::new()
            },
            test_artifacts: host.test_artifacts.clone(),
            test_release: host.test_release,
            test_javac_options: host.test_javac_options.clone(),
            test_lint_options: host.test_lint_options.clone(),
            fails_on_warning: host.fails_on_warning,
            tests: host.tests.clone(),
            test_host: Some((host.name.clone(), host.dir.clone())),
            ..self.clone()
        }
    }

    /// The name and the folder under which the build runs this module's tests.
    pub fn where_tests_run(&self) -> (&String, &PathBuf) {
        match &self.test_host {
            Some((name, dir)) => (name, dir),
            None => (&self.name, &self.dir),
        }
    }

    /// Whether this module's tests can run the code of `other`. Gradle hands a module its siblings as jars, and Maven as
    /// folders.
    pub fn depends_on(&self, other: &Self) -> bool {
        self.classes != other.classes && self.test_classpath.iter().any(|entry| other.has_classes_in(entry))
    }

    pub fn has_classes_in(&self, entry: &Path) -> bool {
        entry == self.classes || (entry.starts_with(&self.build_dir) && entry.is_file())
    }

    /// The command that runs a test, or all of a class if `method` is empty.
    pub fn test_command(&self, class: &str, method: &str) -> String {
        let test = |joint: &str| if method.is_empty() { class.to_owned() } else { format!("{class}{joint}{method}") };
        let (name, _) = self.where_tests_run();
        match self.tool {
            BuildTool::Maven => format!("mvn test -Dtest='{}'", test("#")),
            BuildTool::Gradle => {
                format!("gradle {}:test --tests '{}'", if name.starts_with(':') { name } else { "" }, test("."))
            }
            BuildTool::Explicit => test("#"),
        }
    }

    pub fn what_tests_compile_against(&self) -> impl Iterator<Item = &PathBuf> {
        let libraries =
            if self.test_compile_classpath.is_empty() { &self.test_classpath } else { &self.test_compile_classpath };
        [&self.test_classes, &self.classes].into_iter().chain(libraries)
    }

    /// For a command that runs the existing tests in throwline's own JVMs, whatever their settings.
    pub fn uncopied_note(&self) -> Option<String> {
        if self.tests.uncopied.is_empty() {
            return None;
        }
        Some(format!("{}: its tests ran in throwline's own JVM, without {}", self.name, self.tests.uncopied.join(", ")))
    }

    pub fn is_modular(&self) -> bool {
        self.source_roots.iter().any(|root| root.join("module-info.java").is_file())
    }

    pub fn test_artifact(&self, group: &str, name: &str) -> Option<&Artifact> {
        self.test_artifacts.iter().find(|artifact| artifact.group == group && artifact.name == name)
    }
}
