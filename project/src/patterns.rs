//! Surefire's include and exclude patterns, which it matches against the paths of class files.

use crate::TestSettings;
use regex::Regex;

pub const DEFAULT_INCLUDES: [&str; 4] = ["**/Test*.java", "**/*Test.java", "**/*Tests.java", "**/*TestCase.java"];

impl TestSettings {
    /// Whether the build hands this class to JUnit. A Jupiter `@Nested` class runs whenever its outermost class does.
    pub fn runs_class(&self, binary_name: &str) -> bool {
        let file = format!("{}.class", binary_name.replace('.', "/"));
        let (mut any_include, mut included, mut excluded) = (false, false, false);
        for (patterns, is_include) in [(&self.includes, true), (&self.excludes, false)] {
            for pattern in patterns.iter().flat_map(|list| parse(list)) {
                let Some(class) = pattern.class else { continue };
                if is_include && !pattern.is_negated {
                    any_include = true;
                    included |= class.is_match(&file);
                } else {
                    excluded |= !pattern.names_methods && class.is_match(&file);
                }
            }
        }
        (included || !any_include) && !excluded
    }
}

/// The patterns for the classes and packages that TestNG's suite files list.
pub fn of_suites(files: impl IntoIterator<Item = std::path::PathBuf>) -> Vec<String> {
    static LISTED: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(r#"(?s)<!--.*?-->|<(class|package)\s[^>]*?name\s*=\s*["']([^"']+)"#).expect("a valid regex")
    });
    let pattern = |found: regex::Captures| {
        let path = found.get(2)?.as_str().replace('.', "/");
        Some(match path.strip_suffix("/*") {
            Some(package) => format!("{package}/**"),
            None if &found[1] == "package" => format!("{path}/*"),
            None => path,
        })
    };
    let texts = files.into_iter().flat_map(std::fs::read).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    texts.flat_map(|text| LISTED.captures_iter(&text).filter_map(pattern).collect::<Vec<_>>()).collect()
}

/// False for a `%regex[...]` with look-around or back-references.
pub fn is_understood(list: &str) -> bool {
    parse(list).all(|pattern| pattern.class.is_some())
}

struct Pattern {
    class: Option<Regex>,
    is_negated: bool,
    names_methods: bool,
}

fn parse(list: &str) -> impl Iterator<Item = Pattern> {
    list.split(',').map(str::trim).filter(|text| !text.is_empty()).map(|text| {
        let positive = text.trim_start_matches('!').trim_start();
        let regex = positive.strip_prefix("%regex[").and_then(|rest| rest.strip_suffix(']'));
        let body = regex.unwrap_or(positive);
        let (class, methods) = body.split_once('#').unwrap_or((body, ""));
        let expression = match regex {
            _ if class.is_empty() => ".*".to_owned(),
            Some(_) => class.to_owned(),
            None => glob_expression(class),
        };
        Pattern {
            class: Regex::new(&format!("^(?:{expression})$")).ok(),
            is_negated: text.starts_with('!'),
            names_methods: !methods.is_empty(),
        }
    })
}

/// A glob may begin at any package, use dots for slashes and leave out the extension.
fn glob_expression(glob: &str) -> String {
    let stem = [".java", ".class", ".*"].iter().find_map(|extension| glob.strip_suffix(extension)).unwrap_or(glob);
    let path = stem.replace(['.', '\\'], "/");
    let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    let mut expression = String::from("(?:.*/)?");
    for (at, segment) in segments.iter().enumerate() {
        let is_last = at + 1 == segments.len();
        if *segment == "**" && !is_last {
            expression += "(?:.*/)?";
        } else if *segment == "**" && stem == glob {
            expression += ".*";
        } else {
            expression += &regex::escape(segment).replace(r"\*", "[^/]*").replace(r"\?", "[^/]");
            expression += if is_last { "" } else { "/" };
        }
    }
    expression + r"\.class"
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(includes: &[&str], excludes: &[&str], class: &str) -> bool {
        let owned = |patterns: &[&str]| patterns.iter().map(|pattern| pattern.to_string()).collect();
        TestSettings { includes: owned(includes), excludes: owned(excludes), ..TestSettings::default() }
            .runs_class(class)
    }

    #[test]
    fn every_spelling_of_a_pattern_matches() {
        let spellings =
            ["**/*Test.java", "*Test", "b/C?est.class", "a.b.CTest", "a/**/CTest.*", "X, CTest#one", "#one"];
        for pattern in spellings.into_iter().chain([r"%regex[.*b.C(Test|Spec)\.class]", "!Other"]) {
            assert!(runs(&[pattern], &[], "a.b.CTest"), "{pattern}");
        }
        for pattern in ["Test", "a/*Test.java", "%regex[CTest.*]", "*Test, !C*", "**/*Tests.java"] {
            assert!(!runs(&[pattern], &[], "a.b.CTest"), "{pattern}");
        }
        assert!(runs(&["**/*Test.java"], &[], "InNoPackageTest"));
    }

    #[test]
    fn excluding_methods_keeps_the_class() {
        assert!(runs(&["*Test"], &["ATest#slow*"], "ATest"));
        assert!(!runs(&["*Test"], &["**/*$*"], "ATest$InnerTest"));
    }

    #[test]
    fn look_around_is_reported_and_ignored() {
        let pattern = "%regex[(?!.*Slow).*]";
        assert!(!is_understood(pattern) && runs(&[pattern], &[], "ATest"));
    }
}
