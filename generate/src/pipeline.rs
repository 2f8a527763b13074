//! The one way through throwline, for the command line, the servers, `dataset` and `eval`: load, measure, generate and
//! deliver.

use crate::delivery::{DeliveryOptions, Handover};
use crate::finished::{FinishedRun, RunEnding};
use crate::generators::GeneratorKind;
use crate::generators::model::ModelOptions;
use crate::loaded::LoadedProject;
use crate::measure::{Measured, measure};
use crate::request::{Request, Task};
use crate::results::{Journal, Resumable};
use crate::warm::WarmProject;
use crate::work::{ModuleWork, RunState};
use crate::{delivery, generators};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};
use throwline_core::completer::Models;
use throwline_core::progress::{Progress, Silent};
use throwline_core::{Error, Result};
use throwline_workspace::{IndexedProject, LoadOptions, TestOptions};

/// Where the project comes from.
pub enum ProjectSource<'a> {
    Disk {
        root: &'a Path,
        load: &'a LoadOptions,
        /// The sweep to go on with, if it was interrupted.
        resumable: Option<&'a Resumable>,
    },
    /// As its last [`WarmProject::refresh`] found it.
    Warm(&'a mut WarmProject),
}

/// The model is loaded only if a throw needs it.
pub fn run(
    source: ProjectSource,
    request: &Request,
    models: &dyn Models,
    progress: &dyn Progress,
) -> Result<FinishedRun> {
    let mut finished = load_and_measure(source, request, progress)?;
    let FinishedRun { ending, generating_time, run, measured: Measured { modules, shard, .. }, model, .. } =
        &mut finished;

    if matches!(request.task, Task::Explain) {
        let options = ModelOptions::new(&request.options)?;
        models.with_format(progress, &mut |format| {
            generators::model::explain(modules, &run.constraints, format, &options)
        })?;
    }
    if request.generates() {
        // A shard may well have only modules without tests.
        if shard.is_none() {
            generators::check_for_a_framework(modules)?;
        }
        let start = Instant::now();
        match generators::generate(run, modules, &request.options, models, model, progress) {
            Err(Error::Cancelled) if request.keeps_cancelled_work => *ending = RunEnding::Cancelled,
            other => other?,
        }
        *generating_time = start.elapsed();
    }
    if *ending == RunEnding::Cancelled {
        delivery::deliver(run, modules, &DeliveryOptions { skips_gates: true, ..DeliveryOptions::default() }, &Silent)?;
    } else if let Task::GenerateAndDeliver(options) = &request.task
        && delivery::deliver(run, modules, options, progress)? == Handover::Incomplete
    {
        *ending = RunEnding::NotAllDelivered;
    }
    Ok(finished)
}

fn load_and_measure(source: ProjectSource, request: &Request, progress: &dyn Progress) -> Result<FinishedRun> {
    let mut from_disk;
    let (project, journal, mut recent) = match source {
        ProjectSource::Disk { root, load, resumable } => {
            let searches =
                request.options.generators.iter().any(|name| GeneratorKind::of(*name) == GeneratorKind::Search);
            let options = TestOptions {
                records_calls: request.generates() && searches,
                uses_test_hosts: request.generates() || matches!(request.task, Task::Explain),
                ..request.options.tests
            };
            let (project, journal) = match resumable {
                Some(sweep) => sweep.open(root, load, options, progress)?,
                None => (IndexedProject::open(root, load, options, progress)?, Journal::default()),
            };
            from_disk = LoadedProject::new(project, options, false);
            (&mut from_disk, journal, None)
        }
        ProjectSource::Warm(warm) => {
            let (project, recent) = warm.current()?;
            (project, Journal::default(), Some(recent))
        }
    };
    let mut run =
        RunState::new(Arc::clone(&project.context), project.warnings.clone(), journal, request.constraints.clone());
    run.deadline = request.deadline;

    // A server scans in order to have the modules warm, so it does not skip them.
    let needs_only_entries = matches!(request.task, Task::Scan) && recent.is_none();
    let mut on_module = |module: &ModuleWork| {
        if let Some(recent) = &mut recent {
            recent.add(module);
        }
    };
    let measured = measure(project, request, needs_only_entries, &mut run, &mut on_module, progress)?;
    let with_preconditions = project.options.preconditions;
    Ok(FinishedRun {
        ending: RunEnding::Complete,
        generating_time: Duration::ZERO,
        run,
        measured,
        with_preconditions,
        model: None,
    })
}
