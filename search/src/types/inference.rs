//! Finds the type arguments of a program's steps, or that there are none with which it would compile.
//!
//! In `list = new ArrayList<>(); list.add(coach); new Plan(list)` the list's element is open at first. `add` makes it a
//! supertype of `Coach`, and `Plan(List<Drill>)` makes it `Drill`, which contradicts that. Only such a clash of classes
//! rejects a program. Raw types and captured wildcards pass, and are left to javac.

mod bounds;

use super::Ty;
use crate::catalog::{CLASS, Catalog, ClassId, Member, OBJECT, Scope};
use crate::mocks::Role;
use crate::program::{Action, Argument, Program, Step};
use std::sync::Arc;
use throwline_core::literal::Literal;

/// A type that holds itself would be compared for ever.
const MAX_COMPARISONS: usize = 400;
const MAX_WRITTEN_DEPTH: usize = 4;

#[derive(Default, Clone)]
struct OpenType {
    exact: Option<Ty>,
    subtypes: Vec<Ty>,
    supertypes: Vec<Ty>,
}

#[derive(Clone)]
pub struct Inference<'a> {
    catalog: &'a Catalog,
    open: Vec<OpenType>,
    /// Of each step.
    results: Vec<Ty>,
    comparisons: usize,
}

impl<'a> Inference<'a> {
    /// `None` if the program's type arguments clash.
    pub fn of(program: &Program, catalog: &'a Catalog) -> Option<Self> {
        let mut inference = Self { catalog, open: Vec::new(), results: Vec::new(), comparisons: 0 };
        for step in &program.steps {
            let result = match step.action {
                Action::Use(id) if catalog.member(id).role == Role::Mock => inference.mock(catalog.member(id).result),
                Action::Use(id) => inference.call(program, step, catalog.member(id))?,
                Action::Array(class) => inference.array(program, step, class)?,
            };
            if !inference.keeps_bounds(&result) {
                return None;
            }
            inference.results.push(result);
        }
        Some(inference)
    }

    fn call(&mut self, program: &Program, step: &Step, member: &Member) -> Option<Ty> {
        let mut variables: Vec<(Arc<str>, Ty)> = Vec::new();
        for (at, (argument, declared)) in step.arguments.iter().zip(&member.input_types).enumerate() {
            if declared.is_plain() {
                continue;
            }
            let wanted = self.instantiated(declared, &mut variables);
            if let Some(given) = self.type_of(program, argument, member.inputs[at].class)
                && !self.is_subtype(&given, &wanted)
            {
                return None;
            }
            // No array of `Class<? extends Feature>` can be made, so such an array stands for its elements.
            if let (Some(array), Ty::Class(class, element)) =
                (argument.step().map(|made| &program.steps[made]), &wanted)
                && let (Action::Array(_), Some(erased), [element]) =
                    (array.action, self.catalog.class(*class).element, &element[..])
            {
                let given: Vec<Ty> =
                    array.arguments.iter().filter_map(|one| self.type_of(program, one, erased)).collect();
                if erased == CLASS && !given.iter().all(|one| self.is_subtype(one, element)) {
                    return None;
                }
            }
            // A method's own variable hides its class's.
            if at == 0 && member.has_receiver() {
                variables.retain(|(name, _)| !member.info.type_parameters.iter().any(|own| **own == **name));
            }
        }
        Some(self.instantiated(&member.result_type, &mut variables))
    }

    /// `mock(Store.class)` is raw, so its variable can be declared with whatever type arguments its uses need.
    fn mock(&mut self, class: ClassId) -> Ty {
        let catalog = self.catalog;
        let bounds = catalog.class(class).info.iter().flat_map(|info| &info.type_parameters);
        let bounds = bounds.map(|bound| catalog.class_named(bound).unwrap_or(OBJECT));
        Ty::Class(class, bounds.map(|bound| self.new_open_type(bound)).collect())
    }

    /// An array of objects stands for variable arguments of any type.
    fn array(&mut self, program: &Program, step: &Step, class: ClassId) -> Option<Ty> {
        if self.catalog.class(class).element != Some(OBJECT) {
            return Some(Ty::plain(class));
        }
        let element = self.new_open_type(OBJECT);
        for argument in &step.arguments {
            if let Some(given) = self.type_of(program, argument, OBJECT) {
                self.is_subtype(&given, &element);
            }
        }
        Some(Ty::Class(class, vec![element]))
    }

