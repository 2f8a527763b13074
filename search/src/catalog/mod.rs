//! The classes and members that a program can use, as the search's own JVM sees them. That covers
//! the project, its test fixtures, its libraries and the JDK in one way.

pub mod library;
mod loading;
mod meanings;
mod new_member;
mod scope;

pub use loading::Sources;
pub use scope::{Scope, package_of};

use crate::mocks::{MockMembers, Role};
use crate::types::Ty;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use throwline_core::index::{Access, MethodId};
use throwline_core::java::Type;
use throwline_core::literal::Literal;
use throwline_jvm::{ClassInfo, MemberInfo};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassId(pub usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MemberId(pub usize);

/// These are named first, in this order.
const WELL_KNOWN: [&str; 6] = ["java.lang.Object", "java.lang.String", "[B", "[C", "java.lang.Class", "void"];
pub const OBJECT: ClassId = ClassId(0);
pub const STRING: ClassId = ClassId(1);
pub const BYTES: ClassId = ClassId(2);
pub const CHARS: ClassId = ClassId(3);
pub const CLASS: ClassId = ClassId(4);
pub const VOID: ClassId = ClassId(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Main,
    /// A class of the test sources.
    Fixture,
    Library,
    Jdk,
}

pub struct Class {
    /// As `Class.getName` gives it.
    pub name: Arc<str>,
    pub origin: Origin,
    pub scope: Scope,
    /// The primitive type that it is or boxes.
    pub primitive: Option<Type>,
    pub is_primitive: bool,
    pub element: Option<ClassId>,
    pub supertypes: Vec<ClassId>,
    /// Those that have type arguments, in terms of its own variables.
    pub generic_supertypes: Vec<Ty>,
    /// The first bound of each of its variables.
    pub bounds: Vec<Ty>,
    /// Its own, if they were asked for.
    pub members: Vec<MemberId>,
    /// `None` if it cannot be loaded.
    pub info: Option<ClassInfo>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Constructor,
    Method,
    Read,
    Write,
}

pub struct Member {
    pub owner: ClassId,
    pub name: String,
    pub kind: Kind,
    pub scope: Scope,
    /// The receiver comes first, if there is one. That of an inner class's constructor is the outer object.
    pub inputs: Vec<Input>,
    pub input_types: Vec<Ty>,
    pub result: ClassId,
    pub result_type: Ty,
    pub info: MemberInfo,
    /// Its declaration in the main sources.
    pub source: Option<MethodId>,
    /// It makes a stub, and has this position among them.
    pub stub: Option<usize>,
    pub role: Role,
    /// What its use costs a reader, beyond that of any call.
    pub bulk: usize,
}

#[derive(Debug, Clone)]
pub struct Input {
    pub class: ClassId,
    /// Its type arguments.
    pub arguments: Vec<Input>,
    /// Empty if it is unknown.
    pub name: Arc<str>,
    /// A usual name for what its Javadoc says that it is: `uri` for `@param home URI to fetch`.
    pub meaning: Option<&'static str>,
}

/// What the builder has to know of a stub.
pub struct StubTraits {
    pub fails: bool,
    /// The class that it throws, if that is not the usual one.
    pub thrown: Option<&'static str>,
    /// Those that it overrides.
    pub methods: Vec<MemberId>,
}

/// A file among the tests' data.
pub struct DataFile {
    /// Relative to the folder that the tests run in.
    pub path: String,
    /// Its name for a class loader.
    pub resource: String,
    /// Only a small file's is known.
    pub content: Option<Arc<[u8]>>,
}

#[derive(Default)]
pub struct Catalog {
    classes: Vec<Class>,
    members: Vec<Member>,
    class_ids: HashMap<Arc<str>, ClassId>,
    member_ids: HashMap<String, MemberId>,
    /// Those that have a [`Role`], by class and key. They are no class's members.
    special_ids: HashMap<(ClassId, String), MemberId>,
    pub mocks: MockMembers,
    /// By path.
    pub data_files: BTreeMap<String, DataFile>,
    /// By their makers.
    pub stubs: BTreeMap<MemberId, StubTraits>,
    /// For a library's class, its factory of builders and their `build()`.
    pub library_builders: BTreeMap<ClassId, (MemberId, MemberId)>,
    /// Named, but not yet described.
    waiting: Vec<ClassId>,
    /// What may be used to make a value.
    offered: Vec<MemberId>,
    /// What may be called on an object of the JDK.
    uses: Vec<MemberId>,
    makers: RefCell<HashMap<ClassId, Arc<[MemberId]>>>,
    calls: RefCell<HashMap<ClassId, Arc<[MemberId]>>>,
}

impl Input {
    pub fn of(class: ClassId) -> Self {
        Self { class, arguments: Vec::new(), name: "".into(), meaning: None }
    }
}

impl Member {
    pub fn has_receiver(&self) -> bool {
        self.inputs.len() > self.info.parameters.len()
    }

    /// Whether it reads a static field.
    pub fn is_constant(&self) -> bool {
        self.kind == Kind::Read && !self.has_receiver()
    }

    pub fn parameters(&self) -> &[Input] {
        &self.inputs[usize::from(self.has_receiver())..]
    }
}

impl Catalog {
    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes[id.0]
    }

    pub fn member(&self, id: MemberId) -> &Member {
        &self.members[id.0]
    }

    pub fn class_named(&self, name: &str) -> Option<ClassId> {
        self.class_ids.get(name).copied()
    }

    /// The index names a nested class with a dot, where its binary name has a dollar sign.
    pub fn class_of_type(&self, ty: &Type) -> Option<ClassId> {
        let mut name = ty.class_name()?.to_owned();
        loop {
            if let Some(class) = self.class_named(&name).filter(|class| self.class(*class).info.is_some()) {
                return Some(class);
            }
            let dot = name.rfind('.')?;
            name.replace_range(dot..=dot, "$");
        }
    }

    /// The class itself, unless it is primitive.
    pub fn boxed(&self, id: ClassId) -> ClassId {
        let name = match &self.class(id).primitive {
            Some(Type::Boolean) => "java.lang.Boolean",
            Some(Type::Byte) => "java.lang.Byte",
            Some(Type::Short) => "java.lang.Short",
            Some(Type::Char) => "java.lang.Character",
            Some(Type::Int) => "java.lang.Integer",
            Some(Type::Long) => "java.lang.Long",
            Some(Type::Float) => "java.lang.Float",
            Some(Type::Double) => "java.lang.Double",
            _ => return id,
        };
        self.class_named(name).unwrap_or(id)
    }

    pub fn class_ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.classes.len()).map(ClassId)
    }

    pub fn member_ids(&self) -> impl Iterator<Item = MemberId> + use<> {
        (0..self.members.len()).map(MemberId)
    }

    /// By a key such as `a.B#parse(int)`, where `a.B` may have inherited it.
    pub fn member_named(&self, key: &str) -> Option<MemberId> {
        self.member_ids.get(key).copied().or_else(|| {
            let (owner, own_key) = key.split_once('#').filter(|(_, own_key)| !own_key.starts_with('<'))?;
            self.lineage(self.class_named(owner)?).find_map(|class| self.declared_in(class, own_key))
        })
    }

    pub fn special_named(&self, class: ClassId, own_key: &str) -> Option<MemberId> {
        self.special_ids.get(&(class, own_key.to_owned())).copied()
    }

    fn declared_in(&self, class: ClassId, own_key: &str) -> Option<MemberId> {
        self.member_ids.get(&format!("{}#{own_key}", self.class(class).name)).copied()
    }

    pub fn key(&self, id: MemberId) -> String {
        format!("{}#{}", self.class(self.member(id).owner).name, self.member(id).info.key)
    }

    /// The class, then all its supertypes.
    pub fn lineage(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::once(class).chain(self.class(class).supertypes.iter().copied())
    }

    /// Whether a value of `class` can be passed for `wanted`, boxed if need be.
    pub fn is_a(&self, class: ClassId, wanted: ClassId) -> bool {
        let (own, other) = (self.class(class), self.class(wanted));
        match (own.element, other.element) {
            _ if class == wanted => true,
            (Some(a), Some(b)) => !self.class(a).is_primitive && !self.class(b).is_primitive && self.is_a(a, b),
            _ if own.primitive.is_some() && own.primitive == other.primitive => true,
            _ => (wanted == OBJECT && class != VOID) || own.supertypes.contains(&wanted),
        }
    }

    pub fn is_builder(&self, class: ClassId) -> bool {
        self.class(class).name.ends_with("Builder")
    }

    pub fn is_exception(&self, class: ClassId) -> bool {
        self.class_named("java.lang.Throwable").is_some_and(|throwable| self.is_a(class, throwable))
    }

    /// The static type of a literal; `None` for `null`.
    pub fn class_of(&self, literal: &Literal) -> Option<ClassId> {
        match literal {
            Literal::Null => None,
            Literal::Primitive(ty, _) => self.class_named(&ty.short_name()),
            Literal::Text(_) => Some(STRING),
            Literal::Chars(_) => Some(CHARS),
            Literal::Bytes(_) => Some(BYTES),
            Literal::Class(_) => Some(CLASS),
        }
    }

    /// The constructor without parameters of one of the project's classes, if a test can call it.
    pub fn plain_constructor(&self, class: ClassId) -> Option<MemberId> {
        if self.class(class).origin != Origin::Main {
            return None;
        }
        let is_plain = |id: &MemberId| {
            let member = self.member(*id);
            member.kind == Kind::Constructor && member.inputs.is_empty() && member.scope != Scope::Nowhere
        };
        self.class(class).members.iter().copied().find(is_plain)
    }

    /// The members whose result is a `wanted`.
    pub fn makers(&self, wanted: ClassId) -> Arc<[MemberId]> {
        let find = || self.offered.iter().copied().filter(|id| self.is_a(self.member(*id).result, wanted)).collect();
        Arc::clone(self.makers.borrow_mut().entry(wanted).or_insert_with(find))
    }

    /// What a test can call on an object of `class`, even if it cannot name that class.
    pub fn calls_on(&self, class: ClassId) -> Arc<[MemberId]> {
        let find = || {
            let own = self.lineage(class).filter(|owner| self.class(*owner).origin != Origin::Jdk);
            let own = own.flat_map(|owner| &self.class(owner).members);
            let own = own.filter(|id| self.member(**id).has_receiver() && self.member(**id).kind != Kind::Constructor);
            // A subclass in another package does not inherit what is private to the package.
            let is_inherited = |id: &&MemberId| {
                let member = self.member(**id);
                member.info.access > Access::Package
                    || package_of(&self.class(member.owner).name) == package_of(&self.class(class).name)
            };
            let own =
                own.filter(is_inherited).filter(|id| !self.is_risky(**id) && self.member(**id).name != "finalize");
            let of_jdk = self.uses.iter().copied().filter(|id| self.is_a(class, self.member(*id).owner));
            let mut calls: Vec<MemberId> = own.filter_map(|id| self.callable(*id, class)).chain(of_jdk).collect();
            calls.sort();
            calls.dedup();
            calls.into()
        };
        Arc::clone(self.calls.borrow_mut().entry(class).or_insert_with(find))
    }

    /// The method that a lambda of this interface stands for.
    pub fn method_of_lambda(&self, class: ClassId) -> Option<MemberId> {
        let is_interface = self.class(class).info.as_ref().is_some_and(|info| info.is_interface);
        let mut methods = if is_interface { self.calls_on(class).to_vec() } else { Vec::new() };
        methods.retain(|id| self.member(*id).info.is_abstract && self.member(*id).name != "equals");
        if let [only] = methods[..] { Some(only) } else { None }
    }

    /// The most widely visible declaration by which a call on a `class` gets to `id`.
    pub fn callable(&self, id: MemberId, class: ClassId) -> Option<MemberId> {
        let member = self.member(id);
        let is_overridable = member.has_receiver() && member.kind == Kind::Method;
        if member.scope == Scope::Anywhere || !is_overridable {
            return if member.scope != Scope::Nowhere { Some(id) } else { None };
        }
        let is_overridden = |other: &MemberId| self.overrides(member, self.member(*other));
        let declarations = self.lineage(class).flat_map(|owner| &self.class(owner).members).copied();
        (declarations.filter(is_overridden).filter(|other| self.member(*other).scope != Scope::Nowhere))
            .min_by_key(|other| self.member(*other).scope != Scope::Anywhere)
    }

    /// Whether `own` has the signature of `other`. With generics, an override's parameters may be narrower.
    pub fn overrides(&self, own: &Member, other: &Member) -> bool {
        let mut parameters = own.parameters().iter().zip(other.parameters()).zip(&other.info.parameters);
        (&own.name, own.kind, own.has_receiver()) == (&other.name, other.kind, other.has_receiver())
            && own.inputs.len() == other.inputs.len()
            && parameters.all(|((ours, theirs), used)| {
                ours.class == theirs.class || (used.is_variable && self.is_a(ours.class, theirs.class))
            })
    }

    /// A library has no fence, so it gets no files.
    pub fn is_risky(&self, id: MemberId) -> bool {
        let member = self.member(id);
        let is_file =
            |class: ClassId| ["java.io.File", "java.nio.file.Path", "java.net.URL"].contains(&&*self.class(class).name);
        self.class(member.owner).origin == Origin::Library
            && member.stub.is_none()
            && member.inputs.iter().map(|input| input.class).chain([member.result]).any(is_file)
    }
}
