//! A project that is built, with javac's index of each module.

use crate::build::{self, add_unsaved, detached};
use crate::cache::{Cache, fingerprint};
use crate::context::{ModuleVersions, ProjectContext};
use crate::options::{LoadOptions, TestOptions};
use crate::sources::SourceState;
use crate::test_hosts::{TestClassOwners, host_of};
use crate::warnings::Warnings;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use throwline_analysis::preconditions::add_preconditions;
use throwline_analysis::syntax::{MAX_SOURCE_BYTES, check_limits};
use throwline_core::index::Index;
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::content::has_extension;
use throwline_host::files::{GENERATED_NOTICE, Scratch, relative, state_path};
use throwline_jvm::{Helper, Tool};
use throwline_project::{Module, Project};

pub struct IndexedProject {
    pub context: ProjectContext,
    /// Those that have main code and could be analysed.
    pub modules: Vec<IndexedModule>,
    pub warnings: Warnings,
}

pub struct IndexedModule {
    pub module: Module,
    pub index: Index,
    pub tool: Tool,
    /// A fingerprint of what its tests meet besides its own Java code: libraries, settings and data.
    pub surroundings: String,
    pub(crate) test_owners: TestClassOwners,
}

impl IndexedProject {
    /// Builds the project and finds its targets. No test is run yet.
    pub fn open(root: &Path, load: &LoadOptions, options: TestOptions, progress: &dyn Progress) -> Result<Self> {
        let _lock = lock_build(root, progress);
        let cache = Cache::new(root, load.is_fresh);
        let (built, sources) = build::built(root, &load.settings, &cache, progress)?;
        Self::index(built, sources, load, options, progress)
    }

    /// The project as an earlier run built it from `sources`, whatever has been written to its tests since. `None` if
    /// that build is gone.
    pub fn reopen(
        root: &Path,
        sources: SourceState,
        load: &LoadOptions,
        options: TestOptions,
        progress: &dyn Progress,
    ) -> Result<Option<Self>> {
        let _lock = lock_build(root, progress);
        match build::cached(root, &sources, &Cache::new(root, false), true) {
            Some(built) => Self::index(built, sources, load, options, progress).map(Some),
            None => Ok(None),
        }
    }

    fn index(
        built: Project,
        sources: SourceState,
        load: &LoadOptions,
        options: TestOptions,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut warnings = Warnings { messages: built.notes.clone(), partial: false };
        let context = context_of(built, sources, load, progress)?;
        let mut modules: Vec<IndexedModule> = Vec::new();
        let mut failure = None;
        for versions in &context.modules {
            let module = versions.used.clone();
            if context.sources.java_files(&module.source_roots).is_empty() {
                continue;
            }
            let mut helper = Helper::prepare(&module.jdk, Some(&context.root), progress)?;
            if let Some(extension) = load.extension {
                helper = helper.extended(extension, progress)?;
            }
            let mut tool = Tool::new(helper);
            match index_of(versions, &context, &load.unsaved, &mut tool, &mut warnings, progress) {
                Ok(mut index) => {
                    add_preconditions(&mut index, options.preconditions);
                    // Only the module in hand keeps a JVM, however many there are.
                    if let Some(earlier) = modules.last_mut() {
                        earlier.tool.stop_jvm();
                    }
                    let host = if options.uses_test_hosts { host_of(&module, &context) } else { None };
                    modules.push(IndexedModule {
                        surroundings: surroundings(host.unwrap_or(versions), &context),
                        module: host.map_or(module.clone(), |host| module.with_tests_of(&host.used)),
                        test_owners: TestClassOwners::default(),
                        index,
                        tool,
                    });
                }
                Err(error) => {
                    warnings.add_gap(format!("module {} was not analysed: {error}", module.name));
                    failure = Some(error);
                }
            }
        }
        let all: Vec<Module> = modules.iter().map(|indexed| indexed.module.clone()).collect();
        for indexed in &mut modules {
            indexed.test_owners = TestClassOwners::of(&indexed.module, &all);
        }
        match failure {
            Some(error) if modules.is_empty() => Err(error),
            None if modules.is_empty() => Err(Error::Input(format!(
                "the build at {} has no main Java source; run throwline in a Java project, or name one with --project",
                context.root.display()
            ))),
            _ => Ok(Self { context, modules, warnings }),
        }
    }
}

