//! How a project is loaded, and how its tests are run.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;
use throwline_jvm::Extension;
use throwline_project::Settings;

/// What counts as a target and as coverage, and what tests may use.
#[derive(Debug, Clone, Copy)]
pub struct TestOptions {
    /// Existing EBTs do not count as coverage.
    pub from_scratch: bool,
    /// Calls of checks are targets too.
    pub preconditions: bool,
    /// The existing tests' calls are recorded, for a search to start from.
    pub records_calls: bool,
    /// A module without tests takes those of the module that tests it for its own, so that new ones go there.
    pub uses_test_hosts: bool,
    /// The longest that one existing test may run.
    pub test_limit: Duration,
    /// The longest that one candidate may run.
    pub candidate_limit: Duration,
    /// How many cores to use.
    pub jobs: usize,
}

/// How a project is opened.
#[derive(Debug, Clone, Default)]
pub struct LoadOptions {
    pub settings: Settings,
    /// Nothing is taken from earlier runs.
    pub is_fresh: bool,
    /// Work on a copy of the classes, since builds may run meanwhile.
    pub is_detached: bool,
    /// Java that the modules' JVMs get besides the helper's.
    pub extension: Option<&'static Extension>,
    /// An editor's text for some Java files, by absolute path.
    pub unsaved: BTreeMap<PathBuf, String>,
}
