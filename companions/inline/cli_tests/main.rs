//! Inline tests from end to end.

#![cfg(unix)]

use serde_json::Value;
use std::path::PathBuf;
use std::process::Command;
use throwline_testkit::*;

const KINDS: &str = "src/main/java/com/acme/text/Kinds.java";
const EXTRACT: [&str; 6] = ["inline", "extract", "--inputs", "20", "--candidate-timeout", "120"];
const RUN: [&str; 4] = ["inline", "run", "--candidate-timeout", "120"];
const LIBRARY: &str = "package org.inlinetest; public class ITest {
    public static ITest itest() { return null; } public static ITest itest(String name, int line) { return null; }
    public static boolean group() { return true; } public ITest given(Object a, Object b) { return this; }
    public ITest checkEq(Object a, Object b) { return this; }
    public ITest checkTrue(Object a) { return this; } public ITest checkFalse(Object a) { return this; } }";

/// The instructions of the main classes, without their places in the constant pool.
fn instructions(copy: &TestProject) -> Vec<String> {
    let classes =
        std::fs::read_dir(copy.root.join("target/classes/com/acme/text")).unwrap().map(|entry| entry.unwrap().path());
    let classes: std::collections::BTreeSet<PathBuf> = classes.filter(|path| path.is_file()).collect();
    let listing = Ran::of(Command::new("javap").args(["-c", "-p"]).args(classes)).ended(0).stdout;
    listing.split_whitespace().filter(|word| !word.starts_with('#')).map(str::to_owned).collect()
}

#[test]
fn extracted_tests_pass_catch_a_fault_change_no_instruction_and_leave_no_trace() {
    let copy = TestProject::of("fixtures/inline");
    let before = copy.files();

    let report = copy.report(&[&EXTRACT[..], &["--patch", "../tests.patch", "--compare", "12"]].concat());

    assert_eq!(copy.files(), before);
    let (targets, summary) = (report["targets"].as_array().unwrap(), &report["summary"]);
    let mut expected = 0;
    for (file, text) in &before {
        for (line, (_, comment)) in
            (1..).zip(text.lines()).filter_map(|(line, text)| Some((line, text.split_once(" // ")?)))
        {
            let target = targets
                .iter()
                .find(|target| target["file"] == file.to_str().unwrap() && target["line"] == line)
                .unwrap();
            let (status, detail) = comment.split_once(": ").unwrap();
            let said = target[if status == "extracted" { "kinds" } else { "reason" }].to_string();
            assert!(target["status"] == status && said.contains(detail), "{comment}: {target:#}");
            expected += 1;
        }
    }
    assert_eq!(targets.len(), expected);
    let of =
        |start: &str| targets.iter().find(|target| target["statement"].as_str().unwrap().starts_with(start)).unwrap();
    assert_eq!(of("int high")["executed_by"], "generated");
    for target in [of("List<T> kept"), of("state[at]")] {
        assert!(!target["tests"].to_string().contains("inline-values"), "{target}");
    }
    let branches = of("if (matcher.matches")["tests"].to_string();
    assert_eq!(["checkTrue", "checkFalse"].map(|check| branches.contains(check)), [true; 2], "{branches}");
    assert_eq!(of("word = ")["tests"][0], r#"itest().given(word, "cough").checkEq(word, "cou2f");"#);
    assert_eq!(summary["killed"]["kept"], summary["killed"]["candidates"]);
    assert!(
        summary["tests"]["kept"].as_u64().unwrap() * 10 < summary["tests"]["candidates"].as_u64().unwrap(),
        "{summary}"
    );
    let comparison = ["mutants", "both", "only_inline"].map(|name| report["comparison"][name].as_u64().unwrap());
    assert!(matches!(comparison, [12, (1..), (1..)]), "{}", report["comparison"]);

    let plain = instructions(&copy);
    copy.git(&["apply", "../tests.patch"]);
    assert_eq!((copy.maven_test(), instructions(&copy)), (4, plain));
    let with_tests = copy.files();
    assert_eq!(copy.report(&RUN)["summary"]["passed"], summary["tests"]["kept"]);
    let again = copy.report(&[&EXTRACT[..], &["--write"]].concat());
    assert_eq!((&again["summary"]["existing"], copy.files()), (&summary["extracted"], with_tests));

    copy.edit(KINDS, "substring(0, address", "substring(1, address");
    let failed = copy.run(&[&RUN[..], &[KINDS, "--junit-xml", "../inline.xml"]].concat()).ended(1);
    let line = 1 + copy.text(KINDS).lines().position(|line| line.contains("checkEq(host, \"example.org\")")).unwrap();
    assert!(
        failed.stdout.contains(&format!("{KINDS}:{line}: host: expected \"example.org\" but was \"xample.org\"")),
        "{}",
        failed.stdout
    );
    assert!(copy.text("../inline.xml").contains("<failure message=\"host: expected &quot;example.org"));
    copy.edit(KINDS, "substring(1, address", "substring(0, address");

    copy.run(&["inline", "strip", KINDS]).ended(0);
    assert_eq!(copy.text(KINDS), before[std::path::Path::new(KINDS)]);
    copy.run(&RUN).ended(0);
    copy.run(&["inline", "strip"]).ended(0);
    assert_eq!(copy.files(), before);
    assert!(!copy.root.join("src/test/inline-values").exists());
}

#[test]
fn a_unit_test_that_always_ends_its_jvm_kills_no_mutant() {
    let copy = TestProject::of("fixtures/inline");
    let test = r#"package com.acme.text; public class TextTest {
        @org.junit.Test public void asserts() { try { Kinds.host("example.org:80"); } catch (RuntimeException e) { } }
        @org.junit.Test public void ends() { Runtime.getRuntime().halt(1); } }"#;
    copy.write("src/test/java/com/acme/text/TextTest.java", test);

    let report =
        copy.report(&["inline", "extract", KINDS, "--inputs", "0", "--compare", "3", "--candidate-timeout", "120"]);

    let comparison = ["mutants", "both", "only_unit"].map(|name| report["comparison"][name].as_u64().unwrap());
    assert_eq!(comparison, [3, 0, 0], "{report:#}");
}

