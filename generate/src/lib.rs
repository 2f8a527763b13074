//! The pipeline behind every command: measure a project's throws, have generators propose tests for them, and deliver
//! those that are confirmed. [`run`] is its one entry.
//!
//! Internal to throwline: no stable API.

pub mod cases;
mod delivery;
mod finished;
pub mod generators;
mod loaded;
mod measure;
mod merge;
mod module_jvms;
pub mod options;
mod pipeline;
mod request;
mod results;
mod targets;
mod warm;
mod work;

pub use delivery::DeliveryOptions;
pub use finished::{FinishedRun, RunEnding, save_report};
pub use merge::{Merged, merge};
pub use pipeline::{ProjectSource, run};
pub use request::{Request, Task};
pub use results::{KeptTest, Resumable};
pub use targets::{Route, Routes, Target, TestConstraints};
pub use warm::WarmProject;
pub use work::ModuleWork;
