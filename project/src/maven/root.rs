//! Finding the folder in which to start Maven.

use crate::paths::canonical;
use std::fs;
use std::path::{Path, PathBuf};
use throwline_core::{Error, Result};

const POM: &str = "pom.xml";
const GRADLE_FILES: [&str; 4] = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];

/// The nearest folder at or above `start` with a `pom.xml`, or the outermost aggregator that lists it as a module.
pub fn find_root(start: &Path) -> Result<PathBuf> {
    let start = existing(start)?;
    let Some(nearest) = start.ancestors().find(|dir| dir.join(POM).is_file() || is_gradle(dir)) else {
        return Err(Error::Input(format!(
            "there is no {POM} in {} or above it; run throwline in a Maven project, or name one with --project",
            start.display()
        )));
    };
    let mut reactor = vec![checked(nearest)?];
    for dir in nearest.ancestors().skip(1) {
        let pom = fs::read(dir.join(POM)).unwrap_or_default();
        let lists = |module: &str| {
            let path = canonical(&dir.join(module));
            reactor.iter().any(|member| path == *member || path == member.join(POM))
        };
        if listed_modules(&String::from_utf8_lossy(&pom)).into_iter().any(lists) {
            reactor.insert(0, dir.to_owned());
        }
    }
    Ok(reactor.swap_remove(0))
}

/// The canonical form of `root`, if it is a Maven project.
pub fn checked(root: &Path) -> Result<PathBuf> {
    let root = existing(root)?;
    let shown = root.display();
    if root.join(POM).is_file() {
        Ok(root)
    } else if is_gradle(&root) {
        Err(Error::Input(format!("{shown} is a Gradle project; throwline reads only Maven projects, with a {POM}")))
    } else {
        Err(Error::Input(format!("there is no {POM} in {shown}; name a Maven project's folder with --project")))
    }
}

fn existing(path: &Path) -> Result<PathBuf> {
    path.canonicalize().map_err(|cause| {
        Error::Input(format!("cannot open {}: {cause}; name a Maven project's folder with --project", path.display()))
    })
}

fn is_gradle(dir: &Path) -> bool {
    GRADLE_FILES.iter().any(|name| dir.join(name).is_file())
}

/// The modules that a plain `mvn` may build: those of a profile count only if it can activate itself.
fn listed_modules(pom: &str) -> Vec<&str> {
    let (mut modules, mut profile_modules, mut self_activating) = (Vec::new(), Vec::new(), false);
    let mut open: Vec<&str> = Vec::new();
    let mut rest = pom;
    while let Some((text, markup)) = rest.split_once('<') {
        let opaque = [("!--", "-->"), ("![CDATA[", "]]>")].into_iter().find(|(start, _)| markup.starts_with(start));
        let Some((tag, after)) = markup.split_once(opaque.map_or(">", |(_, end)| end)) else { break };
        rest = after;
        if tag.starts_with('/') {
            match open[..] {
                ["project", "modules" | "subprojects", _] => modules.push(text.trim()),
                ["project", "profiles", "profile", "modules" | "subprojects", _] => profile_modules.push(text.trim()),
                ["project", "profiles", "profile", "activation", "activeByDefault"] => {
                    self_activating |= text.trim() == "true";
                }
                ["project", "profiles", "profile", "activation", "property", "name"] => {
                    self_activating |= text.trim().starts_with('!');
                }
                ["project", "profiles", "profile", "activation", "jdk" | "os" | "file"] => self_activating = true,
                ["project", "profiles", "profile"] => {
                    let listed = std::mem::take(&mut profile_modules);
                    if std::mem::take(&mut self_activating) {
                        modules.extend(listed);
                    }
                }
                _ => {}
            }
            open.pop();
        } else if !tag.starts_with(['!', '?']) && !tag.ends_with('/') {
            open.extend(tag.split_whitespace().next());
        }
    }
    modules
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
    fn comments_plugins_and_profiles_that_must_be_asked_for_list_nothing() {
        let pom = r#"<?xml version="1.0"?><project xmlns="x"><name/>
            <modules><module> a </module><!-- <module>old</module> --></modules>
            <build><configuration><modules><module>jigsaw</module></modules></configuration></build>
            <profiles>
              <profile><modules><module>b</module></modules><activation><jdk>[9,)</jdk></activation></profile>
              <profile><id>release</id><modules><module>dist</module></modules></profile>
            </profiles></project>"#;
        assert_eq!(listed_modules(pom), ["a", "b"]);
    }

    #[test]
    fn other_folders_are_bad_input() {
        let (_dir, root) = tree(&[("gradle/build.gradle.kts", ""), ("plain/A.java", "")]);
        for (folder, cause) in [("gradle", "a Gradle project"), ("plain", "no pom.xml"), ("absent", "cannot open")] {
            let error = find_root(&root.join(folder)).unwrap_err();
            assert!(matches!(&error, Error::Input(message) if message.contains(cause)), "{error}");
        }
    }
}
