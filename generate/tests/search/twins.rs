//! What a test gains from being set beside one that passes, with real Maven, z3 and JVMs.

use super::inputs::{assert_parts, swept};
use super::test_for;
use throwline_testkit::TestProject;

#[test]
fn a_test_has_one_fault_and_its_name_says_which() {
    let copy = TestProject::of("fixtures/junit5");
    let report = swept(
        &copy,
        r#"
        public static void route(String[] stops, String[] vans) {
            if (stops.length == 0) throw new IllegalArgumentException("no stops");
            if (vans.length == 0) throw new IllegalArgumentException("no vans"); }
        private final int floors = "a,b,c,d,e,f,g".split(",").length;
        public int above(int floor) {
            int next = floor + 1;
            if (next >= floors) throw new NoSuchElementException();
            return next; }
        public static final class Van {
            private final int axles; private final int doors;
            public Van(int axles, int doors) { this.axles = axles; this.doors = doors; }
            public boolean isLocked() { return doors == 7; }
            public boolean isBroken() { return axles == 9; } }
        public static void start(Van van) { if (van.isLocked() || van.isBroken()) throw new IllegalStateException("stuck"); }
        public static void weigh(String grams) {
            try { Integer.parseInt(grams.trim()); } catch (NumberFormatException e) { throw new IllegalStateException("no weight"); } }
        public static void keep(byte[] key, int days) { if (days > 30) throw new IllegalArgumentException("stale"); }
        public static void copy(java.io.Writer out) {
            try { out.write("goods"); out.flush(); } catch (java.io.IOException e) { throw new IllegalStateException("jammed", e); } }"#,
    );

    assert_parts(
        &copy,
        &report,
        &[
            ("no stops", "route(new String[0], new String[] {\"vans\"})"),
            ("NoSuchElementException", "ThrowsWhenFloorIsTooLarge"),
            ("NoSuchElementException", "above(6)"),
            ("no weight", "weigh(\"invalid-grams\")"),
            ("stale", "\"key\".getBytes("),
            ("jammed", "int length) throws IOException {"),
        ],
    );
    let stuck = test_for(&copy, &report, "stuck");
    let side = if stuck.contains(", 7)") { "WhenVanIsLocked()" } else { "WhenVanIsBroken()" };
    assert!(stuck.contains(side), "{stuck}");
}

#[test]
fn a_parser_gets_a_valid_text_that_is_spoilt_in_one_place() {
    let copy = TestProject::of("fixtures/junit5");
    copy.write(
        "src/test/java/com/acme/shop/DepotTest.java",
        "package com.acme.shop;\nclass DepotTest { @org.junit.jupiter.api.Test void reads() { Depot.read(\"14.2.33\"); } }",
    );
    let report = swept(
        &copy,
        r#"
        public static void read(String version) {
            String[] parts = version.split("[.]", -1);
            if (parts.length < 3) return;
            for (String part : parts) if (part.isEmpty()) throw new IllegalArgumentException("Invalid version (a part is empty)"); }"#,
    );

    assert_parts(&copy, &report, &[("a part is empty", "read(\"14.2.\")"), ("a part is empty", "WhenPartIsEmpty")]);
}

#[test]
fn a_test_has_what_later_checks_need_and_shows_its_faulty_text() {
    let copy = TestProject::of("fixtures/junit5");
    let report = swept(
        &copy,
        r#"
        public static final class Parcel {
            private String sender; private String receiver;
            public void from(String sender) { this.sender = sender; }
            public void to(String receiver) { this.receiver = receiver; }
            public void send() {
                if (sender == null) throw new IllegalStateException("no sender");
                if (receiver == null) throw new IllegalStateException("no receiver"); } }
        public static final String EXPRESS = "by-express";
        public static void ship(String speed) { if (speed.equals(EXPRESS)) throw new IllegalStateException("no courier"); }
        public static void label(String name) { if (name.isBlank()) throw new IllegalArgumentException("no label"); }
        public static void encode(String charset) {
            try { "goods".getBytes(charset); } catch (java.io.UnsupportedEncodingException e) { throw new IllegalStateException("garbled", e); } }"#,
    );

    assert_parts(
        &copy,
        &report,
        &[
            ("no sender", "parcel.to(\"receiver\");"),
            ("no courier", ".EXPRESS)"),
            ("no label", "label(\" \")"),
            ("garbled", "-charset\")"),
            ("garbled", "UnsupportedEncodingException.class, e.getCause()"),
        ],
    );
}
