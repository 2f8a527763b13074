//! The report as SARIF 2.1.0: one result for each throw that no test in the project fires.

use super::status_word;
use serde_json::{Value, json};
use std::collections::HashMap;
use throwline_analysis::traces::simple_name;
use throwline_core::report::{Entry, Report, Status};
use throwline_host::cache::key;
use throwline_host::files::percent_encoded;
use throwline_host::git::RepositoryPaths;

/// Each rule's id, level and description.
const RULES: [(&str, &str, &str); 3] = [
    ("untested-throw", "warning", "No test fires this throw."),
    ("unreachable-throw", "note", "This throw is proved never to fire."),
    ("unmeasured-throw", "note", "It is not known whether a test fires this throw."),
];

pub fn log(report: &Report, paths: &RepositoryPaths) -> Value {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let results = report.entries().filter_map(|entry| {
        // It outlasts a move to another line.
        let identity = key([entry.file.as_str(), &entry.method, &entry.exception]);
        let count = seen.entry(identity.clone()).and_modify(|count| *count += 1).or_insert(1);
        result(entry, paths, format!("{identity}:{count}"))
    });
    let rules = RULES.map(|(id, level, text)| (id.to_owned(), level, text.to_owned()));
    document(&rules, results.collect(), &report.warnings, json!({"summary": report.summary, "partial": report.partial}))
}

/// Each rule has an id, a level and a description.
pub fn document(
    rules: &[(String, &str, String)],
    results: Vec<Value>,
    warnings: &[String],
    properties: Value,
) -> Value {
    let rules: Vec<Value> = rules.iter().map(|(id, level, text)| json!({"id": id, "shortDescription": {"text": text}, "defaultConfiguration": {"level": level}})).collect();
    let notifications = warnings.iter().map(|warning| json!({"level": "warning", "message": message(warning)}));
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "throwline", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": notifications.collect::<Vec<_>>()}],
            "results": results,
            "properties": properties,
        }],
    })
}

fn result(entry: &Entry, paths: &RepositoryPaths, fingerprint: String) -> Option<Value> {
    let (exception, reason) = (simple_name(&entry.exception), entry.reason.as_deref().unwrap_or_default());
    let untested = match entry.guard.as_str() {
        "true" => format!("No test fires this {exception}."),
        guard => format!("No test fires this {exception}. It needs: {guard}"),
    };
    let (rule, text) = match (entry.status, &entry.test) {
        // GitHub shows a suppressed result as an open alert.
        (Status::Covered | Status::Ignored, _) => return None,
        (_, Some(test)) if test.written => return None,
        (_, Some(test)) => {
            (0, format!("{untested}\nthrowline has a verified test for it: {}#{}.", test.class, test.name))
        }
        (Status::Unreachable, _) => (1, format!("This {exception} never fires: {reason}.")),
        (Status::Unmeasured, _) => (2, format!("This {exception} could not be measured: {reason}.")),
        _ if entry.is_defensive() => (0, format!("No test fires this {exception}, and {reason}.")),
        (Status::Missed, _) => (0, format!("{untested}\nthrowline found no test: {reason}.")),
        _ => (0, untested),
    };
    let file = json!({"uri": percent_encoded(&paths.name(&entry.file)), "uriBaseId": "%SRCROOT%"});
    Some(json!({
        "ruleId": RULES[rule].0,
        "ruleIndex": rule,
        "level": RULES[rule].1,
        "message": message(&text),
        "locations": [{
            "physicalLocation": {"artifactLocation": file, "region": {"startLine": entry.line}},
            "logicalLocations": [{"fullyQualifiedName": entry.method, "kind": "member"}],
        }],
        "partialFingerprints": {"throwline/v1": fingerprint},
        "properties": {"status": status_word(entry.status), "guard": entry.guard, "test": entry.test},
    }))
}

/// In a message, braces mark a placeholder and `[text](target)` a link.
pub fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "\\](")})
}
