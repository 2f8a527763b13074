//! `astgen test` and `astgen apply`: programs go through the engines, and what fails is grouped and shrunk.

use crate::engine::{Engine, EngineName, Reply};
use crate::export::make_folder;
use crate::generators::Generator;
use crate::lab::Lab;
use crate::oracles::{Failure, Jury, Oracle, Subject, Verdict};
use crate::program::Program;
use crate::refactoring::{Kind, Refactoring};
use crate::shrink::{Case, shrink};
use crate::supply::{Selection, Supply};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::cache;

pub struct Campaign<'a> {
    pub generators: Vec<&'static Generator>,
    /// For each generator.
    pub selection: Selection,
    pub engines: &'a [EngineName],
    /// All, if it is empty.
    pub kinds: &'a [Kind],
    /// A program gets just one of its generator's refactorings, each in turn.
    pub rotates: bool,
    /// For one refactoring.
    pub limit: Duration,
    pub out: &'a Path,
}

/// The JSON of `astgen test`.
#[derive(Debug, Serialize)]
pub struct Findings {
    pub schema: u32,
    pub jdk: u32,
    /// The distinct programs that an engine was given.
    pub programs: usize,
    pub counts: Vec<Count>,
    pub groups: Vec<Group>,
}

#[derive(Debug, Serialize)]
pub struct Count {
    pub engine: String,
    pub version: String,
    pub refactoring: Kind,
    pub passed: usize,
    pub refused: usize,
    pub failed: usize,
}

/// Failures that probably have one cause, with the smallest program found for it.
#[derive(Debug, Serialize)]
pub struct Group {
    pub engine: String,
    pub version: String,
    pub refactoring: String,
    #[serde(flatten)]
    pub failure: Failure,
    pub count: usize,
    pub generators: BTreeSet<&'static str>,
    pub program: Program,
    pub result: Option<Program>,
    pub reproduce: String,
}

/// The engine, the generator, the refactoring, and how it fails.
type Symptom = (usize, &'static str, Refactoring, Oracle, String);

fn jury(engines: &[EngineName], limit: Duration, progress: &dyn Progress) -> Result<Jury> {
    let lab = Lab::prepare(progress)?;
    let distinct = BTreeSet::from_iter(engines);
    let engines = distinct.into_iter().map(|name| name.prepare(&lab.jdk, limit, progress)).collect::<Result<_>>()?;
    Ok(Jury { lab, engines })
}

impl Campaign<'_> {
    pub fn run(&self, progress: &dyn Progress) -> Result<Findings> {
        let is_offered = |own: &Refactoring| self.engines.iter().any(|engine| engine.offers(own.kind));
        if !self.generators.iter().any(|generator| self.refactorings(generator).any(|own| is_offered(&own))) {
            return Err(Error::Input(
                "these engines offer none of the refactorings chosen for these generators; see `throwline astgen list`"
                    .into(),
            ));
        }
        make_folder(self.out)?;
        self.run_with(&mut jury(self.engines, self.limit, progress)?, progress)
    }

    fn refactorings(&self, generator: &'static Generator) -> impl Iterator<Item = Refactoring> {
        generator.refactorings().filter(|own| self.kinds.is_empty() || self.kinds.contains(&own.kind))
    }

    pub(crate) fn run_with(&self, jury: &mut Jury, progress: &dyn Progress) -> Result<Findings> {
        let supplies = self.generators.iter().map(|generator| Supply::new(generator, self.selection, &jury.lab));
        let supplies = supplies.collect::<Result<Vec<_>>>()?;
        let mut tally = Tally::default();
        for (generator, mut supply) in self.generators.iter().zip(supplies) {
            let is_offered = |own: &Refactoring| jury.engines.iter().any(|engine| engine.offers(own.kind));
            let mut refactorings = Vec::from_iter(self.refactorings(generator).filter(is_offered));
            if refactorings.is_empty() {
                continue;
            }
            progress.start(
                &format!("Refactoring {}", generator.name),
                self.selection.limit.map(|limit| limit as u64),
                Unit::Items,
            );
            while let batch @ [_, ..] = &supply.batch(&mut jury.lab)?[..] {
                for (_, program) in batch {
                    let mut subject = Subject::new(program.clone(), jury.lab.study(program)?);
                    let applicable = refactorings.iter().filter(|own| subject.takes(own));
                    for refactoring in Vec::from_iter(applicable.take(if self.rotates { 1 } else { usize::MAX })) {
                        for (at, verdict) in jury.judge(&mut subject, refactoring, None)? {
                            tally.count(at, jury.engines[at].as_ref(), refactoring.kind, &verdict);
                            tally.note(generator, Case::of(at, refactoring, program, verdict));
                        }
                        tally.programs.insert(program.key());
                    }
                    refactorings.rotate_left(1);
                    progress.advance(1);
                }
            }
        }
        let Tally { programs, counts, failures } = tally;
        let groups = self.groups(jury, failures, progress)?;
        Ok(Findings {
            schema: 1,
            jdk: jury.lab.jdk.major,
            programs: programs.len(),
            counts: counts.into_values().collect(),
            groups,
        })
    }

    /// Failures that shrink to one program are one group.
    fn groups(
        &self,
        jury: &mut Jury,
        failures: BTreeMap<Symptom, (usize, Case)>,
        progress: &dyn Progress,
    ) -> Result<Vec<Group>> {
        progress.start("Shrinking the failures", Some(failures.len() as u64), Unit::Items);
        let mut groups: BTreeMap<String, Group> = BTreeMap::new();
        for ((_, generator, ..), (count, case)) in failures {
            let Case { engine, refactoring, program, result, failure } = shrink(jury, case)?;
            let key = cache::key([
                refactoring.to_string().as_str(),
                &jury.lab.study(&program)?.plain.key(),
                &failure.symptom,
            ]);
            let (engine, version) = (jury.engines[engine].name(), jury.engines[engine].version());
            let name = format!("{engine}-{}-{}", refactoring.kind, &key[..8]);
            if let Some(group) = groups.get_mut(&name) {
                group.count += count;
                group.generators.insert(generator);
            } else {
                let folder = self.out.join(format!("{engine}-{}-{}", refactoring.kind, &program.key()[..8]));
                program.write(&folder)?;
                let only =
                    if failure.oracle == Oracle::Differential { String::new() } else { format!(" --engine {engine}") };
                let reproduce = format!("throwline astgen apply {} {refactoring}{only}", shell_word(&folder));
                let (engine, version, refactoring) = (engine.into(), version.into(), refactoring.to_string());
                let generators = [generator].into();
                groups.insert(
                    name,
                    Group { engine, version, refactoring, failure, count, generators, program, result, reproduce },
                );
            }
            progress.advance(1);
        }
        Ok(groups.into_values().collect())
    }
}

