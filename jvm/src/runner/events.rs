//! What `Reporter.java` tells of the tests that a JVM runs.

use super::{ClassRun, Hits, SideEffects, TestOutcome, TestResult};
use serde::Deserialize;
use std::sync::Arc;
use throwline_core::baseline::{StackFrame, TestId};
use throwline_core::index::ThrowId;
use throwline_core::verdict::Thrown;
use throwline_host::secrets::{redact, redact_call};

#[derive(Deserialize)]
pub(super) struct SentHits {
    throws: Vec<ThrowId>,
    methods: Vec<usize>,
    stacks: Vec<(usize, usize)>,
    calls: (usize, Vec<String>),
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum Event {
    /// Only a build's JVM sends it, since no request says which class is next.
    Class {
        name: String,
    },
    Stack {
        frames: Vec<StackFrame>,
    },
    Started {
        test: TestId,
    },
    Finished {
        test: TestId,
        outcome: TestOutcome,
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
        side_effects: SideEffects,
    },
}

/// What the later events of one JVM refer to.
#[derive(Default)]
pub(super) struct Events {
    /// The stacks that it has sent, by number.
    stacks: Vec<Arc<[StackFrame]>>,
    pub running: Option<TestId>,
}

impl Events {
    /// The caller deals with the start and the end of a class.
    pub fn add(&mut self, event: Event, run: &mut ClassRun) {
        match event {
            Event::Stack { frames } => self.stacks.push(frames.into()),
            Event::Started { test } => self.running = Some(test),
            Event::Finished { test, outcome, failure, checked, stack, hits } => {
                self.running = None;
                run.results.push(TestResult {
                    test,
                    outcome,
                    failure: failure.map(|text| redact(&text).into()),
                    checked: checked.map(|thrown| *thrown),
                    stack: stack.and_then(|number| self.stacks.get(number).cloned()),
                    hits: self.resolve(hits),
                });
            }
            Event::Between { hits } => run.between_tests.push(self.resolve(hits)),
            Event::Class { .. } | Event::Done { .. } => {}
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
}
