//! What the Maven extension writes: one line of JSON for each execution of the compiler or Surefire.

use crate::paths::canonical;
use crate::upgrade::Resolution;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use throwline_core::{Error, Result};

pub type Properties = BTreeMap<String, String>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Goal {
    #[default]
    Compile,
    TestCompile,
    Test,
}

#[derive(Debug, Default, Deserialize)]
pub struct Execution {
    pub goal: Goal,
    pub id: String,
    pub plugin_version: String,
    /// The names of the libraries that the pom gives the plugin.
    pub plugin_dependencies: Vec<String>,
    /// `None` if the build does not run Failsafe. Empty for its default patterns.
    pub failsafe_includes: Option<Vec<String>>,
    pub module: String,
    pub pom: PathBuf,
    /// Those in the local repository.
    pub parent_poms: Vec<PathBuf>,
    pub dir: PathBuf,
    pub build_dir: PathBuf,
    pub classes: PathBuf,
    pub test_classes: PathBuf,
    pub test_root: PathBuf,
    pub classpath: Vec<PathBuf>,
    pub artifacts: Vec<Library>,
    pub processor_path: Vec<PathBuf>,
    pub charset: String,
    pub maven_java_home: PathBuf,
    pub toolchain_java: Option<PathBuf>,
    pub local_repository: String,
    /// The module's, with those that earlier plugins have set.
    pub properties: Properties,
    /// From `-D`, as in `.mvn/maven.config`.
    pub user_properties: Properties,
    /// From Surefire's `systemPropertiesFile`.
    pub file_properties: Properties,
    /// From Surefire's `configurationParameters`.
    pub platform_properties: Properties,
    /// The build's formatters and checkers.
    pub gates: Vec<GatePlugin>,
    pub configuration: Setting,
    pub upgrade: Option<Resolution>,
}

#[derive(Debug, Deserialize)]
pub struct GatePlugin {
    pub group: String,
    pub name: String,
    /// The id of an execution, or none for the plugin's own configuration.
    pub execution: Option<String>,
    /// As XML.
    pub configuration: String,
}

#[derive(Debug, Deserialize)]
pub struct Library {
    pub group: String,
    pub name: String,
    pub version: String,
    pub file: PathBuf,
}

/// An element of a plugin's configuration, evaluated and with its default filled in.
#[derive(Debug, Default, Deserialize)]
pub struct Setting {
    pub name: String,
    pub value: Option<String>,
    pub children: Vec<Setting>,
}

pub fn parse(report: &str) -> Result<Vec<Execution>> {
    report.lines().map(serde_json::from_str).collect::<serde_json::Result<_>>().map_err(|why| {
        Error::Environment(format!("cannot read the build's settings from Maven ({why}); use Maven 3.6 to 4.0"))
    })
}

impl Execution {
    /// `path` as Maven reads it: relative to the module.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        canonical(&self.dir.join(path))
    }

    pub fn is_skipped(&self) -> bool {
        ["skip", "skipMain", "skipTests", "skipExec"].iter().any(|name| self.configuration.is_on(name))
    }

    pub fn has_library(&self, group: &str) -> bool {
        self.artifacts.iter().any(|library| library.group == group)
    }

    pub fn plugin_is_older_than(&self, major: u32, minor: u32) -> bool {
        let mut numbers = self.plugin_version.split(['.', '-']).map(|number| number.parse().unwrap_or(0));
        (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) < (major, minor)
    }
}

impl Setting {
    fn child(&self, name: &str) -> Option<&Setting> {
        self.children.iter().find(|child| child.name == name)
    }

    /// The elements inside the child `name`.
    pub fn entries(&self, name: &str) -> &[Setting] {
        self.child(name).map_or(&[], |child| &child.children)
    }

    /// The value of the child `name`, unless it is blank.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.child(name)?.value.as_deref().map(str::trim).filter(|value| !value.is_empty())
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.text(name).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// A list parameter, written as elements or as one value with commas.
    pub fn list(&self, name: &str) -> Vec<&str> {
        let elements = self.entries(name).iter().filter_map(|entry| entry.value.as_deref());
        let inline = self.text(name).into_iter().flat_map(|value| value.split(','));
        elements.chain(inline).map(str::trim).filter(|item| !item.is_empty()).collect()
    }
}

#[cfg(test)]
impl Execution {
    /// An execution whose configuration is `settings`: strings are values, arrays and objects are elements.
    pub fn configured(settings: serde_json::Value) -> Self {
        use serde_json::Value;
        fn setting(name: &str, value: &Value) -> Setting {
            let children = match value {
                Value::Object(entries) => entries.iter().map(|(name, value)| setting(name, value)).collect(),
                Value::Array(items) => items.iter().map(|item| setting("item", item)).collect(),
                _ => Vec::new(),
            };
            Setting { name: name.into(), value: value.as_str().map(Into::into), children }
        }
        let configuration = setting("configuration", &settings);
        Self { plugin_version: "3.5.0".into(), dir: "/module".into(), configuration, ..Self::default() }
    }
}
