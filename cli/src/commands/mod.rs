//! The commands. Their names are a contract: add to them, never change them.

mod companions;
mod dataset;
mod doctor;
mod eval;
mod finetune;
mod folders;
mod reports;
mod serve;

use crate::flags::{Common, Format};
use crate::output::{print, print_as};
use crate::{model, render};
use clap::{CommandFactory, Parser, Subcommand, value_parser};
use doctor::Diagnosis;
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};
use throwline_host::files::clean_up_and_exit;
use throwline_server::Stop;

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
    #[command(flatten)]
    Report(reports::ReportCommand),
    /// Make training examples of the exception tests of projects
    Dataset(dataset::DatasetArgs),
    /// Measure a model, a sweep or another tool's tests by the paper's metrics
    Eval(eval::EvalArgs),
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
    Finetune(finetune::Finetune),
    /// Extract, run and strip inline tests, each of which checks one statement
    #[command(subcommand)]
    Inline(companions::inline::Inline),
    /// Catch the behaviour that upgrading a library changes, from what the tests pass to it and get back
    #[command(subcommand)]
    Snapshot(companions::snapshot::Snapshot),
    /// Generate small Java programs, and test refactoring engines and throwline's own analysis with them
    #[command(subcommand)]
    Astgen(companions::astgen::Astgen),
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

impl Cli {
    /// Gives the exit status.
    pub fn run(self, stop: &Stop, progress: &dyn Progress) -> Result<u8> {
        let Self { command, common } = self;
        let format = common.format;
        let has_more_formats = matches!(
            command,
            Command::Report(_) | Command::Snapshot(_) | Command::Lsp { .. } | Command::Completions { .. }
        );
        if matches!(format, Format::Sarif | Format::Html) && !has_more_formats {
            return Err(Error::Input("this command has no such format; choose text or json".into()));
        }
        match command {
            Command::Report(command) => reports::run(&command, &common, progress),
            Command::Dataset(args) => print_as(format, &dataset::run(&common, &args, progress)?),
            Command::Eval(args) => print_as(format, &eval::run(&common, &args, progress)?),
            // The servers' threads may still have JVMs.
            Command::Serve { port, host, allow_host } => {
                serve::serve(common, (host, port).into(), allow_host, stop).map(|()| clean_up_and_exit(0))
            }
            Command::Lsp { .. } => serve::lsp(common).map(|()| clean_up_and_exit(0)),
            Command::Finetune(finetune) => print(finetune.run(&common, progress)?.as_bytes()).map(|()| 0),
            Command::Inline(inline) => inline.run(&common, progress),
            Command::Snapshot(snapshot) => snapshot.run(&common, progress),
            Command::Astgen(astgen) => astgen.run(&common, progress),
            Command::Doctor => {
                let diagnosis = Diagnosis::take(&common, progress);
                progress.finish();
                let text = if format == Format::Json { render::json(&diagnosis)? } else { diagnosis.text() };
                print(text.as_bytes()).map(|()| diagnosis.exit_code)
            }
            Command::Bench { layers } => {
                print_as(format, &throwline_model::bench::run(model::hardware(&common), layers.into(), progress)?)
            }
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "throwline", &mut script);
                print(&script).map(|()| 0)
            }
        }
    }
}
