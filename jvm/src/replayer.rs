//! A sandboxed JVM that runs copies of statements on recorded values. It is replaced when one hangs or ends it.

use crate::channel::{Channel, Silence};
use crate::launch::Launch;
use crate::world::World;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::PathBuf;
use std::time::Duration;
use throwline_core::Result;
use throwline_host::files::Scratch;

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

pub struct Replayer {
    launch: Launch,
    limit: Duration,
    channel: Option<Channel>,
    cases: String,
    /// Whether the JVM has the classes, and the cases.
    has_classes: bool,
    has_cases: bool,
    scratch: Scratch,
}

/// What a JVM needs to read a regex matcher's text.
pub fn sampling_options(launch: &Launch) -> Option<String> {
    (launch.module.jdk.major > 8).then(|| "--add-opens=java.base/java.util.regex=ALL-UNNAMED".to_owned())
}

impl Replayer {
    /// The `classes` of `launch` are loaded anew at each [`Self::reload`]. `limit` is for one replay of all cases.
    pub fn new(launch: &Launch, world: World, limit: Duration) -> Result<Self> {
        let scratch = Scratch::new()?;
        let launch = Launch { working_dir: scratch.path().to_owned(), world: Some(world), ..launch.clone() };
        Ok(Self { launch, limit, channel: None, cases: String::new(), has_classes: false, has_cases: false, scratch })
    }

    /// Forgets all static state.
    pub fn reload(&mut self) {
        self.has_classes = false;
    }

    /// There must be at least one.
    pub fn set_cases<'a>(&mut self, cases: impl IntoIterator<Item = &'a Case>) {
        self.cases = cases.into_iter().map(|case| format!("case={}\n", serde_json::json!(case))).collect();
        self.has_cases = false;
    }

    /// A verdict for each case, or what became of the JVM.
    pub fn replay(&mut self, replay: Replay) -> Result<std::result::Result<Vec<Replayed>, String>> {
        self.channel.take_if(Channel::has_ended);
        let mut channel = match self.channel.take() {
            Some(channel) => channel,
            None => self.start()?,
        };
        let mut request = format!("class={}\nmethod={}\n", replay.class, replay.method);
        request.extend(replay.receiver.map(|name| format!("receiver={name}\n")));
        request += match replay.answer {
            Answer::Verdict => "",
            Answer::Details => "details=\n",
            Answer::Confirmation => "details=\nconfirms=\n",
            Answer::Outputs => "outputs=\n",
        };
        if !std::mem::replace(&mut self.has_classes, true) {
            let folders: Vec<PathBuf> = [self.launch.classes.clone(), self.launch.other_outputs()].concat();
            request.extend(folders.iter().map(|path| format!("load={}\n", path.to_string_lossy().replace('\n', "\0"))));
        }
        request += if std::mem::replace(&mut self.has_cases, true) { "" } else { &self.cases };
        let answer = channel.send(&(request + "\n")).and_then(|()| channel.receive(self.limit));
        Ok(match answer.and_then(|line| serde_json::from_str(&line).map_err(|_| Silence::Closed)) {
            Ok(verdicts) => {
                self.channel = Some(channel);
                Ok(verdicts)
            }
            Err(Silence::TimedOut) => Err(format!("it ran for more than {} s", self.limit.as_secs())),
            Err(Silence::Closed) => Err("it ended the JVM".to_owned()),
        })
    }

    fn start(&mut self) -> Result<Channel> {
        (self.has_classes, self.has_cases) = (false, false);
        let options: Vec<String> = sampling_options(&self.launch).into_iter().collect();
        Launch { classes: Vec::new(), ..self.launch.clone() }.open(&options, self.scratch.path())
    }
}
