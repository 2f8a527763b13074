//! What the build says about a Java project: modules, source roots, classpaths, JDK, encoding
//! and the settings of the test JVM. Nothing here is guessed, and no build file is edited.
//!
//! Internal to throwline: no stable API.

mod jdk;
mod maven;
mod model;

pub use maven::fetch_artifacts;
pub use model::{Artifact, Jdk, Module, Project, TestSettings};
