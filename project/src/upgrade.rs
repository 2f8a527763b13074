//! What a project's class paths would be with another version of a library. No build file is edited.

use crate::paths::canonical;
use crate::{Artifact, BuildTool, Launcher, Module, Project, Settings, gradle, maven};
use serde::Deserialize;
use std::path::PathBuf;
use throwline_core::{Error, Result};

/// What the build's own resolver says of one module.
#[derive(Debug, Deserialize)]
pub struct Resolution {
    dir: PathBuf,
    #[serde(default)]
    before: Vec<Artifact>,
    #[serde(default)]
    after: Vec<Artifact>,
    failure: Option<String>,
}

/// The jars that leave a module's test class path, and those that join it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Upgrade {
    pub removed: Vec<Artifact>,
    pub added: Vec<Artifact>,
}

impl Project {
    /// One for each of `modules`. It runs the build again.
    pub fn upgrades(&self, modules: &[&Module], coordinates: &str, settings: &Settings) -> Result<Vec<Upgrade>> {
        let launcher = |tool| Launcher::new(tool, &self.root, &settings.build.arguments);
        let resolutions = match modules.first().map(|module| module.tool) {
            Some(BuildTool::Maven) => maven::resolve(&launcher(BuildTool::Maven)?, coordinates)?,
            Some(BuildTool::Gradle) => gradle::resolve(&launcher(BuildTool::Gradle)?, coordinates)?,
            _ => {
                return Err(Error::Input(format!(
                    "only Maven or Gradle can resolve {coordinates}; leave out the version and give its jar with --jar"
                )));
            }
        };
        let of = |module: &&Module| match resolutions.iter().find(|resolution| canonical(&resolution.dir) == module.dir)
        {
            Some(Resolution { failure: Some(failure), .. }) => Err(Error::Input(format!(
                "the build cannot resolve {coordinates}; check the version and the build's repositories. It says:\n{failure}"
            ))),
            Some(resolution) => Ok(resolution.upgrade()),
            // Its build neither compiles nor runs tests.
            None => Ok(Upgrade::default()),
        };
        modules.iter().map(of).collect()
    }
}

impl Resolution {
    fn upgrade(&self) -> Upgrade {
        let only_in = |these: &[Artifact], those: &[Artifact]| {
            let own = these.iter().filter(|artifact| !those.contains(artifact));
            own.map(|artifact| Artifact { file: canonical(&artifact.file), ..artifact.clone() }).collect()
        };
        Upgrade { removed: only_in(&self.before, &self.after), added: only_in(&self.after, &self.before) }
    }
}

impl Upgrade {
    /// A new version takes the place of the old one, since order decides between classes of one name.
    pub fn applied_to(&self, classpath: &[PathBuf]) -> Vec<PathBuf> {
        let mut unplaced: Vec<&Artifact> = self.added.iter().collect();
        let mut entries = Vec::new();
        for entry in classpath {
            match self.removed.iter().find(|old| canonical(&old.file) == *entry) {
                Some(old) => {
                    let successors = unplaced.extract_if(.., |new| (&new.group, &new.name) == (&old.group, &old.name));
                    entries.extend(successors.map(|new| new.file.clone()));
                }
                None => entries.push(entry.clone()),
            }
        }
        entries.extend(unplaced.into_iter().map(|new| new.file.clone()));
        entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_version_keeps_its_place_and_a_new_dependency_comes_last() {
        let jar = |name: &str, version: &str| Artifact {
            group: "g".into(),
            name: name.into(),
            version: version.into(),
            file: format!("/{name}-{version}.jar").into(),
        };
        let resolution = Resolution {
            dir: "/".into(),
            before: vec![jar("lib", "1"), jar("gone", "1"), jar("same", "1")],
            after: vec![jar("new", "1"), jar("lib", "2"), jar("same", "1")],
            failure: None,
        };
        let classpath = ["/lib-1.jar", "/classes", "/gone-1.jar", "/same-1.jar"].map(PathBuf::from);
        assert_eq!(
            resolution.upgrade().applied_to(&classpath),
            ["/lib-2.jar", "/classes", "/same-1.jar", "/new-1.jar"].map(PathBuf::from)
        );
    }
}
