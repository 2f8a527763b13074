//! A sweep as a client reads it, and as `.throwline/sweeps` keeps it.

use crate::problem::{Code, Handled, Problem};
use crate::tracker::Step;
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::Path;
use throwline_core::report::{FileEdit, Gated, Report};
use throwline_core::{Error, Result};
use throwline_host::content::files_under;
use throwline_host::files::{state_path, write_atomically};
use utoipa::ToSchema;

const SCHEMA: u32 = 1;
const FOLDER: &str = "sweeps";
const RECORDS_KEPT: usize = 100;
const ID_BYTES: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SweepStatus {
    Queued,
    Running,
    Done,
    Failed,
    Cancelled,
    /// The server stopped first. The same request goes on from there.
    Interrupted,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Sweep {
    pub schema: u32,
    pub id: String,
    pub status: SweepStatus,
    /// In RFC 3339.
    pub created: String,
    pub progress: Step,
    /// Why it failed.
    pub error: Option<Problem>,
    /// Once it is done, and if it was cancelled after its generators had begun.
    pub report: Option<Report>,
    /// They add the new tests that are not on disk.
    pub edits: Vec<FileEdit>,
}

impl Sweep {
    pub fn new() -> Result<Self> {
        let (id, created) = (crate::random_hex::<ID_BYTES>()?, crate::log::now());
        let (status, progress) = (SweepStatus::Queued, Step::default());
        Ok(Self { schema: SCHEMA, id, status, created, progress, error: None, report: None, edits: Vec::new() })
    }

    pub fn has_ended(&self) -> bool {
        !matches!(self.status, SweepStatus::Queued | SweepStatus::Running)
    }

    /// The oldest records make room.
    pub fn save(&self, root: &Path) -> Result<()> {
        let folder = state_path(root, FOLDER)?;
        let json = serde_json::to_vec(self).map_err(|cause| Error::Environment(cause.to_string()))?;
        write_atomically(&folder.join(format!("{}.json", self.id)), &json)?;
        let mut records = files_under([&folder]);
        records.sort_by_cached_key(|file| std::cmp::Reverse(fs::metadata(file).and_then(|it| it.modified()).ok()));
        for old in records.iter().skip(RECORDS_KEPT) {
            let _ = fs::remove_file(old);
        }
        Ok(())
    }

    /// One that this server is not working on.
    pub fn load(root: &Path, id: &str) -> Handled<Self> {
        let is_id = id.len() == 2 * ID_BYTES && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let file =
            if is_id { state_path(root, FOLDER).ok().map(|folder| folder.join(format!("{id}.json"))) } else { None };
        let bytes = file.and_then(|file| fs::read(file).ok()).ok_or_else(|| {
            Code::NotFound.because(format!("there is no such sweep; the last {RECORDS_KEPT} are kept"))
        })?;
        let mut sweep =
            serde_json::from_slice::<Self>(&bytes).ok().filter(|sweep| sweep.schema <= SCHEMA).ok_or_else(|| {
                Code::ProjectBroken.because("that sweep's record is damaged, or from a later throwline; sweep again")
            })?;
        // A stored report may lack this figure.
        if let Some(report) = &mut sweep.report {
            report.gated = Gated::of(report.summary);
        }
        Ok(if sweep.has_ended() { sweep } else { Self { status: SweepStatus::Interrupted, ..sweep } })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_of_version_1_opens_and_one_that_was_running_is_interrupted() {
        let (dir, id) = (tempfile::tempdir().unwrap(), "0123456789abcdef");
        let record = r#"{"schema":1,"id":"0123456789abcdef","status":"running","created":"2026-01-01T00:00:00.000Z",
            "progress":{"stage":"","done":0,"total":null},"error":null,"report":null,"edits":[]}"#;
        let load = |text: &str| {
            write_atomically(&dir.path().join(format!(".throwline/sweeps/{id}.json")), text.as_bytes()).unwrap();
            Sweep::load(dir.path(), id).map(|sweep| sweep.status).map_err(|problem| problem.code)
        };
        assert_eq!(load(record), Ok(SweepStatus::Interrupted));
        assert_eq!(load(&record[..40]), Err(Code::ProjectBroken));
        assert_eq!(Sweep::load(dir.path(), &format!("../sweeps/{id}")).unwrap_err().code, Code::NotFound);
    }
}
