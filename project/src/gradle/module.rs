//! From what a Gradle project reports to its module.

use crate::java_tools::jdk::major_version;
use crate::java_tools::{arguments, javac};
use crate::paths::{canonical, distinct};
use crate::upgrade::Resolution;
use crate::{Artifact, BuildTool, Engine, Jdk, Module, TestSettings, patterns};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;
use throwline_core::Result;

#[derive(Deserialize)]
pub struct Report {
    name: String,
    pub path: String,
    dir: PathBuf,
    build_dir: PathBuf,
    main: Compile,
    test: Compile,
    run: Run,
    artifacts: Vec<Artifact>,
    pub tasks: Vec<String>,
    pub upgrade: Option<Resolution>,
}

#[derive(Deserialize)]
struct Compile {
    roots: Vec<PathBuf>,
    /// Where annotation processors write sources.
    generated: Option<PathBuf>,
    classes: PathBuf,
    /// Those of every language.
    other_classes: Vec<PathBuf>,
    classpath: Vec<PathBuf>,
    processor_path: Vec<PathBuf>,
    encoding: String,
    release: Option<String>,
    source: String,
    target: String,
    arguments: Vec<String>,
    jdk: PathBuf,
}

#[derive(Deserialize)]
struct Run {
    engine: Engine,
    is_enabled: bool,
    classpath: Vec<PathBuf>,
    jdk: PathBuf,
    jvm_args: Vec<String>,
    environment: BTreeMap<String, String>,
    working_dir: PathBuf,
    /// Patterns for class files.
    includes: Vec<String>,
    excludes: Vec<String>,
    /// Patterns for the names of classes and methods.
    filter_includes: Vec<String>,
    filter_excludes: Vec<String>,
    groups: Vec<String>,
    excluded_groups: Vec<String>,
    suites: Vec<PathBuf>,
    /// How many classes share a JVM; 0 for all.
    fork_every: u64,
    uncopied: Vec<String>,
    other_suites: Vec<String>,
}

impl Report {
    pub fn module(&self, notes: &mut Vec<String>) -> Result<Module> {
        let Self { main, test, run, .. } = self;
        let mut own_notes = Vec::new();
        let jdk = Jdk::at(&test.jdk)?.or_newer(Jdk::at(&run.jdk)?, &mut own_notes);
        let (classes, test_classes) = (canonical(&main.classes), canonical(&test.classes));
        let without_own = |lists: &[&[PathBuf]]| {
            let entries = lists.iter().copied().flatten().map(|entry| canonical(entry));
            distinct(entries.filter(|entry| *entry != classes && *entry != test_classes))
        };
        if !run.is_enabled {
            own_notes.push("the build skips its test task; switch it on, if need be with `[build] arguments`".into());
        }
        let fails_on_warning = test.arguments.iter().any(|argument| argument == "-Werror");
        let module = Module {
            name: self.name.clone(),
            tool: BuildTool::Gradle,
            dir: canonical(&self.dir),
            source_roots: main.roots().into_iter().filter(|root| root.is_dir()).collect(),
            test_roots: self.test_roots(),
            build_dir: canonical(&self.build_dir),
            compile_classpath: without_own(&[&main.classpath, &main.other_classes]),
            test_classpath: without_own(&[&run.classpath]),
            other_test_classes: without_own(&[&test.other_classes]),
            test_compile_classpath: without_own(&[&test.classpath, &test.other_classes]),
            test_artifacts: (self.artifacts.iter().cloned())
                .chain(run.classpath.iter().filter_map(|jar| Artifact::by_file_name(jar)))
                .collect(),
            encoding: main.encoding.clone(),
            test_release: major_version(test.release().unwrap_or(&test.source)).unwrap_or(jdk.major),
            javac_options: main.options(&jdk),
            test_javac_options: test.options(&jdk),
            test_lint_options: javac::lint_options(test.arguments.iter().cloned(), fails_on_warning),
            fails_on_warning,
            tests: run.settings(&mut own_notes),
            test_host: None,
            classes,
            test_classes,
            jdk,
        };
        notes.extend(own_notes.iter().map(|note| format!("{}: {note}", self.name)));
        Ok(module)
    }

    /// `srcDir` adds to the default root, so the first that exists is the build's own.
    fn test_roots(&self) -> Vec<PathBuf> {
        let mut roots = self.test.roots();
        roots.sort_by_key(|root| (root.starts_with(canonical(&self.build_dir)), !root.is_dir()));
        roots
    }
}

