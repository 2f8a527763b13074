//! Finding the folder in which to start Maven.

use crate::paths::canonical;
use std::fs;
use std::path::{Path, PathBuf};

pub const POM: &str = "pom.xml";

/// The outermost aggregator that lists `module`, or else that folder itself.
pub fn root_of(module: &Path) -> PathBuf {
    let mut reactor = vec![module.to_owned()];
    for dir in module.ancestors().skip(1) {
        let pom = fs::read(dir.join(POM)).unwrap_or_default();
        let lists = |module: &str| {
            let path = canonical(&dir.join(module));
            reactor.iter().any(|member| path == *member || path == member.join(POM))
        };
        if listed_modules(&String::from_utf8_lossy(&pom)).into_iter().any(lists) {
            reactor.insert(0, dir.to_owned());
        }
    }
    reactor.swap_remove(0)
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
}
