//! What a search hands over: shrunk winners, near misses, and reasons.

use super::chance::always_wins;
use super::rivals::best_of_rivals;
use super::shrinking::shrunk;
use super::{MAX_DEATHS, Search};
use crate::catalog::{Catalog, Scope, package_of};
use crate::program::entry_of;
use crate::render;
use crate::render::{Dialect, Names, Typing};
use crate::state::WINS_KEPT;
use crate::win::Win;
use throwline_analysis::style::Sketch;
use throwline_core::Result;
use throwline_core::index::{Index, MethodId, ThrowId};
use throwline_core::report::{GeneratorName, Miss, ReasonCode};
use throwline_core::verdict::Thrown;

/// The winners, and one of them again for a class of its own.
pub const FINDINGS_PER_THROW: usize = WINS_KEPT + 1;

/// A shrunk program that fires a throw.
pub struct Finding {
    win: Win,
    pub scope: Scope,
    /// It is meant for a class of its own, since the usual one may be what kept the earlier findings from passing.
    pub is_apart: bool,
    /// Methods of the classes that the test is about, the likeliest first.
    pub subjects: Vec<MethodId>,
    /// The method that it calls, if its object has that from a supertype.
    pub inherited: Option<MethodId>,
}

impl Finding {
    pub fn generator(&self) -> GeneratorName {
        self.win.generator
    }

    /// What the call throws, then its causes down to the target's exception.
    pub fn thrown(&self) -> &[Thrown] {
        &self.win.thrown
    }
}

impl Search {
    /// The winner of this rank for a throw, shrunk.
    pub fn finding(&mut self, index: &Index, id: ThrowId, rank: usize) -> Result<Option<Finding>> {
        let wins = self.state.wins.get(&id).map_or(&[][..], Vec::as_slice);
        let goal = self.targets.iter().map(|target| &target.goal).find(|goal| goal.id == id);
        let (Some(goal), Some((win, is_apart))) = (goal, attempts(wins, &self.state.catalog).into_iter().nth(rank))
        else {
            return Ok(None);
        };
        let mut win = shrunk(win.clone(), is_apart, rank == 0, goal, index, &mut self.state)?;
        if rank == 0 {
            win = best_of_rivals(win, goal, &self.goal_graph.writers, index, &mut self.state)?;
        }
        if !always_wins(&win, id, &mut self.state)? {
            for target in self.targets.iter_mut().filter(|target| target.goal.id == id) {
                target.is_won_by_chance = true;
            }
            return Ok(None);
        }
        let catalog = &self.state.catalog;
        let (steps, entry) = (&win.program.steps, entry_of(&win.program, catalog));
        let receiver = win
            .program
            .last_receiver(catalog)
            .map(|class| catalog.class(class))
            .filter(|class| class.scope != Scope::Nowhere);
        let of_receiver = receiver.and_then(|class| class.members.iter().find_map(|id| catalog.member(*id).source));
        let inherits = |own: &MethodId| entry.is_none_or(|entry| index.method(entry).owner != index.method(*own).owner);
        let inherited = entry.filter(|_| of_receiver.as_ref().is_some_and(inherits));
        let called = steps.iter().rev().filter_map(|step| catalog.member(step.member()?).source);
        let subjects = of_receiver
            .filter(inherits)
            .into_iter()
            .chain(entry)
            .chain([index.throw(id).method])
            .chain(called)
            .collect();
        Ok(Some(Finding { subjects, inherited, is_apart, scope: win.program.scope(catalog), win }))
    }

    pub fn sketch(&self, finding: &Finding, dialect: &Dialect, typing: Typing) -> Sketch {
        render::sketch(&finding.win.program, Some(&finding.win), &self.state.catalog, &self.stubs, dialect, typing)
    }

