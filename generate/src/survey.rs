//! The selected throws, measured: the common ground of `scan`, `explain`, `generate` and `sweep`.

use crate::context::context;
use crate::imports::KnownTypes;
use crate::model_generator::{ModelAccess, ModelGenerator, ModelOptions};
use crate::selection::Selection;
use crate::state::{AttemptLog, Drafts, save_report};
use crate::target::{Target, Wishes};
use crate::verifier::{Confirmed, Verifier};
use crate::workbench::Workbench;
use crate::workspace::{Options, Warnings, Workspace, relative};
use std::path::PathBuf;
use throwline_analysis::guard::Z3;
use throwline_analysis::traces::simple_name;
use throwline_core::completer::ChatFormat;
use throwline_core::index::Access;
use throwline_core::progress::{Progress, Unit};
use throwline_core::report::{
    Entry, Explanation, GeneratedTest, Generator, ModelRun, RelevantTest, Report, Status, TraceFrame,
};
use throwline_core::{Error, Result};
use throwline_jvm::Tool;

const TESTS_LISTED: usize = 5;

pub struct Survey {
    root: PathBuf,
    modules: Vec<SurveyedModule>,
    wishes: Wishes,
    warnings: Warnings,
    z3: Z3,
    model: Option<ModelRun>,
}

struct SurveyedModule {
    bench: Workbench,
    tool: Tool,
    throws: Vec<(Target, Entry)>,
}

impl Survey {
    /// Runs the existing tests of each module that has a selected throw, and finds each throw's trace and guard.
    pub fn take(
        workspace: Workspace,
        selection: &Selection,
        wishes: Wishes,
        options: Options,
        progress: &dyn Progress,
    ) -> Result<Self> {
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
            modules.push(SurveyedModule { bench, tool, throws });
        }
        progress.finish();
        Ok(Self { root, modules, wishes, warnings, z3, model: None })
    }

    /// Whether [`Self::generate`] has anything to do. It is an error if it has, but no module has JUnit.
    pub fn needs_generator(&self) -> Result<bool> {
        let waiting: Vec<_> = self.modules.iter().filter(|module| module.uncovered() > 0).collect();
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

    /// Tries each uncovered throw. With `write`, a test is saved as soon as it is confirmed.
    pub fn generate(&mut self, model: &mut ModelAccess, write: bool, progress: &dyn Progress) -> Result<()> {
        let total: usize = self.modules.iter().map(SurveyedModule::uncovered).sum();
        progress.start("Writing tests", Some(total as u64), Unit::Items);
        let mut log = AttemptLog::create(&self.root);
        for SurveyedModule { bench, tool, throws } in self.modules.iter_mut().filter(|module| module.uncovered() > 0) {
            let uncovered = throws.iter_mut().filter(|(_, entry)| entry.status == Status::Uncovered);
            let Some(launch) = &bench.launch else {
                for (_, entry) in uncovered {
                    (entry.status, entry.reason) = (Status::Missed, Some(no_junit(bench)));
                    progress.advance(1);
                }
                continue;
            };
            let known = KnownTypes::new(&bench.index, tool.jdk_types()?);
            let verifier = Verifier::new(bench, launch, tool)?;
            let mut generator = ModelGenerator { bench, wishes: &self.wishes, known, verifier, model, log: &mut log };
            let mut drafts = Drafts::default();
            for (target, entry) in uncovered {
                generator.log.target(&entry.file, entry.line);
                let attempt = generator.attempt(target.id, &drafts, &mut self.z3)?;
                entry.samples = Some(attempt.samples);
                match attempt.result {
                    Ok(test) => {
                        entry.test = Some(keep(bench, &test, &mut drafts, write, &mut self.warnings));
                        (entry.status, entry.generator) = (Status::Generated, Some(Generator::Model));
                    }
                    Err(reason) => (entry.status, entry.reason) = (Status::Missed, Some(reason)),
                }
                let word = if entry.test.is_some() { "generated" } else { "missed   " };
                progress.note(&format!("{word} {}:{} {}", entry.file, entry.line, simple_name(&entry.exception)));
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
        let mut report =
            Report { model: self.model, ..Report::new(entries, self.warnings.partial, self.warnings.messages) };
        if let Err(error) = save_report(&self.root, &report) {
            report.warnings.push(format!("the report was not saved: {error}"));
        }
        report
    }
}

impl SurveyedModule {
    fn uncovered(&self) -> usize {
        self.throws.iter().filter(|(_, entry)| entry.status == Status::Uncovered).count()
    }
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

/// Takes a confirmed test into its file, on disk too if `write`.
fn keep(
    bench: &Workbench,
    test: &Confirmed,
    drafts: &mut Drafts,
    write: bool,
    warnings: &mut Warnings,
) -> GeneratedTest {
    let candidate = test.candidate();
    let mut kept = GeneratedTest {
        file: relative(&bench.root, &candidate.path),
        class: candidate.class(),
        name: candidate.edited.name.clone(),
        source: candidate.edited.source.clone(),
        imports: candidate.imports.iter().map(ToString::to_string).collect(),
        written: false,
    };
    // `--from-scratch` ignores what an earlier run wrote as well, which must not be written again.
    let stem = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_owned();
    let earlier = (bench.firing(candidate.target, false).into_iter().flatten())
        .filter_map(|firing| bench.suite.declaration(firing))
        .find(|(source, method)| source.path == candidate.path && stem(&method.name) == stem(&kept.name));
    if let Some((_, method)) = earlier {
        return GeneratedTest {
            name: method.name.clone(),
            source: method.source.clone(),
            imports: Vec::new(),
            written: true,
            ..kept
        };
    }
    drafts.add(test);
    if write {
        match drafts.write(test, &bench.suite) {
            Ok(()) => kept.written = true,
            Err(error) => {
                warnings.add(format!("{} was left alone ({error}); add its new tests from this report", kept.file))
            }
        }
    }
    kept
}
