//! The build model. All paths are absolute.

use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Debug, Clone)]
pub struct Project {
    pub root: PathBuf,
    /// In build order. Aggregators, which have no code, are left out.
    pub modules: Vec<Module>,
    /// Things that the user should know, such as a part of `argLine` that was dropped.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Jdk {
    pub home: PathBuf,
    /// 8, 17, 25, ...
    pub major: u32,
}

#[derive(Debug, Clone, Default)]
pub struct Module {
    pub name: String,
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
    /// What main code compiles against, without `classes`.
    pub compile_classpath: Vec<PathBuf>,
    /// What tests compile and run against, without `classes` and `test_classes`.
    pub test_classpath: Vec<PathBuf>,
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
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Artifact {
    pub group: String,
    pub name: String,
    pub version: String,
    pub file: PathBuf,
}

/// How the build runs tests.
#[derive(Debug, Clone, Default)]
pub struct TestSettings {
    /// Ready for `java`: `argLine` split and expanded, system properties, and `-ea` if the build enables assertions.
    pub jvm_args: Vec<String>,
    /// On top of the inherited environment.
    pub environment: BTreeMap<String, String>,
    pub working_dir: PathBuf,
    /// Surefire's patterns, its defaults filled in.
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
    /// JUnit 5 tag expressions or JUnit 4 category classes. None is blank.
    pub groups: Vec<String>,
    pub excluded_groups: Vec<String>,
}

impl Jdk {
    /// The path of `java`, `javac` or another of the JDK's programs.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(format!("{name}{}", std::env::consts::EXE_SUFFIX))
    }
}

impl Module {
    pub fn test_artifact(&self, group: &str, name: &str) -> Option<&Artifact> {
        self.test_artifacts.iter().find(|artifact| artifact.group == group && artifact.name == name)
    }
}
