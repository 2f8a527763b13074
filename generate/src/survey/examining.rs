//! A project as the problems of an evaluation.

use super::{Survey, SurveyedModule};
use crate::cases::{Case, CaseFinder, Ebt};
use crate::context::expected_exception;
use crate::examiner::{Exam, Examiner, Question};
use crate::imports::KnownTypes;
use crate::model_generator::ModelAccess;
use crate::target::{Route, Target, Wishes};
use std::collections::HashMap;
use throwline_analysis::guard::Z3;
use throwline_analysis::syntax::expected_exceptions;
use throwline_analysis::traces::simple_name;
use throwline_core::baseline::Observation;
use throwline_core::exam::Problem;
use throwline_core::progress::{Progress, Unit};
use throwline_core::report::Entry;
use throwline_core::{Error, Result};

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

impl Survey {
    /// Asks the model each problem that is not done. The survey must be from scratch, so that no prompt
    /// has anything from an EBT.
    pub fn examine(&mut self, exam: &Exam, model: &mut ModelAccess, sink: Sink, progress: &dyn Progress) -> Result<()> {
        let (z3, mut ids, usual) = (Z3::locate(progress)?, Ids::default(), Wishes::default());
        for module in &self.modules {
            let SurveyedModule { bench, kit, ledger, .. } = module;
            let Some(launch) = &bench.launch else {
                let obstacle = exam.ebts_per_throw.is_none().then(|| super::no_framework(bench));
                let problems = module
                    .targets()
                    .map(|(_, entry)| Problem { obstacle: obstacle.clone(), ..ids.problem(entry, None) });
                problems
                    .filter(|problem| obstacle.is_some() && !(exam.is_done)(&problem.id))
                    .try_for_each(&mut *sink)?;
                continue;
            };
            let mut kit = kit.borrow_mut();
            let known = &KnownTypes::new(&bench.index, kit.tool.jdk_types()?);
            let mut finder =
                CaseFinder::new(kit.verifier(bench, launch)?, z3.fresh(), exam.ebts_per_throw.unwrap_or(0));
            let ebts = if exam.ebts_per_throw.is_some() { Ebt::all_of(bench) } else { Vec::new() };
            let cases = finder.all_cases(&ebts, progress)?;
            let targets: Vec<_> = module.targets().filter(|_| exam.ebts_per_throw.is_none()).collect();
            let mut examiner = Examiner { verifier: &mut finder.verifier, model, known, without: exam.without };
            progress.start("Asking the model", Some((cases.len() + targets.len()) as u64), Unit::Items);
            for Case { route, destination, statements, name, test, .. } in &cases {
                progress.advance(1);
                let Some(entry) = ledger.entries.get(&route.trace.target) else { continue };
                let problem = ids.problem(entry, test.as_ref().map(ToString::to_string));
                // The developer names the method to call, but the way from there to the throw is ours to find.
                let wishes =
                    Wishes { via: Some(bench.index.method(route.trace.entry()).signature.clone()), ..usual.clone() };
                if (exam.is_done)(&problem.id) {
                    continue;
                }
                let answered = match Route::best(bench, route.trace.target, &wishes, 1, &mut z3.fresh()).first() {
                    Some(route) => {
                        examiner.ask(&Question { route, destination, reference: Some((name, statements)) }, problem)?
                    }
                    None => None,
                };
                answered.into_iter().try_for_each(&mut *sink)?;
            }
            for (Target { route, has_entry, .. }, entry) in targets {
                progress.advance(1);
                let problem = ids.problem(entry, None);
                if (exam.is_done)(&problem.id) {
                    continue;
                }
                let blocked = |obstacle: String, problem| Some(Problem { obstacle: Some(obstacle), ..problem });
                let answered = match &route.destination(bench, &usual) {
                    _ if !has_entry => blocked("no method that a test can call leads to it".into(), problem),
                    Ok(destination) => examiner.ask(&Question { route, destination, reference: None }, problem)?,
                    Err(error) => blocked(error.to_string(), problem),
                };
                answered.into_iter().try_for_each(&mut *sink)?;
            }
            kit.rest();
        }
        progress.finish();
        Ok(())
    }

    /// Each throw, with the generator that wrote its test.
    pub fn generated_problems(&self) -> Vec<Problem> {
        let mut ids = Ids::default();
        let problem = |(_, entry): (_, &Entry)| Problem {
            covered_by: entry.generator.filter(|_| entry.test.is_some()).map(|generator| generator.name().to_owned()),
            obstacle: entry.reason.clone(),
            ..ids.problem(entry, None)
        };
        self.modules.iter().flat_map(SurveyedModule::targets).map(problem).collect()
    }

    /// Each throw, with a passing EBT of the `chosen` classes that fires it and expects its exception.
    pub fn problems_covered_by(&self, chosen: &dyn Fn(&str) -> bool) -> Result<Vec<Problem>> {
        let is_chosen = |seen: &&Observation| seen.test.as_ref().is_some_and(|test| chosen(&test.class));
        let (mut ids, mut problems, mut has_run) = (Ids::default(), Vec::new(), false);
        for module in &self.modules {
            let (index, suite) = (&module.bench.index, &module.bench.suite);
            let runs: Vec<&Observation> = suite.baseline.observations.iter().filter(is_chosen).collect();
            has_run |= !runs.is_empty();
            for (target, entry) in module.targets() {
                let covering =
                    runs.iter().filter(|seen| !seen.failed && seen.fired.contains(&target.id) && suite.is_ebt(seen));
                let test = covering.filter_map(|seen| seen.test.as_ref()).find(|test| {
                    let expected = suite
                        .declaration(test)
                        .map(|(_, method)| expected_exceptions(&method.source))
                        .unwrap_or_default();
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
}

impl SurveyedModule {
    fn targets(&self) -> impl Iterator<Item = (&Target, &Entry)> {
        self.groups.iter().flatten().filter_map(|target| Some((target, self.ledger.entries.get(&target.id)?)))
    }
}
