//! Code that a framework sets up or calls, in a project without Spring.

use super::*;

const SOURCES: [(&str, &str); 5] = [
    (
        "org/apache/maven/plugins/annotations/Parameter",
        "package org.apache.maven.plugins.annotations; public @interface Parameter { }",
    ),
    (
        "gym/DeployMojo",
        r#"package gym;
import org.apache.maven.plugins.annotations.Parameter;
public class DeployMojo {
  @Parameter private boolean offline;
  private boolean isBroken;
  public void execute() {
    if (offline) throw new IllegalStateException("cannot deploy offline");
    if (isBroken) throw new IllegalStateException("broken");
  }
}"#,
    ),
    (
        "gym/Team",
        "package gym; public class Team { private final long id; public Team(long id) { this.id = id; } public long getId() { return id; } }",
    ),
    (
        "gym/Player",
        "package gym; public class Player { private final Team team; public Player(Team team) { this.team = team; } public Team getTeam() { return team; } }",
    ),
    (
        "gym/Transfers",
        r#"package gym;
public class Transfers {
  public void release(Player player, long teamId) {
    if (player.getTeam().getId() != teamId) throw new IllegalArgumentException("refused");
  }
}"#,
    ),
];

#[test]
fn a_test_sets_the_private_fields_that_maven_would_and_no_others() {
    let project = maven_project(&["org.junit.jupiter:junit-jupiter:5.10.2", "org.mockito:mockito-core:5.11.0"], &[]);
    std::fs::remove_file(project.root.join(GUARD.0)).unwrap();
    for (class, text) in SOURCES {
        project.write(format!("src/main/java/{class}.java"), text);
    }

    let report = project.sweep(&[]);

    assert_statuses(&report, &["generated", "missed", "generated"]);
    let (offline, transfer) = (&entries(&report)[0]["test"], &entries(&report)[2]["test"]);
    assert!(
        offline["source"].as_str().unwrap().contains("setPrivateField(deployMojo, \"offline\", true);"),
        "{offline}"
    );
    assert!(offline["field"].as_str().unwrap().contains("private static void setPrivateField("), "{offline}");
    assert_eq!(transfer["name"], "releaseThrowsWhenPlayerBelongsToAnotherTeam");
}
