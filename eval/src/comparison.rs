//! The scores of one run or several, on the problems that they all have. Its JSON is a contract.

use crate::metric::{Metric, Values, first_and_best};
use crate::problem::Problem;
use crate::results::{ProjectResults, Results, SCHEMA, Setup};
use crate::store::write_json;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use throwline_core::{Error, Result};
use throwline_host::files::write_atomically;
use throwline_metrics::{Estimate, difference, mean, share};

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub schema: u32,
    pub runs: Vec<Run>,
}

#[derive(Debug, Serialize)]
pub struct Run {
    pub name: String,
    pub setup: Setup,
    pub pooled: Scores,
    /// This run's scores less the first run's, problem by problem.
    pub difference: Option<Scores>,
    pub projects: Vec<Project>,
    /// The projects that were not finished, each with the reason.
    pub skipped: BTreeMap<String, String>,
    /// Its problems that another run lacks.
    pub unshared: usize,
}

#[derive(Debug, Serialize)]
pub struct Project {
    pub name: String,
    pub revision: Option<String>,
    pub seconds: f64,
    pub scores: Scores,
    /// In a sweep, how many throws each generator covered.
    pub generators: BTreeMap<&'static str, usize>,
}

#[derive(Debug, Serialize)]
pub struct Scores {
    pub problems: usize,
    pub first: Estimates,
    pub best: Estimates,
}

pub type Estimates = BTreeMap<Metric, Estimate>;
/// A project, its revision and a problem's id.
type Key<'a> = (&'a str, Option<&'a str>, &'a str);

fn keyed(project: &ProjectResults) -> impl Iterator<Item = (Key<'_>, &Problem)> {
    let problems = if project.finished { project.problems.as_slice() } else { &[] };
    problems.iter().map(|problem| ((project.name.as_str(), project.revision.as_deref(), problem.id.as_str()), problem))
}

impl Comparison {
    /// Each run with the place that it was read from.
    pub fn of(runs: &[(PathBuf, Results)]) -> Result<Self> {
        let keys = runs.iter().map(|(_, run)| run.projects.iter().flat_map(keyed).map(|(key, _)| key).collect());
        let shared: BTreeSet<Key> = keys.reduce(|a: BTreeSet<Key>, b| &a & &b).unwrap_or_default();
        if shared.is_empty() && runs.len() > 1 {
            return Err(Error::Input(
                "these runs have no problem in common; compare finished runs on the same projects and revisions, \
                 and a developer-oriented one only with its like"
                    .into(),
            ));
        }
        let (mut scored, mut baseline) = (Vec::new(), None::<BTreeMap<Key, [Values; 2]>>);
        for (path, Results { setup, projects, .. }) in runs {
            let problems = || projects.iter().flat_map(keyed);
            let values: BTreeMap<Key, [Values; 2]> = (problems().filter(|(key, _)| shared.contains(key)))
                .map(|(key, problem)| (key, first_and_best(problem, setup.setting.draws_samples())))
                .collect();
            let project = |project: &ProjectResults| {
                let own = || keyed(project).filter(|(key, _)| shared.contains(key));
                let won = |name: &str| own().filter(|(_, problem)| problem.covered_by.as_deref() == Some(name)).count();
                Project {
                    name: project.name.clone(),
                    revision: project.revision.clone(),
                    seconds: project.seconds,
                    scores: Scores::of(&own().map(|(key, _)| &values[&key]).collect::<Vec<_>>()),
                    generators: setup.generators.iter().map(|one| (one.name(), won(one.name()))).collect(),
                }
            };
            let why = |project: &ProjectResults| project.error.clone().unwrap_or_else(|| "it was interrupted".into());
            let unfinished = projects.iter().filter(|project| !project.finished);
            scored.push(Run {
                name: name_of(path),
                setup: setup.clone(),
                pooled: Scores::of(&values.values().collect::<Vec<_>>()),
                difference: baseline
                    .as_ref()
                    .map(|first| Scores::between(&first.values().zip(values.values()).collect::<Vec<_>>())),
                projects: projects.iter().map(project).filter(|project| project.scores.problems > 0).collect(),
                skipped: unfinished.map(|project| (project.name.clone(), why(project))).collect(),
                unshared: problems().count() - values.len(),
            });
            baseline.get_or_insert(values);
        }
        Ok(Self { schema: SCHEMA, runs: scored })
    }

    /// As `scores.json` and `scores.md`.
    pub fn save(&self, folder: &Path) -> Result<()> {
        write_json(&folder.join("scores.json"), self)?;
        write_atomically(&folder.join("scores.md"), self.to_string().as_bytes())
    }
}

/// That of the run's folder.
fn name_of(path: &Path) -> String {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let named = if path.ends_with("results.json") { path.parent().unwrap_or(&path) } else { &path };
    named.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Scores {
    fn of(problems: &[&[Values; 2]]) -> Self {
        let estimates = |pick: usize| {
            let columns = columns(problems.iter().flat_map(|values| values[pick].clone()));
            let estimate = |(metric, values): (Metric, Vec<f64>)| {
                let outcomes: Vec<bool> = values.iter().map(|value| *value == 1.0).collect();
                Some((metric, if metric.is_share() { share(&outcomes)? } else { mean(&values)? }))
            };
            columns.into_iter().filter_map(estimate).collect()
        };
        Self { problems: problems.len(), first: estimates(0), best: estimates(1) }
    }

    fn between(problems: &[(&[Values; 2], &[Values; 2])]) -> Self {
        let estimates = |pick: usize| {
            let pairs = problems.iter().flat_map(|(before, after)| {
                before[pick].iter().filter_map(move |(metric, old)| Some((*metric, (*old, *after[pick].get(metric)?))))
            });
            columns(pairs).into_iter().filter_map(|(metric, pairs)| Some((metric, difference(&pairs)?))).collect()
        };
        Self { problems: problems.len(), first: estimates(0), best: estimates(1) }
    }
}

fn columns<T>(cells: impl Iterator<Item = (Metric, T)>) -> BTreeMap<Metric, Vec<T>> {
    let mut columns: BTreeMap<Metric, Vec<T>> = BTreeMap::new();
    for (metric, cell) in cells {
        columns.entry(metric).or_default().push(cell);
    }
    columns
}
