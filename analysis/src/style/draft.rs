//! A test on its way from statements to a whole method.

use crate::syntax::Import;
use std::collections::BTreeSet;
use throwline_core::report::ClassSetUp;

/// The name of the `TemporaryFolder` rule that a JUnit 4 class gains.
pub const FOLDER_RULE_NAME: &str = "temporaryFolder";
/// The message of what a generated stub throws. It says nothing of the project.
pub const STUB_MESSAGE: &str = "simulated failure";

/// The statements of a test, without its assertion.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sketch {
    pub class_set_up: ClassSetUp,
    pub setup: Vec<String>,
    /// The expression that throws.
    pub call: String,
    /// Statements after the assertion, which tell the throw from a later one that is just like it.
    pub checks: Vec<String>,
    /// Statements that undo the set-up, whether the assertion holds or not.
    pub cleanup: Vec<String>,
    /// The name of the method that it calls; `None` for a constructor.
    pub callee: Option<String>,
    /// The names of its parameters.
    pub parameters: Vec<String>,
    /// What a name must not say, since the call has another argument: `LimitIsNull`.
    pub untrue: Vec<String>,
    /// The texts that it passes to anything.
    pub texts: Vec<String>,
    /// How many tests of the throw's condition it skips: 1 if `a` holds in `a || b`.
    pub tests_skipped: Option<usize>,
    /// What is wrong with the one argument that keeps its call from returning: `LimitIsTooLarge`.
    pub fault: Option<String>,
    /// What tells the callee from its overloads: a parameter that a shorter one lacks, or a type in which another differs.
    pub overload: Option<String>,
    /// For telling tests apart: the class literals, what the set-up calls and makes, latest first, then the call's parameter types.
    pub context: Vec<String>,
    /// What its only stub does not find: `Order`.
    pub not_found: Option<String>,
    /// The names of the constants that the throwing call is given.
    pub constants: Vec<String>,
    /// What its last stubbed lookup asks by first: `ClubId`.
    pub key: Option<String>,
    /// The one thing that it makes fail: a class such as `Reader`, or a method such as `Save`.
    pub failing: Option<String>,
    /// The simple name of the exception with which that fails.
    pub failure_class: Option<String>,
    /// The class of the last exception that the project catches in its run.
    pub caught: Option<String>,
    /// The call's one argument that is out of the ordinary, in words: `NameIsEmpty`.
    pub odd_argument: Option<String>,
    /// Likewise the one value in the whole test that is, or that says of itself that it is invalid.
    pub odd_value: Option<String>,
    /// What is special about the class that it declares for code which reflects: `ConstructorIsPrivate`.
    pub odd_class: Option<String>,
    /// What its one stub answers, if that is yes or no: `OpenReturnsFalse`.
    pub only_answer: Option<String>,
    /// Top-level classes, in full.
    pub imports: Vec<String>,
    /// Static methods, in full.
    pub static_imports: BTreeSet<String>,
    /// The checked exceptions that the set-up and the call declare, by binary name.
    pub setup_throws: BTreeSet<String>,
    pub call_throws: BTreeSet<String>,
    pub variables: BTreeSet<String>,
    pub uses_folder: bool,
    pub uses_deprecated: bool,
}

/// A test method as text.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Draft {
    pub source: String,
    /// Those that suit it, best first. It takes the first that its class lacks; failing that, its own with a number.
    pub names: Vec<String>,
    /// What its simple names mean.
    pub imports: Vec<Import>,
    /// It uses JUnit 4's temporary folder under [`FOLDER_RULE_NAME`], which the class may have yet to get.
    pub needs_folder_rule: bool,
    #[serde(default)]
    pub class_set_up: ClassSetUp,
}

impl Sketch {
    /// Whether a mock answers with anything but an empty result.
    pub(super) fn finds_something(&self) -> bool {
        let is_empty = |answer: &str| {
            ["Optional.empty()", "null", "false", "new "].iter().any(|nothing| answer.starts_with(nothing))
        };
        let last_answer = self.setup.iter().rev().find_map(|statement| statement.split_once("Return("));
        last_answer.is_some_and(|(_, answer)| !is_empty(answer))
    }

    pub fn has_stubs(&self) -> bool {
        self.setup.iter().any(|statement| statement.contains("Return(") || statement.contains("Throw("))
    }
}
