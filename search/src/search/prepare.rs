//! What a search starts with: the catalog, the stubs, and what the existing tests did.

use super::{BATCH, Search, TargetState};
use crate::archive::Archive;
use crate::catalog::{Catalog, ClassId, DataFile, MemberId, Origin, Scope, Sources, library};
use crate::executor::Executor;
use crate::goal::{Goal, GoalGraph, SearchTarget, caught_in, constants};
use crate::pool::Pool;
use crate::program::{Program, Step, entry_of};
use crate::state::SearchState;
use crate::stubs::{self, Compile};
use crate::{samples, seeds};
use fastrand::Rng;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;
use throwline_core::Result;
use throwline_core::baseline::{Recording, TestId};
use throwline_core::index::{Access, Index, MethodId};
use throwline_core::literal::Literal;
use throwline_core::report::GeneratorName;
use throwline_jvm::{FlowGraph, RunOptions};

const MAX_SEEDS: usize = 6000;
/// A test that talks to a server of its own may hang under the guard, and each such one costs a time limit.
const MAX_DEATHS_OF_SEEDS: usize = 5;

pub struct SearchInputs<'a> {
    pub index: &'a Index,
    pub executor: Box<dyn Executor>,
    pub graph: &'a FlowGraph,
    pub sources: Sources,
    pub recordings: &'a [Recording],
    /// Whether a test's calls may be used.
    pub is_seed: &'a dyn Fn(&TestId) -> bool,
    /// The folder that the tests run in.
    pub folder: &'a Path,
    pub data_files: Vec<DataFile>,
    pub compile: &'a mut Compile<'a>,
    pub seed: u64,
}

/// What the user asked of a winner.
#[derive(Default)]
pub struct WinnerConstraints {
    /// If there are any, a test has to end in a call of one of them.
    pub entries: Vec<MethodId>,
    /// The binary name of the class that a test has to stand in, if that is settled.
    pub class: Option<String>,
}

impl Search {
    pub fn new(inputs: SearchInputs, wanted: &[SearchTarget], constraints: WinnerConstraints) -> Result<Self> {
        let SearchInputs { index, mut executor, graph, mut sources, recordings, .. } = inputs;
        samples::add_to(&mut sources, index, inputs.compile)?;
        let mut catalog = Catalog::load(executor.as_mut(), &sources, index)?;
        catalog.data_files = inputs.data_files.into_iter().map(|file| (file.path.clone(), file)).collect();
        if sources.has_mockito {
            // A mock may be told to throw any of these.
            for class in
                index.method_ids().flat_map(|id| caught_in(index, id)).chain(["java.lang.RuntimeException".into()])
            {
                catalog.name(&class);
                catalog.name(library::failure_for(&class));
            }
            catalog.load_pending(executor.as_mut(), &sources)?;
        }
        let stubs = stubs::load(&mut catalog, inputs.compile, executor.as_mut(), &sources, index)?;

        let names: BTreeSet<&str> = recordings.iter().flat_map(seeds::names).collect();
        for class in names.iter().filter(|name| !name.contains('#')) {
            let _ = catalog.name(class);
        }
        catalog.load_keys(names.iter().copied(), executor.as_mut(), &sources)?;
        let texts = constants(index, [].into_iter(), index.method_ids()).texts;
        let goal_graph = GoalGraph::new(graph, &catalog, index, &texts);
        let mut state = SearchState {
            refused_set_ups: BTreeMap::new(),
            homes: BTreeMap::new(),
            methods: BTreeMap::new(),
            only_reflected: BTreeSet::new(),
            executor,
            sources,
            catalog,
            pool: Pool::default(),
            archive: Archive::new(goal_graph.nodes()),
            rng: Rng::with_seed(inputs.seed),
            wins: BTreeMap::new(),
            generator: GeneratorName::Solver,
            is_acceptable: Box::new(|_, _| true),
            runs: 0,
        };
        learn_stubbed_methods(&mut state, recordings)?;
        let mut seeds: Vec<Program> = recordings
            .iter()
            .flat_map(|recording| seeds::programs(recording, inputs.is_seed, &state.catalog, inputs.folder))
            .collect();
        state.rng.shuffle(&mut seeds);
        seeds.truncate(MAX_SEEDS);
        state.pool = first_pool(&state.catalog, &seeds, &mut state.rng);
        state.pool.texts.extend(texts);
        for recording in recordings {
            for test in seeds::as_written(recording, inputs.is_seed, &state.catalog, inputs.folder) {
                for part in seeds::calls(&test, &state.catalog) {
                    state.pool.add_test(part, &state.catalog);
                }
            }
        }
        let mut search = Self {
            state,
            goal_graph,
            stubs,
            seeds,
            spelt_nodes: BTreeSet::new(),
            swept_nodes: BTreeSet::new(),
            targets: Vec::new(),
        };
        search.set_targets(index, wanted, constraints);
        search.run_seeds()?;
        Ok(search)
    }

