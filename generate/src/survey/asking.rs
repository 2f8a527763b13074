//! The model's turn: one throw at a time.

use super::{Survey, SurveyedModule, announce};
use crate::candidate::Candidate;
use crate::imports::KnownTypes;
use crate::ledger::Ledger;
use crate::model_generator::{ModelAccess, ModelGenerator};
use crate::target::Target;
use std::collections::BTreeSet;
use throwline_analysis::guard::Z3;
use throwline_core::Result;
use throwline_core::index::ThrowId;
use throwline_core::progress::{Progress, Unit};
use throwline_core::report::{Generator, ModelRun, Status};

impl Survey {
    /// Runs `model` on the open throws.
    pub fn ask_model(&mut self, model: &mut ModelAccess, progress: &dyn Progress) -> Result<()> {
        let (run, z3) = (&mut self.run, Z3::locate(progress)?);
        let total: usize = self.modules.iter().map(|module| module.open_throws().count()).sum();
        progress.start("Asking the model", Some(total as u64), Unit::Items);
        for module in &mut self.modules {
            module.give_up_without_framework();
            let open: BTreeSet<ThrowId> = module.open_throws().map(|target| target.id).collect();
            let SurveyedModule { bench, kit, groups, ledger, .. } = module;
            let done = run.replay(bench, ledger)?;
            let is_due = |target: &&Target| open.contains(&target.id) && !done.contains_key(&target.id);
            let mut due: Vec<&Target> = groups.iter().flatten().filter(is_due).collect();
            let Some(launch) = bench.launch.as_ref().filter(|_| !due.is_empty() && !run.is_out_of_time()) else {
                continue;
            };
            if run.deadline.is_some() {
                due.sort_by_key(|target| target.difficulty());
            }
            let mut kit = kit.borrow_mut();
            let (known, wishes) = (KnownTypes::new(&bench.index, kit.tool.jdk_types()?), run.wishes.clone());
            let (verifier, deadline) = (kit.verifier(bench, launch)?, run.deadline);
            let mut generator = ModelGenerator { bench, wishes: &wishes, known, verifier, model, deadline };
            for target in due {
                if run.is_out_of_time() {
                    break;
                }
                let (id, entry) = (target.id, &ledger.entries[&target.id]);
                let earlier =
                    entry.reason.as_ref().map(|earlier| format!("{earlier}; of the model's, ")).unwrap_or_default();
                run.log.target(&entry.file, entry.line);
                let attempt = generator.attempt(target, ledger, &mut run.log, &mut z3.fresh())?;
                ledger.entries.entry(id).and_modify(|entry| entry.samples = Some(attempt.samples));
                let test = attempt.result.as_ref().map(|test| test.candidate());
                let written = |test: &Candidate| {
                    let names = [test.draft.names.as_slice(), std::slice::from_ref(&test.edited.name)].concat();
                    Ledger::written_earlier(bench, id, &test.path, &names)
                };
                match test.map(|test| (test, written(test))) {
                    Ok((_, Some(written))) => ledger.credit(id, written, Some(Generator::Model)),
                    Ok((test, None)) => ledger.keep(&bench.root, test, [run.stage, 0, 0], Some(Generator::Model)),
                    Err(reason) => ledger.set(id, Status::Missed, Some(earlier + reason)),
                }
                run.note(bench, ledger, &[id], None);
                announce(&ledger.entries[&id], progress);
                progress.advance(1);
            }
            kit.rest();
        }
        run.stage += 1;
        progress.finish();
        let entries = self.modules.iter().flat_map(|module| module.ledger.entries.values());
        let samples = entries.filter_map(|entry| entry.samples).sum();
        self.model = Some(ModelRun { name: model.name.to_owned(), seed: model.options.seed, samples });
        Ok(())
    }
}
