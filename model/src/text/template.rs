//! A model's Jinja chat template, rendered as `transformers` does.

use minijinja::{Environment, ErrorKind, context};

const NAME: &str = "chat template";

pub struct ChatTemplate {
    environment: Environment<'static>,
    reply_lead: String,
}

impl ChatTemplate {
    pub fn new(source: String, bos_token: &str, eos_token: &str) -> Result<Self, String> {
        let mut environment = Environment::new();
        environment.set_trim_blocks(true);
        environment.set_lstrip_blocks(true);
        environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_global("bos_token", bos_token);
        environment.add_global("eos_token", eos_token);
        environment.add_function("raise_exception", |message: String| -> Result<String, minijinja::Error> {
            Err(minijinja::Error::new(ErrorKind::InvalidOperation, message))
        });
        environment
            .add_template_owned(NAME, source)
            .map_err(|cause| format!("its chat template is invalid: {cause}"))?;
        let mut template = Self { environment, reply_lead: String::new() };
        template.reply_lead =
            template.find_reply_lead(&template.render(&[("user", "Hello".into())])?).unwrap_or_default();
        Ok(template)
    }

    /// Blanks that the template puts before a reply but leaves out of the prompt, as Code Llama's does after `[/INST]`.
    pub fn reply_lead(&self) -> &str {
        &self.reply_lead
    }

    /// What the template closes a reply with.
    pub fn after_reply(&self) -> Option<String> {
        Some(self.answered_greeting()?.rsplit_once("Hi")?.1.to_owned())
    }

    fn answered_greeting(&self) -> Option<String> {
        let messages = [("user", "Hello"), ("assistant", "Hi")].map(|(role, content)| context! { role, content });
        self.environment.get_template(NAME).ok()?.render(context! { messages }).ok()
    }

    fn find_reply_lead(&self, prompt: &str) -> Option<String> {
        let answered = self.answered_greeting()?;
        let (lead, _) = answered.strip_prefix(prompt)?.split_once("Hi")?;
        if lead.trim().is_empty() { Some(lead.to_owned()) } else { None }
    }

    /// The text up to where the assistant's reply begins. A turn is a role and its text.
    pub fn render(&self, turns: &[(&str, String)]) -> Result<String, String> {
        let render = |turns: &[(&str, String)]| {
            let messages: Vec<_> = turns.iter().map(|(role, content)| context! { role, content }).collect();
            self.environment.get_template(NAME)?.render(context! { messages, add_generation_prompt => true })
        };
        // Some templates refuse a system turn.
        let rendered = render(turns).or_else(|refusal| match turns {
            [("system", system), ("user", user), rest @ ..] => {
                render(&[&[("user", format!("{system}\n\n{user}"))], rest].concat())
            }
            _ => Err(refusal),
        });
        rendered.map_err(|cause| format!("its chat template fails: {cause}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_are_trimmed_and_python_methods_work() {
        let source = "{% for m in messages %}\n  {% if m.role == 'user' %}\n{{ bos_token + m['content'].strip() }}\n  {% endif %}\n{% endfor %}";
        let template = ChatTemplate::new(source.into(), "<s>", "</s>").unwrap();
        assert_eq!(template.render(&[("user", " a < b ".into())]).unwrap(), "<s>a < b\n");
    }

    #[test]
    fn a_refused_system_turn_joins_the_users() {
        let source =
            "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}{{ messages[0].content }}";
        assert_eq!(
            ChatTemplate::new(source.into(), "", "")
                .unwrap()
                .render(&[("system", "Rules".into()), ("user", "Task".into())])
                .unwrap(),
            "Rules\n\nTask"
        );
    }

    #[test]
    fn a_broken_template_is_refused_at_once() {
        assert!(ChatTemplate::new("{% for".into(), "", "").is_err_and(|error| error.contains("invalid")));
        assert!(ChatTemplate::new("{{ nothing() }}".into(), "", "").is_err_and(|error| error.contains("fails")));
    }
}
