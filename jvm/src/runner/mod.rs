//! Runner JVMs: they run tests under a deadline that is kept from outside, and are replaced when
//! a test exits, hangs or leaves a thread behind.

mod agent;
mod events;
mod side_effects;
mod whole_class;

pub use agent::{BaselineAgent, ReadNames, Swap};
pub use side_effects::{ChangeKind, DataRead, SideEffects, StateChange};
pub use whole_class::{ClassResults, OnHits, run_class};

use crate::channel::{Channel, Silence};
use crate::launch::Launch;
use crate::protocol::{Role, key_value_lines, read_reply};
use events::{Event, Events};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use throwline_core::Result;
use throwline_core::baseline::{StackFrame, TestId};
use throwline_core::index::ThrowId;
use throwline_core::verdict::Thrown;
use throwline_host::files::Scratch;
use throwline_host::process::last_lines;
use throwline_host::secrets::redact;
use throwline_project::Engine;

#[derive(Debug, Clone, Copy)]
pub enum TestSelection<'a> {
    /// One method, with the throw whose exception it should check.
    Method { name: &'a str, target: Option<ThrowId> },
    /// What the build would run of the class, less `skip`.
    Class { skip: &'a [TestId], with_coverage: bool },
    /// The same, with the static state of libraries watched as it is for a method.
    WatchedClass,
}

#[derive(Debug, Clone, Copy)]
pub struct RunRequest<'a> {
    pub class: &'a str,
    pub selection: TestSelection<'a>,
    /// Class folders for a loader made for this request alone.
    pub fresh_classes: &'a [PathBuf],
    /// The longest that one test may take.
    pub limit: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum TestOutcome {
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

#[derive(Debug, Clone)]
pub struct TestResult {
    /// The method is empty for the set-up of a class.
    pub test: TestId,
    pub outcome: TestOutcome,
    pub failure: Option<String>,
    /// The very exception that the target threw, if the test's check received it.
    pub checked: Option<Thrown>,
    /// That exception's stack trace, innermost frame first.
    pub stack: Option<Arc<[StackFrame]>>,
    pub hits: Hits,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Completed,
    /// The class could not be loaded or handed to JUnit.
    Unloadable(String),
    /// The JVM exited or missed the deadline, during `running` if a test had begun.
    Died { running: Option<TestId>, detail: String },
}

#[derive(Debug, Clone, Default)]
pub struct ClassRun {
    pub results: Vec<TestResult>,
    /// Hits while no test was running: static initialisers and the set-up of classes.
    pub between_tests: Vec<Hits>,
    pub ending: Ending,
    /// Empty if the JVM died.
    pub side_effects: SideEffects,
}

/// `TestRunner.java` and its drivers read it.
#[derive(Default, Serialize)]
#[serde(rename_all = "kebab-case")]
struct RunMessage<'a> {
    class: &'a str,
    day: usize,
    load: Vec<PathBuf>,
    platform: bool,
    testng: bool,
    skips_nested: bool,
    group: &'a [String],
    excluded_group: &'a [String],
    method: Option<&'a str>,
    target: Option<ThrowId>,
    skip: Vec<String>,
    coverage: bool,
    watches_libraries: bool,
}

pub struct Runner {
    launch: Launch,
    channel: Option<Channel>,
    /// Those of the current JVM.
    events: Events,
    /// The current JVM's temporary folder.
    temporary: Option<Scratch>,
    /// In a world with another date, each step moves the clock on by a month, a day and an hour.
    pub clock_steps: usize,
}

impl Runner {
    /// The JVM starts with the first request.
    pub fn new(launch: Launch) -> Self {
        Self { launch, channel: None, events: Events::default(), temporary: None, clock_steps: 0 }
    }

    /// Starts the JVM and has it load the test framework, but no test class.
    pub fn warm_up(&mut self, limit: Duration) -> Result<()> {
        let selection = TestSelection::Method { name: "none", target: None };
        self.run(&RunRequest { class: "throwline.runner.Main", selection, fresh_classes: &[], limit }).map(drop)
    }

    /// The next request gets a new JVM.
    pub fn end_jvm(&mut self) {
        self.channel = None;
    }

    /// Fails only if no JVM can be started or understood; whatever a test does is part of the result.
    pub fn run(&mut self, request: &RunRequest) -> Result<ClassRun> {
        self.channel.take_if(Channel::has_ended);
        let mut channel = match self.channel.take() {
            Some(channel) => channel,
            None => self.start()?,
        };
        let mut run = ClassRun::default();
        let followed = match channel.send(&key_value_lines(&self.message(request))?) {
            Ok(()) => self.follow(&mut channel, request, &mut run)?,
            Err(silence) => Err(silence),
        };
        match followed {
            Ok(true) => self.channel = Some(channel),
            Ok(false) => {}
            Err(silence) => {
                let finished = channel.abandon(silence);
                let detail = match (silence, finished.status) {
                    (Silence::TimedOut, _) => format!("it ran for more than {} s", request.limit.as_secs()),
                    (_, Some(status)) => format!("the JVM ended ({status}) {}", last_lines(&finished.output, 2)),
                    (_, None) => "the JVM stopped answering".to_owned(),
                };
                run.ending =
                    Ending::Died { running: self.events.running.take(), detail: redact(detail.trim_end()).into() };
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
    ) -> Result<std::result::Result<bool, Silence>> {
        let is_candidate = matches!(request.selection, TestSelection::Method { target: Some(_), .. });
        loop {
            let line = match channel.receive(request.limit) {
                Ok(line) => line,
                Err(silence) => return Ok(Err(silence)),
            };
            match read_reply(&line)? {
                Event::Done { problem, reusable, side_effects } => {
                    // A class that tried something as it was initialised would not try again in this JVM.
                    let is_clean = side_effects.attempt.is_none() || !is_candidate;
                    run.side_effects = side_effects;
                    run.ending = problem.map_or(Ending::Completed, |text| Ending::Unloadable(redact(&text).into()));
                    self.events.running = None;
                    return Ok(Ok(reusable && is_clean));
                }
                event => self.events.add(event, run),
            }
        }
    }

    fn message<'a>(&'a self, request: &RunRequest<'a>) -> RunMessage<'a> {
        let Launch { module, frameworks, .. } = &self.launch;
        let mut message = RunMessage {
            class: request.class,
            day: self.clock_steps,
            platform: frameworks.platform,
            testng: frameworks.testng,
            skips_nested: module.tests.engine == Some(Engine::Platform),
            group: &module.tests.groups,
            excluded_group: &module.tests.excluded_groups,
            ..RunMessage::default()
        };
        if !request.fresh_classes.is_empty() {
            message.load = [request.fresh_classes, &self.launch.other_outputs()].concat();
        }
        match request.selection {
            TestSelection::Method { name, target } => {
                message.method = Some(name);
                message.target = target;
            }
            TestSelection::Class { skip, with_coverage } => {
                message.skip = skip.iter().map(TestId::to_string).collect();
                message.coverage = with_coverage;
            }
            TestSelection::WatchedClass => message.watches_libraries = true,
        }
        message
    }

    fn start(&mut self) -> Result<Channel> {
        self.events = Events::default();
        self.launch.open(Role::TESTS, &[], self.temporary.insert(Scratch::new()?).path())
    }
}
