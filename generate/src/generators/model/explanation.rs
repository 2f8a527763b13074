//! What `explain` adds to a throw's entry: its trace, its relevant tests and its first prompt.

use super::access::ModelOptions;
use super::context::prompt_context;
use crate::targets::{Target, TestConstraints};
use throwline_core::Result;
use throwline_core::completer::ChatFormat;
use throwline_core::report::{Explanation, RelevantTest, TraceFrame};
use throwline_host::files::relative;
use throwline_workspace::ProbedModule;

const TESTS_LISTED: usize = 5;

pub(crate) fn explanation(
    probed: &ProbedModule,
    target: &Target,
    constraints: &TestConstraints,
    format: &dyn ChatFormat,
    options: &ModelOptions,
) -> Result<Explanation> {
    let (index, route) = (&probed.index, &target.route);
    let frame = |frame: &throwline_core::trace::Frame| TraceFrame {
        method: index.method(frame.method).signature.clone(),
        file: relative(&probed.root, &index.owner(frame.method).file),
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
    if target.has_entry
        && let Ok(destination) = route.destination(probed, constraints)
    {
        let examples = probed.relevant_tests(&route.trace, &destination.source);
        let prompt =
            options.prompt(&prompt_context(probed, route, &destination, examples.first(), constraints), format)?;
        explanation.relevant_tests = (examples.iter().take(TESTS_LISTED))
            .map(|example| RelevantTest {
                file: relative(&probed.root, &example.source.path),
                class: example.method.class.clone(),
                name: example.method.name.clone(),
                line: example.method.line,
            })
            .collect();
        explanation.destination = Some(relative(&probed.root, &destination.source.path));
        explanation.prompt = Some(format.render(&prompt.chat)?);
        explanation.prompt_tokens = Some(prompt.tokens);
    }
    Ok(explanation)
}
