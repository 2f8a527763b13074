//! What a recording holds beside plain calls: the test's own fields, its mocks and their stubbings, and its lambdas.
//! `Recorder.java` writes them.

use crate::catalog::{Catalog, MemberId};
use crate::mocks::Role;
use crate::program::{Action, Argument, Program, Step};
use throwline_core::baseline::RecordedCall;
use throwline_core::literal::Literal;

/// Whether a call's first word is that of such a call, and so no member's key.
pub fn is_special(head: &str) -> bool {
    head.starts_with('@') || head.starts_with("org.mockito.")
}

/// A recorded call, taken apart.
struct Call<'a> {
    owner: &'a str,
    /// Such as `find(long)`.
    key: &'a str,
    arguments: Vec<Argument>,
}

impl<'a> Call<'a> {
    fn at(calls: &'a [RecordedCall], at: usize) -> Option<Self> {
        let mut words = calls.get(at)?.text.split(' ');
        let (owner, key) = words.next()?.split_once('#')?;
        Some(Self { owner, key, arguments: words.map(Argument::from_token).collect::<Option<_>>()? })
    }

    fn is_of_mockito(&self, names: &[&str]) -> bool {
        let name = self.key.split('(').next().unwrap_or_default();
        self.owner.starts_with("org.mockito.") && names.contains(&name)
    }

    fn receiver(&self) -> Option<usize> {
        self.arguments.first()?.step()
    }
}

/// The mock's call and its answer, if the call at this position completes a stubbing.
fn stubbing(calls: &[RecordedCall], at: usize) -> Option<(Call<'_>, Argument)> {
    let own = Call::at(calls, at)?;
    if own.is_of_mockito(&["thenReturn", "willReturn"]) && own.arguments.len() == 2 {
        // In `when(mock.call()).thenReturn(a).thenReturn(b)`, the mock's call comes just before the first link.
        let mut link = own.receiver()?;
        while !Call::at(calls, link)?.is_of_mockito(&["when", "given"]) {
            link = Call::at(calls, link)?.receiver()?;
        }
        return Some((Call::at(calls, link.checked_sub(1)?)?, own.arguments[1].clone()));
    }
    // In `doReturn(a).when(mock).call()`, it comes last.
    let when = Call::at(calls, at.checked_sub(1)?).filter(|call| call.is_of_mockito(&["when"]))?;
    let stubber = Call::at(calls, when.receiver()?).filter(|call| call.is_of_mockito(&["doReturn"]))?;
    Some((own, stubber.arguments.last()?.clone()))
}

/// The step for the call at this position, if that reads a field, makes a mock or a lambda, or completes a stubbing.
pub fn step(calls: &[RecordedCall], at: usize, catalog: &Catalog) -> Option<Step> {
    let Some((call, answer)) = stubbing(calls, at) else { return making_step(calls, at, catalog) };
    let mock = call.receiver()?;
    let class = making_step(calls, mock, catalog)?.static_type(catalog);
    let stub = catalog.mocks.answer_to(class, call.key)?;
    Some(Step::of(stub, vec![Argument::Result(mock), answer]))
}

fn making_step(calls: &[RecordedCall], at: usize, catalog: &Catalog) -> Option<Step> {
    let call = Call::at(calls, at)?;
    let (member, arguments) = if let Some(name) = call.owner.strip_prefix('@') {
        let class = catalog.class_named(name)?;
        if call.key == "<lambda>()" {
            // No program can hold a lambda's code, so a stub that does nothing takes its place.
            let is_idle = |id: &&MemberId| {
                let maker = catalog.member(**id);
                maker.result == class && maker.inputs.is_empty() && !catalog.stubs[*id].fails
            };
            (*catalog.stubs.keys().find(is_idle)?, Vec::new())
        } else {
            (catalog.special_named(class, call.key)?, call.arguments)
        }
    } else if let (true, Some(Argument::Literal(Literal::Class(name)))) =
        (call.is_of_mockito(&["mock"]), call.arguments.first())
    {
        (catalog.mocks.maker_of(catalog.class_named(name)?)?, Vec::new())
    } else {
        return None;
    };
    let made = Some(catalog.member(member).result).filter(|_| catalog.member(member).role != Role::Fixture);
    Some(Step { action: Action::Use(member), arguments, made })
}

/// For each stubbing, a program that only calls the mock's method. A method can be stubbed once a run has called it.
pub fn stubbed_calls(calls: &[RecordedCall], catalog: &Catalog) -> Vec<Program> {
    let program_for = |at: usize| {
        let (call, _) = stubbing(calls, at)?;
        let method = catalog.member_named(&format!("{}#{}", call.owner, call.key))?;
        let mock = making_step(calls, call.receiver()?, catalog)?;
        let mut steps: Vec<Step> = mock.needs().map(|test| making_step(calls, test, catalog)).collect::<Option<_>>()?;
        steps.push(mock.renumbered(|_| 0));
        let mut arguments = vec![Argument::Result(steps.len() - 1)];
        for input in catalog.member(method).parameters() {
            let zero = catalog.class(input.class).primitive.as_ref().map(|ty| Literal::number(ty, 0));
            arguments.push(Argument::Literal(zero.unwrap_or(Literal::Null)));
        }
        steps.push(Step::of(method, arguments));
        Some(Program { steps })
    };
    (0..calls.len()).filter_map(program_for).collect()
}

/// Whether a plain step only serves a stubbing or a `verify`, or passes the test's own object on.
pub fn is_of_no_use(step: &Step, earlier: &[Option<Step>], catalog: &Catalog) -> bool {
    let role_of = |at: usize| Some(earlier.get(at)?.as_ref()?.role(catalog));
    let is_on_mock = step.has_receiver(catalog) && step.needs().next().and_then(role_of).is_some_and(Role::is_mock);
    is_on_mock || step.needs().any(|needed| role_of(needed) == Some(&Role::Fixture))
}
