//! What one run of a module's existing tests showed.

use crate::index::{MethodId, ThrowId};
use crate::trace::Frame;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fmt;

/// A test method, with all its invocations.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TestId {
    /// The binary name of the class that ran it, which may have inherited it.
    pub class: String,
    pub method: String,
}

impl fmt::Display for TestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.class, self.method)
    }
}

/// A frame as the JVM reports it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct StackFrame {
    pub class: String,
    pub method: String,
    pub line: u32,
}

/// How a run came to a method that holds a throw.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Approach {
    pub target: ThrowId,
    /// The main-source frames that led to the throw's method, outermost first.
    pub callers: Vec<Frame>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Observation {
    /// `None` for what happened outside any test, such as the set-up of a class.
    pub test: Option<TestId>,
    pub failed: bool,
    pub fired: BTreeSet<ThrowId>,
    pub reached: BTreeSet<MethodId>,
    pub approaches: BTreeSet<Approach>,
}

#[derive(Debug, Clone, Default)]
pub struct Baseline {
    pub observations: Vec<Observation>,
    /// One for each test class, if its calls were recorded.
    pub recordings: Vec<Recording>,
}

/// The calls that a test class made, in order. An argument `r3` is the result of the fourth.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Recording {
    pub calls: Vec<RecordedCall>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RecordedCall {
    /// `None` for set-up outside any test.
    pub test: Option<TestId>,
    /// A member's key or an array's class, then a token for each argument.
    pub text: String,
}
