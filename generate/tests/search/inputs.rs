//! The kinds of input that the search can make, with real Maven, z3 and JVMs.

use super::{OPTIONS, search, test_for};
use throwline_core::report::Report;
use throwline_generate::TestConstraints;
use throwline_testkit::TestProject;
use throwline_workspace::Selection;

const DEPOT: &str = "src/main/java/com/acme/shop/Depot.java";

pub fn swept(copy: &TestProject, members: &str) -> Report {
    let imports = "import java.math.*; import java.time.*; import java.util.*; import java.util.regex.*;";
    copy.write(DEPOT, format!("package com.acme.shop; {imports}\npublic class Depot {{\n{members}\n}}"));
    search(copy, Selection::under(&copy.root, &[DEPOT.into()]).unwrap(), TestConstraints::default(), OPTIONS)
}

#[track_caller]
pub fn assert_parts(copy: &TestProject, report: &Report, expected: &[(&str, &str)]) {
    for (throw, part) in expected {
        let test = test_for(copy, report, throw);
        assert!(test.contains(part), "{part} in\n{test}");
    }
}

#[test]
fn type_arguments_inner_classes_and_abstract_classes_are_made_as_javac_wants_them() {
    let copy = TestProject::of("fixtures/junit5");
    copy.write("src/main/java/com/acme/shop/Object.java", "package com.acme.shop; interface Object { }");
    let report = swept(
        &copy,
        r#"
        public static final class Crate { }
        public static final class Van { public static List<Van> all() { return Arrays.asList(new Van()); } }
        public static class Stack extends ArrayList<Crate> {
            private static final long serialVersionUID = 1;
            public void seal() { if (size() > 1) throw new IllegalStateException("piled"); } }
        public static void load(Map<String, List<Crate>> crates) {
            for (List<Crate> some : crates.values()) if (!some.isEmpty()) throw new IllegalStateException("loaded"); }
        public static class Link<L extends Link<L>> {
            private L next;
            public Link(String label) { }
            public void attach(L other) { if (next != null) throw new IllegalStateException("attached"); next = other; } }
        public class Dock {
            public Dock(int doors) { if (doors > 6) throw new IllegalArgumentException("doors"); } }
        abstract static class Route {
            Route(int stops) { if (stops < 2) throw new IllegalArgumentException("stops"); }
            abstract java.lang.Object start();
            void skip(int count) { if (count < 0) throw new IllegalArgumentException("backwards"); } }"#,
    );

    assert_parts(
        &copy,
        &report,
        &[
            ("piled", "new Depot.Crate()"),
            ("loaded", "new Depot.Crate()"),
            ("attached", "class SampleLink extends Depot.Link<SampleLink>"),
            ("doors", "depot.new Dock(7)"),
            ("\"stops\"", "new Depot.Route(1) {"),
            ("backwards", "new Depot.Route(2) {"),
            ("backwards", "java.lang.Object start()"),
        ],
    );
}

#[test]
fn values_get_past_patterns_and_lookups_and_lie_just_past_their_limits() {
    let copy = TestProject::of("fixtures/junit5");
    let report = swept(
        &copy,
        r#"
        private static final Pattern PLATE = Pattern.compile("[A-Z]{2} \\d{3}");
        private final Map<String, Integer> zones = new HashMap<>();
        public Depot() { zones.put(new StringBuilder("htron").reverse().toString(), 1); }
        public static void park(String plate, int axles) {
            if (!PLATE.matcher(plate).matches()) throw new IllegalArgumentException("no plate");
            if (axles < 2) throw new IllegalArgumentException("few axles"); }
        public void enter(String zone) { if (zones.get(zone) != null) throw new IllegalStateException("known zone"); }
        public static void open(LocalTime at) { if (at.isBefore(LocalTime.of(6, 30))) throw new IllegalStateException("early"); }
        public static void pay(BigDecimal sum) { if (sum.compareTo(new BigDecimal("499.50")) > 0) throw new IllegalStateException("dear"); }
        public static void rest(EnumSet<DayOfWeek> days) { if (days.contains(DayOfWeek.FRIDAY)) throw new IllegalStateException("busy"); }
        public static final class Permit {
            private final String holder, code;
            public Permit(String holder, String code) { this.holder = holder; this.code = code; }
            public void check() {
                if (holder.isEmpty()) throw new IllegalStateException("no holder");
                if (code.length() != 6) throw new IllegalStateException("odd code"); } }
        public static void label(String text) { if (text.length() < 5) throw new IllegalArgumentException("short label"); }"#,
    );

    assert_parts(
        &copy,
        &report,
        &[
            // The other argument is valid, so that the test has one reason to fail.
            ("no plate", "park(\"invalid-plate\", 2)"),
            ("few axles", "park(\"AA 111\", 1)"),
            ("no holder", "Permit(\"\", \"a\".repeat(6))"),
            ("known zone", "enter(\"north\")"),
            ("early", "LocalTime.parse(\"06:29\")"),
            ("dear", "new BigDecimal(\"499.51\")"),
            ("busy", "EnumSet.of(DayOfWeek.FRIDAY)"),
            ("short label", "label(\"text\")"),
        ],
    );
}

