//! Calls that only check something, such as `Objects.requireNonNull(x)`. Each becomes a throw site of
//! its own, which fires when the call throws. So does each check that Lombok writes for a `@NonNull`.

use std::collections::BTreeMap;
use throwline_core::body::{Call, Dispatch, Expression, Form, Node, Statement, Throw};
use throwline_core::index::{Access, Index, MethodId, MethodKind, Operand, TargetKind, ThrowId, ThrowSite};
use throwline_core::java::Value;

/// How deeply a project's checks may call each other.
const MAX_DELEGATIONS: usize = 3;
const LIBRARIES: [&str; 6] = [
    "java.util.Objects",
    "com.google.common.base.Preconditions",
    "org.apache.commons.lang3.Validate",
    "org.apache.commons.lang.Validate",
    "org.springframework.util.Assert",
    "org.apache.http.util.Args",
];

/// What makes a library's check throw.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    FirstIsNull,
    FirstIsFalse,
    Other,
}

/// The failure and the exception's simple name, if `call` is a library's check.
pub fn library_check(call: &Call) -> Option<(Failure, &'static str)> {
    let owner = call.owner.class_name().filter(|owner| LIBRARIES.contains(owner) && call.callee.is_none())?;
    let prefers_null_pointer = owner.contains("lang3") || owner.starts_with("java.") || owner.contains("google");
    let on_null = if prefers_null_pointer { "NullPointerException" } else { "IllegalArgumentException" };
    Some(match call.name.as_str() {
        "requireNonNull" | "checkNotNull" | "notNull" => (Failure::FirstIsNull, on_null),
        "checkArgument" | "isTrue" | "check" => (Failure::FirstIsFalse, "IllegalArgumentException"),
        "checkState" | "validState" | "state" => (Failure::FirstIsFalse, "IllegalStateException"),
        name if name.contains("Index") => (Failure::Other, "IndexOutOfBoundsException"),
        _ if owner == "java.util.Objects" => return None,
        _ => (Failure::Other, "IllegalArgumentException"),
    })
}

/// Finds the preconditions. They become targets if they `are_wanted`.
pub fn add_preconditions(index: &mut Index, are_wanted: bool) {
    let mut sites = calls_of_checks(index);
    for method in index.method_ids() {
        sites.extend(null_checks(index, method));
    }
    sites.sort_by_key(|site| (index.owner(site.method).file.clone(), site.line));
    if are_wanted {
        index.throws.extend(sites);
    } else {
        index.checks_left_out = sites;
    }
}

/// The message of a throw that Lombok wrote for a `@NonNull`.
pub fn null_check_message(throw: &Throw) -> Option<&str> {
    let Form::Call(creation) = &throw.value.form else { return None };
    let Form::Literal(Value::Text(message)) = &creation.arguments.first()?.form else { return None };
    let is_lomboks = throw.site.is_none() && message.contains(" is marked ") && message.ends_with(" but is null");
    if is_lomboks { Some(message) } else { None }
}

fn null_checks(index: &Index, id: MethodId) -> Vec<ThrowSite> {
    let method = index.method(id);
    let mut sites = Vec::new();
    let Some(body) = &method.body else { return sites };
    Node::Statement(&body.code).walk(&mut |node| {
        if let Node::Statement(Statement::Throw(throw)) = node
            && let Some(message) = null_check_message(throw)
            && let Some(exception) = throw.value.ty.class_name()
        {
            let parameter = message.split(' ').next();
            let declares = |line: &str| {
                line.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                    .any(|word| Some(word) == parameter)
            };
            let below = method.source.lines().position(|line| line.contains("NonNull") && declares(line));
            let line = method.start_line + below.unwrap_or(0) as u32;
            sites.push(ThrowSite {
                method: id,
                line,
                start_line: line,
                end_line: line,
                exception: exception.to_owned(),
                catchable_as: vec![exception.to_owned()],
                operand: Operand::Other,
                in_lambda: false,
                kind: TargetKind::NullCheck { message: message.to_owned() },
            });
        }
        true
    });
    // The walk goes from the last statement to the first.
    sites.reverse();
    sites
}

