//! The pipeline behind every command: analyse a project, propose tests, let the JVM judge them,
//! and write the winners back.
//!
//! Internal to throwline: no stable API.

mod baseline;
mod call_shape;
mod candidate;
mod context;
mod drawing;
mod imports;
mod model_generator;
mod refine;
mod selection;
mod state;
mod survey;
mod target;
mod trial;
mod verifier;
mod workbench;
mod workspace;

pub use model_generator::{ModelAccess, ModelOptions};
pub use selection::{Location, Selection};
pub use survey::Survey;
pub use target::Wishes;
pub use workspace::{Options, Workspace};
