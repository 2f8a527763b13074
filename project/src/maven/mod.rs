//! Everything that knows Maven.
//!
//! `spy` runs the build with an extension that writes a `report`; `module`, `compiler`, `surefire` and `gates` turn
//! the report into the build model.

mod compiler;
pub mod download;
mod gates;
pub mod log;
mod module;
pub mod reactor;
mod report;
mod spy;
mod surefire;

pub use spy::test_command;

use crate::upgrade::Resolution;
use crate::{Launcher, Project};
use throwline_core::Result;

pub fn load(maven: &Launcher) -> Result<Project> {
    let mut notes = Vec::new();
    let executions = spy::watch_build(maven, None)?;
    let modules = module::modules(&executions, &mut notes)?;
    let gates = gates::gates(&executions, maven);
    Ok(Project { root: maven.dir.clone(), modules, notes, gates, outside_inputs: Vec::new() })
}

pub fn resolve(maven: &Launcher, coordinates: &str) -> Result<Vec<Resolution>> {
    Ok(spy::watch_build(maven, Some(coordinates))?.into_iter().filter_map(|execution| execution.upgrade).collect())
}
