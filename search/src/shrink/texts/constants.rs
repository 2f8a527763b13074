//! A text that the project has a name for is called by that name, so that the test outlives a change to it.

use crate::catalog::{Catalog, MemberId};
use crate::goal::each_expression;
use crate::program::{Argument, Program, Step};
use crate::shrink::{Judge, arguments};
use throwline_core::Result;
use throwline_core::body::Form;
use throwline_core::index::{Index, MethodId};
use throwline_core::java::Value;
use throwline_core::literal::Literal;

/// A shorter one, such as a separator, reads better as it is.
const MIN_LENGTH: usize = 3;

/// Only the constants count that `methods` use. Any other may have the same value by chance.
pub fn use_named_constants(methods: &[MethodId], index: &Index, judge: &mut dyn Judge) -> Result<()> {
    for (constant, text) in constants_used(methods, index, judge.catalog()) {
        let (winner, text) = (judge.winner(), Argument::Literal(Literal::Text(text.into())));
        // A stub would still spell it out.
        if winner.calls.iter().flat_map(|call| call.arguments.iter().flatten().flatten()).any(|asked| *asked == text) {
            continue;
        }
        let mut named = winner.program.after(&Program { steps: vec![Step::of(constant, Vec::new())] });
        for (at, position) in arguments(&named).collect::<Vec<_>>() {
            if named.steps[at].arguments[position] == text {
                named.steps[at].arguments[position] = Argument::Result(0);
            }
        }
        if !named.uses(0).is_empty() {
            judge.still_wins_whole(named)?;
        }
    }
    Ok(())
}

fn constants_used(methods: &[MethodId], index: &Index, catalog: &Catalog) -> Vec<(MemberId, String)> {
    let mut constants = Vec::new();
    for method in methods {
        each_expression(index, *method, &mut |expression| {
            if let Form::Constant { owner, name, value: Value::Text(text) } = &expression.form
                && text.len() >= MIN_LENGTH
                && let Some(class) = catalog.class_of_type(owner)
                && let Some(constant) = catalog.member_named(&format!("{}#{name}", catalog.class(class).name))
            {
                constants.push((constant, text.clone()));
            }
        });
    }
    constants
}
