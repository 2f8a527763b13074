//! Why a candidate was not confirmed, and what is worth trying next.

use crate::judgement::Judgement;
use throwline_core::verdict::{Thrown, Verdict};

pub(crate) struct Rejection {
    pub verdict: Verdict,
    pub fault: Fault,
}

pub(crate) enum Fault {
    /// Another draft of the same test may pass.
    Draft,
    /// The throw fired with this exception, and the test's check of it failed.
    Check(Box<Thrown>),
    /// The test's calls are at fault, whatever it asserts.
    Calls,
}

impl Rejection {
    pub fn of_draft(verdict: Verdict) -> Self {
        Self { verdict, fault: Fault::Draft }
    }

    /// `detail` completes "passed once, but ...".
    pub fn of_calls(detail: String) -> Self {
        Self { verdict: Verdict::Unconfirmed { detail }, fault: Fault::Calls }
    }

    /// For a test that has passed before; `None` if it passed in this run too. `detail` says what was different.
    pub fn of_rerun(judgement: &Judgement, detail: &str) -> Option<Self> {
        let fault = match (&judgement.verdict, &judgement.checked) {
            (Verdict::Verified, _) => return None,
            (Verdict::Harmful { .. }, _) => {
                return Some(Self { verdict: judgement.verdict.clone(), fault: Fault::Calls });
            }
            (_, Some(thrown)) => Fault::Check(Box::new(thrown.clone())),
            (_, None) => Fault::Calls,
        };
        Some(Self { verdict: Verdict::Unconfirmed { detail: detail.to_owned() }, fault })
    }
}
