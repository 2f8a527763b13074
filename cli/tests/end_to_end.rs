//! The real binary with real Maven, z3, JVMs and SmolLM2.

use serde_json::Value;
use std::process::{Command, Output};
use throwline_testkit::TestProject;

const MODEL: &str = "HuggingFaceTB/SmolLM2-360M-Instruct";
const ACCOUNT: &str = "src/main/java/com/acme/bank/Account.java";

fn command(copy: &TestProject, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_throwline"));
    command.args(arguments).current_dir(&copy.root);
    command
}

fn run(copy: &TestProject, arguments: &[&str], status: i32) -> (String, String) {
    let Output { status: found, stdout, stderr } = command(copy, arguments).output().unwrap();
    let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
    assert_eq!(found.code(), Some(status), "{arguments:?}\n{stdout}\n{stderr}");
    (stdout, stderr)
}

fn report(copy: &TestProject, arguments: &[&str]) -> Value {
    serde_json::from_str(&run(copy, &[arguments, &["--format", "json"]].concat(), 0).0).unwrap()
}

fn lines_with(report: &Value, statuses: &[&str]) -> Vec<String> {
    let entries = report["throws"].as_array().unwrap().iter();
    let matching = entries.filter(|entry| statuses.contains(&entry["status"].as_str().unwrap()));
    matching.map(|entry| format!("{}:{}", entry["file"], entry["line"])).collect()
}

/// The model's tests pass in Maven, and a later scan sees them fire what was claimed.
fn sweep_with_the_real_model(project: &str, existing_tests: usize) {
    let copy = TestProject::of(project);
    let swept = report(&copy, &["sweep", "--generators", "model", "--model", MODEL, "--samples", "16", "--write"]);

    let generated = lines_with(&swept, &["generated"]).len();
    assert!(generated >= 1, "{swept:#}");
    assert_eq!(copy.maven_test(), existing_tests + generated);
    assert_eq!(lines_with(&report(&copy, &["scan"]), &["covered"]), lines_with(&swept, &["covered", "generated"]));
}

#[test]
fn the_model_writes_junit_4_tests() {
    sweep_with_the_real_model("fixtures/junit4", 2);
}

#[test]
fn the_model_writes_junit_5_tests() {
    sweep_with_the_real_model("fixtures/junit5", 4);
}

