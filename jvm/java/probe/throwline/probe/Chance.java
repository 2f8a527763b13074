package throwline.probe;

/** What watched code calls before something that may go another way next time. */
public final class Chance {
    /** The run used a clock, a random number or another thread. */
    public static volatile boolean hadPart;

    private Chance() {}

    public static void takesPart() {
        hadPart = true;
    }
}
