package throwline.runner;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import throwline.guard.FileRules;

/** Lines of {@code key=value}, ended by an empty line. In a value, NUL stands for a line break. */
public final class Request {
    private final Map<String, List<String>> values = new HashMap<>();

    private Request() {}

    /** Returns null at the end of the stream. */
    static Request read(BufferedReader in) throws IOException {
        Request request = new Request();
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            if (line.isEmpty()) {
                return request;
            }
            String[] pair = line.split("=", 2);
            request.values.computeIfAbsent(pair[0], key -> new ArrayList<>()).add(pair[1].replace('\0', '\n'));
        }
        return null;
    }

    public List<String> all(String key) {
        return values.getOrDefault(key, Collections.emptyList());
    }

    public boolean has(String key) {
        return values.containsKey(key);
    }

    public String one(String key) {
        return all(key).get(0);
    }

    /** A new loader for the class folders that the request names. */
    public URLClassLoader loader() throws IOException {
        List<URL> entries = new ArrayList<>();
        for (String entry : all("load")) {
            FileRules.allowReading(entry);
            entries.add(new File(entry).toURI().toURL());
        }
        return new URLClassLoader(entries.toArray(new URL[0]), Request.class.getClassLoader());
    }

    /** Whether this request wants the given test method to run. */
    public boolean selects(String className, String method) {
        if (has("method")) {
            return className.equals(one("class")) && method.equals(one("method"));
        }
        return !all("skip").contains(className + "#" + method);
    }
}
