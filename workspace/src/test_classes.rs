//! A module's tests, as sources and as classes.

use crate::context::ProjectContext;
use crate::warnings::Warnings;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use throwline_analysis::suite::TestSource;
use throwline_analysis::syntax::{SourceText, TestFile};
use throwline_core::{Error, Result};
use throwline_host::content::{files_under, has_extension};
use throwline_host::files::relative;
use throwline_jvm::constant_texts;
use throwline_project::Module;

pub fn read_test_sources(module: &Module, context: &ProjectContext, warnings: &mut Warnings) -> Vec<TestSource> {
    let read = |path: &Path| -> Result<TestFile> {
        let bytes = context.sources.read(path).map_err(|cause| Error::io("read", path, &cause))?;
        TestFile::parse(
            SourceText::decode(bytes, &module.encoding)?,
            &path.file_stem().unwrap_or_default().to_string_lossy(),
        )
    };
    let mut sources = Vec::new();
    for path in
        context.sources.java_files(&module.test_roots).into_iter().filter(|path| !path.starts_with(&module.build_dir))
    {
        match read(&path) {
            Ok(file) => sources.push(TestSource { path, file }),
            Err(error) => warnings
                .add(format!("{} serves as neither example nor destination: {error}", relative(&context.root, &path))),
        }
    }
    sources
}

/// Every class that the module's test sources compile to, whether or not it has tests.
pub fn test_classes(module: &Module) -> Vec<String> {
    [&module.test_classes]
        .into_iter()
        .chain(&module.other_test_classes)
        .flat_map(|folder| class_names(folder))
        .collect()
}

pub fn is_run(module: &Module, class: &str) -> bool {
    module.tests.runs_class(class) && !class.ends_with("-info")
}

/// The test classes that the build runs.
pub fn classes_to_run(module: &Module) -> Vec<String> {
    test_classes(module).into_iter().filter(|class| is_run(module, class)).collect()
}

/// The binary names of the classes in a folder.
pub fn class_names(folder: &Path) -> Vec<String> {
    let name = |file: &Path| relative(folder, &file.with_extension("")).replace('/', ".");
    files_under([&folder.to_owned()])
        .iter()
        .filter(|file| has_extension(file, "class"))
        .map(|file| name(file))
        .collect()
}

/// The class itself, or the one that it lies in. Slashes in its binary name become dots.
pub fn top_level(binary_name: &str) -> String {
    let name = binary_name.replace('/', ".");
    let start = name.rfind('.').map_or(0, |dot| dot + 1);
    // A name may begin with a dollar sign of its own.
    let nested = name[start..].match_indices('$').map(|(at, _)| start + at).find(|at| *at > start);
    name[..nested.unwrap_or(name.len())].to_owned()
}

/// Each word in a class file's texts that could be the name of a top-level class.
pub(crate) fn possible_class_names(texts: &[&str]) -> Vec<String> {
    let mut names = Vec::new();
    for word in texts.iter().flat_map(|text| text.split([';', '<', '(', ')', '[', '#', ':'])) {
        names.push(top_level(word));
        // In a descriptor, an `L` comes before the name.
        names.extend(word.split_once('L').map(|(_, name)| top_level(name)));
    }
    names
}

/// For each top-level class of the tests, the [`possible_class_names`] in it and in the classes within it.
pub fn names_in_test_classes(module: &Module) -> BTreeMap<String, BTreeSet<String>> {
    let mut names: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for folder in [&module.test_classes].into_iter().chain(&module.other_test_classes) {
        for file in files_under([folder]).iter().filter(|file| has_extension(file, "class")) {
            let bytes = std::fs::read(file).unwrap_or_default();
            let class = top_level(&relative(folder, &file.with_extension("")));
            names.entry(class).or_default().extend(possible_class_names(&constant_texts(&bytes)));
        }
    }
    names
}
