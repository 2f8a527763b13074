//! The commands that end in a report: `scan`, `explain`, `generate`, `sweep` and `merge`.

mod args;

pub use args::ReportCommand;

use crate::flags::{Common, Output, check_file};
use crate::output::{print, tell, warn_all};
use crate::project::ProjectOptions;
use crate::render::{self, Layout, Sources};
use args::{OneThrow, Scope};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use throwline_core::progress::Progress;
use throwline_core::report::{GeneratorName, Report, Summary};
use throwline_core::{Error, Result};
use throwline_generate::generators::model::ModelOptions;
use throwline_generate::options::{ChosenOptions, Origin, PERCENT};
use throwline_generate::{DeliveryOptions, Merged, ProjectSource, Request, Resumable, RunEnding, Task, save_report};
use throwline_model::DeviceChoice;
use throwline_project::find_root;
use throwline_workspace::Selection;

const MAX_REPORT_BYTES: u64 = 1 << 30;

/// What is left to do once a command has its report.
struct Reported {
    report: Report,
    ending: RunEnding,
    encodings: Vec<(PathBuf, String)>,
    resumable: Option<Resumable>,
}

/// Gives the exit status.
pub fn run(command: &ReportCommand, common: &Common, progress: &dyn Progress) -> Result<u8> {
    let root = find_root(common.start_folder());
    let can_do_without_project = common.project.is_none()
        && matches!(command, ReportCommand::Merge { output: Output { write: false, patch: None }, .. });
    let has_project = root.is_ok() || !can_do_without_project;
    let project = ProjectOptions::read(common, &if has_project { root? } else { ".".into() })?;
    let fail_under = fail_under(command, &project)?;

    let pipeline = |request, resumable| run_pipeline(request, resumable, &project, common, progress);
    let (layout, reported) = match command {
        ReportCommand::Scan { scope, .. } => {
            let request = Request::new(Task::Scan, scope.selection(&project.root)?, project.resolved());
            (Layout::Scan, pipeline(request, None)?)
        }
        ReportCommand::Explain { throw } => {
            (Layout::Explain, pipeline(one_throw(Task::Explain, throw, &project)?, None)?)
        }
        ReportCommand::Generate { throw, output } => {
            let request = one_throw(Task::GenerateAndDeliver(delivery(output)?), throw, &project)?;
            (Layout::Generate, pipeline(request, None)?)
        }
        ReportCommand::Sweep { scope, output, budget, .. } => {
            let (request, resumable) = sweep(scope, output, *budget, &project)?;
            (Layout::Sweep, pipeline(request, Some(resumable))?)
        }
        ReportCommand::Merge { reports, output, .. } => {
            (Layout::Sweep, merge(reports, output, &project, has_project, progress)?)
        }
    };
    let Reported { report, ending, encodings, resumable } = reported;
    progress.finish();
    warn_all(&report.warnings);
    let sources = Sources { root: project.root, encodings };
    print(render::rendered(&report, common.format, layout, &sources)?.as_bytes())?;

    // Such a sweep keeps its journal, so that it can be resumed.
    if ending == RunEnding::NotAllDelivered {
        return Err(Error::Environment("not every test was handed over; the warnings above say why".into()));
    }
    if let Some(sweep) = resumable {
        sweep.close(&sources.root);
    }
    // A shard may have only such modules, and a new test that was verified has run.
    if report.no_test_passed
        && report.shard.is_none()
        && !matches!(layout, Layout::Explain)
        && Summary::of(report.entries()).generated == 0
    {
        return Err(Error::Environment("no existing test could run and pass; the warnings above say why".into()));
    }
    Ok(u8::from(falls_short(command, &report, fail_under)))
}

fn one_throw(task: Task, throw: &OneThrow, project: &ProjectOptions) -> Result<Request> {
    let selection = Selection::at(&project.root, &throw.location)?;
    Ok(Request { constraints: throw.constraints(&project.root)?, ..Request::new(task, selection, project.resolved()) })
}

