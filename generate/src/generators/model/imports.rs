//! Finds the imports that a candidate needs, since a model writes only the method.

use super::call_shape::CallShape;
use super::context::{expected_exception, member_names};
use std::collections::BTreeMap;
use throwline_analysis::destination::Destination;
use throwline_analysis::suite::Example;
use throwline_analysis::syntax::{Framework, Import, TestFile, free_names};
use throwline_analysis::traces::simple_name;
use throwline_core::index::{Access, Index};
use throwline_core::trace::Trace;
use throwline_workspace::ProbedModule;

const ASSERTIONS: &str = "assertArrayEquals assertEquals assertFalse assertNotEquals assertNotNull assertNotSame \
    assertNull assertSame assertThrows assertTrue fail";

/// The classes that a simple name could mean: the project's own, else the JDK's.
pub struct KnownTypes(BTreeMap<String, Vec<String>>);

impl KnownTypes {
    pub fn new(index: &Index, jdk_types: Vec<String>) -> Self {
        let by_simple_name = |names: Vec<String>| {
            let mut table: BTreeMap<String, Vec<String>> = BTreeMap::new();
            for name in names {
                table.entry(simple_name(&name).to_owned()).or_default().push(name);
            }
            table
        };
        let mut table = by_simple_name(jdk_types);
        let nameable = index.types.iter().filter(|class| class.access > Access::Private);
        let mut own = by_simple_name(nameable.map(|class| class.name.clone()).collect());
        // Without an import, `Character` or `Module` is java.lang's, unless the test's own package has one.
        own.retain(|name, _| table.get(name).is_none_or(|jdk| !jdk.contains(&format!("java.lang.{name}"))));
        table.extend(own);
        table.retain(|name, classes| !classes.contains(&format!("java.lang.{name}")));
        Self(table)
    }

    /// Of several classes, only one that is or is inside `near` will do.
    fn resolve(&self, name: &str, near: &str) -> Option<&String> {
        match self.0.get(name)?.as_slice() {
            [only] => Some(only),
            several => several.iter().find(|class| *class == near || **class == format!("{near}.{name}")),
        }
    }
}

/// Where a candidate's names may come from.
pub struct ImportScope<'a> {
    pub known: &'a KnownTypes,
    pub destination: &'a Destination,
    /// The destination's own and inherited members.
    pub members: Vec<&'a str>,
    /// The file of the example that the model was shown.
    pub example: Option<&'a TestFile>,
    /// Those of the reply that is being tried. They count where nothing else says what a name means.
    pub offered: Vec<Import>,
    /// The classes in the signature of the method under test, by canonical name.
    pub signature: &'a [String],
    /// The class of the method under test and the expected exception, by canonical name.
    pub subject: &'a str,
    pub exception: &'a str,
}

/// What a frame's annotation and assertion mean.
pub fn frame_imports(framework: Framework) -> Vec<Import> {
    vec![Import::of_type(framework.test_annotation()), assertion_import(framework, framework.assert_throws())]
}

fn assertion_import(framework: Framework, name: &str) -> Import {
    Import { path: format!("{}.{name}", framework.assertions()), is_static: true }
}

impl<'a> ImportScope<'a> {
    /// For the replies to a prompt that is about `trace`.
    pub fn new(
        known: &'a KnownTypes,
        probed: &'a ProbedModule,
        trace: &Trace,
        destination: &'a Destination,
        example: Option<&Example<'a>>,
        shape: &'a CallShape,
    ) -> Self {
        Self {
            known,
            destination,
            members: member_names(probed, destination),
            example: example.map(|example| &example.source.file),
            offered: Vec::new(),
            signature: &shape.classes,
            subject: &probed.index.owner(trace.entry()).name,
            exception: expected_exception(&probed.index, trace.target),
        }
    }

    pub fn imports_for(&self, method: &str) -> Vec<Import> {
        let (framework, of_type) = (self.destination.framework, Import::of_type);
        // These three must mean just this, even if the file gives their names another meaning.
        let mut imports = frame_imports(framework);
        if self.exception.contains('.') {
            imports.push(of_type(self.exception));
        }

        let names = free_names(method);
        let types = names.types.iter().map(|name| (name, false));
        for (name, is_static) in types.chain(names.methods.iter().map(|name| (name, true))) {
            let imported =
                |imports: &[Import]| imports.iter().find(|import| simple_name(&import.path) == name).cloned();
            let is_known = self.members.contains(&name.as_str())
                || imported(&imports).or_else(|| imported(self.destination.source.file.imports())).is_some();
            if is_known {
                continue;
            }
            let found = if is_static && ASSERTIONS.split_whitespace().any(|assertion| assertion == name) {
                Some(assertion_import(framework, name))
            } else {
                let in_signature =
                    self.signature.iter().find(|class| simple_name(class) == name).map(|class| of_type(class));
                let at_hand = in_signature.or_else(|| self.example.and_then(|file| imported(file.imports())));
                at_hand
                    .or_else(|| {
                        self.known
                            .resolve(name, self.subject)
                            .filter(|path| path.contains('.'))
                            .map(|path| of_type(path))
                    })
                    .or_else(|| imported(&self.offered))
            };
            imports.extend(found);
        }
        imports
    }
}
