//! The project's own formatters and checkers. They run in a copy of the project, from which only the
//! files with new tests are taken back.

use super::Deliverer;
use super::project_copy::ProjectCopy;
use crate::results::original;
use crate::work::ModuleWork;
use regex::Regex;
use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;
use throwline_analysis::suite::TestSource;
use throwline_analysis::syntax::{Insertion, SourceText, TestFile, TestMethod};
use throwline_analysis::words::mentions;
use throwline_core::Result;
use throwline_core::index::ThrowId;
use throwline_core::progress::{Progress, Unit};
use throwline_core::report::{GeneratedTest, ReasonCode};
use throwline_core::text::one_line;
use throwline_host::files::relative;
use throwline_host::patch::lines;
use throwline_host::process::last_lines;
use throwline_host::secrets::redact;
use throwline_project::Gate;
use throwline_workspace::Warnings;

/// Checkstyle's checks that a variable satisfies by being `final`.
const ASKS_FOR_FINAL: [&str; 2] = ["FinalLocalVariable", "VariableDeclarationUsageDistance"];

impl Deliverer<'_> {
    /// Formats the files with new tests, then checks them. Tells whether a test was mended or dropped, in which case
    /// its file has to pass the gates again.
    pub(super) fn run_gates(&mut self, copy: &mut ProjectCopy, progress: &dyn Progress) -> Result<bool> {
        let context = self.run.context.clone();
        self.reset_copy(copy)?;
        for gate in context.gates.iter().filter(|gate| gate.formats) {
            if self.run_gate(gate, copy, progress)? {
                return Ok(true);
            }
        }
        for module in self.modules.iter_mut() {
            module.take_formatted(copy, &mut self.run.warnings)?;
        }
        self.reset_copy(copy)?;
        for gate in context.gates.iter().filter(|gate| !gate.formats) {
            if self.run_gate(gate, copy, progress)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Makes the copy what the project would be with the new tests written.
    fn reset_copy(&self, copy: &mut ProjectCopy) -> Result<()> {
        copy.restore()?;
        for module in self.modules.iter() {
            module.put_files(&module.results.edited_files, copy)?;
        }
        Ok(())
    }

    /// Mends or else drops the tests that the gate complains of, and tells whether there were any.
    fn run_gate(&mut self, gate: &Gate, copy: &ProjectCopy, progress: &dyn Progress) -> Result<bool> {
        progress.checkpoint()?;
        progress.start(&format!("Running {}", gate.name), None, Unit::Items);
        let root = &self.run.context.root;
        let output = match gate.run(root, &copy.path_of(root)?) {
            Ok(finished) if finished.succeeded() => return Ok(false),
            Ok(finished) => finished.output,
            Err(error) => error.to_string(),
        };
        let mut has_mended = false;
        for module in self.modules.iter_mut() {
            has_mended |= module.mend(&output)?;
        }
        if has_mended {
            return Ok(true);
        }
        let mut dropped = 0;
        for module in self.modules.iter_mut() {
            let mut refused = Vec::new();
            for (id, complaint) in module.offenders_in(&output) {
                let complaint = one_line(&redact(complaint));
                refused.push((
                    id,
                    ReasonCode::GateRefused
                        .because(format!("a test was verified, but {} refuses it: {complaint}", gate.name)),
                ));
            }
            dropped += module.results.drop_tests(&module.probed, refused)?;
        }
        if dropped == 0 {
            self.run.warnings.add(format!(
                "{} failed, and names no new test; run it before you commit:\n{}",
                gate.name,
                redact(&errors(&output))
            ));
        }
        Ok(dropped > 0)
    }
}

fn errors(output: &str) -> String {
    let marked = output.lines().skip_while(|line| !line.starts_with("[ERROR]") && !line.contains("What went wrong"));
    let marked: Vec<&str> = marked.take(4).collect();
    if marked.is_empty() { last_lines(output, 4) } else { marked.join("\n") }
}

impl ModuleWork {
    /// Takes each formatted file that keeps all the old lines and passes as before.
    fn take_formatted(&mut self, copy: &ProjectCopy, warnings: &mut Warnings) -> Result<()> {
        let read = |(path, draft): (&PathBuf, &TestFile)| {
            let bytes = fs::read(copy.path_of(path).ok()?).ok().filter(|bytes| bytes != draft.source().bytes())?;
            let file =
                TestFile::parse(SourceText::decode(bytes, &self.probed.module.encoding).ok()?, draft.class_name());
            Some((draft.clone(), TestSource { path: path.clone(), file: file.ok()? }))
        };
        let changed: Vec<(TestFile, TestSource)> = self.results.edited_files.files().iter().filter_map(read).collect();
        if changed.is_empty() {
            return Ok(());
        }
        for (draft, formatted) in changed {
            let name = relative(&self.probed.root, &formatted.path);
            let mut new_lines = lines(formatted.file.source().bytes()).into_iter();
            let old_lines = lines(original(&self.probed.suite, &formatted.path).unwrap_or_default());
            if !old_lines.iter().all(|old| new_lines.any(|new| new == *old)) {
                warnings.add(format!("{name} is not formatted, since the formatter would change its old lines too"));
            } else if !self.take_rewritten(&draft, formatted)? {
                warnings.add(format!("{name} is not formatted, since its tests would then no longer pass"));
            }
        }
        self.jvms.lock().end_stage();
        Ok(())
    }

    /// Puts `rewritten` in the place of the `draft` if it passes as before, and tells whether it did.
    fn take_rewritten(&mut self, draft: &TestFile, rewritten: TestSource) -> Result<bool> {
        let confirmed = self.jvms.lock().verifier(&self.probed)?.confirm_formatted(draft, rewritten.clone())?;
        let Some(confirmed) = confirmed else { return Ok(false) };
        let name = relative(&self.probed.root, &rewritten.path);
        let tests = self.results.entries.values_mut().filter_map(|entry| entry.test.as_mut());
        for test in tests.filter(|test| test.file == name) {
            let mut methods = rewritten.file.tests().iter();
            if let Some(method) = methods.find(|method| method.name == test.name && method.class == test.class) {
                test.source = method.source.clone();
            }
        }
        self.results.edited_files.set(confirmed);
        Ok(true)
    }

    /// Makes each variable of a new test `final` of which a checker asks that, and tells whether there were any.
    fn mend(&mut self, output: &str) -> Result<bool> {
        let mut changed = Vec::new();
        for (path, draft) in self.results.edited_files.files() {
            let name = relative(&self.probed.root, path);
            let tests = self.results.new_tests();
            let is_new =
                |method: &TestMethod| tests.iter().any(|(_, test)| test.file == name && test.name == method.name);
            let mut lines = BTreeSet::new();
            for (line, complaint) in complaints(output, &relative(self.probed.module.where_tests_run().1, path)) {
                if ASKS_FOR_FINAL.iter().any(|check| complaint.contains(check))
                    && holder_of(line, draft).is_some_and(is_new)
                {
                    lines.insert(line);
                }
            }
            let insertions = final_modifiers(draft.source().text(), &lines);
            if !insertions.is_empty() {
                let file = TestFile::parse(draft.source().with(insertions)?, draft.class_name());
                changed.extend(file.ok().map(|file| (draft.clone(), TestSource { path: path.clone(), file })));
            }
        }
        let mut has_mended = false;
        for (draft, mended) in changed {
            has_mended |= self.take_rewritten(&draft, mended)?;
        }
        self.jvms.lock().end_stage();
        Ok(has_mended)
    }

    /// The new tests that a checker's or compiler's output points at, each with a complaint.
    pub(super) fn offenders_in<'a>(&self, output: &'a str) -> Vec<(ThrowId, &'a str)> {
        let mut found = Vec::new();
        for (path, file) in self.results.edited_files.files() {
            let name = relative(&self.probed.root, path);
            let mut tests = self.results.new_tests();
            tests.retain(|(_, test)| test.file == name);
            let is_new = original(&self.probed.suite, path).is_none();
            for (line, complaint) in complaints(output, &relative(self.probed.module.where_tests_run().1, path)) {
                found.extend(offenders(file, line, &tests, is_new).into_iter().map(|id| (id, complaint)));
            }
        }
        found
    }
}

