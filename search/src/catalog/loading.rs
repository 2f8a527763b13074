//! Fills the catalog from the search's JVM.

use super::meanings::meaning_of;
use super::{
    CLASS, Catalog, Class, ClassId, Input, Kind, Member, MemberId, Origin, Scope, VOID, WELL_KNOWN, library, package_of,
};
use crate::executor::Executor;
use crate::goal::with_callees;
use crate::mocks::Role;
use crate::stubs::STUBS_CLASS;
use crate::types::{Bindings, Ty};
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use throwline_core::Result;
use throwline_core::index::{Access, Index, MethodId};
use throwline_core::java::Type;
use throwline_jvm::{ClassInfo, MemberInfo};

/// A factory such as `Key.generate()` gives a random fixture, so a constructor with a few values is better.
const BULK_OF_CHANCE: usize = 60;
/// One that is given a class most often looks for an implementation, and a reader cannot tell which it finds.
const BULK_OF_LOOKUP: usize = 24;

/// What the module's sources say about its classes. All names are binary.
#[derive(Default)]
pub struct Sources {
    pub main: BTreeSet<String>,
    /// Every class of the test sources.
    pub test: BTreeSet<String>,
    /// Those that a new test may use.
    pub fixtures: BTreeSet<String>,
    /// The top-level classes with tests, and whether each can take a new one.
    pub test_classes: HashMap<String, bool>,
    /// For each of those, the names of the methods that its tests call.
    pub called_names: HashMap<String, BTreeSet<String>>,
    /// The fields that Maven or OSGi sets, each as its class and its name.
    pub plugin_fields: BTreeSet<(String, String)>,
    pub has_mockito: bool,
    /// Among them are the simple names of the classes that the tests mock.
    pub mocked_names: BTreeSet<String>,
    /// From scratch, the words that the tests which expect no exception mention.
    pub usable_names: Option<BTreeSet<String>>,
}

impl Sources {
    pub fn may_use(&self, name: &str) -> bool {
        self.usable_names.as_ref().is_none_or(|names| names.contains(name))
    }
}

impl Catalog {
    /// Loads the main classes, the fixtures, the library's recipes, and the classes that their members name.
    pub fn load(executor: &mut dyn Executor, sources: &Sources, index: &Index) -> Result<Self> {
        let mut catalog = Self::default();
        let primitives = ["boolean", "byte", "short", "char", "int", "long", "float", "double"];
        for name in WELL_KNOWN.iter().chain(&primitives).chain(library::CLASSES) {
            catalog.name(name);
        }
        let own: Vec<ClassId> = sources.main.iter().chain(&sources.fixtures).map(|name| catalog.name(name)).collect();
        catalog.load_members(own.iter().copied(), executor, sources)?;
        catalog.link(index);
        let own: Vec<MemberId> = own.iter().flat_map(|class| catalog.class(*class).members.clone()).collect();

        // A test has to make the enums and the libraries' objects that the project takes.
        let is_main = |id: &&MemberId| catalog.class(catalog.member(**id).owner).origin == Origin::Main;
        let mut inputs = BTreeSet::new();
        for input in own.iter().filter(is_main).flat_map(|id| &catalog.member(*id).inputs) {
            inputs.extend([input.class].into_iter().chain(input.arguments.iter().map(|argument| argument.class)));
        }
        let taken: BTreeSet<String> = inputs.iter().map(|class| catalog.class(*class).name.to_string()).collect();
        let is_taken = |key: &&str| key.split_once('#').is_some_and(|(class, _)| taken.contains(class));
        let mut special: Vec<&str> = library::SPECIAL_MAKERS.iter().copied().filter(is_taken).collect();
        special.extend(library::USUAL_INSTANCES.iter().filter(|(class, _)| taken.contains(*class)).map(|(_, key)| key));
        if taken.contains("java.lang.invoke.MethodHandles$Lookup") {
            special.push(library::PUBLIC_LOOKUP);
        }
        let reflecting = library::REFLECTING.iter().filter(|(_, class, _)| taken.contains(*class));
        catalog.load_keys(reflecting.map(|(.., key)| *key), executor, sources)?;
        if inputs.iter().any(|class| catalog.is_future(*class)) {
            catalog.load_futures(executor, sources)?;
        }
        catalog.offer_foreign(inputs, executor, sources)?;
        // A throw in a lambda that a method returns needs a call of that lambda.
        let gives_lambda = |member: &&Member| {
            member.source.is_some_and(|method| index.method(method).source.contains("->"))
                && catalog.class(member.result).info.as_ref().is_some_and(|info| info.is_interface)
                && catalog.class(member.result).origin == Origin::Library
        };
        let lambdas: Vec<ClassId> =
            own.iter().map(|id| catalog.member(*id)).filter(gives_lambda).map(|member| member.result).collect();
        catalog.load_members(lambdas, executor, sources)?;

        let makers = catalog.load_keys(library::MAKERS.iter().copied().chain(special), executor, sources)?;
        catalog.load_keys([library::COPIES].into_iter(), executor, sources)?;
        catalog.uses = catalog.load_keys(library::USES.iter().copied(), executor, sources)?;
        catalog.offer([own, makers].concat());
        catalog.load_mocks(executor, sources, index)?;
        Ok(catalog)
    }

