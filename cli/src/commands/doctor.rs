//! `throwline doctor`: what was found, and what to do about what was not.

use crate::flags::Common;
use serde::Serialize;
use std::path::Path;
use throwline_analysis::guard::Z3;
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};
use throwline_host::sandbox;
use throwline_jvm::{Frameworks, Helper};
use throwline_model::DeviceChoice;
use throwline_project::{BuildTool, Jdk, Launcher, Module, Project, Settings, find_root, tool_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Health {
    Ok,
    /// throwline works, with a limit.
    Warning,
    Error,
}

#[derive(Serialize)]
struct Finding {
    name: String,
    status: Health,
    detail: String,
}

#[derive(Serialize)]
pub struct Diagnosis {
    schema: u32,
    checks: Vec<Finding>,
    #[serde(skip)]
    pub exit_code: u8,
}

impl Diagnosis {
    pub fn take(common: &Common, progress: &dyn Progress) -> Self {
        let mut found = Self { schema: 1, checks: Vec::new(), exit_code: 0 };
        let describe = |jdk: &Jdk| format!("{} at {}", jdk.major, jdk.home.display());
        found.check("JDK", Jdk::installed(), describe);
        found.check("z3", Z3::locate(progress), |z3| z3.program().display().to_string());
        match sandbox::support().gap() {
            Some(gap) => found.add("sandbox", Health::Warning, gap),
            None => found.add(
                "sandbox",
                Health::Ok,
                "Landlock denies candidates the network, and writes outside their copy",
            ),
        }
        found.check("device", DeviceChoice::from(common.generation.device).describe(), String::clone);
        found.check("cache", throwline_host::cache::root(), |folder| folder.display().to_string());
        match find_root(common.start_folder()) {
            Ok(root) => drop(found.project(&root, progress)),
            Err(error) if common.project.is_some() || Path::new(throwline_project::settings::FILE).exists() => {
                found.fail("project", &error)
            }
            Err(error) => {
                found.add("project", Health::Warning, &error.to_string());
                let tools = [BuildTool::Maven, BuildTool::Gradle].map(|tool| Launcher::new(tool, Path::new("."), &[]));
                let versions: Vec<String> = tools.into_iter().flatten().map(|tool| tool.version).collect();
                let none = Error::Environment(
                    "neither mvn nor gradle is on the PATH; install the one that your project uses".into(),
                );
                found.check("build tool", Some(versions).filter(|all| !all.is_empty()).ok_or(none), |all| {
                    all.join(", ")
                });
            }
        }
        found
    }

    /// Ends at the first fault that the later checks depend on.
    fn project(&mut self, root: &Path, progress: &dyn Progress) -> Option<()> {
        let settings = self.check("project", Settings::read(root), |_| root.display().to_string())?;
        match tool_of(root, &settings)? {
            BuildTool::Explicit => self.add("build tool", Health::Ok, "javac, with the modules of throwline.toml"),
            tool => drop(self.check("build tool", Launcher::new(tool, root, &[]), |own| {
                format!("{} ({})", own.version, own.program.display())
            })?),
        }
        let project = self.check("build", Project::load(root, &settings, progress), |project| {
            format!("{} module(s) compile", project.modules.len())
        })?;
        for note in &project.notes {
            self.add("build", Health::Warning, note);
        }
        for module in project.modules.iter().filter(|module| !module.source_roots.is_empty()) {
            self.module(module, root, progress);
        }
        let gates: Vec<&str> = project.gates.iter().map(|gate| gate.name.as_str()).collect();
        self.add(
            "gates",
            Health::Ok,
            &if gates.is_empty() { "no formatter or checker applies to tests".into() } else { gates.join(", ") },
        );
        Some(())
    }

    fn module(&mut self, module: &Module, root: &Path, progress: &dyn Progress) {
        let name = format!("module {}", module.name);
        if !module.tests.uncopied.is_empty() {
            let (tool, settings) = (module.tool, module.tests.uncopied.join(", "));
            self.add(&name, Health::Ok, &format!("{tool:?} itself runs its existing tests, because of {settings}"));
        }
        match Helper::prepare(&module.jdk, Some(root), progress).and_then(|_| Frameworks::of(module, root)) {
            Err(error) => self.fail(&name, &error),
            Ok(None) => self.add(
                &name,
                Health::Warning,
                "it has neither JUnit 4 or later nor TestNG; add one as a test dependency",
            ),
            Ok(Some(run)) => {
                let frameworks = [(run.jupiter, "JUnit Jupiter"), (run.junit4, "JUnit 4"), (run.testng, "TestNG")];
                let frameworks: Vec<&str> = frameworks
                    .into_iter()
                    .filter_map(|(is_run, name)| if is_run { Some(name) } else { None })
                    .collect();
                let Module { jdk, test_release, encoding, .. } = module;
                self.add(
                    &name,
                    Health::Ok,
                    &format!("Java {test_release} on JDK {}, {encoding}, {}", jdk.major, frameworks.join(" and ")),
                );
            }
        }
    }

    fn add(&mut self, name: &str, status: Health, detail: &str) {
        self.checks.push(Finding { name: name.to_owned(), status, detail: detail.to_owned() });
    }

    fn fail(&mut self, name: &str, error: &Error) {
        self.exit_code = self.exit_code.max(error.exit_code());
        self.add(name, Health::Error, &error.to_string());
    }

    fn check<T>(&mut self, name: &str, found: Result<T>, describe: impl FnOnce(&T) -> String) -> Option<T> {
        found
            .inspect(|value| self.add(name, Health::Ok, &describe(value)))
            .inspect_err(|error| self.fail(name, error))
            .ok()
    }

    pub fn text(&self) -> String {
        let line = |Finding { name, status, detail }: &Finding| {
            format!("{:<8} {name}: {}\n", format!("{status:?}").to_lowercase(), detail.replace('\n', "\n         "))
        };
        crate::render::printable(&self.checks.iter().map(line).collect::<String>())
    }
}
