//! A search of one module: its stages and their budgets.

use crate::archive::Archive;
use crate::builder::Builder;
use crate::catalog::{Catalog, ClassId, Origin, Scope, Sources, library, package_of};
use crate::goal::{Aim, Goal, Terrain, constants};
use crate::lab::{Lab, WINS_KEPT, Win, top_level};
use crate::pool::Pool;
use crate::program::Program;
use crate::render::{self, Dialect, Names, Sketch, Typing};
use crate::shrink::{Judge, shrink};
use crate::stubs::{self, Stub};
use crate::{mutate, seeds, solver};
use fastrand::Rng;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use throwline_core::Result;
use throwline_core::baseline::{Recording, TestId};
use throwline_core::index::{Index, MethodId, ThrowId};
use throwline_core::literal::Literal;
use throwline_core::progress::Progress;
use throwline_core::report::Generator;
use throwline_jvm::{Explorer, FlowGraph, RunOptions, Thrown};

/// The winners, and then the best one again, shrunk with more care for static state.
pub const FINDINGS_PER_THROW: usize = WINS_KEPT + 1;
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
const MAX_SHRINK_RUNS: usize = 2500;
/// Each of these loads the project's classes anew.
const MAX_SHRINK_RUNS_WITH_TRACES: usize = 30;
const MAX_SEEDS: usize = 6000;

pub struct Materials<'a> {
    pub index: &'a Index,
    pub explorer: Explorer,
    pub graph: &'a FlowGraph,
    pub sources: Sources,
    pub recordings: &'a [Recording],
    /// Whether a test's calls may be used.
    pub is_seed: &'a dyn Fn(&TestId) -> bool,
    /// The folder that the tests run in.
    pub folder: &'a Path,
    /// Data files, relative to `folder`, each with its content if that is small.
    pub data_files: Vec<(String, Option<Vec<u8>>)>,
    /// Compiles a class for the explorer from its name and source, and gives the lines with errors.
    pub compile: &'a mut dyn FnMut(&str, &str) -> Result<Vec<u32>>,
    /// If there are any, a test has to end in a call of one of them.
    pub required_entries: Vec<MethodId>,
    pub seed: u64,
}

/// A shrunk program that fires a throw.
pub struct Finding {
    win: Win,
    pub scope: Scope,

    /// Methods of the classes that the test is about, the likeliest first.
    pub subjects: Vec<MethodId>,
}

impl Finding {
    pub fn generator(&self) -> Generator {
        self.win.generator
    }

    /// What the call throws, then its causes down to the target's exception.
    pub fn thrown(&self) -> &[Thrown] {
        &self.win.thrown
    }
}

struct Quest {
    goal: Goal,
    runs: usize,
    deaths: usize,
}

pub struct Search {
    lab: Lab,
    terrain: Terrain,
    stubs: Vec<Stub>,
    /// Those that have yet to run.
    seeds: Vec<Program>,
    quests: Vec<Quest>,
}

impl Search {
    pub fn new(materials: Materials, aims: &[Aim]) -> Result<Self> {
        let Materials { index, mut explorer, graph, sources, recordings, required_entries, .. } = materials;
        let mut catalog = Catalog::load(&mut explorer, &sources, index)?;
        let stubs = stubs::stubs(&catalog);
        compile_stubs(&stubs, &catalog, materials.compile)?;
        let factories = format!("{}.Stubs#", stubs::PACKAGE);
        catalog.load_keys([factories.as_str()].into_iter(), &mut explorer, &sources)?;
        let made: Vec<_> = catalog.member_ids().filter(|id| catalog.key(*id).starts_with(&factories)).collect();
        for id in made {
            if let Some(number) = catalog.member(id).name.rsplit_once('$').and_then(|(_, number)| number.parse().ok()) {
                catalog.mark_stub(id, number, stubs[number].bulk());
                catalog.offer(vec![id]);
            }
        }

        let names: BTreeSet<&str> = recordings.iter().flat_map(seeds::names).collect();
        names.iter().filter(|name| !name.contains('#')).for_each(|class| _ = catalog.name(class));
        catalog.load_keys(names.iter().copied(), &mut explorer, &sources)?;
        let mut seeds: Vec<Program> = recordings
            .iter()
            .flat_map(|recording| seeds::programs(recording, materials.is_seed, &catalog, materials.folder))
            .collect();
        let mut rng = Rng::with_seed(materials.seed);
        rng.shuffle(&mut seeds);
        seeds.truncate(MAX_SEEDS);

        let mut pool = first_pool(&catalog, &seeds, materials.data_files, &mut rng);
        pool.texts.extend(constants(index, [].into_iter(), index.method_ids()).texts);
        let terrain = Terrain::new(graph, &catalog, index);
        let quests =
            aims.iter().map(|aim| Quest { goal: terrain.goal(aim, index, &catalog), runs: 0, deaths: 0 }).collect();
        let is_acceptable = Box::new(move |program: &Program, catalog: &Catalog| {
            required_entries.is_empty()
                || entry_of(program, catalog).is_some_and(|entry| required_entries.contains(&entry))
        });
        let (archive, wins) = (Archive::new(terrain.nodes()), aims.iter().map(|aim| (aim.id, Vec::new())).collect());
        let homes = aims
            .iter()
            .map(|aim| (aim.id, top_level(&index.owner(index.throw(aim.id).method).binary_name).to_owned()))
            .collect();
        let lab = Lab {
            homes,
            explorer,
            sources,
            catalog,
            pool,
            archive,
            rng,
            wins,
            generator: Generator::Solver,
            is_acceptable,
            runs: 0,
        };
        let mut search = Self { lab, terrain, stubs, seeds, quests };
        search.run_seeds()?;
        Ok(search)
    }

