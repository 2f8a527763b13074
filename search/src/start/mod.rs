//! Starts the search of a module in real JVMs.

mod fixtures;
mod plugin_fields;

use crate::goal::SearchTarget;
use crate::search::{Search, SearchInputs, WinnerConstraints};
use fixtures::{Fixtures, fixtures};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use throwline_core::baseline::{Observation, TestId};
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::working_copy::WorkingCopy;
use throwline_jvm::{Explorer, Launch, Tool, World};
use throwline_workspace::ProbedModule;

/// Where a search runs.
pub struct SearchSetup<'a> {
    pub probed: &'a ProbedModule,
    pub launch: &'a Launch,
    /// The module's classes with a probe at each target.
    pub probed_classes: &'a Path,
    /// An empty folder that outlasts the search.
    pub folder: &'a Path,
    pub seed: u64,
}

/// The copy of the module's working folder in which the JVMs of a search in `folder` work.
pub fn working_folder(folder: &Path, launch: &Launch) -> PathBuf {
    folder.join(WORK).join(launch.working_dir.file_name().unwrap_or_default())
}

const WORK: &str = "search";

pub fn start(
    setup: SearchSetup,
    tool: &mut Tool,
    wanted: &[SearchTarget],
    constraints: WinnerConstraints,
    progress: &dyn Progress,
) -> Result<Search> {
    progress.start("Learning from the existing tests", None, Unit::Items);
    let SearchSetup { probed, launch, probed_classes, folder, seed } = setup;
    let (module, suite) = (&probed.module, &probed.suite);
    let (steered, stubs) = (folder.join("steered"), folder.join("stubs"));
    // A class loader passes over a folder that does not exist when it is made.
    std::fs::create_dir_all(&stubs).map_err(|cause| Error::io("create", &stubs, &cause))?;
    let graph = tool.steer(probed_classes, &module.test_classes, &steered)?;
    let working_dir = WorkingCopy::new(&launch.working_dir, &folder.join(WORK))?.path;
    let originals: Vec<PathBuf> =
        probed.data_folders().chain([module.test_classes.clone(), module.classes.clone()]).collect();
    let copies =
        originals.iter().filter_map(|folder| Some(working_dir.join(folder.strip_prefix(&launch.working_dir).ok()?)));
    let readable: Vec<PathBuf> = copies.chain(originals.iter().cloned()).collect();
    let classes = [steered, stubs.clone(), module.test_classes.clone(), module.classes.clone()];
    let explorer = Explorer::new(
        launch.guarded(World::Home, &working_dir),
        &classes,
        graph.successors.len(),
        &readable,
        probed.options.jobs,
    )?;

    let is_seed = |seen: &&Observation| !(seen.failed || (probed.options.from_scratch && suite.is_ebt(seen)));
    let seeds: BTreeSet<&TestId> =
        probed.baseline.own.observations.iter().filter(is_seed).filter_map(|seen| seen.test.as_ref()).collect();
    let Fixtures { sources, data_files } = fixtures(probed);
    let inputs = SearchInputs {
        index: &probed.index,
        executor: Box::new(explorer),
        graph: &graph,
        sources,
        recordings: &probed.baseline.own.recordings,
        is_seed: &|test| seeds.contains(test),
        folder: &launch.working_dir,
        data_files,
        compile: &mut |class, source| {
            Ok(tool.compile_test(module, class, source, &[], &stubs)?.iter().map(|error| error.line).collect())
        },
        seed,
    };
    Search::new(inputs, wanted, constraints)
}
