//! Evaluates expressions in Java's order, with the checks that the JVM makes on the way.

use super::enums::is_always_whole;
use super::exceptions::Suspect;
use super::state::{MAX_CONDITION_SIZE, State};
use super::{Executor, World};
use crate::guard::arithmetic::{binary, cast, concatenate, length, unary};
use crate::guard::logic::{and, conditional, has_identity, instance_of, is_null_literal, is_present, not, or};
use throwline_core::body::{Assign, Expression, Form, Lambda, LocalId, Node};
use throwline_core::java::{Operator, Type, UnaryOperator};
use throwline_core::term::{Kind, Opaque, Term};

/// How many elements of an array initialiser are remembered.
const MAX_KNOWN_ELEMENTS: usize = 16;

/// What an assignment writes to.
enum Target {
    Local(LocalId),
    Place(Term),
}

impl<'a> Executor<'a> {
    pub(super) fn evaluate(&mut self, expression: &'a Expression, state: &mut State) -> Term {
        self.evaluate_for(None, expression, state)
    }

    /// `holder` names the variable that gets the value, which is how a new object is shown.
    fn evaluate_for(&mut self, holder: Option<String>, expression: &'a Expression, state: &mut State) -> Term {
        let ty = &expression.ty;
        if !self.proceeds(state) {
            return self.numbers.opaque(ty, Opaque::Elided);
        }
        let value = match &expression.form {
            Form::Local(id) => self.read(&Target::Local(*id), state),
            Form::Field { .. } | Form::Element(..) => {
                let target = self.target(expression, state);
                self.read(&target, state)
            }
            Form::Binary(operator, left, right) => self.operation(*operator, left, right, ty, state),
            Form::And(left, right) => self.short_circuit(true, left, right, state),
            Form::Or(left, right) => self.short_circuit(false, left, right, state),
            Form::Conditional(test, then, otherwise) => self.choice(test, then, otherwise, ty, state),
            Form::Assign(assign) => self.assign(assign, state),
            Form::Call(call) => self.call(expression, call, holder, state),
            Form::ArrayOfLength(lengths) => self.array_of_length(lengths, ty, holder, state),
            Form::ArrayOf(elements) => self.array_of(elements, ty, holder, state),
            Form::Lambda(lambda) => self.lambda(expression, lambda, state),
            Form::After(statement, value) => {
                self.execute(statement, state);
                self.evaluate(value, state)
            }
            _ => self.simple(expression, state),
        };
        if value.size() > 4 * MAX_CONDITION_SIZE {
            return self.numbers.opaque(ty, Opaque::Elided);
        }
        // A generic method's result knows only its bound; unboxing needs the box.
        let is_box = ty.is_reference() && !ty.unboxed().is_reference();
        if is_box && value.ty().is_reference() { cast(&value, ty) } else { value }
    }

    fn simple(&mut self, expression: &'a Expression, state: &mut State) -> Term {
        let ty = &expression.ty;
        let term = |kind| Term::new(ty.clone(), kind);
        match &expression.form {
            Form::Literal(value) => term(Kind::Literal(value.clone())),
            Form::Constant { owner, name, value } => {
                term(Kind::Constant { owner: owner.clone(), name: name.clone(), value: value.clone() })
            }
            Form::EnumConstant(name) if self.world == World::Open && !is_always_whole(self.index, ty) => {
                self.unrepeatable(&term(Kind::EnumConstant(name.clone())))
            }
            Form::EnumConstant(name) => term(Kind::EnumConstant(name.clone())),
            Form::ClassLiteral(class) => term(Kind::ClassLiteral(class.clone())),
            Form::Length(array) => length(&self.dereference(array, state)),
            Form::NonNull(value) => self.dereference(value, state),
            Form::Unary(UnaryOperator::Not, operand) => not(&self.condition(operand, state)),
            Form::Unary(operator, operand) => unary(*operator, &self.evaluate_as(operand, ty, state)),
            Form::Cast(operand) => self.explicit_cast(operand, ty, state),
            Form::InstanceOf(operand, class) => instance_of(&self.evaluate(operand, state), class),
            Form::Verbatim(text) => self.numbers.opaque(ty, Opaque::Named(text.clone())),
            Form::Unknown { text, parts } => {
                for part in parts {
                    self.evaluate(part, state);
                }
                self.run_unknown_code(state);
                self.numbers.opaque(ty, Opaque::Named(text.clone()))
            }
            _ => self.activation.this.clone().unwrap_or_else(|| self.numbers.opaque(ty, Opaque::Named("this".into()))),
        }
    }

