package throwline.maven;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The files through which the extension reports to throwline: one line of JSON for each record. */
final class JsonLines {
    private JsonLines() {}

    /** Synchronized, since a parallel build reports from several threads. */
    static synchronized void append(Path file, Object record) throws IOException {
        byte[] line = (json(record) + "\n").getBytes(StandardCharsets.US_ASCII);
        Files.write(file, line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    private static String json(Object value) {
        List<String> parts = new ArrayList<>();
        if (value == null) {
            return "null";
        } else if (value instanceof Map) {
            ((Map<?, ?>) value).forEach((key, item) -> parts.add(json(key) + ":" + json(item)));
            return "{" + String.join(",", parts) + "}";
        } else if (value instanceof Iterable) {
            ((Iterable<?>) value).forEach(item -> parts.add(json(item)));
            return "[" + String.join(",", parts) + "]";
        }
        StringBuilder text = new StringBuilder("\"");
        for (char c : value.toString().toCharArray()) {
            boolean plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
            text.append(plain ? String.valueOf(c) : String.format("\\u%04x", (int) c));
        }
        return text.append('"').toString();
    }
}
