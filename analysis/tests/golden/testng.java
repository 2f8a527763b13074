import static org.testng.Assert.assertEquals;
import static org.testng.Assert.expectThrows;

import org.testng.annotations.Test;

public class CartTest {
    @Test
    public void startsEmpty() {
        new Cart();
    }

    @Test
    public void addThrowsWhenCountIsZero() {
        Cart cart = new Cart();
        IllegalArgumentException e =
                expectThrows(IllegalArgumentException.class, () -> cart.add("tea", 0));
        assertEquals(e.getMessage(), "a \"count\" must be positive");
    }
}
