//! Reads the JSON of a report.

use serde_json::Value;

pub fn entries(report: &Value) -> &[Value] {
    report["throws"].as_array().unwrap()
}

pub fn statuses(report: &Value) -> Vec<&str> {
    entries(report).iter().map(|entry| entry["status"].as_str().unwrap()).collect()
}

#[track_caller]
pub fn assert_statuses(report: &Value, expected: &[&str]) {
    assert_eq!(statuses(report), expected, "{report:#}");
}

pub fn warnings(report: &Value) -> String {
    report["warnings"].as_array().unwrap().iter().map(|warning| format!("{}\n", warning.as_str().unwrap())).collect()
}
