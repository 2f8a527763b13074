//! What a pull request's job uses.

use super::*;
use serde_json::json;

#[test]
fn since_selects_the_methods_that_a_branch_touches_and_the_gate_judges_only_those() {
    let copy = TestProject::example();
    copy.git(&["init", "--initial-branch=main"]);
    copy.git(&["add", "."]);
    copy.git(&["commit", "-m", "first"]);
    assert_eq!(copy.report(&["scan", "--since", "main", "--fail-under", "100"])["summary"]["total"], 0);
    copy.git(&["checkout", "-b", "work"]);
    copy.edit(ACCOUNT, "amount <= 0", "amount < 1");
    copy.git(&["mv", "src/main/java/com/acme/bank/Money.java", "src/main/java/com/acme/Money.java"]);
    copy.git(&["commit", "-am", "second"]);
    copy.write("src/main/java/New.java", "class New { void f() { throw new Error(); } }");

    let ran = copy.run(&["scan", "--since", "main", "--fail-under", "50", "--format", "json"]).ended(1);

    let methods: Vec<Value> = entries(&ran.json()).iter().map(|entry| entry["method"].clone()).collect();
    assert_eq!(methods, ["New.f()", "com.acme.bank.Account.deposit(long)"]);
    assert!(ran.stderr.contains("0.00% (0 of 2)"), "{}", ran.stderr);
    for reference in ["absent", "--output=x"] {
        assert!(copy.run(&["scan", &format!("--since={reference}")]).ended(2).stderr.contains("cannot compare"));
    }
}

#[test]
fn since_selects_a_throw_that_has_lost_its_test_in_any_way() {
    let throwing = |name: &str| format!("  static void {name}() {{\n    throw new Error();\n  }}\n");
    let methods = ["deleted", "disabled", "bypassed", "kept", "never"].map(throwing).concat();
    let test = |class: &str, call: &str| {
        format!(
            "class {class} {{ @org.junit.jupiter.api.Test void t() {{ try {{ {call}(); }} catch (Error e) {{ }} }} }}"
        )
    };
    let copy = TestProject::with(&[
        ("src/main/java/Old.java", &format!("class Old {{\n{methods}}}\n")),
        ("src/main/java/Caller.java", "class Caller { static void call() { Old.bypassed(); } }"),
        ("src/test/java/DeletedTest.java", &test("DeletedTest", "Old.deleted")),
        ("src/test/java/DisabledTest.java", &test("DisabledTest", "Old.disabled")),
        ("src/test/java/CallerTest.java", &test("CallerTest", "Caller.call")),
        ("src/test/java/KeptTest.java", &test("KeptTest", "Old.kept")),
    ]);
    copy.describe_build("");
    copy.git(&["init", "--initial-branch=main"]);
    copy.git(&["add", "."]);
    copy.git(&["commit", "-m", "first"]);
    copy.git(&["rm", "src/test/java/DeletedTest.java"]);
    copy.edit("src/test/java/DisabledTest.java", "class ", "@org.junit.jupiter.api.Disabled class ");
    copy.edit("src/main/java/Caller.java", "Old.bypassed();", "");
    copy.edit("src/main/java/Old.java", "class Old", "// Every line moves.\nclass Old");

    copy.git(&["mv", "src/main/java/Old.java", "src/main/java/New.java"]);
    for file in ["src/main/java/New.java", "src/test/java/KeptTest.java", "src/test/java/DisabledTest.java"] {
        copy.edit(file, "Old", "New");
    }

    for is_base_run in [true, false] {
        let ran = copy.run(&["scan", "--since", "main", "--fail-under", "1", "--format", "json"]).ended(1);

        let methods: Vec<Value> = entries(&ran.json()).iter().map(|entry| entry["method"].clone()).collect();
        assert_eq!(methods, ["New.deleted()", "New.disabled()", "New.bypassed()"]);
        assert_eq!(ran.stderr.contains("tests of the base commit"), is_base_run, "{}", ran.stderr);
    }
}

/// A class with an old throw in one method, and room for a new one in another.
fn class(name: &str, new_statement: &str) -> String {
    format!(
        "class {name} {{\n  void old() {{\n    throw new Error();\n  }}\n  void fresh() {{\n    {new_statement}\n  }}\n}}\n"
    )
}

