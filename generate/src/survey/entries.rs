//! A throw as the report describes it.

use crate::context::context;
use crate::model_generator::ModelOptions;
use crate::target::{Target, Wishes};
use crate::workbench::Workbench;
use throwline_core::Result;
use throwline_core::completer::ChatFormat;
use throwline_core::index::Access;
use throwline_core::report::{Entry, Explanation, RelevantTest, Status, TraceFrame};
use throwline_host::files::relative;
use throwline_host::secrets::redact;

const TESTS_LISTED: usize = 5;

/// `ignored` is the user's reason, which a test that fires the throw makes needless.
pub(super) fn entry(bench: &Workbench, target: &Target, ignored: Option<String>) -> Entry {
    let index = &bench.index;
    let throw = index.throw(target.id);
    let method = index.method(throw.method);
    let firing = bench.firing(target.id, bench.options.from_scratch);
    let (status, reason) = match (firing.is_empty(), ignored, bench.unmeasured(target.id)) {
        (false, ..) => (Status::Covered, None),
        (true, Some(reason), _) => (Status::Ignored, Some(reason)),
        (true, None, Some(reason)) => (Status::Unmeasured, Some(reason.clone())),
        (true, None, None) => (Status::Uncovered, None),
    };
    Entry {
        file: relative(&bench.root, &index.owner(throw.method).file),
        line: throw.line,
        exception: throw.exception.clone(),
        check: throw.check().map(str::to_owned),
        method: method.signature.clone(),
        public: method.access == Access::Public,
        entry: index.method(target.route.trace.entry()).signature.clone(),
        guard: redact(&target.route.guard.to_string()).into_owned(),
        guard_exact: target.route.guard.is_exact(),
        status,
        generator: None,
        reason,
        test: None,
        covered_by: firing.into_iter().flatten().take(TESTS_LISTED).map(ToString::to_string).collect(),
        samples: None,
        explanation: None,
    }
}

pub(super) fn explanation(
    bench: &Workbench,
    target: &Target,
    wishes: &Wishes,
    format: &dyn ChatFormat,
    options: &ModelOptions,
) -> Result<Explanation> {
    let (index, route) = (&bench.index, &target.route);
    let frame = |frame: &throwline_core::trace::Frame| TraceFrame {
        method: index.method(frame.method).signature.clone(),
        file: relative(&bench.root, &index.owner(frame.method).file),
        line: frame.line,
    };
    let mut explanation = Explanation {
        trace: route.trace.frames.iter().map(frame).collect(),
        trace_origin: route.trace.origin,
        relevant_tests: Vec::new(),
        destination: None,
        prompt: None,
        prompt_tokens: None,
    };
    if let Some(destination) = route.destination(bench, wishes).ok().filter(|_| target.has_entry) {
        let examples = bench.suite.relevant(index, &route.trace, &destination.source);
        let prompt = options.prompt(&context(bench, route, &destination, examples.first(), wishes), format)?;
        explanation.relevant_tests = (examples.iter().take(TESTS_LISTED))
            .map(|example| RelevantTest {
                file: relative(&bench.root, &example.source.path),
                class: example.method.class.clone(),
                name: example.method.name.clone(),
                line: example.method.line,
            })
            .collect();
        explanation.destination = Some(relative(&bench.root, &destination.source.path));
        explanation.prompt = Some(format.render(&prompt.chat)?);
        explanation.prompt_tokens = Some(prompt.tokens);
    }
    Ok(explanation)
}
