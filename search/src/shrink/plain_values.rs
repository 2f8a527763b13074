//! The value that a person would give where any will do, by its type and its name.

use super::ordinary;
use crate::catalog::{Catalog, ClassId, Input, Kind, MemberId, Origin, STRING, Scope, library};
use crate::program::{Argument, Program, Step};
use throwline_core::java::Type;
use throwline_core::literal::Literal;

const EMPTY_COLLECTIONS: [&str; 3] =
    ["java.util.ArrayList#<init>()", "java.util.HashSet#<init>()", "java.util.HashMap#<init>()"];

/// A literal, or a step that makes the value from literals.
pub enum Ordinary {
    Literal(Literal),
    Made(Step),
}

/// The best first. A flag or a plain number gets none, since `false` and zero are valid unless the number is an id or a count.
pub fn values(input: &Input, catalog: &Catalog) -> Vec<Ordinary> {
    let class = catalog.class(input.class);
    let made = |member, arguments| Ordinary::Made(Step::of(member, arguments));
    match &class.primitive {
        Some(Type::Boolean | Type::Char) => return Vec::new(),
        Some(_) if class.is_primitive && !ordinary::is_counted(&input.name) => return Vec::new(),
        Some(ty) => return [1, 2].map(|number| Ordinary::Literal(Literal::number(ty, number))).into(),
        None if input.class == STRING => {
            let [usual, other, ..] = ordinary::texts(&input.name);
            return [usual, other].map(|text| Ordinary::Literal(Literal::Text(text.into()))).into();
        }
        None => {}
    }
    if class.info.as_ref().is_some_and(|info| info.is_enum) {
        return ordinary::constants(input.class, catalog).into_iter().map(|id| made(id, Vec::new())).collect();
    }
    let mut values = Vec::new();
    for (key, _, text) in library::EXAMPLES {
        if let Some(id) = catalog.member_named(key)
            && catalog.member(id).result == input.class
            && catalog.member(id).inputs.len() == 1
            && !class.name.starts_with("java.io.")
        {
            values.push(made(id, vec![Argument::Literal(Literal::Text((*text).into()))]));
        }
    }
    values.truncate(2);
    values
}

/// Makes one of the project's objects with its shortest public constructor whose arguments can all be ordinary.
pub fn plain_object(class: ClassId, catalog: &Catalog) -> Option<Program> {
    let mut constructors = catalog.class(class).members.clone();
    constructors.retain(|id| {
        let member = catalog.member(*id);
        member.kind == Kind::Constructor && member.scope == Scope::Anywhere && !member.info.is_deprecated
    });
    constructors.sort_by_key(|id| catalog.member(*id).inputs.len());
    let is_own = catalog.class(class).origin == Origin::Main;
    constructors.into_iter().filter(|_| is_own).find_map(|id| with_plain_arguments(id, catalog))
}

fn with_plain_arguments(constructor: MemberId, catalog: &Catalog) -> Option<Program> {
    let (mut steps, mut arguments) = (Vec::new(), Vec::new());
    for input in &catalog.member(constructor).inputs {
        let mut collections = EMPTY_COLLECTIONS.iter().filter_map(|key| catalog.member_named(key));
        let empty = collections.find(|id| catalog.is_a(catalog.member(*id).result, input.class));
        let value = match (values(input, catalog).into_iter().next(), &catalog.class(input.class).primitive) {
            (Some(value), _) => value,
            (None, Some(ty)) => Ordinary::Literal(Literal::number(ty, 0)),
            (None, None) => Ordinary::Made(Step::of(empty.or(catalog.plain_constructor(input.class))?, Vec::new())),
        };
        arguments.push(match value {
            Ordinary::Literal(literal) => Argument::Literal(literal),
            Ordinary::Made(step) => {
                steps.push(step);
                Argument::Result(steps.len() - 1)
            }
        });
    }
    steps.push(Step::of(constructor, arguments));
    Some(Program { steps })
}
