//! A loaded project: its build model, javac's index of each module, and the warm tools.

use crate::building;
use crate::detached::{add_unsaved, detached};
use crate::journal::{Journal, Resumable};
use crate::snapshot::Snapshot;
use crate::store::{Store, fingerprint};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use throwline_analysis::syntax::{MAX_SOURCE_BYTES, check_limits};
use throwline_core::index::Index;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::content::{has_extension, of_bytes};
use throwline_host::files::{Scratch, relative, state_path};
use throwline_jvm::Extension;
use throwline_jvm::{Helper, Tool};
use throwline_project::{Gate, Module, Project, Settings};

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Existing EBTs do not count as coverage.
    pub from_scratch: bool,
    /// Calls of checks are targets too.
    pub preconditions: bool,
    /// The existing tests' calls are recorded, for a search to start from.
    pub records_calls: bool,
    /// The longest that one existing test may run.
    pub test_limit: Duration,
    /// The longest that one candidate may run.
    pub candidate_limit: Duration,
    /// How many cores to use.
    pub jobs: usize,
}

/// How a project is opened.
#[derive(Debug, Clone, Default)]
pub struct Opening {
    pub settings: Settings,
    /// Nothing is taken from earlier runs.
    pub is_fresh: bool,
    pub resumable: Option<Resumable>,
    /// Work on a copy of the classes, since builds may run meanwhile.
    pub is_detached: bool,
    /// Java that the modules' JVMs get besides the helper's.
    pub extension: Option<&'static Extension>,
    /// An editor's text for some Java files, by absolute path.
    pub unsaved: BTreeMap<PathBuf, String>,
}

pub struct Workspace {
    pub(crate) site: Site,
    pub(crate) modules: Vec<IndexedModule>,
    pub(crate) warnings: Warnings,
    pub(crate) journal: Journal,
}

/// What all modules of a project share.
pub(crate) struct Site {
    pub root: PathBuf,
    pub settings: Settings,
    pub gates: Vec<Gate>,
    pub snapshot: Snapshot,
    pub store: Store,
    /// All of them, with or without main code.
    pub modules: Vec<ModuleVersions>,
    /// A fingerprint of the project's files that are no Java source.
    pub data: String,
    /// Holds the classes of a detached project.
    _classes: Option<Scratch>,
}

pub(crate) struct ModuleVersions {
    /// Fingerprints are of this one, whose paths last from run to run.
    pub built: Module,
    /// In a detached project, it has a copy of the classes.
    pub used: Module,
}

pub(crate) struct IndexedModule {
    pub module: Module,
    pub index: Index,
    pub helper: Helper,
    pub tool: Tool,
    /// A fingerprint of what its tests meet besides its own Java code: libraries, settings and data.
    pub surroundings: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Warnings {
    pub messages: Vec<String>,
    /// Something was left out, so the totals may be too low.
    pub partial: bool,
}

impl Warnings {
    pub fn add(&mut self, message: String) {
        if !self.messages.contains(&message) {
            self.messages.push(message);
        }
    }

    pub fn add_gap(&mut self, message: String) {
        self.partial = true;
        self.add(message);
    }

    pub fn add_all(&mut self, others: Warnings) {
        self.partial |= others.partial;
        others.messages.into_iter().for_each(|message| self.add(message));
    }
}

impl Workspace {
    /// Each source root with its charset.
    pub fn encodings(&self) -> Vec<(PathBuf, String)> {
        let modules = self.modules.iter().map(|indexed| &indexed.module);
        modules
            .flat_map(|module| module.source_roots.iter().map(|root| (root.clone(), module.encoding.clone())))
            .collect()
    }

