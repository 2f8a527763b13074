//! Classes and their members as a search's JVM sees them. `Describer.java` is the other end.

use serde::Deserialize;
use throwline_core::index::Access;

#[derive(Debug, Clone, Deserialize)]
pub struct ClassInfo {
    /// `None` for a local or anonymous class.
    pub canonical: Option<String>,
    /// The top-level class that it is or is in.
    pub top: String,
    /// The narrowest of its own and that of the classes around it.
    pub access: Access,
    pub is_interface: bool,
    pub is_abstract: bool,
    pub is_final: bool,
    /// By simple name. `ExtendWith` and `RunWith` have their values in brackets.
    pub annotations: Vec<String>,
    pub is_enum: bool,
    /// It needs an enclosing instance.
    pub is_inner: bool,
    pub is_deprecated: bool,
    /// The erasure of each.
    pub type_parameters: Vec<String>,
    /// The name of each.
    pub type_variables: Vec<String>,
    /// The first bound of each.
    pub bounds: Vec<GenericType>,
    /// As in `Node<N extends Node<N>>`.
    pub is_self_bounded: bool,
    /// The supertypes that have type arguments, in terms of its own variables.
    pub generic_supertypes: Vec<GenericType>,
    /// All of them, superclasses first.
    pub supertypes: Vec<String>,
    pub members: Vec<MemberInfo>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct MemberInfo {
    /// `parse(java.lang.String,int)`, `<init>()`, or a field's name.
    pub key: String,
    pub access: Access,
    pub is_static: bool,
    pub is_abstract: bool,
    pub is_final: bool,
    pub is_varargs: bool,
    pub annotations: Vec<String>,
    pub is_deprecated: bool,
    pub type_parameters: Vec<String>,
    pub parameters: Vec<TypeUse>,
    /// Each is empty unless the class was compiled with them.
    pub parameter_names: Vec<String>,
    pub result: TypeUse,
    pub checked: Vec<String>,
}

/// Class names are those of `Class.getName`. In source forms they stand in braces: `{java.util.List}<?>`.
#[derive(Debug, Clone, Deserialize)]
pub struct TypeUse {
    pub class: String,
    pub generic: GenericType,
    pub is_variable: bool,
    /// As a caller can declare it.
    pub declared: String,
    /// As an overriding method declares it.
    pub overridden: String,
}

/// A type with its arguments.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GenericType {
    /// An array of a generic type has that type as its one argument.
    Class(String, Vec<GenericType>),
    /// Its name and its erasure.
    Variable(String, String),
    Extends(Box<GenericType>),
    Super(Box<GenericType>),
}
