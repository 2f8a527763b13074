//! Says what a throw that the search missed was waiting for, in the words of the source.

use crate::targets::Target;
use throwline_analysis::enclosing::Enclosing;
use throwline_analysis::traces::{call_name, simple_name, visibility};
use throwline_core::body::{Expression, Form, Node, Statement};
use throwline_core::index::{Index, MethodId, MethodKind};
use throwline_core::java::{Operator, Type, UnaryOperator, Value};
use throwline_core::report::{Miss, ReasonCode};
use throwline_core::term::{Kind, Opaque, Term};
use throwline_host::secrets::redact;
use throwline_workspace::ProbedModule;

/// A longer condition is cut to its last parts. The report has the whole guard.
const MAX_CONDITION_CHARS: usize = 100;
const MAX_CALLERS_SEARCHED: usize = 40;
const CALLERS_NAMED: usize = 2;

/// The search's own reason stays where the guard has nothing to add.
pub(super) fn with_need(miss: Miss, probed: &ProbedModule, target: &Target) -> Miss {
    let index = &probed.index;
    let site = index.throw(target.id);
    let reason = match miss.code {
        ReasonCode::ConditionNotMet => condition(index, target)
            .or_else(|| failure(target))
            .map(|need| format!("calls got into its method, but {need}")),
        ReasonCode::NothingFailed => failure(target).map(|need| match condition(index, target) {
            Some(condition) => format!("calls got into its method, but {need}, and then {condition}"),
            None => format!("calls got into its method, but {need}"),
        }),
        ReasonCode::NullDereference => failure(target).map(|need| format!("{}; {need}", miss.reason)),
        ReasonCode::NotFinished => {
            condition(index, target).or_else(|| failure(target)).map(|need| format!("{}; {need}", miss.reason))
        }
        ReasonCode::Caught => {
            let own = method_name(index, site.method);
            match catcher(probed, site.method, &site.exception).map(|catcher| method_name(index, catcher)) {
                Some(catcher) => {
                    let need =
                        if catcher == own { "that handler to throw".into() } else { format!("another way to {own}") };
                    Some(format!("a call fired it, but {catcher} catches the exception; it needs {need}"))
                }
                None => Some(format!("{}; it needs a way to {own} that lets the exception out", miss.reason)),
            }
        }
        ReasonCode::MethodNotReached if site.in_lambda => {
            Some(format!("it needs the lambda in {} to run", method_name(index, site.method)))
        }
        ReasonCode::MethodNotReached => Some(call(probed, target)),
        ReasonCode::NoEntry => Some(format!("{}: {}", miss.reason, call(probed, target))),
        _ => None,
    };
    match reason {
        Some(reason) => miss.code.because(redact(&reason)),
        None => miss,
    }
}

/// What a test has to bring about, for one who writes it by hand.
pub(super) fn of_any_test(probed: &ProbedModule, target: &Target) -> String {
    redact(&condition(&probed.index, target).or_else(|| failure(target)).unwrap_or_else(|| call(probed, target)))
        .into_owned()
}

/// The nearest of `method` and its callers that has a handler for the exception.
fn catcher(probed: &ProbedModule, method: MethodId, exception: &str) -> Option<MethodId> {
    let index = &probed.index;
    let takes_it = |ty: &Type| {
        let name = ty.class_name().unwrap_or_default();
        name == exception
            || ["java.lang.Exception", "java.lang.RuntimeException", "java.lang.Throwable"].contains(&name)
    };
    // Each method comes with the name of the one that it calls on the way. The throw's own has none.
    let (mut methods, mut next) = (vec![(method, None)], 0);
    while let Some((method, callee)) = methods.get(next).copied().filter(|_| next < MAX_CALLERS_SEARCHED) {
        next += 1;
        let leads_on = |node: &Node| match (node, callee) {
            (Node::Expression(Expression { form: Form::Call(call), .. }), Some(callee)) => call.name == callee,
            (Node::Statement(Statement::Throw(_)), None) => true,
            _ => false,
        };
        for node in index.method(method).body.iter().flat_map(|body| Node::Statement(&body.code).all()) {
            if let Node::Statement(Statement::Try(attempt)) = node
                && attempt.catches.iter().flat_map(|catch| &catch.types).any(takes_it)
                && Node::Statement(&attempt.body).all().iter().any(leads_on)
            {
                return Some(method);
            }
        }
        for frame in probed.graph.callers(method) {
            if methods.iter().all(|(known, _)| *known != frame.method) {
                methods.push((frame.method, Some(index.method(method).name.as_str())));
            }
        }
    }
    None
}

