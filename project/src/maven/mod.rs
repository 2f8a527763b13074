//! Everything that knows Maven.
//!
//! `spy` runs the build with an extension that writes a `report`; `module`, `compiler` and `surefire` turn the
//! report into the build model.

mod arguments;
mod compiler;
mod fetch;
mod launch;
mod log;
mod module;
mod patterns;
mod report;
mod root;
mod spy;
mod surefire;

pub use fetch::fetch_artifacts;
pub use root::find_root;

use crate::Project;
use std::path::Path;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};

impl Project {
    /// Has Maven compile the main and test code of the project in `root`, and reports what it used. No test runs.
    pub fn load(root: &Path, progress: &dyn Progress) -> Result<Project> {
        let root = root::checked(root)?;
        progress.start("Compiling with Maven", None, Unit::Items);
        let mut notes = Vec::new();
        let executions = spy::watch_build(&root, &mut notes);
        progress.finish();
        let modules = module::modules(&executions?, &mut notes)?;
        if modules.is_empty() {
            return Err(Error::Environment(format!(
                "no module in {} is built with maven-compiler-plugin; name a project that has Java code",
                root.display()
            )));
        }
        Ok(Project { root, modules, notes })
    }
}
