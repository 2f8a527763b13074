//! The project's own formatters and checkers. They run in a copy of the project, from which only the
//! files with new tests are taken back.

use super::{Survey, SurveyedModule};
use crate::drafts::original;
use crate::patch::lines;
use crate::verifier::one_line;
use crate::working_copy;
use crate::workspace::Warnings;
use regex::Regex;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use throwline_analysis::suite::TestSource;
use throwline_analysis::syntax::{SourceText, TestFile};
use throwline_analysis::words::mentions;
use throwline_core::index::ThrowId;
use throwline_core::progress::{Progress, Unit};
use throwline_core::report::{GeneratedTest, Status};
use throwline_core::{Error, Result};
use throwline_host::content::own_files;
use throwline_host::files::{Scratch, relative, write_atomically};
use throwline_host::process::last_lines;
use throwline_project::Gate;

/// Taking a test out can bring up another complaint, but not for ever.
const MAX_ROUNDS: usize = 3;

impl Survey {
    pub(super) fn pass_gates(&mut self, progress: &dyn Progress) -> Result<()> {
        let (site, warnings) = (&self.run.site, &mut self.run.warnings);
        for _ in 0..MAX_ROUNDS {
            if site.gates.is_empty() || self.modules.iter().all(|module| module.ledger.kept.is_empty()) {
                break;
            }
            let scratch = Scratch::new()?;
            let copy = copy_project(&site.root, scratch.path())?;
            let (mut has_dropped, mut has_unread_format) = (false, false);
            self.modules.iter().try_for_each(|module| module.put_drafts(&copy))?;
            for (at, gate) in site.gates.iter().enumerate() {
                progress.checkpoint()?;
                progress.start(&format!("Running {}", gate.name), None, Unit::Items);
                let complaint = match gate.run(&site.root, &copy) {
                    Ok(finished) => (!finished.succeeded()).then_some(finished.output),
                    Err(error) => Some(error.to_string()),
                };
                has_unread_format |= gate.formats;
                if site.gates.get(at + 1).is_none_or(|next| !next.formats) && std::mem::take(&mut has_unread_format) {
                    self.modules.iter_mut().try_for_each(|module| module.take_formatted(&copy, warnings))?;
                    self.modules.iter().try_for_each(|module| module.put_drafts(&copy))?;
                }
                let Some(output) = complaint else { continue };
                let dropped: usize = self.modules.iter_mut().map(|module| module.drop_offenders(gate, &output)).sum();
                has_dropped |= dropped > 0;
                if dropped == 0 {
                    warnings.add(format!(
                        "{} failed, and names no new test; run it before you commit:\n{}",
                        gate.name,
                        errors(&output)
                    ));
                }
            }
            if !has_dropped {
                break;
            }
            self.modules.iter_mut().try_for_each(|module| module.ledger.rebuild(&module.bench))?;
        }
        progress.finish();
        Ok(())
    }
}

fn errors(output: &str) -> String {
    let marked = output.lines().skip_while(|line| !line.starts_with("[ERROR]") && !line.contains("What went wrong"));
    Some(marked.take(4).collect::<Vec<_>>().join("\n"))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| last_lines(output, 4))
}

fn copy_project(root: &Path, parent: &Path) -> Result<PathBuf> {
    let copy = parent.join(root.file_name().unwrap_or_default());
    // Ignore files often name a wrapper's jar.
    let wrappers = throwline_host::content::files_under(&[root.join(".mvn"), root.join("gradle/wrapper")]);
    for file in own_files(root).into_iter().chain(wrappers) {
        let to = copy.join(file.strip_prefix(root).unwrap_or(&file));
        fs::create_dir_all(to.parent().unwrap_or(&copy)).map_err(|cause| Error::io("create", &to, &cause))?;
        working_copy::copy(&file, &to)?;
    }
    // Spotless can be set to format only what differs from a branch, and builds take their version from git.
    #[cfg(unix)]
    if root.join(".git").exists() {
        let _ = std::os::unix::fs::symlink(root.join(".git"), copy.join(".git"));
    }
    Ok(copy)
}

impl SurveyedModule {
    fn in_copy(&self, copy: &Path, path: &Path) -> Option<PathBuf> {
        Some(copy.join(path.strip_prefix(&self.bench.root).ok()?))
    }

    fn put_drafts(&self, copy: &Path) -> Result<()> {
        for path in self.ledger.drafts.touched() {
            let Some(to) = self.in_copy(copy, &path) else { continue };
            let _ = fs::remove_file(&to);
            let draft = self.ledger.drafts.files().get(&path).map(|file| file.source().bytes());
            draft.or(original(&self.bench.suite, &path)).map_or(Ok(()), |bytes| write_atomically(&to, bytes))?;
        }
        Ok(())
    }

