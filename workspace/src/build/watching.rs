//! Runs the build under an agent that logs what it reads. A plugin may read a file anywhere, which no build file names.

use crate::inputs::{has_changed_since, is_transient};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use throwline_core::Result;
use throwline_core::progress::Progress;
use throwline_host::content::{Fingerprint, has_extension, stamp};
use throwline_host::secrets::contains_secret;
use throwline_jvm::{BaselineAgent, Helper, ReadNames};
use throwline_project::{BuildTool, Jdk, Project, Settings, tool_of};

/// Maven rewrites the files whose names begin so whenever any build downloads something.
const REPOSITORY_RECORDS: [&str; 3] = ["_remote.repositories", "resolver-status.properties", "maven-metadata"];

/// The agent watches these too, since they inherit the variable that names it.
const JAVA_PROGRAMS: [&str; 3] = ["java", "javac", "javaw"];

/// Also tells whether the project's `outside_inputs` are complete.
pub(super) fn load(root: &Path, settings: &Settings, progress: &dyn Progress) -> Result<(Project, bool)> {
    if tool_of(root, settings).is_none_or(|tool| tool == BuildTool::Explicit) {
        return Ok((Project::load(root, settings, progress)?, true));
    }
    // What keeps the helper from being built is reported after the build, whose own errors say more.
    let Ok(helper) = Jdk::installed().and_then(|jdk| Helper::prepare(&jdk, Some(root), progress)) else {
        return Ok((Project::load(root, settings, progress)?, false));
    };
    let start = SystemTime::now();
    let (agent, java_options) = BaselineAgent::for_build_tool(&helper)?;
    let mut project = Project::load_with(&java_options, root, settings, progress)?;
    let mut reads = ReadNames::default();
    agent.add_reads(&mut reads)?;
    let mut is_complete = !reads.is_incomplete && reads.programs.iter().all(|program| is_java(program));
    let looked_at: BTreeSet<&PathBuf> = reads.contents.iter().chain(&reads.presences).chain(&reads.listings).collect();
    for path in looked_at {
        let is_wanted = !path.is_dir() || reads.listings.contains(path);
        let is_inside = path.canonicalize().as_ref().unwrap_or(path).starts_with(&project.root);
        if !is_wanted || is_inside || reads.changes.contains(path) || is_transient(path, start) || is_record(path) {
            continue;
        }
        // A file that was saved during the build may have been read as it was before.
        if contains_secret(&path.to_string_lossy()) || (reads.contents.contains(path) && has_changed_since(path, start))
        {
            is_complete = false;
        } else {
            project.outside_inputs.push(path.clone());
        }
    }
    Ok((project, is_complete))
}

fn is_java(program: &Path) -> bool {
    program.file_stem().is_some_and(|name| JAVA_PROGRAMS.iter().any(|java| name == *java))
}

/// Whether a build tool keeps this file for itself, and changes it in any build.
fn is_record(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let default_home = || std::env::home_dir().unwrap_or_default().join(".gradle");
    let gradle_home = std::env::var_os("GRADLE_USER_HOME").map_or_else(default_home, PathBuf::from);
    let is_gradles = path
        .strip_prefix(gradle_home)
        .is_ok_and(|inside| !inside.starts_with("init.d") && (inside.components().count() != 1 || path.is_dir()));
    is_gradles || has_extension(path, "lastUpdated") || REPOSITORY_RECORDS.iter().any(|start| name.starts_with(start))
}

/// A folder's time changes with its listing.
pub(super) fn print_of_outside_inputs(project: &Project) -> String {
    let mut print = Fingerprint::default();
    for path in &project.outside_inputs {
        print.add(stamp(path));
    }
    print.finish()
}
