//! Services whose throws depend on what their collaborators answer.

use super::*;

const SOURCES: [(&str, &str); 7] = [
    ("Store", "public interface Store<T, I> { java.util.Optional<T> find(I id); boolean has(I id); }"),
    ("Members", "public interface Members extends Store<Member, Long> { int count(Member like); }"),
    ("Member", "public record Member(String nick, boolean barred) { }"),
    ("Pager", "public class Pager { public void page(String text) throws java.io.IOException { } }"),
    (
        "Desk",
        r#"public class Desk {
  private final Members members;
  public Desk(Members members) { this.members = members; }
  public void join(Long id) {
    if (members.has(id)) throw new IllegalStateException("taken");
  }
  public void enter(Long id, int weeks) {
    Member member = members.find(id).orElseThrow(() -> new IllegalArgumentException("stranger"));
    if (member.barred()) throw new IllegalStateException("barred");
    if (members.count(member) > 40) throw new IllegalStateException("crowded");
    if (weeks < 18) throw new IllegalArgumentException("too short");
  }
}"#,
    ),
    (
        "Reminder",
        r#"public class Reminder {
  private final Pager pager;
  public Reminder(Pager pager) { this.pager = pager; }
  public void remind(String text) {
    try { pager.page(text); } catch (java.io.IOException e) { throw new java.io.UncheckedIOException(e); }
  }
}"#,
    ),
    (
        "Gate",
        r#"public class Gate {
  @org.springframework.beans.factory.annotation.Autowired private Members members;
  public void open(Long id) {
    if (members.has(id)) throw new IllegalStateException("inside");
  }
}"#,
    ),
];

/// Its extension makes a needless stub fail.
const DESK_TEST: &str = "package gym;

import org.junit.jupiter.api.Test;
import org.mockito.*;

@org.junit.jupiter.api.extension.ExtendWith(org.mockito.junit.jupiter.MockitoExtension.class)
class DeskTest {
  @Mock Members members;
  @InjectMocks Desk desk;

  @Test
  void joins() {
    desk.join(1L);
  }
}
";

#[test]
fn mocks_answer_and_fail_as_each_throw_needs_on_the_test_classs_own_fields() {
    let libraries = [
        "org.junit.jupiter:junit-jupiter:5.10.2",
        "org.mockito:mockito-junit-jupiter:5.11.0",
        "org.springframework:spring-test:6.1.18",
        "org.springframework:spring-beans:6.1.18",
    ];
    let project = maven_project(&libraries, &[("src/test/java/gym/DeskTest.java", DESK_TEST)]);
    project.edit(
        "pom.xml",
        "spring-beans</artifactId><version>6.1.18</version><scope>test</scope>",
        "spring-beans</artifactId><version>6.1.18</version>",
    );
    std::fs::remove_file(project.root.join(GUARD.0)).unwrap();
    for (class, text) in SOURCES {
        project.write(format!("src/main/java/gym/{class}.java"), format!("package gym;\n{text}\n"));
    }

    let report = project.sweep(&["--write"]);

    assert_statuses(&report, &["generated"; 7]);
    let tests: Vec<&str> = entries(&report).iter().map(|entry| entry["test"]["source"].as_str().unwrap()).collect();
    let expected: [&[&str]; 7] = [
        &["when(members.has(0L)).thenReturn(true);", "desk.join(0L)"],
        &["desk.enter("],
        &["when(members.find(0L)).thenReturn(Optional.of(new Member(\"nick\", true)));"],
        &["when(members.count(any())).thenReturn(41);"],
        &["desk.enter(0L, 17)"],
        &["ReflectionTestUtils.setField(gate, \"members\", members);"],
        &["Pager pager = mock(Pager.class);", "doThrow(IOException.class).when(pager).page(\"text\");"],
    ];
    for (test, parts) in tests.iter().zip(expected) {
        assert!(parts.iter().all(|part| test.contains(part)), "{parts:?} in\n{test}");
    }
    assert!(!tests[1].contains("when("), "{}", tests[1]);
    assert!(tests[..5].iter().all(|test| !test.contains("new Desk")), "{tests:#?}");
}
