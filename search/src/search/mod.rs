//! A search of one module: its stages and their budgets.

mod findings;
mod prepare;

pub use findings::{FINDINGS_PER_THROW, Finding};
pub use prepare::{Demands, Materials};

use crate::builder::Builder;
use crate::goal::{Goal, Terrain};
use crate::lab::{Lab, Win, Yield};
use crate::program::Program;
use crate::stubs::Stub;
use crate::{mutate, solver};
use std::time::Instant;
use throwline_core::Result;
use throwline_core::index::ThrowId;
use throwline_core::progress::Progress;
use throwline_core::progress::is_past;
use throwline_core::report::Generator;
use throwline_jvm::RunOptions;

const BATCH: usize = 48;
const SOLVER_PASSES: usize = 4;
/// The batches that one throw gets in one pass, unless it keeps coming nearer.
const BATCHES_PER_TURN: usize = 4;
/// A hard throw may take so many times its share from the easy ones.
const MAX_SHARES: usize = 6;
const WATCHED_NODES: usize = 6;
const FRONTIER_NODES: usize = 200;
/// After so many programs have hung or ended the JVM, a throw is given up.
const MAX_DEATHS: usize = 2;

struct Quest {
    goal: Goal,
    runs: usize,
    deaths: usize,
    /// What the guard first refused a program for it.
    attempt: Option<String>,
    programs: usize,
    refused: usize,
    is_tried: bool,
}

impl Quest {
    fn note(&mut self, outcome: &Yield) {
        self.deaths += outcome.deaths;
        self.attempt = self.attempt.take().or(outcome.attempt.clone());
        self.programs += outcome.programs;
        self.refused += outcome.refused;
    }

    /// What the guard refused, if that happened often enough to explain a miss. Any search strays into a refusal.
    fn frequent_attempt(&self) -> Option<&str> {
        if self.refused * 4 >= self.programs { self.attempt.as_deref() } else { None }
    }
}

pub struct Search {
    lab: Lab,
    terrain: Terrain,
    stubs: Vec<Stub>,
    /// What `mutate` starts from.
    seeds: Vec<Program>,
    quests: Vec<Quest>,
}

impl Search {
    /// No batch begins after `until`, here and in [`Self::mutate`].
    pub fn solve(&mut self, until: Option<Instant>, progress: &dyn Progress) -> Result<()> {
        self.lab.generator = Generator::Solver;
        for pass in 0..SOLVER_PASSES {
            for quest in &mut self.quests {
                progress.checkpoint()?;
                // The first pass takes every throw, since a direct test beats one that was found on the way.
                if (pass == 0 || !is_won(&self.lab, quest)) && quest.deaths < MAX_DEATHS && !is_past(until) {
                    quest.is_tried = true;
                    let Lab { catalog, pool, rng, .. } = &mut self.lab;
                    let draw = |_| {
                        let mut builder = Builder::new(catalog, pool, &quest.goal, rng);
                        solver::aim(&mut builder, &self.terrain.writers).map(|_| Program { steps: builder.steps })
                    };
                    let programs = (0..BATCH << pass.min(1)).filter_map(draw).collect();
                    quest.note(&self.lab.try_out(programs, &[])?);
                }
                progress.advance(u64::from(pass + 1 == SOLVER_PASSES));
            }
            self.recheck()?;
        }
        Ok(())
    }

    /// `share` is the number of programs for each throw of the search, on average.
    pub fn mutate(&mut self, share: usize, until: Option<Instant>, progress: &dyn Progress) -> Result<()> {
        self.lab.generator = Generator::Mutate;
        if self.quests.iter().all(|quest| is_won(&self.lab, quest)) {
            return Ok(());
        }
        for batch in self.seeds.chunks(BATCH).take_while(|_| !is_past(until)) {
            progress.checkpoint()?;
            self.lab.try_out(batch.to_vec(), &[])?;
        }
        let (total, start, mut shown) = (share * self.quests.len().max(MAX_SHARES), self.lab.runs, 0);
        let is_open = |lab: &Lab, quest: &Quest| {
            // A test with a flaw is worth a little more searching.
            let limit = if lab.wins[&quest.goal.id].is_empty() { MAX_SHARES * share } else { share / 8 };
            !is_won(lab, quest)
                && quest.runs < limit
                && quest.deaths < MAX_DEATHS
                && !quest.goal.near.is_empty()
                && !is_past(until)
        };
        while self.lab.runs - start < total && self.quests.iter().any(|quest| is_open(&self.lab, quest)) {
            for at in 0..self.quests.len() {
                let mut batches = BATCHES_PER_TURN;
                while batches > 0 && is_open(&self.lab, &self.quests[at]) {
                    progress.checkpoint()?;
                    batches = if self.mutate_once(at)? { BATCHES_PER_TURN } else { batches - 1 };
                }
                let done = ((self.lab.runs - start) * self.quests.len() / total).min(self.quests.len());
                progress.advance((done - std::mem::replace(&mut shown, done)) as u64);
            }
            self.recheck()?;
        }
        self.quests.iter_mut().for_each(|quest| quest.is_tried |= quest.runs > 0 || !is_past(until));
        Ok(())
    }