#[test]
fn a_long_text_shows_its_length_on_java_8_too() {
    let copy = TestProject::of("fixtures/junit4");
    let report = swept(
        &copy,
        r#"public static void label(String text) { if (text.length() > 200) throw new IllegalArgumentException("long"); }"#,
    );

    assert_parts(&copy, &report, &[("\"long\"", "String.join(\"\", Collections.nCopies(201, \"a\"))")]);
}

#[test]
fn beans_are_filled_and_parsers_reflection_and_wide_interfaces_get_what_they_need() {
    let copy = TestProject::of("fixtures/junit5");
    let report = swept(
        &copy,
        r#"
        public static class Parcel {
            private String label, sender, note;
            private int grams;
            public String getLabel() { return label; } public void setLabel(String label) { this.label = label; }
            public String getSender() { return sender; } public void setSender(String sender) { this.sender = sender; }
            public String getNote() { return note; } public void setNote(String note) { this.note = note; }
            public int getGrams() { return grams; } public void setGrams(int grams) { this.grams = grams; } }
        public static String accept(Parcel parcel) {
            if (parcel.getGrams() > 900) throw new IllegalArgumentException("heavy");
            if (parcel.getSender() == null) throw new IllegalArgumentException("anonymous");
            return parcel.getLabel(); }
        public static int weigh(Parcel parcel) {
            try { return parcel.getGrams(); } catch (RuntimeException broken) { throw broken; } }
        private static final Pattern BAY = Pattern.compile(".* bay=\\[([0-9]+)]");
        public static void read(String line) {
            if (!line.startsWith("@load")) return;
            if (BAY.matcher(line).matches()) throw new IllegalStateException("no bays"); }
        public static void stamp(String mark) { if (mark == null) throw new NullPointerException("mark"); }
        public static void bind(java.lang.reflect.Field field) {
            if (field.getType() == int.class) throw new IllegalArgumentException("primitive"); }
        public static int peek(java.io.Reader manifest) throws java.io.IOException {
            try { return manifest.read(); } catch (StackOverflowError e) { throw new IllegalStateException("nested", e); } }
        public static void store(Object goods) {
            if (goods instanceof Map) for (Object key : ((Map<?, ?>) goods).keySet()) if (key == null) throw new Error("keyless"); }
        public static String manifest() { return "crates:" + 12 + ";seal:" + "intact".hashCode() + ";"; }
        public static void unload(String manifest) {
            String[] parts = manifest.split("[:;]");
            if (parts.length != 4 || parts[3].hashCode() != String.valueOf("intact".hashCode()).hashCode()) return;
            if (Integer.parseInt(parts[1]) > 500) throw new IllegalStateException("overloaded"); }
        public static void assign(long driverId, long vanId) { throw new UnsupportedOperationException("unassigned"); }
        public static void commit(java.sql.Connection connection) {
            try { connection.commit(); } catch (java.sql.SQLException e) { throw new IllegalStateException("lost", e); } }"#,
    );

    assert_parts(
        &copy,
        &report,
        &[
            ("heavy", "parcel.setGrams(901);"),
            ("heavy", "parcel.setSender(\"sender\");"),
            ("anonymous", "parcel.setLabel(\"label\");"),
            ("throw broken", "public int getGrams() {"),
            ("throw broken", "ThrowsWhenParcelFails"),
            ("\"mark\"", "assertEquals(\"mark\", e.getMessage());"),
            ("no bays", "read(\"@load bay=[1]\")"),
            ("primitive", ".class.getDeclaredField(\""),
            ("nested", "throw new StackOverflowError(\"simulated failure\");"),
            ("overloaded", "unload(\""),
            ("unassigned", "assign(1L, 2L)"),
            ("keyless", "(null, "),
            ("lost", "throw new SQLException(\"simulated failure\");"),
        ],
    );
    // The missing sender is the reason for the throw, and nothing reads the note.
    let anonymous = test_for(&copy, &report, "anonymous");
    assert!(anonymous.contains("setSender(null)") && !anonymous.contains("setNote"), "{anonymous}");
}

