//! The parts of the JDK that a search may use. They all exist in Java 7 unless a compile error says
//! otherwise, and none touches a file, the network or a clock.

pub const SCRATCH_FILE: &str = "throwline.runner.ScratchFiles#file(java.lang.String,[B)";
pub const SCRATCH_ABSENT: &str = "throwline.runner.ScratchFiles#absent(java.lang.String)";
pub const SCRATCH_FOLDER: &str = "throwline.runner.ScratchFiles#folder(java.lang.String)";
pub const NEW_FILE: &str = "java.io.File#<init>(java.lang.String)";
pub const FILE_PATH: &str = "java.io.File#getPath()";
pub const AS_LIST: &str = "java.util.Arrays#asList([Ljava.lang.Object;)";
pub const NEW_SET: &str = "java.util.HashSet#<init>(java.util.Collection)";

/// Ways to make a value.
pub const MAKERS: &[&str] = &[
    SCRATCH_FILE,
    SCRATCH_ABSENT,
    SCRATCH_FOLDER,
    NEW_FILE,
    AS_LIST,
    NEW_SET,
    "java.io.File#toPath()",
    "java.io.RandomAccessFile#<init>(java.io.File,java.lang.String)",
    "java.io.StringReader#<init>(java.lang.String)",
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
    "java.lang.Object#<init>()",
    "java.lang.StringBuilder#<init>()",
    "java.lang.StringBuffer#<init>()",
    "java.lang.RuntimeException#<init>(java.lang.String)",
    "java.lang.IllegalArgumentException#<init>(java.lang.String)",
    "java.lang.IllegalStateException#<init>(java.lang.String)",
    "java.lang.UnsupportedOperationException#<init>(java.lang.String)",
    "java.lang.Error#<init>(java.lang.String)",
    "java.math.BigDecimal#<init>(java.lang.String)",
    "java.math.BigInteger#valueOf(long)",
    "java.net.URI#create(java.lang.String)",
    "java.nio.ByteBuffer#wrap([B)",
    "java.nio.CharBuffer#wrap([C)",
    "java.nio.charset.StandardCharsets#UTF_8",
    "java.nio.charset.StandardCharsets#US_ASCII",
    "java.text.ParsePosition#<init>(int)",
    "java.time.Duration#ofSeconds(long)",
    "java.time.Instant#ofEpochSecond(long)",
    "java.time.LocalDate#ofEpochDay(long)",
    "java.time.ZoneOffset#UTC",
    "java.util.ArrayList#<init>()",
    "java.util.ArrayDeque#<init>()",
    "java.util.HashMap#<init>()",
    "java.util.HashSet#<init>()",
    "java.util.TreeMap#<init>()",
    "java.util.Properties#<init>()",
    "java.util.Collections#singletonList(java.lang.Object)",
    "java.util.Collections#singleton(java.lang.Object)",
    "java.util.Collections#singletonMap(java.lang.Object,java.lang.Object)",
    "java.util.Collection#iterator()",
    "java.util.List#listIterator()",
    "java.util.Date#<init>(long)",
    "java.util.Locale#ROOT",
    "java.util.Optional#empty()",
    "java.util.Optional#of(java.lang.Object)",
    "java.util.TimeZone#getTimeZone(java.lang.String)",
    "java.util.regex.Pattern#compile(java.lang.String)",
];

/// Makers that a search gets only if a method of the project takes their class. They would make a poor `Object`.
pub const SPECIAL_MAKERS: &[&str] = &[
    "java.util.OptionalDouble#empty()",
    "java.util.OptionalInt#empty()",
    "java.util.OptionalLong#empty()",
    "java.util.concurrent.CompletableFuture#<init>()",
];

/// Reactor's classes have dozens of factories that block, never end, or fix the type argument. Only the plain ones serve.
pub fn is_usable_factory(class: &str, name: &str) -> bool {
    !class.starts_with("reactor.core.publisher.") || ["empty", "error", "just"].contains(&name)
}

/// Texts that suit a maker's parameter.
pub const EXAMPLES: &[(&str, usize, &str)] = &[
    (SCRATCH_FOLDER, 0, "folder"),
    (NEW_FILE, 0, "missing.txt"),
    ("java.io.RandomAccessFile#<init>(java.io.File,java.lang.String)", 1, "r"),
    ("java.io.RandomAccessFile#<init>(java.io.File,java.lang.String)", 1, "rw"),
    ("java.math.BigDecimal#<init>(java.lang.String)", 0, "1.5"),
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
    "java.util.Map#put(java.lang.Object,java.lang.Object)",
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
