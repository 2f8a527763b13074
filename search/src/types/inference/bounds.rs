//! Bounds that tie a class's type variables to each other, as in `State<M extends Machine<M, S>, S>`.

use super::{Inference, Ty};
use crate::catalog::{ClassId, OBJECT, Origin, Scope};

impl Inference<'_> {
    /// Notes such bounds of a step's result, if its class is the project's. Returns whether they can hold.
    pub(super) fn keeps_bounds(&mut self, result: &Ty) -> bool {
        let Ty::Class(id, arguments) = result else { return true };
        let class = self.catalog.class(*id);
        // A class that is its own bound gets a subclass.
        let Some(info) = class.info.as_ref().filter(|info| class.origin == Origin::Main && !info.is_self_bounded)
        else {
            return true;
        };
        for (argument, bound) in arguments.iter().zip(&class.bounds) {
            if bound.is_plain() || !matches!(argument, Ty::Open(_)) {
                continue;
            }
            let bound = bound.substituted(&mut |name, erasure| {
                let at = info.type_variables.iter().position(|own| **own == **name);
                at.and_then(|at| arguments.get(at)).cloned().unwrap_or(Ty::plain(erasure))
            });
            if !self.is_subtype(argument, &bound) {
                return false;
            }
        }
        true
    }

    /// No wildcard or supertype fits a variable that stands in its own bound. So each such one becomes a class that does, and
    /// that class decides the other variables.
    pub fn with_classes_for_bounds(mut self, scope: &Scope) -> Self {
        for open in 0..self.open.len() {
            let Some(bound) = self.open[open].supertypes.iter().find(|bound| self.holds(bound, open)) else { continue };
            let Ty::Class(bound, _) = self.resolved(bound) else { continue };
            for class in self.classes_for(bound, scope) {
                let mut tried = Self { comparisons: 0, ..self.clone() };
                if tried.settle(open, &Ty::plain(class)) {
                    self = tried;
                    break;
                }
            }
        }
        self
    }

    /// The subclasses of `bound` that fix all its arguments. Those that leave most of them as `Object` come first.
    fn classes_for(&self, bound: ClassId, scope: &Scope) -> Vec<ClassId> {
        let catalog = self.catalog;
        let mut found = Vec::new();
        for id in catalog.class_ids() {
            let class = catalog.class(id);
            if class.bounds.is_empty()
                && scope.allows(&class.scope)
                && let Some(arguments) = catalog.arguments_as(&Ty::plain(id), bound)
            {
                let narrow = arguments.iter().filter(|argument| **argument != Ty::plain(OBJECT)).count();
                found.push(((narrow, class.origin != Origin::Main, class.supertypes.len(), &class.name), id));
            }
        }
        found.sort();
        found.into_iter().map(|(_, id)| id).collect()
    }
}
