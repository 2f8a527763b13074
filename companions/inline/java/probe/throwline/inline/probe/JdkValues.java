package throwline.inline.probe;

import java.io.ByteArrayOutputStream;
import java.io.CharArrayWriter;
import java.io.File;
import java.io.StringWriter;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.net.URL;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.Charset;
import java.nio.charset.CharsetEncoder;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.AbstractMap;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The JDK's classes that are values, each taken apart and made again through its public API. No other is ever made. */
final class JdkValues {
    private static final Map<String, Form<?>> FORMS = new LinkedHashMap<>();

    interface Step<A, B> {
        B apply(A argument) throws Exception;
    }

    static final class Form<T> {
        final Class<T> type;
        private final Step<T, Object[]> split;
        private final Step<Object[], T> join;

        private Form(Class<T> type, Step<T, Object[]> split, Step<Object[], T> join) {
            this.type = type;
            this.split = split;
            this.join = join;
        }

        Object[] parts(Object value) {
            return attempt(split, type.cast(value));
        }

        Object make(Object[] parts) {
            return attempt(join, parts);
        }
    }

    static {
        text(StringBuilder.class, StringBuilder::new);
        text(StringBuffer.class, StringBuffer::new);
        text(StringWriter.class, text -> new StringWriter().append(text));
        text(CharArrayWriter.class, text -> new CharArrayWriter().append(text));
        text(BigInteger.class, BigInteger::new);
        text(BigDecimal.class, BigDecimal::new);
        text(UUID.class, UUID::fromString);
        text(URI.class, URI::create);
        text(URL.class, text -> URI.create(text).toURL());
        text(File.class, File::new);
        text(Charset.class, Charset::forName);
        text(Instant.class, Instant::parse);
        text(Duration.class, Duration::parse);
        text(LocalDate.class, LocalDate::parse);
        text(LocalDateTime.class, LocalDateTime::parse);
        text(LocalTime.class, LocalTime::parse);
        text(OffsetDateTime.class, OffsetDateTime::parse);
        text(ZonedDateTime.class, ZonedDateTime::parse);
        text(Path.class, Paths::get);
        one(Locale.class, Locale::toLanguageTag, tag -> Locale.forLanguageTag((String) tag));
        one(Class.class, type -> type.getName(), name -> Restorer.load((String) name));
        one(CharsetEncoder.class, CharsetEncoder::charset, charset -> ((Charset) charset).newEncoder());
        one(Optional.class, optional -> optional.isPresent() ? optional.get() : null, Optional::ofNullable);
        one(AtomicInteger.class, AtomicInteger::get, value -> new AtomicInteger((Integer) value));
        one(AtomicLong.class, AtomicLong::get, value -> new AtomicLong((Long) value));
        one(AtomicBoolean.class, AtomicBoolean::get, value -> new AtomicBoolean((Boolean) value));
        one(BitSet.class, BitSet::toLongArray, words -> BitSet.valueOf((long[]) words));
        one(ByteArrayOutputStream.class, ByteArrayOutputStream::toByteArray, bytes -> {
            ByteArrayOutputStream stream = new ByteArrayOutputStream();
            stream.write((byte[]) bytes);
            return stream;
        });
        add(Map.Entry.class, entry -> new Object[] {entry.getKey(), entry.getValue()}, parts -> new AbstractMap.SimpleEntry<>(parts[0], parts[1]));
        add(Pattern.class, pattern -> new Object[] {pattern.pattern(), pattern.flags()}, parts -> Pattern.compile((String) parts[0], (Integer) parts[1]));
        add(Matcher.class, JdkValues::matcherParts, JdkValues::matcher);
        add(MatchResult.class, RestoredMatch::parts, RestoredMatch::new);
        add(ByteBuffer.class, JdkValues::bufferParts, JdkValues::buffer);
        add(Object.class, lock -> new Object[0], parts -> new Object());
    }

    private JdkValues() {}

    static boolean isOfJdk(Class<?> type) {
        return type.getClassLoader() == null || type == RestoredMatch.class || type.getName().matches("(java|jdk|sun)\\..*")
                || type.getClassLoader() == ClassLoader.getSystemClassLoader().getParent();
    }

    /** Null if the class has none. */
    static Form<?> of(Class<?> type) {
        return FORMS.values().stream()
                .filter(form -> form.type == type || form.type != Object.class && form.type.isAssignableFrom(type))
                .findFirst().orElse(null);
    }

    static Form<?> named(String name) {
        return FORMS.get(name);
    }

    private static <T> void add(Class<T> type, Step<T, Object[]> split, Step<Object[], T> join) {
        FORMS.put(type.getName(), new Form<>(type, split, join));
    }

    private static <T> void one(Class<T> type, Step<T, Object> split, Step<Object, T> join) {
        add(type, value -> new Object[] {split.apply(value)}, parts -> join.apply(parts[0]));
    }

    private static <T> void text(Class<T> type, Step<String, T> parse) {
        one(type, Object::toString, text -> parse.apply((String) text));
    }

    private static <A, B> B attempt(Step<A, B> step, A argument) {
        try {
            return step.apply(argument);
        } catch (Exception failure) {
            throw new IllegalStateException(failure.toString(), failure);
        }
    }

    /** A matcher does not tell its text, so the JVM is started with its package open. */
    private static Object[] matcherParts(Matcher matcher) throws ReflectiveOperationException {
        Field text = Matcher.class.getDeclaredField("text");
        text.setAccessible(true);
        int start = -1;
        int end = -1;
        try {
            start = matcher.start();
            end = matcher.end();
        } catch (IllegalStateException noMatch) {
            // Nothing else says whether it has a match.
        }
        return new Object[] {matcher.pattern(), text.get(matcher).toString(), matcher.regionStart(), matcher.regionEnd(), start, end};
    }

    private static Matcher matcher(Object[] parts) {
        Matcher matcher = ((Pattern) parts[0]).matcher((String) parts[1]).region((Integer) parts[2], (Integer) parts[3]);
        int start = (Integer) parts[4];
        int end = (Integer) parts[5];
        while (start >= 0 && matcher.find()) {
            if (matcher.start() == start && matcher.end() == end) {
                return matcher;
            }
        }
        if (start >= 0 && !matcher.matches()) {
            throw new IllegalStateException("the pattern no longer has the recorded match");
        }
        return matcher;
    }

    private static Object[] bufferParts(ByteBuffer buffer) {
        Snapshot.checkLength(buffer.capacity());
        ByteBuffer whole = buffer.duplicate();
        ((Buffer) whole).clear();
        byte[] bytes = new byte[whole.capacity()];
        whole.get(bytes);
        return new Object[] {bytes, buffer.position(), buffer.limit(), buffer.order() == ByteOrder.BIG_ENDIAN};
    }

    private static ByteBuffer buffer(Object[] parts) {
        ByteOrder order = (Boolean) parts[3] ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        return ByteBuffer.wrap((byte[]) parts[0], (Integer) parts[1], (Integer) parts[2] - (Integer) parts[1]).order(order);
    }
}
