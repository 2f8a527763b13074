//! The main sources that a command is about.

use crate::jvm::statements::Texts;
use crate::syntax::{InlineFile, InlineTest, Malformed};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use throwline_analysis::syntax::{SourceText, check_limits};
use throwline_core::{Error, Result};
use throwline_host::content::{files_under, has_extension, own_files};
use throwline_host::files::relative;
use throwline_project::Module;
use throwline_workspace::existing;

/// Without a build to name the encoding, the first of these in which a file parses is taken. Only ASCII is looked at.
const LIKELY_ENCODINGS: [&str; 6] = ["UTF-8", "ISO-8859-1", "Shift_JIS", "GBK", "Big5", "UTF-16"];

pub(crate) type Files = BTreeMap<PathBuf, InlineFile>;

/// A project, and the files and folders in it that the user named.
pub(crate) struct Scope {
    pub root: PathBuf,
    paths: Vec<PathBuf>,
}

impl Scope {
    pub fn new(root: &Path, paths: &[PathBuf]) -> Result<Self> {
        Ok(Self { root: root.to_owned(), paths: paths.iter().map(|path| existing(root, path)).collect::<Result<_>>()? })
    }

    pub fn holds(&self, file: &Path) -> bool {
        let real = || file.canonicalize().unwrap_or_else(|_| file.to_owned());
        self.paths.is_empty() || self.paths.iter().any(|path| real().starts_with(path))
    }

    pub fn name(&self, file: &Path) -> String {
        relative(&self.root, file)
    }

    /// Refuses a path that has no main source in it.
    pub fn check(&self, modules: &[Module]) -> Result<()> {
        let all: Vec<PathBuf> =
            modules.iter().flat_map(main_sources).filter_map(|file| file.canonicalize().ok()).collect();
        match self.paths.iter().find(|path| !all.iter().any(|file| file.starts_with(path))) {
            Some(path) => Err(Error::Input(format!(
                "{} is not among the project's main Java sources; name a file or a folder of those, or none",
                self.name(path)
            ))),
            None => Ok(()),
        }
    }

    /// The module's sources in the scope that are `wanted` for their text. One past the limits is left out, with a warning.
    pub fn read(&self, module: &Module, wanted: fn(&str) -> bool, warnings: &mut Vec<String>) -> Result<Files> {
        let mut files = Files::new();
        for path in main_sources(module).into_iter().filter(|path| self.holds(path)) {
            let source = SourceText::decode(read(&path)?, &module.encoding)?;
            if wanted(source.text()) {
                match check_limits(source.bytes()).and_then(|()| InlineFile::parse(source)) {
                    Ok(file) => drop(files.insert(path, file)),
                    Err(error) => warnings.push(format!("{} was left out: {error}", self.name(&path))),
                }
            }
        }
        Ok(files)
    }

    /// The project's Java files that may have inline tests, in or out of the scope. It takes no build.
    pub fn scan(&self) -> Result<Files> {
        let is_fixture = |path: &Path| {
            let name = self.name(path);
            name.split('/').collect::<Vec<_>>().windows(3).any(|names| names[0] == "src" && names[2] == "resources")
        };
        let mut files = Files::new();
        for path in own_files(&self.root).into_iter().filter(|path| has_extension(path, "java") && !is_fixture(path)) {
            let bytes = read(&path)?;
            if !InlineFile::may_have_tests(&String::from_utf8_lossy(&bytes).replace('\0', "")) {
                continue;
            }
            let parse = |encoding: &str| InlineFile::parse(SourceText::decode(bytes.clone(), encoding)?);
            let sound =
                LIKELY_ENCODINGS.iter().filter_map(|encoding| parse(encoding).ok()).find(|file| !file.has_errors());
            let file = sound.map_or_else(|| parse(LIKELY_ENCODINGS[0]), Ok);
            let file = file.map_err(|error| Error::Input(format!("{}: {error}", self.name(&path))))?;
            files.insert(path, file);
        }
        Ok(files)
    }

    /// Names a malformed test before the build stumbles over it.
    pub fn check_tests(&self) -> Result<()> {
        for (path, file) in self.scan()?.iter().filter(|(path, _)| self.holds(path)) {
            self.tests(path, file).map(drop)?;
        }
        Ok(())
    }

    pub fn tests(&self, path: &Path, file: &InlineFile) -> Result<Vec<InlineTest>> {
        file.tests().map_err(|malformed| self.refuse(path, file, &malformed))
    }

    pub fn refuse(&self, path: &Path, file: &InlineFile, malformed: &Malformed) -> Error {
        let (line, column) = file.line_and_column(malformed.offset);
        Error::Input(format!("{}:{line}:{column}: {}", self.name(path), malformed.problem))
    }
}

/// Those that people wrote.
pub(crate) fn main_sources(module: &Module) -> Vec<PathBuf> {
    let is_written = |file: &PathBuf| {
        has_extension(file, "java")
            && !file.starts_with(&module.build_dir)
            && !file.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with("-info"))
    };
    files_under(&module.source_roots).into_iter().filter(is_written).collect()
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| Error::io("read", path, &cause))
}

pub(crate) fn texts<'a>(files: impl IntoIterator<Item = (&'a PathBuf, &'a InlineFile)>) -> Texts {
    files.into_iter().map(|(path, file)| (path.clone(), file.source().text().to_owned())).collect()
}
