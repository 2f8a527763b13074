//! Says which call a `catch` saw fail: `PageFails`. Where several could have, it says nothing.

use super::written::{calls_in, has_statement};
use crate::style::Sketch;
use crate::words::{camel, is_among};
use throwline_core::body::{Call, Catch, Dispatch, Statement};

/// A call may raise these without declaring them.
const ANY_FAILURE: &str = "Error Exception RuntimeException Throwable";

/// The one call of `attempt` that the test stubs to throw.
pub fn stubbed_failure(attempt: &Statement, sketch: &Sketch) -> Option<String> {
    let is_stubbed = |call: &Call| {
        let spelt = format!(".{}(", call.name);
        sketch.setup.iter().any(|statement| statement.contains("Throw(") && statement.contains(&spelt))
    };
    let mut calls = calls_in(attempt);
    // The others may be among the stub's arguments.
    calls.retain(|call| {
        is_stubbed(call) && !call.owner.class_name().is_some_and(|class| class.starts_with("java.lang."))
    });
    failure_of(&calls, sketch)
}

/// The one call of `attempt` that declares what is caught.
pub fn declared_failure(catch: &Catch, attempt: &Statement, sketch: &Sketch) -> Option<String> {
    let catches_anything = catch.types.iter().any(|ty| is_among(ANY_FAILURE, &ty.short_name()));
    if catches_anything || has_statement(attempt, |statement| matches!(statement, Statement::Throw(_))) {
        return None;
    }
    let mut calls = calls_in(attempt);
    calls.retain(|call| !call.declares.is_empty());
    let declares_all = |call: &&Call| catch.types.iter().all(|ty| call.declares.contains(ty));
    if calls.iter().all(declares_all) { failure_of(&calls, sketch) } else { None }
}

fn failure_of(calls: &[&Call], sketch: &Sketch) -> Option<String> {
    let call = calls.first()?;
    if call.dispatch == Dispatch::New || calls.iter().any(|other| other.name != call.name) {
        return None;
    }
    // `saveThrowsWhenSaveFails` would say nothing.
    let has_own_name = sketch.callee.as_ref() != Some(&call.name);
    let what = if has_own_name { call.name.clone() } else { call.owner.short_name().replace('.', "") };
    Some(format!("{}Fails", camel(&what)))
}
