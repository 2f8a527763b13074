//! Why a throw has no test: a stable code, with the advice that goes with it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Its JSON names are a contract: add to them, never change them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReasonCode {
    NoEntry,
    MethodNotReached,
    ConditionNotMet,
    NothingFailed,
    NullDereference,
    Caught,
    NoTestClass,
    NoFramework,
    PromptTooLong,
    NoCode,
    NotCompiled,
    ThrowNotReached,
    OtherThrow,
    NotRun,
    NotFinished,
    Refused,
    NotRepeatable,
    GateRefused,
    BuildRefused,
    SourceChanged,
    OutOfTime,
    Defensive,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Miss {
    pub code: ReasonCode,
    /// The particulars, for a person.
    pub reason: String,
}

impl ReasonCode {
    pub fn because(self, reason: impl Into<String>) -> Miss {
        Miss { code: self, reason: reason.into() }
    }

    /// What a user can do. `docs/report.md` has the same words.
    pub fn advice(self) -> &'static str {
        match self {
            Self::NoEntry => "It is dead code, a static initialiser, or reached only by reflection or a library.",
            Self::MethodNotReached => {
                "Write a passing test that makes the call which the reason names; `mutate` starts from it."
            }
            Self::ConditionNotMet => {
                "Set up what the reason names, by hand or in a passing test that `mutate` can start from. `explain` shows the whole guard."
            }
            Self::NothingFailed => {
                "Write a test in which the call that the reason names fails, through bad input or a stub."
            }
            Self::NullDereference => "The search found no real failure; write a test in which a collaborator fails.",
            Self::Caught => "The project's own code catches or wraps the exception; try `--via` a nearer method.",
            Self::NoTestClass => {
                "Have the build include a test class in that package, or name one that it runs with `--test-file`."
            }
            Self::NoFramework => "Add JUnit or TestNG to the module as a test dependency.",
            Self::PromptTooLong => "Choose a `--model` with a larger window.",
            Self::NoCode => "Raise `--reply-tokens`, or choose a larger `--model`.",
            Self::NotCompiled => "Try more `--samples`, another `--seed` or a larger `--model`.",
            Self::ThrowNotReached => {
                "Try more `--samples`, another `--seed` or a larger `--model`; or `generate` with `--via`."
            }
            Self::OtherThrow => "An earlier check throws the same type. `explain` shows what the guard needs.",
            Self::NotRun => "The test class is disabled, or its set-up fails.",
            Self::NotFinished => "The calls hang or end the JVM; see `--candidate-timeout`.",
            Self::Refused => {
                "A test would change files, use the network or do something else that none may. Write one with a fake for that."
            }
            Self::NotRepeatable => {
                "A test would depend on the date, the machine, a random number or static state. It needs a clock or a reset that only you can give it."
            }
            Self::GateRefused => {
                "One of the project's checkers refused the test. It is in `.throwline/attempts.log`, to adapt by hand."
            }
            Self::BuildRefused => "Maven or Gradle did not run or pass the test. It is in `.throwline/attempts.log`.",
            Self::SourceChanged => "Run throwline again.",
            Self::OutOfTime => "Sweep again to go on from here, or raise `--budget`.",
            Self::Defensive => {
                "It needs no test. A `throwline:ignore` comment takes it out of what `--fail-under` counts."
            }
        }
    }
}

impl Miss {
    pub fn no_entry() -> Self {
        ReasonCode::NoEntry.because("no method that a test can call leads to it")
    }

    pub fn prompt_too_long(tokens: usize) -> Self {
        ReasonCode::PromptTooLong
            .because(format!("its prompt needs {tokens} tokens, more than the model's window leaves"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use utoipa::PartialSchema;

    #[test]
    fn the_docs_have_each_code_with_its_advice() {
        let schema = serde_json::to_value(ReasonCode::schema()).unwrap();
        let mut table = String::new();
        for name in schema["enum"].as_array().unwrap() {
            let code: ReasonCode = serde_json::from_value(name.clone()).unwrap();
            table += &format!("| `{}` | {} |\n", name.as_str().unwrap(), code.advice());
        }
        assert!(include_str!("../../../docs/report.md").contains(&table), "docs/report.md should have:\n{table}");
    }
}
