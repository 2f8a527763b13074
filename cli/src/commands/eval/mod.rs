//! `throwline eval`: measures a model, a sweep or another tool's tests on projects.

mod args;

pub use args::EvalArgs;

use super::folders::folders;
use crate::flags::Common;
use crate::model::ModelChoice;
use crate::project::ProjectOptions;
use globset::{Glob, GlobSet};
use std::collections::HashSet;
use std::path::Path;
use throwline_core::completer::Models;
use throwline_core::progress::Progress;
use throwline_core::report::GeneratorName;
use throwline_core::{Error, Result};
use throwline_eval::{Comparison, Evaluation, Part, Setting, Setup, Store};
use throwline_generate::ProjectSource;
use throwline_generate::generators::model::ModelOptions;
use throwline_generate::options::GenerateOptions;
use throwline_host::content::{of_bytes, of_file};
use throwline_model::DeviceChoice;

const SAMPLES: usize = 8;
/// The paper's, for a reply that is a whole test.
const UNFRAMED_REPLY_TOKENS: usize = 512;

pub fn run(common: &Common, args: &EvalArgs, progress: &dyn Progress) -> Result<Comparison> {
    let (Some(out), []) = (&args.out, args.compare.as_slice()) else { return compare(args) };
    // A project's own settings say how to build and test it, but every project gets the same options otherwise.
    let (folders, general) = (folders(&args.folders)?, ProjectOptions::without_settings(common)?);
    let (options, tests) = (adjusted(general.resolved(), common, args)?, classes(&args.tests)?);
    let (setup, models) = (setup(common, args, &options, &general.model), general.model.provider(common));
    if setup.model.is_some() {
        ModelOptions::new(&options)?;
        DeviceChoice::from(common.generation.device).check()?;
        models.check(progress)?;
        models.with_format(progress, &mut |_| Ok(()))?;
    }
    let mut store = Store::open(out, setup.clone())?;
    let evaluation = Evaluation { setup, options, tests, models: &models, progress };
    let mut failures = Vec::new();
    for folder in &folders {
        let known = store.begin(&folder.name, folder.revision.as_deref())?;
        let done: HashSet<String> = known.problems.iter().map(|problem| problem.id.clone()).collect();
        let resumed = if done.is_empty() { String::new() } else { format!(", with {} problems done", done.len()) };
        progress.note(&format!("Project {}{resumed}", folder.name));
        if !known.finished {
            let measured = folder.project(common).and_then(|(project, mut selection)| {
                let source = ProjectSource::Disk { root: &project.root, load: &project.load, resumable: None };
                selection.without_raising_calls = true;
                evaluation.measure(source, selection, project.resolved().tests.test_limit, &done, &mut store)
            });
            let error = measured.err();
            if let Some(error) = &error {
                progress.note(&format!("Skipped {}: {error}", folder.name));
            }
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
    if let Some(folder) = &args.out {
        comparison.save(folder)?;
    }
    Ok(comparison)
}

fn adjusted(mut options: GenerateOptions, common: &Common, args: &EvalArgs) -> Result<GenerateOptions> {
    let (setting, without) = (args.setting(), args.without());
    if setting == Setting::Sweep && !without.is_empty() {
        return Err(Error::Input("--without is for a model's prompt; choose --setting machine or developer".into()));
    } else if setting == Setting::Machine && without.contains(&Part::Name) {
        return Err(Error::Input("only the developer setting gives the test's name; add --setting developer".into()));
    }
    if setting.draws_samples() && common.generation.samples.is_none() {
        options.samples = SAMPLES;
    }
    if without.contains(&Part::Frame) && common.prompting.reply_tokens.is_none() {
        options.reply_tokens = options.reply_tokens.max(UNFRAMED_REPLY_TOKENS);
    }
    options.tests.from_scratch = true;
    Ok(options)
}

fn classes(patterns: &[String]) -> Result<GlobSet> {
    let globs = patterns.iter().map(|pattern| Glob::new(pattern)).collect::<std::result::Result<Vec<_>, _>>();
    globs
        .and_then(GlobSet::new)
        .map_err(|cause| Error::Input(format!("--tests: {cause}; give a class's name, such as '*_ESTest'")))
}

fn setup(common: &Common, args: &EvalArgs, options: &GenerateOptions, choice: &ModelChoice) -> Setup {
    let setting = args.setting();
    let generators = if setting == Setting::Sweep { options.generators.clone() } else { Vec::new() };
    let (model, adapter) = match choice.clone() {
        _ if !setting.draws_samples() && !generators.contains(&GeneratorName::Model) => (None, None),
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
        precision: format!("{:?}", common.generation.precision).to_lowercase(),
        samples: options.samples,
        seed: options.seed,
        prompt_tokens: options.prompt_tokens,
        reply_tokens: options.reply_tokens,
        template: options.template.as_ref().map(|text| of_bytes(text.as_bytes())),
        without: args.without(),
        per_throw: args.per_throw as usize,
        preconditions: options.tests.preconditions,
        candidate_timeout: options.tests.candidate_limit.as_secs(),
        generators,
        mutants: options.mutants,
        repairs: options.repairs,
        tests: args.tests.clone(),
    }
}
