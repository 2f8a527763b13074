//! The command line. Its names are a contract: add to them, never change them.

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use std::path::PathBuf;
use std::time::Duration;
use throwline_core::report::Generator;
use throwline_generate::Location;
use throwline_model::DeviceChoice;
use throwline_project::settings::parse_budget;

/// What the options, and the settings of the same names, may be.
pub mod ranges {
    use std::ops::RangeInclusive;

    pub const TEST_TIMEOUT: RangeInclusive<u64> = 1..=86_400;
    pub const CANDIDATE_TIMEOUT: RangeInclusive<u64> = 1..=3600;
    pub const JOBS: RangeInclusive<u64> = 1..=1024;
    pub const MUTANTS: RangeInclusive<u64> = 1..=10_000_000;
    pub const SAMPLES: RangeInclusive<u64> = 1..=1000;
    pub const REPAIRS: RangeInclusive<u64> = 0..=20;
    pub const PER_THROW: RangeInclusive<u64> = 1..=1000;
    pub const PERCENT: RangeInclusive<f64> = 0.0..=100.0;
}

const MAX_SHARDS: usize = 1000;

/// Writes the JUnit tests that make a `throw` fire, and lets the JVM verify each one.
#[derive(Debug, Parser)]
#[command(
    name = "throwline",
    version,
    after_help = "Exit status: 0 done; 1 `generate` found no test, ThrowCov is below --fail-under, an inline test failed, `snapshot` found a change, or `astgen` a fault; 2 bad usage or input; 3 the project or its environment is broken."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List every throw, and whether the existing tests fire it
    Scan {
        #[command(flatten)]
        scope: Scope,
        #[command(flatten)]
        gate: Gate,
    },
    /// Show a throw's guard, trace, relevant tests and exact prompt; loads no weights
    Explain {
        #[command(flatten)]
        throw: OneThrow,
    },
    /// Write a test for one throw
    Generate {
        #[command(flatten)]
        throw: OneThrow,
        #[command(flatten)]
        output: Output,
    },
    /// Write tests for all the throws that no test fires
    Sweep {
        #[command(flatten)]
        scope: Scope,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        gate: Gate,
        /// Begin no more work after this time, such as 10m; the likeliest throws go first
        #[arg(long, value_name = "TIME", value_parser = parse_budget)]
        budget: Option<Duration>,
    },
    /// Join the JSON reports of all shards into the result of one run
    Merge {
        #[arg(value_name = "REPORT", required = true)]
        reports: Vec<PathBuf>,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        gate: Gate,
    },
    /// Make training examples of the exception tests of projects
    Dataset(crate::dataset::DatasetArgs),
    /// Measure a model, a sweep or another tool's tests by the paper's metrics
    Eval(crate::eval::EvalArgs),
    /// Keep the project and the model warm behind an HTTP API; its token is THROWLINE_TOKEN, else printed
    Serve {
        /// 0 takes any free port
        #[arg(long, value_name = "N", default_value_t = 7433)]
        port: u16,
        /// The address to listen on. Whoever reaches it with the token can run code
        #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
        host: std::net::IpAddr,
        /// A host name under which clients reach the server, besides localhost
        #[arg(long, value_name = "NAME")]
        allow_host: Vec<String>,
    },
    /// Be an editor's language server, on standard input and output
    Lsp {
        /// Some editors pass it.
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Train a LoRA adapter for --model on a data set
    Finetune(crate::finetune::Finetune),
    /// Extract, run and strip inline tests, each of which checks one statement
    #[command(subcommand)]
    Inline(crate::inline::Inline),
    /// Catch the behaviour that upgrading a library changes, from what the tests pass to it and get back
    #[command(subcommand)]
    Snapshot(crate::snapshot::Snapshot),
    /// Generate small Java programs, and test refactoring engines and throwline's own analysis with them
    #[command(subcommand)]
    Astgen(crate::astgen::Astgen),
    /// Say what was found (JDK, build, z3, device, sandbox) and what to do about the rest
    Doctor,
    /// Check the device's arithmetic, and measure a seeded model of Code Llama 7B's shape; downloads nothing
    Bench {
        /// Fewer layers need less memory
        #[arg(long, value_name = "N", default_value_t = 32, value_parser = value_parser!(u8).range(1..=80))]
        layers: u8,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Args)]
pub struct Scope {
    /// Only the throws in these files and folders
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Only the throws in methods that changed since the work branched off this commit or branch
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
    /// Only part I of N, such as 1/4; `merge` joins their JSON reports
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<(usize, usize)>,
}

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
pub struct Gate {
    /// Exit with status 1 if ThrowCov is lower
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub fail_under: Option<f64>,
}

