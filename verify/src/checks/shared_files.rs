//! A candidate must not read a file that other tests change. The guard knows the files of its own module's tests and of
//! the dependent modules'. The remaining modules' tests take too long to run unless a candidate reads a file at all.

use super::is_indexed;
use crate::rejection::{Fault, Rejection};
use throwline_core::Result;
use throwline_core::verdict::Verdict;
use throwline_jvm::DataRead;
use throwline_workspace::ProbedModule;

pub(crate) fn rejection(probed: &ProbedModule, reads: &[DataRead]) -> Result<Option<Rejection>> {
    // Most libraries look for optional settings as they start.
    let reads: Vec<&DataRead> =
        reads.iter().filter(|read| !read.is_vain_lookup || is_indexed(probed, &read.asker)).collect();
    if reads.is_empty() {
        return Ok(None);
    }
    for ending in probed.changed_by_other_modules()? {
        if reads.iter().any(|read| read.path.ends_with(&ending)) {
            let what = format!("depends on {}, which other tests change", ending.to_string_lossy().replace('\\', "/"));
            return Ok(Some(Rejection { verdict: Verdict::Harmful { what }, fault: Fault::Calls }));
        }
    }
    Ok(None)
}