    /// Takes each formatted file that keeps all the old lines and passes as before.
    fn take_formatted(&mut self, copy: &Path, warnings: &mut Warnings) -> Result<()> {
        let read = |(path, draft): (&PathBuf, &TestFile)| {
            let bytes = fs::read(self.in_copy(copy, path)?).ok().filter(|bytes| bytes != draft.source().bytes())?;
            let file =
                TestFile::parse(SourceText::decode(bytes, &self.bench.module.encoding).ok()?, draft.class_name());
            Some((draft.clone(), TestSource { path: path.clone(), file: file.ok()? }))
        };
        let changed: Vec<(TestFile, TestSource)> = self.ledger.drafts.files().iter().filter_map(read).collect();
        let Self { bench, kit, ledger, .. } = self;
        let Some(launch) = bench.launch.as_ref().filter(|_| !changed.is_empty()) else { return Ok(()) };
        let mut kit = kit.borrow_mut();
        let mut verifier = kit.verifier(bench, launch)?;
        for (draft, formatted) in changed {
            let name = relative(&bench.root, &formatted.path);
            let mut new_lines = lines(formatted.file.source().bytes()).into_iter();
            let old_lines = lines(original(&bench.suite, &formatted.path).unwrap_or_default());
            if !old_lines.iter().all(|old| new_lines.any(|new| new == *old)) {
                warnings.add(format!("{name} is not formatted, since the formatter would change its old lines too"));
            } else if !verifier.behaves_alike(&formatted.class(), &draft, &formatted.file)? {
                warnings.add(format!("{name} is not formatted, since its tests would then no longer pass"));
            } else {
                let tests = ledger.entries.values_mut().filter_map(|entry| entry.test.as_mut());
                for test in tests.filter(|test| test.file == name) {
                    let method = formatted
                        .file
                        .tests()
                        .iter()
                        .find(|method| method.name == test.name && method.class == test.class);
                    method.into_iter().for_each(|method| test.source = method.source.clone());
                }
                ledger.drafts.set(formatted);
            }
        }
        kit.rest();
        Ok(())
    }

    /// Takes their tests from the throws that a checker's output points at, and returns their number.
    fn drop_offenders(&mut self, gate: &Gate, output: &str) -> usize {
        let mut dropped = Vec::new();
        for (path, file) in self.ledger.drafts.files() {
            let name = relative(&self.bench.root, path);
            let tests = self
                .ledger
                .kept
                .iter()
                .filter_map(|kept| Some((kept.id, self.ledger.entries.get(&kept.id)?.test.as_ref()?)));
            let tests: Vec<(ThrowId, &GeneratedTest)> = tests.filter(|(_, test)| test.file == name).collect();
            for (line, complaint) in complaints(output, &relative(&self.bench.module.dir, path)) {
                let offenders = offenders(file, line, &tests, original(&self.bench.suite, path).is_none());
                let reason = format!("a test was verified, but {} refuses it: {}", gate.name, one_line(complaint));
                dropped.extend(offenders.into_iter().map(|id| (id, reason.clone())));
            }
        }
        dropped.iter().rev().for_each(|(id, reason)| self.ledger.set(*id, Status::Missed, Some(reason.clone())));
        dropped.len()
    }
}

/// The lines of `file` that the output names, as in `A.java:12:5: text` or `A.java:[12,5] text`.
fn complaints<'a>(output: &'a str, file: &str) -> Vec<(u32, &'a str)> {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\.java:\[?(\d+)(?:[,:]\d+)?[\]:]* *(.*)").expect("a valid regex"));
    let complaint = |line: &'a str| {
        let found = PLACE.captures(line).filter(|_| line.replace('\\', "/").contains(&format!("{file}:")))?;
        Some((found[1].parse().ok()?, found.get(2)?.as_str()))
    };
    let all: Vec<&str> = output.lines().filter(|line| PLACE.is_match(line)).collect();
    // Where there are errors, it was not the warnings that failed the check.
    let has_errors = all.iter().any(|line| line.contains("[ERROR]"));
    all.into_iter().filter(|line| !has_errors || line.contains("[ERROR]")).filter_map(complaint).collect()
}

/// The test that holds the line or brought it; in a new file, all of them.
fn offenders(file: &TestFile, line: u32, tests: &[(ThrowId, &GeneratedTest)], is_new: bool) -> Vec<ThrowId> {
    let text = file.source().text().lines().nth(line.saturating_sub(1) as usize).unwrap_or_default().trim();
    let holder = file
        .tests()
        .iter()
        .find(|method| (method.line..method.line + method.source.lines().count() as u32).contains(&line));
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
