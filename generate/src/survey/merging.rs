//! Joins the reports of all shards into that of one run. Their tests join their files in the order, and so
//! with the names, that one run gives them, and each file is confirmed as a whole.

use super::{Delivery, Handover, Survey, SurveyedModule, for_one_run, saving};
use crate::candidate::Draft;
use crate::ledger::Ledger;
use crate::proposal::Proposal;
use crate::target::Wishes;
use crate::workbench::Workbench;
use crate::workspace::{Options, Warnings, Workspace};
use std::collections::BTreeMap;
use throwline_analysis::preconditions::add_preconditions;
use throwline_analysis::syntax::Import;
use throwline_core::index::ThrowId;
use throwline_core::progress::{Progress, Unit};
use throwline_core::report::{Entry, ModelRun, Report, SCHEMA, ShardTest, Status};
use throwline_core::{Error, Result};
use throwline_host::files::relative;

pub(super) fn shard_tests(modules: &[SurveyedModule]) -> Vec<ShardTest> {
    let entries =
        modules.iter().flat_map(|module| module.ledger.entries.iter().map(move |(id, entry)| (module, id, entry)));
    // A report lists the throws, then the preconditions.
    let (throws, checks): (Vec<_>, Vec<_>) = entries.partition(|(.., entry)| entry.check.is_none());
    let test = |(position, (module, id, _)): (usize, (&SurveyedModule, &ThrowId, &Entry))| {
        let kept = module.ledger.kept.iter().find(|kept| kept.id == *id)?;
        let Draft { source, names, imports, needs_folder_rule } = kept.draft.clone();
        let imports = imports.into_iter().map(|import| (import.path, import.is_static)).collect();
        Some(ShardTest { entry: position, throw: id.0, order: kept.order, source, names, imports, needs_folder_rule })
    };
    throws.into_iter().chain(checks).enumerate().filter_map(test).collect()
}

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

/// `open` is called only if there are tests. Without a project it gives `None`, and they stay as the shards have them.
pub fn merge(
    mut reports: Vec<(String, Report)>,
    open: impl FnOnce() -> Result<Option<Workspace>>,
    options: Options,
    delivery: &Delivery,
    progress: &dyn Progress,
) -> Result<(Report, Handover)> {
    check(&mut reports)?;
    let (mut entries, mut tests, mut warnings) = (Vec::<Entry>::new(), Vec::new(), Warnings::default());
    let with_preconditions = reports.iter().any(|(_, report)| report.preconditions.is_some());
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
    let mut root = None;
    let mut handover = Handover::Complete;
    if let Some(workspace) = (!tests.is_empty()).then(open).transpose()?.flatten() {
        let options = Options { preconditions: with_preconditions, records_calls: false, ..options };
        let survey;
        (survey, handover) = joined(workspace, &mut entries, &tests, options, delivery, progress)?;
        warnings.add_all(survey.run.warnings);
        root = Some(survey.run.site.root.clone());
    } else if !tests.is_empty() {
        warnings.add("outside their project, the tests of different shards were not checked together".into());
    } else if let Some(patch) = &delivery.patch {
        throwline_host::files::write_atomically(patch, b"")?;
    }
    let model =
        model.map(|model| ModelRun { samples: entries.iter().filter_map(|entry| entry.samples).sum(), ..model });
    let report = Report { model, ..Report::new(entries, with_preconditions, warnings.partial, warnings.messages) };
    Ok((if let Some(root) = root { saving::saved(&root, report) } else { report }, handover))
}

