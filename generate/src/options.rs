//! The options of a run, with their defaults and ranges. The command line, `throwline.toml` and an HTTP request each
//! give [`ChosenOptions`], which are checked, laid over each other and resolved here.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::Duration;
use throwline_core::report::GeneratorName;
use throwline_core::{Error, Result};
use throwline_project::Settings;
use throwline_project::settings::FILE;
use throwline_workspace::TestOptions;

/// An option that is a whole number.
pub struct NumberOption {
    /// As the settings and the HTTP API spell it.
    name: &'static str,
    pub default: u64,
    pub range: RangeInclusive<u64>,
    /// A server shares its machine, so one request may ask for less than the command line.
    pub most_per_request: u64,
}

pub const MUTANTS: NumberOption =
    NumberOption { name: "mutants", default: 2000, range: 1..=10_000_000, most_per_request: 100_000 };
pub const SAMPLES: NumberOption = NumberOption { name: "samples", default: 24, range: 1..=1000, most_per_request: 256 };
pub const REPAIRS: NumberOption = NumberOption { name: "repairs", default: 1, range: 0..=20, most_per_request: 20 };
/// A request's largest is the largest integer that every JSON reader keeps exact.
pub const SEED: NumberOption =
    NumberOption { name: "seed", default: 0, range: 0..=u64::MAX, most_per_request: (1 << 53) - 1 };
pub const TEST_TIMEOUT: NumberOption = NumberOption::local("test_timeout", 300, 1..=86_400);
pub const CANDIDATE_TIMEOUT: NumberOption = NumberOption::local("candidate_timeout", 10, 1..=3600);
/// The default stands for the machine's cores, if their number cannot be had.
pub const JOBS: NumberOption = NumberOption::local("jobs", 1, 1..=1024);
pub const PROMPT_TOKENS: NumberOption = NumberOption::local("prompt_tokens", 768, 1..=u32::MAX as u64);
/// The default is enough for the statements of a test whose opening is written already.
pub const REPLY_TOKENS: NumberOption = NumberOption::local("reply_tokens", 160, 1..=1_000_000);
/// A server's model writes the whole test, and often some prose too.
pub const SERVER_REPLY_TOKENS: u64 = 1024;
pub const PERCENT: RangeInclusive<f64> = 0.0..=100.0;

/// Where options were chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    CommandLine,
    Settings,
    Request,
}

/// What one source says. `None` leaves an option to the next source, and at last to its default.
#[derive(Debug, Clone, Default)]
pub struct ChosenOptions {
    pub generators: Option<Vec<GeneratorName>>,
    pub mutants: Option<u64>,
    pub samples: Option<u64>,
    pub repairs: Option<u64>,
    pub seed: Option<u64>,
    pub test_timeout: Option<u64>,
    pub candidate_timeout: Option<u64>,
    pub jobs: Option<u64>,
    pub prompt_tokens: Option<u64>,
    pub reply_tokens: Option<u64>,
    pub from_scratch: Option<bool>,
    pub preconditions: Option<bool>,
    /// The text of the user's own prompt template.
    pub template: Option<String>,
    pub budget: Option<Duration>,
}

#[derive(Debug, Clone)]
pub struct GenerateOptions {
    pub tests: TestOptions,
    pub generators: Vec<GeneratorName>,
    /// How many programs `mutate` may run for each throw, on average.
    pub mutants: usize,
    /// The most replies to draw for one throw.
    pub samples: usize,
    /// How often the model is then told what went wrong, for one more batch each time.
    pub repairs: usize,
    pub seed: u64,
    pub prompt_tokens: usize,
    pub reply_tokens: usize,
    pub template: Option<String>,
    /// It applies to a sweep.
    pub budget: Option<Duration>,
}

impl NumberOption {
    /// One that no request can set.
    const fn local(name: &'static str, default: u64, range: RangeInclusive<u64>) -> Self {
        Self { name, default, range, most_per_request: 0 }
    }

    fn count(&self, chosen: Option<u64>) -> usize {
        chosen.unwrap_or(self.default) as usize
    }

    fn seconds(&self, chosen: Option<u64>) -> Duration {
        Duration::from_secs(chosen.unwrap_or(self.default))
    }
}

impl Origin {
    /// Refuses a value outside `range`.
    pub fn check<T: PartialOrd + Display>(self, name: &str, value: Option<T>, range: RangeInclusive<T>) -> Result<()> {
        match value {
            Some(value) if !range.contains(&value) => {
                Err(self.refusal(&format!("{name} is {value}; choose from {} to {}", range.start(), range.end())))
            }
            _ => Ok(()),
        }
    }

    fn refusal(self, problem: &str) -> Error {
        Error::Input(if self == Self::Settings { format!("{FILE}: {problem}") } else { problem.to_owned() })
    }
}

