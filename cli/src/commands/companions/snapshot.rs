//! `throwline snapshot`.

use crate::flags::{Common, Format, check_file};
use crate::output::{print, print_as, warn_all};
use crate::project::ProjectOptions;
use crate::render;

use clap::{Args, Subcommand, value_parser};
use std::path::{Path, PathBuf};
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};
use throwline_host::git::repository_prefix;
use throwline_project::find_root;
use throwline_snapshot::{Job, Library, Report, accept, diff_files};

#[derive(Debug, Subcommand)]
pub enum Snapshot {
    /// Report what a library's new version does differently for this project's tests; exits with 1 if anything
    Upgrade {
        #[arg(value_name = "GROUP:ARTIFACT:VERSION")]
        library: Library,
        /// How often to record the current version, to learn what varies by itself
        #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u8).range(2..=100))]
        runs: u8,
        /// Also compare what its static methods and constructors throw for null, empty, zero and false arguments
        #[arg(long)]
        edge_cases: bool,
        #[command(flatten)]
        comparing: Comparing,
    },
    /// Store the tests' interactions with a library: its current version, unless another is named
    Record {
        #[arg(value_name = "GROUP:ARTIFACT[:VERSION]")]
        library: Library,
        /// Where to store them [default: snapshots/ARTIFACT-VERSION.jsonl in the project]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// How often to record, to learn what varies by itself
        #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u8).range(2..=100))]
        runs: u8,
        /// A build of the library to use in place of a version
        #[arg(long, value_name = "FILE")]
        jar: Option<PathBuf>,
        /// Also run the tests without probes, and compare the time and the results
        #[arg(long)]
        check: bool,
        /// Also record what its static methods and constructors throw for null, empty, zero and false arguments
        #[arg(long)]
        edge_cases: bool,
    },
    /// Compare two stored snapshots, or one with the project as it is now; exits with 1 if they differ
    Diff {
        old: PathBuf,
        #[arg(conflicts_with_all = ["jar", "confirm"])]
        new: Option<PathBuf>,
        #[command(flatten)]
        comparing: Comparing,
    },
    /// Mark changes of the last report as reviewed, in throwline-accepted.json
    Accept {
        #[arg(value_name = "ID", required_unless_present = "all", conflicts_with = "all")]
        ids: Vec<String>,
        /// Every change of the last report
        #[arg(long)]
        all: bool,
        /// Why they are harmless, for whoever reads the file
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
    },
}

#[derive(Debug, Args)]
pub struct Comparing {
    /// A build of the library to use as the new version
    #[arg(long, value_name = "FILE")]
    jar: Option<PathBuf>,
    /// How often to run the tests that differ again, to rule out chance
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u8).range(0..=100))]
    confirm: u8,
}

impl Snapshot {
    /// Gives the exit status.
    pub fn run(&self, common: &Common, progress: &dyn Progress) -> Result<u8> {
        let format = common.format;
        match (self, format) {
            (Self::Record { .. } | Self::Accept { .. }, Format::Sarif | Format::Html) => {
                return Err(Error::Input("this command has no such format; choose text or json".into()));
            }
            (_, Format::Html) => {
                return Err(Error::Input("this command has no such format; choose text, json or sarif".into()));
            }
            _ => {}
        }
        let needs_no_build = matches!(self, Self::Diff { new: Some(_), .. } | Self::Accept { .. });
        let root = match find_root(common.start_folder()) {
            Err(error) if needs_no_build => common.start_folder().canonicalize().map_err(|_| error)?,
            found => found?,
        };
        let project = ProjectOptions::read(common, &root)?;
        let test_limit = project.resolved().tests.test_limit;
        let with_edge_cases =
            matches!(self, Self::Upgrade { edge_cases: true, .. } | Self::Record { edge_cases: true, .. });
        let job = |jar| Job { root: &root, load: &project.load, jar, with_edge_cases, test_limit, progress };
        // As with sources, a path may be relative to the project.
        let found = |file: &Path| {
            let inside = root.join(file);
            if !file.exists() && inside.exists() { inside } else { file.into() }
        };
        let report = match self {
            Self::Upgrade { library, runs, comparing, .. } => {
                job(comparing.jar.as_deref()).upgrade(library, (*runs).into(), comparing.confirm.into())?
            }
            Self::Diff { old, new: Some(new), .. } => diff_files(&root, &found(old), &found(new))?,
            Self::Diff { old, comparing, .. } => {
                job(comparing.jar.as_deref()).diff(&found(old), comparing.confirm.into())?
            }
            Self::Record { library, out, runs, jar, check, .. } => {
                if let Some(file) = out {
                    check_file("--out", file)?;
                }
                let recorded = job(jar.as_deref()).record(library, (*runs).into(), out.as_deref(), *check)?;
                progress.finish();
                warn_all(&recorded.warnings);
                return print_as(format, &recorded);
            }
            Self::Accept { ids, all, reason } => {
                return print_as(format, &accept(&root, if *all { None } else { Some(ids) }, reason.as_deref())?);
            }
        };
        progress.finish();
        show(&report, format, &root)
    }
}

fn show(report: &Report, format: Format, root: &Path) -> Result<u8> {
    warn_all(&report.warnings);
    if format == Format::Sarif {
        print(render::json(&super::snapshot_sarif::snapshot_log(report, root, &repository_prefix(root)))?.as_bytes())?;
    } else {
        print_as(format, report)?;
    }
    Ok(u8::from(report.summary.changes > 0))
}
