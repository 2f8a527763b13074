//! The JVM's judgement of candidates: quickly in a warm JVM, then for good in fresh ones.

use crate::baseline::{ClassOutcome, run_class};
use crate::candidate::Candidate;
use crate::workbench::Workbench;
use std::fs;
use std::path::{Path, PathBuf};
use throwline_analysis::suite::TestSource;
use throwline_core::baseline::TestId;
use throwline_core::verdict::Verdict;
use throwline_core::{Error, Result};
use throwline_host::files::Scratch;
use throwline_jvm::{Check, ClassRun, Ending, Launch, Outcome, RunRequest, Runner, Selection, Tool};

/// Larger files, and all files past the total, are missing from a working copy.
const MAX_COPIED_FILE_BYTES: u64 = 64 << 20;
const MAX_COPIED_BYTES: u64 = 1 << 30;

/// A candidate that has passed every check. Only [`Verifier::confirm`] makes one.
pub(crate) struct Confirmed(Candidate);

impl Confirmed {
    pub fn candidate(&self) -> &Candidate {
        &self.0
    }
}

pub(crate) struct Verifier<'a> {
    bench: &'a Workbench,
    launch: &'a Launch,
    tool: &'a mut Tool,
    warm: Runner,
    scratch: Scratch,
}

impl<'a> Verifier<'a> {
    pub fn new(bench: &'a Workbench, launch: &'a Launch, tool: &'a mut Tool) -> Result<Self> {
        let scratch = Scratch::new()?;
        let working_dir = working_copy(&launch.working_dir, &scratch.path().join("warm"))?;
        let warm = Runner::new(Launch { working_dir, frugal: true, ..launch.clone() });
        Ok(Self { bench, launch, tool, warm, scratch })
    }

    /// Compiles and runs a candidate in the warm JVM, with all project classes loaded anew.
    pub fn judge(&mut self, candidate: &Candidate) -> Result<Verdict> {
        let classes = match self.compile_probed(candidate)? {
            Ok(classes) => classes,
            Err(verdict) => return Ok(verdict),
        };
        run_alone(&mut self.warm, self.bench, candidate, &classes)
    }

    /// Runs a verified candidate alone in a fresh JVM, then its final file, whole and without probes,
    /// in another. `before` is the file without it.
    pub fn confirm(
        &mut self,
        candidate: Candidate,
        before: &TestSource,
    ) -> Result<std::result::Result<Confirmed, Verdict>> {
        let unconfirmed = |detail: String| Ok(Err(Verdict::Unconfirmed { detail }));
        let classes = match self.compile_probed(&candidate)? {
            Ok(classes) => classes,
            Err(verdict) => return Ok(Err(verdict)),
        };
        let alone = run_alone(&mut self.fresh_runner(classes)?, self.bench, &candidate, &[])?;
        if alone != Verdict::Verified {
            return unconfirmed(format!("in a fresh JVM it {alone}"));
        }

        let test = TestId { class: candidate.class(), method: candidate.edited.name.clone() };
        let after = self.run_file(&test.class, candidate.edited.file.source().text())?;
        if !after.passed.contains(&test) || after.failures.contains_key(&test) {
            let failure = after.failures.get(&test).or(after.failures.values().next());
            return unconfirmed(format!(
                "not with the rest of its class: {}",
                failure.map_or("it did not run", String::as_str)
            ));
        }
        if !after.failures.is_empty() {
            let earlier = self.run_file(&test.class, before.file.source().text())?.failures;
            if let Some(broken) = after.failures.keys().find(|failing| !earlier.contains_key(failing)) {
                return unconfirmed(format!("it breaks {broken}"));
            }
        }
        Ok(Ok(Confirmed(candidate)))
    }

    /// The class folders that hold the candidate and the probed project.
    pub fn compile_probed(&mut self, candidate: &Candidate) -> Result<std::result::Result<Vec<PathBuf>, Verdict>> {
        let (edited, module) = (&candidate.edited, &self.bench.module);
        let out = emptied(self.scratch.path().join("classes"))?;
        let check = Check { method: &edited.name, style: candidate.check };
        let errors =
            self.tool.compile_test(module, &candidate.class(), edited.file.source().text(), Some(check), &out)?;
        if errors.is_empty() {
            return Ok(Ok(vec![
                out,
                module.test_classes.clone(),
                self.bench.probes.classes.clone(),
                module.classes.clone(),
            ]));
        }
        let line_in_method = |line: u32| {
            if (edited.first_line..=edited.last_line).contains(&line) { line - edited.first_line + 1 } else { 0 }
        };
        let errors = errors.iter().map(|error| (line_in_method(error.line), one_line(&error.message))).collect();
        Ok(Err(Verdict::CompileError { errors }))
    }

