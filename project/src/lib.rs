//! What the build says about a Java project: modules, source roots, classpaths, JDK, encoding
//! and the settings of the test JVM. Nothing here is guessed, and no build file is edited.
//!
//! Internal to throwline: no stable API.

mod jdk;
mod maven;
mod model;
mod paths;

pub use maven::{fetch_artifacts, find_root};
pub use model::{Artifact, Jdk, Module, Project, TestSettings};
