//! `snapshot`, on a library with known changes and on a real upgrade.

#![cfg(unix)]

use serde_json::{Value, json};
use std::process::Command;
use throwline_host::sandbox;
use throwline_testkit::*;

const KIT: &str = "com.acme:kit";
const NEW_JAR: &str = "lib/new.jar";
const APP: &str = "src/main/java/app/App.java";
const TOKENIZER_TEST: (&str, &str) = (
    "src/test/java/TokensTest.java",
    "class TokensTest {\n  @org.junit.jupiter.api.Test void t() {\n    \
     assert new org.apache.commons.text.StringTokenizer(\"a b\").getTokenList().size() == 2;\n  }\n}\n",
);
/// Each method of the fixture's library that changes, and how, in the order of the report.
const CHANGES: [(&str, &str); 13] = [
    ("kit.Kit.parse(String)", "exception"),
    ("kit.Kit.refuse()", "exception"),
    ("kit.Kit.pad(String, int)", "removed"),
    ("java.util.Iterator.next()", "result"),
    ("kit.Kit$Greeter.greet()", "result"),
    ("kit.Kit.separator", "result"),
    ("kit.Kit.trim(String)", "result"),
    ("kit.Kit.split(String)", "type"),
    ("kit.Kit.print(Writer)", "written"),
    ("kit.Kit.least(int[])", "mutation"),
    ("kit.Kit$Listener.heard(String)", "callback"),
    ("kit.Kit.self()", "identity"),
    ("kit.Kit.use()", "state"),
];

/// The fixture, on the old version of its library. `more` goes into the module's table.
fn client(more: &str) -> TestProject {
    let copy = TestProject::of("fixtures/upgrade");
    build_library(&copy, "lib/kit-1.jar", "// new");
    build_library(&copy, NEW_JAR, "// old");
    copy.describe_build(&format!("classpath = ['lib/kit-1.jar']\n{more}"));
    copy
}

fn build_library(copy: &TestProject, jar: &str, left_out: &str) {
    let (both, folder) = (copy.text("library/Kit.java"), format!("{jar}.classes"));
    let source = format!("{jar}.source/Kit.java");
    copy.write(&source, both.lines().filter(|line| !line.ends_with(left_out)).collect::<Vec<_>>().join("\n"));
    Ran::of(Command::new("javac").args(["--release", "8", "-d", &folder, &source]).current_dir(&copy.root)).ended(0);
    Ran::of(Command::new("jar").args(["cf", jar, "-C", &folder, "."]).current_dir(&copy.root)).ended(0);
}

fn changes(report: &Value) -> Vec<(&str, &str)> {
    let all = report["changes"].as_array().unwrap().iter();
    all.map(|change| (change["method"].as_str().unwrap(), change["kind"].as_str().unwrap())).collect()
}

#[track_caller]
fn of_method<'a>(list: &'a Value, method: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|entry| entry["method"] == method).unwrap_or_else(|| panic!("{list:#}"))
}

/// Upgrades the fixture, and checks that just its changes are found and that no test fails.
#[track_caller]
fn upgraded(copy: &TestProject) -> Value {
    let ran = copy.run(&["snapshot", "upgrade", KIT, "--jar", NEW_JAR, "--confirm", "1", "--format", "json"]);
    let report = ran.ended(1).json();
    assert_eq!(changes(&report), CHANGES, "{report:#}");
    assert_eq!((&report["summary"]["tests"], &report["summary"]["newly_failing"]), (&json!(22), &json!(0)));
    assert!(!warnings(&report).contains("fail"), "{}", warnings(&report));
    report
}

