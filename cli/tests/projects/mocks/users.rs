//! Tests of a service that has to do with two users.

use super::*;

const SOURCES: [(&str, &str); 4] = [
    (
        "User",
        "public class User { private Long id; private String username;
      public Long getId() { return id; } public void setId(Long id) { this.id = id; }
      public String getUsername() { return username; } public void setUsername(String username) { this.username = username; } }",
    ),
    (
        "Users",
        "public interface Users { java.util.Optional<User> findById(Long id); java.util.Optional<User> findByUsername(String username);
      boolean existsByEmail(String email); }",
    ),
    ("Session", "public interface Session { String getToken(); }"),
    (
        "Accounts",
        r#"public class Accounts {
  private final Users users;
  public Accounts(Users users) { this.users = users; }
  public void rename(Long id, String username) {
    User user = users.findById(id).orElseThrow(() -> new IllegalArgumentException("stranger"));
    if (!user.getUsername().equals(username) && users.findByUsername(username).isPresent()) throw new IllegalStateException("taken");
    user.setUsername(username);
  }
  public void register(String email, String password, String repeatPassword, int age) {
    if (users.existsByEmail(email)) throw new IllegalStateException("known");
    if (age < 18) throw new IllegalArgumentException("young");
  }
  public void leave(Session session) {
    if (session.getToken() == null) throw new IllegalStateException("not signed in");
  }
}"#,
    ),
];

const TEST: &str = r#"package gym;

import static org.mockito.Mockito.*;

import org.junit.jupiter.api.*;
import org.mockito.*;

@org.junit.jupiter.api.extension.ExtendWith(org.mockito.junit.jupiter.MockitoExtension.class)
class AccountsTest {
  @Mock Users users;
  @Mock Session session;
  @InjectMocks Accounts accounts;
  User user = new User();

  @BeforeEach
  void setUp() {
    user.setId(1L);
    user.setUsername("ann");
  }

  @Test
  @DisplayName("Should change the name")
  void renames() {
    when(users.findById(1L)).thenReturn(java.util.Optional.of(user));
    accounts.rename(1L, "bob");
  }
}
"#;

#[test]
fn two_users_differ_and_a_test_states_only_what_decides() {
    let project = project_with(&SOURCES, &[("src/test/java/gym/AccountsTest.java", TEST)]);

    let report = project.sweep(&[]);

    assert_tests(
        &report,
        &[
            &["@DisplayName(\"Should throw when user is not found in rename\")"],
            &["Optional.of(user)", "new User()"],
            &["\"password\", \"password\""],
            &["17)"],
            &["when(session.getToken()).thenReturn(null);"],
        ],
    );
    let source = |at: usize| entries(&report)[at]["test"]["source"].as_str().unwrap().to_owned();
    assert!(!source(1).contains("setId(1L)"), "{}", source(1));
    assert!(!source(3).contains("existsByEmail"), "{}", source(3));
}