/// What the engines have done so far. An engine goes by its position in the jury.
#[derive(Default)]
struct Tally {
    programs: BTreeSet<String>,
    counts: BTreeMap<(usize, Kind), Count>,
    /// How many there are of each, and the smallest.
    failures: BTreeMap<Symptom, (usize, Case)>,
}

impl Tally {
    fn count(&mut self, at: usize, engine: &dyn Engine, refactoring: Kind, verdict: &Verdict) {
        let count = self.counts.entry((at, refactoring)).or_insert_with(|| {
            let (engine, version) = (engine.name().into(), engine.version().into());
            Count { engine, version, refactoring, passed: 0, refused: 0, failed: 0 }
        });
        match (&verdict.failure, &verdict.reply) {
            (Some(_), _) => count.failed += 1,
            (None, Reply::Refused(_)) => count.refused += 1,
            (None, _) => count.passed += 1,
        }
    }

    fn note(&mut self, generator: &Generator, failed: Option<Case>) {
        let Some(case) = failed else { return };
        let symptom =
            (case.engine, generator.name, case.refactoring.clone(), case.failure.oracle, case.failure.symptom.clone());
        let (count, smallest) = self.failures.entry(symptom).or_insert_with(|| (0, case.clone()));
        *count += 1;
        if case.program.size() < smallest.program.size() {
            *smallest = case;
        }
    }
}

fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into_owned() };
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// The JSON of `astgen apply`.
#[derive(Debug, Serialize)]
pub struct Applied {
    pub schema: u32,
    pub refactoring: String,
    pub program: Program,
    pub engines: Vec<Answer>,
}

#[derive(Debug, Serialize)]
pub struct Answer {
    pub engine: String,
    pub version: String,
    pub result: Option<Program>,
    pub refused: Option<String>,
    pub failure: Option<Failure>,
}

/// Judges one refactoring of the program in `folder`, which is not changed.
pub fn apply(
    folder: &Path,
    refactoring: &Refactoring,
    engines: &[EngineName],
    limit: Duration,
    progress: &dyn Progress,
) -> Result<Applied> {
    let program = Program::read(folder)?;
    let offering = Vec::from_iter(engines.iter().copied().filter(|engine| engine.offers(refactoring.kind)));
    if offering.is_empty() {
        return Err(Error::Input(format!("this engine has no {}; leave out --engine", refactoring.kind)));
    }
    let mut jury = jury(&offering, limit, progress)?;
    let mut subject = Subject::new(program.clone(), jury.lab.study(&program)?);
    if let Some(error) = subject.study.errors.first() {
        let place = folder.join(&error.file);
        return Err(Error::Input(format!(
            "the program must compile with java.base alone; {}:{}: {}",
            place.display(),
            error.line,
            error.message
        )));
    } else if !subject.takes(refactoring) {
        return Err(Error::Input(format!(
            "the program has nothing for `{refactoring}`; check the names, the class's relatives, or the marks /*[*/ and /*]*/"
        )));
    }
    progress.start("Refactoring", None, Unit::Items);
    let mut answers = Vec::new();
    for (at, verdict) in jury.judge(&mut subject, refactoring, None)? {
        let (result, refused) = match verdict.reply {
            Reply::Changed(result) => (Some(result), None),
            Reply::Refused(why) => (None, Some(why)),
            Reply::Crashed(_) | Reply::Hung => (None, None),
        };
        let (engine, version) = (jury.engines[at].name().into(), jury.engines[at].version().into());
        answers.push(Answer { engine, version, result, refused, failure: verdict.failure });
    }
    Ok(Applied { schema: 1, refactoring: refactoring.to_string(), program, engines: answers })
}
