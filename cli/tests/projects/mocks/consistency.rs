//! The values of a test agree with each other, and with what its stubs say of them.

use super::*;

const SOURCES: [(&str, &str); 8] = [
    (
        "User",
        "public class User { private String username; private String password;
      public String getUsername() { return username; } public void setUsername(String username) { this.username = username; }
      public String getPassword() { return password; } public void setPassword(String password) { this.password = password; } }",
    ),
    (
        "Coach",
        "public class Coach { private User user; private int stock; private String title; private boolean retired;
      public User getUser() { return user; } public void setUser(User user) { this.user = user; }
      public int getStock() { return stock; } public void setStock(int stock) { this.stock = stock; }
      public String getTitle() { return title; } public void setTitle(String title) { this.title = title; }
      public boolean isRetired() { return retired; } public void setRetired(boolean retired) { this.retired = retired; } }",
    ),
    (
        "CoachDto",
        "public class CoachDto { private Long id; public Long getId() { return id; } public void setId(Long id) { this.id = id; } }",
    ),
    (
        "Coaches",
        "public interface Coaches { java.util.Optional<Coach> findById(Long id); java.util.Optional<Coach> findByUsername(String username); }",
    ),
    ("PasswordEncoder", "public interface PasswordEncoder { boolean matches(CharSequence raw, String encoded); }"),
    ("Audit", "public interface Audit { void failed(String what); String getFolder(); }"),
    ("Tokens", "public interface Tokens { boolean accepts(String token); }"),
    (
        "CoachService",
        r#"public class CoachService {
  private final Coaches coaches; private final PasswordEncoder encoder; private final Audit audit; private final Tokens tokens;
  public CoachService(Coaches coaches, PasswordEncoder encoder, Audit audit, Tokens tokens) {
    this.coaches = coaches; this.encoder = encoder; this.audit = audit; this.tokens = tokens;
  }
  public void update(Long id, CoachDto request) {
    if (coaches.findById(id).isEmpty()) throw new IllegalArgumentException("no such coach");
  }
  public void signIn(String username, String password) {
    Coach coach = coaches.findByUsername(username).get();
    if (!encoder.matches(password, coach.getUser().getPassword())) {
      audit.failed(username);
      throw new IllegalArgumentException("bad credentials");
    }
    if (coach.isRetired()) throw new IllegalStateException(coach.getTitle() + " has retired");
  }
  public void refresh(String token) {
    if (!tokens.accepts(token)) throw new IllegalArgumentException("refused");
  }
  public void lend(Coach coach, int change) {
    if (coach.getStock() + change < 0) throw new IllegalStateException("too few balls");
  }
  public void rate(Integer stars) {
    if (stars == null || stars < 1) throw new IllegalArgumentException("no rating");
  }
  public void load(String path) {
    try { new java.io.FileReader(path).close(); } catch (java.io.IOException e) { throw new IllegalStateException("cannot load", e); }
  }
  public void hire(String title, int salary, java.text.DateFormat format) {
    if (title.isEmpty()) throw new IllegalArgumentException("no title");
    tokens.accepts(format.format(new java.util.Date(salary)));
  }
  public void check() {
    if (!audit.getFolder().isEmpty()) throw new IllegalStateException("audit is on");
  }
  public void promote(int level) {
    try {
      if (level > 3) throw new IllegalArgumentException("level is too high");
    } catch (IllegalArgumentException e) {
      throw new IllegalStateException("Cannot promote the coach: " + e.getMessage(), e);
    }
  }
  private String club;
  public void setClub(String club) { this.club = club; }
  public void close(boolean isBusy) {
    if (isBusy) throw new IllegalStateException("Cannot close " + club + " now");
  }
  public void enter() {
    try {
      org.springframework.beans.BeanUtils.instantiateClass(Runnable.class);
    } catch (org.springframework.beans.BeansException e) {
      throw new IllegalStateException(e);
    }
  }
}"#,
    ),
];

const TEST: &str = r#"package gym;

import static org.mockito.Mockito.*;

import org.junit.jupiter.api.*;
import org.mockito.*;

@org.junit.jupiter.api.extension.ExtendWith(org.mockito.junit.jupiter.MockitoExtension.class)
class CoachServiceTest {
  @Mock Coaches coaches;
  @Mock PasswordEncoder encoder;
  @Mock Audit audit;
  @Mock Tokens tokens;
  @InjectMocks CoachService service;

  @BeforeEach
  void setUp() {
    lenient().when(audit.getFolder()).thenReturn("logs");
  }

  @Test
  void signsIn() {
    User user = new User();
    user.setUsername("ann");
    user.setPassword("secret");
    Coach coach = new Coach();
    coach.setUser(user);
    when(coaches.findByUsername("bob")).thenReturn(java.util.Optional.of(coach));
    when(encoder.matches("secret", "secret")).thenReturn(true);
    service.signIn("bob", "secret");
  }

  @Test
  void refreshes() {
    when(tokens.accepts("valid-token")).thenReturn(true);
    service.refresh("valid-token");
  }
}
"#;

#[test]
fn no_value_contradicts_another_or_is_a_second_fault() {
    let project = project_with(&SOURCES, &[("src/test/java/gym/CoachServiceTest.java", TEST)]);

    let report = project.sweep(&[]);

    assert_tests(
        &report,
        &[
            &["setId(99L)", "update(99L, "],
            &["matches(\"wrong-password\", "],
            &["\"encoded-password\")).thenReturn(true)", "setTitle("],
            &["refresh(\"invalid-token\")"],
            &["lend(coach, -"],
            &["rate(0)"],
            &["load(\"unknown-path\")"],
            &["hire(\"\", 1, format)", "new SimpleDateFormat(\"yyyy-MM-dd\")"],
            &["service.check()"],
            &["promote(4)"],
            &["\"Cannot promote the coach: level is too high\""],
            &["\"Cannot close club now\""],
            &["assertInstanceOf(BeansException.class, e.getCause())"],
        ],
    );
    for entry in entries(&report) {
        let test = entry["test"]["source"].as_str().unwrap();
        assert!(!(test.contains("setUsername(\"ann\")") && test.contains("\"bob\"")), "{test}");
        assert!(!test.contains("getFolder"), "the set-up has stubbed it: {test}");
    }
}
