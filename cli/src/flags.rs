//! The flags that several commands share. Their names are a contract: add to them, never change them.

use clap::builder::RangedU64ValueParser;
use clap::{Args, ValueEnum, value_parser};
use std::path::{Path, PathBuf};
use throwline_core::report::GeneratorName;
use throwline_core::{Error, Result};
use throwline_generate::options::{
    CANDIDATE_TIMEOUT, ChosenOptions, JOBS, MUTANTS, NumberOption, Origin, PROMPT_TOKENS, REPAIRS, REPLY_TOKENS,
    SAMPLES, SEED, SERVER_REPLY_TOKENS, TEST_TIMEOUT,
};
use throwline_model::DeviceChoice;

const MAX_SHARDS: usize = 1000;

#[derive(Debug, Args)]
pub struct Output {
    /// Add the tests to their files
    #[arg(long)]
    pub write: bool,
    /// Save the tests as a patch for `git apply`
    #[arg(long, value_name = "FILE")]
    pub patch: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// The project's folder [default: found from the current folder]
    #[arg(long, global = true, value_name = "DIR")]
    pub project: Option<PathBuf>,
    /// How to print the report
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Ignore the existing exception tests: they count neither as coverage nor as examples
    #[arg(long, global = true)]
    pub from_scratch: bool,
    /// Also target calls of checks, such as Objects.requireNonNull; they are reported apart
    #[arg(long, global = true)]
    pub preconditions: bool,
    /// Take nothing from earlier runs: build, analyse and run every test again
    #[arg(long, global = true)]
    pub no_cache: bool,
    /// Show what throwline runs, and how long each stage takes
    #[arg(long, short, global = true)]
    pub verbose: bool,
    #[arg(help = with_default("The longest that one existing test may run", TEST_TIMEOUT))]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = number(TEST_TIMEOUT))]
    pub test_timeout: Option<u64>,
    /// How many cores to use [default: all]
    #[arg(long, short, global = true, value_name = "N", value_parser = number(JOBS))]
    pub jobs: Option<u64>,
    #[command(flatten)]
    pub prompting: Prompting,
    #[command(flatten)]
    pub generation: Generation,
    #[command(flatten)]
    pub server: Server,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Prompt options")]
pub struct Prompting {
    /// A Hugging Face id, a folder, a GGUF file, a server's URL or `exlong` [default: Qwen/Qwen2.5-Coder-1.5B-Instruct]
    #[arg(long, global = true, value_name = "ID|DIR|FILE|URL")]
    pub model: Option<String>,
    /// A LoRA adapter saved by peft: a folder, or a Hugging Face id with an optional @REVISION
    #[arg(long, global = true, value_name = "ID|DIR")]
    pub adapter: Option<String>,
    /// Past this many tokens a prompt loses its least useful parts
    #[arg(long, global = true, value_name = "N", default_value_t = PROMPT_TOKENS.default, value_parser = number(PROMPT_TOKENS))]
    pub prompt_tokens: u64,
    #[arg(help = format!("The longest reply [default: {}, or {SERVER_REPLY_TOKENS} from a server]", REPLY_TOKENS.default))]
    #[arg(long, global = true, value_name = "N", value_parser = number(REPLY_TOKENS))]
    pub reply_tokens: Option<u64>,
    /// A Jinja template to word the prompt with
    #[arg(long, global = true, value_name = "FILE")]
    pub prompt_template: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Generation options")]
pub struct Generation {
    /// What proposes tests, in order [default: solver,mutate,model]
    #[arg(long, global = true, value_enum, value_delimiter = ',', value_name = "LIST")]
    pub generators: Option<Vec<GeneratorArg>>,
    #[arg(help = with_default("How many programs `mutate` may run for each throw, on average", MUTANTS))]
    #[arg(long, global = true, value_name = "N", value_parser = number(MUTANTS))]
    pub mutants: Option<u64>,
    /// Where the model runs
    #[arg(long, global = true, value_enum, default_value_t = Device::Auto)]
    pub device: Device,
    /// The numbers that the model computes in
    #[arg(long, global = true, value_enum, default_value_t = Precision::Auto)]
    pub precision: Precision,
    #[arg(help = with_default("The most replies to draw for one throw", SAMPLES))]
    #[arg(long, global = true, value_name = "N", value_parser = number(SAMPLES))]
    pub samples: Option<u64>,
    #[arg(help = with_default("How often the model is told what went wrong, for up to eight more replies each time", REPAIRS))]
    #[arg(long, global = true, value_name = "N", value_parser = number(REPAIRS))]
    pub repairs: Option<u64>,
    #[arg(help = with_default("The same seed writes the same tests", SEED))]
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    #[arg(help = with_default("The longest that one candidate test may run", CANDIDATE_TIMEOUT))]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = number(CANDIDATE_TIMEOUT))]
    pub candidate_timeout: Option<u64>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Options for --model URL, whose key is read from THROWLINE_API_KEY")]
pub struct Server {
    /// The server's name for its model [default: the only one that it lists]
    #[arg(long, global = true, value_name = "NAME")]
    pub model_name: Option<String>,
    /// The most replies that the server writes at a time
    #[arg(long, global = true, value_name = "N", default_value_t = 8, value_parser = value_parser!(u16).range(1..=1024))]
    pub concurrency: u16,
    /// The longest wait for one answer
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 300, value_parser = value_parser!(u64).range(1..=86_400))]
    pub model_timeout: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Html,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum GeneratorArg {
    /// Solves the guard with z3 and builds the objects
    Solver,
    /// Changes the existing tests and the near misses
    Mutate,
    /// Asks a language model
    Model,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum Device {
    Auto,
    Cpu,
    Cuda,
    Metal,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum Precision {
    /// 16 bits on a GPU that has the memory, else q8
    Auto,
    /// 8 bits, or fewer if a GGUF file has fewer
    Q8,
    F16,
    Bf16,
    F32,
}

impl From<Precision> for throwline_model::Precision {
    fn from(precision: Precision) -> Self {
        match precision {
            Precision::Auto => Self::Auto,
            Precision::Q8 => Self::Q8,
            Precision::F16 => Self::F16,
            Precision::Bf16 => Self::Bf16,
            Precision::F32 => Self::F32,
        }
    }
}

impl From<Device> for DeviceChoice {
    fn from(device: Device) -> Self {
        match device {
            Device::Auto => Self::Auto,
            Device::Cpu => Self::Cpu,
            Device::Cuda => Self::Cuda,
            Device::Metal => Self::Metal,
        }
    }
}

impl From<GeneratorArg> for GeneratorName {
    fn from(name: GeneratorArg) -> Self {
        match name {
            GeneratorArg::Solver => Self::Solver,
            GeneratorArg::Mutate => Self::Mutate,
            GeneratorArg::Model => Self::Model,
        }
    }
}

pub fn shard(text: &str) -> std::result::Result<(usize, usize), String> {
    let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    numbers
        .filter(|(index, count)| (1..=*count).contains(index) && *count <= MAX_SHARDS)
        .ok_or_else(|| format!("give a part from 1 to the number of parts, which is at most {MAX_SHARDS}, such as 1/4"))
}

impl Common {
    /// Where the search for the project starts.
    pub fn start_folder(&self) -> &Path {
        self.project.as_deref().unwrap_or(Path::new("."))
    }

    /// Reads the prompt template, if one is named.
    pub fn chosen_options(&self) -> Result<ChosenOptions> {
        let Self { prompting, generation, .. } = self;
        let chosen = ChosenOptions {
            generators: generation.generators.as_ref().map(|names| names.iter().map(|name| (*name).into()).collect()),
            mutants: generation.mutants,
            samples: generation.samples,
            repairs: generation.repairs,
            seed: generation.seed,
            test_timeout: self.test_timeout,
            candidate_timeout: generation.candidate_timeout,
            jobs: self.jobs,
            prompt_tokens: Some(prompting.prompt_tokens),
            reply_tokens: prompting.reply_tokens,
            from_scratch: Some(self.from_scratch),
            // The flag can only turn it on.
            preconditions: if self.preconditions { Some(true) } else { None },
            template: prompting.prompt_template.as_deref().map(read_template).transpose()?,
            budget: None,
        };
        chosen.checked(Origin::CommandLine)
    }
}

fn read_template(file: &Path) -> Result<String> {
    std::fs::read_to_string(file).map_err(|cause| {
        Error::Input(format!("cannot read the prompt template {}: {cause}; name a UTF-8 text file", file.display()))
    })
}

fn number(option: NumberOption) -> RangedU64ValueParser {
    value_parser!(u64).range(option.range)
}

/// clap's own defaults would hide whether the flag was given, and so overrule the settings.
fn with_default(help: &str, option: NumberOption) -> String {
    format!("{help} [default: {}]", option.default)
}

/// For `--per-throw`.
pub fn tests_per_throw() -> RangedU64ValueParser {
    value_parser!(u64).range(1..=1000)
}

/// Refuses a file that could not be written, before the work rather than after it.
pub fn check_file(option: &str, file: &Path) -> Result<()> {
    if (file.exists() && !file.is_file()) || file.ancestors().skip(1).any(Path::is_file) {
        return Err(Error::Input(format!("{option} cannot write to {}; name a plain file", file.display())));
    }
    Ok(())
}