    fn run_file(&mut self, class: &str, source: &str) -> Result<ClassOutcome> {
        let module = &self.bench.module;
        let out = emptied(self.scratch.path().join("classes"))?;
        if let Some(error) = self.tool.compile_test(module, class, source, None, &out)?.first() {
            let whole_class = TestId { class: class.to_owned(), method: String::new() };
            return Ok(ClassOutcome {
                failures: [(whole_class, one_line(&error.message))].into(),
                ..ClassOutcome::default()
            });
        }
        let mut runner = self.fresh_runner(vec![out, module.test_classes.clone(), module.classes.clone()])?;
        run_class(&mut runner, class, self.bench.options.test_limit, None)
    }

    fn fresh_runner(&self, classes: Vec<PathBuf>) -> Result<Runner> {
        let working_dir = working_copy(&self.launch.working_dir, &emptied(self.scratch.path().join("fresh"))?)?;
        Ok(Runner::new(Launch { classes, working_dir, frugal: true, ..self.launch.clone() }))
    }
}

fn run_alone(
    runner: &mut Runner,
    bench: &Workbench,
    candidate: &Candidate,
    fresh_classes: &[PathBuf],
) -> Result<Verdict> {
    let selection = Selection::Method { name: &candidate.edited.name, target: Some(candidate.target) };
    let request =
        RunRequest { class: &candidate.class(), selection, fresh_classes, limit: bench.options.candidate_limit };
    Ok(verdict(runner.run(&request)?, candidate))
}

/// A parameterised class runs the candidate several times, and each must pass on the target.
fn verdict(run: ClassRun, candidate: &Candidate) -> Verdict {
    match run.ending {
        Ending::Completed => {}
        Ending::Unloadable(problem) => return Verdict::NotRun { detail: one_line(&problem) },
        Ending::Died { detail, .. } => return Verdict::Died { detail: one_line(&detail) },
    }
    let judge = |result: &throwline_jvm::TestResult| {
        let fired = result.hits.throws.contains(&candidate.target);
        let detail = one_line(result.failure.as_deref().unwrap_or("it was skipped"));
        match result.outcome {
            Outcome::Skipped => Verdict::NotRun { detail },
            _ if result.test.method != candidate.edited.name => Verdict::NotRun { detail },
            Outcome::Passed if result.checked_target => Verdict::Verified,
            outcome if fired => Verdict::Unchecked { passed: outcome == Outcome::Passed },
            Outcome::Passed => Verdict::OtherThrow,
            Outcome::Failed => Verdict::Failed { detail },
        }
    };
    run.results.iter().map(judge).min().unwrap_or(Verdict::NotRun { detail: "JUnit did not find it".into() })
}

fn one_line(text: &str) -> String {
    const MAX_CHARS: usize = 300;
    text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(MAX_CHARS).collect()
}

fn emptied(dir: PathBuf) -> Result<PathBuf> {
    if dir.exists() {
        fs::remove_dir_all(&dir).map_err(|cause| Error::io("remove", &dir, &cause))?;
    }
    Ok(dir)
}

/// Copies a working folder into `parent`, so that what a candidate does by relative path spares the project.
fn working_copy(original: &Path, parent: &Path) -> Result<PathBuf> {
    let copy = parent.join(original.file_name().unwrap_or_default());
    fs::create_dir_all(&copy).map_err(|cause| Error::io("create", &copy, &cause))?;
    let is_wanted = |entry: &walkdir::DirEntry| {
        ![".git", ".throwline", "node_modules"].iter().any(|name| entry.file_name() == *name)
            && !parent.starts_with(entry.path())
    };
    let walk = walkdir::WalkDir::new(original).min_depth(1).follow_links(true).sort_by_file_name();
    let mut room = MAX_COPIED_BYTES;
    for entry in walk.into_iter().filter_entry(is_wanted).flatten() {
        let to = copy.join(entry.path().strip_prefix(original).unwrap_or(entry.path()));
        let size = entry.metadata().map_or(u64::MAX, |metadata| metadata.len());
        if entry.file_type().is_dir() {
            fs::create_dir_all(&to).map_err(|cause| Error::io("create", &to, &cause))?;
        } else if entry.file_type().is_file() && size <= room.min(MAX_COPIED_FILE_BYTES) {
            room -= size;
            // A file that we cannot read is one that no test could read either.
            if let Err(cause) = fs::copy(entry.path(), &to)
                && cause.kind() != std::io::ErrorKind::PermissionDenied
            {
                return Err(Error::io("copy", entry.path(), &cause));
            }
        }
    }
    Ok(copy)
}
