//! The arguments of the commands that end in a report. Their names are a contract: add to them, never change them.

use crate::flags::{Output, shard};
use clap::{Args, Subcommand};
use std::path::{Path, PathBuf};
use std::time::Duration;
use throwline_core::Result;
use throwline_generate::TestConstraints;
use throwline_generate::options::PERCENT;
use throwline_host::changes::Changes;
use throwline_project::settings::parse_budget;
use throwline_workspace::{Location, Selection};

#[derive(Debug, Subcommand)]
pub enum ReportCommand {
    /// List every throw, and whether the existing tests fire it
    Scan {
        #[command(flatten)]
        scope: Scope,
        #[command(flatten)]
        threshold: Threshold,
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
        threshold: Threshold,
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
        threshold: Threshold,
    },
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
pub struct Threshold {
    /// Exit with status 1 if ThrowCov is lower, not counting ignored and unreachable throws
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

impl Scope {
    pub fn selection(&self, root: &Path) -> Result<Selection> {
        let mut selection = Selection::under(root, &self.paths)?;
        selection.changes = self.since.as_ref().map(|reference| Changes::since(root, reference)).transpose()?;
        selection.shard = self.shard;
        Ok(selection)
    }
}

impl OneThrow {
    pub fn constraints(&self, root: &Path) -> Result<TestConstraints> {
        let test_file = self.test_file.as_deref().map(|file| test_file(root, file));
        let constraints = TestConstraints { via: self.via.clone(), test_file, name: self.name.clone() };
        constraints.check()?;
        Ok(constraints)
    }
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

fn percent(text: &str) -> std::result::Result<f64, String> {
    let number = text.trim_end_matches('%').parse().ok().filter(|number| PERCENT.contains(number));
    number.ok_or_else(|| "give a number from 0 to 100, such as 80".to_owned())
}

/// A column after the line, as compilers and editors print it, is ignored.
fn location(text: &str) -> std::result::Result<Location, String> {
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
