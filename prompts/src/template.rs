//! The wording of a prompt: a Jinja template that a user can replace.

use crate::context::{Attempt, Input};
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;
use throwline_core::{Error, Result};

const NAME: &str = "prompt";
const MAX_TEMPLATE_BYTES: usize = 64 * 1024;

pub struct Template(Environment<'static>);

/// What a template can use. These names are documented, so they stay.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Variables<'a> {
    pub class: &'a str,
    pub method: &'a str,
    pub exception: &'a str,
    pub guard: &'a str,
    pub source: String,
    pub callees: Vec<String>,
    pub example: Option<&'a str>,
    pub constructors: Vec<&'a str>,
    pub inputs: &'a [Input],
    pub call: &'a str,
    pub test_class: &'a str,
    pub test_name: &'a str,
    pub named: bool,
    pub framework: &'a str,
    pub imports: &'a [String],
    pub members: Vec<&'a str>,
    pub attempt: Option<&'a Attempt>,
}

impl Template {
    pub fn built_in() -> Result<Self> {
        Self::new(include_str!("../templates/test.jinja").to_owned())
    }

    pub fn new(text: String) -> Result<Self> {
        if text.len() > MAX_TEMPLATE_BYTES {
            return Err(Error::Input(format!(
                "the prompt template is larger than {MAX_TEMPLATE_BYTES} bytes; shorten it"
            )));
        }
        let mut environment = Environment::new();
        environment.set_trim_blocks(true);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment
            .add_template_owned(NAME, text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
            .map_err(broken)?;
        let template = Self(environment);
        // Show a misspelt variable now, and not after the baseline run.
        template.render(&Variables::default())?;
        Ok(template)
    }

    pub(crate) fn render(&self, variables: &Variables) -> Result<String> {
        let text = self.0.get_template(NAME).and_then(|template| template.render(variables)).map_err(broken)?;
        Ok(text.trim().to_owned())
    }
}

fn broken(cause: minijinja::Error) -> Error {
    Error::Input(format!(
        "the prompt template is broken: {cause}; it is Jinja, with the variables class, method, exception, guard, \
         source, callees, example, constructors, inputs, call, test_class, test_name, named, framework, imports, \
         members and attempt"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_variable_is_refused_with_its_line() {
        let error = Template::new("first\n{{ gaurd }}".into()).err().unwrap();
        assert!(matches!(&error, Error::Input(message) if message.contains("prompt:2")), "{error}");
    }

    #[test]
    fn source_code_is_not_read_as_a_template() {
        let variables = Variables { guard: "s.equals(\"{{ class }} <b>\")", ..Variables::default() };
        assert_eq!(Template::new("{{ guard }}".into()).unwrap().render(&variables).unwrap(), variables.guard);
    }
}
