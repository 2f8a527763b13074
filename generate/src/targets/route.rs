//! The ways in which a test could get to a throw, each with its guard.

use super::constraints::TestConstraints;
use std::sync::{Mutex, PoisonError};
use throwline_analysis::destination::Destination;
use throwline_analysis::guard::{Z3, guard_of};
use throwline_analysis::{destination, traces};
use throwline_core::Result;
use throwline_core::guard::Guard;
use throwline_core::index::ThrowId;
use throwline_core::trace::Trace;
use throwline_workspace::ProbedModule;

/// The most paths to one throw whose guards are worked out.
const MAX_GUARDS: usize = 16;

#[derive(Debug, Clone)]
pub struct Route {
    pub trace: Trace,
    pub guard: Guard,
}

/// Finds the routes to one throw. It works out the guard along each path once, whoever asks.
pub struct Routes {
    target: ThrowId,
    known: Mutex<Vec<Route>>,
}

impl Route {
    pub fn along(probed: &ProbedModule, trace: &Trace, z3: &mut Z3) -> Self {
        Self { trace: trace.clone(), guard: guard_of(&probed.index, trace, z3) }
    }

    pub fn destination(&self, probed: &ProbedModule, constraints: &TestConstraints) -> Result<Destination> {
        match &constraints.test_file {
            Some(path) => probed.destination_at(path),
            None => probed.with_conventions(|conventions| {
                destination::choose(&probed.index, &self.trace, &probed.suite, conventions)
            }),
        }
    }
}

impl Routes {
    pub fn to(target: ThrowId) -> Self {
        Self { target, known: Mutex::default() }
    }

    /// From the start of the throw's own method.
    pub fn own(&self, probed: &ProbedModule, z3: &mut Z3) -> Route {
        self.along(probed, &traces::own_trace(&probed.index, self.target), z3)
    }

    /// Up to `count` routes with different entries, best first. A path on which the guard cannot hold
    /// is passed over, unless there is no other.
    pub fn best(&self, probed: &ProbedModule, constraints: &TestConstraints, count: usize, z3: &mut Z3) -> Vec<Route> {
        let ProbedModule { index, graph, .. } = probed;
        let ranked =
            traces::ranked(index, graph, self.target, probed.approaches(self.target), constraints.via.as_deref());
        let mut tried = 0;
        let mut feasible = |trace: &Trace| {
            tried += 1;
            if tried > MAX_GUARDS {
                return None;
            }
            let route = self.along(probed, trace, z3);
            if route.guard.is_unsatisfiable() { None } else { Some(route) }
        };
        let routes = traces::pick(index, &ranked, count, &mut feasible);
        match ranked.first() {
            Some(trace) if routes.is_empty() => vec![self.along(probed, trace, z3)],
            _ => routes,
        }
    }

    fn along(&self, probed: &ProbedModule, trace: &Trace, z3: &mut Z3) -> Route {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        match known.iter().find(|route| route.trace.frames == trace.frames) {
            Some(route) => Route { trace: trace.clone(), guard: route.guard.clone() },
            None => known.push_mut(Route::along(probed, trace, z3)).clone(),
        }
    }
}
