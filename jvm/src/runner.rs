//! Runner JVMs: they run tests under a deadline that is kept from outside, and are replaced when
//! a test exits, hangs or leaves a thread behind.

use crate::aftermath::Aftermath;
use crate::channel::{Channel, Silence};
use crate::launch::Launch;
use serde::Deserialize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use throwline_core::Result;
use throwline_core::baseline::{StackFrame, TestId};
use throwline_core::index::ThrowId;
use throwline_host::files::Scratch;
use throwline_host::process::last_lines;
use throwline_host::secrets::{redact, redact_call};

#[derive(Debug, Clone, Copy)]
pub enum Selection<'a> {
    /// One method, with the throw whose exception it should check.
    Method { name: &'a str, target: Option<ThrowId> },
    /// What the build would run of the class, less `skip`.
    Class { skip: &'a [TestId], with_coverage: bool },
}

#[derive(Debug, Clone, Copy)]
pub struct RunRequest<'a> {
    pub class: &'a str,
    pub selection: Selection<'a>,
    /// Class folders for a loader made for this request alone.
    pub fresh_classes: &'a [PathBuf],
    /// The longest that one test may take.
    pub limit: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Outcome {
    Passed,
    Failed,
    Skipped,
}

#[derive(Debug, Clone, Default)]
pub struct Hits {
    pub throws: Vec<ThrowId>,
    /// Positions in [`crate::Probes::methods`].
    pub methods: Vec<usize>,
    /// The stack, innermost frame first, at the first entry to each probed method that has a throw.
    pub stacks: Vec<(usize, Arc<[StackFrame]>)>,
    /// What recording test classes called: the number of the first call within its class, and each as text.
    pub calls: (usize, Vec<String>),
}

/// An exception as a JVM saw it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub struct Thrown {
    /// The class that a test may expect on any JDK, and its superclasses, by binary name.
    pub classes: Vec<String>,
    pub message: Option<String>,
    pub cause_class: Option<String>,
    /// `cause_class`, or a superclass if another JDK may raise another.
    pub lasting_cause_class: Option<String>,
    pub cause_message: Option<String>,
    /// The JDK made it, so its message may change with the JDK.
    pub is_from_jdk: bool,
    /// A message of the JDK's that was copied into this one.
    pub jdk_text: Option<String>,
}

#[derive(Debug, Clone)]
pub struct TestResult {
    /// The method is empty for the set-up of a class.
    pub test: TestId,
    pub outcome: Outcome,
    pub failure: Option<String>,
    /// The very exception that the target threw, if the test's check received it.
    pub checked: Option<Thrown>,
    /// That exception's stack trace, innermost frame first.
    pub stack: Option<Arc<[StackFrame]>>,
    pub hits: Hits,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ending {
    Completed,
    /// The class could not be loaded or handed to JUnit.
    Unloadable(String),
    /// The JVM exited or missed the deadline, during `running` if a test had begun.
    Died {
        running: Option<TestId>,
        detail: String,
    },
}

#[derive(Debug, Clone)]
pub struct ClassRun {
    pub results: Vec<TestResult>,
    /// Hits while no test was running: static initialisers and the set-up of classes.
    pub between_tests: Vec<Hits>,
    pub ending: Ending,
    /// Empty if the JVM died.
    pub aftermath: Aftermath,
}

#[derive(Deserialize)]
struct SentHits {
    throws: Vec<ThrowId>,
    methods: Vec<usize>,
    stacks: Vec<(usize, usize)>,
    calls: (usize, Vec<String>),
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    Stack {
        frames: Vec<StackFrame>,
    },
    Started {
        test: TestId,
    },
    Finished {
        test: TestId,
        outcome: Outcome,
        failure: Option<String>,
        checked: Option<Box<Thrown>>,
        stack: Option<usize>,
        hits: SentHits,
    },
    Between {
        hits: SentHits,
    },
    Done {
        problem: Option<String>,
        reusable: bool,
        aftermath: Aftermath,
    },
}

pub struct Runner {
    launch: Launch,
    channel: Option<Channel>,
    /// The stacks that the current JVM has sent, by number.
    stacks: Vec<Arc<[StackFrame]>>,
    /// The current JVM's temporary folder.
    temporary: Option<Scratch>,
    /// In a world with another date, each step moves the clock on by a month, a day and an hour.
    pub clock_steps: usize,
}

impl Runner {
    /// The JVM starts with the first request.
    pub fn new(launch: Launch) -> Self {
        Self { launch, channel: None, stacks: Vec::new(), temporary: None, clock_steps: 0 }
    }

    /// Starts the JVM and has it load the test framework, but no test class.
    pub fn warm_up(&mut self, limit: Duration) -> Result<()> {
        let selection = Selection::Method { name: "none", target: None };
        self.run(&RunRequest { class: "throwline.runner.Main", selection, fresh_classes: &[], limit }).map(drop)
    }

