//! Comparing paths that the build, the user and the file system spell differently.

use crate::{Module, Project};
use std::path::{Component, Path, PathBuf};

/// `path` with links and `..` resolved as far as it exists.
pub fn canonical(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match component {
            Component::ParentDir => drop(resolved.pop()),
            Component::CurDir => {}
            Component::Prefix(_) | Component::RootDir => resolved.push(component),
            Component::Normal(name) => {
                resolved.push(name);
                resolved = resolved.canonicalize().unwrap_or(resolved);
            }
        }
    }
    resolved
}

pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}

impl Project {
    /// The module whose source roots, or else whose folder, hold `file`. A relative path starts at the project's root.
    pub fn module_of(&self, file: &Path) -> Option<&Module> {
        let file = canonical(&self.root.join(file));
        let depth = |dir: &PathBuf| file.starts_with(dir).then(|| dir.components().count());
        let fit = |module: &Module| {
            (module.source_roots.iter().chain(&module.test_roots).filter_map(depth).max(), depth(&module.dir))
        };
        self.modules.iter().filter(|module| fit(module) != (None, None)).max_by_key(|module| fit(module))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn files_belong_to_modules_by_whole_components() {
        let module = |name: &str, root: &str| Module {
            name: name.into(),
            dir: Path::new("/p").join(name),
            source_roots: vec![root.into()],
            ..Module::default()
        };
        let modules =
            vec![module("core", "/p/core/src"), module("core-api", "/p/shared"), module("core/in", "/p/core/in/src")];
        let project = Project { root: "/p".into(), modules, notes: Vec::new(), gates: Vec::new() };
        let owner = |file: &str| project.module_of(Path::new(file)).map(|module| module.name.as_str());

        assert_eq!(owner("/p/core/src/A.java"), Some("core"));
        assert_eq!(owner("core/../core-api/pom.xml"), Some("core-api"));
        assert_eq!(owner("/p/shared/A.java"), Some("core-api"));
        assert_eq!(owner("/p/core/in/pom.xml"), Some("core/in"));
        assert_eq!(owner("/p/core-impl/A.java"), None);
    }

    #[test]
    fn links_are_resolved_above_a_missing_file() {
        let dir = tempfile::tempdir().unwrap();
        let real = dir.path().canonicalize().unwrap();
        std::os::unix::fs::symlink(&real, real.join("link")).unwrap();
        assert_eq!(canonical(&real.join("link/missing/../new")), real.join("new"));
    }
}
