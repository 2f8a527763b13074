//! A stub for the handlers that a parser gets to only after it has read something: a reader that fails at the end of its text.

use super::{Behaviour, Stub};
use crate::catalog::{Catalog, Scope, library};
use crate::render::Names;
use throwline_analysis::style::STUB_MESSAGE;

/// `None` unless the project takes a `Reader`, and so has a stub of that among the `usual` ones.
pub(super) fn stub(usual: &[Stub], catalog: &Catalog) -> Option<Stub> {
    let reader = catalog.class_named("java.io.Reader")?;
    let constructor =
        catalog.member_named(library::NEW_STRING_READER).filter(|_| usual.iter().any(|stub| stub.class == reader))?;
    Some(Stub {
        class: catalog.member(constructor).owner,
        behaviour: Behaviour::FailsAtEnd,
        methods: Vec::new(),
        constructor: Some(constructor),
        scope: Scope::Anywhere,
        is_proxy: false,
        failure: None,
    })
}

impl Stub {
    /// `text` is the source of what it gives before it fails. An anonymous class may hide the variables in scope.
    pub(super) fn late_reader_source(&self, names: &mut Names, text: &str) -> String {
        let (class, declared) = (names.of(self.class), names.top_level("java.io.IOException"));
        let thrown = self.failure.map_or(declared.clone(), |failure| names.top_level(failure));
        let lines = [
            format!("new {class}({text}) {{"),
            "    @Override".to_owned(),
            format!("    public int read(char[] buffer, int offset, int length) throws {declared} {{"),
            "        int count = super.read(buffer, offset, length);".to_owned(),
            "        if (count == -1) {".to_owned(),
            format!("            throw new {thrown}(\"{STUB_MESSAGE}\");"),
            "        }".to_owned(),
            "        return count;".to_owned(),
            "    }".to_owned(),
            "}".to_owned(),
        ];
        lines.join("\n")
    }
}
