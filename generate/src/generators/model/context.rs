//! Gathers what a prompt can say about a route: sources, an example, the destination's skeleton,
//! and the frame of the test.

use super::call_shape::{CallShape, Slot, without_package};
use crate::targets::{Route, TestConstraints};
use throwline_analysis::destination::Destination;
use throwline_analysis::suite::Example;
use throwline_analysis::syntax::{Framework, MemberKind, TestMethod};
use throwline_analysis::traces::{call_name, simple_name};
use throwline_analysis::words::mentions;
use throwline_core::index::{Index, MethodKind, ThrowId};
use throwline_core::trace::{Frame, Trace};
use throwline_prompts::{Assertion, Context, Excerpt, Input, Member, TestFrame};
use throwline_workspace::ProbedModule;

pub fn prompt_context(
    probed: &ProbedModule,
    route: &Route,
    destination: &Destination,
    example: Option<&Example>,
    constraints: &TestConstraints,
) -> Context {
    let index = &probed.index;
    let entry = route.trace.entry();
    let name = call_name(index, entry);
    let example = example.map(|example| up_to_call(example.method, name));
    let excerpt = |frame: &Frame| {
        let method = index.method(frame.method);
        Excerpt::new(&method.source, frame.line.saturating_sub(method.start_line) as usize)
    };
    let member = |member: &throwline_analysis::syntax::Member| Member {
        source: member.source.clone(),
        is_needed: member.kind == MemberKind::Fixture
            || (member.kind == MemberKind::Field && member.source.lines().count() == 1)
            || member.names.iter().any(|name| example.as_ref().is_some_and(|example| mentions(example, name))),
    };
    // A base class's private members are of no use, but its fixtures show what the fields hold.
    let members = probed.suite.lineage(&destination.source).enumerate().flat_map(|(level, source)| {
        source.file.members().iter().filter(move |member| level == 0 || !member.is_private)
    });
    let shape = CallShape::of(index, route, &member_names(probed, destination));
    let input = |Slot { type_name, name, makers, last_test, .. }| Input { type_name, name, makers, needed: last_test };
    Context {
        class: without_package(&index.owner(entry).name).to_owned(),
        method: if index.method(entry).kind == MethodKind::Constructor {
            format!("new {name}")
        } else {
            name.to_owned()
        },
        guard: route.guard.to_string(),
        trace: route.trace.frames.iter().map(excerpt).collect(),
        inputs: shape.slots.into_iter().map(input).collect(),
        call: shape.call,
        test_class: destination.source.file.class_name().to_owned(),
        imports: destination.source.file.imports().iter().map(ToString::to_string).collect(),
        members: members.map(member).collect(),
        example,
        attempt: None,
        is_named: constraints.name.is_some(),
        frame: frame(probed, &route.trace, destination, constraints),
    }
}

/// The class that a test of this throw expects, by canonical name.
pub fn expected_exception(index: &Index, id: ThrowId) -> &str {
    let throw = index.throw(id);
    throw.catchable_as.first().unwrap_or(&throw.exception)
}

pub fn frame(
    probed: &ProbedModule,
    trace: &Trace,
    destination: &Destination,
    constraints: &TestConstraints,
) -> TestFrame {
    let exception = simple_name(expected_exception(&probed.index, trace.target));
    let style = probed.test_style(destination);
    let entry = probed.index.method(trace.entry());
    let subject = if entry.kind == MethodKind::Constructor { "constructor" } else { &entry.name };
    TestFrame {
        name: constraints.name.clone().unwrap_or_else(|| style.name(subject, &format!("throws{exception}"))),
        exception: exception.to_owned(),
        assertion: match (style.framework == Framework::TestNg, style.has_assert_throws) {
            (false, true) => Assertion::AssertThrows,
            (false, false) => Assertion::ExpectedAttribute,
            (true, true) => Assertion::ExpectThrows,
            (true, false) => Assertion::ExpectedExceptions,
        },
        is_public: style.is_public,
    }
}

/// The names of the destination's own and inherited fields, helpers and types.
pub fn member_names<'a>(probed: &'a ProbedModule, destination: &'a Destination) -> Vec<&'a str> {
    let members = probed.suite.lineage(&destination.source).flat_map(|source| source.file.members());
    members.flat_map(|member| &member.names).map(String::as_str).collect()
}

/// A test as far as its first call of `name`. What follows checks results, which teaches nothing here.
fn up_to_call(test: &TestMethod, name: &str) -> String {
    let statements = test.statements();
    let Some(call) = statements.iter().position(|statement| statement.calls.iter().any(|called| called == name)) else {
        return test.source.clone();
    };
    let head: String = test.source.split_inclusive('\n').take_while(|line| !line.trim_end().ends_with('{')).collect();
    let load = test.source[head.len()..].lines().next().unwrap_or_default();
    if load.is_empty() {
        return test.source.clone();
    }
    let setup = statements[..call].iter().filter(|statement| !statement.is_assertion);
    let body: String = setup
        .chain([&statements[call]])
        .flat_map(|statement| statement.source.lines())
        .map(|line| format!("    {line}\n"))
        .collect();
    format!("{head}{load}\n{body}}}")
}
