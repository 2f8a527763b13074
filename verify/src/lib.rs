//! The JVM's judgement of a proposed test. A [`Verifier`] judges a [`Candidate`] quickly in a warm JVM, and turns
//! [`Proposal`]s into [`Confirmed`] tests by all the checks that `docs/verification.md` lists.
//!
//! Internal to throwline: no stable API.

mod attempt_log;
mod candidate;
mod checks;
mod confirm;
mod judgement;
mod proposal;
mod rejection;
mod verifier;

pub use attempt_log::AttemptLog;
pub use candidate::Candidate;
pub use confirm::{Confirmation, Confirmed, ConfirmedDraft, ConfirmedFile};
pub use judgement::Judgement;
pub use proposal::{Form, Proposal};
pub use verifier::{Verifier, VerifierJvms};
