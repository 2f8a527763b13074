//! Chooses the program that a throw's next mutant is made from.

use super::{BATCH, Search};
use crate::builder::Builder;
use crate::program::{Program, Step};
use crate::seeds::{spelt_out, with_files_spelt_out};
use crate::state::SearchState;
use crate::values::{chance, pick};
use crate::{mutate, solver};
use std::collections::BTreeSet;
use throwline_core::Result;
use throwline_jvm::RunOptions;

const FRONTIER_NODES: usize = 200;
const RUNS_BEFORE_EACH_CLASS: usize = 1000;
const MAX_CLASSES_TRIED: usize = 2000;
const OWN_TEXTS_TRIED: usize = 16;

impl Search {
    pub(super) fn share_out_seeds(&mut self) {
        for target in &mut self.targets {
            let entries: BTreeSet<_> = target.goal.entries.iter().map(|entry| entry.member).collect();
            let ends_in_entry = |at: &usize| {
                self.seeds[*at].steps.last().and_then(Step::member).is_some_and(|id| entries.contains(&id))
            };
            target.seeds = (0..self.seeds.len()).filter(ends_in_entry).collect();
        }
    }

    /// The nodes whose programs are the parents for the target at this position, nearest first.
    pub(super) fn frontier(&mut self, at: usize) -> Vec<usize> {
        let SearchState { rng, archive, .. } = &mut self.state;
        let mut frontier: Vec<usize> = archive.frontier(&self.targets[at].goal).take(FRONTIER_NODES).collect();
        // The nearest programs may be beyond change, and those some way behind them then deserve most of the turns.
        if frontier.iter().any(|node| archive.is_open_to_change(*node)) && chance(rng, 70) {
            frontier.retain(|node| archive.is_open_to_change(*node));
        }
        frontier
    }

    pub(super) fn next_mutant(&mut self, at: usize, frontier: &[usize]) -> Option<Program> {
        let (target, writers) = (&self.targets[at], &self.goal_graph.writers);
        let SearchState { catalog, pool, rng, archive, wins, .. } = &mut self.state;
        let (parent, kin) = (archive.parent(frontier, rng), archive.any_of(&target.goal.kin_nodes, rng));
        let lender = pick(&target.twins, rng).and_then(|twin| pick(&wins[twin], rng));
        let (seed, draw) = (pick(&target.seeds, rng), rng.u32(..100));
        let mut builder = Builder::new(catalog, pool, &target.goal, rng);
        if let (0..13, Some(kin)) = (draw, kin) {
            mutate::continued(&mut builder, writers, kin)
        } else if let (13..16, Some(parent), Some(lender)) = (draw, parent, lender) {
            mutate::with_borrowed_arguments(&parent.program, &lender.program, catalog)
        } else if let (16..21, Some(seed)) = (draw, seed) {
            // A seed is seldom the smallest program at any node, and only now is it compared with the throw's nearest.
            mutate::changed_once(&mut builder, writers, &self.seeds[*seed])
        } else if let (0..91, Some(parent)) = (draw, parent) {
            mutate::mutant(&mut builder, writers, parent)
        } else {
            solver::call_toward_goal(&mut builder, writers).map(|_| Program { steps: builder.steps })
        }
    }

    /// Tries every class, and the texts that the throw's class writes, in a throw's nearest program. That happens once for
    /// each node, and not before chance has had a turn.
    pub(super) fn try_unguided_inputs(&mut self, at: usize) -> Result<()> {
        let (state, target) = (&mut self.state, &mut self.targets[at]);
        let Some(node) = state.archive.frontier(&target.goal).next() else { return Ok(()) };
        if target.runs < RUNS_BEFORE_EACH_CLASS || !self.swept_nodes.insert(node) {
            return Ok(());
        }
        let Some(nearest) = state.archive.smallest(node) else { return Ok(()) };
        let mut programs = mutate::with_each_class(nearest, &state.pool.classes, &state.catalog);
        programs.truncate(MAX_CLASSES_TRIED);
        // With numbers of its own, a class that writes no text leaves the rest of the search as it is.
        let mut rng = state.rng.clone();
        for _ in 0..OWN_TEXTS_TRIED {
            let mut builder = Builder::new(&state.catalog, &state.pool, &target.goal, &mut rng);
            programs.extend(mutate::with_own_text(&mut builder, &self.goal_graph.writers, nearest));
        }
        for batch in programs.chunks(BATCH) {
            if !target.is_given_up() {
                target.note(&state.try_out(batch.to_vec(), &[node])?);
            }
        }
        Ok(())
    }

    /// Writes out the texts, byte arrays and files that a throw's nearest program hides, once for each node.
    pub(super) fn spell_out_nearest(&mut self, at: usize) -> Result<()> {
        let state = &mut self.state;
        let Some(node) = state.archive.frontier(&self.targets[at].goal).next() else { return Ok(()) };
        if state.archive.is_open_to_change(node) || !self.spelt_nodes.insert(node) {
            return Ok(());
        }
        let nearest = Vec::from_iter(state.archive.smallest(node).cloned());
        for (program, run) in state.run(nearest, RunOptions { with_values: true, ..RunOptions::default() })? {
            let program = spelt_out(&program, &run.values).unwrap_or(program);
            state.try_out(vec![with_files_spelt_out(&program, &state.catalog).unwrap_or(program)], &[node])?;
        }
        Ok(())
    }
}
