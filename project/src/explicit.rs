//! The modules that `throwline.toml` describes. throwline compiles them into its own state folder.

use crate::java_tools::javac;
use crate::patterns::DEFAULT_INCLUDES;
use crate::settings::{FILE, ModuleSettings};
use crate::{Artifact, BuildTool, Jdk, Module, Project, TestSettings, paths};
use std::fs;
use std::path::{Path, PathBuf};

use throwline_core::{Error, Result};
use throwline_host::content::{files_under, has_extension};
use throwline_host::files::state_path;

/// The groups of the libraries that throwline has to recognise, by the beginning of their names.
const GROUPS: [(&str, &str); 7] = [
    ("junit-jupiter", "org.junit.jupiter"),
    ("junit-platform", "org.junit.platform"),
    ("junit-vintage", "org.junit.vintage"),
    ("junit", "junit"),
    ("testng", "org.testng"),
    ("mockito", "org.mockito"),
    ("byte-buddy", "net.bytebuddy"),
];

pub fn load(root: &Path, described: &[ModuleSettings]) -> Result<Project> {
    let mut modules: Vec<Module> = Vec::new();
    for settings in described {
        let module = module(root, settings, &modules)?;
        compile(&module, &module.source_roots, &module.compile_classpath, &module.classes)?;
        let classpath = [std::slice::from_ref(&module.classes), &module.test_classpath].concat();
        compile(&module, &module.test_roots, &classpath, &module.test_classes)?;
        modules.push(module);
    }
    Ok(Project { root: root.to_owned(), modules, notes: Vec::new(), gates: Vec::new(), outside_inputs: Vec::new() })
}

fn module(root: &Path, settings: &ModuleSettings, earlier: &[Module]) -> Result<Module> {
    let name = settings.name.clone().unwrap_or_else(|| root.file_name().unwrap_or_default().to_string_lossy().into());
    let refuse = |problem: String| Error::Input(format!("{FILE}: module {name} {problem}"));
    if settings.sources.is_empty() || settings.tests.is_empty() {
        return Err(refuse("needs `sources` and `tests`, each a list of folders".into()));
    } else if earlier.iter().any(|module| module.name == name) {
        return Err(refuse("is listed twice; give each a `name` of its own".into()));
    }
    let absolute = |path: &PathBuf| paths::canonical(&root.join(path));
    let existing = |listed: &[PathBuf]| -> Result<Vec<PathBuf>> {
        let found = listed.iter().map(|path| {
            Some(expanded(&absolute(path)))
                .filter(|found| !found.is_empty())
                .ok_or_else(|| refuse(format!("lists {}, but there is no such file; correct the path", path.display())))
        });
        Ok(found.collect::<Result<Vec<_>>>()?.concat())
    };
    let mut compile_classpath = existing(&settings.classpath)?;
    for needed in &settings.depends_on {
        let other = earlier.iter().find(|module| module.name == *needed);
        let other = other.ok_or_else(|| refuse(format!("depends on {needed}; list that module before it")))?;
        compile_classpath.extend([&other.classes].into_iter().chain(&other.compile_classpath).cloned());
    }
    let test_classpath = paths::distinct([compile_classpath.clone(), existing(&settings.test_classpath)?].concat());
    let jdk = settings.jdk.as_ref().map_or_else(Jdk::installed, |home| Jdk::at(&absolute(home)))?;
    let mut options =
        settings.release.map(|level| javac::release_options(&level.to_string(), &jdk)).unwrap_or_default();
    options.extend(settings.javac_args.iter().cloned());
    let build_dir = state_path(root, "build")?.join(earlier.len().to_string());
    let or_default = |patterns: &[String], default: &[&str]| {
        if patterns.is_empty() {
            default.iter().map(|pattern| (*pattern).to_owned()).collect()
        } else {
            patterns.to_vec()
        }
    };
    Ok(Module {
        tool: BuildTool::Explicit,
        dir: root.to_owned(),
        source_roots: existing(&settings.sources)?,
        test_roots: settings.tests.iter().map(absolute).collect(),
        classes: build_dir.join("classes"),
        test_classes: build_dir.join("test-classes"),
        test_artifacts: test_classpath.iter().filter_map(|jar| Artifact::by_file_name(jar)).collect(),
        encoding: settings.encoding.clone().unwrap_or("UTF-8".into()),
        test_release: settings.release.unwrap_or(jdk.major),
        javac_options: options.clone(),
        test_javac_options: options,
        test_lint_options: Vec::new(),
        other_test_classes: Vec::new(),
        test_compile_classpath: Vec::new(),
        fails_on_warning: false,
        tests: TestSettings {
            jvm_args: ["-ea".to_owned()].into_iter().chain(settings.jvm_args.clone()).collect(),
            environment: settings.environment.clone(),
            working_dir: existing(settings.working_dir.as_slice())?.pop().unwrap_or(root.to_owned()),
            includes: or_default(&settings.includes, &DEFAULT_INCLUDES),
            excludes: or_default(&settings.excludes, &["**/*$*"]),
            ..TestSettings::default()
        },
        test_host: None,
        name,
        jdk,
        build_dir,
        compile_classpath,
        test_classpath,
    })
}