fn joined(
    workspace: Workspace,
    entries: &mut [Entry],
    tests: &[ShardTest],
    options: Options,
    delivery: &Delivery,
    progress: &dyn Progress,
) -> Result<(Survey, Handover)> {
    let Workspace { site, modules, warnings, journal } = workspace;
    let mut survey = Survey::empty(site.into(), warnings, journal, Wishes::default(), options.preconditions);
    let (mut waiting, mut taken): (Vec<&ShardTest>, Vec<Vec<&ShardTest>>) = (tests.iter().collect(), Vec::new());
    for mut indexed in modules {
        if options.preconditions {
            add_preconditions(&mut indexed.index);
        }
        let is_own = |test: &mut &ShardTest| {
            let (index, entry) = (&indexed.index, &entries[test.entry]);
            let place = index
                .throws
                .get(test.throw)
                .map(|throw| (relative(&survey.run.site.root, &index.owner(throw.method).file), throw.line));
            place.is_some_and(|(file, line)| file == entry.file && line == entry.line)
        };
        let own: Vec<&ShardTest> = waiting.extract_if(.., is_own).collect();
        if !own.is_empty() {
            let (bench, tool) =
                Workbench::prepare(&survey.run.site, indexed, options, &mut survey.run.warnings, progress)?;
            let entries = own.iter().map(|test| (ThrowId(test.throw), entries[test.entry].clone())).collect();
            let ledger = Ledger { entries, ..Ledger::default() };
            survey.modules.push(SurveyedModule {
                bench: bench.into(),
                kit: for_one_run(tool),
                groups: Vec::new(),
                first_group: 0,
                ledger,
            });
            taken.push(own);
        }
    }
    if let Some(Entry { file, line, .. }) = waiting.first().map(|test| &entries[test.entry]) {
        return Err(Error::Input(format!(
            "the shards saw other sources, with a throw at {file}:{line}; merge at the commit that they ran on"
        )));
    }
    progress.start("Confirming the merged files", Some(tests.len() as u64), Unit::Items);
    for (module, tests) in survey.modules.iter_mut().zip(&taken) {
        module.confirm_together(tests, &mut survey.run.log, progress)?;
    }
    let handover = survey.deliver(delivery, progress)?;
    for (module, tests) in survey.modules.iter().zip(taken) {
        tests.iter().for_each(|test| entries[test.entry] = module.ledger.entries[&ThrowId(test.throw)].clone());
    }
    Ok((survey, handover))
}

impl SurveyedModule {
    fn confirm_together(
        &mut self,
        tests: &[&ShardTest],
        log: &mut crate::attempts::AttemptLog,
        progress: &dyn Progress,
    ) -> Result<()> {
        let Self { bench, kit, ledger, .. } = self;
        let launch = bench.launch.as_ref().ok_or_else(|| Error::Environment(super::no_framework(bench)))?;
        let mut kit = kit.borrow_mut();
        let mut verifier = kit.verifier(bench, launch)?;
        let mut by_file: BTreeMap<String, Vec<&ShardTest>> = BTreeMap::new();
        for test in tests {
            let Some(shown) = ledger.entries.get_mut(&ThrowId(test.throw)).and_then(|entry| entry.test.as_mut()) else {
                continue;
            };
            let present = bench.suite.file(&bench.root.join(&shown.file)).map_or(&[][..], |source| source.file.tests());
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
                let ShardTest { source, names, needs_folder_rule, .. } = (*test).clone();
                let imports =
                    test.imports.iter().cloned().map(|(path, is_static)| Import { path, is_static }).collect();
                Proposal::passed_alone(ThrowId(test.throw), Draft { source, names, imports, needs_folder_rule })
            };
            let before = bench.destination_at(&bench.root.join(&file))?.source;
            log.file(&file);
            for (test, outcome) in
                tests.iter().zip(verifier.confirm(&before, tests.iter().map(proposal).collect(), log)?)
            {
                let id = ThrowId(test.throw);
                match outcome {
                    Ok(confirmed) => {
                        ledger.keep(&bench.root, confirmed.candidate(), test.order, ledger.entries[&id].generator)
                    }
                    Err(verdict) => ledger.set(
                        id,
                        Status::Missed,
                        Some(format!("with the tests of other shards, its test {verdict}")),
                    ),
                }
                progress.advance(1);
            }
        }
        kit.rest();
        Ok(())
    }
}
