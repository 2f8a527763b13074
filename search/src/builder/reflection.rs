//! Inputs for code that reflects: a real field, method or constructor of a class, and the names of its members.

use super::Builder;
use crate::catalog::{CLASS, ClassId, Input, Kind, Member, Origin, library};
use crate::program::{Action, Argument};
use crate::values::pick;
use throwline_core::literal::Literal;

impl<'a> Builder<'a> {
    /// A `Field`, `Method` or `Constructor`, got as in `Order.class.getDeclaredField("id")`. `None` for any other class.
    pub(super) fn reflected_member(&mut self, wanted: ClassId) -> Option<Argument> {
        let catalog = self.catalog;
        let (kind, ..) = library::REFLECTING.iter().find(|(_, class, _)| **class == *catalog.class(wanted).name)?;
        if self.named_classes.is_empty() || self.chance(30) {
            self.class_literal(&Input::of(CLASS));
        }
        let member = self.member_of_named_class(*kind)?;
        self.reflect_on(member)
    }

    pub fn reflect_on(&mut self, member: &Member) -> Option<Argument> {
        let (catalog, kind) = (self.catalog, member.kind);
        let (.., key) = library::REFLECTING.iter().find(|(own, ..)| *own == kind)?;
        let getter = catalog.member_named(key)?;
        let mut arguments = vec![Argument::Literal(Literal::Class(catalog.class(member.owner).name.clone()))];
        if kind != Kind::Constructor {
            arguments.push(Argument::Literal(Literal::Text(member.name.as_str().into())));
        }
        if let Some(array) = catalog.member(getter).inputs.last().filter(|_| kind != Kind::Read) {
            let class_of = |input: &Input| Argument::Literal(Literal::Class(catalog.class(input.class).name.clone()));
            arguments.push(self.push(Action::Array(array.class), member.parameters().iter().map(class_of).collect()));
        }
        Some(self.push(Action::Use(getter), arguments))
    }

    /// A text that stands beside a class literal is often the name of one of its fields.
    pub fn field_name(&mut self) -> Option<Literal> {
        Some(Literal::Text(self.member_of_named_class(Kind::Read)?.name.as_str().into()))
    }

    /// The JDK's and the libraries' members differ between versions, so only the project's serve.
    fn member_of_named_class(&mut self, kind: Kind) -> Option<&'a Member> {
        let catalog = self.catalog;
        let class = catalog.class(*pick(&self.named_classes, self.rng)?);
        if !matches!(class.origin, Origin::Main | Origin::Fixture) {
            return None;
        }
        let members = class.members.iter().map(|id| catalog.member(*id));
        let members: Vec<&Member> = members.filter(|member| member.kind == kind).collect();
        pick(&members, self.rng).copied()
    }
}
