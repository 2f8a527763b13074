//! Child JVMs, their protocol and the Java helper that runs in them.
//!
//! The [`Tool`] JVM analyses, compiles and places probes, and never runs the project's code.
//! A [`Runner`] JVM runs tests and is disposable. So is an [`Explorer`] JVM, which runs a search's programs,
//! and a [`Replayer`], which runs the statements of inline tests. A [`Service`] runs another crate's Java.
//!
//! Internal to throwline: no stable API.

mod aftermath;
pub mod boundary;
mod building;
mod channel;
mod class_file;
mod explorer;
mod frameworks;
mod guard;
mod helper;
mod launch;
mod outline;
mod replayer;
mod runner;
mod service;
pub mod statements;
pub mod testing;
mod tool;
mod world;

pub use aftermath::{Aftermath, ChangeKind, StateChange};
pub use channel::Lost;
pub use class_file::constant_texts;
pub use explorer::{Cause, ClassInfo, Explorer, Gain, MemberInfo, Run, RunOptions, TypeUse};
pub use frameworks::Frameworks;
pub use guard::{Attempt, BuildGuard};
pub use helper::Helper;
pub use launch::Launch;
pub use outline::{Body, Outline};
pub use replayer::{Answer, Case, OutputCheck, Replay, Replayed, Replayer, Shown, sampling_options};
pub use runner::{ClassRun, Ending, Hits, Outcome, RunRequest, Runner, Selection, TestResult, Thrown};
pub use service::{Blueprint, Service};
pub use tool::{Check, CheckStyle, CompileError, FlowGraph, ProbedMethod, Probes, StaticUse, Tool};
pub use world::World;
