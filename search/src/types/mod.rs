//! Java's types with their arguments. The JVM that runs a program sees none of them, but javac will.

mod inference;

pub use inference::Inference;

use crate::catalog::{Catalog, ClassId, Input, MemberId, OBJECT};
use std::sync::Arc;
use throwline_jvm::GenericType;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Ty {
    /// Without arguments it is plain or raw. An array of a generic type has that type as its one argument.
    Class(ClassId, Vec<Ty>),
    /// A declared type variable, with its erasure.
    Variable(Arc<str>, ClassId),
    Extends(Box<Ty>),
    Super(Box<Ty>),
    /// A type that an [`Inference`] has yet to find.
    Open(usize),
}

/// The values that a builder should make for each type variable.
pub type Bindings = Vec<(Arc<str>, Input)>;

impl Ty {
    pub fn plain(class: ClassId) -> Self {
        Self::Class(class, Vec::new())
    }

    pub fn is_plain(&self) -> bool {
        matches!(self, Self::Class(_, arguments) if arguments.is_empty())
    }

    /// With each variable replaced by what `value_of` gives for its name and erasure.
    pub fn substituted(&self, value_of: &mut dyn FnMut(&Arc<str>, ClassId) -> Ty) -> Self {
        match self {
            Self::Class(class, arguments) => {
                Self::Class(*class, arguments.iter().map(|argument| argument.substituted(value_of)).collect())
            }
            Self::Variable(name, erasure) => value_of(name, *erasure),
            Self::Extends(bound) => Self::Extends(Box::new(bound.substituted(value_of))),
            Self::Super(bound) => Self::Super(Box::new(bound.substituted(value_of))),
            Self::Open(_) => self.clone(),
        }
    }

    /// What a builder makes for it. A wildcard gets its bound.
    pub fn as_input(&self, bindings: &Bindings) -> Input {
        match self {
            Self::Class(class, arguments) => Input {
                arguments: arguments.iter().map(|argument| argument.as_input(bindings)).collect(),
                ..Input::of(*class)
            },
            Self::Variable(name, erasure) => match bindings.iter().find(|(bound, _)| bound == name) {
                Some((_, input)) if input.class != OBJECT => input.clone(),
                _ => Input::of(*erasure),
            },
            Self::Extends(bound) | Self::Super(bound) => bound.as_input(bindings),
            Self::Open(_) => Input::of(OBJECT),
        }
    }
}

impl Catalog {
    pub fn type_of(&mut self, generic: &GenericType) -> Ty {
        match generic {
            GenericType::Class(name, arguments) => {
                Ty::Class(self.name(name), arguments.iter().map(|argument| self.type_of(argument)).collect())
            }
            GenericType::Variable(name, erasure) => Ty::Variable(name.as_str().into(), self.name(erasure)),
            GenericType::Extends(bound) => Ty::Extends(Box::new(self.type_of(bound))),
            GenericType::Super(bound) => Ty::Super(Box::new(self.type_of(bound))),
        }
    }

    /// The arguments that `ty` has as a `wanted`: `Book`, for a `Shelf` as a `Collection`. `None` if they are unknown.
    pub fn arguments_as(&self, ty: &Ty, wanted: ClassId) -> Option<Vec<Ty>> {
        let Ty::Class(id, own_arguments) = ty else { return None };
        if *id == wanted {
            return if own_arguments.is_empty() { None } else { Some(own_arguments.clone()) };
        }
        let class = self.class(*id);
        let arguments = class.generic_supertypes.iter().find_map(|supertype| match supertype {
            Ty::Class(supertype, arguments) if *supertype == wanted => Some(arguments),
            _ => None,
        })?;
        let variables = &class.info.as_ref()?.type_variables;
        let mut is_raw = false;
        let mut value_of = |name: &Arc<str>, erasure: ClassId| {
            let given = variables.iter().position(|own| **own == **name).and_then(|at| own_arguments.get(at));
            is_raw |= given.is_none();
            given.cloned().unwrap_or(Ty::plain(erasure))
        };
        let arguments = arguments.iter().map(|argument| argument.substituted(&mut value_of)).collect();
        if is_raw { None } else { Some(arguments) }
    }

    /// What the variables of `maker` have to be for its result to be a `wanted`; `None` if it cannot be one.
    pub fn bindings_to_make(&self, maker: MemberId, wanted: &Input) -> Option<Bindings> {
        let mut bindings = Bindings::new();
        if wanted.arguments.is_empty() {
            return Some(bindings);
        }
        let made = self.arguments_as(&self.member(maker).result_type, wanted.class).unwrap_or_default();
        for (made, wanted) in made.iter().zip(&wanted.arguments) {
            match made {
                Ty::Variable(name, _) => bindings.push((Arc::clone(name), wanted.clone())),
                Ty::Class(class, _) if !self.is_a(*class, wanted.class) && !self.is_a(wanted.class, *class) => {
                    return None;
                }
                _ => {}
            }
        }
        Some(bindings)
    }

    /// What the variables of `owner` stand for in a receiver of this type.
    pub fn bindings_of_receiver(&self, receiver: &Ty, owner: ClassId) -> Bindings {
        let variables = self.class(owner).info.iter().flat_map(|info| &info.type_variables);
        let arguments = self.arguments_as(receiver, owner).unwrap_or_default();
        variables.zip(arguments).map(|(name, ty)| (name.as_str().into(), ty.as_input(&Bindings::new()))).collect()
    }
}