    /// Turns to other throws, and keeps all that it has learnt of the module.
    pub fn turn_to(&mut self, index: &Index, wanted: &[SearchTarget], constraints: WinnerConstraints, seed: u64) {
        self.state.rng = Rng::with_seed(seed);
        self.set_targets(index, wanted, constraints);
    }

    fn set_targets(
        &mut self,
        index: &Index,
        wanted: &[SearchTarget],
        WinnerConstraints { entries, class }: WinnerConstraints,
    ) {
        let SearchState { catalog, homes, methods, only_reflected, wins, is_acceptable, .. } = &mut self.state;
        let name_of = |target: &SearchTarget| &index.method(target.method).name;
        let twins_of = |own: &SearchTarget| {
            let is_twin = |other: &&SearchTarget| other.method != own.method && name_of(other) == name_of(own);
            wanted.iter().filter(is_twin).map(|other| other.id).collect()
        };
        let target = |wanted_target| TargetState {
            goal: self.goal_graph.goal(wanted_target, index, catalog),
            twins: twins_of(wanted_target),
            seeds: Vec::new(),
            runs: 0,
            deaths: 0,
            slow_millis: 0,
            attempt: None,
            programs: 0,
            refused: 0,
            is_tried: false,
            is_won_by_chance: false,
        };
        self.targets = wanted.iter().map(target).collect();
        let place = class.map(|class| Scope::TestClass(class.into()));
        *is_acceptable = Box::new(move |program: &Program, catalog: &Catalog| {
            place.as_ref().is_none_or(|place| place.allows(&program.scope(catalog)))
                && (entries.is_empty() || entry_of(program, catalog).is_some_and(|entry| entries.contains(&entry)))
        });
        *wins = wanted.iter().map(|wanted_target| (wanted_target.id, Vec::new())).collect();
        let home = |wanted_target: &SearchTarget| {
            let name = &index.owner(wanted_target.method).binary_name;
            let info = catalog.class_named(name).and_then(|class| catalog.class(class).info.as_ref());
            (wanted_target.id, info.map_or(name, |info| &info.top).clone())
        };
        *homes = wanted.iter().map(home).collect();
        *methods = wanted.iter().map(|wanted_target| (wanted_target.id, wanted_target.method)).collect();
        let is_only_reflected =
            |goal: &&Goal| goal.entries.is_empty() && index.method(goal.method).access == Access::Private;
        *only_reflected =
            self.targets.iter().map(|target| &target.goal).filter(is_only_reflected).map(|goal| goal.id).collect();
    }

