//! A throw to write a test for, and the ways in which a test could get to it.

use crate::workbench::Workbench;
use std::path::PathBuf;
use throwline_analysis::destination::{self, Destination, is_identifier};
use throwline_analysis::guard::{Z3, guard_of};
use throwline_analysis::traces::{self, MAX_STATIC_FRAMES};
use throwline_core::guard::Guard;
use throwline_core::index::ThrowId;
use throwline_core::trace::Trace;
use throwline_core::{Error, Result};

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
    /// The route that the report shows. It starts at the throw's own method if no test can get there.
    pub route: Route,
    /// The traces to try, best first, that of `route` included.
    pub traces: Vec<Trace>,
}

impl Target {
    pub fn new(bench: &Workbench, id: ThrowId, wishes: &Wishes, z3: &mut Z3) -> Result<Self> {
        let Workbench { index, graph, .. } = bench;
        let usual = traces::traces(index, graph, id, bench.approaches(id));
        let mut traces = match &wishes.via {
            Some(via) => traces::traces_via(index, graph, id, bench.approaches(id), via),
            None => usual.clone(),
        };
        if let (Some(via), []) = (&wishes.via, traces.as_slice()) {
            let entries: String =
                usual.iter().map(|trace| format!("\n  {}", index.method(trace.entry()).signature)).collect();
            let others = if usual.is_empty() { "nor does any other".to_owned() } else { format!("these do:{entries}") };
            return Err(Error::Input(format!(
                "no method named {via} that a test can call leads to this throw within {MAX_STATIC_FRAMES} calls; {others}"
            )));
        }

        // A caller that can never make the throw fire is no place to start.
        let mut routes = traces.iter().map(|trace| Route::along(bench, trace, z3)).enumerate();
        let route = match routes.find(|(_, route)| !route.guard.is_unsatisfiable()) {
            Some((position, route)) => {
                traces.drain(..position);
                route
            }
            None => Route::along(bench, traces.first().unwrap_or(&traces::own_trace(index, id)), z3),
        };
        Ok(Self { id, route, traces })
    }
}

impl Route {
    pub fn along(bench: &Workbench, trace: &Trace, z3: &mut Z3) -> Self {
        Self { trace: trace.clone(), guard: guard_of(&bench.index, trace, z3) }
    }

    pub fn destination(&self, bench: &Workbench, wishes: &Wishes) -> Result<Destination> {
        bench.with_conventions(|conventions| match &wishes.test_file {
            Some(path) => destination::named(path, &bench.module.test_roots, &bench.suite, conventions),
            None => destination::choose(&bench.index, &self.trace, &bench.suite, conventions),
        })
    }
}
