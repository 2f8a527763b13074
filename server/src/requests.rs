//! What a client may ask for, and its limits. Nothing here names a model, an address or a command.

use crate::confine::{confined, existing};
use crate::problem::{Code, Handled, Problem};
use crate::project::Question;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;
use throwline_core::Error;
use throwline_core::report::GeneratorName;
use throwline_generate::options::{ChosenOptions, Origin};
use throwline_generate::{DeliveryOptions, Task, TestConstraints};
use throwline_host::changes::Changes;
use throwline_project::settings::parse_budget;
use throwline_workspace::{Location, Selection};
use utoipa::ToSchema;

const MAX_PATHS: usize = 1000;

pub fn within<T: PartialOrd + Display + Copy>(
    name: &str,
    value: Option<T>,
    range: RangeInclusive<T>,
) -> Handled<Option<T>> {
    Origin::Request.check(name, value, range).map_err(bad_request)?;
    Ok(value)
}

fn bad_request(error: Error) -> Problem {
    Code::BadRequest.because(error.to_string())
}

/// Nothing is written if a test's file lies outside the project, as behind a link.
fn check_test_path(root: &Path, file: &str) -> Result<(), String> {
    confined(root, file).map(drop).map_err(|problem| problem.message)
}

/// A body with its own fields and the common ones. serde cannot refuse unknown fields beside flattened ones.
macro_rules! body {
    ($name:ident { $($own:tt)* }) => {
        #[derive(Debug, Deserialize, ToSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $($own)*
            /// What proposes tests, in order.
            #[schema(min_items = 1, max_items = 3)]
            generators: Option<Vec<GeneratorName>>,
            /// The most replies to draw for one throw.
            #[schema(minimum = 1, maximum = 256)]
            samples: Option<u64>,
            /// How many programs `mutate` may run for each throw.
            #[schema(minimum = 1, maximum = 100000)]
            mutants: Option<u64>,
            /// How often the model is told what went wrong.
            #[schema(maximum = 20)]
            repairs: Option<u64>,
            #[schema(maximum = 9007199254740991u64)]
            seed: Option<u64>,
            /// Ignore the existing exception tests.
            from_scratch: Option<bool>,
            /// Also target calls of checks.
            preconditions: Option<bool>,
            /// Add the tests to their files. Otherwise `edits` has them.
            write: Option<bool>,
            /// Run the project's formatters and Checkstyle: by default for a sweep, and under `write`.
            gates: Option<bool>,
        }

        impl $name {
            fn options(&self) -> Handled<ChosenOptions> {
                let Self { samples, mutants, repairs, seed, from_scratch, preconditions, .. } = *self;
                let generators = self.generators.clone();
                let chosen = ChosenOptions {
                    generators,
                    samples,
                    mutants,
                    repairs,
                    seed,
                    from_scratch,
                    preconditions,
                    ..ChosenOptions::default()
                };
                chosen.checked(Origin::Request).map_err(bad_request)
            }

            fn delivery(&self, is_gated: bool) -> DeliveryOptions {
                let write = self.write.unwrap_or(false);
                let skips_gates = !self.gates.unwrap_or(is_gated || write);
                DeliveryOptions { write, patch: None, skips_gates, check_path: Some(check_test_path) }
            }
        }
    };
}

body!(ThrowRequest {
    /// From the project's folder, or absolute.
    #[schema(examples("src/main/java/com/acme/bank/Account.java"))]
    file: String,
    /// From 1.
    #[schema(minimum = 1, maximum = 2147483647, examples(19))]
    line: u32,
    /// The editor's unsaved text of `file`.
    text: Option<String>,
    /// That of other Java files, by path.
    unsaved: Option<BTreeMap<String, String>>,
    /// The method that the test calls.
    via: Option<String>,
    /// The test file, which need not exist.
    test_file: Option<String>,
    /// The test method's name.
    name: Option<String>,
});

body!(SweepRequest {
    /// Only the throws in these files and folders.
    #[schema(max_items = 1000)]
    paths: Option<Vec<String>>,
    /// Only the throws in methods that changed since the work branched off this commit or branch.
    since: Option<String>,
    /// Begin no more work after this time, such as `90s`, `10m` or `1h30m`.
    #[schema(pattern = "^([1-9][0-9]{0,3}h)?([1-9][0-9]{0,3}m)?([1-9][0-9]{0,3}s)?$", min_length = 2)]
    budget: Option<String>,
});

impl ThrowRequest {
    pub fn explain(self, root: &Path) -> Handled<Question> {
        Ok(Question { task: Task::Explain, ..self.generate(root)? })
    }

    pub fn generate(self, root: &Path) -> Handled<Question> {
        let (options, task) = (self.options()?, Task::GenerateAndDeliver(self.delivery(false)));
        within("line", Some(self.line), 1..=i32::MAX as u32)?;
        let file = existing(root, &self.file, Path::is_file)?;
        let test_file = self.test_file.map(|path| confined(root, path)).transpose()?;
        let others =
            self.unsaved.into_iter().flatten().map(|(path, text)| Ok((existing(root, &path, Path::is_file)?, text)));
        let unsaved = others.chain(self.text.map(|text| Ok((file.clone(), text)))).collect::<Handled<_>>()?;
        let constraints = TestConstraints { via: self.via, test_file, name: self.name };
        constraints.check()?;
        Ok(Question {
            task,
            selection: Selection::at(root, &Location { file, line: self.line })?,
            constraints,
            options,
            unsaved,
        })
    }
}

impl SweepRequest {
    pub fn sweep(self, root: &Path) -> Handled<Question> {
        let (options, task) = (self.options()?, Task::GenerateAndDeliver(self.delivery(true)));
        let options = ChosenOptions { budget: self.budget.as_deref().map(budget).transpose()?, ..options };
        within("the number of paths", self.paths.as_ref().map(Vec::len), 0..=MAX_PATHS)?;
        let paths = self.paths.iter().flatten().map(|path| existing(root, path, Path::exists));
        let mut selection = Selection::under(root, &paths.collect::<Handled<Vec<_>>>()?)?;
        let changes = self.since.map(|reference| Changes::since(root, &reference)).transpose();
        selection.changes = changes.map_err(|error| Code::NotFound.because(error.to_string()))?;
        Ok(Question { task, selection, options, ..Question::default() })
    }
}

fn budget(text: &str) -> Handled<Duration> {
    parse_budget(text).map_err(|remedy| Code::BadRequest.because(format!("budget cannot be read; {remedy}")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use throwline_generate::options::{MUTANTS, REPAIRS, SAMPLES, SEED};
    use utoipa::PartialSchema;

    /// The schema's attributes take only literals.
    #[test]
    fn the_api_document_has_the_limits_that_are_checked() {
        let schema = serde_json::to_value(SweepRequest::schema()).unwrap();
        for (name, option) in [("mutants", MUTANTS), ("samples", SAMPLES), ("repairs", REPAIRS), ("seed", SEED)] {
            let field = &schema["properties"][name];
            assert_eq!(field["minimum"], *option.range.start(), "{name}");
            assert_eq!(field["maximum"], option.most_per_request, "{name}");
        }
    }

    #[test]
    fn a_budget_is_spelt_as_on_the_command_line() {
        assert_eq!(budget("1h30m").unwrap(), Duration::from_mins(90));
        assert_eq!(budget("9999h").unwrap(), Duration::from_hours(9999));
        assert_eq!(budget("0s").unwrap_err().code, Code::BadRequest);
    }
}
