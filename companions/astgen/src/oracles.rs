//! The oracles: what shows that an engine has refactored a program wrongly.

use crate::engine::{Engine, Reply};
use crate::lab::{Behaviour, Lab, Study};
use crate::program::Program;
use crate::refactoring::{Kind, Refactoring};
use serde::Serialize;
use throwline_core::Result;

/// A result is charged to the first that fires.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Oracle {
    Crash,
    Hang,
    WarningStatus,
    DoesNotCompile,
    Custom,
    Behaviour,
    Inverse,
    Differential,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Failure {
    pub oracle: Oracle,
    /// The same for failures that look alike: it has no line and no value.
    pub symptom: String,
    pub detail: String,
}

#[derive(Debug, Clone)]
pub struct Verdict {
    pub reply: Reply,
    pub failure: Option<Failure>,
}

/// A program that compiles.
pub struct Subject {
    pub program: Program,
    pub study: Study,
    /// It is run when that is first needed.
    behaviour: Option<Behaviour>,
    has_run: bool,
}

impl Subject {
    pub fn new(program: Program, study: Study) -> Self {
        Self { program, study, behaviour: None, has_run: false }
    }

    pub fn takes(&self, refactoring: &Refactoring) -> bool {
        self.study.errors.is_empty() && refactoring.applies_to(&self.program, &self.study.declarations)
    }
}

pub struct Jury {
    pub lab: Lab,
    pub engines: Vec<Box<dyn Engine>>,
}

fn failure(oracle: Oracle, symptom: &str, detail: String) -> Failure {
    Failure { oracle, symptom: symptom.into(), detail }
}

impl Jury {
    /// The verdicts of those engines that offer it, or of the `only` one, each with the engine's position.
    pub fn judge(
        &mut self,
        subject: &mut Subject,
        refactoring: &Refactoring,
        only: Option<usize>,
    ) -> Result<Vec<(usize, Verdict)>> {
        let (mut verdicts, mut agreed) = (Vec::new(), None::<(usize, Program)>);
        for at in 0..self.engines.len() {
            if only.is_some_and(|only| only != at) || !self.engines[at].offers(refactoring.kind) {
                continue;
            }
            let reply = self.engines[at].refactor(&subject.program, refactoring)?;
            let is_fresh = refactoring.is_fresh_rename(&subject.program);
            let failure = match &reply {
                Reply::Crashed(detail) => {
                    Some(failure(Oracle::Crash, detail.lines().next().unwrap_or_default(), detail.clone()))
                }
                Reply::Hung => {
                    Some(failure(Oracle::Hang, "no answer", "it gave no answer in time, and was restarted".into()))
                }
                Reply::Refused(why) => {
                    if is_fresh {
                        Some(failure(Oracle::WarningStatus, "refuses a safe rename", why.clone()))
                    } else {
                        None
                    }
                }
                Reply::Changed(after) => {
                    let study = self.lab.study(after)?;
                    match self.in_result(subject, refactoring, after, &study)? {
                        None if is_fresh => self.in_inverse(at, subject, refactoring, after)?.or_else(|| {
                            let (first, plain) = agreed.get_or_insert((at, study.plain.clone()));
                            let detail = first_difference(plain, &study.plain)?;
                            Some(failure(
                                Oracle::Differential,
                                &format!("differs from {}", self.engines[*first].name()),
                                detail,
                            ))
                        }),
                        found => found,
                    }
                }
            };
            verdicts.push((at, Verdict { reply, failure }));
        }
        Ok(verdicts)
    }

    fn in_result(
        &mut self,
        subject: &mut Subject,
        refactoring: &Refactoring,
        after: &Program,
        study: &Study,
    ) -> Result<Option<Failure>> {
        if let Some(error) = study.errors.first() {
            let symptom = error.code.trim_start_matches("compiler.err.");
            let symptom = if symptom.starts_with("cant.resolve") { "cant.resolve" } else { symptom };
            return Ok(Some(failure(
                Oracle::DoesNotCompile,
                symptom,
                format!("{}:{}: {}", error.file, error.line, error.message),
            )));
        } else if let Some(unmet) = refactoring.unmet_promise(&subject.study.declarations, &study.declarations) {
            return Ok(Some(failure(Oracle::Custom, unmet, unmet.into())));
        }
        // The result first, since the lab still has its classes.
        let new = self.lab.run(after)?;
        if !subject.has_run {
            subject.behaviour = self.lab.run(&subject.program)?;
            subject.has_run = true;
        }
        let Some(old) = subject.behaviour.clone() else { return Ok(None) };
        let as_before = |behaviour: &Behaviour| {
            let is_renamed = refactoring.kind == Kind::RenameClass;
            let named =
                |text: &str| if is_renamed { text.replace(&refactoring.name, &refactoring.class) } else { text.into() };
            (named(&behaviour.printed), behaviour.thrown.as_deref().map(named))
        };
        // A program that differs from itself, as by printing a hash, proves nothing.
        if new.as_ref().map(as_before) == Some(as_before(&old))
            || self.lab.run(&subject.program)?.as_ref() != Some(&old)
        {
            return Ok(None);
        }
        let ending = |behaviour: &Behaviour| {
            behaviour.thrown.as_ref().map_or("returns".into(), |class| format!("throws {class}"))
        };
        Ok(Some(match new {
            None => failure(Oracle::Behaviour, "does not end", "it no longer ends".into()),
            Some(new) if new.thrown != old.thrown => failure(
                Oracle::Behaviour,
                "ends otherwise",
                format!("it {} before, and {} after", ending(&old), ending(&new)),
            ),
            Some(new) => failure(
                Oracle::Behaviour,
                "prints otherwise",
                format!("it prints {}", changed_line(&old.printed, &new.printed)),
            ),
        }))
    }

    fn in_inverse(
        &mut self,
        at: usize,
        subject: &Subject,
        refactoring: &Refactoring,
        after: &Program,
    ) -> Result<Option<Failure>> {
        // Into a name that is still in use, the way back may rightly be refused.
        let inverse = refactoring.inverse();
        let is_safe = inverse.is_fresh_rename(after);
        let detail = match self.engines[at].refactor(after, &inverse)? {
            Reply::Changed(back) if back == subject.program => None,
            Reply::Changed(back) => first_difference(&subject.study.plain, &self.lab.study(&back)?.plain),
            Reply::Refused(why) => {
                if is_safe {
                    Some(format!("it refuses: {why}"))
                } else {
                    None
                }
            }
            Reply::Crashed(detail) => Some(format!("it crashes: {detail}")),
            Reply::Hung => Some("it hangs".into()),
        };
        Ok(detail.map(|detail| failure(Oracle::Inverse, "renaming back does not restore it", detail)))
    }
}

fn first_difference(old: &Program, new: &Program) -> Option<String> {
    let path = old.0.keys().chain(new.0.keys()).find(|path| old.0.get(*path) != new.0.get(*path))?;
    Some(match old.0.get(path).zip(new.0.get(path)) {
        Some((old, new)) => format!("{path} has {}", changed_line(old, new)),
        None => format!("only one has {path}"),
    })
}

fn changed_line(old: &str, new: &str) -> String {
    let same = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count();
    let [old, new] =
        [old, new].map(|text| text.lines().nth(same).map_or("nothing".into(), |line| format!("{:?}", line.trim())));
    format!("{new} in place of {old}")
}
