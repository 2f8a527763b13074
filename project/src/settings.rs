//! `throwline.toml`. Its names are a contract: add to them, never change them.

use crate::BuildTool;
use serde::{Deserialize, Deserializer};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use throwline_core::report::GeneratorName;
use throwline_core::{Error, Result};

pub const FILE: &str = "throwline.toml";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 4 << 20;

/// An option on the command line goes before the setting of the same name.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub version: Option<u32>,
    pub generators: Option<Vec<GeneratorName>>,
    pub model: Option<String>,
    pub adapter: Option<String>,
    pub seed: Option<u64>,
    pub mutants: Option<u64>,
    pub jobs: Option<u64>,
    pub samples: Option<u64>,
    pub repairs: Option<u64>,
    pub preconditions: bool,
    pub integration_tests: bool,
    pub test_timeout: Option<u64>,
    pub candidate_timeout: Option<u64>,
    #[serde(deserialize_with = "budget")]
    pub budget: Option<Duration>,
    pub fail_under: Option<f64>,
    pub ignore: Vec<Ignore>,
    pub build: Build,
    pub gates: Gates,
    #[serde(rename = "module")]
    pub modules: Vec<ModuleSettings>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ignore {
    pub path: PathPattern,
    pub reason: String,
}

/// A file, a folder or a glob, relative to the project.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct PathPattern(globset::GlobMatcher);

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Build {
    pub tool: Option<BuildTool>,
    /// For `mvn` or `gradle`.
    pub arguments: Vec<String>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gates {
    pub format: Option<Vec<String>>,
    pub check: Option<Vec<String>>,
}

/// A module of a build that throwline cannot ask. Paths are relative to the project.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModuleSettings {
    pub name: Option<String>,
    pub sources: Vec<PathBuf>,
    pub tests: Vec<PathBuf>,
    /// Earlier modules, by name.
    pub depends_on: Vec<String>,
    pub classpath: Vec<PathBuf>,
    pub test_classpath: Vec<PathBuf>,
    pub jdk: Option<PathBuf>,
    pub release: Option<u32>,
    pub encoding: Option<String>,
    pub javac_args: Vec<String>,
    pub jvm_args: Vec<String>,
    pub environment: BTreeMap<String, String>,
    pub working_dir: Option<PathBuf>,
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
}

impl Settings {
    /// Those in `root`, or the defaults if it has none.
    pub fn read(root: &Path) -> Result<Self> {
        let file = root.join(FILE);
        let refuse = |problem: String| Error::Input(format!("{}: {}", file.display(), problem.trim_end()));
        let bytes = match std::fs::metadata(&file) {
            Err(_) => return Ok(Self::default()),
            Ok(metadata) if metadata.len() > MAX_BYTES || !metadata.is_file() => {
                return Err(refuse(format!("the settings must be a file of at most {} MiB", MAX_BYTES >> 20)));
            }
            Ok(_) => std::fs::read(&file).map_err(|cause| refuse(cause.to_string()))?,
        };
        Self::parse(&bytes).map_err(refuse)
    }

    fn parse(bytes: &[u8]) -> std::result::Result<Self, String> {
        // This follows a byte-order mark, and lets a comment be in any encoding.
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let table: toml::Table = toml::from_str(&text).map_err(|error| error.to_string())?;
        if let Some(version) =
            table.get("version").and_then(toml::Value::as_integer).filter(|own| *own != i64::from(VERSION))
        {
            return Err(format!(
                "this release reads version {VERSION} of the settings, not {version}; update throwline"
            ));
        }
        if let Some((name, _)) = table.iter().find(|(_, value)| format!("{value:?}").contains('\u{fffd}')) {
            return Err(format!("a value of {name} is not UTF-8; save the file as UTF-8"));
        }
        let settings: Self =
            toml::from_str(&text).map_err(|error| error.to_string().replace("unknown field", "unknown setting"))?;
        if let Some(ignore) = settings.ignore.iter().find(|ignore| ignore.reason.trim().is_empty()) {
            return Err(format!("the ignore of {:?} has no reason; say why its throws need no test", ignore.path));
        }
        Ok(settings)
    }
}

