//! `throwline astgen`.

use crate::flags::{Common, shard};
use crate::output::print_as;
use clap::{Args, Subcommand, value_parser};
use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;
use throwline_astgen::generators::Generator;
use throwline_astgen::space::Walk;
use throwline_astgen::{
    Campaign, EngineName, Kind, Listing, Refactoring, Selection, apply, check_analysis, export, generators,
};
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};

#[derive(Debug, Subcommand)]
pub enum Astgen {
    /// List the generators
    List,
    /// Write a folder for each distinct program that compiles; with --seed, in a shuffled order
    Generate {
        #[arg(value_name = "NAME", value_parser = generators::named)]
        generator: &'static Generator,
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        /// At most so many [default: all]
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
        limit: Option<u32>,
        #[command(flatten)]
        part: Part,
    },
    /// Have Eclipse and OpenRewrite refactor a sample of programs, and judge them; exits with 1 if one fails
    Test {
        /// [default: all]
        #[arg(value_name = "NAME", value_parser = generators::named)]
        names: Vec<&'static Generator>,
        /// Where the smallest program of each group of failures goes
        #[arg(long, value_name = "DIR", default_value = "astgen-failures")]
        out: PathBuf,
        /// At most so many programs of each generator
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u32).range(1..))]
        limit: u32,
        /// Only these, such as rename-field,pull-up
        #[arg(long, value_name = "LIST", value_delimiter = ',')]
        refactoring: Vec<Kind>,
        /// Give each program only one of its generator's refactorings, each in turn
        #[arg(long)]
        rotate: bool,
        #[command(flatten)]
        engines: Engines,
        #[command(flatten)]
        part: Part,
    },
    /// Show and judge one refactoring of the program in a folder, which is not changed; exits with 1 if it fails
    Apply {
        #[arg(value_name = "DIR")]
        program: PathBuf,
        /// Such as: rename-field A.f g
        #[arg(value_name = "REFACTORING", required = true)]
        words: Vec<String>,
        #[command(flatten)]
        engines: Engines,
    },
    /// Compare throwline's guards, solutions and proofs with runs of exception-flow programs; exits with 1 if a guard or a proof is wrong
    CheckAnalysis {
        /// So many programs
        #[arg(long, value_name = "N", default_value_t = 500, value_parser = value_parser!(u32).range(1..))]
        limit: u32,
        #[command(flatten)]
        part: Part,
    },
}

#[derive(Debug, Args)]
pub struct Part {
    /// Only part I of N, such as 1/4
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
}

#[derive(Debug, Args)]
pub struct Engines {
    /// eclipse, openrewrite or both
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "eclipse,openrewrite")]
    engine: Vec<EngineName>,
    /// An engine that takes longer for one refactoring has hung, and is restarted
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = value_parser!(u64).range(1..=3600))]
    engine_timeout: u64,
}

impl Part {
    fn selection(&self, limit: Option<u32>, seed: Option<u64>) -> Selection {
        let (number, shards) = self.shard.unwrap_or((1, 1));
        Selection { walk: Walk { seed, shard: number - 1, shards }, limit: limit.map(|limit| limit as usize) }
    }
}

impl Astgen {
    /// Gives the exit status.
    pub fn run(&self, common: &Common, progress: &dyn Progress) -> Result<u8> {
        let seed = Some(common.generation.seed.unwrap_or_default());
        match self {
            Self::List => show(common, progress, &Listing::of_all(), false),
            Self::Generate { generator, out, limit, part } => show(
                common,
                progress,
                &export(generator, part.selection(*limit, common.generation.seed), out, progress)?,
                false,
            ),
            Self::Test { names, out, limit, refactoring, rotate, engines, part } => {
                let is_named = |any: &&Generator| names.is_empty() || names.iter().any(|own| own.name == any.name);
                let campaign = Campaign {
                    generators: generators::ALL.into_iter().filter(is_named).collect(),
                    selection: part.selection(Some(*limit), seed),
                    engines: &engines.engine,
                    kinds: refactoring,
                    rotates: *rotate,
                    limit: Duration::from_secs(engines.engine_timeout),
                    out,
                };
                let findings = campaign.run(progress)?;
                show(common, progress, &findings, !findings.groups.is_empty())
            }
            Self::Apply { program, words, engines } => {
                let refactoring: Refactoring = words.join(" ").parse().map_err(Error::Input)?;
                let applied = apply(
                    program,
                    &refactoring,
                    &engines.engine,
                    Duration::from_secs(engines.engine_timeout),
                    progress,
                )?;
                show(common, progress, &applied, applied.engines.iter().any(|answer| answer.failure.is_some()))
            }
            Self::CheckAnalysis { limit, part } => {
                let check = check_analysis(part.selection(Some(*limit), seed), progress)?;
                show(common, progress, &check, !check.is_clean())
            }
        }
    }
}

fn show(
    common: &Common,
    progress: &dyn Progress,
    outcome: &(impl serde::Serialize + Display),
    has_failed: bool,
) -> Result<u8> {
    progress.finish();
    print_as(common.format, outcome).map(|_| u8::from(has_failed))
}
