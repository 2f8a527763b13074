//! What is known about fields and array elements at one point of a method.
//!
//! A *place* is the term that reads a field or an element on entry. Once code may have changed a
//! place, reading it gives an opaque value, numbered by the last such change: two reads are known to
//! be equal only if nothing came between them.

use super::Numbers;
use crate::guard::arithmetic::constant;
use crate::guard::logic::{conditional, is_allocation};
use throwline_core::java::{Field, Type};
use throwline_core::term::{Kind, Opaque, Term};

/// A stored value with more nodes than this is forgotten at a join.
const MAX_JOINED_SIZE: usize = 40;

/// The places that one write may alias.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Slot {
    Field(Field),
    Elements(Type),
}

impl Slot {
    pub fn elements(element: &Type) -> Self {
        Self::Elements(if element.is_reference() { Type::object() } else { element.clone() })
    }

    fn of(place: &Term) -> Self {
        match place.kind() {
            Kind::Field { field, .. } => Self::Field(field.clone()),
            _ => Self::elements(place.ty()),
        }
    }
}

/// Each number names a change; zero is the state on entry.
#[derive(Clone, Default, PartialEq)]
pub struct Heap {
    known: Vec<(Term, Term)>,
    /// The last write to each slot, of an object that may be an input.
    assigned: Vec<(Slot, u32)>,
    /// The last code that may have written anything.
    disturbed: u32,
    last_change: u32,
    /// Like `last_change`, without writes to objects made on the way.
    last_input_change: u32,
}

fn holder(place: &Term) -> Option<&Term> {
    place.kind().parts().first().copied()
}

fn is_final(place: &Term) -> bool {
    matches!(place.kind(), Kind::Field { field, .. } if field.is_final)
}

fn as_of(change: u32, term: &Term, opaque: fn(Term) -> Opaque) -> Term {
    if change == 0 { term.clone() } else { Term::new(term.ty().clone(), Kind::Opaque(change, opaque(term.clone()))) }
}

/// The input that a stored value probably still equals. A constant would read as a fact, so it is none.
fn hint(stored: &Term) -> Option<&Term> {
    let shown = if let Kind::Opaque(_, Opaque::Evaluated(shown)) = stored.kind() { shown } else { stored };
    let mut is_input = |part: &Term| matches!(part.kind(), Kind::Parameter(_));
    if !shown.is_opaque() && shown.contains(&mut is_input) { Some(shown) } else { None }
}

/// Whether two places of one slot may be the same.
fn may_alias(first: &Term, second: &Term) -> bool {
    let (Some(a), Some(b)) = (holder(first), holder(second)) else { return true };
    if let (Kind::Element(_, i), Kind::Element(_, j)) = (first.kind(), second.kind())
        && constant(i).zip(constant(j)).is_some_and(|(i, j)| i != j)
    {
        return false;
    }
    // An object made on the way is none of the inputs.
    let is_apart = |made: &Term, input: &Term| is_allocation(made) && !input.is_opaque();
    !is_apart(a, b) && !is_apart(b, a)
}

impl Heap {
    pub fn read(&self, place: &Term, numbers: &mut Numbers) -> Term {
        let slot = Slot::of(place);
        if matches!(&slot, Slot::Field(field) if field.is_volatile) {
            return as_of(numbers.next(), place, Opaque::Evaluated);
        } else if let Some((_, value)) = self.known.iter().find(|(known, _)| known == place) {
            return value.clone();
        } else if holder(place).is_some_and(Term::is_opaque) {
            return as_of(self.last_change, place, Opaque::Evaluated);
        } else if is_final(place) {
            return place.clone();
        }
        let change = self.disturbed.max(self.assignment(&slot));
        let is_assigned_field = matches!(slot, Slot::Field(_)) && self.assignment(&slot) != 0;
        as_of(change, place, if is_assigned_field { Opaque::Updated } else { Opaque::Evaluated })
    }

