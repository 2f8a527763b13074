//! The formatters and checkers that a Maven build declares.

use super::report::{Execution, GatePlugin};
use crate::paths::distinct;
use crate::{Gate, Launcher};

/// Each plugin with its title and the goal that rewrites files.
const FORMATTERS: [(&str, &str, &str); 5] = [
    ("spotless-maven-plugin", "Spotless", "apply"),
    ("fmt-maven-plugin", "fmt", "format"),
    ("formatter-maven-plugin", "formatter", "format"),
    ("impsort-maven-plugin", "impsort", "sort"),
    ("spring-javaformat-maven-plugin", "Spring Java Format", "apply"),
];

pub fn gates(executions: &[Execution], maven: &Launcher) -> Vec<Gate> {
    let gate = |execution: &Execution, plugin: &GatePlugin| {
        let formatter =
            FORMATTERS.iter().find(|(name, ..)| *name == plugin.name).map(|(_, title, goal)| (*title, *goal));
        let (title, goal) =
            formatter.or_else(|| if checks_tests(plugin) { Some(("Checkstyle", "check")) } else { None })?;
        let id = plugin.execution.as_ref().map(|id| format!("@{id}")).unwrap_or_default();
        let mut command = maven.words();
        // One module's failure must not keep the others from being judged.
        command.extend(["--fail-at-end".into(), format!("{}:{}:{goal}{id}", plugin.group, plugin.name)]);
        Some((execution.dir.clone(), Gate { name: title.into(), formats: formatter.is_some(), command }))
    };
    let found: Vec<_> =
        executions.iter().flat_map(|run| run.gates.iter().filter_map(|plugin| gate(run, plugin))).collect();
    let in_its_modules = |mut gate: Gate| {
        let dirs = distinct(found.iter().filter(|(_, other)| *other == gate).map(|(dir, _)| dir));
        let dirs: Vec<String> = dirs.iter().map(|dir| throwline_host::files::relative(&maven.dir, dir)).collect();
        // A module that does not declare the plugin would run it with its defaults.
        let dirs: Vec<&str> = dirs.iter().map(|dir| if dir.is_empty() { "." } else { dir }).collect();
        gate.command.extend(["--projects".into(), dirs.join(",")]);
        gate
    };
    distinct(found.iter().map(|(_, gate)| gate.clone())).into_iter().map(in_its_modules).collect()
}

/// Checkstyle passes over tests unless it is told otherwise.
fn checks_tests(plugin: &GatePlugin) -> bool {
    let settings = ["<includeTestSourceDirectory>true", "<includeTestSourceDirectory>${", "<sourceDirectories"];
    plugin.name == "maven-checkstyle-plugin" && settings.iter().any(|setting| plugin.configuration.contains(setting))
}
