//! A report in each format, against the reviewed files in `golden`. `UPDATE_EXPECT=1` writes them anew.

use expect_test::expect_file;
use serde_json::{Value, json};
use throwline_testkit::TestProject;

/// The stored report with one of its two throws missed.
fn rendered(format: &str) -> String {
    let copy = TestProject::of("fixtures/stored");
    let mut report: Value = serde_json::from_str(&copy.text("report.json")).unwrap();
    let miss = json!({
        "status": "missed", "test": null, "generator": null, "reason_code": "condition_not_met",
        "reason": "calls got into its method, but none met its condition",
    });
    report["throws"][1].as_object_mut().unwrap().extend(miss.as_object().unwrap().clone());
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
