//! A handler of `InvocationTargetException` needs a method that throws and an object that has it. Neither helps without the
//! other, so both are changed at once.

use super::Mutation;
use crate::catalog::library;
use crate::program::Program;
use crate::values::pick;

impl Mutation<'_, '_> {
    /// Passes a failing stub to the last call, and one of the stub's methods wherever the program passes a `Method`.
    pub(super) fn invoke_failing_stub(&mut self, program: &Program) -> Option<Program> {
        let (catalog, last) = (self.builder.catalog, program.steps.last()?);
        if self.builder.goal.caught.iter().all(|class| class != library::FAILED_INVOCATION) {
            return None;
        }
        let mut choices = Vec::new();
        for position in usize::from(last.has_receiver(catalog))..last.arguments.len() {
            let wanted = last.input(position, catalog).class;
            for (maker, stub) in &catalog.stubs {
                if stub.fails && catalog.is_a(catalog.member(*maker).result, wanted) && self.builder.can_use(*maker) {
                    choices.extend(stub.methods.iter().map(|method| (position, *maker, *method)));
                }
            }
        }
        // A stub with few methods is the shorter to read.
        let drawn = [(); 3].map(|()| pick(&choices, self.builder.rng).copied());
        let (position, maker, method) =
            drawn.into_iter().flatten().min_by_key(|(_, maker, _)| catalog.stubs[maker].methods.len())?;
        let (changed, at, stub) =
            self.before(program, program.steps.len() - 1, |builder| builder.call(maker, &mut |_, _| None))?;
        let with_stub = changed.with(at, position, stub).without_orphans(&changed);

        let (mut changed, _, reflected) =
            self.before(&with_stub, 0, |builder| builder.reflect_on(catalog.member(method)))?;
        let (before, class) = (changed.clone(), changed.steps[reflected.step()?].static_type(catalog));
        for step in &mut changed.steps {
            for position in 0..step.arguments.len() {
                if step.input(position, catalog).class == class {
                    step.arguments[position] = reflected.clone();
                }
            }
        }
        if changed != before { Some(changed.without_orphans(&before)) } else { None }
    }
}