    fn new_open_type(&mut self, bound: ClassId) -> Ty {
        let supertypes = if bound == OBJECT { Vec::new() } else { vec![Ty::plain(bound)] };
        self.open.push(OpenType { supertypes, ..OpenType::default() });
        Ty::Open(self.open.len() - 1)
    }

    fn instantiated(&mut self, declared: &Ty, variables: &mut Vec<(Arc<str>, Ty)>) -> Ty {
        declared.substituted(&mut |name, erasure| {
            if let Some((_, known)) = variables.iter().find(|(known, _)| known == name) {
                return known.clone();
            }
            let open = self.new_open_type(erasure);
            variables.push((Arc::clone(name), open.clone()));
            open
        })
    }

    /// The type of an argument as the test passes it, which may be after a cast. `None` for `null`.
    fn type_of(&self, program: &Program, argument: &Argument, wanted: ClassId) -> Option<Ty> {
        match argument {
            Argument::Literal(Literal::Class(name)) => {
                Some(Ty::Class(CLASS, vec![Ty::plain(self.catalog.boxed(self.catalog.class_named(name)?))]))
            }
            Argument::Literal(literal) => Some(Ty::plain(self.catalog.boxed(self.catalog.class_of(literal)?))),
            Argument::Result(step) => match self.resolved(&self.results[*step]) {
                Ty::Class(class, arguments) if self.catalog.is_a(class, wanted) => {
                    Some(Ty::Class(self.catalog.boxed(class), arguments))
                }
                _ => Some(Ty::plain(self.catalog.boxed(program.steps[*step].made?))),
            },
        }
    }

    fn resolved(&self, ty: &Ty) -> Ty {
        let mut ty = ty;
        while let Ty::Open(open) = ty
            && let Some(exact) = &self.open[*open].exact
        {
            ty = exact;
        }
        ty.clone()
    }

    fn has_given_up(&mut self) -> bool {
        self.comparisons += 1;
        self.comparisons > MAX_COMPARISONS
    }

    /// Notes it of any open type.
    fn is_subtype(&mut self, sub: &Ty, parent: &Ty) -> bool {
        let (sub, parent) = (self.resolved(sub), self.resolved(parent));
        if sub == parent || self.has_given_up() {
            return true;
        }
        match (&sub, &parent) {
            (Ty::Open(_), _) | (_, Ty::Open(_)) => self.add_bound(&sub, &parent),
            (Ty::Class(class, own), Ty::Class(wanted, arguments)) => {
                if !self.catalog.is_a(*class, *wanted) {
                    return false;
                }
                if let (Some(element), [wanted_element]) = (self.catalog.class(*class).element, &arguments[..]) {
                    return self.is_subtype(own.first().unwrap_or(&Ty::plain(element)), wanted_element);
                }
                let given = if arguments.is_empty() { None } else { self.catalog.arguments_as(&sub, *wanted) };
                given.unwrap_or_default().iter().zip(arguments).all(|(given, wanted)| self.fits(given, wanted))
            }
            (_, Ty::Extends(bound) | Ty::Super(bound)) => self.is_subtype(&sub, bound),
            _ => true,
        }
    }

    /// One side or both are open. Each bound has to agree with those on the other side.
    fn add_bound(&mut self, sub: &Ty, parent: &Ty) -> bool {
        let mut implied = Vec::new();
        if let Ty::Open(open) = sub
            && !self.open[*open].supertypes.contains(parent)
        {
            implied.extend(self.open[*open].subtypes.iter().map(|lower| (lower.clone(), parent.clone())));
            self.open[*open].supertypes.push(parent.clone());
        }
        if let Ty::Open(open) = parent
            && !self.open[*open].subtypes.contains(sub)
        {
            implied.extend(self.open[*open].supertypes.iter().map(|upper| (sub.clone(), upper.clone())));
            self.open[*open].subtypes.push(sub.clone());
        }
        implied.iter().all(|(sub, parent)| self.is_subtype(sub, parent))
    }

    /// Whether `List<given>` can be passed for `List<wanted>`.
    fn fits(&mut self, given: &Ty, wanted: &Ty) -> bool {
        let (given, wanted) = (self.resolved(given), self.resolved(wanted));
        if given == wanted || self.has_given_up() {
            return true;
        }
        match (&given, &wanted) {
            (_, Ty::Extends(bound)) => self.is_subtype(&given, bound),
            (_, Ty::Super(bound)) => self.is_subtype(bound, &given),
            (_, Ty::Open(open)) => self.settle(*open, &given),
            (Ty::Open(open), _) => self.settle(*open, &wanted),
            (Ty::Class(class, own), Ty::Class(other, theirs)) => {
                class == other && own.iter().zip(theirs).all(|(own, theirs)| self.fits(own, theirs))
            }
            _ => true,
        }
    }