#[test]
fn files_resources_readers_and_numbers_inside_bytes_get_what_their_checks_need() {
    let copy = TestProject::of("fixtures/junit5");
    copy.write("src/test/resources/com/acme/rates.dat", "rates;v=7;checked=c0ffee");
    let report = swept(
        &copy,
        r#"
        public static void header(byte[] bytes) {
            int size = java.nio.ByteBuffer.wrap(bytes).getInt();
            if (size < 0) throw new IllegalArgumentException("negative size"); }
        public static void escape(String text) {
            for (char letter : text.toCharArray()) if (letter < 32) throw new IllegalArgumentException("control"); }
        public static void parse(java.io.Reader manifest) throws java.io.IOException {
            char[] buffer = new char[64];
            if (manifest.read(buffer, 0, 64) < 1) return;
            try { manifest.read(buffer, 0, 64); } catch (java.io.IOException e) { throw new IllegalStateException("cut off", e); } }
        public static void rates(java.io.File file) throws java.io.IOException {
            String[] parts = new String(java.nio.file.Files.readAllBytes(file.toPath()), "UTF-8").split(";");
            if (parts.length != 3 || parts[2].hashCode() != "checked=".concat(Integer.toHexString(0xc0ffee)).hashCode()) return;
            if (!parts[1].equals("v=7")) throw new IllegalStateException("other version"); }
        public static void tariff(String name) {
            if (Depot.class.getClassLoader().getResource(name) != null) throw new IllegalStateException("tariff exists"); }
        public interface Crane { int lift(); }
        public static void work(java.lang.reflect.Method step, Crane crane) throws IllegalAccessException {
            try { step.invoke(crane); } catch (java.lang.reflect.InvocationTargetException e) {
                if (e.getCause() instanceof RuntimeException) return;
                throw new IllegalStateException("collapsed", e); } }
        public static void stack(Map<String, Integer> crates) {
            if (crates.size() != 1) return;
            crates.clear();
            throw new IllegalStateException("cleared"); }
        public enum State { ACTIVE, GONE }
        public static void fill(State state, int kilos) {
            if (state.ordinal() + kilos < -5) throw new IllegalStateException("Zu groß für das Lager"); }
        public static void empty(int kilos) { if (kilos < 0) throw new IllegalStateException("D\u00e9j\u00e0 vide"); }
        public static void find(String className) {
            try { Class.forName(className); } catch (ClassNotFoundException e) { throw new IllegalStateException("Lookup failed", e); } }"#,
    );

    assert_parts(
        &copy,
        &report,
        &[
            ("negative size", "(byte) 0xff}"),
            ("control", "\\u001f"),
            ("cut off", "int count = super.read(buffer, offset, length);"),
            ("other version", "checked=c0ffee"),
            ("tariff exists", "tariff(\"com/acme/rates.dat\")"),
            ("collapsed", "throw new Error(\"simulated failure\");"),
            ("cleared", "HashMap<>("),
            ("das Lager", "State.ACTIVE"),
            ("das Lager", "\"Zu groß für das Lager\""),
            (" vide", "\"D\\u00e9j\\u00e0 vide\""),
            ("Lookup failed", "ThrowsWhenClassIsNotFound"),
        ],
    );
}

