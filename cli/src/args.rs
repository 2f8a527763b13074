//! The command line. Its names are a contract: add to them, never change them.

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use std::path::PathBuf;
use throwline_generate::Location;
use throwline_model::DeviceChoice;

/// Writes the JUnit tests that make a `throw` fire, and lets the JVM verify each one.
#[derive(Debug, Parser)]
#[command(
    name = "throwline",
    version,
    after_help = "Exit status: 0 done; 1 `generate` found no test; 2 bad usage or input; 3 the project or its environment is broken."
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
        /// Only the throws in these files and folders
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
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
        /// Add the test to its file
        #[arg(long)]
        write: bool,
    },
    /// Write tests for all the throws that no test fires
    Sweep {
        /// Only the throws in these files and folders
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Add the tests to their files
        #[arg(long)]
        write: bool,
    },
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
    /// The longest that one existing test may run
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 300, value_parser = value_parser!(u64).range(1..=86_400))]
    pub test_timeout: u64,
    #[command(flatten)]
    pub prompting: Prompting,
    #[command(flatten)]
    pub generation: Generation,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Prompt options")]
pub struct Prompting {
    /// A Hugging Face id, a folder or a GGUF file [default: Qwen/Qwen2.5-Coder-1.5B-Instruct]
    #[arg(long, global = true, value_name = "ID|DIR|FILE")]
    pub model: Option<String>,
    /// Past this many tokens a prompt loses its least useful parts
    #[arg(long, global = true, value_name = "N", default_value_t = 768, value_parser = value_parser!(u32).range(1..))]
    pub prompt_tokens: u32,
    /// A Jinja template to word the prompt with
    #[arg(long, global = true, value_name = "FILE")]
    pub prompt_template: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Generation options")]
pub struct Generation {
    /// What proposes tests, in order
    #[arg(
        long,
        global = true,
        value_enum,
        value_delimiter = ',',
        value_name = "LIST",
        default_value = "solver,mutate,model"
    )]
    pub generators: Vec<GeneratorName>,
    /// How many programs `mutate` may run for each throw, on average
    #[arg(long, global = true, value_name = "N", default_value_t = 2000, value_parser = value_parser!(u32).range(1..=10_000_000))]
    pub mutants: u32,
    /// Where the model runs
    #[arg(long, global = true, value_enum, default_value_t = Device::Auto)]
    pub device: Device,
    /// The most replies to draw for one throw
    #[arg(long, global = true, value_name = "N", default_value_t = 24, value_parser = value_parser!(u16).range(1..=1000))]
    pub samples: u16,
    /// How often the model is told what went wrong, for up to eight more replies each time
    #[arg(long, global = true, value_name = "N", default_value_t = 1, value_parser = value_parser!(u8).range(0..=20))]
    pub repairs: u8,
    /// The same seed writes the same tests
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// The longest that one candidate test may run
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 10, value_parser = value_parser!(u64).range(1..=3600))]
    pub candidate_timeout: u64,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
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
