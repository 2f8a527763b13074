//! The outcome in the XML that CI servers read.

use crate::run_report::{RunReport, TestOutcome};
use throwline_core::{Error, Result};

const TEMPLATE: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="inline tests" tests="{{ total }}" failures="{{ failed }}" errors="0">
{%- for tests in suites %}
  <testsuite name="{{ tests[0].class }}" tests="{{ tests | length }}" failures="{{ tests | selectattr('failure') | list | length }}" errors="0">
  {%- for test in tests %}
    <testcase classname="{{ test.class }}" name="{{ test.name or 'line ' ~ test.line }}" file="{{ test.file }}" line="{{ test.line }}" time="{{ test.seconds }}">
    {%- if test.failure -%}
      <failure message="{{ test.failure.message }}">{{ test.file }}:{{ test.failure.line }}: {{ test.failure.message }}</failure>
    {%- endif -%}
    </testcase>
  {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>
"#;

impl RunReport {
    pub fn junit_xml(&self) -> Result<String> {
        let suites: Vec<&[TestOutcome]> = self.tests.chunk_by(|a, b| a.file == b.file).collect();
        let values = minijinja::context! { total => self.summary.total, failed => self.summary.failed, suites };
        let xml = minijinja::Environment::new().render_named_str("junit.xml", TEMPLATE, values);
        // XML has no way to write these.
        let is_forbidden = |c: char| (c < ' ' && !"\t\n\r".contains(c)) || c == '\u{fffe}' || c == '\u{ffff}';
        Ok(xml.map_err(|cause| Error::Environment(cause.to_string()))?.replace(is_forbidden, "\u{fffd}") + "\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run_report::Failure;

    #[test]
    fn a_message_stays_text() {
        let test = |failure| TestOutcome {
            file: "A".into(),
            line: 3,
            statement_line: 2,
            class: "A".into(),
            name: None,
            seconds: 0.5,
            failure,
        };
        let failure = Failure { line: 4, message: "\"]]><b>&\0".into(), ..Failure::default() };
        let xml = RunReport::new(vec![test(None), test(Some(failure))], Vec::new()).junit_xml().unwrap();
        assert!(xml.contains("<testsuite name=\"A\" tests=\"2\" failures=\"1\""), "{xml}");
        assert!(xml.contains("time=\"0.5\"><failure message=\"&quot;]]&gt;&lt;b&gt;&amp;\u{fffd}\">A:4: "), "{xml}");
    }
}
