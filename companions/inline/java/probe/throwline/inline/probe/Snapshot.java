package throwline.inline.probe;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;

/**
 * A value as one line of JSON, in the form that docs/inline.md describes. Objects are numbered as they are met: the
 * fields of each in the order of their names, then its parts.
 */
public final class Snapshot {
    private static final int MAX_CHARS = 16 << 10;
    private static final int MAX_DEPTH = 40;
    private static final int MAX_LENGTH = 1 << 16;
    private static final ThreadLocal<Boolean> IS_BEING_TAKEN = ThreadLocal.withInitial(() -> false);

    private final StringBuilder json = new StringBuilder();
    private final Map<Object, Integer> numbers = new IdentityHashMap<>();

    static final class TooLarge extends RuntimeException {
        private static final long serialVersionUID = 1L;

        TooLarge() {
            super("are larger than " + (MAX_CHARS >> 10) + " KiB, or nested more than " + MAX_DEPTH + " deep", null, false, false);
        }
    }

    private Snapshot() {}

    public static String of(Object value) {
        IS_BEING_TAKEN.set(true);
        try {
            Snapshot snapshot = new Snapshot();
            snapshot.add(value, 0);
            return snapshot.json.toString();
        } finally {
            IS_BEING_TAKEN.set(false);
        }
    }

    /** Reading a container may run the project's code, and so a target. */
    static boolean isBeingTaken() {
        return IS_BEING_TAKEN.get();
    }

    static void checkLength(int length) {
        if (length > MAX_LENGTH) {
            throw new TooLarge();
        }
    }

    private void add(Object value, int depth) {
        if (value == null || value instanceof Boolean || value instanceof Integer) {
            json.append(value);
        } else if (value instanceof String) {
            addText((String) value);
        } else if (value instanceof Enum) {
            open(((Enum<?>) value).getDeclaringClass().getName()).append(",\"text\":");
            addText(((Enum<?>) value).name());
            json.append('}');
        } else if (Shape.isScalar(value)) {
            open(value.getClass().getName()).append(",\"text\":\"").append(number(value)).append("\"}");
        } else if (numbers.containsKey(value)) {
            json.append("{\"same\":").append(numbers.get(value)).append('}');
        } else if (value.getClass().isArray()) {
            addArray(value, depth);
        } else {
            addObject(value, Shape.of(value.getClass()), depth);
        }
        checkRoom(0);
    }

    private StringBuilder open(String type) {
        return json.append("{\"type\":\"").append(type).append('"');
    }

    private static Object number(Object value) {
        return value instanceof Character ? (Object) (int) (Character) value : value;
    }

    private void addText(String text) {
        checkRoom(text.length());
        // JSON's readers disagree on half a surrogate pair.
        if (hasLoneSurrogate(text)) {
            open("java.lang.String").append(",\"text\":\"");
            text.chars().forEach(unit -> json.append(unit).append(' '));
            json.setCharAt(json.length() - 1, '"');
            json.append('}');
            return;
        }
        json.append('"');
        for (char c : text.toCharArray()) {
            if (c < ' ' || c == '"' || c == '\\') {
                json.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
            } else {
                json.append(c);
            }
        }
        json.append('"');
    }

    private static boolean hasLoneSurrogate(String text) {
        for (int at = 0; at < text.length(); ) {
            int point = text.codePointAt(at);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                return true;
            }
            at += Character.charCount(point);
        }
        return false;
    }

    private void checkRoom(int chars) {
        if (chars > MAX_CHARS - json.length()) {
            throw new TooLarge();
        }
    }

    /** The zeros or nulls at its end are left out, since a buffer is mostly those. */
    private void addArray(Object array, int depth) {
        numbers.put(array, numbers.size());
        int length = Array.getLength(array);
        checkLength(length);
        int used = usedLength(array, length);
        open(array.getClass().getName()).append(",\"length\":").append(length);
        if (array instanceof Object[]) {
            addParts(Arrays.copyOf((Object[]) array, used), depth);
        } else {
            checkRoom(2 * used);
            json.append(",\"text\":\"");
            for (int i = 0; i < used; i++) {
                json.append(i == 0 ? "" : " ").append(element(array, i));
            }
            json.append('"');
        }
        json.append('}');
    }

    /** Reflection is too slow for buffers and tables. */
    private static Object element(Object array, int at) {
        if (array instanceof byte[]) {
            return ((byte[]) array)[at];
        } else if (array instanceof char[]) {
            return (int) ((char[]) array)[at];
        } else if (array instanceof int[]) {
            return ((int[]) array)[at];
        }
        return Array.get(array, at);
    }

    private static int usedLength(Object array, int length) {
        Object zero = Array.get(Array.newInstance(array.getClass().getComponentType(), 1), 0);
        int used = length;
        while (used > 0 && (array instanceof byte[] ? ((byte[]) array)[used - 1] == 0
                : array instanceof char[] ? ((char[]) array)[used - 1] == 0
                : zero == null ? ((Object[]) array)[used - 1] == null : zero.equals(element(array, used - 1)))) {
            used--;
        }
        return used;
    }

    private void addObject(Object value, Shape shape, int depth) {
        if (shape.isOpaque) {
            // A lambda's name ends in an address.
            json.append("{\"opaque\":\"").append(shape.name.replaceAll("\\$(\\$Lambda|MockitoMock|Proxy).*", "")).append("\"}");
            return;
        } else if (depth > MAX_DEPTH) {
            throw new TooLarge();
        }
        numbers.put(value, numbers.size());
        open(shape.name);
        if (shape.base != value.getClass()) {
            json.append(",\"fields\":{");
            shape.fields.forEach((name, field) -> {
                json.append(name.equals(shape.fields.firstKey()) ? "\"" : ",\"").append(name).append("\":");
                add(Shape.read(field, value), depth + 1);
            });
            json.append('}');
        }
        if (shape.hasItems || shape.form != null) {
            addParts(shape.parts(value), depth);
        }
        json.append('}');
    }

    private void addParts(Object[] parts, int depth) {
        if (depth > MAX_DEPTH) {
            throw new TooLarge();
        }
        json.append(",\"parts\":[");
        for (int i = 0; i < parts.length; i++) {
            json.append(i == 0 ? "" : ",");
            add(parts[i], depth + 1);
        }
        json.append(']');
    }
}
