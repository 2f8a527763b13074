//! Which throws a command is about.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use throwline_core::index::{Index, TargetKind, ThrowId, ThrowSite};
use throwline_core::report::Shard;
use throwline_core::{Error, Result};
use throwline_host::changes::{Changes, Link};
use throwline_host::content::Fingerprint;
use throwline_host::files::relative;
use throwline_project::Module;

const NEAREST_SHOWN: usize = 3;

/// So many throws are searched for together. It bounds a search's memory, and what shards do twice.
const THROWS_PER_GROUP: usize = 500;

/// By default, every throw.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    place: Place,
    /// Only the throws of the methods that these touch.
    pub changes: Option<Changes>,
    /// The throws that `changes` keeps all the same, each with its module's position.
    pub with_lost_test: BTreeSet<(usize, ThrowId)>,
    /// Leaves out calls such as `orElseThrow`, as the exLong paper does.
    pub without_raising_calls: bool,
    /// Only one of several equal parts: its number, from 1, and how many there are.
    pub shard: Option<(usize, usize)>,
}

/// Throws of one module that are searched for together, in every shard that has one of them.
#[derive(Debug)]
pub struct Group {
    pub number: usize,
    pub ids: Vec<ThrowId>,
    /// The positions of those that this shard answers for.
    pub own: Range<usize>,
}

/// What a selection is made from.
pub struct Indexes<'a> {
    pub root: &'a Path,
    pub modules: Vec<Indexed<'a>>,
}

type Indexed<'a> = (&'a Module, &'a Index);

impl Default for Place {
    fn default() -> Self {
        Self::Under(Vec::new())
    }
}

#[derive(Debug, Clone)]
enum Place {
    /// The throws under these files and folders; all throws if there are none.
    Under(Vec<PathBuf>),
    /// The throws whose statement is on this line.
    At(Location),
}

#[derive(Debug, Clone)]
pub struct Location {
    pub file: PathBuf,
    pub line: u32,
}

impl Selection {
    /// Paths are relative to the current folder or to the project.
    pub fn under(root: &Path, paths: &[PathBuf]) -> Result<Self> {
        paths
            .iter()
            .map(|path| existing(root, path))
            .collect::<Result<_>>()
            .map(|paths| Self { place: Place::Under(paths), ..Self::default() })
    }

    pub fn at(root: &Path, location: &Location) -> Result<Self> {
        Ok(Self {
            place: Place::At(Location { file: existing(root, &location.file)?, line: location.line }),
            ..Self::default()
        })
    }

    /// Whether [`Self::changes`] keeps a target.
    fn is_changed(&self, project: &Indexes, (module, index): Indexed, throw: &ThrowSite) -> bool {
        let Some(changes) = &self.changes else { return true };
        let (method, file) = (index.method(throw.method), real(&index.owner(throw.method).file));
        changes.touches(&file, method.start_line..=method.end_line)
            || changes.old_path(&file).is_some_and(|old| !was_main_source(project, old))
            || changes.new_links().iter().any(|link| brings_in(link, module, &file))
    }

    /// For each module, the throws that only [`Self::changes`] leaves out.
    pub fn unchanged(&self, project: &Indexes) -> Result<Vec<Vec<ThrowId>>> {
        let mut selected = self.place.resolve(project)?;
        for (&(module, index), ids) in project.modules.iter().zip(&mut selected) {
            ids.retain(|id| !self.is_changed(project, (module, index), index.throw(*id)));
        }
        Ok(selected)
    }

    /// How many more targets `--preconditions` would select.
    pub fn count_checks_left_out(&self, project: &Indexes) -> usize {
        let Place::Under(paths) = &self.place else { return 0 };
        let mut count = 0;
        for &(module, index) in &project.modules {
            for check in &index.checks_left_out {
                let file = &index.owner(check.method).file;
                let is_under = paths.is_empty() || paths.iter().any(|path| real(file).starts_with(path));
                let is_written = !file.starts_with(&module.build_dir);
                count += usize::from(is_under && is_written && self.is_changed(project, (module, index), check));
            }
        }
        count
    }

    /// The groups of each module, and the shard's description.
    pub fn resolve(&self, project: &Indexes) -> Result<(Vec<Vec<Group>>, Option<Shard>)> {
        let (mut selected, mut print) = (self.place.resolve(project)?, Fingerprint::default());
        for (position, ((module, index), ids)) in project.modules.iter().zip(&mut selected).enumerate() {
            ids.retain(|id| {
                let throw = index.throw(*id);
                let (method, file) = (index.method(throw.method), &index.owner(throw.method).file);
                let is_left_out = self.without_raising_calls && matches!(throw.kind, TargetKind::Call(_));
                let is_kept = !is_left_out
                    && (self.is_changed(project, (module, index), throw)
                        || self.with_lost_test.contains(&(position, *id)));
                let kept = (relative(project.root, file), throw.line, &method.source);
                print.add(if is_kept { Some(kept) } else { None });
                is_kept
            });
        }
        // Neighbours stay together, so that a shard needs the baselines of few modules.
        let (total, (index, count)): (usize, _) = (selected.iter().map(Vec::len).sum(), self.shard.unwrap_or((1, 1)));
        let (share, mut start) = ((index - 1) * total / count..index * total / count, 0);
        let mut groups_of = |ids: Vec<ThrowId>| {
            let size = ids.len().div_ceil(ids.len().div_ceil(THROWS_PER_GROUP).max(1)).max(1);
            let groups = ids.chunks(size).enumerate().map(|(number, ids)| {
                let own = share.start.saturating_sub(start)..share.end.saturating_sub(start).min(ids.len());
                start += ids.len();
                Group { number, ids: ids.to_vec(), own }
            });
            groups.filter(|group| !group.own.is_empty()).collect()
        };
        let shard = self.shard.map(|(index, count)| Shard { index, count, of: print.finish(), tests: Vec::new() });
        Ok((selected.into_iter().map(&mut groups_of).collect(), shard))
    }
}

