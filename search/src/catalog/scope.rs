//! From where a test can name a class or a member.

use std::sync::Arc;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scope {
    Anywhere,
    Package(Arc<str>),
    /// Only in one test class, given by binary name.
    TestClass(Arc<str>),
    Nowhere,
}

pub fn package_of(binary_name: &str) -> &str {
    binary_name.rsplit_once('.').map_or("", |(package, _)| package)
}

impl Scope {
    /// Where both hold.
    pub fn and(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Anywhere, only) | (only, Self::Anywhere) => only.clone(),
            (Self::Package(package), file @ Self::TestClass(class))
            | (file @ Self::TestClass(class), Self::Package(package))
                if package_of(class) == &**package =>
            {
                file.clone()
            }
            _ if self == other => self.clone(),
            _ => Self::Nowhere,
        }
    }

    pub fn allows(&self, other: &Self) -> bool {
        *other == Self::Anywhere || self.and(other) != Self::Nowhere
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_class_lies_in_its_package_and_in_no_other() {
        let (own, other, class) =
            (Scope::Package("a".into()), Scope::Package("a.b".into()), Scope::TestClass("a.T".into()));
        assert_eq!(own.and(&class).and(&Scope::Anywhere), class);
        assert!(!class.allows(&other) && !own.allows(&other) && !class.allows(&Scope::TestClass("a.U".into())));
    }
}
