//! A snapshot: for each test, what crossed the boundary, in order.

use crate::value::Value;
use serde::{Deserialize, Deserializer, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Snapshot {
    /// `group:artifact`.
    pub library: String,
    pub version: String,
    /// Where the client uses a method that no test reaches.
    pub unreached: Vec<Use>,
    pub removed: Vec<Removal>,
    pub tests: Tests,
}

/// Begins the name of a call that throwline made up, which is kept like a test.
pub const EDGE_CASE: &str = "<edge case>";

pub type Tests = BTreeMap<TestKey, Test>;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestKey {
    pub module: String,
    /// `a.BTest#parses`, with `[2]` for its second invocation. A class's tear-down has no method, and its static
    /// initialiser is `<clinit>`.
    pub name: String,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Test {
    /// `None` if it varies, or if this is no test method.
    pub outcome: Option<TestStatus>,
    /// The methods whose calls vary in number or order. They are left out.
    pub varying: BTreeSet<String>,
    /// Those of the test's own thread in their order, then the others sorted.
    pub interactions: Vec<Interaction>,
    /// The class to run for it. Like the failure, it is not stored.
    pub run_by: String,
    pub failure: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestStatus {
    Passed,
    Failed,
    Skipped,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Interaction {
    pub method: String,
    /// The file has it as the line's tag.
    #[serde(skip)]
    pub is_callback: bool,
    /// The client's `file:line`.
    pub at: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub on_other_thread: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub this: Option<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "even_null")]
    pub returns: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub throws: Option<Value>,
    /// By "this" or "argument N", the contents after the call of each input that it changed.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub changes: BTreeMap<String, Value>,
    /// For each stream that the call added to, the text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub written: Vec<Value>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Use {
    pub method: String,
    pub at: String,
}

/// A member that the client's classes use and this version lacks.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Removal {
    pub method: String,
    pub at: String,
    pub was: String,
    /// The declarations that now have its name.
    pub now: Vec<String>,
}

/// Returning null is not the same as returning nothing.
pub fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Interaction {
    /// What two interactions must share to be the same one.
    pub fn key(&self) -> (&str, bool, bool) {
        (&self.method, self.is_callback, self.on_other_thread)
    }

    /// Each with its name in `changes`.
    pub fn inputs(&self) -> impl Iterator<Item = (String, &Value)> {
        let arguments = self.args.iter().enumerate().map(|(at, value)| (format!("argument {}", at + 1), value));
        self.this.iter().map(|value| ("this".to_owned(), value)).chain(arguments)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        let outputs = self.returns.iter().chain(&self.throws).chain(self.changes.values()).chain(&self.written);
        self.this.iter().chain(&self.args).chain(outputs)
    }
}

pub fn real_tests(tests: &Tests) -> impl Iterator<Item = &Test> {
    tests.iter().filter(|(key, _)| !key.name.starts_with(EDGE_CASE)).map(|(_, test)| test)
}

impl Snapshot {
    pub fn interactions(&self) -> impl Iterator<Item = &Interaction> {
        real_tests(&self.tests).flat_map(|test| &test.interactions)
    }

    pub fn has_edge_cases(&self) -> bool {
        real_tests(&self.tests).count() < self.tests.len()
    }
}
