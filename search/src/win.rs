//! A program that fires its throw, and what a reviewer would hold against it.

use crate::catalog::{Catalog, ClassId, Kind, MemberId, OBJECT, Origin, Scope, package_of};
use crate::mocks::{Collaboration, Role, has_any, is_test_of};
use crate::program::{Argument, Program, Step, entry_of};
use crate::state::SearchState;
use std::sync::Arc;
use throwline_analysis::words::{is_among, last_name, words_of};
use throwline_core::index::ThrowId;
use throwline_core::literal::Literal;
use throwline_core::report::GeneratorName;
use throwline_core::verdict::Thrown;
use throwline_jvm::{Awaited, ProgramRun};

const WRITING_VERBS: &str =
    "add commit create delete execute flush insert merge persist put register remove save store update upsert write";

/// A program whose last step throws the target's exception, or one with that as its cause.
#[derive(Clone)]
pub struct Win {
    pub program: Program,
    /// What the last step throws, and its causes down to the target's exception.
    pub thrown: Vec<Thrown>,
    /// The class of the last exception that the project catches in its run.
    pub caught: Option<String>,
    /// The handler throws that again, or keeps it as a cause.
    pub keeps_caught: bool,
    pub calls: Arc<[Collaboration]>,
    /// The value of each step, if it has a literal and the run was asked for it.
    pub values: Vec<Option<Literal>>,
    /// The result that throws instead, when a test waits for it.
    pub awaited: Option<Awaited>,
    /// How many tests of the throw's condition it skips: 1 if `a` holds in `a || b`.
    pub tests_skipped: Option<usize>,
    /// What is wrong with its one faulty argument: `LimitIsTooLarge`. It is known once the program is shrunk.
    pub fault: Option<String>,
    pub leaves_traces: bool,
    /// The project's code draws a random number in its run.
    pub has_drawn: bool,
    /// The project's code reads an environment variable in its run, so its test may fail where that is set.
    pub has_read_variable: bool,
    /// It leaves its thread interrupted, which its test has to undo.
    pub interrupts: bool,
    /// Its last step is a call that any user of the project could make.
    pub is_public: bool,
    /// Its last step is a call of the class that holds the throw.
    pub is_direct: bool,
    pub is_deprecated: bool,
    /// Its last step is a call such as `hashCode()`, or of a helper that only throws. Neither tells a reader why it does.
    pub is_oblique: bool,
    /// It makes an object with its collaborators, although its test class has one ready.
    pub ignores_fixture: bool,
    /// It borrows from another class's test or from another package, and so has to stand where no reader would look for it.
    pub is_astray: bool,
    /// It writes out a class, where a mock or a real object might do.
    pub has_needless_stub: bool,
    /// It passes on a `null` that a call or a field has given, where no reader can see it.
    pub hides_null: bool,
    /// It makes the object under test from nothing but a `null`, where a call such as `close()` might put it in that state.
    pub starts_with_null: bool,
    /// It builds a real collaborator from mocks or beside them, where one mock of that collaborator might do.
    pub has_deep_collaborator: bool,
    /// It passes a mock of a class that the project's own tests only use for real.
    pub passes_unusual_mock: bool,
    /// It stands in a test class such as `OrdersExportTest`, which is about other methods.
    pub is_in_side_class: bool,
    /// Its object is of a subclass, although the class that declares the method could be used itself.
    pub uses_subclass: bool,
    /// It makes an entity with the constructor that only a database's mapper is meant to call.
    pub uses_mappers_constructor: bool,
    /// The project caught a `NullPointerException` on the way, so the test lacks something that any real caller has.
    pub survives_null_dereference: bool,
    /// It does what no real use would: it hands an object to its own setter, has a getter change its answer, or
    /// looks up the anonymous user.
    pub is_unreal: bool,
    /// It gets into a handler through another throw or an overridden method, where a mock could simply fail.
    pub fails_by_detour: bool,
    /// What it makes fail is only the closing of a resource.
    pub fails_on_closing: bool,
    /// It has a lookup or a mapper fail with an exception that only a write can cause.
    pub fails_outside_write: bool,
    /// It casts a result to a class that its method does not promise.
    pub needs_cast: bool,
    /// It spells out a JSON Web Token with claims, and a test that holds one is refused.
    pub spells_out_token: bool,
    pub generator: GeneratorName,
    pub size: usize,
    /// It has also won with the classes loaded anew.
    pub is_rechecked: bool,
}

