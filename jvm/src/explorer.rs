//! The JVM of a search. It runs programs by reflection on steered classes, thousands a second, and
//! is replaced when one hangs or ends it.

use crate::channel::Channel;
use crate::runner::{Launch, Thrown};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::path::{Path, PathBuf};
use std::time::Duration;
use throwline_core::index::{Access, ThrowId};
use throwline_core::{Error, Result};

/// A run normally ends by itself or runs out of fuel. This is for one that is stuck in a library.
const RUN_LIMIT: Duration = Duration::from_secs(3);
/// The first runs in a class loader also load and initialise classes.
const FIRST_RUN_LIMIT: Duration = Duration::from_secs(20);
const DESCRIBE_LIMIT: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Deserialize)]
pub struct ClassInfo {
    /// `None` for a local or anonymous class.
    pub canonical: Option<String>,
    /// The top-level class that it is or is in.
    pub top: String,
    /// The narrowest of its own and that of the classes around it.
    pub access: Access,
    pub is_interface: bool,
    pub is_abstract: bool,
    pub is_enum: bool,
    /// It needs an enclosing instance.
    pub is_inner: bool,
    pub is_deprecated: bool,
    /// The erasure of each.
    pub type_parameters: Vec<String>,
    /// All of them, superclasses first.
    pub supertypes: Vec<String>,
    pub members: Vec<MemberInfo>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct MemberInfo {
    /// `parse(java.lang.String,int)`, `<init>()`, or a field's name.
    pub key: String,
    pub access: Access,
    pub is_static: bool,
    pub is_abstract: bool,
    pub is_final: bool,
    pub is_varargs: bool,
    pub is_deprecated: bool,
    pub type_parameters: Vec<String>,
    pub parameters: Vec<TypeUse>,
    pub result: TypeUse,
    pub checked: Vec<String>,
}

/// Class names are those of `Class.getName`. In source forms they stand in braces: `{java.util.List}<?>`.
#[derive(Debug, Clone, Deserialize)]
pub struct TypeUse {
    pub class: String,
    /// The erasure of each type argument.
    pub arguments: Vec<String>,
    pub is_variable: bool,
    /// As a caller can declare it.
    pub declared: String,
    /// As an overriding method declares it.
    pub overridden: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Run {
    /// The class of each completed step's result: `None` for null, empty for a lambda.
    pub made: Vec<Option<String>>,
    /// If asked for, each result that has a token.
    pub values: Vec<Option<String>>,
    pub gains: Vec<Gain>,
    /// What the step after the completed ones threw, then its causes.
    pub thrown: Vec<Cause>,
    /// It did what no test should, or was no valid Java.
    pub is_refused: bool,
    pub leaves_traces: bool,
    /// It hung or ended its JVM.
    #[serde(skip)]
    pub died: bool,
}

/// A node, how near the run came to it, and the tokens of what it compared there if the node is watched.
#[derive(Debug, Clone, Deserialize)]
pub struct Gain(pub usize, pub u32, pub Vec<Option<String>>);

#[derive(Debug, Clone, Deserialize)]
pub struct Cause {
    /// The throws that threw this very object.
    pub sites: Vec<ThrowId>,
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

pub struct Explorer {
    launch: Launch,
    options: Vec<String>,
    set_up: String,
    channel: Option<Channel>,
    member_keys: Vec<String>,
    /// How many of them the current JVM knows.
    sent_keys: usize,
}

impl Explorer {
    /// `classes` are the steered ones and `nodes` counts their nodes. A program may write only in
    /// `scratch`, and read there and in `readable`.
    pub fn new(launch: Launch, classes: &[PathBuf], nodes: usize, scratch: &Path, readable: &[PathBuf]) -> Self {
        let lines = |key: &str, paths: &[PathBuf]| -> String {
            paths.iter().map(|path| format!("{key}={}\n", path.to_string_lossy().replace(['\n', '\r'], "\0"))).collect()
        };
        let set_up = format!("nodes={nodes}\n{}{}\n", lines("load", classes), lines("readable", readable));
        let options = vec![
            format!("-Djava.io.tmpdir={}", scratch.display()),
            // No name is looked up.
            format!("-Djdk.net.hosts.file={}", scratch.join("hosts").display()),
            // Otherwise an exception's message changes once its method is compiled.
            "-XX:-OmitStackTraceInFastThrow".to_owned(),
        ];
        Self { launch, options, set_up, channel: None, member_keys: Vec::new(), sent_keys: 0 }
    }

    /// Programs name members by the order in which they were added, from 0.
    pub fn add_member(&mut self, key: String) {
        self.member_keys.push(key);
    }

    /// `None` for a class that cannot be loaded.
    pub fn describe(&mut self, names: &[&str], with_members: bool) -> Result<Vec<Option<ClassInfo>>> {
        let request: String = names.iter().map(|name| format!("describe={name}\n")).collect();
        let answers =
            self.ask(request + if with_members { "members=\n" } else { "" }, names.len(), |_| DESCRIBE_LIMIT)?;
        if answers.len() < names.len() {
            return Err(Error::Environment(format!("a JVM ended while it loaded {}", names[answers.len()])));
        }
        Ok(answers)
    }

    /// Gives one result for each program, whatever it does.
    pub fn run(&mut self, programs: &[String], options: RunOptions) -> Result<Vec<Run>> {
        let mut runs: Vec<Run> = Vec::with_capacity(programs.len());
        while runs.len() < programs.len() {
            let mut request: String = options.watched.iter().map(|node| format!("watch={node}\n")).collect();
            for (flag, is_on) in [("values=\n", options.with_values), ("reload=\n", options.reload)] {
                request += if is_on { flag } else { "" };
            }
            let waiting = &programs[runs.len()..];
            request.extend(waiting.iter().flat_map(|program| ["run=", program, "\n"]));
            let is_cold = options.reload || self.channel.is_none();
            let limit = |answered: usize| if is_cold && answered == 0 { FIRST_RUN_LIMIT } else { RUN_LIMIT };
            runs.extend(self.ask(request, waiting.len(), limit)?);
            if runs.len() < programs.len() {
                runs.push(Run { is_refused: true, died: true, ..Run::default() });
            }
        }
        Ok(runs)
    }

    /// Fewer than `count` answers mean that the JVM is gone.
    fn ask<T: DeserializeOwned>(
        &mut self,
        request: String,
        count: usize,
        limit: impl Fn(usize) -> Duration,
    ) -> Result<Vec<T>> {
        let mut message = String::new();
        let mut channel = match self.channel.take() {
            Some(channel) => channel,
            None => {
                (message, self.sent_keys) = (self.set_up.clone(), 0);
                self.launch.open(&self.options)?
            }
        };
        message.extend(self.member_keys[self.sent_keys..].iter().flat_map(|key| ["member=", key, "\n"]));
        self.sent_keys = self.member_keys.len();
        let mut answers = Vec::with_capacity(count);
        if channel.send(&format!("{message}{request}\n")).is_ok() {
            while answers.len() < count
                && let Ok(line) = channel.receive(limit(answers.len()))
                && let Ok(answer) = serde_json::from_str(&line)
            {
                answers.push(answer);
            }
        }
        self.channel = (answers.len() == count).then_some(channel);
        Ok(answers)
    }
}
