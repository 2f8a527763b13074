//! The JVMs of a search. They run programs by reflection on steered classes, thousands a second, and
//! are replaced when a program hangs or ends one.

use crate::channel::Channel;
use crate::class_info::{ClassInfo, MemberInfo, TypeUse};
use crate::launch::Launch;
use crate::protocol::{Role, key_value_lines, read_reply};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;
use throwline_core::index::ThrowId;
use throwline_core::verdict::Thrown;
use throwline_core::{Error, Result};
use throwline_host::files::Scratch;

/// A run normally ends by itself or runs out of fuel. This is for one that is stuck in a library.
const RUN_LIMIT: Duration = Duration::from_secs(3);
/// The first runs in a class loader also load and initialise classes, and the first mock of a class has Mockito write one.
const FIRST_RUN_LIMIT: Duration = Duration::from_secs(20);
/// The programs of a batch are alike, so after so many have hung or ended the JVM, the rest count as refused.
const MAX_DEATHS_PER_BATCH: usize = 2;
/// What a new JVM counts as, so that a search gives up on a throw whose programs keep using one up.
const MILLIS_PER_NEW_JVM: u64 = 2000;
/// With more, each would get too little of a batch.
const MAX_JVMS: usize = 8;
const DESCRIBE_LIMIT: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct ProgramRun {
    /// The class of each completed step's result: `None` for null, empty for a lambda.
    pub made: Vec<Option<String>>,
    /// If asked for, each result that has a token.
    pub values: Vec<Option<String>>,
    pub gains: Vec<Gain>,
    /// If any node is watched: the token of a value that the JDK compared, and of one that would have changed the result.
    pub compared: Vec<(String, String)>,
    /// What the step after the completed ones threw, then its causes.
    pub thrown: Vec<Cause>,
    /// Set if every step completed, and `thrown` is what one of their results holds.
    pub awaited: Option<Awaited>,
    /// The tokens of each text and of a regular expression that was applied to it, while a node is watched.
    pub matched: Vec<(String, String)>,
    pub mock_calls: Vec<MockCall>,
    /// It never needed a stub of its test class's set-up, for which strict stubs would fail the test.
    pub leaves_stub_unused: bool,
    /// It left its thread interrupted.
    pub interrupts: bool,
    /// A handler that was not written for one received a `NullPointerException`.
    pub caught_null_dereference: bool,
    /// The class of the last exception that the project has caught.
    pub caught: Option<String>,
    /// That exception is among those `thrown`.
    pub keeps_caught: bool,
    /// It did what no test should, or was no valid Java.
    pub is_refused: bool,
    /// What the guard refused, as the end of a sentence that begins "it".
    pub attempt: Option<String>,
    pub leaves_traces: bool,
    /// The project's code drew a random number.
    pub has_drawn: bool,
    /// The project's code read an environment variable.
    pub has_read_variable: bool,
    /// Earlier programs have left so many files open that its JVM is then replaced.
    pub has_too_many_files: bool,
    /// What it cost, where a small program costs nothing. Unlike time, this is the same on every machine.
    pub work: usize,
    /// The CPU time that it took, if that was far more than is usual; else 0.
    pub slow_millis: u64,
    /// It did not run, because those before it in its batch were slow. It counts as refused.
    pub is_skipped: bool,
    /// The conditional jumps that it came to. Of two runs of one call, the one with more has passed more checks.
    pub jumps: usize,
    /// It hung or ended its JVM.
    #[serde(skip)]
    pub died: bool,
}

/// A method that was called on a mock, once or more. Its types have the mock's type arguments filled in.
#[derive(Debug, Clone, Deserialize)]
pub struct MockCall {
    /// The step that made the mock, or the test's object whose `field` holds it.
    pub step: usize,
    pub field: Option<String>,
    /// The mock's class.
    pub class: String,
    pub declared_in: String,
    pub method: MemberInfo,
    pub parameters: Vec<String>,
    pub result: TypeUse,
    /// How often it was called.
    pub count: usize,
    /// Of two, the one that was called last has the greater.
    pub order: u64,
    /// A stub answered each call: one of the program's, or of its test class's set-up.
    pub has_stub: bool,
    pub is_overloaded: bool,
    /// For each call, the tokens of its arguments, if all have one. That of a step's result is `r3`.
    pub arguments: Option<Vec<Vec<String>>>,
}

