//! Each of a test class's fields keeps its role, and a test tells its lookup from the next.

use super::*;

const SOURCES: [(&str, &str); 4] = [
    (
        "Card",
        "public class Card { private boolean blocked; public boolean isBlocked() { return blocked; } public void setBlocked(boolean blocked) { this.blocked = blocked; } }",
    ),
    ("Cards", "public interface Cards { java.util.Optional<Card> findById(java.util.UUID id); }"),
    ("Limits", "public interface Limits { java.util.Optional<Integer> findByCard(Card card); }"),
    (
        "Till",
        r#"import java.util.UUID;
public class Till {
  private final Cards cards;
  private final Limits limits;
  public Till(Cards cards, Limits limits) { this.cards = cards; this.limits = limits; }
  public int pay(UUID owner, UUID cardId, UUID shopId) {
    Card card = cards.findById(cardId).orElseThrow();
    if (card.isBlocked()) throw new IllegalStateException("La tarjeta no se puede usar porque es de otro");
    return limits.findByCard(card).orElseThrow();
  }
}"#,
    ),
];

const TILL_TEST: &str = "package gym;

import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.mockito.*;

@org.junit.jupiter.api.extension.ExtendWith(org.mockito.junit.jupiter.MockitoExtension.class)
class TillTest {
  @Mock Cards cards;
  @Mock Limits limits;
  @InjectMocks Till till;
  UUID testShopId = UUID.randomUUID();
  UUID testCardId = UUID.randomUUID();
  UUID testOwner = UUID.randomUUID();

  @Test
  void exists() {
    org.junit.jupiter.api.Assertions.assertNotNull(till);
  }
}
";

#[test]
fn ids_stand_where_their_names_say_and_a_later_lookup_is_ruled_out() {
    let project = project_with(&SOURCES, &[("src/test/java/gym/TillTest.java", TILL_TEST)]);

    let report = project.sweep(&[]);

    let call = "till.pay(testOwner, testCardId, testShopId)";
    assert_tests(&report, &[&[call, "verifyNoInteractions(limits);"], &[call, "WhenCardIsBlocked"], &[call]]);
}
