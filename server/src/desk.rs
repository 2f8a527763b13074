//! The thread that holds a project warm and answers one question at a time.

use crate::confine::confined;
use crate::problem::{Code, Outcome, Problem, contained};
use crate::queue::{self, Queue};
use crate::requests::Choices;
use crate::tracker::{Standing, Tracker};
use crate::{Defaults, Stop, log, spawn_worker};
use serde::Serialize;
use serde_json::json;
use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use throwline_core::completer::Models;
use throwline_core::progress::Progress;
use throwline_core::report::{FileEdit, Report, Status};
use throwline_core::{Error, Result};
use throwline_generate::{Delivery, Opening, Resident, Selection, Survey, Wishes};
use throwline_model::Provider;
use tokio::sync::{oneshot, watch};
use utoipa::ToSchema;

const ANSWERS_KEPT: usize = 32;

#[derive(Debug, Clone, Default)]
pub enum Kind {
    #[default]
    Scan,
    Explain,
    Generate(Delivery),
}

#[derive(Debug, Clone, Default)]
pub struct Question {
    pub kind: Kind,
    pub selection: Selection,
    pub wishes: Wishes,
    pub choices: Choices,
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

pub type Reply = oneshot::Receiver<Outcome<Arc<Answer>>>;

struct Task {
    question: Question,
    can_wait: bool,
    standing: watch::Sender<Standing>,
    reply: oneshot::Sender<Outcome<Arc<Answer>>>,
}

impl queue::Task for Task {
    fn can_wait(&self) -> bool {
        self.can_wait
    }

    fn is_abandoned(&self) -> bool {
        self.reply.is_closed()
    }
}

pub struct Desk {
    pub root: PathBuf,
    pub defaults: Arc<dyn Defaults>,
    pub models: Arc<Provider>,
    pub stop: Stop,
    queue: Queue<Task>,
}

struct Clerk<'a> {
    desk: &'a Desk,
    resident: Resident,
    /// By the state of the project and the question; the newest last.
    answers: VecDeque<(String, Arc<Answer>)>,
    seed: u64,
}

impl Desk {
    pub fn open(root: PathBuf, defaults: Arc<dyn Defaults>, models: Arc<Provider>, stop: Stop) -> Result<Arc<Self>> {
        let desk = Arc::new(Self { root, defaults, models, stop, queue: Queue::new() });
        let own = Arc::clone(&desk);
        spawn_worker(move || Clerk::new(&own).serve()).map(|()| desk)
    }

    /// Dropping the future frees the work.
    pub async fn ask(&self, question: Question, standing: watch::Sender<Standing>) -> Outcome<Arc<Answer>> {
        let (reply, answer) = oneshot::channel();
        if !self.queue.push(Task { question, can_wait: false, standing, reply }) {
            return Err(Problem::queue_full());
        }
        answer.await.unwrap_or_else(|_| Err(Problem::internal()))
    }

    /// Builds the project and runs the selection's existing tests, whenever no single request waits.
    pub fn scan_when_idle(&self, question: &Question, standing: watch::Sender<Standing>) -> Reply {
        let (reply, answer) = oneshot::channel();
        self.queue.push(Task {
            question: Question { kind: Kind::Scan, ..question.clone() },
            can_wait: true,
            standing,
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

impl<'a> Clerk<'a> {
    fn new(desk: &'a Desk) -> Self {
        Self { desk, resident: Resident::new(&desk.root), answers: VecDeque::new(), seed: 0 }
    }

    fn serve(mut self) {
        let Desk { queue, stop, .. } = self.desk;
        loop {
            let Some(task) = queue.next() else {
                self.contained(|clerk| Ok(clerk.resident.warm_up(clerk.seed, &Tracker::logging("warm-up"))?))
                    .unwrap_or_else(|problem| log::event("warm_up_failed", json!({"message": problem.message})));
                log::event("idle", json!({}));
                queue.wait_for_task();
                continue;
            };
            let checkpoint = || {
                let ends = task.reply.is_closed() || (task.can_wait && (queue.urgent() > 0 || stop.is_requested()));
                if ends { Err(Error::Cancelled) } else { Ok(()) }
            };
            let work = if task.can_wait { "loading" } else { "request" };
            let progress = Tracker { work, standing: task.standing.clone(), checkpoint: &checkpoint };
            match self.contained(|clerk| clerk.answer(&task.question, &progress)) {
                Err(problem) if problem.code == Code::Cancelled && !stop.is_requested() => _ = queue.push(task),
                outcome => drop(task.reply.send(outcome)),
            }
        }
    }

    /// After a panic, nothing that was kept is trusted.
    fn contained<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let outcome = contained(|| work(self));
        if outcome.as_ref().is_err_and(|problem| problem.code == Code::Internal) {
            *self = Self::new(self.desk);
        }
        outcome
    }

    fn answer(&mut self, question: &Question, progress: &dyn Progress) -> Outcome<Arc<Answer>> {
        let (Question { kind, selection, wishes, choices, unsaved }, Desk { root, models, .. }) = (question, self.desk);
        let (opening, recipe) = self.desk.defaults.recipe(root)?;
        let recipe = choices.over(recipe);
        self.seed = recipe.seed;
        let state = self.resident.refresh(Opening { unsaved: unsaved.clone(), ..opening }, recipe.options, progress)?;
        let key = format!("{:?}", (state, kind, selection, wishes, &recipe));
        if let Some(at) = self.answers.iter().position(|(known, _)| *known == key) {
            self.answers.make_contiguous()[at..].rotate_left(1);
            return self.answers.back().map(|(_, answer)| Arc::clone(answer)).ok_or_else(Problem::internal);
        }
        let mut survey = self.resident.survey(selection, wishes.clone(), progress)?;
        let answer = Arc::new(match kind {
            Kind::Scan => Answer { report: survey.into_unsaved_report(), edits: Vec::new() },
            Kind::Explain => {
                let options = recipe.model_options()?;
                models.with_format(progress, &mut |format| survey.explain(format, &options))?;
                Answer { report: survey.into_unsaved_report(), edits: Vec::new() }
            }
            Kind::Generate(delivery) => {
                survey.generate(&recipe, models.as_ref(), progress)?;
                delivered(survey, root, delivery, progress)?
            }
        });
        // A miss may have been bad luck, and a write has to happen again.
        let is_final = !matches!(kind, Kind::Generate(Delivery { write: true, .. }))
            && answer.report.entries().all(|entry| entry.status != Status::Missed);
        self.answers.extend(is_final.then(|| (key, Arc::clone(&answer))));
        self.answers.drain(..self.answers.len().saturating_sub(ANSWERS_KEPT));
        Ok(answer)
    }
}

/// Writes nothing if a test's file lies outside the project, as behind a link.
pub fn delivered(mut survey: Survey, root: &Path, delivery: &Delivery, progress: &dyn Progress) -> Result<Answer> {
    let refusal = survey.edits().iter().filter(|_| delivery.write).find_map(|edit| confined(root, &edit.file).err());
    survey.deliver(&Delivery { write: delivery.write && refusal.is_none(), ..delivery.clone() }, progress)?;
    let (edits, mut report) = (survey.edits(), survey.into_unsaved_report());
    report.warnings.extend(refusal.map(|refusal| format!("nothing was written: {}", refusal.message)));
    Ok(Answer { report, edits })
}
