//! Evaluates calls. A small method is inlined where that reads well; any other keeps its name.

use super::exceptions::Suspect;
use super::library::{Behaviour, accepts_null};
use super::state::State;
use super::{Activation, Executor, Inputs, Jump, MAX_STEPS, RESULT, World, variable_for};
use crate::guard::arithmetic::{binary, constant, integer};
use crate::guard::logic::{is_allocation, is_null_literal, is_present, not, without_downcast};

use crate::preconditions::{Failure, library_check};
use throwline_core::body::{Body, Call, Dispatch, Expression, Node, Statement};
use throwline_core::index::{Access, MethodId, RaisingCondition, TargetKind};
use throwline_core::java::{Operator, Type, Value};
use throwline_core::term::{Kind, Opaque, Term};

const MAX_INLINE_DEPTH: usize = 3;
/// The most nodes in a body that is inlined.
const MAX_INLINED_BODY: usize = 120;
/// The most nodes that an inlined call may add to a guard, beyond those of its arguments.
const MAX_INLINED_SIZE: usize = 36;

impl<'a> Executor<'a> {
    pub(super) fn call(
        &mut self,
        site: &'a Expression,
        call: &'a Call,
        holder: Option<String>,
        state: &mut State,
    ) -> Term {
        let receiver = call.receiver.as_ref().map(|receiver| self.evaluate(receiver, state));
        let arguments = call.arguments.iter().zip(&call.parameters);
        let arguments: Vec<Term> = arguments.map(|(argument, ty)| self.evaluate_as(argument, ty, state)).collect();
        if let Some(receiver) = &receiver {
            self.require_present(receiver, state);
        }
        if state.is_dead {
            return self.numbers.opaque(&site.ty, Opaque::Elided);
        }
        let shown = shown(call, &site.ty, &receiver, &arguments);
        let made = if call.dispatch == Dispatch::New {
            Some(self.numbers.opaque(&site.ty, Opaque::Allocated { name: holder.clone(), by: shown.clone() }))
        } else {
            None
        };
        let inputs = Inputs { receiver: made.clone().or(receiver), arguments };
        if self.visits(Node::Expression(site)) {
            self.enter_next_frame(call, inputs.clone(), state.clone());
        }

        let hazards = self.hazards;
        let result = match self.program.target(call) {
            Some(method) => self.call_project(method, call.dispatch, inputs, &shown, state),
            None => self.call_library(call, inputs, &shown, holder, state),
        };
        if self.hazards > hazards && self.activation.depth == 0 {
            self.suspects.push(Suspect::Call { term: shown, declares: call.declares.clone() });
        }
        if call.dispatch == Dispatch::Delegate && call.owner != self.class_of(self.activation.method) {
            self.run_initializers(state);
        }
        made.unwrap_or(result)
    }

    fn enter_next_frame(&mut self, call: &Call, mut inputs: Inputs, mut state: State) {
        match self.goal.as_ref().and_then(|goal| goal.raises) {
            Some(TargetKind::Call(raising)) => match (raising.condition, &inputs.receiver) {
                (RaisingCondition::Always, _) => {}
                (RaisingCondition::ReceiverIsEmpty, Some(optional)) => state.assume(&not(&has_value(call, optional))),
                _ => state.has_gaps = true,
            },
            Some(_) => match (library_check(call), inputs.arguments.first()) {
                (Some((Failure::FirstIsNull, _)), Some(first)) => state.assume(&not(&is_present(first))),
                (Some((Failure::FirstIsFalse, _)), Some(first)) => state.assume(&not(first)),
                _ => state.has_gaps = true,
            },
            None => {}
        }
        let Some(next) = self.goal.as_ref().and_then(|goal| goal.callee) else { return self.arrive(state, None) };
        state.has_gaps |= self.program.target(call) != Some(next);
        if call.dispatch == Dispatch::New {
            let class = self.class_of(next);
            inputs.receiver = Some(self.numbers.allocated(&class, Some(variable_for(&class)), Kind::New(Vec::new())));
        } else if call.callee != Some(next) {
            inputs.receiver = inputs.receiver.map(|receiver| self.narrowed(&receiver, next, &mut state));
        }
        self.arrive(state, Some(inputs));
    }

