//! Turns the JVM's description of a member into the catalog's.

use super::loading::scope_of;
use super::{Catalog, ClassId, Input, Kind, Member, MemberId, Scope, VOID};
use crate::executor::Executor;
use crate::mocks::Role;
use crate::types::{Bindings, Ty};
use throwline_analysis::words::decapitalized;
use throwline_jvm::MemberInfo;

impl Catalog {
    pub(super) fn new_member(&mut self, owner: ClassId, mut info: MemberInfo, executor: &mut dyn Executor) -> MemberId {
        let kind = match info.key.as_str() {
            key if key.starts_with("<init>") => Kind::Constructor,
            key if key.contains('(') => Kind::Method,
            key if key.ends_with('=') => Kind::Write,
            _ => Kind::Read,
        };
        let name = info.key.split(['(', '=']).next().unwrap_or_default().to_owned();
        if kind == Kind::Write {
            (info.parameters, info.parameter_names) = (vec![info.result.clone()], vec![name.clone()]);
        }
        let (mut inputs, mut input_types) = (Vec::new(), Vec::new());
        if kind != Kind::Constructor && !info.is_static {
            inputs.push(Input::of(owner));
            input_types.push(self.own_type(owner));
        }
        for (at, used) in info.parameters.iter().enumerate() {
            let ty = self.type_of(&used.generic);
            let name = parameter_name(&name, &self.class(owner).name, &info, at).into();
            inputs.push(Input { class: self.name(&used.class), name, ..ty.as_input(&Bindings::new()) });
            input_types.push(ty);
        }
        let (result, result_type) = match kind {
            Kind::Write => (VOID, Ty::plain(VOID)),
            Kind::Constructor => (owner, self.own_type(owner)),
            Kind::Method | Kind::Read => (self.name(&info.result.class), self.type_of(&info.result.generic)),
        };
        for class in &info.checked {
            self.name(class);
        }

        let class = self.class(owner);
        let is_inner = class.info.as_ref().is_some_and(|info| info.is_inner);
        if kind == Kind::Constructor && is_inner && !info.parameters.is_empty() {
            // The JVM passes the outer object as a parameter, and Java as a receiver.
            info.parameters.remove(0);
        }
        let cannot_be_made = class.info.as_ref().is_none_or(|info| info.is_abstract || info.is_enum);
        let scope = match &class.scope {
            _ if kind == Kind::Constructor && cannot_be_made => Scope::Nowhere,
            // Its outer object would be the test's own.
            Scope::TestClass(_) if kind == Kind::Constructor && is_inner => Scope::Nowhere,
            own @ Scope::TestClass(_) => own.clone(),
            own => own.and(&scope_of(info.access, class.origin, &class.name)),
        };
        executor.add_member(format!("{}#{}", class.name, info.key));
        let (source, stub, role, bulk) = (None, None, Role::Plain, 0);
        self.members.push(Member {
            owner,
            name,
            kind,
            scope,
            inputs,
            input_types,
            result,
            result_type,
            info,
            source,
            stub,
            role,
            bulk,
        });
        MemberId(self.members.len() - 1)
    }

    /// The class with its own variables as its arguments.
    fn own_type(&mut self, class: ClassId) -> Ty {
        let Some(info) = &self.class(class).info else { return Ty::plain(class) };
        let (names, erasures) = (info.type_variables.clone(), info.type_parameters.clone());
        let variables =
            names.into_iter().zip(erasures).map(|(name, erasure)| Ty::Variable(name.into(), self.name(&erasure)));
        Ty::Class(class, variables.collect())
    }
}

/// Lombok's setters and the builders of the tests have no source here, and often no names in their class file.
fn parameter_name(method: &str, class: &str, info: &MemberInfo, at: usize) -> String {
    match (info.parameter_names.get(at), method.strip_prefix("set")) {
        (Some(name), _) if !name.is_empty() => name.clone(),
        (_, Some(property)) if info.parameters.len() == 1 => decapitalized(property),
        _ if info.parameters.len() == 1
            && class.ends_with("Builder")
            && info.result.class == class
            && !class.starts_with("java.")
            && method != "<init>" =>
        {
            decapitalized(method.strip_prefix("with").unwrap_or(method))
        }
        _ => String::new(),
    }
}
