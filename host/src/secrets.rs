//! The one filter for secrets: values of the environment, and text that looks like a credential.
//! `docs/secrets.md` gives its rules.

mod filter;
mod forms;
mod public;
mod spellings;
#[cfg(test)]
mod tests;
mod variables;

pub use forms::is_secret_name;

use filter::{Filter, Usage};
use std::borrow::Cow;
use std::path::Path;
use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use throwline_core::literal::Literal;
use variables::Kind;

/// What stands in place of a secret.
pub const MASK: &str = "${secret}";

const VARIABLE_FILES: [&str; 4] = [".env", ".env.local", ".env.test", ".env.test.local"];
/// A folder of that name, as Python's tools make, gives errors without end.
const MAX_FILE_VARIABLES: usize = 10_000;

static FILTER: LazyLock<RwLock<Filter>> = LazyLock::new(|| {
    let mut filter = Filter::default();
    for (name, value) in std::env::vars_os() {
        filter.add(variables::secrets_in(&name.to_string_lossy(), &value.to_string_lossy()));
    }
    for argument in std::env::args_os() {
        let argument = argument.to_string_lossy();
        if forms::find(&argument).is_empty() {
            filter.public.add_text(&argument);
        }
    }
    RwLock::new(filter)
});

fn filter() -> RwLockReadGuard<'static, Filter> {
    FILTER.read().unwrap_or_else(PoisonError::into_inner)
}

fn filter_mut() -> RwLockWriteGuard<'static, Filter> {
    FILTER.write().unwrap_or_else(PoisonError::into_inner)
}

/// What the Java sources and build files under `root` say already is no leak, even if a variable has the same value.
/// The credentials in its `.env` files count like those of the environment, since tests load them from there.
pub fn add_project(root: &Path) {
    filter_mut().public.add_project(root);
    for file in VARIABLE_FILES {
        let Ok(variables) = dotenvy::from_path_iter(root.join(file)) else { continue };
        for (name, value) in variables.take(MAX_FILE_VARIABLES).flatten() {
            add_setting(&name, &value);
        }
    }
}

/// Adds the credentials in a setting that is not in the environment, such as one from Maven's `settings.xml`.
pub fn add_setting(name: &str, value: &str) {
    let mut secrets = variables::secrets_in(name, value);
    secrets.retain(|secret| secret.kind == Kind::Credential && !filter().public.has(&secret.text));
    filter_mut().add(secrets);
}

/// For code, a message or a log.
pub fn contains_secret(text: &str) -> bool {
    !filter().find(text, Usage::Text).is_empty()
}

/// Puts [`MASK`] in place of each secret in code, a message or a log.
pub fn redact(text: &str) -> Cow<'_, str> {
    filter().redact(text, Usage::Text)
}

/// For what leaves the project, as a prompt does: a credential counts even if the sources have it.
pub fn redact_for_sharing(text: &str) -> Cow<'_, str> {
    filter().redact(text, Usage::Shared)
}

/// For a value that the project's code had at run time. None of throwline's own words are in it, so a variable
/// that holds just a word counts too, and so does a short piece of a secret.
pub fn redact_value(value: &str) -> Cow<'_, str> {
    filter().redact(value, Usage::Value)
}

/// Whether [`redact_value`] would change it.
pub fn value_contains_secret(value: &str) -> bool {
    !filter().find(value, Usage::Value).is_empty()
}

/// Redacts each string in `json`. Redacting its text instead could cut an escape in two.
pub fn redact_json(json: &mut serde_json::Value) {
    match json {
        serde_json::Value::String(text) => *text = redact(text).into_owned(),
        serde_json::Value::Array(items) => {
            for item in items.iter_mut() {
                redact_json(item);
            }
        }
        serde_json::Value::Object(members) => {
            for item in members.values_mut() {
                redact_json(item);
            }
        }
        _ => {}
    }
}

/// A recorded call is a member and a token for each argument. One with a secret gets an unknown argument instead,
/// so that no search can repeat it. It has to stay, since later calls refer to results by position.
pub fn redact_call(call: String) -> String {
    let Some((member, tokens)) = call.split_once(' ') else { return call };
    for token in tokens.split(' ') {
        let value = match Literal::from_token(token) {
            Some(Literal::Text(text) | Literal::Chars(text)) => text.to_string(),
            Some(Literal::Bytes(bytes)) => String::from_utf8_lossy(&bytes).into_owned(),
            Some(Literal::Primitive(ty, number)) if !ty.is_floating() => number.to_string(),
            _ => continue,
        };
        if !filter().find(&value, Usage::Seed).is_empty() {
            return format!("{member} ?");
        }
    }
    call
}
