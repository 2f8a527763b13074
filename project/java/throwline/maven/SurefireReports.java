package throwline.maven;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import org.xml.sax.Attributes;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** Reads what became of each test from Surefire's XML reports. */
final class SurefireReports extends DefaultHandler {
    private final List<Map<String, String>> tests = new ArrayList<>();
    private final Path testClasses;
    /** The class that the current report is named after. */
    private String suite = "";

    private SurefireReports(Path testClasses) {
        this.testClasses = testClasses;
    }

    /** Each test's class, name, outcome and message. */
    static List<Map<String, String>> read(Path folder, Path testClasses) throws IOException, ParserConfigurationException, SAXException {
        SurefireReports reports = new SurefireReports(testClasses);
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "TEST-*.xml")) {
            for (Path file : files) {
                SAXParserFactory.newInstance().newSAXParser().parse(file.toFile(), reports);
            }
        }
        return reports.tests;
    }

    @Override
    public void startElement(String uri, String localName, String element, Attributes attributes) {
        if (element.equals("testsuite")) {
            suite = text(attributes, "name");
        } else if (element.equals("testcase")) {
            Map<String, String> test = new LinkedHashMap<>();
            test.put("class", classOf(text(attributes, "classname"), text(attributes, "name")));
            test.put("name", text(attributes, "name"));
            test.put("outcome", "passed");
            test.put("message", "");
            tests.add(test);
        } else if (element.equals("skipped")) {
            setOutcome("skipped", text(attributes, "message"));
        } else if (element.matches("failure|error|flakyFailure|flakyError")) {
            // A test that passed only when Surefire ran it again counts as failed.
            setOutcome("failed", text(attributes, "type") + ": " + text(attributes, "message"));
        }
    }

    /**
     * Surefire 3.5.4 gives a nested class's display name for its name. The class is then the one in the report's outer class that
     * holds the method, and among several the one that holds that display name too.
     */
    private String classOf(String reported, String test) {
        Path outer = testClasses.resolve(suite.replace('.', '/') + ".class");
        if (reported.startsWith(suite) || !Files.exists(outer)) {
            return reported;
        }
        String method = test.split("[(\\[]", 2)[0];
        String simpleName = suite.substring(suite.lastIndexOf('.') + 1);
        List<String> withMethod = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(outer.getParent(), simpleName + "{,$*}.class")) {
            for (Path file : files) {
                String content = new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1);
                String name = suite + file.getFileName().toString().substring(simpleName.length()).replace(".class", "");
                if (holdsText(content, method)) {
                    if (holdsText(content, reported)) {
                        return name;
                    }
                    withMethod.add(name);
                }
            }
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
        return withMethod.size() == 1 ? withMethod.get(0) : reported;
    }

    /** A class file holds each name and each text of an annotation as {@code writeUTF} writes it. */
    private static boolean holdsText(String classFile, String text) throws IOException {
        ByteArrayOutputStream constant = new ByteArrayOutputStream();
        new DataOutputStream(constant).writeUTF(text);
        return classFile.contains(new String(constant.toByteArray(), StandardCharsets.ISO_8859_1));
    }

    private void setOutcome(String outcome, String message) {
        if (!tests.isEmpty()) {
            Map<String, String> test = tests.get(tests.size() - 1);
            test.put("outcome", outcome);
            test.put("message", message);
        }
    }

    private static String text(Attributes attributes, String name) {
        String value = attributes.getValue(name);
        return value == null ? "" : value;
    }
}
