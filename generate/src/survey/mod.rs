//! The selected throws, measured: the common ground of `scan`, `explain`, `generate`, `sweep` and `merge`.

mod asking;
mod entries;
mod examining;
mod gates;
mod merging;
mod recipe;
mod resident;
mod saving;
mod searching;
mod teaching;

pub use merging::merge;
pub use recipe::Recipe;
pub use resident::Resident;
pub use saving::{Delivery, Handover};

use crate::attempts::AttemptLog;
use crate::baseline::Dependents;
use crate::drafts::Drafts;
use crate::ignores::Ignores;
use crate::journal::{Journal, Step};
use crate::ledger::Ledger;
use crate::model_generator::ModelOptions;
use crate::selection::{Group, Indexes, Selection};
use crate::store::fingerprint;
use crate::target::{Target, Wishes};
use crate::toolkit::Toolkit;
use crate::workbench::Workbench;
use crate::workspace::{Options, Site, Warnings, Workspace};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;
use throwline_analysis::guard::Z3;
use throwline_analysis::preconditions::add_preconditions;
use throwline_analysis::traces::simple_name;
use throwline_core::completer::ChatFormat;
use throwline_core::index::ThrowId;
use throwline_core::progress::is_past;
use throwline_core::progress::{Progress, Unit};
use throwline_core::report::{Entry, ModelRun, Report, Shard, Status};
use throwline_core::{Error, Result};
use throwline_host::parallel;
use throwline_jvm::Tool;

/// So many guards share one z3. The number is fixed, since what z3 did before may bear on its answers.
const GUARDS_PER_SOLVER: usize = 32;
const OUT_OF_TIME: &str = "the budget ran out first";

pub struct Survey {
    run: Run,
    modules: Vec<SurveyedModule>,
    /// Those that a scan took from an earlier run, each with the number of modules that come before it.
    remembered: Vec<(usize, Vec<Entry>)>,
    with_preconditions: bool,
    shard: Option<Shard>,
    model: Option<ModelRun>,
}

/// What the modules of a survey share.
struct Run {
    site: Rc<Site>,
    wishes: Wishes,
    warnings: Warnings,
    journal: Journal,
    log: AttemptLog,
    /// How many generators have had their turn.
    stage: usize,
    deadline: Option<Instant>,
}

/// A resident project holds on to it, however a survey ends.
type SharedKit = Rc<RefCell<Toolkit>>;

fn for_one_run(mut tool: Tool) -> SharedKit {
    tool.stop_jvm();
    Rc::new(Toolkit::new(tool, false).into())
}

struct SurveyedModule {
    bench: Arc<Workbench>,
    kit: SharedKit,
    /// In a shard, with the throws of other shards that are searched for together with its own.
    groups: Vec<Vec<Target>>,
    /// The number of the first of them among all the module's groups.
    first_group: usize,
    ledger: Ledger,
}

impl Survey {
    fn empty(site: Rc<Site>, warnings: Warnings, journal: Journal, wishes: Wishes, with_preconditions: bool) -> Self {
        let log = AttemptLog::new(&site.root);
        let run = Run { site, wishes, warnings, journal, log, stage: 0, deadline: None };
        Self { run, modules: Vec::new(), remembered: Vec::new(), with_preconditions, shard: None, model: None }
    }

    /// Runs the existing tests of each module that has a selected throw, and of those that depend on it. Then finds
    /// each throw's trace and guard.
    pub fn take(
        workspace: Workspace,
        selection: &Selection,
        wishes: Wishes,
        options: Options,
        progress: &dyn Progress,
    ) -> Result<Self> {
        Self::measure(workspace, selection, wishes, options, false, progress)
    }

    /// The report alone. A module that has not changed since the last scan costs nothing.
    pub fn scan(
        workspace: Workspace,
        selection: &Selection,
        options: Options,
        progress: &dyn Progress,
    ) -> Result<Report> {
        Ok(Self::measure(workspace, selection, Wishes::default(), options, true, progress)?.into_report())
    }

