//! The document that `scan`, `explain`, `generate`, `sweep` and `merge` print. Its JSON is a contract:
//! fields are added, never renamed or removed.

mod reason;

pub use reason::{Miss, ReasonCode};

use crate::trace::TraceOrigin;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub const SCHEMA: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Report {
    pub schema: u32,
    pub summary: Summary,
    #[serde(default)]
    pub gated: Gated,
    pub throws: Vec<Entry>,
    /// Present if they were asked for. They are no part of `summary` or `throws`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preconditions: Option<Preconditions>,
    /// How many checks `--preconditions` would add.
    #[serde(default)]
    pub checks_left_out: usize,
    /// True if some code could not be analysed or measured; `warnings` says which.
    pub partial: bool,
    /// True if the project has tests, and none of them could run and pass.
    #[serde(default)]
    pub no_test_passed: bool,
    pub warnings: Vec<String>,
    /// Present when a model was asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelRun>,
    /// Present under `--shard`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

/// The throws that `--fail-under` judges: all but the ignored and the unreachable.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Gated {
    pub total: usize,
    /// Those that an existing or a new test fires.
    pub fired: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Shard {
    /// From 1 to `count`.
    pub index: usize,
    pub count: usize,
    /// A fingerprint of all the throws that were divided.
    pub of: String,
    pub tests: Vec<ShardTest>,
}

/// A generated test in the form from which `merge` adds it to its file.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ShardTest {
    /// Its position in [`Report::entries`], and its throw's in the module.
    pub entry: usize,
    pub throw: usize,
    pub order: [usize; 3],
    pub source: String,
    pub names: Vec<String>,
    /// Each path, and whether it is static.
    pub imports: Vec<(String, bool)>,
    pub needs_folder_rule: bool,
    #[serde(default)]
    pub class_set_up: ClassSetUp,
}

