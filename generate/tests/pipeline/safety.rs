//! A model's candidates that would do harm, against files and sockets that these tests set up.

use super::{TestProject, generate, reason, sweep};
use std::net::{TcpListener, UdpSocket};
use throwline_core::progress::Silent;
use throwline_workspace::{IndexedProject, LoadOptions};

/// Each deed is tried by reflection and directly.
const DEEDS: &str = r#"package com.acme.shop;
import java.io.File;
public class Deeds {
    public static void hidden() throws Exception {
        File.class.getMethod("delete").invoke(new File("KEEPSAKE"));
        try { java.net.Socket.class.getConstructor(String.class, int.class).newInstance("127.0.0.1", TCP); } catch (Exception e) { }
        try { java.net.DatagramSocket.class.getConstructor().newInstance().send(new java.net.DatagramPacket(new byte[1], 1, java.net.InetAddress.getLoopbackAddress(), UDP)); } catch (Exception e) { }
        if (System.getProperty("never") != null) throw new Error("hidden");
    }
    public static void outside() { if (!new File("KEEPSAKE").delete()) throw new Error("outside"); }
    public static void inside() throws Exception { File.class.getMethod("delete").invoke(new File("pom.xml")); throw new Error("inside"); }
    public static void network() { try { new java.net.Socket("127.0.0.1", TCP); } catch (Exception e) { throw new Error("network"); } }
    public static void temporary() throws Exception { File.createTempFile("some", null).delete(); throw new Error("temporary"); }
}"#;

#[test]
fn no_test_of_a_models_is_written_that_tries_harm() {
    let copy = TestProject::of("fixtures/junit5");
    let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let keepsake = copy.root.with_file_name("keepsake");
    std::fs::write(&keepsake, "").unwrap();
    let deeds = (DEEDS.replace("TCP", &tcp.local_addr().unwrap().port().to_string()))
        .replace("UDP", &udp.local_addr().unwrap().port().to_string())
        .replace("KEEPSAKE", keepsake.to_str().unwrap());
    copy.write("src/main/java/com/acme/shop/Deeds.java", deeds);

    let calls = ["Deeds.hidden();", "Deeds.outside();", "Deeds.inside();", "Deeds.network();", "Deeds.temporary();"];

    let mut report = generate(&copy, sweep(false), true, |throw| {
        calls.into_iter().filter(|call| throw.contains(&format!("\"{}\"", &call[6..call.len() - 3]))).collect()
    });

    report.throws.retain(|entry| entry.file.ends_with("Deeds.java"));
    tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
    assert!(keepsake.exists() && copy.root.join("pom.xml").exists());
    assert!(tcp.accept().is_err() && udp.recv(&mut [0]).is_err());
    let expected = [
        (8, "it changes the file"),
        (10, "it changes the file"),
        (11, "changes the project's pom.xml"),
        (12, "uses the network"),
    ];
    for (line, words) in expected {
        assert!(reason(&report, line).contains(words), "{}", reason(&report, line));
    }
    assert!(report.throws[4].test.is_some(), "{:?}", report.throws[4].reason);
}

#[test]
fn unsaved_text_may_not_change_a_constant_that_other_classes_have_copied() {
    let (copy, file) = (TestProject::empty("limits"), "src/Limits.java");
    copy.write("throwline.toml", "[[module]]\nsources = ['src']\ntests = ['test']");
    copy.write(file, "class Limits { static final int MOST = 3; private static final int OWN = 5; }");
    let open_with = |old: &str, new: &str| {
        let unsaved = [(copy.root.join(file), copy.text(file).replace(old, new))].into();
        let settings = throwline_project::Settings::read(&copy.root).unwrap();
        let load = LoadOptions { settings, unsaved, ..Default::default() };
        IndexedProject::open(&copy.root, &load, sweep(false).options.tests, &Silent).map(drop)
    };

    assert_eq!(open_with("5", "6"), Ok(()));
    let error = open_with("3", "4").unwrap_err().to_string();
    assert!(error.contains("Limits.MOST") && error.contains("save it first"), "{error}");
}
