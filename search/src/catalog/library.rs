//! The parts of the JDK that a search may use. They all exist in Java 7 unless a compile error says
//! otherwise, and none touches a file, the network or a clock.

use super::Kind;

pub const SCRATCH_FILE: &str = "throwline.runner.ScratchFiles#file(java.lang.String,[B)";
pub const SCRATCH_ABSENT: &str = "throwline.runner.ScratchFiles#absent(java.lang.String)";
pub const SCRATCH_FOLDER: &str = "throwline.runner.ScratchFiles#folder(java.lang.String)";
pub const NEW_FILE: &str = "java.io.File#<init>(java.lang.String)";
pub const FILE_PATH: &str = "java.io.File#getPath()";
pub const AS_LIST: &str = "java.util.Arrays#asList([Ljava.lang.Object;)";
pub const COPIES: &str = "java.util.Collections#nCopies(int,java.lang.Object)";
pub const TO_PATH: &str = "java.io.File#toPath()";
pub const NEW_MAP: &str = "java.util.HashMap#<init>()";
pub const PUT: &str = "java.util.Map#put(java.lang.Object,java.lang.Object)";
pub const SINGLETON_LIST: &str = "java.util.Collections#singletonList(java.lang.Object)";
pub const NEW_STRING_READER: &str = "java.io.StringReader#<init>(java.lang.String)";
pub const NEW_SET: &str = "java.util.HashSet#<init>(java.util.Collection)";
pub const OPTIONAL_EMPTY: &str = "java.util.Optional#empty()";
pub const NEW_OBJECT: &str = "java.lang.Object#<init>()";
pub const OPTIONAL_OF: &str = "java.util.Optional#of(java.lang.Object)";
pub const NEW_FUTURE: &str = "java.util.concurrent.CompletableFuture#<init>()";
pub const COMPLETED_FUTURE: &str = "java.util.concurrent.CompletableFuture#completedFuture(java.lang.Object)";
pub const FAIL_FUTURE: &str = "java.util.concurrent.CompletableFuture#completeExceptionally(java.lang.Throwable)";
pub const ERROR: &str = "java.lang.Error";
pub const NEW_RUNTIME_EXCEPTION: &str = "java.lang.RuntimeException#<init>(java.lang.String)";
pub const FAILED_INVOCATION: &str = "java.lang.reflect.InvocationTargetException";
pub const UUID: &str = "123e4567-e89b-12d3-a456-426614174000";
/// JSON Web Tokens without claims, which no scanner takes for a secret: one with a wrong signature, and one with none.
pub const WEB_TOKENS: [&str; 2] = ["eyJhbGciOiJIUzI1NiJ9.e30.wrong-signature0", "eyJhbGciOiJub25lIn0.e30."];
const OTHER_UUID: &str = "00000000-0000-0000-0000-000000000002";