    /// Learns from the existing tests. What they fire by themselves is no generator's work.
    fn run_seeds(&mut self) -> Result<()> {
        let lab = &mut self.lab;
        let (mut parts, mut seen) = (Vec::new(), HashSet::new());
        for batch in std::mem::take(&mut self.seeds).chunks(BATCH) {
            for (program, mut run) in
                lab.run(batch.to_vec(), RunOptions { with_values: true, ..RunOptions::default() })?
            {
                for whole in seeds::spelt_out(&program, &run.values).iter().chain([&program]) {
                    parts.extend(
                        seeds::calls(whole, &lab.catalog).filter(|part| seen.insert(part.encode(&lab.catalog))),
                    );
                }
                run.thrown.clear();
                lab.learn(program, &run, &[]);
            }
        }
        lab.rng.shuffle(&mut parts);
        parts.truncate(MAX_SEEDS);
        self.seeds = parts;
        Ok(())
    }

    pub fn solve(&mut self, progress: &dyn Progress) -> Result<()> {
        self.lab.generator = Generator::Solver;
        for pass in 0..SOLVER_PASSES {
            for quest in &mut self.quests {
                // The first pass takes every throw, since a direct test beats one that was found on the way.
                if (pass == 0 || !is_won(&self.lab, quest)) && quest.deaths < MAX_DEATHS {
                    let Lab { catalog, pool, rng, .. } = &mut self.lab;
                    let draw = |_| {
                        let mut builder = Builder::new(catalog, pool, &quest.goal, rng);
                        solver::aim(&mut builder, &self.terrain.writers).map(|_| Program { steps: builder.steps })
                    };
                    let programs = (0..BATCH << pass.min(1)).filter_map(draw).collect();
                    quest.deaths += self.lab.try_out(programs, &[])?.deaths;
                }
                progress.advance(u64::from(pass + 1 == SOLVER_PASSES));
            }
            self.recheck()?;
        }
        Ok(())
    }

    /// `share` is the number of programs for each throw of the search, on average.
    pub fn mutate(&mut self, share: usize, progress: &dyn Progress) -> Result<()> {
        self.lab.generator = Generator::Mutate;
        for batch in std::mem::take(&mut self.seeds).chunks(BATCH) {
            self.lab.try_out(batch.to_vec(), &[])?;
        }
        let (total, start, mut shown) = (share * self.quests.len().max(MAX_SHARES), self.lab.runs, 0);
        let is_open = |lab: &Lab, quest: &Quest| {
            // A test with a flaw is worth a little more searching.
            let limit = if lab.wins[&quest.goal.id].is_empty() { MAX_SHARES * share } else { share / 8 };
            !is_won(lab, quest) && quest.runs < limit && quest.deaths < MAX_DEATHS && !quest.goal.near.is_empty()
        };
        while self.lab.runs - start < total && self.quests.iter().any(|quest| is_open(&self.lab, quest)) {
            for at in 0..self.quests.len() {
                let mut batches = BATCHES_PER_TURN;
                while batches > 0 && is_open(&self.lab, &self.quests[at]) {
                    batches = if self.mutate_once(at)? { BATCHES_PER_TURN } else { batches - 1 };
                }
                let done = ((self.lab.runs - start) * self.quests.len() / total).min(self.quests.len());
                progress.advance((done - std::mem::replace(&mut shown, done)) as u64);
            }
            self.recheck()?;
        }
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
        quest.deaths += outcome.deaths;
        Ok(outcome.came_nearer)
    }

