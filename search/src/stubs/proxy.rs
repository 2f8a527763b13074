//! Stubs for an interface with too many methods to write out, in a project without Mockito: the JDK's `Proxy`.

use super::{Behaviour, Stub};
use crate::catalog::{Catalog, ClassId, MemberId, Origin, Scope};
use crate::render::Names;
use std::collections::BTreeSet;
use throwline_analysis::style::STUB_MESSAGE;

/// One in which every method throws, and one in which each returns `null`.
pub(super) fn stubs(id: ClassId, methods: &[MemberId], catalog: &Catalog) -> Vec<Stub> {
    let class = catalog.class(id);
    // The cast to a generic interface would be unchecked.
    let is_plain_interface =
        class.info.as_ref().is_some_and(|info| info.is_interface && info.type_parameters.is_empty());
    let is_service = class.origin != Origin::Jdk || class.name.starts_with("java.sql.");
    if !is_plain_interface || !is_service || class.scope != Scope::Anywhere || catalog.mocks.maker_of(id).is_some() {
        return Vec::new();
    }
    let stub = |behaviour| Stub {
        class: id,
        behaviour,
        methods: methods.to_vec(),
        constructor: None,
        scope: Scope::Anywhere,
        is_proxy: true,
        failure: None,
    };
    vec![stub(Behaviour::Fails), stub(Behaviour::Idles)]
}

impl Stub {
    /// `lambda_names` are the variables in scope, if the handler may be a lambda.
    pub(super) fn proxy_source(&self, names: &mut Names, lambda_names: Option<&BTreeSet<String>>) -> String {
        let body = if self.fails() {
            format!("throw new {}(\"{STUB_MESSAGE}\");", names.top_level(&self.usual_failure(names.catalog)))
        } else {
            "return null;".to_owned()
        };
        let is_free = |taken: &BTreeSet<String>| ["proxy", "method", "args"].iter().all(|name| !taken.contains(*name));
        let handler = if !lambda_names.is_some_and(is_free) {
            let [interface, object, method] = ["reflect.InvocationHandler", "Object", "reflect.Method"]
                .map(|class| names.top_level(&format!("java.lang.{class}")));
            let head =
                format!("public {object} invoke({object} proxy, {method} method, {object}[] args) throws Exception");
            format!("new {interface}() {{\n    @Override\n    {head} {{\n        {body}\n    }}\n}}")
        } else if self.fails() {
            format!("(proxy, method, args) -> {{\n    {body}\n}}")
        } else {
            "(proxy, method, args) -> null".to_owned()
        };
        let (class, proxy) = (names.of(self.class), names.top_level("java.lang.reflect.Proxy"));
        format!(
            "({class}) {proxy}.newProxyInstance({class}.class.getClassLoader(), new Class<?>[] {{{class}.class}}, {handler})"
        )
    }

    /// The checked exception that most methods declare, as a `Connection`'s do `SQLException`.
    fn usual_failure(&self, catalog: &Catalog) -> String {
        for class in ["java.io.IOException", "java.sql.SQLException"] {
            let declares = |id: &&MemberId| catalog.member(**id).info.checked.iter().any(|own| own == class);
            if 2 * self.methods.iter().filter(declares).count() > self.methods.len() {
                return class.to_owned();
            }
        }
        "java.lang.IllegalStateException".to_owned()
    }
}
