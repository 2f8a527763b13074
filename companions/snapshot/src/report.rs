//! The differences, grouped by the library's method. This is the JSON of `upgrade` and `diff`.

use crate::comparing::compare::Difference;
use crate::model::{Snapshot, TestStatus, Use};
use crate::recording::masking::{self, Masked};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use throwline_host::cache::key;

const SCHEMA: u32 = 1;
const MAX_OCCURRENCES: usize = 20;
const ID_CHARS: usize = 8;

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Exception,
    Removed,
    Test,
    Result,
    Type,
    Written,
    Mutation,
    Callback,
    Call,
    Arguments,
    Identity,
    State,
}

impl Kind {
    pub const ALL: [Self; 12] = [
        Self::Exception,
        Self::Removed,
        Self::Test,
        Self::Result,
        Self::Type,
        Self::Written,
        Self::Mutation,
        Self::Callback,
        Self::Call,
        Self::Arguments,
        Self::Identity,
        Self::State,
    ];

    /// As in the JSON.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Exception => "What it throws has changed",
            Self::Removed => "It is gone, or has another signature",
            Self::Test => "A test has another outcome",
            Self::Result => "Its result has changed",
            Self::Type => "Its result has another class",
            Self::Written => "What it writes to a stream has changed",
            Self::Mutation => "What it does to its arguments or receiver has changed",
            Self::Callback => "The library calls it differently",
            Self::Call => "The project calls it more or less often",
            Self::Arguments => "The project passes it other values",
            Self::Identity => "It returns another object of the same contents",
            Self::State => "It leaves other values in private fields",
        }
    }

    /// Whether the client's code can tell by looking at a value or by being called.
    pub fn is_visible(self) -> bool {
        self < Self::Identity
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Report {
    pub schema: u32,
    pub library: String,
    pub old: String,
    pub new: String,
    pub summary: Summary,
    /// Other libraries that come, go or change with it.
    pub dependencies: Vec<Dependency>,
    /// A method's changes stand together, and the methods in the order of their gravest.
    pub changes: Vec<Change>,
    pub unreached: Vec<Unreached>,
    pub masked: Vec<Masked>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summary {
    /// Those that ran with both versions.
    pub tests: usize,
    /// How many of them fail with the new version alone.
    pub newly_failing: usize,
    pub interactions: usize,
    pub methods: usize,
    /// Without the accepted ones.
    pub changes: usize,
    pub accepted: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Dependency {
    pub library: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Change {
    /// The same for this method and kind between these two versions, whatever the tests.
    pub id: String,
    /// For the kind `test`, the test.
    pub method: String,
    pub kind: Kind,
    pub accepted: bool,
    pub count: usize,
    /// The first ones, beginning with one for each of the client's lines.
    pub occurrences: Vec<Occurrence>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occurrence {
    pub file: Option<String>,
    pub line: Option<u32>,
    pub test: Option<String>,
    pub test_fails: bool,
    pub part: String,
    pub old: String,
    pub new: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Unreached {
    pub method: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

fn file_and_line(at: &str) -> (Option<String>, Option<u32>) {
    let (file, line) = at.rsplit_once(':').unzip();
    (file.map(Into::into), line.and_then(|line| line.parse().ok()).filter(|line| *line > 0))
}

impl Report {
    pub(crate) fn new(
        old: &Snapshot,
        new: &Snapshot,
        differences: Vec<Difference>,
        accepted: &BTreeSet<String>,
    ) -> Self {
        let changes = changes(old, new, differences, accepted);
        let outcomes: Vec<_> =
            new.tests.iter().filter_map(|(key, test)| old.tests.get(key)?.outcome.zip(test.outcome)).collect();
        let accepted = changes.iter().filter(|change| change.accepted).count();
        let summary = Summary {
            tests: outcomes.iter().filter(|pair| **pair != (TestStatus::Skipped, TestStatus::Skipped)).count(),
            newly_failing: outcomes.iter().filter(|pair| **pair == (TestStatus::Passed, TestStatus::Failed)).count(),
            interactions: old.interactions().count(),
            methods: old.interactions().map(|one| &one.method).collect::<BTreeSet<_>>().len(),
            changes: changes.len() - accepted,
            accepted,
        };
        Self {
            schema: SCHEMA,
            library: new.library.clone(),
            old: old.version.clone(),
            new: new.version.clone(),
            summary,
            dependencies: Vec::new(),
            changes,
            unreached: unreached(&old.unreached),
            masked: masking::masked(&[old, new]),
            warnings: [unpaired(old, new), unpaired(new, old)].into_iter().flatten().collect(),
        }
    }
}

pub(crate) fn unreached(uses: &[Use]) -> Vec<Unreached> {
    let entry = |Use { method, at }: &Use| {
        let (file, line) = file_and_line(at);
        Unreached { method: method.clone(), file, line }
    };
    uses.iter().map(entry).collect()
}

fn unpaired(these: &Snapshot, those: &Snapshot) -> Option<String> {
    let mut alone = these.tests.iter().filter(|(key, test)| test.outcome.is_some() && !those.tests.contains_key(key));
    let (first, _) = alone.next()?;
    Some(format!(
        "{} test(s) ran only with {} and were not compared, such as {}",
        alone.count() + 1,
        these.version,
        first.name
    ))
}

fn changes(old: &Snapshot, new: &Snapshot, differences: Vec<Difference>, accepted: &BTreeSet<String>) -> Vec<Change> {
    let mut groups: BTreeMap<(String, Kind), Vec<Occurrence>> = BTreeMap::new();
    for removal in new.removed.iter().filter(|removal| !old.removed.contains(removal)) {
        let (file, line) = file_and_line(&removal.at);
        let new = if removal.now.is_empty() { "none".into() } else { removal.now.join("; ") };
        let (part, old) = ("declaration".into(), removal.was.clone());
        let occurrence = Occurrence { file, line, test: None, test_fails: false, part, old, new };
        groups.entry((removal.method.clone(), Kind::Removed)).or_default().push(occurrence);
    }
    for Difference { test, test_fails, method, at, kind, part, old, new } in differences {
        // Its linkage error says nothing more.
        if !groups.contains_key(&(method.clone(), Kind::Removed)) {
            let (file, line) = file_and_line(&at);
            let group = groups.entry((if kind == Kind::Test { test.name.clone() } else { method }, kind));
            group.or_default().push(Occurrence { file, line, test: Some(test.name), test_fails, part, old, new });
        }
    }
    let mut gravest: BTreeMap<String, Kind> = BTreeMap::new();
    for (method, kind) in groups.keys() {
        gravest.entry(method.clone()).or_insert(*kind);
    }
    let change = |((method, kind), mut occurrences): ((String, Kind), Vec<Occurrence>)| {
        let id = key([new.library.as_str(), &old.version, &new.version, &method, &kind.name()])[..ID_CHARS].to_owned();
        let (count, mut places) = (occurrences.len(), BTreeSet::new());
        occurrences.sort_by_key(|one| !one.test_fails);
        let (firsts, repeats): (Vec<_>, Vec<_>) =
            occurrences.into_iter().partition(|one| places.insert((one.file.clone(), one.line)));
        let occurrences = firsts.into_iter().chain(repeats).take(MAX_OCCURRENCES).collect();
        Change { accepted: accepted.contains(&id), id, method, kind, count, occurrences }
    };
    let mut changes: Vec<Change> = groups.into_iter().map(change).collect();
    changes.sort_by_key(|change| gravest.get(&change.method).copied());
    changes
}