/// As for `java`, a last part `*` or `*.jar` stands for the jars of a folder.
fn expanded(path: &Path) -> Vec<PathBuf> {
    let Some(folder) = path.parent() else {
        return path.exists().then(|| path.to_owned()).into_iter().collect();
    };
    if !(path.ends_with("*") || path.ends_with("*.jar")) {
        return path.exists().then(|| path.to_owned()).into_iter().collect();
    }
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut jars: Vec<PathBuf> = files.filter(|file| has_extension(file, "jar")).collect();
    jars.sort();
    jars
}

impl Artifact {
    /// A test library, from a name such as `junit-4.13.2.jar`.
    pub(crate) fn by_file_name(jar: &Path) -> Option<Self> {
        let stem = jar.file_name()?.to_str()?.strip_suffix(".jar")?;
        let (dash, _) =
            stem.match_indices('-').find(|(at, _)| stem[at + 1..].starts_with(|c: char| c.is_ascii_digit()))?;
        let (_, group) = GROUPS.iter().find(|(start, _)| stem.starts_with(start))?;
        Some(Self {
            group: (*group).into(),
            name: stem[..dash].into(),
            version: stem[dash + 1..].into(),
            file: jar.into(),
        })
    }
}

/// Files other than Java sources are copied beside the classes, as resources.
fn compile(module: &Module, roots: &[PathBuf], classpath: &[PathBuf], out: &Path) -> Result<()> {
    let _ = fs::remove_dir_all(out);
    fs::create_dir_all(out).map_err(|cause| Error::io("create", out, &cause))?;
    let mut sources = Vec::new();
    for root in roots {
        for file in files_under([root]).into_iter().filter(|file| !file.starts_with(&module.build_dir)) {
            if !has_extension(&file, "java") {
                let copy = out.join(file.strip_prefix(root).unwrap_or(&file));
                let copied = fs::create_dir_all(copy.parent().unwrap_or(out)).and_then(|()| fs::copy(&file, &copy));
                copied.map_err(|cause| Error::io("copy", &file, &cause))?;
            } else if !file.ends_with("module-info.java") {
                sources.push(file);
            }
        }
    }
    if sources.is_empty() {
        return Ok(());
    }
    let classpath = [classpath, &[out.to_owned()]].concat();
    let finished = module.run_javac(&module.javac_options, &sources, &classpath, out)?;
    if finished.succeeded() {
        return Ok(());
    }
    Err(Error::Environment(format!(
        "module {} does not compile; correct its code, or its settings in {FILE}. javac says:\n{}",
        module.name,
        finished.output.lines().take(30).collect::<Vec<_>>().join("\n")
    )))
}
