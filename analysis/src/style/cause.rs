//! The class by which a test speaks of an exception's cause.

use super::message::is_of_jdk;
use super::statement::ThrowStatement;
use crate::enclosing::Enclosing;
use throwline_core::body::Statement;
use throwline_core::index::{Index, ThrowId};
use throwline_core::verdict::Thrown;

/// Nearly any cause is one of these.
pub const GENERAL_CAUSES: [&str; 2] = ["java.lang.Exception", "java.lang.Throwable"];

/// For a cause that is a library's, the one class that the throw's handler takes. A library may change which subclass it
/// throws, but not that. `None` if nearly any exception is one, or the throw unwraps it.
pub fn cause_as_caught(thrown: &Thrown, index: &Index, id: ThrowId) -> Option<String> {
    let cause = thrown.cause_class.as_deref()?;
    let is_own = index.types.iter().any(|own| own.binary_name == cause);
    if is_own || is_of_jdk(cause) || ThrowStatement::of(index, id).contains("getCause") {
        return None;
    }
    let enclosing = Enclosing::of(index, id)?;
    for statement in &enclosing.statements {
        let Statement::Try(attempt) = statement else { continue };
        let Some(catch) = attempt.catches.iter().find(|catch| enclosing.is_within(&catch.body)) else { continue };
        let [caught] = &catch.types[..] else { return None };
        let is_general = |class: &&str| GENERAL_CAUSES.contains(class) || *class == "java.lang.RuntimeException";
        return caught.class_name().filter(|class| !is_general(class)).map(str::to_owned);
    }
    None
}
