//! The rewritten copies of a module's classes: probed at each target, steered for a search, watched for confirming,
//! and, of the tests, recording their calls.

use super::{Operation, Tool};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use throwline_core::Result;
use throwline_core::index::{ExceptionSource, Index, Operand, TargetKind, ThrowId};
use throwline_project::Module;

/// The classes whose use in an existing test is recorded: any but most of the JDK and of the test frameworks. Of Mockito,
/// those that make mocks and stub them.
const REPEATABLE: &str = "(?!javax?\\.|jdk\\.|sun\\.|com\\.sun\\.|junit\\.|org\\.(junit|mockito|assertj|hamcrest\
    |easymock|powermock|opentest4j|testng|slf4j)\\.|com\\.google\\.common\\.(truth|io)\\.|org\\.apache\\.commons\\.io\\.).*\
    |java\\.util\\.(\\w*(List|Map|Set|Deque|Queue|Iterator|Collection)(\\$Entry)?|Arrays|Collections|Optional\\w*|Locale\
    |Properties|Date|UUID|Currency|regex\\.Pattern|concurrent\\.atomic\\.Atomic\\w+)\
    |java\\.io\\.(String|CharArray|ByteArray|Buffered|Data|Pushback|InputStream|OutputStream)?(Reader|Writer|InputStream|OutputStream)\
    |java\\.nio\\.((Byte|Char)Buffer|charset\\.\\w+)|java\\.math\\.\\w+|java\\.time\\.(Local\\w+|Duration|Period|Instant|Year\\w*)\
    |org\\.mockito\\.(Mockito|BDDMockito.*|stubbing\\..*)\
    |java\\.lang\\.(StringBuilder|StringBuffer|Iterable|\\w+Exception)";

/// A probed copy of a module's classes.
#[derive(Debug, Clone)]
pub struct Probes {
    pub classes: PathBuf,
    /// An entry probe reports its position in this list.
    pub methods: Vec<ProbedMethod>,
    /// The throws that have no probe, each with the reason.
    pub unmeasured: BTreeMap<ThrowId, String>,
    /// Some of those are in classes without line tables.
    pub lacks_lines: bool,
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

#[derive(Serialize)]
struct Probe<'a> {
    classes: &'a Path,
    sites: Vec<ProbeSite<'a>>,
    out: &'a Path,
}

/// `ThrowMatcher.Site` is the other end.
#[derive(Serialize)]
struct ProbeSite<'a> {
    id: usize,
    kind: &'static str,
    callee: Option<&'a str>,
    callee_owner: Option<&'a str>,
    exception: &'a str,
    file: String,
    line: u32,
    end_line: u32,
    operand: &'a Operand,
    class_name: &'a str,
    method: &'a str,
    in_lambda: bool,
}

#[derive(Deserialize)]
struct Probed {
    methods: Vec<ProbedMethod>,
    skipped: Vec<SkippedFile>,
}

#[derive(Deserialize)]
struct SkippedFile {
    file: String,
    reason: String,
    lacks_lines: bool,
}

impl Operation for Probe<'_> {
    const NAME: &'static str = "probe";
    type Answer = Probed;
}

#[derive(Serialize)]
struct AddLines<'a> {
    classes: &'a Path,
    twins: &'a Path,
    out: &'a Path,
}

impl Operation for AddLines<'_> {
    const NAME: &'static str = "add_lines";
    type Answer = usize;
}

#[derive(Serialize)]
struct Steer<'a> {
    probed: &'a Path,
    test_classes: &'a Path,
    out: &'a Path,
}

impl Operation for Steer<'_> {
    const NAME: &'static str = "steer";
    type Answer = FlowGraph;
}

#[derive(Serialize)]
struct Watch<'a> {
    classes: &'a Path,
    test_classes: &'a Path,
    siblings: &'a [PathBuf],
    out: &'a Path,
}

impl Operation for Watch<'_> {
    const NAME: &'static str = "watch";
    type Answer = StaticUse;
}

#[derive(Serialize)]
struct Record<'a> {
    classes: &'a Path,
    test_classes: &'a [String],
    repeatable: &'a str,
    out: &'a Path,
}

impl Operation for Record<'_> {
    const NAME: &'static str = "record";
    type Answer = usize;
}

