//! What the build says about a Java project: modules, source roots, classpaths, JDK, encoding
//! and the settings of the test JVM. Nothing here is guessed, and no build file is edited.
//!
//! Internal to throwline: no stable API.

mod class_names;
mod explicit;
mod fetch;
mod gradle;
mod java_tools;
mod launcher;
mod load;
mod maven;
mod model;
mod paths;
mod patterns;
mod root;
pub mod settings;
mod test_run;
mod upgrade;

pub use class_names::ClassNames;
pub use fetch::fetch_artifacts;
pub use java_tools::arguments::argument_file;
pub use launcher::Launcher;
pub use model::{Artifact, BuildTool, Engine, Gate, Jdk, Module, Project, TestSettings};
pub use root::{find_root, no_build, tool_of};
pub use settings::Settings;
pub use test_run::{TestOutcome, TestRequest, TestResult, TestRun};
pub use upgrade::Upgrade;
