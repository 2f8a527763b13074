//! Programs from the calls that the existing tests made.

mod as_written;
mod mocks;

pub use as_written::as_written;
pub use mocks::stubbed_calls;

use crate::catalog::{Catalog, ClassId, Origin, Scope, VOID, library};
use crate::mocks::Role;
use crate::program::{Action, Argument, Program, Step};
use std::collections::BTreeSet;
use std::path::Path;
use throwline_core::baseline::{Recording, TestId};
use throwline_core::literal::Literal;

const MAX_STEPS: usize = 48;

/// The keys of the members, and the names of the classes, that a recording uses.
pub fn names(recording: &Recording) -> impl Iterator<Item = &str> {
    let words = recording.calls.iter().flat_map(|call| call.text.split(' ').enumerate());
    let names = words.filter_map(|(position, word)| if position == 0 { Some(word) } else { word.strip_prefix('k') });
    names.filter(|name| !mocks::is_special(name))
}

/// One program for each test that `is_wanted`. `folder` is the one that the tests ran in.
pub fn programs(
    recording: &Recording,
    is_wanted: &dyn Fn(&TestId) -> bool,
    catalog: &Catalog,
    folder: &Path,
) -> Vec<Program> {
    by_test(recording, &recorded_steps(recording, is_wanted, catalog, folder), catalog)
}

/// One for each call, unless no program can repeat it.
fn recorded_steps(
    recording: &Recording,
    is_wanted: &dyn Fn(&TestId) -> bool,
    catalog: &Catalog,
    folder: &Path,
) -> Vec<Option<Step>> {
    let mut steps: Vec<Option<Step>> = Vec::with_capacity(recording.calls.len());
    for (at, call) in recording.calls.iter().enumerate() {
        let is_usable = |step: &Step| step.needs().all(|needed| steps.get(needed).is_some_and(Option::is_some));
        let is_allowed = call.test.as_ref().is_none_or(is_wanted);
        let plain = || step(&call.text, catalog, folder).filter(|step| !mocks::is_of_no_use(step, &steps, catalog));
        let step = mocks::step(&recording.calls, at, catalog).or_else(plain);
        steps.push(step.filter(|step| is_allowed && is_usable(step)));
    }
    steps
}

/// Each test's own steps, after those of the set-up that they need.
fn by_test(recording: &Recording, steps: &[Option<Step>], catalog: &Catalog) -> Vec<Program> {
    // The calls outside any test that change each object.
    let mut set_up: Vec<Vec<usize>> = vec![Vec::new(); steps.len()];
    for (at, step) in steps.iter().enumerate().filter(|(at, _)| recording.calls[*at].test.is_none()) {
        if let Some(receiver) =
            step.as_ref().filter(|step| step.has_receiver(catalog)).and_then(|step| step.arguments[0].step())
        {
            set_up[receiver].push(at);
        }
    }

    let numbered: Vec<usize> = (0..steps.len()).collect();
    let runs = numbered.chunk_by(|a, b| recording.calls[*a].test == recording.calls[*b].test);
    let program = |run: &[usize]| {
        let (mut kept, mut pending) = (BTreeSet::new(), run.to_vec());
        while let Some(at) = pending.pop() {
            if let Some(step) = steps[at].as_ref()
                && at <= run[run.len() - 1]
                && kept.insert(at)
            {
                pending.extend(step.needs().chain(set_up[at].iter().copied()));
            }
        }
        let kept: Vec<usize> = kept.into_iter().collect();
        let renumbered =
            |at: &usize| Some(steps[*at].as_ref()?.renumbered(|old| kept.binary_search(&old).unwrap_or_default()));
        Program { steps: kept.iter().filter_map(renumbered).take(MAX_STEPS).collect() }
    };
    runs.filter(|run| recording.calls[run[0]].test.is_some())
        .map(program)
        .filter(|program| !program.steps.is_empty())
        .collect()
}

