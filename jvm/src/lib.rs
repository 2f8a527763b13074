//! Child JVMs, their protocol and the Java helper that runs in them.
//!
//! The [`Tool`] JVM analyses, compiles and places probes, and never runs the project's code. A [`Runner`] JVM runs
//! tests and is disposable. So is an [`Explorer`] JVM, which runs a search's programs. Another crate adds its own Java
//! to these as an [`Extension`], or runs it apart as a [`Service`].
//!
//! Internal to throwline: no stable API.

mod channel;
mod class_archive;
mod class_file;
mod class_info;
mod explorer;
mod frameworks;
mod guard;
mod helper;
mod launch;
mod outline;
mod protocol;
mod runner;
mod service;
mod session;
mod tool;
mod world;

pub use channel::Lost;
pub use class_file::constant_texts;
pub use class_info::{ClassInfo, GenericType, MemberInfo, TypeUse};
pub use explorer::{Awaited, Cause, Explorer, Gain, MockCall, ProgramRun, RunOptions};
pub use frameworks::Frameworks;
pub use guard::{Attempt, BuildGuard};
pub use helper::{Extension, Helper};
pub use launch::Launch;
pub use outline::{Body, Outline};
pub use protocol::Role;
pub use runner::{
    BaselineAgent, ChangeKind, ClassResults, ClassRun, DataRead, Ending, Hits, OnHits, ReadNames, RunRequest, Runner,
    SideEffects, StateChange, Swap, TestOutcome, TestResult, TestSelection, run_class,
};
pub use service::{Blueprint, Service};
pub use session::Session;
pub use tool::{
    Check, CheckStyle, CompileError, FlowGraph, JavacInput, Operation, ProbedMethod, Probes, StaticUse, Tool,
};
pub use world::{CLOCK_STEPS, World};
