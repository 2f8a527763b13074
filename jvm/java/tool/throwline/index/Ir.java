package throwline.index;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;

/** Builders for the statements and expressions that {@code core/src/body.rs} reads. */
final class Ir {
    static final String OBJECT = "java.lang.Object";
    static final String STRING = "java.lang.String";

    private Ir() {}

    static JsonObject expression(String type, String form, Object content) {
        return Json.object("type", type, "form", Json.object(form, content));
    }

    static String typeOf(JsonObject expression) {
        return expression.get("type").getAsString();
    }

    static JsonObject self(String type) {
        return Json.object("type", type, "form", "this");
    }

    static JsonObject bool(boolean value) {
        return expression("boolean", "literal", value(value));
    }

    static JsonElement value(Object constant) {
        if (constant == null) {
            return Json.of("null");
        } else if (constant instanceof Boolean) {
            return Json.object("boolean", constant);
        } else if (constant instanceof Character character) {
            return Json.object("integer", (int) character);
        } else if (constant instanceof Float || constant instanceof Double) {
            long bits = Double.doubleToLongBits(((Number) constant).doubleValue());
            return Json.object("floating", new BigInteger(Long.toUnsignedString(bits)));
        }
        return Json.object(constant instanceof Number ? "integer" : "text", constant);
    }

    static JsonObject unknown(String type, String text, List<JsonObject> parts) {
        return expression(type, "unknown", Json.object("text", text, "parts", parts));
    }

    static JsonObject test(String form, Object... operands) {
        return expression("boolean", form, Arrays.asList(operands));
    }

    static JsonObject assign(JsonObject target, String operator, JsonObject value, boolean isPostfix) {
        JsonObject content =
                Json.object("target", target, "operator", operator, "value", value, "is_postfix", isPostfix);
        return expression(typeOf(target), "assign", content);
    }

    static JsonObject after(JsonObject statement, JsonObject value) {
        return expression(typeOf(value), "after", List.of(statement, value));
    }

    static JsonObject evaluate(JsonObject expression) {
        return Json.object("evaluate", expression);
    }

    static JsonObject store(JsonObject target, JsonObject value) {
        return evaluate(assign(target, null, value, false));
    }

    static JsonObject block(List<JsonObject> statements) {
        return statements.size() == 1 ? statements.get(0) : Json.object("block", statements);
    }

    static JsonObject block(JsonObject... statements) {
        return block(List.of(statements));
    }

    static JsonObject labelled(int label, JsonObject body) {
        return Json.variant("labelled", "label", label, "body", body);
    }

    static JsonObject leave(int label) {
        return Json.object("break", label);
    }
}