    /// Drops the winners that only won through static state which earlier programs left, if there is any such state.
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
            let wins = lab.wins.entry(id).or_default();
            reload = wins.iter().any(|win| win.program == program && win.leaves_traces);
            wins.retain(|win| win.program != program || again.is_some());
            wins.iter_mut().filter(|win| win.program == program).for_each(|win| win.is_rechecked = true);
        }
        Ok(())
    }

    /// The winner of this rank for a throw, shrunk.
    pub fn finding(&mut self, index: &Index, id: ThrowId, rank: usize) -> Result<Option<Finding>> {
        let Some(win) = self.lab.wins.get(&id).and_then(|wins| wins.get(rank % WINS_KEPT)).cloned() else {
            return Ok(None);
        };
        let reload = win.leaves_traces || rank >= WINS_KEPT;
        let runs_left = if reload { MAX_SHRINK_RUNS_WITH_TRACES } else { MAX_SHRINK_RUNS };
        let mut judge = Shrinking { lab: &mut self.lab, id, win: win.clone(), reload, runs_left };
        shrink(win.program, &mut judge)?;
        let win = Win { generator: win.generator, ..judge.win };
        let catalog = &self.lab.catalog;
        let (steps, entry) = (&win.program.steps, entry_of(&win.program, catalog));
        let receiver = steps
            .last()
            .filter(|step| step.has_receiver(catalog))
            .and_then(|step| steps[step.arguments[0].step()?].made);
        let receiver = receiver.map(|class| catalog.class(class)).filter(|class| class.scope != Scope::Nowhere);
        let of_receiver = receiver.and_then(|class| class.members.iter().find_map(|id| catalog.member(*id).source));
        let inherits = |own: &MethodId| entry.is_none_or(|entry| index.method(entry).owner != index.method(*own).owner);
        let called = steps.iter().rev().filter_map(|step| catalog.member(step.member()?).source);
        let subjects = of_receiver
            .filter(inherits)
            .into_iter()
            .chain(entry)
            .chain([index.throw(id).method])
            .chain(called)
            .collect();
        Ok(Some(Finding { subjects, scope: win.program.scope(catalog), win }))
    }

    pub fn sketch(&self, finding: &Finding, dialect: &Dialect, typing: Typing) -> Sketch {
        render::sketch(&finding.win.program, &self.lab.catalog, &self.stubs, dialect, typing)
    }

    /// The nearest class of an exception that a test in `test_class` can name: as source, and its import.
    pub fn exception_name(&self, thrown: &Thrown, test_class: &str) -> Option<(String, Vec<String>)> {
        let (catalog, scope) = (&self.lab.catalog, Scope::TestClass(test_class.into()));
        let mut classes = thrown.classes.iter().filter_map(|name| catalog.class_named(name));
        // The JDK's own packages hold classes that are public, but not for others to use.
        let is_hidden = |id: ClassId| {
            catalog.class(id).origin == Origin::Jdk && !package_of(&catalog.class(id).name).starts_with("java")
        };
        let class = classes.find(|id| scope.and(&catalog.class(*id).scope) == scope && !is_hidden(*id))?;
        let mut names = Names::importing(catalog);
        Some((names.of(class), names.imports()))
    }

    /// The program that came nearest to a throw without firing it.
    pub fn nearest_miss(&self, id: ThrowId, dialect: &Dialect) -> Option<Sketch> {
        let goal = &self.quests.iter().find(|quest| quest.goal.id == id)?.goal;
        let program = self.lab.archive.smallest(self.lab.archive.frontier(goal).next()?)?;
        Some(render::sketch(program, &self.lab.catalog, &self.stubs, dialect, Typing::Inferred))
    }

    /// Why the search has no winner for a throw.
    pub fn obstacle(&self, id: ThrowId) -> String {
        let Some(Quest { goal, deaths, .. }) = self.quests.iter().find(|quest| quest.goal.id == id) else {
            return String::new();
        };
        let nearest = self.lab.archive.frontier(goal).next();
        match nearest.map(|node| (goal.near.first() == Some(&node), goal.own_nodes.contains(&node))) {
            _ if goal.entries.is_empty() => "no method that a test can call leads to it",
            _ if !self.lab.wins[&id].is_empty() => {
                "calls fired it, but no class that the build runs can hold them as a test"
            }
            Some((true, _)) => "a call fired it, but the project's own code caught the exception",
            _ if *deaths >= MAX_DEATHS => "calls on the way to it hung or ended the JVM",
            Some((_, true)) if goal.wants_failure => "calls got into its method, but none made the try block fail",
            Some((_, true)) => "calls got into its method, but none met its condition",
            _ => "no call got into its method",
        }
        .to_owned()
    }

    /// Whether any program has fired the throw, even if nothing came of it.
    pub fn has_fired(&self, id: ThrowId) -> bool {
        let node = self.quests.iter().find(|quest| quest.goal.id == id).and_then(|quest| quest.goal.near.first());
        node.is_some_and(|node| self.lab.archive.smallest(*node).is_some())
    }

    /// Frees the JVMs' memory until they are needed again.
    pub fn rest(&mut self) {
        self.lab.explorer.rest();
    }
}

