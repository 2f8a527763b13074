//! `scan` counts the tests that the build runs, as it runs them, and every way of raising an exception.

mod kinds;
mod maven;
mod needs_gradle;
mod random_edits;
mod unseen;

use super::*;

const CHECKS: &str = "src/main/java/a/Checks.java";

/// A class with a throw in each method, for a test to call by its name.
fn checks(methods: &[&str]) -> String {
    let method =
        |name: &&str| format!("  public static void {name}() {{ throw new IllegalStateException(\"{name}\"); }}\n");
    format!("package a;\npublic class Checks {{\n{}}}\n", methods.iter().map(method).collect::<String>())
}

/// A statement that fires one of those throws and passes.
fn firing(method: &str) -> String {
    format!("try {{ Checks.{method}(); }} catch (IllegalStateException expected) {{ }}")
}

fn write_test(project: &TestProject, class: &str, members: &str) {
    let text = format!("package a;\nimport org.junit.jupiter.api.*;\npublic class {class} {{\n{members}\n}}\n");
    project.write(format!("src/test/java/a/{class}.java"), text);
}

/// The names of the methods whose throws are covered.
fn covered(report: &Value) -> Vec<&str> {
    let covered = entries(report).iter().filter(|entry| entry["status"] == "covered");
    covered
        .map(|entry| entry["method"].as_str().unwrap().split('(').next().unwrap().rsplit('.').next().unwrap())
        .collect()
}
