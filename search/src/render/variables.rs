//! Which results get a variable, and with what type and name.

use super::calls::is_written_as_constant;
use super::{MAX_INLINE_CHARS, Renderer, Typing, Value};
use crate::catalog::{ClassId, Input, Kind, Member, OBJECT, Origin, Scope, library, package_of};
use crate::mocks::Role;
use crate::program::{Action, Step};
use std::sync::Arc;
use throwline_analysis::words::{decapitalized, is_among, last_name, words_of};

impl Renderer<'_> {
    pub(super) fn goes_in_place(&self, at: usize, uses: &[(usize, usize)], value: &Value) -> bool {
        let (steps, step) = (&self.program.steps, &self.program.steps[at]);
        let member = step.member().map(|id| self.catalog.member(id));
        if is_written_as_constant(step, self.catalog) {
            return true;
        }
        let &[(user, position)] = uses else { return false };
        if self.is_asked_about(at) {
            return false;
        }
        // Mockito cannot make a mock in the middle of a stubbing.
        let has_mock = value.text.contains("mock(");
        if has_mock && steps[user].role(self.catalog).is_stub() {
            return false;
        }
        // An answer reads best as `Order order = newOrder();` and then `thenReturn(Optional.of(order))`.
        let is_variable = |needed: usize| self.sketch.variables.contains(&self.values[needed].text);
        if self.wraps_answer(at) && step.needs().all(is_variable) && self.dialect.has_lambdas {
            return true;
        }
        if self.wraps_answer(user) && member.is_some_and(|member| member.role == Role::Helper) {
            return false;
        }
        let is_receiver = position == 0 && steps[user].has_receiver(self.catalog);
        let is_shared = |needed: usize| self.program.uses(needed).len() > 1;
        let is_of_jdk =
            |member: &Member| self.catalog.class(member.owner).origin == Origin::Jdk && !member.has_receiver();
        // Nothing between here and its user may change what it reads.
        let is_undisturbed =
            (at + 1..user).all(|between| {
                matches!(self.program.uses(between)[..], [(next, _)] if next <= user)
                    && !steps[between].needs().any(is_shared)
            }) || !step.needs().any(|needed| is_shared(needed) || steps[needed].needs().next().is_some())
                && member.is_none_or(|member| {
                    member.kind == Kind::Constructor || member.role == Role::Mock || is_of_jdk(member)
                });
        let is_plain_data =
            member.is_none_or(|member| is_of_jdk(member) && member.info.checked.is_empty() && value.adapts);
        let is_spread = member.is_none() && self.spreads(user, position);
        // In `Optional.of(order)`, it is the order that deserves a name.
        let is_element = self.is_jdk_container(&steps[user]);
        let limit = match (is_receiver, is_element || value.text.contains(").")) {
            // A builder's chain gets a line for each link.
            (true, _) if self.catalog.is_builder(value.class) => usize::MAX,
            (true, _) => 2 * MAX_INLINE_CHARS,
            (false, true) => MAX_INLINE_CHARS / 2,
            (false, false) => MAX_INLINE_CHARS,
        };
        let is_stub = member.is_some_and(|member| member.stub.is_some());
        if is_stub && self.typing == Typing::Loose && !is_receiver && !value.text.contains('\n') {
            return true;
        }
        let is_cast = !self.catalog.is_a(value.class, steps[user].input(position, self.catalog).class)
            && !self.finds(value.class, &steps[user], position);
        // Only the throwing call stands inside the assertion.
        let is_in_assertion = user + 1 == steps.len()
            || (matches!(steps[user].action, Action::Array(_)) || self.is_jdk_container(&steps[user]))
                && self.program.uses(user).iter().any(|(next, _)| next + 1 == steps.len());
        let infers_from_use = !value.adapts || self.dialect.has_lambdas && !is_receiver;
        is_spread && !value.text.contains('\n')
            || is_undisturbed
                && !is_stub
                && !is_cast
                && value.text.len() <= limit
                && infers_from_use
                && (is_plain_data || !is_in_assertion)
    }

    /// Whether this step makes an `Optional` or a collection that only a stub takes.
    fn wraps_answer(&self, at: usize) -> bool {
        let steps = &self.program.steps;
        let is_answer = |user: usize| matches!(steps[user].role(self.catalog), Role::Answer(_));
        self.is_jdk_container(&steps[at]) && matches!(self.program.uses(at)[..], [(user, _)] if is_answer(user))
    }

    pub(super) fn declare(&mut self, at: usize, uses: &[(usize, usize)], value: Value) -> Value {
        let (catalog, steps) = (self.catalog, &self.program.steps);
        let member = steps[at].member().map(|id| catalog.member(id));
        let input_of = |(user, position): &(usize, usize)| steps[*user].input(*position, catalog);
        let unmet = uses.iter().find(|used| {
            !catalog.is_a(value.class, input_of(used).class) && !self.finds(value.class, &steps[used.0], used.1)
        });
        let is_nameable =
            |class: ClassId| self.scope.and(&catalog.class(class).scope) == self.scope || self.is_at_home(class);
        let is_unknown = member.is_some_and(|member| member.info.result.is_variable) && self.typing != Typing::Cast;
        let mut class = match unmet {
            Some(used) => input_of(used).class,
            None if is_nameable(value.class) => value.class,
            None => input_of(&uses[0]).class,
        };
        // The first user that takes it as an argument knows its name and its type arguments.
        let as_argument = uses.iter().find_map(|(user, position)| {
            let taker = catalog.member(steps[*user].member()?);
            let used = taker.info.parameters.get(position.checked_sub(usize::from(taker.has_receiver()))?)?;
            Some((&taker.inputs[*position], used))
        });
        let is_taken_as_is = as_argument.filter(|(input, used)| {
            uses.iter().all(|other| catalog.is_a(input.class, input_of(other).class))
                && !used.is_variable
                && input.class != OBJECT
        });
        let stub = member.and_then(|member| member.stub).map(|stub| &self.stubs[stub]);
        let is_new = member.is_some_and(|member| member.kind == Kind::Constructor);
        // A collection is declared as its user takes it: a `List`, and not an `ArrayList`.
        let solved_class = match is_taken_as_is {
            Some((input, _)) if value.adapts => input.class,
            _ => class,
        };
        let solved = self.types.as_ref().and_then(|types| types.declared_type(at, solved_class, &self.scope));
        let type_name = match (stub, is_taken_as_is, member) {
            _ if !self.is_generic(class) => self.names.of(class),
            (Some(stub), ..) => stub.type_name(&mut self.names),
            _ if is_new && self.needs_subclass(class) => self.subclass_name(class),
            _ if unmet.is_none()
                && let Some(solved) = solved =>
            {
                class = solved_class;
                self.names.form(&solved)
            }
            (_, Some((input, used)), _) if value.adapts || unmet.is_some() => {
                class = input.class;
                self.names.form(&used.declared)
            }
            (.., Some(member))
                if unmet.is_none() && member.kind != Kind::Constructor && class == member.result && !value.adapts =>
            {
                self.names.form(&member.info.result.declared)
            }
            _ => {
                let bounds = catalog.class(class).info.iter().flat_map(|info| &info.type_parameters);
                let is_bounded = value.adapts && self.typing != Typing::Loose;
                let arguments: Vec<String> =
                    bounds.map(|bound| if is_bounded { format!("{{{bound}}}") } else { "?".into() }).collect();
                self.names.of(class) + &self.names.form(&format!("<{}>", arguments.join(", ")))
            }
        };
        let cast = if unmet.is_some() && !is_unknown { format!("({type_name}) ") } else { String::new() };
        // A library's `Optional` or `ImmutableSet` says as little as the JDK's.
        let origin = catalog.class(class).origin;
        let is_own_kind = origin != Origin::Jdk && !(origin == Origin::Library && self.is_generic(class));
        // Of two users, one may be the sender and one the receiver.
        let has_twin =
            steps.iter().filter(|step| step.member().is_some() && step.member() == steps[at].member()).count() > 1;
        let name = match as_argument {
            // `is`, `in` and `object` say less than the class does.
            Some((input, _)) if &*input.name == "object" => "".into(),
            Some((input, _)) if input.name.len() <= 2 && !["id", "to"].contains(&&*input.name) => "".into(),
            Some((input, _)) if !is_own_kind || has_twin || steps[at].role(catalog).is_mock() => input.name.clone(),
            _ => "".into(),
        };
        let name = self.name_as_mapped(at, uses, class).unwrap_or(name);
        let name = self.names.variable(&Input { name, ..Input::of(class) }, &mut self.sketch.variables);
        // A stub's methods may read it.
        let is_captured =
            uses.iter().any(|(user, _)| steps[*user].member().is_some_and(|id| catalog.member(id).stub.is_some()));
        let modifier = if is_captured && !self.dialect.has_lambdas { "final " } else { "" };
        let text = match value.text.strip_prefix(&format!("new {type_name} ")) {
            Some(elements) if member.is_none() => elements,
            _ => &value.text,
        };
        self.sketch.setup.push(format!("{modifier}{type_name} {name} = {cast}{text};"));
        Value { text: name, class, adapts: false }
    }

    /// `mappedOrder` for what a mapper gives, where the test's class has an `order` already.
    fn name_as_mapped(&self, at: usize, uses: &[(usize, usize)], class: ClassId) -> Option<Arc<str>> {
        let simple = last_name(&self.catalog.class(class).name);
        let is_mapping = |(user, _): &(usize, usize)| {
            let Role::Answer(method) = self.program.steps[*user].role(self.catalog) else { return false };
            words_of(&method.name).first().is_some_and(|verb| is_among("convert map to", verb))
        };
        let is_taken = self.sketch.variables.contains(&decapitalized(simple));
        let is_plain = *self.program.steps[at].role(self.catalog) == Role::Plain;
        if is_taken && is_plain && uses.iter().any(is_mapping) { Some(format!("mapped{simple}").into()) } else { None }
    }

    /// A class of the package that the test will be in, unless the program says another.
    fn is_at_home(&self, class: ClassId) -> bool {
        let last = self
            .program
            .steps
            .last()
            .and_then(Step::member)
            .map(|id| self.catalog.class(self.catalog.member(id).owner));
        let home = last.map(|owner| Scope::Package(package_of(&owner.name).into()));
        self.scope == Scope::Anywhere && home.as_ref() == Some(&self.catalog.class(class).scope)
    }

    /// Declares a temporary file or folder, if that is what the step makes.
    pub(super) fn scratch_file(&mut self, step: &Step) -> Option<Value> {
        let id = step.member()?;
        let (key, class) = (self.catalog.key(id), self.catalog.member(id).result);
        if ![library::SCRATCH_FILE, library::SCRATCH_ABSENT, library::SCRATCH_FOLDER].contains(&key.as_str()) {
            return None;
        }
        let arguments: Vec<String> = step.arguments.iter().map(|argument| self.value(argument).text).collect();
        let wanted = if key == library::SCRATCH_FOLDER { "directory" } else { "file" };
        let name = self.names.variable(&Input { name: wanted.into(), ..Input::of(class) }, &mut self.sketch.variables);
        let file = self.names.of(class);
        self.sketch.setup.push(format!("{file} {name} = new {file}({}, {});", self.dialect.folder, arguments[0]));
        if key != library::SCRATCH_ABSENT {
            let files = self.names.top_level("java.nio.file.Files");
            self.sketch.setup.push(match arguments.get(1) {
                Some(content) if content != "new byte[0]" => format!("{files}.write({name}.toPath(), {content});"),
                Some(_) => format!("{files}.createFile({name}.toPath());"),
                None => format!("{files}.createDirectory({name}.toPath());"),
            });
        }
        self.sketch.uses_folder = true;
        Some(Value { text: name, class, adapts: false })
    }
}
