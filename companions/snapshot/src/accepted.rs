//! The changes that someone has reviewed, in a file for git; and the last report, from which they are chosen.

use crate::report::{Kind, Report};
use crate::text::counted;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt;
use std::io::ErrorKind;
use std::path::Path;
use throwline_core::{Error, Result};
use throwline_host::files::{state_path, write_atomically};

const FILE: &str = "throwline-accepted.json";
const VERSION: u64 = 1;
const MAX_BYTES: u64 = 16 << 20;
const LAST_REPORT: &str = "snapshot-report.json";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u64,
    accepted: Vec<Entry>,
}

/// Only the id counts. The rest is for whoever reads the file.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    id: String,
    library: String,
    old: String,
    new: String,
    method: String,
    kind: Kind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

/// What `accept` did.
#[derive(Debug, Serialize)]
pub struct Acceptance {
    schema: u32,
    file: &'static str,
    accepted: Vec<Entry>,
}

impl fmt::Display for Acceptance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Accepted {} in {}", counted(self.accepted.len(), "change"), self.file)?;
        for entry in &self.accepted {
            writeln!(f, "  {} {} ({})", entry.id, entry.method, entry.kind.name())?;
        }
        Ok(())
    }
}

fn read(root: &Path) -> Result<Vec<Entry>> {
    let path = root.join(FILE);
    let refused = |why: String| Error::Input(format!("{} {why}", path.display()));
    match std::fs::metadata(&path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        Ok(found) if !found.is_file() || found.len() > MAX_BYTES => {
            return Err(refused("is no plain file of at most 16 MiB; move it away".into()));
        }
        _ => {}
    }
    let bytes = std::fs::read(&path).map_err(|cause| Error::io("read", &path, &cause))?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let damaged = |cause: serde_json::Error| refused(format!("is damaged: {cause}; correct it or delete it"));
    let version = serde_json::from_slice::<serde_json::Value>(bytes).map_err(damaged)?["version"].as_u64();
    match version.filter(|version| *version != VERSION) {
        Some(version) => Err(refused(format!("has version {version} of the format; upgrade throwline"))),
        None => Ok(serde_json::from_slice::<Stored>(bytes).map_err(damaged)?.accepted),
    }
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value).map_err(|cause| Error::Environment(cause.to_string()))?;
    write_atomically(path, (text + "\n").as_bytes())
}

pub fn ids(root: &Path) -> Result<BTreeSet<String>> {
    Ok(read(root)?.into_iter().map(|entry| entry.id).collect())
}

pub fn remember(root: &Path, report: &Report) -> Result<()> {
    write_json(&state_path(root, LAST_REPORT)?, report)
}

/// Accepts the changes of the last report that have these `ids`, or with `None` all that are still open.
pub fn accept(root: &Path, ids: Option<&[String]>, reason: Option<&str>) -> Result<Acceptance> {
    let last = std::fs::read(state_path(root, LAST_REPORT)?).ok();
    let Some(report) = last.and_then(|bytes| serde_json::from_slice::<Report>(&bytes).ok()) else {
        return Err(Error::Input(
            "there is no report to accept from; run `snapshot upgrade` or `snapshot diff` first".into(),
        ));
    };
    if let Some(unknown) = ids.into_iter().flatten().find(|id| !report.changes.iter().any(|change| change.id == **id)) {
        return Err(Error::Input(format!("the last report has no change {unknown:?}; it shows each id in brackets")));
    }
    let mut entries = read(root)?;
    let is_open = |id: &String| !entries.iter().any(|entry| entry.id == *id);
    let chosen =
        report.changes.iter().filter(|change| ids.map_or_else(|| is_open(&change.id), |ids| ids.contains(&change.id)));
    let accepted: Vec<Entry> = chosen
        .map(|change| Entry {
            id: change.id.clone(),
            library: report.library.clone(),
            old: report.old.clone(),
            new: report.new.clone(),
            method: change.method.clone(),
            kind: change.kind,
            reason: reason.map(Into::into).or_else(|| entries.iter().find(|old| old.id == change.id)?.reason.clone()),
        })
        .collect();
    if !accepted.is_empty() {
        entries.retain(|old| !accepted.iter().any(|new| new.id == old.id));
        entries.extend(accepted.iter().cloned());
        entries
            .sort_by_cached_key(|entry| (entry.library.clone(), entry.new.clone(), entry.method.clone(), entry.kind));
        write_json(&root.join(FILE), &Stored { version: VERSION, accepted: entries })?;
    }
    Ok(Acceptance { schema: 1, file: FILE, accepted })
}
