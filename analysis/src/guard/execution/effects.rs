//! What a piece of code may change, through all the methods that it calls.

use super::heap::{Heap, Slot};
use super::library::{Behaviour, behaviour, is_value};
use super::{Numbers, World};
use std::collections::{HashMap, HashSet};
use throwline_core::body::{Call, Dispatch, Expression, Form, LoopKind, Node, Statement};
use throwline_core::index::{Index, MethodId, MethodKind, TypeId};
use throwline_core::java::{Field, Operator, Type};

/// Code that reaches more methods than this is taken to do anything.
const MAX_METHODS: usize = 40;

#[derive(Clone, Default)]
pub struct Effects {
    writes: Vec<Slot>,
    /// Fields that constructors set on their own object.
    initialises: Vec<Field>,
    changes_library_state: bool,
    runs_unknown_code: bool,
    pub allocates: bool,
    /// False only for code such as a getter, which plainly always returns.
    pub can_fail: bool,
}

impl Effects {
    pub fn changes_nothing(&self) -> bool {
        self.writes.is_empty() && !self.changes_library_state && !self.runs_unknown_code
    }

    pub fn apply(&self, heap: &mut Heap, numbers: &mut Numbers) {
        for slot in &self.writes {
            heap.overwrite(slot, numbers);
        }
        if self.runs_unknown_code {
            heap.disturb(numbers);
        } else if self.changes_library_state {
            heap.change_library_state(numbers);
        }
    }

    /// For constructors and initialisers that run on an object which the caller can already see.
    pub fn apply_to_own_object(&self, heap: &mut Heap, numbers: &mut Numbers) {
        heap.initialise(|field| self.initialises.contains(field), numbers);
    }
}

/// The index, with what guards derive from it.
pub struct Program<'a> {
    index: &'a Index,
    world: World,
    overridden: HashSet<MethodId>,
    initializers: HashMap<TypeId, Vec<MethodId>>,
    effects: HashMap<MethodId, Effects>,
}

impl<'a> Program<'a> {
    pub fn new(index: &'a Index, world: World) -> Self {
        let overridden = index.methods.iter().flat_map(|method| method.overrides.iter().copied()).collect();
        let mut initializers: HashMap<TypeId, Vec<MethodId>> = HashMap::new();
        for id in index.method_ids().filter(|id| index.method(*id).kind == MethodKind::InstanceInitializer) {
            initializers.entry(index.method(id).owner).or_default().push(id);
        }
        Self { index, world, overridden, initializers, effects: HashMap::new() }
    }

    /// The method that surely runs for `call`, if it is in the index.
    pub fn target(&self, call: &Call) -> Option<MethodId> {
        let is_final = |id: &MethodId| self.world == World::Closed && !self.overridden.contains(id);
        call.callee.filter(|id| call.dispatch != Dispatch::Virtual || is_final(id))
    }

    /// What a call does that has no [`Self::target`].
    pub fn behaviour(&self, call: &Call) -> Behaviour {
        let is_on_this = matches!(call.receiver, Some(Expression { form: Form::This, .. }));
        match behaviour(call) {
            _ if call.callee.is_some() => Behaviour::Unknown,
            Behaviour::ChangesItself | Behaviour::Query { .. }
                if call.dispatch == Dispatch::Virtual && (is_on_this || self.world == World::Open) =>
            {
                Behaviour::Unknown
            }
            // A subclass of `BigDecimal` may answer as it likes.
            Behaviour::Function { .. } if call.dispatch == Dispatch::Virtual && self.world == World::Open => {
                Behaviour::Unknown
            }
            known => known,
        }
    }

    /// The instance initialisers of the class that declares `constructor`.
    pub fn initializers(&self, constructor: MethodId) -> Vec<MethodId> {
        self.initializers.get(&self.index.method(constructor).owner).cloned().unwrap_or_default()
    }

    pub fn effects_of_method(&mut self, method: MethodId) -> Effects {
        if !self.effects.contains_key(&method) {
            self.effects.insert(method, self.with_callees(Effects::default(), vec![method]));
        }
        self.effects[&method].clone()
    }

    pub fn effects_of_code(&self, code: Node<'a>) -> Effects {
        let (mut effects, mut callees) = (Effects::default(), Vec::new());
        self.scan(code, false, &mut effects, &mut callees);
        self.with_callees(effects, callees)
    }

