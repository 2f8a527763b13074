//! The changes to one value of a test that could make its call succeed.

use crate::catalog::{Catalog, Input, OBJECT, Origin, STRING, library};
use crate::mocks::{Answer, Role};
use crate::pool::Pool;
use crate::program::{Action, Argument, Program, Step};
use crate::shrink::boundaries::with_size;
use crate::shrink::objects::takes_sized_bytes;
use crate::shrink::plain_values::{Ordinary, plain_object, values, written_objects};
use crate::shrink::{arguments, literals, nulls};
use throwline_core::java::Type;
use throwline_core::literal::Literal;

const MAX_EXAMPLES: usize = 6;
/// Enough for the constants of most enums.
const MAX_WRITTEN: usize = 6;
const MAX_RECIPES: usize = 2;
/// Of keys and hashes.
const USUAL_LENGTHS: [i64; 2] = [16, 32];
/// That of three plain steps.
const MAX_RECIPE_SIZE: usize = 60;

/// Another value for one argument.
#[derive(Clone)]
pub struct Edit {
    pub step: usize,
    pub position: usize,
    pub value: Answer,
}

impl Edit {
    pub fn is_in_place_of(&self, other: &Self) -> bool {
        (self.step, self.position) == (other.step, other.position)
    }
}

/// `program` with all these edits.
pub fn edited(program: &Program, edits: &[Edit]) -> Program {
    let (mut recipes, mut values) = (Program::default(), Vec::new());
    for edit in edits {
        values.push(match &edit.value {
            Answer::Literal(literal) => Argument::Literal(literal.clone()),
            Answer::Made(recipe) => {
                recipes = recipe.after(&recipes);
                Argument::Result(recipes.steps.len() - 1)
            }
        });
    }
    let before = program.after(&recipes);
    let mut changed = before.clone();
    for (edit, value) in edits.iter().zip(values) {
        changed.steps[edit.step + recipes.steps.len()].arguments[edit.position] = value;
    }
    changed.without_orphans(&before)
}

/// Those of the last steps come first. `constants` are values that the code on the way to the throw knows.
pub fn edits_of(program: &Program, constants: &[Literal], (catalog, pool): (&Catalog, &Pool)) -> Vec<Edit> {
    let mut places: Vec<(usize, usize)> = arguments(program).collect();
    places.sort_by_key(|(step, _)| std::cmp::Reverse(*step));
    let mut edits = Vec::new();
    for (at, position) in places {
        let step = &program.steps[at];
        if !takes_test_value(step, position, catalog) {
            continue;
        }
        let input = step.input(position, catalog);
        let others = match &step.arguments[position] {
            Argument::Literal(Literal::Null) => stand_ins(&input, catalog, pool),
            Argument::Literal(own) => {
                other_literals(own, step, position, constants, catalog, pool).into_iter().map(Answer::Literal).collect()
            }
            Argument::Result(made) if is_empty_holder(&program.steps[*made], catalog) => {
                holders_of_one(&input, catalog, pool).into_iter().map(Answer::Made).collect()
            }
            Argument::Result(_) => {
                written_objects(&input, catalog).into_iter().take(MAX_WRITTEN).map(Answer::Made).collect()
            }
        };
        edits.extend(others.into_iter().map(|value| Edit { step: at, position, value }));
    }
    edits
}

/// Whether the project gets this argument, or a mock answers with it.
fn takes_test_value(step: &Step, position: usize, catalog: &Catalog) -> bool {
    let Some(member) = step.member().map(|id| catalog.member(id)) else { return false };
    match member.role {
        Role::Answer(_) | Role::Injection => position == 1,
        Role::Plain | Role::Helper => {
            let is_own = matches!(catalog.class(member.owner).origin, Origin::Main | Origin::Fixture);
            (is_own && (position > 0 || !member.has_receiver())) || takes_sized_bytes(step, catalog)
        }
        _ => false,
    }
}

