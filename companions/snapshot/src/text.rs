//! The reports for a terminal.

use crate::commands::Recorded;
use crate::recording::masking::Masked;
use crate::report::{Change, Occurrence, Report, Unreached};
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

const OCCURRENCES_SHOWN: usize = 3;
const LINES_SHOWN: usize = 10;
const VALUE_CHARS: usize = 160;
/// How much of what two long values share is shown before they part.
const LEAD_CHARS: usize = 40;

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { library, old, new, summary, .. } = self;
        writeln!(f, "{library} from {old} to {new}")?;
        for dependency in &self.dependencies {
            match (&dependency.old, &dependency.new) {
                (Some(old), Some(new)) => writeln!(f, "  with {} from {old} to {new}", dependency.library)?,
                (None, Some(new)) => writeln!(f, "  with {} {new}, which is new", dependency.library)?,
                _ => writeln!(f, "  without {}", dependency.library)?,
            }
        }
        let open: Vec<&Change> = self.changes.iter().filter(|change| !change.accepted).collect();
        for changes in open.chunk_by(|a, b| a.method == b.method) {
            writeln!(f, "\n{}", changes[0].method)?;
            for change in changes {
                write_change(f, change)?;
            }
        }
        write_blind_spots(f, &self.unreached, &self.masked)?;
        let accepted =
            if summary.accepted > 0 { format!(", besides {} accepted", summary.accepted) } else { String::new() };
        writeln!(
            f,
            "\n{}{accepted}, in {} with {} by {}.",
            if summary.changes == 0 { "No change".into() } else { counted(summary.changes, "change") },
            counted(summary.interactions, "interaction"),
            counted(summary.methods, "method"),
            counted(summary.tests, "test"),
        )?;
        match summary.newly_failing {
            _ if summary.changes == 0 => return Ok(()),
            0 => writeln!(f, "No test that passed fails with {new}.")?,
            count => writeln!(f, "With {new}, {} that passed failed.", counted(count, "test"))?,
        }
        writeln!(f, "Once you have reviewed a change: throwline snapshot accept ID")
    }
}

impl Display for Recorded {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "Recorded {} with {} {} by {} in {}",
            counted(self.interactions, "interaction"),
            self.library,
            self.version,
            counted(self.tests, "test"),
            self.file.display()
        )?;
        if let Some(check) = &self.check {
            let (plain, recording) = (check.plain_seconds, check.recording_seconds);
            writeln!(
                f,
                "One recording took {recording:.1} s and the plain run {plain:.1} s, a ratio of {:.2}.",
                recording / plain
            )?;
            match &check.changed_results[..] {
                [] => writeln!(f, "Recording changed no test's result.")?,
                tests => writeln!(f, "These tests failed in only one of the two: {}", tests.join(", "))?,
            }
        }
        write_blind_spots(f, &self.unreached, &self.masked)
    }
}

fn write_change(f: &mut Formatter<'_>, change: &Change) -> fmt::Result {
    writeln!(f, "  {} [{}]", change.kind.title(), change.id)?;
    let mut seen = BTreeSet::new();
    let distinct = change.occurrences.iter().filter(|one| seen.insert((&one.file, one.line, &one.old, &one.new)));
    let shown: Vec<&Occurrence> = distinct.take(OCCURRENCES_SHOWN).collect();
    for one in &shown {
        let test =
            one.test.iter().map(|test| format!("in {test}{}", if one.test_fails { ", which now fails" } else { "" }));
        writeln!(f, "    {}", place(&one.file, one.line).into_iter().chain(test).collect::<Vec<_>>().join(" "))?;
        let (old, new) = one.shortened();
        writeln!(f, "      {}\n        old: {old}\n        new: {new}", one.part)?;
    }
    match change.count - shown.len() {
        0 => Ok(()),
        more => writeln!(f, "    and {more} more"),
    }
}

fn write_blind_spots(f: &mut Formatter<'_>, unreached: &[Unreached], masked: &[Masked]) -> fmt::Result {
    let used = |one: &Unreached| format!("{} at {}", one.method, place(&one.file, one.line).unwrap_or_default());
    let hidden = |one: &Masked| format!("{}: {}", one.method, Vec::from_iter(one.reasons.iter().cloned()).join(", "));
    let lists: [(&str, Vec<String>); 2] = [
        ("Used, but reached by no test", unreached.iter().map(used).collect()),
        ("Masked", masked.iter().map(hidden).collect()),
    ];
    for (title, lines) in lists.iter().filter(|(_, lines)| !lines.is_empty()) {
        writeln!(f, "\n{title}:")?;
        for line in lines.iter().take(LINES_SHOWN) {
            writeln!(f, "  {line}")?;
        }
        if lines.len() > LINES_SHOWN {
            writeln!(f, "  and {} more; --format json has all", lines.len() - LINES_SHOWN)?;
        }
    }
    Ok(())
}

fn place(file: &Option<String>, line: Option<u32>) -> Option<String> {
    file.as_ref().map(|file| line.map_or_else(|| file.clone(), |line| format!("{file}:{line}")))
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Occurrence {
    /// Old and new, each cut to a line around the place where they part.
    pub fn shortened(&self) -> (String, String) {
        let shared = self.old.chars().zip(self.new.chars()).take_while(|(old, new)| old == new).count();
        let skipped = if shared > VALUE_CHARS - LEAD_CHARS { shared - LEAD_CHARS } else { 0 };
        let cut = |text: &str| {
            let middle: String = text.chars().skip(skipped).take(VALUE_CHARS).collect();
            let dots = |is_cut: bool| if is_cut { "..." } else { "" };
            format!("{}{middle}{}", dots(skipped > 0), dots(text.chars().count() > skipped + VALUE_CHARS))
        };
        (cut(&self.old), cut(&self.new))
    }
}
