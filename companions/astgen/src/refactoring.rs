//! A refactoring as it is asked for, such as `rename-field A.f g`, and what it must do to a program's declarations.

use crate::lab::{Declaration, Sort};
use crate::program::Program;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    RenameClass,
    RenameField,
    RenameMethod,
    EncapsulateField,
    /// Adds a first parameter, an `int` for which callers pass 0.
    ChangeSignature,
    MoveToTop,
    PullUp,
    PushDown,
    ExtractMethod,
    ExtractVariable,
    InlineMethod,
    InlineVariable,
}

/// Each kind as it is written. Those without a class work on the program's selection.
const FORMS: [(Kind, &str); 12] = [
    (Kind::RenameClass, "rename-class CLASS NAME"),
    (Kind::RenameField, "rename-field CLASS.MEMBER NAME"),
    (Kind::RenameMethod, "rename-method CLASS.MEMBER NAME"),
    (Kind::EncapsulateField, "encapsulate-field CLASS.MEMBER"),
    (Kind::ChangeSignature, "change-signature CLASS.MEMBER NAME"),
    (Kind::MoveToTop, "move-to-top CLASS"),
    (Kind::PullUp, "pull-up CLASS.MEMBER"),
    (Kind::PushDown, "push-down CLASS.MEMBER"),
    (Kind::ExtractMethod, "extract-method NAME"),
    (Kind::ExtractVariable, "extract-variable NAME"),
    (Kind::InlineMethod, "inline-method CLASS.MEMBER"),
    (Kind::InlineVariable, "inline-variable"),
];

impl Kind {
    fn form(self) -> &'static str {
        FORMS[self as usize].1
    }

    pub fn is_rename(self) -> bool {
        self <= Self::RenameMethod
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.form().split(' ').next().unwrap_or_default())
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let kinds = FORMS.map(|(kind, _)| kind);
        kinds.into_iter().find(|kind| kind.to_string() == text).ok_or_else(|| {
            format!("{text:?} is no refactoring; choose one of {}", kinds.map(|kind| kind.to_string()).join(", "))
        })
    }
}

/// What its kind does not need is empty. Of several classes or members with a name, the first is meant.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Refactoring {
    pub kind: Kind,
    pub class: String,
    pub member: String,
    /// The new one.
    pub name: String,
}

impl FromStr for Refactoring {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut words = text.split_whitespace();
        let kind: Kind = words.next().unwrap_or_default().parse()?;
        let names: Vec<&str> = words.clone().flat_map(|word| word.split('.')).collect();
        let mut given = names.iter().copied();
        let mut next = |part: &str| {
            if kind.form().contains(part) { given.next().unwrap_or_default().into() } else { String::new() }
        };
        let own = Self { kind, class: next("CLASS"), member: next("MEMBER"), name: next("NAME") };
        let is_name = |name: &&str| {
            name.starts_with(|first: char| !first.is_numeric())
                && name.chars().all(|any| any.is_alphanumeric() || any == '_')
        };
        let written = [kind.to_string()].into_iter().chain(words.map(Into::into)).collect::<Vec<_>>().join(" ");
        if names.iter().all(is_name) && own.to_string() == written {
            Ok(own)
        } else {
            Err(format!("write {:?}, with simple names", kind.form()))
        }
    }
}

impl fmt::Display for Refactoring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let member = |word: &str| match word {
            "CLASS" => self.class.clone(),
            "CLASS.MEMBER" => format!("{}.{}", self.class, self.member),
            "NAME" => self.name.clone(),
            _ => word.to_owned(),
        };
        f.write_str(&Vec::from_iter(self.kind.form().split(' ').map(member)).join(" "))
    }
}

impl Refactoring {
    /// A rename to a name that the program does not have. It is always safe, and has one right result.
    pub(crate) fn is_fresh_rename(&self, program: &Program) -> bool {
        self.kind.is_rename() && !program.has_word(&self.name)
    }

    /// For a rename, the way back.
    pub(crate) fn inverse(&self) -> Self {
        let mut inverse = self.clone();
        let old = if self.kind == Kind::RenameClass { &mut inverse.class } else { &mut inverse.member };
        std::mem::swap(old, &mut inverse.name);
        inverse
    }

    /// Whether the program has what it works on.
    pub(crate) fn applies_to(&self, program: &Program, declarations: &[Declaration]) -> bool {
        let (class, member) = (class(declarations, &self.class), self.target(declarations));
        match self.kind {
            Kind::RenameClass => class.is_some(),
            Kind::MoveToTop => class.is_some_and(|class| class.owner.is_some()),
            Kind::ExtractMethod | Kind::ExtractVariable | Kind::InlineVariable => program.has_selection(),
            Kind::PullUp => member.is_some() && self.parent(declarations).is_some(),
            Kind::PushDown => member.is_some() && self.heirs(declarations).next().is_some(),
            _ => class.is_some() && member.is_some(),
        }
    }

