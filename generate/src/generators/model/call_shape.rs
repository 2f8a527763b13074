//! The call of an entry method as analysis knows it: a typed variable for the receiver and for
//! each argument, with only their values left open.

use crate::targets::Route;
use throwline_analysis::destination::is_identifier;
use throwline_analysis::traces::{Visibility, call_name, simple_name, visibility};
use throwline_analysis::words::{capitalized, decapitalized, mentions};
use throwline_core::index::{Index, MethodId, MethodKind};

const MAKERS_PER_TYPE: usize = 2;
/// A longer condition hides the point from a small model.
const MAX_HINT_CHARS: usize = 200;
/// A reply repeats this one for each input, so it must be shorter still.
const MAX_LAST_TEST_CHARS: usize = 80;

pub struct CallShape {
    /// The receiver, if there is one, and then the arguments.
    pub slots: Vec<Slot>,
    /// The call, in terms of the slots' names.
    pub call: String,
    /// The top-level classes that the slots' types name, in full.
    pub classes: Vec<String>,
}

pub struct Slot {
    pub type_name: String,
    pub name: String,
    /// The part of the guard that speaks of this value.
    pub condition: Option<String>,
    /// The last test of that part, which is the nearest to the throw.
    pub last_test: Option<String>,
    /// Constants of an enum, or constructors and factories of one of the project's types.
    pub makers: Vec<String>,
}

impl CallShape {
    /// `taken` are names that the test class has already.
    pub fn of(index: &Index, route: &Route, taken: &[&str]) -> Self {
        let entry = route.trace.entry();
        let method = index.method(entry);
        let mut shape = Self { slots: Vec::new(), call: String::new(), classes: Vec::new() };
        let mut owner = index.owner(entry);
        if visibility(index, entry) == Some(Visibility::ThroughSupertype) {
            owner = method.overrides.first().map_or(owner, |overridden| index.owner(*overridden));
        }
        let is_constructor = method.kind == MethodKind::Constructor;
        let outer =
            if is_constructor && owner.is_inner { owner.enclosing.map(|outer| index.type_decl(outer)) } else { None };
        let owner = outer.unwrap_or(owner);
        let owner_name = shape.shorten(&owner.name);

        let add = |erased: &str, type_name: String, known_as: &str, wanted: String| {
            let is_free = |name: &String| {
                let is_other_input = name != known_as && method.parameters.iter().any(|other| other.name == *name);
                is_identifier(name) && !is_other_input && !taken.contains(&name.as_str())
            };
            let given = format!("given{}", capitalized(&wanted));
            let name = Some(wanted).filter(is_free).unwrap_or(given);
            let condition = condition(route, known_as).map(|text| renamed(&text, known_as, &name));
            let last_test = last_test(route, known_as).map(|text| renamed(&text, known_as, &name));
            Slot { type_name, name, condition, last_test, makers: makers(index, erased, entry) }
        };
        let receiver = if outer.is_some() || (method.kind == MethodKind::Method && !method.is_static) {
            Some(add(&owner.name, owner_name.clone(), "this", decapitalized(simple_name(&owner.name))))
        } else {
            None
        };
        let arguments: Vec<Slot> = (method.parameters.iter())
            .map(|given| add(&given.type_name, shape.shorten(&given.declared), &given.name, given.name.clone()))
            .collect();

        let list = arguments.iter().map(|slot| slot.name.as_str()).collect::<Vec<_>>().join(", ");
        shape.call = match (&receiver, is_constructor) {
            (Some(outer), true) => format!("{}.new {}({list})", outer.name, call_name(index, entry)),
            (None, true) => format!("new {owner_name}({list})"),
            (Some(receiver), false) => format!("{}.{}({list})", receiver.name, call_name(index, entry)),
            (None, false) => format!("{owner_name}.{}({list})", call_name(index, entry)),
        };
        shape.slots = receiver.into_iter().chain(arguments).collect();
        shape
    }

    /// `java.util.Map.Entry<a.B, int[]>` becomes `Map.Entry<B, int[]>`, and its classes are noted.
    fn shorten(&mut self, type_name: &str) -> String {
        let mut short = String::new();
        for piece in type_name.split_inclusive(|c: char| !is_word(c) && c != '.') {
            let name = without_package(piece);
            let class = name.split(|c: char| !is_word(c)).next().unwrap_or_default();
            if name.len() < piece.len() {
                self.classes.push(format!("{}{class}", &piece[..piece.len() - name.len()]));
            }
            short += name;
        }
        short
    }
}

/// How a reply states what a value is for, on the line above it.
pub fn needed(condition: &str) -> String {
    format!("// needed: {condition}")
}

impl Slot {
    pub fn declaration(&self, value: &str) -> String {
        format!("{} {} = {value};", self.type_name, self.name)
    }

