//! The command line, and the sandbox, of a JVM that runs the project's code.

use crate::channel::Channel;
use crate::frameworks::Frameworks;
use crate::helper::Helper;
use std::path::{Path, PathBuf};
use std::process::Command;
use throwline_core::Result;
use throwline_project::Module;

/// How to start a runner for a module.
#[derive(Debug, Clone)]
pub struct Launch {
    pub helper: Helper,
    pub module: Module,
    pub frameworks: Frameworks,
    /// Class folders for the JVM's own class path, ahead of the module's libraries. Empty if each request
    /// brings its own.
    pub classes: Vec<PathBuf>,
    pub working_dir: PathBuf,
    /// It runs code that nobody has read, so it is confined to `working_dir`. Its heap is small and its start
    /// quick, unless the build's own options say otherwise.
    pub is_candidate: bool,
}

impl Launch {
    /// For a JVM that runs no test framework.
    pub fn without_tests(helper: Helper, module: &Module) -> Self {
        let (frameworks, working_dir) = (Frameworks::default(), module.tests.working_dir.clone());
        Self { helper, module: module.clone(), frameworks, classes: Vec::new(), working_dir, is_candidate: false }
    }

    /// `options` come after the build's own, and so overrule them. A candidate's files go to `temporary`.
    pub(crate) fn open(&self, options: &[String], temporary: &Path) -> Result<Channel> {
        let Launch { helper, module, frameworks, classes, working_dir, is_candidate } = self;
        let mut java = Command::new(module.jdk.tool("java"));
        java.current_dir(working_dir).envs(&module.tests.environment);
        if *is_candidate {
            // MaxRAM gives a 512 MB heap and, unlike -Xmx, cannot clash with the build's -Xms.
            java.args(["-XX:MaxRAM=2g", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]);
            let names_collector = |argument: &String| argument.starts_with("-XX:+Use") && argument.ends_with("GC");
            if !module.tests.jvm_args.iter().any(names_collector) {
                java.arg("-XX:+UseSerialGC");
            }
        }
        java.args(module.tests.jvm_args.iter().map(|option| relocated(option, &module.tests.working_dir, working_dir)));
        if *is_candidate {
            java.arg(format!("-Djava.io.tmpdir={}", temporary.display()));
            // Mockito would attach this agent through a socket in /tmp, which the sandbox denies.
            let agent = module.test_artifact("net.bytebuddy", "byte-buddy-agent");
            java.args(agent.map(|agent| format!("-javaagent:{}", agent.file.display())));
        }
        java.args(options).arg(format!("-Xbootclasspath/a:{}", helper.probe_classes().display()));
        let late = if classes.is_empty() { self.other_outputs() } else { Vec::new() };
        let libraries: Vec<PathBuf> =
            module.test_classpath.iter().filter(|entry| !late.contains(entry)).cloned().collect();
        let classpath = [classes.as_slice(), &libraries, &frameworks.added_jars, &[helper.runner_classes()]];
        let writable = is_candidate.then(|| vec![working_dir.clone(), temporary.to_owned()]);
        Channel::open(&module.jdk, java, &classpath.concat(), "throwline.runner.Main", writable)
    }

    /// What else the module builds, such as Kotlin classes or its own jar. It has to share a loader with the
    /// Java classes, and come after them.
    pub(crate) fn other_outputs(&self) -> Vec<PathBuf> {
        let Module { test_classpath, build_dir, .. } = &self.module;
        test_classpath.iter().filter(|entry| build_dir.is_absolute() && entry.starts_with(build_dir)).cloned().collect()
    }
}

/// A system property that names a place in the working folder, such as `basedir`, follows it to its copy.
fn relocated(argument: &str, from: &Path, to: &Path) -> String {
    let property = argument.split_once('=').filter(|(name, _)| name.starts_with("-D") && from.is_absolute());
    match property.and_then(|(name, value)| Some((name, Path::new(value).strip_prefix(from).ok()?))) {
        Some((name, inside)) if from != to => {
            format!("{name}={}", to.iter().chain(inside).collect::<PathBuf>().display())
        }
        _ => argument.to_owned(),
    }
}
