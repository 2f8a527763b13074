package throwline.boundary;

import java.util.Arrays;

/**
 * A value's JSON, as parts that cannot change. Most are taken only to see that a call left the value as it was, which
 * their parts show without being joined.
 */
final class Description {
    /** The next part is a user's text, which is not yet cut or quoted. */
    private enum Text {
        OUTERMOST, INNER
    }

    private Object[] parts = new Object[48];
    private int size;

    /** {@code json} is a string of JSON, or null, a {@code Boolean} or an {@code Integer}. */
    Description add(Object json) {
        if (size == parts.length) {
            parts = Arrays.copyOf(parts, size * 2);
        }
        parts[size++] = json;
        return this;
    }

    void addText(String text, boolean isOutermost) {
        add(isOutermost ? Text.OUTERMOST : Text.INNER).add(text);
    }

    int size() {
        return size;
    }

    void truncate(int kept) {
        size = kept;
    }

    boolean readsAs(Description other) {
        int same = 0;
        while (size == other.size && same < size && (parts[same] == other.parts[same] || parts[same] != null && parts[same].equals(other.parts[same]))) {
            same++;
        }
        // Two texts may differ only in what is cut off or masked.
        return size == other.size && same == size || json().equals(other.json());
    }

    String json() {
        StringBuilder json = new StringBuilder(size * 16);
        for (int i = 0; i < size; i++) {
            Object part = parts[i];
            json.append(part instanceof Text ? Texts.describe((String) parts[++i], part == Text.OUTERMOST) : String.valueOf(part));
        }
        return json.toString();
    }
}
