package throwline.runner;

/** Lets an extension follow what a runner JVM runs. An empty method stands for a class's own set-up. */
public interface Listener {
    default void classStarted(String className) {}

    default void testStarted(String className, String method) {}

    default void testFinished(String className, String method, Reporter.Outcome outcome) {}

    default void classFinished(String className) {}

    default void programStarted() {}

    /** After each program of a search. {@code repeat} runs it once more, to no effect on the search's answer. */
    default void programFinished(Runnable repeat) {}
}
