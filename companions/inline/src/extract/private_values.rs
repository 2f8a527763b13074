//! Values that must not get into a repository: secrets, and paths of this machine.

use crate::java_value::elements;
use crate::stored::contents;
use serde_json::Value;
use std::path::Path;
use throwline_host::secrets::{is_secret_name, value_contains_secret};

pub(super) struct PrivateValues {
    folders: Vec<String>,
}

impl PrivateValues {
    pub fn here(root: &Path) -> Self {
        let mut folders = vec![root.to_string_lossy().into_owned()];
        for folder in [std::env::home_dir(), Some(std::env::temp_dir()), Some("/dev/shm".into())].into_iter().flatten()
        {
            if folder.parent().is_some() {
                folders.push(folder.join("").to_string_lossy().into_owned());
            }
        }
        Self { folders }
    }

    /// What is wrong with the value of the variable `name`, as the end of a sentence that begins "its values".
    pub fn flaw(&self, name: &str, value: &Value) -> Option<&'static str> {
        for (name, value) in contents(name, value) {
            if let Some(text) = text(value).filter(|text| !text.is_empty()) {
                if is_secret_name(name) || value_contains_secret(&text) {
                    return Some("look like secrets");
                }
                if self.folders.iter().any(|folder| text.contains(folder)) {
                    return Some("hold paths of this machine");
                }
            } else if number(value).is_some_and(|number| value_contains_secret(&number)) {
                return Some("look like secrets");
            }
        }
        None
    }
}

/// Bytes and chars may spell one too.
fn text(value: &Value) -> Option<String> {
    let units = match value["type"].as_str() {
        None => return value.as_str().map(str::to_owned),
        Some("[B" | "[C") => elements(value)?,
        Some("java.lang.String") => value["text"].as_str()?.split(' ').collect(),
        Some(_) => return None,
    };
    Some(units.iter().map(|unit| unit.parse().ok().and_then(char::from_u32).unwrap_or('?')).collect())
}

/// A PIN or an account's number may have come from a variable.
fn number(value: &Value) -> Option<String> {
    if value["type"] == "java.lang.Long" {
        return value["text"].as_str().map(str::to_owned);
    }
    value.as_i64().map(|number| number.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn secrets_are_known_by_name_and_by_form_wherever_they_lie() {
        let private = PrivateValues { folders: vec!["/home/me/".into()] };
        let key = format!("AKIA{}", "X".repeat(16));
        let bytes = key.bytes().map(|byte| byte.to_string()).collect::<Vec<_>>().join(" ");
        for (name, value) in [
            ("user.password", json!("x")),
            ("text", json!("jdbc:x://me:pw@host")),
            ("text", json!("a=1&api_key=abc")),
            ("data", json!({"type": "[B", "length": 99, "text": bytes})),
            (
                "this",
                json!({"type": "a.B", "fields": {"authToken": {"type": "java.lang.StringBuilder", "parts": ["x"]}}}),
            ),
        ] {
            assert_eq!(private.flaw(name, &value), Some("look like secrets"), "{value}");
        }
        assert_eq!(private.flaw("file", &json!("file:/home/me/a")), Some("hold paths of this machine"));
        for (name, value) in
            [("token", json!("<p>")), ("passwordLength", json!(8)), ("text", json!("SGVsbG8gV29ybGQ="))]
        {
            assert_eq!(private.flaw(name, &value), None, "{value}");
        }
    }
}
