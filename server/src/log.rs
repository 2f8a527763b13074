//! One line of JSON on standard error for each event.

use serde_json::Value;
use std::io::Write;
use std::time::SystemTime;

pub fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}

/// `fields` is an object.
pub fn event(name: &str, mut fields: Value) {
    (fields["time"], fields["event"]) = (now().into(), name.into());
    let _ = std::io::stderr().write_all(format!("{fields}\n").as_bytes());
}
