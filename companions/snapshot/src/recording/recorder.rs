//! Runs a project's tests with probes at its boundary with a library, on the current version or on one other.
//! Both get the same probed classes, so the library is all that differs.

use crate::commands::Job;
use crate::jvm::{EDGE_CASES_CLASS, EXTENSION, FindFootprint, Footprint, Version, recording_options};
use crate::library::Library;
use crate::model::{Removal, Snapshot, Tests, Use, real_tests};
use crate::recording::edge_cases;
use crate::recording::log::{Reader, follow, place};
use crate::report::Dependency;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use throwline_core::baseline::TestId;
use throwline_core::progress::Unit;
use throwline_core::{Error, Result};
use throwline_host::content::of_file;
use throwline_host::files::{Scratch, relative};
use throwline_host::sandbox;
use throwline_jvm::{Frameworks, Helper, Launch, Runner, Tool, run_class};
use throwline_project::{Artifact, Module, Project, Upgrade};
use throwline_workspace::{built_project, classes_to_run, lock_build};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Current,
    /// The current one, if the job names no other.
    Other,
}

/// Test classes, each after its module's name.
pub type Classes = BTreeSet<(String, String)>;

struct Probed {
    launch: Launch,
    other_classpath: Vec<PathBuf>,
    footprint: Footprint,
    folder: Scratch,
}

pub struct Recorder<'a> {
    job: &'a Job<'a>,
    library: String,
    /// The current version and the other.
    versions: [String; 2],
    modules: Vec<Probed>,
    pub dependencies: Vec<Dependency>,
    pub warnings: Vec<String>,
}

/// One run of the tests.
#[derive(Default)]
pub struct Run {
    pub tests: Tests,
    pub failures: BTreeMap<TestId, String>,
    /// How many tests passed a limit on interactions.
    pub cut: usize,
}

impl<'a> Recorder<'a> {
    /// `with_dependencies` also probes the libraries whose versions move with this one.
    pub fn prepare(job: &'a Job<'a>, library: &Library, with_dependencies: bool) -> Result<Self> {
        let project = built_project(job.root, job.load, job.progress)?;
        let users = library.users(&project)?;
        let current: BTreeSet<String> =
            users.iter().flat_map(|module| library.artifacts(module)).map(|jar| jar.version).collect();
        let current = Vec::from_iter(current).join(", ");
        let (other, upgrades) = other_version(job, library, &current, &project, &users)?;
        let mut recorder = Self {
            job,
            library: library.to_string(),
            versions: [current, other],
            modules: Vec::new(),
            dependencies: dependencies(library, &upgrades),
            warnings: project.notes.clone(),
        };
        recorder.warnings.extend(if job.with_edge_cases { sandbox::support().gap().map(Into::into) } else { None });
        let mut is_used = false;
        for (module, upgrade) in users.into_iter().zip(&upgrades) {
            is_used |= recorder.add(&project, module, library, upgrade, with_dependencies)?;
        }
        if !is_used {
            Err(Error::Input(format!(
                "no class of the project uses {library} itself; name the library that it reaches {} through",
                library.name
            )))
        } else if recorder.modules.is_empty() {
            Err(Error::Input(format!(
                "no module that uses {library} has JUnit or TestNG tests; write one that reaches it"
            )))
        } else {
            Ok(recorder)
        }
    }

