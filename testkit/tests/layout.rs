//! The rules of `ARCHITECTURE.md` that the compiler does not check.

use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use throwline_host::content::{files_under, has_extension};
use throwline_testkit::in_repository;

const MAX_FILES_SIDE_BY_SIDE: usize = 16;

fn crates() -> Vec<String> {
    let manifest: toml::Table = fs::read_to_string(in_repository("Cargo.toml")).unwrap().parse().unwrap();
    let members = manifest["workspace"]["members"].as_array().unwrap();
    members.iter().map(|member| member.as_str().unwrap().to_owned()).collect()
}

fn sources(folder: &str) -> Vec<PathBuf> {
    let mut files = files_under([&in_repository(folder)]);
    files.retain(|file| has_extension(file, "rs") || has_extension(file, "java"));
    assert!(!files.is_empty(), "{folder}");
    files
}

#[test]
fn no_folder_is_a_heap() {
    let mut folders: BTreeMap<PathBuf, BTreeSet<PathBuf>> = BTreeMap::new();
    for file in crates().iter().flat_map(|name| sources(name)) {
        folders.entry(file.parent().unwrap().to_owned()).or_default().insert(file);
    }
    folders.retain(|_, files| files.len() > MAX_FILES_SIDE_BY_SIDE);
    assert!(folders.is_empty(), "{:#?}", folders.keys());
}

#[test]
fn only_the_command_line_names_a_companion() {
    let companion = Regex::new(r"(?i)throwline[-_./](inline|snapshot)|astgen|inline[ _]?test|\bExLi\b|Gilesi").unwrap();
    for name in
        crates().iter().filter(|name| !name.starts_with("companions") && !["cli", "testkit"].contains(&name.as_str()))
    {
        for file in sources(name).into_iter().chain([in_repository(name).join("Cargo.toml")]) {
            let text = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
            assert_eq!(companion.find(&text).map(|found| found.as_str()), None, "{}", file.display());
        }
    }
}

#[test]
fn the_modules_of_the_middle_crates_import_one_way() {
    for name in ["cli", "generate", "verify", "workspace"] {
        let mut imports = imports_by_module(name);
        assert!(imports.values().any(|imported| !imported.is_empty()));
        // Whatever is left once no module is free of imports lies on a cycle, or imports one that does.
        while let Some(leaf) =
            imports.keys().find(|module| imports[*module].iter().all(|other| !imports.contains_key(other)))
        {
            imports.remove(&leaf.clone());
        }
        assert!(imports.is_empty(), "{name}: {imports:#?}");
    }
}

/// For each top-level module, the others that it names.
fn imports_by_module(name: &str) -> BTreeMap<String, BTreeSet<String>> {
    let path = Regex::new(r"crate::(\{[^}]*\}|\w+)").unwrap();
    let root = in_repository(name).join("src");
    let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for file in sources(&format!("{name}/src")) {
        let first = file.strip_prefix(&root).unwrap().iter().next().unwrap();
        let module = Path::new(first).file_stem().unwrap().to_str().unwrap().to_owned();
        let imported = imports.entry(module.clone()).or_default();
        for found in path.captures_iter(&fs::read_to_string(&file).unwrap()) {
            imported.extend(found[1].split(['{', '}', ',', ' ']).filter(|word| !word.is_empty()).map(str::to_owned));
        }
        imported.remove(&module);
    }
    imports
}

#[test]
fn every_path_in_the_architecture_exists() {
    let text = fs::read_to_string(in_repository("ARCHITECTURE.md")).unwrap();
    let path = Regex::new(r"`([a-z]+/[\w./-]+)`").unwrap();
    let paths: Vec<&str> = path.captures_iter(&text).map(|found| found.get(1).unwrap().as_str()).collect();
    let missing: Vec<&&str> = paths.iter().filter(|path| !in_repository(path).exists()).collect();
    assert!(!paths.is_empty() && missing.is_empty(), "{missing:#?}");

    // A table may give a folder once, and then its files.
    let folder_and_files = Regex::new(r"`([a-z]+/[\w/]+)`: ((?:`[\w.]+`(?:, )?)+)").unwrap();
    assert!(folder_and_files.is_match(&text));
    for found in folder_and_files.captures_iter(&text) {
        for file in found[2].split(", ") {
            let path = format!("{}/{}", &found[1], file.trim_matches('`'));
            assert!(in_repository(&path).exists(), "{path}");
        }
    }
}
