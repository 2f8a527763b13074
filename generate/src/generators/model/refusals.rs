//! What a model's test may not do, as far as its text shows. Its effects are the guard's business.

use throwline_analysis::syntax::parse_test_method;
use throwline_analysis::traces::call_name;
use throwline_core::index::Index;

/// Calls that make a test slow, flaky or bound to what is private.
const REFUSED_CALLS: [&str; 7] =
    ["sleep", "setAccessible", "currentTimeMillis", "nanoTime", "now", "random", "randomUUID"];

pub fn refused_call(index: &Index, method: &str) -> Option<String> {
    // A test may call the project's own method of such a name.
    let is_refused = |call: &String| {
        REFUSED_CALLS.contains(&call.as_str()) && index.method_ids().all(|id| call_name(index, id) != call)
    };
    let call = parse_test_method(method).and_then(|parsed| parsed.calls.into_iter().find(is_refused));
    call.or(["new Random()", "new Date()"].into_iter().find(|text| method.contains(text)).map(str::to_owned))
}