#[test]
fn written_tests_run_alone_and_each_failure_is_its_own() {
    let source = r#"import static org.inlinetest.ITest.*;
import java.util.*;
import java.util.regex.*;
class A {
    static final int MASK = 1; static int calls; int size; A other;
    static int count() { return ++calls; }
    static int spin() { while (calls >= 0) { } return 0; }
    static int quit() { System.exit(0); return 0; }
    void m(Pattern p, String s, long[] words, int i) {
        Matcher m = p.matcher(s);
        itest().given(p, Pattern.compile("a(b)")).given(s, "ab").checkTrue(m.find()).checkEq(m.group(1), "b");
        long h = words[i] & MASK;
        itest().given(words, new long[2]).given(i, words.length - 1).given(words[1], 7).given(MASK, 3).checkEq(h, 3);
        itest("short", 12).given(words, new long[0]).given(i, 0).checkEq(h, 0);
        itest().given(words, new long[1]).checkEq(h, 0);
        itest().given(words, new long[1]).given(i, "x").checkEq(h, 0);
        this.size = other.size | count();
        itest().given(other, new A()).given(other.size, 2).checkEq(size, 3);
        itest().given(other.size, 4).checkEq(size, 5);
        if (s.isEmpty()) {
            itest().given(s, "").checkTrue(group());
            itest().given(s, "").checkFalse(group());
        }
        List<String> parts = Arrays.asList(s.split(","));
        itest().given(s, "a,b").checkEq(parts, new LinkedList<>(Arrays.asList("a", "c")));
        i = i == 0 ? spin() : quit();
        itest().given(i, 0).checkEq(i, 0);
        itest().given(i, 1).checkEq(i, 0);
    }
}"#;
    let copy =
        TestProject::with(&[("src/main/java/A.java", source), ("src/main/java/org/inlinetest/ITest.java", LIBRARY)]);
    copy.write("throwline.toml", "[[module]]\nsources = ['src/main/java']\ntests = ['src/test/java']");

    let report = copy.run(&["inline", "run", "--format", "json", "--candidate-timeout", "8"]).ended(1).json();

    let expected = [
        (11, ""),
        (13, ""),
        (14, "it threw java.lang.ArrayIndexOutOfBoundsException"),
        (15, "does not give i"),
        (16, "String cannot be converted to int"),
        (18, ""),
        (19, ""),
        (21, ""),
        (22, "group(): expected false but was true"),
        (25, "parts[1]: expected \"c\" but was \"b\""),
        (27, "more than 8 s"),
        (28, "ended the JVM"),
    ];
    assert_eq!(report["summary"]["total"], expected.len());
    for (test, (line, message)) in report["tests"].as_array().unwrap().iter().zip(expected) {
        let said = test["failure"]["message"].as_str().unwrap_or_default();
        assert!(test["line"] == line && said.contains(message) && said.is_empty() == message.is_empty(), "{test:#}");
    }

    for (old, new, error) in [
        ("checkEq(size, 5)", "checkEq(size)", "A.java:19:38: checkEq takes a variable and a value"),
        ("checkEq(size)", "checkEq(size, \"inline-values/gone.json\")", "A.java:19:52: cannot use gone.json"),
    ] {
        copy.edit("src/main/java/A.java", old, new);
        let refused = copy.run(&["inline", "run"]).ended(2);
        assert!(refused.stderr.contains(error), "{}", refused.stderr);
    }
}