    fn measure(
        mut workspace: Workspace,
        selection: &Selection,
        wishes: Wishes,
        options: Options,
        remembers: bool,
        progress: &dyn Progress,
    ) -> Result<Self> {
        if options.preconditions {
            workspace.modules.iter_mut().for_each(|module| add_preconditions(&mut module.index));
        }
        let modules = workspace.modules.iter().map(|indexed| (&indexed.module, &indexed.index)).collect();
        let (selected, shard) = selection.resolve(&Indexes { root: &workspace.site.root, modules })?;
        let Workspace { site, modules, warnings, journal } = workspace;
        let dependents = Dependents::find(&site, &modules, options);
        let mut survey = Self { shard, ..Self::empty(site.into(), warnings, journal, wishes, options.preconditions) };
        for (indexed, groups) in modules.into_iter().zip(selected).filter(|(_, groups)| !groups.is_empty()) {
            let (site, module) = (&survey.run.site, indexed.module.clone());
            let key = (fingerprint().add((
                &indexed.surroundings,
                dependents.fingerprint(&module, site),
                &groups,
                Options { jobs: 0, ..options },
                &site.settings.ignore,
            )))
            .add([&module.source_roots, &module.test_roots].map(|roots| site.snapshot.of_sources(roots)))
            .add_classpath([&module.classes, &module.test_classes])
            .finish();
            let mut warnings = Warnings::default();
            if let Some((entries, earlier)) =
                remembers.then(|| site.store.get("scan", &module.build_dir, &key)).flatten()
            {
                survey.remembered.push((survey.modules.len(), entries));
                warnings = earlier;
            } else {
                let (mut bench, tool) = Workbench::prepare(site, indexed, options, &mut warnings, progress)?;
                let kit = for_one_run(tool);
                bench.run_baseline(site, &dependents, &mut warnings, progress)?;
                let surveyed = survey.run.survey(bench.into(), kit, &groups, &mut warnings, progress)?;
                if remembers {
                    let entries: Vec<&Entry> = surveyed.ledger.entries.values().collect();
                    site.store.put("scan", &module.build_dir, &key, &(entries, &warnings));
                }
                survey.modules.push(surveyed);
            }
            survey.run.warnings.add_all(warnings);
        }
        progress.finish();
        Ok(survey)
    }

    /// From then on the likeliest throws go first, and no work begins after `deadline`.
    pub fn end_by(&mut self, deadline: Instant) {
        self.run.deadline = Some(deadline);
    }

    /// Whether a generator has anything to do. It is an error if it has, but no module has a test framework.
    pub fn has_open_throws(&self) -> Result<bool> {
        let waiting: Vec<_> = self.modules.iter().filter(|module| module.open_throws().next().is_some()).collect();
        if !waiting.is_empty() && waiting.iter().all(|module| module.bench.launch.is_none()) && self.shard.is_none() {
            return Err(Error::Environment(no_framework(&waiting[0].bench)));
        }
        Ok(!waiting.is_empty() && !self.run.is_out_of_time())
    }

    /// Adds to each entry its trace, relevant tests and first prompt.
    pub fn explain(&mut self, format: &dyn ChatFormat, options: &ModelOptions) -> Result<()> {
        for SurveyedModule { bench, groups, ledger, .. } in &mut self.modules {
            for target in groups.iter().flatten() {
                let explanation = entries::explanation(bench, target, &self.run.wishes, format, options)?;
                ledger.entries.entry(target.id).and_modify(|entry| entry.explanation = Some(explanation));
            }
        }
        Ok(())
    }

    /// Also saves the report in `.throwline/`.
    pub fn into_report(self) -> Report {
        saving::saved(&self.run.site.root.clone(), self.into_unsaved_report())
    }

    pub fn into_unsaved_report(mut self) -> Report {
        let shard = self.shard.take().map(|shard| Shard { tests: merging::shard_tests(&self.modules), ..shard });
        let mut entries: Vec<Vec<Entry>> =
            self.modules.into_iter().map(|module| module.ledger.entries.into_values().collect()).collect();
        self.remembered.into_iter().rev().for_each(|(at, known)| entries.insert(at, known));
        let Warnings { messages, partial } = self.run.warnings;
        let report = Report::new(entries.concat(), self.with_preconditions, partial, messages);
        Report { model: self.model, shard, ..report }
    }
}

