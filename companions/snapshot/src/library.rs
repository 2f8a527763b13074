//! The library that a command names, and where the project has it.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use throwline_core::{Error, Result};
use throwline_project::{Artifact, BuildTool, Module, Project};

const SUGGESTIONS: usize = 3;
const LEAST_LIKENESS: f32 = 0.7;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Library {
    pub group: String,
    pub name: String,
    /// `None` for the one that the project has.
    pub version: Option<String>,
}

impl FromStr for Library {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let is_plain = |part: &&str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
        };
        let parts: Vec<&str> = text.split(':').collect();
        // Gradle would take the newest of a range, which is another version each time.
        if !(2..=3).contains(&parts.len()) || !parts.iter().all(is_plain) || text.ends_with('+') {
            return Err("write GROUP:ARTIFACT:VERSION with one fixed version, such as org.jsoup:jsoup:1.18.1".into());
        }
        Ok(Self { group: parts[0].into(), name: parts[1].into(), version: parts.get(2).map(|&version| version.into()) })
    }
}

/// Without the version.
impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.group, self.name)
    }
}

impl Library {
    pub(crate) fn is(&self, artifact: &Artifact) -> bool {
        artifact.group == self.group && artifact.name == self.name
    }

    /// Its jars on a module's test class path. A build without coordinates has only their names to go by.
    pub(crate) fn artifacts(&self, module: &Module) -> Vec<Artifact> {
        if module.tool != BuildTool::Explicit {
            return module.test_artifacts.iter().filter(|artifact| self.is(artifact)).cloned().collect();
        }
        let by_name = |file: &PathBuf| {
            let stem = file.file_name()?.to_str()?.strip_suffix(".jar")?;
            let version = stem.strip_prefix(&self.name)?.strip_prefix('-')?;
            let (group, name) = (self.group.clone(), self.name.clone());
            if version.starts_with(|c: char| c.is_ascii_digit()) {
                Some(Artifact { group, name, version: version.into(), file: file.clone() })
            } else {
                None
            }
        };
        module.test_classpath.iter().filter_map(by_name).collect()
    }

    /// The modules that have it. There is at least one.
    pub(crate) fn users<'a>(&self, project: &'a Project) -> Result<Vec<&'a Module>> {
        let users: Vec<&Module> = project.modules.iter().filter(|module| !self.artifacts(module).is_empty()).collect();
        if !users.is_empty() {
            return Ok(users);
        }
        let mut alike: Vec<String> = (project.modules.iter().flat_map(|module| &module.test_artifacts))
            .filter(|artifact| similar::TextDiff::from_chars(&artifact.name, &self.name).ratio() >= LEAST_LIKENESS)
            .map(|artifact| format!("{}:{}", artifact.group, artifact.name))
            .collect();
        alike.sort();
        alike.dedup();
        alike.truncate(SUGGESTIONS);
        let remedy = match project.modules.first().map(|module| module.tool) {
            _ if !alike.is_empty() => format!("did you mean {}?", alike.join(" or ")),
            Some(BuildTool::Maven) => "`mvn dependency:list` shows what it has".into(),
            Some(BuildTool::Gradle) => "`gradle dependencies` shows what it has".into(),
            _ => format!("a class path in throwline.toml needs a jar named {}-VERSION.jar", self.name),
        };
        Err(Error::Input(format!("the project does not depend on {self}; {remedy}")))
    }
}