#[derive(Debug, Args)]
pub struct OneThrow {
    /// The throw, such as src/main/java/com/acme/Parser.java:42
    #[arg(value_name = "FILE:LINE", value_parser = location)]
    pub location: Location,
    /// The method that the test calls: parse, Parser.parse or 'Parser.parse(String, int)'
    #[arg(long, value_name = "METHOD")]
    pub via: Option<String>,
    /// The test file; it is created if need be
    #[arg(long, value_name = "FILE")]
    pub test_file: Option<PathBuf>,
    /// The test method's name
    #[arg(long)]
    pub name: Option<String>,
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
    /// The longest that one existing test may run [default: 300]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = value_parser!(u64).range(ranges::TEST_TIMEOUT))]
    pub test_timeout: Option<u64>,
    /// How many cores to use [default: all]
    #[arg(long, short, global = true, value_name = "N", value_parser = value_parser!(u64).range(ranges::JOBS))]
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
    #[arg(long, global = true, value_name = "N", default_value_t = 768, value_parser = value_parser!(u32).range(1..))]
    pub prompt_tokens: u32,
    /// The longest reply [default: 160, or 1024 from a server]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub reply_tokens: Option<u32>,
    /// A Jinja template to word the prompt with
    #[arg(long, global = true, value_name = "FILE")]
    pub prompt_template: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Generation options")]
pub struct Generation {
    /// What proposes tests, in order [default: solver,mutate,model]
    #[arg(long, global = true, value_enum, value_delimiter = ',', value_name = "LIST")]
    pub generators: Option<Vec<GeneratorName>>,
    /// How many programs `mutate` may run for each throw, on average [default: 2000]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u64).range(ranges::MUTANTS))]
    pub mutants: Option<u64>,
    /// Where the model runs
    #[arg(long, global = true, value_enum, default_value_t = Device::Auto)]
    pub device: Device,
    /// The numbers that the model computes in
    #[arg(long, global = true, value_enum, default_value_t = Precision::Auto)]
    pub precision: Precision,
    /// The most replies to draw for one throw [default: 24]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u64).range(ranges::SAMPLES))]
    pub samples: Option<u64>,
    /// How often the model is told what went wrong, for up to eight more replies each time [default: 1]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u64).range(ranges::REPAIRS))]
    pub repairs: Option<u64>,
    /// The same seed writes the same tests [default: 0]
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    /// The longest that one candidate test may run [default: 10]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = value_parser!(u64).range(ranges::CANDIDATE_TIMEOUT))]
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
pub enum GeneratorName {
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

impl From<GeneratorName> for Generator {
    fn from(name: GeneratorName) -> Self {
        match name {
            GeneratorName::Solver => Self::Solver,
            GeneratorName::Mutate => Self::Mutate,
            GeneratorName::Model => Self::Model,
        }
    }
}

pub fn shard(text: &str) -> Result<(usize, usize), String> {
    let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    numbers
        .filter(|(index, count)| (1..=*count).contains(index) && *count <= MAX_SHARDS)
        .ok_or_else(|| format!("give a part from 1 to the number of parts, which is at most {MAX_SHARDS}, such as 1/4"))
}

fn percent(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches('%').parse().ok().filter(|number| ranges::PERCENT.contains(number));
    number.ok_or_else(|| "give a number from 0 to 100, such as 80".to_owned())
}

/// A column after the line, as compilers and editors print it, is ignored.
fn location(text: &str) -> Result<Location, String> {
    fn split(text: &str) -> Option<(&str, u32)> {
        let (file, line) = text.rsplit_once(':')?;
        Some((file, line.parse().ok()?))
    }
    match split(text).map(|(file, last)| split(file).unwrap_or((file, last))) {
        Some((file, line @ 1..)) if !file.is_empty() => Ok(Location { file: file.into(), line }),
        _ => Err("give a file and a line from 1 up, such as src/main/java/com/acme/Parser.java:42".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_and_percentages_have_bounds() {
        assert_eq!((shard("2/2"), percent("80.5%")), (Ok((2, 2)), Ok(80.5)));
        assert!(["0/2", "3/2", "1/0", "1", "1/1001"].into_iter().all(|text| shard(text).is_err()));
        assert!(["-1", "101", "NaN", ""].into_iter().all(|text| percent(text).is_err()));
    }

    #[test]
    fn a_location_is_a_file_and_a_line() {
        for (text, file) in
            [("a/B.java:42", "a/B.java"), ("a/B.java:42:7", "a/B.java"), ("C:\\a\\B.java:42", "C:\\a\\B.java")]
        {
            let parsed = location(text).unwrap();
            assert_eq!((parsed.file, parsed.line), (file.into(), 42));
        }
        for text in ["B.java", "B.java:", "B.java:0", "B.java:-1", ":3", "B.java:99999999999"] {
            assert!(location(text).is_err(), "{text}");
        }
    }
}
