package throwline.runner.exceptions;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import throwline.runner.Json;

/**
 * Says what the getters of an exception would give. It reads the fields behind them and calls none, so it is quick and
 * has no effect that a test could be blamed for. If a getter gives something else, the test that checks it fails.
 */
public final class Getters {
    private static final int MAX_TEXT_CHARS = 200;
    /** Any other object that an exception holds is most often the input that it refuses. */
    private static final Pattern DETAILS = Pattern.compile("(Error|Exception|Failure|Fault|Problem)[A-Za-z]*$");
    private static final ClassValue<List<Getter>> OF_CLASS = new ClassValue<List<Getter>>() {
        @Override
        protected List<Getter> computeValue(Class<?> type) {
            try {
                return find(type);
            } catch (LinkageError | RuntimeException cannotBeRead) {
                return new ArrayList<>();
            }
        }
    };

    private Getters() {}

    private static final class Getter {
        final Method method;
        final Field field;

        Getter(Method method, Field field) {
            this.method = method;
            this.field = field;
        }
    }

    /** A JSON list of those whose value a test can spell, the subclass's first. */
    public static String of(Throwable thrown) {
        StringJoiner list = Json.list();
        for (Getter getter : OF_CLASS.get(thrown.getClass())) {
            Class<?> owner = getter.method.getDeclaringClass();
            // An exception's own message is reported apart.
            if (!getter.method.getName().endsWith("Message")) {
                add(list, "", owner, getter, thrown);
            }
            addDetails(list, owner, getter, thrown);
        }
        return list.toString();
    }

    private static void add(StringJoiner list, String path, Class<?> owner, Getter getter, Object holder) {
        String value = spelt(getter.field, read(getter.field, holder));
        if (value != null) {
            list.add(Json.object("name", Json.quote(path + getter.method.getName()), "owner", Json.quote(owner.getName()),
                    "is_primitive", getter.method.getReturnType().isPrimitive(), "value", value));
        }
    }

    /**
     * An exception may keep what went wrong in an object, or in a map of one such object. Its getters are named by the whole
     * way to them, as in {@code getError().getCode}.
     */
    private static void addDetails(StringJoiner list, Class<?> owner, Getter getter, Throwable thrown) {
        Object details = read(getter.field, thrown);
        String path = getter.method.getName() + "().";
        if (details instanceof Map && isOfJdk(details.getClass()) && ((Map<?, ?>) details).size() == 1) {
            Map.Entry<?, ?> only = ((Map<?, ?>) details).entrySet().iterator().next();
            boolean hasPlainKey = only.getKey() instanceof String && ((String) only.getKey()).matches("\\w+");
            path += hasPlainKey ? "get(\"" + only.getKey() + "\")." : "";
            details = hasPlainKey ? only.getValue() : null;
        }
        if (details != null && !(details instanceof Enum) && !(details instanceof Throwable) && isPublic(details.getClass())
                && DETAILS.matcher(details.getClass().getName()).find()) {
            for (Getter inner : OF_CLASS.get(details.getClass())) {
                add(list, path, owner, inner, details);
            }
        }
    }

    private static List<Getter> find(Class<?> exception) {
        List<Getter> getters = new ArrayList<>();
        for (Class<?> type = exception; !isOfJdk(type); type = type.getSuperclass()) {
            Method[] methods = type.getDeclaredMethods();
            // Reflection gives them in no fixed order.
            Arrays.sort(methods, Comparator.comparing(Method::getName));
            for (Method method : methods) {
                Field field = isGetter(method) ? fieldBehind(method) : null;
                if (field != null && getters.stream().noneMatch(known -> known.method.getName().equals(method.getName()))) {
                    field.setAccessible(true);
                    getters.add(new Getter(method, field));
                }
            }
        }
        return getters;
    }

    /** The JDK has two loaders: the boot loader, and the parent of the one for the class path. */
    private static boolean isOfJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getSystemClassLoader().getParent();
    }

    private static boolean isGetter(Method method) {
        return Modifier.isPublic(method.getModifiers()) && !Modifier.isStatic(method.getModifiers()) && !method.isSynthetic()
                && method.getParameterCount() == 0 && method.getExceptionTypes().length == 0
                && !method.isAnnotationPresent(Deprecated.class);
    }

    /** The field of the getter's type and name. Failing that, one with a like name, as {@code status} for {@code getStatusCode}. */
    private static Field fieldBehind(Method getter) {
        String property = getter.getName().replaceFirst("^(get|is)(?=[A-Z])", "");
        boolean hasPrefix = !property.equals(getter.getName());
        String wanted = property.toLowerCase(Locale.ROOT);
        Field alike = null;
        for (Field field : getter.getDeclaringClass().getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) || field.getType() != getter.getReturnType()) {
                continue;
            }
            String name = field.getName().toLowerCase(Locale.ROOT);
            if (name.equals(wanted)) {
                return field;
            }
            if (hasPrefix && (wanted.startsWith(name) || name.endsWith(wanted))) {
                alike = field;
            }
        }
        return alike;
    }

    private static Object read(Field field, Object holder) {
        try {
            return field.get(holder);
        } catch (IllegalAccessException closed) {
            return null;
        }
    }

    /** As JSON, or null if a test cannot spell it. */
    private static String spelt(Field field, Object value) {
        if (value instanceof String) {
            return ((String) value).length() > MAX_TEXT_CHARS ? null : Json.object("text", Json.quote((String) value));
        } else if (value instanceof Integer) {
            return Json.object("int", value);
        } else if (value instanceof Long) {
            return Json.object("long", value);
        } else if (field.getType() == boolean.class || value != null && field.getType() == Boolean.class) {
            return Json.object("boolean", value);
        } else if (value instanceof Enum && isPublic(((Enum<?>) value).getDeclaringClass())) {
            Enum<?> constant = (Enum<?>) value;
            return Json.object("constant",
                    Json.object("class", Json.quote(constant.getDeclaringClass().getName()), "name", Json.quote(constant.name())));
        }
        return null;
    }

    private static boolean isPublic(Class<?> type) {
        return type == null || Modifier.isPublic(type.getModifiers()) && isPublic(type.getEnclosingClass());
    }
}
