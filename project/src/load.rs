//! From a project's folder to its build model, whatever builds it.

use crate::java_tools::arguments;
use crate::root::{no_build, tool_of};
use crate::{BuildTool, Gate, Launcher, Project, Settings, explicit, gradle, maven};
use std::path::Path;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};

impl Project {
    /// Has the build compile the main and test code in `root`, and reports what it used. No test runs.
    pub fn load(root: &Path, settings: &Settings, progress: &dyn Progress) -> Result<Project> {
        Self::load_with(&[], root, settings, progress)
    }

    /// The build's JVMs get the `java_options`.
    pub fn load_with(
        java_options: &[String],
        root: &Path,
        settings: &Settings,
        progress: &dyn Progress,
    ) -> Result<Project> {
        let root = root.canonicalize().map_err(|cause| Error::io("open", root, &cause))?;
        let through = |tool: BuildTool, load: fn(&Launcher) -> Result<Project>| {
            progress.start(&format!("Compiling with {tool:?}"), None, Unit::Items);
            let mut launcher = Launcher::new(tool, &root, &settings.build.arguments)?;
            launcher.java_options = java_options.to_vec();
            let mut project = load(&launcher).map_err(|error| match &launcher.wrapper_note {
                Some(note) => Error::Environment(format!("{error}\nNote: {note}")),
                None => error,
            })?;
            project.notes.splice(0..0, launcher.wrapper_note);
            Ok(project)
        };
        let loaded = match tool_of(&root, settings).ok_or_else(|| no_build(&root))? {
            BuildTool::Maven => through(BuildTool::Maven, maven::load),
            BuildTool::Gradle => through(BuildTool::Gradle, gradle::load),
            BuildTool::Explicit => {
                progress.start("Compiling with javac", None, Unit::Items);
                explicit::load(&root, &settings.modules)
            }
        };
        progress.finish();
        let mut project = loaded?;
        if project.modules.is_empty() {
            return Err(Error::Environment(format!(
                "no module in {} compiles Java; name a project that does, or describe its modules in throwline.toml",
                root.display()
            )));
        }
        project.move_to_class_path();
        project.choose_suites(settings.integration_tests);
        project.replace_gates(true, settings.gates.format.as_deref());
        project.replace_gates(false, settings.gates.check.as_deref());
        Ok(project)
    }

    fn move_to_class_path(&mut self) {
        for module in self.modules.iter_mut().filter(|module| module.is_modular()) {
            let on_class_path = arguments::for_class_path(&module.tests.jvm_args);
            if module.tool == BuildTool::Explicit {
                self.notes.push(format!(
                    "{}: tests run on the class path, so services declared only in module-info.java are not found",
                    module.name
                ));
            } else if on_class_path != module.tests.jvm_args {
                module.tests.uncopied.push("the JVM's options for modules".into());
            }
            module.tests.jvm_args = on_class_path;
            for options in [&mut module.javac_options, &mut module.test_javac_options] {
                *options = arguments::for_class_path(options);
            }
        }
    }

    /// Integration tests may need services, so they run only when they are asked for.
    fn choose_suites(&mut self, are_wanted: bool) {
        for module in self.modules.iter_mut().filter(|module| !module.tests.other_suites.is_empty()) {
            let suites = module.tests.other_suites.join(", ");
            module.tests.runs_other_suites = are_wanted;
            if are_wanted {
                module.tests.uncopied.push(suites);
            } else {
                self.notes.push(format!(
                    "{}: left out {suites}; to count such tests, set `integration_tests = true` in throwline.toml",
                    module.name
                ));
            }
        }
    }

    /// A command from the settings stands in for the build's gates of its kind; an empty one switches them off.
    fn replace_gates(&mut self, formats: bool, command: Option<&[String]>) {
        if let Some(command) = command {
            self.gates.retain(|gate| gate.formats != formats);
            self.gates.extend(command.first().map(|name| Gate {
                name: name.clone(),
                formats,
                command: command.to_vec(),
            }));
        }
        self.gates.sort_by_key(|gate| !gate.formats);
    }
}
