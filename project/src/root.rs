//! Finding a project's root and its kind of build.

use crate::BuildTool;
use crate::maven::reactor::{self, POM};
use crate::settings::{FILE, Settings};
use std::path::{Path, PathBuf};
use throwline_core::{Error, Result};
use throwline_host::content::{GRADLE_SCRIPTS, GRADLE_SETTINGS};

fn has_any(dir: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| dir.join(name).is_file())
}

/// What builds the project in `dir`. Where there are two builds, Maven's is taken.
pub fn tool_of(dir: &Path, settings: &Settings) -> Option<BuildTool> {
    let found = [
        (!settings.modules.is_empty(), BuildTool::Explicit),
        (has_any(dir, &[POM]), BuildTool::Maven),
        (has_any(dir, &GRADLE_SETTINGS) || has_any(dir, &GRADLE_SCRIPTS), BuildTool::Gradle),
    ];
    settings.build.tool.or(found.into_iter().find_map(|(is_there, tool)| if is_there { Some(tool) } else { None }))
}

/// The root of the whole build that `start` belongs to.
pub fn find_root(start: &Path) -> Result<PathBuf> {
    let start = start.canonicalize().map_err(|cause| {
        Error::Input(format!("cannot open {}: {cause}; name a project's folder with --project", start.display()))
    })?;
    throwline_host::process::prepare_for_path(&start);
    for dir in start.ancestors().filter(|dir| dir.is_dir()) {
        match tool_of(dir, &Settings::read(dir)?) {
            Some(BuildTool::Explicit) => return Ok(dir.to_owned()),
            Some(BuildTool::Maven) => return Ok(reactor::root_of(dir)),
            Some(BuildTool::Gradle) => {
                return Ok(dir.ancestors().find(|dir| has_any(dir, &GRADLE_SETTINGS)).unwrap_or(dir).to_owned());
            }
            None => {}
        }
    }
    Err(no_build(&start))
}

pub fn no_build(dir: &Path) -> Error {
    Error::Input(format!(
        "there is no {POM} or Gradle script in {} or above it; name a project with --project, or describe another \
         kind of build with a [[module]] in {FILE}",
        dir.display()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(files: &[(&str, &str)]) -> (tempfile::TempDir, PathBuf) {
        let dir = tempfile::tempdir().unwrap();
        for (name, text) in files {
            throwline_host::files::write_atomically(&dir.path().join(name), text.as_bytes()).unwrap();
        }
        let root = dir.path().canonicalize().unwrap();
        (dir, root)
    }

    #[test]
    fn the_root_is_the_outermost_aggregator_that_lists_the_module() {
        let (_dir, root) = tree(&[
            ("pom.xml", "<project><modules><module>libs/all/pom.xml</module></modules></project>"),
            ("libs/all/pom.xml", "<project><modules><module>./core/</module></modules></project>"),
            ("libs/all/core/pom.xml", "<project/>"),
            ("libs/all/core/src/A.java", ""),
            ("libs/all/core-example/pom.xml", "<project/>"),
        ]);
        assert_eq!(find_root(&root.join("libs/all/core/src/A.java")).unwrap(), root);
        let unlisted = root.join("libs/all/core-example");
        assert_eq!(find_root(&unlisted).unwrap(), unlisted);
    }

    #[test]
    fn gradles_settings_and_ours_mark_a_root() {
        let (_dir, root) = tree(&[
            ("gradle/settings.gradle.kts", ""),
            ("gradle/app/build.gradle", ""),
            ("ant/throwline.toml", "[[module]]\nsources = ['src']"),
            ("ant/src/A.java", ""),
        ]);
        assert_eq!(find_root(&root.join("gradle/app")).unwrap(), root.join("gradle"));
        assert_eq!(find_root(&root.join("ant/src")).unwrap(), root.join("ant"));
    }

    #[test]
    fn other_folders_are_bad_input() {
        let (_dir, root) = tree(&[("plain/A.java", "")]);
        for (folder, cause) in [("plain", "no pom.xml"), ("absent", "cannot open")] {
            let error = find_root(&root.join(folder)).unwrap_err();
            assert!(matches!(&error, Error::Input(message) if message.contains(cause)), "{error}");
        }
    }
}
