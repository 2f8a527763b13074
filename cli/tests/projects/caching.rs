//! A second run does only what an edit calls for, and says what a first run would.

use super::*;

const MONEY: &str = "src/main/java/com/acme/bank/Money.java";
const MONEY_TEST: &str = "package com.acme.bank;
    class MoneyTest { @org.junit.jupiter.api.Test void tries() throws Exception {
        try { Money.parse(java.nio.file.Files.readString(java.nio.file.Path.of(\"data/amount\"))); }
        catch (RuntimeException e) { }
    } }";

#[test]
fn only_the_tests_that_an_edit_can_affect_run_again() {
    let copy = Copy::example();
    copy.write("src/test/java/com/acme/bank/MoneyTest.java", MONEY_TEST);
    copy.write("data/amount", "1.00");
    let scan = |expected: &str| {
        let ran = copy.run(&["scan", "--format", "json"]).ended(0);
        assert!(ran.stderr.contains(expected) && (ran.stderr.is_empty() == expected.is_empty()), "{}", ran.stderr);
        ran.json()
    };
    let first = scan("Running the tests of app\n");
    copy.write("report.json", first.to_string());
    assert_eq!(scan(""), first);

    // A method and a throw ahead of all others give every one of them another id.
    copy.edit(ACCOUNT, "public class Account {", "public class Account {\n static void first() { throw new Error(); }");
    let edited = scan("Running the tests of app: 1 of 2 classes");
    assert_eq!(edited, copy.report(&["scan", "--no-cache"]));

    copy.edit(MONEY, "parse(String text) {", "parse(String text) {\n if (text.length() == 4) throw new Error();");
    assert_eq!(scan("1 of 2 classes")["summary"]["covered"], edited["summary"]["covered"].as_u64().unwrap() + 1);

    copy.write("data/amount", "1.000");
    let with_other_data = scan("Running the tests of app\n");
    std::fs::remove_dir_all(copy.root.join(".throwline/build")).unwrap();
    assert_eq!(scan("Compiling"), with_other_data);
    for file in std::fs::read_dir(copy.root.join(".throwline/cache")).unwrap().map(|entry| entry.unwrap().path()) {
        std::fs::write(&file, &std::fs::read(&file).unwrap()[..60]).unwrap();
    }
    assert_eq!(scan("Running the tests of app\n"), with_other_data);
}
