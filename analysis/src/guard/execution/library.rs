//! What guards rely on about the JDK's methods. Any method that is not listed may do anything.

use throwline_core::body::{Call, Dispatch};
use throwline_core::java::Type;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Behaviour {
    /// The result depends on the receiver and arguments alone.
    Function {
        can_fail: bool,
    },
    /// Reads mutable state and changes none.
    Query {
        can_fail: bool,
    },
    /// Makes a new object and changes nothing.
    Allocates,
    /// Changes a collection or a builder, and no field of the project.
    ChangesItself,
    Unknown,
}

const NUMBERS: [&str; 4] = ["java.lang.Math", "java.lang.StrictMath", "java.math.BigInteger", "java.math.BigDecimal"];
const COLLECTIONS: [&str; 16] = [
    "Collection",
    "List",
    "Set",
    "SortedSet",
    "Queue",
    "Deque",
    "Map",
    "SortedMap",
    "ArrayList",
    "LinkedList",
    "ArrayDeque",
    "HashSet",
    "TreeSet",
    "HashMap",
    "LinkedHashMap",
    "TreeMap",
];
/// Methods of strings, boxes and `Math` that accept every argument except null.
const INFALLIBLE: [&str; 22] = [
    "length",
    "isEmpty",
    "isBlank",
    "trim",
    "strip",
    "startsWith",
    "endsWith",
    "contains",
    "indexOf",
    "lastIndexOf",
    "toLowerCase",
    "toUpperCase",
    "compareTo",
    "compare",
    "hashCode",
    "abs",
    "min",
    "max",
    "signum",
    "bitCount",
    "intValue",
    "longValue",
];
/// Methods of the same classes that read the environment or write to an argument.
const IMPURE: [&str; 7] = ["random", "getInteger", "getLong", "getBoolean", "format", "formatted", "probablePrime"];

/// Whether the type's objects never change and run none of the project's code.
pub fn is_value(ty: &Type) -> bool {
    ty.is_string() || !ty.unboxed().is_reference() || ty.class_name().is_some_and(|name| NUMBERS.contains(&name))
}

pub fn is_collection(ty: &Type) -> bool {
    ty.class_name().and_then(|name| name.strip_prefix("java.util.")).is_some_and(|name| COLLECTIONS.contains(&name))
}

/// Whether the method accepts null for its reference arguments.
pub fn accepts_null(call: &Call) -> bool {
    !is_value(&call.owner) || call.name.starts_with("equals")
}

pub fn behaviour(call: &Call) -> Behaviour {
    let (owner, name) = (call.owner.class_name().unwrap_or_default(), call.name.as_str());
    let takes_values = call.arguments.iter().all(|argument| is_value(&argument.ty));
    let is_builder =
        matches!(owner, "java.lang.StringBuilder" | "java.lang.StringBuffer" | "java.lang.AbstractStringBuilder");
    match (owner, name) {
        ("java.lang.Object" | "java.lang.Enum" | "java.lang.Record", "<init>")
            if call.dispatch == Dispatch::Delegate =>
        {
            Behaviour::Function { can_fail: false }
        }
        (_, "<init>") if call.dispatch == Dispatch::New && takes_values && owner.starts_with("java.") => {
            Behaviour::Allocates
        }
        (_, "<init>") => Behaviour::Unknown,
        ("java.lang.Object", "getClass")
        | ("java.lang.Enum", "ordinal" | "name" | "equals")
        | ("java.util.Objects", "isNull" | "nonNull" | "requireNonNull")
        | ("java.util.Optional", "isPresent" | "isEmpty")
        | ("java.lang.Class", "isArray" | "isEnum" | "isInterface" | "isPrimitive" | "isInstance") => {
            Behaviour::Function { can_fail: false }
        }
        _ if is_value(&call.owner) => of_value(call, takes_values),
        (_, "size" | "isEmpty") if is_collection(&call.owner) => Behaviour::Query { can_fail: false },
        (_, "contains" | "containsKey" | "get" | "indexOf" | "peek") if is_collection(&call.owner) => {
            Behaviour::Query { can_fail: true }
        }
        (_, "add" | "put" | "remove" | "clear" | "push" | "pop" | "poll") if is_collection(&call.owner) => {
            Behaviour::ChangesItself
        }
        (_, "length" | "charAt") if is_builder || owner == "java.lang.CharSequence" => {
            Behaviour::Query { can_fail: name == "charAt" }
        }
        (_, "append" | "setLength") if is_builder && takes_values => Behaviour::ChangesItself,
        (_, "toString") if is_builder => Behaviour::Allocates,
        _ => Behaviour::Unknown,
    }
}

fn of_value(call: &Call, takes_values: bool) -> Behaviour {
    let name = call.name.as_str();
    match name {
        "equals" | "equalsIgnoreCase" => Behaviour::Function { can_fail: false },
        "getBytes" | "toCharArray" | "split" | "toByteArray" | "toChars" if call.arguments.len() <= 2 => {
            Behaviour::Allocates
        }
        _ if !takes_values || IMPURE.contains(&name) => Behaviour::Unknown,
        // The caller states the bounds check.
        "charAt" => Behaviour::Function { can_fail: false },
        _ => Behaviour::Function { can_fail: !(INFALLIBLE.contains(&name) || name.starts_with("is")) },
    }
}