    /// A value that compiles, for when the model offers none.
    pub fn fallback(&self) -> &str {
        match self.type_name.as_str() {
            "boolean" => "false",
            "byte" | "short" | "char" | "int" | "long" | "float" | "double" => "0",
            _ => self.makers.iter().find(|maker| maker.ends_with("()")).map_or("null", String::as_str),
        }
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// A name from its first capitalised part on; with none, its last part.
pub fn without_package(name: &str) -> &str {
    let mut rest = name;
    while let Some((_, after)) = rest.split_once('.')
        && !rest.starts_with(char::is_uppercase)
    {
        rest = after;
    }
    rest
}

/// The guard's tests of an input. The last ones, nearest the throw, are kept when they are many.
fn condition(route: &Route, input: &str) -> Option<String> {
    let mut room = MAX_HINT_CHARS;
    let mut fits = |part: &String| room.checked_sub(part.len()).map(|left| room = left).is_some();
    let parts = route.guard.condition().conjuncts().iter().rev().map(ToString::to_string);
    let mut parts: Vec<String> = parts.filter(|part| mentions(part, input) && fits(part)).collect();
    parts.reverse();
    if !parts.is_empty() { Some(parts.join(" and ")) } else { None }
}

fn last_test(route: &Route, input: &str) -> Option<String> {
    let mut parts = route.guard.condition().conjuncts().iter().rev().map(ToString::to_string);
    parts.find(|part| mentions(part, input)).filter(|part| part.len() <= MAX_LAST_TEST_CHARS)
}

fn renamed(text: &str, from: &str, to: &str) -> String {
    let mut after_dot = false;
    let rename = |piece: &str| {
        let is_input = !std::mem::replace(&mut after_dot, piece.ends_with('.'));
        match piece.strip_prefix(from) {
            Some(rest) if is_input && !rest.starts_with(is_word) => format!("{to}{rest}"),
            _ => piece.to_owned(),
        }
    };
    text.split_inclusive(|c: char| !is_word(c)).map(rename).collect()
}

/// The first constants of an enum, or the simplest constructors and static factories of one of the project's
/// types. `entry` is left out, and so is an inner class's constructor, which needs an object to start from.
fn makers(index: &Index, wanted: &str, entry: MethodId) -> Vec<String> {
    if let Some(constants) = index.enums.get(wanted) {
        let named = constants.iter().map(|constant| format!("{}.{constant}", without_package(wanted)));
        return named.take(MAKERS_PER_TYPE).collect();
    }
    if !index.types.iter().any(|known| known.name == wanted) {
        return Vec::new();
    }
    let makes = |id: &MethodId| {
        let (maker, owner) = (index.method(*id), index.owner(*id));
        let is_wanted =
            owner.name == wanted || owner.supertypes.iter().any(|parent| index.type_decl(*parent).name == wanted);
        let is_maker = match maker.kind {
            MethodKind::Constructor => is_wanted && !owner.is_inner,
            _ => maker.is_static && maker.returns == wanted,
        };
        is_maker && *id != entry && visibility(index, *id).is_some()
    };
    let mut found: Vec<MethodId> = index.method_ids().filter(makes).collect();
    found.sort_by_key(|id| {
        let (maker, is_related) = (index.method(*id), wanted.starts_with(&index.owner(*id).name));
        (visibility(index, *id), !is_related, maker.is_deprecated, maker.parameters.len())
    });
    let describe = |id: MethodId| {
        let (maker, class) = (index.method(id), without_package(&index.owner(id).name));
        let parameters: Vec<String> = maker
            .parameters
            .iter()
            .map(|given| format!("{} {}", without_package(&given.type_name), given.name))
            .collect();
        match maker.kind {
            MethodKind::Constructor => format!("new {class}({})", parameters.join(", ")),
            _ => format!("{class}.{}({})", maker.name, parameters.join(", ")),
        }
    };
    found.into_iter().take(MAKERS_PER_TYPE).map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_lose_their_packages_and_their_outermost_classes_are_noted() {
        let mut shape = CallShape { slots: Vec::new(), call: String::new(), classes: Vec::new() };
        assert_eq!(shape.shorten("java.util.Map.Entry<? extends a.B, int[]>[]"), "Map.Entry<? extends B, int[]>[]");
        assert_eq!(shape.classes, ["java.util.Map", "a.B"]);
    }

    #[test]
    fn a_variable_is_named_after_its_class() {
        assert_eq!(["Parser", "CSVParser", "URL"].map(decapitalized), ["parser", "csvParser", "url"]);
    }

    #[test]
    fn renaming_an_input_spares_fields_and_longer_names() {
        assert_eq!(renamed("size > this.size && sizes[size] > 0", "size", "n"), "n > this.size && sizes[n] > 0");
    }
}
