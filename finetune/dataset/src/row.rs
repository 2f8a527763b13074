//! One example. Its JSON is a contract: fields are added, never renamed or removed.

use serde::{Deserialize, Serialize};

pub const SCHEMA: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Row {
    /// Its place in the file that it was read from, counted from 1.
    #[serde(skip)]
    pub line: usize,
    pub system: String,
    /// The user's message, without any model's chat template.
    pub instruction: String,
    pub output: String,
    pub project: Option<String>,
    pub revision: Option<String>,
    pub licence: Option<String>,
    pub origin: Option<Origin>,
    /// As `FILE:LINE`.
    pub throw: Option<String>,
    /// The developer's test that the answer is from, as `Class#method`.
    pub test: Option<String>,
    /// The instruction gives the test's name.
    pub named: bool,
    /// The instruction shows a failed attempt.
    pub repair: bool,
    pub split: Option<Split>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Developer,
    Generated,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Split {
    Train,
    #[serde(alias = "validation", alias = "val")]
    Valid,
}
