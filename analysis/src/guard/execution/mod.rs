//! Runs a trace's methods on symbols, to find the condition that leads from the entry to the throw.
//!
//! Each frame runs forward until it meets its [`Goal`]; the next starts from the state found there.
//! Whatever is not modelled becomes an opaque value, so the condition is always necessary.

mod calls;
mod effects;
mod enums;
mod exceptions;
mod expressions;
mod goal;
mod heap;
pub(super) mod library;
mod loops;
mod state;
mod statements;

use super::abbreviate::Names;
use super::logic::{and, instance_of};
use effects::Program;
use exceptions::Suspect;
use goal::{Arrival, Goal};
use state::{State, join_paths};
use throwline_core::body::{Body, Label, LocalId};
use throwline_core::index::{Access, Index, MethodId, MethodKind};
use throwline_core::java::Type;
use throwline_core::term::{Kind, Opaque, Term};
use throwline_core::trace::Trace;

/// How many statements and expressions one trace may run. Callees are inlined during the first half.
const MAX_STEPS: usize = 60_000;
/// How many ways into one frame are followed with their own arguments.
const MAX_ARRIVALS: usize = 4;
/// A variable whose value has more nodes than these goes by its name.
const MAX_VALUE_SIZE: usize = 80;
const MAX_OPAQUE_VALUE_SIZE: usize = 14;
/// Where a `return` leaves its value.
const RESULT: LocalId = LocalId(usize::MAX);

/// What is assumed of the code that the trace does not show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum World {
    /// A method that the project never overrides runs as written, and state changes only where the code shows it.
    Closed,
    /// Nothing, so that `false` is a proof. An object may be of any subclass. Another thread or a class's
    /// initialiser may change a field between any two reads, and deserialisation sets final ones too.
    Open,
}

pub struct Reach {
    pub condition: Term,
    /// Whether nothing but `condition` can keep execution from the throw.
    pub is_complete: bool,
    /// Whether the frames are joined by calls that the code shows, so that `false` is a proof.
    pub is_certain: bool,
    /// Opaque loop conditions whose first test is in `condition` as well.
    pub later_rounds: Vec<Term>,
    pub names: Names,
}

/// `None` if the trace does not fit the index or costs too much.
pub fn reach(index: &Index, trace: &Trace, world: World) -> Option<Reach> {
    let entry = trace.frames.first()?.method;
    let is_known = |method: MethodId| method.0 < index.methods.len();
    if !trace.frames.iter().all(|frame| is_known(frame.method)) {
        return None;
    }
    let mut executor = Executor::new(index, entry, world);
    let mut arrivals = vec![executor.entry()];
    let goals = Goal::along(index, trace);
    for (position, (method, goal)) in goals.iter().enumerate() {
        executor.is_certain &= goal.is_certain;
        for arrival in std::mem::take(&mut arrivals) {
            arrivals.extend(executor.run_frame(*method, position == 0, arrival, goal.clone()));
        }
        let is_last = position + 1 == goals.len();
        if arrivals.len() > MAX_ARRIVALS || (!is_last && arrivals.iter().any(|arrival| arrival.inputs.is_none())) {
            arrivals = vec![executor.blur(&arrivals)];
        }
    }
    if executor.steps <= MAX_STEPS {
        Some(Reach {
            condition: and(&any_path(&arrivals)),
            is_complete: arrivals.iter().all(|arrival| !arrival.state.has_gaps),
            is_certain: executor.is_certain,
            later_rounds: executor.later_rounds,
            names: executor.names,
        })
    } else {
        None
    }
}

fn any_path(arrivals: &[Arrival]) -> Vec<Term> {
    let paths = arrivals.iter().rev().map(|arrival| arrival.state.path.clone());
    paths.reduce(|later, path| join_paths(&path, &later).0).unwrap_or_else(|| vec![Term::boolean(false)])
}

/// Hands out the numbers of opaque values and heap changes, in rising order from one.
#[derive(Default)]
struct Numbers(u32);

impl Numbers {
    fn next(&mut self) -> u32 {
        self.0 += 1;
        self.0
    }

    fn opaque(&mut self, ty: &Type, about: Opaque) -> Term {
        Term::new(ty.clone(), Kind::Opaque(self.next(), about))
    }

