//! A `catch` of checked exceptions, none of which its `try` block can throw.
//!
//! A checked exception comes only from a `throw`, or from a call that declares it. So each of those is looked at.

use super::values::{Known, Scope};
use super::{Defence, jdk};
use crate::enclosing::Enclosing;
use throwline_core::body::{Call, Catch, Dispatch, Expression, Form, Node, Statement, Throw, Try};
use throwline_core::index::{Access, Index, MethodId, MethodKind};
use throwline_core::java::Type;

/// Calls that nest deeper are taken to throw.
const MAX_DEPTH: usize = 8;

pub(super) fn nothing_to_catch(index: &Index, enclosing: &Enclosing) -> Option<Defence> {
    let scope = Scope { index, method: enclosing.method, body: enclosing.body, arguments: Vec::new() };
    for statement in &enclosing.statements {
        if let Statement::Try(attempt) = statement
            && let Some(catch) = attempt.catches.iter().find(|catch| enclosing.is_within(&catch.body))
            && catch.types.iter().all(|caught| is_checked(index, caught))
        {
            let mut inspection = Inspection { index, catch, followed: Vec::new(), depth: 0, reasons: Vec::new() };
            if inspection.is_harmless(&attempt.body, &scope) && !inspection.reasons.is_empty() {
                return Some(Defence {
                    reason: inspection.reasons.join(", and "),
                    is_proof: only_clones(&attempt.body),
                });
            }
        }
    }
    None
}

/// The class and its superclasses, if javac knew them all.
fn lineage<'a>(index: &'a Index, exception: &Type) -> Option<&'a [String]> {
    let classes = index.exceptions.get(exception.class_name()?)?;
    if classes.iter().any(|class| class == "java.lang.Throwable") { Some(classes) } else { None }
}

/// Whether a `catch` of it takes checked exceptions alone, which that of `Exception` does not.
fn is_checked(index: &Index, exception: &Type) -> bool {
    let Some(classes) = lineage(index, exception) else { return false };
    classes[1..].iter().any(|class| class == "java.lang.Exception")
        && !classes.iter().any(|class| class == "java.lang.RuntimeException")
}

/// Whether the block runs no code but `Object.clone`. Any other method could throw a checked exception without declaring it.
fn only_clones(block: &Statement) -> bool {
    Node::Statement(block).all().into_iter().all(|node| match node {
        Node::Statement(statement) => {
            matches!(statement, Statement::Block(_) | Statement::Evaluate(_) | Statement::Return(_))
        }
        Node::Expression(expression) => match &expression.form {
            Form::Call(call) => jdk::is_super_clone(call),
            Form::Assign(assign) => assign.operator.is_none(),
            other => matches!(other, Form::This | Form::Local(_) | Form::Cast(_) | Form::After(..)),
        },
    })
}

/// Looks for anything that could throw into one `catch`.
struct Inspection<'a> {
    index: &'a Index,
    catch: &'a Catch,
    /// The project's methods that have been looked into, each with what was known of its arguments.
    followed: Vec<(MethodId, Vec<Known>)>,
    depth: usize,
    /// Why the calls that declare the exception do not throw it.
    reasons: Vec<String>,
}

impl Inspection<'_> {
    fn is_harmless(&mut self, code: &Statement, scope: &Scope) -> bool {
        let mut is_harmless = true;
        Node::Statement(code).walk(&mut |node| {
            is_harmless = is_harmless
                && match node {
                    Node::Statement(Statement::Throw(throw)) => !self.catches_throw(throw),
                    Node::Statement(Statement::Try(attempt)) => {
                        resources(attempt).iter().all(|resource| closes_quietly(resource, scope))
                    }
                    Node::Expression(Expression { form: Form::Call(call), .. }) => self.is_harmless_call(call, scope),
                    _ => true,
                };
            is_harmless
        });
        is_harmless
    }

    fn catches_throw(&self, throw: &Throw) -> bool {
        if throw.classes.is_empty() {
            // The throws that nobody wrote are unchecked.
            throw.site.is_some() && self.may_catch(&throw.value.ty)
        } else {
            throw.classes.iter().any(|class| self.catch.types.contains(class))
        }
    }

    /// Whether an exception of this static type may be one that is caught.
    fn may_catch(&self, thrown: &Type) -> bool {
        let may_extend = |class: &Type, parent: &Type| match lineage(self.index, class) {
            Some(classes) => classes.iter().any(|name| Some(name.as_str()) == parent.class_name()),
            None => true,
        };
        self.catch.types.iter().any(|caught| may_extend(thrown, caught) || may_extend(caught, thrown))
    }

    fn is_harmless_call(&mut self, call: &Call, scope: &Scope) -> bool {
        if !call.declares.iter().any(|declared| self.may_catch(declared)) {
            return true;
        }
        if let Some(callee) = call.callee {
            return self.is_harmless_callee(callee, call, scope);
        }
        let Some(reason) = jdk::why_it_cannot_fail(call, scope) else { return false };
        if !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
        true
    }

    /// Looks into a method of the project, and into its overrides.
    fn is_harmless_callee(&mut self, callee: MethodId, call: &Call, scope: &Scope) -> bool {
        let index = self.index;
        if self.depth == MAX_DEPTH
            || index.method(callee).kind != MethodKind::Method
            || can_be_replaced(index, callee, call)
        {
            return false;
        }
        let arguments: Vec<Known> = call.arguments.iter().map(|argument| scope.known(argument)).collect();
        let mut methods = vec![callee];
        if call.dispatch == Dispatch::Virtual {
            methods.extend(index.method_ids().filter(|other| index.method(*other).overrides.contains(&callee)));
        }
        for method in methods {
            let visit = (method, arguments.clone());
            if self.followed.contains(&visit) {
                continue;
            }
            self.followed.push(visit);
            let Some(body) = &index.method(method).body else { return false };
            self.depth += 1;
            let is_harmless =
                self.is_harmless(&body.code, &Scope { index, method, body, arguments: arguments.clone() });
            self.depth -= 1;
            if !is_harmless {
                return false;
            }
        }
        true
    }
}

/// Whether a test could have other code run for this call: that of a mock, or of a subclass as any user may write one.
fn can_be_replaced(index: &Index, callee: MethodId, call: &Call) -> bool {
    let method = index.method(callee);
    if method.is_static || method.access == Access::Private {
        return false;
    }
    let is_on_this = call.receiver.as_ref().is_some_and(|receiver| matches!(receiver.form, Form::This));
    let is_open = method.access.min(index.owner(callee).access) >= Access::Protected;
    !is_on_this || (call.dispatch == Dispatch::Virtual && is_open)
}

/// The statements that open the resources of a `try`. The helper exports them first in its block, and the closing as its `finally`.
fn resources(attempt: &Try) -> Vec<&Statement> {
    let Some(Statement::Evaluate(last)) = &attempt.finally else { return Vec::new() };
    if !matches!(&last.form, Form::Unknown { text, .. } if text == "close()") {
        return Vec::new();
    }
    match &attempt.body {
        Statement::Block(parts) if !parts.is_empty() => parts[0].in_sequence(),
        other => vec![other],
    }
}

fn closes_quietly(resource: &Statement, scope: &Scope) -> bool {
    let Statement::Evaluate(opening) = resource else { return false };
    let variable = match &opening.form {
        Form::Assign(assign) => &assign.target,
        _ => opening,
    };
    matches!(scope.known(variable), Known::InMemory { .. })
}