    /// Offers the constants of the enums among `classes`, and the constructors and factories of the libraries' classes.
    pub fn offer_foreign(
        &mut self,
        mut classes: BTreeSet<ClassId>,
        executor: &mut dyn Executor,
        sources: &Sources,
    ) -> Result<()> {
        classes.retain(|id| {
            let class = self.class(*id);
            class.origin == Origin::Library || class.info.as_ref().is_some_and(|info| info.is_enum || info.is_abstract)
        });
        self.load_members(classes.iter().copied(), executor, sources)?;
        let makes_its_class = |id: &MemberId| {
            let (member, owner) = (self.member(*id), self.class(self.member(*id).owner));
            let is_constant = member.kind == Kind::Read && owner.info.as_ref().is_some_and(|info| info.is_enum);
            let is_librarys = owner.origin == Origin::Library && library::is_usable_factory(&owner.name, &member.name);
            member.result == member.owner && !member.has_receiver() && (is_constant || is_librarys)
        };
        let members = classes.iter().flat_map(|class| &self.class(*class).members);
        self.offer(members.copied().filter(makes_its_class).collect());
        for class in classes {
            self.load_builder(class, executor, sources)?;
        }
        Ok(())
    }

    /// Many a library's values come only from `builder()`.
    fn load_builder(&mut self, class: ClassId, executor: &mut dyn Executor, sources: &Sources) -> Result<()> {
        let is_plain = |member: &Member, names: &[&str]| {
            member.kind == Kind::Method && member.parameters().is_empty() && names.contains(&member.name.as_str())
        };
        let is_factory =
            |id: &MemberId| is_plain(self.member(*id), &["builder", "newBuilder"]) && !self.member(*id).has_receiver();
        let factory = self.class(class).members.iter().copied().find(is_factory);
        let Some(factory) = factory.filter(|_| self.class(class).origin == Origin::Library) else { return Ok(()) };
        let builder = self.member(factory).result;
        self.load_members([builder], executor, sources)?;
        if let Some(build) = self.calls_on(builder).iter().find(|id| is_plain(self.member(**id), &["build"])) {
            self.library_builders.insert(class, (factory, *build));
        }
        Ok(())
    }

    /// Makes these members available for making values.
    pub fn offer(&mut self, members: Vec<MemberId>) {
        let is_fit = |id: &MemberId| {
            let member = self.member(*id);
            member.scope != Scope::Nowhere && member.result != VOID && !self.is_risky(*id)
        };
        let fit: Vec<MemberId> = members.into_iter().filter(is_fit).collect();
        self.offered.extend(fit);
        self.offered.sort();
        self.offered.dedup();
        self.makers.borrow_mut().clear();
        self.calls.borrow_mut().clear();
    }

