//! The checks that a candidate has to pass before it is confirmed, and the JVMs in which they run.

pub(crate) mod alone;
pub(crate) mod existing_tests;
pub(crate) mod fresh_jvms;
pub(crate) mod other_worlds;
mod shared_files;
pub(crate) mod shared_state;
pub(crate) mod state_changers;

use throwline_workspace::ProbedModule;

/// Whether the class of this binary name is in the module's main code.
fn is_indexed(probed: &ProbedModule, class: &str) -> bool {
    probed.index.types.iter().any(|indexed| indexed.binary_name == class)
}