/// The test nearest to the throw, unless that is a `catch`.
fn condition(index: &Index, target: &Target) -> Option<String> {
    let conjuncts = target.own_guard.condition().conjuncts();
    let after_catch = conjuncts.iter().rposition(is_about_thrown).map_or(0, |position| position + 1);
    let (last, earlier) = conjuncts[after_catch..].split_last()?;
    let tests = tests_in_nearest_if(index, target);
    if (tests == 1 || earlier.last().is_none_or(is_null_check))
        && let Some((call, answer)) = wanted_answer(last)
    {
        return Some(format!("`{}` must return {answer}", as_source(call)));
    }
    let mut shown = vec![last.clone()];
    let joined = |parts: &[Term]| match parts {
        [only] => as_source(only),
        _ => as_source(&Term::new(Type::Boolean, Kind::And(parts.to_vec()))),
    };
    for part in earlier.iter().rev().filter(|part| !is_null_check(part)).take(tests - 1) {
        shown.insert(0, part.clone());
        if joined(&shown).len() > MAX_CONDITION_CHARS {
            shown.remove(0);
            break;
        }
    }
    Some(format!("it needs `{}`", joined(&shown)))
}

/// How many tests have to hold together in the `if` around the throw. The guard's parts before those are earlier checks.
fn tests_in_nearest_if(index: &Index, target: &Target) -> usize {
    let Some(enclosing) = Enclosing::of(index, target.id) else { return 1 };
    for statement in &enclosing.statements {
        if let Statement::If { condition, then, .. } = statement {
            return count_tests(condition, enclosing.is_within(then));
        }
    }
    1
}

/// `a && b` is true by two tests, and `a || b` is false by two.
fn count_tests(condition: &Expression, outcome: bool) -> usize {
    match (&condition.form, outcome) {
        (Form::And(a, b), true) | (Form::Or(a, b), false) => count_tests(a, outcome) + count_tests(b, outcome),
        (Form::Unary(UnaryOperator::Not, inner), _) => count_tests(inner, !outcome),
        _ => 1,
    }
}

fn is_null_check(test: &Term) -> bool {
    matches!(test.kind(), Kind::Binary(Operator::NotEqual, _, right) if right.value() == Some(&Value::Null))
}

/// The call and its result, if the test asks only that a collaborator give a certain answer.
fn wanted_answer(test: &Term) -> Option<(&Term, &'static str)> {
    let (asked, is_true) = match test.kind() {
        Kind::Unary(UnaryOperator::Not, inner) => (inner, false),
        _ => (test, true),
    };
    let (call, answer) = match evaluated(asked).kind() {
        Kind::Binary(Operator::Equal, left, right) if right.value() == Some(&Value::Null) => (left, "null"),
        Kind::Call { owner, name, receiver: Some(optional), .. }
            if owner.class_name() == Some("java.util.Optional") =>
        {
            let is_present = match name.as_str() {
                "isPresent" => is_true,
                "isEmpty" => !is_true,
                _ => return None,
            };
            (optional, if is_present { "a value" } else { "an empty Optional" })
        }
        _ => (asked, if is_true { "true" } else { "false" }),
    };
    // What the JDK's methods answer follows from their inputs, so the plain condition says it better.
    let Kind::Call { owner, .. } = evaluated(call).kind() else { return None };
    if owner.class_name()?.starts_with("java.") { None } else { Some((call, answer)) }
}

fn evaluated(term: &Term) -> &Term {
    match term.kind() {
        Kind::Opaque(_, Opaque::Evaluated(inner)) => evaluated(inner),
        _ => term,
    }
}

fn is_about_thrown(test: &Term) -> bool {
    test.contains(&mut |part| matches!(part.kind(), Kind::Opaque(_, Opaque::ThrownBy(_))))
}

