//! The pipeline behind every command: analyse a project, propose tests, let the JVM judge them,
//! and write the winners back.
//!
//! Internal to throwline: no stable API.

mod alone;
mod attempts;
mod baseline;
mod building;
mod call_shape;
mod candidate;
mod cases;
mod confirm;
mod context;
mod detached;
mod drafts;
mod drawing;
mod examiner;
mod exercise;
mod finish;
mod fixtures;
mod fresh_jvms;
mod habits;
mod ignores;
mod imports;
mod journal;
mod ledger;
mod lessons;
mod message;
mod model_generator;
mod naming;
mod other_worlds;
mod phrase;
mod proposal;
mod recompiling;
mod refine;
mod refusals;
mod rejection;
mod search_generator;
mod selection;
mod shared_state;
mod snapshot;
mod store;
mod survey;
mod target;
mod toolkit;
mod trial;
mod verifier;
mod whole_reply;
mod workbench;
mod workspace;
mod wrap;

pub use examiner::Exam;
pub use exercise::{Exercise, Exploration, TestRun, classes_to_run, passing_tests};
pub use journal::Resumable;
pub use lessons::{Lesson, LessonOptions, Lessons};
pub use model_generator::{ModelAccess, ModelOptions, REPLY_TOKENS};
pub use search_generator::SearchOptions;
pub use selection::{Location, Selection, existing};
pub use survey::{Delivery, Handover, Recipe, Resident, Survey, merge};
pub use target::Wishes;
pub use workspace::{Opening, Options, Workspace, built_project, lock_build};
pub use wrap::wrapped;
