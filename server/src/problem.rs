//! Why a request gets no answer.

use serde::{Deserialize, Serialize};
use throwline_core::Error;
use utoipa::ToSchema;

/// Codes are added, and never change their meaning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    BadRequest,
    ContextLengthExceeded,
    Unauthorized,
    ForeignHost,
    ForeignOrigin,
    OutsideProject,
    NotFound,
    NoProject,
    NoLocalModel,
    MethodNotAllowed,
    Timeout,
    ProjectBroken,
    TooLarge,
    BadInput,
    QueueFull,
    Internal,
    ModelUnavailable,
    Cancelled,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    pub code: Code,
    /// The cause and the remedy, for a person.
    pub message: String,
}

pub type Handled<T> = Result<T, Problem>;

impl Code {
    pub fn because(self, message: impl Into<String>) -> Problem {
        Problem { code: self, message: message.into() }
    }
}

impl Problem {
    pub fn queue_full() -> Self {
        Code::QueueFull.because("too many requests are waiting; ask again shortly")
    }

    pub fn internal() -> Self {
        Code::Internal.because("throwline has a fault of its own; please report it with the server's log")
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Input(_) => Code::BadInput,
            Error::Environment(_) => Code::ProjectBroken,
            Error::Cancelled => Code::Cancelled,
        };
        code.because(error.to_string())
    }
}

/// A panic ends one request and not its thread.
pub fn contained<T>(work: impl FnOnce() -> Handled<T>) -> Handled<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Problem::internal()))
}