/// A failed future, `Mono` or `Flux`.
#[derive(Debug, Clone, Deserialize)]
pub struct Awaited {
    /// The step whose result it is.
    pub step: usize,
    /// What a test calls on it to have it throw: `join()`.
    pub call: String,
}

/// A node, how near the run came to it, and the tokens of what it compared there if the node is watched.
#[derive(Debug, Clone, Deserialize)]
pub struct Gain(pub usize, pub u32, pub Vec<Option<String>>);

#[derive(Debug, Clone, Deserialize)]
pub struct Cause {
    /// The throws that threw this very object.
    pub sites: Vec<ThrowId>,
    /// How many tests of its condition the run skipped on its way to the last of those: 1 if `a` held in `a || b`.
    pub jumps_skipped: Option<usize>,
    pub exception: Thrown,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct RunOptions<'a> {
    /// Nodes to report even if the run is no nearer than an earlier one.
    pub watched: &'a [usize],
    pub with_values: bool,
    /// Loads the classes anew first, which forgets their static state.
    pub reload: bool,
}

/// The first message to each JVM. `Explorer.java` reads it, and the ones below.
#[derive(Serialize)]
struct SetUp<'a> {
    nodes: usize,
    load: Vec<PathBuf>,
    readable: &'a [PathBuf],
    /// The classes of a named module.
    module: Option<&'a Path>,
}

#[derive(Default, Serialize)]
struct Message<'a> {
    /// The keys of the members that were added since the last message.
    member: &'a [String],
    reload: bool,
    describe: &'a [&'a str],
    /// Whether descriptions have members.
    members: bool,
    run: &'a [String],
    watch: &'a [usize],
    values: bool,
}

pub struct Explorer {
    launch: Launch,
    /// They share each batch. Their static state, and so their number, can bear on the results.
    workers: Vec<Worker>,
    set_up: String,
    member_keys: Vec<String>,
}

struct Worker {
    channel: Option<Channel>,
    /// How many of the members its JVM knows.
    sent_keys: usize,
    /// It has run nothing since its classes were loaded.
    is_cold: bool,
    /// The members that have made a mock or a test's object since then.
    used_makers: HashSet<usize>,
    owes_reload: bool,
    /// Its JVM's temporary folder, which alone may be written to.
    scratch: Scratch,
}

impl Explorer {
    /// `classes` are the steered ones and `nodes` counts their nodes. A program may read in `readable`.
    pub fn new(launch: Launch, classes: &[PathBuf], nodes: usize, readable: &[PathBuf], jobs: usize) -> Result<Self> {
        let is_named_module = launch.module.classes.join("module-info.class").is_file();
        let module = if is_named_module { Some(launch.module.classes.as_path()) } else { None };
        let set_up =
            key_value_lines(&SetUp { nodes, load: [classes, &launch.other_outputs()].concat(), readable, module })?;
        let worker = |_| {
            Ok(Worker {
                channel: None,
                sent_keys: 0,
                is_cold: true,
                used_makers: HashSet::new(),
                owes_reload: false,
                scratch: Scratch::in_memory()?,
            })
        };
        let workers = (0..jobs.clamp(1, MAX_JVMS)).map(worker).collect::<Result<_>>()?;
        Ok(Self { launch, workers, set_up, member_keys: Vec::new() })
    }

    /// Programs name members by the order in which they were added, from 0.
    pub fn add_member(&mut self, key: String) {
        self.member_keys.push(key);
    }

    /// Ends the JVMs until they are needed again.
    pub fn stop_jvms(&mut self) {
        for worker in &mut self.workers {
            worker.channel = None;
        }
    }

    /// `None` for a class that cannot be loaded.
    pub fn describe(&mut self, names: &[&str], with_members: bool) -> Result<Vec<Option<ClassInfo>>> {
        let mut ask = || {
            self.send(0, Message { describe: names, members: with_members, ..Message::default() })?;
            self.workers[0].receive(names.len(), DESCRIBE_LIMIT)
        };
        let mut answers = ask()?;
        // Something else may have ended the JVM.
        if answers.len() < names.len() {
            answers = ask()?;
        }
        if answers.len() < names.len() {
            return Err(Error::Environment(format!("a JVM ended while it loaded {}", names[answers.len()])));
        }
        Ok(answers)
    }