    /// They run right after `super(...)`.
    fn run_initializers(&mut self, state: &mut State) {
        let class = self.class_of(self.activation.method);
        // Initialisers with a constant value are not in the index.
        state.heap.initialise(|field| field.owner == class && !field.is_final, &mut self.numbers);
        let nothing = self.numbers.opaque(&Type::Void, Opaque::Elided);
        for method in self.program.initializers(self.activation.method) {
            let inputs = Inputs { receiver: self.activation.this.clone(), arguments: Vec::new() };
            self.call_project(method, Dispatch::Delegate, inputs, &nothing, state);
        }
    }

    fn call_project(
        &mut self,
        method: MethodId,
        dispatch: Dispatch,
        inputs: Inputs,
        shown: &Term,
        state: &mut State,
    ) -> Term {
        let is_own = |receiver: &Term| *without_downcast(receiver).kind() == Kind::This || is_allocation(receiver);
        // `option.hasArg()` tells a test's author more than the private fields behind it.
        let keeps_name = *shown.ty() != Type::Void
            && self.index.method(method).access != Access::Private
            && !inputs.receiver.as_ref().is_none_or(is_own);
        if !keeps_name && let Some(result) = self.inline(method, inputs, shown, state) {
            return result;
        }
        let effects = self.program.effects_of_method(method);
        if effects.can_fail {
            self.may_fail(state);
        }
        if dispatch == Dispatch::Delegate {
            effects.apply_to_own_object(&mut state.heap, &mut self.numbers);
        }
        let gives_new_object = effects.allocates && shown.ty().is_reference();
        if self.world == World::Closed && effects.changes_nothing() && !gives_new_object {
            return state.heap.query(shown);
        }
        effects.apply(&mut state.heap, &mut self.numbers);
        self.numbers.opaque(shown.ty(), Opaque::Evaluated(shown.clone()))
    }

    /// Runs the callee in place, unless what it adds to the guard is long or obscure.
    fn inline(&mut self, id: MethodId, inputs: Inputs, shown: &Term, state: &mut State) -> Option<Term> {
        let method = self.index.method(id);
        let has_room = self.activation.depth < MAX_INLINE_DEPTH && self.steps < MAX_STEPS / 2;
        let body = method.body.as_ref().filter(|body| has_room && is_small_and_straight(body))?;
        let (start, first_number, hazards) = (self.exits.len(), self.numbers.next(), self.hazards);
        let depth = self.activation.depth + 1;
        let callee = Activation { method: id, body: Some(body), this: inputs.receiver, is_entry: false, depth };
        let caller = std::mem::replace(&mut self.activation, callee);
        let mut trial = state.clone();
        self.bind(inputs.arguments, &mut trial);
        self.without_goal(|executor| executor.until(&Jump::Return, &body.code, &mut trial));
        self.activation = caller;

        let result = if !trial.is_dead { trial.locals.get(&RESULT).cloned() } else { None };
        let added: Vec<&Term> = trial.path_after(state.path.len()).iter().chain(&result).collect();
        let may_show_calls = method.access == Access::Private || result.is_none();
        let mut is_obscure = |term: &Term| match term.kind() {
            Kind::Opaque(number, Opaque::Evaluated(_) | Opaque::Allocated { .. }) => {
                *number > first_number && !may_show_calls
            }
            Kind::Opaque(number, _) => *number > first_number,
            _ => false,
        };
        let is_short = added.iter().map(|term| term.size()).sum::<usize>() <= MAX_INLINED_SIZE + shown.size();
        if !trial.is_dead && (!is_short || added.iter().any(|term| term.contains(&mut is_obscure))) {
            self.exits.truncate(start);
            self.hazards = hazards;
            return None;
        }
        for exit in &mut self.exits[start..] {
            exit.state.locals = state.locals.clone();
        }
        *state = State { locals: std::mem::take(&mut state.locals), ..trial };
        Some(result.unwrap_or_else(|| self.numbers.opaque(shown.ty(), Opaque::Elided)))
    }

