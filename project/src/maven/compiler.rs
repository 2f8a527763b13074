//! From the compiler plugin's configuration to the javac options that decide what compiles.

use super::report::Execution;
use crate::Jdk;
use crate::java_tools::jdk::major_version;
use crate::java_tools::{arguments, javac};

pub fn options(compile: &Execution, jdk: &Jdk) -> Vec<String> {
    let settings = &compile.configuration;
    let release = level(compile, "release", "testRelease");
    let mut options = release.as_ref().map(|release| javac::release_options(release, jdk)).unwrap_or_default();
    let mut add =
        |option: &str, value: Option<String>| options.extend(value.into_iter().flat_map(|v| [option.into(), v]));
    if release.is_none() {
        add("-source", level(compile, "source", "testSource"));
        add("-target", level(compile, "target", "testTarget"));
    }
    let processor_path = std::env::join_paths(&compile.processor_path).unwrap_or_default();
    add("-processorpath", Some(processor_path.to_string_lossy().into_owned()).filter(|path| !path.is_empty()));
    add("-processor", Some(settings.list("annotationProcessors").join(",")).filter(|names| !names.is_empty()));
    options.extend(settings.text("proc").map(|mode| format!("-proc:{mode}")));
    for (setting, flag) in [("enablePreview", "--enable-preview"), ("parameters", "-parameters")] {
        if settings.is_on(setting) {
            options.push(flag.to_owned());
        }
    }

    javac::add_deciding(&mut options, written_arguments(compile));
    options
}

pub fn fails_on_warning(compile: &Execution) -> bool {
    compile.configuration.is_on("failOnWarning") || written_arguments(compile).iter().any(|given| given == "-Werror")
}

/// Error Prone with its settings and, where a warning fails the build, the options that turn warnings on.
pub fn lint_options(compile: &Execution) -> Vec<String> {
    let deprecation =
        if compile.configuration.is_on("showDeprecation") { Some("-deprecation".to_owned()) } else { None };
    javac::lint_options(written_arguments(compile).into_iter().chain(deprecation), fails_on_warning(compile))
}

/// The Java language level of the sources.
pub fn release(compile: &Execution, jdk: &Jdk) -> u32 {
    let level = level(compile, "release", "testRelease").or_else(|| level(compile, "source", "testSource"));
    level.as_deref().and_then(major_version).unwrap_or(jdk.major)
}

/// `release`, `source` or `target`. A free-form argument comes last on javac's command line, so it wins.
fn level(compile: &Execution, name: &str, test_name: &str) -> Option<String> {
    let written = written_arguments(compile);
    let from_arguments = javac::level(&written, name);
    let settings = &compile.configuration;
    from_arguments.or(settings.text(test_name)).or(settings.text(name)).map(str::to_owned)
}

/// The free-form arguments, in all the plugin's spellings. Those for tests replace the general ones.
fn written_arguments(compile: &Execution) -> Vec<String> {
    let settings = &compile.configuration;
    let mut written = Vec::new();
    let map = [settings.entries("testCompilerArguments"), settings.entries("compilerArguments")];
    for entry in map.into_iter().find(|entries| !entries.is_empty()).unwrap_or_default() {
        let option = if entry.name.starts_with('-') { entry.name.clone() } else { format!("-{}", entry.name) };
        match &entry.value {
            Some(value) if option.starts_with("-A") => written.push(format!("{option}={value}")),
            value => written.extend([option].into_iter().chain(value.clone())),
        }
    }
    let line = settings.text("testCompilerArgument").or(settings.text("compilerArgument"));
    written.extend(line.map(arguments::split).unwrap_or_default());
    written.extend(settings.list("compilerArgs").into_iter().map(str::to_owned));
    written
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn compiled(settings: Value, major: u32) -> (String, u32) {
        let (compile, jdk) = (Execution::configured(settings), Jdk { major, ..Jdk::default() });
        (options(&compile, &jdk).join(" "), release(&compile, &jdk))
    }

    #[test]
    fn release_beats_source_and_test_levels_beat_general_ones() {
        assert_eq!(compiled(json!({"source": "1.7", "target": "1.8"}), 17), ("-source 1.7 -target 1.8".into(), 7));
        assert_eq!(
            compiled(json!({"source": "8", "release": "8", "testRelease": "11"}), 17),
            ("--release 11".into(), 11)
        );
        assert_eq!(compiled(json!({"release": "8"}), 8), ("-source 8 -target 8".into(), 8));
        assert_eq!(compiled(json!({"source": "8", "compilerArgs": ["--release", "9"]}), 17), ("--release 9".into(), 9));
        assert_eq!(compiled(json!({"release": " "}), 21), (String::new(), 21));
    }

    #[test]
    fn lint_options_count_only_where_they_can_fail_the_build() {
        let lint = |settings: Value| lint_options(&Execution::configured(settings)).join("|");
        let arguments = ["-Xlint:all", "-Xplugin:ErrorProne\n  -Xep:X", "-parameters"];
        assert_eq!(lint(json!({"compilerArgs": arguments})), "-Xplugin:ErrorProne -Xep:X");
        assert_eq!(
            lint(json!({"compilerArgs": arguments, "failOnWarning": "true"})),
            "-Xlint:all|-Xplugin:ErrorProne -Xep:X|-Xlint:-options"
        );
    }

    #[test]
    fn lint_and_output_options_are_dropped() {
        let settings = json!({
            "enablePreview": "true",
            "proc": "full",
            "compilerArguments": {"Akey": "v", "Xmaxerrs": "5"},
            "compilerArgs": ["-Xlint:all", "-Werror", "--enable-preview", "-d", "out", "-Xplugin:ErrorProne -Xep:X",
                             "--add-exports", "java.base/sun.nio.ch=ALL-UNNAMED", "--add-modules=jdk.httpserver"],
        });
        assert_eq!(
            compiled(settings, 25).0,
            "-proc:full --enable-preview -Akey=v --add-exports java.base/sun.nio.ch=ALL-UNNAMED \
             --add-modules=jdk.httpserver"
        );
    }
}
