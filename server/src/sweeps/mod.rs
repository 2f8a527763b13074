//! Sweeps as jobs. They run one after another, with JVMs of their own, and pause for single requests.

mod record;

pub use record::{Sweep, SweepStatus};

use crate::problem::{Code, Handled, Problem, contained};
use crate::project::{Answer, ProjectHandle, Question};
use crate::tracker::{ProgressTracker, WorkStatus};
use crate::{lock, log, spawn_worker};
use serde_json::json;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};
use throwline_generate::{ProjectSource, Request, Resumable, RunEnding};
use throwline_workspace::LoadOptions;
use tokio::sync::oneshot::error::TryRecvError;
use tokio::sync::watch;

const MAX_UNFINISHED: usize = 8;

pub struct Job {
    question: Question,
    pub sweep: watch::Sender<Sweep>,
    pub work_status: watch::Sender<WorkStatus>,
    is_cancelled: AtomicBool,
}

pub struct Sweeps {
    project: Arc<ProjectHandle>,
    /// Those whose result is not on disk.
    jobs: Mutex<HashMap<String, Arc<Job>>>,
    waiting: mpsc::Sender<Arc<Job>>,
}

impl Job {
    fn of(question: Question, sweep: Sweep) -> Arc<Self> {
        let (sweep, work_status) = (watch::Sender::new(sweep), watch::Sender::default());
        Arc::new(Self { question, sweep, work_status, is_cancelled: AtomicBool::new(false) })
    }

    pub fn read(&self) -> Sweep {
        let sweep = self.sweep.borrow().clone();
        if sweep.has_ended() { sweep } else { Sweep { progress: self.work_status.borrow().step.clone(), ..sweep } }
    }

    /// Whoever gets `true` has to end it.
    fn claim(&self) -> bool {
        self.sweep.send_if_modified(|sweep| {
            let is_queued = sweep.status == SweepStatus::Queued;
            sweep.status = if is_queued { SweepStatus::Running } else { sweep.status };
            is_queued
        })
    }
}

impl Sweeps {
    pub fn open(project: Arc<ProjectHandle>) -> Result<Arc<Self>> {
        let (waiting, jobs) = mpsc::channel();
        let sweeps = Arc::new(Self { project, jobs: Mutex::default(), waiting });
        let own = Arc::clone(&sweeps);
        let serve = move || {
            for job in jobs.iter().filter(|job: &Arc<Job>| job.claim()) {
                own.end(&job, contained(|| own.run(&job)));
            }
        };
        spawn_worker(serve).map(|()| sweeps)
    }

    pub fn unfinished(&self) -> usize {
        lock(&self.jobs).values().filter(|job| !job.sweep.borrow().has_ended()).count()
    }

    pub fn start(&self, question: Question) -> Handled<Sweep> {
        let (sweep, mut jobs) = (Sweep::new()?, lock(&self.jobs));
        if jobs.values().filter(|job| !job.sweep.borrow().has_ended()).count() >= MAX_UNFINISHED {
            return Err(Problem::queue_full());
        }
        sweep.save(&self.project.root)?;
        let job = Job::of(question, sweep.clone());
        jobs.insert(sweep.id.clone(), Arc::clone(&job));
        self.waiting.send(job).map(|()| sweep).map_err(|_| Problem::internal())
    }

    pub fn find(&self, id: &str) -> Handled<Arc<Job>> {
        let known = lock(&self.jobs).get(id).cloned();
        known.map_or_else(|| Ok(Job::of(Question::default(), Sweep::load(&self.project.root, id)?)), Ok)
    }

    /// One that runs ends at its next checkpoint.
    pub fn cancel(&self, job: &Job) {
        job.is_cancelled.store(true, Ordering::Relaxed);
        if job.claim() {
            self.end(job, Err(Error::Cancelled.into()));
        }
    }

    fn run(&self, job: &Job) -> Handled<(SweepStatus, Answer)> {
        let (ProjectHandle { root, defaults, models, stop, .. }, started) = (&*self.project, Instant::now());
        let is_wanted = || match job.is_cancelled.load(Ordering::Relaxed) || stop.is_requested() {
            true => Err(Error::Cancelled),
            false => Ok(()),
        };
        let checkpoint = || {
            is_wanted()?;
            self.project.give_way();
            is_wanted()
        };
        let work = format!("sweep {}", job.sweep.borrow().id);
        let progress = ProgressTracker { work: &work, work_status: job.work_status.clone(), checkpoint: &checkpoint };
        // The project's worker runs the existing tests for both, since two runs in one folder could spoil each other.
        let mut scanned = self.project.scan_when_idle(&job.question, job.work_status.clone());
        loop {
            is_wanted()?;
            match scanned.try_recv() {
                Err(TryRecvError::Empty) => std::thread::sleep(Duration::from_millis(50)),
                outcome => break drop(outcome.map_err(|_| Problem::internal())??),
            }
        }

        let Question { task, selection, options, .. } = job.question.clone();
        let (load, own_options) = defaults.options(root)?;
        let mut request = Request::new(task, selection, options.or(own_options).resolve());
        request.deadline = request.options.budget.map(|budget| started + budget);
        request.keeps_cancelled_work = true;
        let journal =
            Resumable { name: "serve".into(), options: format!("{:?}", (&request.options, &request.selection)) };
        let load = LoadOptions { is_detached: true, is_fresh: false, ..load };
        progress.checkpoint()?;
        let source = ProjectSource::Disk { root, load: &load, resumable: Some(&journal) };
        let run = throwline_generate::run(source, &request, models.as_ref(), &progress)?;
        if run.ending != RunEnding::Cancelled {
            journal.close(root);
            Ok((SweepStatus::Done, Answer::of(&run)))
        } else if job.is_cancelled.load(Ordering::Relaxed) {
            Ok((SweepStatus::Cancelled, Answer::of(&run)))
        } else {
            // The server is stopping, and the journal lets the next one go on.
            Err(Error::Cancelled.into())
        }
    }

    fn end(&self, job: &Job, outcome: Handled<(SweepStatus, Answer)>) {
        let so_far = job.read();
        let sweep = match outcome {
            Ok((status, Answer { report, edits })) => Sweep { status, report: Some(report), edits, ..so_far },
            Err(problem) if problem.code != Code::Cancelled => {
                Sweep { status: SweepStatus::Failed, error: Some(problem), ..so_far }
            }
            Err(_) if job.is_cancelled.load(Ordering::Relaxed) => Sweep { status: SweepStatus::Cancelled, ..so_far },
            Err(_) => Sweep { status: SweepStatus::Interrupted, ..so_far },
        };
        let unsaved = sweep.save(&self.project.root).err().map(|error| error.to_string());
        log::event("sweep_ended", json!({"id": sweep.id, "status": sweep.status, "not_saved": unsaved}));
        if unsaved.is_none() {
            lock(&self.jobs).remove(&sweep.id);
        }
        job.sweep.send_replace(sweep);
    }
}
