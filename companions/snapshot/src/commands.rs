//! `upgrade`, `record` and `diff`.

use crate::comparing::compare::{Difference, differences};
use crate::library::Library;
use crate::model::{Snapshot, TestStatus};
use crate::recording::masking::{self, Masked, absorb};
use crate::recording::recorder::{Classes, Recorder, Run, Side};
use crate::recording::secrets::mask_earlier_secrets;
use crate::report::{self, Report, Unreached};
use crate::{accepted, file};
use serde::Serialize;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};
use throwline_host::files::write_atomically;
use throwline_host::secrets::add_project;
use throwline_workspace::LoadOptions;

/// What the commands that run tests share.
pub struct Job<'a> {
    pub root: &'a Path,
    pub load: &'a LoadOptions,
    /// A build of the library to use as the other version.
    pub jar: Option<&'a Path>,
    pub with_edge_cases: bool,
    pub test_limit: Duration,
    pub progress: &'a dyn Progress,
}

/// The JSON of `record`.
#[derive(Debug, Serialize)]
pub struct Recorded {
    pub schema: u32,
    pub file: PathBuf,
    pub library: String,
    pub version: String,
    pub tests: usize,
    pub interactions: usize,
    pub unreached: Vec<Unreached>,
    pub masked: Vec<Masked>,
    pub check: Option<Check>,
    pub warnings: Vec<String>,
}

/// The first recording beside a run without probes.
#[derive(Debug, Serialize)]
pub struct Check {
    pub plain_seconds: f64,
    pub recording_seconds: f64,
    /// The tests that failed in only one of the two.
    pub changed_results: Vec<String>,
}

/// The runs of one version, joined.
struct Baseline {
    snapshot: Snapshot,
    first_run: Duration,
    failing: BTreeSet<String>,
    warnings: Vec<String>,
}

impl Job<'_> {
    /// Records the current version `runs` times and the other once. What differs is run `confirmations` more times.
    pub fn upgrade(&self, library: &Library, runs: usize, confirmations: usize) -> Result<Report> {
        if library.version.is_none() && self.jar.is_none() {
            return Err(Error::Input(format!(
                "name the new version, as in {library}:VERSION, or give its jar with --jar"
            )));
        }
        self.check_jar(library)?;
        let accepted = accepted::ids(self.root)?;
        let recorder = Recorder::prepare(self, library, true)?;
        let Baseline { snapshot, warnings, .. } = baseline(&recorder, Side::Current, runs)?;
        let mut report = self.compare(&recorder, snapshot, true, confirmations, &accepted)?;
        report.warnings.extend(warnings);
        report.dependencies = recorder.dependencies;
        accepted::remember(self.root, &report).map(|()| report)
    }

    /// Compares a stored snapshot with the project as it is now.
    pub fn diff(&self, old: &Path, confirmations: usize) -> Result<Report> {
        add_project(self.root);
        let (stored, accepted) = (file::read(old)?, accepted::ids(self.root)?);
        let library: Library = stored.library.parse().map_err(|_| {
            Error::Input(format!("{} names no library on its first line; record it again", old.display()))
        })?;
        self.check_jar(&library)?;
        let job = Job { with_edge_cases: stored.has_edge_cases(), ..*self };
        let recorder = Recorder::prepare(&job, &library, false)?;
        let report = self.compare(&recorder, stored, false, confirmations, &accepted)?;
        accepted::remember(self.root, &report).map(|()| report)
    }

    pub fn record(&self, library: &Library, runs: usize, out: Option<&Path>, with_check: bool) -> Result<Recorded> {
        self.check_jar(library)?;
        let recorder = Recorder::prepare(self, library, false)?;
        let started = Instant::now();
        let plain = with_check.then(|| recorder.run_plainly(Side::Other)).transpose()?;
        let plain_seconds = started.elapsed().as_secs_f64();
        let Baseline { snapshot, first_run, failing, warnings } = baseline(&recorder, Side::Other, runs)?;
        let name = format!("snapshots/{}-{}.jsonl", library.name, snapshot.version.replace(", ", "_"));
        write_atomically(&out.map_or_else(|| self.root.join(&name), Path::to_owned), &file::to_bytes(&snapshot)?)?;
        Ok(Recorded {
            schema: 1,
            file: out.map_or(name.into(), Path::to_owned),
            tests: snapshot
                .tests
                .values()
                .filter(|test| test.outcome.is_some_and(|own| own != TestStatus::Skipped))
                .count(),
            interactions: snapshot.interactions().count(),
            unreached: report::unreached(&snapshot.unreached),
            masked: masking::masked(&[&snapshot]),
            check: plain.map(|plain| Check {
                plain_seconds,
                recording_seconds: first_run.as_secs_f64(),
                changed_results: failing_in(&plain).symmetric_difference(&failing).cloned().collect(),
            }),
            warnings: [recorder.warnings, warnings].concat(),
            library: snapshot.library,
            version: snapshot.version,
        })
    }

    fn check_jar(&self, library: &Library) -> Result<()> {
        match self.jar {
            Some(_) if library.version.is_some() => {
                Err(Error::Input(format!("--jar stands for the version; write only {library} beside it")))
            }
            Some(jar) if !jar.is_file() => Err(Error::Input(format!("{} is no file; give --jar a jar", jar.display()))),
            _ => Ok(()),
        }
    }

    /// A difference that comes of chance shows as such when its tests run again, and is then masked.
    fn compare(
        &self,
        recorder: &Recorder,
        mut old: Snapshot,
        can_repeat_old: bool,
        confirmations: usize,
        accepted: &BTreeSet<String>,
    ) -> Result<Report> {
        let mut new = recorder.snapshot(Side::Other, recorder.record(Side::Other, None, "to compare")?.tests);
        mask_earlier_secrets(&mut old, &new);
        let mut found = differences(&old, &new);
        for round in 1..=confirmations {
            let class = |one: &Difference| Some((one.test.module.clone(), new.tests.get(&one.test)?.run_by.clone()));
            let suspects: Classes = found.iter().filter_map(class).collect();
            if suspects.is_empty() {
                break;
            }
            let title = format!("to confirm ({round} of {confirmations})");
            let sides = [(Side::Other, &mut new), (Side::Current, &mut old)];
            for (side, snapshot) in sides.into_iter().filter(|(side, _)| can_repeat_old || *side == Side::Other) {
                // The other tests of these classes now run after fewer tests, which could mask what is stable.
                let mut again = recorder.record(side, Some(&suspects), &title)?.tests;
                let differing: BTreeSet<_> = found.iter().map(|one| &one.test).collect();
                again.retain(|key, _| differing.contains(key));
                absorb(&mut snapshot.tests, again);
            }
            found = differences(&old, &new);
        }
        let mut report = report_on(&old, &new, found, accepted)?;
        report.warnings.extend(recorder.warnings.iter().cloned());
        Ok(report)
    }
}

