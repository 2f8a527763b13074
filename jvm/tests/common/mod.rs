//! One main class, compiled and probed, with JUnit 4 beside it.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use throwline_core::index::Index;
use throwline_jvm::{Check, ClassRun, Frameworks, Launch, Probes, RunRequest, Runner, TestSelection, World};
use throwline_project::{Artifact, Module, TestSettings, fetch_artifacts};
use throwline_testkit::jvm::{helper, jdk, with_tool};

pub struct Probed {
    pub index: Index,
    pub probes: Probes,
    module: Module,
    runner: Runner,
    launch: Launch,
    dir: tempfile::TempDir,
}

impl Probed {
    pub fn new(class: &str, source: &str, javac_options: &[&str]) -> Self {
        let dir = tempfile::Builder::new().prefix("a b#").tempdir().unwrap();
        let file = dir.path().join(format!("{class}.java"));
        std::fs::write(&file, source).unwrap();
        let classes = dir.path().join("classes");
        let javac =
            Command::new(jdk().tool("javac")).args(javac_options).arg("-d").args([&classes, &file]).output().unwrap();
        assert!(javac.status.success(), "{}", String::from_utf8_lossy(&javac.stderr));

        let jars = fetch_artifacts(&["junit:junit:4.13.2", "org.hamcrest:hamcrest-core:1.3"], None).unwrap();
        let junit =
            Artifact { group: "junit".into(), name: "junit".into(), version: "4.13.2".into(), file: jars[0].clone() };
        let module = Module {
            jdk: jdk(),
            encoding: "UTF-8".into(),
            test_classes: dir.path().join("test-classes"),
            classes,
            test_classpath: jars,
            test_artifacts: vec![junit],
            tests: TestSettings { jvm_args: vec!["-ea".into()], ..TestSettings::default() },
            ..Module::default()
        };
        let index = with_tool(|tool| tool.index(&module, &[file])).unwrap();
        let probes = with_tool(|tool| tool.probe(&index, &module.classes, &dir.path().join("probed"))).unwrap();
        let launch = Launch {
            helper: helper(),
            frameworks: Frameworks::of(&module, dir.path()).unwrap().unwrap(),
            module: module.clone(),
            classes: Vec::new(),
            working_dir: dir.path().to_owned(),
            world: Some(World::Home),
            agent: None,
            changed_by_tests: Vec::new(),
        };
        Self { index, probes, module, runner: Runner::new(launch.clone()), launch, dir }
    }

    /// From here on tests run as a project's own do.
    pub fn unguarded(mut self) -> Self {
        self.runner = Runner::new(Launch { world: None, ..self.launch.clone() });
        self
    }

    /// What javac holds against `statement` when it compiles for Java 8.
    pub fn complaints(&self, statement: &str) -> Vec<String> {
        let module = Module { test_javac_options: vec!["--release".into(), "8".into()], ..self.module.clone() };
        let (source, out) = (format!("class T {{ void m() {{ {statement} }} }}"), self.dir.path().join("candidate"));
        let errors = with_tool(|tool| tool.compile_test(&module, "T", &source, &[], &out)).unwrap();
        errors.into_iter().map(|error| error.message).collect()
    }

    /// Runs the method `check` of a class with these members, watching the first throw.
    pub fn run(&mut self, members: &str, check: Option<Check>, limit: Duration) -> ClassRun {
        let out: PathBuf = self.dir.path().join("candidate");
        let source = format!("import org.junit.*; import static org.junit.Assert.*; public class T {{ {members} }}");
        let errors = with_tool(|tool| tool.compile_test(&self.module, "T", &source, check.as_slice(), &out)).unwrap();
        assert_eq!(errors, []);
        let selection = TestSelection::Method { name: "check", target: self.index.throw_ids().next() };
        let fresh_classes = [out, self.probes.classes.clone()];
        self.runner.run(&RunRequest { class: "T", selection, fresh_classes: &fresh_classes, limit }).unwrap()
    }
}
