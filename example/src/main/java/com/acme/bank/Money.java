package com.acme.bank;

import java.math.BigDecimal;

public final class Money {
    private Money() {}

    /** Reads an amount such as "12.50" as cents. */
    public static long parse(String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("the amount is empty");
        }
        try {
            return new BigDecimal(text).movePointRight(2).longValue();
        } catch (NumberFormatException cause) {
            throw new IllegalArgumentException("not an amount: " + text, cause);
        }
    }
}
