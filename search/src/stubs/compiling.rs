//! Compiles a factory for each stub, so that a program can make one by a plain call.

use super::{Stub, caught, late, overriding, stubs};
use crate::catalog::{Catalog, Scope, Sources, StubTraits};
use crate::executor::Executor;
use std::collections::BTreeMap;
use throwline_core::Result;
use throwline_core::index::Index;

/// The simple name of each class of factories.
pub const STUBS_CLASS: &str = "ThrowlineStubs";
/// For the stubs that need no package of their own.
const PACKAGE: &str = "throwline.stubs";

/// Compiles a class for the explorer from its name and source, and gives the lines with errors.
pub type Compile<'a> = dyn FnMut(&str, &str) -> Result<Vec<u32>> + 'a;

/// Offers those that compile as makers. A maker's `stub` is a position in the result.
pub fn load(
    catalog: &mut Catalog,
    compile: &mut Compile,
    executor: &mut dyn Executor,
    sources: &Sources,
    index: &Index,
) -> Result<Vec<Stub>> {
    let mut stubs = stubs(catalog);
    stubs.extend(late::stub(&stubs, catalog));
    stubs.extend(caught::stubs(&stubs, index, catalog));
    stubs.extend(overriding::stubs(index, catalog));
    let mut factories: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (number, stub) in stubs.iter().enumerate() {
        let package = if let Scope::Package(package) = &stub.scope { package } else { PACKAGE };
        factories.entry(package).or_default().push(stub.factory(number, catalog));
    }
    for (package, lines) in factories {
        let class = compile_class(package, lines, compile)?;
        catalog.load_keys([format!("{class}#").as_str()].into_iter(), executor, sources)?;
        let members = catalog.class_named(&class).map(|class| catalog.class(class).members.clone());
        for id in members.unwrap_or_default() {
            if let Some(number) = catalog.member(id).name.strip_prefix("make$").and_then(|number| number.parse().ok()) {
                let stub: &Stub = &stubs[number];
                catalog.mark_stub(id, number, stub.bulk(), stub.constructor);
                if let Some(method) = stub.answering_method(catalog) {
                    catalog.type_answer(id, method);
                }
                catalog.set_scope(id, stub.scope.clone());
                let traits = StubTraits { fails: stub.fails(), thrown: stub.failure, methods: stub.methods.clone() };
                catalog.stubs.insert(id, traits);
                catalog.offer(vec![id]);
            }
        }
    }
    Ok(stubs)
}

/// Leaves out the lines that do not compile, and gives the class's name.
fn compile_class(package: &str, mut lines: Vec<String>, compile: &mut Compile) -> Result<String> {
    let (class, header) = if package.is_empty() {
        (STUBS_CLASS.to_owned(), String::new())
    } else {
        (format!("{package}.{STUBS_CLASS}"), format!("package {package}; "))
    };
    // javac reports errors of one phase at a time.
    for _ in 0..4 {
        let errors = compile(&class, &format!("{header}public class {STUBS_CLASS} {{\n{}\n}}", lines.join("\n")))?;
        if errors.is_empty() {
            break;
        }
        for line in errors {
            if let Some(factory) = lines.get_mut((line as usize).wrapping_sub(2)) {
                factory.clear();
            }
        }
    }
    Ok(class)
}
