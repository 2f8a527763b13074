//! All in a test but its one fault is what the real collaborators and the project's own validation would allow.

use super::*;

const SOURCES: [(&str, &str); 9] = [
    ("Pattern", "@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) public @interface Pattern { String regexp(); }"),
    ("Future", "@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) public @interface Future { }"),
    ("Card", r#"public class Card { @Pattern(regexp = "^7\\d{4}$") private String phone; }"#),
    (
        "Slot",
        "public class Slot {
  @Future private java.time.LocalDateTime start; private java.time.LocalDateTime end;
  public java.time.LocalDateTime getStart() { return start; }
  public void setStart(java.time.LocalDateTime start) { this.start = start; }
  public java.time.LocalDateTime getEnd() { return end; }
  public void setEnd(java.time.LocalDateTime end) { this.end = end; }
}",
    ),
    (
        "Coach",
        "public class Coach {
  private String name; private java.util.List<String> lessons = new java.util.ArrayList<>();
  public String getName() { return name; }
  public void setName(String name) { this.name = name; }
  public java.util.List<String> getLessons() { return lessons; }
  public void setLessons(java.util.List<String> lessons) { this.lessons = lessons; }
}",
    ),
    (
        "Coaches",
        "public interface Coaches {
  Coach getByPin(long pin); boolean isFull(); boolean existsByPhone(String phone); java.util.Optional<Coach> findById(long id);
}",
    ),
    (
        "Office",
        r#"public class Office {
  private final Coaches coaches;
  public Office(Coaches coaches) { this.coaches = coaches; }
  public Coach assign(long pin) {
    Coach coach = coaches.getByPin(pin);
    if (coaches.isFull()) throw new IllegalStateException("full");
    return coach;
  }
  public void change(String oldPhone, String newPhone) {
    if (coaches.existsByPhone(newPhone)) throw new IllegalStateException("taken");
  }
  public void book(Slot slot) {
    if (!slot.getEnd().isAfter(slot.getStart())) throw new IllegalArgumentException("backwards");
  }
  public void drop(Coach coach) {
    if (coach.getLessons().size() <= 1) throw new IllegalStateException("the last one stays with " + coach.getName());
  }
  public Coach show(long coachId) {
    try {
      return coaches.findById(coachId).orElseThrow(() -> new IllegalArgumentException("stranger"));
    } catch (RuntimeException e) {
      throw e;
    }
  }
}"#,
    ),
    (
        "Rota",
        r#"public class Rota {
  private final Coaches late;
  public Rota(Coaches early, Coaches late) { this.late = late; }
  public void plan() { if (late.isFull()) throw new IllegalStateException("no room"); }
}"#,
    ),
    (
        "Tokens",
        r#"public class Tokens {
  @org.springframework.beans.factory.annotation.Value("${secret}") private String secret;
  public int read(String token) {
    try { return secret.length() + Integer.parseInt(token); } catch (NumberFormatException e) { throw new IllegalArgumentException("cannot parse"); }
  }
}"#,
    ),
];

/// One object serves all its tests, and it has letters beyond ASCII.
const OFFICE_TEST: &str = "package gym;

import static org.mockito.Mockito.*;

import org.junit.jupiter.api.*;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OfficeTest {
  Coaches store;
  Office office;

  @BeforeAll
  void setUp() {
    store = mock(Coaches.class);
    office = new Office(store);
  }

  @AfterEach
  void forget() {
    reset(store);
  }

  @Test
  void drops() {
    Coach coach = new Coach();
    coach.setName(\"Zo\u{eb}\");
    coach.setLessons(java.util.Arrays.asList(\"yoga\", \"judo\"));
    office.drop(coach);
  }
}
";
/// It makes `@InjectMocks` the manner of new classes.
const CARD_TEST: &str = "package gym; class CardTest { @org.junit.jupiter.api.Test void t() { } /* @InjectMocks */ }";

#[test]
fn lookups_dates_texts_and_settings_are_as_they_would_be_in_use() {
    let tests = [("src/test/java/gym/OfficeTest.java", OFFICE_TEST), ("src/test/java/gym/CardTest.java", CARD_TEST)];
    let project = project_with(&SOURCES, &tests);

    let report = project.sweep(&[]);

    assert_tests(
        &report,
        &[
            &["when(store.getByPin(", "when(store.isFull()).thenReturn(true);", "office.assign("],
            &["office.change(\"71111\", \"72222\")"],
            &["slot.setStart(LocalDateTime.parse(\"2999-01-01T12:00\"));"],
            &["\"Zo\u{eb}\"", "singletonList(\"lesson\")"],
            &["when(store.findById(99L)).thenReturn(Optional.empty());"],
            &["thenThrow(new RuntimeException(\"simulated failure\"));"],
            &["when(late.isFull()).thenReturn(true);"],
            &["\"secret\"", "tokens.read(\"invalid-token\")"],
        ],
    );
    // `@InjectMocks` would give either mock to either parameter.
    let fields = entries(&report)[6]["test"]["field"].as_str().unwrap();
    assert!(fields.contains("new Rota(early, late)"), "{fields}");
}
