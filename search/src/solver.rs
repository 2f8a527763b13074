//! The `solver` generator: calls a way to the throw with the values that z3 chose, on objects that
//! are built to have them. What the guard leaves open is drawn at random.

use crate::builder::Builder;
use crate::catalog::{BYTES, CHARS, Input, Kind, MemberId, STRING, library};
use crate::goal::EntryCall;
use crate::goal::{Writer, Writers};
use crate::program::{Action, Argument};
use crate::values::{pick, pick_weighted};
use throwline_analysis::guard::{Choice, Solution};
use throwline_core::java::{Type, Value};
use throwline_core::literal::Literal;

/// A longer list of elements has no place in a test's source.
const MAX_ELEMENTS: usize = 12;

/// Adds a call towards the throw.
pub fn call_toward_goal(builder: &mut Builder, writers: &Writers) -> Option<Argument> {
    let goal = builder.goal;
    builder.sign_in();
    if let Some((entry, solution)) = pick(&goal.solved, builder.rng)
        && builder.chance(60)
    {
        return call(builder, writers, entry, solution);
    }
    let nearest = goal.entries.first()?.distance;
    let usable: Vec<&EntryCall> = goal.entries.iter().filter(|entry| builder.can_use(entry.member)).collect();
    let entry = pick_weighted(&usable, builder.rng, |entry| entry.weight(nearest))?;
    call(builder, writers, entry, &Solution::new())
}

fn call(builder: &mut Builder, writers: &Writers, entry: &EntryCall, solution: &Solution) -> Option<Argument> {
    let member = builder.catalog.member(entry.member);
    // Called through a supertype, the method's parameters may have other names than in the guard.
    let own = builder.catalog.class(entry.receiver).members.iter().map(|id| builder.catalog.member(*id));
    let named = own.into_iter().find(|own| own.info.key == member.info.key).unwrap_or(member);
    let mut has_receiver = true;
    let result = builder.call(entry.member, &mut |builder, position| {
        let is_receiver = position == 0 && member.has_receiver();
        if is_receiver && member.kind == Kind::Constructor {
            return None;
        }
        let input = if is_receiver { &Input::of(entry.receiver) } else { &named.inputs[position] };
        let parameter = if is_receiver { None } else { Some(&*input.name) };
        let about = solution.iter().filter(|(place, _)| place.parameter.as_deref() == parameter);
        let fields: Vec<(&str, &Choice)> =
            about.clone().filter_map(|(place, choice)| Some((place.field.as_deref()?, choice))).collect();
        match about.clone().find(|(place, _)| place.field.is_none()) {
            Some((_, choice)) if *choice != Choice::Present => chosen(builder, input, choice),
            None if !is_receiver => None,
            _ => {
                let object = with_fields(builder, writers, input, &fields, is_receiver);
                has_receiver &= object.is_some() || !is_receiver;
                object
            }
        }
    });
    let result = result.filter(|_| has_receiver)?;
    // The throw may be in a lambda that its method only returns.
    if member.source == Some(builder.goal.method)
        && let Some(lambda) = builder.catalog.method_of_lambda(member.result)
        && builder.chance(50)
    {
        return builder.call_on(lambda, &result);
    }
    Some(result)
}

fn chosen(builder: &mut Builder, input: &Input, choice: &Choice) -> Option<Argument> {
    let (catalog, class) = (builder.catalog, builder.catalog.class(input.class));
    let ty = class.primitive.as_ref();
    Some(Argument::Literal(match choice {
        Choice::Value(Value::Null) if !class.is_primitive => Literal::Null,
        Choice::Value(Value::Boolean(flag)) => {
            Literal::number(ty.filter(|ty| **ty == Type::Boolean)?, i64::from(*flag))
        }
        Choice::Value(Value::Integer(number)) => Literal::number(ty?, *number),
        Choice::Value(Value::Floating(bits)) => {
            Literal::floating(ty.filter(|ty| ty.is_floating())?, f64::from_bits(*bits))
        }
        // z3 knows little of what else a text must be, so a plain one of its making often gives way.
        Choice::Value(Value::Text(text)) if text == "a" && builder.rng.bool() => return builder.present(input),
        Choice::Value(Value::Text(text)) if catalog.is_a(STRING, input.class) => Literal::Text(text.as_str().into()),
        Choice::EnumConstant(name) => {
            return builder.call(catalog.member_named(&format!("{}#{name}", class.name))?, &mut |_, _| None);
        }
        Choice::Size(1) if builder.rng.bool() => return builder.present(input),
        Choice::Size(size) if input.class == BYTES => Literal::Bytes(vec![0; *size].into()),
        Choice::Size(size) if input.class == CHARS => Literal::Chars("a".repeat(*size).into()),
        Choice::Size(size @ ..=MAX_ELEMENTS) => return sized(builder, input, *size),
        Choice::Size(size) if let Some(copies) = copies(builder, input, *size) => return Some(copies),
        Choice::Numbers(numbers) if input.class == BYTES => {
            Literal::Bytes(numbers.iter().map(|number| *number as u8).collect())
        }
        Choice::Numbers(numbers) if input.class == CHARS => {
            Literal::Chars(String::from_utf16_lossy(&Vec::from_iter(numbers.iter().map(|unit| *unit as u16))).into())
        }
        Choice::Numbers(numbers) if numbers.len() <= MAX_ELEMENTS => {
            let element = catalog.class(class.element?).primitive.as_ref()?;
            let elements = numbers.iter().map(|number| Argument::Literal(Literal::number(element, *number)));
            return Some(builder.push(Action::Array(input.class), elements.collect()));
        }
        _ => return builder.present(input),
    }))
}

