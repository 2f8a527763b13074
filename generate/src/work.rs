//! The state of a run: what its modules share, and each module's own.

use crate::module_jvms::SharedJvms;
use crate::results::{Journal, ModuleResults, Step, Tried};
use crate::targets::{Target, TestConstraints};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;
use throwline_core::Result;
use throwline_core::index::ThrowId;
use throwline_core::progress::is_past;
use throwline_core::report::{Entry, Status};
use throwline_verify::AttemptLog;
use throwline_workspace::{ProbedModule, ProjectContext, Warnings};

pub(crate) struct RunState {
    pub context: Arc<ProjectContext>,
    pub constraints: TestConstraints,
    pub warnings: Warnings,
    pub journal: Journal,
    pub log: AttemptLog,
    /// How many generators have had their turn.
    pub stage: usize,
    /// With one, the likeliest throws go first, and no work begins after it.
    pub deadline: Option<Instant>,
}

/// All of a run's work on one module. It shares nothing changeable with the others, and can be sent to another thread.
pub struct ModuleWork {
    pub probed: Arc<ProbedModule>,
    pub jvms: SharedJvms,
    pub results: ModuleResults,
    pub(crate) groups: Vec<TargetGroup>,
}

/// Throws that are searched for together. In a shard, it has those of other shards too.
pub(crate) struct TargetGroup {
    /// Its number among all the module's groups.
    pub number: usize,
    pub targets: Vec<Target>,
}

impl RunState {
    pub fn new(
        context: Arc<ProjectContext>,
        warnings: Warnings,
        journal: Journal,
        constraints: TestConstraints,
    ) -> Self {
        let log = AttemptLog::new(&context.root);
        Self { context, constraints, warnings, journal, log, stage: 0, deadline: None }
    }

    pub fn is_out_of_time(&self) -> bool {
        is_past(self.deadline)
    }

    /// Takes over what an interrupted run settled up to `last_stage`, and tells how far it got with each throw.
    pub fn replay(
        &mut self,
        probed: &ProbedModule,
        results: &mut ModuleResults,
        last_stage: Option<usize>,
    ) -> Result<BTreeMap<ThrowId, Tried>> {
        let mut tried = BTreeMap::new();
        for saved in self.journal.take(&probed.module.build_dir, last_stage) {
            tried.insert(saved.id, saved.tried);
            results.restore(probed, saved)?;
        }
        Ok(tried)
    }

    pub fn note_step(&mut self, probed: &ProbedModule, results: &ModuleResults, ids: &[ThrowId], tried: Tried) {
        let targets = ids.iter().filter_map(|id| results.saved(*id, tried)).collect();
        self.journal.note_step(Step { module: probed.module.build_dir.clone(), stage: self.stage, targets });
    }
}

impl ModuleWork {
    /// The throws that this run answers for, each with its entry.
    pub fn targets(&self) -> impl Iterator<Item = (&Target, &Entry)> {
        let all = self.groups.iter().flat_map(|group| &group.targets);
        all.filter_map(|target| Some((target, self.results.entries.get(&target.id)?)))
    }

    /// Those of its own throws that a generator should take.
    pub(crate) fn open_throws(&self) -> Vec<ThrowId> {
        let open = self.targets().filter(|(target, _)| is_open(target, &self.results));
        open.map(|(target, _)| target.id).collect()
    }
}

/// A later generator takes what an earlier one missed, if there is a way to it. None takes a defensive throw.
pub(crate) fn is_open(target: &Target, results: &ModuleResults) -> bool {
    match results.entries.get(&target.id) {
        Some(entry) if entry.is_defensive() => false,
        Some(entry) => entry.status == Status::Uncovered || (entry.status == Status::Missed && target.has_entry),
        None => target.is_wanted,
    }
}

const _: () = {
    const fn assert_send<T: Send>() {}
    assert_send::<ModuleWork>();
};
