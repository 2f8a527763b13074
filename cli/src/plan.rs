//! A command's options: those of the command line, else those of `throwline.toml`, else the defaults.

use crate::args::{Cli, Command, GeneratorName, OneThrow, Scope, ranges};
use crate::model::ModelChoice;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;
use throwline_core::report::Generator;
use throwline_core::{Error, Result};
use throwline_generate::Delivery;
use throwline_generate::Options;
use throwline_generate::Recipe;
use throwline_generate::Selection;
use throwline_generate::Wishes;
use throwline_host::git::Changes;
use throwline_project::Settings;
use throwline_project::settings::FILE;

#[derive(Debug)]
pub struct Plan {
    pub recipe: Recipe,
    pub model: ModelChoice,
    pub fail_under: Option<f64>,
    pub delivery: Delivery,
}

/// The command line's value has been checked already.
fn within<T: PartialOrd + std::fmt::Display>(
    name: &str,
    flag: Option<T>,
    setting: Option<T>,
    range: RangeInclusive<T>,
) -> Result<Option<T>> {
    match setting {
        Some(value) if !range.contains(&value) => {
            Err(Error::Input(format!("{FILE}: {name} is {value}; choose from {} to {}", range.start(), range.end())))
        }
        _ => Ok(flag.or(setting)),
    }
}

impl Plan {
    pub fn new(Cli { command, common }: &Cli, root: &Path, settings: &Settings) -> Result<Self> {
        let (prompting, generation) = (&common.prompting, &common.generation);
        let named =
            generation.generators.as_ref().map(|names| names.iter().copied().map(GeneratorName::into).collect());
        let generators: Vec<Generator> = named.or(settings.generators.clone()).unwrap_or(vec![
            Generator::Solver,
            Generator::Mutate,
            Generator::Model,
        ]);
        if generators.is_empty() {
            return Err(Error::Input(format!("{FILE}: generators is empty; choose from solver, mutate and model")));
        }
        let generates = matches!(command, Command::Generate { .. } | Command::Sweep { .. });
        let test_limit = within("test_timeout", common.test_timeout, settings.test_timeout, ranges::TEST_TIMEOUT)?;
        let candidate_limit = within(
            "candidate_timeout",
            generation.candidate_timeout,
            settings.candidate_timeout,
            ranges::CANDIDATE_TIMEOUT,
        )?;
        let (flag, is_gated) = match command {
            // A shard's share says nothing of the whole, so the setting waits for `merge`.
            Command::Scan { scope, gate } | Command::Sweep { scope, gate, .. } => {
                (gate.fail_under, scope.shard.is_none())
            }
            Command::Merge { gate, .. } => (gate.fail_under, true),
            _ => (None, false),
        };
        let read_template = |file: &PathBuf| {
            std::fs::read_to_string(file).map_err(|cause| {
                Error::Input(format!(
                    "cannot read the prompt template {}: {cause}; name a UTF-8 text file",
                    file.display()
                ))
            })
        };
        let model = ModelChoice::new(common, root, settings)?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let recipe = Recipe {
            options: Options {
                records_calls: generates && generators.iter().any(|generator| *generator != Generator::Model),
                from_scratch: common.from_scratch,
                preconditions: common.preconditions || settings.preconditions,
                test_limit: Duration::from_secs(test_limit.unwrap_or(300)),
                candidate_limit: Duration::from_secs(candidate_limit.unwrap_or(10)),
                jobs: within("jobs", common.jobs, settings.jobs, ranges::JOBS)?.map_or(cores, |jobs| jobs as usize),
            },
            generators,
            reply_tokens: prompting.reply_tokens.map_or(model.reply_tokens(), |tokens| tokens as usize),
            mutants: within("mutants", generation.mutants, settings.mutants, ranges::MUTANTS)?.unwrap_or(2000) as usize,
            seed: generation.seed.or(settings.seed).unwrap_or(0),
            samples: within("samples", generation.samples, settings.samples, ranges::SAMPLES)?.unwrap_or(24) as usize,
            repairs: within("repairs", generation.repairs, settings.repairs, ranges::REPAIRS)?.unwrap_or(1) as usize,
            prompt_tokens: prompting.prompt_tokens as usize,
            template: prompting.prompt_template.as_ref().map(read_template).transpose()?,
            budget: match command {
                Command::Sweep { budget, .. } => budget.or(settings.budget),
                Command::Serve { .. } => settings.budget,
                _ => None,
            },
        };
        let fail_under = within("fail_under", flag, settings.fail_under.filter(|_| is_gated), ranges::PERCENT)?;
        Ok(Self { recipe, model, fail_under, delivery: delivery(command)? })
    }
}

/// A patch that has nowhere to go is refused before the work, not after it.
fn delivery(command: &Command) -> Result<Delivery> {
    let (Command::Generate { output, .. } | Command::Sweep { output, .. } | Command::Merge { output, .. }) = command
    else {
        return Ok(Delivery::default());
    };
    output.patch.iter().try_for_each(|file| check_file("--patch", file))?;
    Ok(Delivery { write: output.write, patch: output.patch.clone(), skips_gates: false })
}

pub fn check_file(option: &str, file: &Path) -> Result<()> {
    if (file.exists() && !file.is_file()) || file.ancestors().skip(1).any(Path::is_file) {
        return Err(Error::Input(format!("{option} cannot write to {}; name a plain file", file.display())));
    }
    Ok(())
}

pub fn selection(root: &Path, scope: &Scope) -> Result<Selection> {
    let mut selection = Selection::under(root, &scope.paths)?;
    selection.changes = scope.since.as_ref().map(|reference| Changes::since(root, reference)).transpose()?;
    selection.shard = scope.shard;
    Ok(selection)
}

pub fn wishes(root: &Path, throw: &OneThrow) -> Result<Wishes> {
    let test_file = throw.test_file.as_deref().map(|file| test_file(root, file));
    let wishes = Wishes { via: throw.via.clone(), test_file, name: throw.name.clone() };
    wishes.check()?;
    Ok(wishes)
}

/// The file need not exist, so it is the reading that leaves fewer folders to create.
fn test_file(root: &Path, file: &Path) -> PathBuf {
    let resolve = |path: PathBuf| {
        path.ancestors().find_map(|ancestor| {
            let missing = path.strip_prefix(ancestor).ok()?;
            let whole: PathBuf = ancestor.canonicalize().ok()?.iter().chain(missing).collect();
            Some((!whole.starts_with(root), missing.iter().count(), whole))
        })
    };
    let readings = [Path::new(".").join(file), root.join(file)].into_iter().filter_map(resolve);
    readings
        .min_by_key(|(is_outside, missing, _)| (*is_outside, *missing))
        .map_or_else(|| root.join(file), |(.., whole)| whole)
}
