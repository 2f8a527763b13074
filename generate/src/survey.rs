//! The selected throws, measured: the common ground of `scan`, `explain`, `generate` and `sweep`.

use crate::context::context;
use crate::imports::KnownTypes;
use crate::keeper::{Keeper, OpenThrows};
use crate::model_generator::{ModelAccess, ModelGenerator, ModelOptions};
use crate::search_generator::{SearchGenerator, SearchOptions};
use crate::selection::Selection;
use crate::state::{AttemptLog, Drafts, save_report};
use crate::target::{Target, Wishes};
use crate::verifier::Verifier;
use crate::workbench::Workbench;
use crate::workspace::{Options, Warnings, Workspace, relative};
use std::path::PathBuf;
use throwline_analysis::guard::{Z3, why_unreachable};
use throwline_analysis::preconditions::add_preconditions;
use throwline_core::completer::ChatFormat;
use throwline_core::index::Access;
use throwline_core::progress::{Progress, Unit};
use throwline_core::report::{Entry, Explanation, Generator, ModelRun, RelevantTest, Report, Status, TraceFrame};
use throwline_core::{Error, Result};
use throwline_jvm::{Launch, Tool};
use throwline_search::FINDINGS_PER_THROW;

const TESTS_LISTED: usize = 5;

pub struct Survey {
    root: PathBuf,
    modules: Vec<SurveyedModule>,
    wishes: Wishes,
    warnings: Warnings,
    with_preconditions: bool,
    z3: Z3,
    model: Option<ModelRun>,
    /// Made when a generator first runs.
    log: Option<AttemptLog>,
}

struct SurveyedModule {
    bench: Workbench,
    tool: Tool,
    throws: Vec<(Target, Entry)>,
    drafts: Drafts,
}

impl Survey {
    /// Runs the existing tests of each module that has a selected throw, and finds each throw's trace and guard.
    pub fn take(
        mut workspace: Workspace,
        selection: &Selection,
        wishes: Wishes,
        options: Options,
        progress: &dyn Progress,
    ) -> Result<Self> {
        if options.preconditions {
            workspace.modules.iter_mut().for_each(|module| add_preconditions(&mut module.index));
        }
        let selected = selection.resolve(&workspace)?;
        let Workspace { root, modules: indexed, mut warnings } = workspace;
        let mut z3 = Z3::locate(progress)?;
        let mut modules = Vec::new();
        for (indexed, ids) in indexed.into_iter().zip(selected).filter(|(_, ids)| !ids.is_empty()) {
            let (bench, tool) = Workbench::measure(&root, indexed, options, &mut warnings, progress)?;
            progress.start("Working out guards", Some(ids.len() as u64), Unit::Items);
            let mut throws = Vec::new();
            for id in ids {
                let target = Target::new(&bench, id, &wishes, &mut z3)?;
                if wishes.test_file.is_some() {
                    target.route.destination(&bench, &wishes)?;
                }
                let entry = entry(&bench, &target);
                throws.push((target, entry));
                progress.advance(1);
            }
            modules.push(SurveyedModule { bench, tool, throws, drafts: Drafts::default() });
        }
        progress.finish();
        Ok(Self {
            root,
            modules,
            wishes,
            with_preconditions: options.preconditions,
            warnings,
            z3,
            model: None,
            log: None,
        })
    }

    /// Whether [`Self::ask_model`] has anything to do. It is an error if it has, but no module has JUnit.
    pub fn has_open_throws(&self) -> Result<bool> {
        let waiting: Vec<_> = self.modules.iter().filter(|module| module.open_throws() > 0).collect();
        if !waiting.is_empty() && waiting.iter().all(|module| module.bench.launch.is_none()) {
            return Err(Error::Environment(no_junit(&waiting[0].bench)));
        }
        Ok(!waiting.is_empty())
    }

    /// Adds to each entry its trace, relevant tests and first prompt.
    pub fn explain(&mut self, format: &dyn ChatFormat, options: &ModelOptions) -> Result<()> {
        for SurveyedModule { bench, throws, .. } in &mut self.modules {
            for (target, entry) in throws {
                entry.explanation = Some(explanation(bench, target, &self.wishes, format, options)?);
            }
        }
        Ok(())
    }

