//! Getting jars through the build tool, so that the user's mirrors, proxies and credentials apply.

use crate::{BuildTool, Launcher, Settings, gradle, maven};
use std::fs;
use std::path::{Path, PathBuf};
use throwline_core::{Error, Result};
use throwline_host::cache;
use throwline_host::files::Scratch;

pub struct Coordinates<'a> {
    pub group: &'a str,
    pub name: &'a str,
    pub version: &'a str,
}

impl<'a> Coordinates<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let plain =
            |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c));
        match text.split(':').collect::<Vec<_>>()[..] {
            [group, name, version] if [group, name, version].into_iter().all(plain) => {
                Ok(Self { group, name, version })
            }
            _ => Err(Error::Input(format!("{text:?} does not name a library; write group:artifact:version"))),
        }
    }

    pub fn folder(&self) -> String {
        format!("jar-{}-{}", self.name, cache::key([self.group, self.name, self.version]))
    }

    pub fn jar(&self) -> String {
        format!("{}-{}.jar", self.name, self.version)
    }
}

/// The jars with these `group:artifact:version` coordinates, in order and without their dependencies.
///
/// Those not yet in the cache cost one build. `near` is a project whose build tool, wrapper and settings apply.
pub fn fetch_artifacts(coordinates: &[&str], near: Option<&Path>) -> Result<Vec<PathBuf>> {
    let wanted = coordinates.iter().map(|text| Coordinates::parse(text)).collect::<Result<Vec<_>>>()?;
    let root = cache::root()?;
    let cached = |library: &Coordinates| root.join(library.folder()).join(library.jar());
    let missing: Vec<&Coordinates> = wanted.iter().filter(|library| !cached(library).is_file()).collect();
    if !missing.is_empty() {
        let scratch = Scratch::new()?;
        download(&missing, scratch.path(), near)?;
        for library in missing {
            let fetched = scratch.path().join(library.folder()).join(library.jar());
            // A cache cleaner may have taken the jar and left its folder, which would pass for a whole entry.
            let _ = fs::remove_dir(root.join(library.folder()));
            cache::folder(&library.folder(), |dir| {
                let copied = fs::copy(&fetched, dir.join(library.jar()));
                copied.map(drop).map_err(|cause| Error::io("copy", &fetched, &cause))
            })?;
        }
    }
    Ok(wanted.iter().map(cached).collect())
}

fn download(libraries: &[&Coordinates], into: &Path, near: Option<&Path>) -> Result<()> {
    let dir = near.unwrap_or(into);
    let dir = std::path::absolute(dir).map_err(|cause| Error::io("find", dir, &cause))?;
    let launcher = |tool: BuildTool| Launcher::new(tool, &dir, &[]);
    let launcher = match crate::root::tool_of(&dir, &Settings::read(&dir)?) {
        Some(tool @ (BuildTool::Maven | BuildTool::Gradle)) => launcher(tool)?,
        _ => launcher(BuildTool::Maven).or_else(|_| launcher(BuildTool::Gradle)).map_err(|_| {
            Error::Environment("throwline fetches its own Java libraries with Maven or Gradle; install either".into())
        })?,
    };
    let download = match launcher.tool {
        BuildTool::Gradle => gradle::download,
        BuildTool::Maven | BuildTool::Explicit => maven::download::download,
    };
    let Some(errors) = download(&launcher, libraries, into)? else { return Ok(()) };
    let jars: Vec<String> = libraries.iter().map(|library| library.jar()).collect();
    Err(Error::Environment(format!(
        "{} cannot fetch {}; check the network and your mirrors:\n{errors}",
        launcher.version,
        jars.join(", ")
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn malformed_coordinates_are_refused() {
        for text in ["junit", "a:b", "a:b:c:d", "a::1", "a:../b:1", "a:<b>:1"] {
            assert!(matches!(fetch_artifacts(&[text], None), Err(Error::Input(_))), "{text}");
        }
    }
}