    /// The members with these keys, as far as they exist.
    pub fn load_keys<'k>(
        &mut self,
        keys: impl Iterator<Item = &'k str> + Clone,
        executor: &mut dyn Executor,
        sources: &Sources,
    ) -> Result<Vec<MemberId>> {
        let owners: Vec<ClassId> = keys.clone().filter_map(|key| Some(self.name(key.split_once('#')?.0))).collect();
        self.load_members(owners, executor, sources)?;
        Ok(keys.filter_map(|key| self.member_named(key)).collect())
    }

    /// Makes a factory stand for a stub, and for the `constructor` that the stub calls.
    pub fn mark_stub(&mut self, id: MemberId, position: usize, bulk: usize, constructor: Option<MemberId>) {
        if let Some(constructor) = constructor {
            let Member { inputs, source, .. } = self.member(constructor);
            (self.members[id.0].inputs, self.members[id.0].source) = (inputs.clone(), *source);
        }
        (self.members[id.0].stub, self.members[id.0].bulk) = (Some(position), bulk);
    }

    /// A stub's factory is compiled with erased types, so its answer takes its type arguments from the `method` that gives it.
    pub fn type_answer(&mut self, factory: MemberId, method: MemberId) {
        let mut has_variable = false;
        let ty = self.member(method).result_type.substituted(&mut |_, erasure| {
            has_variable = true;
            Ty::plain(erasure)
        });
        if !has_variable {
            let factory = &mut self.members[factory.0];
            factory.inputs[0].arguments = ty.as_input(&Bindings::new()).arguments;
            factory.input_types[0] = ty;
        }
    }

    /// The id of a class, which is described at the next [`Self::load_pending`].
    pub fn name(&mut self, name: &str) -> ClassId {
        if let Some(id) = self.class_named(name) {
            return id;
        }
        let (id, ty) = (ClassId(self.classes.len()), Type::named(name));
        let name: Arc<str> = name.into();
        self.class_ids.insert(Arc::clone(&name), id);
        self.classes.push(Class {
            name,
            origin: Origin::Jdk,
            scope: Scope::Nowhere,
            primitive: Some(ty.unboxed()).filter(|unboxed| !unboxed.is_reference() && *unboxed != Type::Void),
            is_primitive: !ty.is_reference(),
            element: None,
            supertypes: Vec::new(),
            generic_supertypes: Vec::new(),
            bounds: Vec::new(),
            members: Vec::new(),
            info: None,
        });
        self.waiting.push(id);
        id
    }

    /// Describes every class that has only been named.
    pub fn load_pending(&mut self, executor: &mut dyn Executor, sources: &Sources) -> Result<()> {
        let mut arrays = Vec::new();
        while !self.waiting.is_empty() {
            let ids = std::mem::take(&mut self.waiting);
            for (id, info) in ids.iter().zip(self.describe(&ids, false, executor)?) {
                if let Some(info) = info {
                    self.fill(*id, info, sources);
                }
            }
            arrays.extend(ids.into_iter().filter(|id| self.class(*id).element.is_some()));
        }
        for array in arrays {
            let innermost = std::iter::successors(Some(array), |id| self.class(*id).element).last();
            self.classes[array.0].scope = self.class(innermost.unwrap_or(array)).scope.clone();
        }
        Ok(())
    }

    fn describe(
        &self,
        ids: &[ClassId],
        with_members: bool,
        executor: &mut dyn Executor,
    ) -> Result<Vec<Option<ClassInfo>>> {
        let names: Vec<&str> = ids.iter().map(|id| &*self.class(*id).name).collect();
        if names.is_empty() { Ok(Vec::new()) } else { executor.describe(&names, with_members) }
    }

    fn fill(&mut self, id: ClassId, info: ClassInfo, sources: &Sources) {
        let name = Arc::clone(&self.class(id).name);
        let origin = match &*name {
            own if sources.main.contains(own) => Origin::Main,
            own if sources.test.contains(own) => Origin::Fixture,
            own if ["java.", "javax.", "jdk.", "sun.", "com.sun.", "[", "throwline."]
                .iter()
                .any(|start| own.starts_with(start)) =>
            {
                Origin::Jdk
            }
            own if self.class(id).is_primitive || own.ends_with(STUBS_CLASS) => Origin::Jdk,
            _ => Origin::Library,
        };
        let scope = match (sources.test_classes.get(&info.top), origin) {
            _ if info.canonical.is_none() || (origin == Origin::Fixture && !sources.fixtures.contains(&*name)) => {
                Scope::Nowhere
            }
            // Another JDK may lack it.
            (_, Origin::Jdk) if ["jdk.", "sun.", "com.sun."].iter().any(|start| name.starts_with(start)) => {
                Scope::Nowhere
            }
            (Some(true), _) => Scope::TestClass(info.top.as_str().into()),
            (Some(false), _) => Scope::Nowhere,
            (None, _) => scope_of(info.access, origin, &name),
        };
        let element = element_name(&name).map(|element| self.name(element));
        // A primitive can be passed for whatever its box can.
        let boxed = if self.class(id).is_primitive { self.class(id).primitive.clone() } else { None };
        let numeric = boxed.filter(|ty| !matches!(ty, Type::Boolean | Type::Char)).map(|_| "java.lang.Number");
        let supertypes =
            info.supertypes.iter().map(String::as_str).chain(numeric).map(|parent| self.name(parent)).collect();
        for bound in &info.type_parameters {
            let _ = self.name(bound);
        }
        let generic_supertypes = info.generic_supertypes.iter().map(|supertype| self.type_of(supertype)).collect();
        let bounds = info.bounds.iter().map(|bound| self.type_of(bound)).collect();
        let class = &mut self.classes[id.0];
        (class.generic_supertypes, class.bounds) = (generic_supertypes, bounds);
        (class.origin, class.scope, class.element, class.supertypes, class.info) =
            (origin, scope, element, supertypes, Some(info));
    }

    /// Loads the members of `classes` and of their supertypes.
    fn load_members(
        &mut self,
        classes: impl IntoIterator<Item = ClassId>,
        executor: &mut dyn Executor,
        sources: &Sources,
    ) -> Result<()> {
        self.load_pending(executor, sources)?;
        let all: BTreeSet<ClassId> = classes.into_iter().flat_map(|class| self.lineage(class)).collect();
        let ids: Vec<ClassId> = all.into_iter().filter(|class| self.class(*class).members.is_empty()).collect();
        let described = self.describe(&ids, true, executor)?;
        let members: Vec<(ClassId, MemberInfo)> = (ids.into_iter().zip(described))
            .flat_map(|(id, info)| info.into_iter().flat_map(|info| info.members).map(move |member| (id, member)))
            .collect();
        for (owner, info) in members {
            let is_foreign = matches!(self.class(owner).origin, Origin::Jdk | Origin::Library);
            if is_foreign && info.access < Access::Protected {
                continue;
            }
            if !info.key.contains('(') && !info.is_static && !info.is_final {
                self.add_member(owner, MemberInfo { key: format!("{}=", info.key), ..info.clone() }, executor);
            }
            self.add_member(owner, info, executor);
        }
        self.load_pending(executor, sources)
    }

    fn add_member(&mut self, owner: ClassId, info: MemberInfo, executor: &mut dyn Executor) {
        let id = self.new_member(owner, info, executor);
        self.member_ids.insert(self.key(id), id);
        self.classes[owner.0].members.push(id);
    }

    /// Adds a member that is used only in its `role`.
    pub fn add_special(
        &mut self,
        owner: ClassId,
        info: MemberInfo,
        role: Role,
        executor: &mut dyn Executor,
    ) -> MemberId {
        let key = info.key.clone();
        let id = self.new_member(owner, info, executor);
        self.members[id.0].role = role;
        self.special_ids.insert((owner, key), id);
        id
    }

    pub fn set_scope(&mut self, id: MemberId, scope: Scope) {
        self.members[id.0].scope = scope;
    }

    /// Joins members with their declarations, which know the names of the parameters.
    fn link(&mut self, index: &Index) {
        let signature = |id: MethodId| {
            let types: Vec<&str> = index.method(id).parameters.iter().map(|given| given.type_name.as_str()).collect();
            format!("{}#{}({})", index.owner(id).binary_name, index.method(id).name, types.join(","))
        };
        // An instance initialiser has the signature of a constructor, and is no member.
        let declared = index.method_ids().filter(|id| !index.method(*id).signature.contains("<initializer>"));
        let by_signature: HashMap<String, MethodId> = declared.map(|id| (signature(id), id)).collect();
        for id in self.member_ids() {
            let member = self.member(id);
            let canonical = |input: &Input| self.class(input.class).info.as_ref()?.canonical.as_deref();
            let types: Vec<&str> = member.parameters().iter().filter_map(canonical).collect();
            let key = format!("{}#{}({})", self.class(member.owner).name, member.name, types.join(","));
            let Some(method) = by_signature.get(&key) else {
                continue;
            };
            if !matches!(member.kind, Kind::Method | Kind::Constructor) {
                continue;
            }
            let member = &mut self.members[id.0];
            member.source = Some(*method);
            if member.kind == Kind::Method && !member.has_receiver() && draws_or_tells_time(*method, index) {
                member.bulk += BULK_OF_CHANCE;
            }
            if !member.has_receiver()
                && member.kind == Kind::Method
                && member.inputs.iter().any(|input| input.class == CLASS)
            {
                member.bulk += BULK_OF_LOOKUP;
            }
            for (input, declared) in member.inputs.iter_mut().rev().zip(index.method(*method).parameters.iter().rev()) {
                input.name = declared.name.as_str().into();
                input.meaning = meaning_of(*method, &declared.name, index);
            }
        }
    }
}

fn draws_or_tells_time(method: MethodId, index: &Index) -> bool {
    let mut sources = with_callees(vec![method], index).into_iter().map(|id| &index.method(id).source);
    sources.any(|source| ["Random(", "random.next", ".now("].iter().any(|sign| source.contains(sign)))
}

pub(super) fn scope_of(access: Access, origin: Origin, class: &str) -> Scope {
    match (access, origin) {
        (Access::Public, _) => Scope::Anywhere,
        (Access::Private, _) | (_, Origin::Jdk | Origin::Library) => Scope::Nowhere,
        _ => Scope::Package(package_of(class).into()),
    }
}

fn element_name(array: &str) -> Option<&str> {
    let element = array.strip_prefix('[')?;
    Some(match element {
        "Z" => "boolean",
        "B" => "byte",
        "S" => "short",
        "C" => "char",
        "I" => "int",
        "J" => "long",
        "F" => "float",
        "D" => "double",
        _ => element.strip_prefix('L').map_or(element, |class| class.trim_end_matches(';')),
    })
}
