//! The texts of a test show what is wrong with them, and nothing else about them is odd.

use super::*;

const POLICY: &str = r#"public class Policy {
  public void check(String password) {
    if (password.length() < 8) throw new IllegalArgumentException("short");
    if (!password.matches(".*[!?].*")) throw new IllegalArgumentException("no sign");
    if (!password.matches(".*\\d.*")) throw new IllegalArgumentException("no digit");
    if (!password.matches(".*[A-Z].*")) throw new IllegalArgumentException("no capital");
  }
  public void store(String prefix) {
    if (prefix.contains("..")) {
      String message = "The prefix leaves its folder";
      System.out.println(message);
      throw new IllegalStateException(message);
    }
  }
}"#;

const TILL: &str = r#"public class Till {
  private final Members members;
  public Till(Members members) { this.members = members; }
  public void pay(java.util.Map<String, String> body) {
    java.util.UUID id = java.util.UUID.fromString(body.get("memberId"));
    if (members.has(id)) throw new IllegalStateException("paid");
  }
  public void verify(java.security.cert.X509Certificate certificate) {
    try { certificate.getEncoded(); } catch (java.security.cert.CertificateEncodingException e) { throw new IllegalStateException(e); }
  }
}"#;

#[test]
fn a_refused_password_has_one_weakness_and_a_refused_sign_stands_among_words() {
    let report = project_with(&[("Policy", POLICY)], &[]).sweep(&[]);

    assert_tests(
        &report,
        &[
            &["check(\"Str0ng!\")"],
            &["check(\"Str0ngPassword1\")"],
            &["check(\"Strong!Password\")"],
            &["check(\"str0ng!password1\")"],
            &["store(\"my..prefix\")", "The prefix leaves its folder"],
        ],
    );
}

#[test]
fn a_map_has_the_keys_that_the_code_asks_for_and_a_certificate_is_a_mock() {
    let members = ("Members", "public interface Members { boolean has(java.util.UUID id); }");

    let report = project_with(&[members, ("Till", TILL)], &[]).sweep(&[]);

    assert_parts(
        &report,
        &[
            &["\"memberId\", \"123e4567-e89b-12d3-a456-426614174000\""],
            &["mock(X509Certificate.class)", "getEncoded()"],
        ],
    );
}
