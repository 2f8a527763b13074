//! The syntax of test files and of inline tests: what the tests are, and how to add one. Takes data and returns data.
//!
//! Names are taken as written; nothing here resolves a type. Adding a test only inserts, so every existing byte is kept.

mod cases;
mod edit;
mod expectation;
mod file;
mod framework;
mod import_order;
mod imports;
mod inline;
mod layout;
mod members;
mod method;
mod names;
mod outline;
mod scope;
mod source;
mod standalone;
mod statements;
mod tree;

pub use cases::throwing_cases;
pub use edit::Edited;
pub use expectation::{Expectation, Pattern, expected_exceptions};
pub use file::{TestFile, qualified};
pub use framework::Framework;
pub use imports::Import;
pub use inline::{Arguments, INLINE_CLASS, INLINE_GUARD, InlineCheck, InlineFile, InlineTest, Malformed, NewTest};
pub use members::{Member, MemberKind};
pub use method::{TestMethod, parse_test_method};
pub use names::{FreeNames, free_names};
pub use outline::{Comment, check_limits, comments};
pub use source::SourceText;
pub use standalone::{Standalone, first_test, standalone_tests};
pub use statements::{Statement, parse_statements};
pub use tree::{MAX_NESTING, MAX_SOURCE_BYTES};
