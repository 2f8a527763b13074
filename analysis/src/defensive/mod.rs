//! Finds the throws that no sensible test can fire, such as the `catch` of an `IOException` around a `StringBuilder`.
//!
//! No generator tries such a throw, so a rule that is wrong costs the user a test. Whatever a rule does not fully
//! understand is therefore not defensive.

mod catches;
mod jdk;
mod locals;
mod switches;
mod values;

use crate::enclosing::Enclosing;
use crate::traces::simple_name;
use throwline_core::body::Statement;
use throwline_core::index::{Access, Index, MethodKind, ThrowId};

#[derive(Debug, PartialEq, Eq)]
pub struct Defence {
    /// A clause such as "every JVM has the charset UTF-8".
    pub reason: String,
    /// Not even reflection, a mock or an unusual JDK can fire the throw.
    pub is_proof: bool,
}

/// A rule for a JDK method that cannot fail belongs in `jdk.rs`.
const RULES: [fn(&Index, &Enclosing) -> Option<Defence>; 4] = [
    catches::nothing_to_catch,
    switches::default_of_full_switch,
    switches::after_full_switch,
    constructor_of_utility_class,
];

pub fn why_defensive(index: &Index, id: ThrowId) -> Option<Defence> {
    let enclosing = Enclosing::of(index, id)?;
    RULES.iter().find_map(|rule| rule(index, &enclosing))
}

impl Defence {
    fn because(reason: String) -> Self {
        Self { reason, is_proof: false }
    }
}

/// `private Strings() { throw new AssertionError(); }`
fn constructor_of_utility_class(index: &Index, enclosing: &Enclosing) -> Option<Defence> {
    let constructor = index.method(enclosing.method);
    if constructor.kind != MethodKind::Constructor
        || constructor.access != Access::Private
        || !constructor.parameters.is_empty()
    {
        return None;
    }
    // A constructor that can also succeed may be there for a framework to call.
    if !enclosing.statements[1..].iter().all(|around| matches!(around, Statement::Block(_))) {
        return None;
    }
    for id in index.method_ids() {
        let other = index.method(id);
        let is_for_instances = other.owner == constructor.owner && !other.is_static && id != enclosing.method;
        if is_for_instances || other.calls.iter().any(|call| call.callee == enclosing.method) {
            return None;
        }
    }
    let class = simple_name(&index.owner(enclosing.method).name);
    Some(Defence::because(format!("nothing calls the private constructor of the utility class {class}")))
}
