//! The syntax of test files: what the tests are, and how to add one. Takes data and returns data.
//!
//! Names are taken as written; nothing here resolves a type.

mod cases;
pub mod editing;
mod expectation;
mod file;
mod framework;
mod groups;
pub mod imports;
mod members;
mod method;
mod names;
mod outline;
mod scope;
mod source;
mod standalone;
mod statements;
pub mod tree;

pub use cases::throwing_cases;
pub use editing::{Edited, Placement};
pub use expectation::{Expectation, Pattern, expected_exceptions};
pub use file::{TestFile, header_range, qualified};
pub use framework::Framework;
pub use groups::Group;
pub use imports::Import;
pub use members::{Member, MemberKind};
pub use method::{TestMethod, parse_test_method};
pub use names::{FreeNames, free_names};
pub use outline::{Comment, check_limits, comments};
pub use source::{Insertion, SourceText};
pub use standalone::{Standalone, first_test, standalone_tests};
pub use statements::{Statement, parse_statements};
pub use tree::{MAX_NESTING, MAX_SOURCE_BYTES};
