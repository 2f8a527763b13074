//! Loads a project: builds it, indexes and probes each module, and runs its existing tests.
//!
//! An [`IndexedProject`] gives [`ProbedModule`]s, each of which can measure its [`ModuleBaseline`]. What has not changed
//! since an earlier run comes from the cache in `.throwline`.
//!
//! Internal to throwline: no stable API.

mod baseline;
mod build;
mod cache;
mod context;
mod inputs;
mod module;
mod options;
mod probing;
mod project;
mod selection;
mod sources;
mod test_classes;
mod test_hosts;
mod warnings;

pub use baseline::{Calls, Dependents, ExistingTests, ModuleBaseline, Reads};
pub use cache::fingerprint;
pub use context::{ModuleVersions, ProjectContext};
pub use inputs::{Inputs, inputs_of};
pub use module::ProbedModule;
pub use options::{LoadOptions, TestOptions};
pub use project::{IndexedModule, IndexedProject, built_project, lock_build};
pub use selection::{Group, Indexes, Location, Selection, existing};
pub use sources::{Originals, SourceState};
pub use test_classes::{class_names, classes_to_run, names_in_test_classes, top_level};
pub use warnings::Warnings;
