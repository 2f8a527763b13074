package throwline.probe;

/**
 * Values as words without spaces: a letter for the type, then the value. {@code core/src/literal.rs}
 * is the other end.
 */
public final class Tokens {
    /** A longer text or array is not worth a place in a test. */
    public static final int MAX_LENGTH = 8192;
    private static final char[] DIGITS = "0123456789abcdef".toCharArray();

    private Tokens() {}

    /** Null for a value that has no literal. */
    public static String of(Object value) {
        if (value == null) {
            return "n";
        } else if (value instanceof String) {
            return text('s', (String) value);
        } else if (value instanceof char[]) {
            return text('h', new String((char[]) value));
        } else if (value instanceof byte[]) {
            return bytes((byte[]) value);
        } else if (value instanceof Class) {
            return "k" + ((Class<?>) value).getName();
        } else if (value instanceof Boolean) {
            return (Boolean) value ? "Z1" : "Z0";
        } else if (value instanceof Character) {
            return "C" + (int) (Character) value;
        } else if (value instanceof Float || value instanceof Double) {
            return (value instanceof Float ? "F" : "D") + Double.doubleToLongBits(((Number) value).doubleValue());
        }
        String letter = value instanceof Integer ? "I" : value instanceof Long ? "J"
                : value instanceof Byte ? "B" : value instanceof Short ? "S" : null;
        return letter == null ? null : letter + value;
    }

    /** Reads any token but that of a class. */
    public static Object read(String token) {
        String rest = token.substring(1);
        switch (token.charAt(0)) {
            case 'n': return null;
            case 's': return unescaped(rest).intern();
            case 'h': return unescaped(rest).toCharArray();
            case 'y': return unhex(rest);
            case 'Z': return rest.equals("1");
            case 'B': return (byte) Long.parseLong(rest);
            case 'S': return (short) Long.parseLong(rest);
            case 'C': return (char) Long.parseLong(rest);
            case 'I': return (int) Long.parseLong(rest);
            case 'J': return Long.parseLong(rest);
            case 'F': return (float) Double.longBitsToDouble(Long.parseLong(rest));
            case 'D': return Double.longBitsToDouble(Long.parseLong(rest));
            default: throw new IllegalArgumentException("unknown token " + token);
        }
    }

    /** A token is also the inside of a JSON string, so it holds no quote and no backslash. */
    private static String text(char letter, String text) {
        if (text.length() > MAX_LENGTH) {
            return null;
        }
        StringBuilder token = new StringBuilder().append(letter);
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c > ' ' && c < '~' && c != '"' && c != '\\') {
                token.append(c);
            } else {
                token.append('~').append(Integer.toHexString(0x10000 | c), 1, 5);
            }
        }
        return token.toString();
    }

    private static String unescaped(String escaped) {
        StringBuilder text = new StringBuilder(escaped.length());
        for (int i = 0; i < escaped.length(); i++) {
            char c = escaped.charAt(i);
            if (c == '~') {
                c = (char) Integer.parseInt(escaped.substring(i + 1, i + 5), 16);
                i += 4;
            }
            text.append(c);
        }
        return text.toString();
    }

    private static String bytes(byte[] bytes) {
        if (bytes.length > MAX_LENGTH) {
            return null;
        }
        StringBuilder token = new StringBuilder("y");
        for (byte each : bytes) {
            token.append(DIGITS[each >> 4 & 15]).append(DIGITS[each & 15]);
        }
        return token.toString();
    }

    private static byte[] unhex(String hex) {
        byte[] bytes = new byte[hex.length() / 2];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (Character.digit(hex.charAt(2 * i), 16) << 4 | Character.digit(hex.charAt(2 * i + 1), 16));
        }
        return bytes;
    }
}
