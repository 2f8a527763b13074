package throwline.baseline;

/** What the hooked methods of a test framework call, in a JVM that Maven or Gradle started. */
public final class TestEvents {
    static Listener listener;

    private TestEvents() {}

    public interface Listener {
        /** {@code event} is a name from {@code throwline.hook.BaselineHooks}. What a method lacks is null. */
        void on(String event, Object receiver, Object first, Object second);
    }

    public static void on(String event, Object receiver, Object first, Object second) {
        listener.on(event, receiver, first, second);
    }
}
