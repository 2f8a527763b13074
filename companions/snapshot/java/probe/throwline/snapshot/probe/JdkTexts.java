package throwline.snapshot.probe;

import java.math.BigInteger;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Calendar;
import java.util.Date;
import java.util.TimeZone;
import java.util.regex.Pattern;

/** The JDK's objects that are best told as text. Each method expects an object whose own class is the JDK's. */
final class JdkTexts {
    /** Wide enough for any time zone, and for a date that was cut to its day. */
    private static final long NEAR_MILLIS = 36 * 3_600_000L;
    private static final Pattern IMMUTABLE = Pattern.compile("java\\.lang\\.(String|Boolean|Character|Byte|Short|Integer|Long|Float|Double|Class)"
            + "|java\\.math\\.Big\\w+|java\\.time\\.(?!Clock)\\w+|java\\.net\\.UR[IL]|java\\.io\\.File"
            + "|java\\.util\\.(Locale|UUID|Currency|Optional(Int|Long|Double)|regex\\.Pattern)");
    private static final Pattern PRINTABLE = Pattern.compile("java\\.util\\.(BitSet|concurrent\\.atomic\\.Atomic(Integer|Long|Boolean))"
            + "|java\\.lang\\.reflect\\.(Method|Field|Constructor)");
    private static final int MAX_NUMBER_BITS = 10_000;
    private static final ClassValue<Boolean> IS_IMMUTABLE = new ClassValue<Boolean>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            boolean isNamed = Path.class.isAssignableFrom(type) || Charset.class.isAssignableFrom(type);
            return IMMUTABLE.matcher(type.getName()).matches() || isNamed && Origin.of(type).side == Origin.Side.JDK;
        }
    };
    private static final ClassValue<Boolean> IS_PRINTABLE = new ClassValue<Boolean>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return isImmutable(type) || PRINTABLE.matcher(type.getName()).matches();
        }
    };

    private JdkTexts() {}

    static boolean isImmutable(Class<?> type) {
        return IS_IMMUTABLE.get(type);
    }

    /** Runs that follow each other agree on today's date, so repeating them would not show it to vary. */
    static boolean isNow(Object value) {
        if (value instanceof Long || value instanceof Date || value instanceof Calendar) {
            return Math.abs(millis(value) / 2 - System.currentTimeMillis() / 2) < NEAR_MILLIS / 2;
        } else if (value instanceof Instant) {
            return Math.abs(((Instant) value).getEpochSecond() - System.currentTimeMillis() / 1000) < NEAR_MILLIS / 1000;
        } else if (value instanceof TemporalAccessor && ((TemporalAccessor) value).isSupported(ChronoField.EPOCH_DAY)) {
            return Math.abs(LocalDate.from((TemporalAccessor) value).toEpochDay() - System.currentTimeMillis() / 86_400_000L) <= 1;
        }
        return false;
    }

    /** Null if it has none. */
    static CharSequence of(Object value) {
        if (value instanceof Class) {
            return Origin.of((Class<?>) value).name;
        } else if (value instanceof StringBuilder || value instanceof StringBuffer) {
            return (CharSequence) value;
        } else if (value instanceof char[]) {
            return CharBuffer.wrap((char[]) value);
        } else if (value instanceof byte[]) {
            byte[] bytes = (byte[]) value;
            return new String(bytes, 0, Math.min(bytes.length, Texts.MOST_READ), StandardCharsets.ISO_8859_1);
        } else if (value instanceof Date || value instanceof Calendar) {
            return Instant.ofEpochMilli(millis(value)).toString();
        } else if (value instanceof TimeZone) {
            return ((TimeZone) value).getID();
        } else if (value instanceof BigInteger && ((BigInteger) value).bitLength() > MAX_NUMBER_BITS) {
            return "a number with the hash " + value.hashCode();
        }
        return IS_PRINTABLE.get(value.getClass()) ? value.toString() : null;
    }

    /** Asking a date or a calendar settles its fields, so this asks a copy. */
    private static long millis(Object value) {
        return value instanceof Long ? (Long) value : value instanceof Date ? ((Date) ((Date) value).clone()).getTime()
                : ((Calendar) ((Calendar) value).clone()).getTimeInMillis();
    }
}
