//! From Surefire's configuration to the settings of a test JVM.

use super::report::{Execution, Properties, Setting};
use crate::java_tools::arguments;
use crate::patterns::DEFAULT_INCLUDES;
use crate::{TestSettings, patterns};
use regex::{Captures, Regex};
use std::sync::LazyLock;
use throwline_core::{Error, Result};
use throwline_host::content::{files_under, has_extension};
use throwline_host::files::relative;

const FAILSAFE_INCLUDES: [&str; 3] = ["**/IT*.java", "**/*IT.java", "**/*ITCase.java"];
const DEFAULT_EXCLUDES: [&str; 1] = ["**/*$*"];

/// Settings that change how tests run and that `TestSettings` cannot express.
const UNCOPIED: [&str; 10] = [
    "additionalClasspathDependencies",
    "classpathDependencyExcludes",
    "classpathDependencyScopeExclude",
    "dependenciesToScan",
    "excludedEnvironmentVariables",
    "excludeJUnit5Engines",
    "includeJUnit5Engines",
    "objectFactory",
    "suiteXmlFiles",
    "test",
];
/// More of them, each with the values that need no copying.
const USUAL_VALUES: [(&str, &[&str]); 6] = [
    ("childDelegation", &["false"]),
    ("forkMode", &["once", "always", "pertest", "perthread"]),
    ("junitArtifactName", &["junit:junit"]),
    ("runOrder", &["filesystem", "alphabetical", "random"]),
    ("testNGArtifactName", &["org.testng:testng"]),
    ("useSystemClassLoader", &["true"]),
];

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[@$]\{([^{}]*)\}").expect("a valid regex"));

pub fn settings(run: &Execution, notes: &mut Vec<String>) -> Result<TestSettings> {
    let settings = &run.configuration;
    let mut jvm_args = Vec::new();
    if settings.is_on("enableAssertions") {
        jvm_args.push("-ea".to_owned());
    }
    jvm_args.extend(arg_line(run, notes));
    jvm_args.extend(system_properties(run).iter().map(|(name, value)| format!("-D{name}={value}")));

    let mut includes = class_patterns(run, "includes")?;
    let suites = patterns::of_suites(settings.list("suiteXmlFiles").into_iter().map(|file| run.path(file)));
    if !suites.is_empty() {
        includes = suites;
    } else if includes.is_empty() {
        let known = |pattern: &&str| *pattern != "**/*Tests.java" || !run.plugin_is_older_than(2, 20);
        includes.extend(DEFAULT_INCLUDES.into_iter().filter(known).map(str::to_owned));
    }
    let mut excludes = class_patterns(run, "excludes")?;
    if excludes.is_empty() {
        excludes.extend(DEFAULT_EXCLUDES.map(str::to_owned));
    }
    let mut uncopied = uncopied(run);
    for pattern in includes.iter().chain(&excludes) {
        if pattern.contains('#') || !patterns::is_understood(pattern) {
            uncopied.push(format!("Surefire's pattern {pattern}"));
        }
    }
    if run.plugin_is_older_than(2, 22) && run.has_library("org.junit.jupiter") && run.plugin_dependencies.is_empty() {
        let version = &run.plugin_version;
        notes.push(format!("Surefire {version} does not run JUnit 5 tests by itself; use 2.22 or later"));
    }

    let working_dir = settings.text("workingDirectory").map(in_first_fork);
    let environment = settings.entries("environmentVariables").iter();
    let filters = |name| settings.list(name).into_iter().map(str::to_owned).collect();
    Ok(TestSettings {
        inherited_files: Vec::new(),
        jvm_args,
        environment: environment.map(|entry| (entry.name.clone(), value_or_empty(entry))).collect(),
        working_dir: run.path(working_dir.unwrap_or_default()),
        engine: None,
        includes,
        excludes,
        groups: filters("groups"),
        excluded_groups: filters("excludedGroups"),
        is_isolated: settings.text("reuseForks").is_some_and(|value| value.eq_ignore_ascii_case("false"))
            || matches!(settings.text("forkMode"), Some("always" | "pertest")),
        uncopied,
        ..TestSettings::default()
    })
}

