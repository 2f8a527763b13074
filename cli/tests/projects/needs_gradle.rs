//! Gradle builds, with a real Gradle.

use super::*;

#[test]
fn a_parallel_cached_build_of_several_projects_is_understood_twice_alike() {
    let app = r#"plugins { java }
        repositories { mavenCentral() }
        dependencies {
            implementation(project(":core"))
            testImplementation(libs.jupiter)
            testRuntimeOnly("org.junit.platform:junit-platform-launcher")
        }
        val generate by tasks.registering {
            val folder = layout.buildDirectory.dir("made")
            outputs.dir(folder)
            doLast { folder.get().file("Made.java").asFile.writeText("class Made { static int one() { if (1 > 2) throw new Error(); return 1; } }") }
        }
        sourceSets { main { java.srcDir("code"); java.srcDir(generate) }; test { java.srcDir("checks") } }
        tasks.test {
            useJUnitPlatform { excludeTags("slow") }
            filter { includeTestsMatching("*Tests") }
            systemProperty("limit", "5")
            environment("MODE", "test")
            jvmArgs("--add-opens=java.base/java.lang=ALL-UNNAMED")
        }"#;
    let test = r#"/* The licence. */

import org.junit.jupiter.api.*;

class SetUpTests {
    @Test void hasTheBuildsSettings() throws Exception {
        Assertions.assertEquals("5 test data", System.getProperty("limit") + " " + System.getenv("MODE") + " "
            + java.nio.file.Files.readString(java.nio.file.Path.of("fixture.dat")));
        String.class.getDeclaredField("value").setAccessible(true);
        Assertions.assertThrows(AssertionError.class, () -> { assert false; });
    }
    @Test @Tag("slow") void excluded() { Assertions.fail(); }
}"#;
    let copy = TestProject::with(&[
        ("settings.gradle.kts", r#"include("app", "core", "core-api")"#),
        ("gradle.properties", "org.gradle.parallel=true\norg.gradle.configuration-cache=true\norg.gradle.caching=true"),
        ("gradle/libs.versions.toml", "[libraries]\njupiter = 'org.junit.jupiter:junit-jupiter:5.10.2'"),
        ("app/build.gradle.kts", app),
        (
            "app/code/App.java",
            "public class App { public static void run(int n) { new Guard().check(Made.one());
            if (n > Integer.getInteger(\"limit\")) throw new IllegalArgumentException(\"too many\"); } }",
        ),
        ("app/checks/SetUpTests.java", test),
        ("app/fixture.dat", "data"),
        (
            "core/build.gradle",
            "plugins { id 'java-library' }\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }",
        ),
        (&format!("core/{}", GUARD.0), GUARD.1),
        ("core-api/build.gradle", "plugins { id 'java-library' }"),
    ]);
    let mut from_below = copy.command(&["scan", "--format", "json", "--no-cache"]);
    let first = Ran::of(from_below.current_dir(copy.root.join("app/code"))).ended(0).json();
    assert_eq!((warnings(&first), statuses(&first)), (String::new(), vec!["uncovered"; 3]));
    assert_eq!(copy.report(&["scan", "--no-cache"]), first);

    assert_statuses(&copy.sweep(&["--write"]), &["generated"; 3]);

    assert!(copy.text("app/checks/AppTests.java").starts_with("/* The licence. */\n\nimport"));
    assert_eq!(copy.gradle_test(), 1 + 3);

    // `app` gets `core` as a jar, and has to see an edit that Gradle has not.
    assert_statuses(&copy.report(&["scan"]), &["covered"; 3]);
    copy.edit(&format!("core/{}", GUARD.0), "n == 7", "n == 1");
    let edited = copy.run(&["scan", "--format", "json"]).ended(0);
    assert!(!edited.stderr.contains("Compiling with Gradle"), "{}", edited.stderr);
    assert_statuses(&edited.json(), &["uncovered", "covered", "uncovered"]);
    assert!(warnings(&edited.json()).contains("AppTests.runReportsTooMany"), "{}", edited.stderr);
}

#[test]
fn the_java_beside_kotlin_is_analysed_and_kotlins_tests_count() {
    let copy = TestProject::with(&[
        ("settings.gradle", ""),
        ("build.gradle", &format!("plugins {{ id 'org.jetbrains.kotlin.jvm' version '2.2.20' }}\n{JUPITER}")),
        ("src/main/kotlin/Limits.kt", "object Limits { @JvmStatic fun most() = Guard.BASE.toInt() + 1 }"),
        (
            GUARD.0,
            &GUARD.1.replace("n < 0", "n > Limits.most()").replace("Guard {", "Guard { static String BASE = \"9\";"),
        ),
        (
            "src/test/kotlin/SevenTest.kt",
            "class SevenTest { @org.junit.jupiter.api.Test fun t() { runCatching { Guard().check(7) } } }",
        ),
    ]);
    assert_statuses(&copy.sweep(&[]), &["generated", "covered"]);
}

#[test]
fn a_missing_toolchain_and_a_compile_error_are_named() {
    let toolchain = "plugins { id 'java' }\njava.toolchain.languageVersion = JavaLanguageVersion.of(99)";
    let copy = TestProject::with(&[("settings.gradle", ""), ("build.gradle", toolchain), GUARD]);
    let stderr = copy.run(&["scan"]).ended(3).stderr;
    assert!(stderr.contains("languageVersion=99") && stderr.contains("The installed JDK is"), "{stderr}");

    copy.write("build.gradle", "plugins { id 'java' }");
    copy.edit(GUARD.0, "n < 0", "missing");
    assert!(copy.run(&["scan"]).ended(3).stderr.contains("Guard.java:3: error: cannot find symbol"));
}

#[test]
fn gradle_fetches_jars_for_a_project_without_maven() {
    let (copy, cache) = (TestProject::with(&[("settings.gradle", ""), GUARD]), tempfile::tempdir().unwrap());
    copy.write("build.gradle", format!("plugins {{ id 'java' }}\n{JUPITER}"));
    let mut doctor = copy.command(&["doctor"]);
    let z3 = throwline_analysis::guard::Z3::locate(&throwline_core::progress::Silent).unwrap();
    // No Maven can start with this.
    doctor
        .env("THROWLINE_CACHE", cache.path())
        .env("THROWLINE_Z3", z3.program())
        .env("MAVEN_OPTS", "-XX:+NoSuchOption");
    assert!(Ran::of(&mut doctor).ended(0).stdout.contains("JUnit Jupiter"));
}

#[test]
fn spotless_formats_the_new_tests() {
    let spotless = "plugins { id 'java'; id 'com.diffplug.spotless' version '8.0.0' }
        spotless { java { target 'src/test/**/*.java'; googleJavaFormat('1.28.0').aosp() } }";
    let copy =
        TestProject::with(&[("settings.gradle", ""), ("build.gradle", &format!("{spotless}\n{JUPITER}")), GUARD]);

    let report = copy.sweep(&["--write"]);

    assert_eq!((warnings(&report), statuses(&report)), (String::new(), vec!["generated"; 2]));
    Ran::of(Command::new("gradle").args(["--no-daemon", "spotlessCheck"]).current_dir(&copy.root)).ended(0);
}

#[test]
fn a_build_whose_reads_are_not_all_known_runs_each_time() {
    let copy = TestProject::with(&[("settings.gradle", ""), GUARD]);
    let script = format!("plugins {{ id 'java' }}\n{JUPITER}\n");
    let builds = || copy.run(&["scan", "--format", "json"]).ended(0).stderr.contains("Gradle");
    copy.write("build.gradle", &script);
    assert_eq!([builds(), builds()], [true, false]);

    copy.write("build.gradle", script + "'git --version'.execute().waitFor()\n");
    assert_eq!([builds(), builds()], [true, true]);

    // A sweep that was interrupted still goes on from its build.
    let sweep = || copy.command(&[&SWEEP[..], &["--format", "json"]].concat());
    let mut child = sweep().stderr(std::process::Stdio::piped()).stdout(std::process::Stdio::null()).spawn().unwrap();
    let mut lines = std::io::BufRead::lines(std::io::BufReader::new(child.stderr.take().unwrap()));
    assert!(lines.any(|line| line.unwrap().starts_with("Placing")));
    child.kill().unwrap();
    child.wait().unwrap();
    let progress = Ran::of(&mut sweep()).ended(0).stderr;
    assert!(progress.contains("Resuming"), "{progress}");
}