    pub(super) fn run_unknown_code(&mut self, state: &mut State) {
        self.may_fail(state);
        state.heap.disturb(&mut self.numbers);
    }

    pub(super) fn evaluate_as(&mut self, expression: &'a Expression, ty: &Type, state: &mut State) -> Term {
        let value = self.evaluate(expression, state);
        self.convert(&value, ty, state)
    }

    pub(super) fn condition(&mut self, expression: &'a Expression, state: &mut State) -> Term {
        let value = self.evaluate_as(expression, &Type::Boolean, state);
        if value.size() > MAX_CONDITION_SIZE { self.numbers.opaque(&Type::Boolean, Opaque::Elided) } else { value }
    }

    /// An assignment's conversion: numeric, boxing or unboxing. References keep their own, closer type.
    pub(super) fn convert(&mut self, value: &Term, to: &Type, state: &mut State) -> Term {
        let from = value.ty();
        match (from.is_reference(), to.is_reference()) {
            _ if *to == Type::Void || *from == Type::Void => value.clone(),
            (true, true) => value.clone(),
            (false, false) => cast(value, to),
            (false, true) if to.unboxed().is_reference() => cast(value, &from.boxed()),
            (false, true) => cast(&cast(value, &to.unboxed()), to),
            (true, false) => {
                self.require_present(value, state);
                let boxed = if from.unboxed().is_reference() {
                    self.downcast(value, &to.boxed(), state)
                } else {
                    value.clone()
                };
                let primitive = if boxed.ty().unboxed().is_reference() { to.clone() } else { boxed.ty().unboxed() };
                cast(&cast(&boxed, &primitive), to)
            }
        }
    }

    fn explicit_cast(&mut self, operand: &'a Expression, to: &Type, state: &mut State) -> Term {
        let value = self.evaluate_as(operand, to, state);
        if to.is_reference() && operand.ty.is_reference() { self.downcast(&value, to, state) } else { value }
    }

    fn downcast(&mut self, value: &Term, to: &Type, state: &mut State) -> Term {
        if value.ty() != to && !is_null_literal(value) && state.decides(&instance_of(value, to)) != Some(true) {
            self.may_fail(state);
            self.suspects.push(Suspect::Check { term: cast(value, to), raises: "java.lang.ClassCastException" });
        }
        cast(value, to)
    }

    /// A check that the JVM makes. One on opaque values would tell a reader nothing, and is left out.
    pub(super) fn require(&mut self, check: &Term, state: &mut State) {
        match state.decides(check) {
            Some(true) => {}
            _ if check.is_opaque() => self.may_fail(state),
            _ => {
                self.hazards += 1;
                state.assume(check);
            }
        }
    }

    /// States a null check where a test may well cause a null: not for the collaborators that an object keeps.
    pub(super) fn require_present(&mut self, value: &Term, state: &mut State) {
        if !value.ty().is_reference() {
            return;
        }
        let check = is_present(value);
        let is_data = value.ty().is_string() || !matches!(value.ty().unboxed(), Type::Class(_));
        let is_collaborator = match value.kind() {
            Kind::Field { object, field } => {
                object.is_none() || field.is_final || !(is_data || self.is_enum(value.ty()))
            }
            Kind::Call { .. } => true,
            _ => false,
        };
        if is_collaborator && state.decides(&check).is_none() {
            self.may_fail(state)
        } else {
            self.require(&check, state)
        }
    }

    pub(super) fn is_enum(&self, ty: &Type) -> bool {
        ty.class_name().is_some_and(|name| self.index.enums.contains_key(name))
    }

    pub(super) fn require_index(&mut self, index: &Term, length: &Term, state: &mut State) {
        let checks = [binary(Operator::GreaterOrEqual, index, &Term::int(0)), binary(Operator::Less, index, length)];
        for check in &checks {
            self.require(check, state);
        }
    }

    fn dereference(&mut self, expression: &'a Expression, state: &mut State) -> Term {
        let value = self.evaluate(expression, state);
        self.require_present(&value, state);
        value
    }

