//! The `mutate` generator: one small change to a program that came near.

mod binding;
mod borrowing;
mod invocation;
mod nulls;
mod own_texts;
mod repair;

pub use binding::with_each_class;
pub use borrowing::with_borrowed_arguments;
pub use own_texts::with_own_text;

use crate::archive::Specimen;
use crate::builder::Builder;
use crate::catalog::{Input, Kind, MemberId, library};
use crate::goal::Writers;
use crate::mocks::with_stub;
use crate::program::{Action, Argument, Program, Step};
use crate::solver;
use crate::values::{matching, pick, steered, with_word};
use throwline_core::literal::Literal;

pub fn mutant(builder: &mut Builder, writers: &Writers, parent: &Specimen) -> Option<Program> {
    builder.settle_in(&parent.program);
    if !parent.calls.is_empty() && builder.chance(35) {
        return with_stub(builder, &parent.program, &parent.calls);
    }
    let mut mutation = Mutation { builder, writers };
    if mutation.builder.chance(20)
        && let Some(program) = mutation.invoke_failing_stub(&parent.program)
    {
        return Some(program);
    }
    if mutation.builder.chance(30)
        && let Some(program) = mutation.repair(&parent.program, parent.ending)
    {
        return Some(program);
    }
    if let Some((seen, wanted)) = parent.compared.as_ref()
        && mutation.builder.chance(30)
        && let Some(program) = mutation.meet_comparison(&parent.program, seen, wanted)
    {
        return Some(program);
    }
    if let Some((Literal::Class(_), Literal::Class(wanted))) = parent.compared.as_ref()
        && mutation.builder.chance(30)
        && let Some(program) =
            mutation.bind_to_other_field(&parent.program, mutation.builder.catalog.class_named(wanted))
    {
        return Some(program);
    }
    if let Some((seen, wanted)) = pick(&parent.compared_in_jdk, mutation.builder.rng)
        && mutation.builder.chance(20)
        && let Some(program) = mutation.meet_comparison(&parent.program, seen, wanted)
    {
        return Some(program);
    }
    if let Some((Literal::Text(text), Literal::Text(pattern))) = pick(&parent.matched, mutation.builder.rng)
        && mutation.builder.chance(25)
        && let Some(program) = mutation.meet_pattern(&parent.program, text, pattern)
    {
        return Some(program);
    }
    let mut program = mutation.once(&parent.program)?;
    while mutation.builder.chance(30) {
        program = mutation.once(&program).unwrap_or(program);
    }
    Some(program)
}

pub fn changed_once(builder: &mut Builder, writers: &Writers, program: &Program) -> Option<Program> {
    builder.settle_in(program);
    Mutation { builder, writers }.once(program)
}

/// `program` followed by a call towards the throw.
pub fn continued(builder: &mut Builder, writers: &Writers, program: &Program) -> Option<Program> {
    builder.settle_in(program);
    Mutation { builder, writers }.call_towards_throw(program)
}

struct Mutation<'m, 'a> {
    builder: &'m mut Builder<'a>,
    writers: &'m Writers,
}

impl Mutation<'_, '_> {
    fn once(&mut self, program: &Program) -> Option<Program> {
        let changed = match self.builder.rng.u32(..100) {
            0..22 => self.change_literal(program),
            22..27 => self.bind_to_other_field(program, None).or_else(|| self.change_literal(program)),
            27..34 => self.resize_array(program),
            34..51 => self.replace_argument(program),
            51..54 => self.pass_null(program),
            54..67 => self.insert_call(program),
            67..81 => self.call_towards_throw(program),
            81..88 => self.replace_call(program),
            88..92 => self.drop_step(program),
            92..96 => self.repeat_step(program),
            96..98 => self.move_step(program),
            _ => Some(program.slice(self.late_step(program)?, self.builder.rng.bool(), self.builder.catalog)),
        };
        changed.filter(|program| !program.steps.is_empty())
    }

    /// The last steps do most of the work.
    fn late_step(&mut self, program: &Program) -> Option<usize> {
        let last = program.steps.len().checked_sub(1)?;
        Some(if self.builder.chance(30) { last } else { self.builder.rng.usize(..=last) })
    }

    /// Runs `build` before step `at`. Its answer may change that step.
    fn before(
        &mut self,
        program: &Program,
        at: usize,
        build: impl FnOnce(&mut Builder) -> Option<Argument>,
    ) -> Option<(Program, usize, Argument)> {
        self.builder.steps = program.steps[..at].to_vec();
        let built = build(self.builder)?;
        let new = self.builder.steps.split_off(at);
        let moved_to = at + new.len();
        self.builder.steps.clear();
        Some((program.with_steps_at(at, new), moved_to, built))
    }

    fn meet_comparison(&mut self, program: &Program, seen: &Literal, wanted: &Literal) -> Option<Program> {
        let literals: Vec<_> = program.literals().collect();
        (0..8).find_map(|_| {
            let (step, position, literal) = *pick(&literals, self.builder.rng)?;
            let (seen, wanted) = if self.builder.chance(75) { (seen, wanted) } else { (wanted, seen) };
            Some(program.with(step, position, Argument::Literal(steered(literal, seen, wanted, self.builder.rng)?)))
        })
    }

