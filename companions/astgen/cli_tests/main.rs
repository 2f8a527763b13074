//! `astgen`, with the real engines.

#![cfg(unix)]

use serde_json::{Value, json};
use std::process::Command;
use throwline_testkit::*;

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

#[test]
fn programs_are_written_once_and_javac_compiles_them() {
    let copy = TestProject::with(&[("taken", "a file")]);
    let listed = copy.report(&words("astgen list"));
    assert!(listed["generators"].as_array().unwrap().iter().any(|entry| entry["name"] == "two-fields"));

    let whole = copy.report(&words("astgen generate two-fields --out all --limit 12 --seed 3"));
    let files = copy.files();
    let again = copy.report(&words("astgen generate two-fields --out all --limit 12 --seed 3"));

    assert_eq!((&whole["programs"], &again["programs"], copy.files()), (&json!(12), &json!(12), files));
    assert!(whole["not_compiling"].as_u64().unwrap() > 0, "{whole}");
    let folders: Vec<_> =
        std::fs::read_dir(copy.root.join("all")).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(folders.len(), 12);
    Ran::of(Command::new("javac").args(["p/A.java", "p/Main.java"]).current_dir(&folders[0])).ended(0);
    for (command, told) in [
        ("astgen generate three-fields --out x", "choose one of class-relationships"),
        ("astgen generate exception-flow --out x", "take a sample with --limit"),
        ("astgen generate two-fields --out taken", "choose another --out"),
        ("astgen test two-fields --engine openrewrite --refactoring pull-up", "offer none"),
        ("astgen apply all rename-field A", "rename-field CLASS.MEMBER NAME"),
        ("astgen apply nowhere pull-up A.m", "name a program's folder"),
    ] {
        let error = copy.run(&words(command)).ended(2).stderr;
        assert!(error.contains(told), "{error}");
    }
}

#[test]
fn needs_jdk_21_both_engines_refactor_a_batch_and_a_failure_is_reproduced() {
    let copy = TestProject::with(&[]);

    let findings = copy.run(&words("astgen test records --limit 3 --format json")).ended(1).json();

    let passed = |engine: &str, kind: &str| {
        let mut counts = findings["counts"].as_array().unwrap().iter();
        counts.find(|count| count["engine"] == engine && count["refactoring"] == kind).unwrap()["passed"].clone()
    };
    for (engine, kind) in [
        ("eclipse", "rename-class"),
        ("eclipse", "rename-field"),
        ("eclipse", "inline-method"),
        ("openrewrite", "rename-method"),
    ] {
        assert_eq!(passed(engine, kind), 3, "{findings:#}");
    }
    let is_wanted = |group: &&Value| group["engine"] == "openrewrite" && group["oracle"] == "does-not-compile";
    let group = findings["groups"].as_array().unwrap().iter().find(is_wanted).unwrap();
    let command = words(group["reproduce"].as_str().unwrap());
    let shown = copy.run(&command[1..]).ended(1).stdout;
    assert!(
        shown.contains("+++ p/") && shown.contains(group["detail"].as_str().unwrap().lines().next().unwrap()),
        "{shown}"
    );
}
