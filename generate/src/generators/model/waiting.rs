//! A future, a `Mono` or a `Flux` holds its exception until someone waits for it, and a model's test seldom does.

use super::refine::Focus;
use throwline_analysis::syntax::parse_statements;

/// Another thread may fail the future a little later. A wrong guess never completes, so the wait has to end.
const WAIT_SECONDS: u32 = 5;

/// The ways to wait for what the call gives, whose type is `returns`, and for each future that the set-up declares.
pub(super) fn with_waits(focus: &Focus, returns: &str) -> Vec<Focus> {
    let Focus { setup, call } = focus;
    let waited = match returns {
        "reactor.core.publisher.Mono" => Some(format!("{call}.block()")),
        "reactor.core.publisher.Flux" => Some(format!("{call}.blockLast()")),
        "java.util.concurrent.CompletableFuture" => Some(unwrapping(call)),
        "java.util.concurrent.CompletionStage" => Some(unwrapping(&format!("{call}.toCompletableFuture()"))),
        _ => None,
    };
    let mut forms = Vec::from_iter(waited.map(|call| Focus { setup: setup.clone(), call }));
    for statement in setup.iter().filter(|statement| statement.contains("CompletableFuture<")) {
        for future in parse_statements(statement).into_iter().flatten().flat_map(|parsed| parsed.declares) {
            forms.push(Focus { setup: [setup.clone(), vec![format!("{call};")]].concat(), call: unwrapping(&future) });
        }
    }
    forms
}

/// The same wait for a file or project in which `ExecutionException` or `TimeUnit` means another class. It is `None` if the
/// call is no such wait.
pub(super) fn with_full_names(focus: &Focus) -> Option<Focus> {
    let (start, _) = focus.call.rsplit_once(&wait_and_unwrap(""))?;
    Some(Focus { setup: focus.setup.clone(), call: format!("{start}{}", wait_and_unwrap("java.util.concurrent.")) })
}

/// A lambda's body that throws what the future fails with.
fn unwrapping(future: &str) -> String {
    format!("{{\n    try {{\n        {future}{}", wait_and_unwrap(""))
}

/// What follows the future in that body. `prefix` goes before the names of the JDK's classes.
fn wait_and_unwrap(prefix: &str) -> String {
    format!(
        ".get({WAIT_SECONDS}, {prefix}TimeUnit.SECONDS);\n    }} catch ({prefix}ExecutionException wrapper) {{\n        \
         throw wrapper.getCause();\n    }}\n}}"
    )
}
