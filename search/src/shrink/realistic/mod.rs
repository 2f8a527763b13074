//! Makes all of a winner that does not decide its throw as it would be in real use.

mod arguments;
mod dates;
mod numbers;
mod other_users;
mod paths;
mod roles;
mod settings;
mod sign_in;
mod usual_objects;
mod validity;

pub use arguments::{answer_with_what_is_asked, drop_objects_that_are_only_asked, give_whole_lengths};
pub use dates::{end_after_start, end_just_before_start, move_to_required_future, write_dates_alike};
pub use numbers::{move_sign_to_argument, replace_extreme_numbers, replace_idle_zeros};
pub use other_users::{avoid_ids_of_fields, tell_users_apart};
pub use paths::{name_paths_that_are_not_read, use_plain_missing_files};
pub use roles::{field_for_its_role, field_for_written_id};
pub use settings::configure_subject;
pub use sign_in::sign_in_apart;
pub use usual_objects::fill_bare_objects;
pub use validity::{
    fill_required_lists, give_one_element, make_ids_positive, match_declared_patterns, tell_texts_apart,
};