#[test]
fn the_report_has_the_documented_fields() {
    let copy = TestProject::of("example");
    let explained = report(&copy, &["explain", &format!("{ACCOUNT}:19"), "--model", MODEL]);

    assert_eq!(explained["schema"], 1);
    for (count, value) in [("total", 1), ("covered", 0), ("generated", 0), ("unreachable", 0), ("missed", 0)] {
        assert_eq!(explained["summary"][count], value);
    }
    let entry = &explained["throws"][0];
    let expected = serde_json::json!({
        "file": ACCOUNT, "line": 19, "exception": "java.lang.IllegalArgumentException",
        "method": "com.acme.bank.Account.deposit(long)", "public": true, "status": "uncovered",
        "generator": null, "reason": null, "test": null,
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(entry.get(field), Some(value), "{field}");
    }
    assert!(entry["guard"].as_str().unwrap().contains("amount <= 0"), "{entry}");
    assert_eq!(entry["trace"][0]["line"], 19);
    assert_eq!(entry["relevant_tests"][0]["name"], "depositAddsToTheBalance");
    assert!(entry["prompt"].as_str().unwrap().starts_with("<|im_start|>system"), "{entry}");
}

#[test]
fn the_default_generators_load_no_model_when_the_search_is_enough() {
    let copy = TestProject::of("example");
    let swept = report(&copy, &["sweep", "--write", "--preconditions", "--model", "./no-such-model"]);
    assert_eq!((&swept["summary"]["total"], &swept["summary"]["generated"]), (&7.into(), &6.into()), "{swept:#}");
    assert!(swept["throws"].as_array().unwrap().iter().all(|entry| entry.get("check").is_none()));
    let checks = swept["preconditions"]["checks"].as_array().unwrap();
    assert!(
        checks.len() == 2
            && checks.iter().all(|entry| entry["check"] == "requireOpen" && entry["status"] == "generated")
    );
    assert!(checks[0]["test"]["source"].as_str().unwrap().contains("new Account(\"savings\")"), "{}", checks[0]);
    assert_eq!(copy.maven_test(), 3 + 6 + 2);
}

#[test]
fn generate_exits_1_when_it_finds_no_test() {
    let copy = TestProject::of("fixtures/junit5");
    let (stdout, _) = run(&copy, &["generate", "src/main/java/com/acme/shop/Cart.java:57", "--model", MODEL], 1);
    assert!(stdout.contains("no method that a test can call") && stdout.contains("No test was written"), "{stdout}");
}

#[test]
fn bad_input_exits_2_and_names_the_remedy() {
    let copy = TestProject::of("example");
    let (line_17, line_19) = (format!("{ACCOUNT}:17"), format!("{ACCOUNT}:19"));
    let cases: [(&[&str], &str); 6] = [
        (&["generate", &line_17], &line_19),
        (&["generate", "Nowhere.java:1"], "does not exist"),
        (&["generate", ACCOUNT], "a file and a line"),
        (&["generate", &line_19, "--name", "a b"], "cannot name a Java method"),
        (&["sweep", "--prompt-template", "absent.jinja"], "prompt template"),
        (&["scan", "--project", "/"], "pom.xml"),
    ];
    for (arguments, expected) in cases {
        let (stdout, stderr) = run(&copy, arguments, 2);
        assert!(stdout.is_empty() && stderr.contains(expected), "{arguments:?}: {stderr}");
    }
}

#[test]
fn a_project_that_does_not_compile_exits_3_before_any_model_is_looked_for() {
    let copy = TestProject::of("example");
    copy.write(ACCOUNT, copy.text(ACCOUNT).replace("balance += amount;", "balance += missing;"));
    let (_, stderr) = run(&copy, &["sweep", "--model", "./no-such-model"], 3);
    assert!(stderr.contains("Account.java:[21,") && stderr.contains("cannot find symbol"), "{stderr}");
}

#[cfg(unix)]
#[test]
fn no_jvm_outlives_an_interrupt_or_a_kill() {
    use std::time::{Duration, Instant};
    let wait_for = |what: &str, is_done: &dyn Fn() -> bool| {
        let start = Instant::now();
        while !is_done() {
            assert!(start.elapsed() < Duration::from_secs(300), "gave up waiting for {what}");
            std::thread::sleep(Duration::from_millis(50));
        }
    };
    let copy = TestProject::of("example");
    copy.write(
        "src/test/java/HangTest.java",
        "class HangTest { @org.junit.jupiter.api.Test void hangs() throws Exception {
            java.nio.file.Files.writeString(java.nio.file.Path.of(\"pid\"), ProcessHandle.current().pid() + \"\\n\");
            Thread.sleep(Long.MAX_VALUE);
        } }",
    );
    for signal in ["-INT", "-KILL"] {
        copy.write("pid", "");
        let mut throwline = command(&copy, &["scan"]).env("TMPDIR", copy.root.parent().unwrap()).spawn().unwrap();
        wait_for("the test to start", &|| copy.text("pid").ends_with('\n'));
        assert!(Command::new("kill").args([signal, &throwline.id().to_string()]).status().unwrap().success());
        assert!(!throwline.wait().unwrap().success());
        wait_for("the JVM to end", &|| {
            let state =
                Command::new("ps").args(["-o", "stat=", "-p", copy.text("pid").trim()]).output().unwrap().stdout;
            matches!(state.trim_ascii().first(), None | Some(b'Z'))
        });
    }
}
