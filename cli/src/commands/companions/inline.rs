//! `throwline inline`.

use crate::flags::{Common, Format, Output, check_file};
use crate::output::{print, print_as, warn_all};
use crate::project::ProjectOptions;
use crate::render;

use clap::{Subcommand, value_parser};
use std::io::Write;
use std::path::PathBuf;
use throwline_core::Result;
use throwline_core::progress::Progress;
use throwline_host::files::write_atomically;
use throwline_inline::ExtractOptions;

#[derive(Debug, Subcommand)]
pub enum Inline {
    /// Make inline tests of what regex, string, bit and stream statements do in the project's tests
    Extract {
        /// Only the statements in these files and folders
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        output: Output,
        /// How many generated inputs to mutate for each method with targets; 0 records the project's tests alone
        #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u32).range(0..=1_000_000))]
        inputs: u32,
        /// Also time the plain test run, and run the unit tests on up to N mutants of each module
        #[arg(long, value_name = "N")]
        compare: Option<usize>,
    },
    /// Run each inline test alone against its statement; exits with 1 if any fails
    Run {
        /// Only the tests in these files and folders
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Also write the results as JUnit XML
        #[arg(long, value_name = "FILE")]
        junit_xml: Option<PathBuf>,
    },
    /// Remove the inline tests from the sources, and the files that they needed
    Strip {
        /// Only the tests in these files and folders
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// It always writes, but `extract` makes this a habit.
        #[arg(long, hide = true)]
        write: bool,
    },
}

impl Inline {
    /// Gives the exit status.
    pub fn run(&self, common: &Common, progress: &dyn Progress) -> Result<u8> {
        let project = ProjectOptions::find(common)?;
        let (general, format) = (project.resolved(), common.format);
        let ProjectOptions { root, load, .. } = project;
        match self {
            Self::Extract { paths, output, inputs, compare } => {
                if let Some(file) = &output.patch {
                    check_file("--patch", file)?;
                }
                let (programs, write) = (*inputs as usize, output.write);
                let options = ExtractOptions {
                    options: general.tests,
                    programs,
                    seed: general.seed,
                    compared_mutants: *compare,
                    write,
                };
                let extraction = throwline_inline::extract(&root, paths, &load, &options, progress)?;
                progress.finish();
                warn_all(&extraction.warnings);
                if let Some(file) = &output.patch {
                    write_atomically(file, &extraction.patch())?;
                }
                if write || output.patch.is_some() || format == Format::Json {
                    return print_as(format, &extraction);
                }
                print(&extraction.patch())?;
                let _ = write!(std::io::stderr(), "{}", render::printable(&extraction.to_string()));
                Ok(0)
            }
            Self::Run { paths, junit_xml } => {
                if let Some(file) = junit_xml {
                    check_file("--junit-xml", file)?;
                }
                let outcome = throwline_inline::run(&root, paths, &load, general.tests, progress)?;
                progress.finish();
                warn_all(&outcome.warnings);
                print_as(format, &outcome)?;
                if let Some(file) = junit_xml {
                    write_atomically(file, outcome.junit_xml()?.as_bytes())?;
                }
                Ok(u8::from(outcome.summary.failed > 0))
            }
            Self::Strip { paths, .. } => print_as(format, &throwline_inline::strip(&root, paths)?),
        }
    }
}
