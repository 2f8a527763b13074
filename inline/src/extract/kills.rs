//! Runs each candidate on a copy of its target, where it must pass, and then on each mutant.

use super::{Job, Subject};
use crate::copies::{self, Method};
use crate::sources::texts;
use std::collections::BTreeMap;
use throwline_core::Result;
use throwline_core::progress::Unit;
use throwline_generate::{in_parallel, one_line};
use throwline_jvm::{Launch, Replayed, Replayer};

/// A target, and 0 for itself or one more than the position of a mutant.
type Variant = (usize, usize);

impl Job<'_> {
    pub(super) fn replay(&mut self) -> Result<()> {
        self.progress.start("Compiling mutants", None, Unit::Items);
        let mut pieces = Vec::new();
        for (id, Subject { target, .. }) in self.subjects.iter().enumerate().filter(|(_, subject)| subject.is_open()) {
            let receiver =
                format!("$in[{}]", target.inputs.iter().position(|input| input.text == "this").unwrap_or_default());
            for (variant, copy) in
                [&target.copy].into_iter().chain(target.mutants.iter().map(|mutant| &mutant.copy)).enumerate()
            {
                let body = format!("{}{copy}{}", target.before, target.after);
                pieces.extend(Method::new(&target.home, id, variant).pieces(
                    (id, variant),
                    &target.file,
                    &body,
                    &receiver,
                ));
            }
        }
        let (classes, launch) = (self.folder("mutants"), &self.exercise.launch);
        let refused = copies::compile(&mut self.exercise.tool, &launch.module, &texts(&self.files), pieces, &classes)?;

        let launch = Launch { classes: vec![classes, launch.module.classes.clone()], ..launch.clone() };
        let options = self.options.options;
        let replayers: Vec<Replayer> =
            (0..options.jobs).map(|_| Replayer::new(&launch, options.candidate_limit)).collect::<Result<_>>()?;
        let open: Vec<(usize, &mut Subject)> =
            self.subjects.iter_mut().enumerate().filter(|(_, subject)| subject.is_open()).collect();
        self.progress.start("Running the candidates on mutants", Some(open.len() as u64), Unit::Items);
        let replay = |replayer: &mut Replayer, (id, subject): (usize, &mut Subject)| {
            subject.reason = match refused.get(&(id, 0)) {
                Some(error) => Some(format!("it does not compile outside its method: {error}")),
                None => keep_passing(id, subject, replayer)?,
            };
            if subject.is_open() {
                find_kills(id, subject, &refused, replayer)?;
            }
            self.progress.advance(1);
            Ok(())
        };
        in_parallel(replayers, open, replay).map(drop)
    }
}

/// Twice, since a statement may change static state. Gives the reason if none is left.
fn keep_passing(id: usize, subject: &mut Subject, replayer: &mut Replayer) -> Result<Option<String>> {
    replayer.reload();
    for _ in 0..2 {
        replayer.set_cases(subject.candidates.iter().map(|candidate| &candidate.case));
        let all = std::mem::take(&mut subject.candidates);
        let verdicts = match replayer.replay(Method::new(&subject.target.home, id, 0).replay(true))? {
            Ok(verdicts) => verdicts,
            Err(ending) => return Ok(Some(format!("on its own {ending}"))),
        };
        if !verdicts.contains(&Replayed::Passed) {
            return Ok(Some(all[0].lacks.clone().unwrap_or_else(|| match verdicts.first() {
                Some(Replayed::Threw(exception)) => {
                    format!("on its recorded inputs alone it throws {}", one_line(exception))
                }
                _ => "on its recorded inputs alone it gives other results".into(),
            })));
        }
        let passing = all.into_iter().zip(verdicts).filter(|(_, verdict)| *verdict == Replayed::Passed);
        subject.candidates = passing.map(|(candidate, _)| candidate).collect();
    }
    Ok(None)
}

fn find_kills(
    id: usize,
    subject: &mut Subject,
    refused: &BTreeMap<Variant, String>,
    replayer: &mut Replayer,
) -> Result<()> {
    replayer.set_cases(subject.candidates.iter().map(|candidate| &candidate.case));
    for at in (0..subject.target.mutants.len()).filter(|at| !refused.contains_key(&(id, at + 1))) {
        // One that hangs does not tell which candidate it hung on, so it counts for nothing.
        if let Ok(verdicts) = replayer.replay(Method::new(&subject.target.home, id, at + 1).replay(false))? {
            subject.mutants |= 1 << at;
            for (candidate, verdict) in subject.candidates.iter_mut().zip(verdicts) {
                candidate.kills |= u32::from(verdict != Replayed::Passed) << at;
            }
        }
    }
    Ok(())
}