#[test]
fn the_text_at_fault_says_so_and_no_other_does() {
    let copy = TestProject::of("fixtures/junit5");
    copy.write(
        "src/test/java/com/acme/shop/DepotTest.java",
        "package com.acme.shop;\nclass DepotTest {\n    @org.junit.jupiter.api.Test void weighs() { Depot.weigh(Depot.Crate.maker().make()); }\n}\n",
    );
    let report = swept(
        &copy,
        r#"
        private final Map<String, Integer> zones = new HashMap<>();
        public int enter(String zone) { if (!zones.containsKey(zone)) throw new IllegalStateException("Zone not found: " + zone); return 1; }
        public static void scan(String token) {
            try { UUID.fromString(token); } catch (IllegalArgumentException e) { throw new IllegalStateException("scan failed"); } }
        public static void label(String fileName, String mark) {
            if (mark.isEmpty()) throw new IllegalArgumentException("Invalid label for " + fileName); }
        public static void pay(BigDecimal sum) { if (sum == null || sum.compareTo(BigDecimal.ZERO) <= 0) throw new IllegalArgumentException("no sum"); }
        public static void check(boolean holds, String note) { }
        public static void check(boolean holds, String note, String... details) { if (!holds) throw new IllegalStateException("unchecked"); }
        public interface Maker<T> { T make(); }
        public static final class Crate { private Crate() { } public static Maker<Crate> maker() { return Crate::new; } }
        public static void weigh(Crate crate) { }
        public static void load(Crate crate) { if (crate != null) throw new IllegalStateException("no room"); }"#,
    );

    assert_parts(
        &copy,
        &report,
        &[
            ("Zone not found", "enter(\"unknown-zone\")"),
            ("scan failed", "scan(\"invalid-token\")"),
            ("Invalid label", "label(\"file.txt\", \"\")"),
            ("no sum", "BigDecimal.ZERO"),
            ("unchecked", "check(false, \"note\", \"value\")"),
            ("no room", "Depot.Crate crate = Depot.Crate.maker().make();"),
        ],
    );
}

#[test]
fn limits_that_are_no_constants_are_found_and_classes_keep_to_their_bounds() {
    let copy = TestProject::of("fixtures/junit5");
    let report = swept(
        &copy,
        r#"
        private final int bays = "north,south,east,west,roof,yard,cellar".split(",").length;
        public void park(int vans) { if (vans > bays) throw new IllegalStateException("crowded"); }
        public static void rent(LocalDate from, LocalDate to) { if (from.isAfter(to)) throw new IllegalArgumentException("backwards"); }
        public static void ship(Date sent) { if (sent.after(new Date())) throw new IllegalArgumentException("not yet"); }
        public interface Cargo { }
        public static final class Crate implements Cargo { }
        @SafeVarargs public static void allow(Class<? extends Cargo>... kinds) {
            for (Class<?> kind : kinds) if (!kind.isInterface()) throw new IllegalArgumentException("no interface"); }"#,
    );

    assert_parts(
        &copy,
        &report,
        &[
            ("crowded", "park(8)"),
            ("not yet", "new Date(32472144000000L)"),
            ("backwards", "LocalDate.parse(\"2000-01-0"),
            ("no interface", "allow(Depot.Crate.class)"),
        ],
    );
}

#[test]
fn code_that_reflects_gets_a_class_with_the_one_trait_that_matters() {
    let copy = TestProject::of("fixtures/junit5");
    let report = swept(
        &copy,
        r#"
        public static Object make(Class<?> type) throws IllegalAccessException {
            try { return type.getDeclaredConstructor().newInstance(); }
            catch (NoSuchMethodException e) { throw new IllegalArgumentException("no way to make " + type.getName(), e); }
            catch (java.lang.reflect.InvocationTargetException e) { throw new IllegalStateException("making failed", e); }
            catch (InstantiationException e) { return null; } }
        public static Object read(java.lang.reflect.Field field, Object bean) throws IllegalAccessException {
            field.setAccessible(true);
            try { return field.get(bean); }
            catch (IllegalArgumentException e) { throw new IllegalStateException("unreadable", e); } }
        public static void list(Class<?> type) {
            if (!type.isEnum()) throw new IllegalArgumentException("constants"); }"#,
    );

    assert_parts(
        &copy,
        &report,
        &[
            ("no way to make", "ThrowsWhenClassHasNoDefaultConstructor"),
            ("no way to make", "Depot.make(WithoutDefaultConstructor.class)"),
            ("making failed", "ThrowsWhenConstructorThrows"),
            ("unreadable", "ThrowsWhenObjectHasWrongType"),
            ("unreadable", "Object bean = new Object();"),
            ("\"constants\"", "Depot.list(String.class)"),
        ],
    );
    let declared = report.throws.iter().filter_map(|entry| entry.test.as_ref()?.field.clone()).collect::<String>();
    assert!(declared.contains("public static class WithFailingConstructor {"), "{declared}");
}

