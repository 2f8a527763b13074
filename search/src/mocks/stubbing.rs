//! Changes what one of a program's mocks answers to a call that it has received.

use super::futures::complete_future;
use super::members::{Role, stub_keys};
use crate::builder::Builder;
use crate::catalog::library::{OPTIONAL_EMPTY, OPTIONAL_OF, failure_for};
use crate::catalog::{Catalog, Input, MemberId, OBJECT, Origin, STRING};
use crate::program::{Action, Argument, Program, Step};
use crate::values::{pick, pick_weighted};
use throwline_analysis::words::mentions;
use throwline_core::java::Type;
use throwline_core::literal::Literal;
use throwline_jvm::MockCall;

const EMPTY_ANSWERS: [(&str, &str); 4] = [
    ("java.util.Optional", OPTIONAL_EMPTY),
    ("java.util.Collection", "java.util.ArrayList#<init>()"),
    ("java.util.List", "java.util.ArrayList#<init>()"),
    ("java.util.Set", "java.util.HashSet#<init>()"),
];
const FINDING_VERBS: [&str; 8] = ["extract", "fetch", "find", "get", "load", "resolve", "retrieve", "select"];
const MAX_ANSWERS: usize = 3;
pub const UNCHECKED: &str = "java.lang.RuntimeException";

/// A method of a mock that a program's run has called.
#[derive(Debug, Clone)]
pub struct Collaboration {
    /// The step that made the mock, or the test's object whose `field` holds it.
    step: usize,
    field: Option<MemberId>,
    /// `None` for a method without a result.
    pub answer: Option<MemberId>,
    failure: MemberId,
    /// How often the run called it.
    count: usize,
    /// Of two, the one that was called last has the greater.
    pub order: u64,
    /// A stub answered it, which may be one of the test class's set-up.
    pub has_stub: bool,
    /// Those of each such call, if they are all literals or objects of the program.
    pub arguments: Option<Vec<Vec<Argument>>>,
}

impl Collaboration {
    /// [`Catalog::load_stubs`] must have seen the call.
    pub fn of(call: &MockCall, program: &Program, catalog: &Catalog) -> Option<Self> {
        let class = catalog.class_named(&call.class)?;
        let [answer, failure] = stub_keys(call).map(|key| catalog.special_named(class, &key));
        let field = match &call.field {
            Some(name) => {
                Some(catalog.special_named(catalog.member(program.steps.get(call.step)?.member()?).owner, name)?)
            }
            None => None,
        };
        let of_call = |tokens: &Vec<String>| tokens.iter().map(|token| Argument::from_token(token)).collect();
        let arguments = call.arguments.as_ref().and_then(|calls| calls.iter().map(of_call).collect());
        Some(Self {
            step: call.step,
            field,
            answer,
            failure: failure?,
            count: call.count,
            order: call.order,
            has_stub: call.has_stub,
            arguments,
        })
    }

    /// The one that was called last.
    pub fn latest(calls: &[Self]) -> Option<&Self> {
        calls.iter().max_by_key(|call| call.order)
    }

    /// The last whose answer the code can look at. A call that logs or counts a failure often follows it.
    pub fn latest_with_result(calls: &[Self]) -> Option<&Self> {
        calls.iter().filter(|call| call.answer.is_some()).max_by_key(|call| call.order)
    }