fn other_literals(
    own: &Literal,
    step: &Step,
    position: usize,
    constants: &[Literal],
    catalog: &Catalog,
    pool: &Pool,
) -> Vec<Literal> {
    let mut examples = step.member().map_or(Vec::new(), |id| pool.examples(id, position).to_vec());
    examples.sort_by_key(|example| std::cmp::Reverse(likeness(example, own)));
    examples.truncate(MAX_EXAMPLES);
    let mut all = literals::choices(step, position, catalog);
    match own {
        Literal::Primitive(ty @ Type::Boolean, flag) => all = vec![Literal::number(ty, i64::from(*flag == 0))],
        Literal::Primitive(ty, _) => {
            all.extend(examples);
            let neighbours =
                own.as_integer().into_iter().flat_map(|own| [own.saturating_sub(1), own.saturating_add(1)]);
            let numbers = constants.iter().filter_map(Literal::as_integer).chain(neighbours);
            all.extend(numbers.map(|number| Literal::number(ty, number)));
        }
        Literal::Text(_) => {
            // An empty or a one-letter text gets past a check only by accident.
            all.truncate(2);
            all.splice(0..0, examples);
            all.extend(constants.iter().filter(|known| matches!(known, Literal::Text(_))).cloned());
            all.push(Literal::Text("1".into()));
        }
        // A key or a checksum is most often checked for its length alone.
        Literal::Bytes(_) => {
            let zeros = Literal::Bytes(Vec::new().into());
            let lengths = constants.iter().filter_map(Literal::as_integer).chain(USUAL_LENGTHS);
            all.extend(lengths.filter_map(|length| with_size(&zeros, length)));
            all.extend(examples);
        }
        _ => all.extend(examples),
    }
    let mut others = Vec::new();
    for literal in all {
        if literal != *own && literal != Literal::Null && !others.contains(&literal) {
            others.push(literal);
        }
    }
    others
}

/// How many characters two texts share at their starts and ends.
fn likeness(one: &Literal, other: &Literal) -> usize {
    let (Literal::Text(one), Literal::Text(other)) = (one, other) else { return 0 };
    let start = one.chars().zip(other.chars()).take_while(|(left, right)| left == right).count();
    start + one.chars().rev().zip(other.chars().rev()).take_while(|(left, right)| left == right).count()
}

/// Plain values of this type.
pub fn stand_ins(input: &Input, catalog: &Catalog, pool: &Pool) -> Vec<Answer> {
    let input = &if input.class == OBJECT { Input { class: STRING, ..input.clone() } } else { input.clone() };
    let mut answers = Vec::new();
    for value in values(input, catalog).into_iter().take(MAX_WRITTEN) {
        answers.push(match value {
            Ordinary::Literal(literal) => Answer::Literal(literal),
            Ordinary::Made(step) => Answer::Made(Program { steps: vec![step] }),
        });
    }
    if answers.is_empty() {
        let is_simple = |recipe: &&Program| recipe.size(catalog) <= MAX_RECIPE_SIZE && nulls(recipe) == 0;
        let classes = pool.subclasses(input.class, catalog);
        let mut recipes: Vec<Program> =
            classes.iter().filter_map(|class| pool.makers(*class).iter().find(is_simple)).cloned().collect();
        recipes.sort_by_cached_key(|recipe| recipe.size(catalog));
        recipes.truncate(MAX_RECIPES);
        recipes.extend(plain_object(input.class, catalog));
        recipes.extend(
            catalog.mocks.maker_of(input.class).map(|maker| Program { steps: vec![Step::of(maker, Vec::new())] }),
        );
        answers.extend(recipes.into_iter().map(Answer::Made));
    }
    answers
}

/// Whether it makes an array, a collection or an `Optional` with nothing in it.
pub fn is_empty_holder(step: &Step, catalog: &Catalog) -> bool {
    let is_of_utilities = |id| catalog.class(catalog.member(id).owner).name.starts_with("java.util.");
    step.arguments.is_empty() && step.member().is_none_or(is_of_utilities)
}

/// Ways to make an array, a list or an `Optional` of this type with one element.
pub fn holders_of_one(input: &Input, catalog: &Catalog, pool: &Pool) -> Vec<Program> {
    let fits =
        |key: &&str| catalog.member_named(key).is_some_and(|id| catalog.is_a(catalog.member(id).result, input.class));
    let maker = [library::OPTIONAL_OF, library::SINGLETON_LIST]
        .into_iter()
        .find(fits)
        .and_then(|key| catalog.member_named(key));
    let (action, element) = match (catalog.class(input.class).element, maker, &input.arguments[..]) {
        (Some(element), ..) => (Action::Array(input.class), Input { class: element, ..input.clone() }),
        (None, Some(maker), [element]) => (Action::Use(maker), element.clone()),
        _ => return Vec::new(),
    };
    let mut holders = Vec::new();
    for value in stand_ins(&element, catalog, pool).into_iter().take(MAX_RECIPES) {
        let (mut steps, argument) = match value {
            Answer::Literal(literal) => (Vec::new(), Argument::Literal(literal)),
            Answer::Made(recipe) => {
                let last = Argument::Result(recipe.steps.len() - 1);
                (recipe.steps, last)
            }
        };
        steps.push(Step { action, arguments: vec![argument], made: None });
        holders.push(Program { steps });
    }
    holders
}
