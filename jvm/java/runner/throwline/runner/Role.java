package throwline.runner;

import java.io.IOException;

/** What a runner JVM is started for. It has a public constructor that takes the {@link Reporter}. */
public interface Role {
    void serve(Request request) throws IOException;
}
