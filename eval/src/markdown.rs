//! A comparison as Markdown tables.

use crate::comparison::{Comparison, Estimates, Project, Run, Scores};
use crate::metric::Metric;
use crate::results::{Setting, Setup};
use std::collections::BTreeSet;
use std::fmt::{Display, Formatter, Result};
use throwline_metrics::Estimate;

const REVISION_CHARS: usize = 12;

impl Display for Comparison {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        for run in &self.runs {
            writeln!(f, "- {}: {}.", plain(&run.name), plain(&description(&run.setup)))?;
            for (project, why) in &run.skipped {
                writeln!(f, "  - Skipped {}: {}", plain(project), plain(why.lines().next().unwrap_or_default()))?;
            }
            if run.unshared > 0 {
                writeln!(f, "  - Left out: {} problems that another run lacks.", run.unshared)?;
            }
        }
        let Some(first) = self.runs.first().filter(|run| run.pooled.problems > 0) else {
            return writeln!(f, "\nThere was no problem to score.");
        };
        writeln!(f, "\n{} problems. Scores are in percent, with 95% confidence intervals.", first.pooled.problems)?;
        let draws =
            |least: usize| self.runs.iter().any(|run| run.setup.setting.draws_samples() && run.setup.samples >= least);
        if draws(1) || self.runs.len() > 1 {
            self.pooled(f, if draws(1) { "First sample" } else { "Pooled" }, |scores| &scores.first)?;
        }
        if draws(2) {
            self.pooled(f, "Best of all samples", |scores| &scores.best)?;
        }
        match self.runs.as_slice() {
            [only] => projects_of(f, only),
            _ => self.projects_side_by_side(f),
        }
    }
}

impl Comparison {
    fn pooled(&self, f: &mut Formatter<'_>, title: &str, pick: fn(&Scores) -> &Estimates) -> Result {
        let metrics: BTreeSet<Metric> = self.runs.iter().flat_map(|run| pick(&run.pooled).keys().copied()).collect();
        head(f, [title].into_iter().chain(metrics.iter().map(|metric| metric.title())).map(str::to_owned))?;
        let cells = |name: String, scores: &Scores, show: fn(&Estimate) -> String| {
            let cells = metrics.iter().map(|metric| pick(scores).get(metric).map(show).unwrap_or_default());
            [name].into_iter().chain(cells).collect::<Vec<_>>()
        };
        for run in &self.runs {
            row(f, cells(plain(&run.name), &run.pooled, interval))?;
            if let Some(difference) = &run.difference {
                row(f, cells(format!("… less {}", plain(&self.runs[0].name)), difference, signed_interval))?;
            }
        }
        Ok(())
    }

    fn projects_side_by_side(&self, f: &mut Formatter<'_>) -> Result {
        head(f, ["ThrowCov, at best".to_owned()].into_iter().chain(self.runs.iter().map(|run| plain(&run.name))))?;
        for Project { name, .. } in &self.runs[0].projects {
            let cell = |run: &Run| {
                let project = run.projects.iter().find(|project| project.name == *name);
                project.map(|project| count(&project.scores.best, Metric::ThrowCov)).unwrap_or_default()
            };
            row(f, [plain(name)].into_iter().chain(self.runs.iter().map(cell)))?;
        }
        Ok(())
    }
}

fn projects_of(f: &mut Formatter<'_>, Run { setup, projects, pooled, .. }: &Run) -> Result {
    let generators: Vec<&str> = setup.generators.iter().map(|generator| generator.name()).collect();
    let has_several = setup.setting.draws_samples() && setup.samples > 1;
    let coverage = if has_several { vec!["ThrowCov, first", "ThrowCov, best"] } else { vec!["ThrowCov"] };
    let titles = ["Project", "Revision"].into_iter().chain(generators.iter().copied()).chain(coverage);
    head(f, titles.chain([Metric::ThrowCovPublic.title(), "Time"]).map(str::to_owned))?;
    let mut line = |name: String, revision: &str, scores: &Scores, parts: &[Project]| {
        let mut cells = vec![name, plain(&revision.chars().take(REVISION_CHARS).collect::<String>())];
        cells.extend(
            generators.iter().map(|name| parts.iter().map(|part| part.generators[name]).sum::<usize>().to_string()),
        );
        if has_several {
            cells.push(count(&scores.first, Metric::ThrowCov));
        }
        cells.extend([Metric::ThrowCov, Metric::ThrowCovPublic].map(|metric| count(&scores.best, metric)));
        cells.push(format!("{:.0} s", parts.iter().map(|part| part.seconds).sum::<f64>()));
        row(f, cells)
    };
    for project in projects {
        let revision = project.revision.as_deref().unwrap_or_default();
        line(plain(&project.name), revision, &project.scores, std::slice::from_ref(project))?;
    }
    line("**Pooled**".into(), "", pooled, projects)?;
    match pooled.best.get(&Metric::ThrowCov) {
        Some(estimate) if !setup.setting.draws_samples() => writeln!(f, "\nPooled ThrowCov is {}.", interval(estimate)),
        _ => Ok(()),
    }
}

fn description(setup: &Setup) -> String {
    let names = |value: serde_json::Value| value.to_string().replace(['[', ']', '"'], "").replace(',', ", ");
    let mut parts = vec![match setup.setting {
        Setting::Developer => format!("developer-oriented, {} a problem", samples(setup.samples)),
        Setting::Machine => format!("machine-oriented, {} a throw", samples(setup.samples)),
        Setting::Sweep => format!("a sweep from scratch by {}", names(serde_json::json!(setup.generators))),
        Setting::Tests => return format!("the tests in {}", setup.tests.join(", ")),
    }];
    parts.extend(setup.model.clone());
    parts.extend(setup.adapter.as_ref().map(|adapter| format!("adapter {adapter}")));
    if !setup.without.is_empty() {
        parts.push(format!("without {}", names(serde_json::json!(setup.without))));
    }
    parts.push(format!("seed {}", setup.seed));
    parts.join("; ")
}

fn samples(count: usize) -> String {
    if count == 1 { "1 sample".into() } else { format!("{count} samples") }
}

fn interval(Estimate { value, low, high, .. }: &Estimate) -> String {
    format!("{:.1} ({:.1} to {:.1})", 100.0 * value, 100.0 * low, 100.0 * high)
}

fn signed_interval(Estimate { value, low, high, .. }: &Estimate) -> String {
    format!("{:+.1} ({:+.1} to {:+.1})", 100.0 * value, 100.0 * low, 100.0 * high)
}

fn count(estimates: &Estimates, metric: Metric) -> String {
    let show = |Estimate { value, count, .. }: &Estimate| {
        format!("{:.0} of {count}, {:.1}%", value * *count as f64, 100.0 * value)
    };
    estimates.get(&metric).map(show).unwrap_or_default()
}

fn head(f: &mut Formatter<'_>, titles: impl Iterator<Item = String>) -> Result {
    let titles: Vec<String> = titles.collect();
    writeln!(f, "\n| {} |\n|{}", titles.join(" | "), "---|".repeat(titles.len()))
}

fn row(f: &mut Formatter<'_>, cells: impl IntoIterator<Item = String>) -> Result {
    writeln!(f, "| {} |", cells.into_iter().collect::<Vec<_>>().join(" | "))
}

/// A user's name stays text.
fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if "\\`*_[]<>|&~".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(if letter.is_control() { ' ' } else { letter });
    }
    escaped
}