    /// Runs `solver` and `mutate` on the open throws. With `write`, a file is saved as soon as its tests are confirmed.
    pub fn search(&mut self, options: &SearchOptions, write: bool, progress: &dyn Progress) -> Result<()> {
        let log = self.log.get_or_insert_with(|| AttemptLog::create(&self.root));
        for SurveyedModule { bench, tool, throws, drafts } in &mut self.modules {
            let Some((launch, mut open)) = open_throws(bench, throws) else { continue };
            let mut verifier = Verifier::new(bench, launch, tool)?;
            let targets: Vec<&Target> = open.values().map(|(target, _)| target).collect();
            let mut generator =
                SearchGenerator::run(&mut verifier, &targets, &self.wishes, options, &mut self.z3, progress)?;
            for (id, (_, entry)) in &mut open {
                (entry.status, entry.reason) = (Status::Missed, generator.search.obstacle(*id));
            }

            let mut keeper = Keeper { bench, drafts, write, warnings: &mut self.warnings, progress };
            for rank in 0..FINDINGS_PER_THROW {
                if rank == 0 {
                    progress.start("Shrinking the winners", None, Unit::Items);
                }
                let missed = open.values().filter(|(_, entry)| entry.test.is_none());
                let batches =
                    generator.batches(&missed.map(|(target, _)| target).collect::<Vec<_>>(), rank, keeper.drafts)?;
                if batches.is_empty() {
                    continue;
                }
                progress.start(
                    "Confirming tests",
                    Some(batches.iter().map(|batch| batch.proposals.len() as u64).sum()),
                    Unit::Items,
                );
                for batch in batches {
                    let count = batch.proposals.len() as u64;
                    keeper.take_batch(batch, &mut open, &mut verifier, log)?;
                    progress.advance(count);
                }
            }
            for (target, entry) in open.into_values().filter(|(_, entry)| entry.test.is_none()) {
                target.near_miss = generator.near_miss(target.id);
                // No proof stands against a test that fires the throw, by reflection or otherwise.
                let may_be_dead = options.generators.contains(&Generator::Solver)
                    && bench.firing(target.id, false).is_empty()
                    && !generator.search.has_fired(target.id);
                if let Some(proof) =
                    may_be_dead.then(|| why_unreachable(&bench.index, &bench.graph, target.id, &mut self.z3)).flatten()
                {
                    (entry.status, entry.reason) = (Status::Unreachable, Some(proof));
                }
            }
            drop((generator, verifier));
            tool.rest();
        }
        progress.finish();
        Ok(())
    }

    /// Runs `model` on the open throws. With `write`, a test is saved as soon as it is confirmed.
    pub fn ask_model(&mut self, model: &mut ModelAccess, write: bool, progress: &dyn Progress) -> Result<()> {
        let total: usize = self.modules.iter().map(SurveyedModule::open_throws).sum();
        progress.start("Asking the model", Some(total as u64), Unit::Items);
        let log = self.log.get_or_insert_with(|| AttemptLog::create(&self.root));
        for SurveyedModule { bench, tool, throws, drafts } in &mut self.modules {
            let Some((launch, open)) = open_throws(bench, throws) else { continue };
            let known = KnownTypes::new(&bench.index, tool.jdk_types()?);
            let verifier = Verifier::new(bench, launch, tool)?;
            let mut generator = ModelGenerator { bench, wishes: &self.wishes, known, verifier, model, log };
            let mut keeper = Keeper { bench, drafts, write, warnings: &mut self.warnings, progress };
            for (target, entry) in open.into_values() {
                generator.log.target(&entry.file, entry.line);
                let attempt = generator.attempt(target, keeper.drafts, &mut self.z3)?;
                entry.samples = Some(attempt.samples);
                match attempt.result {
                    Ok(test) => keeper.take_one(&test, entry),
                    Err(reason) => {
                        let earlier = entry.reason.take().map(|earlier| format!("{earlier}; of the model's, "));
                        (entry.status, entry.reason) = (Status::Missed, Some(earlier.unwrap_or_default() + &reason));
                        keeper.announce(entry);
                    }
                }
                progress.advance(1);
            }
            drop(generator);
            tool.rest();
        }
        progress.finish();
        let samples =
            self.modules.iter().flat_map(|module| &module.throws).filter_map(|(_, entry)| entry.samples).sum();
        self.model = Some(ModelRun { name: model.name.to_owned(), seed: model.options.seed, samples });
        Ok(())
    }

