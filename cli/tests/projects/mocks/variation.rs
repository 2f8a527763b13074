//! A new test is an existing one with one thing changed, and uses what its class has.

use super::*;

const SOURCES: [(&str, &str); 5] = [
    (
        "Locker",
        "public class Locker {
  private String code; private int load; private java.time.LocalDate since;
  public String getCode() { return code; }
  public void setCode(String code) { this.code = code; }
  public int getLoad() { return load; }
  public void setLoad(int load) { this.load = load; }
  public void setSince(java.time.LocalDate since) { this.since = since; }
}",
    ),
    (
        "Move",
        "public class Move {
  private String from; private String to; private String note;
  public String getFrom() { return from; }
  public void setFrom(String from) { this.from = from; }
  public String getTo() { return to; }
  public void setTo(String to) { this.to = to; }
  public void setNote(String note) { this.note = note; }
}",
    ),
    ("Wing", "public enum Wing { EAST, WEST }"),
    (
        "Lockers",
        "public interface Lockers { java.util.Optional<Locker> findByCode(String code); boolean isSealedByCodeAndWing(String code, Wing wing); }",
    ),
    (
        "Porter",
        r#"public class Porter {
  private final Lockers lockers;
  public Porter(Lockers lockers) { this.lockers = lockers; }
  public void move(Move move) {
    Locker from = lockers.findByCode(move.getFrom()).get();
    Locker to = lockers.findByCode(move.getTo()).get();
    if (from.getLoad() <= 0) throw new IllegalStateException("nothing to move");
    to.setLoad(from.getLoad());
  }
  public void open(Locker locker) {
    if (lockers.isSealedByCodeAndWing(locker.getCode(), Wing.WEST)) throw new IllegalStateException("sealed");
  }
  public void await(java.util.concurrent.Future<String> reply) throws InterruptedException {
    try { reply.get(); } catch (java.util.concurrent.ExecutionException e) {
      if (e.getCause() instanceof java.io.IOException) throw new IllegalStateException("line is down");
    }
  }
  public void stack(java.util.List<String> labels) {
    if (labels.size() > 50) throw new IllegalArgumentException("too many labels");
  }
}"#,
    ),
];

/// Its set-up reads the clock and needs a folder.
const PORTER_TEST: &str = r#"package gym;

import static org.mockito.Mockito.*;

import java.util.Optional;
import org.junit.jupiter.api.*;
import org.mockito.*;

@org.junit.jupiter.api.extension.ExtendWith(org.mockito.junit.jupiter.MockitoExtension.class)
class PorterTest {
  private static final String REASON = "spring cleaning";
  @Mock Lockers lockers;
  @org.junit.jupiter.api.io.TempDir java.nio.file.Path folder;
  Porter porter;
  Locker full;

  @BeforeEach
  void setUp() throws Exception {
    java.nio.file.Files.createFile(folder.resolve("keys"));
    porter = new Porter(lockers);
    full = new Locker();
    full.setSince(java.time.LocalDate.now());
    full.setCode("A-17");
    full.setLoad(3);
  }

  @Test
  void moves() {
    Move move = new Move();
    move.setFrom("A-17");
    move.setTo("B-20");
    move.setNote(REASON);
    when(lockers.findByCode("A-17")).thenReturn(Optional.of(full));
    when(lockers.findByCode("B-20")).thenReturn(Optional.of(locker("B-20")));
    porter.move(move);
    Assertions.assertEquals(3, full.getLoad());
  }

  private static Locker locker(String code) {
    Locker locker = new Locker();
    locker.setCode(code);
    return locker;
  }
}
"#;

#[test]
fn a_test_keeps_the_values_fields_and_helpers_of_the_one_that_passes() {
    let project = project_with(&SOURCES, &[("src/test/java/gym/PorterTest.java", PORTER_TEST)]);

    let report = project.sweep(&[]);

    assert_tests(
        &report,
        &[
            &[
                "move.setNote(REASON);",
                "full.setLoad(0);",
                "when(lockers.findByCode(\"A-17\")).thenReturn(Optional.of(full));",
                "locker(\"B-20\")",
                "porter.move(move)",
            ],
            &["when(lockers.isSealedByCodeAndWing(full.getCode(), Wing.WEST)).thenReturn(true);", "porter.open(full)"],
            &["completeExceptionally(new IOException(\"simulated failure\"));", "FutureFailsWithIOException"],
            &["Collections.nCopies(51, "],
        ],
    );
}