    /// Puts a match of `pattern` in the place of `text`, or after it, so that what earlier checks needed stays.
    fn meet_pattern(&mut self, program: &Program, text: &str, pattern: &str) -> Option<Program> {
        let matches = matching(pattern);
        let found = pick(&matches, self.builder.rng)?;
        let wanted = match self.builder.rng.u32(..5) {
            0 => found.clone(),
            1 => format!("{text}{found}"),
            2 => format!("{text} {found}"),
            3 => format!("{text}\n{found}"),
            _ => return self.with_line(program, text, found),
        };
        self.meet_comparison(program, &Literal::Text(text.into()), &Literal::Text(wanted.into()))
    }

    /// Adds `line` to an array of texts, after the one that holds `earlier`.
    fn with_line(&mut self, program: &Program, earlier: &str, line: &str) -> Option<Program> {
        let mut longer = self.with_list_as_array(program).unwrap_or_else(|| program.clone());
        let (step, position, _) = longer.literals().find(|(step, _, literal)| {
            matches!(longer.steps[*step].action, Action::Array(_))
                && matches!(literal, Literal::Text(text) if text.contains(earlier))
        })?;
        longer.steps[step].arguments.insert(position + 1, Argument::Literal(Literal::Text(line.into())));
        Some(longer)
    }

    /// With `Arrays.asList` for a `singletonList`, which can take no second element.
    fn with_list_as_array(&self, program: &Program) -> Option<Program> {
        let catalog = self.builder.catalog;
        let (singleton, as_list) =
            (catalog.member_named(library::SINGLETON_LIST)?, catalog.member_named(library::AS_LIST)?);
        let at = program.steps.iter().position(|step| step.member() == Some(singleton))?;
        let class = catalog.member(as_list).inputs[0].class;
        let array =
            Step { action: Action::Array(class), arguments: program.steps[at].arguments.clone(), made: Some(class) };
        let mut changed = program.with_steps_at(at, vec![array]);
        changed.steps[at + 1].action = Action::Use(as_list);
        changed.steps[at + 1].arguments = vec![Argument::Result(at)];
        Some(changed)
    }

    fn change_literal(&mut self, program: &Program) -> Option<Program> {
        let literals: Vec<_> = program.literals().collect();
        // A long text is most likely a parser's input, where there is much to change.
        let length = |literal: &Literal| match literal {
            Literal::Text(text) => text.len(),
            Literal::Bytes(bytes) => bytes.len(),
            _ => 0,
        };
        let [first, second] = [(); 2].map(|()| pick(&literals, self.builder.rng));
        let (step, position, literal) = *[first?, second?].into_iter().max_by_key(|(.., literal)| length(literal))?;
        // What binds data to a class looks for the names of its fields.
        if matches!(literal, Literal::Text(_))
            && self.builder.chance(15)
            && let Some(name) = self.builder.field_name()
        {
            return Some(program.with(step, position, Argument::Literal(with_word(literal, &name, self.builder.rng)?)));
        }
        match self.builder.goal.dictionary.changed(literal, self.builder.rng) {
            Some(changed) => Some(program.with(step, position, Argument::Literal(changed))),
            None => self.replace(program, step, position),
        }
    }

    fn replace_argument(&mut self, program: &Program) -> Option<Program> {
        let step = self.late_step(program)?;
        let last = program.steps[step].arguments.len().checked_sub(1)?;
        let position = self.builder.rng.usize(..=last);
        self.replace(program, step, position)
    }

    fn replace(&mut self, program: &Program, at: usize, position: usize) -> Option<Program> {
        let (catalog, step) = (self.builder.catalog, &program.steps[at]);
        let mut input = step.input(position, catalog);
        // A parameter of type Object often wants what it had.
        if let Argument::Literal(old) = &step.arguments[position]
            && let Some(class) = catalog.class_of(old).filter(|class| *class != input.class && self.builder.rng.bool())
        {
            input = Input::of(class);
        }
        let examples = step.member().map_or(&[][..], |member| self.builder.pool.examples(member, position));
        let (changed, at, value) = self.before(program, at, |builder| match pick(examples, builder.rng) {
            _ if position == 0 && step.has_receiver(catalog) => builder.object(&input),
            Some(example) if builder.chance(25) => Some(Argument::Literal(example.clone())),
            _ => Some(builder.value(&input)),
        })?;
        Some(changed.with(at, position, value).without_orphans(&changed))
    }

    fn insert_call(&mut self, program: &Program) -> Option<Program> {
        let object = self
            .late_step(program)
            .filter(|object| program.steps[*object].made.is_some())
            .or_else(|| program.steps.last()?.needs().next())?;
        let last = program.steps.len() - usize::from(program.steps.last()?.made.is_none());
        let at = if self.builder.rng.bool() { last } else { self.builder.rng.usize(object..=last) }.max(object + 1);
        Some(self.before(program, at, |builder| builder.change(&Argument::Result(object)))?.0)
    }