impl Win {
    /// Its size, and what else a reviewer would hold against it.
    pub fn cost(&self) -> usize {
        let kept_cause = self.thrown.last().and_then(|thrown| thrown.cause_class.as_deref());
        let is_accident = kept_cause.or(self.caught.as_deref().filter(|_| !self.keeps_caught)).is_some_and(|cause| {
            ["NullPointerException", "ClassCastException", "IndexOutOfBoundsException"]
                .iter()
                .any(|accident| cause.ends_with(accident))
        });
        let flaws = [
            (self.thrown.len() > 1 && self.awaited.is_none(), 60),
            (self.leaves_traces, 200),
            (self.has_read_variable, 150),
            (self.spells_out_token, 150),
            (self.has_drawn, 40),
            (is_accident, 50),
            (!self.is_public, 45),
            (!self.is_direct, 60),
            (self.is_deprecated, 25),
            (self.is_oblique, 90),
            (self.ignores_fixture, 60),
            (self.is_astray, 70),
            (self.has_needless_stub, 30),
            (self.hides_null, 20),
            // To show a hidden `null` must not count as a step back.
            (self.starts_with_null || self.hides_null, 45),
            (self.has_deep_collaborator, 60),
            (self.needs_cast, 40),
            (self.uses_subclass, 30),
            (self.uses_mappers_constructor, 60),
            (self.survives_null_dereference, 70),
            (self.is_unreal, 90),
            (self.fails_by_detour, 50),
            (self.fails_on_closing, 40),
            (self.fails_outside_write, 150),
            (self.passes_unusual_mock, 60),
            (self.is_in_side_class, 120),
        ];
        self.size + flaws.iter().filter(|(has_it, _)| *has_it).map(|(_, cost)| cost).sum::<usize>()
    }
}

