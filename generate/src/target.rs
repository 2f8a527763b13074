//! A throw to write a test for, and the ways in which a test could get to it.

use crate::habits::Habits;
use crate::naming::behaviours;
use crate::workbench::Workbench;
use std::path::PathBuf;
use throwline_analysis::destination::{self, Destination, is_identifier};
use throwline_analysis::guard::{Z3, guard_of};
use throwline_analysis::traces::{self, MAX_STATIC_FRAMES};
use throwline_core::guard::Guard;
use throwline_core::index::ThrowId;
use throwline_core::trace::Trace;
use throwline_core::verdict::Thrown;
use throwline_core::{Error, Result};
use throwline_search::Sketch;

const ENTRIES_SUGGESTED: usize = 5;
/// The most paths to one throw whose guards are worked out.
const MAX_GUARDS: usize = 16;

/// What the user asked of the test, beyond its throw.
#[derive(Debug, Clone, Default)]
pub struct Wishes {
    /// The method that the test should call.
    pub via: Option<String>,
    /// An absolute path; the file need not exist.
    pub test_file: Option<PathBuf>,
    pub name: Option<String>,
}

impl Wishes {
    /// What can be checked before the project is built.
    pub fn check(&self) -> Result<()> {
        match &self.name {
            Some(name) if !is_identifier(name) => Err(Error::Input(format!(
                "\"{name}\" cannot name a Java method; choose one such as parseRejectsEmptyText"
            ))),
            _ => Ok(()),
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Route {
    pub trace: Trace,
    pub guard: Guard,
}

pub(crate) struct Target {
    pub id: ThrowId,
    /// The best route; with no entry, the throw's own method.
    pub route: Route,
    /// Whether a test can call a method that leads to the throw.
    pub has_entry: bool,
    /// The guard within the throw's own method.
    pub own_guard: Guard,
    /// No existing test fires it, and a new one is welcome.
    pub is_wanted: bool,
}

impl Target {
    pub fn new(bench: &Workbench, id: ThrowId, wishes: &Wishes, z3: &mut Z3) -> Result<Self> {
        let own = Route::along(bench, &traces::own_trace(&bench.index, id), z3);
        let best = Route::best(bench, id, wishes, 1, z3).pop();
        let Some(via) = wishes.via.as_ref().filter(|_| best.is_none()) else {
            let own_guard = own.guard.clone();
            return Ok(Self { id, has_entry: best.is_some(), route: best.unwrap_or(own), own_guard, is_wanted: true });
        };
        let usual = Route::best(bench, id, &Wishes::default(), ENTRIES_SUGGESTED, z3);
        let entries: String =
            usual.iter().map(|route| format!("\n  {}", bench.index.method(route.trace.entry()).signature)).collect();
        let others = if usual.is_empty() { "nor does any other".to_owned() } else { format!("these do:{entries}") };
        Err(Error::Input(format!(
            "no method named {via} that a test can call leads to this throw within {MAX_STATIC_FRAMES} calls; {others}"
        )))
    }

    /// The lower, the likelier a test: one is easiest for a throw near its entry, with an exact guard, outside a `catch`.
    pub fn difficulty(&self) -> usize {
        let obstacles = [(!self.has_entry, 100), (self.own_guard.is_in_catch(), 4), (!self.route.guard.is_exact(), 2)];
        self.route.trace.frames.len()
            + obstacles.iter().filter(|(is_there, _)| *is_there).map(|(_, cost)| cost).sum::<usize>()
    }

    /// The names that suit a test of this throw, best first; never none.
    pub fn test_names(
        &self,
        bench: &Workbench,
        sketch: &Sketch,
        chain: &[Thrown],
        habits: &Habits,
        wishes: &Wishes,
    ) -> Vec<String> {
        let behaviours = behaviours(&bench.index, self.id, &self.own_guard, chain, sketch);
        let subject = sketch.callee.as_deref().unwrap_or("constructor");
        let usual = || behaviours.iter().map(|behaviour| habits.name(subject, behaviour)).collect();
        wishes.name.clone().map_or_else(usual, |name| vec![name])
    }
}

impl Route {
    /// Up to `count` routes with different entries, best first. A path on which the guard cannot hold
    /// is passed over, unless there is no other.
    pub fn best(bench: &Workbench, id: ThrowId, wishes: &Wishes, count: usize, z3: &mut Z3) -> Vec<Self> {
        let Workbench { index, graph, .. } = bench;
        let ranked = traces::ranked(index, graph, id, bench.approaches(id), wishes.via.as_deref());
        let mut budget = 0..MAX_GUARDS;
        let mut feasible = |trace: &Trace| {
            budget.next().map(|_| Self::along(bench, trace, z3)).filter(|route| !route.guard.is_unsatisfiable())
        };
        let routes = traces::pick(index, &ranked, count, &mut feasible);
        if routes.is_empty() {
            ranked.iter().take(1).map(|trace| Self::along(bench, trace, z3)).collect()
        } else {
            routes
        }
    }

    pub fn along(bench: &Workbench, trace: &Trace, z3: &mut Z3) -> Self {
        Self { trace: trace.clone(), guard: guard_of(&bench.index, trace, z3) }
    }

    pub fn destination(&self, bench: &Workbench, wishes: &Wishes) -> Result<Destination> {
        match &wishes.test_file {
            Some(path) => bench.destination_at(path),
            None => bench.with_conventions(|conventions| {
                destination::choose(&bench.index, &self.trace, &bench.suite, conventions)
            }),
        }
    }
}
