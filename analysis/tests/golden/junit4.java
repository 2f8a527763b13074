import static org.junit.Assert.assertEquals;
import static org.junit.Assert.fail;

import org.junit.Test;

public class CartTest {
	@Test
	public void testEmpty() {
		final Cart cart = new Cart();
	}

	@Test
	public void testAddThrowsWhenCountIsZero() {
		final Cart cart = new Cart();
		try {
			cart.add("tea", 0);
			fail("Expected IllegalArgumentException");
		} catch (final IllegalArgumentException e) {
			assertEquals("a \"count\" must be positive", e.getMessage());
		}
	}
}
