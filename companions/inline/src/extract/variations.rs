//! Inputs made of a statement's own texts. No test may have brought a "tch" to `replace("tch", "2ch")`.

use crate::jvm::Case;
use serde_json::Value;

const MAX_VARIATIONS: usize = 40;
/// Without these, many a regex matches itself.
const REGEX_SIGNS: &str = r"^$\()[]?*+";

/// Each has one string of `values` replaced, and no check yet.
pub(super) fn varied(values: &[Value], texts: &[String]) -> Vec<Case> {
    let mut forms: Vec<String> = Vec::new();
    for text in texts {
        for plain in [text.clone(), text.replace(|c| REGEX_SIGNS.contains(c), "")] {
            if !plain.is_empty() && !forms.contains(&plain) {
                forms.extend([plain.clone(), format!("a{plain}b{plain}c")]);
            }
        }
    }
    let with = |at: usize, form: &String| {
        let mut values = values.to_vec();
        values[at] = form.as_str().into();
        Case { values, checks: Vec::new() }
    };
    let strings = || (0..values.len()).filter(|at| values[*at].is_string());
    forms.iter().flat_map(|form| strings().map(move |at| with(at, form))).take(MAX_VARIATIONS).collect()
}
