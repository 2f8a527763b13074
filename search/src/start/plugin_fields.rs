//! The fields that Maven or OSGi sets. Their annotations are not kept for reflection, so they are read from the sources.

use std::collections::BTreeSet;
use throwline_analysis::syntax::{MemberKind, SourceText, TestFile};
use throwline_analysis::words::last_name;
use throwline_workspace::ProbedModule;

/// Each package with those of its annotations that mark such a field.
const MARKS: [(&str, &[&str]); 2] = [
    ("org.apache.maven.plugins.annotations", &["@Component", "@Parameter"]),
    ("org.osgi.service.component.annotations", &["@Reference"]),
];

/// Each as its class and its name.
pub(super) fn plugin_fields(probed: &ProbedModule) -> BTreeSet<(String, String)> {
    let mut fields = BTreeSet::new();
    for class in probed.index.types.iter().filter(|class| class.enclosing.is_none()) {
        // A source that cannot be read now only has no such fields for the search.
        let Ok(bytes) = std::fs::read(&class.file) else { continue };
        let Ok(source) = SourceText::decode(bytes, &probed.module.encoding) else { continue };
        let Some((_, marks)) = MARKS.iter().find(|(package, _)| source.text().contains(package)) else { continue };
        let Ok(file) = TestFile::parse(source, last_name(&class.name)) else { continue };
        for field in file.members().iter().filter(|member| member.kind == MemberKind::Field) {
            if marks.iter().any(|mark| field.source.contains(mark)) {
                fields.extend(field.names.iter().map(|name| (class.binary_name.clone(), name.clone())));
            }
        }
    }
    fields
}
