//! Probes where a client meets a library, and the options of a JVM that records what crosses there.

use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::Duration;
use throwline_jvm::{Extension, Operation};

pub static EXTENSION: Extension = Extension {
    name: "snapshot",
    java: &include_dir::include_dir!("$CARGO_MANIFEST_DIR/java"),
    operations: "throwline.snapshot.tool.SnapshotOperations",
    listener: "throwline.snapshot.runner.RecordingListener",
};

/// A runner takes it for a test class. Its tests have a site's number for a class, and the arguments for a name.
pub const EDGE_CASES_CLASS: &str = "throwline.snapshot.runner.EdgeCases";
/// The JVM counts it in nanoseconds, which must not overflow.
const LONGEST_WATCH: Duration = Duration::from_secs(86_400);

/// The jars that count as the library, and the whole class path that has them.
#[derive(Debug, Clone, Serialize)]
pub struct Version {
    pub jars: Vec<PathBuf>,
    pub classpath: Vec<PathBuf>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Site {
    /// `a.B.parse(String, int)`, `a.B.new()` or `a.B.FIELD`.
    pub method: String,
    /// As bytecode names it: `com/acme/Parser.java`.
    pub file: String,
    pub line: u32,
    /// False where only the objects at run time can tell, as with a call of `Iterator.next`.
    pub is_librarys: bool,
    pub is_callback: bool,
}

/// Something that the client uses and the other version does not offer.
#[derive(Debug, Clone, Deserialize)]
pub struct Break {
    pub site: usize,
    pub was: String,
    /// The declarations of that name in the other version.
    pub now: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Footprint {
    /// A probe reports its position in this list.
    pub sites: Vec<Site>,
    pub breaks: Vec<Break>,
    /// What has no probes, and why.
    pub skipped: Vec<String>,
    /// How many classes both versions have.
    pub shared_classes: usize,
}

/// Writes probed copies of the classes in `client` to `out`. They serve both versions.
#[derive(Serialize)]
pub struct FindFootprint<'a> {
    pub client: &'a [PathBuf],
    pub current: &'a Version,
    pub other: Option<&'a Version>,
    pub out: &'a Path,
}

impl Operation for FindFootprint<'_> {
    const NAME: &'static str = "footprint";
    type Answer = Footprint;
}

/// They have the JVM use the probes in `folder` and append each test to `log`. They go before the build's own, since
/// a class that another agent has rewritten is left alone.
pub fn recording_options(folder: &Path, log: &Path, project: &Path, test_limit: Duration) -> Vec<String> {
    vec![
        format!("-javaagent:{}={}", folder.join("agent.jar").display(), folder.display()),
        // Inlining the recursion over values costs the JIT compiler more than a test run gains by it.
        "-XX:CompileCommand=quiet".into(),
        "-XX:CompileCommand=dontinline,throwline/snapshot/probe/*.*".into(),
        format!("-Dthrowline.snapshot.log={}", log.display()),
        format!("-Dthrowline.snapshot.project={}", project.display()),
        format!("-Dthrowline.snapshot.limit={}", test_limit.min(LONGEST_WATCH).as_millis()),
    ]
}

/// It tells [`EDGE_CASES_CLASS`] what to call, from the footprint in `folder`.
pub fn edge_cases_option(folder: &Path) -> String {
    format!("-Dthrowline.snapshot.used={}", folder.join("used.txt").display())
}
