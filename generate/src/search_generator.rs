//! The `solver` and `mutate` generators at work on one module: analysis in, confirmed tests out.

use crate::finish::{Expected, Finish};
use crate::fixtures::{Fixtures, fixtures};
use crate::habits::Habits;
use crate::proposal::{Form, Proposal};
use crate::target::{Route, Target, Wishes};
use crate::verifier::{SEARCH, Verifier};
use crate::workbench::Workbench;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Instant;
use throwline_analysis::destination::{self, Destination};
use throwline_analysis::guard::{Z3, solutions};
use throwline_analysis::traces::{names, own_trace};
use throwline_core::baseline::{Observation, TestId};
use throwline_core::index::{MethodId, ThrowId};
use throwline_core::progress::{Progress, Unit};
use throwline_core::report::Generator;
use throwline_host::parallel;
use throwline_host::working_copy::WorkingCopy;

use throwline_core::progress::is_past;
use throwline_core::trace::{Frame, Trace};
use throwline_core::verdict::Thrown;
use throwline_core::{Error, Result};
use throwline_jvm::Explorer;
use throwline_jvm::World;
use throwline_search::{Aim, Demands, Dialect, FINDINGS_PER_THROW, Finding, Materials, Scope, Search, Typing};

const LEAST_SEARCH: std::time::Duration = std::time::Duration::from_secs(2);
const ROUTES_SOLVED: usize = 3;
const MAX_NEAR_MISS_CHARS: usize = 600;

#[derive(Debug, Clone)]
pub struct SearchOptions {
    /// `solver`, `mutate` or both, in the order in which they run.
    pub generators: Vec<Generator>,
    /// How many programs `mutate` may run for each throw, on average.
    pub mutants: usize,
    pub seed: u64,
}

/// The tests that are proposed for one file.
pub(crate) struct Batch {
    pub destination: Destination,
    pub proposals: Vec<Proposed>,
}

pub(crate) struct Proposed {
    pub id: ThrowId,
    pub generator: Generator,
    /// Every name that the test could have had.
    pub names: Vec<String>,

    pub proposal: Proposal,
}

pub(crate) struct SearchGenerator<'a> {
    bench: &'a Workbench,
    wishes: &'a Wishes,
    pub search: &'a mut Search,
}

impl<'a> SearchGenerator<'a> {
    /// Searches for all `targets` at once, so that what one finds serves the others. It goes on from the `kept` search, if
    /// there is one, and ends by `until`.
    pub fn run<'v: 'a>(
        (verifier, kept): (&mut Verifier<'v>, &'a mut Option<Search>),
        targets: &[&Target],
        wishes: &'a Wishes,
        options: &SearchOptions,
        z3: &Z3,
        until: Option<Instant>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let bench = verifier.bench;
        progress.start("Solving guards", Some(targets.len() as u64), Unit::Items);
        let aim = |(): &mut (), target: &Target| {
            progress.checkpoint()?;
            let z3 = &mut z3.fresh();
            let wanted = if is_past(until) { 0 } else { ROUTES_SOLVED };
            let solve = |route: Route, z3: &mut Z3| (solutions(&bench.index, &route.guard, z3), route.trace);
            let routes = if wanted == 0 { Vec::new() } else { Route::best(bench, target.id, wishes, wanted, z3) };
            let routes =
                routes.into_iter().map(|route| solve(route, z3)).map(|(solutions, trace)| (trace, solutions)).collect();
            let needs_failure = target.own_guard.is_in_catch();
            progress.advance(1);
            Ok(Aim { id: target.id, routes, needs_failure })
        };
        let aims = parallel::map(vec![(); bench.options.jobs], targets.to_vec(), aim)?;

        let demands = demands(bench, wishes)?;
        let search = match kept {
            Some(search) => {
                search.aim_again(&bench.index, &aims, demands, options.seed);
                search
            }
            None => kept.insert(start(verifier, &aims, demands, options.seed, progress)?),
        };
        // Setting up must not leave the search without a turn.
        let until = until.map(|until| until.max(Instant::now() + LEAST_SEARCH));
        for generator in &options.generators {
            let total = Some(aims.len() as u64);
            if *generator == Generator::Solver {
                progress.start("Building calls", total, Unit::Items);
                search.solve(until, progress)?;
            } else {
                progress.start("Mutating near misses", total, Unit::Items);
                search.mutate(options.mutants, until, progress)?;
            }
        }
        Ok(Self { bench, wishes, search })
    }

    /// The winners of one rank, by the file that they belong in.
    pub fn batches(&mut self, targets: &[&Target], rank: usize) -> Result<Vec<Batch>> {
        let mut batches: BTreeMap<PathBuf, (Batch, Habits)> = BTreeMap::new();
        for target in targets {
            let Some(finding) = self.search.finding(&self.bench.index, target.id, rank)? else { continue };
            let Ok(destination) = self.destination(target.id, &finding, rank + 1 == FINDINGS_PER_THROW) else {
                continue;
            };
            let (batch, habits) = batches.entry(destination.source.path.clone()).or_insert_with(|| {
                let habits = Habits::of(self.bench, &destination);
                (Batch { destination, proposals: Vec::new() }, habits)
            });
            let expect = |thrown: &Thrown| {
                let (class, imports) = self.search.exception_name(thrown, &batch.destination.source.class())?;
                Some(Expected::new(thrown.clone(), class, imports, &self.bench.index))
            };
            let Some(expected) = finding.thrown().iter().map(expect).collect::<Option<Vec<_>>>() else { continue };
            let dialect = Dialect { has_lambdas: habits.has_lambdas, folder: &habits.folder().unwrap_or_default() };
            let mut sketches = [Typing::Inferred, Typing::Loose, Typing::Cast]
                .map(|typing| self.search.sketch(&finding, &dialect, typing))
                .to_vec();
            sketches.dedup_by(|later, earlier| (&later.setup, &later.call) == (&earlier.setup, &earlier.call));
            let names = target.test_names(self.bench, &sketches[0], finding.thrown(), habits, self.wishes);
            if sketches[0].uses_folder && habits.folder().is_none() {
                continue;
            }
            let form = |sketch| {
                let (expected, names, habits) = (expected.clone(), names.clone(), habits.clone());
                Form::finished(Finish {
                    sketch,
                    expected,
                    names,
                    habits,
                    imports: Vec::new(),
                    other_messages: Vec::new(),
                })
            };
            let proposal = Proposal::new(target, sketches.into_iter().map(form).collect());
            batch.proposals.push(Proposed { id: target.id, generator: finding.generator(), names, proposal });
        }

        Ok(batches.into_values().map(|(batch, _)| batch).collect())
    }

