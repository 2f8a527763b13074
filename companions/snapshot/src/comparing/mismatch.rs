//! Where two values differ, masks aside.

use crate::pattern::{WILDCARD, matches, varies};
use crate::value::{Object, Value};

/// Which part of two values to look at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// What the client can see.
    Visible,
    /// Private fields too, of the classes that have the same ones in both versions.
    Private,
    /// The same, but not a private field that is null in one version: that is usually a cache which is filled later.
    Filled,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mismatch {
    /// From the outermost value, such as `[2].name`.
    pub path: String,
    pub old: String,
    pub new: String,
    /// Only the classes differ.
    pub is_of_type: bool,
}

impl Mismatch {
    pub fn of(old: &dyn ToString, new: &dyn ToString) -> Self {
        Self { path: String::new(), old: old.to_string(), new: new.to_string(), is_of_type: false }
    }

    fn under(self, step: &str) -> Self {
        Self { path: format!("{step}{}", self.path), ..self }
    }
}

pub fn first(old: &Value, new: &Value, view: View) -> Option<Mismatch> {
    match (old, new) {
        _ if old.mask().is_some() || new.mask().is_some() => None,
        (Value::Object(old), Value::Object(new)) => in_objects(old, new, view),
        (Value::Text(a), Value::Text(b)) => {
            if !matches(a, b) {
                Some(Mismatch::of(old, new))
            } else {
                None
            }
        }
        (Value::Text(text), Value::Object(long)) | (Value::Object(long), Value::Text(text)) if may_be(text, long) => {
            None
        }
        _ => {
            if old != new {
                Some(Mismatch::of(old, new))
            } else {
                None
            }
        }
    }
}

/// A string that varies may be short in one run, and long enough to be cut in another.
fn may_be(text: &str, long: &Object) -> bool {
    let start = long.text.as_deref().unwrap_or_default();
    long.class == "java.lang.String" && (varies(text) || varies(start)) && matches(text, &format!("{start}{WILDCARD}"))
}

/// Unlike other contents, a message or a cause that is absent is known to be.
pub fn in_exceptions(old: &Value, new: &Value) -> Option<Mismatch> {
    let lacks_part = old.object().zip(new.object()).is_some_and(|(a, b)| {
        let has_text = |object: &Object| {
            object.text.as_ref().map_or(Some(false), |text| if text != WILDCARD { Some(true) } else { None })
        };
        let has_cause = |object: &Object| {
            object.cause.as_ref().map_or(Some(false), |cause| if cause.mask().is_none() { Some(true) } else { None })
        };
        let differ = |a: Option<bool>, b: Option<bool>| a.zip(b).is_some_and(|(a, b)| a != b);
        a.masked.is_none()
            && b.masked.is_none()
            && (differ(has_text(a), has_text(b)) || differ(has_cause(a), has_cause(b)))
    });
    first(old, new, View::Visible).or_else(|| if lacks_part { Some(Mismatch::of(old, new)) } else { None })
}

fn in_objects(old: &Object, new: &Object, view: View) -> Option<Mismatch> {
    // The library's private choice of a class is no behaviour.
    let of_type = if old.class != new.class && view == View::Visible {
        Some(Mismatch { is_of_type: true, ..Mismatch::of(old, new) })
    } else {
        None
    };
    if old.masked.is_some() || new.masked.is_some() {
        return of_type;
    }
    let texts_differ = old.text.as_ref().zip(new.text.as_ref()).is_some_and(|(old, new)| !matches(old, new));
    if texts_differ || old.size.zip(new.size).is_some_and(|(old, new)| old != new) {
        return Some(Mismatch::of(old, new));
    }
    let within = |step: String, old: &Value, new: &Value| Some(first(old, new, view)?.under(&step));
    let has_same_state = view != View::Visible && old.class == new.class && old.state.keys().eq(new.state.keys());
    let in_items = || {
        old.items.iter().zip(&new.items).enumerate().find_map(|(at, (old, new))| within(format!("[{at}]"), old, new))
    };
    let in_fields = || old.fields.iter().find_map(|(name, old)| within(format!(".{name}"), old, new.fields.get(name)?));
    let in_state = || {
        if !has_same_state {
            return None;
        }
        let pairs = old.state.iter().zip(new.state.values());
        let mut compared =
            pairs.filter(|((_, old), new)| view != View::Filled || ![*old, *new].contains(&&Value::Null));
        compared.find_map(|((name, old), new)| within(format!(".{name}"), old, new))
    };
    let in_rest = || {
        let (old, new) = old.digest.as_ref().zip(new.digest.as_ref()).filter(|(old, new)| old != new)?;
        Some(Mismatch::of(&format!("digest {old}"), &format!("digest {new}")).under(", past what is shown"))
    };
    let inner = in_items()
        .or_else(|| within(".cause".into(), old.cause.as_ref()?, new.cause.as_ref()?))
        .or_else(in_fields)
        .or_else(in_state)
        .or_else(in_rest);
    match (inner, of_type) {
        (Some(inner), Some(_)) => Some(Mismatch { is_of_type: inner.is_of_type, ..Mismatch::of(old, new) }),
        (inner, of_type) => inner.or(of_type),
    }
}