    /// Tells whether the module's classes use the library.
    fn add(
        &mut self,
        project: &Project,
        module: &Module,
        library: &Library,
        upgrade: &Upgrade,
        with_dependencies: bool,
    ) -> Result<bool> {
        let Job { root, progress, jar, .. } = self.job;
        let helper = Helper::prepare(&module.jdk, Some(root), *progress)?.extended(&EXTENSION, *progress)?;
        progress.start(&format!("Finding where {} uses {}", module.name, library.name), None, Unit::Items);
        let is_built = |entry: &&PathBuf| {
            entry.is_dir()
                || project.modules.iter().any(|any| any.build_dir.is_absolute() && entry.starts_with(&any.build_dir))
        };
        let own = library.artifacts(module);
        if own.iter().any(|artifact| is_built(&&artifact.file)) {
            return Err(Error::Input(format!(
                "{library} is a module of this project; name a library that it depends on"
            )));
        }
        let classes = vec![module.test_classes.clone(), module.classes.clone()];
        let client: Vec<PathBuf> =
            classes.iter().chain(module.test_classpath.iter().filter(is_built)).cloned().collect();
        let jars = |moved: &[Artifact], kept: &[Artifact]| {
            let moved = moved.iter().filter(|artifact| with_dependencies || library.is(artifact));
            kept.iter().chain(moved).map(|artifact| artifact.file.clone()).collect()
        };
        let current = Version { jars: jars(&upgrade.removed, &own), classpath: module.test_classpath.clone() };
        let other = Version { jars: jars(&upgrade.added, &[]), classpath: upgrade.applied_to(&module.test_classpath) };
        let folder = Scratch::new()?;
        let compared = if *upgrade == Upgrade::default() { None } else { Some(&other) };
        let request = FindFootprint { client: &client, current: &current, other: compared, out: folder.path() };
        let mut footprint = Tool::new(helper.clone()).perform(&request)?;
        if let Some(jar) = jar
            && footprint.shared_classes == 0
        {
            return Err(Error::Input(format!(
                "{} has no class of {library}; give --jar a build of that library",
                jar.display()
            )));
        }
        let mut paths: BTreeMap<String, String> = BTreeMap::new();
        for site in &mut footprint.sites {
            site.file = paths.entry(site.file.clone()).or_insert_with(|| source(project, module, &site.file)).clone();
        }
        self.warnings.append(&mut footprint.skipped);
        let is_used = footprint.sites.iter().any(|site| site.is_librarys);
        match Frameworks::of(module, root)? {
            Some(frameworks) if is_used => {
                self.warnings.extend(module.uncopied_note());
                let launch = Launch { frameworks, classes, ..Launch::without_tests(helper, module) };
                self.modules.push(Probed { launch, other_classpath: other.classpath, footprint, folder });
            }
            None if is_used => {
                self.warnings.push(format!("{} uses {library} but has no JUnit or TestNG tests", module.name))
            }
            _ => {}
        }
        Ok(is_used)
    }

    /// Runs all the test classes, or `only` those, in new JVMs.
    pub fn record(&self, side: Side, only: Option<&Classes>, title: &str) -> Result<Run> {
        self.run(side, only, title, true)
    }

    /// Without probes, so the run has only failures.
    pub fn run_plainly(&self, side: Side) -> Result<Run> {
        self.run(side, None, "without probes", false)
    }

    fn run(&self, side: Side, only: Option<&Classes>, title: &str, is_recorded: bool) -> Result<Run> {
        let Job { root, progress, test_limit, .. } = self.job;
        let mut run = Run::default();
        for Probed { launch, other_classpath, footprint, folder } in &self.modules {
            let (mut launch, name) = (launch.clone(), &launch.module.name);
            if side == Side::Other {
                launch.module.test_classpath.clone_from(other_classpath);
            }
            let is_wanted = |class: &str| only.is_none_or(|only| only.contains(&(name.clone(), class.into())));
            let version = &self.versions[side as usize];
            if is_recorded && self.job.with_edge_cases && is_wanted(EDGE_CASES_CLASS) {
                progress.start(&format!("Trying the edge cases of {name} with {version}, {title}"), None, Unit::Items);
                run.tests.append(&mut edge_cases::record(launch.clone(), &footprint.sites, folder.path())?);
            }
            let mut classes = classes_to_run(&launch.module);
            classes.retain(|class| is_wanted(class));
            if classes.is_empty() {
                continue;
            }
            let path = folder.path().join("log.jsonl");
            let failed = |cause: std::io::Error| Error::io("read", &path, &cause);
            let mut log = File::create(&path).and_then(|_| File::open(&path)).map_err(failed)?;
            if is_recorded {
                launch.module.tests.jvm_args.splice(0..0, recording_options(folder.path(), &path, root, *test_limit));
            }
            progress.start(
                &format!("Running the tests of {name} with {version}, {title}"),
                Some(classes.len() as u64),
                Unit::Items,
            );
            let (mut runner, mut reader) = (Runner::new(launch), Reader::new(name, &footprint.sites));
            for class in &classes {
                let (ran, added) = follow(&mut log, || run_class(&mut runner, class, &[], &[], *test_limit, None));
                let mut failures = ran?.failures;
                reader.add(class, added.map_err(failed)?, &failures)?;
                run.failures.append(&mut failures);
                progress.advance(1);
            }
            run.cut += reader.cut;
            run.tests.append(&mut reader.tests);
        }
        Ok(run)
    }