impl SearchState {
    pub fn win(&self, target: ThrowId, program: &Program, run: &ProgramRun) -> Option<Win> {
        let depth = run.thrown.iter().position(|cause| cause.sites.contains(&target))?;
        let last = self.catalog.member(program.steps.last()?.member()?);
        let receiver = program.last_receiver(&self.catalog);
        let mut classes = receiver
            .into_iter()
            .chain([if last.stub.is_some() { last.result } else { last.owner }])
            .flat_map(|class| self.catalog.lineage(class));
        let is_home = |class: ClassId| {
            self.catalog.class(class).info.as_ref().is_some_and(|info| info.top == self.homes[&target])
        };
        let fixtures = receiver.map(|class| self.catalog.own_fixtures(class)).unwrap_or_default();
        let has_fixture = fixtures.iter().any(|test_class| !self.is_side_class(test_class, program));
        let subject = program.steps.last()?.receiver(&self.catalog).map(|at| &program.steps[at]);
        // A stub is under test only for the constructor that it calls.
        if (last.stub.is_none() || last.source.is_some())
            && last.role == Role::Plain
            && !run.leaves_stub_unused
            && run.awaited.as_ref().is_none_or(|awaited| ends_in_use_of(program, awaited.step))
            && !program.steps.iter().any(|step| is_stream_of_null(step, &self.catalog))
            && !program.steps.iter().any(|step| mocks_class(step, &self.homes[&target], &self.catalog))
            && !self.only_reflected.contains(&target)
            && (self.is_acceptable)(program, &self.catalog)
        {
            Some(Win {
                program: program.clone(),
                thrown: run.thrown[..=depth].iter().map(|cause| cause.exception.clone()).collect(),
                caught: run.caught.clone(),
                keeps_caught: run.keeps_caught,
                calls: self.collaborations(program, run),
                values: run.values.iter().map(|token| Literal::from_token(token.as_deref()?)).collect(),
                awaited: run.awaited.clone(),
                tests_skipped: run.thrown[depth]
                    .jumps_skipped
                    .filter(|_| run.thrown[depth].sites.last() == Some(&target)),
                fault: None,
                leaves_traces: run.leaves_traces,
                has_drawn: run.has_drawn,
                has_read_variable: run.has_read_variable,
                interrupts: run.interrupts,
                is_public: last.scope == Scope::Anywhere,
                is_deprecated: last.info.is_deprecated,
                is_direct: classes.any(is_home),
                is_oblique: (["equals", "hashCode", "toString"].contains(&last.name.as_str())
                    && last.source != self.methods.get(&target).copied())
                    || (last.name.starts_with("throw")
                        && (last.scope != Scope::Anywhere || last.name.ends_with("Exception"))),
                passes_unusual_mock: passes_unusual_mock(program, &self.catalog),
                is_in_side_class: matches!(program.scope(&self.catalog), Scope::TestClass(class) if self.is_side_class(&class, program)),
                ignores_fixture: has_fixture
                    && subject.is_some_and(|step| *step.role(&self.catalog) == Role::Plain)
                    && has_collaborators(program, &self.catalog),
                is_astray: is_astray(program, last.owner, &self.catalog),
                has_needless_stub: program
                    .steps
                    .iter()
                    .any(|step| is_needless_stub(step, run.caught.is_some(), &self.catalog)),
                hides_null: program
                    .steps
                    .iter()
                    .flat_map(Step::needs)
                    .any(|at| gives_null(&program.steps[at], &self.catalog)),
                starts_with_null: subject.is_some_and(|step| {
                    !step.has_receiver(&self.catalog) && step.arguments == [Argument::Literal(Literal::Null)]
                }),
                has_deep_collaborator: has_deep_collaborator(program, &self.catalog),
                needs_cast: program.steps.iter().any(|step| casts_receiver(step, program, &self.catalog)),
                uses_subclass: self.uses_subclass(target, program),
                uses_mappers_constructor: program.steps.iter().any(|step| is_mappers_constructor(step, &self.catalog)),
                survives_null_dereference: run.caught_null_dereference,
                is_unreal: (0..program.steps.len()).any(|at| is_unreal(program, at, &self.catalog))
                    || looks_up_anonymous_user(run),
                fails_by_detour: !run.mock_calls.is_empty()
                    && fails_by_detour(target, program, run, depth, &self.catalog),
                fails_on_closing: program
                    .steps
                    .iter()
                    .any(|step| matches!(step.role(&self.catalog), Role::Failure(method) if method.name == "close")),
                fails_outside_write: program.steps.iter().any(|step| misplaced_failure(step, &self.catalog).is_some()),
                spells_out_token: program
                    .literals()
                    .any(|(.., literal)| matches!(literal, Literal::Text(text) if text.contains(".eyJ"))),
                generator: self.generator,
                size: program.size(&self.catalog) + self.cost_of_detours(target, program),
                is_rechecked: false,
            })
        } else {
            None
        }
    }

    /// Whether the last step's method is tested in other classes than this one.
    fn is_side_class(&self, test_class: &str, program: &Program) -> bool {
        let Some(last) = program.steps.last().and_then(Step::member).map(|id| self.catalog.member(id)) else {
            return false;
        };
        let called = [last.owner, program.last_receiver(&self.catalog).unwrap_or(last.owner)];
        let mut names = called.iter().filter_map(|class| Some(&self.catalog.class(*class).info.as_ref()?.top));
        // A test's calls name a constructor by its class.
        let method =
            if last.kind == Kind::Constructor { last_name(&self.catalog.class(last.owner).name) } else { &last.name };
        // `OrderServiceTest` is no class with a topic for `Order`.
        names.any(|class| {
            !self.catalog.tests_another(test_class, class) && self.sources.is_side_class(test_class, class, method)
        })
    }