    fn target(&mut self, expression: &'a Expression, state: &mut State) -> Target {
        let kind = match &expression.form {
            Form::Local(id) => return Target::Local(*id),
            Form::Field { object, field } => {
                Kind::Field { object: object.as_ref().map(|object| self.evaluate(object, state)), field: field.clone() }
            }
            Form::Element(array, index) => {
                Kind::Element(self.evaluate(array, state), self.evaluate_as(index, &Type::Int, state))
            }
            Form::After(statement, inner) => {
                self.execute(statement, state);
                return self.target(inner, state);
            }
            _ => return Target::Place(self.evaluate(expression, state)),
        };
        Target::Place(Term::new(expression.ty.clone(), kind))
    }

    fn check_access(&mut self, place: &Term, state: &mut State) {
        match place.kind() {
            Kind::Field { object: Some(object), .. } => self.require_present(object, state),
            Kind::Element(array, index) => {
                self.require_present(array, state);
                self.require_index(index, &length(array), state);
                self.suspects
                    .push(Suspect::Check { term: place.clone(), raises: "java.lang.ArrayIndexOutOfBoundsException" });
            }
            _ => {}
        }
    }

    fn read(&mut self, target: &Target, state: &mut State) -> Term {
        match target {
            Target::Local(id) => state.locals.entry(*id).or_insert_with(|| self.unknown_local(*id)).clone(),
            Target::Place(place) => {
                self.check_access(place, state);
                if self.world == World::Open {
                    // Data binding may also have left a value of the wrong class in a generic field.
                    self.may_fail(state);
                    return self.unrepeatable(place);
                }
                state.heap.read(place, &mut self.numbers)
            }
        }
    }

    fn assign(&mut self, assign: &'a Assign, state: &mut State) -> Term {
        let ty = &assign.target.ty;
        let target = self.target(&assign.target, state);
        let old = assign.operator.map(|operator| (operator, self.read(&target, state)));
        let holder = match target {
            Target::Local(id) => Some(self.local_name(id)),
            Target::Place(_) => None,
        };
        let mut value = self.evaluate_for(holder, &assign.value, state);
        if let Some((operator, old)) = &old {
            value = if ty.unboxed().is_reference() {
                self.concatenation(old, &value, state)
            } else {
                self.calculate(*operator, (old, ty), (&value, &assign.value.ty), state)
            };
        }
        let mut value = self.convert(&value, ty, state);
        match target {
            Target::Local(id) => {
                value = self.held_by(id, value);
                state.locals.insert(id, value.clone());
            }
            Target::Place(place) => {
                self.check_access(&place, state);
                if matches!(place.kind(), Kind::Element(..)) && ty.is_reference() && !ty.is_string() {
                    // The array may be one of a subtype.
                    self.may_fail(state);
                }
                state.heap.write(&place, &value, &mut self.numbers);
            }
        }
        match old {
            Some((_, old)) if assign.is_postfix => old,
            _ => value,
        }
    }

    fn operation(
        &mut self,
        operator: Operator,
        left: &'a Expression,
        right: &'a Expression,
        ty: &Type,
        state: &mut State,
    ) -> Term {
        let compares_references = operator.is_equality() && left.ty.is_reference() && right.ty.is_reference();
        if !compares_references && !ty.is_string() {
            let first = self.evaluate_as(left, &left.ty.unboxed(), state);
            let second = self.evaluate(right, state);
            return self.calculate(operator, (&first, &left.ty), (&second, &right.ty), state);
        }
        let (first, second) = (self.evaluate(left, state), self.evaluate(right, state));
        if !compares_references {
            return self.concatenation(&first, &second, state);
        }
        let is_unique = |term: &Term| is_null_literal(term) || self.is_enum(term.ty());
        if is_unique(&first) || is_unique(&second) || (has_identity(&first) && has_identity(&second)) {
            return binary(operator, &first, &second);
        }
        let comparison = Term::new(Type::Boolean, Kind::Binary(operator, first, second));
        self.numbers.opaque(&Type::Boolean, Opaque::Evaluated(comparison))
    }

