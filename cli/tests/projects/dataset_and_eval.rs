//! `dataset` and `eval`.

use super::*;
use serde_json::json;
use throwline_testkit::mock_server::{self, Requests, choices};

/// One gets to a throw in two ways, and the other swallows the throw that it fires.
const MORE_EBTS: &str = r#"class AccountTest {
    @Test
    void nothingGoesInOrOutOnceClosed() {
        Account account = new Account("shut");
        account.close();
        assertThrows(IllegalStateException.class, () -> account.deposit(71));
        try {
            account.withdraw(72);
            org.junit.jupiter.api.Assertions.fail();
        } catch (Exception expected) {
        }
    }

    @Test
    void expectsAnotherException() {
        try {
            Money.parse("");
        } catch (IllegalArgumentException ignored) {
        }
        assertThrows(NullPointerException.class, () -> Money.parse(null));
    }
"#;

fn bank() -> TestProject {
    let copy = TestProject::example();
    copy.edit(ACCOUNT_TEST, "class AccountTest {", MORE_EBTS);
    copy
}

fn rows(copy: &TestProject) -> Vec<Value> {
    copy.text("rows.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn text<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap()
}

#[test]
fn each_case_of_an_ebt_becomes_a_row_with_the_prompt_that_generate_sends() {
    let (copy, broken) = (bank(), TestProject::empty("broken"));
    broken.write("throwline.toml", "[[module]]\nname = 'app'\nsources = ['src']");
    broken.write("src/A.java", "class A {");
    copy.write("LICENSE", "Apache License, Version 2.0");
    copy.git(&["init"]);
    copy.git(&["commit", "--allow-empty", "-m", "first"]);
    let summary =
        copy.report(&["dataset", broken.root.to_str().unwrap(), ".", "--out", "rows.jsonl", "--model", SMALL_MODEL]);
    assert_eq!(
        (&summary["skipped"][0]["name"], &summary["projects"][0]["unusable_tests"]),
        (&json!("broken"), &json!(1))
    );

    let rows = rows(&copy);
    let found: Vec<_> =
        rows.iter().map(|row| (text(row, "throw").rsplit(':').next().unwrap(), row["named"] == true)).collect();
    assert_eq!(found, [("35", false), ("35", true), ("50", false), ("50", true), ("50", false), ("50", true)]);
    assert!(rows.iter().all(|row| row["licence"] == "Apache-2.0"
        && row["origin"] == "developer"
        && text(row, "revision").len() >= 40));
    assert!(
        text(&rows[2], "instruction").contains("calls deposit")
            && text(&rows[4], "instruction").contains("calls withdraw")
    );
    assert!(text(&rows[1], "instruction").ends_with("Name it anAccountWithMoneyCannotBeClosed."));
    assert_eq!(
        rows[5]["output"],
        "```java\n@Test\nvoid nothingGoesInOrOutOnceClosed() throws Exception {\n    assertThrows(IllegalStateException.class, () -> {\n        \
         // needed: account.closed\n        Account account = new Account(\"shut\");\n        account.close();\n        \
         long amount = 72;\n        account.withdraw(amount);\n    });\n}\n```"
    );
    assert!(rows.iter().all(|row| !text(row, "instruction").contains("shut")));

    let explained = copy.report(&["explain", &format!("{ACCOUNT}:35"), "--from-scratch", "--model", SMALL_MODEL]);
    let (question, opening) = text(&entries(&explained)[0], "prompt").rsplit_once("assistant\n").unwrap();
    assert!(question.contains(text(&rows[0], "instruction")) && text(&rows[0], "output").starts_with(opening));
}

#[test]
fn synthesis_adds_generated_tests_and_repairs_of_real_failures() {
    let copy = TestProject::example();
    let options = [
        "--synthesize",
        "--names",
        "without",
        "--mutants",
        "100",
        "--candidate-timeout",
        "120",
        "--model",
        SMALL_MODEL,
    ];
    copy.run(&[&["dataset", ".", "--out", "rows.jsonl"][..], &options].concat()).ended(0);
    let (repairs, firsts): (Vec<Value>, Vec<Value>) = rows(&copy).into_iter().partition(|row| row["repair"] == true);
    assert_eq!(firsts.iter().filter(|row| row["origin"] == "generated").count(), 7, "{firsts:#?}");
    assert!(!repairs.is_empty() && repairs.iter().all(|row| text(row, "instruction").contains("This attempt ")));
    assert!(text(&repairs[0], "instruction").contains("This attempt did not reach the throw"), "{repairs:#?}");
}

/// Knows how to close an account that holds money. Of any other throw it writes a test that fails.
fn model() -> (String, Requests) {
    mock_server::serve(json!([{"id": "coder"}]), |body| {
        let test = |expected: &str| {
            format!(
                "```java\n@Test void t() {{ Account a = new Account(\"a\"); a.deposit(1); assertThrows({expected}.class, () -> a.close()); }}\n```"
            )
        };
        let is_first = body["temperature"].as_f64().unwrap() < 0.5;
        choices([match text(&body["messages"][1], "content") {
            prompt if prompt.contains("calls close") => {
                test(if is_first { "RuntimeException" } else { "IllegalStateException" })
            }
            _ if is_first => "No idea.".into(),
            _ => "@Test void t() { new Account(\"b\").owner(); }".into(),
        }])
    })
}

fn counts(scores: &Value) -> [(f64, u64); 4] {
    ["compilable", "matched_exception", "runnable", "throw_cov"].map(|metric| {
        let count = scores[metric]["count"].as_u64().unwrap();
        ((scores[metric]["value"].as_f64().unwrap() * count as f64).round(), count)
    })
}

#[test]
fn a_model_is_scored_on_prompts_without_the_reference_and_a_run_resumes() {
    let (copy, out, (url, requests)) = (bank(), tempfile::tempdir().unwrap(), model());
    let folder = |name: &str| out.path().join(name).to_str().unwrap().to_owned();
    let eval = |name: &str, more: &[&str]| {
        let usual =
            ["eval", ".", "--setting", "developer", "--samples", "2", "--candidate-timeout", "120", "--model", &url];
        requests.lock().unwrap().clear();
        let scores = copy.report(&[&usual[..], &["--out", &folder(name)], more].concat());
        let prompts: Vec<String> =
            requests.lock().unwrap().iter().map(|(_, body)| text(&body["messages"][1], "content").into()).collect();
        (scores["runs"][0]["pooled"].clone(), prompts)
    };
    let (scores, prompts) = eval("full", &[]);
    assert_eq!(counts(&scores["first"]), [(1.0, 3), (0.0, 1), (0.0, 3), (0.0, 3)]);
    assert_eq!(counts(&scores["best"]), [(3.0, 3), (1.0, 3), (1.0, 3), (1.0, 3)]);
    assert!(scores["best"]["code_bleu"]["value"].as_f64() > scores["first"]["code_bleu"]["value"].as_f64());
    assert!(prompts.iter().all(|prompt| !prompt.contains("shut")));
    let parts = ["It gets to the throw through", "when: ", "A passing test", "Name it", "It declares", "needed: "];
    assert!(parts.iter().all(|part| prompts[2].contains(part)), "{}", prompts[2]);
    let (_, prompts) = eval("bare", &["--without", "trace,guard,non-ebts,name,inputs"]);
    assert!(prompts.len() == 6 && parts.iter().all(|part| !prompts.concat().contains(part)));

    // As a kill before the last problem leaves it.
    let file = out.path().join("full/results.json");
    let mut results: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    results["projects"][0]["finished"] = json!(false);
    results["projects"][0]["problems"].as_array_mut().unwrap().pop();
    std::fs::write(&file, results.to_string()).unwrap();
    let (resumed, prompts) = eval("full", &[]);
    assert_eq!((resumed, prompts.len()), (scores, 2));

    let table = copy.run(&["eval", "--compare", &folder("full"), &folder("bare")]).ended(0).stdout;
    assert!(table.contains("| my project | 1 of 3, 33.3% | 1 of 3, 33.3% |"), "{table}");
}

#[test]
fn a_real_model_a_sweep_and_existing_tests_are_scored_on_the_same_throws() {
    let (copy, out) = (bank(), tempfile::tempdir().unwrap());
    let folder = |name: &str| out.path().join(name).to_str().unwrap().to_owned();
    let eval = |name: &str, more: &[&str]| copy.run(&[&["eval", ".", "--out", &folder(name)], more].concat());
    eval("model", &["--samples", "2", "--model", SMALL_MODEL, "--reply-tokens", "48"]).ended(0);
    eval("tests", &["--tests", "Acc*Test"]).ended(0);
    let table = eval("sweep", &[&["--setting"][..], &SWEEP].concat()).ended(0).stdout;
    assert!(table.contains("| **Pooled** |  | 7 | 0 | 7 of 7, 100.0% | 6 of 6, 100.0% |"), "{table}");
    assert_eq!(table, std::fs::read_to_string(out.path().join("sweep/scores.md")).unwrap());
    assert!(eval("none", &["--tests", "*_ESTest"]).ended(2).stderr.contains("no test class that --tests matches"));

    let scores = copy.report(&["eval", "--compare", &folder("tests"), &folder("sweep"), &folder("model")]);
    let share =
        |run: usize, of: &str, metric: &str| 7.0 * scores["runs"][run][of]["best"][metric]["value"].as_f64().unwrap();
    assert_eq!([share(0, "pooled", "throw_cov"), share(1, "difference", "throw_cov")].map(f64::round), [2.0, 5.0]);
    assert!(share(2, "pooled", "compilable") > 0.0, "{scores:#}");
}

#[test]
fn bad_options_are_refused_before_any_work() {
    let copy = TestProject::with(&[("a/x", ""), ("b/a/x", "")]);
    for (arguments, why) in [
        (&["dataset", "missing", "--out", "f"][..], "missing is no folder"),
        (&["dataset", "a", "b/a", "--out", "f"], "two of the projects are called a"),
        (&["dataset", "a", "--out", "b"], "--out cannot write to b"),
        (&["eval", "a", "--out", "o", "--without", "name"], "--setting developer"),
        (&["eval", "a", "--out", "o", "--setting", "sweep", "--without", "guard"], "--setting machine"),
        (&["eval", "a", "--out", "o", "--tests", "[a"], "--tests: "),
        (&["eval", "a", "--out", "a/x", "--tests", "*"], "--out cannot write to a/x"),
        (&["eval", "--compare", "a"], "eval --out"),
    ] {
        let ran = copy.run(arguments).ended(2);
        assert!(ran.stderr.contains(why), "{}", ran.stderr);
    }
}