impl Run {
    fn survey(
        &self,
        bench: Arc<Workbench>,
        kit: SharedKit,
        groups: &[Group],
        warnings: &mut Warnings,
        progress: &dyn Progress,
    ) -> Result<SurveyedModule> {
        let z3 = Z3::locate(progress)?;
        progress.start(
            "Working out guards",
            Some(groups.iter().map(|group| group.ids.len() as u64).sum()),
            Unit::Items,
        );
        let wishes = &self.wishes;
        let targets_of = |(): &mut (), ids: &[ThrowId]| -> Result<Vec<Target>> {
            progress.checkpoint()?;
            let mut z3 = z3.fresh();
            ids.iter().map(|id| Target::new(&bench, *id, wishes, &mut z3)).inspect(|_| progress.advance(1)).collect()
        };
        let (mut entries, mut ignores) = (BTreeMap::new(), Ignores::new(&self.site, &bench));
        let mut surveyed = Vec::new();
        for group in groups {
            let parts =
                parallel::map(vec![(); bench.options.jobs], group.ids.chunks(GUARDS_PER_SOLVER).collect(), targets_of)?;
            let mut targets = Vec::new();
            for (at, target) in parts.into_iter().flatten().enumerate() {
                if self.wishes.test_file.is_some() {
                    target.route.destination(&bench, &self.wishes)?;
                }
                let entry = entries::entry(&bench, &target, ignores.reason(target.id, warnings));
                let is_wanted = entry.status == Status::Uncovered;
                entries.extend(group.own.contains(&at).then_some((target.id, entry)));
                targets.push(Target { is_wanted, ..target });
            }
            surveyed.push(targets);
        }
        let is_own = |file: &&std::path::PathBuf| bench.module.test_roots.iter().any(|root| file.starts_with(root));
        let drafts = Drafts::resuming(self.site.snapshot.originals.keys().filter(is_own));
        let ledger = Ledger { entries, drafts, ..Ledger::default() };
        Ok(SurveyedModule { bench, kit, groups: surveyed, first_group: groups[0].number, ledger })
    }

    fn is_out_of_time(&self) -> bool {
        is_past(self.deadline)
    }

    /// Takes over what an interrupted run settled in this stage, and gives the rank at which each of
    /// those throws stands; `None` if the stage is done with it.
    fn replay(&mut self, bench: &Workbench, ledger: &mut Ledger) -> Result<BTreeMap<ThrowId, Option<usize>>> {
        let outcomes = self.journal.take(&bench.module.build_dir, self.stage);
        let ranks = outcomes.iter().map(|outcome| (outcome.id, outcome.rank)).collect();
        outcomes.into_iter().try_for_each(|outcome| ledger.replay(bench, outcome))?;
        Ok(ranks)
    }

    fn note(&mut self, bench: &Workbench, ledger: &Ledger, ids: &[ThrowId], rank: Option<usize>) {
        let outcomes = ids.iter().filter_map(|id| ledger.outcome(*id, rank)).collect();
        self.journal.note_step(Step { module: bench.module.build_dir.clone(), stage: self.stage, outcomes });
    }
}

impl SurveyedModule {
    /// Those of its own that a generator should take.
    fn open_throws(&self) -> impl Iterator<Item = &Target> {
        self.groups
            .iter()
            .flatten()
            .filter(|target| self.ledger.entries.contains_key(&target.id) && is_open(target, &self.ledger))
    }

    /// A module without a test framework gets no test.
    fn give_up_without_framework(&mut self) {
        let ids: Vec<ThrowId> =
            self.open_throws().filter(|_| self.bench.launch.is_none()).map(|target| target.id).collect();
        ids.into_iter().for_each(|id| self.ledger.set(id, Status::Missed, Some(no_framework(&self.bench))));
    }
}

/// A later generator takes what an earlier one missed, if there is a way to it.
fn is_open(target: &Target, ledger: &Ledger) -> bool {
    ledger.entries.get(&target.id).map_or(target.is_wanted, |entry| {
        entry.status == Status::Uncovered || (entry.status == Status::Missed && target.has_entry)
    })
}

fn no_framework(bench: &Workbench) -> String {
    format!("{} has neither JUnit nor TestNG to write tests with; add one as a test dependency", bench.module.name)
}

fn announce(entry: &Entry, progress: &dyn Progress) {
    let word = if entry.test.is_some() { "generated" } else { "missed   " };
    progress.note(&format!("{word} {}:{} {}", entry.file, entry.line, simple_name(&entry.exception)));
}