#[test]
fn since_sees_changes_beside_the_project_behind_links_in_submodules_and_moves_into_the_main_sources() {
    let files =
        ["beside/Beside", "real/Linked", "later/Relinked", "app/vendor/Vendor", "app/main/Mac", "app/main/Moved"];
    let (top, outside) =
        (TestProject::empty("repository"), TestProject::with(&[("Outside.java", &class("Outside", ""))]));
    let write = |file: &str, new_statement: &str| {
        let text = class(file.rsplit('/').next().unwrap(), new_statement);
        top.write(format!("{file}.java"), if file.ends_with("Mac") { text.replace('\n', "\r") } else { text });
    };
    for file in files.into_iter().chain(["app/test/Helper"]) {
        write(file, "");
    }
    let roots = format!("['main', '../beside', 'linked', 'relinked', 'vendor', {:?}]", outside.root);
    top.write("app/throwline.toml", format!("[[module]]\nsources = {roots}\ntests = ['test']"));
    top.write("app/test/.keep", "");
    let link = |target: &str, name: &str| std::os::unix::fs::symlink(target, top.root.join(name)).unwrap();
    link("../real", "app/linked");
    for repository in ["app/vendor", "."] {
        top.git(&["-C", repository, "init", "--initial-branch=main"]);
        top.git(&["-C", repository, "add", "."]);
        top.git(&["-C", repository, "commit", "-m", "first"]);
    }
    for file in ["beside/Beside", "real/Linked", "app/vendor/Vendor", "app/main/Mac"] {
        write(file, "throw new Error();");
    }
    link("../later", "app/relinked");
    // These bring nothing into the project.
    link("vendor", "app/alias");
    link("..", "app/up");
    link("beside", "shortcut");
    top.git(&["mv", "app/test/Helper.java", "app/main"]);
    top.git(&["mv", "app/main/Moved.java", "beside"]);
    let selected = || {
        let mut scan = top.command(&["scan", "--since", "main", "--fail-under", "80", "--format", "json"]);
        let report = Ran::of(scan.current_dir(top.root.join("app"))).ended(1).json();
        let mut methods: Vec<String> = entries(&report).iter().map(|entry| entry["method"].to_string()).collect();
        methods.sort();
        methods.join(" ").replace(['"', '(', ')'], "")
    };
    let expected = "Beside.fresh Helper.old Linked.fresh Mac.fresh Mac.old Outside.old Relinked.old Vendor.fresh";

    assert_eq!(selected(), expected);
    let sarif = Ran::of(top.command(&["scan", "--format", "sarif"]).current_dir(top.root.join("app"))).ended(0).stdout;
    assert!(sarif.contains(r#""uri": "beside/Beside.java""#), "{sarif}");

    top.git(&["checkout", "-b", "work"]);
    for repository in ["app/vendor", "."] {
        top.git(&["-C", repository, "add", "--all", "--", ".", ":!.throwline"]);
        top.git(&["-C", repository, "commit", "-m", "second"]);
    }
    assert_eq!(selected(), expected);
}

#[test]
fn ignored_and_unreachable_throws_cannot_fail_the_gate_and_an_unused_ignore_is_named() {
    let source = "class Door {
        static void open(int n, String key) {
            if (n == 1) throw new Error();
            if (n == 2) throw new Error(); // throwline:ignore only on Windows
            if (n > 5 && n < 3) throw new Error();
            java.util.Objects.requireNonNull(key); // throwline:ignore for --preconditions
            // throwline:ignore its throw has gone
            System.out.println(key);
        }
    }";
    let test =
        "class DoorTest { @org.junit.jupiter.api.Test void t() { try { Door.open(1, null); } catch (Error e) { } } }";
    let copy = TestProject::with(&[("src/main/java/Door.java", source), ("src/test/java/DoorTest.java", test)]);
    copy.describe_build("[[ignore]]\npath = '**/Gone.java'\nreason = 'old'");

    let report = copy.report(&["scan", "--fail-under", "100"]);

    assert_statuses(&report, &["covered", "ignored", "unreachable"]);
    assert_eq!((&report["summary"]["total"], &report["gated"]), (&3.into(), &json!({"total": 1, "fired": 1})));
    let warnings = warnings(&report);
    assert!(warnings.contains("Door.java:7: throwline:ignore is on no throw"), "{warnings}");
    assert!(warnings.contains("\"**/Gone.java\" matches no throw"), "{warnings}");
    assert_eq!(report["warnings"].as_array().unwrap().len(), 2, "{warnings}");
    let sarif = copy.run(&["scan", "--format", "sarif"]).ended(0).json();
    let rules: Vec<&Value> = sarif["runs"][0]["results"].as_array().unwrap().iter().map(|one| &one["ruleId"]).collect();
    assert_eq!(rules, ["unreachable-throw"]);

    copy.edit("src/main/java/Door.java", "n > 5 && n < 3", "n > 5");
    let text = copy.run(&["scan", "--fail-under", "100"]).ended(1).stdout;
    let first =
        "uncovered  src/main/java/Door.java:5  Error\n    in Door.open(int,java.lang.String)\n    when: n > 5\n";
    assert!(text.starts_with(first), "{text}");
    assert!(text.contains("ThrowCov: 1 of 3") && text.contains("--fail-under counts: 1 of 2"), "{text}");
}

#[test]
fn ignores_need_a_reason_and_stay_in_the_total() {
    let copy = TestProject::example();
    copy.describe_build("[[ignore]]\npath = '**/Money.java'\nreason = 'going away'");
    copy.write(
        "src/main/java/A.java",
        "class A { static void f(int n) {
            // throwline:ignore only on Windows
            if (n == 1) throw new Error();
            if (n == 2) throw new Error(); // throwline:ignore: too slow
            if (n == 3) throw new Error(\"// throwline:ignore a text\");
            if (n == 4) throw new Error(); /* throwline:ignore */
        } }",
    );

    let report = copy.sweep(&["src/main/java/A.java", "src/main/java/com/acme/bank/Money.java"]);

    assert_statuses(&report, &["ignored", "ignored", "generated", "generated", "ignored", "ignored"]);
    assert_eq!(
        [0, 1, 4].map(|at| entries(&report)[at]["reason"].clone()),
        ["only on Windows", "too slow", "going away"]
    );
    assert!(warnings(&report).contains("A.java:6: throwline:ignore has no effect without a reason"));
}

