//! JVMs that run one job each, in a working copy of their own. A server starts them ahead of their jobs.

use crate::baseline::{ClassOutcome, run_class};
use crate::candidate::Candidate;
use crate::parallel;
use crate::verifier::run_alone;
use crate::workbench::Workbench;
use crate::working_copy::{self, WorkingCopy};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use throwline_core::verdict::Verdict;
use throwline_core::{Error, Result};
use throwline_jvm::{Launch, Runner};

/// Each takes a few hundred megabytes, and a copy of the working folder.
const MAX_PARALLEL_JVMS: usize = 16;
/// How often, and for how long at most, a test that uses a clock, a random number or a thread is repeated.
const REPEATS: usize = 100;
const REPEATING_LIMIT: Duration = Duration::from_secs(5);

pub(crate) enum Job<'a> {
    Whole(&'a str),
    Alone(&'a Candidate),
}

type Done = (Option<ClassOutcome>, Option<Verdict>);

pub(crate) struct FreshJvms {
    folder: PathBuf,
    /// One for each JVM that runs at a time, made when it is first needed.
    copies: Vec<Option<WorkingCopy>>,
    standbys: Vec<Standby>,
}

/// A JVM that has loaded the test framework and no test. Its class path starts with a folder that is still empty.
struct Standby {
    starting: Option<JoinHandle<Runner>>,
    launch: Launch,
    copy: WorkingCopy,
}

impl FreshJvms {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, copies: Vec::new(), standbys: Vec::new() }
    }

    /// Keeps a JVM ready for the jobs whose class folders are a test's and then `classes`.
    pub fn stand_by(&mut self, bench: &Workbench, launch: &Launch, classes: Vec<PathBuf>) -> Result<()> {
        let folder = self.folder.join(format!("standby-{}", self.standbys.len()));
        let copy = WorkingCopy::new(&launch.working_dir, &folder.join("work"))?;
        let launch = confined(launch, [vec![folder.join("classes")], classes].concat(), &copy);
        self.standbys.push_mut(Standby { starting: None, launch, copy }).start(bench)
    }

    /// Each job comes with its class folders, the test's first.
    pub fn run(
        &mut self,
        bench: &Workbench,
        launch: &Launch,
        jobs: Vec<(Job, Vec<PathBuf>)>,
    ) -> Result<(ClassOutcome, Vec<Verdict>)> {
        self.copies.resize_with(bench.options.jobs.min(MAX_PARALLEL_JVMS), || None);
        let unused = Mutex::new(self.standbys.iter_mut().collect::<Vec<_>>());
        let done = parallel::map(self.copies.iter_mut().enumerate(), jobs, |(number, slot), (job, classes)| {
            let suits = |standby: &mut &mut Standby| standby.launch.classes[1..] == classes[1..];
            let standby = unused.lock().unwrap_or_else(PoisonError::into_inner).extract_if(.., suits).next();
            if let Some(standby) = standby {
                return standby.run(bench, &job, &classes[0]);
            }
            let made = || WorkingCopy::new(&launch.working_dir, &self.folder.join(number.to_string()));
            let copy = slot.take().map_or_else(made, Ok)?;
            run_job(Runner::new(confined(launch, classes, &copy)), slot.insert(copy), bench, &job)
        });
        // Only now, since a starting JVM takes a core.
        self.standbys.iter_mut().filter(|one| one.starting.is_none()).try_for_each(|one| one.start(bench))?;
        let (whole, alone): (Vec<_>, Vec<_>) = done?.into_iter().unzip();
        Ok((whole.into_iter().flatten().next().unwrap_or_default(), alone.into_iter().flatten().collect()))
    }
}

impl Standby {
    fn start(&mut self, bench: &Workbench) -> Result<()> {
        let own = &self.launch.classes[0];
        let _ = fs::remove_dir_all(own);
        fs::create_dir_all(own).map_err(|cause| Error::io("create", own, &cause))?;
        let (mut runner, limit) = (Runner::new(self.launch.clone()), bench.options.test_limit);
        // A JVM that does not start now is tried again, and reported, by its job.
        let start = move || {
            let _ = runner.warm_up(limit);
            runner
        };
        self.starting = std::thread::Builder::new().spawn(start).ok();
        Ok(())
    }

    fn run(&mut self, bench: &Workbench, job: &Job, test_classes: &Path) -> Result<Done> {
        let started = self.starting.take().and_then(|thread| thread.join().ok());
        working_copy::copy_tree(test_classes, &self.launch.classes[0])?;
        run_job(started.unwrap_or_else(|| Runner::new(self.launch.clone())), &mut self.copy, bench, job)
    }
}

impl Drop for Standby {
    /// Its JVM has to end before its folders go.
    fn drop(&mut self) {
        self.starting.take().into_iter().for_each(|thread| drop(thread.join()));
    }
}

fn confined(launch: &Launch, classes: Vec<PathBuf>, copy: &WorkingCopy) -> Launch {
    Launch { classes, working_dir: copy.path.clone(), is_candidate: true, ..launch.clone() }
}

fn run_job(mut runner: Runner, copy: &mut WorkingCopy, bench: &Workbench, job: &Job) -> Result<Done> {
    let done = match job {
        Job::Whole(class) => (Some(run_class(&mut runner, class, &[], &[], bench.options.test_limit, None)?), None),
        Job::Alone(candidate) => (None, Some(run_repeatedly(&mut runner, copy, bench, candidate)?)),
    };
    drop(runner);
    copy.restore().map(|_| done)
}

/// Once, unless chance may have had a part.
fn run_repeatedly(
    runner: &mut Runner,
    copy: &mut WorkingCopy,
    bench: &Workbench,
    candidate: &Candidate,
) -> Result<Verdict> {
    let first = run_alone(runner, copy, bench, candidate, &[])?;
    let (repeats, start) =
        (if first.is_uncertain && first.verdict == Verdict::Verified { REPEATS } else { 0 }, Instant::now());
    for _ in (0..repeats).take_while(|_| start.elapsed() < REPEATING_LIMIT) {
        if run_alone(runner, copy, bench, candidate, &[])?.verdict != Verdict::Verified {
            return Ok(Verdict::Unconfirmed { detail: "not every time".into() });
        }
    }
    Ok(first.verdict)
}
