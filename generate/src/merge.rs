//! Joins the reports of all shards into that of one run. Their tests join their files in the order, and so
//! with the names, that one run gives them, and each file is confirmed as a whole.

use crate::delivery;
use crate::delivery::{DeliveryOptions, Handover};
use crate::finished::{RunEnding, save_report};
use crate::loaded::{LoadedProject, PreparedModule};
use crate::results::{Journal, ModuleResults, Position};
use crate::targets::TestConstraints;
use crate::work::{ModuleWork, RunState};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use throwline_analysis::style::Draft;
use throwline_analysis::syntax::Import;
use throwline_core::index::{Index, ThrowId};
use throwline_core::progress::{Progress, Unit};
use throwline_core::report::{Entry, ModelRun, Report, SCHEMA, ShardTest};
use throwline_core::{Error, Result};
use throwline_host::files::{relative, write_atomically};
use throwline_verify::{AttemptLog, Proposal};
use throwline_workspace::{IndexedProject, Indexes, LoadOptions, TestOptions, Warnings};

/// Puts the reports in order, and refuses any set but all the shards of one run.
fn check(reports: &mut [(String, Report)]) -> Result<()> {
    let refuse = |problem: String| {
        Err(Error::Input(format!("{problem}; give `merge` the JSON report of each shard of one run, once")))
    };
    reports.sort_by_key(|(_, report)| report.shard.as_ref().map(|shard| shard.index));
    let mut shards = Vec::new();
    for (name, report) in reports.iter() {
        match &report.shard {
            _ if report.schema > SCHEMA => return refuse(format!("{name} is from a later throwline")),
            Some(shard) => shards.push((name, shard)),
            None => return refuse(format!("{name} was made without --shard")),
        }
    }
    let Some((first_name, first)) = shards.first() else { return refuse("there is no report".into()) };
    if let Some((name, _)) = shards.iter().find(|(_, shard)| (shard.count, &shard.of) != (first.count, &first.of)) {
        return refuse(format!("{first_name} and {name} differ in their sources, selection or number of shards"));
    }
    if let Some(pair) = shards.windows(2).find(|pair| pair[0].1.index == pair[1].1.index) {
        return refuse(format!("{} and {} are the same shard", pair[0].0, pair[1].0));
    }
    match (1..=first.count).find(|index| shards.get(index - 1).is_none_or(|(_, shard)| shard.index != *index)) {
        Some(index) => refuse(format!("shard {index}/{} is missing", first.count)),
        None => Ok(()),
    }
}

pub struct Merged {
    pub report: Report,
    pub ending: RunEnding,
    /// Each source root with its charset, if the project was opened.
    pub encodings: Vec<(PathBuf, String)>,
}

/// `project` is its folder and how to load it, which is done only if there are tests. Without one, they stay as the
/// shards have them.
pub fn merge(
    mut reports: Vec<(String, Report)>,
    project: Option<(&Path, &LoadOptions)>,
    options: TestOptions,
    delivery: &DeliveryOptions,
    progress: &dyn Progress,
) -> Result<Merged> {
    check(&mut reports)?;
    let (mut entries, mut tests, mut warnings) = (Vec::<Entry>::new(), Vec::new(), Warnings::default());
    let with_preconditions = reports.iter().any(|(_, report)| report.preconditions.is_some());
    let no_test_passed = reports.iter().any(|(_, report)| report.no_test_passed)
        && reports.iter().all(|(_, report)| report.summary.covered == 0);
    // Each shard counts those of the whole selection.
    let checks_left_out = reports.iter().map(|(_, report)| report.checks_left_out).max().unwrap_or(0);
    let mut model = None;
    for (_, report) in reports {
        let (own, start): (Vec<Entry>, usize) = (report.entries().cloned().collect(), entries.len());
        let has_test = |test: &ShardTest| own.get(test.entry).is_some_and(|entry| entry.test.is_some());
        let listed = report.shard.into_iter().flat_map(|shard| shard.tests).filter(has_test);
        tests.extend(listed.map(|test| ShardTest { entry: start + test.entry, ..test }));
        entries.extend(own);
        warnings.add_all(Warnings { messages: report.warnings, partial: report.partial });
        model = model.or(report.model);
    }
    tests.sort_by_key(|test| (test.order, test.throw));
    let mut ending = RunEnding::Complete;
    let mut opened = None;
    if tests.is_empty() {
        if let Some(patch) = &delivery.patch {
            write_atomically(patch, b"")?;
        }
    } else if let Some((root, load)) = project {
        let options = TestOptions { preconditions: with_preconditions, uses_test_hosts: true, ..options };
        let mut project = LoadedProject::new(IndexedProject::open(root, load, options, progress)?, options, false);
        let mut run = RunState::new(
            Arc::clone(&project.context),
            project.warnings.clone(),
            Journal::default(),
            TestConstraints::default(),
        );
        if join(&mut project, &mut run, &mut entries, &tests, delivery, progress)? == Handover::Incomplete {
            ending = RunEnding::NotAllDelivered;
        }
        warnings.add_all(run.warnings);
        opened = Some(run.context);
    } else {
        warnings.add("outside their project, the tests of different shards were not checked together".into());
    }
    let model =
        model.map(|model| ModelRun { samples: entries.iter().filter_map(|entry| entry.samples).sum(), ..model });
    let mut report = Report {
        checks_left_out,
        no_test_passed,
        model,
        ..Report::new(entries, with_preconditions, warnings.partial, warnings.messages)
    };
    let mut encodings = Vec::new();
    if let Some(context) = opened {
        save_report(&context.root, &mut report);
        encodings = context.encodings();
    }
    Ok(Merged { report, ending, encodings })
}