    fn uses_subclass(&self, target: ThrowId, program: &Program) -> bool {
        let catalog = &self.catalog;
        let (Some(own), Some(home)) = (program.last_receiver(catalog), catalog.class_named(&self.homes[&target]))
        else {
            return false;
        };
        let can_be_made = catalog.class(home).info.as_ref().is_some_and(|info| !info.is_abstract && !info.is_enum);
        own != home && can_be_made && catalog.is_a(own, home) && catalog.class(own).origin == Origin::Main
    }

    /// A reader expects a test to call the throw's own method, and to make its inputs with `new` and not through a service.
    fn cost_of_detours(&self, target: ThrowId, program: &Program) -> usize {
        let catalog = &self.catalog;
        let is_from_service = |at: &usize| {
            let step = &program.steps[*at];
            let is_on_field = step
                .receiver(catalog)
                .is_some_and(|own| matches!(program.steps[own].role(catalog), Role::FixtureField { .. }));
            is_on_field && step.arguments.len() > 1 && !program.uses(*at).is_empty()
        };
        let is_own_method = entry_of(program, catalog) == self.methods.get(&target).copied();
        40 * usize::from(!is_own_method) + 60 * (0..program.steps.len()).filter(is_from_service).count()
    }
}

/// A test is named and judged by its last call, so that call must give the result that fails, or be given it.
fn ends_in_use_of(program: &Program, result: usize) -> bool {
    result + 1 == program.steps.len()
        || program.steps.last().is_some_and(|last| last.needs().any(|needed| needed == result))
}

/// Whether the last step's receiver is made with, or given, something that is or could be a mock.
fn has_collaborators(program: &Program, catalog: &Catalog) -> bool {
    let subject = program.steps.last().and_then(|last| last.needs().next());
    let inputs = subject.and_then(|at| program.steps[at].member()).map_or(&[][..], |id| &catalog.member(id).inputs);
    inputs.iter().any(|input| catalog.mocks.maker_of(input.class).is_some())
        || program.steps.iter().any(|step| *step.role(catalog) == Role::Injection)
}

/// Only what a method is given counts. A constructor takes collaborators, which are mocks whatever their class.
fn passes_unusual_mock(program: &Program, catalog: &Catalog) -> bool {
    let is_method = |step: &&Step| step.member().is_some_and(|id| catalog.member(id).kind == Kind::Method);
    let mut given =
        program.steps.last().filter(is_method).into_iter().flat_map(Step::needs).map(|at| &program.steps[at]);
    given.any(|step| {
        let class = step.static_type(catalog);
        let is_concrete = catalog.class(class).info.as_ref().is_some_and(|info| !info.is_abstract);
        *step.role(catalog) == Role::Mock && is_concrete && catalog.mocks.is_unusual(class)
    })
}

fn has_deep_collaborator(program: &Program, catalog: &Catalog) -> bool {
    let Some(subject) = program.steps.last().and_then(|last| last.receiver(catalog)) else { return false };
    let is_built_from_mocks = |at: usize| {
        let step = &program.steps[at];
        step.member().is_some_and(|id| catalog.member(id).kind == Kind::Constructor)
            && step.needs().any(|needed| program.steps[needed].role(catalog).is_mock())
    };
    let replaces_mock = |step: &Step| {
        let given = step.arguments.get(1).and_then(Argument::step).map(|at| &program.steps[at]);
        *step.role(catalog) == Role::Injection
            && given.is_some_and(|given| *given.role(catalog) == Role::Plain)
            && catalog.mocks.maker_of(step.input(1, catalog).class).is_some()
    };
    let subject = &program.steps[subject];
    if matches!(subject.role(catalog), Role::FixtureField { .. }) {
        return program.steps.iter().any(replaces_mock);
    }
    let has_mock = subject.needs().any(|needed| program.steps[needed].role(catalog).is_mock());
    subject.arguments.iter().enumerate().any(|(position, given)| {
        let class = subject.input(position, catalog).class;
        let is_service = catalog.mocks.maker_of(class).is_some() && !catalog.mocks.is_unusual(class);
        let is_real = |at: usize| program.steps[at].member() == catalog.plain_constructor(class);
        let is_odd_one_out =
            has_mock && catalog.class(class).name.ends_with("Service") && given.step().is_some_and(is_real);
        is_odd_one_out || (is_service && given.step().is_some_and(is_built_from_mocks))
    })
}

