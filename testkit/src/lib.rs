//! What the tests of several crates share. Everything here panics on failure.

mod builds;
mod command;
mod editor;
pub mod jvm;
pub mod mock_server;
mod project;
mod report;
pub mod served;

pub use builds::{GUARD, JUPITER, jdk_home, maven_project};
pub use command::{Ran, SWEEP, processes_in, throwline};
pub use editor::Editor;
pub use project::{TestProject, in_repository};
pub use report::{assert_statuses, entries, statuses, warnings};