    /// The statements that came nearest to a throw, if they are few enough for a prompt.
    pub fn near_miss(&self, id: ThrowId) -> Option<String> {
        let sketch = self.search.nearest_miss(id, &Dialect { has_lambdas: false, folder: "" })?;
        let code =
            sketch.setup.iter().map(|statement| format!("{statement}\n")).collect::<String>() + &sketch.call + ";";
        (code.len() <= MAX_NEAR_MISS_CHARS && !sketch.uses_folder).then_some(code)
    }

    /// The test class of what the test calls, if the test can stand there.
    fn destination(&self, id: ThrowId, finding: &Finding, is_last_try: bool) -> Result<Destination> {
        let Workbench { index, suite, .. } = self.bench;
        let named = |path| self.bench.destination_at(path);
        let nowhere = || Error::Input("no test class can hold it".into());
        let package = match (&self.wishes.test_file, &finding.scope) {
            (Some(path), _) => return named(path),
            (None, Scope::TestClass(class)) => return named(&suite.class(class).ok_or_else(nowhere)?.path),
            (None, Scope::Package(package)) => Some(&**package),
            (None, _) => None,
        };
        let is_placed = |method: &MethodId| package.is_none_or(|package| index.owner(*method).package == package);
        let Some(method) = finding.subjects.iter().copied().find(is_placed) else {
            let neighbours = suite
                .sources()
                .filter(|source| Some(source.file.package()) == package && !source.file.tests().is_empty());
            return neighbours
                .filter(|source| !suite.is_extended(source))
                .find_map(|source| named(&source.path).ok())
                .ok_or_else(nowhere);
        };
        let trace =
            Trace { frames: vec![Frame { method, line: index.method(method).start_line }], ..own_trace(index, id) };
        // The usual class may be what kept the earlier tries from passing.
        let choose = if is_last_try { destination::apart } else { destination::choose };
        self.bench.with_conventions(|conventions| choose(index, &trace, suite, conventions))
    }
}

fn demands(bench: &Workbench, wishes: &Wishes) -> Result<Demands> {
    let destination = wishes.test_file.as_ref().map(|path| bench.destination_at(path)).transpose()?;
    let is_named = |id: &MethodId| wishes.via.as_ref().is_some_and(|via| names(&bench.index, *id, via));
    Ok(Demands {
        entries: bench.index.method_ids().filter(is_named).collect(),
        class: destination.map(|destination| destination.source.class()),
    })
}

pub(crate) fn start(
    verifier: &mut Verifier,
    aims: &[Aim],
    demands: Demands,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Search> {
    progress.start("Learning from the existing tests", None, Unit::Items);
    let (bench, launch) = (verifier.bench, verifier.launch);
    let (module, suite) = (&bench.module, &bench.suite);
    let (steered, stubs) = (verifier.empty_folder("steered")?, verifier.empty_folder("stubs")?);
    // A class loader passes over a folder that does not exist when it is made.
    std::fs::create_dir_all(&stubs).map_err(|cause| Error::io("create", &stubs, &cause))?;
    let graph = verifier.tool.steer(&bench.probes.classes, &module.test_classes, &steered)?;
    let working_dir = WorkingCopy::new(&launch.working_dir, &verifier.empty_folder(SEARCH)?)?.path;
    let originals: Vec<PathBuf> =
        bench.data_folders().chain([module.test_classes.clone(), module.classes.clone()]).collect();
    let copies =
        originals.iter().filter_map(|folder| Some(working_dir.join(folder.strip_prefix(&launch.working_dir).ok()?)));
    let readable: Vec<PathBuf> = copies.chain(originals.iter().cloned()).collect();
    let classes = [steered, stubs.clone(), module.test_classes.clone(), module.classes.clone()];
    let explorer = Explorer::new(
        launch.guarded(World::Home, &working_dir),
        &classes,
        graph.successors.len(),
        &readable,
        bench.options.jobs,
    )?;

    let is_seed = |seen: &&Observation| !(seen.failed || (bench.options.from_scratch && suite.is_ebt(seen)));
    let seeds: BTreeSet<&TestId> =
        suite.baseline.observations.iter().filter(is_seed).filter_map(|seen| seen.test.as_ref()).collect();
    let Fixtures { sources, data_files } = fixtures(bench);
    let materials = Materials {
        index: &bench.index,
        explorer,
        graph: &graph,
        sources,
        recordings: &suite.baseline.recordings,
        is_seed: &|test| seeds.contains(test),
        folder: &launch.working_dir,
        data_files,
        compile: &mut |class, source| {
            Ok(verifier.tool.compile_test(module, class, source, &[], &stubs)?.iter().map(|error| error.line).collect())
        },

        seed,
    };
    Search::new(materials, aims, demands)
}
