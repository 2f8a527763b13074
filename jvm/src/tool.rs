//! The tool JVM: javac's view of the sources, probes in the classes, and compiling tests.

use crate::channel::Channel;
use crate::helper::Helper;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use throwline_core::index::{Index, ThrowId};
use throwline_core::{Error, Result};
use throwline_host::files::Scratch;
use throwline_project::Module;

pub(crate) const MODULE_LIMIT: Duration = Duration::from_secs(1800);
const COMPILE_LIMIT: Duration = Duration::from_secs(120);

/// Starts on first use, and again after it has died.
pub struct Tool {
    pub(crate) helper: Helper,
    channel: Option<Channel>,
}

/// A probed copy of a module's classes.
#[derive(Debug, Clone)]
pub struct Probes {
    pub classes: PathBuf,
    /// An entry probe reports its position in this list.
    pub methods: Vec<ProbedMethod>,
    /// The throws that have no probe, each with the reason.
    pub unmeasured: BTreeMap<ThrowId, String>,
}

/// How a module's classes, its tests among them, use static members.
#[derive(Debug, Clone, Deserialize)]
pub struct StaticUse {
    /// The static fields that some code assigns after their class is initialised, by canonical name.
    pub assigned: BTreeSet<String>,
    /// For each class, the module's classes that use its static members. All by binary name.
    pub users: BTreeMap<String, BTreeSet<String>>,
}

/// A method of the bytecode: a lambda's body is one, and a constructor includes the initialisers.
#[derive(Debug, Clone, Deserialize)]
pub struct ProbedMethod {
    pub class_name: String,
    pub name: String,
    pub line: u32,
    pub sites: Vec<ThrowId>,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct CompileError {
    pub line: u32,
    /// javac's key, such as `compiler.err.cant.resolve.location`.
    pub code: String,
    pub message: String,
}

/// The test method whose checked exception is to be watched.
#[derive(Debug, Clone, Serialize)]
pub struct Check<'a> {
    pub method: &'a str,
    pub style: CheckStyle,
}

/// Where the exception that a test checks can be seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckStyle {
    /// `assertThrows` returns it.
    Returned,
    /// A `catch` in the test receives it.
    Caught,
    /// It leaves the method, for `@Test(expected = ...)` or the `ExpectedException` rule.
    Escaping,
    /// It leaves a lambda of the test, for AssertJ's `assertThatThrownBy`.
    Lambda,
}

/// The nodes of steered classes: method entries, handlers, throws and the outcomes of branches.
#[derive(Debug, Clone, Deserialize)]
pub struct FlowGraph {
    /// For each node, those that can follow it with no other branch between.
    pub successors: Vec<Vec<usize>>,
    /// By a method's key: `a.B#parse(java.lang.String,int)`, with binary names.
    pub entries: BTreeMap<String, usize>,
    /// By [`ThrowId`].
    pub throw_nodes: BTreeMap<usize, usize>,
}

impl Tool {
    pub fn new(helper: Helper) -> Self {
        Self { helper, channel: None }
    }

    /// Ends the JVM until it is needed again.
    pub fn rest(&mut self) {
        self.channel = None;
    }

    pub fn index(&mut self, module: &Module, sources: &[PathBuf]) -> Result<Index> {
        Self::read_index(&self.index_text(module, sources, &BTreeMap::new())?)
    }

    /// From the text of [`Self::index_text`].
    pub fn read_index(text: &str) -> Result<Index> {
        read_answer(text).map_err(|what| failure("index", &what))
    }

    /// The index as text that can be kept. `unsaved` stands in for the content of some of the `sources`.
    pub fn index_text(
        &mut self,
        module: &Module,
        sources: &[PathBuf],
        unsaved: &BTreeMap<PathBuf, String>,
    ) -> Result<String> {
        let unsaved: BTreeMap<_, _> = unsaved.iter().map(|(file, text)| (file.to_string_lossy(), text)).collect();
        // The module's own classes come last: they supply what other languages and processors add.
        let classpath: Vec<&PathBuf> = module.compile_classpath.iter().chain([&module.classes]).collect();
        let request = json!({
            "operation": "index", "sources": texts(sources), "classpath": texts(classpath),
            "options": self.options(module, &module.javac_options), "encoding": module.encoding, "unsaved": unsaved,
        });
        self.exchange(&request, MODULE_LIMIT)
    }

