package throwline.inline.probe;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Makes a value again from its {@link Snapshot}. Of the JDK it makes only plain values and containers. Other objects
 * get their fields set, and no constructor or {@code readObject} of theirs runs, apart from a record's.
 */
public final class Restorer {
    private static final List<Class<?>> PRIMITIVES =
            Arrays.asList(boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class, void.class);

    private static final ClassValue<Constructor<?>> BLANK_MAKERS = new ClassValue<Constructor<?>>() {
        @Override
        protected Constructor<?> computeValue(Class<?> type) {
            try {
                Class<?> base = Shape.of(type).base;
                boolean isMadeUp = Shape.of(type).hasItems || Modifier.isAbstract(base.getModifiers())
                        && Arrays.stream(base.getDeclaredConstructors()).anyMatch(maker -> maker.getParameterCount() == 0);
                Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
                return (Constructor<?>) factory.getMethod("newConstructorForSerialization", Class.class, Constructor.class).invoke(
                        factory.getMethod("getReflectionFactory").invoke(null), type, (isMadeUp ? base : Object.class).getDeclaredConstructor());
            } catch (ReflectiveOperationException failure) {
                throw new IllegalStateException(failure);
            }
        }
    };

    private final List<Object> numbered = new ArrayList<>();

    private Restorer() {}

    /** From a tree of {@link JsonReader}. */
    public static Object restore(Object json) throws ReflectiveOperationException {
        return new Restorer().value(json);
    }

    static Class<?> load(String name) throws ClassNotFoundException {
        for (Class<?> primitive : PRIMITIVES) {
            if (primitive.getName().equals(name)) {
                return primitive;
            }
        }
        return Class.forName(name, false, Thread.currentThread().getContextClassLoader());
    }

    private Object value(Object json) throws ReflectiveOperationException {
        if (!(json instanceof Map)) {
            return json;
        }
        Map<?, ?> object = (Map<?, ?>) json;
        if (!object.containsKey("type")) {
            return object.containsKey("same") ? numbered.get((Integer) object.get("same")) : null;
        }
        String name = (String) object.get("type");
        String text = (String) object.get("text");
        if (name.startsWith("[")) {
            return array(load(name).getComponentType(), (Integer) object.get("length"), text, object);
        } else if (text != null) {
            return scalar(load(name), text);
        }
        int number = numbered.size();
        numbered.add(null);
        Class<?> type = load(name);
        if (JdkValues.named(name) != null) {
            numbered.set(number, JdkValues.named(name).make(parts(object)));
        } else if (Shape.isContainer(name)) {
            numbered.set(number, type.getConstructor().newInstance());
            fill(numbered.get(number), parts(object));
        } else if (JdkValues.isOfJdk(type)) {
            throw new IllegalStateException(name + " is none of the JDK's classes that throwline restores");
        } else if (Shape.of(type).base.getName().equals("java.lang.Record")) {
            numbered.set(number, record(type, (Map<?, ?>) object.get("fields")));
        } else {
            numbered.set(number, BLANK_MAKERS.get(type).newInstance());
            setFields(numbered.get(number), (Map<?, ?>) object.get("fields"));
            fill(numbered.get(number), parts(object));
        }
        return numbered.get(number);
    }

    private Object[] parts(Map<?, ?> object) throws ReflectiveOperationException {
        Object[] parts = object.containsKey("parts") ? ((List<?>) object.get("parts")).toArray() : new Object[0];
        for (int i = 0; i < parts.length; i++) {
            parts[i] = value(parts[i]);
        }
        return parts;
    }

    private Object array(Class<?> component, int length, String text, Map<?, ?> object) throws ReflectiveOperationException {
        Object array = Array.newInstance(component, length);
        numbered.add(array);
        Object[] items = text == null || text.isEmpty() ? parts(object) : text.split(" ");
        for (int i = 0; i < items.length; i++) {
            Array.set(array, i, text == null ? items[i] : scalar(component, (String) items[i]));
        }
        return array;
    }

    private static Object scalar(Class<?> type, String text) {
        if (type.isEnum()) {
            return Arrays.stream(type.getEnumConstants()).filter(constant -> ((Enum<?>) constant).name().equals(text)).findFirst()
                    .orElseThrow(() -> new IllegalStateException(type.getName() + " no longer has the constant " + text));
        }
        switch (type.getName()) {
            case "boolean":
                return Boolean.valueOf(text);
            case "int":
                return Integer.valueOf(text);
            case "byte":
            case "java.lang.Byte":
                return Byte.valueOf(text);
            case "char":
            case "java.lang.Character":
                return (char) Integer.parseInt(text);
            case "short":
            case "java.lang.Short":
                return Short.valueOf(text);
            case "long":
            case "java.lang.Long":
                return Long.valueOf(text);
            case "float":
            case "java.lang.Float":
                return Float.valueOf(text);
            case "double":
            case "java.lang.Double":
                return Double.valueOf(text);
            case "java.lang.String":
                StringBuilder units = new StringBuilder();
                Arrays.stream(text.split(" ")).forEach(unit -> units.append((char) Integer.parseInt(unit)));
                return units.toString();
            default:
                throw new IllegalStateException(type.getName() + " has no form as a text");
        }
    }

    /** A field that the class has lost is passed over, and one that it has gained stays zero or null. */
    private void setFields(Object owner, Map<?, ?> values) throws ReflectiveOperationException {
        for (Map.Entry<?, ?> entry : values.entrySet()) {
            Field field = Shape.of(owner.getClass()).fields.get(entry.getKey());
            Object value = value(entry.getValue());
            // A container may have been recorded as a plainer class than the field's.
            if (field != null && (field.getType().isPrimitive() || field.getType().isInstance(value))) {
                field.set(owner, value);
            }
        }
    }

    private Object record(Class<?> type, Map<?, ?> values) throws ReflectiveOperationException {
        Field[] fields = Arrays.stream(type.getDeclaredFields()).filter(field -> !Modifier.isStatic(field.getModifiers())).toArray(Field[]::new);
        Object[] arguments = new Object[fields.length];
        for (Map.Entry<?, ?> entry : values.entrySet()) {
            Object value = value(entry.getValue());
            for (int i = 0; i < fields.length; i++) {
                arguments[i] = fields[i].getName().equals(entry.getKey()) ? value : arguments[i];
            }
        }
        Constructor<?> canonical = type.getDeclaredConstructor(Arrays.stream(fields).map(Field::getType).toArray(Class<?>[]::new));
        canonical.setAccessible(true);
        return canonical.newInstance(arguments);
    }

    @SuppressWarnings("unchecked")
    private static void fill(Object container, Object[] parts) {
        for (int i = 0; i < parts.length; i++) {
            if (container instanceof Map) {
                ((Map<Object, Object>) container).put(parts[i], parts[++i]);
            } else {
                ((Collection<Object>) container).add(parts[i]);
            }
        }
    }
}