    fn allocated(&mut self, ty: &Type, name: Option<String>, by: Kind) -> Term {
        self.opaque(ty, Opaque::Allocated { name, by: Term::new(ty.clone(), by) })
    }
}

/// A call's receiver and arguments.
#[derive(Clone)]
struct Inputs {
    receiver: Option<Term>,
    arguments: Vec<Term>,
}

/// The method that is running.
#[derive(Clone)]
struct Activation<'a> {
    method: MethodId,
    body: Option<&'a Body>,
    this: Option<Term>,
    is_entry: bool,
    /// How many inlined calls are around it.
    depth: usize,
}

#[derive(Clone, PartialEq)]
enum Jump {
    Break(Label),
    Return,
    /// With the exception's class and superclasses, if they are known.
    Throw(Vec<Type>),
}

/// A state that left its statement by a jump and has not yet reached the jump's target.
struct Exit {
    jump: Jump,
    state: State,
}

struct Executor<'a> {
    index: &'a Index,
    world: World,
    program: Program<'a>,
    entry: MethodId,
    activation: Activation<'a>,
    /// `None` while code runs only for its effects.
    goal: Option<Goal<'a>>,
    arrivals: Vec<Arrival>,
    exits: Vec<Exit>,
    numbers: Numbers,
    /// Counts the operations that may raise an exception which is not among `exits`.
    hazards: usize,
    /// The operations among them that a reader can be pointed to.
    suspects: Vec<Suspect>,
    steps: usize,
    is_certain: bool,
    later_rounds: Vec<Term>,
    names: Names,
}

impl<'a> Executor<'a> {
    fn new(index: &'a Index, entry: MethodId, world: World) -> Self {
        Self {
            index,
            world,
            program: Program::new(index, world),
            entry,
            activation: Activation { method: entry, body: None, this: None, is_entry: true, depth: 0 },
            goal: None,
            arrivals: Vec::new(),
            exits: Vec::new(),
            numbers: Numbers::default(),
            hazards: 0,
            suspects: Vec::new(),
            steps: 0,
            is_certain: true,
            later_rounds: Vec::new(),
            names: Names::new(),
        }
    }

    fn class_of(&self, method: MethodId) -> Type {
        Type::named(&self.index.owner(method).name)
    }

    fn entry(&mut self) -> Arrival {
        let (method, class) = (self.index.method(self.entry), self.class_of(self.entry));
        let receiver = match method.kind {
            _ if method.is_static => None,
            MethodKind::Method => Some(Term::new(class, Kind::This)),
            _ => Some(self.numbers.allocated(&class, Some("this".into()), Kind::New(Vec::new()))),
        };
        let parameter = |name: &str, ty: &str| Term::new(Type::named(ty), Kind::Parameter(name.into()));
        let arguments = method.parameters.iter().map(|each| parameter(&each.name, &each.type_name)).collect();
        Arrival { state: State::default(), inputs: Some(Inputs { receiver, arguments }) }
    }

    /// One arrival that stands for all of these, and knows neither arguments nor fields.
    fn blur(&mut self, arrivals: &[Arrival]) -> Arrival {
        let mut state = State { path: any_path(arrivals), has_gaps: true, ..State::default() };
        state.heap.disturb(&mut self.numbers);
        Arrival { state, inputs: None }
    }

    fn run_frame(&mut self, id: MethodId, is_entry: bool, arrival: Arrival, goal: Goal<'a>) -> Vec<Arrival> {
        let Arrival { mut state, inputs } = arrival;
        let Some(body) = self.index.method(id).body.as_ref() else {
            state.has_gaps = true;
            return vec![Arrival { state, inputs: None }];
        };
        if goal.sites.is_empty() {
            state.has_gaps = true;
            return vec![Arrival { state, inputs: None }];
        }
        let Inputs { receiver, arguments } = inputs.unwrap_or_else(|| self.unknown_inputs(id));
        self.activation = Activation { method: id, body: Some(body), this: receiver, is_entry, depth: 0 };
        self.bind(arguments, &mut state);
        self.goal = Some(goal);
        self.execute(&body.code, &mut state);
        self.exits.clear();
        std::mem::take(&mut self.arrivals)
    }

