//! When a proof may rely on an enum's constants.

use throwline_core::body::{Call, Dispatch, Expression, Form, Node};
use throwline_core::index::{Index, MethodKind, TypeId};
use throwline_core::java::Type;

/// Whether all code finds each constant set, and no value but the constants.
///
/// While an enum is initialised, its later constants are null, and the one under construction equals none. So its
/// initialisation must run no other code. A library's enum may have more constants at run time than javac saw.
pub fn is_always_whole(index: &Index, enum_type: &Type) -> bool {
    let Some(position) = index.types.iter().position(|declared| Type::named(&declared.name) == *enum_type) else {
        return false;
    };
    // An interface with a default method is initialised first.
    let has_interface = !index.types[position].supertypes.is_empty();
    // The body of a constant is a subclass.
    let is_part = |id: TypeId| id == TypeId(position) || index.type_decl(id).supertypes.contains(&TypeId(position));
    let mut is_whole = !has_interface;
    for method in index.methods.iter().filter(|method| method.kind != MethodKind::Method && is_part(method.owner)) {
        let Some(body) = &method.body else { return false };
        Node::Statement(&body.code).walk(&mut |node| {
            if let Node::Expression(expression) = node {
                is_whole &= match &expression.form {
                    Form::Call(call) => is_own_constructor(call, index, &is_part),
                    // Another class's static field may run that class's initialiser.
                    Form::Field { object: None, field } => field.owner == *enum_type,
                    _ => is_plain_value(expression),
                };
            }
            is_whole
        });
    }
    is_whole
}

fn is_own_constructor(call: &Call, index: &Index, is_part: &dyn Fn(TypeId) -> bool) -> bool {
    match call.callee {
        Some(callee) => index.method(callee).kind == MethodKind::Constructor && is_part(index.method(callee).owner),
        None => call.dispatch == Dispatch::Delegate,
    }
}

/// Whether working it out runs no code, its parts aside.
fn is_plain_value(expression: &Expression) -> bool {
    match &expression.form {
        Form::Literal(_) | Form::Constant { .. } | Form::ClassLiteral(_) | Form::Local(_) | Form::This => true,
        Form::Field { .. } | Form::Unary(..) | Form::Cast(_) | Form::ArrayOf(_) => true,
        Form::Assign(assign) => assign.operator.is_none(),
        _ => false,
    }
}
