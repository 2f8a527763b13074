//! A project that stays loaded, with its JVMs, from one request to the next.

use crate::loaded::{LoadedProject, not_loaded};
use crate::module_jvms::{ModuleJvms, SharedJvms};
use crate::work::ModuleWork;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use throwline_core::Result;
use throwline_core::progress::Progress;
use throwline_host::content::{Fingerprint, stamp};
use throwline_workspace::{IndexedProject, LoadOptions, Originals, ProbedModule, SourceState, TestOptions, inputs_of};

/// The project as it is on disk, and as an editor has it.
const VERSIONS_KEPT: usize = 2;
const MODULES_WITH_JVMS: usize = 2;

pub struct WarmProject {
    root: PathBuf,
    /// A quick fingerprint of the files, by their sizes and times.
    stamps: String,
    /// A fingerprint of their content.
    content: String,
    /// The last one is in use.
    versions: Vec<ProjectVersion>,
    loads: usize,
    recent: RecentModules,
}

/// The project under one set of options and unsaved texts.
struct ProjectVersion {
    key: String,
    /// Tells it from an earlier one of the same key, whose tests read other data.
    number: usize,
    project: LoadedProject,
}

/// Decides which modules keep their JVMs.
#[derive(Default)]
pub(crate) struct RecentModules {
    /// The most recently used comes last.
    with_jvms: Vec<Weak<Mutex<ModuleJvms>>>,
    /// The module that is likely to be asked for a test next.
    wanted: Option<(Weak<Mutex<ModuleJvms>>, Weak<ProbedModule>)>,
}

impl WarmProject {
    pub fn new(root: &Path) -> Self {
        let recent = RecentModules::default();
        Self {
            root: root.to_owned(),
            stamps: String::new(),
            content: String::new(),
            versions: Vec::new(),
            loads: 0,
            recent,
        }
    }

    /// Catches up with the files and with `load`. Gives a fingerprint that is the same for as long as they are.
    pub fn refresh(&mut self, mut load: LoadOptions, options: TestOptions, progress: &dyn Progress) -> Result<String> {
        self.forget_outdated_versions();
        load.is_detached = true;
        load.unsaved.retain(|file, text| !std::fs::read(file).is_ok_and(|saved| saved == text.as_bytes()));
        // Calls are always recorded, so that one run of the existing tests serves every request.
        let options = TestOptions { records_calls: true, uses_test_hosts: true, ..options };
        let key = Fingerprint::default().add((&self.content, &load.unsaved, options)).finish();
        let version = match self.versions.iter().position(|version| version.key == key) {
            Some(known) => self.versions.remove(known),
            None => {
                let project = IndexedProject::open(&self.root, &load, options, progress)?;
                self.loads += 1;
                ProjectVersion { key, number: self.loads, project: LoadedProject::new(project, options, true) }
            }
        };
        let print = format!("{} {}", version.key, version.number);
        self.versions.push(version);
        if self.versions.len() > VERSIONS_KEPT {
            self.versions.remove(0);
        }
        Ok(print)
    }

    /// The fingerprints are taken before a load, so that a file that is saved during it is seen next time.
    fn forget_outdated_versions(&mut self) {
        let mut print = Fingerprint::default();
        let inputs = inputs_of(&self.root);
        print.add(&inputs.ignored);
        for file in inputs.files {
            print.add((&file, stamp(&file)));
        }
        let stamps = print.finish();
        if stamps != self.stamps {
            let content = SourceState::take(&self.root, Originals::new()).of_own(|_| true) + &inputs.ignored;
            if content != self.content {
                self.versions.clear();
            }
            self.stamps = stamps;
            self.content = content;
        }
        self.versions.retain(|version| version.project.is_current());
    }

    /// The project as the last [`Self::refresh`] found it.
    pub(crate) fn current(&mut self) -> Result<(&mut LoadedProject, &mut RecentModules)> {
        let version = self.versions.last_mut().ok_or_else(not_loaded)?;
        Ok((&mut version.project, &mut self.recent))
    }

    /// Starts what the next test will need, for the last module that had a throw without one.
    pub fn warm_up(&mut self, seed: u64, progress: &dyn Progress) -> Result<()> {
        if let Some((jvms, probed)) = self.recent.wanted.take()
            && self.recent.with_jvms.iter().any(|kept| kept.ptr_eq(&jvms))
            && let (Some(jvms), Some(probed)) = (jvms.upgrade(), probed.upgrade())
            && probed.launch.is_some()
        {
            SharedJvms(jvms).lock().warm_up(&probed, seed, progress)?;
        }
        Ok(())
    }
}

impl RecentModules {
    /// Ends the JVMs of the module that has been idle for longest, if too many have them.
    pub fn add(&mut self, module: &ModuleWork) {
        let jvms = Arc::downgrade(&module.jvms.0);
        self.with_jvms.retain(|other| other.strong_count() > 0 && !other.ptr_eq(&jvms));
        self.with_jvms.push(jvms.clone());
        if self.with_jvms.len() > MODULES_WITH_JVMS
            && let Some(idle) = self.with_jvms.remove(0).upgrade()
        {
            SharedJvms(idle).lock().stop();
        }
        if !module.open_throws().is_empty() {
            self.wanted = Some((jvms, Arc::downgrade(&module.probed)));
        }
    }
}
