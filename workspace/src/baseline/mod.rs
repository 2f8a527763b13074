//! What a module's existing tests do, measured once under probes.

mod dependents;
mod frames;
mod joined;
mod reuse;
mod running;

pub use dependents::{Dependents, Firing};
pub use running::Calls;
pub(crate) use running::{BaselineInputs, run};

use throwline_core::baseline::Baseline;

/// It says which sources it was measured on, since it can outlast them. The default has measured nothing.
#[derive(Clone, Default)]
pub struct ModuleBaseline {
    /// The run of the module's own tests.
    pub own: Baseline,
    /// What the tests of other modules fire here.
    pub from_dependents: Vec<Firing>,
    /// Why it says nothing, although the module has tests.
    pub problem: Option<String>,
    /// The `ProbedModule::version` that it describes.
    pub(crate) version: Option<String>,
}
