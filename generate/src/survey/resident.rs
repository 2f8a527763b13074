//! A project that stays loaded, with its JVMs, from one request to the next.

use super::{SharedKit, Survey};
use crate::baseline::Dependents;
use crate::journal::Journal;
use crate::search_generator;
use crate::selection::{Indexes, Selection};
use crate::snapshot::Snapshot;
use crate::target::Wishes;
use crate::toolkit::Toolkit;
use crate::workbench::Workbench;
use crate::workspace::{IndexedModule, Opening, Options, Site, Warnings, Workspace};
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::sync::Arc;
use throwline_analysis::preconditions::add_preconditions;
use throwline_core::progress::Progress;
use throwline_core::{Error, Result};
use throwline_host::content::{Fingerprint, own_files, stamp};
use throwline_search::Demands;

/// The project as it is on disk, and as an editor has it.
const VERSIONS_KEPT: usize = 2;
const MODULES_WITH_JVMS: usize = 2;

pub struct Resident {
    root: PathBuf,
    /// Fingerprints of the files: a quick one of their sizes and times, and one of their content.
    stamps: String,
    content: String,
    /// The last one is in use.
    versions: Vec<Version>,
    /// The most recently used comes last.
    warm: Vec<Weak<RefCell<Toolkit>>>,
    /// The module that is likely to be asked for a test next.
    wanted: Option<(Weak<RefCell<Toolkit>>, std::sync::Weak<Workbench>)>,
}

/// The project under one set of options and unsaved texts.
struct Version {
    key: String,
    options: Options,
    site: Rc<Site>,
    warnings: Warnings,
    modules: Vec<Stage>,
    dependents: Dependents,
}

enum Stage {
    Indexed(Box<IndexedModule>),
    Prepared(Prepared),
    /// Its probes could not be placed.
    Lost,
}

struct Prepared {
    kit: SharedKit,
    bench: Arc<Workbench>,
    has_baseline: bool,
    warnings: Warnings,
}

impl Resident {
    pub fn new(root: &Path) -> Self {
        let (stamps, content) = Default::default();
        Self { root: root.to_owned(), stamps, content, versions: Vec::new(), warm: Vec::new(), wanted: None }
    }

    /// Catches up with the files and with `opening`. Gives a fingerprint that is the same for as long as they are.
    pub fn refresh(&mut self, mut opening: Opening, options: Options, progress: &dyn Progress) -> Result<String> {
        // Both are taken before a load, so that a file that is saved during it is seen next time.
        let files = own_files(&self.root);
        let stamps =
            files.iter().fold(&mut Fingerprint::default(), |print, file| print.add((file, stamp(file)))).finish();
        if std::mem::replace(&mut self.stamps, stamps) != self.stamps {
            let content = Snapshot::take(&self.root, Default::default()).of_own(|_| true);
            if std::mem::replace(&mut self.content, content) != self.content {
                self.versions.clear();
            }
        }
        opening.unsaved.retain(|file, text| !std::fs::read(file).is_ok_and(|saved| saved == text.as_bytes()));
        let key = Fingerprint::default().add((&self.content, &opening.unsaved, options)).finish();
        self.versions.retain(|version| !version.modules.iter().any(|stage| matches!(stage, Stage::Lost)));
        let known = self.versions.extract_if(.., |version| version.key == key).next();
        let version = match known {
            Some(version) => version,
            None => {
                let opening = Opening { is_detached: true, ..opening };
                let Workspace { site, mut modules, warnings, .. } = Workspace::open(&self.root, &opening, progress)?;
                if options.preconditions {
                    modules.iter_mut().for_each(|module| add_preconditions(&mut module.index));
                }
                let dependents = Dependents::find(&site, &modules, options);
                let modules = modules.into_iter().map(|module| Stage::Indexed(module.into())).collect();
                Version { key: key.clone(), options, site: site.into(), warnings, modules, dependents }
            }
        };
        self.versions.push(version);
        self.versions.drain(..self.versions.len().saturating_sub(VERSIONS_KEPT));
        Ok(key)
    }

