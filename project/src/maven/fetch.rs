//! Getting jars through Maven, so that the user's mirrors, proxies and credentials apply.

use super::launch::Maven;
use super::log;
use std::fs;
use std::path::{Path, PathBuf};
use throwline_core::{Error, Result};
use throwline_host::cache;
use throwline_host::files::Scratch;

/// Pinned to a release that old Mavens can run too.
const COPY_GOAL: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy";

struct Coordinates<'a> {
    group: &'a str,
    name: &'a str,
    version: &'a str,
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

    fn folder(&self) -> String {
        format!("jar-{}-{}", self.name, cache::key([self.group, self.name, self.version]))
    }

    fn jar(&self) -> String {
        format!("{}-{}.jar", self.name, self.version)
    }
}

/// The jars with these `group:artifact:version` coordinates, in order and without their dependencies.
///
/// Those not yet in the cache cost one Maven build. `near` is a project whose wrapper and `.mvn` settings apply.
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
    let pom = into.join("pom.xml");
    fs::write(&pom, copying_pom(libraries)).map_err(|cause| Error::io("write", &pom, &cause))?;
    let dir = near.unwrap_or(into);
    let dir = std::path::absolute(dir).map_err(|cause| Error::io("find", dir, &cause))?;
    let maven = Maven::for_folder(&dir)?;
    let mut command = maven.command();
    command.arg("--file").arg(&pom).arg(COPY_GOAL);
    // Otherwise Maven looks for `.mvn` beside the temporary pom.
    if let Some(base) = dir.ancestors().find(|dir| dir.join(".mvn").is_dir()) {
        command.env("MAVEN_BASEDIR", base);
    }
    let finished = maven.run(&mut command)?;
    if finished.succeeded() {
        return Ok(());
    }
    let jars: Vec<String> = libraries.iter().map(|library| library.jar()).collect();
    Err(Error::Environment(format!(
        "Maven cannot fetch {}; check the network and the mirrors in your settings.xml:\n{}",
        jars.join(", "),
        log::errors(&finished.output)
    )))
}

fn copying_pom(libraries: &[&Coordinates]) -> String {
    let item = |library: &&Coordinates| {
        let (Coordinates { group, name, version }, folder, jar) = (library, library.folder(), library.jar());
        format!(
            "<artifactItem><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>\
             <outputDirectory>{folder}</outputDirectory><destFileName>{jar}</destFileName></artifactItem>"
        )
    };
    format!(
        "<project><modelVersion>4.0.0</modelVersion>\
         <groupId>throwline</groupId><artifactId>fetch</artifactId><version>1</version><packaging>pom</packaging>\
         <build><plugins><plugin><artifactId>maven-dependency-plugin</artifactId>\
         <configuration><artifactItems>{}</artifactItems></configuration></plugin></plugins></build></project>",
        libraries.iter().map(item).collect::<String>()
    )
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
