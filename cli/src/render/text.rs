//! The report as text for a person.

use super::status_word;
use throwline_core::report::{
    Entry, Explanation, Gated, GeneratedTest, GeneratorName, ReasonCode, Report, Status, Summary,
};
use throwline_core::trace::TraceOrigin;
use throwline_host::secrets::redact;

pub const ATTEMPT_LOG: &str = ".throwline/attempts.log";

/// Which command's report it is.
#[derive(Clone, Copy)]
pub enum Layout {
    Scan,
    Explain,
    Generate,
    Sweep,
}

/// `has_log` says whether the project has an [`ATTEMPT_LOG`].
pub fn text(report: &Report, layout: Layout, has_log: bool) -> String {
    let entries = report.entries();
    let blocks: Vec<String> = match layout {
        Layout::Scan => {
            let mut listed: Vec<&Entry> = entries.collect();
            listed.sort_by_key(|entry| (entry.status != Status::Uncovered, entry.status == Status::Covered));
            vec![listed.into_iter().map(scan_line).collect(), totals(report), scan_advice(report)]
        }
        Layout::Explain => entries.map(explained).collect(),
        Layout::Generate => entries.map(result_with_advice).chain([written(report, has_log)]).collect(),
        Layout::Sweep => {
            let mut tried: Vec<&Entry> = entries.filter(|entry| entry.status != Status::Covered).collect();
            tried.sort_by_key(|entry| entry.status != Status::Generated);
            tried.into_iter().map(result).chain([totals(report), written(report, has_log)]).collect()
        }
    };
    printable(&blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n"))
}

/// Messages quote source code and exceptions, which must neither show a secret nor drive the terminal.
pub fn printable(text: &str) -> String {
    redact(text).replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

fn heading(entry: &Entry) -> String {
    let exception = entry.exception.rsplit('.').next().unwrap_or_default();
    let check = entry.check.as_ref().map(|check| format!(" from {check}")).unwrap_or_default();
    format!("{:<10} {}:{}  {exception}{check}\n", status_word(entry.status), entry.file, entry.line)
}

fn indented(text: &str) -> String {
    text.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("    {line}\n") }).collect()
}

fn scan_line(entry: &Entry) -> String {
    if entry.status == Status::Uncovered && !entry.is_defensive() {
        return heading(entry) + &indented(&format!("in {}\n{}", entry.method, condition(entry)));
    }
    heading(entry) + &indented(entry.reason.as_deref().unwrap_or_default())
}

/// A guard speaks of the inputs of its entry method, which may be a caller of the throw's own.
fn condition(entry: &Entry) -> String {
    if entry.entry == entry.method {
        format!("when: {}", entry.guard)
    } else {
        format!("through {}, when: {}", entry.entry, entry.guard)
    }
}

fn result(entry: &Entry) -> String {
    heading(entry)
        + &indented(&match (&entry.test, &entry.reason) {
            (Some(test), _) => test_listing(test),
            (None, Some(reason)) => format!("when: {}\n{reason}", entry.guard),
            (None, None) => covered_by(entry),
        })
}

fn result_with_advice(entry: &Entry) -> String {
    result(entry) + &indented(entry.reason_code.map_or("", ReasonCode::advice))
}

fn covered_by(entry: &Entry) -> String {
    match entry.covered_by.first() {
        Some(test) => format!("{test} already fires it"),
        None => "the set-up of the existing tests already fires it".to_owned(),
    }
}

fn test_listing(test: &GeneratedTest) -> String {
    if test.written {
        return format!("// in {}\n{}", test.file, test.source);
    }
    let additions: String =
        test.imports.iter().chain(&test.class_annotation).chain(&test.field).map(|line| format!("{line}\n")).collect();
    format!("// for {}\n{additions}{}", test.file, test.source)
}

fn explained(entry: &Entry) -> String {
    let mut text = heading(entry);
    if entry.status == Status::Covered {
        text += &indented(&covered_by(entry));
    } else if let Some(reason) = &entry.reason {
        text += &indented(reason);
    }
    let meaning = if entry.guard_exact { "it fires exactly when" } else { "it fires only when" };
    text += &format!("\nGuard ({meaning}):\n{}", indented(&entry.guard));
    if let Some(explanation) = &entry.explanation {
        text += &explanation_text(explanation);
    }
    text
}

