//! Runs each inline test alone: on a copy of its statement, with the project's classes loaded anew.

use crate::copies::{self, Method};
use crate::java_value::Spelling;
use crate::jvm::statements::{Pair, TestCopy, TestToCopy, Texts, copy_tests};
use crate::jvm::{Answer, Case, EXTENSION, Replayed, Replayer, Shown};
use crate::run_report::{Failure, RunReport, TestOutcome};
use crate::sources::{Files, Scope, texts};
use crate::stored;
use crate::syntax::{Arguments, InlineCheck, InlineFile, InlineTest, Malformed};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::time::Instant;
use throwline_analysis::syntax::qualified;
use throwline_core::Result;
use throwline_core::progress::{Progress, Unit};
use throwline_core::text::one_line;
use throwline_host::files::Scratch;
use throwline_host::parallel;
use throwline_host::secrets::redact;
use throwline_jvm::{Helper, Launch, Tool, World};
use throwline_workspace::{LoadOptions, TestOptions, built_project};

const MAX_SHOWN_CHARS: usize = 400;

pub fn run(
    root: &Path,
    paths: &[PathBuf],
    load: &LoadOptions,
    options: TestOptions,
    progress: &dyn Progress,
) -> Result<RunReport> {
    let scope = Scope::new(root, paths)?;
    scope.check_tests()?;
    let project = built_project(root, load, progress)?;
    scope.check(&project.modules)?;
    let (mut outcomes, mut warnings) = (Vec::new(), project.notes);
    for module in &project.modules {
        let files = scope.read(module, InlineFile::may_have_tests, &mut warnings)?;
        let folder = stored::folder(module);
        let tests = prepare(&scope, &files, &|name| stored::load(&folder.join(name)))?;
        if !tests.is_empty() {
            let helper = Helper::prepare(&module.jdk, Some(root), progress)?.extended(&EXTENSION, progress)?;
            let launch = Launch::without_tests(helper.clone(), module);
            outcomes.extend(execute(
                &scope,
                &tests,
                &texts(&files),
                &mut Tool::new(helper),
                &launch,
                options,
                progress,
            )?);
        }
    }
    Ok(RunReport::new(outcomes, warnings))
}

/// A test with the values from its files.
pub(crate) struct Prepared<'a> {
    pub path: &'a Path,
    pub test: InlineTest,
    file: &'a InlineFile,
    case: Case,
    request: TestToCopy,
}

type Load<'a> = dyn Fn(&str) -> std::result::Result<Value, String> + 'a;

pub(crate) fn prepare<'a>(scope: &Scope, files: &'a Files, load: &Load) -> Result<Vec<Prepared<'a>>> {
    let mut prepared = Vec::new();
    for (path, file) in files {
        for test in scope.tests(path, file)? {
            let mut case = Case::default();
            let mut pair = |Arguments { subject, value }: &Arguments| -> Result<Pair> {
                let Some(name) = stored::named_by(&file.source().text()[value.clone()]) else {
                    return Ok(Pair { subject: subject.clone(), value: Some(value.clone()), ..Pair::default() });
                };
                case.values.push(load(name).map_err(|why| {
                    let problem =
                        format!("cannot use {name}: {why}; restore the file, or delete the test and extract again");
                    scope.refuse(path, file, &Malformed { offset: value.start, problem })
                })?);
                Ok(Pair { subject: subject.clone(), stored: Some(case.values.len() - 1), ..Pair::default() })
            };
            let givens = test.givens.iter().map(&mut pair).collect::<Result<_>>()?;
            let check = |check: &InlineCheck| match check {
                InlineCheck::Equal(arguments) => pair(arguments),
                InlineCheck::Is(subject, truth) => {
                    Ok(Pair { subject: subject.clone(), code: Some(truth.to_string()), ..Pair::default() })
                }
            };
            let checks = test.checks.iter().map(check).collect::<Result<_>>()?;
            let InlineTest { statement, is_condition, .. } = test;
            let request =
                TestToCopy { file: path.to_string_lossy().into_owned(), statement, is_condition, givens, checks };
            prepared.push(Prepared { path, test, file, case, request });
        }
    }
    Ok(prepared)
}

