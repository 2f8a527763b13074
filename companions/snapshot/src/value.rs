//! A value as it crossed the boundary: bounded, and with no reference to anything outside it but an id.

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// Why a value is masked that differs between runs of one version.
pub const VARIES: &str = "varies";
const ITEMS_SHOWN: usize = 6;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(untagged)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Text(String),
    Object(Box<Object>),
}

/// What is absent is unknown, and differs from nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Object {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u32>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub class: String,
    /// Why its contents count for nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub masked: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Value>,
    /// Of the text or the items, if they are not all shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Value>,
    /// The fields that the client can see.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, Value>,
    /// Those that only the library can.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub state: BTreeMap<String, Value>,
}

impl Value {
    /// It stands for any value.
    pub fn masked(reason: &str) -> Self {
        Object { masked: Some(reason.into()), ..Object::default() }.into()
    }

    pub fn object(&self) -> Option<&Object> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    /// Why it stands for any value, if it does.
    pub fn mask(&self) -> Option<&str> {
        self.object().filter(|object| object.class.is_empty())?.masked.as_deref()
    }

    /// Of a string, or of an object that is told as text.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Object(object) => object.text.as_deref(),
            _ => None,
        }
    }

    pub fn id(&self) -> Option<u32> {
        self.object()?.id
    }

    pub fn forget_id(&mut self) {
        if let Self::Object(object) = self {
            object.id = None;
        }
    }

    /// Calls `visit` with this value and each within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        if let Self::Object(object) = self {
            let inner = object.items.iter().chain(&object.cause).chain(object.fields.values());
            for value in inner.chain(object.state.values()) {
                value.walk(visit);
            }
        }
    }
}

impl Object {
    /// It has no contents: a library's object that has crossed before, or one that cannot be read.
    pub fn is_only_named(&self) -> bool {
        *self == Self { id: self.id, class: self.class.clone(), ..Self::default() }
    }
}

impl From<Object> for Value {
    fn from(object: Object) -> Self {
        Self::Object(Box::new(object))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Object(object) => write!(f, "{object}"),
        }
    }
}

impl fmt::Display for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(_), [key, value]) = (self.class.strip_suffix("Map$Entry"), &self.items[..]) {
            return write!(f, "{key}={value}");
        }
        let mut parts = vec![self.class.strip_prefix("java.lang.").unwrap_or(&self.class).to_owned()];
        parts.extend(self.masked.iter().map(|reason| format!("<{reason}>")));
        parts.extend(self.text.iter().map(|text| format!("{text:?}")));
        if let Some(size) = self.size {
            let shown: Vec<String> = self.items.iter().take(ITEMS_SHOWN).map(Value::to_string).collect();
            parts.push(match shown.join(", ") {
                list if shown.len() as u64 == size => format!("[{list}]"),
                _ if shown.is_empty() => format!("of size {size}"),
                list => format!("[{list}, ... of {size}]"),
            });
        }
        parts.extend(self.cause.iter().map(|cause| format!("caused by {cause}")));
        f.write_str(parts.join(" ").trim_start())
    }
}

/// An untagged enum would buffer each level again, and name no field in its errors.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("null, a boolean, an integer, a string or an object")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(Value::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(Value::Int(value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Value, E> {
        i64::try_from(value).map(Value::Int).map_err(E::custom)
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Value, A::Error> {
        Object::deserialize(MapAccessDeserializer::new(map)).map(Value::from)
    }
}
