//! What `eval` asks, and what came of it. Its JSON is a contract: fields are added, never renamed or removed.

use serde::{Deserialize, Serialize};

/// A part of the prompt that can be left out, to learn what it is worth.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Trace,
    Guard,
    NonEbts,
    Name,
    /// The annotation, head and assertion that the reply is begun with.
    Frame,
    /// The typed inputs of the call, with the ways to make them.
    Inputs,
}

/// A throw to test. In the developer-oriented setting, also a method to call and a file to write in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    /// Unique in its project, and the same in every run on that revision.
    pub id: String,
    pub file: String,
    pub line: u32,
    pub public: bool,
    /// The developer's test, in the frame that the samples have.
    pub reference: Option<String>,
    pub samples: Vec<Sample>,
    /// Where no model is sampled: the generator or the test that covers the throw.
    pub covered_by: Option<String>,
    /// Why no model was asked, or why a sweep missed it.
    pub obstacle: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub source: String,
    pub compiled: bool,
    /// It expects the target's exception.
    pub matched: bool,
    pub passed: bool,
    /// Its check received the very exception that the target threw.
    pub covered: bool,
    /// Completes the sentence "It ...".
    pub verdict: String,
}
