//! The report as one page that needs no other file and runs no script. The template escapes every value.

use super::status_word;
use minijinja::{Environment, context};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::PathBuf;
use throwline_analysis::syntax::SourceText;
use throwline_analysis::traces::simple_name;
use throwline_core::report::{Entry, Report, Summary};
use throwline_core::{Error, Result};
use throwline_host::secrets::redact_for_sharing;

const TEMPLATE: &str = include_str!("report.html");
const LINES_BEFORE: usize = 7;
const LINES_AFTER: usize = 3;
const MAX_LINE_CHARS: usize = 400;

/// Where a report's files are.
#[derive(Default)]
pub struct Sources {
    pub root: PathBuf,
    /// Source roots with their charsets. Any other file is taken for UTF-8.
    pub encodings: Vec<(PathBuf, String)>,
}

#[derive(Serialize)]
struct Section<'a> {
    name: &'a str,
    summary: Summary,
    percent: String,
    throws: Vec<Throw<'a>>,
}

#[derive(Serialize)]
struct Throw<'a> {
    entry: &'a Entry,
    status: &'static str,
    exception: &'a str,
    file_name: &'a str,
    /// With their numbers.
    lines: Vec<(usize, String)>,
}

pub fn page(report: &Report, sources: &Sources) -> Result<String> {
    let mut packages: BTreeMap<&str, Vec<&Entry>> = BTreeMap::new();
    for entry in &report.throws {
        packages.entry(package(entry)).or_default().push(entry);
    }
    let packages: Vec<Section> = packages.into_iter().map(|(name, entries)| section(name, entries, sources)).collect();
    let checks =
        report.preconditions.as_ref().map(|own| section("Preconditions", own.checks.iter().collect(), sources));
    let (project, percent) = (sources.root.file_name().unwrap_or_default().to_string_lossy(), percent(report.summary));
    let values = context! { project, percent, packages, checks, summary => report.summary, partial => report.partial, warnings => report.warnings };
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    // The name's ending turns the escaping on.
    let page = environment.render_named_str("report.html", TEMPLATE, values);
    page.map_err(|cause| Error::Environment(format!("cannot make the page: {cause}")))
}

fn percent(summary: Summary) -> String {
    format!("{:.1}", summary.percent())
}

/// The longest beginning of the method's name that its file's folders end in.
fn package(entry: &Entry) -> &str {
    let folder = format!("/{}", entry.file.rsplit_once('/').map_or("", |(folder, _)| folder));
    let name = entry.method.split('(').next().unwrap_or_default();
    let mut beginnings = name.rmatch_indices('.').map(|(at, _)| &name[..at]);
    let by_case = beginnings.clone().find(|start| !start.split('.').any(|part| part.starts_with(char::is_uppercase)));
    beginnings
        .find(|start| folder.ends_with(&format!("/{}", start.replace('.', "/"))))
        .or(by_case)
        .unwrap_or("(no package)")
}

fn section<'a>(name: &'a str, entries: Vec<&'a Entry>, sources: &Sources) -> Section<'a> {
    let summary = Summary::of(entries.iter().copied());
    let mut throws = Vec::new();
    for neighbours in entries.chunk_by(|a, b| a.file == b.file) {
        let text = sources.text(&neighbours[0].file).replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<&str> = text.lines().collect();
        throws.extend(neighbours.iter().map(|entry| Throw {
            entry,
            status: status_word(entry.status),
            exception: simple_name(&entry.exception),
            file_name: entry.file.rsplit('/').next().unwrap_or_default(),
            lines: excerpt(&lines, entry.line as usize),
        }));
    }
    Section { name, summary, percent: percent(summary), throws }
}

fn excerpt(lines: &[&str], line: usize) -> Vec<(usize, String)> {
    let numbers = line.saturating_sub(LINES_BEFORE).max(1)..=line + LINES_AFTER;
    let shown: Vec<(usize, &str)> = numbers.filter_map(|number| Some((number, *lines.get(number - 1)?))).collect();
    let indents = shown.iter().filter_map(|(_, text)| text.find(|c: char| c != ' ' && c != '\t'));
    let margin = indents.min().unwrap_or(0);
    shown
        .into_iter()
        .map(|(number, text)| (number, redact_for_sharing(text).chars().skip(margin).take(MAX_LINE_CHARS).collect()))
        .collect()
}

impl Sources {
    /// Empty if it cannot be read.
    fn text(&self, file: &str) -> String {
        let path = self.root.join(file);
        let encoding = self.encodings.iter().find(|(root, _)| path.starts_with(root)).map_or("UTF-8", |(_, name)| name);
        let bytes = if file.ends_with(".java") { std::fs::read(&path).ok() } else { None };
        let source = bytes.and_then(|bytes| SourceText::decode(bytes, encoding).ok());
        source.map(|source| source.text().to_owned()).unwrap_or_default()
    }
}
