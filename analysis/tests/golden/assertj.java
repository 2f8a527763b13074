import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class CartTest {
  @Test
  void size_isZero() {
    assertThat(new Cart().size()).isZero();
  }

  @Test
  void add_throwsWhenCountIsZero() {
    Cart cart = new Cart();
    assertThatThrownBy(() -> cart.add("tea", 0))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessage("a \"count\" must be positive");
  }
}
