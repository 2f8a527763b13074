//! Makes a text that a parser refuses look like one that a person would get wrong.

mod closing;
mod constants;
mod faulty;
mod fillers;
mod passwords;
mod spoiling;

pub use closing::close_texts;
pub use constants::use_named_constants;
pub use faulty::{
    mark_malformed_json, mark_what_a_cause_quotes, mark_what_a_mock_refuses, use_blank_texts, use_printable_texts,
};
pub use fillers::{
    mark_what_misses_a_pattern, name_other_texts, number_keys, put_signs_among_words, use_lifelike_texts,
};
pub use passwords::{STRONG_PASSWORD, is_password, weaken_password};
pub use spoiling::spoil_valid_texts;
