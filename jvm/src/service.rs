//! A JVM that another crate brings the sources of. It answers each line of JSON with one, and is replaced when it hangs or ends.

use crate::building::{compile, copy_libraries, pinned};
use crate::channel::{Channel, Silence};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::cache;
use throwline_host::files::Scratch;
use throwline_host::process::last_lines;
use throwline_project::Jdk;

pub struct Blueprint {
    pub name: &'static str,
    /// Each a file's name and text.
    pub sources: &'static [(&'static str, &'static str)],
    /// Lines of a part's name, coordinates and a SHA-256. Those of `parts` are used.
    pub libraries: &'static str,
    pub parts: &'static [&'static str],
    pub release: u32,
    /// It is given a port and a token. It sends the token, and then `{"Ok": ...}` or `{"Err": text}` for each request.
    pub main_class: &'static str,
    pub options: &'static [&'static str],
    /// It runs code that nobody has read.
    pub is_confined: bool,
}

/// Why a request has no answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lost {
    TimedOut,
    /// It threw, or its JVM ended.
    Crashed(String),
}

pub struct Service {
    blueprint: &'static Blueprint,
    jdk: Jdk,
    classpath: Vec<PathBuf>,
    /// With its working folder.
    running: Option<(Channel, Scratch)>,
}

impl Service {
    /// Builds it into the user's cache if need be. The JVM starts with the first request.
    pub fn prepare(blueprint: &'static Blueprint, jdk: &Jdk, progress: &dyn Progress) -> Result<Self> {
        let Blueprint { name, sources, libraries, parts, release, .. } = blueprint;
        let wanted: Vec<_> = pinned(libraries).filter(|library| parts.contains(&library.part)).collect();
        let classpath = |dir: &std::path::Path| -> Vec<PathBuf> {
            wanted.iter().map(|library| library.jar(dir)).chain([dir.join("classes")]).collect()
        };
        let key = cache::key(sources.iter().flat_map(|(file, text)| [*file, *text]).chain([*libraries]));
        let dir = cache::folder(&format!("{name}-{key}"), |dir| {
            progress.start(&format!("Fetching and building {name}"), None, Unit::Items);
            copy_libraries(&wanted, dir, None)?;
            compile(jdk, sources.iter().copied(), &classpath(dir), *release, &dir.join("classes"))
        })?;
        Ok(Self { blueprint, jdk: jdk.clone(), classpath: classpath(&dir), running: None })
    }

    /// Fails only if no JVM can be started, or if the answer is no `T`. Starting does not count towards `limit`.
    pub fn ask<T: DeserializeOwned>(
        &mut self,
        request: &Value,
        limit: Duration,
    ) -> Result<std::result::Result<T, Lost>> {
        self.running.take_if(|(channel, _)| channel.has_ended());
        let (mut channel, folder) = match self.running.take() {
            Some(running) => running,
            None => self.start()?,
        };
        match channel.send(&format!("{request}\n")).and_then(|()| channel.receive(limit)) {
            Ok(line) => {
                self.running = Some((channel, folder));
                let answer = serde_json::from_str::<std::result::Result<T, String>>(&line);
                answer.map(|answer| answer.map_err(Lost::Crashed)).map_err(|cause| {
                    Error::Environment(format!("cannot read the answer of {}: {cause}", self.blueprint.name))
                })
            }
            Err(silence) => {
                let output = channel.abandon(silence).output;
                Ok(Err(match silence {
                    Silence::TimedOut => Lost::TimedOut,
                    Silence::Closed => Lost::Crashed(format!("the JVM ended\n{}", last_lines(&output, 3))),
                }))
            }
        }
    }

    fn start(&self) -> Result<(Channel, Scratch)> {
        let Blueprint { main_class, options, is_confined, .. } = self.blueprint;
        let (mut java, folder) = (Command::new(self.jdk.tool("java")), Scratch::in_memory()?);
        java.current_dir(folder.path()).args(["-XX:+UseSerialGC", "-XX:-UsePerfData"]).args(*options);
        java.arg(format!("-Djava.io.tmpdir={}", folder.path().display()));
        let writable = is_confined.then(|| vec![folder.path().to_owned()]);
        Ok((Channel::open(&self.jdk, java, &self.classpath, main_class, writable)?, folder))
    }
}
