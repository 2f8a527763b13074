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
}