fn uncopied(run: &Execution) -> Vec<String> {
    let settings = &run.configuration;
    let mut names: Vec<&str> = Vec::new();
    for name in UNCOPIED {
        if settings.text(name).is_some() || !settings.entries(name).is_empty() {
            names.push(name);
        }
    }
    for (name, usual) in USUAL_VALUES {
        if settings.text(name).is_some_and(|value| !usual.contains(&value)) {
            names.push(name);
        }
    }
    for (name, usual) in [("classesDirectory", &run.classes), ("testClassesDirectory", &run.test_classes)] {
        if settings.text(name).is_some_and(|folder| run.path(folder) != run.path(usual)) {
            names.push(name);
        }
    }
    if settings.text("forkCount") == Some("0") && settings.text("argLine").is_some() {
        names.push("forkCount");
    }
    if settings.entries("properties").iter().any(|entry| entry.name != "configurationParameters") {
        names.push("properties");
    }
    if !run.plugin_dependencies.is_empty() {
        names.push("own dependencies");
    }
    if adds_engines(run) {
        names.push("added engines");
    }
    names.iter().map(|name| format!("Surefire's {name}")).collect()
}

/// Surefire has TestNG run JUnit's tests too, and from 3.6 adds the engine of each framework that it finds.
fn adds_engines(run: &Execution) -> bool {
    let (junit4, jupiter) = (run.has_library("junit"), run.has_library("org.junit.jupiter"));
    let adds_vintage = junit4 && jupiter && !run.has_library("org.junit.vintage") && !run.plugin_is_older_than(3, 6);
    adds_vintage || (run.has_library("org.testng") && (junit4 || jupiter))
}

pub fn uses_module_path(run: &Execution) -> bool {
    !run.plugin_is_older_than(2, 21) && run.configuration.text("useModulePath") != Some("false")
}

/// Failsafe's tests in words, if the module has any.
pub fn failsafe_suite(run: &Execution) -> Option<String> {
    let includes = run.failsafe_includes.as_ref()?;
    let includes = if includes.is_empty() { FAILSAFE_INCLUDES.map(str::to_owned).to_vec() } else { includes.clone() };
    let failsafe = TestSettings { includes, excludes: vec!["**/*$*".into()], ..TestSettings::default() };
    let folder = run.path(&run.test_classes);
    let mut count = 0;
    for file in files_under([&folder]).iter().filter(|file| has_extension(file, "class")) {
        count += usize::from(failsafe.runs_class(&relative(&folder, &file.with_extension(""))));
    }
    if count == 0 { None } else { Some(format!("Failsafe's {count} test class(es)")) }
}

fn arg_line(run: &Execution, notes: &mut Vec<String>) -> Vec<String> {
    let line = PLACEHOLDER.replace_all(run.configuration.text("argLine").unwrap_or_default(), |found: &Captures| {
        let known = run.user_properties.get(&found[1]).or(run.properties.get(&found[1]));
        known.cloned().unwrap_or_else(|| found[0].to_owned())
    });
    let mut kept: Vec<String> = Vec::new();
    for argument in arguments::split(&in_first_fork(&line)) {
        if let Some(unknown) = PLACEHOLDER.find(&argument) {
            // Left behind, the option would take the next argument for its value.
            let option = kept.pop_if(|option| takes_separate_value(option)).map(|o| o + " ").unwrap_or_default();
            notes.push(format!("dropped {option}{argument} from argLine, since {} has no value", unknown.as_str()));
        } else if arguments::suits_tests(&argument, notes) {
            kept.push(argument);
        }
    }
    kept
}

fn takes_separate_value(option: &str) -> bool {
    let is_long = (option.starts_with("--add-") || option.ends_with("-path")) && !option.contains('=');
    is_long || ["--patch-module", "--limit-modules", "-p", "-cp", "-classpath"].contains(&option)
}

