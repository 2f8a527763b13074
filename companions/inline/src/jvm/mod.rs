//! The JVMs of inline tests: the helper's, extended by the Java in `java/`.

mod replayer;
pub(crate) mod statements;

pub(crate) use replayer::{Answer, Case, OutputCheck, Replay, Replayed, Replayer, Shown, sampling_options};

use include_dir::include_dir;
use throwline_jvm::Extension;

pub(crate) static EXTENSION: Extension = Extension {
    name: "inline",
    java: &include_dir!("$CARGO_MANIFEST_DIR/java"),
    operations: "throwline.inline.tool.InlineOperations",
    listener: "throwline.inline.runner.SamplingListener",
};