/// `called` is the class that declares the last step's method. An abstract one is tested through its subclasses.
fn is_astray(program: &Program, called: ClassId, catalog: &Catalog) -> bool {
    let Some(info) = &catalog.class(called).info else { return false };
    let receiver = program.last_receiver(catalog).and_then(|class| catalog.class(class).info.as_ref());
    match program.scope(catalog) {
        Scope::TestClass(test_class) => {
            let is_of_subclass = info.is_abstract && receiver.is_some_and(|own| is_test_of(&test_class, &own.top));
            // Two packages may each have a class of one name.
            let namesake = format!("{}.{}", package_of(&test_class), last_name(&info.top));
            let is_of_namesake = namesake != info.top && catalog.class_named(&namesake).is_some();
            let is_own = is_test_of(&test_class, &info.top) && !catalog.tests_another(&test_class, &info.top);
            is_of_namesake || (!is_own && !is_of_subclass)
        }
        Scope::Package(package) => {
            [Some(info), receiver].iter().flatten().all(|class| package_of(&class.top) != &*package)
        }
        _ => false,
    }
}

/// Whether its receiver is declared as a type that lacks its method: an `Enumeration` with `next`, or a field of a supertype.
fn casts_receiver(step: &Step, program: &Program, catalog: &Catalog) -> bool {
    let (Some(receiver), Some(member)) = (step.receiver(catalog), step.member()) else { return false };
    let (declared, wanted) = (program.steps[receiver].static_type(catalog), catalog.member(member).owner);
    if catalog.class(declared).origin != Origin::Jdk {
        let mut declarations = catalog.lineage(declared).flat_map(|owner| &catalog.class(owner).members);
        return matches!(program.steps[receiver].role(catalog), Role::FixtureField { is_mock: false })
            && *step.role(catalog) == Role::Plain
            && !catalog.is_a(declared, wanted)
            && !declarations.any(|other| catalog.overrides(catalog.member(member), catalog.member(*other)));
    }
    declared != OBJECT && !catalog.is_a(declared, wanted) && !catalog.is_a(wanted, declared)
}

/// Whether it makes a mock of the class that holds the throw. An abstract one may stand for a delegate.
fn mocks_class(step: &Step, home: &str, catalog: &Catalog) -> bool {
    let class = catalog.class(step.static_type(catalog));
    *step.role(catalog) == Role::Mock
        && *class.name == *home
        && class.info.as_ref().is_some_and(|info| !info.is_abstract)
}

/// `depth` is the position of the target's exception among those that the run threw.
fn fails_by_detour(target: ThrowId, program: &Program, run: &ProgramRun, depth: usize, catalog: &Catalog) -> bool {
    let wraps_own_throw = run.thrown.get(depth + 1).is_some_and(|cause| !cause.sites.is_empty());
    let rethrows_own_throw = run.thrown[depth].sites.first() != Some(&target);
    wraps_own_throw || rethrows_own_throw || overrides_to_fail(program, catalog)
}

