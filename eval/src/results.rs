//! One run. Its JSON is a contract: fields are added, never renamed or removed.

use crate::problem::{Part, Problem};
use serde::{Deserialize, Serialize};
use throwline_core::report::GeneratorName;

pub const SCHEMA: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Results {
    pub schema: u32,
    pub setup: Setup,
    pub projects: Vec<ProjectResults>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    Developer,
    #[default]
    Machine,
    /// All of throwline's generators, as `sweep --from-scratch` runs them.
    Sweep,
    /// Tests that are there already.
    Tests,
}

/// All that bears on the results. A run resumes only under the same.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub setting: Setting,
    pub model: Option<String>,
    pub adapter: Option<String>,
    /// A fingerprint of the adapter, since training may go on in its folder.
    pub adapter_weights: Option<String>,
    pub precision: String,
    pub samples: usize,
    pub seed: u64,
    pub prompt_tokens: usize,
    pub reply_tokens: usize,
    /// A fingerprint of the user's own.
    pub template: Option<String>,
    pub without: Vec<Part>,
    pub per_throw: usize,
    pub preconditions: bool,
    pub candidate_timeout: u64,
    pub generators: Vec<GeneratorName>,
    pub mutants: usize,
    pub repairs: usize,
    pub tests: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ProjectResults {
    pub name: String,
    pub revision: Option<String>,
    /// Only then does it count in any score.
    pub finished: bool,
    /// Why it could not be finished.
    pub error: Option<String>,
    /// After the build and the existing tests.
    pub seconds: f64,
    pub problems: Vec<Problem>,
}

impl Setting {
    pub fn draws_samples(self) -> bool {
        matches!(self, Self::Developer | Self::Machine)
    }
}