    /// What `after` lacks of the structure that it promises.
    pub(crate) fn unmet_promise(&self, before: &[Declaration], after: &[Declaration]) -> Option<&'static str> {
        let count = |all: &[Declaration], is_counted: &dyn Fn(&Declaration) -> bool| {
            all.iter().filter(|one| is_counted(one)).count()
        };
        let gains = |is_counted: &dyn Fn(&Declaration) -> bool| count(after, is_counted) > count(before, is_counted);
        let loses = |is_counted: &dyn Fn(&Declaration) -> bool| count(after, is_counted) < count(before, is_counted);
        let target = self.target(before);
        let is_like = |one: &Declaration, owner: &str, name: &str| {
            one.is(owner, name) && Some(one.kind) == target.map(|own| own.kind)
        };
        let is_gone = || loses(&|one| is_like(one, &self.class, &self.member));
        let is_in = |owner: &str| after.iter().any(|one| is_like(one, owner, &self.member));
        let is_new = |sort: Sort, name: &str| gains(&|one| one.kind == sort && one.name == name);
        let (is_kept, promise) = match self.kind {
            Kind::RenameClass => (
                is_new(Sort::Class, &self.name) && loses(&|one| one.kind == Sort::Class && one.name == self.class),
                "the class does not have its new name",
            ),
            Kind::RenameField | Kind::RenameMethod => (
                is_gone() && gains(&|one| is_like(one, &self.class, &self.name)),
                "the member does not have its new name",
            ),
            Kind::EncapsulateField => (
                self.target(after).is_some_and(|field| field.is_private)
                    && gains(&|one| {
                        one.kind == Sort::Method && one.owner.as_ref() == Some(&self.class) && one.parameters == 0
                    }),
                "the field is not private with a getter",
            ),
            Kind::ChangeSignature => (
                gains(&|one| {
                    is_like(one, &self.class, &self.member)
                        && Some(one.parameters) == target.map(|old| old.parameters + 1)
                }),
                "the method has no more parameters",
            ),
            Kind::MoveToTop => {
                (gains(&|one| one.name == self.class && one.owner.is_none()), "the class is not at the top level")
            }
            Kind::PullUp => {
                (is_gone() && self.parent(before).is_some_and(is_in), "the member has not moved to the superclass")
            }
            Kind::PushDown => (is_gone() && self.heirs(before).all(is_in), "the member has not moved to each subclass"),
            Kind::ExtractMethod => (is_new(Sort::Method, &self.name), "there is no new method"),
            Kind::ExtractVariable => (is_new(Sort::Variable, &self.name), "there is no new variable"),
            Kind::InlineMethod => (is_gone(), "the method is still there"),
            Kind::InlineVariable => (loses(&|one| one.kind == Sort::Variable), "the variable is still there"),
        };
        if !is_kept { Some(promise) } else { None }
    }

    fn target<'a>(&self, declarations: &'a [Declaration]) -> Option<&'a Declaration> {
        let sorts: &[Sort] = match self.kind {
            Kind::RenameField | Kind::EncapsulateField => &[Sort::Field],
            Kind::PullUp | Kind::PushDown => &[Sort::Field, Sort::Method],
            _ => &[Sort::Method],
        };
        declarations.iter().find(|one| one.is(&self.class, &self.member) && sorts.contains(&one.kind))
    }

    fn parent<'a>(&self, declarations: &'a [Declaration]) -> Option<&'a str> {
        Some(&class(declarations, class(declarations, &self.class)?.parent.as_ref()?)?.name)
    }

    fn heirs<'a>(&'a self, declarations: &'a [Declaration]) -> impl Iterator<Item = &'a str> {
        declarations.iter().filter(|one| one.parent.as_ref() == Some(&self.class)).map(|one| one.name.as_str())
    }
}

fn class<'a>(declarations: &'a [Declaration], name: &str) -> Option<&'a Declaration> {
    declarations.iter().find(|one| one.kind == Sort::Class && one.name == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_is_read_back_and_anything_else_is_refused() {
        for (kind, form) in FORMS {
            let read: Refactoring = form.parse().unwrap();
            assert_eq!((read.kind, read.to_string().as_str()), (kind, form));
        }
        for text in [
            "",
            "rename",
            "rename-class A",
            "rename-class A.B",
            "rename-class A 1",
            "rename-field A f g",
            "pull-up A.",
            "pull-up A.m x",
            "extract-method a;b",
            "inline-variable x",
        ] {
            assert!(text.parse::<Refactoring>().is_err(), "{text}");
        }
    }
}
