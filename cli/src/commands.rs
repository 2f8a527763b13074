//! The commands that end in a report.

use crate::args::{Cli, Command, OneThrow};
use crate::plan::{self, Plan};
use crate::render::Sources;
use std::path::{Path, PathBuf};
use std::time::Instant;
use throwline_core::completer::Models;
use throwline_core::progress::Progress;
use throwline_core::report::{Generator, Report};
use throwline_core::{Error, Result};
use throwline_generate::{Handover, Opening, Resumable, Selection, Survey, Wishes, Workspace};
use throwline_model::DeviceChoice;
use throwline_project::{Settings, find_root};

const MAX_REPORT_BYTES: u64 = 1 << 30;

pub struct Session<'a> {
    cli: &'a Cli,
    progress: &'a dyn Progress,
    started: Instant,
    /// `merge` can do without a project.
    root: Result<PathBuf>,
    opening: Opening,
    handover: Handover,
    pub plan: Plan,
    pub sources: Sources,
}

impl<'a> Session<'a> {
    /// Checks the options and the settings, before any work.
    pub fn new(cli: &'a Cli, progress: &'a dyn Progress) -> Result<Self> {
        let (started, root) = (Instant::now(), find_root(cli.common.project.as_deref().unwrap_or(Path::new("."))));
        let is_optional =
            matches!(&cli.command, Command::Merge { output, .. } if !output.write && output.patch.is_none());
        let folder = root
            .clone()
            .or_else(|error| if is_optional && cli.common.project.is_none() { Ok(".".into()) } else { Err(error) })?;
        let settings = Settings::read(&folder)?;
        let plan = Plan::new(cli, &folder, &settings)?;
        let opening = Opening { settings, is_fresh: cli.common.no_cache, ..Opening::default() };
        Ok(Self {
            cli,
            progress,
            started,
            root,
            opening,
            handover: Handover::Complete,
            plan,
            sources: Sources { root: folder, encodings: Vec::new() },
        })
    }

    pub fn report(&mut self) -> Result<Report> {
        let (root, options, progress) = (self.sources.root.clone(), self.plan.recipe.options, self.progress);
        match &self.cli.command {
            Command::Scan { scope, .. } => {
                let selection = plan::selection(&root, scope)?;
                Survey::scan(self.open()?, &selection, options, progress)
            }
            Command::Explain { throw } => {
                let (model_options, (selection, wishes)) = (self.plan.recipe.model_options()?, one(&root, throw)?);
                let mut survey = Survey::take(self.open()?, &selection, wishes, options, progress)?;
                let models = self.plan.model.provider(&self.cli.common);
                models.with_format(progress, &mut |format| survey.explain(format, &model_options))?;
                Ok(survey.into_report())
            }
            Command::Generate { throw, .. } => {
                let (selection, wishes) = one(&root, throw)?;
                self.generate(&selection, wishes)
            }
            Command::Sweep { scope, .. } => {
                let selection = plan::selection(&root, scope)?;
                let name = scope.shard.map_or("sweep".to_owned(), |(index, count)| format!("sweep-{index}-of-{count}"));
                self.opening.resumable =
                    Some(Resumable { name, options: format!("{:?}", (&self.plan, &scope.paths, &scope.since)) });
                self.generate(&selection, Wishes::default())
            }
            Command::Merge { reports, .. } => {
                let reports = reports.iter().map(|file| read_report(file)).collect::<Result<_>>()?;
                let delivery = self.plan.delivery.clone();
                let open = || self.root.is_ok().then(|| self.open()).transpose();
                let (report, handover) = throwline_generate::merge(reports, open, options, &delivery, progress)?;
                self.handover = handover;
                Ok(report)
            }
            Command::Dataset(_)
            | Command::Eval(_)
            | Command::Serve { .. }
            | Command::Lsp { .. }
            | Command::Finetune(_)
            | Command::Inline(_)
            | Command::Snapshot(_)
            | Command::Astgen(_)
            | Command::Doctor
            | Command::Bench { .. }
            | Command::Completions { .. } => Err(Error::Input("this command makes no report".into())),
        }
    }

    /// Call this once the report is out. A sweep that could not hand over all its tests can still be resumed.
    pub fn close(&self) -> Result<()> {
        if self.handover == Handover::Incomplete {
            return Err(Error::Environment("not every test was handed over; the warnings above say why".into()));
        }
        if let Some(sweep) = &self.opening.resumable {
            sweep.close(&self.sources.root);
        }
        Ok(())
    }

    fn open(&mut self) -> Result<Workspace> {
        let workspace = Workspace::open(&self.sources.root, &self.opening, self.progress)?;
        self.sources.encodings = workspace.encodings();
        Ok(workspace)
    }

    /// The model is loaded last, and only if a throw needs it.
    fn generate(&mut self, selection: &Selection, wishes: Wishes) -> Result<Report> {
        let models = self.plan.model.provider(&self.cli.common);
        self.plan.recipe.model_options()?;
        DeviceChoice::from(self.cli.common.generation.device).check()?;
        if self.plan.recipe.generators.contains(&Generator::Model) {
            models.check(self.progress)?;
        }
        let (workspace, Self { plan, progress, .. }) = (self.open()?, &*self);
        let mut survey = Survey::take(workspace, selection, wishes, plan.recipe.options, *progress)?;
        plan.recipe.budget.into_iter().for_each(|budget| survey.end_by(self.started + budget));
        survey.generate(&plan.recipe, &models, *progress)?;
        self.handover = survey.deliver(&plan.delivery, *progress)?;
        Ok(survey.into_report())
    }
}

fn one(root: &Path, throw: &OneThrow) -> Result<(Selection, Wishes)> {
    Ok((Selection::at(root, &throw.location)?, plan::wishes(root, throw)?))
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