    pub(crate) fn options(&self, module: &Module, options: &[String]) -> Vec<String> {
        let is_older = (1..self.helper.jdk.major).contains(&module.jdk.major);
        if is_older { module.options_for_newer_javac(options) } else { options.to_vec() }
    }

    /// Writes to `out` copies of `classes`, and of the other modules' `siblings`, that report on chance and on static
    /// state.
    pub fn watch(&mut self, module: &Module, classes: &Path, siblings: &[PathBuf], out: &Path) -> Result<StaticUse> {
        let request = json!({
            "operation": "watch", "classes": classes.to_string_lossy(), "siblings": texts(siblings),
            "test_classes": module.test_classes.to_string_lossy(), "out": out.to_string_lossy(),
        });
        self.ask(&request, MODULE_LIMIT)
    }

    /// Writes a probed copy of `classes`, whose sources `index` describes, to `out`.
    pub fn probe(&mut self, index: &Index, classes: &Path, out: &Path) -> Result<Probes> {
        #[derive(Deserialize)]
        struct Skipped {
            file: String,
            reason: String,
        }
        #[derive(Deserialize)]
        struct Answer {
            methods: Vec<ProbedMethod>,
            skipped: Vec<Skipped>,
        }

        let site = |id: ThrowId| {
            let throw = index.throw(id);
            json!({
                "id": id.0, "file": source_path(index, id), "line": throw.line, "end_line": throw.end_line,
                "operand": throw.operand, "class_name": index.owner(throw.method).binary_name,
                "method": index.method(throw.method).name, "in_lambda": throw.in_lambda,
            })
        };
        let sites: Vec<Value> = index.throw_ids().map(site).collect();
        let request = json!({
            "operation": "probe", "classes": classes.to_string_lossy(), "out": out.to_string_lossy(), "sites": sites,
        });
        let answer: Answer = self.ask(&request, MODULE_LIMIT)?;

        let reason = |id: ThrowId| {
            let file = source_path(index, id);
            answer.skipped.iter().find(|skipped| skipped.file == file).map_or_else(
                || "no instruction belongs to it alone: the compiler dropped it, or its line has throws that look the same".into(),
                |skipped| skipped.reason.clone(),
            )
        };
        let mut probed = vec![false; index.throws.len()];
        answer.methods.iter().flat_map(|method| &method.sites).for_each(|id| probed[id.0] = true);
        let unmeasured = index.throw_ids().filter(|id| !probed[id.0]).map(|id| (id, reason(id))).collect();
        Ok(Probes { classes: out.to_owned(), methods: answer.methods, unmeasured })
    }

    /// Compiles the test class `class_name` into `out` as the build would. No errors means success.
    pub fn compile_test(
        &mut self,
        module: &Module,
        class_name: &str,
        source: &str,
        checks: &[Check],
        out: &Path,
    ) -> Result<Vec<CompileError>> {
        let request =
            json!({"options": self.options(module, &module.test_javac_options), "checks": checks, "strict": false});
        self.compile(module, class_name, source, out, request)
    }

    /// What a build that fails on warnings, or runs Error Prone, would hold against a test class.
    pub fn lint_test(
        &mut self,
        module: &Module,
        class_name: &str,
        source: &str,
        out: &Path,
    ) -> Result<Vec<CompileError>> {
        let options = [self.options(module, &module.test_javac_options), module.test_lint_options.clone()].concat();
        let request = json!({"options": options, "checks": [], "strict": module.fails_on_warning});
        self.compile(module, class_name, source, out, request)
    }

