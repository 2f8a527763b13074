//! The files that hold the values which have no short Java expression. A test names one by a string literal.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use throwline_host::content::sha256;
use throwline_project::Module;

pub(crate) const FOLDER: &str = "inline-values";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 4 << 20;

#[derive(Serialize, Deserialize)]
struct Document {
    version: u32,
    /// The only classes that restoring may make.
    types: BTreeSet<String>,
    value: Value,
}

/// Beside the test sources, so that no jar gets them.
pub(crate) fn folder(module: &Module) -> PathBuf {
    let tests =
        module.test_roots.first().and_then(|root| root.parent()).filter(|around| around.starts_with(&module.dir));
    tests.unwrap_or(&module.dir).join(FOLDER)
}

/// The name of the file that a Java expression stands for, if it does.
pub(crate) fn named_by(code: &str) -> Option<&str> {
    let name = code.strip_prefix('"')?.strip_prefix(FOLDER)?.strip_prefix('/')?.strip_suffix('"')?;
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    if is_plain && name.ends_with(".json") { Some(name) } else { None }
}

pub(crate) fn reference(name: &str) -> String {
    format!("\"{FOLDER}/{name}\"")
}

/// The name and the content of the file for a value of a statement in `source`.
pub(crate) fn write(source: &Path, value: &Value) -> (String, Vec<u8>) {
    let document = Document { version: VERSION, types: types(value), value: value.clone() };
    let bytes = (serde_json::to_string_pretty(&document).unwrap_or_default() + "\n").into_bytes();
    let class =
        source.file_stem().unwrap_or_default().to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    (format!("{class}-{}.json", &sha256(&bytes)[..12]), bytes)
}

pub(crate) fn load(file: &Path) -> Result<Value, String> {
    if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_BYTES) {
        return Err(format!("it is larger than {} MiB", MAX_BYTES >> 20));
    }
    read(&std::fs::read(file).map_err(|cause| cause.to_string())?)
}

pub(crate) fn read(bytes: &[u8]) -> Result<Value, String> {
    let json: Value = serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
        .map_err(|cause| format!("it is not JSON: {cause}"))?;
    if json["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
        return Err(format!("it has version {}, which needs a newer throwline", json["version"]));
    }
    let document: Document = serde_json::from_value(json).map_err(|cause| cause.to_string())?;
    match types(&document.value).difference(&document.types).next() {
        Some(stranger) => Err(format!("it holds a {stranger}, which is not among its recorded types")),
        None => Ok(document.value),
    }
}

/// A value and all inside it, each with the name of the nearest field that holds it.
pub(crate) fn contents<'a>(name: &'a str, value: &'a Value) -> Vec<(&'a str, &'a Value)> {
    let (mut all, mut next) = (vec![(name, value)], 0);
    while let Some((name, value)) = all.get(next).copied() {
        all.extend(value["parts"].as_array().into_iter().flatten().map(|part| (name, part)));
        all.extend(value["fields"].as_object().into_iter().flatten().map(|(name, field)| (name.as_str(), field)));
        next += 1;
    }
    all
}

fn types(value: &Value) -> BTreeSet<String> {
    contents("", value).into_iter().filter_map(|(_, inner)| Some(inner["type"].as_str()?.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_file_gives_back_its_value_unless_it_is_newer_or_has_a_type_that_was_not_recorded() {
        let value = json!({"type": "a.B", "fields": {"type": {"type": "java.util.ArrayList", "parts": [1, "x"]}}});
        let (name, bytes) = write(Path::new("a/Bé.java"), &value);
        let text = String::from_utf8(bytes).unwrap();
        assert_eq!((named_by(&reference(&name)), read(text.as_bytes())), (Some(name.as_str()), Ok(value)));

        let edited = |old: &str, new: &str| read(text.replace(old, new).as_bytes()).unwrap_err();
        assert!(
            edited("\"type\": \"java.util.ArrayList", "\"type\": \"a.Other").contains("a.Other, which is not among")
        );
        assert!(edited("\"version\": 1", "\"version\": 2").contains("newer throwline"));
        assert!(edited("}", "").contains("not JSON"));
    }

    #[test]
    fn a_reference_cannot_leave_the_folder() {
        assert_eq!(["\"inline-values/../a.json\"", "\"inline-values/a.txt\"", "\"a.json\""].map(named_by), [None; 3]);
    }
}
