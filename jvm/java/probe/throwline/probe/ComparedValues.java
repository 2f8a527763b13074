package throwline.probe;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What steered code compares or looks up inside the JDK, where no branch is steered. A search writes the other side of such a
 * pair into its input. Only the JDK's own values are read, so none of the project's code runs here.
 */
public final class ComparedValues {
    /** The latest ones are the likeliest to have ended a run. */
    private static final int MAX_CALLS = 6;
    private static final int MAX_KEYS = 12;
    private static final int MAX_TOKEN_LENGTH = 160;
    private static final Pattern PLAIN_COLLECTIONS = Pattern.compile(
            "java\\.util\\.(concurrent\\.)?(\\w*(Hash|Tree)(Map|Set)|ArrayList|Arrays\\$ArrayList|ImmutableCollections\\$(List|Set|Map)\\w+)");
    private static final Pattern PARSED_VALUES = Pattern.compile("java\\.time\\.\\w+|java\\.util\\.UUID");
    private static final int MAX_PATTERNS = 16;
    private static final Deque<Object[]> CALLS = new ArrayDeque<>();
    /** Each regular expression of the run, with the last text that it was applied to. */
    private static final Map<String, String> PATTERNS = new LinkedHashMap<>();

    private ComparedValues() {}

    /** A method of {@code left} is about to be called with {@code right}. */
    public static void compares(Object left, Object right) {
        if (left != null && right != null && Thread.currentThread() == BranchDistances.searcher) {
            // A loop over lines would fill the list with one comparison.
            if (!CALLS.isEmpty() && CALLS.getFirst()[1] == right) {
                CALLS.removeFirst();
            } else if (CALLS.size() == MAX_CALLS) {
                CALLS.removeLast();
            }
            CALLS.addFirst(new Object[] {left, right});
        }
    }

    /** {@code cases} has the labels of a switch on a string, with a zero character between them. */
    public static void selects(Object value, String cases) {
        compares(new Labels(cases), value);
    }

    /** {@code pattern.matcher(text)} or {@code text.matches(pattern)} is about to be called. */
    public static void matches(Object receiver, Object argument) {
        Object pattern = receiver instanceof Pattern ? ((Pattern) receiver).pattern() : argument;
        Object text = receiver instanceof Pattern ? argument : receiver;
        if (pattern instanceof String && text instanceof String && Thread.currentThread() == BranchDistances.searcher
                && (PATTERNS.size() < MAX_PATTERNS || PATTERNS.containsKey(pattern))) {
            PATTERNS.put((String) pattern, (String) text);
        }
    }

    /** Each is the token of a text, and that of a regular expression which the run applied to it. */
    public static List<String[]> patterns() {
        List<String[]> pairs = new ArrayList<>();
        PATTERNS.forEach((pattern, text) -> {
            String[] pair = {token(text), Tokens.of(pattern)};
            if (pair[0] != null && pair[1] != null) {
                pairs.add(pair);
            }
        });
        return pairs;
    }

    private static final class Labels {
        final String joined;

        Labels(String joined) {
            this.joined = joined;
        }
    }

    static void forget() {
        CALLS.clear();
        PATTERNS.clear();
    }

    /** Each is the token of a value that the run had, and of one that could have changed a result. The latest come first. */
    public static List<String[]> pairs() {
        List<String[]> pairs = new ArrayList<>();
        for (Object[] call : CALLS.toArray(new Object[0][])) {
            Object left = call[0];
            Object right = call[1];
            Collection<?> keys = keysOf(left);
            if (keys != null) {
                keys.stream().limit(MAX_KEYS).forEach(key -> add(right, key, pairs));
            } else if (left.getClass() == right.getClass()) {
                for (int steps : new int[] {0, -1, 1}) {
                    add(left, moved(right, steps), pairs);
                    add(right, moved(left, steps), pairs);
                }
            }
        }
        return pairs;
    }

    /** Null unless it is a plain collection. A view or a wrapper could run the project's code. */
    private static Collection<?> keysOf(Object container) {
        if (container instanceof Labels) {
            return Arrays.asList(((Labels) container).joined.split("\0"));
        }
        if (!PLAIN_COLLECTIONS.matcher(container.getClass().getName()).matches()) {
            return null;
        }
        return container instanceof Map ? ((Map<?, ?>) container).keySet() : (Collection<?>) container;
    }

    /** The value so many of its smallest usual units further on; null if it has no such neighbour. */
    private static Object moved(Object value, int steps) {
        try {
            if (steps == 0) {
                return value;
            } else if (value instanceof BigDecimal) {
                return ((BigDecimal) value).add(BigDecimal.valueOf(steps, Math.max(2, Math.min(10, ((BigDecimal) value).scale()))));
            } else if (value instanceof Duration) {
                return ((Duration) value).plusSeconds(steps);
            } else if (value instanceof Temporal && value.getClass().getName().startsWith("java.time.")) {
                ChronoUnit unit = value instanceof YearMonth ? ChronoUnit.MONTHS : value instanceof LocalDate ? ChronoUnit.DAYS : ChronoUnit.MINUTES;
                return ((Temporal) value).plus(steps, unit);
            }
        } catch (DateTimeException | ArithmeticException outOfRange) {
            return null;
        }
        return null;
    }

    private static void add(Object seen, Object wanted, List<String[]> pairs) {
        String[] pair = {token(seen), token(wanted)};
        if (pair[0] != null && pair[1] != null && !pair[0].equals(pair[1])) {
            pairs.add(pair);
        }
    }

    /** A value without a literal is given as the text or number that a program makes it from. */
    private static String token(Object value) {
        String token;
        if (value == null || value instanceof Class) {
            return null;
        } else if (value instanceof Duration) {
            token = Tokens.of(((Duration) value).getSeconds());
        } else if (value.getClass() == BigInteger.class) {
            token = Tokens.of(((BigInteger) value).longValue());
        } else if (value.getClass() == BigDecimal.class || PARSED_VALUES.matcher(value.getClass().getName()).matches()) {
            token = Tokens.of(value.toString());
        } else {
            token = Tokens.of(value);
        }
        return token == null || token.length() > MAX_TOKEN_LENGTH ? null : token;
    }
}
