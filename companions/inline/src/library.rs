//! The class that declares `itest()`: the project's, or one that throwline writes for it.

use crate::jvm::statements::{Texts, compile_copies};
use crate::sources::{Files, main_sources, read};
use crate::syntax::{INLINE_CLASS, INLINE_GUARD, InlineFile};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use throwline_analysis::syntax::{Import, SourceText, qualified};
use throwline_core::{Error, Result};
use throwline_jvm::Tool;
use throwline_project::Module;

const PUBLISHED: &str = "org.inlinetest.ITest";
const OWN_SOURCE: &str = include_str!("ITest.java.txt");
const OWN_PACKAGE: &str = "inlinetest";
/// Every release must know its predecessors' files by this.
const OWN_MARK: &str = "Written by throwline";

pub(crate) struct Library {
    class: String,
    has_guard: bool,
    /// The source that has to be added to the module.
    pub new_file: Option<(PathBuf, SourceText)>,
}

pub(crate) fn is_declaration(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem == INLINE_CLASS)
}

pub(crate) fn is_own(path: &Path, file: &InlineFile) -> bool {
    is_declaration(path) && file.source().text().contains(OWN_MARK)
}

impl Library {
    /// A new file takes after one of `files`, of which there is at least one. `out` is a scratch folder.
    pub fn of(module: &Module, files: &Files, tool: &mut Tool, out: &Path) -> Result<Self> {
        let sources = main_sources(module);
        for path in sources.iter().filter(|path| is_declaration(path)) {
            let file = InlineFile::parse(SourceText::decode(read(path)?, &module.encoding)?)?;
            if file.declares_method("itest") {
                let has_guard = file.source().text().contains(INLINE_GUARD);
                return Ok(Self { class: qualified(&file.package(), INLINE_CLASS), has_guard, new_file: None });
            }
        }
        let user = Texts::from([(out.join("User.java"), format!("class User {{ {PUBLISHED} test; }}"))]);
        if compile_copies(tool, module, &user, out)?.is_empty() {
            return Ok(Self { class: PUBLISHED.into(), has_guard: false, new_file: None });
        }

        // Under the module's own top package, since two Java modules cannot share one.
        let no_place = || Error::Environment(format!("{} has no place for {INLINE_CLASS}.java", module.name));
        let (path, model) = files.iter().min_by_key(|(_, file)| file.package().len()).ok_or_else(no_place)?;
        let (mut names, mut folder): (Vec<String>, _) =
            (model.package().split_terminator('.').map(str::to_owned).collect(), path.parent().ok_or_else(no_place)?);
        let has_sources = |folder: &&Path| sources.iter().any(|source| source.parent() == Some(folder));
        while names.len() > 1
            && let Some(around) = folder.parent().filter(has_sources)
        {
            folder = around;
            names.pop();
        }
        let package = qualified(&names.join("."), OWN_PACKAGE);
        let bytes = model.neighbour(&OWN_SOURCE.replace("PACKAGE", &package)).ok_or_else(no_place)?;
        let file = folder.join(OWN_PACKAGE).join(format!("{INLINE_CLASS}.java"));
        if file.exists() {
            return Err(no_place());
        }
        let new_file = Some((file, SourceText::decode(bytes, &module.encoding)?));
        Ok(Self { class: qualified(&package, INLINE_CLASS), has_guard: true, new_file })
    }

    pub fn guard(&self) -> &str {
        if self.has_guard { INLINE_GUARD } else { "false" }
    }

    /// How `file` names a static method of the class.
    pub fn method(&self, name: &str, file: &InlineFile) -> String {
        if file.declares_method(name) { format!("{}.{name}", self.class) } else { name.to_owned() }
    }

    pub fn imports(&self, file: &InlineFile, with_group: bool) -> BTreeSet<Import> {
        let members = [(INLINE_GUARD, self.has_guard), ("itest", true), ("group", with_group)];
        let needed = members.into_iter().filter(|(name, is_used)| *is_used && !file.declares_method(name));
        needed.map(|(name, _)| Import { path: format!("{}.{name}", self.class), is_static: true }).collect()
    }
}
