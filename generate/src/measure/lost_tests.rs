//! Under `--since`: the throws in unchanged methods that a test fired at the base commit, and that none fires now.
//!
//! No diff shows that, since a test may be switched off, or a caller may stop calling. So the base's tests run, in a copy.

use crate::delivery::ProjectCopy;
use crate::loaded::LoadedProject;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use throwline_core::index::{Index, ThrowId, ThrowSite};
use throwline_core::progress::{Progress, Silent, Unit};
use throwline_core::{Error, Result};
use throwline_host::changes::Changes;
use throwline_host::content;
use throwline_host::environment::of_all_variables;
use throwline_host::files::relative;
use throwline_project::Module;
use throwline_workspace::{IndexedProject, LoadOptions, ProjectContext, Selection, TestOptions, Warnings, fingerprint};

/// For each source file, the [`name_of`] each throw that a test fires.
type Fired = BTreeMap<PathBuf, BTreeSet<String>>;

/// Each comes with its module's position.
pub(super) fn throws_with_lost_test(
    project: &mut LoadedProject,
    selection: &Selection,
    warnings: &mut Warnings,
    progress: &dyn Progress,
) -> Result<BTreeSet<(usize, ThrowId)>> {
    let Some(changes) = &selection.changes else { return Ok(BTreeSet::new()) };
    let indexes = project.indexes()?;
    let mut unchanged = selection.unchanged(&indexes)?;
    for ((module, _), ids) in indexes.modules.iter().zip(&mut unchanged) {
        if !can_be_affected(module, changes, &project.context) {
            ids.clear();
        }
    }
    let mut untested = Vec::new();
    for (position, ids) in unchanged.into_iter().enumerate().filter(|(_, ids)| !ids.is_empty()) {
        let probed = &project.measured(position, progress)?.probed;
        for id in ids.into_iter().filter(|id| probed.firing(*id, false).is_empty()) {
            let file = &probed.index.owner(probed.index.throw(id).method).file;
            let old_file = changes.old_path(file).unwrap_or(file).to_owned();
            untested.push((position, id, old_file, name_of(&probed.index, id)));
        }
    }
    if untested.is_empty() {
        return Ok(BTreeSet::new());
    }

    let context = &project.context;
    let options = TestOptions { records_calls: false, uses_test_hosts: false, ..project.options };
    let key = fingerprint()
        .add((&changes.base, options.preconditions, options.test_limit, &context.settings, of_all_variables()))
        .finish();
    let mut fired: Fired = context.cache.get("base", &context.root, &key).unwrap_or_default();
    let unknown: BTreeSet<&PathBuf> =
        untested.iter().map(|(_, _, file, _)| file).filter(|file| !fired.contains_key(*file)).collect();
    if !unknown.is_empty() {
        match fired_at_base(context, changes, &unknown, options, progress) {
            Ok(more) => {
                fired.extend(more);
                context.cache.put("base", &context.root, &key, &fired);
            }
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            // The change may be the one that mends the build, and has to be able to pass.
            Err(error) => warnings.add_gap(format!(
                "--since cannot tell which throws lost their test, since the tests of commit {} did not run: {error}",
                changes.base
            )),
        }
    }
    untested.retain(|(_, _, file, name)| fired.get(file).is_some_and(|names| names.contains(name)));
    Ok(untested.into_iter().map(|(position, id, ..)| (position, id)).collect())
}

/// Whether some module's tests run both this module and one with a changed file.
fn can_be_affected(module: &Module, changes: &Changes, context: &ProjectContext) -> bool {
    let all: Vec<&Module> = context.modules.iter().map(|versions| &versions.used).collect();
    let runs = |tester: &Module, other: &Module| tester.classes == other.classes || tester.depends_on(other);
    let testers: Vec<&&Module> = all.iter().filter(|tester| runs(tester, module)).collect();
    changes.files.iter().any(|file| {
        let holds_file = |other: &&&Module| file.path.starts_with(other.dir.join("src"));
        // Any other file may be a part of the build, or data that any test reads.
        all.iter().find(holds_file).is_none_or(|holder| testers.iter().any(|tester| runs(tester, holder)))
    })
}

/// The same at both commits for a throw whose method is unchanged, also if its class has another name.
fn name_of(index: &Index, id: ThrowId) -> String {
    let place = |throw: &ThrowSite| (&index.owner(throw.method).file, &index.method(throw.method).source);
    let own = place(index.throw(id));
    let earlier = index.throws[..id.0].iter().filter(|other| place(other) == own).count();
    format!("{} {earlier}", content::of_bytes(own.1.as_bytes()))
}

/// Has an entry for each of `files`.
fn fired_at_base(
    context: &ProjectContext,
    changes: &Changes,
    files: &BTreeSet<&PathBuf>,
    options: TestOptions,
    progress: &dyn Progress,
) -> Result<Fired> {
    // The copy's build would write to the same folder as the user's.
    if let Some(versions) = context.modules.iter().find(|versions| !versions.built.build_dir.starts_with(&context.root))
    {
        let folder = relative(&context.root, &versions.built.build_dir);
        return Err(Error::Environment(format!("the build writes to {folder}, outside the project")));
    }
    progress.start("Running the tests of the base commit, to find throws that lost theirs", None, Unit::Items);
    let mut copy = ProjectCopy::new(context)?;
    for file in changes.files.iter().filter(|file| !file.path.is_dir() && !file.path.is_symlink()) {
        copy.put(&file.path, file.old_content().as_deref())?;
    }
    let load = LoadOptions { settings: context.settings.clone(), ..LoadOptions::default() };
    let opened = IndexedProject::open(&copy.path_of(&context.root)?, &load, options, &Silent)?;
    let mut base = LoadedProject::new(opened, options, false);

    let mut fired: Fired = files.iter().map(|file| ((*file).clone(), BTreeSet::new())).collect();
    let mut originals: BTreeMap<PathBuf, &Path> = BTreeMap::new();
    for file in files {
        originals.extend(copy.path_of(file)?.canonicalize().map(|in_copy| (in_copy, file.as_path())));
    }
    let has_file = |index: &Index| index.types.iter().any(|declared| originals.contains_key(&declared.file));
    let are_wanted: Vec<bool> = base.indexes()?.modules.iter().map(|(_, index)| has_file(index)).collect();
    for position in (0..are_wanted.len()).filter(|position| are_wanted[*position]) {
        progress.checkpoint()?;
        let probed = &base.measured(position, &Silent)?.probed;
        for id in probed.index.throw_ids() {
            if let Some(file) = originals.get(&probed.index.owner(probed.index.throw(id).method).file)
                && !probed.firing(id, false).is_empty()
            {
                fired.entry(file.to_path_buf()).or_default().insert(name_of(&probed.index, id));
            }
        }
    }
    Ok(fired)
}
