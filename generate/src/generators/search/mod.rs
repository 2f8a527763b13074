//! The `solver` and `mutate` generators: one search for a group of throws, then its winners rank by rank.

mod later_lookups;
mod needs;
mod proposals;
mod unplaced;

use super::turn::{Generator, TargetResult, Turn};
use crate::module_jvms::ModuleJvms;
use crate::results::{ModuleResults, Tried};
use crate::targets::{Target, TestConstraints};
use proposals::{Batch, Proposed, Winners};
use std::time::{Duration, Instant};
use throwline_analysis::guard::{Z3, solutions, why_unreachable};
use throwline_analysis::traces::names;
use throwline_core::Result;
use throwline_core::index::{MethodId, ThrowId};
use throwline_core::progress::{Unit, is_past};
use throwline_core::report::GeneratorName;
use throwline_host::files::relative;
use throwline_host::parallel;
use throwline_search::{FINDINGS_PER_THROW, Search, SearchTarget, WinnerConstraints};
use throwline_workspace::ProbedModule;

/// Of a group's share of the budget. The rest is for confirming, which takes about as long.
const SEARCHING_SHARE: f64 = 0.4;
const LEAST_SEARCH: Duration = Duration::from_secs(2);
/// With a budget, so many winners are shrunk and confirmed at a time.
const WINNERS_AT_A_TIME: usize = 12;
const ROUTES_SOLVED: usize = 3;

pub(super) struct SearchGenerator<'a> {
    /// `solver`, `mutate` or both, in the order in which they run.
    pub names: &'a [GeneratorName],
    pub mutants: usize,
    pub seed: u64,
    pub z3: &'a Z3,
}

impl Generator for SearchGenerator<'_> {
    fn generate(&mut self, turn: &mut Turn, jvms: &mut ModuleJvms) -> Result<()> {
        self.search(turn, jvms)?;
        let own = turn.own_targets();
        for target in &own {
            if turn.tried_earlier(target.id).is_none() {
                let obstacle = jvms.search()?.obstacle(target.id);
                let obstacle = obstacle.map(|miss| needs::with_need(miss, turn.probed, target));
                turn.set(target.id, obstacle.map_or(TargetResult::Untried, TargetResult::Missed));
            }
        }
        for rank in 0..FINDINGS_PER_THROW {
            confirm_rank(rank, turn, jvms)?;
        }
        for target in &own {
            if turn.results().lacks_test(target.id) {
                unplaced::explain(target.id, turn, jvms.search()?)?;
                self.account_for_miss(target.id, turn, jvms.search()?);
            }
        }
        turn.end_step(&Vec::from_iter(own.iter().map(|target| target.id)), Tried::Finished);
        Ok(())
    }
}

impl SearchGenerator<'_> {
    /// Searches for all the turn's throws at once, so that what one finds serves the others.
    fn search(&self, turn: &Turn, jvms: &mut ModuleJvms) -> Result<()> {
        let (probed, constraints, progress) = (turn.probed, &turn.constraints, turn.progress);
        let until = turn.deadline().map(|end| {
            let left = end.saturating_duration_since(Instant::now());
            Instant::now() + left.mul_f64(SEARCHING_SHARE * turn.share_of_work)
        });
        let total = Some(turn.targets.len() as u64);
        progress.start("Solving guards", total, Unit::Items);
        let solve = |(): &mut (), target: &Target| {
            progress.checkpoint()?;
            let z3 = &mut self.z3.fresh();
            let mut routes = Vec::new();
            if !is_past(until) {
                for route in target.routes.best(probed, constraints, ROUTES_SOLVED, z3) {
                    routes.push((route.trace, solutions(&probed.index, &route.guard, z3)));
                }
            }
            progress.advance(1);
            let method = probed.index.throw(target.id).method;
            Ok(SearchTarget {
                id: target.id,
                method,
                routes,
                needs_failure: target.own_guard.is_in_catch(),
                ends_in_comparison: target.own_guard.ends_in_comparison(),
                boundaries: target.own_guard.boundaries(),
            })
        };
        let targets = parallel::map(vec![(); probed.options.jobs], turn.targets.clone(), solve)?;

        jvms.aim_search(probed, &targets, winner_constraints(probed, constraints)?, self.seed, progress)?;
        let search = jvms.search()?;
        // Setting up must not leave the search without a turn.
        let until = until.map(|until| until.max(Instant::now() + LEAST_SEARCH));
        for name in self.names {
            if *name == GeneratorName::Solver {
                progress.start("Building calls", total, Unit::Items);
                search.solve(until, progress)?;
            } else {
                progress.start("Mutating near misses", total, Unit::Items);
                search.mutate(self.mutants, until, progress)?;
            }
        }
        Ok(())
    }

    /// Keeps the throw's nearest miss, and tries to prove that it cannot fire.
    fn account_for_miss(&self, id: ThrowId, turn: &mut Turn, search: &mut Search) {
        let probed = turn.probed;
        let has_fired = search.has_fired(id) || !probed.firing(id, false).is_empty();
        if let Some(code) = (Winners { probed, constraints: &turn.constraints, search }).near_miss(id) {
            turn.set_near_miss(id, code);
        }
        // No proof stands against a test that fires the throw, by reflection or otherwise.
        if self.names.contains(&GeneratorName::Solver)
            && !has_fired
            && !turn.is_out_of_time()
            && let Some(proof) = why_unreachable(&probed.index, id, &mut self.z3.fresh())
        {
            turn.set(id, TargetResult::Unreachable(proof));
        }
    }
}

