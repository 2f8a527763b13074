//! The values of variables that a build passes on to its tests, as with `${env.TOKEN}`. The cache has the variables' names
//! in their place.

use std::cmp::Reverse;
use std::path::Path;
use throwline_host::secrets::{add_setting, contains_secret, value_contains_secret};
use throwline_project::Project;

/// Stands on both sides of a variable's name. No argument or variable of a process can hold it.
const QUOTE: char = '\0';

/// A shorter value turns up in settings by chance, and so does a path.
const MIN_VALUE_BYTES: usize = 8;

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
    let variables = private_variables();
    for setting in settings(&mut project) {
        for (name, value) in &variables {
            let mut parts: Vec<String> = setting.split(QUOTE).map(str::to_owned).collect();
            for text in parts.iter_mut().step_by(2) {
                *text = text.replace(value, &format!("{QUOTE}{name}{QUOTE}"));
            }
            *setting = parts.join(&QUOTE.to_string());
        }
        if setting.split(QUOTE).step_by(2).any(contains_secret) {
            return None;
        }
    }
    Some(project)
}

/// Each name with its value, the longest value first.
fn private_variables() -> Vec<(String, String)> {
    let mut variables = Vec::new();
    for (name, value) in std::env::vars_os() {
        if let (Ok(name), Ok(value)) = (name.into_string(), value.into_string())
            && (value_contains_secret(&value) || (value.len() >= MIN_VALUE_BYTES && !Path::new(&value).is_absolute()))
        {
            variables.push((name, value));
        }
    }
    variables.sort_by_key(|(_, value)| Reverse(value.len()));
    variables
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
