package throwline.guard;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** What throwline tells an agent: lines of {@code key=value}, in which NUL stands for a line break. */
public final class Rules {
    private final List<String> lines;

    private Rules(List<String> lines) {
        this.lines = lines;
    }

    public static Rules read(File file) throws IOException {
        return new Rules(Files.readAllLines(file.toPath(), StandardCharsets.UTF_8));
    }

    public List<String> all(String key) {
        List<String> values = new ArrayList<>();
        for (String line : lines) {
            if (line.startsWith(key + "=")) {
                values.add(line.substring(key.length() + 1).replace('\0', '\n'));
            }
        }
        return values;
    }

    /** Null if there is none. */
    public String one(String key) {
        List<String> values = all(key);
        return values.isEmpty() ? null : values.get(0);
    }
}
