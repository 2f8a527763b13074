//! Compiles a few edited sources without the build, beside a copy of its classes. That is done only where
//! javac makes the build's very bytes of their old text, and where no other class would have to change.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use throwline_host::content::{files_under, has_extension};
use throwline_host::files::{Scratch, relative, state_path, write_atomically};
use throwline_host::parallel;
use throwline_jvm::{Outline, constant_texts};
use throwline_project::{Module, Project};

pub(crate) struct Edit {
    pub file: PathBuf,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

/// What javac wrote, by its path in the output folder.
pub(crate) type Output = BTreeMap<String, Vec<u8>>;

/// The main or the test code of a module.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Part {
    pub module: usize,
    pub is_test: bool,
}

/// `built` with the edits in it, or `None` if only the build can say what they mean.
pub(crate) fn with_edits(built: &Project, edits: &[Edit]) -> Option<Project> {
    let mut parts: BTreeMap<Part, Vec<&Edit>> = BTreeMap::new();
    for edit in edits {
        parts.entry(part_of(built, &edit.file)?).or_default().push(edit);
    }
    let mut outputs = Vec::new();
    for (part, edits) in parts {
        let [old, new] = old_and_new(&built.modules[part.module], part, &edits)?;
        let (old, new) = (old.ok()?, new.ok()?);
        if !is_as_built(&old, classes_of(&built.modules[part.module], part))
            || !leaves_others_alone(built, part, &old, &new)
        {
            return None;
        }
        outputs.push((part, old, new));
    }
    let (mut project, folder) = (built.clone(), state_path(&built.root, "edited").ok()?);
    let _ = fs::remove_dir_all(&folder);
    for (part, old, new) in outputs {
        let copy = folder.join(format!("{}/{}", part.module, if part.is_test { "test-classes" } else { "classes" }));
        fill(&copy, classes_of(&built.modules[part.module], part), &old, &new)?;
        redirect(&mut project, part, &copy);
    }
    Some(project)
}

/// What javac makes of the edits' old text and of their new text, or what it holds against each.
pub(crate) fn old_and_new(module: &Module, part: Part, edits: &[&Edit]) -> Option<[Result<Output, String>; 2]> {
    let compile = |(): &mut (), is_new: bool| Ok(compile(module, part, edits, is_new));
    let outputs: Option<Vec<_>> = parallel::map([(), ()], vec![false, true], compile).ok()?.into_iter().collect();
    outputs?.try_into().ok()
}

pub(crate) fn is_as_built(output: &Output, classes: &Path) -> bool {
    output.iter().all(|(name, bytes)| {
        !name.ends_with(".class") || fs::read(classes.join(name)).is_ok_and(|built| built == *bytes)
    })
}

/// A file that two parts compile has none.
pub(crate) fn part_of(project: &Project, file: &Path) -> Option<Part> {
    let mut parts = project.modules.iter().enumerate().flat_map(|(at, module)| {
        let holders = [(&module.source_roots, false), (&module.test_roots, true)].into_iter();
        holders
            .filter(|(roots, _)| roots.iter().any(|root| file.starts_with(root)))
            .map(move |(_, is_test)| Part { module: at, is_test })
    });
    match parts.next() {
        Some(found) if parts.next().is_none() => Some(found),
        _ => None,
    }
}

pub(crate) fn classes_of(module: &Module, part: Part) -> &PathBuf {
    if part.is_test { &module.test_classes } else { &module.classes }
}

