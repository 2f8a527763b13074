//! The secrets that a build passes on to its tests, as with `${env.TOKEN}`. The cache has the names of their variables
//! in their place, so it holds no secret, and a new value takes effect without a build.

use throwline_host::secrets::{add_setting, contains_secret, value_contains_secret};
use throwline_project::Project;

/// Stands on both sides of a variable's name. No argument or variable of a process can hold it.
const QUOTE: char = '\0';

/// What a build may have made of its environment.
fn settings(project: &mut Project) -> Vec<&mut String> {
    let mut settings = Vec::from_iter(&mut project.notes);
    for module in &mut project.modules {
        settings.extend(module.javac_options.iter_mut().chain(&mut module.test_javac_options));
        settings.extend(module.tests.jvm_args.iter_mut().chain(module.tests.environment.values_mut()));
    }
    settings
}

/// Tells the filter of the credentials that the tests get, which may also come from the user's settings of the build.
pub(super) fn note_credentials(project: &Project) {
    for module in &project.modules {
        for (name, value) in &module.tests.environment {
            add_setting(name, value);
        }
        for argument in &module.tests.jvm_args {
            if let Some((name, value)) = argument.strip_prefix("-D").and_then(|property| property.split_once('=')) {
                add_setting(name, value);
            }
        }
    }
}

/// `None` if a secret is no variable's value. Such a model is not to be kept.
pub(super) fn with_names(project: &Project) -> Option<Project> {
    let mut project = project.clone();
    for setting in settings(&mut project) {
        if value_contains_secret(setting)
            && let Some((name, value)) = longest_secret_in(setting)
        {
            *setting = setting.replace(&value, &format!("{QUOTE}{name}{QUOTE}"));
        }
        if setting.split(QUOTE).step_by(2).any(contains_secret) {
            return None;
        }
    }
    Some(project)
}

/// A variable's name and its value.
fn longest_secret_in(setting: &str) -> Option<(String, String)> {
    let variables =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let found = variables.filter(|(_, value)| setting.contains(value.as_str()) && value_contains_secret(value));
    found.max_by_key(|(_, value)| value.len())
}

/// `None` if one of the variables is no longer set.
pub(super) fn with_values(mut project: Project) -> Option<Project> {
    for setting in settings(&mut project) {
        let mut filled = String::new();
        for (position, part) in setting.split(QUOTE).enumerate() {
            let is_name = position % 2 == 1;
            filled += &if is_name { std::env::var(part).ok()? } else { part.to_owned() };
        }
        *setting = filled;
    }
    note_credentials(&project);
    Some(project)
}
