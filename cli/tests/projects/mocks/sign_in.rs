//! Code that asks Spring Security about its user.

use super::{assert_tests, project_with};

const PASS: &str = "public class Pass extends org.springframework.security.authentication.AbstractAuthenticationToken {
      private final int visits;
      public Pass(int visits) { super(java.util.List.of()); this.visits = visits; }
      public int visits() { return visits; }
      public Object getCredentials() { return null; }
      public Object getPrincipal() { return null; } }";

#[test]
fn a_user_signs_in_with_the_projects_own_token_and_a_refused_password_shows_in_any_language() {
    let sauna = r#"import org.springframework.security.core.context.SecurityContextHolder;
    public class Sauna {
      private final org.springframework.security.crypto.password.PasswordEncoder encoder;
      public Sauna(org.springframework.security.crypto.password.PasswordEncoder encoder) { this.encoder = encoder; }
      public void enter() {
        Pass pass = (Pass) SecurityContextHolder.getContext().getAuthentication();
        if (pass.visits() > 12) throw new IllegalStateException("used up");
      }
      public void unlock(String password, String hash) {
        if (!encoder.matches(password, hash))
          throw new IllegalArgumentException("Falsches Kennwort");
      } }"#;
    let project = project_with(&[("Pass", PASS), ("Sauna", sauna)], &[]);

    let report = project.sweep(&[]);

    assert_tests(
        &report,
        &[&["new Pass(13)", "SecurityContextHolder.clearContext();"], &["matches(\"wrong-password\", "]],
    );
}

#[test]
fn a_user_who_is_signed_in_as_by_an_existing_test_is_signed_out_again() {
    let pool = r#"import org.springframework.security.core.context.SecurityContextHolder;
    public class Pool {
      public void swim(int lanes) {
        Pass pass = (Pass) SecurityContextHolder.getContext().getAuthentication();
        if (lanes > pass.visits()) throw new IllegalStateException("too many lanes");
      }
      public void dive(int metres) {
        if (SecurityContextHolder.getContext().getAuthentication().getDetails().equals(metres)) throw new IllegalStateException("closed");
      } }"#;
    let test = "package gym;

import static org.mockito.Mockito.*;
import org.springframework.security.core.context.*;

class PoolTest {
  @org.junit.jupiter.api.AfterEach void signOut() { SecurityContextHolder.clearContext(); }

  @org.junit.jupiter.api.Test
  void swims() {
    SecurityContextHolder.getContext().setAuthentication(new Pass(3));
    new Pool().swim(3);
  }

  @org.junit.jupiter.api.Test
  void dives() {
    Pass pass = new Pass(3);
    pass.setDetails(10);
    SecurityContextHolder.setContext(new SecurityContextImpl(pass));
    new Pool().dive(5);
  }
}
";
    let project = project_with(&[("Pass", PASS), ("Pool", pool)], &[("src/test/java/gym/PoolTest.java", test)]);

    let report = project.sweep(&[]);

    let signs_out = ["SecurityContextHolder.setContext(", "} finally {\n    SecurityContextHolder.clearContext();"];
    assert_tests(&report, &[&signs_out, &signs_out]);

    // Now the existing tests leave their user signed in, and a later one may rely on that.
    project.edit("src/test/java/gym/PoolTest.java", "SecurityContextHolder.clearContext();", "");
    super::assert_statuses(&project.sweep(&[]), &["missed", "missed"]);
}