    /// Returns whether a mutant came nearer.
    fn mutate_once(&mut self, at: usize) -> Result<bool> {
        let (quest, Lab { catalog, pool, rng, archive, .. }) = (&mut self.quests[at], &mut self.lab);
        let frontier: Vec<usize> = archive.frontier(&quest.goal).take(FRONTIER_NODES).collect();
        let draw = |_| {
            let kin = archive.any_of(&quest.goal.kin_nodes, rng).filter(|_| rng.u32(..7) == 0);
            let parent = archive.parent(&frontier, rng).filter(|_| rng.u32(..10) > 0);
            let mut builder = Builder::new(catalog, pool, &quest.goal, rng);
            match (kin, parent) {
                (Some(kin), _) => mutate::continued(&mut builder, &self.terrain.writers, kin),
                (_, Some(parent)) => mutate::mutant(&mut builder, &self.terrain.writers, parent),
                _ => solver::aim(&mut builder, &self.terrain.writers).map(|_| Program { steps: builder.steps }),
            }
        };
        let programs = (0..BATCH).filter_map(draw).collect();
        let before = self.lab.runs;
        let outcome = self.lab.try_out(programs, &frontier[..frontier.len().min(WATCHED_NODES)])?;
        quest.runs += (self.lab.runs - before).max(1);
        quest.note(&outcome);
        Ok(outcome.came_nearer)
    }

    /// Drops the winners that only won through static state which earlier programs left. If an earlier run of the same
    /// program left it, as when a name is registered twice, the program run twice takes its place.
    fn recheck(&mut self) -> Result<()> {
        let lab = &mut self.lab;
        let unchecked = lab.wins.iter().flat_map(|(id, wins)| wins.iter().map(move |win| (*id, win)));
        let (ids, programs): (Vec<ThrowId>, Vec<Program>) =
            unchecked.filter(|(_, win)| !win.is_rechecked).map(|(id, win)| (id, win.program.clone())).unzip();
        if programs.is_empty() {
            return Ok(());
        }
        let mut reload = true;
        for (id, program) in ids.into_iter().zip(programs) {
            let ran = lab.run(vec![program.clone()], RunOptions { reload, ..RunOptions::default() })?;
            let again = ran.first().and_then(|(program, run)| lab.win(id, program, run));
            let twice = if again.is_none() { run_twice(lab, id, &program)? } else { None };
            let wins = lab.wins.entry(id).or_default();
            reload = again.is_none() || wins.iter().any(|win| win.program == program && win.leaves_traces);
            wins.retain(|win| win.program != program || again.is_some());
            wins.iter_mut().filter(|win| win.program == program).for_each(|win| win.is_rechecked = true);
            wins.extend(twice);
            wins.sort_by_key(Win::cost);
        }
        Ok(())
    }

    /// Frees the JVMs' memory until they are needed again.
    pub fn rest(&mut self) {
        self.lab.explorer.stop_jvms();
    }
}

fn run_twice(lab: &mut Lab, id: ThrowId, program: &Program) -> Result<Option<Win>> {
    let ran = lab.run(vec![program.after(program)], RunOptions { reload: true, ..RunOptions::default() })?;
    let win = ran.first().and_then(|(program, run)| lab.win(id, program, run));
    Ok(win.map(|win| Win { leaves_traces: true, is_rechecked: true, ..win }))
}

fn is_won(lab: &Lab, quest: &Quest) -> bool {
    lab.wins[&quest.goal.id].first().is_some_and(|win| win.cost() == win.size)
}