    fn compile(
        &mut self,
        module: &Module,
        class_name: &str,
        source: &str,
        out: &Path,
        mut request: Value,
    ) -> Result<Vec<CompileError>> {
        let classpath = module.what_tests_compile_against();
        request["operation"] = json!("compile");
        (request["class_name"], request["source"]) = (json!(class_name), json!(source));
        (request["classpath"], request["out"]) = (json!(texts(classpath)), json!(out.to_string_lossy()));
        self.ask(&request, COMPILE_LIMIT)
    }

    /// Writes the classes that a search runs to `out`: the probed ones steered, and all of them fenced.
    pub fn steer(&mut self, probes: &Probes, test_classes: &Path, out: &Path) -> Result<FlowGraph> {
        let request = json!({
            "operation": "steer", "probed": probes.classes.to_string_lossy(),
            "test_classes": test_classes.to_string_lossy(), "out": out.to_string_lossy(),
        });
        self.ask(&request, MODULE_LIMIT)
    }

    /// Writes copies of the classes `names` to `out` that record their use of each class whose binary
    /// name matches the Java pattern `repeatable`.
    pub fn record(&mut self, test_classes: &Path, names: &[String], repeatable: &str, out: &Path) -> Result<usize> {
        let request = json!({
            "operation": "record", "classes": test_classes.to_string_lossy(), "out": out.to_string_lossy(),
            "test_classes": names, "repeatable": repeatable,
        });
        self.ask(&request, MODULE_LIMIT)
    }

    /// The public top-level classes of `java.base`.
    pub fn jdk_types(&mut self) -> Result<Vec<String>> {
        self.ask(&json!({"operation": "jdk_types"}), COMPILE_LIMIT)
    }

    pub(crate) fn ask<T: DeserializeOwned>(&mut self, request: &Value, limit: Duration) -> Result<T> {
        read_answer(&self.exchange(request, limit)?)
            .map_err(|what| failure(request["operation"].as_str().unwrap_or_default(), &what))
    }

    fn exchange(&mut self, request: &Value, limit: Duration) -> Result<String> {
        Channel::exchange(&mut self.channel, || start(&self.helper), request, limit)?
            .map_err(|lost| failure(request["operation"].as_str().unwrap_or_default(), &lost.to_string()))
    }
}

fn start(helper: &Helper) -> Result<Channel> {
    let mut java = Command::new(helper.jdk.tool("java"));
    // A small, quick JVM leaves the cores and the memory to the model.
    java.args(["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xms48m", "-Xss16m"]);
    // Lombok and Error Prone work on javac's own classes.
    for package in "api code comp file jvm main model parser processing tree util".split(' ') {
        java.arg(format!("--add-opens=jdk.compiler/com.sun.tools.javac.{package}=ALL-UNNAMED"));
    }
    Channel::open(&helper.jdk, java, &helper.tool_classpath(), "throwline.tool.Main", Scratch::new()?, None)
}

fn failure(operation: &str, what: &str) -> Error {
    Error::Environment(format!("throwline's Java helper failed at \"{operation}\": {what}"))
}

fn read_answer<T: DeserializeOwned>(line: &str) -> std::result::Result<T, String> {
    let mut json = serde_json::Deserializer::from_str(line);
    // The helper bounds the depth of what it sends.
    json.disable_recursion_limit();
    std::result::Result::<T, String>::deserialize(&mut json).map_err(|cause| cause.to_string())?
}

pub(crate) fn texts<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<String> {
    paths.into_iter().map(|path| path.to_string_lossy().into_owned()).collect()
}

/// The source file as bytecode names it: `com/acme/Parser.java`.
fn source_path(index: &Index, id: ThrowId) -> String {
    let owner = index.owner(index.throw(id).method);
    let name = owner.file.file_name().unwrap_or_default().to_string_lossy();
    if owner.package.is_empty() { name.into_owned() } else { format!("{}/{name}", owner.package.replace('.', "/")) }
}
