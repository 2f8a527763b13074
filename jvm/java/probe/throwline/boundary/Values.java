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
        if (value == null || value instanceof Boolean || value instanceof Integer) {
            return String.valueOf(value);
        } else if (value instanceof String) {
            return Texts.describe((String) value, depth == 0);
        }
        Class<?> type = value instanceof Enum ? ((Enum<?>) value).getDeclaringClass() : value.getClass();
        String head = "{\"class\":" + Texts.quote(Origin.of(type).name);
        try {
            return head + contents(value, depth) + "}";
        } catch (RuntimeException | LinkageError | StackOverflowError | ReflectiveOperationException changedOrClosed) {
            return head + ",\"masked\":\"unreadable\"}";
        }
    }

    private static String contents(Object value, int depth) throws ReflectiveOperationException {
        if (value instanceof Enum) {
            return ",\"text\":" + Texts.quote(((Enum<?>) value).name());
        } else if (Origin.of(value.getClass()).side == Origin.Side.JDK && !(value instanceof Throwable)) {
            if (Origin.MOCKED.contains(value.getClass())) {
                return ",\"masked\":\"unreadable\"";
            } else if (JdkTexts.isNow(value)) {
                return ",\"masked\":\"clock\"";
            }
            CharSequence text = JdkTexts.of(value);
            if (text != null) {
                return Texts.members(text, depth == 0);
            }
        }
        StringBuilder json = new StringBuilder();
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
        return json.toString();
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