/// Ways to make a value.
pub const MAKERS: &[&str] = &[
    SCRATCH_FILE,
    SCRATCH_ABSENT,
    SCRATCH_FOLDER,
    NEW_FILE,
    AS_LIST,
    NEW_SET,
    TO_PATH,
    "java.io.RandomAccessFile#<init>(java.io.File,java.lang.String)",
    NEW_STRING_READER,
    "java.io.StringWriter#<init>()",
    "java.io.BufferedReader#<init>(java.io.Reader)",
    "java.io.PrintWriter#<init>(java.io.Writer)",
    "java.io.PrintStream#<init>(java.io.OutputStream)",
    "java.io.ByteArrayInputStream#<init>([B)",
    "java.io.ByteArrayOutputStream#<init>()",
    "java.io.PushbackInputStream#<init>(java.io.InputStream)",
    "java.io.DataInputStream#<init>(java.io.InputStream)",
    "java.io.DataOutputStream#<init>(java.io.OutputStream)",
    "java.io.IOException#<init>(java.lang.String)",
    NEW_OBJECT,
    "java.lang.StringBuilder#<init>()",
    "java.lang.StringBuffer#<init>()",
    NEW_RUNTIME_EXCEPTION,
    "java.lang.IllegalArgumentException#<init>(java.lang.String)",
    "java.lang.IllegalStateException#<init>(java.lang.String)",
    "java.lang.UnsupportedOperationException#<init>(java.lang.String)",
    "java.lang.Error#<init>(java.lang.String)",
    "java.math.BigDecimal#<init>(java.lang.String)",
    "java.math.BigInteger#<init>(java.lang.String)",
    "java.math.BigInteger#valueOf(long)",
    "java.net.URI#create(java.lang.String)",
    "java.nio.ByteBuffer#wrap([B)",
    "java.nio.CharBuffer#wrap([C)",
    "java.nio.charset.StandardCharsets#UTF_8",
    "java.nio.charset.StandardCharsets#US_ASCII",
    "java.text.ParsePosition#<init>(int)",
    "java.time.Duration#ofSeconds(long)",
    "java.time.Instant#parse(java.lang.CharSequence)",
    "java.time.LocalDate#parse(java.lang.CharSequence)",
    "java.time.ZoneOffset#UTC",
    "java.util.ArrayList#<init>()",
    "java.util.ArrayDeque#<init>()",
    NEW_MAP,
    "java.util.HashSet#<init>()",
    "java.util.TreeMap#<init>()",
    "java.util.Properties#<init>()",
    SINGLETON_LIST,
    "java.util.Collections#singleton(java.lang.Object)",
    "java.util.Collections#singletonMap(java.lang.Object,java.lang.Object)",
    "java.util.Collection#iterator()",
    "java.util.List#listIterator()",
    NEW_DATE,
    "java.util.Locale#ROOT",
    OPTIONAL_EMPTY,
    OPTIONAL_OF,
    "java.util.TimeZone#getTimeZone(java.lang.String)",
    "java.util.regex.Pattern#compile(java.lang.String)",
];

/// Makers that a search gets only if a method of the project takes their class. They would make a poor `Object`.
pub const SPECIAL_MAKERS: &[&str] = &[
    "java.time.Clock#fixed(java.time.Instant,java.time.ZoneId)",
    "java.time.LocalDateTime#parse(java.lang.CharSequence)",
    "java.time.LocalTime#parse(java.lang.CharSequence)",
    "java.time.OffsetDateTime#parse(java.lang.CharSequence)",
    "java.time.Period#ofDays(int)",
    "java.time.Year#of(int)",
    "java.time.YearMonth#parse(java.lang.CharSequence)",
    "java.time.ZonedDateTime#parse(java.lang.CharSequence)",
    "java.time.OffsetTime#parse(java.lang.CharSequence)",
    "java.sql.Date#valueOf(java.lang.String)",
    "java.sql.Time#valueOf(java.lang.String)",
    "java.sql.Timestamp#valueOf(java.lang.String)",
    "java.util.Currency#getInstance(java.lang.String)",
    "java.util.EnumMap#<init>(java.lang.Class)",
    "java.util.EnumSet#noneOf(java.lang.Class)",
    "java.util.EnumSet#of(java.lang.Enum)",
    "java.util.LinkedHashMap#<init>()",
    "java.util.LinkedList#<init>()",
    "java.util.TreeSet#<init>()",
    "java.security.SecureRandom#<init>()",
    "java.util.Random#<init>(long)",
    "java.util.UUID#fromString(java.lang.String)",
    "java.util.OptionalDouble#empty()",
    "java.util.OptionalInt#empty()",
    "java.util.OptionalLong#empty()",
    "javax.crypto.spec.IvParameterSpec#<init>([B)",
    NEW_FUTURE,
];

/// Likewise for the classes that have no constructor to call.
pub const USUAL_INSTANCES: &[(&str, &str)] = &[
    ("java.net.InetAddress", "java.net.InetAddress#getLoopbackAddress()"),
    ("java.text.DateFormat", NEW_DATE_FORMAT),
    ("java.text.NumberFormat", NEW_NUMBER_FORMAT),
    ("java.time.format.DateTimeFormatter", "java.time.format.DateTimeFormatter#ISO_LOCAL_DATE"),
];
const NEW_DATE_FORMAT: &str = "java.text.SimpleDateFormat#<init>(java.lang.String)";
const NEW_NUMBER_FORMAT: &str = "java.text.DecimalFormat#<init>(java.lang.String)";

/// Each kind of collection, with the constructor that makes a copy which can be changed.
pub const MODIFIABLE_COPIES: &[(&str, &str)] = &[
    ("java.util.List", "java.util.ArrayList#<init>(java.util.Collection)"),
    ("java.util.Map", "java.util.HashMap#<init>(java.util.Map)"),
    ("java.util.Set", NEW_SET),
];

