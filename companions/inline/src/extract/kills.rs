//! Runs each candidate on a copy of its target, where it must pass, and then on each mutant.

use super::candidates::Candidate;
use super::private_values::PrivateValues;
use super::reduction::kills;
use super::samples::Origin;
use super::variations::varied;
use super::wording::Wording;
use super::{Job, Subject};
use crate::copies::{self, Method};
use crate::jvm::statements::Target;
use crate::jvm::{Answer, Case, Replayed, Replayer};
use crate::library::Library;
use crate::sources::texts;
use throwline_core::Result;
use throwline_core::progress::Unit;
use throwline_core::text::one_line;
use throwline_host::parallel;
use throwline_jvm::{Launch, World};

impl Job<'_> {
    pub(super) fn replay(&mut self, library: &Library, private: &PrivateValues) -> Result<()> {
        self.progress.start("Compiling mutants", None, Unit::Items);
        // A piece is owned by its target and its variant: 0 for the statement, or one more than a mutant's position.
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
        let (classes, launch) = (self.folder("mutants"), &self.module_runner.launch);
        let refused =
            copies::compile(&mut self.module_runner.tool, &launch.module, &texts(&self.files), pieces, &classes)?;

        let launch = Launch { classes: vec![classes, launch.module.classes.clone()], ..launch.clone() };
        let options = self.options.options;
        let mut replayers = Vec::new();
        for _ in 0..options.jobs {
            let replayer_in = |world| Replayer::new(&launch, world, options.candidate_limit);
            replayers.push([replayer_in(World::Home)?, replayer_in(World::East)?, replayer_in(World::West)?]);
        }
        let open: Vec<(usize, &mut Subject)> =
            self.subjects.iter_mut().enumerate().filter(|(_, subject)| subject.is_open()).collect();
        self.progress.start("Running the candidates on mutants", Some(open.len() as u64), Unit::Items);
        let replay = |[replayer, east, west]: &mut [Replayer; 3], (id, subject): (usize, &mut Subject)| {
            let Subject { target, candidates, reason, mutants, .. } = subject;
            let mut trial = Trial { id, target, replayer, other_worlds: [east, west] };
            *reason = match refused.get(&(id, 0)) {
                Some(error) => Some(format!("it does not compile outside its method: {error}")),
                None => trial.keep_passing(candidates)?,
            };
            if reason.is_none() {
                let compiled = (0..target.mutants.len()).filter(|at| !refused.contains_key(&(id, at + 1)));
                *mutants = trial.find_kills(candidates, compiled.map(|at| 1 << at).sum())?;
                trial.vary(candidates, *mutants, &Wording::new(target, &self.files[&target.file], library), private)?;
            }
            self.progress.advance(1);
            Ok(())
        };
        parallel::map(replayers, open, replay).map(drop)
    }
}

/// One target's copies, in a JVM like this machine's and in two that are unlike it.
struct Trial<'a> {
    id: usize,
    target: &'a Target,
    replayer: &'a mut Replayer,
    other_worlds: [&'a mut Replayer; 2],
}

impl Trial<'_> {
    fn replay(&mut self, variant: usize, answer: Answer) -> Result<std::result::Result<Vec<Replayed>, String>> {
        self.replayer.replay(Method::new(&self.target.home, self.id, variant).replay(answer))
    }

    /// Twice, since a statement may change static state, and then in the other worlds. Gives the reason if none is left.
    fn keep_passing(&mut self, candidates: &mut Vec<Candidate>) -> Result<Option<String>> {
        self.replayer.reload();
        for _ in 0..2 {
            self.replayer.set_cases(candidates.iter().map(|candidate| &candidate.case));
            let all = std::mem::take(candidates);
            let verdicts = match self.replay(0, Answer::Confirmation)? {
                Ok(verdicts) => verdicts,
                Err(ending) => return Ok(Some(format!("on its own {ending}"))),
            };
            if !verdicts.contains(&Replayed::Passed) {
                return Ok(Some(all[0].lacks.clone().unwrap_or_else(|| match verdicts.first() {
                    Some(Replayed::Threw(exception)) => {
                        format!("on its recorded inputs alone it throws {}", one_line(exception))
                    }
                    Some(Replayed::Attempted(what)) => format!("it {what}"),
                    _ => "on its recorded inputs alone it gives other results".into(),
                })));
            }
            *candidates = passing(all, verdicts);
        }
        let replay = Method::new(&self.target.home, self.id, 0);
        for other in &mut self.other_worlds {
            other.reload();
            other.set_cases(candidates.iter().map(|candidate| &candidate.case));
            let verdicts = other.replay(replay.replay(Answer::Confirmation))?.unwrap_or_default();
            *candidates = passing(std::mem::take(candidates), verdicts);
            if candidates.is_empty() {
                return Ok(Some("it gives other results on another date or machine".into()));
            }
        }
        Ok(None)
    }

    /// Gives those of the `mutants` that ended. One that hangs does not tell on which candidate, so it counts for nothing.
    fn find_kills(&mut self, candidates: &mut [Candidate], mutants: u32) -> Result<u32> {
        self.replayer.set_cases(candidates.iter().map(|candidate| &candidate.case));
        let mut ended = 0;
        for at in (0..self.target.mutants.len()).filter(|at| mutants >> at & 1 == 1) {
            if let Ok(verdicts) = self.replay(at + 1, Answer::Verdict)? {
                ended |= 1 << at;
                for (candidate, verdict) in candidates.iter_mut().zip(verdicts) {
                    candidate.kills |= u32::from(verdict != Replayed::Passed) << at;
                }
            }
        }
        Ok(ended)
    }

    /// Adds the variations of the cheapest candidate that kill one of the `mutants` which all others let live.
    fn vary(
        &mut self,
        candidates: &mut Vec<Candidate>,
        mutants: u32,
        wording: &Wording,
        private: &PrivateValues,
    ) -> Result<()> {
        let alive = mutants & !kills(candidates, 0..candidates.len());
        let cases = varied(&candidates[0].case.values, &self.target.texts);
        if alive == 0 || cases.is_empty() {
            return Ok(());
        }
        self.replayer.reload();
        self.replayer.set_cases(&cases);
        let answers = self.replay(0, Answer::Outputs)?.unwrap_or_default();
        let candidate = |(case, answer): (Case, Replayed)| {
            let Replayed::Gave(outputs) = answer else { return None };
            Candidate::new(self.target, (case.values, outputs), Origin::Generated, wording, private).ok()
        };
        let mut new: Vec<Candidate> = cases.into_iter().zip(answers).filter_map(candidate).collect();
        if !new.is_empty() && self.keep_passing(&mut new)?.is_none() {
            self.find_kills(&mut new, mutants)?;
            candidates.extend(new.into_iter().filter(|candidate| candidate.kills & alive != 0));
        }
        Ok(())
    }
}

fn passing(candidates: Vec<Candidate>, verdicts: Vec<Replayed>) -> Vec<Candidate> {
    let passed = candidates.into_iter().zip(verdicts).filter(|(_, verdict)| *verdict == Replayed::Passed);
    passed.map(|(candidate, _)| candidate).collect()
}
