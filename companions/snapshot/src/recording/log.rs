//! Reads what a recording JVM wrote: one line of JSON for each test.

use crate::jvm::Site;
use crate::model::{Interaction, Test, TestKey, TestStatus, Tests, even_null};
use crate::recording::secrets;
use crate::value::Value;
use serde::Deserialize;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use throwline_core::baseline::TestId;
use throwline_core::{Error, Result};

const READ_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Deserialize)]
struct Line {
    class: String,
    method: String,
    outcome: Option<throwline_jvm::TestOutcome>,
    /// The test was still running. If it ever ends, it has another line.
    is_unfinished: bool,
    threads: Vec<Thread>,
}

#[derive(Deserialize)]
struct Thread {
    is_main: bool,
    /// It passed a limit, so some of its interactions are missing.
    has_skipped: bool,
    interactions: Vec<Crossing>,
}

#[derive(Deserialize)]
struct Crossing {
    site: usize,
    this: Option<Value>,
    args: Vec<Value>,
    #[serde(default, deserialize_with = "even_null")]
    returns: Option<Value>,
    throws: Option<Value>,
    #[serde(default)]
    changes: BTreeMap<String, Value>,
    #[serde(default)]
    written: Vec<Value>,
}

/// The lines that the run of one class added to the log.
pub struct Added(Vec<serde_json::Result<Line>>);

