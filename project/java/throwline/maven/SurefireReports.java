package throwline.maven;

import java.io.IOException;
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

    private SurefireReports() {}

    /** Each test's class, name, outcome and message. */
    static List<Map<String, String>> read(Path folder) throws IOException, ParserConfigurationException, SAXException {
        SurefireReports reports = new SurefireReports();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "TEST-*.xml")) {
            for (Path file : files) {
                SAXParserFactory.newInstance().newSAXParser().parse(file.toFile(), reports);
            }
        }
        return reports.tests;
    }

    @Override
    public void startElement(String uri, String localName, String element, Attributes attributes) {
        if (element.equals("testcase")) {
            Map<String, String> test = new LinkedHashMap<>();
            test.put("class", text(attributes, "classname"));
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
