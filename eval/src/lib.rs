//! The results of `throwline eval`: kept so that a run can resume, scored by the paper's metrics, and compared.
//!
//! Internal to throwline: no stable API.

mod comparison;
mod markdown;
mod metric;
mod results;
mod store;

pub use comparison::Comparison;
pub use results::{ProjectResults, Results, Setting, Setup};
pub use store::{Store, read};

#[cfg(test)]
mod tests;