impl TryFrom<String> for PathPattern {
    type Error = globset::Error;

    fn try_from(text: String) -> std::result::Result<Self, Self::Error> {
        let text = text.replace('\\', "/");
        let glob = globset::GlobBuilder::new(text.trim_start_matches("./").trim_matches('/'))
            .literal_separator(true)
            .build()?;
        Ok(Self(glob.compile_matcher()))
    }
}

impl PathPattern {
    pub fn matches(&self, file: &str) -> bool {
        Path::new(file).ancestors().any(|path| self.0.is_match(path))
    }
}

impl std::fmt::Debug for PathPattern {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.glob().glob().fmt(formatter)
    }
}

/// Such as `90s`, `10m` or `1h30m`. A bare number counts seconds.
pub fn parse_budget(text: &str) -> std::result::Result<Duration, String> {
    const LONGEST: Duration = Duration::from_secs(1000 * 86_400);
    let budget = text.parse().map(Duration::from_secs).ok().or_else(|| humantime::parse_duration(text).ok());
    budget
        .filter(|budget| !budget.is_zero() && *budget <= LONGEST)
        .ok_or_else(|| "give a time of up to 1000 days, such as 90s, 10m or 1h30m".to_owned())
}

fn budget<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Option<Duration>, D::Error> {
    parse_budget(&String::deserialize(deserializer)?).map(Some).map_err(serde::de::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "# café\nseed = 7\nbudget = '1m30s'\n[[ignore]]\npath = 'src/*/gen/'\nreason = 'generated'\n";

    #[test]
    fn every_way_of_saving_the_file_reads_the_same() {
        let utf_16 = [0xff, 0xfe].into_iter().chain(TEXT.encode_utf16().flat_map(u16::to_le_bytes)).collect();
        let latin_1 = TEXT.chars().map(|c| c as u8).collect();
        for bytes in [TEXT.into(), format!("\u{feff}{TEXT}").into(), TEXT.replace('\n', "\r\n").into(), utf_16, latin_1]
        {
            let bytes: Vec<u8> = bytes;
            let settings = Settings::parse(&bytes).unwrap();
            assert_eq!((settings.seed, settings.budget), (Some(7), Some(Duration::from_secs(90))));
            let path = &settings.ignore[0].path;
            assert!(path.matches("src/main/gen/a/A.java") && !path.matches("src/main/generic/A.java"));
        }
    }

    #[test]
    fn a_fault_is_named() {
        let cases: [(&[u8], &str); 8] = [
            (b"seeed = 1", "unknown setting `seeed`"),
            (b"[[module]]\nclass_path = []", "unknown setting `class_path`"),
            (b"seed = 'x'", "line 1"),
            (b"version = 2\nnew = 1", "update throwline"),
            (b"model = 'caf\xe9'", "model is not UTF-8"),
            (b"budget = 'soon'", "such as 90s"),
            (b"[[ignore]]\npath = 'a'\nreason = ' '", "no reason"),
            (b"[[ignore]]\npath = 'a['\nreason = 'x'", "glob"),
        ];
        for (bytes, expected) in cases {
            let error = Settings::parse(bytes).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
    }

    #[test]
    fn no_damage_to_the_file_causes_a_panic() {
        let mut random = fastrand::Rng::with_seed(4);
        let damaged = |_| {
            let mut bytes = TEXT.as_bytes().to_vec();
            bytes.insert(random.usize(..bytes.len()), random.u8(..));
            bytes.remove(random.usize(..bytes.len()));
            Settings::parse(&bytes).is_ok()
        };
        let outcomes: std::collections::BTreeSet<bool> = (0..2000).map(damaged).collect();
        assert_eq!(outcomes.len(), 2);
        assert!(Settings::parse(format!("seed = {}", "[".repeat(100_000)).as_bytes()).is_err());
    }
}