    /// Also saves the report in `.throwline/`.
    pub fn into_report(self) -> Report {
        let entries = self.modules.into_iter().flat_map(|module| module.throws).map(|(_, entry)| entry).collect();
        let mut report = Report {
            model: self.model,
            ..Report::new(entries, self.with_preconditions, self.warnings.partial, self.warnings.messages)
        };
        if let Err(error) = save_report(&self.root, &report) {
            report.warnings.push(format!("the report was not saved: {error}"));
        }
        report
    }
}

impl SurveyedModule {
    fn open_throws(&self) -> usize {
        self.throws.iter().filter(|throw| is_open(throw)).count()
    }
}

/// A later generator takes what an earlier one missed, if there is a way to it.
fn is_open((target, entry): &(Target, Entry)) -> bool {
    entry.status == Status::Uncovered || (entry.status == Status::Missed && target.has_entry)
}

/// `None` if there are none. A module without JUnit has none once they are marked as missed.
fn open_throws<'a>(bench: &'a Workbench, throws: &'a mut [(Target, Entry)]) -> Option<(&'a Launch, OpenThrows<'a>)> {
    let mut open: OpenThrows =
        throws.iter_mut().filter(|throw| is_open(throw)).map(|throw| (throw.0.id, throw)).collect();
    if bench.launch.is_none() {
        open.values_mut().for_each(|(_, entry)| (entry.status, entry.reason) = (Status::Missed, Some(no_junit(bench))));
    }
    bench.launch.as_ref().zip((!open.is_empty()).then_some(open))
}

fn no_junit(bench: &Workbench) -> String {
    format!("{} has no JUnit 4 or 5 to write tests with; add one as a test dependency", bench.module.name)
}

fn entry(bench: &Workbench, target: &Target) -> Entry {
    let index = &bench.index;
    let throw = index.throw(target.id);
    let method = index.method(throw.method);
    let firing = bench.firing(target.id, bench.options.from_scratch);
    let reason = bench.unmeasured(target.id).filter(|_| firing.is_empty()).cloned();
    Entry {
        file: relative(&bench.root, &index.owner(throw.method).file),
        line: throw.line,
        exception: throw.exception.clone(),
        check: throw.check().map(str::to_owned),
        method: method.signature.clone(),
        public: method.access == Access::Public,
        entry: index.method(target.route.trace.entry()).signature.clone(),
        guard: target.route.guard.to_string(),
        guard_exact: target.route.guard.is_exact(),
        status: match (&reason, firing.is_empty()) {
            (Some(_), _) => Status::Unmeasured,
            (None, true) => Status::Uncovered,
            (None, false) => Status::Covered,
        },
        generator: None,
        reason,
        test: None,
        covered_by: firing.into_iter().flatten().take(TESTS_LISTED).map(ToString::to_string).collect(),
        samples: None,
        explanation: None,
    }
}

fn explanation(
    bench: &Workbench,
    target: &Target,
    wishes: &Wishes,
    format: &dyn ChatFormat,
    options: &ModelOptions,
) -> Result<Explanation> {
    let (index, route) = (&bench.index, &target.route);
    let frame = |frame: &throwline_core::trace::Frame| TraceFrame {
        method: index.method(frame.method).signature.clone(),
        file: relative(&bench.root, &index.owner(frame.method).file),
        line: frame.line,
    };
    let mut explanation = Explanation {
        trace: route.trace.frames.iter().map(frame).collect(),
        trace_origin: route.trace.origin,
        relevant_tests: Vec::new(),
        destination: None,
        prompt: None,
        prompt_tokens: None,
    };
    if let Some(destination) = route.destination(bench, wishes).ok().filter(|_| target.has_entry) {
        let examples = bench.suite.relevant(index, &route.trace, &destination.source);
        let prompt = options.prompt(&context(bench, route, &destination, examples.first(), wishes), format)?;
        explanation.relevant_tests = (examples.iter().take(TESTS_LISTED))
            .map(|example| RelevantTest {
                file: relative(&bench.root, &example.source.path),
                class: example.method.class.clone(),
                name: example.method.name.clone(),
                line: example.method.line,
            })
            .collect();
        explanation.destination = Some(relative(&bench.root, &destination.source.path));
        explanation.prompt = Some(format.render(&prompt.chat)?);
        explanation.prompt_tokens = Some(prompt.tokens);
    }
    Ok(explanation)
}