/// A long list has one element many times.
fn copies(builder: &mut Builder, input: &Input, size: usize) -> Option<Argument> {
    let catalog = builder.catalog;
    let maker =
        catalog.member_named(library::COPIES).filter(|id| catalog.is_a(catalog.member(*id).result, input.class))?;
    let element = builder.present(input.arguments.first()?)?;
    let count = Argument::Literal(Literal::number(&Type::Int, i64::try_from(size).ok()?));
    Some(builder.push(Action::Use(maker), vec![count, element]))
}

fn sized(builder: &mut Builder, input: &Input, size: usize) -> Option<Argument> {
    let catalog = builder.catalog;
    if catalog.class(input.class).element.is_some() {
        return Some(builder.array(input, size));
    }
    let makes = |id: &MemberId| catalog.is_a(catalog.member(*id).result, input.class);
    let is_empty =
        |id: &MemberId| catalog.member(*id).inputs.is_empty() && catalog.member(*id).kind == Kind::Constructor;
    if size == 0 {
        return builder.call(catalog.makers(input.class).iter().copied().find(is_empty)?, &mut |_, _| None);
    }
    let (as_list, new_set) = (catalog.member_named(library::AS_LIST)?, catalog.member_named(library::NEW_SET)?);
    let elements = Input { arguments: input.arguments.clone(), ..catalog.member(as_list).inputs[0].clone() };
    let list = builder.call(as_list, &mut |builder, _| Some(builder.array(&elements, size)))?;
    if makes(&as_list) { Some(list) } else { builder.call_on(Some(new_set).filter(makes)?, &list) }
}

/// An object whose fields have the chosen values, by its constructor, its builder or its setters.
fn with_fields(
    builder: &mut Builder,
    writers: &Writers,
    input: &Input,
    fields: &[(&str, &Choice)],
    is_receiver: bool,
) -> Option<Argument> {
    let catalog = builder.catalog;
    let set = |builder: &mut Builder, member: MemberId, receiver: Option<&Argument>| {
        builder.call(member, &mut |builder, position| {
            let sets = |field: &str| {
                writers.of(field).iter().any(|writer| writer.member == member && writer.from == Some(position))
            };
            let choice = fields.iter().find(|(field, _)| sets(field)).map(|(_, choice)| *choice);
            match receiver {
                Some(receiver) if position == 0 => Some(receiver.clone()),
                _ => chosen(builder, &catalog.member(member).inputs[position], choice?),
            }
        })
    };
    let usable = |builder: &Builder, field: &str, fits: &dyn Fn(MemberId) -> bool| -> Vec<Writer> {
        writers
            .of(field)
            .iter()
            .copied()
            .filter(|writer| builder.can_use(writer.member) && fits(writer.member))
            .collect()
    };
    let change = |builder: &mut Builder, object: &Argument| {
        let class = builder.steps[object.step()?].made?;
        let fits = |id: MemberId| catalog.member(id).has_receiver() && catalog.is_a(class, catalog.member(id).owner);
        for (field, _) in fields {
            // The field may have its value already.
            if let Some(writer) = pick(&usable(builder, field, &fits), builder.rng)
                && builder.rng.bool()
            {
                set(builder, writer.member, Some(object))?;
            }
        }
        Some(())
    };

    let makers = catalog.makers(input.class);
    let field = pick(fields, builder.rng).map(|(field, _)| *field).unwrap_or_default();
    let direct = usable(builder, field, &|id| {
        let member = catalog.member(id);
        makers.contains(&id) && (member.kind == Kind::Constructor || !member.has_receiver())
    });
    let is_builders = |id: &MemberId| {
        let maker = catalog.member(*id);
        maker.has_receiver()
            && maker.owner != input.class
            && writers.of(field).iter().any(|writer| catalog.member(writer.member).owner == maker.owner)
    };
    let builds: Vec<MemberId> = makers.iter().copied().filter(is_builders).collect();
    let object = match (builder.rng.u32(..3), pick(&direct, builder.rng), pick(&builds, builder.rng)) {
        (0, Some(writer), _) => set(builder, writer.member, None),
        (1, _, Some(build)) => {
            let helper = builder.new_object(&catalog.member(*build).inputs[0])?;
            change(builder, &helper)?;
            builder.call_on(*build, &helper)
        }
        _ if is_receiver => builder.object(input),
        _ => builder.present(input),
    }?;
    change(builder, &object);
    while is_receiver && builder.chance(25) {
        builder.change(&object);
    }
    Some(object)
}