    /// Builds the project and finds its throws. No test is run yet.
    pub fn open(root: &Path, opening: &Opening, progress: &dyn Progress) -> Result<Self> {
        let store = Store::new(root, !opening.is_fresh);
        let _lock = lock_build(root, progress);
        let (built, mut snapshot, journal) = load(root, opening, &store, progress)?;
        let classes = (opening.is_detached || !opening.unsaved.is_empty()).then(Scratch::new).transpose()?;
        let used = classes.as_ref().map_or_else(|| Ok(built.clone()), |scratch| detached(&built, scratch))?;
        snapshot.unsaved = add_unsaved(&used, &opening.unsaved, progress)?;
        let Project { root, modules, notes, gates } = built;
        let roots: Vec<&PathBuf> =
            modules.iter().flat_map(|one| one.source_roots.iter().chain(&one.test_roots)).collect();
        let data =
            snapshot.of_own(|file| !has_extension(file, "java") || !roots.iter().any(|root| file.starts_with(root)));
        let modules =
            modules.into_iter().zip(used.modules).map(|(built, used)| ModuleVersions { built, used }).collect();
        let settings = opening.settings.clone();
        let site = Site { root, settings, gates, snapshot, store, modules, data, _classes: classes };
        let mut warnings = Warnings { messages: notes, partial: false };
        let (mut indexed, mut failure) = (Vec::<IndexedModule>::new(), None);
        for ModuleVersions { built, used } in &site.modules {
            if site.snapshot.java_files(&built.source_roots).is_empty() {
                continue;
            }
            let module = used.clone();
            let mut helper = Helper::prepare(&module.jdk, Some(&site.root), progress)?;
            if let Some(extension) = opening.extension {
                helper = helper.extended(extension, progress)?;
            }
            let mut tool = Tool::new(helper.clone());
            match site.index([built, &module], &opening.unsaved, &mut tool, &mut warnings, progress) {
                Ok(index) => {
                    let is_own_jar = |entry: &&PathBuf| entry.starts_with(&module.build_dir) && entry.is_file();
                    let libraries = built.test_classpath.iter().filter(|entry| !is_own_jar(entry));
                    let surroundings = (fingerprint().add((&site.data, &module.jdk, &module.tests)))
                        .add(site.unsaved_around(&module))
                        .add_classpath(libraries)
                        .finish();
                    // Only the module in hand keeps a JVM, however many there are.
                    indexed.last_mut().into_iter().for_each(|earlier| earlier.tool.stop_jvm());
                    indexed.push(IndexedModule { module, index, helper, tool, surroundings });
                }
                Err(error) => {
                    warnings.add_gap(format!("module {} was not analysed: {error}", module.name));
                    failure = Some(error);
                }
            }
        }
        match failure {
            Some(error) if indexed.is_empty() => Err(error),
            None if indexed.is_empty() => Err(Error::Input(format!(
                "the build at {} has no main Java source; run throwline in a Java project, or name one with --project",
                site.root.display()
            ))),
            _ => Ok(Self { site, modules: indexed, warnings, journal }),
        }
    }
}

/// Builds the project, and analyses nothing.
pub fn built_project(root: &Path, opening: &Opening, progress: &dyn Progress) -> Result<Project> {
    let _lock = lock_build(root, progress);
    Ok(building::built(root, &opening.settings, &Store::new(root, !opening.is_fresh), progress)?.0)
}

/// Two builds in one folder would spoil each other's classes.
pub fn lock_build(root: &Path, progress: &dyn Progress) -> Option<std::fs::File> {
    let lock = std::fs::File::create(state_path(root, "build.lock").ok()?).ok()?;
    if lock.try_lock().is_err() {
        progress.start("Waiting for another throwline to build the project", None, Unit::Items);
        let _ = lock.lock();
    }
    Some(lock)
}

fn load(
    root: &Path,
    opening: &Opening,
    store: &Store,
    progress: &dyn Progress,
) -> Result<(Project, Snapshot, Journal)> {
    let key = |sweep: &Resumable, snapshot: &Snapshot| {
        fingerprint().add((&sweep.options, snapshot.of_own(|_| true))).finish()
    };
    if let Some(sweep) = &opening.resumable
        && let Some(earlier) = sweep.earlier(root)
        && let snapshot = Snapshot::take(root, earlier.originals.clone())
        && earlier.key == key(sweep, &snapshot)
        && let Some(project) = building::cached(root, &snapshot, &Store::new(root, true))
    {
        progress.note("Resuming the sweep that was interrupted");
        return Ok((project, snapshot, sweep.resume(root, earlier)));
    }
    let (project, snapshot) = building::built(root, &opening.settings, store, progress)?;
    let journal = opening.resumable.as_ref().map(|sweep| sweep.start(root, key(sweep, &snapshot)));
    Ok((project, snapshot, journal.unwrap_or_default()))
}

impl Site {
    /// The unsaved text of the other modules.
    fn unsaved_around(&self, module: &Module) -> Vec<(&PathBuf, String)> {
        self.unsaved_outside(&Vec::from_iter(module.source_roots.iter().chain(&module.test_roots)))
    }

    /// The fingerprint of each unsaved text that lies under none of `roots`.
    pub fn unsaved_outside(&self, roots: &[&PathBuf]) -> Vec<(&PathBuf, String)> {
        let is_own = |file: &Path| roots.iter().any(|root| file.starts_with(root));
        self.snapshot
            .unsaved
            .iter()
            .filter(|(file, _)| !is_own(file))
            .map(|(file, text)| (file, of_bytes(text)))
            .collect()
    }

    fn index(
        &self,
        [built, module]: [&Module; 2],
        unsaved: &BTreeMap<PathBuf, String>,
        tool: &mut Tool,
        warnings: &mut Warnings,
        progress: &dyn Progress,
    ) -> Result<Index> {
        let mut sources = self.snapshot.java_files(&module.source_roots);
        sources.retain(|file| {
            let refusal = within_limits(file).err();
            refusal
                .map(|why| warnings.add_gap(format!("{} was not analysed: {why}", relative(&self.root, file))))
                .is_none()
        });
        let key = (fingerprint().add(self.snapshot.of_sources(&module.source_roots)))
            .add((&module.javac_options, &module.encoding, &module.jdk, self.unsaved_around(module)))
            .add_classpath(built.compile_classpath.iter().chain([&built.classes]))
            .finish();
        let index =
            match self.store.text("index", &module.build_dir, &key).and_then(|text| Tool::read_index(&text).ok()) {
                Some(index) => index,
                None => {
                    progress.start(&format!("Finding the throws of {}", module.name), None, Unit::Items);
                    let text = tool.index_text(module, &sources, unsaved)?;
                    self.store.put_text("index", &module.build_dir, &key, &text);
                    Tool::read_index(&text)?
                }
            };
        for problem in &index.problems {
            let file = relative(&self.root, &problem.file);
            warnings.add_gap(format!("{file} was not fully analysed: {}", problem.message));
        }
        Ok(index)
    }
}

/// The indexer names a file that cannot be read.
fn within_limits(file: &Path) -> Result<()> {
    use std::io::Read;
    let mut start = Vec::new();
    let _ = std::fs::File::open(file).and_then(|open| open.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut start));
    check_limits(&start)
}
