//! What the tool JVM does for inline tests. Offsets count the bytes of a file's text as UTF-8.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use throwline_core::Result;
use throwline_jvm::{JavacInput, Operation, Tool};
use throwline_project::Module;

/// What stands in for some main sources, by their paths.
pub type Texts = BTreeMap<PathBuf, String>;

/// A statement, or the condition of an `if`, with a regex, a string operation, a bit operation or a stream.
#[derive(Debug, Clone, Deserialize)]
pub struct Target {
    pub file: PathBuf,
    pub kinds: Vec<String>,
    pub line: u32,
    /// That of `code`.
    pub last_line: u32,
    pub block_end_line: u32,
    pub span: Range<usize>,
    /// The statement, or its condition with the parentheses.
    pub code: Range<usize>,
    pub is_condition: bool,
    pub is_in_block: bool,
    /// Why it can have no test.
    pub obstacle: Option<String>,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    pub home: Home,
    /// A method that takes the inputs as `$in` and returns the outputs has these three for its body.
    pub before: String,
    pub copy: String,
    pub after: String,
    pub mutants: Vec<Mutant>,
    /// The constant strings and chars in it.
    pub texts: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Input {
    pub text: String,
    #[serde(rename = "type")]
    pub type_name: String,
    /// Gives it before the statement, and cannot fail.
    pub read: String,
    /// Where the statement computes it, if it is a call.
    pub calls: Vec<Range<usize>>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Output {
    pub text: String,
    /// The input that it is, if the statement may change it without assigning it. These come last.
    pub input: Option<usize>,
}

/// Where the copy of a statement goes.
#[derive(Debug, Clone, Deserialize)]
pub struct Home {
    /// The binary name of the class that has the static methods.
    pub holder: String,
    pub at: usize,
    /// Modifiers and type parameters.
    pub head: String,
    /// For a copy that uses `this`, where the static method goes that gives it.
    pub receiver_at: Option<usize>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Mutant {
    /// `text` takes its place in the source.
    pub span: Range<usize>,
    pub text: String,
    /// In the place of [`Target::copy`].
    pub copy: String,
}

#[derive(Debug, Deserialize)]
pub struct FoundTargets {
    pub targets: Vec<Target>,
    /// The files that could not be analysed.
    pub problems: BTreeMap<PathBuf, String>,
}

#[derive(Debug, Serialize)]
pub struct TestToCopy {
    pub file: String,
    pub statement: usize,
    pub is_condition: bool,
    pub givens: Vec<Pair>,
    pub checks: Vec<Pair>,
}

/// What is given or checked, with one of three forms of its value.
#[derive(Debug, Default, Serialize)]
pub struct Pair {
    pub subject: Range<usize>,
    pub value: Option<Range<usize>>,
    pub code: Option<String>,
    /// A position in `$in`.
    pub stored: Option<usize>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum TestCopy {
    Made { home: Home, body: String, receiver: Option<String> },
    Refused { problem: String },
}

#[derive(Debug, Clone, Deserialize)]
pub struct CopyError {
    /// Empty if it lies in none of the texts.
    pub file: PathBuf,
    pub offset: usize,
    pub message: String,
}

/// Writes all a module's classes with a probe at each line and branch. The answer is the number of probes.
#[derive(Serialize)]
pub struct Cover<'a> {
    pub classes: &'a Path,
    /// Copies of some classes, whose targets call the sampler.
    pub sampling: &'a Path,
    /// A number from 1 for each source with targets, by its path in the package tree.
    pub files: &'a BTreeMap<String, u32>,
    pub out: &'a Path,
    /// As `out`, and with a probe that a search can aim at before each target, numbered from `first_site`.
    pub aimed: &'a Path,
    pub first_site: usize,
}

impl Operation for Cover<'_> {
    const NAME: &'static str = "cover";
    type Answer = usize;
}

#[derive(Serialize)]
struct FindTargets<'a>(JavacInput<'a>);

impl Operation for FindTargets<'_> {
    const NAME: &'static str = "find_targets";
    type Answer = FoundTargets;
}

#[derive(Serialize)]
struct CopyTests<'a> {
    sources: JavacInput<'a>,
    tests: &'a [&'a TestToCopy],
}

impl Operation for CopyTests<'_> {
    const NAME: &'static str = "copy_tests";
    type Answer = Vec<TestCopy>;
}

#[derive(Serialize)]
struct CompileCopies<'a> {
    texts: &'a Texts,
    classpath: Vec<PathBuf>,
    options: Vec<String>,
    out: &'a Path,
}

impl Operation for CompileCopies<'_> {
    const NAME: &'static str = "compile_copies";
    type Answer = Vec<CopyError>;
}

pub fn find_targets(tool: &mut Tool, module: &Module, sources: &Texts) -> Result<FoundTargets> {
    tool.perform(&FindTargets(javac_input(tool, module, sources)))
}

/// One for each test.
pub fn copy_tests(tool: &mut Tool, module: &Module, sources: &Texts, tests: &[&TestToCopy]) -> Result<Vec<TestCopy>> {
    tool.perform(&CopyTests { sources: javac_input(tool, module, sources), tests })
}

/// Compiles `sources` against the module's own classes. No errors means success.
pub fn compile_copies(tool: &mut Tool, module: &Module, sources: &Texts, out: &Path) -> Result<Vec<CopyError>> {
    let classpath =
        [vec![module.classes.clone()], module.compile_classpath.clone(), tool.helper.probe_classpath()].concat();
    let options = tool.javac_options(module, &module.javac_options);
    tool.perform(&CompileCopies { texts: sources, classpath, options, out })
}

fn javac_input<'a>(tool: &Tool, module: &'a Module, sources: &'a Texts) -> JavacInput<'a> {
    JavacInput {
        sources: sources.keys().collect(),
        unsaved: sources,
        classpath: [&module.classes].into_iter().chain(&module.compile_classpath).collect(),
        options: tool.javac_options(module, &module.javac_options),
        encoding: &module.encoding,
    }
}
