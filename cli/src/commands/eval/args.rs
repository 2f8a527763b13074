//! The options of `throwline eval`.

use crate::flags::tests_per_throw;
use clap::{Args, ValueEnum};
use std::path::PathBuf;
use throwline_eval::{Part, Setting};

#[derive(Debug, Args)]
pub struct EvalArgs {
    /// The projects
    #[arg(value_name = "DIR", required_unless_present = "compare")]
    pub folders: Vec<PathBuf>,
    /// The folder for the results. The same command resumes there
    #[arg(long, value_name = "DIR", required_unless_present = "compare")]
    pub out: Option<PathBuf>,
    /// What to measure
    #[arg(long, value_enum, default_value_t = SettingName::Machine)]
    pub setting: SettingName,
    /// Leave these parts out of the prompt
    #[arg(long, value_enum, value_delimiter = ',', value_name = "LIST")]
    pub without: Vec<PartName>,
    /// In the developer setting, the most tests of one throw
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = tests_per_throw())]
    pub per_throw: u64,
    /// Score the project's test classes of such a name instead, such as '*_ESTest'
    #[arg(long, value_name = "GLOB", conflicts_with_all = ["setting", "without"])]
    pub tests: Vec<String>,
    /// Show the results in these folders side by side, each against the first
    #[arg(long, value_name = "DIR", num_args = 1.., conflicts_with_all = ["folders", "setting", "without", "tests"])]
    pub compare: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum SettingName {
    /// The model rewrites each existing exception test, given its method, throw, file and name
    Developer,
    /// The model writes a test for each throw; --samples defaults to 8
    Machine,
    /// All that `sweep --from-scratch` does
    Sweep,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum PartName {
    Trace,
    Guard,
    NonEbts,
    Name,
    /// The model writes the annotation, head and assertion too
    Frame,
    /// The list of the call's receiver and arguments
    Inputs,
}

impl EvalArgs {
    pub fn setting(&self) -> Setting {
        match self.setting {
            _ if !self.tests.is_empty() => Setting::Tests,
            SettingName::Developer => Setting::Developer,
            SettingName::Machine => Setting::Machine,
            SettingName::Sweep => Setting::Sweep,
        }
    }

    pub fn without(&self) -> Vec<Part> {
        let parts = self.without.iter().map(|name| match name {
            PartName::Trace => Part::Trace,
            PartName::Guard => Part::Guard,
            PartName::NonEbts => Part::NonEbts,
            PartName::Name => Part::Name,
            PartName::Frame => Part::Frame,
            PartName::Inputs => Part::Inputs,
        });
        parts.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}
