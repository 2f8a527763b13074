//! Code that binds data to a class takes a class and a text with the names of its fields. Neither helps without the other,
//! so both are changed at once.

use super::Mutation;
use crate::catalog::{Catalog, ClassId, Kind, Member, Origin, Scope};
use crate::program::{Argument, Program};
use crate::values::{pick, with_word};
use std::collections::BTreeSet;
use throwline_core::literal::Literal;

/// So many classes are looked through for a field.
const CLASSES_DRAWN: usize = 60;

/// A longer text is a document, and no mere name.
const MAX_NAME_LENGTH: usize = 24;

/// `program` with each of `classes` for its last class literal. Where it has a short text, also with each field's name for that.
/// No branch tells how near a class is to the right one, so chance would try most of them late, and some never.
pub fn with_each_class(program: &Program, classes: &[ClassId], catalog: &Catalog) -> Vec<Program> {
    let Some((step, position, _)) =
        program.literals().filter(|(.., literal)| matches!(literal, Literal::Class(_))).last()
    else {
        return Vec::new();
    };
    let is_name = |literal: &Literal| matches!(literal, Literal::Text(text) if text.len() <= MAX_NAME_LENGTH && !text.starts_with(['{', '[', '<']));
    let name = program.literals().find(|(.., literal)| is_name(literal));
    let (mut with_classes, mut with_fields) = (Vec::new(), Vec::new());
    for class in BTreeSet::from_iter(classes).into_iter().map(|id| catalog.class(*id)) {
        let changed = program.with(step, position, Argument::Literal(Literal::Class(class.name.clone())));
        if let Some((step, position, _)) = name.filter(|_| class.origin == Origin::Fixture) {
            for field in class.members.iter().map(|id| catalog.member(*id)) {
                if field.kind == Kind::Read && !field.info.is_static {
                    with_fields.push(changed.with(
                        step,
                        position,
                        Argument::Literal(Literal::Text(field.name.as_str().into())),
                    ));
                }
            }
        }
        with_classes.push(changed);
    }
    with_classes.append(&mut with_fields);
    with_classes
}

impl Mutation<'_, '_> {
    /// Has the program name another of the project's classes, and a field of it. `field_class` is the type that it should have.
    pub(super) fn bind_to_other_field(&mut self, program: &Program, field_class: Option<ClassId>) -> Option<Program> {
        let (mut classes, mut texts) = (Vec::new(), Vec::new());
        for found @ (.., literal) in program.literals() {
            match literal {
                Literal::Class(_) => classes.push(found),
                Literal::Text(_) => texts.push(found),
                _ => {}
            }
        }
        let (class_step, class_position, _) = *pick(&classes, self.builder.rng)?;
        let (text_step, text_position, text) = *pick(&texts, self.builder.rng)?;
        let (owner, name) = (0..CLASSES_DRAWN).find_map(|_| self.any_field(field_class))?;
        let text = if self.builder.rng.bool() { with_word(text, &name, self.builder.rng)? } else { name };
        let with_class = program.with(class_step, class_position, Argument::Literal(owner));
        Some(with_class.with(text_step, text_position, Argument::Literal(text)))
    }

    /// A class at random, and the name of one of its fields. A primitive field will do for its box.
    fn any_field(&mut self, field_class: Option<ClassId>) -> Option<(Literal, Literal)> {
        let catalog = self.builder.catalog;
        let class = catalog.class(*pick(&self.builder.pool.classes, self.builder.rng)?);
        if !matches!(class.origin, Origin::Main | Origin::Fixture) || class.scope == Scope::Nowhere {
            return None;
        }
        let fits = |held: ClassId, wanted: ClassId| {
            let primitive = &catalog.class(wanted).primitive;
            catalog.is_a(held, wanted) || (primitive.is_some() && catalog.class(held).primitive == *primitive)
        };
        let mut fields: Vec<&Member> = class.members.iter().map(|id| catalog.member(*id)).collect();
        fields.retain(|field| {
            field.kind == Kind::Read
                && !field.info.is_static
                && field_class.is_none_or(|wanted| fits(field.result, wanted))
        });
        let field = pick(&fields, self.builder.rng)?;
        Some((Literal::Class(class.name.clone()), Literal::Text(field.name.as_str().into())))
    }
}
