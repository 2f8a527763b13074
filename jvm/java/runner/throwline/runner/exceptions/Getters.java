package throwline.runner.exceptions;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import throwline.runner.Json;

/**
 * Says what the getters of an exception would give. It reads the fields behind them and calls none, so it is quick and
 * has no effect that a test could be blamed for. If a getter gives something else, the test that checks it fails.
 */
public final class Getters {
    private static final int MAX_TEXT_CHARS = 200;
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
            String value = valueOf(getter.field, thrown);
            if (value != null) {
                Method method = getter.method;
                list.add(Json.object("name", Json.quote(method.getName()), "owner", Json.quote(method.getDeclaringClass().getName()),
                        "is_primitive", method.getReturnType().isPrimitive(), "value", value));
            }
        }
        return list.toString();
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
                && !method.isAnnotationPresent(Deprecated.class) && !method.getName().endsWith("Message");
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

    /** As JSON, or null if a test cannot spell it. */
    private static String valueOf(Field field, Throwable thrown) {
        Object value;
        try {
            value = field.get(thrown);
        } catch (IllegalAccessException closed) {
            return null;
        }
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
