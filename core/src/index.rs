//! What javac knows about a module's main sources: types, methods, calls and throws.
//!
//! The Java helper writes this as JSON. Ids are positions in the lists of one [`Index`].
//! Lines start at 1. Type names are erased and canonical (`java.util.Map.Entry`, `int[]`)
//! unless a field says that it holds a binary name (`java.util.Map$Entry`).

use crate::body::Body;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct TypeId(pub usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, serde::Serialize)]
pub struct MethodId(pub usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, serde::Serialize)]
pub struct ThrowId(pub usize);

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Index {
    pub types: Vec<TypeDecl>,
    pub methods: Vec<Method>,
    /// Every `throw` and raising call once, ordered by file and position. Preconditions follow, if they were asked for.
    pub throws: Vec<ThrowSite>,
    /// The preconditions, if they were not asked for.
    #[serde(skip)]
    pub checks_left_out: Vec<ThrowSite>,
    /// Files that could not be analysed in full.
    pub problems: Vec<FileProblem>,
    /// The constants of each enum whose constants a body names, a library's too.
    #[serde(default)]
    pub enums: BTreeMap<String, Vec<String>>,
    /// Each exception that a body throws or catches, or that its callees declare: the class itself, then its superclasses.
    #[serde(default)]
    pub exceptions: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct FileProblem {
    pub file: PathBuf,
    pub message: String,
}

/// Ordered from the most to the least restricted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Private,
    Package,
    Protected,
    Public,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TypeKind {
    Class,
    AbstractClass,
    Interface,
    Enum,
    Record,
}

#[derive(Debug, Clone, Deserialize)]
pub struct TypeDecl {
    /// Absolute path of the source file.
    pub file: PathBuf,
    /// Empty for the default package.
    pub package: String,
    /// The canonical name; for a local or anonymous class, the binary name.
    pub name: String,
    pub binary_name: String,
    pub kind: TypeKind,
    /// The narrowest access of this type and those around it. Local and anonymous classes are private.
    pub access: Access,
    pub enclosing: Option<TypeId>,
    /// A member class that is not static: making one takes an object of the enclosing class.
    pub is_inner: bool,
    /// It implements `Cloneable`, directly or not.
    #[serde(default)]
    pub is_cloneable: bool,
    /// Direct supertypes that are declared in this index.
    pub supertypes: Vec<TypeId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MethodKind {
    Method,
    Constructor,
    /// A static block, a static field's initialiser or an enum constant's arguments.
    StaticInitializer,
    /// An instance block or an instance field's initialiser; it runs inside constructors.
    InstanceInitializer,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Parameter {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    /// The type with its arguments, as a caller can declare it: a type variable becomes a wildcard.
    pub declared: String,
    /// The text of its `@param`; empty if there is none.
    #[serde(default)]
    pub doc: String,
}

/// A method, constructor (implicit ones too) or initialiser. A lambda is part of its method.
#[derive(Debug, Clone, Deserialize)]
pub struct Method {
    pub owner: TypeId,
    /// As in bytecode: `parse`, `<init>` (instance initialisers too) or `<clinit>`.
    pub name: String,
    /// `com.acme.Parser.parse(java.lang.String)`, `com.acme.Parser.<init>(int)`,
    /// `com.acme.Parser.<clinit>()`, or `com.acme.Parser.<initializer>()`.
    pub signature: String,
    pub kind: MethodKind,
    /// The method's own access, implicit modifiers included.
    pub access: Access,
    pub is_static: bool,
    pub is_abstract: bool,
    pub is_deprecated: bool,
    pub parameters: Vec<Parameter>,
    /// `void` for constructors and initialisers.
    pub returns: String,
    /// The declaration without its Javadoc, from the start of `start_line` when only white space
    /// precedes it there, with `\n` line ends. Empty for an implicit constructor.
    pub source: String,
    pub start_line: u32,
    pub end_line: u32,
    /// Methods of this index that this one overrides, directly or not.
    pub overrides: Vec<MethodId>,
    /// Calls, `new` expressions and method references whose callee is in this index.
    pub calls: Vec<Call>,
    /// `None` if the method has no code, or code that does not compile or nests too deeply.
    pub body: Option<Body>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Call {
    /// As javac resolved it; at run time an override may be taken.
    pub callee: MethodId,
    /// The line that a stack frame shows during this call.
    pub line: u32,
}

#[derive(Debug, Clone, Deserialize)]
pub struct ThrowSite {
    pub method: MethodId,
    /// The line of the `throw` keyword, or of the called method's name.
    pub line: u32,
    /// Where its expression begins. In a chain of calls that may be above `line`.
    pub start_line: u32,
    /// The line of the closing semicolon.
    pub end_line: u32,
    /// The static type of what is thrown; for a rethrown catch parameter, as precise as javac knows it.
    pub exception: String,
    /// `exception` and its superclasses up to `java.lang.Throwable`, nearest first, without those
    /// that a test in the throw's package cannot name.
    pub catchable_as: Vec<String>,
    pub operand: Operand,
    pub in_lambda: bool,
    pub kind: TargetKind,
}

/// The way in which a target raises its exception.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum TargetKind {
    Throw,
    Call(RaisingCall),
    /// A call of a check, such as `Objects.requireNonNull`. Analysis finds this kind and the next.
    #[serde(skip)]
    Precondition {
        /// The name of the method that is called.
        check: String,
        /// The one throw by which it fails, if it is the project's own.
        fails_at: Option<ThrowId>,
    },
    /// The throw that Lombok writes for a `@NonNull`. Its message tells it from the others of its method.
    #[serde(skip)]
    NullCheck {
        message: String,
    },
}

/// A call of a library's method that raises an exception as a `throw` does. `RaisingCall.java` lists them.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
pub struct RaisingCall {
    /// As the report names it: `or_else_throw`.
    pub kind: String,
    /// The class that declares the method, unless a call may name a subclass.
    pub owner: Option<String>,
    pub name: String,
    pub condition: RaisingCondition,
    pub source: ExceptionSource,
}

/// When a call that is reached raises its exception.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RaisingCondition {
    Always,
    ReceiverIsEmpty,
    /// When something subscribes to its result.
    Subscribed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExceptionSource {
    /// The method makes and throws it.
    Callee,
    /// It is the first argument.
    Argument,
    /// The `Mono` or `Flux` that the method gives signals it.
    Publisher,
    /// The only argument supplies it, and the method throws it.
    Supplier,
    /// As `Callee`, but the target is a reference to the method.
    Reference,
}

/// The form of the thrown expression, parentheses and casts aside. It tells apart the throw
/// instructions of one line.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(tag = "form", content = "name", rename_all = "snake_case")]
pub enum Operand {
    /// `new T(...)`, with the binary name of the class that is instantiated.
    New(String),
    /// A call, with the method's name.
    Call(String),
    /// A local variable or parameter, with its name.
    Local(String),
    /// A field, with its name.
    Field(String),
    Other,
}

impl ThrowSite {
    /// The name of the check, for a precondition.
    pub fn check(&self) -> Option<&str> {
        match &self.kind {
            TargetKind::Throw | TargetKind::Call(_) => None,
            TargetKind::Precondition { check, .. } => Some(check),
            TargetKind::NullCheck { .. } => Some("@NonNull"),
        }
    }

    /// The name of the method whose call is the target.
    pub fn callee(&self) -> Option<&str> {
        match &self.kind {
            TargetKind::Throw | TargetKind::NullCheck { .. } => None,
            TargetKind::Call(call) => Some(&call.name),
            TargetKind::Precondition { check, .. } => Some(check),
        }
    }

    /// The report's `kind`.
    pub fn kind_name(&self) -> &str {
        match &self.kind {
            TargetKind::Throw => "throw",
            TargetKind::Call(call) => &call.kind,
            TargetKind::Precondition { .. } | TargetKind::NullCheck { .. } => "check",
        }
    }
}

impl Index {
    pub fn method(&self, id: MethodId) -> &Method {
        &self.methods[id.0]
    }

    pub fn throw(&self, id: ThrowId) -> &ThrowSite {
        &self.throws[id.0]
    }

    pub fn type_decl(&self, id: TypeId) -> &TypeDecl {
        &self.types[id.0]
    }

    /// The type that declares a method.
    pub fn owner(&self, id: MethodId) -> &TypeDecl {
        self.type_decl(self.method(id).owner)
    }

    pub fn method_ids(&self) -> impl Iterator<Item = MethodId> + use<> {
        (0..self.methods.len()).map(MethodId)
    }

    pub fn throw_ids(&self) -> impl Iterator<Item = ThrowId> + use<> {
        (0..self.throws.len()).map(ThrowId)
    }
}
