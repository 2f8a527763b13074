package throwline.runner.types;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import throwline.runner.Json;

/**
 * Types with their arguments, as one type sees them: in {@code Shelf extends ArrayList<Book>}, the {@code E} of every
 * supertype is {@code Book}. {@code GenericType} in {@code jvm/src/class_info.rs} is the other end.
 */
public final class Generics {
    /** It binds no variable. */
    static final Generics NONE = new Generics(Object.class);
    /** A class can pass ever longer types to its own supertype. */
    private static final int MAX_DEPTH = 8;

    private final Map<Type, Type> bindings = new HashMap<>();
    private final Map<Class<?>, Type> supertypes = new LinkedHashMap<>();

    public Generics(Type type) {
        bind(type);
    }

    private void bind(Type type) {
        Class<?> raw = erasure(type);
        if (type instanceof ParameterizedType && supertypes.putIfAbsent(raw, type) == null) {
            Type[] arguments = ((ParameterizedType) type).getActualTypeArguments();
            for (int at = 0; at < arguments.length; at++) {
                bindings.put(raw.getTypeParameters()[at], arguments[at]);
            }
        }
        if (raw.getGenericSuperclass() != null) {
            bind(raw.getGenericSuperclass());
        }
        for (Type parent : raw.getGenericInterfaces()) {
            bind(parent);
        }
    }

    /** Those that have type arguments. */
    String supertypesAsJson() {
        StringJoiner list = Json.list();
        for (Type supertype : supertypes.values()) {
            list.add(json(supertype));
        }
        return list.toString();
    }

    public String json(Type type) {
        return json(type, 0);
    }

    private String json(Type type, int depth) {
        if (depth > MAX_DEPTH) {
            return Json.object("extends", json(Object.class, 0));
        } else if (bindings.containsKey(type)) {
            return json(bindings.get(type), depth + 1);
        } else if (type instanceof WildcardType) {
            Type[] lower = ((WildcardType) type).getLowerBounds();
            return lower.length > 0 ? Json.object("super", json(lower[0], depth + 1))
                    : Json.object("extends", json(((WildcardType) type).getUpperBounds()[0], depth + 1));
        }
        String erased = Json.quote(erasure(type).getName());
        if (type instanceof TypeVariable) {
            return Json.object("variable", Json.list().add(Json.quote(type.getTypeName())).add(erased));
        }
        StringJoiner arguments = Json.list();
        if (type instanceof GenericArrayType) {
            arguments.add(json(((GenericArrayType) type).getGenericComponentType(), depth + 1));
        } else if (type instanceof ParameterizedType) {
            for (Type argument : ((ParameterizedType) type).getActualTypeArguments()) {
                arguments.add(json(argument, depth + 1));
            }
        }
        return Json.object("class", Json.list().add(erased).add(arguments.toString()));
    }

    /** The class that a variable stands for here, or else the erasure. */
    public Class<?> classOf(Type type) {
        Type bound = type;
        for (int depth = 0; depth < MAX_DEPTH && bound instanceof TypeVariable; depth++) {
            bound = bindings.getOrDefault(bound, ((TypeVariable<?>) bound).getBounds()[0]);
        }
        return erasure(bound);
    }

    public static Class<?> erasure(Type type) {
        if (type instanceof ParameterizedType) {
            return erasure(((ParameterizedType) type).getRawType());
        } else if (type instanceof GenericArrayType) {
            return java.lang.reflect.Array.newInstance(erasure(((GenericArrayType) type).getGenericComponentType()), 0).getClass();
        } else if (type instanceof TypeVariable) {
            return erasure(((TypeVariable<?>) type).getBounds()[0]);
        } else if (type instanceof WildcardType) {
            return erasure(((WildcardType) type).getUpperBounds()[0]);
        }
        return (Class<?>) type;
    }
}