    pub fn snapshot(&self, side: Side, tests: Tests) -> Snapshot {
        let footprints = || self.modules.iter().map(|module| &module.footprint);
        let recorded =
            real_tests(&tests).flat_map(|test| test.interactions.iter().map(|one| &one.method).chain(&test.varying));
        let mut listed: BTreeSet<&String> = recorded.collect();
        let used = footprints().flat_map(|footprint| &footprint.sites).filter(|site| site.is_librarys);
        let unreached: BTreeSet<Use> = used
            .filter(|site| listed.insert(&site.method))
            .map(|site| Use { method: site.method.clone(), at: place(site) })
            .collect();
        let breaking = if side == Side::Other { footprints().collect() } else { Vec::new() };
        let removed: BTreeSet<Removal> = breaking
            .into_iter()
            .flat_map(|footprint| {
                footprint.breaks.iter().filter_map(|gone| Some((footprint.sites.get(gone.site)?, gone)))
            })
            .map(|(site, gone)| Removal {
                method: site.method.clone(),
                at: place(site),
                was: gone.was.clone(),
                now: gone.now.clone(),
            })
            .collect();
        let (library, version) = (self.library.clone(), self.versions[side as usize].clone());
        Snapshot { library, version, unreached: Vec::from_iter(unreached), removed: Vec::from_iter(removed), tests }
    }
}

/// Its name, and how each of `users` gets there.
fn other_version(
    job: &Job,
    library: &Library,
    current: &str,
    project: &Project,
    users: &[&Module],
) -> Result<(String, Vec<Upgrade>)> {
    match (job.jar, library.version.as_deref().filter(|version| *version != current)) {
        (Some(jar), _) => {
            let file = jar.canonicalize().map_err(|cause| Error::io("open", jar, &cause))?;
            let digest: String = of_file(&file).chars().take(8).collect();
            let version = format!("{}+{digest}", jar.file_stem().unwrap_or_default().to_string_lossy());
            let added = vec![Artifact {
                group: library.group.clone(),
                name: library.name.clone(),
                version: version.clone(),
                file,
            }];
            Ok((
                version,
                users
                    .iter()
                    .map(|module| Upgrade { removed: library.artifacts(module), added: added.clone() })
                    .collect(),
            ))
        }
        (None, Some(version)) => {
            let _lock = lock_build(job.root, job.progress);
            job.progress.start(&format!("Resolving {library}:{version}"), None, Unit::Items);
            let upgrades = project.upgrades(users, &format!("{library}:{version}"), &job.load.settings)?;
            if upgrades.iter().all(|upgrade| upgrade.added.is_empty()) {
                return Err(Error::Input(format!(
                    "the build keeps {library} at {current} when asked for {version}; lift its rule, or give the jar with --jar"
                )));
            }
            Ok((version.into(), upgrades))
        }
        (None, None) => Ok((current.into(), vec![Upgrade::default(); users.len()])),
    }
}

fn dependencies(library: &Library, upgrades: &[Upgrade]) -> Vec<Dependency> {
    let mut found = BTreeSet::new();
    for Upgrade { removed, added } in upgrades {
        for moved in removed.iter().chain(added).filter(|artifact| !library.is(artifact)) {
            let version = |side: &[Artifact]| {
                side.iter()
                    .find(|any| (&any.group, &any.name) == (&moved.group, &moved.name))
                    .map(|any| any.version.clone())
            };
            found.insert(Dependency {
                library: format!("{}:{}", moved.group, moved.name),
                old: version(removed),
                new: version(added),
            });
        }
    }
    Vec::from_iter(found)
}

/// From a path as bytecode names it to one within the project, if the file is there.
fn source(project: &Project, module: &Module, file: &str) -> String {
    let roots =
        [module].into_iter().chain(&project.modules).flat_map(|any| any.source_roots.iter().chain(&any.test_roots));
    let found = roots.map(|root| root.join(file)).find(|path| Path::is_file(path));
    found.map_or_else(|| file.to_owned(), |path| relative(&project.root, &path))
}
