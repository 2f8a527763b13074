//! Makes the most of a reply. A verdict costs far less than a sample, so each reply is tried as
//! written and then in tidier forms: the call alone under the assertion, without the set-up that
//! does not compile or is not needed.

use super::waiting::{with_full_names, with_waits};
use throwline_analysis::steps::{self, Step};
use throwline_analysis::style::Sketch;
use throwline_analysis::syntax::parse_statements;
use throwline_core::Result;
use throwline_core::verdict::Verdict;
use throwline_prompts::TestFrame;

const MAX_CALLS_TRIED: usize = 4;
const MAX_STATEMENTS_DROPPED: usize = 3;

/// Judges a test method, given as source.
pub(crate) type Judge<'a> = dyn FnMut(&str) -> Result<Verdict> + 'a;

pub(crate) struct Refined {
    pub as_written: Verdict,
    /// The nearest that any form came.
    pub best: Verdict,
    /// The forms that were verified, tidiest first.
    pub verified: Vec<String>,
    /// The tidiest form as statements, if it has one call under its assertion.
    pub sketch: Option<Sketch>,
}

#[derive(Clone)]
pub(super) struct Focus {
    pub setup: Vec<String>,
    pub call: String,
}

/// The method under test.
#[derive(Clone, Copy)]
pub(crate) struct EntryMethod<'a> {
    pub name: &'a str,
    pub returns: &'a str,
    /// The user chose it, so a test that gets to the throw by another call will not do.
    pub is_required: bool,
}

/// `body` is what the model wrote inside `frame`.
pub(crate) fn refine(frame: &TestFrame, body: &str, entry: EntryMethod, judge: &mut Judge) -> Result<Option<Refined>> {
    let steps = steps::steps(body);
    if steps.is_empty() {
        return Ok(None);
    }
    let indent = format!("\n{}", frame.body_indent());
    let whole = frame.around(steps::parsable_prefix(body).unwrap_or_default().replace(&indent, "\n").trim());
    let as_written = judge(&whole)?;
    let mut refined = Refined { best: as_written.clone(), as_written, verified: Vec::new(), sketch: None };

    // A part fires only if the whole does, unless the whole did not compile or an assertion stopped it.
    let is_promising = match refined.as_written {
        Verdict::CompileError { .. } => true,
        Verdict::Failed { .. } => steps.iter().any(|step| step.is_inert),
        _ => refined.as_written.fired(),
    };
    let mut forms = Vec::new();
    for focus in foci(&steps, entry, refined.as_written.fired()).into_iter().take(MAX_CALLS_TRIED) {
        let waiting =
            if refined.as_written == Verdict::Verified { Vec::new() } else { with_waits(&focus, entry.returns) };
        forms.extend(if is_promising { Some(focus) } else { None });
        forms.extend(waiting);
    }
    for focus in forms {
        let (mut focus, mut verdict) = mend(frame, focus, judge)?;
        if matches!(verdict, Verdict::CompileError { .. })
            && let Some(qualified) = with_full_names(&focus)
        {
            (focus, verdict) = mend(frame, qualified, judge)?;
        }
        refined.best = refined.best.max(verdict.clone());
        if verdict == Verdict::Verified {
            let (short, declares_throws) = shrink(frame, focus.clone(), judge)?;
            refined.verified = vec![
                frame.focused(&short.setup, &short.call, declares_throws),
                frame.focused(&focus.setup, &focus.call, true),
            ];
            // A sketch holds an expression, and no block.
            refined.sketch = if short.call.starts_with('{') { None } else { Some(sketch(short, declares_throws)) };
            refined.verified.dedup();
            break;
        }
    }
    if refined.as_written == Verdict::Verified && !entry.is_required {
        refined.verified.push(whole);
    } else if refined.verified.is_empty() && refined.best == Verdict::Verified {
        refined.best = Verdict::Unconfirmed { detail: format!("the exception did not come from {}", entry.name) };
    }
    Ok(Some(refined))
}

/// The calls that may be the throwing one: those of the entry first, then each statement's own.
fn foci(steps: &[Step], entry: EntryMethod, target_fired: bool) -> Vec<Focus> {
    let focus = |position: usize, call: &str| Focus {
        setup: steps[..position].iter().filter(|step| !step.is_inert).map(|step| step.source.clone()).collect(),
        call: call.to_owned(),
    };
    let calls =
        || steps.iter().enumerate().flat_map(|(position, step)| step.calls.iter().map(move |call| (position, call)));
    let mut foci: Vec<Focus> = calls()
        .filter(|(_, call)| call.name == entry.name)
        .map(|(position, call)| focus(position, &call.source))
        .collect();
    if !entry.is_required && (foci.is_empty() || target_fired) {
        let outermost =
            steps.iter().enumerate().rev().filter_map(|(position, step)| Some((position, step.calls.first()?)));
        foci.extend(
            outermost.filter(|(_, call)| call.name != entry.name).map(|(position, call)| focus(position, &call.source)),
        );
    }
    foci
}

/// Drops set-up statements that do not compile, as long as the call itself does.
fn mend(frame: &TestFrame, mut focus: Focus, judge: &mut Judge) -> Result<(Focus, Verdict)> {
    let mut verdict = judge(&frame.focused(&focus.setup, &focus.call, true))?;
    for _ in 0..MAX_STATEMENTS_DROPPED {
        let Verdict::CompileError { errors } = &verdict else { break };
        let Some(broken) = errors.first().and_then(|(line, _)| frame.setup_at(&focus.setup, *line)) else { break };
        focus.setup.remove(broken);
        verdict = judge(&frame.focused(&focus.setup, &focus.call, true))?;
    }
    Ok((focus, verdict))
}

/// Removes or inlines each statement, and drops the `throws` clause, where the test stays verified.
fn shrink(frame: &TestFrame, mut focus: Focus, judge: &mut Judge) -> Result<(Focus, bool)> {
    // From the end, so that a variable's uses go before its declaration.
    for position in (0..focus.setup.len()).rev() {
        let mut setup = focus.setup.clone();
        let removed = setup.remove(position);
        let call = steps::inlined(&removed, &focus.call).unwrap_or_else(|| focus.call.clone());
        if judge(&frame.focused(&setup, &call, true))? == Verdict::Verified {
            focus = Focus { setup, call };
        }
    }
    let declares_throws = judge(&frame.focused(&focus.setup, &focus.call, false))? != Verdict::Verified;
    Ok((focus, declares_throws))
}

fn sketch(Focus { setup, call }: Focus, declares_throws: bool) -> Sketch {
    let callee =
        steps::steps(&format!("{call};")).first().and_then(|step| step.calls.first()).map(|called| called.name.clone());
    let statements = parse_statements(&setup.join("\n")).unwrap_or_default();
    Sketch {
        callee: callee.filter(|name| !name.starts_with(char::is_uppercase)),
        variables: statements.into_iter().flat_map(|statement| statement.declares).collect(),
        setup_throws: declares_throws.then(|| "java.lang.Exception".to_owned()).into_iter().collect(),
        setup,
        call,
        ..Sketch::default()
    }
}
