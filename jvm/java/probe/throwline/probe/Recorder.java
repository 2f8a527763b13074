package throwline.probe;

import java.io.File;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes down the calls that test code makes, with the values that they really had, so that a
 * search can start from them. Loops, helpers, parameters and resource files need no analysis.
 */
public final class Recorder {
    private static final int MAX_CALLS_PER_TEST = 120;
    private static final int MAX_CALLS_PER_CLASS = 12_000;
    private static final int MAX_ARRAY_LENGTH = 12;
    private static final String UNKNOWN = "?";

    /** By identity hash code. */
    private static final Map<Integer, List<Result>> RESULTS = new HashMap<>();
    private static List<String> calls = new ArrayList<>();
    private static int count;
    private static volatile Thread tester;
    /** It holds for the whole class, whose static fields may keep the time. */
    private static volatile boolean hasReadClock;

    private Recorder() {}

    /** Weak, so that a test needs no more memory than it does unrecorded. */
    private static final class Result extends WeakReference<Object> {
        final int call;
        boolean isInField;

        Result(Object value, int call) {
            super(value);
            this.call = call;
        }
    }

    /** Starts a test class. Calls are numbered from 0 within it. */
    public static synchronized void reset() {
        RESULTS.clear();
        calls = new ArrayList<>();
        count = 0;
        hasReadClock = false;
        tester = Thread.currentThread();
    }

    /** The calls since the last time, each as its member and its arguments. */
    public static synchronized List<String> take() {
        List<String> taken = calls;
        calls = new ArrayList<>();
        tester = count < MAX_CALLS_PER_CLASS ? Thread.currentThread() : null;
        return taken;
    }

    /** How many calls of this class there have been. */
    public static synchronized int count() {
        return count;
    }

    /** The test got a number that would differ in the next run, and so might what follows. */
    public static void stop() {
        tester = null;
    }

    /** No call is recorded that takes the time which the test is about to get, since no recorded call has made it. */
    public static void readsClock() {
        hasReadClock = true;
    }

    /** A number or a text that comes from the clock could not be told from a literal. */
    public static void spellsTime() {
        if (hasReadClock) {
            stop();
        }
    }

    /** The calls before this one were those of the set-up. */
    public static synchronized void beginsBody() {
        if (Thread.currentThread() == tester) {
            add("@body", null);
        }
    }

    /**
     * After a call has returned. The receiver is the first argument. A member {@code @name} is a field of the test's
     * class, and one such as {@code @a.BTest#name()} is a helper method of it, whose receiver is left out.
     */
    public static void called(Object result, String member, Object[] arguments) {
        if (Thread.currentThread() != tester) {
            return;
        }
        if (member.startsWith("@") && member.endsWith(")")) {
            recordHelper(result, member, arguments);
        } else if (member.startsWith("@")) {
            recordField(result, member.substring(1), arguments[0]);
        } else {
            record(result, member, arguments);
        }
    }

    /**
     * An object that no recorded call has made, such as one from Mockito's annotations, is known by its field. Any other gets
     * a note such as {@code @a.BTest#order= r7}, which says that the field holds it.
     */
    private static synchronized void recordField(Object value, String name, Object test) {
        boolean isValue = Tokens.of(value) != null || value instanceof Enum || value instanceof File || value instanceof Path;
        if (isValue) {
            return;
        }
        String testClass = "@" + test.getClass().getName();
        Result made = resultOf(value);
        if (made != null) {
            if (!made.isInField) {
                made.isInField = true;
                add(testClass + "#" + name + "= r" + made.call, null);
            }
            return;
        }
        String fixture = resultToken(test);
        if (fixture == null) {
            fixture = add(testClass + "#<fixture>()", test);
        }
        add(testClass + "#" + name + " " + fixture, value);
    }

    /** The helper's own calls have been recorded. A note such as {@code @a.BTest#order(long)= r7 J1} says which gave its result. */
    private static synchronized void recordHelper(Object result, String member, Object[] arguments) {
        Result made = resultOf(result);
        if (made != null) {
            record(null, member + "= r" + made.call, arguments);
        }
    }

    private static synchronized void record(Object result, String member, Object[] arguments) {
        StringBuilder call = new StringBuilder(member);
        for (Object argument : arguments) {
            call.append(' ').append(token(argument, 0));
        }
        // A call with an unknown argument cannot be repeated, so its result is unknown too.
        if (call.indexOf(" " + UNKNOWN) < 0) {
            // Mockito hands back the mock that it is to verify or stub, and that remains the result of what made it.
            boolean isHandedBack = member.startsWith("org.mockito.") && resultToken(result) != null;
            add(call.toString(), isHandedBack ? null : result);
        }
    }

    private static String add(String call, Object result) {
        boolean isShared = result instanceof Enum || result instanceof Class || result instanceof Number
                && result.getClass().getName().startsWith("java.lang.") || result instanceof Boolean
                || result instanceof Character || result instanceof String && ((String) result).length() < 16;
        if (result != null && !isShared) {
            List<Result> alike = RESULTS.computeIfAbsent(System.identityHashCode(result), hash -> new ArrayList<>());
            alike.add(0, new Result(result, count));
        }
        calls.add(call);
        if (calls.size() >= MAX_CALLS_PER_TEST) {
            stop();
        }
        return "r" + count++;
    }

    /** Null unless a recorded call gave this very object. */
    private static String resultToken(Object value) {
        Result made = resultOf(value);
        return made == null ? null : "r" + made.call;
    }

    private static Result resultOf(Object value) {
        for (Result result : RESULTS.getOrDefault(System.identityHashCode(value), Collections.emptyList())) {
            if (value != null && result.get() == value) {
                return result;
            }
        }
        return null;
    }

    private static String token(Object value, int depth) {
        String known = resultToken(value);
        String literal = known == null ? Tokens.of(value) : known;
        if (literal != null) {
            return literal;
        } else if (value.getClass().isSynthetic() && value.getClass().getInterfaces().length > 0) {
            return add("@" + value.getClass().getInterfaces()[0].getName() + "#<lambda>()", value);
        } else if (value instanceof Enum) {
            Enum<?> constant = (Enum<?>) value;
            return add(constant.getDeclaringClass().getName() + "#" + constant.name(), null);
        } else if (value instanceof File) {
            return add("java.io.File#<init>(java.lang.String) " + Tokens.of(value.toString()), value);
        } else if (value instanceof Path) {
            return add("java.io.File#toPath() " + token(new File(value.toString()), depth), value);
        } else if (!value.getClass().isArray() || Array.getLength(value) > MAX_ARRAY_LENGTH || depth > 2) {
            return UNKNOWN;
        }
        StringBuilder array = new StringBuilder(value.getClass().getName());
        for (int i = 0; i < Array.getLength(value); i++) {
            array.append(' ').append(token(Array.get(value, i), depth + 1));
        }
        return array.indexOf(" " + UNKNOWN) < 0 ? add(array.toString(), null) : UNKNOWN;
    }
}