/// Parses `log` on another thread while `writing` goes on, since a busy class writes tens of megabytes.
pub fn follow<T>(log: &mut (impl Read + Send), writing: impl FnOnce() -> T) -> (T, io::Result<Added>) {
    std::thread::scope(|scope| {
        let (writer, ended) = mpsc::channel::<()>();
        let parser = scope.spawn(move || {
            let (mut lines, mut pending) = (Vec::new(), Vec::new());
            loop {
                let has_ended = ended.recv_timeout(READ_INTERVAL) != Err(RecvTimeoutError::Timeout);
                log.read_to_end(&mut pending)?;
                let is_break = |byte: &u8| *byte == b'\n';
                let whole = if has_ended { pending.len() } else { pending.iter().rposition(is_break).unwrap_or(0) };
                lines.extend(
                    pending[..whole].split(is_break).filter(|text| !text.is_empty()).map(serde_json::from_slice),
                );
                pending.drain(..whole);
                if has_ended {
                    return Ok(Added(lines));
                }
            }
        });
        let result = writing();
        drop(writer);
        (result, parser.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// The tests of one module in one run.
pub struct Reader<'a> {
    module: &'a str,
    /// Their files are relative to the project.
    sites: &'a [Site],
    invocations: BTreeMap<TestId, usize>,
    pub tests: Tests,
    /// How many tests passed a limit.
    pub cut: usize,
}

impl<'a> Reader<'a> {
    pub fn new(module: &'a str, sites: &'a [Site]) -> Self {
        Self { module, sites, invocations: BTreeMap::new(), tests: Tests::new(), cut: 0 }
    }

    /// `run_by` is the class that ran.
    pub fn add(&mut self, run_by: &str, Added(lines): Added, failures: &BTreeMap<TestId, String>) -> Result<()> {
        let (mut unlogged, mut unfinished) = (failures.clone(), BTreeMap::new());
        for line in lines {
            let line = match line {
                Ok(line) => line,
                // Its JVM was ended as it wrote.
                Err(cause) if cause.is_eof() => continue,
                Err(cause) => return Err(Error::Environment(format!("cannot read the record of {run_by}: {cause}"))),
            };
            let id = TestId { class: line.class, method: line.method };
            if line.is_unfinished {
                unfinished.insert(id, line.threads);
                continue;
            }
            unfinished.remove(&id);
            let outcome = line.outcome.map(|outcome| match outcome {
                throwline_jvm::TestOutcome::Passed => TestStatus::Passed,
                throwline_jvm::TestOutcome::Failed => TestStatus::Failed,
                throwline_jvm::TestOutcome::Skipped => TestStatus::Skipped,
            });
            let failure = if outcome == Some(TestStatus::Failed) { unlogged.remove(&id) } else { None };
            self.cut += usize::from(line.threads.iter().any(|thread| thread.has_skipped));
            let (interactions, varying) = self.joined(line.threads);
            self.insert(id, Test { outcome, varying, interactions, run_by: run_by.into(), failure });
        }
        for (id, failure) in unlogged {
            let (outcome, failure) = (Some(TestStatus::Failed), Some(failure));
            let (interactions, varying) = self.joined(unfinished.remove(&id).unwrap_or_default());
            self.insert(id, Test { outcome, varying, interactions, run_by: run_by.into(), failure });
        }
        Ok(())
    }

    fn insert(&mut self, id: TestId, test: Test) {
        let name = match self.invocations.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => id.to_string(),
            count => format!("{id}[{count}]"),
        };
        self.tests.insert(TestKey { module: self.module.into(), name }, test);
    }

    /// Which thread does what, and when, is chance. So all but the test's own make one sorted list without ids.
    fn joined(&self, threads: Vec<Thread>) -> (Vec<Interaction>, BTreeSet<String>) {
        let (main, others): (Vec<Thread>, Vec<Thread>) = threads.into_iter().partition(|thread| thread.is_main);
        let is_sample = others.len() > 1 && others.iter().any(|thread| thread.has_skipped);
        let read = |threads: Vec<Thread>, on_other_thread: bool| -> Vec<Interaction> {
            let crossings = threads.into_iter().flat_map(|thread| thread.interactions);
            crossings.filter_map(|crossing| self.interaction(crossing, on_other_thread)).collect()
        };
        let (mut interactions, mut others) = (read(main, false), read(others, true));
        secrets::mask(&mut interactions);
        secrets::mask(&mut others);
        for one in &mut others {
            for item in one.this.iter_mut().chain(&mut one.args).chain(&mut one.returns).chain(&mut one.throws) {
                Value::forget_id(item);
            }
        }
        others.sort();
        let varying: BTreeSet<String> =
            if is_sample { others.iter().map(|one| one.method.clone()).collect() } else { BTreeSet::new() };
        interactions.append(&mut others);
        interactions.retain(|one| !varying.contains(&one.method));
        (interactions, varying)
    }

    fn interaction(&self, crossing: Crossing, on_other_thread: bool) -> Option<Interaction> {
        let Crossing { site, this, args, returns, throws, changes, written } = crossing;
        let site = self.sites.get(site)?;
        let (method, is_callback, at) = (site.method.clone(), site.is_callback, place(site));
        Some(Interaction { method, is_callback, at, on_other_thread, this, args, returns, throws, changes, written })
    }
}

pub fn place(site: &Site) -> String {
    format!("{}:{}", site.file, site.line)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives one piece for each time that it is read to its end, and says when it has none left.
    struct Pieces(std::vec::IntoIter<Vec<u8>>, mpsc::Sender<()>);

    impl Read for Pieces {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Ok(0)
        }

        fn read_to_end(&mut self, all: &mut Vec<u8>) -> io::Result<usize> {
            let piece = self.0.next().unwrap_or_default();
            if piece.is_empty() {
                self.1.send(()).unwrap();
            }
            all.extend(&piece);
            Ok(piece.len())
        }
    }

    #[test]
    fn a_line_that_arrives_in_pieces_is_read_once_and_a_cut_one_not_at_all() {
        let line = |name| {
            format!(r#"{{"class":"T","method":"{name}","outcome":"PASSED","is_unfinished":false,"threads":[]}}"#)
        };
        let log = format!("\n{}\n{}\n{}\n{}", line("é"), &line("cut")[..30], line("b"), line("c"));
        for size in [24, 25, 100, 1000] {
            let (sender, is_read) = mpsc::channel();
            let pieces: Vec<Vec<u8>> = log.as_bytes().chunks(size).map(Vec::from).collect();
            let ((), added) = follow(&mut Pieces(pieces.into_iter(), sender), || is_read.recv().unwrap());
            let mut reader = Reader::new("m", &[]);
            reader.add("T", added.unwrap(), &BTreeMap::new()).unwrap();
            let names: Vec<&str> = reader.tests.keys().map(|key| key.name.as_str()).collect();
            assert_eq!(names, ["T#b", "T#c", "T#é"], "in pieces of {size}");
        }
    }
}
