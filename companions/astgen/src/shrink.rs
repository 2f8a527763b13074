//! Makes a failing program smaller while it fails in the same way.

use crate::oracles::{Failure, Jury, Oracle, Subject, Verdict};
use crate::program::Program;
use crate::refactoring::Refactoring;
use std::collections::BTreeSet;
use throwline_core::Result;

const MAX_REFACTORINGS: usize = 300;
/// Each success costs the whole time limit and a restart.
const MAX_FOR_A_HANG: usize = 8;

/// A program on which an engine fails.
#[derive(Debug, Clone)]
pub struct Case {
    pub engine: usize,
    pub refactoring: Refactoring,
    pub program: Program,
    pub result: Option<Program>,
    pub failure: Failure,
}

impl Case {
    pub fn of(engine: usize, refactoring: &Refactoring, program: &Program, verdict: Verdict) -> Option<Self> {
        let result = if let crate::engine::Reply::Changed(result) = verdict.reply { Some(result) } else { None };
        Some(Self {
            engine,
            refactoring: refactoring.clone(),
            program: program.clone(),
            result,
            failure: verdict.failure?,
        })
    }
}

pub fn shrink(jury: &mut Jury, mut case: Case) -> Result<Case> {
    let Case { engine, refactoring, failure: Failure { oracle, symptom, .. }, .. } = case.clone();
    let mut left = if oracle == Oracle::Hang { MAX_FOR_A_HANG } else { MAX_REFACTORINGS };
    let (mut tried, is_fresh) = (BTreeSet::new(), refactoring.is_fresh_rename(&case.program));
    // After a success, it goes on where it was and comes back to the larger steps last.
    let mut start = 0;
    'smaller: loop {
        let reductions = jury.lab.reductions(&case.program)?;
        for at in (0..reductions.len()).map(|step| (start + step) % reductions.len()) {
            let program = &reductions[at];
            if left == 0 || !tried.insert(program.key()) || refactoring.is_fresh_rename(program) != is_fresh {
                continue;
            }
            let mut subject = Subject::new(program.clone(), jury.lab.study(program)?);
            if subject.takes(&refactoring) {
                left -= 1;
                let verdicts = jury.judge(
                    &mut subject,
                    &refactoring,
                    if oracle != Oracle::Differential { Some(engine) } else { None },
                )?;
                let mut cases =
                    verdicts.into_iter().filter_map(|(by, verdict)| Case::of(by, &refactoring, program, verdict));
                if let Some(smaller) = cases
                    .find(|new| (new.engine, new.failure.oracle, &new.failure.symptom) == (engine, oracle, &symptom))
                {
                    (case, start) = (smaller, at);
                    continue 'smaller;
                }
            }
        }
        return Ok(case);
    }
}
