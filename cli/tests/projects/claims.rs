//! A throw is covered by whichever module's test fires it.

use super::*;
use throwline_testkit::served::Served;

const LIFT: &str = "core/src/Lift.java";
const LIFT_TEXT: &str = "public class Lift {
    public static void go(int floor) {
        if (floor < 0) throw new IllegalArgumentException(\"below ground\");
        if (floor > 12) throw new IllegalArgumentException(\"above the roof\");
        if (floor == 4) throw new IllegalStateException(\"closed\");
    }
    public static int floors() { return 12; }
}";
const PORTER: &str = "app/src/Porter.java";
const PORTER_TEXT: &str = "public class Porter {
    public static void toTheTop() {
        try { Lift.go(13); } catch (RuntimeException e) { return; }
        throw new IllegalStateException();
    }
}";
const PORTER_TEST: &str = "class PorterTest { @org.junit.jupiter.api.Test void climbs() { Porter.toTheTop(); } }";
const LIFT_TEST: &str = "checks/test/LiftTest.java";
const LIFT_TEST_TEXT: &str = "import static org.junit.jupiter.api.Assertions.assertThrows;
    class LiftTest { @org.junit.jupiter.api.Test void refuses() { assertThrows(RuntimeException.class, () -> Lift.go(-1)); } }";

/// `core` has no tests, `app` has main code and tests, and `checks` has tests alone.
fn three_modules() -> TestProject {
    let copy = TestProject::with(&[
        (LIFT, LIFT_TEXT),
        ("core/test/.keep", ""),
        (PORTER, PORTER_TEXT),
        ("app/test/PorterTest.java", PORTER_TEST),
        ("checks/src/.keep", ""),
        (LIFT_TEST, LIFT_TEST_TEXT),
    ]);
    copy.describe_build("");
    let one_module = copy.text("throwline.toml");
    let module = |name: &str, depends_on: &str| {
        let table = one_module.replace("'app'", &format!("'{name}'"));
        let table = table.replace("src/main/java", &format!("{name}/src"));
        format!("{}depends_on = [{depends_on}]\n", table.replace("src/test/java", &format!("{name}/test")))
    };
    copy.write("throwline.toml", module("core", "") + &module("app", "'core'") + &module("checks", "'core'"));
    copy
}

#[test]
fn tests_of_a_dependent_module_count_and_never_go_stale() {
    let copy = three_modules();
    let scan = |expected: [&str; 4]| {
        let ran = copy.run(&["scan", "--format", "json"]).ended(0);
        assert_statuses(&ran.json(), &expected);
        ran
    };
    let first = scan(["covered", "covered", "uncovered", "uncovered"]).json();
    assert_eq!(entries(&first)[0]["covered_by"][0], "LiftTest#refuses");
    assert_eq!(entries(&first)[1]["covered_by"][0], "PorterTest#climbs");
    assert_eq!(scan(["covered", "covered", "uncovered", "uncovered"]).stderr, "");
    let from_scratch = copy.report(&["scan", "--from-scratch", "core"]);
    assert_statuses(&from_scratch, &["uncovered", "covered", "uncovered"]);

    copy.edit(LIFT_TEST, "go(-1)", "go(4)");
    let shown = scan(["uncovered", "covered", "covered", "uncovered"]).stderr;
    assert!(shown.contains("tests of checks") && !shown.contains("tests of app"), "{shown}");

    copy.edit(PORTER, "go(13)", "go(-2)");
    scan(["covered", "uncovered", "covered", "uncovered"]);

    // No test enters this method.
    copy.edit(LIFT, "return 12", "return 11");
    let shown = scan(["covered", "uncovered", "covered", "uncovered"]).stderr;
    assert!(!shown.contains("for the modules that it uses"), "{shown}");
}

#[test]
fn no_test_reads_a_file_that_a_dependent_modules_tests_change() {
    assert_file_that_checks_change_is_not_read(three_modules());
}

#[test]
fn no_test_reads_a_file_that_an_unrelated_modules_tests_change() {
    let copy = three_modules();
    let settings = copy.text("throwline.toml");
    copy.write("throwline.toml", settings.strip_suffix("depends_on = ['core']\n").unwrap());
    copy.write(LIFT_TEST, "class LiftTest {}");
    assert_file_that_checks_change_is_not_read(copy);
}

fn assert_file_that_checks_change_is_not_read(copy: TestProject) {
    let check = |file: &str| format!("if (!new java.io.File(\"{file}\").exists()) throw new IllegalStateException();");
    let (sign, plan) = (check("core/sign.txt"), check("core/plan.txt"));
    copy.write(
        "core/src/Door.java",
        format!("public class Door {{\n void sign() {{ {sign} }}\n void plan() {{ {plan} }}\n}}"),
    );
    // No source of the tests spells out the way to the file.
    let sign = "java.nio.file.Paths.get(\"app/../CORE/SIGN.TXT\".toLowerCase())";
    let visit = format!("java.nio.file.Files.delete(java.nio.file.Files.createFile({sign}));");
    copy.write(
        "checks/test/SignTest.java",
        format!("class SignTest {{ @org.junit.jupiter.api.Test void hangs() throws Exception {{ {visit} }} }}"),
    );

    let report = copy.sweep(&["core/src/Door.java"]);

    assert_statuses(&report, &["missed", "generated"]);
    assert!(entries(&report)[0]["reason"].as_str().unwrap().contains("sign.txt, which other tests change"), "{report}");
}

#[test]
fn no_test_reads_a_file_that_a_process_of_a_dependent_modules_tests_changes() {
    let copy = three_modules();
    copy.write("throwline.toml", copy.text("throwline.toml") + "working_dir = 'checks'\n");
    copy.write(
        "core/test/FloorsTest.java",
        "class FloorsTest { @org.junit.jupiter.api.Test void counts() { Lift.floors(); } }",
    );
    copy.write("core/sign.txt", "");
    copy.write(
        "core/src/Door.java",
        "public class Door { void sign() { if (new java.io.File(\"core/sign.txt\").length() == 0) throw new IllegalStateException(); } }",
    );
    let visit = "new ProcessBuilder(\"touch\", \"../core/sign.txt\").start().waitFor();";
    copy.write(
        "checks/test/SignTest.java",
        format!("class SignTest {{ @org.junit.jupiter.api.Test void hangs() throws Exception {{ {visit} }} }}"),
    );

    let report = copy.sweep(&["core/src/Door.java"]);

    assert_statuses(&report, &["missed"]);
    assert!(entries(&report)[0]["reason"].as_str().unwrap().contains("sign.txt, which other tests change"), "{report}");
}

#[test]
fn the_server_counts_a_dependent_modules_tests_saved_or_not() {
    let copy = three_modules();
    let served = Served::start(&copy, &[]);
    let status = |line: u32, test: &str| {
        let body = serde_json::json!({"file": LIFT, "line": line, "unsaved": {LIFT_TEST: test}});
        statuses(&served.post("/v1/generate", body).json(200))[0].to_owned()
    };
    assert_eq!(status(3, LIFT_TEST_TEXT), "covered");
    assert_eq!(status(5, &LIFT_TEST_TEXT.replace("go(-1)", "go(4)")), "covered");
    served.stop();
}