#[test]
fn a_project_with_the_published_library_gets_no_file_of_ours() {
    let source = "public class A {\n\tpublic static int low(int n) {\n\t\tint low = n & 7;\n\t\treturn low;\n\t}\n}\n";
    let copy = TestProject::with(&[("app/A.java", source), ("lib/org/inlinetest/ITest.java", LIBRARY)]);
    let module = |name: &str| format!("[[module]]\nname = '{name}'\nsources = ['{name}']\ntests = ['{name}-tests']\n");
    copy.write("throwline.toml", module("lib") + &module("app") + "depends_on = ['lib']");
    let before = copy.files();

    let diff = copy.run(&EXTRACT).ended(0).stdout;

    assert!(
        diff.contains("+import static org.inlinetest.ITest.itest;\n") && diff.matches("diff --git").count() == 1,
        "{diff}"
    );
    assert!(diff.contains(" \t\tint low = n & 7;\n+\t\tif (false) {\n+\t\t\titest().given(n, "), "{diff}");
    assert_eq!(copy.files(), before);
}

#[test]
fn needs_gradle_inline_tests_are_extracted_and_run_in_a_build_that_denies_warnings() {
    let build =
        format!("plugins {{ id 'java' }}\n{JUPITER}compileJava.options.compilerArgs += ['-Xlint:all', '-Werror']");
    let source = "package a;\npublic final class A {\n    static int low(int n) {\n        int low = n & 7;\n        return low;\n    }\n}\n";
    let test = "package a; class ATest { @org.junit.jupiter.api.Test void low() { assert A.low(13) == 5; } }";
    let copy = TestProject::with(&[
        ("settings.gradle", ""),
        ("build.gradle", &build),
        ("src/main/java/a/A.java", source),
        ("src/test/java/a/ATest.java", test),
    ]);

    copy.run(&["inline", "extract", "--inputs", "0", "--write"]).ended(0);

    assert!(copy.text("src/main/java/a/A.java").contains("itest().given(n, 13).checkEq(low, 5);"));
    assert_eq!(copy.report(&RUN)["summary"]["passed"], 1);
}

#[test]
fn needs_jdks_inline_tests_work_on_the_oldest_and_the_newest_jdk() {
    let newest = "record Pair(int a, String b) { }
        public static int modern(Object o, int n) {
            var pair = new Pair(n >> 1, switch (n & 1) { case 0 -> \"even\"; default -> \"odd\"; });
            return pair.a();
        }";
    for (major, more, targets) in [(8, "", 2), (25, newest, 3)] {
        let source = format!(
            "import java.util.regex.*;\npublic class A {{ {more}
            public static String word(String text) {{
                Matcher m = Pattern.compile(\"[a-z]\").matcher(text + \"x\");
                boolean found = m.find();
                String word = m.group();
                return word;
            }} }}"
        );
        let copy = TestProject::with(&[("src/A.java", &source)]);
        copy.write(
            "throwline.toml",
            format!("[[module]]\nsources = ['src']\ntests = ['test']\njdk = {:?}", jdk_home(major)),
        );

        let report = copy.report(&[&EXTRACT[..], &["--write"]].concat());

        assert_eq!(report["summary"]["extracted"], targets, "{report:#}");
        assert_eq!(copy.report(&RUN)["summary"]["passed"], report["summary"]["tests"]["kept"]);
    }
}

#[test]
fn no_inline_test_depends_on_the_date_or_the_machine_or_tries_harm() {
    let copy = TestProject::with(&[(
        "src/main/java/Labels.java",
        r#"public class Labels {
            public static String all(String s) {
                String plain = s.replace("a", "!");
                String zone = s.replace("a", java.util.TimeZone.getDefault().getID());
                String cores = s.replace("a", "" + Runtime.getRuntime().availableProcessors());
                String upper = s.replace("a", "i").toUpperCase();
                String sunday = s.replace("a", "" + (java.time.LocalDate.now().getDayOfWeek().getValue() == 7));
                String cleaned = s.replace("a", Disk.clean());
                return plain + zone + cores + upper + sunday + cleaned;
            }
        }
        class Disk {
            static String clean() {
                try { new java.io.File("notes.txt").delete(); } catch (RuntimeException e) { }
                return "";
            }
        }"#,
    )]);
    copy.write(
        "src/test/java/LabelsTest.java",
        "class LabelsTest { @org.junit.jupiter.api.Test void t() { Labels.all(\"a\"); } }",
    );
    copy.describe_build("");

    let report = copy.report(&["inline", "extract", "--inputs", "0", "--candidate-timeout", "120"]);

    let outcome = |target: &Value| target["reason"].as_str().unwrap_or("extracted").to_owned();
    let outcomes: Vec<String> = report["targets"].as_array().unwrap().iter().map(outcome).collect();
    let elsewhere = "it gives other results on another date or machine";
    assert_eq!(outcomes[..5], ["extracted", elsewhere, elsewhere, elsewhere, elsewhere], "{report:#}");
    assert!(outcomes[5].starts_with("it changes"), "{report:#}");
}
