//! A project as training examples.

use super::{Survey, SurveyedModule};
use crate::cases::{CaseFinder, Ebt};
use crate::lessons::{LessonOptions, Lessons, answer, failed_attempt};
use throwline_analysis::guard::Z3;
use throwline_core::Result;
use throwline_core::progress::Progress;
use throwline_host::secrets::redact_for_sharing;

/// At most one case in so many gets a repair turn, since most prompts in use are first ones.
const CASES_PER_REPAIR: usize = 4;

impl Survey {
    /// From the developers' EBTs, and from the tests that this survey has generated.
    pub fn lessons(&mut self, options: &LessonOptions, progress: &dyn Progress) -> Result<Lessons> {
        let (z3, mut lessons) = (Z3::locate(progress)?, Lessons::default());
        for SurveyedModule { bench, kit, ledger, .. } in &self.modules {
            let Some(launch) = &bench.launch else { continue };
            let mut ebts = Ebt::all_of(bench);
            ebts.extend(ledger.kept.iter().filter_map(|kept| {
                Ebt::generated(bench, kept, &bench.root.join(&ledger.entries.get(&kept.id)?.test.as_ref()?.file))
            }));
            let mut kit = kit.borrow_mut();
            let mut finder = CaseFinder::new(kit.verifier(bench, launch)?, z3.fresh(), options.per_throw);
            let mut cases = finder.all_cases(&ebts, progress)?;
            // A data set is shared, and a model would learn a credential by heart.
            let count = cases.len();
            cases.retain(|case| redact_for_sharing(&case.statements) == case.statements);
            lessons.unusable += count - cases.len();
            let mut repairs = 0;
            for (number, case) in cases.iter().enumerate() {
                let answer = answer(case, &mut finder.verifier)?;
                lessons.add(case, &answer, None, &finder.verifier, options)?;
                if options.with_repairs
                    && repairs * CASES_PER_REPAIR <= number
                    && let Some(attempt) = failed_attempt(case, &cases, &mut finder.verifier)?
                {
                    lessons.add(case, &answer, Some(attempt), &finder.verifier, options)?;
                    repairs += 1;
                }
            }
            lessons.unusable += finder.unusable;
            kit.rest();
        }
        progress.finish();
        Ok(lessons)
    }
}
