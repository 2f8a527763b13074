//! The thread that holds a project warm and answers one question at a time.

use crate::problem::{Code, Handled, Problem, contained};
use crate::queue::{self, Queue};
use crate::tracker::{ProgressTracker, WorkStatus};
use crate::{OptionSource, Stop, log, spawn_worker};
use serde::Serialize;
use serde_json::json;
use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use throwline_core::progress::Progress;
use throwline_core::report::{FileEdit, Report, Status};
use throwline_core::{Error, Result};
use throwline_generate::options::ChosenOptions;
use throwline_generate::{DeliveryOptions, FinishedRun, ProjectSource, Request, Task, TestConstraints, WarmProject};
use throwline_model::Provider;
use throwline_workspace::{LoadOptions, Selection};
use tokio::sync::{oneshot, watch};
use utoipa::ToSchema;

const ANSWERS_KEPT: usize = 32;

#[derive(Debug, Clone, Default)]
pub struct Question {
    pub task: Task,
    pub selection: Selection,
    pub constraints: TestConstraints,
    /// They overrule the server's.
    pub options: ChosenOptions,
    pub unsaved: BTreeMap<PathBuf, String>,
}

/// The report, as the command prints it, and the edits.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Answer {
    #[serde(flatten)]
    pub report: Report,
    /// They add the new tests that are not on disk.
    pub edits: Vec<FileEdit>,
}

impl Answer {
    pub fn of(run: &FinishedRun) -> Self {
        Self { report: run.report(), edits: run.edits() }
    }
}

pub type Reply = oneshot::Receiver<Handled<Arc<Answer>>>;

struct Waiting {
    question: Question,
    can_wait: bool,
    work_status: watch::Sender<WorkStatus>,
    reply: oneshot::Sender<Handled<Arc<Answer>>>,
}

impl queue::Task for Waiting {
    fn can_wait(&self) -> bool {
        self.can_wait
    }

    fn is_abandoned(&self) -> bool {
        self.reply.is_closed()
    }
}

pub struct ProjectHandle {
    pub root: PathBuf,
    pub defaults: Arc<dyn OptionSource>,
    pub models: Arc<Provider>,
    pub stop: Stop,
    queue: Queue<Waiting>,
}

struct ProjectWorker<'a> {
    project: &'a ProjectHandle,
    warm: WarmProject,
    /// By the state of the project and the question; the newest last.
    answers: VecDeque<(String, Arc<Answer>)>,
    seed: u64,
}

impl ProjectHandle {
    pub fn open(
        root: PathBuf,
        defaults: Arc<dyn OptionSource>,
        models: Arc<Provider>,
        stop: Stop,
    ) -> Result<Arc<Self>> {
        let project = Arc::new(Self { root, defaults, models, stop, queue: Queue::new() });
        let own = Arc::clone(&project);
        spawn_worker(move || ProjectWorker::new(&own).serve()).map(|()| project)
    }

    /// Dropping the future frees the work.
    pub async fn ask(&self, question: Question, work_status: watch::Sender<WorkStatus>) -> Handled<Arc<Answer>> {
        let (reply, answer) = oneshot::channel();
        if !self.queue.push(Waiting { question, can_wait: false, work_status, reply }) {
            return Err(Problem::queue_full());
        }
        answer.await.unwrap_or_else(|_| Err(Problem::internal()))
    }

    /// Builds the project and runs the selection's existing tests, whenever no single request waits.
    pub fn scan_when_idle(&self, question: &Question, work_status: watch::Sender<WorkStatus>) -> Reply {
        let (reply, answer) = oneshot::channel();
        self.queue.push(Waiting {
            question: Question { task: Task::Scan, ..question.clone() },
            can_wait: true,
            work_status,
            reply,
        });
        answer
    }

    pub fn pending(&self) -> usize {
        self.queue.urgent()
    }

    pub fn give_way(&self) {
        self.queue.give_way();
    }
}

impl<'a> ProjectWorker<'a> {
    fn new(project: &'a ProjectHandle) -> Self {
        Self { project, warm: WarmProject::new(&project.root), answers: VecDeque::new(), seed: 0 }
    }

    fn serve(mut self) {
        let ProjectHandle { queue, stop, .. } = self.project;
        loop {
            let Some(waiting) = queue.next() else {
                self.contained(|worker| Ok(worker.warm.warm_up(worker.seed, &ProgressTracker::logging("warm-up"))?))
                    .unwrap_or_else(|problem| log::event("warm_up_failed", json!({"message": problem.message})));
                log::event("idle", json!({}));
                queue.wait_for_task();
                continue;
            };
            let checkpoint = || {
                let ends =
                    waiting.reply.is_closed() || (waiting.can_wait && (queue.urgent() > 0 || stop.is_requested()));
                if ends { Err(Error::Cancelled) } else { Ok(()) }
            };
            let work = if waiting.can_wait { "loading" } else { "request" };
            let progress = ProgressTracker { work, work_status: waiting.work_status.clone(), checkpoint: &checkpoint };
            match self.contained(|worker| worker.answer(&waiting.question, &progress)) {
                Err(problem) if problem.code == Code::Cancelled && !stop.is_requested() => _ = queue.push(waiting),
                outcome => drop(waiting.reply.send(outcome)),
            }
        }
    }

    /// After a panic, nothing that was kept is trusted.
    fn contained<T>(&mut self, work: impl FnOnce(&mut Self) -> Handled<T>) -> Handled<T> {
        let outcome = contained(|| work(self));
        if outcome.as_ref().is_err_and(|problem| problem.code == Code::Internal) {
            *self = Self::new(self.project);
        }
        outcome
    }

    fn answer(&mut self, question: &Question, progress: &dyn Progress) -> Handled<Arc<Answer>> {
        let ProjectHandle { root, models, defaults, .. } = self.project;
        let Question { task, selection, constraints, options, unsaved } = question.clone();
        let (load, own_options) = defaults.options(root)?;
        let request = Request { constraints, ..Request::new(task, selection, options.or(own_options).resolve()) };
        self.seed = request.options.seed;
        let state = self.warm.refresh(LoadOptions { unsaved, ..load }, request.options.tests, progress)?;
        let key = format!("{state} {request:?}");
        if let Some(at) = self.answers.iter().position(|(known, _)| *known == key) {
            self.answers.make_contiguous()[at..].rotate_left(1);
            return self.answers.back().map(|(_, answer)| Arc::clone(answer)).ok_or_else(Problem::internal);
        }
        let run = throwline_generate::run(ProjectSource::Warm(&mut self.warm), &request, models.as_ref(), progress)?;
        let answer = Arc::new(Answer::of(&run));
        // A miss may have been bad luck, and a write has to happen again.
        let writes = matches!(request.task, Task::GenerateAndDeliver(DeliveryOptions { write: true, .. }));
        if !writes && answer.report.entries().all(|entry| entry.status != Status::Missed) {
            self.answers.push_back((key, Arc::clone(&answer)));
        }
        if self.answers.len() > ANSWERS_KEPT {
            self.answers.pop_front();
        }
        Ok(answer)
    }
}
