//! A method may have two lookups that end in the same exception. An unstubbed mock finds nothing, so a test of the first would
//! pass without it, unless it checks that the second was never made.

use regex::Regex;
use std::sync::LazyLock;
use throwline_analysis::style::{MockitoStyle, Sketch, ThrowStatement};
use throwline_analysis::words::mentions;
use throwline_core::index::{Index, ThrowId};

const VERIFY: &str = "verifyNoInteractions";

/// `sketch` with that check, if there is such a lookup on another mock that `test_class` has as a field.
pub(super) fn with_check(
    sketch: &Sketch,
    index: &Index,
    id: ThrowId,
    test_class: &str,
    style: MockitoStyle,
) -> Option<Sketch> {
    let own = index.throw(id);
    let is_alike = |other_id: &ThrowId| {
        let other = index.throw(*other_id);
        (other.method, &other.exception) == (own.method, &own.exception)
            && other.line > own.end_line
            && ThrowStatement::of(index, *other_id).reads_like(&ThrowStatement::of(index, id))
    };
    let later = index.throw(index.throw_ids().find(is_alike)?);
    let method = index.method(own.method);
    let skipped = (own.end_line + 1).checked_sub(method.start_line)? as usize;
    let between: Vec<&str> = method.source.lines().skip(skipped).take((later.line - own.end_line) as usize).collect();
    let mock = last_store_asked(&between.concat())?;
    let is_used = sketch.setup.iter().any(|statement| mentions(statement, &mock));
    let is_field = mentions(test_class, &mock) || sketch.class_set_up.fields.iter().any(|field| field.name == mock);
    if is_used || !is_field || !sketch.has_stubs() {
        return None;
    }
    let mut checked = sketch.clone();
    if style.is_qualified {
        checked.checks.push(format!("Mockito.{VERIFY}({mock});"));
    } else {
        checked.checks.push(format!("{VERIFY}({mock});"));
        checked.static_imports.insert(format!("org.mockito.Mockito.{VERIFY}"));
    }
    Some(checked)
}

/// `limits` for `limits.findByClient(client)`.
fn last_store_asked(code: &str) -> Option<String> {
    static LOOKUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\w+)\s*\.\s*find\w*\(").expect("a valid regex"));
    LOOKUP.captures_iter(code).last().map(|found| found[1].to_owned())
}