#[test]
fn a_name_says_which_overload_and_side_of_a_condition_and_a_date_fits_its_pattern() {
    let copy = TestProject::of("fixtures/junit5");
    let report = swept(
        &copy,
        r#"
        public static void tag(String label, int count) {
            if (label == null) throw new NullPointerException("label"); /* first */ }
        public static void tag(String label, boolean fragile) {
            if (label == null) throw new NullPointerException("label"); /* second */ }
        public static void book(String date, String time) {
            LocalDateTime.parse(date + " " + time, java.time.format.DateTimeFormatter.ofPattern("dd.MM.yyyy HH:mm"));
            throw new IllegalStateException("booked out"); }
        private boolean mIsLocked;
        public void lock() { mIsLocked = true; }
        public void setSize(int size) { if (mIsLocked) throw new IllegalStateException("Size cannot be set. Depot is locked."); }
        public static void seize() { throw new IllegalAccessError("not yours"); }
        public static void page(int number, int size) {
            if (number < 0 || size <= 0) throw new IllegalArgumentException("no such page"); }"#,
    );

    assert_parts(
        &copy,
        &report,
        &[
            ("/* first */", "agWithIntThrowsWhenLabelIsNull"),
            ("/* second */", "agWithBooleanThrowsWhenLabelIsNull"),
            ("no such page", "ThrowsWhenSizeIsNotPositive()"),
            ("no such page", "Depot.page(1, 0)"),
            ("cannot be set", "ThrowsWhenDepotIsLocked()"),
            ("not yours", "assertThrows(IllegalAccessError.class"),
            ("booked out", "Depot.book(\"01.01.2000\", \"12:00\")"),
        ],
    );
}

#[test]
fn a_uuid_is_whole_a_key_is_one_byte_short_and_no_name_comes_from_the_jdks_null_check() {
    let copy = TestProject::of("fixtures/junit5");
    let report = swept(
        &copy,
        r#"
        private static UUID idOf(String text) {
            try { return UUID.fromString(text); } catch (IllegalArgumentException e) { return null; } }
        public static void trace(String parcel) { if (idOf(parcel) != null) throw new IllegalStateException("lost"); }
        public static void lock(byte[] inner, byte[] outer) {
            if (inner == null || inner.length != 16) throw new IllegalArgumentException("inner key");
            if (outer.length != 32) throw new IllegalArgumentException("outer key"); }
        public static void load(String file) {
            if (file == null) throw new NullPointerException("file");
            try { new Properties().load(Depot.class.getResourceAsStream("/" + file + ".list")); }
            catch (java.io.IOException | NullPointerException e) { throw new IllegalStateException("Could not load " + file, e); } }"#,
    );

    assert_parts(
        &copy,
        &report,
        &[
            ("lost", "Depot.trace(\"123e4567-e89b-12d3-a456-426614174000\")"),
            ("inner key", "lock(new byte[15], new byte[32])"),
            ("outer key", "lock(new byte[16], new byte[31])"),
        ],
    );
    let test = test_for(&copy, &report, "Could not load");
    assert!(!test.contains("InStream"), "{test}");
}

#[test]
fn a_search_goes_on_after_programs_have_used_up_the_open_files() {
    let copy = TestProject::of("fixtures/junit5");
    // Nothing closes the pipes, and no run of `listen` fires its throw.
    let report = swept(
        &copy,
        r#"
        public static void listen(int port) throws java.io.IOException {
            for (int i = 0; i < 30; i++) { java.nio.channels.Pipe.open(); }
            if (Integer.toString(port).length() > 40) throw new IllegalArgumentException("far"); }
        public static final class Van {
            public Van(String plate, String driver) { }
            public void load(int crates) { if (crates > 12) throw new IllegalArgumentException("heavy"); } }"#,
    );

    assert_parts(&copy, &report, &[("heavy", "(\"plate\", \"driver\")"), ("heavy", "load(13)")]);
}

#[test]
fn a_lambda_that_a_static_initialiser_has_stored_is_reached() {
    let copy = TestProject::of("fixtures/junit5");
    let report = swept(
        &copy,
        r#"
        private static final Map<String, java.util.function.IntConsumer> RULES = new HashMap<>();
        static { RULES.put("crate", Depot::weigh); }
        private static void weigh(int kilos) { if (kilos > 40) throw new IllegalArgumentException("heavy"); }
        public static void admit(String kind, int amount) { if (RULES.containsKey(kind)) RULES.get(kind).accept(amount); }
        public enum Gate {
            LOW(metres -> { if (metres > 3) throw new IllegalArgumentException("tall"); });
            private final java.util.function.IntConsumer rule;
            Gate(java.util.function.IntConsumer rule) { this.rule = rule; }
            public void pass(int metres) { rule.accept(metres); } }"#,
    );

    assert_parts(&copy, &report, &[("heavy", "admit(\"crate\", 41)"), ("tall", "pass(4)")]);
}