fn explanation_text(explanation: &Explanation) -> String {
    let origin = match explanation.trace_origin {
        TraceOrigin::Direct => "the method itself throws",
        TraceOrigin::Observed => "as an existing test ran",
        TraceOrigin::Static => "from the call graph; no test gets there",
    };
    let mut text = format!("\nTrace ({origin}):\n");
    for frame in &explanation.trace {
        text += &format!("    {}  {}:{}\n", frame.method, frame.file, frame.line);
    }
    text += "\nRelevant tests:\n";
    for test in &explanation.relevant_tests {
        text += &format!("    {}  {}:{}\n", test.name, test.file, test.line);
    }
    if explanation.relevant_tests.is_empty() {
        text += "    none\n";
    }
    match (&explanation.destination, &explanation.prompt, explanation.prompt_tokens) {
        (Some(file), Some(prompt), Some(tokens)) => {
            text + &format!("\nDestination:\n    {file}\n\nPrompt ({tokens} tokens):\n{}\n", prompt.trim_end())
        }
        _ => {
            text + "\nThere is no prompt: no test can call a method that leads here, or no JUnit class can hold one.\n"
        }
    }
}

fn share(part: usize, whole: usize) -> String {
    format!("{part} of {whole} ({:.1}%)", 100.0 * part as f64 / whole.max(1) as f64)
}

fn totals(report: &Report) -> String {
    let all = report.summary;
    let checks = report.preconditions.as_ref().map(|checks| checks.summary).map(|checks| {
        format!("Preconditions: {} fired, {} by new tests\n", share(checks.fired(), checks.total), checks.generated)
    });
    let left_out =
        format!("Checks: {} more, such as `requireNonNull`, which --preconditions counts\n", report.checks_left_out);
    let checks = checks.or(if report.checks_left_out > 0 { Some(left_out) } else { None });
    if all.total == 0 {
        return format!("No throw was found.\n{}", checks.unwrap_or_default());
    }
    let counts = [
        (all.covered, Status::Covered),
        (all.generated, Status::Generated),
        (all.uncovered, Status::Uncovered),
        (all.missed, Status::Missed),
        (all.unreachable, Status::Unreachable),
        (all.ignored, Status::Ignored),
        (all.unmeasured, Status::Unmeasured),
    ];
    let counts: Vec<String> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, status)| format!("{count} {}{}", status_word(*status), defensive_among(report, *status)))
        .collect();
    let partial = if report.partial { " (partial; see the warnings)" } else { "" };
    let mut text = format!("Throws{partial}: {}\nThrowCov: {}", counts.join(", "), share(all.fired(), all.total));
    let public = Summary::of(report.throws.iter().filter(|entry| entry.public));
    if public.total > 0 {
        text += &format!("; in public methods {}", share(public.fired(), public.total));
    }
    if report.gated.total < all.total {
        let Gated { fired, total } = report.gated;
        let left = if total == 0 { "none is left".to_owned() } else { share(fired, total) };
        text += &format!("\nWithout ignored and unreachable throws, as --fail-under counts: {left}");
    }
    let counts = GeneratorName::ALL.map(|generator| {
        (report.throws.iter().filter(|entry| entry.generator == Some(generator)).count(), generator.name())
    });
    let credits: Vec<String> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, name)| format!("{count} by {name}")).collect();
    if !credits.is_empty() {
        text += &format!("\nNew tests: {}", credits.join(", "));
    }
    if let Some(model) = report.model.as_ref().filter(|model| model.samples.total > 0) {
        let samples = model.samples;
        text += &format!(
            "\nSamples from {} (seed {}): {} compiled, {} passed",
            model.name,
            model.seed,
            share(samples.compilable, samples.total),
            share(samples.runnable, samples.total)
        );
    }
    text + "\n" + &checks.unwrap_or_default()
}

fn defensive_among(report: &Report, status: Status) -> String {
    match report.throws.iter().filter(|entry| entry.status == status && entry.is_defensive()).count() {
        0 => String::new(),
        count => format!(" ({count} defensive)"),
    }
}

fn scan_advice(report: &Report) -> String {
    if !report.throws.iter().any(|entry| entry.status == Status::Uncovered && !entry.is_defensive()) {
        return String::new();
    }
    "`throwline sweep` writes tests for the uncovered throws; `throwline explain FILE:LINE` shows one.\n".to_owned()
}

fn written(report: &Report, has_log: bool) -> String {
    let tests: Vec<&GeneratedTest> = report.entries().filter_map(|entry| entry.test.as_ref()).collect();
    let mut text = match tests.iter().filter(|test| test.written).count() {
        0 if tests.is_empty() => "No test was written.".to_owned(),
        0 => "No test file was changed; --write adds the tests above.".to_owned(),
        count => format!("{count} of {} verified test(s) are now in the project.", tests.len()),
    };
    if has_log && report.entries().any(|entry| entry.status == Status::Missed && !entry.is_defensive()) {
        text += &format!(" The candidates that were last tried are in {ATTEMPT_LOG}.");
    }
    text + "\n"
}
