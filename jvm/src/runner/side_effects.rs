//! What a run of tests did besides passing or failing. `SideEffects.java` is the other end.

use serde::Deserialize;
use std::path::PathBuf;

#[derive(Debug, Clone, Default, Deserialize)]
pub struct SideEffects {
    /// The first thing that it tried and no test may, as the end of a sentence that begins "it".
    pub attempt: Option<String>,
    /// Watched classes used a clock, a random number or another thread.
    pub is_uncertain: bool,
    /// What differs in the static state of watched classes, if they are on the JVM's own class path.
    pub changes: Vec<StateChange>,
    /// A setting of the whole JVM that differs, such as "the default locale".
    pub changed_setting: Option<String>,
    /// The watched classes in use whose static state can change, or whose objects are such state.
    pub changeable_classes: Vec<String>,
    pub reads: Vec<DataRead>,
}

/// A file of the project, other than code, that was read or asked for under the guard.
#[derive(Debug, Clone, Deserialize)]
pub struct DataRead {
    pub path: PathBuf,
    /// The binary name of the class that called into the JDK.
    pub asker: String,
    /// A class loader looked for a resource there and found none.
    pub is_vain_lookup: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct StateChange {
    /// By binary name, the class whose static field leads there, and that of the object which holds the change.
    pub classes: [String; 2],
    /// As a user would name it: `Hub.INSTANCE.closed`.
    pub name: String,
    pub kind: ChangeKind,
    /// The test method left it alone, and its class's set-up or tear-down changed it.
    pub is_by_set_up: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum ChangeKind {
    /// A collection gained elements and lost none, as a cache does.
    Grown,
    /// What was empty has a value, as after a lazy initialisation.
    Filled,
    /// A number went up, as a counter does.
    Raised,
    Overwritten,
}