/// What has to throw into the `catch` nearest to the throw.
fn failure(target: &Target) -> Option<String> {
    for conjunct in target.own_guard.condition().conjuncts().iter().rev() {
        let alternatives = match conjunct.kind() {
            Kind::Or(parts) => parts.as_slice(),
            _ => std::slice::from_ref(conjunct),
        };
        let (mut suspects, mut exceptions) = (Vec::new(), Vec::new());
        for alternative in alternatives {
            if let Kind::InstanceOf(thrown, exception) = alternative.kind()
                && let Kind::Opaque(_, Opaque::ThrownBy(causes)) = thrown.kind()
            {
                suspects = causes.iter().map(|cause| format!("`{}`", without_arguments(cause))).collect();
                exceptions.push(exception.short_name());
            }
        }
        suspects.dedup();
        if !exceptions.is_empty() {
            let subject = if suspects.is_empty() { "its try block".to_owned() } else { suspects.join(" or ") };
            return Some(format!("{subject} must throw {}", exceptions.join(" or ")));
        }
    }
    None
}

fn without_arguments(operation: &Term) -> String {
    let operation = evaluated(operation);
    match operation.kind() {
        Kind::Call { owner, name, receiver: None, .. } => format!("{}.{name}", owner.short_name()),
        Kind::Call { name, receiver: Some(receiver), .. } => match evaluated(receiver).kind() {
            Kind::This => name.clone(),
            Kind::Cast(_) | Kind::Conditional(..) => format!("({}).{name}", as_source(receiver)),
            _ => format!("{}.{name}", as_source(receiver)),
        },
        Kind::New(_) => format!("new {}", operation.ty().short_name()),
        _ => as_source(operation),
    }
}

/// A guard spells out `this.`, which the source seldom does.
fn as_source(term: &Term) -> String {
    without_this(term, term).to_string()
}

fn without_this(term: &Term, whole: &Term) -> Term {
    let named = |text: String| Term::new(term.ty().clone(), Kind::Opaque(0, Opaque::Named(text)));
    let hides = |name: &str| whole.contains(&mut |part| matches!(part.kind(), Kind::Parameter(other) if other == name));
    let shorter = term.map_parts(|part| without_this(part, whole));
    match term.kind() {
        Kind::Field { object: Some(object), field } if *object.kind() == Kind::This && !hides(&field.name) => {
            named(field.name.clone())
        }
        Kind::Call { receiver: Some(object), .. } if *object.kind() == Kind::This => {
            named(shorter.to_string().trim_start_matches("this.").to_owned())
        }
        _ => shorter,
    }
}

/// The call that no program made, and where it could come from.
fn call(probed: &ProbedModule, target: &Target) -> String {
    let index = &probed.index;
    let method = index.throw(target.id).method;
    let need = format!("it needs a call of {}", method_name(index, method));
    if index.method(method).kind == MethodKind::StaticInitializer {
        return format!("it needs {} to fail", method_name(index, method));
    }
    if visibility(index, method).is_some() {
        return format!("{need}{}", objects_for(index, method));
    }
    let mut callers: Vec<String> = Vec::new();
    for frame in probed.graph.callers(method).iter().filter(|frame| frame.method != method) {
        let name = method_name(index, frame.method);
        if !callers.contains(&name) {
            callers.push(name);
        }
    }
    match callers.as_slice() {
        [] => format!("{need}, which nothing in its module calls"),
        [only] => format!("{need}, which only {only} calls"),
        few if few.len() <= CALLERS_NAMED => format!("{need}, which only {} call", few.join(" and ")),
        many => format!("{need}, which {} and others call", many[..CALLERS_NAMED].join(", ")),
    }
}

/// A clause that names the objects which a direct call takes. It is empty if plain values will do.
fn objects_for(index: &Index, id: MethodId) -> String {
    let method = index.method(id);
    let mut classes = Vec::new();
    if method.kind == MethodKind::Method && !method.is_static {
        classes.push(simple_name(&index.owner(id).name).to_owned());
    }
    for parameter in &method.parameters {
        let ty = Type::named(&parameter.type_name);
        if ty.class_name().is_some_and(|class| !class.starts_with("java.lang.")) && !classes.contains(&ty.short_name())
        {
            classes.push(ty.short_name());
        }
    }
    if classes.is_empty() { String::new() } else { format!(", and for that a working {}", classes.join(" and ")) }
}

fn method_name(index: &Index, id: MethodId) -> String {
    let class = simple_name(&index.owner(id).name);
    match index.method(id).kind {
        MethodKind::Method => format!("`{class}.{}`", call_name(index, id)),
        MethodKind::Constructor | MethodKind::InstanceInitializer => format!("`new {class}`"),
        MethodKind::StaticInitializer => format!("the static initialiser of {class}"),
    }
}
