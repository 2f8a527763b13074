//! What all modules of a loaded project share.

use crate::cache::Cache;
use crate::sources::SourceState;
use std::path::{Path, PathBuf};
use throwline_host::content::of_bytes;
use throwline_host::files::Scratch;
use throwline_project::{Gate, Module, Settings};

pub struct ProjectContext {
    pub root: PathBuf,
    pub settings: Settings,
    pub gates: Vec<Gate>,
    pub sources: SourceState,
    pub cache: Cache,
    /// All of them, with or without main code.
    pub modules: Vec<ModuleVersions>,
    /// A fingerprint of the project's files that are no Java source.
    pub data: String,
    /// Holds the classes of a detached project.
    pub(crate) _classes: Option<Scratch>,
}

pub struct ModuleVersions {
    /// Fingerprints are of this one, whose paths last from run to run.
    pub built: Module,
    /// In a detached project, it has a copy of the classes.
    pub used: Module,
}

impl ProjectContext {
    /// Each source root with its charset.
    pub fn encodings(&self) -> Vec<(PathBuf, String)> {
        let mut encodings = Vec::new();
        for ModuleVersions { used: module, .. } in &self.modules {
            encodings.extend(module.source_roots.iter().map(|root| (root.clone(), module.encoding.clone())));
        }
        encodings
    }

    /// The unsaved text of the other modules.
    pub fn unsaved_around(&self, module: &Module) -> Vec<(&PathBuf, String)> {
        self.unsaved_outside(&Vec::from_iter(module.source_roots.iter().chain(&module.test_roots)))
    }

    /// The fingerprint of each unsaved text that lies under none of `roots`.
    pub fn unsaved_outside(&self, roots: &[&PathBuf]) -> Vec<(&PathBuf, String)> {
        let is_own = |file: &Path| roots.iter().any(|root| file.starts_with(root));
        self.sources
            .unsaved
            .iter()
            .filter(|(file, _)| !is_own(file))
            .map(|(file, text)| (file, of_bytes(text)))
            .collect()
    }
}
