//! Fetching jars with a real Maven.

use throwline_project::fetch_artifacts;

#[test]
fn jars_come_in_the_order_asked_for_and_then_need_no_maven() {
    let wanted = ["org.hamcrest:hamcrest-core:1.3", "junit:junit:4.12", "junit:junit:4.13.2"];
    let jars = fetch_artifacts(&wanted, None).unwrap();
    let names: Vec<_> = jars.iter().map(|jar| jar.file_name().unwrap()).collect();
    assert_eq!(names, ["hamcrest-core-1.3.jar", "junit-4.12.jar", "junit-4.13.2.jar"]);
    assert!(jars.iter().all(|jar| std::fs::read(jar).unwrap().starts_with(b"PK")));

    let no_maven_starts_here = tempfile::tempdir().unwrap().path().join("gone");
    assert_eq!(fetch_artifacts(&wanted, Some(&no_maven_starts_here)).unwrap(), jars);
}
