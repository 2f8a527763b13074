//! What proposes tests, and the one loop that gives each generator its turns.

pub mod model;
mod search;
mod turn;

use crate::options::GenerateOptions;
use crate::targets::Target;
use crate::work::{ModuleWork, RunState, is_open};
use model::{ModelAccess, ModelGenerator, ModelOptions};
use search::SearchGenerator;
use throwline_analysis::guard::Z3;
use throwline_core::Result;
use throwline_core::completer::Models;
use throwline_core::progress::{Progress, Unit};
use throwline_core::report::{GeneratorName, ModelRun, ReasonCode};
use turn::{Generator, Turn};

/// Which implementation of `Generator` stands behind a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum GeneratorKind {
    Search,
    Model,
}

impl GeneratorKind {
    pub fn of(name: GeneratorName) -> Self {
        match name {
            GeneratorName::Solver | GeneratorName::Mutate => Self::Search,
            GeneratorName::Model => Self::Model,
        }
    }
}

/// It is an error if there are throws to test, and none of their modules has a test framework.
pub(crate) fn check_for_a_framework(modules: &[ModuleWork]) -> Result<()> {
    let waiting: Vec<&ModuleWork> = modules.iter().filter(|module| !module.open_throws().is_empty()).collect();
    match waiting.first() {
        Some(first) if waiting.iter().all(|module| module.probed.launch.is_none()) => first.probed.launch().map(drop),
        _ => Ok(()),
    }
}

/// Runs the chosen generators in order, each on the throws that are still open. `model_run` is set if a model is asked.
pub(crate) fn generate(
    run: &mut RunState,
    modules: &mut [ModuleWork],
    options: &GenerateOptions,
    models: &dyn Models,
    model_run: &mut Option<ModelRun>,
    progress: &dyn Progress,
) -> Result<()> {
    // `solver` and `mutate` share one search when one follows the other.
    for names in options.generators.chunk_by(|a, b| GeneratorKind::of(*a) == GeneratorKind::of(*b)) {
        progress.checkpoint()?;
        if open_throws(modules) == 0 || run.is_out_of_time() {
            break;
        }
        let z3 = Z3::locate(progress)?;
        match GeneratorKind::of(names[0]) {
            GeneratorKind::Model => {
                let options = ModelOptions::new(options)?;
                models.with_model(progress, &mut |name, format, completer| {
                    progress.start("Asking the model", Some(open_throws(modules) as u64), Unit::Items);
                    let model = ModelAccess { format, completer, options: &options };
                    run_stage(&mut ModelGenerator { model, z3: &z3 }, run, modules, progress)?;
                    let entries = modules.iter().flat_map(|module| module.results.entries.values());
                    let samples = entries.filter_map(|entry| entry.samples).sum();
                    *model_run = Some(ModelRun { name: name.to_owned(), seed: options.seed, samples });
                    Ok(())
                })?;
            }
            GeneratorKind::Search => {
                let mut search = SearchGenerator { names, mutants: options.mutants, seed: options.seed, z3: &z3 };
                run_stage(&mut search, run, modules, progress)?;
            }
        }
    }
    Ok(())
}

fn open_throws(modules: &[ModuleWork]) -> usize {
    modules.iter().map(|module| module.open_throws().len()).sum()
}

/// Gives `generator` a turn for each group of throws, except what an interrupted run has done or the budget rules out.
fn run_stage(
    generator: &mut dyn Generator,
    run: &mut RunState,
    modules: &mut [ModuleWork],
    progress: &dyn Progress,
) -> Result<()> {
    let mut left = open_throws(modules);
    for module in modules {
        if let Err(problem) = module.probed.launch() {
            for id in module.open_throws() {
                module.results.miss(id, ReasonCode::NoFramework.because(problem.to_string()));
            }
            continue;
        }
        let ModuleWork { probed, jvms, results, groups } = module;
        // The open throws are taken before the replay, so that a resumed search has the same ones as the first.
        let mut open: Vec<Vec<&Target>> = Vec::new();
        for group in groups.iter() {
            open.push(group.targets.iter().filter(|target| is_open(target, results)).collect());
        }
        let tried = run.replay(probed, results, Some(run.stage))?;
        for (group, mut targets) in groups.iter().zip(open) {
            if run.deadline.is_some() {
                targets.sort_by_key(|target| target.difficulty());
            }
            let mut turn = Turn::new(probed, group.number, targets, &tried, results, run, progress);
            let due = turn.unfinished_targets().len();
            if due == 0 || turn.is_out_of_time() {
                continue;
            }
            turn.share_of_work = due as f64 / left.max(due) as f64;
            left = left.saturating_sub(due);
            let mut jvms = jvms.lock();
            generator.generate(&mut turn, &mut jvms)?;
            jvms.end_stage();
        }
    }
    run.stage += 1;
    progress.finish();
    Ok(())
}