    /// In place of the last step if that threw, or else after it.
    fn call_towards_throw(&mut self, program: &Program) -> Option<Program> {
        let keeps_last = program.steps.last()?.made.is_some() || self.builder.chance(40);
        let kept = if self.builder.chance(80) {
            program.steps.len() - usize::from(!keeps_last)
        } else {
            self.late_step(program)?
        };
        self.builder.steps = program.steps[..kept].to_vec();
        solver::call_toward_goal(self.builder, self.writers)?;
        Some(Program { steps: std::mem::take(&mut self.builder.steps) })
    }

    /// Another method of the same receiver or class, with the old arguments as far as they fit.
    fn replace_call(&mut self, program: &Program) -> Option<Program> {
        let at = self.late_step(program)?;
        let (catalog, step) = (self.builder.catalog, &program.steps[at]);
        let old = catalog.member(step.member()?);
        let others: Vec<MemberId> = if old.has_receiver() && old.kind != Kind::Constructor {
            catalog.calls_on(program.steps[step.arguments[0].step()?].made?).to_vec()
        } else {
            catalog.makers(old.result).iter().copied().filter(|id| catalog.member(*id).owner == old.owner).collect()
        };
        let is_alike = |id: &&MemberId| catalog.member(**id).kind == old.kind && self.builder.can_use(**id);
        let id = **pick(&others.iter().filter(is_alike).collect::<Vec<_>>(), self.builder.rng)?;
        let mut unused = step.arguments.clone();
        let class_of = |argument: &Argument| match argument {
            Argument::Result(step) => program.steps[*step].made,
            Argument::Literal(literal) => catalog.class_of(literal),
        };
        let (mut changed, old_at, new) = self.before(program, at, |builder| {
            builder.call(id, &mut |_, position| {
                let fits = |old: &Argument| {
                    class_of(old).is_some_and(|class| catalog.is_a(class, catalog.member(id).inputs[position].class))
                };
                Some(unused.remove(unused.iter().position(fits)?))
            })
        })?;
        let new = new.step()?;
        if changed.steps[new].made.is_some() {
            changed.steps =
                changed.steps.iter().map(|step| step.renumbered(|old| if old == old_at { new } else { old })).collect();
        }
        Some(changed.only(|step| step != old_at))
    }

    fn drop_step(&mut self, program: &Program) -> Option<Program> {
        let at = self.builder.rng.usize(..program.steps.len());
        Some(program.without(at, self.builder.catalog))
    }

    fn repeat_step(&mut self, program: &Program) -> Option<Program> {
        let from = self.late_step(program)?;
        let (step, at) = (&program.steps[from], self.builder.rng.usize(from..program.steps.len()) + 1);
        let times = [1, 1, 1, 2, 3][self.builder.rng.usize(..5)];
        let repeat =
            |builder: &mut Builder| (0..times).map(|_| builder.push(step.action, step.arguments.clone())).last();
        Some(self.before(program, at, repeat)?.0)
    }

    fn move_step(&mut self, program: &Program) -> Option<Program> {
        let from = self.late_step(program)?;
        let step = &program.steps[from];
        let to = self.builder.rng.usize(step.needs().max().map_or(0, |last| last + 1)..=from);
        let (mut moved, _, new) =
            self.before(program, to, |builder| Some(builder.push(step.action, step.arguments.clone())))?;
        let new = new.step()?;
        moved.steps =
            moved.steps.iter().map(|step| step.renumbered(|old| if old == from + 1 { new } else { old })).collect();
        Some(moved.only(|step| step != from + 1))
    }

    fn resize_array(&mut self, program: &Program) -> Option<Program> {
        let with_array = self.with_list_as_array(program);
        let program = with_array.as_ref().unwrap_or(program);
        let arrays: Vec<usize> =
            (0..program.steps.len()).filter(|at| matches!(program.steps[*at].action, Action::Array(_))).collect();
        let Some(&at) = pick(&arrays, self.builder.rng) else { return self.change_literal(program) };
        let mut input = program.steps[at].input(0, self.builder.catalog);
        // The `Object[]` behind a list of lines wants another line.
        if let Some(Argument::Literal(first)) = program.steps[at].arguments.first()
            && let Some(class) = self.builder.catalog.class_of(first)
        {
            input = Input::of(class);
        }
        let position = self.builder.rng.usize(..=program.steps[at].arguments.len());
        if position < program.steps[at].arguments.len() && self.builder.rng.bool() {
            let mut shorter = program.clone();
            shorter.steps[at].arguments.remove(position);
            return Some(shorter.without_orphans(program));
        }
        let (mut longer, at, element) = self.before(program, at, |builder| Some(builder.value(&input)))?;
        longer.steps[at].arguments.insert(position, element);
        Some(longer)
    }
}
