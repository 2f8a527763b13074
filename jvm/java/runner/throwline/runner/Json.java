package throwline.runner;

import java.util.StringJoiner;
import throwline.guard.JdkMessages;
import throwline.probe.Origins;
import throwline.runner.exceptions.Getters;

/** The little JSON that the runner writes. */
public final class Json {
    private static final int MAX_MESSAGE_CHARS = 400;

    private Json() {}

    /** A lone surrogate needs no care: the UTF-8 writer turns it into a question mark. */
    public static String quote(String text) {
        if (text == null) {
            return "null";
        }
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c < ' ' || c == '"' || c == '\\') {
                quoted.append("\\u").append(Integer.toHexString(0x10000 | c).substring(1));
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }

    public static StringJoiner list() {
        return new StringJoiner(",", "[", "]");
    }

    public static String texts(Iterable<String> texts) {
        StringJoiner list = list();
        texts.forEach(text -> list.add(quote(text)));
        return list.toString();
    }

    /** Names alternate with values that are JSON already. */
    public static String object(Object... entries) {
        StringJoiner object = new StringJoiner(",", "{", "}");
        for (int i = 0; i < entries.length; i += 2) {
            object.add("\"" + entries[i] + "\":" + entries[i + 1]);
        }
        return object.toString();
    }

    /** An exception's class with its superclasses, its message and its getters. */
    static String exception(Throwable thrown) {
        StringJoiner classes = list();
        for (Class<?> type = JdkMessages.lastingClass(thrown); type != Object.class; type = type.getSuperclass()) {
            classes.add(quote(type.getName()));
        }
        try {
            return object("classes", classes, "message", message(thrown), "cause_message", message(thrown.getCause()),
                    "cause_class", quote(thrown.getCause() == null ? null : thrown.getCause().getClass().getName()),
                    "lasting_cause_class", quote(thrown.getCause() == null ? null : JdkMessages.lastingClass(thrown.getCause()).getName()),
                    "is_foreign", isForeign(thrown), "foreign_text", quote(JdkMessages.copiedInto(thrown, Json::isForeign)),
                    "getters", Getters.of(thrown));
        } catch (RuntimeException | Error broken) {
            return object("classes", classes, "is_foreign", false);
        }
    }

    private static boolean isForeign(Throwable thrown) {
        return JdkMessages.isFromJdk(thrown) || Origins.isFromLibrary(thrown);
    }

    private static String message(Throwable thrown) {
        String message = thrown == null ? null : thrown.getMessage();
        return quote(message == null ? null : message.substring(0, Math.min(message.length(), MAX_MESSAGE_CHARS)));
    }
}
