//! The properties that a call reads from the objects that it is given.

use throwline_analysis::words::decapitalized;
use throwline_core::body::{Expression, Form, Node};
use throwline_core::index::{Index, MethodId};
use throwline_core::java::Type;

const MAX_METHODS: usize = 12;

pub struct PropertyRead {
    /// The class whose getter is called.
    pub owner: Type,
    pub name: String,
}

/// Those of `methods` in the order of their source, then those of the methods in their files that they call. What a
/// message reads counts too, or it would say "null".
pub fn properties_read(mut methods: Vec<MethodId>, index: &Index) -> Vec<PropertyRead> {
    let mut reads = Vec::new();
    let mut next = 0;
    while let Some(method) = methods.get(next).copied().filter(|_| next < MAX_METHODS) {
        next += 1;
        for call in &index.method(method).calls {
            if index.owner(call.callee).file == index.owner(method).file && !methods.contains(&call.callee) {
                methods.push(call.callee);
            }
        }
        let Some(body) = &index.method(method).body else { continue };
        Node::Statement(&body.code).walk(&mut |node| {
            if let Node::Expression(Expression { form: Form::Call(call), .. }) = node
                && let (Some(_), [], Some(property)) =
                    (&call.receiver, &call.arguments[..], call.name.strip_prefix("get"))
            {
                reads.push(PropertyRead { owner: call.owner.clone(), name: decapitalized(property) });
            }
            true
        });
    }
    reads
}
