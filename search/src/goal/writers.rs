//! Which members set which fields. Fields go by name alone, so a builder's stand for those of what it builds.

use crate::catalog::{Catalog, Kind, MemberId, Origin, Scope};
use crate::mocks::Role;
use std::collections::{BTreeSet, HashMap};
use throwline_analysis::words::decapitalized;
use throwline_core::body::{Dispatch, Expression, Form, Node, Statement};
use throwline_core::index::{Index, MethodId};

const MAX_CALL_DEPTH: usize = 3;

#[derive(Debug, Clone, Copy)]
pub struct Writer {
    pub member: MemberId,
    /// The input whose value the field gets.
    pub from: Option<usize>,
}

pub struct Writers(HashMap<String, Vec<Writer>>);

/// A field's name, and the parameter that it gets.
type Writes = BTreeSet<(String, Option<usize>)>;

impl Writers {
    pub fn new(index: &Index, catalog: &Catalog) -> Self {
        let mut writes: Vec<Writes> = vec![Writes::new(); index.methods.len()];
        for _ in 0..MAX_CALL_DEPTH {
            writes = index.method_ids().map(|id| writes_of(index, id, &writes)).collect();
        }
        let mut writers: HashMap<String, Vec<Writer>> = HashMap::new();
        for id in catalog.member_ids() {
            let member = catalog.member(id);
            let Some(callable) = catalog.callable(id, member.owner).filter(|_| member.role == Role::Plain) else {
                continue;
            };
            if member.kind == Kind::Write && member.scope == Scope::Anywhere {
                writers.entry(member.name.clone()).or_default().push(Writer { member: id, from: Some(1) });
            }
            // Lombok's setters and builders have no source, but their names tell.
            if member.source.is_none()
                && member.kind == Kind::Method
                && catalog.class(member.owner).origin == Origin::Main
                && member.has_receiver()
                && member.inputs.len() == 2
            {
                let property = decapitalized(member.name.strip_prefix("set").unwrap_or(&member.name));
                writers.entry(property).or_default().push(Writer { member: callable, from: Some(1) });
            }
            for (field, from) in member.source.iter().flat_map(|method| &writes[method.0]) {
                let from = from.map(|parameter| parameter + usize::from(member.has_receiver()));
                writers.entry(field.clone()).or_default().push(Writer { member: callable, from });
            }
        }
        Self(writers)
    }

    pub fn of(&self, field: &str) -> &[Writer] {
        self.0.get(field).map_or(&[], Vec::as_slice)
    }
}

/// Shows `visit` each expression of a method, apart from those in `throw` statements.
pub fn each_expression<'a>(index: &'a Index, id: MethodId, visit: &mut impl FnMut(&'a Expression)) {
    if let Some(body) = &index.method(id).body {
        Node::Statement(&body.code).walk(&mut |node| match node {
            Node::Statement(statement) => !matches!(statement, Statement::Throw(_)),
            Node::Expression(expression) => {
                visit(expression);
                true
            }
        });
    }
}

fn writes_of(index: &Index, id: MethodId, of_callees: &[Writes]) -> Writes {
    let parameter = |mut value: &Expression| loop {
        value = match &value.form {
            Form::Local(local) => return Some(local.0).filter(|local| *local < index.method(id).parameters.len()),
            Form::Cast(inner) | Form::NonNull(inner) => inner,
            // Such as a check that returns its argument, or a defensive copy.
            Form::Call(call) => {
                call.arguments.first().or(call.receiver.as_ref()).filter(|inner| inner.ty == value.ty)?
            }
            _ => return None,
        }
    };
    let mut writes = Writes::new();
    each_expression(index, id, &mut |expression| match &expression.form {
        Form::Assign(assign) => {
            let target = if let Form::Element(array, _) = &assign.target.form { array } else { &assign.target };
            if let Form::Field { field, .. } = &target.form {
                let source = if assign.operator.is_none() { parameter(&assign.value) } else { None };
                writes.insert((field.name.clone(), source));
            }
        }
        Form::Call(call) => match (call.callee, call.receiver.as_ref().map(|receiver| &receiver.form)) {
            (Some(callee), None | Some(Form::This)) => {
                let passed = |from: &Option<usize>| parameter(call.arguments.get((*from)?)?);
                let inherited = of_callees[callee.0].iter().map(|(field, from)| (field.clone(), passed(from)));
                writes.extend(inherited.filter(|(_, from)| from.is_some() || call.dispatch != Dispatch::New));
            }
            (None, Some(Form::Field { field, .. }))
                if ["add", "put", "push", "remove"].iter().any(|verb| call.name.starts_with(verb)) =>
            {
                writes.insert((field.name.clone(), None));
            }
            _ => {}
        },
        _ => {}
    });
    writes
}