/// Compares two stored snapshots. `root` is where the accepted changes are kept.
pub fn diff_files(root: &Path, old: &Path, new: &Path) -> Result<Report> {
    add_project(root);
    let (mut old, mut new) = (file::read(old)?, file::read(new)?);
    if old.library != new.library {
        return Err(Error::Input(format!(
            "one snapshot is of {} and the other of {}; name two of one library",
            old.library, new.library
        )));
    }
    mask_earlier_secrets(&mut old, &new);
    mask_earlier_secrets(&mut new, &old);
    let report = report_on(&old, &new, differences(&old, &new), &accepted::ids(root)?)?;
    accepted::remember(root, &report).map(|()| report)
}

/// "No change" must not come of comparing nothing.
fn report_on(old: &Snapshot, new: &Snapshot, found: Vec<Difference>, accepted: &BTreeSet<String>) -> Result<Report> {
    let mut report = Report::new(old, new, found, accepted);
    if report.changes.is_empty() && !new.tests.keys().any(|key| old.tests.contains_key(key)) {
        return Err(Error::Input(
            "no test ran with both versions; check that the build runs tests, and record both from one project".into(),
        ));
    } else if report.summary.interactions == 0 {
        report.warnings.push(format!(
            "no test reaches {}, so only signatures and the tests' results were compared",
            report.library
        ));
    }
    Ok(report)
}

fn failing_in(run: &Run) -> BTreeSet<String> {
    run.failures.keys().map(ToString::to_string).collect()
}

fn baseline(recorder: &Recorder, side: Side, runs: usize) -> Result<Baseline> {
    let started = Instant::now();
    let mut first = recorder.record(side, None, &format!("run 1 of {runs}"))?;
    let first_run = started.elapsed();
    for number in 2..=runs {
        absorb(&mut first.tests, recorder.record(side, None, &format!("run {number} of {runs}"))?.tests);
    }
    let mut warnings = Vec::new();
    if let Some((test, failure)) = first.failures.first_key_value() {
        warnings.push(format!(
            "{} test(s) fail as it is, and count as far as they get; {test}: {failure}",
            first.failures.len()
        ));
    }
    if first.cut > 0 {
        warnings.push(format!(
            "{} test(s) cross the boundary so often that only their first calls are recorded",
            first.cut
        ));
    }
    Ok(Baseline { failing: failing_in(&first), snapshot: recorder.snapshot(side, first.tests), first_run, warnings })
}
