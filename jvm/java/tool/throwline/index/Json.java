package throwline.index;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;

/** Short ways to build JSON in the shapes that serde reads. */
final class Json {
    private Json() {}

    /** An object from alternating keys and values. */
    static JsonObject object(Object... keysAndValues) {
        JsonObject object = new JsonObject();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            object.add((String) keysAndValues[i], of(keysAndValues[i + 1]));
        }
        return object;
    }

    /** A Rust enum variant with named fields. */
    static JsonObject variant(String name, Object... keysAndValues) {
        return object(name, object(keysAndValues));
    }

    static JsonElement of(Object value) {
        if (value == null) {
            return JsonNull.INSTANCE;
        } else if (value instanceof JsonElement element) {
            return element;
        } else if (value instanceof Number number) {
            return new JsonPrimitive(number);
        } else if (value instanceof Boolean flag) {
            return new JsonPrimitive(flag);
        } else if (value instanceof Iterable<?> items) {
            JsonArray array = new JsonArray();
            items.forEach(item -> array.add(of(item)));
            return array;
        }
        return new JsonPrimitive(value.toString());
    }
}
