//! Makes training examples of a measured project's exception tests. `dataset` stores them.
//!
//! Internal to throwline: no stable API.

mod example;

pub use example::{CollectOptions, TrainingExample, TrainingExamples};

use example::{answer, failed_attempt};
use throwline_analysis::guard::Z3;
use throwline_core::Result;
use throwline_core::progress::Progress;
use throwline_generate::ModuleWork;
use throwline_generate::cases::{CaseFinder, Ebt};
use throwline_host::secrets::redact_for_sharing;

/// At most one case in so many gets a repair turn, since most prompts in use are first ones.
const CASES_PER_REPAIR: usize = 4;

/// From the developers' EBTs, and from the tests that this run has generated.
pub fn collect(modules: &[ModuleWork], options: &CollectOptions, progress: &dyn Progress) -> Result<TrainingExamples> {
    let (z3, mut examples) = (Z3::locate(progress)?, TrainingExamples::default());
    for ModuleWork { probed, jvms, results, .. } in modules {
        if probed.launch.is_none() {
            continue;
        }
        let mut ebts = Ebt::all_of(probed);
        ebts.extend(results.kept.iter().filter_map(|kept| {
            Ebt::generated(probed, kept, &probed.root.join(&results.entries.get(&kept.target())?.test.as_ref()?.file))
        }));
        let mut jvms = jvms.lock();
        let mut finder = CaseFinder::new(jvms.verifier(probed)?, z3.fresh(), options.per_throw);
        let mut cases = finder.all_cases(&ebts, progress)?;
        // A data set is shared, and a model would learn a credential by heart.
        let count = cases.len();
        cases.retain(|case| redact_for_sharing(&case.statements) == case.statements);
        examples.unusable += count - cases.len();
        let mut repairs = 0;
        for (number, case) in cases.iter().enumerate() {
            let answer = answer(case, &mut finder.verifier)?;
            examples.add(case, &answer, None, &finder.verifier, options)?;
            if options.with_repairs
                && repairs * CASES_PER_REPAIR <= number
                && let Some(attempt) = failed_attempt(case, &cases, &mut finder.verifier)?
            {
                examples.add(case, &answer, Some(attempt), &finder.verifier, options)?;
                repairs += 1;
            }
        }
        examples.unusable += finder.unusable;
        jvms.end_stage();
    }
    progress.finish();
    Ok(examples)
}
