//! The turn of `solver` and `mutate`: a search for each group of throws, then its winners rank by rank.

use super::{OUT_OF_TIME, Run, Survey, SurveyedModule, announce, is_open};
use crate::ledger::{Ledger, Order};
use crate::search_generator::{Batch, Proposed, SearchGenerator, SearchOptions};
use crate::target::Target;
use crate::verifier::Verifier;
use std::collections::BTreeMap;
use std::time::Instant;
use throwline_analysis::guard::{Z3, why_unreachable};
use throwline_core::Result;
use throwline_core::index::ThrowId;
use throwline_core::progress::{Progress, Unit};
use throwline_core::report::{Generator, Status};
use throwline_host::files::relative;
use throwline_search::{FINDINGS_PER_THROW, Search};

/// Of a group's share of the budget. The rest is for confirming, which takes about as long.
const SEARCHING_SHARE: f64 = 0.4;
/// With a budget, so many winners are shrunk and confirmed at a time.
const WINNERS_PER_TURN: usize = 12;

struct Turn<'a, 'b> {
    run: &'a mut Run,
    verifier: &'a mut Verifier<'b>,
    ledger: &'a mut Ledger,
    /// The last rank that an interrupted run tried for each throw; `None` if it had finished.
    tried: &'a BTreeMap<ThrowId, Option<usize>>,
    options: &'a SearchOptions,
    progress: &'a dyn Progress,
}

impl Survey {
    /// Runs `solver` and `mutate` on the open throws.
    pub fn search(&mut self, options: &SearchOptions, progress: &dyn Progress) -> Result<()> {
        let (run, z3) = (&mut self.run, Z3::locate(progress)?);
        let mut left: usize = self.modules.iter().map(|module| module.open_throws().count()).sum();
        for module in &mut self.modules {
            module.give_up_without_framework();
            let SurveyedModule { bench, kit, groups, first_group, ledger } = module;
            let Some(launch) = &bench.launch else { continue };
            let open: Vec<Vec<&Target>> =
                groups.iter().map(|group| group.iter().filter(|target| is_open(target, ledger)).collect()).collect();
            let tried = run.replay(bench, ledger)?;
            for (number, mut targets) in (*first_group..).zip(open) {
                let is_due =
                    |target: &&&Target| ledger.entries.contains_key(&target.id) && tried.get(&target.id) != Some(&None);
                let due = targets.iter().filter(is_due).count();
                if due == 0 || run.is_out_of_time() {
                    continue;
                }
                let share = SEARCHING_SHARE * due as f64 / left.max(due) as f64;
                let until = run
                    .deadline
                    .map(|end| Instant::now() + end.saturating_duration_since(Instant::now()).mul_f64(share));
                if until.is_some() {
                    targets.sort_by_key(|target| target.difficulty());
                }
                left = left.saturating_sub(due);
                let mut kit = kit.borrow_mut();
                let (verifier, kept) = &mut kit.for_search(bench, launch)?;
                Turn { run, verifier, ledger, tried: &tried, options, progress }
                    .take(number, &targets, kept, &z3, until)?;
                kit.rest();
            }
        }
        run.stage += 1;
        progress.finish();
        Ok(())
    }
}

