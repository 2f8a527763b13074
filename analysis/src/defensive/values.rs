//! What is certain about a value, whatever a test passes in.

use super::locals::{assignments, is_local, mentions, only_value};
use throwline_core::body::{Body, Call, Dispatch, Expression, Form, LocalId, Node};
use throwline_core::index::{Index, MethodId, MethodKind};
use throwline_core::java::{Field, Type, Value};

/// No subclass can stand in for these, so it does not matter where they come from.
const FINAL_BUFFERS: [&str; 2] = ["java.lang.StringBuilder", "java.lang.StringBuffer"];
/// These work even after `close`.
const BUFFERS: [&str; 4] = [
    "java.io.StringWriter",
    "java.io.CharArrayWriter",
    "java.io.ByteArrayOutputStream",
    "java.io.ByteArrayInputStream",
];
const READERS: [&str; 2] = ["java.io.StringReader", "java.io.CharArrayReader"];
/// While open, these fail only if the stream within them does. That is not so for those that check what they read.
const WRAPPERS: [&str; 8] = [
    "java.io.BufferedOutputStream",
    "java.io.BufferedReader",
    "java.io.BufferedWriter",
    "java.io.DataOutputStream",
    "java.io.InputStreamReader",
    "java.io.OutputStreamWriter",
    "java.util.zip.DeflaterOutputStream",
    "java.util.zip.GZIPOutputStream",
];
/// The methods that only move data. `writeUTF` is none, since it refuses a long text.
const TRANSFERS: &str = "available flush newLine read readAllBytes readLine ready skip write writeBoolean writeByte \
    writeBytes writeChar writeChars writeDouble writeFloat writeInt writeLong writeShort";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Known {
    Nothing,
    /// A constant text, or the `Charset` of that name.
    Name(String),
    /// A stream, reader or writer whose data is in an object of this class.
    InMemory {
        class: String,
        fails_once_closed: bool,
    },
}

/// A method's code, with what is known of its arguments.
pub(super) struct Scope<'a> {
    pub index: &'a Index,
    pub method: MethodId,
    pub body: &'a Body,
    /// Empty if a test may choose them.
    pub arguments: Vec<Known>,
}

pub(super) fn is_plain_transfer(call: &Call) -> bool {
    let is_of_jdk = call.owner.class_name().is_some_and(|owner| owner.starts_with("java."));
    is_of_jdk && TRANSFERS.split_whitespace().any(|name| name == call.name)
}

impl Scope<'_> {
    pub fn known(&self, expression: &Expression) -> Known {
        if let Some(class) = expression.ty.class_name().filter(|class| FINAL_BUFFERS.contains(class)) {
            return Known::InMemory { class: class.to_owned(), fails_once_closed: false };
        }
        match &expression.form {
            Form::Literal(Value::Text(text)) | Form::Constant { value: Value::Text(text), .. } => {
                Known::Name(text.clone())
            }
            Form::Cast(value) | Form::After(_, value) => self.known(value),
            Form::Local(local) => self.local(*local),
            Form::Field { object: None, field } if field.is_final => self.static_constant(field),
            Form::Call(call) if call.dispatch == Dispatch::New => self.made_by(call),
            Form::Call(call) => self.result_of(call),
            _ => Known::Nothing,
        }
    }

    /// What a `new` makes.
    pub fn made_by(&self, call: &Call) -> Known {
        let (Dispatch::New, Some(class)) = (call.dispatch, call.owner.class_name()) else { return Known::Nothing };
        if BUFFERS.contains(&class) || READERS.contains(&class) {
            return Known::InMemory { class: class.to_owned(), fails_once_closed: READERS.contains(&class) };
        }
        // An encoder, or the name of a charset, may be refused.
        let is_harmless = |option: &Type| !option.is_reference() || is_charset(option);
        if WRAPPERS.contains(&class)
            && let Some(inner) = call.arguments.first()
            && call.parameters[1..].iter().all(is_harmless)
            && let Known::InMemory { class, .. } = self.known(inner)
        {
            return Known::InMemory { class, fails_once_closed: true };
        }
        Known::Nothing
    }

    fn result_of(&self, call: &Call) -> Known {
        let subject = match (call.name.as_str(), &call.receiver) {
            ("append", Some(receiver)) if call.callee.is_none() => Some(receiver),
            ("name" | "toString" | "displayName", Some(receiver)) if is_charset(&receiver.ty) => Some(receiver),
            ("forName", None) if is_charset(&call.owner) => call.arguments.first(),
            _ => None,
        };
        subject.map_or(Known::Nothing, |subject| self.known(subject))
    }

    fn local(&self, local: LocalId) -> Known {
        let known = match (only_value(self.body, local), self.arguments.get(local.0)) {
            (Some(value), _) => self.known(value),
            (None, Some(argument)) if assignments(self.body, local) == 0 => argument.clone(),
            _ => Known::Nothing,
        };
        match known {
            Known::InMemory { fails_once_closed: true, .. } if !self.stays_open(local) => Known::Nothing,
            _ => known,
        }
    }

    /// Whether the method does nothing with a stream but move data, so that nobody can have closed it.
    fn stays_open(&self, local: LocalId) -> bool {
        let mut transfers = 0;
        for node in Node::Statement(&self.body.code).all() {
            match node {
                Node::Expression(Expression { form: Form::Call(call), .. })
                    if is_plain_transfer(call) && call.receiver.as_ref().is_some_and(|on| is_local(on, local)) =>
                {
                    transfers += 1;
                }
                // A lambda may run after the `try` statement that closes the stream.
                Node::Expression(Expression { form: Form::Lambda(lambda), .. })
                    if mentions(&lambda.body, local) > 0 =>
                {
                    return false;
                }
                _ => {}
            }
        }
        transfers + assignments(self.body, local) == mentions(&self.body.code, local)
    }

    /// The name that a `static final` field holds.
    fn static_constant(&self, field: &Field) -> Known {
        if field.owner.class_name() == Some("java.nio.charset.StandardCharsets") {
            return Known::Name(field.name.replace('_', "-"));
        }
        // Constants can be defined by each other in a circle, so an initialiser's own are not followed.
        if self.index.method(self.method).kind == MethodKind::StaticInitializer {
            return Known::Nothing;
        }
        let mut values = Vec::new();
        for method in self.index.method_ids() {
            if self.index.method(method).kind == MethodKind::StaticInitializer
                && field.owner.class_name() == Some(&self.index.owner(method).name)
                && let Some(body) = &self.index.method(method).body
            {
                let scope = Scope { index: self.index, method, body, arguments: Vec::new() };
                values.extend(values_assigned(body, field).into_iter().map(|value| scope.known(value)));
            }
        }
        match values.as_slice() {
            [Known::Name(name)] => Known::Name(name.clone()),
            _ => Known::Nothing,
        }
    }
}

fn is_charset(ty: &Type) -> bool {
    ty.class_name() == Some("java.nio.charset.Charset")
}

fn values_assigned<'a>(body: &'a Body, wanted: &Field) -> Vec<&'a Expression> {
    let mut values = Vec::new();
    for node in Node::Statement(&body.code).all() {
        if let Node::Expression(Expression { form: Form::Assign(assign), .. }) = node
            && matches!(&assign.target.form, Form::Field { field, .. } if field == wanted)
        {
            values.push(&assign.value);
        }
    }
    values
}
