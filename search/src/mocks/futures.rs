//! Futures for a mock to answer with, or a call to take. Each is complete, so the code's callbacks run at once and on the test's own thread.

use crate::builder::Builder;
use crate::catalog::{Catalog, ClassId, Input, OBJECT, Sources, library};
use crate::executor::Executor;
use crate::program::{Action, Argument};
use throwline_core::Result;
use throwline_core::literal::Literal;

const FUTURES: [&str; 3] =
    ["java.util.concurrent.CompletableFuture", "java.util.concurrent.CompletionStage", "java.util.concurrent.Future"];

impl Catalog {
    pub fn is_future(&self, class: ClassId) -> bool {
        FUTURES.contains(&&*self.class(class).name)
    }

    pub fn load_futures(&mut self, executor: &mut dyn Executor, sources: &Sources) -> Result<()> {
        let keys = [library::NEW_FUTURE, library::COMPLETED_FUTURE, library::FAIL_FUTURE];
        self.load_keys(keys.into_iter(), executor, sources)?;
        Ok(())
    }
}

/// One that has a value, or one that has failed.
pub fn complete_future(builder: &mut Builder, wanted: &Input) -> Option<Argument> {
    let catalog = builder.catalog;
    if builder.chance(60) {
        let value = wanted.arguments.first().cloned().unwrap_or(Input::of(OBJECT));
        // A `Void` has no value but `null`.
        let value = builder.present(&value).unwrap_or(Argument::Literal(Literal::Null));
        return Some(builder.push(Action::Use(catalog.member_named(library::COMPLETED_FUTURE)?), vec![value]));
    }
    // `failedFuture` would be shorter, but Java 8 lacks it.
    let fail = catalog.member_named(library::FAIL_FUTURE)?;
    let failure = builder.present(&catalog.member(fail).inputs[1])?;
    let future = builder.push(Action::Use(catalog.member_named(library::NEW_FUTURE)?), Vec::new());
    builder.push(Action::Use(fail), vec![future.clone(), failure]);
    Some(future)
}
