package throwline.inline.probe;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** What {@code checkEq} means: numbers by value whatever their types, and objects by {@code equals} or else by content. */
public final class Likeness {
    /** The pairs that are being compared, or were found alike. This ends a cycle. */
    private final Map<Object, Set<Object>> met = new IdentityHashMap<>();

    /** The first place at which two values differ. */
    public static final class Difference {
        /** Such as {@code .names[2]}; empty at the top. */
        public final String path;
        public final Object expected;
        public final Object actual;

        Difference(String path, Object expected, Object actual) {
            this.path = path;
            this.expected = expected;
            this.actual = actual;
        }

        Difference under(String step) {
            return new Difference(step + path, expected, actual);
        }
    }

    private Likeness() {}

    /** Null if they are alike. */
    public static Difference between(Object expected, Object actual) {
        return new Likeness().compare(expected, actual);
    }

    private Difference compare(Object expected, Object actual) {
        Difference whole = new Difference("", expected, actual);
        if (expected == actual) {
            return null;
        } else if (expected == null || actual == null) {
            return whole;
        } else if (Shape.isScalar(expected) || Shape.isScalar(actual)) {
            return expected.equals(actual) || areSameNumber(expected, actual) ? null : whole;
        } else if (!met.computeIfAbsent(expected, key -> Collections.newSetFromMap(new IdentityHashMap<>())).add(actual)) {
            return null;
        }
        Difference found = byContent(expected, actual, whole);
        if (found == null || areEqual(expected, actual)) {
            return null;
        }
        met.get(expected).remove(actual);
        return found;
    }

    /** A URL's would look its host up. */
    private static boolean areEqual(Object expected, Object actual) {
        try {
            return !(expected instanceof URL) && expected.equals(actual);
        } catch (RuntimeException | StackOverflowError partlyRestored) {
            return false;
        }
    }

    private static boolean areSameNumber(Object expected, Object actual) {
        BigDecimal number = exactly(expected);
        return expected.getClass() != actual.getClass() && number != null && exactly(actual) != null && number.compareTo(exactly(actual)) == 0;
    }

    private static BigDecimal exactly(Object value) {
        if (value instanceof Character) {
            return new BigDecimal((int) (Character) value);
        } else if (value instanceof Float || value instanceof Double) {
            double number = ((Number) value).doubleValue();
            return Double.isFinite(number) ? new BigDecimal(number) : null;
        }
        return value instanceof Number && Shape.isScalar(value) ? new BigDecimal(((Number) value).longValue()) : null;
    }

    private Difference byContent(Object expected, Object actual, Difference whole) {
        if (expected.getClass().isArray() || actual.getClass().isArray()) {
            boolean areArrays = expected.getClass().isArray() && actual.getClass().isArray();
            return !areArrays ? whole : isSameBuffer(expected, actual) ? null : inOrder(items(expected), items(actual), whole);
        }
        Shape shape = Shape.of(expected.getClass());
        Shape other = Shape.of(actual.getClass());
        boolean areOfOneKind = shape.hasItems && shape.fields.isEmpty() && other.hasItems
                && expected instanceof Set == actual instanceof Set && expected instanceof Map == actual instanceof Map;
        if (shape.isOpaque || !areOfOneKind && !shape.name.equals(other.name)) {
            return whole;
        }
        for (Map.Entry<String, Field> field : shape.fields.entrySet()) {
            Object wanted = Shape.read(field.getValue(), expected);
            Object found = Shape.read(field.getValue(), actual);
            Difference inside = wanted == null && isOpaque(found) ? null : compare(wanted, found);
            if (inside != null) {
                return inside.under("." + field.getKey());
            }
        }
        if (expected instanceof Set || expected instanceof Map) {
            return inAnyOrder(shape.parts(expected), other.parts(actual), expected instanceof Map ? 2 : 1) ? null : whole;
        }
        Difference inside = inOrder(shape.parts(expected), other.parts(actual), whole);
        return inside == null || shape.hasItems ? inside : whole;
    }

    private static boolean isSameBuffer(Object expected, Object actual) {
        return !(expected instanceof Object[]) && Objects.deepEquals(expected, actual);
    }

    private static boolean isOpaque(Object value) {
        return value != null && !Shape.isScalar(value) && !value.getClass().isArray() && Shape.of(value.getClass()).isOpaque;
    }

    private static Object[] items(Object array) {
        Object[] items = new Object[Array.getLength(array)];
        Arrays.setAll(items, at -> Array.get(array, at));
        return items;
    }

    private Difference inOrder(Object[] expected, Object[] actual, Difference whole) {
        for (int i = 0; i < expected.length && expected.length == actual.length; i++) {
            Difference inside = compare(expected[i], actual[i]);
            if (inside != null) {
                return inside.under("[" + i + "]");
            }
        }
        return expected.length == actual.length ? null : whole;
    }

    private boolean inAnyOrder(Object[] expected, Object[] actual, int width) {
        List<Object[]> left = new ArrayList<>();
        for (int i = 0; i < actual.length; i += width) {
            left.add(Arrays.copyOfRange(actual, i, i + width));
        }
        for (int i = 0; i < expected.length; i += width) {
            Object[] wanted = Arrays.copyOfRange(expected, i, i + width);
            if (!left.remove(left.stream().filter(entry -> compare(wanted, entry) == null).findFirst().orElse(null))) {
                return false;
            }
        }
        return left.isEmpty();
    }
}