    fn call_library(
        &mut self,
        call: &Call,
        inputs: Inputs,
        shown: &Term,
        holder: Option<String>,
        state: &mut State,
    ) -> Term {
        let behaviour = self.program.behaviour(call);
        if !matches!(behaviour, Behaviour::Function { can_fail: false } | Behaviour::Query { can_fail: false }) {
            self.may_fail(state);
        }
        match behaviour {
            Behaviour::Function { .. } => return self.function(call, inputs, shown, state),
            Behaviour::Query { .. } if self.world == World::Open => {}
            Behaviour::Query { .. } => return state.heap.query(shown),
            Behaviour::Allocates => {
                let name = if call.dispatch == Dispatch::New { holder } else { None };
                return self.numbers.opaque(shown.ty(), Opaque::Allocated { name, by: shown.clone() });
            }
            Behaviour::ChangesItself => state.heap.change_library_state(&mut self.numbers),
            Behaviour::Unknown => state.heap.disturb(&mut self.numbers),
        }
        self.numbers.opaque(shown.ty(), Opaque::Evaluated(shown.clone()))
    }

    fn function(&mut self, call: &Call, inputs: Inputs, shown: &Term, state: &mut State) -> Term {
        if !accepts_null(call) {
            for argument in &inputs.arguments {
                self.require_present(argument, state);
            }
        }
        let owner = call.owner.class_name().unwrap_or_default();
        match (owner, call.name.as_str(), &inputs.receiver, inputs.arguments.as_slice()) {
            ("java.util.Objects", "isNull", _, [value]) => not(&is_present(value)),
            ("java.util.Objects", "nonNull", _, [value]) => is_present(value),
            ("java.util.Objects", "requireNonNull", _, [value, ..]) => {
                self.require(&is_present(value), state);
                value.clone()
            }
            ("java.lang.Enum", "equals", Some(receiver), [other]) => binary(Operator::Equal, receiver, other),
            ("java.lang.String", name, Some(text), arguments) => {
                if let ("charAt", [index]) = (name, arguments) {
                    let (owner, receiver) = (Type::string(), Some(text.clone()));
                    let length =
                        Term::new(Type::Int, Kind::Call { owner, name: "length".into(), receiver, arguments: vec![] });
                    self.require_index(index, &on_constant_text("length", text, &[]).unwrap_or(length), state);
                }
                on_constant_text(name, text, arguments).unwrap_or_else(|| shown.clone())
            }
            _ => shown.clone(),
        }
    }
}

/// `optional.isPresent()`, where `call` is another method of that `Optional`.
fn has_value(call: &Call, optional: &Term) -> Term {
    let (owner, receiver) = (call.owner.clone(), Some(optional.clone()));
    Term::new(Type::Boolean, Kind::Call { owner, name: "isPresent".into(), receiver, arguments: Vec::new() })
}

fn on_constant_text(method: &str, text: &Term, arguments: &[Term]) -> Option<Term> {
    let Value::Text(text) = text.value()? else { return None };
    match (method, arguments) {
        ("length", []) => i32::try_from(text.encode_utf16().count()).ok().map(Term::int),
        ("isEmpty", []) => Some(Term::boolean(text.is_empty())),
        ("equals", [other]) if is_null_literal(other) => Some(Term::boolean(false)),
        ("equals", [other]) => Some(Term::boolean(*other.value()? == Value::Text(text.clone()))),
        ("charAt", [index]) => {
            let unit = text.encode_utf16().nth(constant(index)?.try_into().ok()?)?;
            Some(integer(&Type::Char, unit.into()))
        }
        _ => None,
    }
}

/// The call as it is written, with variable arguments spread again.
fn shown(call: &Call, ty: &Type, receiver: &Option<Term>, arguments: &[Term]) -> Term {
    let mut arguments = arguments.to_vec();
    if call.is_spread
        && let Some(Kind::Opaque(_, Opaque::Allocated { by, .. })) = arguments.last().map(Term::kind)
    {
        let elements: Vec<Term> = by.kind().parts().into_iter().cloned().collect();
        arguments.pop();
        arguments.extend(elements);
    }
    let kind = match call.dispatch {
        Dispatch::New | Dispatch::Delegate => Kind::New(arguments),
        _ => Kind::Call { owner: call.owner.clone(), name: call.name.clone(), receiver: receiver.clone(), arguments },
    };
    Term::new(ty.clone(), kind)
}

/// A loop's `return` has no value that could stand for the call.
fn is_small_and_straight(body: &Body) -> bool {
    let (mut size, mut has_loop) = (0, false);
    Node::Statement(&body.code).walk(&mut |node| {
        size += 1;
        has_loop |= matches!(node, Node::Statement(Statement::Loop(_)));
        size <= MAX_INLINED_BODY && !has_loop
    });
    size <= MAX_INLINED_BODY && !has_loop
}
