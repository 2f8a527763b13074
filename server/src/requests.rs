//! What a client may ask for, and its limits. Nothing here names a model, an address or a command.

use crate::confine::{confined, existing};
use crate::desk::{Kind, Question};
use crate::problem::{Code, Outcome};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;
use throwline_core::report::Generator;
use throwline_generate::Delivery;
use throwline_generate::Location;
use throwline_generate::Recipe;
use throwline_generate::Selection;
use throwline_generate::Wishes;
use throwline_host::git::Changes;
use utoipa::ToSchema;

/// The largest integer that every JSON reader keeps exact.
const MAX_SEED: u64 = (1 << 53) - 1;
const MAX_PATHS: usize = 1000;

pub fn within<T: PartialOrd + Display + Copy>(
    name: &str,
    value: Option<T>,
    range: RangeInclusive<T>,
) -> Outcome<Option<T>> {
    match value.filter(|value| !range.contains(value)) {
        Some(value) => Err(Code::BadRequest.because(format!(
            "{name} is {value}; choose from {} to {}",
            range.start(),
            range.end()
        ))),
        None => Ok(value),
    }
}

/// A request's options, which overrule the server's.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    generators: Option<Vec<Generator>>,
    samples: Option<usize>,
    mutants: Option<usize>,
    repairs: Option<usize>,
    seed: Option<u64>,
    from_scratch: Option<bool>,
    preconditions: Option<bool>,
    budget: Option<Duration>,
}

impl Choices {
    pub fn over(&self, mut recipe: Recipe) -> Recipe {
        let options = &mut recipe.options;
        // Always, so that one run of the existing tests serves every request.
        options.records_calls = true;
        options.from_scratch = self.from_scratch.unwrap_or(options.from_scratch);
        options.preconditions = self.preconditions.unwrap_or(options.preconditions);
        Recipe {
            generators: self.generators.clone().unwrap_or(recipe.generators),
            samples: self.samples.unwrap_or(recipe.samples),
            mutants: self.mutants.unwrap_or(recipe.mutants),
            repairs: self.repairs.unwrap_or(recipe.repairs),
            seed: self.seed.unwrap_or(recipe.seed),
            budget: self.budget.or(recipe.budget),
            ..recipe
        }
    }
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
            generators: Option<Vec<Generator>>,
            /// The most replies to draw for one throw.
            #[schema(minimum = 1, maximum = 256)]
            samples: Option<usize>,
            /// How many programs `mutate` may run for each throw.
            #[schema(minimum = 1, maximum = 100000)]
            mutants: Option<usize>,
            /// How often the model is told what went wrong.
            #[schema(maximum = 20)]
            repairs: Option<usize>,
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
            fn choices(&self) -> Outcome<Choices> {
                within("the number of generators", self.generators.as_ref().map(Vec::len), 1..=3)?;
                Ok(Choices {
                    generators: self.generators.clone(),
                    samples: within("samples", self.samples, 1..=256)?,
                    mutants: within("mutants", self.mutants, 1..=100_000)?,
                    repairs: within("repairs", self.repairs, 0..=20)?,
                    seed: within("seed", self.seed, 0..=MAX_SEED)?,
                    from_scratch: self.from_scratch,
                    preconditions: self.preconditions,
                    budget: None,
                })
            }

            fn delivery(&self, is_gated: bool) -> Delivery {
                let write = self.write.unwrap_or(false);
                Delivery { write, patch: None, skips_gates: !self.gates.unwrap_or(is_gated || write) }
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
    /// Begin no more work after this time, such as `90s`, `10m` or `2h`.
    #[schema(pattern = "^[1-9][0-9]{0,3}[smh]$")]
    budget: Option<String>,
});

impl ThrowRequest {
    pub fn explain(self, root: &Path) -> Outcome<Question> {
        Ok(Question { kind: Kind::Explain, ..self.generate(root)? })
    }

    pub fn generate(self, root: &Path) -> Outcome<Question> {
        let (choices, kind) = (self.choices()?, Kind::Generate(self.delivery(false)));
        within("line", Some(self.line), 1..=i32::MAX as u32)?;
        let file = existing(root, &self.file, Path::is_file)?;
        let test_file = self.test_file.map(|path| confined(root, path)).transpose()?;
        let others =
            self.unsaved.into_iter().flatten().map(|(path, text)| Ok((existing(root, &path, Path::is_file)?, text)));
        let unsaved = others.chain(self.text.map(|text| Ok((file.clone(), text)))).collect::<Outcome<_>>()?;
        let wishes = Wishes { via: self.via, test_file, name: self.name };
        wishes.check()?;
        Ok(Question {
            kind,
            selection: Selection::at(root, &Location { file, line: self.line })?,
            wishes,
            choices,
            unsaved,
        })
    }
}

impl SweepRequest {
    pub fn sweep(self, root: &Path) -> Outcome<Question> {
        let (choices, kind) = (self.choices()?, Kind::Generate(self.delivery(true)));
        let choices = Choices { budget: self.budget.as_deref().map(budget).transpose()?, ..choices };
        within("the number of paths", self.paths.as_ref().map(Vec::len), 0..=MAX_PATHS)?;
        let paths = self.paths.iter().flatten().map(|path| existing(root, path, Path::exists));
        let mut selection = Selection::under(root, &paths.collect::<Outcome<Vec<_>>>()?)?;
        let changes = self.since.map(|reference| Changes::since(root, &reference)).transpose();
        selection.changes = changes.map_err(|error| Code::NotFound.because(error.to_string()))?;
        Ok(Question { kind, selection, choices, ..Question::default() })
    }
}

fn budget(text: &str) -> Outcome<Duration> {
    let seconds = [("s", 1), ("m", 60), ("h", 3600)].into_iter().find_map(|(unit, seconds)| {
        let digits = text.strip_suffix(unit).filter(|digits| digits.len() <= 4 && !digits.starts_with(['0', '+']))?;
        Some(digits.parse::<u64>().ok()? * seconds)
    });
    let refusal = || Code::BadRequest.because("give budget as up to four digits and s, m or h, such as 90s or 10m");
    seconds.map(Duration::from_secs).ok_or_else(refusal)
}