/// The lines of `file` that the output names, as in `A.java:12:5: text` or `A.java:[12,5] text`.
fn complaints<'a>(output: &'a str, file: &str) -> Vec<(u32, &'a str)> {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\.java:\[?(\d+)(?:[,:]\d+)?[\]:]* *(.*)").expect("a valid regex"));
    let complaint = |line: &'a str| {
        if !line.replace('\\', "/").contains(&format!("{file}:")) {
            return None;
        }
        let found = PLACE.captures(line)?;
        Some((found[1].parse().ok()?, found.get(2)?.as_str()))
    };
    let all: Vec<&str> = output.lines().filter(|line| PLACE.is_match(line)).collect();
    // Where there are errors, it was not the warnings that failed the check.
    let is_error = |line: &&str| line.contains("[ERROR]") || line.contains(": error:");
    let is_compiler_warning = |line: &&str| line.contains(": warning:") || line.starts_with("[WARNING] /");
    let has_errors = all.iter().any(is_error);
    // A compiler's warning fails a build only under -Werror.
    let warnings_fail = output.contains("-Werror");
    let is_cause = |line: &&str| if has_errors { is_error(line) } else { warnings_fail || !is_compiler_warning(line) };
    all.into_iter().filter(is_cause).filter_map(complaint).collect()
}

