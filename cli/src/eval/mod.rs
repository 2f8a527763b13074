//! `throwline eval`: measures a model, a sweep or another tool's tests on projects.

mod args;

pub use args::EvalArgs;

use crate::args::Cli;
use crate::folders::{Folder, common_plan, folders};
use crate::model::ModelChoice;
use crate::plan::Plan;
use globset::{Glob, GlobSet};
use std::collections::HashSet;
use std::path::Path;
use std::time::Instant;
use throwline_core::completer::Models;
use throwline_core::exam::{Part, Problem};
use throwline_core::progress::Progress;
use throwline_core::report::Generator;
use throwline_core::{Error, Result};
use throwline_eval::{Comparison, Setting, Setup, Store};
use throwline_generate::{Exam, ModelAccess, Options, Recipe};
use throwline_host::content::{of_bytes, of_file};
use throwline_model::DeviceChoice;

const SAMPLES: usize = 8;
/// The paper's, for a reply that is a whole test.
const UNFRAMED_REPLY_TOKENS: usize = 512;

struct Evaluation<'a> {
    cli: &'a Cli,
    setup: Setup,
    recipe: Recipe,
    tests: GlobSet,
    models: &'a dyn Models,
    progress: &'a dyn Progress,
}

pub fn run(cli: &Cli, args: &EvalArgs, progress: &dyn Progress) -> Result<Comparison> {
    let Some(out) = args.out.as_ref().filter(|_| args.compare.is_empty()) else { return compare(args) };
    let (folders, Plan { recipe, model, .. }) = (folders(&args.folders)?, common_plan(cli)?);
    let (recipe, tests) = (adjusted(recipe, cli, args)?, classes(&args.tests)?);
    let (setup, models) = (setup(cli, args, &recipe, &model), model.provider(&cli.common));
    if setup.model.is_some() {
        recipe.model_options()?;
        DeviceChoice::from(cli.common.generation.device).check()?;
        models.check(progress)?;
        models.with_format(progress, &mut |_| Ok(()))?;
    }
    let mut store = Store::open(out, setup.clone())?;
    let evaluation = Evaluation { cli, setup, recipe, tests, models: &models, progress };
    let mut failures = Vec::new();
    for folder in &folders {
        let known = store.begin(&folder.name, folder.revision.as_deref())?;
        let done: HashSet<String> = known.problems.iter().map(|problem| problem.id.clone()).collect();
        let resumed = if done.is_empty() { String::new() } else { format!(", with {} problems done", done.len()) };
        progress.note(&format!("Project {}{resumed}", folder.name));
        if !known.finished {
            let error = evaluation.measure(folder, &done, &mut store).err();
            error.iter().for_each(|error| progress.note(&format!("Skipped {}: {error}", folder.name)));
            store.end(error.as_ref().map(Error::to_string))?;
            failures.extend(error);
        }
    }
    let scores = store.close()?;
    if failures.len() == folders.len() { Err(failures.swap_remove(0)) } else { Ok(scores) }
}

fn compare(args: &EvalArgs) -> Result<Comparison> {
    let runs = args.compare.iter().map(|path| Ok((path.clone(), throwline_eval::read(path)?)));
    let comparison = Comparison::of(&runs.collect::<Result<Vec<_>>>()?)?;
    args.out.iter().try_for_each(|folder| comparison.save(folder))?;
    Ok(comparison)
}

fn adjusted(mut recipe: Recipe, cli: &Cli, args: &EvalArgs) -> Result<Recipe> {
    let (setting, without) = (args.setting(), args.without());
    if setting == Setting::Sweep && !without.is_empty() {
        return Err(Error::Input("--without is for a model's prompt; choose --setting machine or developer".into()));
    } else if setting == Setting::Machine && without.contains(&Part::Name) {
        return Err(Error::Input("only the developer setting gives the test's name; add --setting developer".into()));
    }
    if setting.draws_samples() && cli.common.generation.samples.is_none() {
        recipe.samples = SAMPLES;
    }
    if without.contains(&Part::Frame) && cli.common.prompting.reply_tokens.is_none() {
        recipe.reply_tokens = recipe.reply_tokens.max(UNFRAMED_REPLY_TOKENS);
    }
    recipe.options.from_scratch = true;
    recipe.options.records_calls = setting == Setting::Sweep && recipe.generators != [Generator::Model];
    Ok(recipe)
}

