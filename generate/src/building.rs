//! The build model, from the build or, if nothing has changed since, from the last run.

use crate::snapshot::Snapshot;
use crate::store::{Store, fingerprint};
use std::path::{Path, PathBuf};
use throwline_core::Result;
use throwline_core::progress::Progress;
use throwline_host::content::{self, Fingerprint, has_extension};
use throwline_project::{Project, Settings};

const VARIABLES: [&str; 8] = [
    "GRADLE_OPTS",
    "GRADLE_USER_HOME",
    "JAVA_HOME",
    "JAVA_TOOL_OPTIONS",
    "JDK_JAVA_OPTIONS",
    "MAVEN_ARGS",
    "MAVEN_OPTS",
    "PATH",
];
const HOME_FILES: [&str; 4] =
    [".m2/settings.xml", ".m2/toolchains.xml", ".gradle/gradle.properties", ".gradle/init.gradle"];

/// All that a build is known to read.
fn inputs(snapshot: &Snapshot) -> String {
    let home = std::env::home_dir().unwrap_or_default();
    (fingerprint().add(snapshot.of_own(|_| true)).add(VARIABLES.map(std::env::var_os)))
        .add(HOME_FILES.map(|file| content::of_file(&home.join(file))))
        .finish()
}

/// What the model points at, which someone may have cleaned or built anew.
fn outputs(project: &Project, snapshot: &Snapshot) -> String {
    let mut print = Fingerprint::default();
    let mut entries = std::collections::BTreeSet::<&PathBuf>::new();
    for module in &project.modules {
        print.add(snapshot.of_sources(&[module.source_roots.as_slice(), &module.test_roots].concat()));
        print.add(content::stamp(&module.jdk.tool("java")));
        entries.extend([&module.classes, &module.test_classes]);
        entries.extend(module.compile_classpath.iter().chain(&module.test_classpath));
    }
    print.add_classpath(entries).finish()
}

pub(crate) fn cached(root: &Path, snapshot: &Snapshot, store: &Store) -> Option<Project> {
    let (project, known): (Project, String) = store.get("build", root, &inputs(snapshot))?;
    (known == outputs(&project, snapshot)).then_some(project)
}

/// Also gives the files as the build left them.
pub(crate) fn built(
    root: &Path,
    settings: &Settings,
    store: &Store,
    progress: &dyn Progress,
) -> Result<(Project, Snapshot)> {
    let before = Snapshot::take(root, Default::default());
    if let Some(project) = cached(root, &before, store) {
        return Ok((project, before));
    }
    let project = Project::load(root, settings, progress)?;
    let after = Snapshot::take(root, Default::default());
    // A source that was saved during the build may not be in its classes.
    let is_source = |file: &Path| has_extension(file, "java");
    if before.of_own(is_source) == after.of_own(is_source) {
        store.put("build", root, &inputs(&after), &(&project, outputs(&project, &after)));
    }
    Ok((project, after))
}