/// Checks the upgrade of a project that has `TOKENIZER_TEST` and commons-text 1.9.
#[track_caller]
fn assert_finds_the_fixed_size_list(copy: &TestProject) {
    let before = copy.files();
    let upgrade = |version: &str| {
        copy.run(&["snapshot", "upgrade", &format!("org.apache.commons:commons-text:{version}"), "--format", "json"])
    };

    let report = upgrade("1.10.0").ended(1).json();

    assert_eq!(changes(&report), [("org.apache.commons.text.StringTokenizer.getTokenList()", "type")]);
    let found = &report["changes"][0]["occurrences"][0];
    assert_eq!((&found["file"], &found["line"]), (&json!(TOKENIZER_TEST.0), &json!(3)));
    assert_eq!(found["new"], r#"java.util.Arrays$ArrayList ["a", "b"]"#);
    assert_eq!(
        report["dependencies"],
        json!([{"library": "org.apache.commons:commons-lang3", "old": "3.11", "new": "3.12.0"}])
    );
    assert_eq!(copy.files(), before);
    let unknown = upgrade("0.0.404").ended(2).stderr;
    assert!(unknown.contains("cannot resolve org.apache.commons:commons-text:0.0.404"), "{unknown}");
}

#[test]
fn maven_resolves_a_real_upgrade_with_its_dependencies() {
    let libraries = ["org.junit.jupiter:junit-jupiter:5.10.2", "org.apache.commons:commons-text:1.9"];
    let copy = maven_project(&libraries, &[TOKENIZER_TEST]);
    assert_finds_the_fixed_size_list(&copy);

    for (library, told) in [
        ("org.apache.commons:commons-test:1.10.0", "did you mean org.apache.commons:commons-text?"),
        ("org.apache.commons:commons-lang3:3.11", "no class of the project uses org.apache.commons:commons-lang3"),
        ("org.apache.commons:commons-text", "name the new version"),
        ("org.apache.commons:commons-text:1.+", "one fixed version"),
    ] {
        let error = copy.run(&["snapshot", "upgrade", library]).ended(2).stderr;
        assert!(error.contains(told), "{error}");
    }
}

#[test]
fn each_kind_of_change_is_reported_once_with_its_place_and_can_be_accepted() {
    let copy = client("");

    let report = upgraded(&copy);

    assert_eq!(
        report["changes"][0]["occurrences"],
        json!([{
            "file": APP, "line": 10, "test": "app.ChangesTest#swallows", "test_fails": false, "part": "exception",
            "old": "returns 0", "new": r#"throws NumberFormatException "For input string: \"\"""#,
        }])
    );
    let sides = |method: &str| {
        let change = of_method(&report["changes"], method);
        assert_eq!(change["count"], 1, "{change:#}");
        ["old", "new"].map(|side| change["occurrences"][0][side].as_str().unwrap())
    };
    assert_eq!(sides("kit.Kit$Listener.heard(String)"), ["not called", r#"called with ("extra")"#]);
    assert_eq!(sides("kit.Kit.print(Writer)"), [r#""one\n""#, r#""one\r\n""#]);
    assert_eq!(sides("kit.Kit.least(int[])"), ["3", "1"]);
    assert!(sides("kit.Kit.pad(String, int)")[1].ends_with("pad(String, long)"));
    assert_eq!(of_method(&report["unreached"], "kit.Kit.unused()")["line"], 17);
    for (method, reason) in [
        ("kit.Kit.now()", "clock"),
        ("kit.Kit.token()", "varies"),
        ("kit.Kit.describe(Object)", "identity hash"),
        ("kit.Kit.scratch()", "temporary path"),
        ("kit.Kit.parse(String)", "thread order"),
    ] {
        assert_eq!(of_method(&report["masked"], method)["reasons"], json!([reason]), "{method}");
    }

    let first = report["changes"][0]["id"].as_str().unwrap();
    assert!(copy.run(&["snapshot", "accept", "0000"]).ended(2).stderr.contains("no change \"0000\""));
    copy.run(&["snapshot", "accept", first, "--reason", "we catch it"]).ended(0);
    let again = ["snapshot", "upgrade", KIT, "--jar", NEW_JAR, "--confirm", "0"];
    let text = copy.run(&again).ended(1).stdout;
    assert!(!text.contains(first) && text.contains("12 changes, besides 1 accepted"), "{text}");
    copy.run(&["snapshot", "accept", "--all"]).ended(0);
    let sarif = copy.run(&[&again[..], &["--format", "sarif"]].concat()).ended(0).json();
    assert_eq!(sarif["runs"][0]["results"], json!([]));
    assert!(copy.text("throwline-accepted.json").contains("we catch it"));
}

#[test]
fn stored_snapshots_are_stable_and_compare_as_an_upgrade_does() {
    let (copy, elsewhere) = (client(""), client(""));
    let stored = "snapshots/kit-1.jsonl";

    let recorded = copy.report(&["snapshot", "record", KIT, "--check"]);
    elsewhere.report(&["snapshot", "record", KIT]);

    assert_eq!((&recorded["file"], &recorded["check"]["changed_results"]), (&json!(stored), &json!([])));
    assert_eq!(copy.text(stored), elsewhere.text(stored));
    assert!(copy.text(stored).len() < 50_000);
    assert!(copy.run(&["snapshot", "diff", stored]).ended(0).stdout.contains("No change"));

    copy.report(&["snapshot", "record", KIT, "--jar", NEW_JAR, "--runs", "2", "--out", "new.jsonl"]);
    let compared = |format: &str| copy.run(&["snapshot", "diff", stored, "new.jsonl", "--format", format]).ended(1);
    assert_eq!(changes(&compared("json").json()), CHANGES);
    let sarif = compared("sarif").json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert_eq!(results.len(), CHANGES.len());
    let place = &results[0]["locations"][0]["physicalLocation"];
    assert_eq!((&place["artifactLocation"]["uri"], &place["region"]["startLine"]), (&json!(APP), &json!(10)));

    copy.write("new.jsonl", copy.text("new.jsonl").lines().take(9).collect::<Vec<_>>().join("\n"));
    assert!(copy.run(&["snapshot", "diff", stored, "new.jsonl"]).ended(2).stderr.contains("is cut short"));
}

#[test]
fn a_new_version_that_ends_the_jvm_is_a_change() {
    let copy = client("");
    copy.edit("library/Kit.java", "uses += 2;", "Runtime.getRuntime().halt(3);");
    build_library(&copy, NEW_JAR, "// old");

    let ran = copy.run(&["snapshot", "upgrade", KIT, "--jar", NEW_JAR, "--confirm", "0", "--format", "json"]);

    let report = ran.ended(1).json();
    assert!(changes(&report).contains(&("app.ChangesTest#uses", "test")), "{report:#}");
    assert_eq!(report["summary"]["newly_failing"], 1);
}

#[test]
fn a_test_that_hangs_or_exits_keeps_the_result_that_led_there() {
    let copy = client("");
    let test = "package app;\nclass StuckTest {
        @org.junit.jupiter.api.Test void loops() { while (kit.Kit.sum(0, 0, '\\0') != 0) {} }
        @org.junit.jupiter.api.Test void exits() { if (kit.Kit.sum(0, 0, '\\0') != 0) System.exit(1); }
    }";
    copy.write("src/test/java/app/StuckTest.java", test);
    copy.edit("library/Kit.java", "(long) b + c;", "(long) b + c + (c == 0 ? 1 : 0);");
    build_library(&copy, NEW_JAR, "// new");

    let options = ["--jar", NEW_JAR, "--confirm", "0", "--test-timeout", "8", "--format", "json"];
    let report = copy.run(&[&["snapshot", "upgrade", KIT][..], &options].concat()).ended(1).json();

    assert_eq!(changes(&report), [("kit.Kit.sum(long, double, char)", "result")], "{report:#}");
    let found = report["changes"][0]["occurrences"].as_array().unwrap().iter();
    let tests: Vec<_> = found.map(|one| (one["test"].as_str().unwrap(), &one["test_fails"])).collect();
    assert_eq!(tests, [("app.StuckTest#exits", &json!(true)), ("app.StuckTest#loops", &json!(true))]);
}

#[test]
fn edge_cases_show_a_check_that_no_test_fails_and_stay_in_the_sandbox() {
    let copy = client("");
    let outside = copy.root.join("escaped");
    let changed = format!(
        "{{ if (\"\".equals(value)) {{ try {{ new java.io.File({outside:?}).createNewFile(); }} catch (IOException e) {{}}\n\
         System.exit(1); }}\n return Objects.requireNonNull(value).toString(); }}"
    );
    copy.edit("library/Kit.java", "{ return String.valueOf(value); }", &changed);
    build_library(&copy, NEW_JAR, "// new");
    copy.report(&["snapshot", "upgrade", KIT, "--jar", NEW_JAR]);

    let recorded = copy.report(&["snapshot", "record", KIT, "--runs", "2", "--edge-cases"]);
    let ran = copy.run(&[
        "snapshot",
        "diff",
        "snapshots/kit-1.jsonl",
        "--jar",
        NEW_JAR,
        "--confirm",
        "1",
        "--format",
        "json",
    ]);

    let report = ran.ended(1).json();
    assert_eq!(changes(&report), [("kit.Kit.describe(Object)", "exception")], "{report:#}");
    let found = &report["changes"][0]["occurrences"][0];
    assert_eq!(found["test"], "<edge case> kit.Kit.describe(Object) with (null)");
    assert_eq!((&found["old"], &found["new"]), (&json!("returns"), &json!("throws NullPointerException")));
    assert_eq!((&report["changes"][0]["count"], &report["summary"]["tests"]), (&json!(1), &json!(22)));
    of_method(&recorded["unreached"], "kit.Kit.pad(String, int)");
    assert_eq!(outside.exists(), sandbox::support() == sandbox::Support::None);
}

#[test]
fn mocks_of_the_library_count_no_call_of_the_recorder() {
    let test = "import static org.mockito.Mockito.*;\nimport java.util.*;\nimport org.apache.commons.text.*;
        import org.apache.commons.text.lookup.StringLookup;
        class MockTest { @org.junit.jupiter.api.Test void t() {
            StringLookup lookup = mock(StringLookup.class);
            when(lookup.lookup(\"a\")).thenReturn(\"b\");
            assert new StringSubstitutor(lookup).replace(\"${a}\").equals(\"b\");
            verify(lookup).lookup(\"a\");
            verifyNoMoreInteractions(lookup);
            Map<String, String> values = spy(new HashMap<String, String>());
            new StringSubstitutor(values);
            verifyNoInteractions(values);
        } }";
    let libraries = [
        "org.junit.jupiter:junit-jupiter:5.10.2",
        "org.apache.commons:commons-text:1.9",
        "org.mockito:mockito-core:5.14.2",
    ];
    let copy = maven_project(&libraries, &[("src/test/java/MockTest.java", test)]);

    let report = copy.report(&["snapshot", "upgrade", "org.apache.commons:commons-text:1.9"]);

    assert_eq!((&report["summary"]["tests"], warnings(&report).as_str()), (&json!(1), ""));
    assert!(report["summary"]["interactions"].as_u64().unwrap() >= 3, "{report:#}");
}

#[test]
fn needs_gradle_resolves_a_real_upgrade_with_its_dependencies() {
    let library = "dependencies { implementation('org.apache.commons:commons-text') { version { strictly '1.9' } } }";
    assert_finds_the_fixed_size_list(&TestProject::with(&[
        ("settings.gradle", ""),
        (".gitignore", "build\n.gradle\n"),
        ("build.gradle", &format!("plugins {{ id 'java' }}\n{JUPITER}{library}")),
        TOKENIZER_TEST,
    ]));
}

#[test]
fn needs_jdks_snapshots_find_the_same_changes_on_jdk_8_and_25() {
    for major in [8, 25] {
        upgraded(&client(&format!("jdk = {:?}", jdk_home(major))));
    }
}
