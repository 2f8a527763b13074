//! A report in each format, against the reviewed files in `golden`. `UPDATE_EXPECT=1` writes them anew.

use expect_test::expect_file;
use serde_json::{Value, json};
use throwline_testkit::TestProject;

fn rendered(format: &str) -> String {
    let reason = "calls got into its method, but none met its condition";
    rendered_with(format, &json!({"reason_code": "condition_not_met", "reason": reason}))
}

/// The stored report with one of its two throws missed, for the reason in `miss`.
fn rendered_with(format: &str, miss: &Value) -> String {
    let copy = TestProject::of("fixtures/stored");
    let mut report: Value = serde_json::from_str(&copy.text("report.json")).unwrap();
    for fields in [&json!({"status": "missed", "test": null, "generator": null}), miss] {
        report["throws"][1].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    }
    copy.write("report.json", report.to_string());
    let printed = copy.run(&["merge", "report.json", "--format", format]).ended(0).stdout;
    printed.replace(env!("CARGO_PKG_VERSION"), "VERSION")
}

#[test]
fn text() {
    expect_file!["golden/report.txt"].assert_eq(&rendered("text"));
}

#[test]
fn json() {
    expect_file!["golden/report.json"].assert_eq(&rendered("json"));
}

#[test]
fn sarif() {
    expect_file!["golden/report.sarif"].assert_eq(&rendered("sarif"));
}

#[test]
fn the_summary_counts_defensive_throws() {
    let miss = json!({"reason_code": "defensive", "reason": "it is defensive: every JVM has the charset UTF-8"});
    let text = rendered_with("text", &miss);
    assert!(text.contains("Throws: 1 generated, 1 missed (1 defensive)\n"), "{text}");
}
