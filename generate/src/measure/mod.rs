//! The first step of every run: which of the selected throws the existing tests fire, and the guard of each.

mod defensive;
mod lost_tests;

use crate::loaded::{LoadedProject, PreparedModule};
use crate::request::{Request, Task};
use crate::results::{EditedFiles, ModuleResults};
use crate::targets::{Ignores, Target, entry_of, unused_ignores};
use crate::work::{ModuleWork, RunState, TargetGroup};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use throwline_analysis::guard::{Z3, why_unreachable};
use throwline_core::Result;
use throwline_core::index::ThrowId;
use throwline_core::progress::{Progress, Unit};
use throwline_core::report::{Entry, Shard, Status};
use throwline_host::parallel;
use throwline_workspace::{ExistingTests, Group, ModuleBaseline, Reads, Warnings};

/// So many guards share one z3. The number is fixed, since what z3 did before may bear on its answers.
const GUARDS_PER_SOLVER: usize = 32;

#[derive(Default)]
pub(crate) struct Measured {
    pub modules: Vec<ModuleWork>,
    /// The modules that a scan took from the cache.
    pub cached: Vec<CachedModule>,
    pub shard: Option<Shard>,
    pub checks_left_out: usize,
    /// The best that any module's tests did.
    pub tests: ExistingTests,
}

/// A module's scan, as the cache has it.
#[derive(Serialize, Deserialize)]
struct Scanned {
    entries: Vec<Entry>,
    warnings: Warnings,
    reads: Vec<Reads>,
    tests: ExistingTests,
}

pub(crate) struct CachedModule {
    /// How many of [`Measured::modules`] come before it.
    pub position: usize,
    pub entries: Vec<Entry>,
}

/// Runs the existing tests of each module that has a selected throw, and of those that depend on it. With
/// `needs_only_entries`, a module that has not changed since the last scan costs nothing. `on_module` hears of each
/// module as it is done.
pub(crate) fn measure(
    project: &mut LoadedProject,
    request: &Request,
    needs_only_entries: bool,
    run: &mut RunState,
    on_module: &mut dyn FnMut(&ModuleWork),
    progress: &dyn Progress,
) -> Result<Measured> {
    let Request { selection, task, .. } = request;
    let mut selection = selection.clone();
    selection.with_lost_test = lost_tests::throws_with_lost_test(project, &selection, &mut run.warnings, progress)?;
    let indexes = project.indexes()?;
    let (selected, shard) = selection.resolve(&indexes)?;
    for warning in unused_ignores(&run.context, &indexes) {
        run.warnings.add(warning);
    }
    let mut measured =
        Measured { shard, checks_left_out: selection.count_checks_left_out(&indexes), ..Measured::default() };
    for (position, groups) in selected.iter().enumerate() {
        if groups.is_empty() {
            continue;
        }
        let key = if needs_only_entries { project.scan_key(position, groups) } else { None };
        if let Some((owner, key)) = &key
            && let Some(Scanned { entries, warnings, reads, tests }) = run.context.cache.get("scan", owner, key)
            && reads.iter().all(|reads| reads.are_unchanged(&run.context))
        {
            measured.tests = measured.tests.max(tests);
            measured.cached.push(CachedModule { position: measured.modules.len(), entries });
            run.warnings.add_all(warnings);
            continue;
        }
        let prepared = project.measured(position, progress)?;
        let mut warnings = prepared.warnings.clone();
        let mut module = with_guards(prepared, groups, run, &mut warnings, progress)?;
        if matches!(task, Task::Scan) {
            mark_unreachable(&mut module, |_| true, progress)?;
        } else if request.generates() {
            // No generator takes the defensive throws, so they are settled here.
            mark_unreachable(&mut module, Entry::is_defensive, progress)?;
            defensive::mark_missed(&mut module.results);
        }
        let ModuleBaseline { reads, tests, .. } = &module.probed.baseline;
        measured.tests = measured.tests.max(*tests);
        if let Some((owner, key)) = &key
            && let Some(reads) = reads.iter().cloned().collect()
        {
            let entries = module.results.entries.values().cloned().collect();
            run.context.cache.put(
                "scan",
                owner,
                key,
                &Scanned { entries, warnings: warnings.clone(), reads, tests: *tests },
            );
        }
        on_module(&module);
        measured.modules.push(module);
        run.warnings.add_all(warnings);
    }
    progress.finish();
    Ok(measured)
}

/// A sweep proves this after its search. A scan has to say the same, or such a throw would fail its gate.
fn mark_unreachable(
    ModuleWork { probed, results, groups, .. }: &mut ModuleWork,
    is_due: fn(&Entry) -> bool,
    progress: &dyn Progress,
) -> Result<()> {
    for target in groups.iter().flat_map(|group| &group.targets) {
        if let Some(entry) = results.entries.get(&target.id)
            && entry.status == Status::Uncovered
            && is_due(entry)
            && target.own_guard.is_unsatisfiable()
            && probed.firing(target.id, false).is_empty()
            && let Some(proof) = why_unreachable(&probed.index, target.id, &mut Z3::locate(progress)?)
        {
            results.set(target.id, Status::Unreachable, Some(proof), None);
        }
    }
    Ok(())
}

fn with_guards(
    PreparedModule { probed, jvms, .. }: &PreparedModule,
    selected: &[Group],
    RunState { context, constraints, .. }: &RunState,
    warnings: &mut Warnings,
    progress: &dyn Progress,
) -> Result<ModuleWork> {
    let z3 = Z3::locate(progress)?;
    progress.start("Working out guards", Some(selected.iter().map(|group| group.ids.len() as u64).sum()), Unit::Items);
    let targets_of = |(): &mut (), ids: &[ThrowId]| -> Result<Vec<Target>> {
        progress.checkpoint()?;
        let mut z3 = z3.fresh();
        let mut targets = Vec::new();
        for id in ids {
            targets.push(Target::new(probed, *id, constraints, &mut z3)?);
            progress.advance(1);
        }
        Ok(targets)
    };
    let mut ignores = Ignores::new(context, probed);
    let mut entries = BTreeMap::new();
    let mut groups = Vec::new();
    for group in selected {
        let parts =
            parallel::map(vec![(); probed.options.jobs], group.ids.chunks(GUARDS_PER_SOLVER).collect(), targets_of)?;
        let mut targets = Vec::new();
        for (at, mut target) in parts.into_iter().flatten().enumerate() {
            if constraints.test_file.is_some() {
                target.route.destination(probed, constraints)?;
            }
            let mut entry = entry_of(probed, &target, ignores.reason(target.id, warnings));
            defensive::note(probed, target.id, &mut entry);
            target.is_wanted = entry.status == Status::Uncovered && !entry.is_defensive();
            if group.own.contains(&at) {
                entries.insert(target.id, entry);
            }
            targets.push(target);
        }
        groups.push(TargetGroup { number: group.number, targets });
    }
    let is_own = |file: &&PathBuf| probed.owns_test_file(file);
    let edited_files = EditedFiles::resuming(context.sources.originals.keys().filter(is_own));
    let results = ModuleResults { entries, edited_files, ..ModuleResults::default() };
    Ok(ModuleWork { probed: Arc::clone(probed), jvms: jvms.clone(), results, groups })
}
