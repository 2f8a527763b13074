//! A JVM that another crate brings the sources of. It answers each line of JSON with one, and is replaced when it hangs or ends.

use crate::channel::{Channel, Lost};
use crate::helper::compiling::{compile, copy_libraries, pinned};
use crate::protocol::{json_line, read_reply};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use throwline_core::Result;
use throwline_core::progress::{Progress, Unit};
use throwline_host::cache;
use throwline_host::files::Scratch;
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

pub struct Service {
    blueprint: &'static Blueprint,
    jdk: Jdk,
    classpath: Vec<PathBuf>,
    channel: Option<Channel>,
    /// Each JVM gets a new one to work in. It is dropped after the channel.
    folder: Option<Scratch>,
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
        Ok(Self { blueprint, jdk: jdk.clone(), classpath: classpath(&dir), channel: None, folder: None })
    }

    /// Fails only if no JVM can be started, or if the answer is no `T`. Starting does not count towards `limit`.
    pub fn ask<T: DeserializeOwned>(
        &mut self,
        request: &impl Serialize,
        limit: Duration,
    ) -> Result<std::result::Result<T, Lost>> {
        let Self { blueprint, jdk, classpath, channel, folder } = self;
        let start = || {
            let folder = folder.insert(Scratch::in_memory()?).path();
            let mut java = Command::new(jdk.tool("java"));
            java.current_dir(folder).args(["-XX:+UseSerialGC", "-XX:-UsePerfData"]).args(blueprint.options);
            java.arg(format!("-Djava.io.tmpdir={}", folder.display()));
            let writable = if blueprint.is_confined { Some(vec![folder.to_owned()]) } else { None };
            Channel::open(jdk, java, classpath, blueprint.main_class, &[], Scratch::new()?, writable)
        };
        let line = match Channel::exchange(channel, start, &json_line(request)?, limit)? {
            Ok(line) => line,
            Err(lost) => return Ok(Err(lost)),
        };
        let answer: std::result::Result<T, String> = read_reply(&line)?;
        Ok(answer.map_err(Lost::Threw))
    }
}
