package throwline.inline.probe;

import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** What the objects of a class are made of, for recording, restoring and comparing alike. */
final class Shape {
    /** These containers keep their class. Any other of the JDK's becomes a list, a set or a map. */
    private static final List<String> CONTAINERS = Arrays.asList(
            "java.util.ArrayList", "java.util.LinkedList", "java.util.ArrayDeque", "java.util.Vector", "java.util.Stack",
            "java.util.HashSet", "java.util.LinkedHashSet", "java.util.TreeSet", "java.util.HashMap", "java.util.LinkedHashMap",
            "java.util.TreeMap", "java.util.IdentityHashMap", "java.util.Hashtable", "java.util.Properties",
            "java.util.concurrent.ConcurrentHashMap", "java.util.concurrent.CopyOnWriteArrayList");
    private static final String TEST_CLASSES = System.getProperty("throwline.testClasses", "");

    private static final ClassValue<Shape> SHAPES = new ClassValue<Shape>() {
        @Override
        protected Shape computeValue(Class<?> type) {
            return new Shape(type);
        }
    };

    /** The class that it is recorded as. */
    final String name;
    /** Those of its classes outside the JDK. A hidden field's name has its class before it. */
    final SortedMap<String, Field> fields = new TreeMap<>();
    /** Its nearest class of the JDK. */
    final Class<?> base;
    final JdkValues.Form<?> form;
    final boolean hasItems;
    /** A stream, a thread, a lambda or a test's own class: it is recorded as null. */
    final boolean isOpaque;

    private Shape(Class<?> type) {
        Class<?> level = type;
        for (; !JdkValues.isOfJdk(level); level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())) {
                    field.setAccessible(true);
                    fields.put(fields.containsKey(field.getName()) ? level.getName() + "#" + field.getName() : field.getName(), field);
                }
            }
        }
        base = level;
        boolean isContainer = Collection.class.isAssignableFrom(base) || Map.class.isAssignableFrom(base);
        hasItems = isContainer && (base == type || CONTAINERS.contains(base.getName()));
        form = base == type && !hasItems ? JdkValues.of(type) : null;
        isOpaque = base == type ? form == null && !hasItems : type.isSynthetic() || Proxy.isProxyClass(type) || isOfTests(type);
        if (form != null) {
            name = form.type.getName();
        } else if (base != type || !hasItems || CONTAINERS.contains(type.getName())) {
            name = type.getName();
        } else if (Map.class.isAssignableFrom(type)) {
            name = "java.util.LinkedHashMap";
        } else {
            name = Set.class.isAssignableFrom(type) ? "java.util.LinkedHashSet" : "java.util.ArrayList";
        }
    }

    static Shape of(Class<?> type) {
        return SHAPES.get(type);
    }

    static boolean isContainer(String name) {
        return CONTAINERS.contains(name);
    }

    static boolean isScalar(Object value) {
        return value instanceof String || value instanceof Boolean || value instanceof Character || value instanceof Integer
                || value instanceof Long || value instanceof Short || value instanceof Byte || value instanceof Float
                || value instanceof Double || value instanceof Enum;
    }

    /** A map's keys alternate with their values. */
    Object[] parts(Object value) {
        if (!hasItems) {
            return form == null ? new Object[0] : form.parts(value);
        } else if (value instanceof Collection) {
            Snapshot.checkLength(((Collection<?>) value).size());
            return ((Collection<?>) value).toArray();
        }
        Snapshot.checkLength(((Map<?, ?>) value).size());
        List<Object> parts = new ArrayList<>();
        ((Map<?, ?>) value).forEach((key, item) -> parts.addAll(Arrays.asList(key, item)));
        return parts.toArray();
    }

    static Object read(Field field, Object owner) {
        try {
            return field.get(owner);
        } catch (IllegalAccessException denied) {
            throw new IllegalStateException(denied);
        }
    }

    private static boolean isOfTests(Class<?> type) {
        return type.getName().contains("$MockitoMock$")
                || !TEST_CLASSES.isEmpty() && new File(TEST_CLASSES, type.getName().replace('.', '/') + ".class").isFile();
    }
}
