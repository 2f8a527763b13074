//! Sorting a build's free-form javac arguments into those that decide what compiles and those that only warn.

/// Options that are kept, with the value that follows them.
const WITH_VALUE: [&str; 12] = [
    "--add-exports",
    "--add-modules",
    "--add-reads",
    "--limit-modules",
    "--module-path",
    "--processor-path",
    "--system",
    "--upgrade-module-path",
    "-bootclasspath",
    "-extdirs",
    "-processor",
    "-processorpath",
];
/// Beginnings of the options without a separate value that are kept.
const FLAGS: [&str; 7] =
    ["--enable-preview", "-A", "-XDignore.symbol.file", "-Xbootclasspath", "-Xplugin:", "-parameters", "-proc:"];
const ERROR_PRONE: [&str; 5] =
    ["-Xplugin:ErrorProne", "-XDcompilePolicy", "--should-stop", "-XDshould-stop", "-XDaddTypeAnnotations"];

/// Adds those of `written` that decide what compiles.
pub fn add_deciding(options: &mut Vec<String>, written: Vec<String>) {
    let mut written = written.into_iter();
    while let Some(argument) = written.next() {
        let is_flag = FLAGS.iter().any(|flag| argument.starts_with(flag)) && !argument.starts_with(ERROR_PRONE[0]);
        let has_attached_value = argument.split_once('=').is_some_and(|(option, _)| WITH_VALUE.contains(&option));
        if WITH_VALUE.contains(&argument.as_str()) {
            options.extend(written.next().into_iter().flat_map(|value| [argument.clone(), value]));
        } else if (is_flag || has_attached_value) && !options.contains(&argument) {
            options.push(argument);
        }
    }
}

/// Error Prone with its settings and, where a warning fails the build, the options that turn warnings on.
pub fn lint_options(written: impl Iterator<Item = String>, is_strict: bool) -> Vec<String> {
    let is_wanted = |given: &String| {
        ERROR_PRONE.iter().any(|start| given.starts_with(start))
            || (is_strict && (given.starts_with("-Xlint") || given == "-deprecation"))
    };
    let one_line = |given: String| given.split_whitespace().collect::<Vec<_>>().join(" ");
    written.filter(is_wanted).map(one_line).chain(is_strict.then(|| "-Xlint:-options".to_owned())).collect()
}

/// The last value of `release`, `source` or `target`.
pub fn level<'a>(written: &'a [String], name: &str) -> Option<&'a str> {
    written.iter().enumerate().rev().find_map(|(at, argument)| {
        let rest = argument.strip_prefix('-')?.trim_start_matches('-').strip_prefix(name)?;
        if rest.is_empty() { written.get(at + 1).map(String::as_str) } else { rest.strip_prefix('=') }
    })
}

/// The options for a language level. JDK 8 has no `--release`.
pub fn release_options(release: &str, jdk: &crate::Jdk) -> Vec<String> {
    let options =
        if jdk.major <= 8 { vec!["-source", release, "-target", release] } else { vec!["--release", release] };
    options.into_iter().map(str::to_owned).collect()
}

impl crate::Module {
    /// `options` for a javac newer than the build's, which must still see the build's own class library.
    pub fn options_for_newer_javac(&self, options: &[String]) -> Vec<String> {
        let mut options = options.to_vec();
        if level(&options, "release").is_some() {
            return options;
        }
        let (home, major) = (&self.jdk.home, self.jdk.major);
        for name in ["source", "target"] {
            if level(&options, name).is_none() {
                options.extend([format!("-{name}"), major.to_string()]);
            }
        }
        let target = level(&options, "target").and_then(crate::java_tools::jdk::major_version).unwrap_or(major);
        if major <= 8 && !options.iter().any(|option| option.contains("bootclasspath")) {
            let jars = ["rt.jar", "jce.jar", "jsse.jar"].map(|jar| home.join("jre/lib").join(jar));
            let path = std::env::join_paths(jars).unwrap_or_default();
            options.extend(["-bootclasspath".into(), path.to_string_lossy().into_owned()]);
        } else if target > 8 {
            options.extend(["--system".into(), home.to_string_lossy().into_owned()]);
        }
        options
    }
}
