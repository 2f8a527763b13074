package com.acme.bank;

public class InsufficientFundsException extends Exception {
    private static final long serialVersionUID = 1L;

    public InsufficientFundsException(long shortfall) {
        super(shortfall + " cents short");
    }
}
