package throwline.inline.probe;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reads the JSON that throwline has checked and written compactly, with ints as its only numbers. The boot class path
 * can have no library.
 */
public final class JsonReader {
    private final String text;
    private int at;

    private JsonReader(String text) {
        this.text = text;
    }

    /** An object is a map in the order of its keys. */
    public static Object read(String text) {
        return new JsonReader(text).value();
    }

    private Object value() {
        if (takes("[")) {
            List<Object> items = new ArrayList<>();
            while (!takes("]")) {
                takes(",");
                items.add(value());
            }
            return items;
        } else if (takes("{")) {
            Map<Object, Object> members = new TreeMap<>();
            while (!takes("}")) {
                takes(",");
                Object name = value();
                takes(":");
                members.put(name, value());
            }
            return members;
        } else if (takes("\"")) {
            return string();
        } else if (takes("null")) {
            return null;
        } else if (takes("true")) {
            return true;
        } else if (takes("false")) {
            return false;
        }
        int start = at;
        while (at < text.length() && "-0123456789".indexOf(text.charAt(at)) >= 0) {
            at++;
        }
        return Integer.valueOf(text.substring(start, at));
    }

    private String string() {
        StringBuilder string = new StringBuilder();
        while (!takes("\"")) {
            if (takes("\\u")) {
                string.append((char) Integer.parseInt(text.substring(at, at + 4), 16));
                at += 4;
            } else if (takes("\\")) {
                string.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(text.charAt(at++))));
            } else {
                string.append(text.charAt(at++));
            }
        }
        return string.toString();
    }

    private boolean takes(String token) {
        boolean isNext = text.startsWith(token, at);
        at += isNext ? token.length() : 0;
        return isNext;
    }
}