    /// Whether `ty` is a class with this open type among its arguments, as `List<T>` is for `T`.
    fn holds(&self, ty: &Ty, open: usize) -> bool {
        let Ty::Class(_, arguments) = self.resolved(ty) else { return false };
        arguments.iter().any(|argument| self.resolved(argument) == Ty::Open(open) || self.holds(argument, open))
    }

    fn settle(&mut self, open: usize, exact: &Ty) -> bool {
        if self.holds(exact, open) {
            return false;
        }
        let settled = OpenType { exact: Some(exact.clone()), ..OpenType::default() };
        let OpenType { subtypes, supertypes, .. } = std::mem::replace(&mut self.open[open], settled);
        subtypes.iter().all(|sub| self.is_subtype(sub, exact))
            && supertypes.iter().all(|parent| self.is_subtype(exact, parent))
    }

    /// The type of a step's result as a `class`, in source form; `None` if a test in `scope` cannot write it.
    pub fn declared_type(&self, step: usize, class: ClassId, scope: &Scope) -> Option<String> {
        let arguments = self.catalog.arguments_as(&self.resolved(&self.results[step]), class)?;
        self.written(&Ty::Class(class, arguments), scope, 0)
    }

    /// The class that a step's result binds the result of its `method` to, if that is a type variable of the method's class.
    pub fn result_on(&self, step: usize, method: &Member) -> Option<ClassId> {
        let Ty::Variable(name, _) = &method.result_type else { return None };
        let variables = &self.catalog.class(method.owner).info.as_ref()?.type_variables;
        let at = variables.iter().position(|own| **own == **name)?;
        let arguments = self.catalog.arguments_as(&self.resolved(&self.results[step]), method.owner)?;
        if let Ty::Class(class, _) = self.resolved(arguments.get(at)?) { Some(class) } else { None }
    }

    fn written(&self, ty: &Ty, scope: &Scope, depth: usize) -> Option<String> {
        if depth > MAX_WRITTEN_DEPTH {
            return None;
        }
        match self.resolved(ty) {
            Ty::Class(id, arguments) => {
                let class = self.catalog.class(id);
                if !scope.allows(&class.scope) {
                    return None;
                }
                let mut written = Vec::new();
                for at in 0..class.info.as_ref()?.type_variables.len() {
                    written.push(match arguments.get(at) {
                        Some(argument) => self.written(argument, scope, depth + 1)?,
                        None => "?".into(),
                    });
                }
                let list = if written.is_empty() { String::new() } else { format!("<{}>", written.join(", ")) };
                Some(format!("{{{}}}{list}", class.name))
            }
            Ty::Extends(bound) if self.resolved(&bound) == Ty::plain(OBJECT) => Some("?".into()),
            Ty::Extends(bound) => Some(format!("? extends {}", self.written(&bound, scope, depth + 1)?)),
            Ty::Super(bound) => Some(format!("? super {}", self.written(&bound, scope, depth + 1)?)),
            Ty::Variable(_, erasure) => self.written(&Ty::plain(erasure), scope, depth + 1),
            Ty::Open(open) => self.written(&self.chosen(open), scope, depth),
        }
    }

    /// The one of its subtypes that takes all the others, or else the narrowest of its supertypes.
    fn chosen(&self, open: usize) -> Ty {
        let classes = |bounds: &[Ty]| {
            let mut classes = Vec::new();
            for bound in bounds.iter().map(|bound| self.resolved(bound)) {
                if let Ty::Class(class, _) = bound {
                    classes.push((class, bound));
                }
            }
            classes
        };
        let (lower, upper) = (classes(&self.open[open].subtypes), classes(&self.open[open].supertypes));
        let widest = lower.iter().find(|(own, _)| lower.iter().all(|(other, _)| self.catalog.is_a(*other, *own)));
        let narrowest = upper.iter().find(|(own, _)| upper.iter().all(|(other, _)| self.catalog.is_a(*own, *other)));
        widest.or(narrowest).map_or(Ty::plain(OBJECT), |(_, ty)| ty.clone())
    }
}
