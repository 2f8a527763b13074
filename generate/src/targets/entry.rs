//! A throw as the report describes it.

use super::Target;
use throwline_core::index::Access;
use throwline_core::report::{Entry, Status};
use throwline_host::files::relative;
use throwline_host::secrets::redact;
use throwline_workspace::ProbedModule;

/// The most tests that fire a throw which its entry names.
const TESTS_LISTED: usize = 5;

/// `ignored` is the user's reason, which a test that fires the throw makes needless.
pub(crate) fn entry_of(probed: &ProbedModule, target: &Target, ignored: Option<String>) -> Entry {
    let index = &probed.index;
    let throw = index.throw(target.id);
    let method = index.method(throw.method);
    let firing = probed.firing(target.id, probed.options.from_scratch);
    let (status, reason) = match (firing.is_empty(), ignored, probed.unmeasured(target.id)) {
        (false, ..) => (Status::Covered, None),
        (true, Some(reason), _) => (Status::Ignored, Some(reason)),
        (true, None, Some(reason)) => (Status::Unmeasured, Some(reason.clone())),
        (true, None, None) => (Status::Uncovered, None),
    };
    Entry {
        file: relative(&probed.root, &index.owner(throw.method).file),
        line: throw.line,
        exception: throw.exception.clone(),
        kind: throw.kind_name().to_owned(),
        check: throw.check().map(str::to_owned),
        method: method.signature.clone(),
        public: method.access == Access::Public,
        entry: index.method(target.route.trace.entry()).signature.clone(),
        guard: redact(&target.route.guard.to_string()).into_owned(),
        guard_exact: target.route.guard.is_exact(),
        status,
        generator: None,
        reason,
        reason_code: None,
        test: None,
        covered_by: firing.into_iter().flatten().take(TESTS_LISTED).map(ToString::to_string).collect(),
        samples: None,
        explanation: None,
    }
}
