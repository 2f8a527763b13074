//! `throwline eval`: puts a project's throws to a model, keeps the answers so that a run can resume, scores them by the
//! paper's metrics, and compares runs.
//!
//! Internal to throwline: no stable API.

mod comparison;
mod evaluation;
mod markdown;
mod measuring;
mod metric;
mod problem;
mod results;
mod store;

pub use comparison::Comparison;
pub use evaluation::Evaluation;
pub use problem::{Part, Problem, Sample};
pub use results::{ProjectResults, Results, Setting, Setup};
pub use store::{Store, read};

#[cfg(test)]
mod tests;
