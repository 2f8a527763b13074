//! The `throwline` command: arguments in, progress on stderr, the report on stdout.

mod args;
mod progress;
mod render;

use args::{Cli, Command, Common, Format, Generation, GeneratorName, OneThrow, Prompting};
use clap::Parser;
use progress::Terminal;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;
use throwline_core::progress::Progress;
use throwline_core::report::{Generator, Report, Summary};
use throwline_core::{Error, Result};
use throwline_generate::{ModelAccess, ModelOptions, Options, SearchOptions, Selection, Survey, Wishes, Workspace};
use throwline_model::{DeviceChoice, LocalModel, ModelSource};
use throwline_prompts::Template;

const INTERRUPTED: i32 = 130;
/// Method bodies are trees, and reading and walking them recurses.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    let cli = Cli::parse();
    // Without the handler an interrupt still ends the JVMs, which watch their sockets.
    let _ = ctrlc::set_handler(|| throwline_host::files::clean_up_and_exit(INTERRUPTED));
    let work = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        let progress = Terminal::new();
        let result = run(&cli, &progress);
        progress.finish();
        result.and_then(|report| print(&cli, &report))
    });
    let failed = |what: String| Err(Error::Environment(what));
    let result = match work.map(std::thread::JoinHandle::join) {
        Ok(Ok(result)) => result,
        Ok(Err(_)) => failed("throwline has a fault of its own; please report the message above".into()),
        Err(cause) => failed(format!("cannot start a thread: {cause}")),
    };
    result.unwrap_or_else(|error| {
        let _ = writeln!(std::io::stderr(), "error: {error}");
        ExitCode::from(error.exit_code())
    })
}

fn run(cli: &Cli, progress: &dyn Progress) -> Result<Report> {
    let common = &cli.common;
    let root = Workspace::find_root(common.project.as_deref().unwrap_or(Path::new(".")))?;
    let survey = |selection: Selection, wishes: Wishes| {
        Survey::take(Workspace::open(&root, progress)?, &selection, wishes, options(cli), progress)
    };
    let survey_one = |throw: &OneThrow| survey(Selection::at(&root, &throw.location)?, wishes(&root, throw)?);
    let survey = match &cli.command {
        Command::Scan { paths } => survey(Selection::under(&root, paths)?, Wishes::default())?,
        Command::Explain { throw } => {
            let options = model_options(&common.prompting, &common.generation)?;
            let mut survey = survey_one(throw)?;
            let source = ModelSource::locate(common.prompting.model.as_deref(), progress)?;
            survey.explain(source.chat_format(), &options)?;
            survey
        }
        Command::Generate { throw, write } => generate(common, *write, progress, || survey_one(throw))?,
        Command::Sweep { paths, write } => {
            generate(common, *write, progress, || survey(Selection::under(&root, paths)?, Wishes::default()))?
        }
    };
    Ok(survey.into_report())
}

/// The flags are checked first, and the model is loaded last and only if a throw needs it.
fn generate(
    common: &Common,
    write: bool,
    progress: &dyn Progress,
    survey: impl FnOnce() -> Result<Survey>,
) -> Result<Survey> {
    let options = model_options(&common.prompting, &common.generation)?;
    let device = DeviceChoice::from(common.generation.device);
    device.check()?;
    let mut survey = survey()?;
    let Generation { generators, mutants, seed, .. } = &common.generation;
    // `solver` and `mutate` share one search when one follows the other.
    for stage in generators.chunk_by(|a, b| (*a == GeneratorName::Model) == (*b == GeneratorName::Model)) {
        if !survey.has_open_throws()? {
            break;
        } else if stage[0] == GeneratorName::Model {
            let source = ModelSource::locate(common.prompting.model.as_deref(), progress)?;
            let completer = &mut LocalModel::load(&source, device, progress)?;
            let mut model =
                ModelAccess { name: source.name(), format: source.chat_format(), completer, options: &options };
            survey.ask_model(&mut model, write, progress)?;
        } else {
            let generators = stage
                .iter()
                .map(|name| if *name == GeneratorName::Solver { Generator::Solver } else { Generator::Mutate });
            survey.search(
                &SearchOptions { generators: generators.collect(), mutants: *mutants as usize, seed: *seed },
                write,
                progress,
            )?;
        }
    }
    Ok(survey)
}

fn options(Cli { command, common }: &Cli) -> Options {
    let generates = matches!(command, Command::Generate { .. } | Command::Sweep { .. });
    Options {
        records_calls: generates && common.generation.generators.iter().any(|name| *name != GeneratorName::Model),
        from_scratch: common.from_scratch,
        preconditions: common.preconditions,
        test_limit: Duration::from_secs(common.test_timeout),
        candidate_limit: Duration::from_secs(common.generation.candidate_timeout),
    }
}

fn model_options(prompting: &Prompting, generation: &Generation) -> Result<ModelOptions> {
    let template = match &prompting.prompt_template {
        Some(file) => Template::new(std::fs::read_to_string(file).map_err(|cause| {
            Error::Input(format!("cannot read the prompt template {}: {cause}; name a UTF-8 text file", file.display()))
        })?)?,
        None => Template::built_in()?,
    };
    let (samples, prompt_tokens) = (generation.samples.into(), prompting.prompt_tokens as usize);
    Ok(ModelOptions { samples, repairs: generation.repairs.into(), seed: generation.seed, prompt_tokens, template })
}

fn wishes(root: &Path, throw: &OneThrow) -> Result<Wishes> {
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

fn print(cli: &Cli, report: &Report) -> Result<ExitCode> {
    for warning in &report.warnings {
        let _ = writeln!(std::io::stderr(), "warning: {}", render::printable(warning));
    }
    let text = match cli.common.format {
        Format::Json => {
            serde_json::to_string_pretty(report).map_err(|cause| Error::Environment(cause.to_string()))? + "\n"
        }
        Format::Text => render::text(report, &cli.command),
    };
    // A reader that has seen enough, such as `head`, is no failure.
    if let Err(cause) = std::io::stdout().write_all(text.as_bytes())
        && cause.kind() != std::io::ErrorKind::BrokenPipe
    {
        return Err(Error::Environment(format!("cannot write the report to standard output: {cause}")));
    }
    let found_none = matches!(cli.command, Command::Generate { .. }) && {
        let all = Summary::of(report.entries());
        all.fired() < all.total
    };
    Ok(ExitCode::from(u8::from(found_none)))
}
