//! A second run does only what an edit calls for, and says what a first run would.

use super::*;

const MONEY_TEST: &str = "package com.acme.bank;
    class MoneyTest { @org.junit.jupiter.api.Test void tries() throws Exception {
        try { Money.parse(java.nio.file.Files.readString(java.nio.file.Path.of(\"data/amount\"))); }
        catch (RuntimeException e) { }
    } }";

#[test]
fn only_the_tests_that_an_edit_can_affect_run_again() {
    let copy = TestProject::example();
    copy.write("src/test/java/com/acme/bank/MoneyTest.java", MONEY_TEST);
    copy.write("data/amount", "1.00");
    let scan = |expected: &str| {
        let ran = copy.run(&["scan", "--format", "json"]).ended(0);
        assert!(ran.stderr.contains(expected) && (ran.stderr.is_empty() == expected.is_empty()), "{}", ran.stderr);
        ran.json()
    };
    let first = scan("Running the tests of app\n");
    copy.write("report.json", first.to_string());
    assert_eq!(scan(""), first);

    // A method and a throw ahead of all others give every one of them another id.
    copy.edit(ACCOUNT, "public class Account {", "public class Account {\n static void first() { throw new Error(); }");
    let edited = scan("Running the tests of app: 1 of 2 classes");
    assert_eq!(edited, copy.report(&["scan", "--no-cache"]));

    copy.edit(
        MONEY,
        "parse(String text) {",
        "parse(String text) {\n if (text.length() == 4) throw new RuntimeException();",
    );
    assert_eq!(scan("1 of 2 classes")["summary"]["covered"], edited["summary"]["covered"].as_u64().unwrap() + 1);

    copy.write("data/amount", "1.000");
    let with_other_data = scan("Running the tests of app\n");
    std::fs::remove_dir_all(copy.root.join(".throwline/build")).unwrap();
    assert_eq!(scan("Compiling"), with_other_data);
    for file in throwline_host::content::files_under([&copy.root.join(".throwline/cache")]) {
        std::fs::write(&file, &std::fs::read(&file).unwrap()[..110]).unwrap();
    }
    assert_eq!(scan("Running the tests of app\n"), with_other_data);
}

const LIMITS: &str = "src/main/java/Limits.java";
const LIMITS_TEXT: &str = "public class Limits {
    public static final int MOST = 5;
    static final int LEAST = least();
    private static int least() { return 0; }
    public static void low(int n) {
        if (n < LEAST) throw new IllegalArgumentException(\"low\");
    }
    public static void high(int n) {
        above(n);
    }
    private static void above(int n) {
        if (n > 10) throw new IllegalArgumentException(\"high\");
    }
}";

fn trying(class: &str, call: &str) -> String {
    format!(
        "class {class} {{ @org.junit.jupiter.api.Test void t() {{ try {{ {call}; }} catch (RuntimeException e) {{ }} }} }}"
    )
}

/// The report after a small edit is that of a fresh run. Gives the progress that was shown.
fn rescan(copy: &TestProject) -> (String, Value) {
    let ran = copy.run(&["scan", "--format", "json"]).ended(0);
    let report = ran.json();
    assert_eq!(report, copy.report(&["scan", "--no-cache"]));
    (ran.stderr, report)
}

#[test]
fn an_edit_in_a_method_needs_no_build_and_only_the_tests_that_entered_it() {
    let copy = TestProject::with(&[
        (LIMITS, LIMITS_TEXT),
        ("src/test/java/HighTest.java", &trying("HighTest", "Limits.high(Limits.MOST)")),
        ("src/test/java/LowTest.java", &trying("LowTest", "Limits.low(1)")),
    ]);
    copy.describe_build("");
    assert_statuses(&copy.report(&["scan"]), &["uncovered", "uncovered"]);
    let after = |file: &str, old: &str, new: &str, is_built: bool, tests: &str, statuses: [&str; 2]| {
        copy.edit(file, old, new);
        let (shown, report) = rescan(&copy);
        assert_eq!((shown.contains("Compiling with javac"), shown.contains(tests)), (is_built, true), "{new}: {shown}");
        assert_statuses(&report, &statuses);
    };
    let (one, both) = ("app: 1 of 2 classes", "tests of app\n");

    // The lines of the other test's stack move.
    after(LIMITS, "if (n < LEAST)", "\n\nif (n <= LEAST)", false, one, ["uncovered", "uncovered"]);
    // HighTest runs the initialiser, and LowTest sees its result.
    after(LIMITS, "return 0", "return 1", false, both, ["covered", "uncovered"]);
    // A test has this constant in its own class file.
    after(LIMITS, "MOST = 5", "MOST = 11", true, both, ["covered", "covered"]);
    after(
        "src/test/java/LowTest.java",
        "t() { try { Limits.low(1)",
        "u() { try { Limits.low(2)",
        false,
        one,
        ["uncovered", "covered"],
    );

    copy.edit(LIMITS, "above(n);", "missing(n);");
    assert!(copy.run(&["scan"]).ended(3).stderr.contains("Limits.java:11: error"));
}

#[test]
fn a_trace_that_is_taken_over_has_todays_lines() {
    let copy = TestProject::with(&[
        (LIMITS, LIMITS_TEXT),
        ("src/test/java/HighTest.java", &trying("HighTest", "Limits.high(1)")),
    ]);
    copy.describe_build("");
    copy.report(&["scan"]);
    copy.write(LIMITS, format!("// Two\n// lines.\n{LIMITS_TEXT}"));
    let explain = ["explain", "src/main/java/Limits.java:14", "--format", "json", "--model", SMALL_MODEL];

    let ran = copy.run(&explain).ended(0);

    assert!(!ran.stderr.contains("Running the tests"), "{}", ran.stderr);
    assert_eq!(entries(&ran.json())[0]["trace"][0]["line"], 11);
}

#[test]
fn maven_is_spared_only_where_javac_makes_the_same_classes() {
    let test = trying("GuardTest", "new Guard().check(8)");
    let copy = maven_project(&["org.junit.jupiter:junit-jupiter:5.10.2"], &[("src/test/java/GuardTest.java", &test)]);
    let edit = |old: &str, new: &str| {
        copy.report(&["scan"]);
        let built = std::fs::read(copy.root.join("target/classes/Guard.class")).unwrap();
        copy.edit(GUARD.0, old, new);
        let ran = copy.run(&["scan", "--format", "json"]).ended(0);
        let is_untouched = built == std::fs::read(copy.root.join("target/classes/Guard.class")).unwrap();
        assert_eq!(is_untouched, !ran.stderr.contains("Compiling with Maven"));
        (is_untouched, statuses(&ran.json())[1].to_owned())
    };
    assert_eq!(edit("n == 7", "n == 8"), (true, "covered".into()));
    copy.edit(
        "pom.xml",
        "<properties>",
        "<properties><maven.compiler.debuglevel>lines,source</maven.compiler.debuglevel>",
    );
    assert_eq!(edit("n == 8", "n == 9"), (false, "uncovered".into()));
}

#[test]
fn any_number_of_jobs_finds_the_tests() {
    let copy = TestProject::example();
    let (one, many) = (copy.sweep(&["--jobs", "1"]), copy.sweep(&["--jobs", "5"]));
    assert!(statuses(&one).contains(&"generated"));
    assert_eq!(statuses(&one), statuses(&many));
}

#[test]
fn a_test_that_starts_a_process_is_not_taken_from_the_cache() {
    let copy = TestProject::example();
    let amount = copy.root.with_file_name("amount");
    let read = format!("new String(new ProcessBuilder(\"cat\", {amount:?}).start().getInputStream().readAllBytes())");
    let test = MONEY_TEST.replace("java.nio.file.Files.readString(java.nio.file.Path.of(\"data/amount\"))", &read);
    copy.write("src/test/java/com/acme/bank/MoneyTest.java", test);

    std::fs::write(&amount, "1.00").unwrap();
    let before = copy.report(&["scan"]);
    std::fs::write(&amount, "").unwrap();
    let after = copy.report(&["scan"]);

    assert_eq!(after["summary"]["covered"].as_u64(), before["summary"]["covered"].as_u64().map(|count| count + 1));
}

#[test]
fn a_parent_pom_that_is_installed_anew_is_noticed() {
    let group = std::env::home_dir().unwrap().join(".m2/repository/throwline/tests/parent");
    std::fs::create_dir_all(&group).unwrap();
    let folder = tempfile::Builder::new().prefix("v").suffix("-SNAPSHOT").tempdir_in(group).unwrap();
    let version = folder.path().file_name().unwrap().to_str().unwrap();
    let coordinates =
        format!("<groupId>throwline.tests</groupId><artifactId>parent</artifactId><version>{version}</version>");
    let install = |properties: &str| {
        let pom = format!(
            "<project><modelVersion>4.0.0</modelVersion>{coordinates}<packaging>pom</packaging>
            <properties>{properties}</properties></project>"
        );
        std::fs::write(folder.path().join(format!("parent-{version}.pom")), pom).unwrap();
    };
    let copy = TestProject::of("example");
    copy.edit("pom.xml", "</modelVersion>", &format!("</modelVersion><parent>{coordinates}<relativePath/></parent>"));
    copy.write("src/test/java/com/acme/bank/MoneyTest.java", MONEY_TEST);
    copy.write("data/amount", "1.00");

    install("");
    let before = copy.report(&["scan"]);
    install("<test>MoneyTest</test>");
    let after = copy.report(&["scan"]);

    assert_ne!(after["summary"], before["summary"]);
    assert_eq!(after, copy.report(&["scan", "--no-cache"]));
}

#[test]
fn a_file_elsewhere_that_the_build_reads_is_noticed() {
    let copy = TestProject::of("example");
    let elsewhere = copy.root.with_file_name("elsewhere.properties");
    // Only Maven can work out which file this is.
    let (folder, name) = (elsewhere.parent().unwrap().display(), "elsewhere.${kind}");
    let filtering = format!(
        "<build><filters><filter>{folder}/{name}</filter></filters>
        <testResources><testResource><directory>data</directory><filtering>true</filtering></testResource></testResources>"
    );
    copy.edit("pom.xml", "<build>", &filtering);
    copy.edit("pom.xml", "<properties>", "<properties><kind>properties</kind>");
    copy.write("data/amount", "${amount}");
    let read = "new String(getClass().getResourceAsStream(\"/amount\").readAllBytes())";
    let test = MONEY_TEST.replace("java.nio.file.Files.readString(java.nio.file.Path.of(\"data/amount\"))", read);
    copy.write("src/test/java/com/acme/bank/MoneyTest.java", test);

    std::fs::write(&elsewhere, "amount=1.00").unwrap();
    let before = copy.report(&["scan"]);
    assert_eq!(copy.run(&["scan", "--format", "json"]).ended(0).stderr, "");
    std::fs::write(&elsewhere, "amount=").unwrap();
    let after = copy.report(&["scan"]);

    assert_eq!(after["summary"]["covered"].as_u64(), before["summary"]["covered"].as_u64().map(|count| count + 1));
}