    pub fn method_name<'a>(&self, catalog: &'a Catalog) -> &'a str {
        if let Role::Failure(method) = &catalog.member(self.failure).role { &method.name } else { "" }
    }

    /// Whether its answer is yes or no.
    pub fn is_question(&self, catalog: &Catalog) -> bool {
        self.answer.is_some_and(|id| catalog.class(catalog.member(id).inputs[1].class).primitive == Some(Type::Boolean))
    }

    /// Whether the mock is the one that step `at` makes.
    pub fn is_on_step(&self, at: usize) -> bool {
        self.field.is_none() && self.step == at
    }

    /// Whether step `at` of the program stubs this method of this mock.
    pub fn is_stubbed_by(&self, program: &Program, at: usize) -> bool {
        let step = &program.steps[at];
        let is_stub = step.member().is_some_and(|member| Some(member) == self.answer || member == self.failure);
        let is_own =
            |mock: usize| self.field.map_or(mock == self.step, |field| program.steps[mock].member() == Some(field));
        is_stub && step.needs().next().is_some_and(is_own)
    }

    /// The steps that give this method of this mock its answers, in turn.
    pub fn answering_steps(&self, program: &Program) -> Vec<usize> {
        let answers = |at: &usize| self.is_stubbed_by(program, *at) && program.steps[*at].member() == self.answer;
        (0..program.steps.len()).filter(answers).collect()
    }

    /// Whether step `at` is a stub of this method whose turn came in the run.
    pub fn has_used(&self, program: &Program, at: usize) -> bool {
        self.is_stubbed_by(program, at)
            && !self.answering_steps(program).iter().skip(self.count).any(|late| *late == at)
    }

    pub fn is_stubbed(&self, program: &Program) -> bool {
        (0..program.steps.len()).any(|at| self.is_stubbed_by(program, at))
    }

    /// Whether it gets Mockito's default answer.
    pub fn lacks_stub(&self, program: &Program) -> bool {
        !self.has_stub && !self.is_stubbed(program)
    }

    /// Whether it has a stub, or gets an answer by default that a guard may ask about.
    pub fn may_decide(&self, program: &Program, catalog: &Catalog) -> bool {
        self.is_stubbed(program) || self.answer.is_some_and(|answer| default_answer(answer, catalog).is_some())
    }

    /// `program` with a stub for this method just before its last step.
    pub fn with_answer(&self, program: &Program, answer: &Answer) -> Option<Program> {
        self.with_stub(program, self.answer?, answer)
    }

    /// `program` with a failure of this method in place of its answers, of a class that a handler of `caught` takes.
    pub fn with_failure(&self, program: &Program, caught: &str, catalog: &Catalog) -> Option<Program> {
        let failure = Answer::Literal(Literal::Class(failure_class(self.failure, caught, catalog).into()));
        let failing = self.with_stub(program, self.failure, &failure)?;
        let answers = self.answering_steps(program);
        Some(failing.only(|at| !answers.contains(&at)).without_idle_steps(catalog))
    }

    fn with_stub(&self, program: &Program, stub: MemberId, answer: &Answer) -> Option<Program> {
        let (last, set_up) = program.steps.split_last()?;
        let mut steps = set_up.to_vec();
        let mut mock = self.step;
        if let Some(field) = self.field {
            mock = steps.iter().position(|step| step.member() == Some(field)).unwrap_or(steps.len());
            if mock == steps.len() {
                steps.push(Step::of(field, vec![Argument::Result(self.step)]));
            }
        }
        let value = match answer {
            Answer::Literal(literal) => Argument::Literal(literal.clone()),
            Answer::Made(recipe) => {
                steps = recipe.after(&Program { steps }).steps;
                Argument::Result(steps.len() - 1)
            }
        };
        steps.extend([Step::of(stub, vec![Argument::Result(mock), value]), last.clone()]);
        Some(Program { steps })
    }
}

/// What a stub has a mock return, or any other value that a step is to take.
#[derive(Clone)]
pub enum Answer {
    Literal(Literal),
    /// The result of this program's last step.
    Made(Program),
}

/// `program` with a new stub, just before its last step, for one of the `calls` that its run made.
pub fn with_stub(builder: &mut Builder, program: &Program, calls: &[Collaboration]) -> Option<Program> {
    let (last, set_up) = program.steps.split_last()?;
    let fails = !builder.goal.caught.is_empty() && builder.chance(50);
    let weight = |call: &&Collaboration| match (call.answer, fails) {
        (None, false) => 0.0,
        _ if call.is_stubbed(program) && call.count == 1 => 1.0,
        _ => 5.0,
    };
    let calls: Vec<&Collaboration> = calls.iter().filter(|call| call.step < set_up.len()).collect();
    let call = *pick_weighted(&calls, builder.rng, weight)?;

    builder.settle_in(program);
    builder.steps = set_up.to_vec();
    let mock = match call.field {
        Some(field) => builder.fixture_field(program.steps[call.step].member()?, field),
        None => Argument::Result(call.step),
    };
    let (stub, value) = match call.answer {
        Some(answer) if !fails => (answer, answer_for(builder, answer)?),
        _ => (call.failure, exception_for(builder, call.failure)?),
    };
    builder.push(Action::Use(stub), vec![mock, value]);
    let mut steps = std::mem::take(&mut builder.steps);
    steps.push(last.clone());
    let longer = Program { steps };
    // A second answer is for the second call, as when a transfer finds its first account and not the other.
    let stubs = (0..set_up.len()).filter(|at| call.is_stubbed_by(program, *at));
    let (answers, failures): (Vec<usize>, Vec<usize>) = stubs.partition(|at| set_up[*at].member() == call.answer);
    if !fails && failures.is_empty() && answers.len() < call.count.min(MAX_ANSWERS) && builder.chance(70) {
        return Some(longer);
    }
    Some(longer.only(|at| at >= set_up.len() || !call.is_stubbed_by(&longer, at)))
}

