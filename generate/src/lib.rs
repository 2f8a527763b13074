//! The pipeline behind every command: analyse a project, propose tests, let the JVM judge them,
//! and write the winners back.
//!
//! Internal to throwline: no stable API.

mod baseline;
mod call_shape;
mod candidate;
mod confirm;
mod context;
mod drawing;
mod finish;
mod fixtures;
mod habits;
mod imports;
mod keeper;
mod message;
mod model_generator;
mod naming;
mod phrase;
mod refine;
mod search_generator;
mod selection;
mod state;
mod survey;
mod target;
mod trial;
mod verifier;
mod workbench;
mod working_copy;
mod workspace;
mod wrap;

pub use model_generator::{ModelAccess, ModelOptions};
pub use search_generator::SearchOptions;
pub use selection::{Location, Selection};
pub use survey::Survey;
pub use target::Wishes;
pub use workspace::{Options, Workspace};
