//! A measured project as the problems of an evaluation.

mod evaluator;

pub use evaluator::Questions;

use crate::problem::Problem;
use evaluator::{Evaluator, Question};
use std::collections::HashMap;
use throwline_analysis::guard::Z3;
use throwline_analysis::syntax::expected_exceptions;
use throwline_analysis::traces::simple_name;
use throwline_core::baseline::Observation;
use throwline_core::progress::{Progress, Unit};
use throwline_core::report::{Entry, Miss};
use throwline_core::{Error, Result};
use throwline_generate::cases::{Case, CaseFinder, Ebt};
use throwline_generate::generators::model::{KnownTypes, ModelAccess, expected_exception};
use throwline_generate::{ModuleWork, Routes, Target, TestConstraints};

type Sink<'a> = &'a mut dyn FnMut(Problem) -> Result<()>;

/// Tells apart the throws of one line, and the cases of one test.
#[derive(Default)]
struct Ids(HashMap<String, usize>);

impl Ids {
    fn problem(&mut self, entry: &Entry, test: Option<String>) -> Problem {
        let place = format!("{}:{}", entry.file, entry.line);
        let name = test.map_or(place.clone(), |test| format!("{place} {test}"));
        let count = *self.0.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        let id = if count == 1 { name } else { format!("{name} ({count})") };
        Problem { id, file: entry.file.clone(), line: entry.line, public: entry.public, ..Problem::default() }
    }
}

/// Asks the model each problem that is not done. The modules must be measured from scratch, so that no prompt has
/// anything from an EBT.
pub fn ask_model(
    modules: &[ModuleWork],
    questions: &Questions,
    model: &mut ModelAccess,
    sink: Sink,
    progress: &dyn Progress,
) -> Result<()> {
    let z3 = Z3::locate(progress)?;
    let mut asking = Asking { questions, ids: Ids::default(), sink, progress };
    for module in modules {
        let probed = &module.probed;
        if let Err(problem) = probed.launch() {
            asking.without_framework(module, &problem.to_string())?;
            continue;
        }
        let mut jvms = module.jvms.lock();
        let known = &KnownTypes::new(&probed.index, jvms.tool.jdk_types()?);
        let mut finder = CaseFinder::new(jvms.verifier(probed)?, z3.fresh(), questions.ebts_per_throw.unwrap_or(0));
        let ebts = if questions.ebts_per_throw.is_some() { Ebt::all_of(probed) } else { Vec::new() };
        let cases = finder.all_cases(&ebts, progress)?;
        let mut evaluator = Evaluator { verifier: &mut finder.verifier, model, known, without: questions.without };
        if questions.ebts_per_throw.is_some() {
            asking.each_case(module, &cases, &mut evaluator, &z3)?;
        } else {
            asking.each_throw(module, &mut evaluator)?;
        }
        jvms.end_stage();
    }
    progress.finish();
    Ok(())
}

struct Asking<'a> {
    questions: &'a Questions<'a>,
    ids: Ids,
    sink: Sink<'a>,
    progress: &'a dyn Progress,
}

impl Asking<'_> {
    fn without_framework(&mut self, module: &ModuleWork, obstacle: &str) -> Result<()> {
        for (_, entry) in module.targets() {
            let problem = self.ids.problem(entry, None);
            if self.questions.ebts_per_throw.is_none() && !(self.questions.is_done)(&problem.id) {
                (self.sink)(Problem { obstacle: Some(obstacle.to_owned()), ..problem })?;
            }
        }
        Ok(())
    }

    /// The developer-oriented setting.
    fn each_case(&mut self, module: &ModuleWork, cases: &[Case], evaluator: &mut Evaluator, z3: &Z3) -> Result<()> {
        let probed = &module.probed;
        self.progress.start("Asking the model", Some(cases.len() as u64), Unit::Items);
        for Case { route, destination, statements, name, test, .. } in cases {
            self.progress.advance(1);
            let Some(entry) = module.results.entries.get(&route.trace.target) else { continue };
            let problem = self.ids.problem(entry, test.as_ref().map(ToString::to_string));
            if (self.questions.is_done)(&problem.id) {
                continue;
            }
            // The developer names the method to call, but the way from there to the throw is ours to find.
            let via = Some(probed.index.method(route.trace.entry()).signature.clone());
            let routes = Routes::to(route.trace.target).best(
                probed,
                &TestConstraints { via, ..TestConstraints::default() },
                1,
                &mut z3.fresh(),
            );
            if let Some(route) = routes.first()
                && let question = (Question { route, destination, reference: Some((name, statements)) })
                && let Some(answered) = evaluator.ask(&question, problem)?
            {
                (self.sink)(answered)?;
            }
        }
        Ok(())
    }

    /// The machine-oriented setting.
    fn each_throw(&mut self, module: &ModuleWork, evaluator: &mut Evaluator) -> Result<()> {
        self.progress.start("Asking the model", Some(module.targets().count() as u64), Unit::Items);
        for (Target { route, has_entry, .. }, entry) in module.targets() {
            self.progress.advance(1);
            let problem = self.ids.problem(entry, None);
            if (self.questions.is_done)(&problem.id) {
                continue;
            }
            let answered = match &route.destination(&module.probed, &TestConstraints::default()) {
                _ if !has_entry => Some(Problem { obstacle: Some(Miss::no_entry().reason), ..problem }),
                Ok(destination) => evaluator.ask(&Question { route, destination, reference: None }, problem)?,
                Err(error) => Some(Problem { obstacle: Some(error.to_string()), ..problem }),
            };
            if let Some(answered) = answered {
                (self.sink)(answered)?;
            }
        }
        Ok(())
    }
}

/// Each throw, with the generator that wrote its test.
pub fn generated_problems(modules: &[ModuleWork]) -> Vec<Problem> {
    let mut ids = Ids::default();
    let problem = |(_, entry): (_, &Entry)| Problem {
        covered_by: entry.test.as_ref().and(entry.generator).map(|generator| generator.name().to_owned()),
        obstacle: entry.reason.clone(),
        ..ids.problem(entry, None)
    };
    modules.iter().flat_map(ModuleWork::targets).map(problem).collect()
}

/// Each throw, with a passing EBT of the `chosen` classes that fires it and expects its exception.
pub fn problems_covered_by(modules: &[ModuleWork], chosen: &dyn Fn(&str) -> bool) -> Result<Vec<Problem>> {
    let is_chosen = |seen: &&Observation| seen.test.as_ref().is_some_and(|test| chosen(&test.class));
    let (mut ids, mut problems, mut has_run) = (Ids::default(), Vec::new(), false);
    for module in modules {
        let (index, suite) = (&module.probed.index, &module.probed.suite);
        let runs: Vec<&Observation> = module.probed.baseline.own.observations.iter().filter(is_chosen).collect();
        has_run |= !runs.is_empty();
        for (target, entry) in module.targets() {
            let covering =
                runs.iter().filter(|seen| !seen.failed && seen.fired.contains(&target.id) && suite.is_ebt(seen));
            let test = covering.filter_map(|seen| seen.test.as_ref()).find(|test| {
                let expected =
                    suite.declaration(test).map(|(_, method)| expected_exceptions(&method.source)).unwrap_or_default();
                expected.iter().any(|name| simple_name(name) == simple_name(expected_exception(index, target.id)))
            });
            problems.push(Problem { covered_by: test.map(ToString::to_string), ..ids.problem(entry, None) });
        }
    }
    if !has_run {
        return Err(Error::Input(
                "the build ran no test class that --tests matches; put the classes among the project's tests, under names that it runs".into(),
            ));
    }
    Ok(problems)
}
