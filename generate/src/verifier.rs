//! The JVM's quick judgement of candidates, in a warm JVM. `confirm` has the last word.

use crate::candidate::Candidate;
use crate::fresh_jvms::FreshJvms;
use crate::other_worlds::OtherWorlds;
use crate::workbench::Workbench;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use throwline_core::baseline::StackFrame;
use throwline_core::index::ThrowId;
use throwline_core::text::one_line;
use throwline_core::verdict::Thrown;
use throwline_core::verdict::Verdict;
use throwline_core::{Error, Result};
use throwline_host::files::Scratch;
use throwline_host::working_copy::WorkingCopy;
use throwline_jvm::Aftermath;
use throwline_jvm::Check;
use throwline_jvm::ClassRun;
use throwline_jvm::CompileError;
use throwline_jvm::Ending;
use throwline_jvm::Launch;
use throwline_jvm::RunRequest;
use throwline_jvm::Runner;
use throwline_jvm::StaticUse;
use throwline_jvm::TestOutcome;
use throwline_jvm::TestSelection;
use throwline_jvm::Tool;
use throwline_jvm::World;
use throwline_project::Module;

/// How a denial reads, be it the sandbox's or that of a file's permissions. Another user would not meet it.
const DENIALS: [&str; 2] = ["Permission denied", "Operation not permitted"];

pub(crate) const SEARCH: &str = "search";

pub(crate) struct Verifier<'a> {
    pub bench: &'a Workbench,
    pub launch: &'a Launch,
    pub tool: &'a mut Tool,
    pub rig: &'a mut Rig,
}

/// A verifier's JVMs and folders.
pub(crate) struct Rig {
    pub fresh: FreshJvms,
    pub other_worlds: OtherWorlds,
    warm: Option<(Runner, WorkingCopy)>,
    pub statics: StaticUse,
    /// The classes whose static state the existing tests have been seen to leave alone.
    pub untouched_classes: BTreeSet<String>,
    /// The probed classes that also report on chance and on static state.
    watched: PathBuf,
    /// It serves many requests.
    pub is_kept: bool,
    scratch: Scratch,
}

impl Rig {
    pub fn new(bench: &Workbench, launch: &Launch, tool: &mut Tool, is_kept: bool) -> Result<Self> {
        let scratch = Scratch::new()?;
        let (watched, module) = (scratch.path().join("watched"), &bench.module);
        let statics = tool.watch(module, &bench.probes.classes, &siblings(bench), &watched)?;
        let mut other_worlds = OtherWorlds::new(scratch.path());
        let mut fresh = FreshJvms::new(scratch.path().join("fresh"));
        if is_kept {
            fresh.stand_by(bench, launch, plain_classes(module))?;
            fresh.stand_by(bench, launch, probed_classes(bench, &watched))?;
            other_worlds.warm_up(bench, launch)?;
        }
        let untouched_classes = BTreeSet::new();
        Ok(Self { fresh, other_worlds, warm: None, statics, untouched_classes, watched, is_kept, scratch })
    }

    /// The copy of the working folder in which a search runs.
    pub fn search_folder(&self, launch: &Launch) -> PathBuf {
        self.scratch.path().join(SEARCH).join(launch.working_dir.file_name().unwrap_or_default())
    }
}

/// The class folders and jars of the project's other modules that this one's tests run against.
fn siblings(Workbench { root, module, .. }: &Workbench) -> Vec<PathBuf> {
    let is_built_jar = |entry: &Path| {
        entry.strip_prefix(root).is_ok_and(|inside| inside.iter().any(|name| name == "build" || name == "target"))
    };
    let others = module.test_classpath.iter().filter(|entry| !entry.starts_with(&module.build_dir));
    others.filter(|entry| entry.is_dir() || is_built_jar(entry)).cloned().collect()
}

/// What comes after a test class as it is written, on its class path.
pub(crate) fn plain_classes(module: &Module) -> Vec<PathBuf> {
    vec![module.test_classes.clone(), module.classes.clone()]
}

fn probed_classes(Workbench { module, probes, .. }: &Workbench, watched: &Path) -> Vec<PathBuf> {
    vec![module.test_classes.clone(), watched.to_owned(), probes.classes.clone(), module.classes.clone()]
}

