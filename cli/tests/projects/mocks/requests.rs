//! A test takes the usual way to its throw, with a request that validation would let through.

use super::*;

const SOURCES: [(&str, &str); 6] = [
    (
        "NotEmpty",
        "@java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) public @interface NotEmpty { }",
    ),
    ("Booking", "public record Booking(@NotEmpty java.util.List<String> seats) { }"),
    (
        "Cart",
        "public class Cart { private boolean locked; public boolean isLocked() { return locked; } public void setLocked(boolean locked) { this.locked = locked; } }",
    ),
    (
        "CartMongoRepository",
        "public interface CartMongoRepository { java.util.Optional<Cart> findByOwner(long owner); Cart save(Cart cart); }",
    ),
    (
        "Counter",
        r#"public class Counter {
  private final CartMongoRepository cartMongoRepository;
  public Counter(CartMongoRepository cartMongoRepository) { this.cartMongoRepository = cartMongoRepository; }
  public void book(long owner, Booking booking) {
    cartMongoRepository.findByOwner(owner).orElseThrow(() -> new IllegalStateException("none"));
  }
  public void clear(long owner) {
    Cart cart = cartMongoRepository.findByOwner(owner).orElseGet(() -> cartMongoRepository.save(new Cart()));
    if (cart.isLocked()) throw new IllegalStateException("cart is locked");
  }
}"#,
    ),
    (
        "Ticket",
        r#"public class Ticket {
  public static class Kind { public static void parse(String text) { if (text.isEmpty()) throw new IllegalArgumentException(); } }
  public static class Zone { public static void parse(String text) { if (text.isEmpty()) throw new IllegalArgumentException(); } }
}"#,
    ),
];

#[test]
fn a_required_list_is_filled_an_entity_is_found_and_nested_classes_are_named() {
    let project = project_with(&SOURCES, &[]);

    let report = project.sweep(&[]);

    assert_tests(
        &report,
        &[
            &["bookThrowsWhenCartIsNotFound", "new Booking(Collections.singletonList("],
            &["findByOwner(", ".thenReturn(Optional.of(cart));"],
            &["parseOfKindThrowsWhenTextIsEmpty"],
            &["parseOfZoneThrowsWhenTextIsEmpty"],
        ],
    );
}