#[test]
fn settings_apply_flags_overrule_them_and_unknown_ones_are_refused_by_name() {
    let copy = TestProject::example();
    let module = copy.text("throwline.toml");
    let with = |setting: &str, arguments: &[&str]| {
        copy.write("throwline.toml", format!("{setting}\n{module}"));
        copy.run(&[&["scan"], arguments].concat())
    };
    with("fail_under = 15", &[]).ended(1);
    with("fail_under = 15", &["--fail-under", "14.2"]).ended(0);
    for (setting, problem) in
        [("fail_undr = 1", "`fail_undr`"), ("samples = 0", "samples is 0"), ("generators = ['x']", "`x`")]
    {
        assert!(with(setting, &[]).ended(2).stderr.contains(problem), "{setting}");
    }
}

#[test]
fn a_patch_applies_from_the_top_of_the_repository_and_gives_what_write_does() {
    let copy = TestProject::example();
    copy.git(&["init", ".."]);
    let before = copy.files();

    copy.sweep(&["--patch", "../tests.patch"]);

    assert_eq!(copy.files(), before);
    copy.git(&["-C", "..", "apply", "tests.patch"]);
    assert_eq!(copy.files(), SWEPT_EXAMPLE.1);
}

#[test]
fn sarif_and_html_keep_source_text_as_text() {
    let copy = TestProject::example();
    let hostile = "</pre><script>alert(1)</script>{0}";
    let source = format!("class A {{ static void f(String s) {{ if (s.equals(\"{hostile}\")) throw new Error(); }} }}");
    copy.write("src/main/java/a b/A.java", source);

    let sarif = copy.run(&["scan", "--format", "sarif"]).ended(0).json();
    let page = copy.run(&[&SWEEP[..], &["--format", "html"]].concat()).ended(0).stdout;

    let results = sarif["runs"][0]["results"].as_array().unwrap();
    assert_eq!((&sarif["version"], results.len()), (&"2.1.0".into(), 7));
    assert_eq!(results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "src/main/java/a%20b/A.java");
    assert!(results[0]["message"]["text"].as_str().unwrap().contains("</script>{{0}}"), "{}", results[0]);
    assert!(!page.contains("<script") && page.matches("&lt;script&gt;alert(1)").count() == 3, "{page}");
    assert!(page.contains("com.acme.bank: 100.0%") && !page.contains("src=") && !page.contains("http:"), "{page}");
}

#[test]
fn doctor_names_what_it_found_and_what_is_broken() {
    let copy = TestProject::example();
    assert!(copy.run(&["doctor"]).ended(0).stdout.contains("UTF-8, JUnit Jupiter"));
    let broken = Ran::of(copy.command(&["doctor", "--format", "json"]).env("THROWLINE_Z3", "/absent")).ended(3).json();
    assert_eq!((&broken["checks"][1]["name"], &broken["checks"][1]["status"]), (&"z3".into(), &"error".into()));
}

#[test]
fn bash_completes_an_option() {
    let copy = TestProject::with(&[]);
    copy.write("script", copy.run(&["completions", "bash"]).ended(0).stdout);
    let complete = "source ./script; COMP_WORDS=(throwline sweep --sh); COMP_CWORD=2; _throwline throwline --sh sweep; echo $COMPREPLY";
    assert_eq!(Ran::of(Command::new("bash").args(["-c", complete]).current_dir(&copy.root)).stdout, "--shard\n");
}
