//! The guard: an agent that refuses and records changes of files, processes and sockets inside the JDK, whoever
//! causes them. Its Java is in `java/probe/throwline/guard`.

use crate::channel::join_paths;
use crate::helper::Helper;
use crate::tool::{Operation, Tool};
use crate::world::World;
use serde::Serialize;
use std::fs;
use std::path::{Path, PathBuf};
use throwline_core::{Error, Result};
use throwline_host::cache;
use throwline_host::files::Scratch;
use throwline_project::{Jdk, Module};

const AGENT: &str = "agent.jar";
const HOME: &str = "home";
/// Where the variables that a world makes up point.
const VARIABLES: &str = "variables";
const ATTEMPTS: &str = "attempts";

/// The JDK reads these for its random numbers and its container's limits.
const SYSTEM_FILES: [&str; 6] =
    ["/dev/null", "/dev/random", "/dev/urandom", "/proc/self", "/proc/cgroups", "/sys/fs/cgroup"];

/// What the agent is told, as `Rules.java` reads it, and the folders that stand in for the user's.
pub(crate) struct EffectGuard {
    rules: String,
    agent: PathBuf,
    pub folder: Scratch,
}

impl EffectGuard {
    /// `project` is the disposable copy, and `build_dir` the module's build folder in it, if it has one there.
    pub fn new(
        helper: &Helper,
        module: &Module,
        world: World,
        project: &Path,
        build_dir: Option<&Path>,
    ) -> Result<Self> {
        let (agent, folder) = (agent_for(helper, &module.jdk)?, Scratch::new()?);
        let mut guard = Self { rules: String::new(), agent: agent.clone(), folder };
        guard.add("agent", &agent);
        guard.add("project", project);
        for entry in helper.hook_classpath() {
            guard.add("hook", entry);
        }
        for name in [HOME, VARIABLES] {
            let folder = guard.make_folder(name)?;
            guard.add(name, &folder);
        }
        if let Some(build_dir) = build_dir {
            guard.add("output", build_dir);
            for entry in [&module.classes, &module.test_classes].into_iter().chain(&module.test_classpath) {
                if let Ok(inside) = entry.strip_prefix(&module.build_dir) {
                    guard.add("classes", build_dir.join(inside));
                }
            }
        }
        guard.add("shift", world.clock_shift().as_millis().to_string());
        guard.add("host", world.host_name());
        if world == World::East {
            guard.add("sets-all-variables", "");
        }
        for name in module.tests.environment.keys() {
            guard.add("build-variable", name);
        }
        Ok(guard)
    }

    /// From then on a test that reads anything else, outside its own folders, depends on this machine.
    pub fn allow_reading_only<'a>(&mut self, paths: impl IntoIterator<Item = &'a PathBuf>) {
        for path in paths {
            self.add("readable", path);
        }
        for path in SYSTEM_FILES {
            self.add("readable", path);
        }
    }

    /// Each is the end of a path.
    pub fn forbid_reading(&mut self, changed_by_tests: &[PathBuf]) {
        for ending in changed_by_tests {
            self.add("changed-by-tests", ending);
        }
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join(HOME)
    }

    /// They go after the build's own options. The JVM also needs the helper's probes on its boot class path.
    pub fn jvm_options(&mut self, module: &Module, temporary: &Path) -> Result<Vec<String>> {
        self.add("temporary", temporary);
        let file = self.folder.path().join("rules");
        fs::write(&file, &self.rules).map_err(|cause| Error::io("write", &file, &cause))?;
        let mut options = vec![
            format!("-Djava.io.tmpdir={}", temporary.display()),
            format!("-Duser.home={}", self.home().display()),
            format!("-javaagent:{}={}", self.agent.display(), file.display()),
        ];
        // Mockito would attach this agent by itself, through a socket or another process.
        if let Some(agent) = module.test_artifact("net.bytebuddy", "byte-buddy-agent") {
            options.push(format!("-javaagent:{}", agent.file.display()));
        }
        Ok(options)
    }

    fn add(&mut self, key: &str, value: impl AsRef<std::ffi::OsStr>) {
        self.rules += &format!("{key}={}\n", value.as_ref().to_string_lossy().replace(['\n', '\r'], "\0"));
    }

    fn make_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.folder.path().join(name);
        fs::create_dir(&folder).map_err(|cause| Error::io("create", &folder, &cause))?;
        Ok(folder)
    }
}

