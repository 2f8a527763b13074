//! Several modules as one, so that a single run of tests can be watched in all of them.

use std::path::Path;
use throwline_core::index::{Index, MethodId, TargetKind, ThrowId, TypeId};
use throwline_core::{Error, Result};
use throwline_host::content::{files_under, has_extension};
use throwline_project::Module;

/// A module with what probes need of its index.
pub(super) struct Part {
    pub module: Module,
    index: Index,
}

impl Part {
    pub fn new(module: &Module, index: &Index) -> Self {
        let mut index = index.clone();
        index.checks_left_out.clear();
        for method in &mut index.methods {
            (method.body, method.calls, method.overrides) = (None, Vec::new(), Vec::new());
        }
        Self { module: module.clone(), index }
    }
}

#[derive(Default)]
pub(super) struct Joined {
    pub index: Index,
    /// For each throw of `index`, the position of its part and its id there.
    pub origins: Vec<(usize, ThrowId)>,
}

impl Joined {
    /// Copies the classes to `folder`. As on a class path, the first class of a name hides the later ones.
    pub fn of(parts: &[&Part], folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder).map_err(|cause| Error::io("create", folder, &cause))?;
        let mut joined = Self::default();
        for (position, part) in parts.iter().enumerate() {
            joined.add_index(position, &part.index, folder);
            copy_new_classes(&part.module.classes, folder)?;
        }
        Ok(joined)
    }

    /// `folder` has the classes of the earlier parts.
    fn add_index(&mut self, position: usize, part: &Index, folder: &Path) {
        let (first_type, first_method) = (self.index.types.len(), self.index.methods.len());
        let renumber = |id: &mut TypeId| id.0 += first_type;
        for mut declared in part.types.iter().cloned() {
            for item in declared.enclosing.iter_mut().chain(&mut declared.supertypes) {
                renumber(item);
            }
            self.index.types.push(declared);
        }
        for mut method in part.methods.iter().cloned() {
            renumber(&mut method.owner);
            self.index.methods.push(method);
        }
        for id in part.throw_ids() {
            let mut throw = part.throw(id).clone();
            let class_file = format!("{}.class", part.owner(throw.method).binary_name.replace('.', "/"));
            if folder.join(class_file).exists() {
                continue;
            }
            throw.method = MethodId(first_method + throw.method.0);
            // It would name a throw by its position in the part's own index.
            if let TargetKind::Precondition { fails_at, .. } = &mut throw.kind {
                *fails_at = None;
            }
            self.index.throws.push(throw);
            self.origins.push((position, id));
        }
    }
}

fn copy_new_classes(classes: &Path, folder: &Path) -> Result<()> {
    for file in files_under([&classes.to_owned()]) {
        let Ok(name) = file.strip_prefix(classes) else { continue };
        let copy = folder.join(name);
        if has_extension(&file, "class") && !copy.exists() {
            let parent = copy.parent().unwrap_or(folder);
            std::fs::create_dir_all(parent).map_err(|cause| Error::io("create", parent, &cause))?;
            std::fs::copy(&file, &copy).map_err(|cause| Error::io("copy", &file, &cause))?;
        }
    }
    Ok(())
}
