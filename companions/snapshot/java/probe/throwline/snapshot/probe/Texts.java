package throwline.snapshot.probe;

import java.io.File;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.regex.Pattern;

/** Text as JSON: bounded, and with placeholders for what differs between machines and days. */
final class Texts {
    static final int MOST_READ = 1 << 18;
    private static final int MOST_SHOWN = 500;
    private static final int INNER_READ = 2048;
    private static final int INNER_SHOWN = 100;

    private static final String PROJECT = System.getProperty("throwline.snapshot.project");
    private static final String TEMPORARY = new File(System.getProperty("java.io.tmpdir")).getPath() + File.separator;
    private static final Pattern TEMPORARY_FILE = Pattern.compile(Pattern.quote(TEMPORARY) + "[\\w.-]*\\d[\\w.-]*");
    /** In UTC: asking for the default zone would fix it before a test can set it. */
    private static final String TODAY = Instant.now().atOffset(ZoneOffset.UTC).toLocalDate().toString();
    private static final Pattern NOW = Pattern.compile(TODAY + "([T ]\\d\\d:\\d\\d(:\\d\\d([.,]\\d+)?)?)?");
    /** As {@code Object.toString} writes it, but not an e-mail address. */
    private static final Pattern HASH = Pattern.compile("(?<=[\\w;])@[0-9a-f]{5,8}(?![\\w-]|\\.\\w)");

    private Texts() {}

    static String describe(String text, boolean isOutermost) {
        if (text.length() <= (isOutermost ? MOST_SHOWN : INNER_SHOWN)) {
            return quote(withPlaceholders(text));
        }
        String members = members(text, isOutermost);
        return members.endsWith("\"") ? members.substring(",\"text\":".length()) : "{\"class\":\"java.lang.String\"" + members + "}";
    }

    /** The members of a JSON object, each after a comma. A text that is cut has its digest and size too. */
    static String members(CharSequence whole, boolean isOutermost) {
        int read = Math.min(whole.length(), isOutermost ? MOST_READ : INNER_READ);
        int shown = isOutermost ? MOST_SHOWN : INNER_SHOWN;
        String text = withPlaceholders(whole.subSequence(0, read).toString());
        if (text.length() <= shown) {
            return ",\"text\":" + quote(text);
        }
        return ",\"text\":" + quote(text.substring(0, shown)) + ",\"digest\":" + digest(text.hashCode())
                + ",\"size\":" + (text.length() + whole.length() - read);
    }

    static String digest(int hash) {
        return "\"" + Integer.toHexString(hash) + "\"";
    }

    static String quote(String text) {
        if (text == null) {
            return "null";
        }
        int plain = 0;
        while (plain < text.length() && isPlain(text.charAt(plain))) {
            plain++;
        }
        StringBuilder quoted = new StringBuilder(text.length() + 2).append('"').append(text.substring(0, plain));
        for (int i = plain; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isHighSurrogate(c) && i + 1 < text.length() && Character.isLowSurrogate(text.charAt(i + 1))) {
                quoted.append(c).append(text.charAt(++i));
            } else if (!isPlain(c)) {
                // Half a pair is no Unicode, so it stays an escape for the reader too.
                quoted.append(Character.isSurrogate(c) ? "\\\\u" : "\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }

    private static boolean isPlain(char c) {
        return c >= ' ' && c != '"' && c != '\\' && !Character.isSurrogate(c);
    }

    private static String withPlaceholders(String original) {
        String text = original.contains(PROJECT) ? original.replace(PROJECT, "${project}") : original;
        text = text.contains(TEMPORARY) ? TEMPORARY_FILE.matcher(text).replaceAll("\\${temporary}") : text;
        text = text.contains(TODAY) ? NOW.matcher(text).replaceAll("\\${now}") : text;
        return text.indexOf('@') >= 0 ? HASH.matcher(text).replaceAll("@\\${hash}") : text;
    }
}
