//! The Javadoc comment of a test, for a class in which the others have one.

use super::naming::TitleForm;

/// The usual limit of 80, less a method's indentation and the star.
const WIDTH: usize = 70;

/// For the test `name` with this `source`. It has the tags that a linter asks for.
pub fn javadoc_of(name: &str, source: &str) -> String {
    let mut lines = vec![String::new()];
    for word in format!("{}.", TitleForm::Plain.title(name)).split(' ') {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!(" {word}")),
        }
    }
    let header = source.lines().find(|line| line.contains(&format!("void {name}("))).unwrap_or_default();
    let mut tags = Vec::new();
    if header.contains(" tempDir)") {
        tags.push(" @param tempDir a folder for this test alone".to_owned());
    }
    if let Some((_, classes)) = header.split_once(") throws ") {
        for class in classes.trim_end_matches(['{', ' ']).split(',') {
            tags.push(format!(" @throws {} if the test cannot run", class.trim()));
        }
    }
    if !tags.is_empty() {
        lines.push(String::new());
    }
    let body: String = lines.iter().chain(&tags).map(|line| format!(" *{line}\n")).collect();
    format!("/**\n{body} */")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_says_what_the_name_does_and_has_a_tag_for_all_that_the_method_declares() {
        let name = "testLoadThrowsWhenTheFileThatHoldsTheSettingsOfTheWholeApplicationIsMissing";
        let source = format!("@Test\nvoid {name}(@TempDir File tempDir) throws IOException {{\n}}");

        assert_eq!(
            javadoc_of("payIsUnsupported", "@Test\nvoid payIsUnsupported() {\n}"),
            "/**\n * Pay is unsupported.\n */"
        );
        assert_eq!(
            javadoc_of(name, &source),
            "/**\n * Load throws when the file that holds the settings of the whole\n * application is missing.\n *\n \
             * @param tempDir a folder for this test alone\n * @throws IOException if the test cannot run\n */"
        );
    }
}
