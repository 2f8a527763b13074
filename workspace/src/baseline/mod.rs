//! What a module's existing tests do, measured once under probes.

mod changes;
mod dependents;
mod frames;
mod joined;
mod observing;
mod reads;
mod reuse;
mod running;
mod runs;

pub(crate) use changes::endings;
pub use dependents::{Dependents, Firing};
pub use observing::Calls;
pub use reads::Reads;
pub(crate) use running::run;
pub(crate) use runs::BaselineInputs;

use crate::context::ProjectContext;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;
use throwline_core::baseline::Baseline;

/// How far a run of tests got, in rising order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ExistingTests {
    /// There are none, or all are switched off.
    #[default]
    Absent,
    NonePassed,
    SomePassed,
}

/// It says which sources it was measured on, since it can outlast them. The default has measured nothing.
#[derive(Clone, Default)]
pub struct ModuleBaseline {
    /// The run of the module's own tests.
    pub own: Baseline,
    /// What the tests of other modules fire here.
    pub from_dependents: Vec<Firing>,
    pub tests: ExistingTests,
    /// Why it says nothing, although the module has tests.
    pub problem: Option<String>,
    /// Those of each run of tests behind it. `None` for a run that broke off, and must not be taken for a later one.
    pub reads: Vec<Option<Reads>>,
    /// The files that those runs wrote or removed.
    pub(crate) changed_files: Vec<PathBuf>,
    /// What it takes to run the other modules' tests later.
    pub(crate) other_modules: Option<(Arc<Dependents>, Arc<ProjectContext>)>,
    /// The `ProbedModule::version` that it describes.
    pub(crate) version: Option<String>,
}
