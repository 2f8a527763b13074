//! A throw to write a test for.

mod constraints;
mod entry;
mod ignores;
mod route;

pub use constraints::TestConstraints;
pub(crate) use entry::entry_of;
pub(crate) use ignores::{Ignores, unused_ignores};
pub use route::{Route, Routes};

use throwline_analysis::guard::Z3;
use throwline_analysis::style::{Sketch, TestStyle, behaviours};
use throwline_analysis::traces::MAX_STATIC_FRAMES;
use throwline_core::guard::Guard;
use throwline_core::index::ThrowId;
use throwline_core::verdict::Thrown;
use throwline_core::{Error, Result};
use throwline_workspace::ProbedModule;

const ENTRIES_SUGGESTED: usize = 5;
pub struct Target {
    pub id: ThrowId,
    /// The best route; with no entry, the throw's own method.
    pub route: Route,
    pub routes: Routes,
    /// Whether a test can call a method that leads to the throw.
    pub has_entry: bool,
    /// The guard within the throw's own method.
    pub own_guard: Guard,
    /// No existing test fires it, and a new one is welcome.
    pub is_wanted: bool,
}

impl Target {
    pub fn new(probed: &ProbedModule, id: ThrowId, constraints: &TestConstraints, z3: &mut Z3) -> Result<Self> {
        let routes = Routes::to(id);
        let own = routes.own(probed, z3);
        let best = routes.best(probed, constraints, 1, z3).pop();
        let (Some(via), None) = (&constraints.via, &best) else {
            let own_guard = own.guard.clone();
            return Ok(Self {
                id,
                has_entry: best.is_some(),
                route: best.unwrap_or(own),
                routes,
                own_guard,
                is_wanted: true,
            });
        };
        let usual = routes.best(probed, &TestConstraints::default(), ENTRIES_SUGGESTED, z3);
        let entries: String =
            usual.iter().map(|route| format!("\n  {}", probed.index.method(route.trace.entry()).signature)).collect();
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
        probed: &ProbedModule,
        sketch: &Sketch,
        chain: &[Thrown],
        style: &TestStyle,
        constraints: &TestConstraints,
    ) -> Vec<String> {
        let behaviours = behaviours(&probed.index, self.id, &self.own_guard, chain, sketch);
        let subject = sketch.callee.as_deref().unwrap_or("constructor");
        match &constraints.name {
            Some(name) => vec![name.clone()],
            None => behaviours.iter().flat_map(|behaviour| style.names.names(subject, behaviour)).collect(),
        }
    }
}
