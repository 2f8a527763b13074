//! The `model` generator: one throw at a time. Evaluation and training data use the same prompts.

mod access;
mod call_shape;
mod context;
mod explanation;
mod imports;
mod judge;
mod prompter;
mod refine;
mod refusals;
mod sampler;
mod waiting;
mod whole_reply;

pub use access::{ModelAccess, ModelOptions, TEMPERATURE, TOP_P};
pub use call_shape::{CallShape, Slot, needed};
pub use context::{expected_exception, frame, member_names, prompt_context};
pub use imports::{ImportScope, KnownTypes, frame_imports};
pub use refusals::refused_call;

use super::turn::{Generator, TargetResult, Turn};
use crate::module_jvms::ModuleJvms;
use crate::results::{ModuleResults, Tried};
use crate::targets::TestConstraints;
use crate::work::ModuleWork;
use access::Interruptible;
use explanation::explanation;
use prompter::Prompter;
use throwline_analysis::guard::Z3;
use throwline_core::Result;
use throwline_core::completer::ChatFormat;
use throwline_core::report::{Entry, GeneratorName, Miss};
use throwline_verify::{Candidate, Confirmed};
use throwline_workspace::ProbedModule;

pub(super) struct ModelGenerator<'a> {
    pub model: ModelAccess<'a>,
    pub z3: &'a Z3,
}

impl Generator for ModelGenerator<'_> {
    fn generate(&mut self, turn: &mut Turn, jvms: &mut ModuleJvms) -> Result<()> {
        let (probed, constraints) = (turn.probed, turn.constraints.clone());
        let completer = &mut Interruptible { model: self.model.completer, progress: turn.progress };
        let mut prompter = Prompter {
            probed,
            constraints: &constraints,
            known: KnownTypes::new(&probed.index, jvms.tool.jdk_types()?),
            verifier: jvms.verifier(probed)?,
            model: &mut ModelAccess { completer, ..self.model },
            deadline: turn.deadline(),
        };
        for target in turn.unfinished_targets() {
            if turn.is_out_of_time() {
                break;
            }
            let (results, log) = turn.results_and_log();
            let entry = &results.entries[&target.id];
            log.target(&entry.file, entry.line);
            let attempt = prompter.attempt(target, results, log, &mut self.z3.fresh())?;
            let result = match attempt.result {
                Ok(test) => won(probed, test),
                Err(miss) => TargetResult::Missed(after_earlier_miss(entry, miss)),
            };
            turn.set_samples(target.id, attempt.samples);
            turn.set(target.id, result);
            turn.end_step(&[target.id], Tried::Finished);
            if turn.results().lacks_test(target.id) {
                turn.announce(target.id);
            }
            turn.progress.advance(1);
        }
        Ok(())
    }
}

fn won(probed: &ProbedModule, confirmed: Confirmed) -> TargetResult {
    let Candidate { target, path, draft, edited, .. } = confirmed.candidate();
    let mut names = draft.names.clone();
    names.push(edited.name.clone());
    // A model's test has no set-up apart, so its whole body has to be the same.
    let body = draft.source.split_once(" {\n").map_or("", |(_, body)| body);
    match ModuleResults::written_earlier(probed, *target, path, &names, &[vec![body.to_owned()]]) {
        Some(test) => TargetResult::WrittenEarlier { test, by: GeneratorName::Model },
        None => TargetResult::Confirmed { test: confirmed.into(), by: GeneratorName::Model, rank: 0 },
    }
}

/// An earlier generator's reason comes first, and its code stays.
fn after_earlier_miss(entry: &Entry, miss: Miss) -> Miss {
    match &entry.reason {
        Some(earlier) => {
            entry.reason_code.unwrap_or(miss.code).because(format!("{earlier}; of the model's, {}", miss.reason))
        }
        None => miss,
    }
}

/// Adds to each entry its trace, relevant tests and first prompt.
pub(crate) fn explain(
    modules: &mut [ModuleWork],
    constraints: &TestConstraints,
    format: &dyn ChatFormat,
    options: &ModelOptions,
) -> Result<()> {
    for ModuleWork { probed, groups, results, .. } in modules {
        for target in groups.iter().flat_map(|group| &group.targets) {
            if let Some(entry) = results.entries.get_mut(&target.id) {
                entry.explanation = Some(explanation(probed, target, constraints, format, options)?);
            }
        }
    }
    Ok(())
}
