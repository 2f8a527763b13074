//! Command lines of `java` and `javac` as builds write them.

/// Splits at white space outside single and double quotes, as Maven's plugins do. A backslash is no escape.
pub fn split(line: &str) -> Vec<String> {
    let mut arguments = Vec::new();
    let mut current = String::new();
    let mut quote = None;
    for c in line.chars() {
        match quote {
            Some(open) if c == open => quote = None,
            None if c == '"' || c == '\'' => quote = Some(c),
            None if c.is_ascii_whitespace() => arguments.push(std::mem::take(&mut current)),
            _ => current.push(c),
        }
    }
    arguments.push(current);
    arguments.retain(|argument| !argument.is_empty());
    arguments
}

/// The options of a modular build, rewritten for code that is on the class path: what the JDK opens to a module
/// it opens to the class path, and options about other modules go.
pub fn for_class_path(arguments: &[String]) -> Vec<String> {
    let in_jdk = |module: &str| ["java.", "jdk.", "ALL-SYSTEM", "ALL-DEFAULT"].iter().any(|p| module.starts_with(p));
    let mut rewritten = Vec::new();
    let mut rest = arguments.iter();
    while let Some(argument) = rest.next() {
        let (option, attached) = argument.split_once('=').map_or((argument.as_str(), None), |(o, v)| (o, Some(v)));
        let mut value = || attached.or_else(|| rest.next().map(String::as_str)).unwrap_or_default();
        match option {
            "--add-exports" | "--add-opens" => {
                let package = value().split('=').next().filter(|package| in_jdk(package));
                rewritten.extend(package.map(|package| format!("{option}={package}=ALL-UNNAMED")));
            }
            "--add-modules" => {
                rewritten.extend(value().split(',').filter(|m| in_jdk(m)).map(|module| format!("{option}={module}")));
            }
            "--add-reads" | "--patch-module" | "--module-path" => drop(value()),
            _ => rewritten.push(argument.clone()),
        }
    }
    rewritten
}

/// The content of a file that `java @FILE` and `javac @FILE` read.
pub fn argument_file(arguments: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let escaped =
        |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r");
    arguments.into_iter().map(|argument| format!("\"{}\"\n", escaped(argument.as_ref()))).collect()
}

/// Whether a test JVM can do with this option: it is neither JaCoCo's agent nor a debugger's.
pub fn suits_tests(argument: &str, notes: &mut Vec<String>) -> bool {
    if argument.starts_with("-agentlib:jdwp") || argument.starts_with("-Xrunjdwp") {
        notes.push(format!("dropped {argument} from the test JVM's options, since tests must not wait for a debugger"));
        return false;
    }
    let jar = argument.strip_prefix("-javaagent:").and_then(|agent| agent.split('=').next());
    !jar.and_then(|jar| jar.rsplit(['/', '\\']).next()).is_some_and(|name| name.contains("jacoco"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_group_and_backslashes_stay() {
        let line = " -Da=\"x y\"\n\t'-Db=say \"hi\"' -Dc=C:\\dir '' ";
        assert_eq!(split(line), ["-Da=x y", "-Db=say \"hi\"", "-Dc=C:\\dir"]);
    }

    #[test]
    fn module_options_are_aimed_at_the_class_path() {
        let line = "--add-opens java.base/java.lang=app --add-exports=app/app.in=junit --add-reads app=lib \
                    --add-modules lib,jdk.httpserver -Dx=1";
        assert_eq!(
            for_class_path(&split(line)),
            ["--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-modules=jdk.httpserver", "-Dx=1"]
        );
    }
}
