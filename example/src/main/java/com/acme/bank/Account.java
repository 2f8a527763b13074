package com.acme.bank;

/** A bank account. Amounts are in cents. */
public class Account {
    private final String owner;
    private long balance;
    private boolean closed;

    public Account(String owner) {
        if (owner == null) {
            throw new IllegalArgumentException("an account needs an owner");
        }
        this.owner = owner;
    }

    public void deposit(long amount) {
        requireOpen();
        if (amount <= 0) {
            throw new IllegalArgumentException("the amount must be positive");
        }
        balance += amount;
    }

    public void withdraw(long amount) throws InsufficientFundsException {
        requireOpen();
        long remaining = balance - amount;
        if (remaining < 0) {
            throw new InsufficientFundsException(-remaining);
        }
        balance = remaining;
    }

    public void close() {
        if (balance != 0) {
            throw new IllegalStateException("the account still holds money");
        }
        closed = true;
    }

    public String owner() {
        return owner;
    }

    public long balance() {
        return balance;
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the account is closed");
        }
    }
}
