//! What the JVM decided about a candidate test.

use crate::report::ReasonCode;
use serde::Deserialize;
use std::fmt;

/// An exception as a JVM saw it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Thrown {
    /// The class that a test may expect on any JDK, and its superclasses, by binary name.
    pub classes: Vec<String>,
    pub message: Option<String>,
    pub cause_class: Option<String>,
    /// `cause_class`, or a superclass if another JDK may raise another.
    pub lasting_cause_class: Option<String>,
    pub cause_message: Option<String>,
    /// The JDK or a library made it, so its message may change with their version.
    pub is_foreign: bool,
    /// Such a message that was copied into this one.
    pub foreign_text: Option<String>,
    /// Those that are declared outside the JDK, a subclass's first.
    #[serde(default)]
    pub getters: Vec<Getter>,
}

/// A public method of an exception, with the value of the field that it seems to give.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct Getter {
    pub name: String,
    /// The class that declares it, by binary name.
    pub owner: String,
    /// It returns an `int`, say, and not an `Integer`.
    pub is_primitive: bool,
    pub value: GetterValue,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GetterValue {
    Text(String),
    Int(i32),
    Long(i64),
    Boolean(bool),
    /// Of a public enum, whose name is binary.
    Constant {
        class: String,
        name: String,
    },
}

/// Ordered by how near the candidate came, so the greatest is the best reason to give for a miss.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// The reply held no statement, or ran out of tokens before its first one ended.
    NoCode { out_of_tokens: bool },
    /// It makes a call that no generated test should make, and was not run.
    Refused { call: String },
    /// Each error has its line in the test method, starting at 1.
    CompileError { errors: Vec<(u32, String)> },
    /// It was skipped, aborted by an assumption, or not found by JUnit.
    NotRun { detail: String },
    /// It ended the JVM or missed the deadline.
    Died { detail: String },
    /// It did, or tried, what no test may.
    Harmful { what: String },
    /// It failed, and the target did not fire.
    Failed { detail: String },
    /// It passed, but on an exception from somewhere else.
    OtherThrow,
    /// The target fired, but its exception was swallowed, wrapped or thrown outside the check.
    Unchecked { passed: bool },
    /// It passed in the warm JVM, but not in a fresh one or not with the rest of its class.
    Unconfirmed { detail: String },
    /// It passed, and its check received the very exception that the target threw.
    Verified,
}

impl Verdict {
    /// For a throw whose best candidate got this verdict.
    pub fn reason_code(&self) -> ReasonCode {
        match self {
            Self::NoCode { .. } => ReasonCode::NoCode,
            Self::Refused { .. } | Self::Harmful { .. } => ReasonCode::Refused,
            Self::CompileError { .. } => ReasonCode::NotCompiled,
            Self::NotRun { .. } => ReasonCode::NotRun,
            Self::Died { .. } => ReasonCode::NotFinished,
            Self::Failed { .. } => ReasonCode::ThrowNotReached,
            Self::OtherThrow => ReasonCode::OtherThrow,
            Self::Unchecked { .. } => ReasonCode::Caught,
            Self::Unconfirmed { .. } | Self::Verified => ReasonCode::NotRepeatable,
        }
    }

    pub fn compiled(&self) -> bool {
        !matches!(self, Self::NoCode { .. } | Self::Refused { .. } | Self::CompileError { .. })
    }

    pub fn passed(&self) -> bool {
        matches!(self, Self::OtherThrow | Self::Unchecked { passed: true } | Self::Unconfirmed { .. } | Self::Verified)
    }

    pub fn fired(&self) -> bool {
        matches!(self, Self::Unchecked { .. } | Self::Unconfirmed { .. } | Self::Verified)
    }
}

/// Completes the sentence "The candidate ...".
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCode { out_of_tokens: true } => {
                write!(f, "ran out of reply tokens before its code ended; raise --reply-tokens")
            }
            Self::NoCode { out_of_tokens: false } => write!(f, "held no Java statement"),
            Self::Refused { call } => write!(f, "was not run, because it uses {call}"),
            Self::CompileError { errors } => {
                write!(f, "did not compile: {}", errors.first().map_or("", |(_, message)| message))
            }
            Self::NotRun { detail } => write!(f, "did not run: {detail}"),
            Self::Died { detail } => write!(f, "did not finish: {detail}"),
            Self::Harmful { what } => write!(f, "was refused, because it {what}"),
            Self::Failed { detail } => write!(f, "did not reach the throw: {detail}"),
            Self::OtherThrow => write!(f, "passed, but on an exception from another statement"),
            Self::Unchecked { .. } => write!(f, "fired the throw, but its exception did not reach the assertion"),
            Self::Unconfirmed { detail } => write!(f, "passed once, but {detail}"),
            Self::Verified => write!(f, "was verified"),
        }
    }
}
