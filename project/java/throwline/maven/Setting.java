package throwline.maven;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluator;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** An element of a plugin's configuration, with expressions evaluated and defaults filled in as Maven does it. */
final class Setting {
    final String name;
    /** Null if unset, or if it is one of Maven's own objects. */
    final String value;
    final List<Setting> children = new ArrayList<>();

    private Setting(String name, Object value) {
        boolean isText = value instanceof String || value instanceof File || value instanceof Path;
        this.name = name;
        this.value = isText ? value.toString() : null;
    }

    static Setting evaluate(Xpp3Dom element, ExpressionEvaluator evaluator) throws ExpressionEvaluationException {
        Object value = null;
        if (element.getChildCount() == 0) {
            String written = element.getValue();
            value = written == null || written.isEmpty() ? null : evaluator.evaluate(written);
            if (value == null) {
                value = evaluator.evaluate(element.getAttribute("default-value"));
            }
        }
        Setting setting = new Setting(element.getName(), value);
        for (Xpp3Dom child : element.getChildren()) {
            setting.children.add(evaluate(child, evaluator));
        }
        if (value instanceof Collection) {
            ((Collection<?>) value).forEach(item -> setting.children.add(new Setting("item", item)));
        }
        return setting;
    }

    /** An unset setting if there is no such child. */
    Setting child(String childName) {
        return children.stream().filter(c -> c.name.equals(childName)).findFirst().orElse(new Setting(childName, null));
    }

    String valueOr(String fallback) {
        return value == null || value.trim().isEmpty() ? fallback : value.trim();
    }

    Map<String, Object> describe() {
        List<Object> described = new ArrayList<>();
        children.forEach(child -> described.add(child.describe()));
        Map<String, Object> record = new LinkedHashMap<>();
        record.put("name", name);
        record.put("value", value);
        record.put("children", described);
        return record;
    }
}