/// Confirms and delivers the `tests`, and brings their `entries` up to date.
fn join(
    project: &mut LoadedProject,
    run: &mut RunState,
    entries: &mut [Entry],
    tests: &[ShardTest],
    delivery: &DeliveryOptions,
    progress: &dyn Progress,
) -> Result<Handover> {
    let mut modules = Vec::new();
    let mut tests_of_modules = Vec::new();
    for (position, own) in by_module(&project.indexes()?, entries, tests)?.into_iter().enumerate() {
        if own.is_empty() {
            continue;
        }
        let PreparedModule { probed, jvms, warnings } = project.prepared(position, progress)?;
        run.warnings.add_all(warnings.clone());
        let entries = own.iter().map(|test| (ThrowId(test.throw), entries[test.entry].clone())).collect();
        let results = ModuleResults { entries, ..ModuleResults::default() };
        modules.push(ModuleWork { probed: Arc::clone(probed), jvms: jvms.clone(), results, groups: Vec::new() });
        tests_of_modules.push(own);
    }
    progress.start("Confirming the merged files", Some(tests.len() as u64), Unit::Items);
    for (module, tests) in modules.iter_mut().zip(&tests_of_modules) {
        module.confirm_together(tests, &mut run.log, progress)?;
    }
    let handover = delivery::deliver(run, &mut modules, delivery, progress)?;
    for (module, tests) in modules.iter().zip(tests_of_modules) {
        for test in tests {
            entries[test.entry] = module.results.entries[&ThrowId(test.throw)].clone();
        }
    }
    Ok(handover)
}

/// The tests of each module. It is an error if a test's throw is not where its shard saw it.
fn by_module(indexes: &Indexes, entries: &[Entry], tests: &[ShardTest]) -> Result<Vec<Vec<ShardTest>>> {
    let mut by_module = vec![Vec::new(); indexes.modules.len()];
    for test in tests {
        let Entry { file, line, check, .. } = &entries[test.entry];
        let find = |(position, (_, index)): (usize, &(_, &Index))| {
            let is_there = |id: &ThrowId| {
                let throw = index.throw(*id);
                let is_alike = throw.line == *line && throw.check() == check.as_deref();
                is_alike && relative(indexes.root, &index.owner(throw.method).file) == *file
            };
            // Release 0.1.0 numbered fewer kinds of target, so its numbers may be too low.
            Some((position, index.throw_ids().skip(test.throw).find(is_there)?))
        };
        let Some((position, id)) = indexes.modules.iter().enumerate().find_map(find) else {
            return Err(Error::Input(format!(
                "the shards saw other sources, with a throw at {file}:{line}; merge at the commit that they ran on"
            )));
        };
        by_module[position].push(ShardTest { throw: id.0, ..test.clone() });
    }
    Ok(by_module)
}

impl ModuleWork {
    fn confirm_together(&mut self, tests: &[ShardTest], log: &mut AttemptLog, progress: &dyn Progress) -> Result<()> {
        let Self { probed, jvms, results, .. } = self;
        let mut jvms = jvms.lock();
        let mut verifier = jvms.verifier(probed)?;
        let mut by_file: BTreeMap<String, Vec<&ShardTest>> = BTreeMap::new();
        for test in tests {
            let Some(shown) = results.entries.get_mut(&ThrowId(test.throw)).and_then(|entry| entry.test.as_mut())
            else {
                continue;
            };
            let present =
                probed.suite.file(&probed.root.join(&shown.file)).map_or(&[][..], |source| source.file.tests());
            // An earlier merge may have written it, under another of its names.
            let body = |source: &str, name: &str| source.replacen(name, "", 1).split_whitespace().collect::<String>();
            match present.iter().find(|method| body(&method.source, &method.name) == body(&shown.source, &shown.name)) {
                Some(method) => {
                    (shown.name, shown.source, shown.written) = (method.name.clone(), method.source.clone(), true)
                }
                None => by_file.entry(shown.file.clone()).or_default().push(test),
            }
        }
        for (file, tests) in by_file {
            let proposal = |test: &&ShardTest| {
                let ShardTest { source, names, needs_folder_rule, class_set_up, .. } = (*test).clone();
                let imports =
                    test.imports.iter().cloned().map(|(path, is_static)| Import { path, is_static }).collect();
                Proposal::passed_alone(
                    ThrowId(test.throw),
                    Draft { source, names, imports, needs_folder_rule, class_set_up },
                )
            };
            let before = probed.destination_at(&probed.root.join(&file))?.source;
            log.file(&file);
            for (test, confirmation) in
                tests.iter().zip(verifier.confirm(&before, tests.iter().map(proposal).collect(), log)?)
            {
                let id = ThrowId(test.throw);
                let [stage, group, rank] = test.order;
                match confirmation {
                    Ok(confirmed) => results.keep(
                        &probed.root,
                        &confirmed,
                        Position { stage, group, rank },
                        results.entries[&id].generator,
                    ),
                    Err(verdict) => {
                        let reason = format!("with the tests of other shards, its test {verdict}");
                        results.miss(id, verdict.reason_code().because(reason));
                    }
                }
                progress.advance(1);
            }
        }
        jvms.end_stage();
        Ok(())
    }
}