    /// The value of a call that reads any state and changes none.
    pub fn query(&self, call: &Term) -> Term {
        as_of(if call.is_opaque() { self.last_change } else { self.last_input_change }, call, Opaque::Evaluated)
    }

    fn assignment(&self, slot: &Slot) -> u32 {
        self.assigned.iter().find(|(assigned, _)| assigned == slot).map_or(0, |(_, change)| *change)
    }

    fn mark(&mut self, slot: &Slot, change: u32) {
        self.assigned.retain(|(assigned, _)| assigned != slot);
        self.assigned.push((slot.clone(), change));
    }

    pub fn write(&mut self, place: &Term, value: &Term, numbers: &mut Numbers) {
        let slot = Slot::of(place);
        self.known.retain(|(other, _)| Slot::of(other) != slot || !may_alias(place, other));
        self.known.push((place.clone(), value.clone()));
        self.last_change = numbers.next();
        if !holder(place).is_some_and(is_allocation) {
            self.last_input_change = self.last_change;
            self.mark(&slot, self.last_change);
        }
    }

    /// Some place of `slot` got some value.
    pub fn overwrite(&mut self, slot: &Slot, numbers: &mut Numbers) {
        self.known.retain(|(place, _)| Slot::of(place) != *slot);
        self.change_library_state(numbers);
        self.mark(slot, self.last_change);
    }

    /// Constructors or initialisers set these fields of the object that is being made.
    pub fn initialise(&mut self, is_set: impl Fn(&Field) -> bool, numbers: &mut Numbers) {
        self.known.retain(|(place, _)| match place.kind() {
            Kind::Field { object: Some(object), field } => !(object.is_opaque() && is_set(field)),
            _ => true,
        });
        self.last_change = numbers.next();
    }

    /// A collection or a builder changed, which only queries can see.
    pub fn change_library_state(&mut self, numbers: &mut Numbers) {
        self.last_change = numbers.next();
        self.last_input_change = self.last_change;
    }

    /// Code ran that may have written anything. A stored value stays as a hint, for it seldom has changed.
    pub fn disturb(&mut self, numbers: &mut Numbers) {
        self.known.retain(|(place, value)| is_final(place) || hint(value).is_some());
        for (_, value) in self.known.iter_mut().filter(|(place, _)| !is_final(place)) {
            *value = as_of(numbers.next(), hint(value).unwrap_or(value), Opaque::Evaluated);
        }
        self.change_library_state(numbers);
        self.disturbed = self.last_change;
    }

    /// `self` where `selector` holds, else `other`.
    pub fn join(&self, other: &Self, selector: Option<&Term>, numbers: &mut Numbers) -> Self {
        if self == other {
            return self.clone();
        }
        let either = numbers.next();
        let pick = |a: u32, b: u32| if a == b { a } else { either };
        let mut joined = Self {
            known: Vec::new(),
            assigned: Vec::new(),
            disturbed: pick(self.disturbed, other.disturbed),
            last_change: either,
            last_input_change: pick(self.last_input_change, other.last_input_change),
        };
        for (slot, _) in self.assigned.iter().chain(&other.assigned) {
            joined.mark(slot, pick(self.assignment(slot), other.assignment(slot)));
        }
        for (place, _) in self.known.iter().chain(&other.known) {
            let (a, b) = (self.read(place, numbers), other.read(place, numbers));
            let value = match hint(&a).filter(|same| hint(&b) == Some(same)) {
                _ if a == b => Some(a),
                Some(same) => Some(as_of(numbers.next(), same, Opaque::Evaluated)),
                None => selector
                    .map(|selector| conditional(selector, &a, &b))
                    .filter(|chosen| !chosen.is_opaque() && chosen.size() <= MAX_JOINED_SIZE),
            };
            if let Some(value) = value
                && joined.known.iter().all(|(seen, _)| seen != place)
            {
                joined.known.push((place.clone(), value));
            }
        }
        joined
    }
}
