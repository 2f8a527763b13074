//! A comparison of snapshots as SARIF 2.1.0: one result for each change at each of the client's lines.

use crate::render::sarif::{document, message};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::Path;
use throwline_host::files::percent_encoded;
use throwline_snapshot::{Change, Kind, Occurrence, Report};

/// Code scanning refuses a result without a file, so one that has no line of the client goes to the first of these.
const BUILD_FILES: [&str; 6] =
    ["pom.xml", "build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle", "throwline.toml"];

fn rule_id(kind: Kind) -> String {
    format!("changed-{}", kind.name())
}

fn level(kind: Kind) -> &'static str {
    match kind {
        Kind::Exception | Kind::Removed | Kind::Test => "error",
        _ if kind.is_visible() => "warning",
        _ => "note",
    }
}

/// `prefix` is the folder of the project in `root` within its repository.
pub fn snapshot_log(report: &Report, root: &Path, prefix: &str) -> Value {
    let build_file = BUILD_FILES.into_iter().find(|name| root.join(name).is_file()).unwrap_or(BUILD_FILES[0]);
    let mut results = Vec::new();
    // GitHub shows a suppressed result as an open alert.
    for change in report.changes.iter().filter(|change| !change.accepted) {
        let mut places = BTreeSet::new();
        for one in change.occurrences.iter().filter(|one| places.insert((&one.file, one.line))).enumerate() {
            let file = format!("{prefix}{}", one.1.file.as_deref().unwrap_or(build_file));
            results.push(result(report, change, one, &file));
        }
    }
    let rules = Kind::ALL.map(|kind| (rule_id(kind), level(kind), format!("{}.", kind.title())));
    document(&rules, results, &report.warnings, json!({"summary": report.summary}))
}

fn result(report: &Report, change: &Change, (number, one): (usize, &Occurrence), file: &str) -> Value {
    let (old, new) = one.shortened();
    let test = one.test.as_ref().map(|test| format!(" in {test}")).unwrap_or_default();
    let text = format!(
        "{}: {}, from {} {} to {}. The {}{test}:\nold: {old}\nnew: {new}",
        change.method,
        change.kind.title().to_lowercase(),
        report.library,
        report.old,
        report.new,
        one.part.replace("afterwards,", "state afterwards of"),
    );
    json!({
        "ruleId": rule_id(change.kind),
        "ruleIndex": change.kind as usize,
        "level": level(change.kind),
        "message": message(&text),
        "locations": [{
            "physicalLocation": {
                "artifactLocation": {"uri": percent_encoded(file), "uriBaseId": "%SRCROOT%"},
                "region": {"startLine": one.line.unwrap_or(1)},
            },
        }],
        "partialFingerprints": {"throwline/v1": format!("{}:{}", change.id, number + 1)},
        "properties": {"id": change.id, "method": change.method, "test": one.test},
    })
}
