package com.acme.bank;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

class MoneyTest {
    @Test
    void parseThrowsWhenTextIsEmpty() {
        IllegalArgumentException e =
                assertThrows(IllegalArgumentException.class, () -> Money.parse(""));
        assertEquals("the amount is empty", e.getMessage());
    }

    @Test
    void parseThrowsWhenNumberIsMalformed() {
        IllegalArgumentException e =
                assertThrows(IllegalArgumentException.class, () -> Money.parse("invalid-text"));
        assertEquals("not an amount: invalid-text", e.getMessage());
        assertInstanceOf(NumberFormatException.class, e.getCause());
    }
}