/// Shrinks and confirms the winner of this rank, for each throw that has no test yet.
fn confirm_rank(rank: usize, turn: &mut Turn, jvms: &mut ModuleJvms) -> Result<()> {
    let mut due = turn.own_targets();
    due.retain(|target| match turn.tried_earlier(target.id) {
        _ if !turn.results().lacks_test(target.id) => false,
        None => true,
        Some(Tried::UpToRank(last)) => last < rank,
        Some(Tried::Finished) => false,
    });
    let has_budget = turn.deadline().is_some();
    for targets in due.chunks(if has_budget { WINNERS_AT_A_TIME } else { due.len().max(1) }) {
        if turn.is_out_of_time() {
            for target in targets {
                if rank == 0 && jvms.search()?.has_fired(target.id) {
                    turn.set(target.id, TargetResult::OutOfTime);
                }
            }
            continue;
        }
        if rank == 0 {
            turn.progress.start("Shrinking the winners", None, Unit::Items);
        }
        let batches = Winners { probed: turn.probed, constraints: &turn.constraints, search: jvms.search()? }
            .batches(targets, rank)?;
        if batches.is_empty() {
            continue;
        }
        if !has_budget && !jvms.is_kept() {
            jvms.search()?.stop_jvms();
        }
        let count = batches.iter().map(|batch| batch.proposals.len() as u64).sum();
        turn.progress.start("Confirming tests", Some(count), Unit::Items);
        for batch in batches {
            confirm_batch(batch, rank, turn, jvms)?;
        }
    }
    Ok(())
}

/// Confirms the tests for one file.
fn confirm_batch(batch: Batch, rank: usize, turn: &mut Turn, jvms: &mut ModuleJvms) -> Result<()> {
    turn.progress.checkpoint()?;
    let probed = turn.probed;
    let before = turn.results().edited_files.latest(batch.destination).source;
    let ids: Vec<ThrowId> = batch.proposals.iter().map(|proposed| proposed.id).collect();
    let mut owners = Vec::new();
    let mut proposals = Vec::new();
    for Proposed { id, generator: by, names, statements, proposal } in batch.proposals {
        if let Some(test) = ModuleResults::written_earlier(probed, id, &before.path, &names, &statements) {
            turn.set(id, TargetResult::WrittenEarlier { test, by });
        } else {
            owners.push((id, by));
            proposals.push(proposal);
        }
    }
    let (_, log) = turn.results_and_log();
    log.file(&relative(&probed.root, &before.path));
    let confirmations = jvms.verifier(probed)?.confirm(&before, proposals, log)?;
    for ((id, by), confirmation) in owners.into_iter().zip(confirmations) {
        let result = match confirmation {
            Ok(test) => TargetResult::Confirmed { test: test.into(), by, rank },
            Err(verdict) => {
                let target = turn.targets.iter().find(|target| target.id == id);
                let need = target.map(|target| needs::of_any_test(probed, target)).unwrap_or_default();
                let reason = format!("calls fired it, but as a test the best {verdict}; {need}");
                TargetResult::Missed(verdict.reason_code().because(reason))
            }
        };
        turn.set(id, result);
    }
    turn.end_step(&ids, Tried::UpToRank(rank));
    turn.progress.advance(ids.len() as u64);
    Ok(())
}

fn winner_constraints(probed: &ProbedModule, constraints: &TestConstraints) -> Result<WinnerConstraints> {
    let destination = constraints.test_file.as_ref().map(|path| probed.destination_at(path)).transpose()?;
    let is_named = |id: &MethodId| constraints.via.as_ref().is_some_and(|via| names(&probed.index, *id, via));
    Ok(WinnerConstraints {
        entries: probed.index.method_ids().filter(is_named).collect(),
        class: destination.map(|destination| destination.source.class()),
    })
}
