//! Making the names of a new method mean what its author meant, without changing what any name in the file means.

use super::file::qualified;
use super::names::{self, Reference, Role};
use super::source::Insertion;
use super::{Import, MemberKind, TestFile};
use std::collections::BTreeSet;

/// Names that are no reason to add a wildcard import.
const COMMON_IN_JAVA_LANG: &str = "ArithmeticException ArrayIndexOutOfBoundsException AssertionError Boolean Byte \
    CharSequence Character Class ClassCastException Comparable Double Enum Error Exception Float \
    IllegalArgumentException IllegalStateException IndexOutOfBoundsException Integer Iterable Long Math \
    NullPointerException Number NumberFormatException Object Override Runnable RuntimeException Short String \
    StringBuilder SuppressWarnings System Thread Throwable UnsupportedOperationException Void";

/// What a method needs in order to join a file.
#[derive(Default)]
pub struct Needs {
    pub imports: BTreeSet<Import>,
    /// Qualifiers to put before names, at the offsets of their references.
    pub qualifiers: Vec<Insertion>,
}

/// Java looks methods up apart from all other names.
type Name<'a> = (&'a str, bool);

fn name_of<'a>(reference: &Reference<'a>) -> Name<'a> {
    (reference.name, reference.role == Role::Method)
}

/// What the method `test_name`, with its free `references` and written under the imports `offered`, needs in `file`.
pub fn needs(file: &TestFile, test_name: &str, references: &[Reference], offered: &[Import]) -> Needs {
    let scope = Scope::of(file, test_name, offered);
    let mut needs = Needs::default();
    for reference in references {
        let Some(import) = meant_by(reference, offered) else {
            if !scope.may_supply(reference) {
                let could_supply = |import: &&Import| import.is_static != reference.looks_like_type();
                let wildcards = offered.iter().filter(|import| import.is_wildcard()).filter(could_supply);
                needs.imports.extend(wildcards.filter(|import| !scope.sees_all_of(import)).cloned());
            }
            continue;
        };
        match scope.access(name_of(reference), import, &needs.imports) {
            Access::Visible => {}
            Access::Importable => drop(needs.imports.insert(import.clone())),
            Access::Hidden => needs.qualifiers.push((reference.offset, scope.qualifier(import))),
        }
    }
    needs
}

/// Two imports share a name when the project has a class called `Test`; an annotation then means JUnit's.
fn meant_by<'a>(reference: &Reference, offered: &'a [Import]) -> Option<&'a Import> {
    let fits = |import: &&Import| import.is_static || !matches!(reference.role, Role::Method | Role::Value);
    let named = offered.iter().filter(|import| import.name() == reference.name).filter(fits);
    named.min_by_key(|import| {
        ["org.junit.", "org.testng."].iter().any(|start| import.path.starts_with(start))
            != (reference.role == Role::Annotation)
    })
}

enum Access {
    Visible,
    Importable,
    /// The simple name means something else, or importing it would change what the file's own code means.
    Hidden,
}

struct Scope<'a> {
    file: &'a TestFile,
    offered: &'a [Import],
    /// What the file declares around the new method, with the class or package that each is in.
    declared: Vec<(Name<'a>, String)>,
    used: BTreeSet<Name<'a>>,
}

impl<'a> Scope<'a> {
    fn of(file: &'a TestFile, test_name: &'a str, offered: &'a [Import]) -> Self {
        let class = qualified(file.package(), file.class_name());
        let top_level: Vec<_> = file.root().parts().into_iter().filter(|node| node.is_type_declaration()).collect();
        let methods = file.method_names().iter().map(String::as_str).chain([test_name]).map(|name| (name, true));
        let others = file.members().iter().filter(|member| matches!(member.kind, MemberKind::Field | MemberKind::Type));
        let others = others.flat_map(|member| &member.names).map(|name| (name.as_str(), false));
        let mut declared: Vec<_> = methods.chain(others).map(|name| (name, class.clone())).collect();
        declared.extend(top_level.iter().map(|node| ((node.name(), false), file.package().to_owned())));
        let used = top_level.into_iter().flat_map(names::references).map(|reference| name_of(&reference)).collect();
        Self { file, offered, declared, used }
    }

    /// Follows Java's order of shadowing: declarations, single imports, the package, wildcards.
    fn access(&self, name: Name, import: &Import, added: &BTreeSet<Import>) -> Access {
        let visible_if = |is_same: bool| if is_same { Access::Visible } else { Access::Hidden };
        if let Some((_, owner)) = self.declared.iter().find(|(declared, _)| *declared == name) {
            return visible_if(owner == import.owner());
        }
        let singles: Vec<_> = self.file.imports().iter().chain(added).filter(|old| old.name() == name.0).collect();
        if !singles.is_empty() {
            return visible_if(singles.iter().any(|old| old.path == import.path));
        }
        let is_in_package = |import: &Import| !import.is_static && import.owner() == self.file.package();
        if is_in_package(import) {
            return Access::Visible;
        }
        if self.offered.iter().any(|other| other.name() == name.0 && is_in_package(other)) {
            return Access::Hidden;
        }
        match (self.sees_all_of(import), self.used.contains(&name)) {
            (true, _) => Access::Visible,
            (false, true) => Access::Hidden,
            (false, false) if import.owner().is_empty() => Access::Visible,
            (false, false) => Access::Importable,
        }
    }

    /// Whether everything in the owner of `import` is visible already.
    fn sees_all_of(&self, import: &Import) -> bool {
        let is_implicit = !import.is_static && ["java.lang", self.file.package()].contains(&import.owner());
        let covers =
            |old: &Import| old.is_wildcard() && old.is_static == import.is_static && old.owner() == import.owner();
        is_implicit || self.file.imports().iter().any(covers)
    }

    fn may_supply(&self, reference: &Reference) -> bool {
        let name = name_of(reference);
        let is_package = reference.role == Role::Receiver && reference.name.starts_with(char::is_lowercase);
        is_package
            || self.used.contains(&name)
            || self.declared.iter().any(|(declared, _)| *declared == name)
            || self.file.imports().iter().any(|import| import.name() == reference.name)
            || COMMON_IN_JAVA_LANG.split(' ').any(|known| known == reference.name)
    }

    fn qualifier(&self, import: &Import) -> String {
        let imported_owner = self.file.imports().iter().find(|old| old.path == import.owner());
        qualified(imported_owner.map_or(import.owner(), Import::name), "")
    }
}