/// Each kind of member and its class of reflection, with the method of `Class` that gives its objects.
pub const REFLECTING: &[(Kind, &str, &str)] = &[
    (Kind::Constructor, "java.lang.reflect.Constructor", "java.lang.Class#getDeclaredConstructor([Ljava.lang.Class;)"),
    (Kind::Read, "java.lang.reflect.Field", "java.lang.Class#getDeclaredField(java.lang.String)"),
    (
        Kind::Method,
        "java.lang.reflect.Method",
        "java.lang.Class#getDeclaredMethod(java.lang.String,[Ljava.lang.Class;)",
    ),
];

pub const NEW_DATE: &str = "java.util.Date#<init>(long)";

/// `lookup()` would see the search's own class, and not the test's.
pub const PUBLIC_LOOKUP: &str = "java.lang.invoke.MethodHandles#publicLookup()";

/// For an abstract exception that handlers often catch, the subclass that a mock throws.
const CONCRETE_FAILURES: [(&str, &str); 4] = [
    ("org.springframework.dao.DataAccessException", "org.springframework.dao.DataAccessResourceFailureException"),
    (
        "org.springframework.security.core.AuthenticationException",
        "org.springframework.security.authentication.BadCredentialsException",
    ),
    ("org.springframework.mail.MailException", "org.springframework.mail.MailSendException"),
    ("org.thymeleaf.exceptions.TemplateEngineException", "org.thymeleaf.exceptions.TemplateProcessingException"),
];

/// The class that a mock throws to get into a handler of this one.
pub fn failure_for(caught: &str) -> &str {
    CONCRETE_FAILURES.iter().find(|(class, _)| *class == caught).map_or(caught, |(_, concrete)| concrete)
}

/// For an interface that is a value and so gets no mock, a library's own plain implementation.
pub const IMPLEMENTATIONS: &[(&str, &str)] = &[
    ("org.springframework.data.domain.Page", "org.springframework.data.domain.PageImpl#<init>(java.util.List)"),
    ("org.springframework.data.domain.Slice", "org.springframework.data.domain.SliceImpl#<init>(java.util.List)"),
    ("org.springframework.data.domain.Pageable", "org.springframework.data.domain.PageRequest#of(int,int)"),
];

/// Whether a method of this name gives another value at each call.
pub fn varies(name: &str) -> bool {
    let tells_time =
        (name.starts_with("current") || name.contains("Current")) && (name.contains("Date") || name.contains("Time"));
    name == "now" || name == "today" || tells_time || name.contains("random") || name.contains("Random")
}

/// Reactor's classes have dozens of factories that block, never end, or fix the type argument. Only the plain ones serve.
pub fn is_usable_factory(class: &str, name: &str) -> bool {
    !varies(name) && (!class.starts_with("reactor.core.publisher.") || ["empty", "error", "just"].contains(&name))
}