fn compile(module: &Module, part: Part, edits: &[&Edit], is_new: bool) -> Option<Result<Output, String>> {
    let scratch = Scratch::new().ok()?;
    let (out, mut sources) = (scratch.path().join("out"), Vec::new());
    fs::create_dir(&out).ok()?;
    for (at, edit) in edits.iter().enumerate() {
        let copy = scratch.path().join(at.to_string()).join(edit.file.file_name()?);
        write_atomically(&copy, if is_new { &edit.new } else { &edit.old }).ok()?;
        sources.push(copy);
    }
    let (options, classpath) = if part.is_test {
        (&module.test_javac_options, module.what_tests_compile_against().cloned().collect())
    } else {
        (&module.javac_options, [std::slice::from_ref(&module.classes), &module.compile_classpath].concat())
    };
    let finished = module.run_javac(options, &sources, &classpath, &out).ok()?;
    if !finished.succeeded() {
        let named = |text: String, (copy, edit): (&PathBuf, &&Edit)| {
            text.replace(&*copy.to_string_lossy(), &edit.file.to_string_lossy())
        };
        return Some(Err(sources.iter().zip(edits).fold(finished.output, named)));
    }
    let read = |file: &PathBuf| Some((relative(&out, file), fs::read(file).ok()?));
    files_under([&out]).iter().map(read).collect::<Option<_>>().map(Ok)
}

/// Main code must keep its API. Test code may change its own, unless other test code names it.
fn leaves_others_alone(project: &Project, part: Part, old: &Output, new: &Output) -> bool {
    let api = |name: &String, output: &Output| {
        let bytes = output.get(name)?;
        Outline::of(bytes).map_or_else(|| Some(throwline_host::content::of_bytes(bytes)), |outline| outline.api)
    };
    let changed: Vec<&String> = old.keys().chain(new.keys()).filter(|name| api(name, old) != api(name, new)).collect();
    if changed.is_empty() {
        return true;
    }
    // A new class may hide another, and a processor's other files may sum up the whole module.
    let is_known_class = |name: &String| name.ends_with(".class") && (old.contains_key(name) || name.contains('$'));
    if !part.is_test || !changed.iter().all(|name| is_known_class(name)) {
        return false;
    }
    let own = &project.modules[part.module].test_classes;
    let is_recompiled = |file: &PathBuf| file.starts_with(own) && old.contains_key(&relative(own, file));
    let names_one = |file: &PathBuf| {
        let bytes = fs::read(file).unwrap_or_default();
        let names = || changed.iter().map(|name| name.trim_end_matches(".class"));
        constant_texts(&bytes).iter().any(|text| names().any(|name| text.contains(name)))
    };
    let folders = project.modules.iter().flat_map(|one| [&one.test_classes].into_iter().chain(&one.other_test_classes));
    !files_under(folders).iter().filter(|file| has_extension(file, "class") && !is_recompiled(file)).any(names_one)
}

fn fill(copy: &Path, classes: &PathBuf, old: &Output, new: &Output) -> Option<()> {
    let is_replaced = |name: &String| name.ends_with(".class") && (old.contains_key(name) || new.contains_key(name));
    for file in files_under([classes]).iter().filter(|file| !is_replaced(&relative(classes, file))) {
        let target = copy.join(file.strip_prefix(classes).ok()?);
        fs::create_dir_all(target.parent()?).ok()?;
        fs::hard_link(file, &target).or_else(|_| fs::copy(file, &target).map(drop)).ok()?;
    }
    for (name, bytes) in new.iter().filter(|(name, _)| is_replaced(name)) {
        write_atomically(&copy.join(name), bytes).ok()?;
    }
    Some(())
}

/// Has the part's module, and those that use it, take its classes from `copy`.
pub(crate) fn redirect(project: &mut Project, part: Part, copy: &Path) {
    let owner = &mut project.modules[part.module];
    let classes = if part.is_test { &mut owner.test_classes } else { &mut owner.classes };
    let (built, build_dir) = (std::mem::replace(classes, copy.to_owned()), owner.build_dir.clone());
    let others = project.modules.iter_mut().enumerate().filter(|(at, _)| *at != part.module);
    for (_, module) in others {
        for classpath in [&mut module.compile_classpath, &mut module.test_classpath, &mut module.test_compile_classpath]
        {
            // Gradle hands siblings a jar, which the copy has to go ahead of.
            let is_its_jar = |entry: &PathBuf| !part.is_test && entry.starts_with(&build_dir) && entry.is_file();
            if let Some(entry) = classpath.iter_mut().find(|entry| **entry == built) {
                *entry = copy.to_owned();
            } else if let Some(at) = classpath.iter().position(is_its_jar) {
                classpath.insert(at, copy.to_owned());
            }
        }
    }
}
