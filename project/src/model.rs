//! The build model. All paths are absolute.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Project {
    pub root: PathBuf,
    /// In build order. Aggregators, which have no code, are left out.
    pub modules: Vec<Module>,
    /// Things that the user should know, such as a part of `argLine` that was dropped.
    pub notes: Vec<String>,
    /// In the order in which they run.
    pub gates: Vec<Gate>,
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
    /// The command that runs a test, or all of a class if `method` is empty.
    pub fn test_command(&self, class: &str, method: &str) -> String {
        let test = |joint: &str| if method.is_empty() { class.to_owned() } else { format!("{class}{joint}{method}") };
        match self.tool {
            BuildTool::Maven => format!("mvn test -Dtest='{}'", test("#")),
            BuildTool::Gradle => format!(
                "gradle {}:test --tests '{}'",
                if self.name.starts_with(':') { &self.name } else { "" },
                test(".")
            ),
            BuildTool::Explicit => test("#"),
        }
    }

    pub fn what_tests_compile_against(&self) -> impl Iterator<Item = &PathBuf> {
        let libraries =
            if self.test_compile_classpath.is_empty() { &self.test_classpath } else { &self.test_compile_classpath };
        [&self.test_classes, &self.classes].into_iter().chain(libraries)
    }

    pub fn is_modular(&self) -> bool {
        self.source_roots.iter().any(|root| root.join("module-info.java").is_file())
    }

    pub fn test_artifact(&self, group: &str, name: &str) -> Option<&Artifact> {
        self.test_artifacts.iter().find(|artifact| artifact.group == group && artifact.name == name)
    }
}
