//! `throwline dataset`: training examples from the exception tests of projects.

use super::folders::{Folder, folders};
use crate::flags::{Common, check_file, tests_per_throw};
use crate::project::ProjectOptions;
use clap::{Args, ValueEnum};
use serde::Serialize;
use std::fmt;
use std::path::PathBuf;
use throwline_collect::{CollectOptions, TrainingExamples};
use throwline_core::completer::Models;
use throwline_core::progress::Progress;
use throwline_core::report::GeneratorName;
use throwline_core::{Error, Result};
use throwline_dataset::{Origin, Row, SCHEMA, Split, assign_splits, licence_in, remove_duplicates};
use throwline_generate::generators::model::ModelOptions;
use throwline_generate::{ProjectSource, Request, Task};

#[derive(Debug, Args)]
pub struct DatasetArgs {
    /// The projects
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The JSON Lines file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Add verified generated tests, and repair turns; --generators defaults to solver,mutate
    #[arg(long)]
    synthesize: bool,
    /// Whether the prompt gives the test's name
    #[arg(long, value_enum, default_value_t = Names::Both)]
    names: Names,
    /// The most tests of one throw to take from developers
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = tests_per_throw())]
    per_throw: u64,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Names {
    With,
    Without,
    /// Two rows for each test
    Both,
}

/// Its JSON is a contract.
#[derive(Serialize)]
pub struct Summary {
    schema: u32,
    file: String,
    rows: usize,
    duplicates: usize,
    projects: Vec<Share>,
    skipped: Vec<Skipped>,
}

#[derive(Serialize)]
struct Share {
    name: String,
    revision: Option<String>,
    licence: Option<String>,
    split: Option<Split>,
    developer: usize,
    generated: usize,
    repairs: usize,
    unusable_tests: usize,
    answers_in_prompt: usize,
}

#[derive(Serialize)]
pub struct Skipped {
    pub name: String,
    pub reason: String,
}

pub fn run(common: &Common, args: &DatasetArgs, progress: &dyn Progress) -> Result<Summary> {
    let (folders, general) = (folders(&args.folders)?, ProjectOptions::without_settings(common)?);
    check_file("--out", &args.out)?;
    ModelOptions::new(&general.resolved())?;
    let models = general.model.provider(common);
    models.with_format(progress, &mut |_| Ok(()))?;
    let (mut rows, mut projects, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    let mut duplicates = 0;
    for folder in &folders {
        progress.note(&format!("Project {}", folder.name));
        match examples_of(common, args, folder, &models, progress) {
            Ok(examples) => projects.push(add_rows(folder, examples, &mut rows)),
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => {
                progress.note(&format!("Skipped {}: {error}", folder.name));
                skipped.push(Skipped { name: folder.name.clone(), reason: error.to_string() });
                continue;
            }
        }
        duplicates += remove_duplicates(&mut rows);
        assign_splits(&mut rows, general.resolved().seed);
        // After each project, so that an interrupted run leaves a whole data set of those that it finished.
        if !rows.is_empty() {
            throwline_dataset::write(&args.out, &rows)?;
        }
    }
    if projects.is_empty() {
        return Err(Error::Environment(
            "no project could be used, so nothing was written; mend one of those above".into(),
        ));
    } else if rows.is_empty() {
        let remedy = if args.synthesize { "name other projects" } else { "add --synthesize, or name other projects" };
        return Err(Error::Input(format!("no exception test gave an example, so nothing was written; {remedy}")));
    }
    for share in &mut projects {
        for row in rows.iter().filter(|row| row.project.as_ref() == Some(&share.name)) {
            share.split = row.split;
            *match row.origin {
                _ if row.repair => &mut share.repairs,
                Some(Origin::Generated) => &mut share.generated,
                _ => &mut share.developer,
            } += 1;
        }
    }
    Ok(Summary {
        schema: SCHEMA,
        file: args.out.display().to_string(),
        rows: rows.len(),
        duplicates,
        projects,
        skipped,
    })
}

fn examples_of(
    common: &Common,
    args: &DatasetArgs,
    folder: &Folder,
    models: &dyn Models,
    progress: &dyn Progress,
) -> Result<TrainingExamples> {
    let (project, selection) = folder.project(common)?;
    let mut options = project.resolved();
    options.tests.from_scratch = true;
    if common.generation.generators.is_none() {
        options.generators = vec![GeneratorName::Solver, GeneratorName::Mutate];
    }
    let model = &ModelOptions::new(&options)?;
    let request = Request::new(if args.synthesize { Task::Generate } else { Task::Measure }, selection, options);
    let source = ProjectSource::Disk { root: &project.root, load: &project.load, resumable: None };
    let run = throwline_generate::run(source, &request, models, progress)?;
    let named: &[bool] = match args.names {
        Names::With => &[true],
        Names::Without => &[false],
        Names::Both => &[false, true],
    };
    let mut examples = TrainingExamples::default();
    models.with_format(progress, &mut |format| {
        let per_throw = args.per_throw as usize;
        let options = CollectOptions { per_throw, named, with_repairs: args.synthesize, format, model };
        examples = throwline_collect::collect(run.modules(), &options, progress)?;
        Ok(())
    })?;
    for warning in run.warnings() {
        progress.note(&format!("warning: {warning}"));
    }
    Ok(examples)
}

/// The counts of rows wait until duplicates are gone.
fn add_rows(
    folder: &Folder,
    TrainingExamples { examples, unusable, given_away }: TrainingExamples,
    rows: &mut Vec<Row>,
) -> Share {
    let licence = folder.within.iter().find_map(|folder| licence_in(folder));
    rows.extend(examples.into_iter().map(|example| Row {
        system: example.system,
        instruction: example.instruction,
        output: example.answer,
        project: Some(folder.name.clone()),
        revision: folder.revision.clone(),
        licence: licence.clone(),
        origin: Some(if example.test.is_some() { Origin::Developer } else { Origin::Generated }),
        throw: Some(example.throw),
        test: example.test,
        named: example.is_named,
        repair: example.is_repair,
        ..Row::default()
    }));
    Share {
        name: folder.name.clone(),
        revision: folder.revision.clone(),
        licence,
        split: None,
        developer: 0,
        generated: 0,
        repairs: 0,
        unusable_tests: unusable,
        answers_in_prompt: given_away,
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.projects.iter().map(|share| share.name.chars().count()).fold("Project".len(), usize::max);
        writeln!(f, "{:width$}  Developer  Generated  Repairs  Split  Licence", "Project")?;
        for Share { name, developer, generated, repairs, split, licence, .. } in &self.projects {
            let split = split.map_or("", |split| if split == Split::Valid { "valid" } else { "train" });
            let licence = licence.as_deref().unwrap_or("none found");
            writeln!(f, "{name:width$}  {developer:9}  {generated:9}  {repairs:7}  {split:5}  {licence}")?;
        }
        for Skipped { name, reason } in &self.skipped {
            writeln!(f, "Skipped {name}: {}", reason.lines().next().unwrap_or_default())?;
        }
        let sum = |count: fn(&Share) -> usize| self.projects.iter().map(count).sum::<usize>();
        writeln!(f, "\nWrote {} rows to {}.", self.rows, self.file)?;
        writeln!(
            f,
            "Left out: {} duplicates, {} whose prompt held the answer, and {} tests that do not work as plain statements.",
            self.duplicates,
            sum(|share| share.answers_in_prompt),
            sum(|share| share.unusable_tests)
        )
    }
}
