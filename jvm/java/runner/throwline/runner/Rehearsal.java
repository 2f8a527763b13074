package throwline.runner;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs a typical test, so that the JVM can archive the classes that any candidate's run will load. */
final class Rehearsal {
    private String text;

    public static void main(String[] args) throws IOException {
        String request = "class=" + Rehearsal.class.getName() + "\nplatform=true\nmethod=refusesText\n\n";
        Reporter reporter = new Reporter(new StringWriter(), new Listener() {});
        new TestRunner(reporter).serve(Request.read(new BufferedReader(new StringReader(request))));
    }

    @BeforeEach
    void setUp() {
        text = "no number";
    }

    @Test
    void refusesText() {
        assertEquals(null, assertThrows(NumberFormatException.class, () -> Integer.parseInt(text)).getCause());
    }
}