/// One outcome for each test. `sources` are the tests' files, and any that the module's classes lack.
pub(crate) fn execute(
    scope: &Scope,
    tests: &[Prepared],
    sources: &Texts,
    tool: &mut Tool,
    launch: &Launch,
    options: TestOptions,
    progress: &dyn Progress,
) -> Result<Vec<TestOutcome>> {
    progress.start("Compiling the inline tests", None, Unit::Items);
    let (module, classes) = (&launch.module, Scratch::new()?);
    let made = copy_tests(tool, module, sources, &tests.iter().map(|test| &test.request).collect::<Vec<_>>())?;
    let mut pieces = Vec::new();
    for (number, (test, copy)) in tests.iter().zip(&made).enumerate() {
        if let TestCopy::Made { home, body, receiver } = copy {
            pieces.extend(Method::new(home, number, 0).pieces(
                number,
                test.path,
                body,
                receiver.as_deref().unwrap_or_default(),
            ));
        }
    }
    let refused = copies::compile(tool, module, sources, pieces, classes.path())?;

    progress.start("Running the inline tests", Some(tests.len() as u64), Unit::Items);
    let launch = Launch { classes: vec![classes.path().to_owned(), module.classes.clone()], ..launch.clone() };
    let replayers =
        (0..options.jobs.min(tests.len())).map(|_| Replayer::new(&launch, World::Home, options.candidate_limit));
    let run_one = |replayer: &mut Replayer, (number, (test, copy)): (usize, (&Prepared, &TestCopy))| {
        let started = Instant::now();
        let failure = match (copy, refused.get(&number)) {
            (TestCopy::Refused { problem }, _) => Some(test.broken(format!("the test cannot run: {problem}"))),
            (_, Some(error)) => Some(test.broken(format!("the test does not compile with its statement: {error}"))),
            (TestCopy::Made { home, .. }, None) => {
                replayer.reload();
                replayer.set_cases([&test.case]);
                match replayer.replay(Method::new(home, number, 0).replay(Answer::Details))? {
                    Ok(verdicts) => test.failure(verdicts.first().unwrap_or(&Replayed::Failed)),
                    Err(ending) => Some(test.broken(ending)),
                }
            }
        };
        progress.advance(1);
        Ok(TestOutcome {
            file: scope.name(test.path),
            line: test.line(test.test.span.start),
            statement_line: test.line(test.test.statement),
            class: qualified(&test.file.package(), &test.path.file_stem().unwrap_or_default().to_string_lossy()),
            name: test.test.name.clone(),
            seconds: started.elapsed().as_millis() as f64 / 1000.0,
            failure,
        })
    };
    parallel::map(replayers.collect::<Result<Vec<_>>>()?, tests.iter().zip(&made).enumerate().collect(), run_one)
}

impl Prepared<'_> {
    fn line(&self, offset: usize) -> u32 {
        self.file.line_and_column(offset).0
    }

    fn broken(&self, message: String) -> Failure {
        Failure { line: self.line(self.test.span.start), message: redact(&message).into_owned(), ..Failure::default() }
    }

    fn failure(&self, verdict: &Replayed) -> Option<Failure> {
        let (check, path, expected, actual) = match verdict {
            Replayed::Passed => return None,
            Replayed::Failed | Replayed::Gave(_) => return Some(self.broken("it failed".into())),
            Replayed::Attempted(what) => return Some(self.broken(format!("it {what}"))),
            Replayed::Threw(exception) => return Some(self.broken(format!("it threw {}", one_line(exception)))),
            Replayed::Differs { check, path, expected, actual } => (check, path, expected, actual),
        };
        let subject = &self.request.checks.get(*check)?.subject;
        let text = self.file.source().text();
        let is_hexadecimal = text[self.test.span.clone()].contains(", 0x");
        let spelling = Spelling { package: self.file.package(), imports: self.file.imports(), is_hexadecimal };
        let show = |shown: &Shown| {
            let java = spelling.expression(&shown.value).filter(|java| java.len() <= MAX_SHOWN_CHARS);
            redact(&java.unwrap_or_else(|| one_line(&shown.text))).into_owned()
        };
        let (expected, actual) = (show(expected), show(actual));
        Some(Failure {
            line: self.line(subject.start),
            message: format!("{}{path}: expected {expected} but was {actual}", one_line(&text[subject.clone()])),
            expected: Some(expected),
            actual: Some(actual),
        })
    }
}
