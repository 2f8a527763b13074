//! A future, a `Mono` or a `Flux` holds its exception until someone waits for it, and a model's test seldom does.

use super::refine::Focus;
use throwline_analysis::syntax::parse_statements;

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

/// A lambda's body that throws what the future failed with. `getNow` cannot hang, as `join` would on a wrong guess.
fn unwrapping(future: &str) -> String {
    format!(
        "{{\n    try {{\n        {future}.getNow(null);\n    }} catch (CompletionException wrapper) {{\n        \
         throw wrapper.getCause();\n    }}\n}}"
    )
}
