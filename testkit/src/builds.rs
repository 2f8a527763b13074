//! Parts of Maven and Gradle builds, and the JDKs that they may name.

use crate::command::Ran;
use crate::project::TestProject;
use std::path::PathBuf;
use std::process::Command;
use throwline_project::Jdk;

/// A source file with two throws.
pub const GUARD: (&str, &str) = (
    "src/main/java/Guard.java",
    "public class Guard {\n  public void check(int n) {\n    if (n < 0) throw new IllegalArgumentException(\"n is negative\");\n    \
     if (n == 7) throw new IllegalStateException(\"n is seven\");\n  }\n}\n",
);

/// The JUnit 5 fixture's pom with other test libraries, given as coordinates.
pub fn maven_project(libraries: &[&str], files: &[(&str, &str)]) -> TestProject {
    let dependency = |coordinates: &&str| {
        let [group, name, version] = coordinates.split(':').collect::<Vec<_>>()[..] else { panic!("{coordinates}") };
        format!(
            "<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version><scope>test</scope></dependency>"
        )
    };
    let pom = TestProject::of("fixtures/junit5").text("pom.xml").replace("<excludedGroups>slow</excludedGroups>", "");
    let (start, end) = (pom.split_once("<dependency>").unwrap().0, pom.split_once("</dependency>").unwrap().1);
    let pom = format!("{start}{}{end}", libraries.iter().map(dependency).collect::<String>());
    TestProject::with(&[&[("pom.xml", pom.as_str()), GUARD], files].concat())
}

/// What a Gradle script needs to run JUnit 5.
pub const JUPITER: &str = "repositories { mavenCentral() }
    dependencies {
        testImplementation 'org.junit.jupiter:junit-jupiter:5.10.2'
        testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.10.2'
    }
    test { useJUnitPlatform() }\n";

impl TestProject {
    /// Runs `gradle test`, which must pass, and returns how many tests ran.
    pub fn gradle_test(&self) -> usize {
        Ran::of(Command::new("gradle").args(["--no-daemon", "test"]).current_dir(&self.root)).ended(0);
        let files = throwline_host::content::files_under([&self.root]);
        let results = files.iter().filter(|file| file.file_name().unwrap().to_string_lossy().starts_with("TEST-"));
        results.map(|file| self.text(file.to_str().unwrap()).matches("<testcase ").count()).sum()
    }
}

pub fn jdk_home(major: u32) -> PathBuf {
    Jdk::others().into_iter().find(|jdk| jdk.major == major).unwrap_or_else(|| panic!("set JAVA_HOME_{major}")).home
}
