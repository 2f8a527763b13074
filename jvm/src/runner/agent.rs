//! The agent under which the project's own tests are measured, in our JVMs and in the build's. It swaps in the probed
//! classes as they load, and logs what the tests read. `throwline.baseline.Agent` is the other end.

use super::events::{Event, Events};
use super::{ClassRun, Ending};
use crate::channel::write_manifest_jar;
use crate::guard::boot_classpath_option;
use crate::helper::Helper;
use crate::protocol::{key_value_lines, read_reply};
use serde::Serialize;
use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;
use throwline_core::{Error, Result};
use throwline_host::content::files_under;
use throwline_host::files::{Scratch, write_atomically};

/// A folder of classes, and the folder of the copies that run in their place.
#[derive(Clone)]
pub struct Swap {
    pub original: PathBuf,
    pub copy: PathBuf,
}

/// What JVMs read besides their classes.
#[derive(Default)]
pub struct ReadNames {
    pub contents: BTreeSet<PathBuf>,
    /// Of these, they asked only whether there is a file or a folder.
    pub presences: BTreeSet<PathBuf>,
    pub listings: BTreeSet<PathBuf>,
    /// These they wrote or removed.
    pub changes: BTreeSet<PathBuf>,
    pub variables: BTreeSet<String>,
    pub has_all_variables: bool,
    /// The programs of the processes that were started. This log does not tell what those read.
    pub programs: BTreeSet<PathBuf>,
    /// There were too many to log.
    pub is_incomplete: bool,
    /// A class loader changed a main class, so that it ran without probes.
    pub has_unprobed_class: bool,
}

#[derive(Serialize)]
struct Rules<'a> {
    log: PathBuf,
    original: Vec<&'a PathBuf>,
    copy: Vec<&'a PathBuf>,
    runner: Vec<PathBuf>,
    hook: Vec<PathBuf>,
    /// In milliseconds. Only a build's JVM has it, and then logs its tests.
    limit: Option<u64>,
}

pub struct BaselineAgent {
    folder: Scratch,
    /// Gives a JVM this agent. The JVM also needs the helper's probes on its boot class path.
    pub option: String,
}

impl BaselineAgent {
    /// For a runner JVM. The main code's swap comes first.
    pub fn for_runner(helper: &Helper, swaps: &[Swap]) -> Result<Self> {
        Self::new(helper, swaps, None)
    }

    /// Also gives all the options for a build's test JVM, which ends itself if a test takes longer than `limit`.
    pub fn for_build(helper: &Helper, swaps: &[Swap], limit: Duration) -> Result<(Self, Vec<String>)> {
        let agent = Self::new(helper, swaps, Some(limit))?;
        let options = vec![
            agent.option.clone(),
            boot_classpath_option(&helper.probe_classpath())?,
            "-Djunit.jupiter.execution.parallel.enabled=false".into(),
        ];
        Ok((agent, options))
    }

    /// Also gives all the options for the JVMs of a build tool, of which only the reads are wanted.
    pub fn for_build_tool(helper: &Helper) -> Result<(Self, Vec<String>)> {
        let agent = Self::new(helper, &[], None)?;
        let options = vec![agent.option.clone(), boot_classpath_option(&helper.probe_classpath())?];
        Ok((agent, options))
    }

    fn new(helper: &Helper, swaps: &[Swap], limit: Option<Duration>) -> Result<Self> {
        let folder = Scratch::new()?;
        let [jar, rules_file, log] = ["agent.jar", "rules", "log"].map(|name| folder.path().join(name));
        fs::create_dir(&log).map_err(|cause| Error::io("create", &log, &cause))?;
        let manifest = b"Premain-Class: throwline.baseline.Agent\nCan-Retransform-Classes: true\n";
        write_manifest_jar(&jar, manifest)?;
        let rules = Rules {
            log,
            original: swaps.iter().map(|swap| &swap.original).collect(),
            copy: swaps.iter().map(|swap| &swap.copy).collect(),
            runner: helper.runner_classpath(),
            hook: helper.hook_classpath(),
            limit: limit.map(|limit| limit.as_secs() * 1000),
        };
        write_atomically(&rules_file, key_value_lines(&rules)?.as_bytes())?;
        Ok(Self { option: format!("-javaagent:{}={}", jar.display(), rules_file.display()), folder })
    }

    /// Adds what the JVMs have read so far.
    pub fn add_reads(&self, reads: &mut ReadNames) -> Result<()> {
        for log in self.logs("reads-")? {
            let mut working_dir = PathBuf::new();
            for (kind, name) in whole_lines(&log).filter_map(|line| line.split_once('=')) {
                let name = name.replace('\0', "\n");
                match kind {
                    "folder" => working_dir = name.into(),
                    "content" => _ = reads.contents.insert(working_dir.join(name)),
                    "presence" => _ = reads.presences.insert(working_dir.join(name)),
                    "listing" => _ = reads.listings.insert(working_dir.join(name)),
                    "change" => _ = reads.changes.insert(working_dir.join(name)),
                    "variable" if name.is_empty() => reads.has_all_variables = true,
                    "variable" => _ = reads.variables.insert(name),
                    "process" => _ = reads.programs.insert(name.into()),
                    "unprobed" => reads.has_unprobed_class = true,
                    _ => reads.is_incomplete = true,
                }
            }
        }
        Ok(())
    }

    /// What a build's JVMs ran, each run with the class that the build chose. That is empty for tests of no class.
    pub fn class_runs(&self) -> Result<Vec<(String, ClassRun)>> {
        let mut runs: Vec<(String, ClassRun)> = Vec::new();
        for log in self.logs("tests-")? {
            let mut events = Events::default();
            for line in whole_lines(&log) {
                match (read_reply(line)?, runs.last_mut()) {
                    (Event::Class { name }, _) => runs.push((name, ClassRun::default())),
                    (event, Some((_, run))) => events.add(event, run),
                    (_, None) => {}
                }
            }
            if let (Some(test), Some((_, run))) = (events.running, runs.last_mut()) {
                run.ending = Ending::Died { running: Some(test), detail: "it ended its JVM, or hung".into() };
            }
        }
        // The JVMs' logs have random names.
        runs.sort_by(|(first, _), (second, _)| first.cmp(second));
        Ok(runs)
    }

    fn logs(&self, prefix: &str) -> Result<Vec<String>> {
        let mut logs = Vec::new();
        for file in files_under([&self.folder.path().join("log")]) {
            if file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(prefix)) {
                let bytes = fs::read(&file).map_err(|cause| Error::io("read", &file, &cause))?;
                logs.push(String::from_utf8_lossy(&bytes).into_owned());
            }
        }
        Ok(logs)
    }
}

/// A JVM may have been ended in the middle of its last line.
fn whole_lines(log: &str) -> impl Iterator<Item = &str> {
    log.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'))
}
