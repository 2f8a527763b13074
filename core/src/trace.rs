//! The path of calls from a method that a test can call to a throw.

use crate::index::{MethodId, ThrowId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Frame {
    pub method: MethodId,
    /// The line of the call to the next frame or, in the last frame, of the throw.
    pub line: u32,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize, utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum TraceOrigin {
    /// The throw is in the entry method itself.
    Direct,
    /// An existing test took this path.
    Observed,
    /// Found in the static call graph.
    Static,
}

/// Frames are ordered from the entry to the throw; there is at least one.
///
/// Neighbours need not be joined by a direct call: library code or a lambda may stand between them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trace {
    pub target: ThrowId,
    pub frames: Vec<Frame>,
    pub origin: TraceOrigin,
}

impl Trace {
    /// The method under test.
    pub fn entry(&self) -> MethodId {
        self.frames[0].method
    }
}