impl Verifier<'_> {
    /// A place of this name that holds nothing.
    pub fn empty_folder(&self, name: &str) -> Result<PathBuf> {
        let folder = self.rig.scratch.path().join(name);
        if folder.exists() {
            std::fs::remove_dir_all(&folder).map_err(|cause| Error::io("remove", &folder, &cause))?;
        }
        Ok(folder)
    }

    /// Compiles and runs a candidate, with all project classes loaded anew. Also gives the target's
    /// exception, if the test checked it.
    pub fn judge(&mut self, candidate: &Candidate) -> Result<(Verdict, Option<Thrown>)> {
        let classes = match self.compile_probed(candidate)? {
            Ok(classes) => classes,
            Err(verdict) => return Ok((verdict, None)),
        };
        let Judgement { verdict, checked, .. } = self.run_warm(candidate, &classes)?;
        Ok((verdict, checked))
    }

    /// `classes` are from [`Self::compile_probed`].
    pub fn run_warm(&mut self, candidate: &Candidate, classes: &[PathBuf]) -> Result<Judgement> {
        let (mut runner, mut copy) = match self.rig.warm.take() {
            Some(warm) => warm,
            None => {
                let copy = WorkingCopy::new(&self.launch.working_dir, &self.empty_folder("warm")?)?;
                (Runner::new(self.launch.guarded(World::Home, &copy.path)), copy)
            }
        };
        let judgement = run_alone(&mut runner, &mut copy, self.bench, candidate, classes)?;
        self.rig.warm = Some((runner, copy));
        Ok(judgement)
    }

    /// The class folders that hold the candidate and the probed project.
    pub fn compile_probed(&mut self, candidate: &Candidate) -> Result<std::result::Result<Vec<PathBuf>, Verdict>> {
        let (classes, errors) = self.compile_together(std::slice::from_ref(candidate))?;
        if errors.is_empty() {
            return Ok(Ok(classes));
        }
        let edited = &candidate.edited;
        let line_in_method = |line: u32| {
            if (edited.first_line..=edited.last_line).contains(&line) { line - edited.first_line + 1 } else { 0 }
        };
        let errors = errors.iter().map(|error| (line_in_method(error.line), one_line(&error.message))).collect();
        Ok(Err(Verdict::CompileError { errors }))
    }

    /// Compiles the last candidate's file, which holds them all, with a probe at each one's check.
    pub fn compile_together(&mut self, candidates: &[Candidate]) -> Result<(Vec<PathBuf>, Vec<CompileError>)> {
        let (module, out) = (&self.bench.module, self.empty_folder("classes")?);
        let checks: Vec<Check> =
            candidates.iter().map(|one| Check { method: &one.edited.name, style: one.check }).collect();
        let errors = match candidates.last() {
            Some(last) => self.tool.compile_test(module, &last.class(), last.text(), &checks, &out)?,
            None => Vec::new(),
        };
        Ok(([vec![out], probed_classes(self.bench, &self.rig.watched)].concat(), errors))
    }
}

pub(crate) struct Judgement {
    pub verdict: Verdict,
    /// The target's exception, if the test checked it.
    pub checked: Option<Thrown>,
    /// That exception's stack trace.
    pub stack: Option<Arc<[StackFrame]>>,
    /// Every throw that fired.
    pub fired: Vec<ThrowId>,
    pub aftermath: Aftermath,
}

/// `copy` is the runner's working folder, and is left as it was found.
pub(crate) fn run_alone(
    runner: &mut Runner,
    copy: &mut WorkingCopy,
    bench: &Workbench,
    candidate: &Candidate,
    fresh_classes: &[PathBuf],
) -> Result<Judgement> {
    let selection = TestSelection::Method { name: &candidate.edited.name, target: Some(candidate.target) };
    let request =
        RunRequest { class: &candidate.class(), selection, fresh_classes, limit: bench.options.candidate_limit };
    let run = runner.run(&request)?;
    let checked = run.results.iter().find_map(|result| result.checked.clone());
    let messages = checked.iter().flat_map(|thrown| [&thrown.message, &thrown.cause_message]).flatten();
    let was_denied = messages.into_iter().any(|message| DENIALS.iter().any(|denial| message.contains(denial)));
    copy.restore()?;
    let harm = run.aftermath.attempt.clone().or(was_denied.then(|| "depends on being denied access".to_owned()));
    let stack = run.results.iter().find_map(|result| result.stack.clone());
    let fired = run.results.iter().flat_map(|result| result.hits.throws.iter().copied()).collect();
    let aftermath = run.aftermath.clone();
    let verdict = harm.map_or_else(|| verdict(run, candidate), |what| Verdict::Harmful { what: one_line(&what) });
    Ok(Judgement { verdict, checked, stack, fired, aftermath })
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
            TestOutcome::Skipped => Verdict::NotRun { detail },
            _ if result.test.method != candidate.edited.name => Verdict::NotRun { detail },
            TestOutcome::Passed if result.checked.is_some() => Verdict::Verified,
            outcome if fired => Verdict::Unchecked { passed: outcome == TestOutcome::Passed },
            TestOutcome::Passed => Verdict::OtherThrow,
            TestOutcome::Failed => Verdict::Failed { detail },
        }
    };
    run.results.iter().map(judge).min().unwrap_or(Verdict::NotRun { detail: "JUnit did not find it".into() })
}
