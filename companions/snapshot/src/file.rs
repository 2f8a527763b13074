//! A snapshot as JSON Lines: a header, a line for each test and each interaction, and an end. It has no time and no
//! path of the machine, so recording again changes only the lines whose behaviour changed.

use crate::model::{Interaction, Removal, Snapshot, Test, TestKey, TestStatus, Use};
use crate::recording::secrets;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use throwline_core::{Error, Result};

const VERSION: u64 = 1;
const MAX_BYTES: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
struct Header {
    throwline_snapshot: u64,
    #[serde(default)]
    library: String,
    #[serde(default)]
    version: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line<'a> {
    Unreached(Cow<'a, Use>),
    Removed(Cow<'a, Removal>),
    Test {
        name: String,
        module: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        outcome: Option<TestStatus>,
        #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
        varying: BTreeSet<String>,
    },
    Call(Cow<'a, Interaction>),
    Callback(Cow<'a, Interaction>),
    /// A file that was cut short would otherwise pass for one with fewer tests.
    End {},
}

pub fn to_bytes(snapshot: &Snapshot) -> Result<Vec<u8>> {
    let (library, version) = (snapshot.library.clone(), snapshot.version.clone());
    let mut lines: Vec<Line> = snapshot.unreached.iter().map(|unused| Line::Unreached(Cow::Borrowed(unused))).collect();
    lines.extend(snapshot.removed.iter().map(|removal| Line::Removed(Cow::Borrowed(removal))));
    for (TestKey { module, name }, test) in &snapshot.tests {
        let (name, module, varying) = (name.clone(), module.clone(), test.varying.clone());
        lines.push(Line::Test { name, module, outcome: test.outcome, varying });
        lines.extend(test.interactions.iter().map(|one| {
            if one.is_callback { Line::Callback(Cow::Borrowed(one)) } else { Line::Call(Cow::Borrowed(one)) }
        }));
    }
    lines.push(Line::End {});
    let failed = |cause: serde_json::Error| Error::Environment(cause.to_string());
    let mut bytes = serde_json::to_vec(&Header { throwline_snapshot: VERSION, library, version }).map_err(failed)?;
    for line in &lines {
        bytes.push(b'\n');
        serde_json::to_writer(&mut bytes, line).map_err(failed)?;
    }
    bytes.push(b'\n');
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::Input(
            "the snapshot is larger than 1 GiB; use `snapshot upgrade`, which stores none".into(),
        ));
    }
    Ok(bytes)
}

pub fn read(path: &Path) -> Result<Snapshot> {
    let refused = |why: String| Error::Input(format!("{} {why}", path.display()));
    let size = std::fs::metadata(path).ok().filter(|found| found.is_file()).map(|found| found.len());
    match size {
        None => Err(refused("is no file; make it with `throwline snapshot record`".into())),
        Some(size) if size > MAX_BYTES => Err(refused("is larger than 1 GiB, so it is no snapshot".into())),
        Some(_) => parse(File::open(path).map_err(|cause| Error::io("read", path, &cause))?).map_err(refused),
    }
}

/// An error is the end of a sentence that begins with the file's name.
pub fn parse(source: impl Read) -> std::result::Result<Snapshot, String> {
    let mut lines = BufReader::new(source).lines().zip(1..);
    let first = lines.next().and_then(|(line, _)| line.ok()).unwrap_or_default();
    let Ok(header) = serde_json::from_str::<Header>(first.trim_start_matches('\u{feff}')) else {
        return Err("is no snapshot; make one with `throwline snapshot record`".into());
    };
    if header.throwline_snapshot != VERSION {
        return Err(format!("has version {} of the format; upgrade throwline", header.throwline_snapshot));
    }
    let mut snapshot = Snapshot { library: header.library, version: header.version, ..Snapshot::default() };
    let (mut current, mut has_ended) = (None, false);
    for (text, number) in lines {
        let damaged = |why: &dyn std::fmt::Display| {
            let why = why.to_string().replace(" at line 1 column ", " at column ");
            format!("is damaged at line {number}: {why}; restore it or record it again")
        };
        let text = text.map_err(|cause| damaged(&cause))?;
        if text.trim().is_empty() {
            continue;
        }
        let line: Line = serde_json::from_str(&text).map_err(|cause| damaged(&cause))?;
        let is_callback = matches!(line, Line::Callback(_));
        match line {
            _ if has_ended => return Err(damaged(&"it goes on after its end")),
            Line::Unreached(unused) => snapshot.unreached.push(unused.into_owned()),
            Line::Removed(removal) => snapshot.removed.push(removal.into_owned()),
            Line::Test { name, module, outcome, varying } => {
                let key = current.insert(TestKey { module, name }).clone();
                if snapshot.tests.insert(key, Test { outcome, varying, ..Test::default() }).is_some() {
                    return Err(damaged(&"it has this test twice"));
                }
            }
            Line::Call(one) | Line::Callback(one) => {
                let test = current.as_ref().and_then(|key| snapshot.tests.get_mut(key));
                let test = test.ok_or_else(|| damaged(&"a call comes before any test"))?;
                test.interactions.push(Interaction { is_callback, ..one.into_owned() });
            }
            Line::End {} => has_ended = true,
        }
    }
    // An earlier release stored secrets as they were.
    for test in snapshot.tests.values_mut() {
        secrets::mask(&mut test.interactions);
    }
    if has_ended { Ok(snapshot) } else { Err("is cut short; restore it or record it again".into()) }
}