/// Whether it subclasses a concrete class, only to have one of its methods throw.
pub fn overrides_to_fail(program: &Program, catalog: &Catalog) -> bool {
    program.steps.iter().any(|step| {
        let is_concrete = catalog.class(step.static_type(catalog)).info.as_ref().is_some_and(|info| !info.is_abstract);
        is_concrete && step.is_failing_stub(catalog)
    })
}

/// The class of the exception, if the step has a method that writes nothing throw what only a write can.
pub fn misplaced_failure<'a>(step: &'a Step, catalog: &Catalog) -> Option<&'a str> {
    let (Role::Failure(method), [_, Argument::Literal(Literal::Class(class))]) =
        (step.role(catalog), &step.arguments[..])
    else {
        return None;
    };
    let is_of_write = ["ConstraintViolation", "DataIntegrity", "DuplicateKey", "OptimisticLock"];
    let verb = words_of(&method.name).into_iter().next()?;
    let is_misplaced = !is_among(WRITING_VERBS, &verb) && is_of_write.iter().any(|kind| class.contains(kind));
    if is_misplaced { Some(class) } else { None }
}

fn is_unreal(program: &Program, at: usize, catalog: &Catalog) -> bool {
    let step = &program.steps[at];
    if let Role::Answer(method) = step.role(catalog) {
        let answers_otherwise = |earlier: &Step| {
            earlier.action == step.action
                && earlier.arguments[0] == step.arguments[0]
                && matches!(earlier.arguments[1], Argument::Literal(Literal::Text(_)))
                && earlier.arguments[1] != step.arguments[1]
        };
        return method.name.starts_with("get")
            && method.parameters.is_empty()
            && program.steps[..at].iter().any(answers_otherwise);
    }
    // A last call may be about an object that is given itself, but then its parameter asks for that kind.
    let is_given_itself = |position: usize| {
        step.arguments[position] == step.arguments[0]
            && (at + 1 < program.steps.len() || step.input(position, catalog).class == OBJECT)
    };
    step.has_receiver(catalog) && (1..step.arguments.len()).any(is_given_itself)
}

fn looks_up_anonymous_user(run: &ProgramRun) -> bool {
    let mut arguments = run.mock_calls.iter().flat_map(|call| call.arguments.iter().flatten().flatten());
    arguments.any(|token| Literal::from_token(token) == Some(Literal::Text("anonymousUser".into())))
}

fn is_mappers_constructor(step: &Step, catalog: &Catalog) -> bool {
    let Some(member) = step.member().map(|id| catalog.member(id)) else { return false };
    let is_hidden = member.kind == Kind::Constructor && member.inputs.is_empty() && member.scope != Scope::Anywhere;
    is_hidden && catalog.class(member.owner).info.as_ref().is_some_and(|info| has_any(&info.annotations, &["Entity"]))
}

fn gives_null(step: &Step, catalog: &Catalog) -> bool {
    step.made.is_none() && *step.role(catalog) != Role::Fixture
}

/// With `has_caught`, the project has handled a failure on its way to the throw.
fn is_needless_stub(step: &Step, has_caught: bool, catalog: &Catalog) -> bool {
    // One method can be a lambda, which is as short as a mock.
    if step.member().and_then(|id| catalog.stubs.get(&id)).is_none_or(|stub| stub.methods.len() <= 1) {
        return false;
    }
    let class = step.static_type(catalog);
    let is_real = |maker: &MemberId| catalog.member(*maker).kind == Kind::Constructor;
    // No real object fails on demand.
    let fails = has_caught && step.is_failing_stub(catalog);
    catalog.mocks.maker_of(class).is_some() || (!fails && catalog.makers(class).iter().any(is_real))
}

/// Such as `new DataInputStream(null)`. It fails when it is read, but a stub says so plainly.
fn is_stream_of_null(step: &Step, catalog: &Catalog) -> bool {
    step.arguments.contains(&Argument::Literal(Literal::Null))
        && catalog.class(step.static_type(catalog)).name.starts_with("java.io.")
        && step.member().is_some_and(|id| catalog.member(id).kind == Kind::Constructor)
}
