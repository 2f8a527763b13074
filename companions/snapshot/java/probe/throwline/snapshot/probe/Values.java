package throwline.snapshot.probe;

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

    static Description describe(Object value) {
        Description json = new Description();
        describe(value, 0, json);
        return json;
    }

    static void describe(Object value, int depth, Description json) {
        if (value == null || value instanceof Boolean || value instanceof Integer) {
            json.add(value);
        } else if (value instanceof String) {
            json.addText((String) value, depth == 0);
        } else {
            Origin origin = Origin.of(value instanceof Enum ? ((Enum<?>) value).getDeclaringClass() : value.getClass());
            int head = json.add("{\"class\":").add(origin.quotedName).size();
            try {
                contents(value, origin, depth, json);
            } catch (RuntimeException | LinkageError | StackOverflowError | ReflectiveOperationException changedOrClosed) {
                json.truncate(head);
                json.add(",\"masked\":\"unreadable\"");
            }
            json.add("}");
        }
    }

    private static void contents(Object value, Origin origin, int depth, Description json) throws ReflectiveOperationException {
        String whole = value instanceof Enum ? ",\"text\":" + Texts.quote(((Enum<?>) value).name())
                : origin.side == Origin.Side.JDK && !(value instanceof Throwable) ? ofJdk(value, depth) : null;
        if (whole != null) {
            json.add(whole);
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
    private static void exception(Throwable thrown, int depth, Description json) throws ReflectiveOperationException {
        String message = (String) Fields.read(thrown, Throwable.class, "detailMessage");
        json.add(message == null ? "" : Texts.members(message, true));
        Object cause = Fields.read(thrown, Throwable.class, "cause");
        if (cause != null && cause != thrown && depth < MAX_DEPTH) {
            describe(cause, depth + 1, json.add(",\"cause\":"));
        }
    }

    private static void items(Items items, int depth, Description json) {
        json.add(",\"size\":").add(items.size);
        // Which of them were read would depend on their hashes.
        if (items.read.isEmpty() || !items.isOrdered && items.read.size() < items.size) {
            return;
        }
        int shown = Math.min(items.read.size(), depth == 0 ? ITEMS_SHOWN : INNER_ITEMS_SHOWN);
        if (items.isOrdered && shown == items.read.size()) {
            for (int i = 0; i < shown; i++) {
                item(items, i, depth + 1, json.add(i == 0 ? ",\"items\":[" : ","));
            }
            json.add("]");
        } else {
            sortedOrDigested(items, shown, depth, json);
        }
    }

    private static void sortedOrDigested(Items items, int shown, int depth, Description json) {
        int inFull = items.isOrdered || shown == items.size ? shown : 0;
        List<String> texts = new ArrayList<>();
        Description one = new Description();
        for (int i = 0; i < items.read.size(); i++) {
            one.truncate(0);
            item(items, i, i < inFull ? depth + 1 : MAX_DEPTH, one);
            texts.add(one.json());
        }
        if (!items.isOrdered) {
            Collections.sort(texts);
        }
        json.add(",\"items\":[").add(String.join(",", texts.subList(0, shown))).add("]");
        if (texts.size() > shown) {
            json.add(",\"digest\":").add(Texts.digest(texts.hashCode()));
        }
    }

    private static void item(Items items, int index, int depth, Description json) {
        if (items.isMap) {
            Map.Entry<?, ?> entry = (Map.Entry<?, ?>) items.read.get(index);
            describe(entry.getKey(), depth, json.add("{\"class\":\"java.util.Map$Entry\",\"items\":["));
            describe(entry.getValue(), depth, json.add(","));
            json.add("]}");
        } else {
            describe(items.read.get(index), depth, json);
        }
    }
}