/// Builds the project, and analyses nothing.
pub fn built_project(root: &Path, load: &LoadOptions, progress: &dyn Progress) -> Result<Project> {
    let _lock = lock_build(root, progress);
    Ok(build::built(root, &load.settings, &Cache::new(root, load.is_fresh), progress)?.0)
}

/// Two builds in one folder would spoil each other's classes.
pub fn lock_build(root: &Path, progress: &dyn Progress) -> Option<std::fs::File> {
    let mut lock = std::fs::File::create(state_path(root, "build.lock").ok()?).ok()?;
    let _ = lock.write_all(GENERATED_NOTICE.as_bytes());
    if lock.try_lock().is_err() {
        progress.start("Waiting for another throwline to build the project", None, Unit::Items);
        let _ = lock.lock();
    }
    Some(lock)
}

fn context_of(
    built: Project,
    mut sources: SourceState,
    load: &LoadOptions,
    progress: &dyn Progress,
) -> Result<ProjectContext> {
    let classes = if load.is_detached || !load.unsaved.is_empty() { Some(Scratch::new()?) } else { None };
    let used = match &classes {
        Some(scratch) => detached(&built, scratch)?,
        None => built.clone(),
    };
    sources.unsaved = add_unsaved(&used, &load.unsaved, progress)?;
    let Project { root, modules, gates, .. } = built;
    let roots: Vec<&PathBuf> = modules.iter().flat_map(|one| one.source_roots.iter().chain(&one.test_roots)).collect();
    let data = sources.of_own(|file| !has_extension(file, "java") || !roots.iter().any(|root| file.starts_with(root)));
    let modules = modules.into_iter().zip(used.modules).map(|(built, used)| ModuleVersions { built, used }).collect();
    let cache = Cache::new(&root, load.is_fresh);
    Ok(ProjectContext {
        root,
        settings: load.settings.clone(),
        gates,
        sources,
        cache,
        modules,
        data,
        _classes: classes,
    })
}

fn surroundings(ModuleVersions { built, used }: &ModuleVersions, context: &ProjectContext) -> String {
    let is_own_jar = |entry: &PathBuf| entry.starts_with(&used.build_dir) && entry.is_file();
    let libraries = built.test_classpath.iter().filter(|entry| !is_own_jar(entry));
    let mut print = fingerprint();
    print.add((&context.data, &used.jdk, &used.tests, context.unsaved_around(used)));
    print.add_classpath(libraries).finish()
}

fn index_of(
    ModuleVersions { built, used: module }: &ModuleVersions,
    context: &ProjectContext,
    unsaved: &BTreeMap<PathBuf, String>,
    tool: &mut Tool,
    warnings: &mut Warnings,
    progress: &dyn Progress,
) -> Result<Index> {
    let mut files = Vec::new();
    for file in context.sources.java_files(&module.source_roots) {
        match within_limits(&file) {
            Ok(()) => files.push(file),
            Err(why) => warnings.add_gap(format!("{} was not analysed: {why}", relative(&context.root, &file))),
        }
    }
    let mut print = fingerprint();
    print.add(context.sources.of_sources(&module.source_roots));
    print.add((&module.javac_options, &module.encoding, &module.jdk, context.unsaved_around(module)));
    let key = print.add_classpath(built.compile_classpath.iter().chain([&built.classes])).finish();

    let index = match context.cache.text("index", &module.build_dir, &key).and_then(|text| Tool::read_index(&text).ok())
    {
        Some(index) => index,
        None => {
            progress.start(&format!("Finding the throws of {}", module.name), None, Unit::Items);
            let text = tool.index_text(module, &files, unsaved)?;
            context.cache.put_text("index", &module.build_dir, &key, &text);
            Tool::read_index(&text)?
        }
    };
    for problem in &index.problems {
        let file = relative(&context.root, &problem.file);
        warnings.add_gap(format!("{file} was not fully analysed: {}", problem.message));
    }
    Ok(index)
}

/// The indexer names a file that cannot be read.
fn within_limits(file: &Path) -> Result<()> {
    use std::io::Read;
    let mut start = Vec::new();
    let _ = std::fs::File::open(file).and_then(|open| open.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut start));
    check_limits(&start)
}