/// In rising order of precedence.
fn system_properties(run: &Execution) -> Properties {
    let settings = &run.configuration;
    let mut properties = run.platform_properties.clone();
    for entry in settings.entries("systemProperties") {
        match entry.text("name") {
            Some(name) => properties.insert(name.into(), in_first_fork(entry.text("value").unwrap_or_default())),
            None => properties.insert(entry.name.clone(), value_or_empty(entry)),
        };
    }
    properties.extend(run.file_properties.clone());
    let variables = settings.entries("systemPropertyVariables").iter();
    properties.extend(variables.map(|entry| (entry.name.clone(), value_or_empty(entry))));
    properties.extend(run.user_properties.clone());
    // Surefire sets properties in a JVM that is already running, where these have no effect.
    properties.retain(|name, _| !["file.encoding", "java.library.path", "user.dir"].contains(&name.as_str()));
    properties.insert("basedir".into(), run.path(".").to_string_lossy().into_owned());
    properties.insert("localRepository".into(), run.local_repository.clone());
    properties
}

fn value_or_empty(entry: &Setting) -> String {
    in_first_fork(entry.value.as_deref().unwrap_or_default())
}

fn in_first_fork(text: &str) -> String {
    text.replace("${surefire.forkNumber}", "1").replace("${surefire.threadNumber}", "1")
}

/// The patterns of `includes` or `excludes`, and of the file that goes with it.
fn class_patterns(run: &Execution, name: &str) -> Result<Vec<String>> {
    let mut patterns: Vec<String> = run.configuration.list(name).into_iter().map(str::to_owned).collect();
    if let Some(file) = run.configuration.text(&format!("{name}File")).map(|file| run.path(file)) {
        let bytes = std::fs::read(&file).map_err(|cause| Error::io("read Surefire's patterns in", &file, &cause))?;
        let text = String::from_utf8_lossy(&bytes);
        patterns.extend(text.lines().map(str::trim).filter(|l| !l.is_empty() && !l.starts_with('#')).map(Into::into));
    }
    Ok(patterns)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn expanded(line: &str, properties: &[(&str, &str)]) -> (Vec<String>, Vec<String>) {
        let mut run = Execution::configured(json!({"argLine": line}));
        run.properties = properties.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        let mut notes = Vec::new();
        (arg_line(&run, &mut notes), notes)
    }

    #[test]
    fn known_placeholders_are_expanded_and_others_dropped_with_a_note() {
        let line = "@{late} @{argLine} --add-opens ${opens} -Dfork=${surefire.forkNumber} ${empty}";
        let (arguments, notes) = expanded(line, &[("late", "-Xss2m '-Da=b c'"), ("empty", "")]);
        assert_eq!(arguments, ["-Xss2m", "-Da=b c", "-Dfork=1"]);
        assert!(notes.len() == 2 && notes[0].contains("@{argLine}") && notes[1].contains("--add-opens ${opens}"));
    }

    #[test]
    fn jacoco_goes_and_mockito_stays() {
        let mockito = "-javaagent:/jacoco-demo/mockito-core-5.14.jar";
        let line = format!("\"-javaagent:/a b/org.jacoco.agent-0.8.12-runtime.jar=destfile=/t/x.exec\" {mockito}");
        assert_eq!(expanded(&line, &[]).0, [mockito]);
    }

    #[test]
    fn blank_filters_mean_none_and_defaults_follow_the_version() {
        let mut run = Execution::configured(json!({"groups": " ", "excludedGroups": "slow, a & b,", "includes": [""]}));
        let tests = settings(&run, &mut Vec::new()).unwrap();
        assert!(tests.groups.is_empty());
        assert_eq!(tests.excluded_groups, ["slow", "a & b"]);
        assert!(tests.runs_class("a.BTests") && !tests.runs_class("a.TestB$Inner"));

        run.plugin_version = "2.12.4".into();
        assert!(!settings(&run, &mut Vec::new()).unwrap().runs_class("a.BTests"));
    }

    #[test]
    fn later_sources_of_system_properties_win() {
        let mut run = Execution::configured(json!({
            "systemProperties": [{"name": "a", "value": "old"}, {"name": "b", "value": "old"}],
            "systemPropertyVariables": {"b": "pom", "c": "pom", "d": null, "file.encoding": "UTF-16"},
        }));
        run.user_properties.insert("c".into(), "user".into());
        let properties = system_properties(&run);
        assert_eq!(["a", "b", "c", "d"].map(|name| &properties[name]), ["old", "pom", "user", ""]);
        assert!(!properties.contains_key("file.encoding"));
    }
}