impl Compile {
    fn roots(&self) -> Vec<PathBuf> {
        distinct(self.roots.iter().chain(&self.generated).map(|root| canonical(root)))
    }

    fn release(&self) -> Option<&str> {
        javac::level(&self.arguments, "release").or(self.release.as_deref())
    }

    fn options(&self, jdk: &Jdk) -> Vec<String> {
        let levels = || ["-source", &self.source, "-target", &self.target].map(str::to_owned).to_vec();
        let mut options = self.release().map_or_else(levels, |release| javac::release_options(release, jdk));
        // Gradle never looks for processors on the class path.
        match std::env::join_paths(&self.processor_path).ok().filter(|path| !path.is_empty()) {
            Some(path) => options.extend(["-processorpath".into(), path.to_string_lossy().into_owned()]),
            None => options.push("-proc:none".into()),
        }
        javac::add_deciding(&mut options, self.arguments.clone());
        options
    }
}

impl Run {
    fn settings(&self, notes: &mut Vec<String>) -> TestSettings {
        let by_name = |patterns: &[String]| patterns.iter().map(|pattern| class_pattern(pattern)).collect::<Vec<_>>();
        let suites = patterns::of_suites(self.suites.clone());
        // A pattern that includes a method needs its class, and one that excludes a method keeps it.
        let classes_of_methods = self.filter_includes.iter().filter_map(|filter| class_of_method(filter));
        let filter_includes = [self.filter_includes.clone(), classes_of_methods.collect()].concat();
        let includes = [suites, self.includes.clone(), by_name(&filter_includes)];
        let mut uncopied = self.uncopied.clone();
        for (name, is_set) in [
            ("onlyIf", !self.is_enabled),
            ("suites", !self.suites.is_empty()),
            ("filter", !self.filter_includes.is_empty() || !self.filter_excludes.is_empty()),
            ("forkEvery", self.fork_every > 1),
        ] {
            if is_set {
                uncopied.push(name.into());
            }
        }
        let not_blank = |groups: &[String]| groups.iter().filter(|group| !group.trim().is_empty()).cloned().collect();
        let anonymous = r"%regex[.*\$\d.*]";
        TestSettings {
            jvm_args: self
                .jvm_args
                .iter()
                .filter(|argument| arguments::suits_tests(argument, notes))
                .cloned()
                .collect(),
            environment: self.environment.clone(),
            working_dir: canonical(&self.working_dir),
            engine: Some(self.engine),
            includes: includes.into_iter().find(|patterns| !patterns.is_empty()).unwrap_or_default(),
            excludes: [self.excludes.clone(), by_name(&self.filter_excludes), vec![anonymous.into()]].concat(),
            groups: not_blank(&self.groups),
            excluded_groups: not_blank(&self.excluded_groups),
            is_isolated: self.fork_every == 1,
            uncopied: uncopied.iter().map(|name| format!("the test task's {name}")).collect(),
            other_suites: self.other_suites.clone(),
            runs_other_suites: false,
            inherited_files: Vec::new(),
        }
    }
}

/// A pattern of Gradle's `filter`, where `*` is any text and a capital begins a simple name.
fn class_pattern(filter: &str) -> String {
    let anywhere = if filter.starts_with(char::is_uppercase) { "(.*/)?" } else { "" };
    let path = regex::escape(&filter.replace('.', "/")).replace(r"\*", ".*");
    format!(r"%regex[{anywhere}{path}\.class]")
}

/// What is left of a pattern without its last part, if that is a method's name.
fn class_of_method(filter: &str) -> Option<String> {
    let (class, method) = filter.rsplit_once('.')?;
    let names_class = class.rsplit('.').next()?.starts_with(|first: char| first.is_uppercase() || first == '*');
    if names_class && !method.starts_with(char::is_uppercase) { Some(class.to_owned()) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filter_matches_simple_and_qualified_names() {
        let runs = |filter: &str| {
            TestSettings { includes: vec![class_pattern(filter)], ..TestSettings::default() }.runs_class("a.b.SlowTest")
        };
        assert!(["*Test", "Slow*", "a.b.SlowTest", "a.*"].into_iter().all(runs));
        assert!(!["Test", "b.*", "*IT"].into_iter().any(runs));
        assert_eq!(class_of_method("a.b.SlowTest.one").as_deref(), Some("a.b.SlowTest"));
        assert_eq!(["a.b.SlowTest", "a.b.*", "SlowTest"].map(class_of_method), [None, None, None]);
    }
}