impl Place {
    /// The throws of each module.
    fn resolve(&self, project: &Indexes) -> Result<Vec<Vec<ThrowId>>> {
        let select = |keep: &dyn Fn(&Indexed, ThrowId) -> bool| -> Vec<Vec<ThrowId>> {
            let of = |module: &Indexed| written_throws(module).filter(|id| keep(module, *id)).collect();
            project.modules.iter().map(of).collect()
        };
        match self {
            Self::Under(paths) => {
                if let Some(path) = paths.iter().find(|path| !holds_main_sources(project, path)) {
                    return Err(not_main_source(project, path));
                }
                Ok(select(&|module, id| {
                    paths.is_empty() || paths.iter().any(|path| real_file(module, id).starts_with(path))
                }))
            }
            Self::At(Location { file, line }) => {
                let starting = select(&|module, id| module.1.throw(id).line == *line && real_file(module, id) == *file);
                let spanning = select(&|module, id| {
                    let throw = module.1.throw(id);
                    (throw.line..=throw.end_line).contains(line) && real_file(module, id) == *file
                });
                let found = [starting, spanning].into_iter().find(|found| found.iter().any(|ids| !ids.is_empty()));
                found.ok_or_else(|| no_throw_at(project, file, *line))
            }
        }
    }
}

/// Throws in sources that the build generates are not the maintainer's to test.
fn written_throws((module, index): &Indexed) -> impl Iterator<Item = ThrowId> {
    index.throw_ids().filter(|id| !index.owner(index.throw(*id).method).file.starts_with(&module.build_dir))
}

/// Whether the module has the file by way of this link. The build names its source roots with their links resolved.
fn brings_in(link: &Link, module: &Module, file: &Path) -> bool {
    let is_among_sources = module.source_roots.iter().any(|root| link.path.starts_with(root));
    let leads_elsewhere = !link.target.starts_with(&module.dir) && !module.dir.starts_with(&link.target);
    file.starts_with(&link.target) && (is_among_sources || (link.path.starts_with(&module.dir) && leads_elsewhere))
}

/// Whether a file lay in a main source root, or in one that has since moved with its module.
fn was_main_source(project: &Indexes, old_path: &Path) -> bool {
    for (module, _) in &project.modules {
        if module.test_roots.iter().any(|root| old_path.starts_with(real(root))) {
            return false;
        }
    }
    for (module, _) in &project.modules {
        for root in &module.source_roots {
            let in_module = root.strip_prefix(&module.dir).unwrap_or(root);
            if old_path.starts_with(real(root)) || old_path.ancestors().any(|folder| folder.ends_with(in_module)) {
                return true;
            }
        }
    }
    false
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn real_file((_, index): &Indexed, id: ThrowId) -> PathBuf {
    real(&index.owner(index.throw(id).method).file)
}

/// `path` is relative to the current folder or to the project.
pub fn existing(root: &Path, path: &Path) -> Result<PathBuf> {
    let found: Vec<PathBuf> =
        [path.to_owned(), root.join(path)].iter().filter_map(|path| path.canonicalize().ok()).collect();
    // Run from elsewhere, `src` means the project's folder and not the caller's.
    found.iter().find(|path| path.starts_with(root)).or(found.first()).cloned().ok_or_else(|| {
        Error::Input(format!(
            "{} does not exist; give a path relative to the current folder or to {}",
            path.display(),
            root.display()
        ))
    })
}

fn holds_main_sources(project: &Indexes, path: &Path) -> bool {
    let mut roots = project.modules.iter().flat_map(|(module, _)| &module.source_roots).map(|root| real(root));
    roots.any(|root| root.starts_with(path) || path.starts_with(&root))
}

fn not_main_source(project: &Indexes, path: &Path) -> Error {
    let path = relative(project.root, path);
    Error::Input(format!("{path} is not among the project's main Java sources; `throwline scan` lists the throws"))
}

fn no_throw_at(project: &Indexes, file: &Path, line: u32) -> Error {
    if !file.is_file() || !holds_main_sources(project, file) {
        return not_main_source(project, file);
    }
    let name = relative(project.root, file);
    let mut nearest: Vec<_> = (project.modules.iter())
        .flat_map(|module| {
            written_throws(module).filter(|id| real_file(module, *id) == file).map(|id| module.1.throw(id))
        })
        .collect();
    if nearest.is_empty() {
        return Error::Input(format!("{name} has no throw; `throwline scan` lists the project's"));
    }
    nearest.sort_by_key(|throw| throw.line.abs_diff(line));
    let list: String = nearest
        .iter()
        .take(NEAREST_SHOWN)
        .map(|throw| format!("\n  {name}:{}  {}", throw.line, throw.exception))
        .collect();
    Error::Input(format!("there is no throw at {name}:{line}; the nearest are:{list}"))
}