    /// Of the project as the last [`Self::refresh`] found it. A module's tests run when it is first selected.
    pub fn survey(&mut self, selection: &Selection, wishes: Wishes, progress: &dyn Progress) -> Result<Survey> {
        let Version { options, site, warnings, modules, dependents, .. } = self.versions.last_mut().ok_or_else(lost)?;
        let indexes = modules.iter().map(|stage| match stage {
            Stage::Indexed(indexed) => Ok((&indexed.module, &indexed.index)),
            Stage::Prepared(Prepared { bench, .. }) => Ok((&bench.module, &bench.index)),
            Stage::Lost => Err(lost()),
        });
        let (selected, _) =
            selection.resolve(&Indexes { root: &site.root, modules: indexes.collect::<Result<_>>()? })?;
        let mut survey =
            Survey::empty(Rc::clone(site), warnings.clone(), Journal::default(), wishes, options.preconditions);
        for (stage, groups) in modules.iter_mut().zip(selected).filter(|(_, groups)| !groups.is_empty()) {
            let Prepared { kit, bench, warnings, .. } = stage.measured(site, dependents, *options, progress)?;
            self.warm.retain(|other| other.strong_count() > 0 && other.as_ptr() != Rc::as_ptr(kit));
            self.warm.push(Rc::downgrade(kit));
            let idle = self.warm.drain(..self.warm.len().saturating_sub(MODULES_WITH_JVMS));
            idle.filter_map(|kit| kit.upgrade()).for_each(|kit| kit.borrow_mut().end_jvms());

            let mut warnings = warnings.clone();
            let surveyed = survey.run.survey(Arc::clone(bench), Rc::clone(kit), &groups, &mut warnings, progress)?;
            if surveyed.open_throws().next().is_some() {
                self.wanted = Some((Rc::downgrade(kit), Arc::downgrade(bench)));
            }
            survey.modules.push(surveyed);
            survey.run.warnings.add_all(warnings);
        }
        progress.finish();
        Ok(survey)
    }

    /// Starts what the next test will need, for the last module that had a throw without one.
    pub fn warm_up(&mut self, seed: u64, progress: &dyn Progress) -> Result<()> {
        let wanted = self.wanted.take().filter(|(kit, _)| self.warm.iter().any(|warm| warm.ptr_eq(kit)));
        let Some((kit, bench)) = wanted.and_then(|(kit, bench)| kit.upgrade().zip(bench.upgrade())) else {
            return Ok(());
        };
        let Some(launch) = &bench.launch else { return Ok(()) };
        let mut kit = kit.borrow_mut();
        if let (mut verifier, search @ None) = kit.for_search(&bench, launch)? {
            *search = Some(search_generator::start(&mut verifier, &[], Demands::default(), seed, progress)?);
        }
        Ok(())
    }
}

impl Stage {
    fn measured(
        &mut self,
        site: &Site,
        dependents: &Dependents,
        options: Options,
        progress: &dyn Progress,
    ) -> Result<&Prepared> {
        *self = match std::mem::replace(self, Self::Lost) {
            Self::Indexed(indexed) => {
                let mut warnings = Warnings::default();
                let (bench, tool) = Workbench::prepare(site, *indexed, options, &mut warnings, progress)?;
                let kit = Rc::new(Toolkit::new(tool, true).into());
                Self::Prepared(Prepared { kit, bench: bench.into(), has_baseline: false, warnings })
            }
            later => later,
        };
        let Self::Prepared(prepared) = self else { return Err(lost()) };
        if !prepared.has_baseline {
            let bench = Arc::get_mut(&mut prepared.bench).ok_or_else(lost)?;
            bench.run_baseline(site, dependents, &mut prepared.warnings, progress)?;
            prepared.has_baseline = true;
        }
        Ok(prepared)
    }
}

fn lost() -> Error {
    Error::Environment("the project is not loaded; ask again".into())
}
