//! The package and the names under which the build runs a test class.

use crate::destination::{Conventions, is_identifier, starts_container};
use crate::suite::Suite;
use crate::syntax::qualified;
use crate::traces::{Visibility, simple_name, visibility};
use throwline_core::index::{Index, MethodId};

const USUAL_NAMES: [&str; 6] = ["*Test", "*Tests", "Test*", "*TestCase", "*_Test", "*UnitTest"];

pub(crate) struct TestHome {
    pub package: String,
    /// In each, `*` stands for the name of the class under test.
    pub name_patterns: Vec<String>,
}

impl TestHome {
    /// For a test that calls `entry`: its own package and the usual names, unless the build runs no such class and would
    /// run another.
    pub fn of(index: &Index, entry: MethodId, suite: &Suite, conventions: &Conventions) -> Self {
        let owner = index.owner(entry);
        let class = simple_name(&owner.name);
        let in_package = |package: &str| {
            for name_patterns in [usual_names(), included_names(conventions.includes)] {
                let home = Self { package: package.to_owned(), name_patterns };
                if home.test_names(class).iter().any(|name| (conventions.runs_class)(&qualified(package, name))) {
                    return Some(home);
                }
            }
            None
        };
        if let Some(home) = in_package(&owner.package) {
            return home;
        }
        // No other package can import a class of the default package.
        if visibility(index, entry) == Some(Visibility::Public) && !owner.package.is_empty() {
            for package in other_packages(&owner.package, suite, conventions.includes) {
                if let Some(home) = in_package(&package) {
                    return home;
                }
            }
        }
        Self { package: owner.package.clone(), name_patterns: usual_names() }
    }

    /// Builds take a name with a `$` for that of a nested class, and do not run it.
    pub fn test_names(&self, class: &str) -> Vec<String> {
        let class = class.replace('$', "");
        self.name_patterns.iter().map(|pattern| pattern.replace('*', &class)).collect()
    }
}

/// `own` with the part that most of the module's plain test classes have more than the main package that they mirror.
pub(crate) fn parallel_package(own: &str, index: &Index, suite: &Suite) -> Option<String> {
    let is_main = |package: &str| index.types.iter().any(|class| class.package == package);
    let plain = suite.sources().filter(|source| !source.file.tests().is_empty() && !starts_container(source, suite));
    let packages: Vec<Vec<&str>> = plain.map(|source| source.file.package().split('.').collect()).collect();
    let extra_part = |parts: &[&str]| {
        let mirrors = |at: &usize| is_main(&[&parts[..*at], &parts[at + 1..]].concat().join("."));
        let at = (0..parts.len().saturating_sub(1)).find(mirrors).filter(|_| !is_main(&parts.join(".")))?;
        Some((parts[..at].join("."), parts[at].to_owned()))
    };
    let extras: Vec<(String, String)> = packages.iter().filter_map(|parts| extra_part(parts)).collect();
    let is_usual =
        |extra: &&(String, String)| 2 * extras.iter().filter(|other| other == extra).count() > packages.len();
    let (start, part) = extras.iter().find(is_usual)?;
    let rest = if start.is_empty() { own } else { own.strip_prefix(start)?.strip_prefix('.')? };
    Some(qualified(&qualified(start, part), rest))
}

fn usual_names() -> Vec<String> {
    USUAL_NAMES.map(str::to_owned).to_vec()
}

/// Each pattern as its folders and then its class: `**/unit/*Test.java` gives `**`, `unit` and `*Test`.
fn split_patterns(includes: &[String]) -> Vec<Vec<&str>> {
    let mut patterns = Vec::new();
    for pattern in includes.iter().flat_map(|list| list.split(',')).map(str::trim) {
        let stem = [".java", ".class", ".*"].iter().find_map(|extension| pattern.strip_suffix(extension));
        patterns.push(stem.unwrap_or(pattern).split(['/', '.']).collect());
    }
    patterns
}

/// The names that the patterns ask for, such as `*Spec`.
fn included_names(includes: &[String]) -> Vec<String> {
    let mut names = Vec::new();
    for name in split_patterns(includes).iter().filter_map(|parts| parts.last()) {
        if let Some((start, end)) = name.split_once('*')
            && is_identifier(&format!("{start}{}", end.replace('*', "")))
        {
            names.push(format!("{start}*{}", end.replace('*', "")));
        }
    }
    names
}

/// Best first: the packages of tests near the `own` one, then those that the patterns spell, then those of all other tests.
fn other_packages(own: &str, suite: &Suite, includes: &[String]) -> Vec<String> {
    let shared_parts = |package: &str| package.split('.').zip(own.split('.')).take_while(|(a, b)| a == b).count();
    let with_tests = suite.sources().filter(|source| !source.file.tests().is_empty());
    let mut existing: Vec<String> = with_tests.map(|source| source.file.package().to_owned()).collect();
    existing.sort_by_key(|package| (std::cmp::Reverse(shared_parts(package)), package.clone()));
    existing.dedup();
    // `com.acme.unit` is near `com.acme.shop`, and `com.acme.bank.unit` is not.
    let is_near = |package: &String| shared_parts(package) + 1 >= package.split('.').count();
    let (mut packages, far): (Vec<String>, Vec<String>) = existing.into_iter().partition(is_near);
    packages.extend(split_patterns(includes).iter().filter_map(|parts| spelt_package(parts, own)));
    packages.extend(far);
    packages
}

/// The package that a pattern's folders spell, with the `own` one in the place of the first `**`.
fn spelt_package(parts: &[&str], own: &str) -> Option<String> {
    let (_, folders) = parts.split_last()?;
    let first_wildcard = folders.iter().position(|folder| *folder == "**");
    let mut words = Vec::new();
    for (position, folder) in folders.iter().enumerate() {
        if Some(position) == first_wildcard {
            // The folders before it may be the start of the own package.
            let shared = own.split('.').zip(&words).take_while(|(a, b)| a == *b).count();
            words.extend(own.split('.').skip(shared));
        } else if is_identifier(folder) {
            words.push(*folder);
        } else if *folder != "**" {
            return None;
        }
    }
    if words.is_empty() { None } else { Some(words.join(".")) }
}