    /// Parameters that are left unbound are opaque when read.
    fn unknown_inputs(&mut self, id: MethodId) -> Inputs {
        let class = self.class_of(id);
        let name = if class == self.class_of(self.entry) { "this".into() } else { variable_for(&class) };
        let receiver = if !self.index.method(id).is_static {
            Some(self.numbers.opaque(&class, Opaque::Named(name)))
        } else {
            None
        };
        Inputs { receiver, arguments: Vec::new() }
    }

    fn bind(&mut self, arguments: Vec<Term>, state: &mut State) {
        let held = arguments.into_iter().enumerate().map(|(id, value)| (LocalId(id), self.held_by(LocalId(id), value)));
        state.locals = held.collect();
    }

    /// The receiver as the class of the override `method`, in a state that requires it to be one.
    fn narrowed(&mut self, receiver: &Term, method: MethodId, state: &mut State) -> Term {
        if self.index.owner(method).access == Access::Private {
            return receiver.clone();
        }
        let class = self.class_of(method);
        state.assume(&instance_of(receiver, &class));
        if *receiver.kind() == Kind::This { receiver.clone() } else { super::arithmetic::cast(receiver, &class) }
    }

    /// Counts a step, and says whether there is a reason to take it.
    fn proceeds(&mut self, state: &mut State) -> bool {
        self.steps += 1;
        state.is_dead |= self.steps > MAX_STEPS || self.goal.as_ref().is_some_and(|goal| goal.sites.is_empty());
        !state.is_dead
    }

    /// Runs code that cannot be the way to the goal.
    fn without_goal<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let goal = self.goal.take();
        let result = work(self);
        self.goal = goal;
        result
    }

    /// Notes an operation that may fail for reasons which the path does not state.
    fn may_fail(&mut self, state: &mut State) {
        self.hazards += 1;
        state.has_gaps = true;
    }

    /// A value that equals no other reading of the same thing.
    fn unrepeatable(&mut self, shown: &Term) -> Term {
        self.numbers.opaque(shown.ty(), Opaque::Evaluated(shown.clone()))
    }

    fn local_type(&self, id: LocalId) -> Type {
        match self.activation.body.and_then(|body| body.locals.get(id.0)) {
            Some(local) => local.ty.clone(),
            None => Type::named(&self.index.method(self.activation.method).returns),
        }
    }

    /// A name for a local that no reader takes for one of the entry's parameters.
    fn local_name(&self, id: LocalId) -> String {
        let local = self.activation.body.and_then(|body| body.locals.get(id.0));
        let mut name = local.map_or("result", |local| &local.name).to_owned();
        while self.index.method(self.entry).parameters.iter().any(|parameter| parameter.name == name) {
            name.push('2');
        }
        name
    }

    fn unknown_local(&mut self, id: LocalId) -> Term {
        let ty = self.local_type(id);
        let about = match self.index.method(self.entry).parameters.get(id.0) {
            Some(parameter) if self.activation.is_entry => {
                Opaque::Updated(Term::new(ty.clone(), Kind::Parameter(parameter.name.clone())))
            }
            _ => Opaque::Named(self.local_name(id)),
        };
        self.numbers.opaque(&ty, about)
    }

    /// `value`, or the variable's name where that reads better.
    fn held_by(&mut self, id: LocalId, value: Term) -> Term {
        let limit = if value.is_opaque() { MAX_OPAQUE_VALUE_SIZE } else { MAX_VALUE_SIZE };
        let is_named =
            matches!(value.kind(), Kind::Opaque(_, Opaque::Allocated { .. })) && value.size() <= MAX_VALUE_SIZE;
        if value.size() > limit && !is_named {
            return self.unknown_local(id);
        } else if value.is_opaque() && id != RESULT && !self.names.contains_key(&value) {
            self.names.insert(value.clone(), self.local_name(id));
        }
        value
    }
}

/// `parser` for `com.acme.Parser`.
fn variable_for(class: &Type) -> String {
    let name = class.short_name();
    let mut letters = name.rsplit(['.', '$']).next().unwrap_or_default().chars();
    match letters.next().filter(|first| first.is_alphabetic()) {
        Some(first) => first.to_lowercase().chain(letters).collect(),
        None => "receiver".into(),
    }
}
