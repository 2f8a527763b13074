//! Values that must not get into a repository: what looks like a secret, and what belongs to this machine.

use crate::java_value::elements;
use crate::stored::contents;
use regex::Regex;
use serde_json::Value;
use std::path::Path;
use std::sync::LazyLock;

const SECRET_NAME: &str = r"pass(word|wd|phrase)|secret|credential|(api|private|access|signing)[_-]?key|(access|auth|api|bearer|refresh|session)[_-]?token|authorization";
/// A shorter text may be in any value by chance.
const SHORTEST_TELLTALE: usize = 6;

static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("(?i){SECRET_NAME}")).expect("a valid regex"));
static TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"-----BEGIN [A-Z ]*PRIVATE KEY",
        r"(AKIA|ASIA)[0-9A-Z]{16}",
        r"(gh[pousr]_|github_pat_|glpat-|xox[a-z]-|\b[sr]k[-_]|AIza|\bhf_|\bnpm_)[0-9A-Za-z_-]{20}",
        r"eyJ[0-9A-Za-z_-]{8,}\.eyJ",
        r"://[^/\s:@]+:[^/\s@]+@",
        r"\b(Bearer|Basic) [0-9A-Za-z._~+/=-]{16}",
        &format!(r#"(?i:{SECRET_NAME})["']?\s*[:=]\s*["']?[^\s"'&<]{{3}}"#),
    ];
    Regex::new(&forms.join("|")).expect("a valid regex")
});

pub(super) struct Sensitive {
    /// The values of the environment's secrets.
    secrets: Vec<String>,
    folders: Vec<String>,
}

impl Sensitive {
    pub fn here(root: &Path) -> Self {
        let is_secret = |name: &str| NAME.is_match(name) || name.ends_with("_TOKEN") || name.ends_with("_KEY");
        let variables = std::env::vars_os().filter(|(name, _)| is_secret(&name.to_string_lossy()));
        let secrets = variables.map(|(_, value)| value.to_string_lossy().into_owned());
        let outer = [std::env::home_dir(), Some(std::env::temp_dir()), Some("/dev/shm".into())];
        let outer =
            outer.into_iter().flatten().filter(|folder| folder.parent().is_some()).map(|folder| folder.join(""));
        Self {
            secrets: secrets.filter(|value| value.len() >= SHORTEST_TELLTALE).collect(),
            folders: outer.chain([root.to_owned()]).map(|folder| folder.to_string_lossy().into_owned()).collect(),
        }
    }

    /// What is wrong with the value of the variable `name`, as the end of a sentence that begins "its values".
    pub fn flaw(&self, name: &str, value: &Value) -> Option<&'static str> {
        contents(name, value).into_iter().find_map(|(name, value)| {
            let text = text(value).filter(|text| !text.is_empty())?;
            let has_one = |telltales: &[String]| telltales.iter().any(|telltale| text.contains(telltale));
            if NAME.is_match(name) || TEXT.is_match(&text) || has_one(&self.secrets) {
                return Some("look like secrets");
            }
            has_one(&self.folders).then_some("hold paths of this machine")
        })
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

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn secrets_are_known_by_name_by_form_and_by_value_wherever_they_lie() {
        let sensitive = Sensitive { secrets: vec!["from-the-environment".into()], folders: vec!["/home/me/".into()] };
        let key = format!("AKIA{}", "X".repeat(16));
        let bytes = key.bytes().map(|byte| byte.to_string()).collect::<Vec<_>>().join(" ");
        for (name, value) in [
            ("user.password", json!("x")),
            ("text", json!("jdbc:x://me:pw@host")),
            ("text", json!("a=1&api_key=abc")),
            ("text", json!("it is from-the-environment")),
            ("data", json!({"type": "[B", "length": 99, "text": bytes})),
            (
                "this",
                json!({"type": "a.B", "fields": {"authToken": {"type": "java.lang.StringBuilder", "parts": ["x"]}}}),
            ),
        ] {
            assert_eq!(sensitive.flaw(name, &value), Some("look like secrets"), "{value}");
        }
        assert_eq!(sensitive.flaw("file", &json!("file:/home/me/a")), Some("hold paths of this machine"));
        for (name, value) in
            [("token", json!("<p>")), ("passwordLength", json!(8)), ("text", json!("SGVsbG8gV29ybGQ="))]
        {
            assert_eq!(sensitive.flaw(name, &value), None, "{value}");
        }
    }
}
