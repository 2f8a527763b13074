//! The surroundings that a guarded JVM is given in place of the user's.

use std::time::Duration;
use throwline_host::content::{files_under, has_extension};
use throwline_project::Module;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// With so many steps of its clock, a world comes to every month, weekday and hour.
pub const CLOCK_STEPS: usize = 24;

/// All that a JVM needs to start, to find its libraries, and to read file names and the time as this machine does.
const NEEDED_VARIABLES: [&str; 12] = [
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "TZ",
    "TMPDIR",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "__CF_USER_TEXT_ENCODING",
    "SystemRoot",
    "SystemDrive",
    "windir",
    "TEMP",
];

/// `East` and `West` lie on either side of nearly every real machine, so what holds in both holds there too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum World {
    /// This machine's date, zone, locale and cores.
    Home,
    /// Thirty years on, at UTC+14, in Turkish and Latin-1, with many cores, a large heap and every variable set.
    East,
    /// Half a year on, at UTC-12, in American English and UTF-8, with one core and no file that git ignores.
    West,
}

impl World {
    /// For a message: "it fails ...".
    pub fn description(self) -> &'static str {
        match self {
            Self::Home => "on this machine",
            Self::East => {
                "on a later date, in another zone and locale, with more cores, a larger heap and every variable set"
            }
            Self::West => "on a later date, in another zone and locale, with one core and no git-ignored file",
        }
    }

    /// They go before the build's own options, so what the build fixes stays as it is.
    pub(crate) fn jvm_options(self, module: &Module) -> Vec<String> {
        // MaxRAM gives a heap of a quarter its size and, unlike -Xmx, cannot clash with the build's -Xms.
        let options: &[&str] = match self {
            Self::Home => return vec!["-XX:MaxRAM=2g".into()],
            Self::East => &[
                "-XX:MaxRAM=64g",
                "-XX:InitialRAMPercentage=0.1",
                "-XX:ActiveProcessorCount=512",
                "-XX:CICompilerCount=2",
                "-Xss8m",
                "-Duser.timezone=Pacific/Kiritimati",
                "-Dfile.encoding=ISO-8859-1",
                "-Duser.name=easterner",
            ],
            Self::West => &[
                "-XX:MaxRAM=2g",
                "-XX:ActiveProcessorCount=1",
                "-Duser.timezone=Etc/GMT+12",
                "-Dfile.encoding=UTF-8",
                "-Duser.name=westerner",
            ],
        };
        let mut options: Vec<String> = options.iter().map(|option| option.to_string()).collect();
        if module.jdk.major == 8 {
            // Early updates lack some of these.
            options.push("-XX:+IgnoreUnrecognizedVMOptions".into());
        } else if module.jdk.major >= 14 {
            options.push("-XX:-ShowCodeDetailsInExceptionMessages".into());
        }
        if !module.tests.jvm_args.iter().any(|option| option.starts_with("-Duser.language=")) {
            options.extend(self.locale_options(module));
        }
        options
    }

    fn locale_options(self, module: &Module) -> Vec<String> {
        let formats = if self == Self::East { "tr_TR" } else { "en_US" };
        let translation = if self == Self::East { translated_locale(module) } else { None };
        let mut options = Vec::new();
        for (category, locale) in [("", translation.as_deref().unwrap_or(formats)), (".format", formats)] {
            let (language, country) = locale.split_once('_').unwrap_or((locale, ""));
            options.push(format!("-Duser.language{category}={language}"));
            options.push(format!("-Duser.country{category}={country}"));
        }
        options
    }

    /// How far its clock is ahead. The odd hours put it at another time of day.
    pub(crate) fn clock_shift(self) -> Duration {
        match self {
            Self::Home => Duration::ZERO,
            Self::East => DAY * (30 * 365 + 100) + DAY / 7,
            Self::West => DAY * 200 + DAY / 3,
        }
    }

    pub(crate) fn host_name(self) -> &'static str {
        match self {
            Self::Home => "localhost",
            Self::East => "eastern-host",
            Self::West => "west",
        }
    }
}

/// The user's variables that a guarded JVM keeps.
pub(crate) fn needed_variables() -> Vec<(&'static str, std::ffi::OsString)> {
    NEEDED_VARIABLES.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))).collect()
}

/// A locale other than English for which the module has a resource bundle: `de` for `messages_de.properties`.
fn translated_locale(module: &Module) -> Option<String> {
    let own = module.test_classpath.iter().filter(|entry| entry.starts_with(&module.build_dir));
    for file in files_under(own.chain([&module.classes])) {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        if let Some(locale) = locale_of_bundle(&name)
            && has_extension(&file, "properties")
        {
            return Some(locale.to_owned());
        }
    }
    None
}

fn locale_of_bundle(name: &str) -> Option<&str> {
    let is_country = |part: &str| part.len() == 2 && part.chars().all(|c| c.is_ascii_uppercase());
    let without_country = name.rsplit_once('_').filter(|(_, last)| is_country(last)).map_or(name, |(rest, _)| rest);
    let (base, language) = without_country.rsplit_once('_')?;
    let is_language = language.len() == 2 && language.chars().all(|c| c.is_ascii_lowercase()) && language != "en";
    if is_language { Some(&name[base.len() + 1..]) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bundle_names_its_locale() {
        assert_eq!(locale_of_bundle("messages_de"), Some("de"));
        assert_eq!(locale_of_bundle("my_errors_pt_BR"), Some("pt_BR"));
        for name in ["messages", "messages_en", "messages_en_GB", "log4j_test", "_"] {
            assert_eq!(locale_of_bundle(name), None, "{name}");
        }
    }
}
