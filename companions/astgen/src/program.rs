//! A program: its source files, laid out from a tree or read from a folder.

use crate::tree::Tree;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use throwline_core::{Error, Result};
use throwline_host::cache;
use throwline_host::files::{relative, write_atomically};

/// They enclose what is to be extracted or inlined.
pub const SELECTION: [&str; 2] = ["/*[*/", "/*]*/"];
const MAX_FILES: usize = 100;
const MAX_BYTES: u64 = 1 << 20;

/// Each file's text by its path, such as `p/A.java`.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Program(pub BTreeMap<String, String>);

impl Program {
    /// Each top-level type gets a file, with the imports before it. It is in package `p`, or in the last one declared.
    pub fn of(tree: &Tree) -> Self {
        let (mut files, mut package, mut imports, mut text) =
            (BTreeMap::new(), "p".to_owned(), String::new(), String::new());
        for (depth, line) in lines(&tree.to_string()) {
            if let Some(name) = line.strip_prefix("package ") {
                package = name.trim_end_matches(';').into();
            } else if line.starts_with("import ") {
                imports += &format!("{line}\n");
            } else {
                text += &format!("{}{line}\n", "    ".repeat(depth));
            }
            if depth == 0 && line.ends_with('}') {
                let mut words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
                words.find(|word| ["class", "interface", "enum", "record"].contains(word));
                let path = format!("{}/{}.java", package.replace('.', "/"), words.next().unwrap_or_default());
                let gap = if imports.is_empty() { "" } else { "\n" };
                files.insert(path, format!("package {package};\n\n{imports}{gap}{text}"));
                (imports, text) = Default::default();
            }
        }
        Self(files)
    }

    /// The Java files under a source root.
    pub fn read(folder: &Path) -> Result<Self> {
        let refused = |why: &str| Error::Input(format!("{} {why}", folder.display()));
        let (mut files, mut bytes) = (BTreeMap::new(), 0);
        for entry in walkdir::WalkDir::new(folder).min_depth(1) {
            let entry = entry.map_err(|cause| refused(&format!("cannot be read: {cause}; name a program's folder")))?;
            if entry.file_type().is_file() && entry.path().extension().is_some_and(|ending| ending == "java") {
                bytes += entry.metadata().map_or(0, |found| found.len());
                if bytes > MAX_BYTES || files.len() == MAX_FILES {
                    return Err(refused("has over 100 Java files or 1 MiB of them; name a small program"));
                }
                let text = fs::read_to_string(entry.path()).map_err(|cause| {
                    Error::Input(format!("cannot read {} as UTF-8: {cause}", entry.path().display()))
                })?;
                files.insert(relative(folder, entry.path()), text);
            }
        }
        if files.is_empty() {
            Err(refused("has no Java file; name the folder above the program's packages"))
        } else {
            Ok(Self(files))
        }
    }

    /// The folder appears whole or not at all. One that is there is left alone, and must hold this very program.
    pub fn write(&self, folder: &Path) -> Result<()> {
        if folder.exists() {
            return if Self::read(folder).is_ok_and(|found| found == *self) {
                Ok(())
            } else {
                Err(Error::Input(format!(
                    "{} holds something else; move it away, or choose another --out",
                    folder.display()
                )))
            };
        }
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let partial = folder.with_file_name(format!(".{name}.{}.partial", std::process::id()));
        let write = || {
            for (path, text) in &self.0 {
                write_atomically(&partial.join(path), text.as_bytes())?;
            }
            fs::rename(&partial, folder).map_err(|cause| Error::io("write", folder, &cause))
        };
        write().inspect_err(|_| drop(fs::remove_dir_all(&partial)))
    }

    pub fn key(&self) -> String {
        cache::key(self.0.iter().flat_map(|(path, text)| [path.as_str(), text]))
    }

    pub fn size(&self) -> usize {
        self.0.values().map(String::len).sum()
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.0
            .values()
            .any(|text| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|any| any == word))
    }

    pub fn has_selection(&self) -> bool {
        self.0.values().any(|text| text.split_once(SELECTION[0]).is_some_and(|(_, rest)| rest.contains(SELECTION[1])))
    }
}

/// Each with its depth. Only a brace that stands between spaces opens or closes a block, so `{1, 2}` stays on its line.
fn lines(code: &str) -> Vec<(usize, String)> {
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    // For each open block, how many parentheses are open within it.
    let mut open = vec![0isize];
    let mut words = code.split_whitespace().peekable();
    while let Some(word) = words.next() {
        if word.starts_with('}') && open.len() > 1 {
            if !line.is_empty() {
                lines.push((open.len() - 1, std::mem::take(&mut line).join(" ")));
            }
            open.pop();
        }
        line.push(word);
        let depth = open.len() - 1;
        open[depth] += word.matches('(').count() as isize - word.matches(')').count() as isize;
        let goes_on = words.peek().is_some_and(|next| ["else", "catch", "finally"].contains(next));
        let ends = open[depth] == 0 && (word.ends_with(';') || ["}", "{}"].contains(&word) && !goes_on);
        if ends || word == "{" || SELECTION.contains(&word) {
            lines.push((depth, std::mem::take(&mut line).join(" ")));
        }
        if word == "{" {
            open.push(0);
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::just;

    fn program(code: &'static str) -> Program {
        Program::of(&just(code).get(0).unwrap())
    }

    #[test]
    fn each_type_gets_a_file_and_each_statement_a_line() {
        let Program(files) = program(
            "import q.B; class A { int[] f = {1, 2}; void m() { for (int i = 0; i < 1; i++) { g(() -> { h(); }); }
             try { /*[*/ h(); /*]*/ } finally {} } } package q; public record B(int f) {}",
        );
        assert_eq!(files["q/B.java"], "package q;\n\npublic record B(int f) {}\n");
        let expected = "package p;\n\nimport q.B;\n\nclass A {
    int[] f = {1, 2};
    void m() {
        for (int i = 0; i < 1; i++) {
            g(() -> {
                h();
            });
        }
        try {
            /*[*/
            h();
            /*]*/
        } finally {}
    }\n}\n";
        assert_eq!((files["p/A.java"].as_str(), files.len()), (expected, 2));
    }

    #[test]
    fn a_folder_that_holds_something_else_is_left_alone() {
        let (scratch, own) = (throwline_host::files::Scratch::new().unwrap(), program("class A {}"));
        let folder = scratch.path().join("one");
        own.write(&folder).unwrap();
        own.write(&folder).unwrap();

        assert!(matches!(program("class B {}").write(&folder), Err(Error::Input(_))));
        assert_eq!(Program::read(&folder), Ok(own));
        assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 1);
    }
}
