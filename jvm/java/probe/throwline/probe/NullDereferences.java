package throwline.probe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Follows a null dereference through the code that catches it. A throw that it leads to has fired, but
 * a generated test of that would show only that its own input was junk.
 */
public final class NullDereferences {
    private static final int MAX_CAUSES = 8;
    private static final int MAX_CATCHES = 16;

    private static final List<Catch> CATCHES = new ArrayList<>();
    /** What was thrown in answer to a null dereference, and may not name it as its cause. */
    private static final RecentExceptions ANSWERS = new RecentExceptions();
    /** Off for the project's own tests, whose inputs are not ours to judge. */
    private static volatile boolean isFollowing;

    private static volatile Throwable lastCaught;

    private NullDereferences() {}

    /** A handler that received a null dereference, or something that one led to. */
    private static final class Catch {
        final Throwable caught;
        /** The handler's method first, then its callers. */
        final List<StackTraceElement> stack;

        Catch(Throwable caught, List<StackTraceElement> stack) {
            this.caught = caught;
            this.stack = stack;
        }

        /** The method counts, not only its catch block, since that may set a flag on which a later statement throws. */
        boolean isStillIn(List<StackTraceElement> now) {
            int position = now.size() - stack.size();
            if (position < 0 || stack.isEmpty()) {
                return false;
            }
            StackTraceElement frame = now.get(position);
            return frame.getClassName().equals(stack.get(0).getClassName())
                    && frame.getMethodName().equals(stack.get(0).getMethodName())
                    && now.subList(position + 1, now.size()).equals(stack.subList(1, stack.size()));
        }
    }

    /** Before each test or program. */
    static void reset(boolean isGenerated) {
        isFollowing = isGenerated;
        lastCaught = null;
        ANSWERS.clear();
        synchronized (CATCHES) {
            CATCHES.clear();
        }
    }

    /** At the start of each catch block that does not name NullPointerException. */
    public static void caught(Throwable caught) {
        lastCaught = caught;
        if (!isFollowing || !stemsFromOne(caught)) {
            return;
        }
        Catch entered = new Catch(caught, stackOfProbedCode());
        synchronized (CATCHES) {
            if (CATCHES.size() == MAX_CATCHES) {
                CATCHES.remove(0);
            }
            CATCHES.add(entered);
        }
    }

    /** What the latest handler has received, of whatever class; null if none has run. */
    public static Throwable lastCaught() {
        return lastCaught;
    }

    /** Whether a handler has received one since the test or program began. */
    public static boolean wasCaught() {
        synchronized (CATCHES) {
            return !CATCHES.isEmpty();
        }
    }

    /** Whether a null dereference is why this exception is being thrown. */
    static boolean explain(Throwable thrown) {
        if (!isFollowing || thrown == null) {
            return false;
        }
        if (stemsFromOne(thrown)) {
            return true;
        }
        List<Catch> catches;
        synchronized (CATCHES) {
            catches = new ArrayList<>(CATCHES);
        }
        if (catches.isEmpty()) {
            return false;
        }
        List<StackTraceElement> now = stackOfProbedCode();
        for (Catch entered : catches) {
            // The handler may have tested for a NullPointerException since it began.
            if (entered.isStillIn(now) && stemsFromOne(entered.caught)) {
                ANSWERS.add(thrown);
                return true;
            }
        }
        return false;
    }

    private static boolean stemsFromOne(Throwable exception) {
        Throwable cause = exception;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++) {
            if (Intent.isNullDereference(cause) || ANSWERS.contains(cause)) {
                return true;
            }
            cause = Intent.causeOf(cause);
        }
        return false;
    }

    private static List<StackTraceElement> stackOfProbedCode() {
        List<StackTraceElement> stack = Arrays.asList(new Throwable().getStackTrace());
        int own = 0;
        while (own < stack.size() && stack.get(own).getClassName().startsWith("throwline.probe.")) {
            own++;
        }
        return stack.subList(own, stack.size());
    }
}
