//! A project with a private copy of its classes. No build can change them under a server, and they can
//! hold an editor's unsaved text.

use super::recompiling::{Edit, Output, Part, classes_of, is_as_built, old_and_new, part_of, redirect};
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use throwline_analysis::syntax::{SourceText, check_limits};
use throwline_core::progress::{Progress, Unit};
use throwline_core::{Error, Result};
use throwline_host::content::has_extension;
use throwline_host::files::{Scratch, relative, write_atomically};
use throwline_host::working_copy::copy_tree;
use throwline_jvm::Outline;
use throwline_project::Project;

const ERROR_LINES_SHOWN: usize = 20;

/// The classes are kept in `scratch`.
pub(crate) fn detached(built: &Project, scratch: &Scratch) -> Result<Project> {
    let mut project = built.clone();
    for (at, module) in built.modules.iter().enumerate() {
        for (is_test, name) in [(false, "classes"), (true, "test-classes")] {
            let (part, copy) = (Part { module: at, is_test }, scratch.path().join(format!("{at}/{name}")));
            copy_tree(classes_of(module, part), &copy)?;
            redirect(&mut project, part, &copy);
        }
    }
    Ok(project)
}

/// Compiles the texts into a detached project's classes, and gives those that differ from their files as bytes.
pub(crate) fn add_unsaved(
    project: &Project,
    unsaved: &BTreeMap<PathBuf, String>,
    progress: &dyn Progress,
) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let mut parts: BTreeMap<Part, Vec<Edit>> = BTreeMap::new();
    for (file, text) in unsaved {
        let refuse = |why: &str| Error::Input(format!("{} {why}; save it first", relative(&project.root, file)));
        let is_class = has_extension(file, "java") && !file.ends_with("module-info.java");
        let part = match part_of(project, file) {
            Some(part) if is_class => part,
            _ => return Err(refuse("is no class of the build")),
        };
        let old = fs::read(file).map_err(|_| refuse("is not on disk"))?;
        check_limits(text.as_bytes())?;
        let saved = SourceText::decode(old.clone(), &project.modules[part.module].encoding)?;
        if saved.text() != text {
            let new = saved.encode(text).ok_or_else(|| refuse("has a character that the build's encoding lacks"))?;
            parts.entry(part).or_default().push(Edit { file: file.clone(), old, new });
        }
    }
    for (part, edits) in &parts {
        progress.start("Compiling the unsaved text", None, Unit::Items);
        compile_in(project, *part, &edits.iter().collect::<Vec<_>>())?;
    }
    Ok(parts.into_values().flatten().map(|edit| (edit.file, edit.new)).collect())
}

fn compile_in(project: &Project, part: Part, edits: &[&Edit]) -> Result<()> {
    let module = &project.modules[part.module];
    let classes = classes_of(module, part);
    let [old, new] = old_and_new(module, part, edits)
        .ok_or_else(|| Error::Environment("javac could not be run on the unsaved text; save it first".into()))?;
    let new = new.map_err(|output| {
        let shown: Vec<&str> = output.lines().take(ERROR_LINES_SHOWN).collect();
        Error::Input(format!("the unsaved text does not compile; mend it and ask again:\n{}", shown.join("\n")))
    })?;
    // A test's old text need not fit the unsaved main code.
    let old = old.unwrap_or_default();
    if !part.is_test && !is_as_built(&old, classes) {
        let name = &module.name;
        return Err(Error::Input(format!(
            "the build of {name} does more to its classes than javac; save the text first"
        )));
    }
    if let Some(constant) = changed_constant(&old, &new) {
        return Err(Error::Input(format!(
            "the unsaved text changes the constant {constant}, of which other classes hold copies; save it first"
        )));
    }
    for name in old.keys().filter(|name| name.ends_with(".class")) {
        let _ = fs::remove_file(classes.join(name));
    }
    let compiled = new.iter().filter(|(name, _)| name.ends_with(".class"));
    for (name, bytes) in compiled {
        write_atomically(&classes.join(name), bytes)?;
    }
    Ok(())
}

fn changed_constant(old: &Output, new: &Output) -> Option<String> {
    for (file, bytes) in old {
        let Some(before) = Outline::of(bytes) else { continue };
        let after = new.get(file).and_then(|bytes| Outline::of(bytes));
        for (name, value) in &before.shared_constants {
            if after.as_ref().and_then(|after| after.shared_constants.get(name)) != Some(value) {
                return Some(format!("{}.{name}", before.name));
            }
        }
    }
    None
}
