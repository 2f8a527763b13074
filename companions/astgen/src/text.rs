//! The reports for a terminal.

use crate::campaign::{Applied, Count, Findings};
use crate::export::Exported;
use crate::generators::Listing;
use crate::oracles::Failure;
use crate::program::Program;
use crate::self_check::SelfCheck;
use crate::supply::Yield;
use similar::TextDiff;
use std::collections::BTreeSet;
use std::fmt::{self, Display, Formatter};

const FAULTS_SHOWN: usize = 3;

impl Display for Listing {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for entry in &self.generators {
            let release = if entry.release > 17 { format!("; needs JDK {}", entry.release) } else { String::new() };
            writeln!(f, "{} ({} trees{release})\n  {}", entry.name, entry.size, entry.about)?;
            writeln!(f, "  {}", entry.refactorings.join(", "))?;
        }
        Ok(())
    }
}

impl Display for Exported {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Yield { programs, duplicates, not_compiling, seconds } = self.tally;
        writeln!(f, "Programs in {}: {programs}, made and checked in {seconds:.1} s.", self.out.display())?;
        writeln!(f, "Left out: {not_compiling} that do not compile, and {duplicates} that repeat another.")
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let oracle = serde_json::to_value(self.oracle).map_err(|_| fmt::Error)?;
        write!(f, "{}: {}", oracle.as_str().unwrap_or_default(), self.detail.replace('\n', "\n    "))
    }
}

impl Display for Findings {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for group in &self.groups {
            let generators = Vec::from_iter(group.generators.iter().copied()).join(", ");
            writeln!(f, "{} {}, {}: {} of {generators}", group.engine, group.version, group.refactoring, group.count)?;
            writeln!(f, "  {}\n  {}\n", group.failure, group.reproduce)?;
        }
        writeln!(f, "{:12} {:18} {:>7} {:>7} {:>7}", "Engine", "Refactoring", "Passed", "Refused", "Failed")?;
        for Count { engine, refactoring, passed, refused, failed, .. } in &self.counts {
            writeln!(f, "{engine:12} {refactoring:18} {passed:7} {refused:7} {failed:7}")?;
        }
        writeln!(f, "\nPrograms: {}. Groups of failures: {}.", self.programs, self.groups.len())
    }
}

impl Display for Applied {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for answer in &self.engines {
            writeln!(f, "{} {}, {}", answer.engine, answer.version, self.refactoring)?;
            if let Some(result) = &answer.result {
                write_changes(f, &self.program, result)?;
            }
            match (&answer.failure, &answer.refused) {
                (Some(failure), _) => writeln!(f, "Failed, {failure}\n")?,
                (None, Some(why)) => writeln!(f, "Refused: {why}\n")?,
                (None, None) => writeln!(f, "Passed.\n")?,
            }
        }
        Ok(())
    }
}

fn write_changes(f: &mut Formatter<'_>, old: &Program, new: &Program) -> fmt::Result {
    for path in BTreeSet::from_iter(old.0.keys().chain(new.0.keys())) {
        let [old, new] = [old, new].map(|program| program.0.get(path).map_or("", String::as_str));
        write!(f, "{}", TextDiff::from_lines(old, new).unified_diff().header(path, path))?;
    }
    Ok(())
}

impl Display for SelfCheck {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for fault in self.faults.iter().take(FAULTS_SHOWN) {
            for (number, line) in (1..).zip(fault.source.lines()) {
                writeln!(f, "{number:3} {line}")?;
            }
            writeln!(
                f,
                "At lines {:?}, {}.\n  throwline says: {}\n  input: {}\n",
                fault.lines, fault.problem, fault.claim, fault.input
            )?;
        }
        writeln!(f, "Programs: {}", self.programs)?;
        writeln!(
            f,
            "Guards: {}, of which {} are exact and {} fired; {} wrong",
            self.guards, self.exact, self.fired, self.wrong_guards
        )?;
        writeln!(f, "Solutions of exact guards: {}; wrong for {} guards", self.solutions, self.wrong_solutions)?;
        writeln!(f, "Throws proved unreachable: {}; {} fired", self.unreachable, self.false_unreachable)
    }
}
