//! Stubs for a `try` block whose only calls are on a real object that it is given: a subclass in which one method fails.

use super::{Behaviour, Stub, constructors};
use crate::catalog::{Catalog, ClassId, Kind, MemberId, Origin, Scope};
use std::collections::BTreeSet;
use throwline_core::body::{Call, Expression, Form, Node, Statement, Try};
use throwline_core::index::{Access, Index, MethodId};
use throwline_core::java::Type;

/// What a failing stub throws is one of these.
const CAUGHT: [&str; 3] = ["java.lang.Exception", "java.lang.RuntimeException", "java.lang.Throwable"];
const MAX_STUBS: usize = 40;

pub(super) fn stubs(index: &Index, catalog: &Catalog) -> Vec<Stub> {
    let mut overridden = BTreeSet::new();
    for method in index.throw_ids().map(|id| index.throw(id).method).collect::<BTreeSet<_>>() {
        for call in calls_on_parameters(method, index) {
            // The class under test is never replaced, and one that can have a mock needs no subclass.
            let class = catalog.class_of_type(&call.owner).filter(|class| {
                *catalog.class(*class).name != index.owner(method).binary_name
                    && catalog.mocks.maker_of(*class).is_none()
            });
            overridden.extend(class.and_then(|class| Some((class, overridable(class, call, catalog)?))));
        }
    }
    let mut stubs = Vec::new();
    for (class, method) in overridden.into_iter().take(MAX_STUBS) {
        let Some(constructor) = constructors(catalog, class).into_iter().flatten().next() else { continue };
        if catalog.member(constructor).scope == Scope::Anywhere {
            let constructor = Some(constructor).filter(|id| !catalog.member(*id).inputs.is_empty());
            let (behaviour, methods) = (Behaviour::FailsInOverride, vec![method]);
            stubs.push(Stub {
                class,
                behaviour,
                methods,
                constructor,
                scope: Scope::Anywhere,
                is_proxy: false,
                failure: None,
            });
        }
    }
    stubs
}

/// Those in the `try` blocks whose handler takes any unchecked exception.
fn calls_on_parameters(id: MethodId, index: &Index) -> Vec<&Call> {
    let method = index.method(id);
    let catches_unchecked = |attempt: &Try| {
        let mut caught = attempt.catches.iter().flat_map(|catch| &catch.types).filter_map(Type::class_name);
        caught.any(|class| CAUGHT.contains(&class))
    };
    let mut calls = Vec::new();
    let Some(body) = &method.body else { return calls };
    Node::Statement(&body.code).walk(&mut |node| {
        if let Node::Statement(Statement::Try(attempt)) = node
            && catches_unchecked(attempt)
        {
            Node::Statement(&attempt.body).walk(&mut |inner| {
                if let Node::Expression(Expression { form: Form::Call(call), .. }) = inner
                    && let Some(Expression { form: Form::Local(local), .. }) = &call.receiver
                    && local.0 < method.parameters.len()
                {
                    calls.push(&**call);
                }
                true
            });
        }
        true
    });
    calls
}

fn overridable(id: ClassId, call: &Call, catalog: &Catalog) -> Option<MemberId> {
    let class = catalog.class(id);
    let info = class.info.as_ref()?;
    if class.origin != Origin::Main || info.is_abstract || info.is_final || info.is_enum || info.is_inner {
        return None;
    }
    let mut members = catalog.lineage(id).flat_map(|owner| &catalog.class(owner).members).copied();
    let called = members.find(|id| {
        let member = catalog.member(*id);
        member.kind == Kind::Method && member.name == call.name && member.parameters().len() == call.arguments.len()
    })?;
    let info = &catalog.member(called).info;
    if info.access == Access::Public && !info.is_final && !info.is_static { Some(called) } else { None }
}
