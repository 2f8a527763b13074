//! How typed messages travel to the JVMs and back.
//!
//! The tool JVM reads JSON. A runner JVM may load no library of ours, so it reads lines of `key=value` instead. All of
//! them answer with lines of JSON.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throwline_core::text::one_line;
use throwline_core::{Error, Result};
use throwline_host::secrets::redact;

/// What a runner JVM is started for: the name of a class that implements `throwline.runner.Role`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Role(pub &'static str);

impl Role {
    pub(crate) const TESTS: Self = Self("throwline.runner.TestRunner");
    pub(crate) const SEARCH: Self = Self("throwline.runner.Explorer");
}

/// A message to the tool JVM or a service, as one line.
pub(crate) fn json_line(message: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(message).map_err(unsendable)? + "\n")
}

/// A message to a runner JVM, as `Request.java` reads it. A list repeats its key, and `None` and `false` leave it out.
pub(crate) fn key_value_lines(message: &impl Serialize) -> Result<String> {
    let mut lines = String::new();
    if let Value::Object(fields) = serde_json::to_value(message).map_err(unsendable)? {
        for (key, value) in &fields {
            add_lines(key, value, &mut lines);
        }
    }
    Ok(lines + "\n")
}

fn add_lines(key: &str, value: &Value, lines: &mut String) {
    match value {
        Value::Null | Value::Bool(false) => {}
        Value::Array(elements) => {
            for element in elements {
                add_lines(key, element, lines);
            }
        }
        Value::String(text) => *lines += &format!("{key}={}\n", text.replace(['\n', '\r'], "\0")),
        other => *lines += &format!("{key}={other}\n"),
    }
}

fn unsendable(cause: serde_json::Error) -> Error {
    Error::Environment(format!("cannot write a message to a JVM: {cause}; move the project to a path in UTF-8"))
}

/// A whole line that is no `T` comes from a JVM that is alive, so the fault is throwline's own.
pub(crate) fn read_reply<T: DeserializeOwned>(line: &str) -> Result<T> {
    let mut json = serde_json::Deserializer::from_str(line);
    // The helper bounds the depth of what it sends.
    json.disable_recursion_limit();
    <T as Deserialize>::deserialize(&mut json).map_err(|cause| {
        let problem = one_line(&redact(&format!("{cause}, in {line}")));
        Error::Environment(format!("throwline cannot read a reply of its Java helper; please report this: {problem}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_value_cannot_end_its_line_or_its_message() {
        let message = json!({"a": ["x\n\nb=y", 2], "b": false, "c": null, "d": true, "e": {"f": "\n"}});
        assert_eq!(key_value_lines(&message).unwrap(), "a=x\0\0b=y\na=2\nd=true\ne={\"f\":\"\\n\"}\n\n");
    }

    #[test]
    fn a_reply_of_another_shape_is_our_error_and_is_quoted() {
        let error = read_reply::<Vec<u32>>("{\"renamed\":1}\n").unwrap_err().to_string();
        assert!(error.contains("please report") && error.contains("renamed"), "{error}");
    }
}