/// `program` with a stub that says what its last call of a mock gets by default, if that is `false`, zero, something empty, or
/// no entity. That answer is most often why the throw fires, and a reader should see it. `code` is that of the methods
/// which decide on the throw.
pub fn with_default_stated(
    program: &Program,
    calls: &[Collaboration],
    code: &str,
    catalog: &Catalog,
) -> Option<Program> {
    // A later call that gives anything else is most often one that makes the exception's message.
    let may_decide = |call: &&Collaboration| call.may_decide(program, catalog);
    // So is a getter of a number, such as an id.
    let rank = |call: &&Collaboration| (!call.answer.is_some_and(|answer| gets_a_number(answer, catalog)), call.order);
    let call = calls.iter().filter(may_decide).max_by_key(rank).filter(|call| call.lacks_stub(program))?;
    let answer = call.answer?;
    if !mentions(code, call.method_name(catalog)) {
        return None;
    }
    call.with_answer(program, &default_answer(answer, catalog)?)
}

fn gets_a_number(answer: MemberId, catalog: &Catalog) -> bool {
    let member = catalog.member(answer);
    let is_number = catalog.class(member.inputs[1].class).primitive.as_ref().is_some_and(|ty| *ty != Type::Boolean);
    is_number
        && matches!(&member.role, Role::Answer(method) if method.name.starts_with("get") && method.parameters.is_empty())
}

/// What Mockito answers without a stub, where that can decide a guard.
fn default_answer(answer: MemberId, catalog: &Catalog) -> Option<Answer> {
    let member = catalog.member(answer);
    let class = catalog.class(member.inputs[1].class);
    if let Some(ty) = &class.primitive {
        return Some(Answer::Literal(Literal::number(ty, 0)));
    }
    if let Some((_, maker)) = EMPTY_ANSWERS.iter().find(|(name, _)| **name == *class.name) {
        return Some(Answer::Made(Program { steps: vec![Step::of(catalog.member_named(maker)?, Vec::new())] }));
    }
    let Role::Answer(method) = &member.role else { return None };
    let is_lookup = FINDING_VERBS.iter().any(|verb| method.name.starts_with(verb)) && !method.parameters.is_empty();
    let is_key = member.inputs[1].class == STRING || &*class.name == "java.util.UUID";
    if is_lookup && (class.origin == Origin::Main || is_key) { Some(Answer::Literal(Literal::Null)) } else { None }
}

/// Mostly one that a mock would not give by itself.
fn answer_for(builder: &mut Builder, answer: MemberId) -> Option<Argument> {
    let (catalog, member) = (builder.catalog, builder.catalog.member(answer));
    let (wanted, class) = (&member.inputs[1], catalog.class(member.inputs[1].class));
    let is_later = builder.steps.iter().any(|step| step.member() == Some(answer));
    if class.primitive == Some(Type::Boolean) {
        let flag = builder.chance(if is_later { 40 } else { 85 });
        return Some(Argument::Literal(Literal::number(&Type::Boolean, i64::from(flag))));
    }
    if let ("java.util.Optional", [element]) = (&*class.name, &wanted.arguments[..]) {
        if builder.chance(if is_later { 40 } else { 5 }) {
            return Some(builder.push(Action::Use(catalog.member_named(OPTIONAL_EMPTY)?), Vec::new()));
        }
        let element = builder.present(element)?;
        return Some(builder.push(Action::Use(catalog.member_named(OPTIONAL_OF)?), vec![element]));
    }
    if catalog.is_future(wanted.class) {
        return complete_future(builder, wanted);
    }
    if let Role::Answer(method) = &member.role
        && wanted.class == OBJECT
        && let Some(classes) = builder.goal.clues.result_classes.get(&method.name)
        && let Some(expected) = pick(classes, builder.rng)
    {
        return builder.present(&Input::of(*expected));
    }
    builder.present(wanted)
}

/// A class that the method may throw and that a `catch` on the way takes.
fn exception_for(builder: &mut Builder, failure: MemberId) -> Option<Argument> {
    let caught = pick(&builder.goal.caught, builder.rng)?;
    Some(Argument::Literal(Literal::Class(failure_class(failure, caught, builder.catalog).into())))
}

fn failure_class<'a>(failure: MemberId, caught: &'a str, catalog: &'a Catalog) -> &'a str {
    let is_general = ["java.lang.Exception", "java.lang.Throwable"].contains(&caught);
    let is_caught = |class: &&String| match (catalog.class_named(class), catalog.class_named(caught)) {
        (Some(class), Some(caught)) => catalog.is_a(class, caught),
        _ => false,
    };
    let declared = catalog.member(failure).info.checked.iter().find(is_caught).map(String::as_str);
    declared.unwrap_or(if is_general { UNCHECKED } else { failure_for(caught) })
}