    /// Gives one result for each program, whatever it does.
    pub fn run(&mut self, programs: &[String], options: RunOptions) -> Result<Vec<ProgramRun>> {
        for worker in &mut self.workers {
            worker.owes_reload |= options.reload;
        }
        let shares: Vec<&[String]> = programs.chunks(programs.len().div_ceil(self.workers.len()).max(1)).collect();
        for (worker, share) in shares.iter().enumerate() {
            self.start_runs(worker, share, options)?;
        }
        let mut runs: Vec<ProgramRun> = Vec::with_capacity(programs.len());
        for (worker, mut waiting) in shares.into_iter().enumerate() {
            let mut deaths = 0;
            while !waiting.is_empty() {
                let limit = self.workers[worker].limit_for(waiting, &self.member_keys);
                let mut answers: Vec<ProgramRun> = self.workers[worker].receive(waiting.len(), limit)?;
                waiting = &waiting[answers.len()..];
                if let Some(run) = answers.iter_mut().find(|run| run.has_too_many_files) {
                    run.slow_millis += MILLIS_PER_NEW_JVM;
                    self.workers[worker].channel = None;
                }
                runs.extend(answers);
                if let Some((_, rest)) = waiting.split_first() {
                    runs.push(ProgramRun { is_refused: true, died: true, ..ProgramRun::default() });
                    deaths += 1;
                    if deaths == MAX_DEATHS_PER_BATCH {
                        runs.extend(rest.iter().map(|_| ProgramRun { is_refused: true, ..ProgramRun::default() }));
                        break;
                    }
                    waiting = rest;
                    self.start_runs(worker, waiting, options)?;
                }
            }
        }
        Ok(runs)
    }

    fn start_runs(&mut self, worker: usize, programs: &[String], options: RunOptions) -> Result<()> {
        let reload = std::mem::take(&mut self.workers[worker].owes_reload);
        self.workers[worker].is_cold |= reload;
        let RunOptions { watched, with_values, .. } = options;
        self.send(worker, Message { run: programs, watch: watched, values: with_values, reload, ..Message::default() })
    }

    fn send(&mut self, worker: usize, message: Message) -> Result<()> {
        let worker = &mut self.workers[worker];
        let mut text = String::new();
        worker.channel.take_if(Channel::has_ended);
        let channel = match &mut worker.channel {
            Some(channel) => channel,
            ended => {
                // Otherwise an exception loses its message once its method is compiled.
                let options = ["-XX:-OmitStackTraceInFastThrow".to_owned()];
                text += &self.set_up;
                worker.sent_keys = 0;
                worker.is_cold = true;
                ended.insert(self.launch.open(Role::SEARCH, &options, worker.scratch.path())?)
            }
        };
        text += &key_value_lines(&Message { member: &self.member_keys[worker.sent_keys..], ..message })?;
        worker.sent_keys = self.member_keys.len();
        // A JVM that is gone shows when its answer is due.
        let _ = channel.send(&text);
        Ok(())
    }
}

impl Worker {
    /// How long each of these programs may take.
    fn limit_for(&mut self, programs: &[String], member_keys: &[String]) -> Duration {
        let mut is_first = std::mem::take(&mut self.is_cold);
        if is_first {
            self.used_makers.clear();
        }
        // A program is its size and its steps. One that makes a mock or a test's object is a member's number alone.
        for step in programs.iter().flat_map(|program| program.split('\t').skip(1)) {
            if let Ok(member) = step.parse::<usize>()
                && member_keys
                    .get(member)
                    .is_some_and(|key| key.ends_with("#<mock>()") || key.ends_with("#<fixture>()"))
            {
                is_first |= self.used_makers.insert(member);
            }
        }
        if is_first { FIRST_RUN_LIMIT } else { RUN_LIMIT }
    }

    /// Fewer than `count` answers mean that the JVM is gone.
    fn receive<T: DeserializeOwned>(&mut self, count: usize, limit: Duration) -> Result<Vec<T>> {
        let mut answers = Vec::new();
        while answers.len() < count
            && let Some(channel) = &mut self.channel
        {
            match channel.receive(limit) {
                Ok(line) => answers.push(read_reply(&line)?),
                Err(_) => self.channel = None,
            }
        }
        Ok(answers)
    }
}
