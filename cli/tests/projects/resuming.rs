//! However a sweep is cut up, by kills, shards or a budget, it comes to the same.

use super::*;
use std::process::Stdio;
use std::time::{Duration, Instant};

/// Two classes more, whose throws are far apart in the report but whose tests want one name in one file.
fn project() -> TestProject {
    let copy = TestProject::example();
    let check = |class: &str, bound: &str| {
        format!(
            "package com.acme.bank; public class Vault {{ public static void open(int key) {{ {class}.check(key); }} }}
            class {class} {{ private {class}() {{}} static void check(int key) {{ if (key {bound}) throw new Error(\"bad key\"); }} }}"
        )
    };
    copy.write("src/main/java/com/acme/bank/Vault.java", check("Lock", "== 3"));
    copy.edit(
        "src/main/java/com/acme/bank/Vault.java",
        "Lock.check(key);",
        "\nif (key == 1) throw new Error(\"bad key\");\nif (key == 2) throw new Error(\"bad key\");\nLock.check(key);",
    );
    copy
}

/// One run that nothing disturbed.
static WHOLE: LazyLock<Swept> = LazyLock::new(|| swept(&project()));

#[test]
fn kills_at_random_moments_lose_nothing_leave_nothing_and_end_in_the_same_result() {
    let (copy, temporary, mut random) = (project(), tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let command = || copy.command(&[&SWEEP[..], &["--write", "--format", "json"]].concat());
    // The last kill comes just after a file's tests were confirmed.
    for stage in ["Compiling", "Placing", "Building calls", "Confirming", "generated"] {
        let mut child =
            command().env("TMPDIR", temporary.path()).stderr(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let mut lines = std::io::BufRead::lines(std::io::BufReader::new(child.stderr.take().unwrap()));
        assert!(lines.any(|line| line.unwrap().starts_with(stage)), "{stage}");
        std::thread::sleep(Duration::from_millis(random.u64(..if stage == "generated" { 20 } else { 300 })));
        child.kill().unwrap();
        child.wait().unwrap();
        let (killed, is_empty) = (Instant::now(), || std::fs::read_dir(temporary.path()).unwrap().next().is_none());
        while !processes_in(temporary.path()).is_empty() || !is_empty() {
            assert!(killed.elapsed() < Duration::from_secs(60), "left behind: {:?}", processes_in(temporary.path()));
            std::thread::sleep(Duration::from_millis(20));
        }
    }
    assert_eq!(copy.files(), project().files());

    let last = Ran::of(&mut command()).ended(0);

    let repeats = last.stderr.contains("generated src/main/java/com/acme/bank/Account");
    assert!(last.stderr.contains("Resuming") && !repeats, "{}", last.stderr);
    assert_eq!((last.json(), copy.files()), *WHOLE);
}

#[test]
fn merged_shards_equal_one_run() {
    let ((expected, expected_files), merged) = (WHOLE.clone(), project());
    for index in 1..=4 {
        let report = project().sweep(&["--shard", &format!("{index}/4"), "--write"]);
        assert!((2..=3).contains(&entries(&report).len()));
        merged.write(format!("{index}.json"), report.to_string());
    }
    for (files, problem) in [
        (&["1.json", "2.json", "4.json"][..], "shard 3/4 is missing"),
        (&["1.json", "1.json"], "the same shard"),
        (&["pom.xml"], "cannot read"),
    ] {
        assert!(merged.run(&[&["merge"], files].concat()).ended(2).stderr.contains(problem), "{problem}");
    }

    let merge = ["merge", "4.json", "1.json", "3.json", "2.json", "--write", "--fail-under", "100"];
    assert_eq!(merged.report(&merge), expected);
    assert_eq!(merged.report(&merge)["summary"], expected["summary"]);

    let mut files = merged.files();
    files.retain(|name, _| name.extension().unwrap() != "json");
    assert_eq!(files, expected_files);
}

#[test]
fn a_spent_budget_tries_nothing_and_an_ample_one_tries_all() {
    let copy = project();
    let spent = copy.report(&["sweep", "--budget", "1ms", "--model", "./absent"]);
    assert_eq!(spent["summary"]["uncovered"], 9);
    assert!(warnings(&spent).contains("9 throw(s) untried"));
    assert_eq!(copy.sweep(&["--budget", "1h"])["summary"]["generated"], 9);
}