/// Puts the probes and the guard where the classes of every loader can call them.
pub(crate) fn boot_classpath_option(probes: &[PathBuf]) -> Result<String> {
    Ok(format!("-Xbootclasspath/a:{}", join_paths(probes)?.display()))
}

#[derive(Serialize)]
struct MakeAgent<'a> {
    jdk: &'a Path,
    out: PathBuf,
}

impl Operation for MakeAgent<'_> {
    const NAME: &'static str = "make_agent";
    type Answer = usize;
}

/// The agent holds rewritten classes of the JDK's, so each JDK has its own.
fn agent_for(helper: &Helper, jdk: &Jdk) -> Result<PathBuf> {
    let image = jdk.home.join(if jdk.major > 8 { "lib/modules" } else { "jre/lib/rt.jar" });
    let metadata = fs::metadata(&image).map_err(|cause| Error::io("read", &image, &cause))?;
    let identity =
        format!("{:?}", (helper.probe_classpath().first(), &image, metadata.len(), metadata.modified().ok()));
    let folder = cache::folder(&format!("guard-{}", cache::key([identity.as_str()])), |folder| {
        Tool::new(helper.clone()).perform(&MakeAgent { jdk: &jdk.home, out: folder.join(AGENT) }).map(drop).map_err(|cause| {
            Error::Environment(format!(
                "candidates cannot be guarded on the JDK at {}; build the project with an OpenJDK 8 to 25 ({cause})",
                jdk.home.display()
            ))
        })
    })?;
    Ok(folder.join(AGENT))
}

/// The guard for the JVM in which Maven or Gradle runs a module's tests.
pub struct BuildGuard {
    guard: EffectGuard,
    options: Vec<String>,
}

/// An effect that the guard refused.
#[derive(Debug, Clone)]
pub struct Attempt {
    /// Completes the sentence "it ...".
    pub what: String,
    /// The class and method of each frame, innermost first.
    pub frames: Vec<(String, String)>,
}

impl BuildGuard {
    /// `copy_root` is the disposable copy of the project, and `build_dir` the module's build folder in it.
    pub fn new(helper: &Helper, module: &Module, copy_root: &Path, build_dir: Option<&Path>) -> Result<Self> {
        let mut guard = EffectGuard::new(helper, module, World::Home, copy_root, build_dir)?;
        guard.add("log", guard.folder.path().join(ATTEMPTS));
        let temporary = guard.make_folder("temporary")?;
        let mut options = guard.jvm_options(module, &temporary)?;
        options.push(boot_classpath_option(&helper.probe_classpath())?);
        Ok(Self { guard, options })
    }

    /// They go after the build's own.
    pub fn jvm_options(&self) -> Vec<String> {
        self.options.clone()
    }

    /// Whether a JVM has started with these options.
    pub fn was_used(&self) -> bool {
        self.guard.folder.path().join(ATTEMPTS).exists()
    }

    pub fn attempts(&self) -> Vec<Attempt> {
        let log = fs::read(self.guard.folder.path().join(ATTEMPTS)).unwrap_or_default();
        let mut attempts = Vec::new();
        for line in String::from_utf8_lossy(&log).lines() {
            let mut parts = line.split('\t');
            let what = parts.next().unwrap_or_default().to_owned();
            let frames = parts.filter_map(|frame| frame.split_once('#'));
            let frames = frames.map(|(class, method)| (class.to_owned(), method.to_owned())).collect();
            attempts.push(Attempt { what, frames });
        }
        attempts
    }
}
