package throwline.snapshot.probe;

import java.util.ArrayList;
import java.util.List;

/**
 * A value's JSON, as parts that cannot change. Most are taken only to see that a call left the value as it was, which
 * their parts show without being joined.
 */
final class Description {
    /** The next part is a user's text, which is not yet cut or quoted. */
    private enum Text {
        OUTERMOST, INNER
    }

    private final List<Object> parts = new ArrayList<>(48);

    /** {@code json} is a string of JSON, or null, a {@code Boolean} or an {@code Integer}. */
    Description add(Object json) {
        parts.add(json);
        return this;
    }

    void addText(String text, boolean isOutermost) {
        add(isOutermost ? Text.OUTERMOST : Text.INNER).add(text);
    }

    int size() {
        return parts.size();
    }

    void truncate(int kept) {
        parts.subList(kept, parts.size()).clear();
    }

    boolean readsAs(Description other) {
        // Two texts may differ only in what is cut off or masked.
        return parts.equals(other.parts) || json().equals(other.json());
    }

    String json() {
        StringBuilder json = new StringBuilder(parts.size() * 16);
        for (int i = 0; i < parts.size(); i++) {
            Object part = parts.get(i);
            json.append(part instanceof Text ? Texts.describe((String) parts.get(++i), part == Text.OUTERMOST) : String.valueOf(part));
        }
        return json.toString();
    }
}
