//! JVMs that run one job each, in a working copy of their own. A server starts them ahead of their jobs.

use super::alone::{AloneResult, check_alone};
use crate::candidate::Candidate;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;
use throwline_core::{Error, Result};
use throwline_host::working_copy::WorkingCopy;
use throwline_host::{parallel, working_copy};
use throwline_jvm::{ClassResults, Launch, Runner, World, run_class};
use throwline_workspace::ProbedModule;

/// Each takes a few hundred megabytes, and a copy of the working folder.
const MAX_PARALLEL_JVMS: usize = 16;

pub(crate) enum Job<'a> {
    Whole(&'a str),
    Alone(&'a Candidate),
}

type Done = (Option<ClassResults>, Option<AloneResult>);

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
    pub fn stand_by(&mut self, probed: &ProbedModule, launch: &Launch, classes: Vec<PathBuf>) -> Result<()> {
        let folder = self.folder.join(format!("standby-{}", self.standbys.len()));
        let copy = WorkingCopy::new(&launch.working_dir, &folder.join("work"))?;
        let launch = confined(launch, [vec![folder.join("classes")], classes].concat(), &copy);
        self.standbys.push_mut(Standby { starting: None, launch, copy }).start(probed)
    }

    /// Each job comes with its class folders, the test's first.
    pub fn run(
        &mut self,
        probed: &ProbedModule,
        launch: &Launch,
        jobs: Vec<(Job, Vec<PathBuf>)>,
    ) -> Result<(ClassResults, Vec<AloneResult>)> {
        self.copies.resize_with(probed.options.jobs.min(MAX_PARALLEL_JVMS), || None);
        let unused = Mutex::new(self.standbys.iter_mut().collect::<Vec<_>>());
        let done = parallel::map(self.copies.iter_mut().enumerate(), jobs, |(number, slot), (job, classes)| {
            let suits = |standby: &mut &mut Standby| standby.launch.classes[1..] == classes[1..];
            let standby = unused.lock().unwrap_or_else(PoisonError::into_inner).extract_if(.., suits).next();
            if let Some(standby) = standby {
                return standby.run(probed, &job, &classes[0]);
            }
            let copy = working_copy_in(slot, launch, &self.folder.join(number.to_string()))?;
            run_job(Runner::new(confined(launch, classes, copy)), copy, probed, &job)
        });
        // Only now, since a starting JVM takes a core.
        for one in self.standbys.iter_mut().filter(|one| one.starting.is_none()) {
            one.start(probed)?;
        }
        let (whole, alone): (Vec<_>, Vec<_>) = done?.into_iter().unzip();
        Ok((whole.into_iter().flatten().next().unwrap_or_default(), alone.into_iter().flatten().collect()))
    }

    /// Lends `work` one fresh JVM with these class folders.
    pub fn in_one_jvm<T>(
        &mut self,
        launch: &Launch,
        classes: &[PathBuf],
        work: impl FnOnce(&mut Runner, &mut WorkingCopy) -> Result<T>,
    ) -> Result<T> {
        self.copies.resize_with(self.copies.len().max(1), || None);
        let copy = working_copy_in(&mut self.copies[0], launch, &self.folder.join("0"))?;
        let done = work(&mut Runner::new(confined(launch, classes.to_vec(), copy)), copy)?;
        copy.restore()?;
        Ok(done)
    }
}

impl Standby {
    fn start(&mut self, probed: &ProbedModule) -> Result<()> {
        let own = &self.launch.classes[0];
        let _ = fs::remove_dir_all(own);
        fs::create_dir_all(own).map_err(|cause| Error::io("create", own, &cause))?;
        let (mut runner, limit) = (Runner::new(self.launch.clone()), probed.options.test_limit);
        // A JVM that does not start now is tried again, and reported, by its job.
        let start = move || {
            let _ = runner.warm_up(limit);
            runner
        };
        self.starting = std::thread::Builder::new().spawn(start).ok();
        Ok(())
    }

    fn run(&mut self, probed: &ProbedModule, job: &Job, test_classes: &Path) -> Result<Done> {
        let started = self.starting.take().and_then(|thread| thread.join().ok());
        working_copy::copy_tree(test_classes, &self.launch.classes[0])?;
        run_job(started.unwrap_or_else(|| Runner::new(self.launch.clone())), &mut self.copy, probed, job)
    }
}

impl Drop for Standby {
    /// Its JVM has to end before its folders go.
    fn drop(&mut self) {
        if let Some(thread) = self.starting.take() {
            let _ = thread.join();
        }
    }
}

/// The copy in `slot`, made in `parent` if there is none yet.
fn working_copy_in<'a>(
    slot: &'a mut Option<WorkingCopy>,
    launch: &Launch,
    parent: &Path,
) -> Result<&'a mut WorkingCopy> {
    let copy = slot.take().map_or_else(|| WorkingCopy::new(&launch.working_dir, parent), Ok)?;
    Ok(slot.insert(copy))
}

fn confined(launch: &Launch, classes: Vec<PathBuf>, copy: &WorkingCopy) -> Launch {
    let mut launch = Launch { classes, ..launch.guarded(World::Home, &copy.path) };
    // A test that fills this small heap would not fill its owner's, even if the code catches the error.
    launch.module.tests.jvm_args.push("-XX:+ExitOnOutOfMemoryError".into());
    launch
}

fn run_job(mut runner: Runner, copy: &mut WorkingCopy, probed: &ProbedModule, job: &Job) -> Result<Done> {
    let done = match job {
        Job::Whole(class) => (Some(run_class(&mut runner, class, &[], &[], probed.options.test_limit, None)?), None),
        Job::Alone(candidate) => (None, Some(check_alone(&mut runner, copy, probed, candidate)?)),
    };
    drop(runner);
    copy.restore()?;
    Ok(done)
}
