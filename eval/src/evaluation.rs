//! Measures one project in the chosen setting.

use crate::measuring::{self, Questions};
use crate::problem::Problem;
use crate::results::{Setting, Setup};
use crate::store::Store;
use globset::GlobSet;
use std::collections::HashSet;
use std::time::{Duration, Instant};
use throwline_core::Result;
use throwline_core::completer::Models;
use throwline_core::progress::Progress;
use throwline_generate::generators::model::{ModelAccess, ModelOptions};
use throwline_generate::options::GenerateOptions;
use throwline_generate::{ProjectSource, Request, Task};
use throwline_workspace::Selection;

pub struct Evaluation<'a> {
    pub setup: Setup,
    /// The same for every project.
    pub options: GenerateOptions,
    /// The classes that [`Setting::Tests`] scores.
    pub tests: GlobSet,
    pub models: &'a dyn Models,
    pub progress: &'a dyn Progress,
}

impl Evaluation<'_> {
    /// Adds to `store` each problem whose id is not `done`. `test_limit` is the project's own for an existing test.
    pub fn measure(
        &self,
        source: ProjectSource,
        selection: Selection,
        test_limit: Duration,
        done: &HashSet<String>,
        store: &mut Store,
    ) -> Result<()> {
        let Self { setup, options, tests, models, progress } = self;
        let task = if setup.setting == Setting::Sweep { Task::Generate } else { Task::Measure };
        let mut request = Request::new(task, selection, options.clone());
        request.options.tests.test_limit = test_limit;
        let run = throwline_generate::run(source, &request, *models, *progress)?;

        let mut since = Instant::now();
        let mut add = |mut problems: Vec<Problem>| {
            problems.retain(|problem| !done.contains(&problem.id));
            let spent = run.generating_time + since.elapsed();
            since = Instant::now();
            store.add(problems, spent)
        };
        match setup.setting {
            Setting::Tests => {
                let is_chosen = |class: &str| {
                    tests.is_match(class) || class.rsplit('.').next().is_some_and(|name| tests.is_match(name))
                };
                add(measuring::problems_covered_by(run.modules(), &is_chosen)?)?;
            }
            Setting::Sweep => add(measuring::generated_problems(run.modules()))?,
            Setting::Developer | Setting::Machine => {
                let ebts_per_throw = if setup.setting == Setting::Developer { Some(setup.per_throw) } else { None };
                let questions = Questions { ebts_per_throw, without: &setup.without, is_done: &|id| done.contains(id) };
                let options = &ModelOptions::new(options)?;
                models.with_model(*progress, &mut |_, format, completer| {
                    let model = &mut ModelAccess { format, completer, options };
                    measuring::ask_model(run.modules(), &questions, model, &mut |problem| add(vec![problem]), *progress)
                })?;
            }
        }
        for warning in run.warnings() {
            progress.note(&format!("warning: {warning}"));
        }
        Ok(())
    }
}