fn step(text: &str, catalog: &Catalog, folder: &Path) -> Option<Step> {
    let mut words = text.split(' ');
    let head = words.next()?;
    let mut arguments: Vec<Argument> = words.map(Argument::from_token).collect::<Option<_>>()?;
    let mut key = head;
    for argument in &mut arguments {
        match argument {
            Argument::Literal(Literal::Class(name))
                if catalog.class(catalog.class_named(name)?).scope == Scope::Nowhere =>
            {
                return None;
            }
            // No test may hold a path of this machine.
            Argument::Literal(Literal::Text(text)) if head == library::NEW_FILE && Path::new(&**text).is_absolute() => {
                let path = Path::new(&**text);
                *text = match path.strip_prefix(folder) {
                    Ok(relative) => relative.to_str()?.replace('\\', "/").into(),
                    Err(_) => {
                        key = library::SCRATCH_ABSENT;
                        format!("file.{}", path.extension().and_then(|extension| extension.to_str()).unwrap_or("txt"))
                            .into()
                    }
                };
            }
            Argument::Literal(Literal::Text(text))
                if [folder, &std::env::temp_dir()].iter().any(|path| text.contains(&*path.to_string_lossy())) =>
            {
                return None;
            }
            _ => {}
        }
    }
    let (action, made): (Action, ClassId) = if head.starts_with('[') {
        catalog.class_named(head).map(|class| (Action::Array(class), class))?
    } else {
        let id = catalog.member_named(key)?;
        let id = catalog.callable(id, catalog.member(id).owner).filter(|id| !catalog.is_risky(*id))?;
        let member = catalog.member(id);
        let is_plumbing = catalog.class(member.owner).origin == Origin::Jdk
            && (["getClass", "size", "isEmpty", "hasNext", "length", "contains", "containsKey"]
                .contains(&member.name.as_str())
                || member.name.starts_with("shuffle"));
        let has_object = !member.has_receiver() || arguments.first()?.step().is_some();
        if member.inputs.len() != arguments.len() || !has_object || is_plumbing {
            return None;
        }
        (Action::Use(id), member.result)
    };
    Some(Step { action, arguments, made: Some(made).filter(|class| *class != VOID) })
}

/// The same program with each text and byte array that a step made written out, so that it can be
/// corrupted. `values` are the tokens of its results.
pub fn spelt_out(program: &Program, values: &[Option<String>]) -> Option<Program> {
    let mut changed = program.clone();
    for argument in changed.steps.iter_mut().flat_map(|step| &mut step.arguments) {
        let value = argument.step().and_then(|step| Literal::from_token(values.get(step)?.as_deref()?));
        if let Some(literal @ (Literal::Text(_) | Literal::Bytes(_))) = value {
            *argument = Argument::Literal(literal);
        }
    }
    if changed != *program { Some(changed.without_orphans(program)) } else { None }
}

/// The same program with a copy of the first small data file that it names, so that its bytes can be corrupted.
pub fn with_files_spelt_out(program: &Program, catalog: &Catalog) -> Option<Program> {
    let (at, position, file) = program.literals().find_map(|(at, position, literal)| match literal {
        Literal::Text(path) => {
            Some((at, position, catalog.data_files.get(&**path).filter(|file| file.content.is_some())?))
        }
        _ => None,
    })?;
    let extension = Path::new(&file.path).extension().and_then(|extension| extension.to_str()).unwrap_or("dat");
    let arguments = [Literal::Text(format!("file.{extension}").into()), Literal::Bytes(file.content.clone()?)];
    let step = |key: &str, arguments: Vec<Argument>| {
        let id = catalog.member_named(key)?;
        Some(Step { action: Action::Use(id), arguments, made: Some(catalog.member(id).result) })
    };
    let copy = step(library::SCRATCH_FILE, arguments.map(Argument::Literal).to_vec())?;
    if program.steps[at].member() == catalog.member_named(library::NEW_FILE) {
        let mut changed = program.clone();
        changed.steps[at] = copy;
        return Some(changed);
    }
    let path = step(library::FILE_PATH, vec![Argument::Result(0)])?;
    Some(program.with_object(at, position, &Program { steps: vec![copy, path] }))
}

/// Each call of the project that takes something, with only what it needs and the stubs before it. Such a part is a far
/// better parent than the whole test.
pub fn calls<'a>(program: &'a Program, catalog: &'a Catalog) -> impl Iterator<Item = Program> + 'a {
    let takes_something = |at: &usize| {
        let member = program.steps[*at].member().map(|id| catalog.member(id));
        member.is_some_and(|member| {
            member.role == Role::Plain
                && catalog.class(member.owner).origin == Origin::Main
                && !member.inputs.is_empty()
        })
    };
    (0..program.steps.len()).filter(takes_something).map(|at| program.slice_with_stubs(at, catalog))
}