/// Texts that suit a maker's parameter, the most ordinary first. Dates lie far from any day on which a test will run.
pub const EXAMPLES: &[(&str, usize, &str)] = &[
    (SCRATCH_FOLDER, 0, "folder"),
    (NEW_FILE, 0, "missing.txt"),
    (NEW_DATE_FORMAT, 0, "yyyy-MM-dd"),
    (NEW_NUMBER_FORMAT, 0, "0.00"),
    ("java.io.RandomAccessFile#<init>(java.io.File,java.lang.String)", 1, "r"),
    ("java.io.RandomAccessFile#<init>(java.io.File,java.lang.String)", 1, "rw"),
    ("java.math.BigDecimal#<init>(java.lang.String)", 0, "10"),
    ("java.math.BigDecimal#<init>(java.lang.String)", 0, "0"),
    ("java.math.BigDecimal#<init>(java.lang.String)", 0, "-0.01"),
    ("java.math.BigDecimal#<init>(java.lang.String)", 0, "1.5"),
    ("java.math.BigInteger#<init>(java.lang.String)", 0, "1"),
    ("java.math.BigInteger#<init>(java.lang.String)", 0, "0"),
    ("java.time.Instant#parse(java.lang.CharSequence)", 0, "2000-01-01T00:00:00Z"),
    ("java.time.Instant#parse(java.lang.CharSequence)", 0, "2999-01-01T00:00:00Z"),
    ("java.time.LocalDate#parse(java.lang.CharSequence)", 0, "2000-01-01"),
    ("java.time.LocalDate#parse(java.lang.CharSequence)", 0, "2999-01-01"),
    ("java.time.LocalDateTime#parse(java.lang.CharSequence)", 0, "2000-01-01T12:00"),
    ("java.time.LocalDateTime#parse(java.lang.CharSequence)", 0, "2999-01-01T12:00"),
    ("java.time.OffsetDateTime#parse(java.lang.CharSequence)", 0, "2000-01-01T12:00Z"),
    ("java.time.OffsetDateTime#parse(java.lang.CharSequence)", 0, "2999-01-01T12:00Z"),
    ("java.time.YearMonth#parse(java.lang.CharSequence)", 0, "2000-01"),
    ("java.time.YearMonth#parse(java.lang.CharSequence)", 0, "2999-01"),
    ("java.time.ZonedDateTime#parse(java.lang.CharSequence)", 0, "2000-01-01T12:00Z"),
    ("java.time.ZonedDateTime#parse(java.lang.CharSequence)", 0, "2999-01-01T12:00Z"),
    ("java.time.LocalTime#parse(java.lang.CharSequence)", 0, "12:00"),
    ("java.time.LocalTime#parse(java.lang.CharSequence)", 0, "18:00"),
    ("java.time.OffsetTime#parse(java.lang.CharSequence)", 0, "12:00Z"),
    ("java.time.OffsetTime#parse(java.lang.CharSequence)", 0, "18:00Z"),
    ("java.sql.Date#valueOf(java.lang.String)", 0, "2000-01-01"),
    ("java.sql.Date#valueOf(java.lang.String)", 0, "2999-01-01"),
    ("java.sql.Time#valueOf(java.lang.String)", 0, "12:00:00"),
    ("java.sql.Time#valueOf(java.lang.String)", 0, "18:00:00"),
    ("java.sql.Timestamp#valueOf(java.lang.String)", 0, "2000-01-01 12:00:00"),
    ("java.sql.Timestamp#valueOf(java.lang.String)", 0, "2999-01-01 12:00:00"),
    ("java.util.Currency#getInstance(java.lang.String)", 0, "EUR"),
    ("java.util.Currency#getInstance(java.lang.String)", 0, "USD"),
    ("java.util.UUID#fromString(java.lang.String)", 0, UUID),
    ("java.util.UUID#fromString(java.lang.String)", 0, OTHER_UUID),
    ("java.net.URI#create(java.lang.String)", 0, "https://example.com"),
    ("java.net.URI#create(java.lang.String)", 0, "urn:example"),
    ("java.util.TimeZone#getTimeZone(java.lang.String)", 0, "UTC"),
];

/// Calls on a value that is at hand.
pub const USES: &[&str] = &[
    FILE_PATH,
    "java.io.ByteArrayOutputStream#toByteArray()",
    "java.io.Closeable#close()",
    "java.lang.Iterable#iterator()",
    "java.util.Collection#add(java.lang.Object)",
    "java.util.Iterator#next()",
    PUT,
    "java.util.Map#values()",
    "java.util.Properties#setProperty(java.lang.String,java.lang.String)",
];

/// For parameters of type `Class`: one of each kind that code tends to tell apart.
pub const CLASSES: &[&str] = &[
    "java.lang.Object",
    "java.lang.String",
    "java.lang.Integer",
    "java.lang.Long",
    "java.lang.Double",
    "java.lang.Float",
    "java.lang.Byte",
    "java.lang.Short",
    "java.lang.Character",
    "java.lang.Boolean",
    "java.lang.Number",
    "java.lang.Class",
    "java.lang.Runnable",
    "java.math.BigDecimal",
    "java.math.BigInteger",
    "java.net.URI",
    "java.util.BitSet",
    "java.util.Currency",
    "java.util.Date",
    "java.util.EnumMap",
    "java.util.EnumSet",
    "java.util.List",
    "java.util.Map",
    "java.util.UUID",
    "java.util.concurrent.TimeUnit",
    "java.util.concurrent.atomic.AtomicInteger",
    "int",
    "[I",
    "[Ljava.lang.String;",
];
