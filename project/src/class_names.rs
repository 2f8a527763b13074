//! The names that a new test class of a module must not take.

use crate::Module;
use regex::Regex;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};
use throwline_host::content::{files_under, has_extension};
use throwline_host::files::relative;

/// The extensions of source files, each with the usual name of its folder beside `java`.
const LANGUAGES: [(&str, &str); 4] = [("java", "java"), ("kt", "kotlin"), ("groovy", "groovy"), ("scala", "scala")];

static PACKAGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^\u{feff}?\s*package\s+([\w.`$]+)").expect("a valid regex"));
/// A declaration that starts its line, after any modifiers and annotations. A nested one is indented.
static TOP_LEVEL_TYPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^(?:[@\w][^\s{]* +)*(?:class|@?interface|enum|record|object|trait) +`?([\w$]+)")
        .expect("a valid regex")
});

/// The classes in a module's sources of any language, in its output and on its class path.
pub struct ClassNames {
    /// Source files that do not count.
    left_out: Vec<PathBuf>,
    /// In lower case, since some file systems cannot hold two names that differ only in case.
    names: OnceLock<HashSet<String>>,
}

impl ClassNames {
    pub fn without(left_out: Vec<PathBuf>) -> Self {
        Self { left_out, names: OnceLock::new() }
    }

    /// `class` is a binary name. The first call reads the module's files.
    pub fn contains(&self, module: &Module, class: &str) -> bool {
        self.names.get_or_init(|| self.read(module)).contains(&class.to_lowercase())
    }

    fn read(&self, module: &Module) -> HashSet<String> {
        let mut names = Vec::new();
        for file in source_files(module) {
            if !self.left_out.contains(&file) {
                names.extend(declared_in(&file));
            }
        }
        let own_output = [&module.classes, &module.test_classes];
        for entry in own_output.into_iter().chain(&module.test_classpath).chain(&module.test_compile_classpath) {
            for file in files_in(entry) {
                if let Some(path) = file.strip_suffix(".class") {
                    names.push(path.replace('/', "."));
                }
            }
        }
        names.iter().map(|name| name.to_lowercase()).collect()
    }
}

/// Also those that this build does not compile, since another profile may.
fn source_files(module: &Module) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for root in module.source_roots.iter().chain(&module.test_roots) {
        folders.push(root.clone());
        if root.ends_with("java") {
            folders.extend(LANGUAGES.map(|(_, folder)| root.with_file_name(folder)));
        }
    }
    let mut files = files_under(&folders);
    files.retain(|file| LANGUAGES.iter().any(|(extension, _)| has_extension(file, extension)));
    files
}

fn declared_in(file: &Path) -> Vec<String> {
    let bytes = fs::read(file).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    // Scala may spread its package over several clauses.
    let mut prefix = String::new();
    for clause in PACKAGE.captures_iter(&text) {
        prefix += &format!("{}.", clause[1].replace('`', ""));
    }
    // A Groovy script becomes a class with its file's name.
    let mut names = vec![format!("{prefix}{}", file.file_stem().unwrap_or_default().to_string_lossy())];
    for declaration in TOP_LEVEL_TYPE.captures_iter(&text) {
        names.push(format!("{prefix}{}", &declaration[1]));
    }
    names
}

/// The paths within an entry of a class path. One that is neither a folder nor a jar gives a JVM no class either.
fn files_in(entry: &PathBuf) -> Vec<String> {
    if entry.is_dir() {
        return files_under([entry]).iter().map(|file| relative(entry, file)).collect();
    }
    let Ok(file) = fs::File::open(entry) else { return Vec::new() };
    let Ok(jar) = zip::ZipArchive::new(std::io::BufReader::new(file)) else { return Vec::new() };
    jar.file_names().flatten().map(|name| name.into_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use throwline_host::files::write_atomically;

    #[test]
    fn a_name_is_taken_by_any_languages_source_by_output_and_by_a_jar() {
        let dir = tempfile::tempdir().unwrap();
        let at = |name: &str| dir.path().join(name);
        for (name, text) in [
            (
                "src/test/kotlin/Checks.kt",
                "package a.b\n\n@Tag(\"x\") internal class KotlinTest {\n  class InnerTest\n}",
            ),
            ("src/test/groovy/a/b/ScriptTest.groovy", "package a.b\nassert true"),
            ("src/test/scala/All.scala", "package a\npackage b\n\nobject ScalaTest"),
            ("src/test/java/a/b/First.java", "package a.b;\nclass First {}\nfinal class SecondTest {}"),
            ("src/test/java/a/b/OursTest.java", "package a.b;\nclass OursTest {}"),
            ("classes/a/b/URLTest.class", ""),
        ] {
            write_atomically(&at(name), text.as_bytes()).unwrap();
        }
        let mut jar = zip::ZipWriter::new(fs::File::create(at("tests.jar")).unwrap());
        jar.start_file("a/b/JarTest.class", zip::write::SimpleFileOptions::default()).unwrap();
        jar.finish().unwrap();
        let module = Module {
            test_roots: vec![at("src/test/java")],
            classes: at("classes"),
            test_classpath: vec![at("tests.jar"), at("absent.jar")],
            ..Module::default()
        };

        let names = ClassNames::without(vec![at("src/test/java/a/b/OursTest.java")]);

        for taken in ["KotlinTest", "ScriptTest", "ScalaTest", "SecondTest", "UrlTest", "JarTest"] {
            assert!(names.contains(&module, &format!("a.b.{taken}")), "{taken}");
        }
        for free in ["a.b.InnerTest", "a.b.OursTest", "a.KotlinTest", "JarTest"] {
            assert!(!names.contains(&module, free), "{free}");
        }
    }
}
