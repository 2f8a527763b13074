//! A sandboxed JVM that runs copies of statements on recorded values. It is replaced when one hangs or ends it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::PathBuf;
use std::time::Duration;
use throwline_core::Result;
use throwline_host::files::Scratch;
use throwline_jvm::{CLOCK_STEPS, Launch, Lost, Role, Session, World};

/// The values for one run of a copy, and what its outputs must be.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Case {
    pub values: Vec<Value>,
    pub checks: Vec<OutputCheck>,
}

#[derive(Debug, Clone, Serialize)]
pub struct OutputCheck {
    pub output: usize,
    /// Only this element of an array.
    pub element: Option<usize>,
    pub value: Value,
}

#[derive(Debug, Clone, Copy)]
pub struct Replay<'a> {
    pub class: &'a str,
    pub method: &'a str,
    /// The static method that gives the object for `method`.
    pub receiver: Option<&'a str>,
    pub answer: Answer,
}

/// What is wanted of each case.
#[derive(Debug, Clone, Copy)]
pub enum Answer {
    /// Any failure is just [`Replayed::Failed`].
    Verdict,
    Details,
    /// As `Details`, for a test that is yet to be written: it may also give [`Replayed::Attempted`].
    Confirmation,
    /// [`Replayed::Gave`], and no check is made.
    Outputs,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Replayed {
    Passed,
    Failed,
    Threw(String),
    /// What the guard refused or noted, as the end of a sentence that begins "it".
    Attempted(String),
    Gave(Vec<Value>),
    /// `path` leads from the checked value to the part that differs.
    Differs {
        check: usize,
        path: String,
        expected: Shown,
        actual: Shown,
    },
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Shown {
    pub value: Value,
    pub text: String,
}

/// `Replayer.java` reads it.
#[derive(Serialize)]
struct Message<'a> {
    class: &'a str,
    method: &'a str,
    receiver: Option<&'a str>,
    details: bool,
    confirms: bool,
    outputs: bool,
    /// On how many days a test that reads the clock is confirmed.
    days: usize,
    /// The JVM keeps its classes and its cases when these are empty.
    load: &'a [PathBuf],
    case: &'a [Case],
}

pub struct Replayer {
    session: Session,
    classes: Vec<PathBuf>,
    limit: Duration,
    cases: Vec<Case>,
    /// Whether the JVM has the classes, and the cases.
    has_classes: bool,
    has_cases: bool,
    /// The JVM works in it, so it is dropped after the session.
    _scratch: Scratch,
}

/// What a JVM needs to read a regex matcher's text.
pub fn sampling_options(launch: &Launch) -> Option<String> {
    if launch.module.jdk.major > 8 {
        Some("--add-opens=java.base/java.util.regex=ALL-UNNAMED".to_owned())
    } else {
        None
    }
}

impl Replayer {
    /// The `classes` of `launch` are loaded anew at each [`Self::reload`]. `limit` is for one replay of all cases.
    pub fn new(launch: &Launch, world: World, limit: Duration) -> Result<Self> {
        let scratch = Scratch::new()?;
        let classes = [launch.classes.clone(), launch.other_outputs()].concat();
        let mut launch = Launch { classes: Vec::new(), ..launch.guarded(world, scratch.path()) };
        launch.module.tests.jvm_args.extend(sampling_options(&launch));
        let session = Session::new(launch, Role("throwline.inline.runner.Replayer"), scratch.path().to_owned());
        Ok(Self { session, classes, limit, cases: Vec::new(), has_classes: false, has_cases: false, _scratch: scratch })
    }

    /// Forgets all static state.
    pub fn reload(&mut self) {
        self.has_classes = false;
    }

    /// There must be at least one.
    pub fn set_cases<'a>(&mut self, cases: impl IntoIterator<Item = &'a Case>) {
        self.cases = cases.into_iter().cloned().collect();
        self.has_cases = false;
    }

    /// A verdict for each case, or what became of the JVM.
    pub fn replay(&mut self, replay: Replay) -> Result<std::result::Result<Vec<Replayed>, String>> {
        let is_running = self.session.is_running();
        let message = Message {
            class: replay.class,
            method: replay.method,
            receiver: replay.receiver,
            details: matches!(replay.answer, Answer::Details | Answer::Confirmation),
            confirms: matches!(replay.answer, Answer::Confirmation),
            outputs: matches!(replay.answer, Answer::Outputs),
            days: CLOCK_STEPS,
            load: if is_running && self.has_classes { &[] } else { &self.classes },
            case: if is_running && self.has_cases { &[] } else { &self.cases },
        };
        self.has_classes = true;
        self.has_cases = true;
        Ok(self.session.ask(&message, self.limit)?.map_err(|lost| match lost {
            Lost::TimedOut(limit) => format!("it ran for more than {} s", limit.as_secs()),
            Lost::Ended(_) | Lost::Threw(_) => "it ended the JVM".to_owned(),
        }))
    }
}