impl Turn<'_, '_> {
    fn take(
        &mut self,
        group: usize,
        targets: &[&Target],
        kept: &mut Option<Search>,
        z3: &Z3,
        until: Option<Instant>,
    ) -> Result<()> {
        let (bench, wishes) = (self.verifier.bench, self.run.wishes.clone());
        let mut generator =
            SearchGenerator::run((self.verifier, kept), targets, &wishes, self.options, z3, until, self.progress)?;
        let own: Vec<&Target> =
            targets.iter().copied().filter(|target| self.ledger.entries.contains_key(&target.id)).collect();
        for target in own.iter().filter(|target| !self.tried.contains_key(&target.id)) {
            match generator.search.obstacle(target.id) {
                Some(obstacle) => self.ledger.set(target.id, Status::Missed, Some(obstacle)),
                None => self.ledger.set(target.id, Status::Uncovered, None),
            }
        }
        for rank in 0..FINDINGS_PER_THROW {
            let is_due = |target: &&Target| {
                self.ledger.lacks_test(target.id)
                    && self.tried.get(&target.id).is_none_or(|last| last.is_some_and(|last| last < rank))
            };
            let due: Vec<&Target> = own.iter().copied().filter(is_due).collect();
            for targets in due.chunks(if until.is_some() { WINNERS_PER_TURN } else { usize::MAX }) {
                if self.run.is_out_of_time() {
                    let unconfirmed =
                        targets.iter().filter(|target| rank == 0 && generator.search.has_fired(target.id));
                    unconfirmed
                        .for_each(|target| self.ledger.set(target.id, Status::Uncovered, Some(OUT_OF_TIME.into())));
                    continue;
                } else if rank == 0 {
                    self.progress.start("Shrinking the winners", None, Unit::Items);
                }
                let batches = generator.batches(targets, rank)?;
                if batches.is_empty() {
                    continue;
                } else if until.is_none() && !self.verifier.rig.is_kept {
                    generator.search.rest();
                }
                let count = batches.iter().map(|batch| batch.proposals.len() as u64).sum();
                self.progress.start("Confirming tests", Some(count), Unit::Items);
                batches.into_iter().try_for_each(|batch| self.confirm(batch, [self.run.stage, group, rank]))?;
            }
        }
        for target in own.iter().filter(|target| self.ledger.lacks_test(target.id)).collect::<Vec<_>>() {
            self.ledger.near_misses.extend(generator.near_miss(target.id).map(|code| (target.id, code)));
            // No proof stands against a test that fires the throw, by reflection or otherwise.
            let may_be_dead = self.options.generators.contains(&Generator::Solver)
                && bench.firing(target.id, false).is_empty()
                && !generator.search.has_fired(target.id)
                && !self.run.is_out_of_time();
            if let Some(proof) =
                may_be_dead.then(|| why_unreachable(&bench.index, target.id, &mut z3.fresh())).flatten()
            {
                self.ledger.set(target.id, Status::Unreachable, Some(proof));
            }
        }
        self.run.note(bench, self.ledger, &own.iter().map(|target| target.id).collect::<Vec<_>>(), None);
        Ok(())
    }

    /// Confirms the tests for one file, and takes those that pass.
    fn confirm(&mut self, batch: Batch, order: Order) -> Result<()> {
        self.progress.checkpoint()?;
        let bench = self.verifier.bench;
        let before = self.ledger.drafts.latest(batch.destination).source;
        let ids: Vec<ThrowId> = batch.proposals.iter().map(|proposed| proposed.id).collect();
        let (mut owners, mut proposals) = (Vec::new(), Vec::new());
        for Proposed { id, generator, names, proposal } in batch.proposals {
            if let Some(test) = Ledger::written_earlier(bench, id, &before.path, &names) {
                self.ledger.credit(id, test, Some(generator));
            } else {
                owners.push((id, generator));
                proposals.push(proposal);
            }
        }
        self.run.log.file(&relative(&bench.root, &before.path));
        let outcomes = self.verifier.confirm(&before, proposals, &mut self.run.log)?;
        for ((id, generator), outcome) in owners.into_iter().zip(outcomes) {
            match outcome {
                Ok(test) => self.ledger.keep(&bench.root, test.candidate(), order, Some(generator)),
                Err(verdict) => self.ledger.set(
                    id,
                    Status::Missed,
                    Some(format!("calls fired it, but as a test the best {verdict}")),
                ),
            }
        }
        self.run.note(bench, self.ledger, &ids, Some(order[2]));
        let entries = ids.iter().map(|id| &self.ledger.entries[id]);
        entries.filter(|entry| entry.test.is_some()).for_each(|entry| announce(entry, self.progress));
        self.progress.advance(ids.len() as u64);
        Ok(())
    }
}