fn is_won(lab: &Lab, quest: &Quest) -> bool {
    lab.wins[&quest.goal.id].first().is_some_and(|win| win.cost() == win.size)
}

/// The method whose code the last step runs first.
fn entry_of(program: &Program, catalog: &Catalog) -> Option<MethodId> {
    let step = program.steps.last()?;
    let member = catalog.member(step.member()?);
    let receiver = step
        .arguments
        .first()
        .and_then(|receiver| program.steps[receiver.step()?].made)
        .filter(|_| member.has_receiver());
    let overrides =
        receiver.into_iter().flat_map(|class| catalog.lineage(class)).flat_map(|class| &catalog.class(class).members);
    let mut overrides = overrides.map(|id| catalog.member(*id)).filter(|other| other.info.key == member.info.key);
    overrides.find_map(|other| other.source).or(member.source)
}

fn compile_stubs(
    stubs: &[Stub],
    catalog: &Catalog,
    compile: &mut dyn FnMut(&str, &str) -> Result<Vec<u32>>,
) -> Result<()> {
    let mut lines: Vec<String> = stubs.iter().enumerate().map(|(number, stub)| stub.factory(number, catalog)).collect();
    // javac reports errors of one phase at a time.
    for _ in 0..4 {
        let source = format!("package {}; public class Stubs {{\n{}\n}}", stubs::PACKAGE, lines.join("\n"));
        let errors = compile(&format!("{}.Stubs", stubs::PACKAGE), &source)?;
        if errors.is_empty() {
            break;
        }
        for line in errors {
            lines.get_mut((line as usize).wrapping_sub(2)).into_iter().for_each(String::clear);
        }
    }
    Ok(())
}

fn first_pool(catalog: &Catalog, seeds: &[Program], data_files: Vec<(String, Option<Vec<u8>>)>, rng: &mut Rng) -> Pool {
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
            seed.steps[step].member().into_iter().for_each(|id| pool.add_example(id, position, literal.clone(), rng));
        }
    }
    pool.classes = classes.into_iter().chain(used_classes).collect();
    pool.texts = texts.into_iter().collect();

    let extensions: BTreeSet<&str> =
        data_files.iter().filter_map(|(path, _)| Path::new(path).extension()?.to_str()).collect();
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
    examples.extend(data_files.iter().map(|(path, _)| (library::NEW_FILE, 0, path.clone())));
    for (key, position, text) in examples {
        catalog
            .member_named(key)
            .into_iter()
            .for_each(|id| pool.add_example(id, position, Literal::Text(text.as_str().into()), rng));
    }
    pool.data = data_files.into_iter().filter_map(|(_, content)| Some(content?.into())).collect();
    pool
}

struct Shrinking<'a> {
    lab: &'a mut Lab,
    id: ThrowId,
    win: Win,
    reload: bool,
    runs_left: usize,
}

impl Judge for Shrinking<'_> {
    fn still_wins(&mut self, program: Program) -> Result<Option<Program>> {
        let Some(left) = self.runs_left.checked_sub(1) else { return Ok(None) };
        let ran = self.lab.run(vec![program], RunOptions { reload: self.reload, ..RunOptions::default() })?;
        self.runs_left = if ran.iter().any(|(_, run)| run.died) { 0 } else { left };
        let is_as_good = |win: &Win| win.cost() - win.size <= self.win.cost() - self.win.size;
        let win = ran.first().and_then(|(program, run)| self.lab.win(self.id, program, run)).filter(is_as_good);
        Ok(win.map(|win| {
            self.win = win;
            self.win.program.clone()
        }))
    }

    fn knowledge(&self) -> (&Catalog, &Pool) {
        (&self.lab.catalog, &self.lab.pool)
    }
}
