package throwline.runner;

import java.io.IOException;

/** A test class of an extension's that needs no test framework. It has a public constructor without parameters. */
public interface SelfDriven {
    void run(Request request, Reporter reporter) throws IOException;
}
