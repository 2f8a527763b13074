//! Child JVMs, their protocol and the Java helper that runs in them.
//!
//! The [`Tool`] JVM analyses, compiles and places probes, and never runs the project's code.
//! A [`Runner`] JVM runs tests and is disposable.
//!
//! Internal to throwline: no stable API.

mod channel;
mod helper;
mod junit;
mod runner;
pub mod testing;
mod tool;

pub use helper::Helper;
pub use junit::JUnit;
pub use runner::{ClassRun, Ending, Hits, Launch, Outcome, RunRequest, Runner, Selection, TestResult};
pub use tool::{Check, CheckStyle, CompileError, ProbedMethod, Probes, Tool};
