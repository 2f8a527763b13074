//! Gives code that reflects a class which was made for the test, where the search took any that would do.

use super::Judge;
use super::telling::with_all;
use crate::catalog::{Catalog, ClassId, Kind, Member, OBJECT, Origin, library};
use crate::program::{Action, Argument, Program, Step};
use crate::samples::{SAMPLES, Sample};
use throwline_core::Result;
use throwline_core::literal::Literal;

/// A class of the JDK or of the main sources gives way to a sample, if the throw depends on what is in it. The classes of the
/// project's own tests stay, since their authors wrote them for this.
pub fn use_samples(judge: &mut dyn Judge) -> Result<()> {
    let samples: Vec<ClassId> =
        SAMPLES.iter().filter_map(|sample| judge.catalog().class_named(&sample.binary_name())).collect();
    let program = judge.program();
    let Some((at, old)) = borrowed_class(&program, judge.catalog()) else { return Ok(()) };
    for (number, sample) in samples.iter().copied().enumerate().take_while(|(_, sample)| *sample != old) {
        let catalog = judge.catalog();
        let reflected = reflected_kind(&program.steps[at], catalog);
        // Where even a plain bean will do, any class will, and `String.class` needs no declaration.
        let is_any_class = number == 0 && reflected.is_none() && catalog.class(old).origin == Origin::Jdk;
        let renamed = with_class(&program, old, sample, catalog);
        let programs = match reflected {
            Some(kind) => {
                members_of(sample, kind, catalog).map(|member| with_member(&renamed, at, member, catalog)).collect()
            }
            None => vec![renamed],
        };
        if judge.takes_first_of(programs)? {
            if is_any_class {
                judge.still_wins_whole(program)?;
            } else if reflected.is_some() {
                // An object of another class would be a second fault, unless it is the one that the test is about.
                let with_instance = with_objects(&judge.program(), |class| class == OBJECT, sample, judge.catalog());
                judge.still_wins_whole(with_instance)?;
            }
            break;
        }
    }
    Ok(())
}

/// The first step with a class literal that a sample could stand for, and that class. A member's class comes first.
fn borrowed_class(program: &Program, catalog: &Catalog) -> Option<(usize, ClassId)> {
    let mut found = Vec::new();
    for (at, _, literal) in program.literals() {
        if let Literal::Class(name) = literal
            && let Some(id) = catalog.class_named(name)
            && !matches!(program.steps[at].action, Action::Array(_))
            && (matches!(catalog.class(id).origin, Origin::Jdk | Origin::Main) || Sample::named(name).is_some())
        {
            found.push((at, id));
        }
    }
    found.into_iter().min_by_key(|(at, _)| reflected_kind(&program.steps[*at], catalog).is_none())
}

/// What the step gets from a class, if it is a call such as `getDeclaredField`.
fn reflected_kind(step: &Step, catalog: &Catalog) -> Option<Kind> {
    let key = catalog.key(step.member()?);
    library::REFLECTING.iter().find(|(.., getter)| *getter == key).map(|(kind, ..)| *kind)
}

fn members_of(class: ClassId, kind: Kind, catalog: &Catalog) -> impl Iterator<Item = &Member> {
    catalog.class(class).members.iter().map(|id| catalog.member(*id)).filter(move |member| member.kind == kind)
}

/// With the sample for each literal of the `old` class, and for each new object of it.
fn with_class(program: &Program, old: ClassId, sample: ClassId, catalog: &Catalog) -> Program {
    let literal = |class: ClassId| Literal::Class(catalog.class(class).name.clone());
    let renamed = with_all(program, &literal(old), literal(sample));
    with_objects(&renamed, |class| old != OBJECT && catalog.is_a(class, old), sample, catalog)
}

/// With a new sample for each new object whose class `is_replaced`, unless it is made from other objects.
fn with_objects(
    program: &Program,
    is_replaced: impl Fn(ClassId) -> bool,
    sample: ClassId,
    catalog: &Catalog,
) -> Program {
    let mut changed = program.clone();
    let Some(constructor) = catalog.member_named(&format!("{}#<init>()", catalog.class(sample).name)) else {
        return changed;
    };
    for step in &mut changed.steps[..program.steps.len() - 1] {
        let is_new = step
            .member()
            .map(|id| catalog.member(id))
            .is_some_and(|maker| maker.kind == Kind::Constructor || maker.stub.is_some());
        if is_new && is_replaced(step.static_type(catalog)) && step.needs().next().is_none() {
            *step = Step::of(constructor, Vec::new());
        }
    }
    changed
}

/// With step `at` asking for this member by its name and its parameters.
fn with_member(program: &Program, at: usize, member: &Member, catalog: &Catalog) -> Program {
    let mut changed = program.clone();
    if member.kind != Kind::Constructor {
        changed = changed.with(at, 1, Argument::Literal(Literal::Text(member.name.as_str().into())));
    }
    if member.kind == Kind::Read {
        return changed;
    }
    let position = changed.steps[at].arguments.len() - 1;
    let class_of = |class: ClassId| Argument::Literal(Literal::Class(catalog.class(class).name.clone()));
    let array = changed.steps[at].input(position, catalog).class;
    let arguments = member.parameters().iter().map(|input| class_of(input.class)).collect();
    changed.with_object(
        at,
        position,
        &Program { steps: vec![Step { action: Action::Array(array), arguments, made: Some(array) }] },
    )
}
