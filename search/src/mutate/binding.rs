//! Code that binds data to a class takes a class and a text with the names of its fields. Neither helps without the other,
//! so both are changed at once.

use super::Mutation;
use crate::catalog::{ClassId, Kind, Member, Origin, Scope};
use crate::program::{Argument, Program};
use crate::values::{pick, with_word};
use throwline_core::literal::Literal;

/// So many classes are looked through for a field.
const CLASSES_DRAWN: usize = 60;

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