impl Tool {
    /// Writes a probed copy of `classes`, whose sources `index` describes, to `out`.
    pub fn probe(&mut self, index: &Index, classes: &Path, out: &Path) -> Result<Probes> {
        let sites = index.throw_ids().map(|id| probe_site(index, id)).collect();
        let Probed { methods, skipped } = self.perform(&Probe { classes, sites, out })?;

        let probed: BTreeSet<&ThrowId> = methods.iter().flat_map(|method| &method.sites).collect();
        let (mut unmeasured, mut lacks_lines) = (BTreeMap::new(), false);
        for id in index.throw_ids().filter(|id| !probed.contains(id)) {
            let file = source_path(index, id);
            let reason = match skipped.iter().find(|skipped| skipped.file == file) {
                Some(skipped) => {
                    lacks_lines |= skipped.lacks_lines;
                    &skipped.reason
                }
                None => {
                    "no instruction belongs to it alone: the compiler dropped it, or its line has throws that look the same"
                }
            };
            unmeasured.insert(id, reason.to_owned());
        }
        Ok(Probes { classes: out.to_owned(), methods, unmeasured, lacks_lines })
    }

    /// Writes copies of `classes` to `out` that have the line tables of their `twins`, wherever the code is the same.
    pub fn add_lines(&mut self, classes: &Path, twins: &Path, out: &Path) -> Result<usize> {
        self.perform(&AddLines { classes, twins, out })
    }

    /// Writes the classes that a search runs to `out`: the `probed` ones steered, and all of them restricted.
    pub fn steer(&mut self, probed: &Path, test_classes: &Path, out: &Path) -> Result<FlowGraph> {
        self.perform(&Steer { probed, test_classes, out })
    }

    /// Writes to `out` copies of `classes`, and of the other modules' `siblings`, that report on chance and on static
    /// state.
    pub fn watch(&mut self, module: &Module, classes: &Path, siblings: &[PathBuf], out: &Path) -> Result<StaticUse> {
        self.perform(&Watch { classes, test_classes: &module.test_classes, siblings, out })
    }

    /// Writes copies of the classes `names` to `out` that record the calls which a search could repeat.
    pub fn record(&mut self, test_classes: &Path, names: &[String], out: &Path) -> Result<usize> {
        self.perform(&Record { classes: test_classes, test_classes: names, repeatable: REPEATABLE, out })
    }
}

fn probe_site(index: &Index, id: ThrowId) -> ProbeSite<'_> {
    let throw = index.throw(id);
    let method = index.method(throw.method);
    let (mut callee, mut callee_owner, mut lines) = (throw.callee(), None, (throw.line, throw.end_line));
    let kind = match &throw.kind {
        TargetKind::Throw => "THROW",
        TargetKind::Precondition { .. } => "CALLEE",
        TargetKind::NullCheck { message } => {
            (callee, lines) = (Some(message.as_str()), (method.start_line, method.end_line));
            "NULL_CHECK"
        }
        TargetKind::Call(call) => {
            callee_owner = call.owner.as_deref();
            match call.source {
                ExceptionSource::Callee => "CALLEE",
                ExceptionSource::Argument => "ARGUMENT",
                ExceptionSource::Publisher => "PUBLISHER",
                ExceptionSource::Supplier => "SUPPLIER",
                ExceptionSource::Reference => {
                    lines = (method.start_line, method.end_line);
                    "REFERENCE"
                }
            }
        }
    };
    ProbeSite {
        id: id.0,
        kind,
        callee,
        callee_owner,
        exception: &throw.exception,
        file: source_path(index, id),
        line: lines.0,
        end_line: lines.1,
        operand: &throw.operand,
        class_name: &index.owner(throw.method).binary_name,
        method: &method.name,
        in_lambda: throw.in_lambda,
    }
}

/// The source file as bytecode names it: `com/acme/Parser.java`.
fn source_path(index: &Index, id: ThrowId) -> String {
    let owner = index.owner(index.throw(id).method);
    let name = owner.file.file_name().unwrap_or_default().to_string_lossy();
    if owner.package.is_empty() { name.into_owned() } else { format!("{}/{name}", owner.package.replace('.', "/")) }
}