    /// Fails only if no JVM can be started; whatever a test does is part of the result.
    pub fn run(&mut self, request: &RunRequest) -> Result<ClassRun> {
        self.channel.take_if(Channel::has_ended);
        let mut channel = match self.channel.take() {
            Some(channel) => channel,
            None => self.start()?,
        };
        let mut run = ClassRun {
            results: Vec::new(),
            between_tests: Vec::new(),
            ending: Ending::Completed,
            aftermath: Aftermath::default(),
        };
        let mut running = None;
        let sent = channel.send(&self.encode(request));
        match sent.and_then(|()| self.follow(&mut channel, request, &mut run, &mut running)) {
            Ok(reusable) => self.channel = reusable.then_some(channel),
            Err(silence) => {
                let finished = channel.abandon(silence);
                let detail = match (silence, finished.status) {
                    (Silence::TimedOut, _) => format!("it ran for more than {} s", request.limit.as_secs()),
                    (_, Some(status)) => format!("the JVM ended ({status}) {}", last_lines(&finished.output, 2)),
                    (_, None) => "the JVM stopped answering".to_owned(),
                };
                run.ending = Ending::Died { running, detail: redact(detail.trim_end()).into() };
            }
        }
        Ok(run)
    }

    /// Reads events to the end of the request, and tells whether the JVM may be used again.
    fn follow(
        &mut self,
        channel: &mut Channel,
        request: &RunRequest,
        run: &mut ClassRun,
        running: &mut Option<TestId>,
    ) -> std::result::Result<bool, Silence> {
        let is_candidate = matches!(request.selection, Selection::Method { target: Some(_), .. });
        loop {
            match serde_json::from_str(&channel.receive(request.limit)?).map_err(|_| Silence::Closed)? {
                Event::Stack { frames } => self.stacks.push(frames.into()),
                Event::Started { test } => *running = Some(test),
                Event::Finished { test, outcome, failure, checked, stack, hits } => {
                    *running = None;
                    let hits = self.resolve(hits);
                    let stack = stack.and_then(|number| self.stacks.get(number).cloned());
                    let failure = failure.map(|text| redact(&text).into());
                    run.results.push(TestResult {
                        test,
                        outcome,
                        failure,
                        checked: checked.map(|thrown| *thrown),
                        stack,
                        hits,
                    });
                }
                Event::Between { hits } => run.between_tests.push(self.resolve(hits)),
                Event::Done { problem, reusable, aftermath } => {
                    // A class that tried something as it was initialised would not try again in this JVM.
                    let is_clean = aftermath.attempt.is_none() || !is_candidate;
                    run.aftermath = aftermath;
                    run.ending = problem.map_or(Ending::Completed, |text| Ending::Unloadable(redact(&text).into()));
                    return Ok(reusable && is_clean);
                }
            }
        }
    }

    fn resolve(&self, hits: SentHits) -> Hits {
        let stack = |(method, number): (usize, usize)| Some((method, Arc::clone(self.stacks.get(number)?)));
        Hits {
            throws: hits.throws,
            methods: hits.methods,
            stacks: hits.stacks.into_iter().filter_map(stack).collect(),
            calls: (hits.calls.0, hits.calls.1.into_iter().map(redact_call).collect()),
        }
    }

    fn encode(&self, request: &RunRequest) -> String {
        let mut text = String::new();
        let mut add = |key: &str, value: &str| text += &format!("{key}={}\n", value.replace(['\n', '\r'], "\0"));
        add("class", request.class);
        add("day", &self.clock_steps.to_string());
        let others = if request.fresh_classes.is_empty() { Vec::new() } else { self.launch.other_outputs() };
        request.fresh_classes.iter().chain(&others).for_each(|folder| add("load", &folder.to_string_lossy()));
        if self.launch.frameworks.platform {
            add("platform", "");
        } else if self.launch.frameworks.testng {
            add("testng", "");
        }
        let settings = &self.launch.module.tests;
        settings.groups.iter().for_each(|group| add("group", group));
        settings.excluded_groups.iter().for_each(|group| add("excluded-group", group));
        match request.selection {
            Selection::Method { name, target } => {
                add("method", name);
                target.into_iter().for_each(|target| add("target", &target.0.to_string()));
            }
            Selection::Class { skip, with_coverage } => {
                skip.iter().for_each(|test| add("skip", &test.to_string()));
                if with_coverage {
                    add("coverage", "");
                }
            }
        }
        text + "\n"
    }

    fn start(&mut self) -> Result<Channel> {
        self.stacks.clear();
        self.launch.open(&[], self.temporary.insert(Scratch::new()?).path())
    }
}
