//! Lets a stub say where an argument comes from that the test does not spell out: `findByEmail(user.getEmail())`. A copy of the
//! value would break with the fixture, and a matcher would say nothing.

use crate::catalog::{Catalog, Kind, MemberId, Origin, Scope};
use crate::mocks::{Collaboration, MockedMethod, Role};
use crate::program::{Argument, Program, Step};
use crate::shrink::{Judge, ordinary};
use crate::win::Win;
use throwline_analysis::words::{capitalized, last_name};
use throwline_core::Result;
use throwline_core::literal::Literal;

const MAX_CANDIDATES: usize = 16;

/// Adds a step before the stubs for each getter and enum constant that gives such an argument.
pub fn name_arguments_of_stubs(judge: &mut dyn Judge) -> Result<()> {
    let (winner, catalog) = (judge.winner().clone(), judge.catalog());
    let program = &winner.program;
    let Some(first_stub) = program.steps.iter().position(|step| step.role(catalog).is_stub()) else { return Ok(()) };
    let mut candidates: Vec<Step> = Vec::new();
    for step in &program.steps {
        if let Role::Answer(method) | Role::Failure(method) = step.role(catalog) {
            let store = step.member().map_or("", |id| last_name(&catalog.class(catalog.member(id).owner).name));
            for source in sources_for(method, store, &program.steps[..first_stub], catalog) {
                if !candidates.contains(&source) && candidates.len() < MAX_CANDIDATES {
                    candidates.push(source);
                }
            }
        }
    }
    let added = first_stub..first_stub + candidates.len();
    if added.is_empty() || judge.still_wins_whole(program.with_steps_at(first_stub, candidates))?.is_none() {
        return Ok(());
    }
    let longer = judge.winner();
    let named = longer.program.only(|at| !added.contains(&at) || is_only_source(at, longer, &added, judge.catalog()));
    if named.steps.len() == winner.program.steps.len() || judge.still_wins_whole(named)?.is_none() {
        judge.go_back_to(winner);
    }
    Ok(())
}

/// The constants of the enums that `method` takes, and the getters of the test's objects that it may be named after.
/// `store` is the simple name of the mock's class.
fn sources_for(method: &MockedMethod, store: &str, set_up: &[Step], catalog: &Catalog) -> Vec<Step> {
    let mut sources = Vec::new();
    for (at, step) in set_up.iter().enumerate() {
        let class = step.static_type(catalog);
        let is_ready_made = match step.role(catalog) {
            Role::FixtureField { is_mock: false } | Role::Helper => true,
            _ => step.member().is_some_and(|id| catalog.class(catalog.member(id).owner).origin == Origin::Fixture),
        };
        if is_ready_made && catalog.class(class).origin == Origin::Main {
            let calls = catalog.calls_on(class);
            let getters = calls.iter().filter(|id| may_give_argument(**id, method, store, catalog));
            sources.extend(getters.map(|getter| Step::of(*getter, vec![Argument::Result(at)])));
        }
    }
    for class in &method.parameters {
        sources.extend(ordinary::constants(*class, catalog).into_iter().map(|id| Step::of(id, Vec::new())));
    }
    sources
}

/// `getEmail()` may for `findByEmail`. Any other getter could give an equal value by chance.
fn may_give_argument(getter: MemberId, method: &MockedMethod, store: &str, catalog: &Catalog) -> bool {
    let member = catalog.member(getter);
    let property = capitalized(member.name.strip_prefix("get").unwrap_or(&member.name));
    // Many numbers are equal, so an id serves only where the method or the store names its thing: `findByUserId`.
    let is_named = match property.strip_suffix("Id") {
        Some(_) if &*catalog.class(member.result).name == "java.util.UUID" => method.name.ends_with("Id"),
        Some("") => method.name.contains(&format!("{}Id", last_name(&catalog.class(member.owner).name))),
        Some(thing) => method.name.contains(&property) || (method.name.ends_with("ById") && store.contains(thing)),
        None => method.name.contains(&property),
    };
    (member.kind, member.inputs.len(), &member.scope) == (Kind::Method, 1, &Scope::Anywhere)
        && is_named
        && method.parameters.iter().any(|class| catalog.is_a(member.result, *class))
}

/// Whether step `at` gives an argument of a stubbed call, and neither a literal nor another of the `added` steps does.
fn is_only_source(at: usize, win: &Win, added: &std::ops::Range<usize>, catalog: &Catalog) -> bool {
    let Win { program, calls, values, .. } = win;
    let value = values.get(at).and_then(Option::as_ref);
    let is_stubbed = |call: &&Collaboration| call.is_stubbed(program);
    let mut given = calls.iter().filter(is_stubbed).flat_map(|call| call.arguments.iter().flatten().flatten());
    let Some(value) = value else { return given.any(|argument| argument.step() == Some(at)) };
    let has_rival = added.clone().any(|other| other != at && values[other].as_ref() == Some(value));
    given.any(|argument| *argument == Argument::Literal(value.clone()))
        && !has_rival
        && !spells_out(program, values, at, catalog)
}

/// Whether the test has the value of step `at` in sight already, as a literal or as a field of its class.
fn spells_out(program: &Program, values: &[Option<Literal>], at: usize, catalog: &Catalog) -> bool {
    let is_field = |other: usize| matches!(program.steps[other].role(catalog), Role::FixtureField { .. });
    program.literals().any(|(.., literal)| Some(literal) == values[at].as_ref())
        || (0..values.len()).any(|other| is_field(other) && values[other] == values[at])
}