fn sweep(
    scope: &Scope,
    output: &Output,
    budget: Option<Duration>,
    project: &ProjectOptions,
) -> Result<(Request, Resumable)> {
    let options = ChosenOptions { budget, ..ChosenOptions::default() }.or(project.chosen.clone()).resolve();
    let mut request =
        Request::new(Task::GenerateAndDeliver(delivery(output)?), scope.selection(&project.root)?, options);
    request.deadline = request.options.budget.map(|budget| Instant::now() + budget);
    let name = match scope.shard {
        Some((index, count)) => format!("sweep-{index}-of-{count}"),
        None => "sweep".to_owned(),
    };
    let options = format!("{:?}", (&request.options, &project.model, output, &scope.paths, &scope.since));
    Ok((request, Resumable { name, options }))
}

fn run_pipeline(
    request: Request,
    resumable: Option<Resumable>,
    project: &ProjectOptions,
    common: &Common,
    progress: &dyn Progress,
) -> Result<Reported> {
    // A faulty template, device or model is refused before the project is built.
    let models = project.model.provider(common);
    if !matches!(request.task, Task::Scan) {
        ModelOptions::new(&request.options)?;
    }
    if matches!(request.task, Task::GenerateAndDeliver(_)) {
        DeviceChoice::from(common.generation.device).check()?;
        if request.options.generators.contains(&GeneratorName::Model) {
            models.check(progress)?;
        }
    }
    let source = ProjectSource::Disk { root: &project.root, load: &project.load, resumable: resumable.as_ref() };
    let run = throwline_generate::run(source, &request, &models, progress)?;
    let mut report = run.report();
    save_report(&project.root, &mut report);
    Ok(Reported { report, ending: run.ending, encodings: run.encodings(), resumable })
}

fn merge(
    files: &[PathBuf],
    output: &Output,
    project: &ProjectOptions,
    has_project: bool,
    progress: &dyn Progress,
) -> Result<Reported> {
    let delivery = delivery(output)?;
    let reports = files.iter().map(|file| read_report(file)).collect::<Result<_>>()?;
    let source = if has_project { Some((project.root.as_path(), &project.load)) } else { None };
    let Merged { report, ending, encodings } =
        throwline_generate::merge(reports, source, project.resolved().tests, &delivery, progress)?;
    Ok(Reported { report, ending, encodings, resumable: None })
}

fn delivery(output: &Output) -> Result<DeliveryOptions> {
    if let Some(file) = &output.patch {
        check_file("--patch", file)?;
    }
    Ok(DeliveryOptions { write: output.write, patch: output.patch.clone(), ..DeliveryOptions::default() })
}

fn fail_under(command: &ReportCommand, project: &ProjectOptions) -> Result<Option<f64>> {
    let (threshold, follows_setting) = match command {
        // A shard's share says nothing of the whole, so the setting waits for `merge`.
        ReportCommand::Scan { scope, threshold } | ReportCommand::Sweep { scope, threshold, .. } => {
            (threshold, scope.shard.is_none())
        }
        ReportCommand::Merge { threshold, .. } => (threshold, true),
        ReportCommand::Explain { .. } | ReportCommand::Generate { .. } => return Ok(None),
    };
    let setting = if follows_setting { project.load.settings.fail_under } else { None };
    Origin::Settings.check("fail_under", setting, PERCENT)?;
    Ok(threshold.fail_under.or(setting))
}

fn falls_short(command: &ReportCommand, report: &Report, fail_under: Option<f64>) -> bool {
    let (all, gated) = (Summary::of(report.entries()), report.gated);
    let least = fail_under.filter(|least| gated.percent() < *least);
    if let Some(least) = least {
        let (percent, fired, total) = (gated.percent(), gated.fired, gated.total);
        tell(
            "error",
            &format!(
                "tests fire {percent:.2}% ({fired} of {total}) of the throws that can have one, below the {least}% of --fail-under"
            ),
        );
    }
    least.is_some() || (matches!(command, ReportCommand::Generate { .. }) && all.fired() < all.total)
}

fn read_report(file: &Path) -> Result<(String, Report)> {
    let name = file.display().to_string();
    let refuse =
        |why: String| Error::Input(format!("cannot read {name}: {why}; name what a shard printed under --format json"));
    if std::fs::metadata(file).is_ok_and(|metadata| metadata.len() > MAX_REPORT_BYTES) {
        return Err(refuse(format!("it is larger than {} GiB", MAX_REPORT_BYTES >> 30)));
    }
    let bytes = std::fs::read(file).map_err(|cause| refuse(cause.to_string()))?;
    // PowerShell's `>` adds a byte-order mark, and may write UTF-16.
    let report =
        serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| refuse(cause.to_string()))?;
    Ok((name, report))
}