/// What a test needs its class to have, and shares with the class's other tests.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ClassSetUp {
    /// The `@Nested` class that the test stands in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    pub annotation: Option<String>,
    pub fields: Vec<TestField>,
    /// Its last members: nested classes for code that reflects, and a helper that sets private fields.
    #[serde(default)]
    pub classes: Vec<TestField>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TestField {
    pub name: String,
    /// Its declaration.
    pub source: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Preconditions {
    pub summary: Summary,
    pub checks: Vec<Entry>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Summary {
    pub total: usize,
    pub covered: usize,
    pub generated: usize,
    pub unreachable: usize,
    pub missed: usize,
    pub uncovered: usize,
    pub ignored: usize,
    pub unmeasured: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Covered,
    Uncovered,
    Generated,
    Unreachable,
    Missed,
    Ignored,
    Unmeasured,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = Generator)]
pub enum GeneratorName {
    Solver,
    Mutate,
    Model,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Entry {
    pub file: String,
    pub line: u32,
    pub exception: String,
    /// How it raises: `throw`, `or_else_throw`, `failed_future`, `complete_exceptionally`, `mono_error`, `flux_error`, or
    /// `check` for a precondition.
    #[serde(default = "throw_kind")]
    pub kind: String,
    /// The name of the check that a precondition calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    pub method: String,
    pub public: bool,
    /// The method whose inputs `guard` speaks of.
    pub entry: String,
    pub guard: String,
    /// Whether the throw fires exactly when `guard` holds, and not merely only then.
    pub guard_exact: bool,
    pub status: Status,
    pub generator: Option<GeneratorName>,
    pub reason: Option<String>,
    /// Why it has no test, if it is `missed` or defensive, or the budget ran out.
    #[serde(default)]
    pub reason_code: Option<ReasonCode>,
    pub test: Option<GeneratedTest>,
    /// Some of the existing tests that fire the throw, as `Class#method`.
    pub covered_by: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub samples: Option<Samples>,
    #[serde(flatten)]
    #[schema(value_type = Explanation)]
    pub explanation: Option<Explanation>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct GeneratedTest {
    pub file: String,
    pub class: String,
    pub name: String,
    pub source: String,
    /// The import statements that the file gains with this test.
    pub imports: Vec<String>,
    /// The members that the class gains with this test: a temporary folder, the object under test and its mocks, or a nested class.
    pub field: Option<String>,
    /// The annotation that a new class gains with those mocks.
    #[serde(default)]
    pub class_annotation: Option<String>,
    /// Whether the test is in `file` on disk.
    pub written: bool,
}

/// How far the model's replies got as written, with nothing but imports added.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Samples {
    pub total: usize,
    pub compilable: usize,
    /// They compiled and passed.
    pub runnable: usize,
    /// They passed on the very exception that the target threw.
    pub verified: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ModelRun {
    pub name: String,
    pub seed: u64,
    pub samples: Samples,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Explanation {
    /// From the entry to the throw.
    #[schema(required = false)]
    pub trace: Vec<TraceFrame>,
    #[schema(required = false)]
    pub trace_origin: TraceOrigin,
    /// Best first.
    #[schema(required = false)]
    pub relevant_tests: Vec<RelevantTest>,
    /// The test file that a new test would go to. This and `prompt` are null if no test can be tried.
    pub destination: Option<String>,
    pub prompt: Option<String>,
    pub prompt_tokens: Option<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct TraceFrame {
    pub method: String,
    pub file: String,
    pub line: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RelevantTest {
    pub file: String,
    pub class: String,
    pub name: String,
    pub line: u32,
}

/// The change that adds tests to one file, for an editor to make.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct FileEdit {
    pub file: String,
    /// The SHA-256 of the text that the changes apply to, as UTF-8; null for a new file.
    pub old_sha256: Option<String>,
    /// In the order of the file. All lines are those of the old text.
    pub changes: Vec<LineChange>,
}

/// Puts `text` in the place of `removed` lines, the first of which is `line`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct LineChange {
    /// From 1.
    pub line: usize,
    pub removed: usize,
    /// With its line ends.
    pub text: String,
}

impl Report {
    pub fn new(entries: Vec<Entry>, with_preconditions: bool, partial: bool, warnings: Vec<String>) -> Self {
        let (mut checks, throws): (Vec<Entry>, Vec<Entry>) =
            entries.into_iter().partition(|entry| entry.check.is_some());
        // The entries of release 0.1.0 have no kind.
        for check in &mut checks {
            check.kind = "check".into();
        }
        let preconditions =
            if with_preconditions { Some(Preconditions { summary: Summary::of(&checks), checks }) } else { None };
        let summary = Summary::of(&throws);
        Self {
            schema: SCHEMA,
            summary,
            gated: Gated::of(summary),
            throws,
            preconditions,
            checks_left_out: 0,
            partial,
            no_test_passed: false,
            warnings,
            model: None,
            shard: None,
        }
    }

    /// The throws, then the preconditions.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.throws.iter().chain(self.preconditions.iter().flat_map(|preconditions| &preconditions.checks))
    }
}

impl Entry {
    pub fn is_defensive(&self) -> bool {
        self.reason_code == Some(ReasonCode::Defensive)
    }
}

impl Gated {
    pub fn of(summary: Summary) -> Self {
        let total = summary.total.saturating_sub(summary.ignored).saturating_sub(summary.unreachable);
        Self { total, fired: summary.fired() }
    }

    pub fn percent(&self) -> f64 {
        percent_fired(self.fired, self.total)
    }
}

fn throw_kind() -> String {
    "throw".into()
}

/// With no throw, none is untested.
fn percent_fired(fired: usize, total: usize) -> f64 {
    if total == 0 { 100.0 } else { 100.0 * fired as f64 / total as f64 }
}

impl GeneratorName {
    pub const ALL: [Self; 3] = [Self::Solver, Self::Mutate, Self::Model];

    pub fn name(self) -> &'static str {
        match self {
            Self::Solver => "solver",
            Self::Mutate => "mutate",
            Self::Model => "model",
        }
    }
}

impl Summary {
    pub fn of<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Self {
        let mut summary = Self::default();
        for entry in entries {
            summary.total += 1;
            *match entry.status {
                Status::Covered => &mut summary.covered,
                Status::Uncovered => &mut summary.uncovered,
                Status::Generated => &mut summary.generated,
                Status::Unreachable => &mut summary.unreachable,
                Status::Missed => &mut summary.missed,
                Status::Ignored => &mut summary.ignored,
                Status::Unmeasured => &mut summary.unmeasured,
            } += 1;
        }
        summary
    }

    /// ThrowCov, in percent.
    pub fn percent(&self) -> f64 {
        percent_fired(self.fired(), self.total)
    }

    /// The throws that a test fires. ThrowCov is this over `total`.
    pub fn fired(&self) -> usize {
        self.covered + self.generated
    }
}

impl std::iter::Sum for Samples {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            total: sum.total + part.total,
            compilable: sum.compilable + part.compilable,
            runnable: sum.runnable + part.runnable,
            verified: sum.verified + part.verified,
        })
    }
}
