//! What a generator is given, and the only way in which it changes a run's results.

use crate::module_jvms::ModuleJvms;
use crate::results::{ModuleResults, Position, Tried};
use crate::targets::{Target, TestConstraints};
use crate::work::RunState;
use std::collections::BTreeMap;
use std::time::Instant;
use throwline_analysis::traces::simple_name;
use throwline_core::Result;
use throwline_core::index::ThrowId;
use throwline_core::progress::Progress;
use throwline_core::report::{GeneratedTest, GeneratorName, Miss, Samples, Status};
use throwline_verify::{AttemptLog, Confirmed};
use throwline_workspace::ProbedModule;

pub(crate) trait Generator {
    /// Tries for a test of each of the turn's throws. It ends a step whenever it has results worth keeping, and
    /// begins no new work once the turn is out of time.
    fn generate(&mut self, turn: &mut Turn, jvms: &mut ModuleJvms) -> Result<()>;
}

/// One generator's work on one group of throws.
pub(crate) struct Turn<'a> {
    pub probed: &'a ProbedModule,
    /// The group's open throws, with those that other shards answer for. Under a budget the likeliest come first.
    pub targets: Vec<&'a Target>,
    pub constraints: TestConstraints,
    pub progress: &'a dyn Progress,
    /// The part of the stage's remaining throws that this turn has, from 0 to 1.
    pub share_of_work: f64,
    group: usize,
    /// How far an interrupted run got.
    tried: &'a BTreeMap<ThrowId, Tried>,
    results: &'a mut ModuleResults,
    run: &'a mut RunState,
    /// The throws that have gained a test since the last step.
    unannounced: Vec<ThrowId>,
}

/// What a generator has made of a throw.
pub(crate) enum TargetResult {
    /// `rank` says which of the throw's winners it is.
    Confirmed {
        test: Box<Confirmed>,
        by: GeneratorName,
        rank: usize,
    },
    /// Its file has this test already.
    WrittenEarlier {
        test: GeneratedTest,
        by: GeneratorName,
    },
    Missed(Miss),
    /// With the proof.
    Unreachable(String),
    /// The generator did not get to it.
    Untried,
    /// It has a winner that there was no time to confirm.
    OutOfTime,
}

impl<'a> Turn<'a> {
    pub fn new(
        probed: &'a ProbedModule,
        group: usize,
        targets: Vec<&'a Target>,
        tried: &'a BTreeMap<ThrowId, Tried>,
        results: &'a mut ModuleResults,
        run: &'a mut RunState,
        progress: &'a dyn Progress,
    ) -> Self {
        let constraints = run.constraints.clone();
        Self {
            probed,
            targets,
            constraints,
            progress,
            share_of_work: 1.0,
            group,
            tried,
            results,
            run,
            unannounced: Vec::new(),
        }
    }

    /// Those that this shard answers for.
    pub fn own_targets(&self) -> Vec<&'a Target> {
        self.targets.iter().copied().filter(|target| self.results.entries.contains_key(&target.id)).collect()
    }

    /// Those of its own that no interrupted run has finished in this stage.
    pub fn unfinished_targets(&self) -> Vec<&'a Target> {
        let mut targets = self.own_targets();
        targets.retain(|target| self.tried_earlier(target.id) != Some(Tried::Finished));
        targets
    }

    pub fn tried_earlier(&self, id: ThrowId) -> Option<Tried> {
        self.tried.get(&id).copied()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.run.deadline
    }

    pub fn is_out_of_time(&self) -> bool {
        self.run.is_out_of_time()
    }

    pub fn results(&self) -> &ModuleResults {
        self.results
    }

    pub fn results_and_log(&mut self) -> (&ModuleResults, &mut AttemptLog) {
        (self.results, &mut self.run.log)
    }

    pub fn set(&mut self, id: ThrowId, result: TargetResult) {
        match result {
            TargetResult::Confirmed { test, by, rank } => {
                let position = Position { stage: self.run.stage, group: self.group, rank };
                self.results.keep(&self.probed.root, &test, position, Some(by));
                self.unannounced.push(id);
            }
            TargetResult::WrittenEarlier { test, by } => {
                self.results.credit(id, test, Some(by));
                self.unannounced.push(id);
            }
            TargetResult::Missed(miss) => self.results.miss(id, miss),
            TargetResult::Unreachable(proof) => self.results.set(id, Status::Unreachable, Some(proof), None),
            TargetResult::Untried => self.results.set(id, Status::Uncovered, None, None),
            TargetResult::OutOfTime => self.results.run_out_of_time(id),
        }
    }

    /// Keeps the statements that came nearest to a throw, for a later generator.
    pub fn set_near_miss(&mut self, id: ThrowId, code: String) {
        self.results.near_misses.insert(id, code);
    }

    pub fn set_samples(&mut self, id: ThrowId, samples: Samples) {
        if let Some(entry) = self.results.entries.get_mut(&id) {
            entry.samples = Some(samples);
        }
    }

    /// Writes where these throws stand to the journal, and only then tells the user of their new tests.
    pub fn end_step(&mut self, ids: &[ThrowId], tried: Tried) {
        self.run.note_step(self.probed, self.results, ids, tried);
        for id in std::mem::take(&mut self.unannounced) {
            self.announce(id);
        }
    }

    pub fn announce(&self, id: ThrowId) {
        let entry = &self.results.entries[&id];
        let word = if entry.test.is_some() { "generated" } else { "missed   " };
        self.progress.note(&format!("{word} {}:{} {}", entry.file, entry.line, simple_name(&entry.exception)));
    }
}