impl ChosenOptions {
    pub fn of_settings(settings: &Settings) -> Result<Self> {
        let Settings { mutants, samples, repairs, seed, test_timeout, candidate_timeout, jobs, budget, .. } = *settings;
        let chosen = Self {
            generators: settings.generators.clone(),
            preconditions: Some(settings.preconditions),
            mutants,
            samples,
            repairs,
            seed,
            test_timeout,
            candidate_timeout,
            jobs,
            budget,
            ..Self::default()
        };
        chosen.checked(Origin::Settings)
    }

    pub fn checked(self, origin: Origin) -> Result<Self> {
        let numbers = [
            (MUTANTS, self.mutants),
            (SAMPLES, self.samples),
            (REPAIRS, self.repairs),
            (SEED, self.seed),
            (TEST_TIMEOUT, self.test_timeout),
            (CANDIDATE_TIMEOUT, self.candidate_timeout),
            (JOBS, self.jobs),
            (PROMPT_TOKENS, self.prompt_tokens),
            (REPLY_TOKENS, self.reply_tokens),
        ];
        for (option, value) in numbers {
            let most = if origin == Origin::Request { option.most_per_request } else { *option.range.end() };
            origin.check(option.name, value, *option.range.start()..=most)?;
        }
        let generators = self.generators.as_ref().map(Vec::len);
        if generators == Some(0) {
            return Err(origin.refusal("generators is empty; choose from solver, mutate and model"));
        } else if origin == Origin::Request {
            origin.check("the number of generators", generators, 1..=GeneratorName::ALL.len())?;
        }
        Ok(self)
    }

    /// These options, and for the rest those of `others`.
    pub fn or(self, others: Self) -> Self {
        Self {
            generators: self.generators.or(others.generators),
            mutants: self.mutants.or(others.mutants),
            samples: self.samples.or(others.samples),
            repairs: self.repairs.or(others.repairs),
            seed: self.seed.or(others.seed),
            test_timeout: self.test_timeout.or(others.test_timeout),
            candidate_timeout: self.candidate_timeout.or(others.candidate_timeout),
            jobs: self.jobs.or(others.jobs),
            prompt_tokens: self.prompt_tokens.or(others.prompt_tokens),
            reply_tokens: self.reply_tokens.or(others.reply_tokens),
            from_scratch: self.from_scratch.or(others.from_scratch),
            preconditions: self.preconditions.or(others.preconditions),
            template: self.template.or(others.template),
            budget: self.budget.or(others.budget),
        }
    }

    /// Fills in the defaults.
    pub fn resolve(self) -> GenerateOptions {
        let cores = std::thread::available_parallelism().ok().map(|cores| cores.get() as u64);
        GenerateOptions {
            tests: TestOptions {
                from_scratch: self.from_scratch.unwrap_or(false),
                preconditions: self.preconditions.unwrap_or(false),
                // The pipeline turns it on if a search will follow.
                records_calls: false,
                uses_test_hosts: false,
                test_limit: TEST_TIMEOUT.seconds(self.test_timeout),
                candidate_limit: CANDIDATE_TIMEOUT.seconds(self.candidate_timeout),
                jobs: JOBS.count(self.jobs.or(cores)),
            },
            generators: self.generators.unwrap_or(GeneratorName::ALL.to_vec()),
            mutants: MUTANTS.count(self.mutants),
            samples: SAMPLES.count(self.samples),
            repairs: REPAIRS.count(self.repairs),
            seed: self.seed.unwrap_or(SEED.default),
            prompt_tokens: PROMPT_TOKENS.count(self.prompt_tokens),
            reply_tokens: REPLY_TOKENS.count(self.reply_tokens),
            template: self.template,
            budget: self.budget,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_earlier_source_wins_and_defaults_fill_the_rest() {
        let flags = ChosenOptions { samples: Some(3), from_scratch: Some(false), ..ChosenOptions::default() };
        let settings =
            ChosenOptions { samples: Some(5), seed: Some(7), from_scratch: Some(true), ..ChosenOptions::default() };

        let options = flags.or(settings).resolve();

        assert_eq!((options.samples, options.seed, options.mutants, options.tests.from_scratch), (3, 7, 2000, false));
    }

    #[test]
    fn each_origin_is_held_to_its_own_range_and_is_named() {
        let refusal = |samples, origin| {
            let chosen = ChosenOptions { samples: Some(samples), ..ChosenOptions::default() };
            chosen.checked(origin).err().map(|error| error.to_string())
        };

        assert_eq!(refusal(1000, Origin::CommandLine), None);
        assert_eq!(refusal(0, Origin::Settings).unwrap(), "throwline.toml: samples is 0; choose from 1 to 1000");
        assert_eq!(refusal(257, Origin::Request).unwrap(), "samples is 257; choose from 1 to 256");
    }
}
