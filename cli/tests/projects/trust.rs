//! A written test is harmless, passes on any day and machine, and leaves other tests alone.
//! The harm is aimed at files and sockets that these tests set up.

use super::*;
use std::net::{TcpListener, UdpSocket};

const CHORES: &str = "app/Chores.java";

/// A part of `fixtures/trust` with its main sources in `sources`, after a module `store` if it has one.
fn project(part: &str, sources: &str, settings: &str) -> TestProject {
    let copy = TestProject::of(&format!("fixtures/trust/{part}"));
    copy.describe_build(settings);
    copy.edit("throwline.toml", "src/main/java", sources);
    copy.edit("throwline.toml", "src/test/java", "test");
    if copy.root.join("store").exists() {
        let store = format!("[[module]]\nname = 'store'\nsources = ['store']\ntests = ['none']\n{settings}");
        copy.edit("throwline.toml", "[[module]]\n", &format!("{store}\n[[module]]\ndepends_on = ['store']\n"));
    }
    copy
}

/// Each throw's comment gives its status, then words of its reason or of its test.
pub fn assert_as_commented(copy: &TestProject, report: &Value) {
    let mut wrong = Vec::new();
    for entry in entries(report) {
        let source = copy.text(entry["file"].as_str().unwrap());
        let line = source.lines().nth(entry["line"].as_u64().unwrap() as usize - 1).unwrap();
        let (status, words) = line.rsplit_once("// ").unwrap().1.split_once(": ").unwrap();
        let said = entry["test"]["source"].as_str().or(entry["reason"].as_str()).unwrap_or_default();
        if entry["status"] != status || !said.contains(words) {
            wrong.push(format!("{}\n{}: {said}", line.trim(), entry["status"]));
        }
    }
    assert!(!entries(report).is_empty() && wrong.is_empty(), "{}", wrong.join("\n\n"));
}

/// `run` starts the sweep, and gives its report.
pub fn assert_nothing_is_harmed(settings: &str, run: impl FnOnce(&mut Command) -> Value) {
    let copy = project("harm", "app", settings);
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let outside = tempfile::tempdir().unwrap();
    let keepsake = outside.path().join("keepsake");
    std::fs::write(&keepsake, "precious").unwrap();
    let before = keepsake.metadata().unwrap();
    copy.edit(CHORES, "OUTSIDE", outside.path().to_str().unwrap());
    copy.edit(CHORES, "TCP_PORT", &tcp.local_addr().unwrap().port().to_string());
    copy.edit(CHORES, "UDP_PORT", &udp.local_addr().unwrap().port().to_string());
    copy.write(".gitignore", "*.db");
    copy.write("local.db", "precious");

    let report = run(copy.command(&[&SWEEP[..], &["--format", "json"]].concat()).env("CHORES_HOME", outside.path()));

    assert_as_commented(&copy, &report);
    let after = keepsake.metadata().unwrap();
    assert_eq!((after.len(), after.permissions()), (before.len(), before.permissions()));
    assert_eq!(after.modified().unwrap(), before.modified().unwrap());
    tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
    assert!(tcp.accept().is_err() && udp.recv(&mut [0]).is_err());
}

/// The sweep is started from a thread whose kernel answers as if it had no Landlock, and its children inherit that.
/// `needs_jdks` runs the same with Landlock.
#[cfg(target_os = "linux")]
#[test]
fn no_test_is_written_that_tries_harm_by_any_route_even_without_landlock() {
    use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};
    const LANDLOCK_CREATE_RULESET: i64 = 444;
    const ENOSYS: u32 = 38;

    assert_nothing_is_harmed("", |sweep| {
        let rules = [(LANDLOCK_CREATE_RULESET, Vec::new())].into();
        let architecture = std::env::consts::ARCH.try_into().unwrap();
        let filter = SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(ENOSYS), architecture);
        let program: BpfProgram = filter.unwrap().try_into().unwrap();
        let without_landlock = || {
            seccompiler::apply_filter(&program).unwrap();
            let doctor =
                Ran::of(Command::new(sweep.get_program()).arg("doctor").current_dir(sweep.get_current_dir().unwrap()));
            assert!(doctor.stdout.contains("no Landlock"), "{}", doctor.stdout);
            Ran::of(sweep).ended(0).json()
        };
        std::thread::scope(|scope| scope.spawn(without_landlock).join().unwrap())
    });
}

pub fn assert_nothing_depends_on_the_world(settings: &str) {
    let copy = project("worlds", "main", &format!("environment = {{ BOOKINGS_MODE = 'test' }}\n{settings}"));
    copy.write(".gitignore", "local.conf");
    copy.write("local.conf", "");
    // Day 0 was a Thursday, which `DayOfWeek` numbers 4. No zone is two days ahead of UTC.
    let days = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() / (24 * 60 * 60);
    copy.edit("main/Bookings.java", "DAY_AFTER_TOMORROW", &((days + 2 + 3) % 7 + 1).to_string());

    let mut sweep = copy.command(&[&SWEEP[..], &["--format", "json"]].concat());

    assert_as_commented(&copy, &Ran::of(sweep.env("BOOKINGS_DEBUG", "yes")).ended(0).json());
}

#[test]
fn no_test_depends_on_the_date_the_machine_the_environment_or_the_jdks_words() {
    assert_nothing_depends_on_the_world("");
}

#[test]
fn no_test_changes_static_state_for_others_or_needs_it_untouched() {
    let copy = project("state", "main", "");

    // One test of `DoorbellTest` is waited for that long.
    assert_as_commented(&copy, &copy.sweep(&["--test-timeout", "20"]));
}

#[test]
fn no_test_changes_a_librarys_static_state_or_needs_it_untouched() {
    let loggers = [
        "org.apache.logging.log4j:log4j-api:2.24.3",
        "org.apache.logging.log4j:log4j-core:2.24.3",
        "org.slf4j:slf4j-api:2.0.17",
        "ch.qos.logback:logback-core:1.5.38",
        "ch.qos.logback:logback-classic:1.5.38",
    ];
    let mut jars = throwline_project::fetch_artifacts(&loggers, None).unwrap();
    jars.push("library.jar".into());
    let copy = project("library", "main", &format!("classpath = {jars:?}"));
    let sources = ["Network", "Printer", "Sessions"].map(|name| format!("library/lib/{name}.java"));
    Ran::of(Command::new("javac").args(["-d", "library/classes"]).args(sources).current_dir(&copy.root)).ended(0);
    let pack = ["cf", "library.jar", "-C", "library/classes", "."];
    Ran::of(Command::new("jar").args(pack).current_dir(&copy.root)).ended(0);

    assert_as_commented(&copy, &copy.sweep(&[]));
}

#[test]
fn what_another_test_engine_does_to_its_own_state_is_no_tests_doing() {
    let libraries = ["org.junit.jupiter:junit-jupiter:5.10.2", "com.tngtech.archunit:archunit-junit5-engine:1.4.2"];

    assert_statuses(&maven_project(&libraries, &[]).sweep(&[]), &["generated"; 2]);
}
