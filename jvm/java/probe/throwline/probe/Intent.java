package throwline.probe;

import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.regex.Pattern;

/**
 * Tells an exception that somebody meant to throw from one that the JVM or the JDK raised on the way.
 * That decides whether a throw has fired at all. No answer depends on the JVM's helpful null messages.
 */
public final class Intent {
    private static final Pattern JDK_CLASS = Pattern.compile("(java|jdk|sun|com\\.sun)\\..*");
    private static final Pattern HELPFUL_MESSAGE =
            Pattern.compile("Cannot (invoke|read|assign|load|store|throw|enter|exit) .*", Pattern.DOTALL);

    /** Only of the class NullPointerException itself, so that the map runs none of the project's code. */
    private static final Set<Object> FORESEEN = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private static final RecentExceptions THROWN_BY_PROJECT = new RecentExceptions();
    private static final RecentExceptions HANDED_TO_HELPERS = new RecentExceptions();

    private Intent() {}

    /** The project's code has made this exception, or catches or tests for it as a NullPointerException. */
    public static void foreseen(Object exception) {
        if (exception != null && exception.getClass() == NullPointerException.class) {
            FORESEEN.add(exception);
        }
    }

    /** An argument of the {@code f} in {@code throw f(...)}. */
    public static void handedToHelper(Object argument) {
        if (argument instanceof Throwable) {
            HANDED_TO_HELPERS.add((Throwable) argument);
        }
    }

    static void thrownByProject(Throwable thrown) {
        THROWN_BY_PROJECT.add(thrown);
    }

    /** Whether a {@code throw} has something to throw. With null, the JVM raises an exception of its own. */
    public static boolean isPresent(Throwable operand) {
        return operand != null;
    }

    /** Whether {@code orElseThrow} threw what its supplier gave, which is declared as {@code exception}, or the supplier broke. */
    public static boolean isSupplied(Throwable thrown, String exception) {
        return !isOfTheJvmsKinds(thrown) || thrown.getClass().getName().equals(exception);
    }

    /**
     * Whether the {@code f} in {@code throw f(...)} was written to throw what it threw.
     *
     * @param libraryHelper {@code f} as {@code a.B.f}, if it is a library's and is declared to give an exception; else empty
     */
    public static boolean isHelpersOwn(Throwable thrown, String libraryHelper) {
        if (THROWN_BY_PROJECT.contains(thrown)) {
            return true;
        }
        for (Throwable argument : HANDED_TO_HELPERS.all()) {
            if (argument == thrown || causeOf(argument) == thrown) {
                return true;
            }
        }
        if (libraryHelper.isEmpty() || isOfTheJvmsKinds(thrown) || isMadeInJdk(thrown)) {
            return false;
        }
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (libraryHelper.equals(frame.getClassName() + "." + frame.getMethodName())) {
                return true;
            }
        }
        return false;
    }

    /** Whether a precondition failed as it was written to, and not by dereferencing its argument. */
    public static boolean isChecksOwn(Throwable thrown) {
        if (!isNullDereference(thrown)) {
            return true;
        }
        StackTraceElement[] stack = thrown.getStackTrace();
        String maker = stack.length == 0 ? "" : stack[0].getMethodName();
        if (maker.startsWith("requireNonNull") || maker.equals("checkNotNull")) {
            foreseen(thrown);
            return true;
        }
        return false;
    }

    /** Whether this is a NullPointerException that the project did not foresee and no library or test worded. */
    static boolean isNullDereference(Throwable exception) {
        if (exception.getClass() != NullPointerException.class || FORESEEN.contains(exception)) {
            return false;
        }
        String message = exception.getMessage();
        return message == null || HELPFUL_MESSAGE.matcher(message).matches() || isMadeInJdk(exception);
    }

    /** The project may override {@code getCause} with code that fails. */
    static Throwable causeOf(Throwable exception) {
        try {
            return exception.getCause();
        } catch (RuntimeException brokenCause) {
            return null;
        }
    }

    private static boolean isOfTheJvmsKinds(Throwable exception) {
        return isNullDereference(exception)
                || exception instanceof ClassCastException
                || exception instanceof ArithmeticException
                || exception instanceof ArrayIndexOutOfBoundsException
                || exception instanceof ArrayStoreException
                || exception instanceof NegativeArraySizeException
                || exception instanceof VirtualMachineError
                || exception instanceof LinkageError;
    }

    private static boolean isMadeInJdk(Throwable exception) {
        StackTraceElement[] stack = exception.getStackTrace();
        return stack.length > 0 && JDK_CLASS.matcher(stack[0].getClassName()).matches();
    }
}
