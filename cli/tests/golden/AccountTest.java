package com.acme.bank;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.Test;

class AccountTest {
    @Test
    void depositAddsToTheBalance() {
        Account account = new Account("savings");
        account.deposit(100);
        assertEquals(100, account.balance());
    }

    @Test
    void withdrawTakesFromTheBalance() throws Exception {
        Account account = new Account("savings");
        account.deposit(100);
        account.withdraw(30);
        assertEquals(70, account.balance());
    }

    @Test
    void anAccountWithMoneyCannotBeClosed() {
        Account account = new Account("savings");
        account.deposit(100);
        assertThrows(IllegalStateException.class, account::close);
    }

    @Test
    void constructorThrowsWhenOwnerIsNull() {
        IllegalArgumentException e =
                assertThrows(IllegalArgumentException.class, () -> new Account(null));
        assertEquals("an account needs an owner", e.getMessage());
    }

    @Test
    void depositThrowsWhenAmountIsNotPositive() {
        Account account = new Account("savings");
        IllegalArgumentException e =
                assertThrows(IllegalArgumentException.class, () -> account.deposit(0L));
        assertEquals("the amount must be positive", e.getMessage());
    }

    @Test
    void withdrawThrowsWhenAmountIsTooLarge() {
        Account account = new Account("savings");
        InsufficientFundsException e =
                assertThrows(InsufficientFundsException.class, () -> account.withdraw(1L));
        assertEquals("1 cents short", e.getMessage());
    }

    @Test
    void depositThrowsWhenAccountIsClosed() {
        Account account = new Account("savings");
        account.close();

        IllegalStateException e =
                assertThrows(IllegalStateException.class, () -> account.deposit(100L));
        assertEquals("the account is closed", e.getMessage());
    }
}
