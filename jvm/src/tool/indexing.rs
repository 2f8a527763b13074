//! What javac knows: of a module's sources, and of the JDK.

use super::{Operation, Tool, read_answer};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::PathBuf;
use throwline_core::Result;
use throwline_core::index::Index;
use throwline_project::Module;

/// Sources to analyse, with all that javac needs for them.
#[derive(Serialize)]
pub struct JavacInput<'a> {
    pub sources: Vec<&'a PathBuf>,
    /// It stands in for the content of some of the `sources`.
    pub unsaved: &'a BTreeMap<PathBuf, String>,
    pub classpath: Vec<&'a PathBuf>,
    pub options: Vec<String>,
    pub encoding: &'a str,
}

#[derive(Serialize)]
struct MakeIndex<'a>(JavacInput<'a>);

impl Operation for MakeIndex<'_> {
    const NAME: &'static str = "index";
    type Answer = Index;
}

#[derive(Serialize)]
struct ListJdkTypes;

impl Operation for ListJdkTypes {
    const NAME: &'static str = "jdk_types";
    type Answer = Vec<String>;
}

impl Tool {
    pub fn index(&mut self, module: &Module, sources: &[PathBuf]) -> Result<Index> {
        Self::read_index(&self.index_text(module, sources, &BTreeMap::new())?)
    }

    /// From the text of [`Self::index_text`].
    pub fn read_index(text: &str) -> Result<Index> {
        read_answer::<MakeIndex>(text)
    }

    /// The index as text that can be kept. `unsaved` stands in for the content of some of the `sources`.
    pub fn index_text(
        &mut self,
        module: &Module,
        sources: &[PathBuf],
        unsaved: &BTreeMap<PathBuf, String>,
    ) -> Result<String> {
        self.exchange(&MakeIndex(JavacInput {
            sources: sources.iter().collect(),
            unsaved,
            // The module's own classes come last: they supply what other languages and processors add.
            classpath: module.compile_classpath.iter().chain([&module.classes]).collect(),
            options: self.javac_options(module, &module.javac_options),
            encoding: &module.encoding,
        }))
    }

    /// The public top-level classes of `java.base`.
    pub fn jdk_types(&mut self) -> Result<Vec<String>> {
        self.perform(&ListJdkTypes)
    }
}
