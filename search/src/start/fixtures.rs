//! The classes and data files of the test sources that a new test may use. From scratch, those that
//! only EBTs mention are left out, since they hold the answers.

use std::collections::BTreeSet;
use throwline_host::files::relative;
use throwline_workspace::{ProbedModule, class_names};

use crate::catalog::{DataFile, Sources};
use throwline_analysis::suite::TestSource;
use throwline_analysis::syntax::MemberKind;

const MAX_DATA_FILES: usize = 200;
/// A larger file makes every program that reads it slow.
const MAX_DATA_FILE_BYTES: u64 = 64 << 10;
/// A file up to this size is also offered as a byte array, to be corrupted.
const MAX_SPELT_BYTES: u64 = 1024;

pub(crate) struct Fixtures {
    pub sources: Sources,
    pub data_files: Vec<DataFile>,
}

pub(crate) fn fixtures(probed: &ProbedModule) -> Fixtures {
    let (module, suite) = (&probed.module, &probed.suite);
    let test_classes = suite.test_classes();
    let mentions = if probed.options.from_scratch { Some(mentions(probed, &test_classes)) } else { None };
    let is_allowed = |name: &str| mentions.as_ref().is_none_or(|words| words.contains(name));

    let test: BTreeSet<String> = class_names(&module.test_classes).into_iter().collect();
    let is_fixture = |class: &&String| {
        let mut nesting = class.rsplit('.').next().unwrap_or_default().split('$');
        let is_in_test =
            test_classes.iter().any(|known| class.strip_prefix(known).is_some_and(|rest| rest.starts_with('$')));
        !test_classes.contains(class) && nesting.nth(usize::from(is_in_test)).is_some_and(is_allowed)
    };
    let can_host = |source: &TestSource| !suite.is_extended(source) && probed.destination_at(&source.path).is_ok();
    let sources = Sources {
        main: class_names(&module.classes)
            .into_iter()
            .filter(|class| !class.ends_with("-info") && !class.starts_with("META-INF"))
            .collect(),
        fixtures: test.iter().filter(is_fixture).cloned().collect(),
        test_classes: test_classes
            .iter()
            .filter_map(|class| Some((class.clone(), can_host(suite.class(class)?))))
            .collect(),
        called_names: suite.sources().map(|source| (source.class(), called_names(source))).collect(),
        has_mockito: ["mockito-core", "mockito-all"]
            .iter()
            .any(|name| module.test_artifact("org.mockito", name).is_some()),
        mocked_names: suite.sources().flat_map(|source| mocked_names(source.file.source().text())).collect(),
        plugin_fields: super::plugin_fields::plugin_fields(probed),
        usable_names: mentions.clone(),
        test,
    };

    let mut data_files = Vec::new();
    for folder in probed.data_folders() {
        for entry in walkdir::WalkDir::new(&folder).sort_by_file_name().into_iter().flatten() {
            let size =
                entry.metadata().ok().filter(std::fs::Metadata::is_file).map_or(u64::MAX, |metadata| metadata.len());
            let is_source = module.test_roots.iter().any(|root| entry.path().starts_with(root));
            if size <= MAX_DATA_FILE_BYTES
                && !is_source
                && entry.file_name().to_str().is_some_and(|name| name.is_ascii() && is_allowed(name))
            {
                let content = (size <= MAX_SPELT_BYTES).then(|| std::fs::read(entry.path()).ok()).flatten();
                // The first folder, such as `resources`, is the root on the class path.
                let resource = relative(&folder, entry.path()).split_once('/').unwrap_or_default().1.to_owned();
                data_files.push(DataFile {
                    path: relative(&module.tests.working_dir, entry.path()),
                    resource,
                    content: content.map(Into::into),
                });
            }
        }
    }
    data_files.truncate(MAX_DATA_FILES);
    Fixtures { sources, data_files }
}

fn called_names(source: &TestSource) -> BTreeSet<String> {
    source.file.tests().iter().flat_map(|test| test.calls.iter().cloned()).collect()
}

/// The few words after each `mock(` and `@Mock`, which hold the mocked class's name.
fn mocked_names(source: &str) -> Vec<String> {
    let mut names = Vec::new();
    for (sign, count) in [("mock(", 1), ("@Mock", 4)] {
        for rest in source.split(sign).skip(1) {
            let words = rest.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            names.extend(words.take(count).map(str::to_owned));
        }
    }
    names
}

/// The names of classes and files in the non-EBTs, in their classes' set-up, and in what those mention.
fn mentions(probed: &ProbedModule, test_classes: &[String]) -> BTreeSet<String> {
    let suite = &probed.suite;
    let (mut pending, mut unmentioned): (Vec<&str>, Vec<(&str, &str)>) = (Vec::new(), Vec::new());
    for source in suite.sources() {
        if !test_classes.contains(&source.class()) {
            unmentioned.push((source.file.class_name(), source.file.source().text()));
            continue;
        }
        pending.extend(
            source
                .file
                .tests()
                .iter()
                .filter(|test| !suite.expects_exception(source, test))
                .map(|test| test.source.as_str()),
        );
        for member in source.file.members() {
            match member.kind {
                MemberKind::Fixture | MemberKind::Other => pending.push(&member.source),
                _ => unmentioned.extend(member.names.iter().map(|name| (name.as_str(), member.source.as_str()))),
            }
        }
    }
    let mut words = BTreeSet::new();
    while !pending.is_empty() {
        for text in pending.drain(..) {
            words.extend(text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned));
            words.extend(text.split(['"', '/']).filter(|name| !name.contains(char::is_whitespace)).map(str::to_owned));
        }
        pending.extend(unmentioned.extract_if(.., |(name, _)| words.contains(*name)).map(|(_, text)| text));
    }
    words
}