/// Those from a method that is no check itself.
fn calls_of_checks(index: &Index) -> Vec<ThrowSite> {
    let mut helpers: BTreeMap<MethodId, String> = BTreeMap::new();
    for _ in 0..MAX_DELEGATIONS {
        helpers = index.method_ids().filter_map(|id| Some((id, thrown_by_check(index, id, &helpers)?))).collect();
    }
    let mut sites = Vec::new();
    for method in index.method_ids().filter(|id| !helpers.contains_key(id)) {
        for call in calls_in(index, method) {
            let Some(exception) = exception_of(call, &helpers) else { continue };
            let inner = if call.dispatch == Dispatch::Fixed {
                call.callee.and_then(|helper| only_throw(index, helper))
            } else {
                None
            };
            sites.push(ThrowSite {
                method,
                line: call.line,
                start_line: call.line,
                end_line: call.line,
                catchable_as: inner
                    .map_or_else(|| vec![exception.clone()], |inner| index.throw(inner).catchable_as.clone()),
                exception,
                operand: Operand::Other,
                in_lambda: false,
                kind: TargetKind::Precondition { check: call.name.clone(), fails_at: inner },
            });
        }
    }
    sites
}

/// Within one statement, in the order in which they run.
fn calls_in(index: &Index, method: MethodId) -> Vec<&Call> {
    let mut calls = Vec::new();
    if let Some(body) = &index.method(method).body {
        Node::Statement(&body.code).walk(&mut |node| {
            if let Node::Expression(Expression { form: Form::Call(call), .. }) = node {
                calls.push(&**call);
            }
            true
        });
    }
    calls.reverse();
    calls
}

fn exception_of(call: &Call, helpers: &BTreeMap<MethodId, String>) -> Option<String> {
    let of_library = library_check(call).map(|(_, exception)| format!("java.lang.{exception}"));
    of_library.or_else(|| helpers.get(&call.callee?).cloned())
}

/// The one way in which a helper fails, if it has no other.
fn only_throw(index: &Index, helper: MethodId) -> Option<ThrowId> {
    let [only] = index.throw_ids().filter(|id| index.throw(*id).method == helper).collect::<Vec<_>>()[..] else {
        return None;
    };
    if calls_in(index, helper)
        .iter()
        .all(|call| call.callee.is_none() && library_check(call).is_none() || call.line >= index.throw(only).line)
    {
        Some(only)
    } else {
        None
    }
}

/// The exception of a method that does nothing but throw on a condition, and at most hands back an argument.
fn thrown_by_check(index: &Index, id: MethodId, helpers: &BTreeMap<MethodId, String>) -> Option<String> {
    let method = index.method(id);
    if method.kind != MethodKind::Method || !method.overrides.is_empty() {
        return None;
    }
    let body = method.body.as_ref()?;
    let (mut exception, mut is_conditional, mut does_more) = (None, false, false);
    let mut note_call = |value: &Expression, exception: &mut Option<String>| match &value.form {
        Form::Call(call) => {
            exception_of(call, helpers).map(|thrown| (*exception, is_conditional) = (Some(thrown), true)).is_some()
        }
        _ => false,
    };
    let mut has_branch = false;
    Node::Statement(&body.code).walk(&mut |node| {
        let Node::Statement(statement) = node else { return false };
        match statement {
            Statement::Throw(throw) => {
                exception = throw.site.map(|site| index.throw(site).exception.clone()).or(exception.take())
            }
            Statement::Evaluate(value) => {
                let sets_local =
                    matches!(&value.form, Form::Assign(assign) if matches!(assign.target.form, Form::Local(_)));
                does_more |= !sets_local && !note_call(value, &mut exception);
            }
            Statement::Return(Some(value)) => {
                let is_argument = matches!(value.form, Form::Local(local) if local.0 < method.parameters.len());
                does_more |= !is_argument && !note_call(value, &mut exception);
            }
            Statement::If { .. } => has_branch = true,
            Statement::Try(_) | Statement::Switch(_) => does_more = true,
            _ => {}
        }
        true
    });
    // An instance's public method is part of its behaviour, even if it only checks.
    let is_helper = method.is_static || method.access < Access::Protected;
    if is_helper && !does_more && (has_branch || is_conditional) { exception } else { None }
}
