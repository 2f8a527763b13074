//! Throws in code that the project returns or hands to a collaborator, and does not call itself.

use super::*;

const ACCOUNTS: &str = r#"public class Accounts {
  private final Members members;
  public Accounts(Members members) { this.members = members; }
  public org.springframework.security.core.userdetails.UserDetailsService users() {
    return nick -> members.findByNick(nick).orElseThrow(() -> new IllegalStateException("Member not found"));
  }
}"#;

#[test]
fn a_lambda_that_a_method_returns_is_called() {
    let members = "public interface Members { java.util.Optional<org.springframework.security.core.userdetails.User> findByNick(String nick); }";

    let report = project_with(&[("Accounts", ACCOUNTS), ("Members", members)], &[]).sweep(&[]);

    assert_parts(&report, &[&[".users();", "userDetailsService.loadUserByUsername(", "Optional.empty()"]]);
}
