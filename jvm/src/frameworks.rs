//! Which frameworks a module's tests run on, and the jars that the build would add to run them.

use std::path::{Path, PathBuf};
use throwline_core::{Error, Result};
use throwline_project::{Engine, Module, fetch_artifacts};

const PLATFORM: &str = "org.junit.platform";
const JUPITER: &str = "org.junit.jupiter";
const VINTAGE: &str = "org.junit.vintage";

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Frameworks {
    /// Whether the build runs Jupiter tests.
    pub jupiter: bool,
    /// Jupiter has `assertInstanceOf` from 5.8.
    pub jupiter_has_assert_instance_of: bool,
    /// Whether the build runs JUnit 4 tests.
    pub junit4: bool,
    /// JUnit 4 has `assertThrows` from 4.13.
    pub junit4_has_assert_throws: bool,
    pub testng: bool,
    /// TestNG has `expectThrows` from 6.9.5.
    pub testng_has_expect_throws: bool,
    pub(crate) platform: bool,
    pub(crate) added_jars: Vec<PathBuf>,
}

impl Frameworks {
    /// `None` if the module has neither TestNG nor JUnit 4 or later.
    pub fn of(module: &Module, project_root: &Path) -> Result<Option<Self>> {
        let Some((mut junit, missing)) = plan(module)? else { return Ok(None) };
        if !missing.is_empty() {
            let coordinates: Vec<&str> = missing.iter().map(String::as_str).collect();
            junit.added_jars = fetch_artifacts(&coordinates, Some(project_root)).map_err(|error| {
                Error::Environment(format!(
                    "the tests of {} need {}, to match their own JUnit: {error}",
                    module.name,
                    missing.join(" and ")
                ))
            })?;
        }
        Ok(Some(junit))
    }
}

/// Also gives the coordinates of the jars that the class path lacks.
fn plan(module: &Module) -> Result<Option<(Frameworks, Vec<String>)>> {
    let version = |group: &str, name: &str| module.test_artifact(group, name).map(|artifact| artifact.version.as_str());
    let numbers = |version: &str| Vec::from_iter(version.split(['.', '-']).map_while(|part| part.parse::<u32>().ok()));
    let junit4_minor =
        version("junit", "junit").and_then(|version| numbers(version).strip_prefix(&[4])?.first().copied());
    let jupiter = version("org.junit.jupiter", "junit-jupiter-api").map(numbers);
    let mut junit = Frameworks {
        junit4_has_assert_throws: junit4_minor >= Some(13),
        jupiter_has_assert_instance_of: jupiter >= Some(vec![5, 8]),
        ..Frameworks::default()
    };
    let engine = module.tests.engine;
    let platform = if engine.is_none_or(|own| own == Engine::Platform) {
        version(PLATFORM, "junit-platform-commons")
    } else {
        None
    };
    if let Some(testng) = version("org.testng", "testng")
        && engine.map_or(platform.is_none(), |own| own == Engine::Testng)
    {
        let numbers: Vec<u32> = testng.split('.').map_while(|number| number.parse().ok()).collect();
        let frameworks = Frameworks { testng: true, testng_has_expect_throws: numbers >= vec![6, 9, 5], ..junit };
        return Ok(Some((frameworks, Vec::new())));
    }
    let Some(platform) = platform else {
        junit.junit4 = true;
        return Ok(junit4_minor.map(|_| (junit, Vec::new())));
    };

    let mut missing = Vec::new();
    for name in ["junit-platform-engine", "junit-platform-launcher"] {
        match version(PLATFORM, name) {
            None => missing.push(format!("{PLATFORM}:{name}:{platform}")),
            Some(other) if !other.split('.').take(2).eq(platform.split('.').take(2)) => {
                return Err(Error::Environment(format!(
                    "the JUnit jars of {} disagree: junit-platform-commons is {platform} and {name} is {other}; \
                     import org.junit:junit-bom to align them",
                    module.name
                )));
            }
            Some(_) => {}
        }
    }
    junit.platform = true;
    junit.junit4 = version(VINTAGE, "junit-vintage-engine").is_some();
    if let Some(api) = version(JUPITER, "junit-jupiter-api") {
        junit.jupiter = true;
        // Surefire supplies engines only to a project that has chosen none for Jupiter.
        if engine.is_none() && version(JUPITER, "junit-jupiter-engine").is_none() {
            missing.push(format!("{JUPITER}:junit-jupiter-engine:{api}"));
            if junit4_minor.is_some() && !junit.junit4 {
                missing.push(format!("{VINTAGE}:junit-vintage-engine:{api}"));
                junit.junit4 = true;
            }
        }
    }
    Ok(if junit.jupiter || junit.junit4 { Some((junit, missing)) } else { None })
}

#[cfg(test)]
mod tests {
    use super::*;
    use throwline_project::Artifact;

    fn plan_for(coordinates: &[&str]) -> Result<Option<(Frameworks, Vec<String>)>> {
        let artifact = |text: &&str| {
            let parts: Vec<&str> = text.split(':').collect();
            Artifact { group: parts[0].into(), name: parts[1].into(), version: parts[2].into(), file: PathBuf::new() }
        };
        plan(&Module { test_artifacts: coordinates.iter().map(artifact).collect(), ..Module::default() })
    }

    const API: &str = "org.junit.jupiter:junit-jupiter-api:5.8.2";
    const COMMONS: &str = "org.junit.platform:junit-platform-commons:1.8.2";

    #[test]
    fn assert_throws_arrives_with_junit_4_13() {
        for (version, has) in [("4.9", false), ("4.12", false), ("4.13-rc-2", true), ("4.13.2", true)] {
            let (junit, missing) = plan_for(&[&format!("junit:junit:{version}")]).unwrap().unwrap();
            assert_eq!((junit.junit4, junit.junit4_has_assert_throws, missing.len()), (true, has, 0), "{version}");
        }
        assert_eq!(plan_for(&["junit:junit:3.8.2"]).unwrap(), None);
    }

    #[test]
    fn the_launcher_has_the_projects_own_version_and_junit4_needs_the_vintage_engine() {
        let engines =
            ["org.junit.jupiter:junit-jupiter-engine:5.8.2", "org.junit.platform:junit-platform-engine:1.8.2"];
        let (junit, missing) = plan_for(&[API, COMMONS, engines[0], engines[1], "junit:junit:4.12"]).unwrap().unwrap();
        assert_eq!(missing, ["org.junit.platform:junit-platform-launcher:1.8.2"]);
        assert!(junit.jupiter && !junit.junit4);
    }

    #[test]
    fn a_project_with_only_the_apis_gets_both_engines() {
        let (junit, missing) = plan_for(&[API, COMMONS, "junit:junit:4.12"]).unwrap().unwrap();
        assert!(junit.jupiter && junit.junit4);
        assert!(missing.contains(&"org.junit.vintage:junit-vintage-engine:5.8.2".to_owned()), "{missing:?}");
    }

    #[test]
    fn jars_that_disagree_are_named() {
        let error = plan_for(&[API, COMMONS, "org.junit.platform:junit-platform-launcher:1.12.0"]).unwrap_err();
        assert!(error.to_string().contains("1.8.2") && error.to_string().contains("1.12.0"), "{error}");
    }
}
