package throwline.guard;

import java.io.IOException;
import java.io.UnsupportedEncodingException;
import java.net.MalformedURLException;
import java.util.Arrays;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Finds the JDK's own wording in a message, which may change with the JDK. Code often copies it from an exception that
 * it then drops, so the last few exceptions are kept.
 */
public final class JdkMessages {
    private static final int KEPT = 32;
    /** A shorter text is in many a message by chance. */
    private static final int MIN_CHARS = 4;
    private static final Throwable[] RECENT = new Throwable[KEPT];

    private static int count;

    private JdkMessages() {}

    /** Apart, so that the pattern is not compiled while the first exception is being made. */
    private static final class OfJvm {
        /** The JVM raises these in the project's own frames, where the stack does not tell them from a {@code new}. */
        static final Pattern CLASSES = Pattern.compile(
                "java\\.lang\\.(NullPointer|ArrayIndexOutOfBounds|ClassCast|Arithmetic|NegativeArraySize|ArrayStore)Exception");
        static final Pattern MESSAGES = Pattern.compile(
                "Cannot (invoke \"|read |assign field|load from|store to|throw exception|enter sync).*"
                        + "|Index -?\\d+ out of bounds.*|.* cannot be cast to .*|/ by zero");
        /** An index, a size or a class. The JVM never gives a NullPointerException such a message. */
        static final Pattern ONE_WORD = Pattern.compile("[-\\w.$\\[;]+");
    }

    public static void made(Object exception) {
        // Class loaders make these all the time, and their message is only a name.
        if (!(exception instanceof ClassNotFoundException)) {
            RECENT[count++ & (KEPT - 1)] = (Throwable) exception;
        }
    }

    public static void forget() {
        Arrays.fill(RECENT, null);
    }

    /** Whether the JDK or the JVM made this exception, and so its message. */
    public static boolean isFromJdk(Throwable exception) {
        if (exception.getClass().getClassLoader() != null) {
            return false;
        }
        StackTraceElement[] stack = exception.getStackTrace();
        if (stack.length > 0 && Callers.isOfJdk(stack[0].getClassName())) {
            return true;
        }
        String message = exception.getMessage();
        if (message == null || !OfJvm.CLASSES.matcher(exception.getClass().getName()).matches()) {
            return false;
        }
        return OfJvm.MESSAGES.matcher(message).matches()
                || (!(exception instanceof NullPointerException) && OfJvm.ONE_WORD.matcher(message).matches());
    }

    /**
     * The class that a test may expect. Of two families the JDK promises only the family, and its versions and systems
     * differ: a missing zip file is a FileNotFoundException on Java 8, and a NoSuchFileException later.
     */
    public static Class<?> lastingClass(Throwable exception) {
        // Every version documents these two for the calls that throw them.
        boolean isPromised = exception instanceof MalformedURLException || exception instanceof UnsupportedEncodingException;
        if (exception instanceof IOException && !isPromised && isFromJdk(exception)) {
            return IOException.class;
        } else if (exception instanceof IndexOutOfBoundsException && isFromJdk(exception)) {
            return IndexOutOfBoundsException.class;
        }
        return exception.getClass();
    }

    /** The first text in the message of {@code exception} that is the class or message of a recent foreign one; or null. */
    public static String copiedInto(Throwable exception, Predicate<Throwable> isForeign) {
        String message = exception.getMessage();
        String first = null;
        for (Throwable other : RECENT.clone()) {
            if (message == null || other == null || other == exception || !isForeign.test(other)) {
                continue;
            }
            for (String text : new String[] {other.getClass().getName(), other.getMessage()}) {
                boolean isCopied = text != null && text.length() >= MIN_CHARS && message.contains(text);
                if (isCopied && (first == null || message.indexOf(text) < message.indexOf(first))) {
                    first = text;
                }
            }
        }
        return first;
    }
}
