package throwline.boundary;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Describes a value as JSON. It reads fields, and calls only those methods of the JDK that cannot lead to other code.
 * The limit on depth also ends cycles.
 */
final class Values {
    private static final int MAX_DEPTH = 2;
    private static final int ITEMS_SHOWN = 32;
    private static final int INNER_ITEMS_SHOWN = 8;
    /** Those that are read but not shown go into a digest. */
    private static final int ITEMS_READ = 1024;
    private static final int INNER_ITEMS_READ = 32;

    private Values() {}

    /** Whether it matters which object it is. Those that do are always described as JSON objects. */
    static boolean hasIdentity(Object value) {
        return value != null && !(value instanceof Enum) && !JdkTexts.isImmutable(value.getClass());
    }

    static String describe(Object value, int depth) {
        StringBuilder json = new StringBuilder(128);
        describe(value, depth, json);
        return json.toString();
    }

    static void describe(Object value, int depth, StringBuilder json) {
        if (value == null || value instanceof Boolean || value instanceof Integer) {
            json.append(value);
        } else if (value instanceof String) {
            json.append(Texts.describe((String) value, depth == 0));
        } else {
            Origin origin = Origin.of(value instanceof Enum ? ((Enum<?>) value).getDeclaringClass() : value.getClass());
            int head = json.append("{\"class\":").append(origin.quotedName).length();
            try {
                contents(value, origin, depth, json);
            } catch (RuntimeException | LinkageError | StackOverflowError | ReflectiveOperationException changedOrClosed) {
                json.setLength(head);
                json.append(",\"masked\":\"unreadable\"");
            }
            json.append('}');
        }
    }

    private static void contents(Object value, Origin origin, int depth, StringBuilder json) throws ReflectiveOperationException {
        String whole = value instanceof Enum ? ",\"text\":" + Texts.quote(((Enum<?>) value).name())
                : origin.side == Origin.Side.JDK && !(value instanceof Throwable) ? ofJdk(value, depth) : null;
        if (whole != null) {
            json.append(whole);
            return;
        }
        if (value instanceof Throwable) {
            exception((Throwable) value, depth, json);
        }
        Items items = Items.of(value, depth >= MAX_DEPTH ? 0 : depth == 0 ? ITEMS_READ : INNER_ITEMS_READ);
        if (items != null) {
            items(items, depth, json);
        }
        if (depth < MAX_DEPTH) {
            Fields.describe(value, depth, json);
        }
    }

    /** Null if its items or fields must tell. */
    private static String ofJdk(Object value, int depth) throws ReflectiveOperationException {
        if (Origin.MOCKED.contains(value.getClass())) {
            return ",\"masked\":\"unreadable\"";
        } else if (JdkTexts.isNow(value)) {
            return ",\"masked\":\"clock\"";
        }
        CharSequence text = JdkTexts.of(value);
        return text == null ? null : Texts.members(text, depth == 0);
    }

    /** The message is the field's: {@code getMessage} may be overridden. */
    private static void exception(Throwable thrown, int depth, StringBuilder json) throws ReflectiveOperationException {
        String message = (String) Fields.read(thrown, Throwable.class, "detailMessage");
        json.append(message == null ? "" : Texts.members(message, true));
        Object cause = Fields.read(thrown, Throwable.class, "cause");
        if (cause != null && cause != thrown && depth < MAX_DEPTH) {
            json.append(",\"cause\":").append(describe(cause, depth + 1));
        }
    }

    private static void items(Items items, int depth, StringBuilder json) {
        json.append(",\"size\":").append(items.size);
        // Which of them were read would depend on their hashes.
        if (items.read.isEmpty() || !items.isOrdered && items.read.size() < items.size) {
            return;
        }
        int shown = Math.min(items.read.size(), depth == 0 ? ITEMS_SHOWN : INNER_ITEMS_SHOWN);
        int inFull = items.isOrdered || shown == items.size ? shown : 0;
        List<String> texts = new ArrayList<>();
        for (Object item : items.read) {
            int level = texts.size() < inFull ? depth + 1 : MAX_DEPTH;
            texts.add(items.isMap ? entry((Map.Entry<?, ?>) item, level) : describe(item, level));
        }
        if (!items.isOrdered) {
            Collections.sort(texts);
        }
        json.append(",\"items\":[").append(String.join(",", texts.subList(0, shown))).append(']');
        if (texts.size() > shown) {
            json.append(",\"digest\":").append(Texts.digest(texts.hashCode()));
        }
    }

    private static String entry(Map.Entry<?, ?> entry, int depth) {
        return "{\"class\":\"java.util.Map$Entry\",\"items\":[" + describe(entry.getKey(), depth) + "," + describe(entry.getValue(), depth) + "]}";
    }
}