fn holder_of(line: u32, file: &TestFile) -> Option<&TestMethod> {
    file.tests().iter().find(|method| (method.line..method.line + method.source.lines().count() as u32).contains(&line))
}

/// A `final` for the start of each of these lines that has none.
fn final_modifiers(text: &str, lines: &BTreeSet<u32>) -> Vec<Insertion> {
    let (mut insertions, mut start) = (Vec::new(), 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let code = line.trim_start();
        if lines.contains(&number) && !code.starts_with("final ") {
            insertions.push((start + line.len() - code.len(), "final ".to_owned()));
        }
        start += line.len();
    }
    insertions
}

/// The test that holds the line or brought it; in a new file, all of them.
fn offenders(file: &TestFile, line: u32, tests: &[(ThrowId, &GeneratedTest)], is_new: bool) -> Vec<ThrowId> {
    let text = file.source().text().lines().nth(line.saturating_sub(1) as usize).unwrap_or_default().trim();
    let holder = holder_of(line, file);
    let is_cause = |test: &GeneratedTest| match holder {
        Some(holder) => holder.name == test.name,
        None => {
            let imported = text.trim_end_matches(';').rsplit('.').next().unwrap_or_default();
            let is_added = tests.iter().any(|(_, other)| other.imports.iter().any(|import| import == text));
            (is_added && mentions(&test.source, imported))
                || test.field.iter().flat_map(|field| field.lines()).any(|own| own == text)
        }
    };
    let causes: Vec<ThrowId> = tests.iter().filter(|(_, test)| is_cause(test)).map(|(id, _)| *id).collect();
    if causes.is_empty() && is_new { tests.iter().map(|(id, _)| *id).collect() } else { causes }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn complaints_are_read_in_mavens_and_gradles_forms() {
        let output = "[ERROR] src/ATest.java:[12,5] (coding) MagicNumber: '7' is magic.
            [ant:checkstyle] [ERROR] /tmp/a b/src/ATest.java:20: Line is long. [LineLength]
            [WARN] src/ATest.java:30:1: Harmless.
            [ERROR] src/BTest.java:1:1: Elsewhere.";
        assert_eq!(
            complaints(output, "src/ATest.java"),
            [(12, "(coding) MagicNumber: '7' is magic."), (20, "Line is long. [LineLength]")]
        );
    }
}
