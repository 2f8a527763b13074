//! Sweeps as jobs. They run one after another, with JVMs of their own, and pause for single requests.

mod record;

pub use record::{Sweep, SweepStatus};

use crate::desk::{Answer, Desk, Kind, Question, delivered};
use crate::problem::{Code, Outcome, Problem, contained};
use crate::tracker::{Standing, Tracker};
use crate::{lock, log, spawn_worker};
use serde_json::json;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};
use throwline_core::progress::{Progress, Silent};
use throwline_core::{Error, Result};
use throwline_generate::{Delivery, Opening, Resumable, Survey, Wishes, Workspace};
use tokio::sync::oneshot::error::TryRecvError;
use tokio::sync::watch;

const MAX_UNFINISHED: usize = 8;

pub struct Job {
    question: Question,
    pub sweep: watch::Sender<Sweep>,
    pub standing: watch::Sender<Standing>,
    is_cancelled: AtomicBool,
}

pub struct Sweeps {
    desk: Arc<Desk>,
    /// Those whose result is not on disk.
    jobs: Mutex<HashMap<String, Arc<Job>>>,
    waiting: mpsc::Sender<Arc<Job>>,
}

impl Job {
    fn of(question: Question, sweep: Sweep) -> Arc<Self> {
        let (sweep, standing) = (watch::Sender::new(sweep), watch::Sender::default());
        Arc::new(Self { question, sweep, standing, is_cancelled: AtomicBool::new(false) })
    }

    pub fn read(&self) -> Sweep {
        let sweep = self.sweep.borrow().clone();
        if sweep.has_ended() { sweep } else { Sweep { progress: self.standing.borrow().step.clone(), ..sweep } }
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
    pub fn open(desk: Arc<Desk>) -> Result<Arc<Self>> {
        let (waiting, jobs) = mpsc::channel();
        let sweeps = Arc::new(Self { desk, jobs: Mutex::default(), waiting });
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

    pub fn start(&self, question: Question) -> Outcome<Sweep> {
        let (sweep, mut jobs) = (Sweep::new()?, lock(&self.jobs));
        if jobs.values().filter(|job| !job.sweep.borrow().has_ended()).count() >= MAX_UNFINISHED {
            return Err(Problem::queue_full());
        }
        sweep.save(&self.desk.root)?;
        let job = Job::of(question, sweep.clone());
        jobs.insert(sweep.id.clone(), Arc::clone(&job));
        self.waiting.send(job).map(|()| sweep).map_err(|_| Problem::internal())
    }

    pub fn find(&self, id: &str) -> Outcome<Arc<Job>> {
        let known = lock(&self.jobs).get(id).cloned();
        known.map_or_else(|| Ok(Job::of(Question::default(), Sweep::load(&self.desk.root, id)?)), Ok)
    }

    /// One that runs ends at its next checkpoint.
    pub fn cancel(&self, job: &Job) {
        job.is_cancelled.store(true, Ordering::Relaxed);
        if job.claim() {
            self.end(job, Err(Error::Cancelled.into()));
        }
    }

    fn run(&self, job: &Job) -> Outcome<(SweepStatus, Answer)> {
        let (Desk { root, defaults, models, stop, .. }, started) = (&*self.desk, Instant::now());
        let Question { kind: Kind::Generate(delivery), selection, choices, .. } = &job.question else {
            return Err(Problem::internal());
        };
        let is_wanted = || match job.is_cancelled.load(Ordering::Relaxed) || stop.is_requested() {
            true => Err(Error::Cancelled),
            false => Ok(()),
        };
        let checkpoint = || {
            is_wanted()?;
            self.desk.give_way();
            is_wanted()
        };
        let work = format!("sweep {}", job.sweep.borrow().id);
        let progress = Tracker { work: &work, standing: job.standing.clone(), checkpoint: &checkpoint };
        // The desk runs the existing tests for both, since two runs in one folder could spoil each other.
        let mut scanned = self.desk.scan_when_idle(&job.question, job.standing.clone());
        loop {
            is_wanted()?;
            match scanned.try_recv() {
                Err(TryRecvError::Empty) => std::thread::sleep(Duration::from_millis(50)),
                outcome => break drop(outcome.map_err(|_| Problem::internal())??),
            }
        }

        let (opening, recipe) = defaults.recipe(root)?;
        let recipe = choices.over(recipe);
        let journal = Resumable { name: "serve".into(), options: format!("{:?}", (&recipe, selection)) };
        let opening = Opening { is_detached: true, is_fresh: false, resumable: Some(journal.clone()), ..opening };
        progress.checkpoint()?;
        let workspace = Workspace::open(root, &opening, &progress)?;
        let mut survey = Survey::take(workspace, selection, Wishes::default(), recipe.options, &progress)?;
        recipe.budget.into_iter().for_each(|budget| survey.end_by(started + budget));
        match survey.generate(&recipe, models.as_ref(), &progress) {
            Ok(()) => {
                let answer = delivered(survey, root, delivery, &progress)?;
                journal.close(root);
                Ok((SweepStatus::Done, answer))
            }
            Err(Error::Cancelled) if job.is_cancelled.load(Ordering::Relaxed) => {
                let as_it_stands = Delivery { skips_gates: true, ..Delivery::default() };
                Ok((SweepStatus::Cancelled, delivered(survey, root, &as_it_stands, &Silent)?))
            }
            Err(error) => Err(error.into()),
        }
    }

    fn end(&self, job: &Job, outcome: Outcome<(SweepStatus, Answer)>) {
        let so_far = job.read();
        let sweep = match outcome {
            Ok((status, Answer { report, edits })) => Sweep { status, report: Some(report), edits, ..so_far },
            Err(problem) if problem.code != Code::Cancelled => {
                Sweep { status: SweepStatus::Failed, error: Some(problem), ..so_far }
            }
            Err(_) if job.is_cancelled.load(Ordering::Relaxed) => Sweep { status: SweepStatus::Cancelled, ..so_far },
            Err(_) => Sweep { status: SweepStatus::Interrupted, ..so_far },
        };
        let unsaved = sweep.save(&self.desk.root).err().map(|error| error.to_string());
        log::event("sweep_ended", json!({"id": sweep.id, "status": sweep.status, "not_saved": unsaved}));
        if unsaved.is_none() {
            lock(&self.jobs).remove(&sweep.id);
        }
        job.sweep.send_replace(sweep);
    }
}
