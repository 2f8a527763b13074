//! Of a throw's winners, the test is the one in which every id, limit and constant means what it seems to.

use super::*;

const SOURCES: [(&str, &str); 4] = [
    (
        "Locker",
        "public class Locker {
  private java.util.UUID id; private String label; private java.math.BigDecimal rent;
  public java.util.UUID getId() { return id; } public void setId(java.util.UUID id) { this.id = id; }
  public String getLabel() { return label; } public void setLabel(String label) { this.label = label; }
  public java.math.BigDecimal getRent() { return rent; } public void setRent(java.math.BigDecimal rent) { this.rent = rent; }
}",
    ),
    (
        "Lockers",
        "public interface Lockers { Locker findById(java.util.UUID id); java.util.Optional<Locker> findByLabel(String label); }",
    ),
    (
        "Room",
        r#"public class Room {
  private final Lockers lockers;
  public Room(Lockers lockers) { this.lockers = lockers; }
  public void relabel(java.util.UUID id, String label) {
    Locker locker = lockers.findById(id);
    java.util.Optional<Locker> other = lockers.findByLabel(label);
    if (other.isPresent() && !other.get().getId().equals(locker.getId())) throw new IllegalStateException("Label is in use");
  }
  public void let(Locker locker) {
    if (locker.getRent() == null || locker.getRent().compareTo(java.math.BigDecimal.ZERO) <= 0) throw new IllegalStateException("No rent");
  }
}"#,
    ),
    (
        "Roster",
        r#"public class Roster {
  public void list(String role, String filter) {
    if (role.equals("COACH")) {
      if (!filter.equals("teams")) throw new IllegalArgumentException("Bad filter");
    } else if (role.equals("GUEST")) {
      if (!filter.equals("hours")) throw new IllegalArgumentException("Bad filter");
    } else if (role.equals("OWNER")) {
      if (!filter.equals("sales")) throw new IllegalArgumentException("Bad filter");
    }
  }
}"#,
    ),
];

#[test]
fn an_entity_has_the_id_that_finds_it_a_limit_is_tested_and_branches_are_named() {
    let report = project_with(&SOURCES, &[]).sweep(&[]);

    assert_tests(
        &report,
        &[
            &["findById(id)).thenReturn(locker)", "locker.setId(id)", "Optional.of(otherLocker)"],
            &["setRent(BigDecimal.ZERO)"],
            &["ForCoach()"],
            &["ForGuest()"],
            &["ForOwner()"],
        ],
    );
}