    /// Each operand comes with its static type, which decides the promotion.
    fn calculate(
        &mut self,
        operator: Operator,
        left: (&Term, &Type),
        right: (&Term, &Type),
        state: &mut State,
    ) -> Term {
        let (left_type, right_type) = if operator.is_shift() {
            (left.1.promoted_with(left.1), right.1.promoted_with(right.1))
        } else {
            (left.1.promoted_with(right.1), left.1.promoted_with(right.1))
        };
        let (left, right) = (self.convert(left.0, &left_type, state), self.convert(right.0, &right_type, state));
        if matches!(operator, Operator::Divide | Operator::Remainder) && !right_type.is_floating() {
            self.require(&binary(Operator::NotEqual, &right, &cast(&Term::int(0), &right_type)), state);
        }
        binary(operator, &left, &right)
    }

    fn concatenation(&mut self, left: &Term, right: &Term, state: &mut State) -> Term {
        let text = concatenate(left, right);
        let is_value = |term: &Term| super::library::is_value(term.ty()) || is_null_literal(term);
        if is_value(left) && is_value(right) {
            return text;
        }
        // `toString` may do anything.
        self.run_unknown_code(state);
        self.numbers.opaque(text.ty(), Opaque::Evaluated(text.clone()))
    }

    fn short_circuit(&mut self, is_and: bool, left: &'a Expression, right: &'a Expression, state: &mut State) -> Term {
        let first = self.condition(left, state);
        let skipped = state.branch(&if is_and { first.clone() } else { not(&first) });
        let second = self.condition(right, state);
        // Where the right operand never completes, the left one has settled the result.
        let second = if state.is_dead { Term::boolean(!is_and) } else { second };
        *state = self.join(state.take(), skipped);
        if is_and { and([&first, &second]) } else { or([&first, &second]) }
    }

    fn choice(
        &mut self,
        test: &'a Expression,
        then: &'a Expression,
        otherwise: &'a Expression,
        ty: &Type,
        state: &mut State,
    ) -> Term {
        let test = self.condition(test, state);
        let mut other = state.branch(&test);
        let (first, second) = (self.evaluate_as(then, ty, state), self.evaluate_as(otherwise, ty, &mut other));
        let value = match (state.is_dead, other.is_dead) {
            (true, _) => second,
            (_, true) => first,
            _ => conditional(&test, &first, &second),
        };
        *state = self.join(state.take(), other);
        value
    }

    fn array_of_length(
        &mut self,
        lengths: &'a [Expression],
        ty: &Type,
        holder: Option<String>,
        state: &mut State,
    ) -> Term {
        let lengths: Vec<Term> = lengths.iter().map(|each| self.evaluate_as(each, &Type::Int, state)).collect();
        for each in &lengths {
            self.require(&binary(Operator::GreaterOrEqual, each, &Term::int(0)), state);
        }
        self.numbers.allocated(ty, holder, Kind::ArrayOfLength(lengths))
    }

    fn array_of(&mut self, elements: &'a [Expression], ty: &Type, holder: Option<String>, state: &mut State) -> Term {
        let element_type = if let Type::Array(element) = ty { Type::clone(element) } else { Type::object() };
        let values: Vec<Term> = elements.iter().map(|each| self.evaluate_as(each, &element_type, state)).collect();
        let array = self.numbers.allocated(ty, holder, Kind::ArrayOf(values.clone()));
        for (position, value) in (0..).zip(values.iter().take(MAX_KNOWN_ELEMENTS)) {
            let place = Term::new(element_type.clone(), Kind::Element(array.clone(), Term::int(position)));
            state.heap.write(&place, value, &mut self.numbers);
        }
        array
    }

    /// A lambda runs at some later time, under the conditions in which it was made.
    fn lambda(&mut self, expression: &'a Expression, lambda: &'a Lambda, state: &mut State) -> Term {
        if self.visits(Node::Expression(expression)) {
            self.arrive(state.clone(), None);
        }
        if self.goal.as_ref().is_some_and(|goal| goal.is_within(Node::Statement(&lambda.body))) {
            // Another call of this method may have made the lambda.
            self.is_certain = false;
            let mut later = state.clone();
            self.run_unknown_code(&mut later);
            self.aside(&lambda.body, later);
        }
        self.numbers.allocated(&expression.ty, Some(lambda.text.clone()), Kind::New(Vec::new()))
    }
}
