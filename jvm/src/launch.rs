//! The command line, the guard and the sandbox of a JVM that runs the project's code.

use crate::channel::Channel;
use crate::class_archive::ClassArchive;
use crate::frameworks::Frameworks;
use crate::guard::{EffectGuard, boot_classpath_option};
use crate::helper::Helper;
use crate::protocol::Role;
use crate::world::{World, needed_variables};
use std::path::{Path, PathBuf};
use std::process::Command;
use throwline_core::Result;
use throwline_host::files::Scratch;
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
    /// For code that nobody has read: it runs under the guard and the sandbox, in this world and without the user's
    /// variables. `None` for the project's own tests, which run as they always do.
    pub world: Option<World>,
    /// The option of a [`crate::BaselineAgent`], which then keeps the runner off the class path.
    pub agent: Option<String>,
    /// The ends of the paths of the files that existing tests change. What guarded code read there would depend on their order.
    pub changed_by_tests: Vec<PathBuf>,
}

impl Launch {
    /// For a JVM that runs no test framework.
    pub fn without_tests(helper: Helper, module: &Module) -> Self {
        let (frameworks, working_dir) = (Frameworks::default(), module.tests.working_dir.clone());
        Self {
            helper,
            module: module.clone(),
            frameworks,
            classes: Vec::new(),
            working_dir,
            world: None,
            agent: None,
            changed_by_tests: Vec::new(),
        }
    }

    /// For code that nobody has read, which works in the disposable folder `working_dir`.
    pub fn guarded(&self, world: World, working_dir: &Path) -> Self {
        Self { working_dir: working_dir.to_owned(), world: Some(world), ..self.clone() }
    }

    /// `options` come after the build's own, and so overrule them. A candidate's files go to `temporary`.
    pub(crate) fn open(&self, role: Role, options: &[String], temporary: &Path) -> Result<Channel> {
        let Launch { helper, module, frameworks, classes, working_dir, world, agent, changed_by_tests } = self;
        let late = if classes.is_empty() { self.other_outputs() } else { Vec::new() };
        let libraries: Vec<PathBuf> =
            module.test_classpath.iter().filter(|entry| !late.contains(entry)).cloned().collect();
        let mut classpath = [classes.as_slice(), &libraries, &frameworks.added_jars].concat();
        let mut main_class = "throwline.baseline.Agent";
        if agent.is_none() {
            classpath.extend(helper.runner_classpath());
            main_class = "throwline.runner.Main";
        }
        let own_options =
            module.tests.jvm_args.iter().map(|option| relocated(option, &module.tests.working_dir, working_dir));

        let mut java = Command::new(module.jdk.tool("java"));
        // It goes before the build's agents, so that it meets each class as it was compiled.
        java.current_dir(working_dir).args(agent);
        let mut probes = helper.probe_classpath();
        if world.is_some()
            && role == Role::TESTS
            && let Some(archive) = ClassArchive::for_classpath(helper, &module.jdk, &classpath)
        {
            java.args(archive.jvm_options());
            classpath.insert(0, archive.runner_jar);
            probes = vec![archive.probes_jar];
        }
        let (folder, writable) = if let Some(world) = *world {
            let mut guard = EffectGuard::new(helper, module, world, working_dir, self.copied_build_dir().as_deref())?;
            let others = [vec![module.jdk.home.clone(), module.build_dir.clone()], probes.clone()].concat();
            guard.allow_reading_only(classpath.iter().chain(&others).filter(|path| path.is_absolute()));
            guard.forbid_reading(changed_by_tests);
            java.env_clear().envs(needed_variables()).env("HOME", guard.home());
            java.args(quick_start_options(module)).args(world.jvm_options(module)).args(own_options);
            java.args(guard.jvm_options(module, temporary)?);
            let writable = vec![working_dir.clone(), temporary.to_owned(), guard.folder.path().to_owned()];
            (guard.folder, Some(writable))
        } else {
            java.args(own_options);
            (Scratch::new()?, None)
        };
        java.envs(&module.tests.environment);
        java.args(options).arg(boot_classpath_option(&probes)?);
        let mut arguments = vec![role.0];
        arguments.extend(helper.extension().map(|extension| extension.listener));
        Channel::open(&module.jdk, java, &classpath, main_class, &arguments, folder, writable)
    }

    /// Where the module's build folder is in the copy of its working folder.
    fn copied_build_dir(&self) -> Option<PathBuf> {
        let (build_dir, original) = (&self.module.build_dir, &self.module.tests.working_dir);
        if let Ok(inside) = build_dir.strip_prefix(original) {
            return if !inside.as_os_str().is_empty() { Some(self.working_dir.join(inside)) } else { None };
        }
        // Some builds run their tests in the build folder itself.
        if build_dir.is_absolute() && original.starts_with(build_dir) { Some(self.working_dir.clone()) } else { None }
    }

    /// What else the module builds, such as Kotlin classes or its own jar. It has to share a loader with the
    /// Java classes, and come after them.
    pub fn other_outputs(&self) -> Vec<PathBuf> {
        let Module { test_classpath, build_dir, .. } = &self.module;
        test_classpath.iter().filter(|entry| build_dir.is_absolute() && entry.starts_with(build_dir)).cloned().collect()
    }
}

/// A candidate's JVM is short-lived, unless the build's own options say otherwise.
fn quick_start_options(module: &Module) -> Vec<&'static str> {
    let mut options = vec!["-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"];
    if !module.tests.jvm_args.iter().any(|option| option.starts_with("-XX:+Use") && option.ends_with("GC")) {
        options.push("-XX:+UseSerialGC");
    }
    options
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