    /// The nearest class of an exception that a test in `test_class` can name: as source, and its import.
    pub fn exception_name(&self, thrown: &Thrown, test_class: &str) -> Option<(String, Vec<String>)> {
        let (catalog, scope) = (&self.state.catalog, Scope::TestClass(test_class.into()));
        let mut classes = thrown.classes.iter().filter_map(|name| catalog.class_named(name));
        let class = classes.find(|id| scope.and(&catalog.class(*id).scope) == scope)?;
        let mut names = Names::importing(catalog, package_of(test_class));
        Some((names.of(class), names.imports()))
    }

    /// The program that came nearest to a throw without firing it.
    pub fn nearest_miss(&self, id: ThrowId, dialect: &Dialect) -> Option<Sketch> {
        let goal = &self.targets.iter().find(|target| target.goal.id == id)?.goal;
        let program = self.state.archive.smallest(self.state.archive.frontier(goal).next()?)?;
        Some(render::sketch(program, None, &self.state.catalog, &self.stubs, dialect, Typing::Inferred))
    }

    /// Why the search has no winner for a throw; `None` if time ran out before its turn.
    pub fn obstacle(&self, id: ThrowId) -> Option<Miss> {
        let target = self.targets.iter().find(|target| target.goal.id == id && target.is_tried)?;
        let (goal, archive) = (&target.goal, &self.state.archive);
        let nearest = archive.frontier(goal).next();
        let has_entered = nearest.is_some_and(|node| goal.own_nodes.contains(&node));
        Some(if goal.entries.is_empty() {
            Miss::no_entry()
        } else if !self.state.wins[&id].is_empty() {
            ReasonCode::NoTestClass.because("calls fired it, but no class that the build runs can hold them as a test")
        } else if nearest.is_some() && nearest == goal.near.first().copied() {
            ReasonCode::Caught.because("a call fired it, but the project's own code caught the exception")
        } else if goal.accident_node().is_some_and(|node| archive.smallest(node).is_some()) {
            ReasonCode::NullDereference
                .because("calls got to it only by a null dereference, which is no behaviour to test")
        } else if target.deaths >= MAX_DEATHS {
            ReasonCode::NotFinished.because("calls on the way to it hung or ended the JVM")
        } else if has_entered && goal.wants_failure {
            ReasonCode::NothingFailed.because("calls got into its method, but none made the try block fail")
        } else if has_entered {
            ReasonCode::ConditionNotMet.because("calls got into its method, but none met its condition")
        } else if target.is_too_slow() {
            ReasonCode::NotFinished.because("calls on the way to it were too slow to try many")
        } else if let Some(what) = target.frequent_attempt() {
            ReasonCode::Refused.because(format!("no call got into its method; one was refused, because it {what}"))
        } else {
            ReasonCode::MethodNotReached.because("no call got into its method")
        })
    }

    /// Whether a winner was dropped because it fires the throw only with some random numbers.
    pub fn is_won_by_chance(&self, id: ThrowId) -> bool {
        self.targets.iter().any(|target| target.goal.id == id && target.is_won_by_chance)
    }

    /// Whether any program has fired the throw, even if nothing came of it.
    pub fn has_fired(&self, id: ThrowId) -> bool {
        let node = self.targets.iter().find(|target| target.goal.id == id).and_then(|target| target.goal.near.first());
        node.is_some_and(|node| self.state.archive.smallest(*node).is_some())
    }
}

/// The winners in the order in which they are tried, each with whether it is to stand apart. A direct call in a class of its
/// own makes a better test than one that goes through another class.
fn attempts<'a>(wins: &'a [Win], catalog: &Catalog) -> Vec<(&'a Win, bool)> {
    let Some(best) = wins.first() else { return Vec::new() };
    let (alike, indirect): (Vec<&Win>, Vec<&Win>) = wins.iter().partition(|win| win.is_direct || !best.is_direct);
    let can_move = |win: &&Win| !matches!(win.program.scope(catalog), Scope::TestClass(_));
    let apart = alike.iter().copied().find(can_move).unwrap_or(best);
    let in_usual_class = |win| (win, false);
    alike
        .into_iter()
        .map(in_usual_class)
        .chain([(apart, true)])
        .chain(indirect.into_iter().map(in_usual_class))
        .collect()
}