    fn with_callees(&self, mut effects: Effects, mut pending: Vec<MethodId>) -> Effects {
        let mut seen = HashSet::new();
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let method = self.index.method(id);
            if method.kind == MethodKind::Constructor {
                pending.extend(self.initializers(id));
            }
            match method.body.as_ref() {
                Some(body) if seen.len() <= MAX_METHODS => {
                    self.scan(
                        Node::Statement(&body.code),
                        method.kind != MethodKind::Method,
                        &mut effects,
                        &mut pending,
                    );
                }
                _ => (effects.runs_unknown_code, effects.can_fail) = (true, true),
            }
        }
        effects
    }

    fn scan(&self, code: Node<'a>, constructs: bool, effects: &mut Effects, callees: &mut Vec<MethodId>) {
        code.walk(&mut |node| {
            let expression = match node {
                Node::Expression(expression) => expression,
                Node::Statement(statement) => {
                    effects.can_fail |=
                        matches!(statement, Statement::Throw(_) | Statement::Loop(_) | Statement::Perhaps(_));
                    if let Statement::Loop(repeat) = statement
                        && let LoopKind::ForEach { items, .. } = &repeat.kind
                    {
                        let is_plain = self.world == World::Closed && super::library::is_collection(&items.ty);
                        effects.runs_unknown_code |= !is_plain && !matches!(items.ty, Type::Array(_));
                    }
                    return true;
                }
            };
            effects.can_fail |= can_fail(expression);
            match &expression.form {
                Form::Assign(assign) => {
                    let calls_to_string = assign.target.ty.unboxed().is_reference() && !is_value(&assign.value.ty);
                    effects.runs_unknown_code |= assign.operator.is_some() && calls_to_string;
                    note_write(&assign.target, constructs, effects);
                }
                Form::Call(call) => self.note_call(call, effects, callees),
                Form::Binary(_, left, right) if expression.ty.is_string() => {
                    effects.runs_unknown_code |= !is_value(&left.ty) || !is_value(&right.ty);
                }
                Form::Field { field, .. } => effects.runs_unknown_code |= field.is_volatile,
                Form::Unknown { .. } => effects.runs_unknown_code = true,
                Form::ArrayOf(_) | Form::ArrayOfLength(_) | Form::Lambda(_) => effects.allocates = true,
                _ => {}
            }
            // Only unknown code runs a lambda.
            !matches!(expression.form, Form::Lambda(_))
        });
    }

    fn note_call(&self, call: &Call, effects: &mut Effects, callees: &mut Vec<MethodId>) {
        effects.allocates |= call.dispatch == Dispatch::New;
        match (self.target(call), self.behaviour(call)) {
            (Some(method), _) => callees.push(method),
            (_, Behaviour::Function { .. } | Behaviour::Query { .. }) => {}
            (_, Behaviour::Allocates) => effects.allocates = true,
            (_, Behaviour::ChangesItself) => effects.changes_library_state = true,
            (_, Behaviour::Unknown) => effects.runs_unknown_code = true,
        }
    }
}

fn note_write(target: &Expression, constructs: bool, effects: &mut Effects) {
    let slot = match &target.form {
        Form::Field { object: Some(object), field } if constructs && matches!(object.form, Form::This) => {
            return effects.initialises.push(field.clone());
        }
        Form::Field { field, .. } => Slot::Field(field.clone()),
        Form::Element(..) => Slot::elements(&target.ty),
        Form::After(_, inner) => return note_write(inner, constructs, effects),
        _ => return,
    };
    if !effects.writes.contains(&slot) {
        effects.writes.push(slot);
    }
}

fn can_fail(expression: &Expression) -> bool {
    let may_be_unboxed = expression.ty.is_reference() && !expression.ty.unboxed().is_reference();
    may_be_unboxed
        || match &expression.form {
            Form::Field { object, .. } => object.as_ref().is_some_and(|object| !matches!(object.form, Form::This)),
            Form::Binary(operator, ..) => matches!(operator, Operator::Divide | Operator::Remainder),
            Form::Literal(_) | Form::Constant { .. } | Form::EnumConstant(_) | Form::Local(_) | Form::This => false,
            Form::Unary(..) | Form::And(..) | Form::Or(..) | Form::Conditional(..) | Form::InstanceOf(..) => false,
            _ => true,
        }
}
