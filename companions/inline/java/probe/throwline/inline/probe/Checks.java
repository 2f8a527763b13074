package throwline.inline.probe;

/** What the compiled copy of an inline test calls. */
public final class Checks {
    private Checks() {}

    /** An error, so that the statement's own handlers let it pass. */
    public static final class Failure extends Error {
        private static final long serialVersionUID = 1L;

        public final int check;
        public final transient Likeness.Difference difference;

        Failure(int check, Likeness.Difference difference) {
            super(null, null, false, false);
            this.check = check;
            this.difference = difference;
        }
    }

    public static void equal(int check, Object actual, Object expected) {
        Likeness.Difference difference = Likeness.between(expected, actual);
        if (difference != null) {
            throw new Failure(check, difference);
        }
    }
}
