//! What a model's test may not do, as far as its text shows.

use throwline_analysis::syntax::parse_test_method;
use throwline_analysis::traces::call_name;
use throwline_core::index::Index;

/// Calls that could do harm outside the disposable working folder, or make a test slow, flaky or
/// bound to what is private.
const REFUSED_CALLS: &str = "ProcessBuilder ServerSocket Socket delete deleteIfExists deleteOnExit exec openConnection \
    openStream sleep setAccessible currentTimeMillis nanoTime now random randomUUID";

pub(crate) fn refused_call(index: &Index, method: &str) -> Option<String> {
    // A test may call the project's own method of such a name.
    let is_refused = |call: &String| {
        REFUSED_CALLS.split_whitespace().any(|refused| refused == call)
            && index.method_ids().all(|id| call_name(index, id) != call)
    };
    let call = parse_test_method(method).and_then(|parsed| parsed.calls.into_iter().find(is_refused));
    let text = ["new Random()", "new Date()", "File(\"/", "Paths.get(\"/", "Path.of(\"/"]
        .into_iter()
        .find(|text| method.contains(text));
    call.or(text.map(|text| if text.contains('/') { "an absolute path" } else { text }.to_owned()))
}
