package throwline.tool;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonDeserializer;
import com.google.gson.JsonElement;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** What the tool JVM can be asked, by name. Each request's class mirrors an {@code Operation} on the Rust side. */
public final class Operations {
    static final Gson GSON = new GsonBuilder()
            .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
            .registerTypeHierarchyAdapter(Path.class, (JsonDeserializer<Path>) (json, type, context) -> Path.of(json.getAsString()))
            .serializeNulls()
            .create();

    /** Adds further operations. It has a public constructor without parameters. */
    public interface Extension {
        void addTo(Operations operations);
    }

    public interface Handler<T> {
        Object answer(T request) throws IOException;
    }

    private final Map<String, Handler<JsonElement>> handlers = new HashMap<>();

    Operations() {}

    public <T> void add(String name, Class<T> requestClass, Handler<T> handler) {
        handlers.put(name, json -> handler.answer(GSON.fromJson(json, requestClass)));
    }

    Object perform(String name, JsonElement request) throws IOException {
        if (!handlers.containsKey(name)) {
            throw new IllegalArgumentException("unknown operation " + name);
        }
        return handlers.get(name).answer(request);
    }
}