fn classes(patterns: &[String]) -> Result<GlobSet> {
    let globs = patterns.iter().map(|pattern| Glob::new(pattern)).collect::<std::result::Result<Vec<_>, _>>();
    globs
        .and_then(GlobSet::new)
        .map_err(|cause| Error::Input(format!("--tests: {cause}; give a class's name, such as '*_ESTest'")))
}

fn setup(cli: &Cli, args: &EvalArgs, recipe: &Recipe, choice: &ModelChoice) -> Setup {
    let setting = args.setting();
    let generators = if setting == Setting::Sweep { recipe.generators.clone() } else { Vec::new() };
    let (model, adapter) = match choice.clone() {
        _ if !setting.draws_samples() && !generators.contains(&Generator::Model) => (None, None),
        ModelChoice::Local { model, adapter } => (model.or(Some("the default model".into())), adapter),
        // Not the URL, which may hold a secret.
        ModelChoice::Server { name, .. } => (Some(name.unwrap_or("a server's model".into())), None),
    };
    let weights = adapter.as_ref().map(|folder| Path::new(folder).join("adapter_model.safetensors"));
    Setup {
        setting,
        model,
        adapter,
        adapter_weights: weights.filter(|file| file.is_file()).map(|file| of_file(&file)),
        precision: format!("{:?}", cli.common.generation.precision).to_lowercase(),
        samples: recipe.samples,
        seed: recipe.seed,
        prompt_tokens: recipe.prompt_tokens,
        reply_tokens: recipe.reply_tokens,
        template: recipe.template.as_ref().map(|text| of_bytes(text.as_bytes())),
        without: args.without(),
        per_throw: args.per_throw as usize,
        preconditions: recipe.options.preconditions,
        candidate_timeout: recipe.options.candidate_limit.as_secs(),
        generators,
        mutants: recipe.mutants,
        repairs: recipe.repairs,
        tests: args.tests.clone(),
    }
}

impl Evaluation<'_> {
    fn measure(&self, folder: &Folder, done: &HashSet<String>, store: &mut Store) -> Result<()> {
        let Self { cli, setup, recipe, tests, models, progress } = self;
        // A project's own settings say how to build and test it, but every project gets the same recipe.
        let adjust = |plan: &mut Plan| {
            let test_limit = plan.recipe.options.test_limit;
            plan.recipe.options = Options { test_limit, ..recipe.options };
        };
        let (mut survey, _) = folder.survey(cli, &adjust, *progress)?;
        let mut since = Instant::now();
        let mut add = |mut problems: Vec<Problem>| {
            problems.retain(|problem| !done.contains(&problem.id));
            store.add(problems, std::mem::replace(&mut since, Instant::now()).elapsed())
        };
        match setup.setting {
            Setting::Tests => {
                let is_chosen = |class: &str| {
                    tests.is_match(class) || class.rsplit('.').next().is_some_and(|name| tests.is_match(name))
                };
                add(survey.problems_covered_by(&is_chosen)?)?;
            }
            Setting::Sweep => {
                survey.generate(recipe, *models, *progress)?;
                add(survey.generated_problems())?;
            }
            Setting::Developer | Setting::Machine => {
                let ebts_per_throw = (setup.setting == Setting::Developer).then_some(setup.per_throw);
                let exam = Exam { ebts_per_throw, without: &setup.without, is_done: &|id| done.contains(id) };
                let options = &recipe.model_options()?;
                models.with_model(*progress, &mut |name, format, completer| {
                    let model = &mut ModelAccess { name, format, completer, options };
                    survey.examine(&exam, model, &mut |problem| add(vec![problem]), *progress)
                })?;
            }
        }
        survey.into_unsaved_report().warnings.iter().for_each(|warning| progress.note(&format!("warning: {warning}")));
        Ok(())
    }
}
