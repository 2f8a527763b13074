//! The tool JVM: javac's view of the sources, probes in the classes, and compiling tests. It never runs the project's
//! code. `Main.java` in `java/tool` lists the same operations.

mod compiling;
mod indexing;
mod probing;

pub use compiling::{Check, CheckStyle, CompileError};
pub use indexing::JavacInput;
pub use probing::{FlowGraph, ProbedMethod, Probes, StaticUse};

use crate::channel::Channel;
use crate::helper::Helper;
use crate::protocol::{json_line, read_reply};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::process::Command;
use std::time::Duration;
use throwline_core::{Error, Result};
use throwline_host::files::Scratch;
use throwline_project::Module;

/// A request to the tool JVM. Its fields are those of the Java class that the operation of its name takes.
pub trait Operation: Serialize {
    const NAME: &'static str;
    /// Ample for work on a whole module.
    const LIMIT: Duration = Duration::from_secs(1800);
    type Answer: DeserializeOwned;
}

#[derive(Serialize)]
struct Message<'a, T> {
    operation: &'static str,
    request: &'a T,
}

/// Starts on first use, and again after it has died.
pub struct Tool {
    pub helper: Helper,
    channel: Option<Channel>,
}

impl Tool {
    pub fn new(helper: Helper) -> Self {
        Self { helper, channel: None }
    }

    /// Ends the JVM until it is needed again.
    pub fn stop_jvm(&mut self) {
        self.channel = None;
    }

    pub fn perform<T: Operation>(&mut self, request: &T) -> Result<T::Answer> {
        read_answer::<T>(&self.exchange(request)?)
    }

    /// The module's `options` as the tool JVM's javac takes them, which may be newer than the build's.
    pub fn javac_options(&self, module: &Module, options: &[String]) -> Vec<String> {
        let is_older = (1..self.helper.jdk.major).contains(&module.jdk.major);
        if is_older { module.options_for_newer_javac(options) } else { options.to_vec() }
    }

    fn exchange<T: Operation>(&mut self, request: &T) -> Result<String> {
        let message = json_line(&Message { operation: T::NAME, request })?;
        Channel::exchange(&mut self.channel, || start(&self.helper), &message, T::LIMIT)?
            .map_err(|lost| failure(T::NAME, &lost.to_string()))
    }
}

fn start(helper: &Helper) -> Result<Channel> {
    let mut java = Command::new(helper.jdk.tool("java"));
    // A small, quick JVM leaves the cores and the memory to the model.
    java.args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xms48m", "-Xss16m"]);
    // Lombok and Error Prone work on javac's own classes.
    for package in "api code comp file jvm main model parser processing tree util".split(' ') {
        java.arg(format!("--add-opens=jdk.compiler/com.sun.tools.javac.{package}=ALL-UNNAMED"));
    }
    let arguments = Vec::from_iter(helper.extension().map(|extension| extension.operations));
    Channel::open(&helper.jdk, java, &helper.tool_classpath(), "throwline.tool.Main", &arguments, Scratch::new()?, None)
}

fn read_answer<T: Operation>(line: &str) -> Result<T::Answer> {
    let answer: std::result::Result<T::Answer, String> = read_reply(line)?;
    answer.map_err(|what| failure(T::NAME, &what))
}

fn failure(operation: &str, what: &str) -> Error {
    Error::Environment(format!("throwline's Java helper failed at \"{operation}\": {what}"))
}
