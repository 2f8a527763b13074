//! The build model: from the last run if nothing has changed, from the last build after a small edit, else from the build.

mod detached;
mod recompiling;
mod variables;
mod watching;

pub(crate) use detached::{add_unsaved, detached};

use crate::cache::{Cache, fingerprint};
use crate::sources::SourceState;
use recompiling::Edit;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use throwline_core::Result;
use throwline_core::progress::{Progress, Unit};
use throwline_host::content::{self, Fingerprint, has_extension};
use throwline_host::environment::of_all_variables;
use throwline_host::secrets;
use throwline_project::{Project, Settings};

const HOME_FILES: [&str; 4] =
    [".m2/settings.xml", ".m2/toolchains.xml", ".gradle/gradle.properties", ".gradle/init.gradle"];

/// With more, the build is likely to be needed anyway.
const MAX_EDITED_FILES: usize = 50;

/// The last run of the build itself.
#[derive(Serialize, Deserialize)]
struct LastBuild {
    project: Project,
    classes: String,
    /// The fingerprint of each Java file, by which the store has its text.
    sources: BTreeMap<PathBuf, String>,
}

fn is_source(file: &Path) -> bool {
    has_extension(file, "java")
}

/// The files that a build is known to read; of the project's own files those that are `wanted`.
fn inputs(sources: &SourceState, wanted: impl Fn(&Path) -> bool) -> String {
    let home = std::env::home_dir().unwrap_or_default();
    (fingerprint().add(sources.of_own(wanted))).add(HOME_FILES.map(|file| content::of_file(&home.join(file)))).finish()
}

/// A build may read any variable, and any file that git ignores.
fn surroundings(sources: &SourceState) -> String {
    of_all_variables() + &sources.ignored
}

fn all_but_sources(sources: &SourceState) -> String {
    inputs(sources, |file| !is_source(file)) + &surroundings(sources)
}

/// What the model points at, which someone may have cleaned, changed or built anew.
fn classes(project: &Project) -> String {
    let mut print = Fingerprint::default();
    let mut entries = std::collections::BTreeSet::<&PathBuf>::new();
    for module in &project.modules {
        print.add(content::stamp(&module.jdk.tool("java")));
        for (file, _) in &module.tests.inherited_files {
            print.add(content::of_file(file));
        }
        entries.extend([&module.classes, &module.test_classes]);
        entries.extend(module.compile_classpath.iter().chain(&module.test_classpath));
    }
    print.add(watching::print_of_outside_inputs(project)).add_classpath(entries).finish()
}

fn source_prints(project: &Project, sources: &SourceState) -> BTreeMap<PathBuf, String> {
    let roots = project.modules.iter().flat_map(|module| module.source_roots.iter().chain(&module.test_roots));
    sources.sources(&roots.cloned().collect::<Vec<_>>())
}

fn outputs(classes: &str, sources: &BTreeMap<PathBuf, String>) -> String {
    Fingerprint::default().add((classes, sources)).finish()
}

/// With `is_resuming` the surroundings may differ, as the variables do in another terminal.
pub(crate) fn cached(root: &Path, sources: &SourceState, cache: &Cache, is_resuming: bool) -> Option<Project> {
    secrets::add_project(root);
    // A build whose inputs are not all known has no surroundings, so only a resumed sweep uses it.
    let (project, known, environment): (Project, String, Option<String>) =
        cache.get("build", root, &inputs(sources, |_| true))?;
    if !is_resuming && environment != Some(surroundings(sources)) {
        return None;
    }
    let project = variables::with_values(project)?;
    if known == outputs(&classes(&project), &source_prints(&project, sources)) { Some(project) } else { None }
}

/// Also gives the files as the build left them.
pub(crate) fn built(
    root: &Path,
    settings: &Settings,
    cache: &Cache,
    progress: &dyn Progress,
) -> Result<(Project, SourceState)> {
    let before = SourceState::take(root, Default::default());
    if let Some(project) = cached(root, &before, cache, false).or_else(|| edited(root, &before, cache, progress)) {
        return Ok((project, before));
    }
    let (project, knows_inputs) = watching::load(root, settings, progress)?;
    let after = SourceState::take(root, Default::default());
    variables::note_credentials(&project);
    // A source that was saved during the build may not be in its classes.
    let is_current = before.of_own(is_source) == after.of_own(is_source);
    if is_current && let Some(kept) = variables::with_names(&project) {
        let last = LastBuild { classes: classes(&project), sources: source_prints(&project, &after), project: kept };
        let environment = if knows_inputs { Some(surroundings(&after)) } else { None };
        let build = (&last.project, outputs(&last.classes, &last.sources), environment);
        cache.put("build", root, &inputs(&after, |_| true), &build);
        if knows_inputs {
            cache.put("last-build", root, &all_but_sources(&after), &last);
        } else {
            cache.remove("last-build", root);
        }
        cache.keep_files(&last.sources);
    } else {
        // An earlier release may have left a model with secrets.
        cache.remove("build", root);
        cache.remove("last-build", root);
    }
    Ok((project, after))
}

/// The last build with the sources that were edited since, if nothing else has changed.
fn edited(root: &Path, sources: &SourceState, cache: &Cache, progress: &dyn Progress) -> Option<Project> {
    let last: LastBuild = cache.get("last-build", root, &all_but_sources(sources))?;
    let now = source_prints(&last.project, sources);
    let changed: Vec<(&PathBuf, &String)> =
        last.sources.iter().filter(|(file, old)| now.get(*file) != Some(old)).collect();
    if !now.keys().eq(last.sources.keys()) || changed.len() > MAX_EDITED_FILES || last.classes != classes(&last.project)
    {
        return None;
    }
    let edit = |(file, old): (&PathBuf, &String)| {
        let new = std::fs::read(file).ok().filter(|bytes| content::of_bytes(bytes) == now[file])?;
        if file.ends_with("module-info.java") {
            return None;
        }
        Some(Edit { file: file.clone(), old: cache.kept_file(old)?, new })
    };
    let edits: Vec<Edit> = changed.into_iter().map(edit).collect::<Option<_>>()?;
    progress.start("Compiling the edited sources", None, Unit::Items);
    let project = recompiling::with_edits(&variables::with_values(last.project)?, &edits)?;
    if let Some(kept) = variables::with_names(&project) {
        cache.put(
            "build",
            root,
            &inputs(sources, |_| true),
            &(&kept, outputs(&classes(&project), &now), Some(surroundings(sources))),
        );
    }
    Some(project)
}