    /// Learns from the existing tests. What they fire by themselves is no generator's work.
    fn run_seeds(&mut self) -> Result<()> {
        let state = &mut self.state;
        let (mut parts, mut seen) = (Vec::new(), HashSet::new());
        let (mut waiting, mut deaths) = (std::mem::take(&mut self.seeds), 0);
        let mut has_returned: BTreeSet<MemberId> = BTreeSet::new();
        while !waiting.is_empty() && deaths < MAX_DEATHS_OF_SEEDS {
            let batch: Vec<Program> = waiting.drain(..waiting.len().min(if deaths == 0 { BATCH } else { 1 })).collect();
            let runs = state.run(batch.clone(), RunOptions { with_values: true, ..RunOptions::default() })?;
            for (program, run) in &runs {
                has_returned.extend(program.steps[..run.made.len()].iter().filter_map(Step::member));
            }
            // Only a lone program shows which calls may have hung. No later seed that makes one of those is run.
            if runs.iter().any(|(_, run)| run.died) {
                deaths += 1;
                if let [hung] = &batch[..] {
                    let suspects: Vec<MemberId> =
                        hung.steps.iter().filter_map(Step::member).filter(|id| !has_returned.contains(id)).collect();
                    waiting.retain(|seed| !seed.steps.iter().filter_map(Step::member).any(|id| suspects.contains(&id)));
                }
            }
            for (program, mut run) in runs {
                let spelt =
                    [seeds::spelt_out(&program, &run.values), seeds::with_files_spelt_out(&program, &state.catalog)];
                for whole in spelt.iter().flatten().chain([&program]) {
                    parts.extend(
                        seeds::calls(whole, &state.catalog).filter(|part| seen.insert(part.encode(&state.catalog))),
                    );
                }
                run.thrown.clear();
                state.learn(&Arc::new(program), &run, &[]);
            }
        }
        state.rng.shuffle(&mut parts);
        parts.truncate(MAX_SEEDS);
        self.seeds = parts;
        Ok(())
    }
}

/// Has a mock receive each call that an existing test stubs, so that the catalog can stub it too.
fn learn_stubbed_methods(state: &mut SearchState, recordings: &[Recording]) -> Result<()> {
    let mut programs: Vec<Program> =
        recordings.iter().flat_map(|recording| seeds::stubbed_calls(&recording.calls, &state.catalog)).collect();
    let mut seen = HashSet::new();
    programs.retain(|program| seen.insert(program.encode(&state.catalog)));
    for batch in programs.chunks(BATCH) {
        state.try_out(batch.to_vec(), &[])?;
    }
    Ok(())
}

fn first_pool(catalog: &Catalog, seeds: &[Program], rng: &mut Rng) -> Pool {
    let mut pool = Pool::default();
    let is_nameable = |id: &ClassId| catalog.class(*id).scope != Scope::Nowhere;
    let own = catalog.class_ids().filter(|id| matches!(catalog.class(*id).origin, Origin::Main | Origin::Fixture));
    let mut classes: Vec<ClassId> = own.filter(is_nameable).collect();
    let usual = library::CLASSES.iter().filter_map(|name| catalog.class_named(name));
    classes.extend(usual.cycle().take(library::CLASSES.len().max(classes.len() / 2)));
    let (mut used_classes, mut texts) = (BTreeSet::new(), BTreeSet::new());
    for seed in seeds {
        for (step, position, literal) in seed.literals() {
            match literal {
                Literal::Class(name) => used_classes.extend(catalog.class_named(name)),
                Literal::Text(text) if text.len() <= 40 => drop(texts.insert(text.clone())),
                _ => {}
            }
            if let Some(id) = seed.steps[step].member() {
                pool.add_example(id, position, literal.clone(), rng);
                let member = catalog.member(id);
                if let (Literal::Text(text), Origin::Main) = (literal, catalog.class(member.owner).origin) {
                    pool.count_text(&member.inputs[position].name, member.owner, text);
                }
            }
        }
    }
    pool.classes = classes.into_iter().chain(used_classes).collect();
    pool.texts = texts.into_iter().collect();

    let extensions: BTreeSet<&str> =
        catalog.data_files.keys().filter_map(|path| Path::new(path).extension()?.to_str()).collect();
    let file_names = extensions
        .into_iter()
        .take(6)
        .map(|extension| format!("file.{extension}"))
        .chain(["a.txt".into(), "b.txt".into()]);
    let mut examples: Vec<(&str, usize, String)> = Vec::new();
    examples.extend(
        file_names.flat_map(|name| [library::SCRATCH_FILE, library::SCRATCH_ABSENT].map(|key| (key, 0, name.clone()))),
    );
    examples.extend(library::EXAMPLES.iter().map(|(key, position, text)| (*key, *position, (*text).to_owned())));
    examples.extend(catalog.data_files.keys().map(|path| (library::NEW_FILE, 0, path.clone())));
    for (key, position, text) in examples {
        if let Some(id) = catalog.member_named(key) {
            pool.add_example(id, position, Literal::Text(text.as_str().into()), rng);
        }
    }
    pool.data = catalog.data_files.values().filter_map(|file| file.content.clone()).collect();
    pool
}
