package throwline.runner.types;

import static throwline.runner.types.Generics.erasure;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import throwline.runner.Json;

/**
 * Describes a class and its members without initialising it. In a type that is meant for source
 * code, each class is a binary name in braces, so that the reader can import it.
 */
public final class Describer {
    private Describer() {}

    public static String describe(Class<?> type, boolean withMembers) {
        Set<String> supertypes = new LinkedHashSet<>();
        collectSupertypes(type, supertypes);
        Class<?> top = type;
        int access = access(type.getModifiers());
        while (top.getEnclosingClass() != null) {
            top = top.getEnclosingClass();
            access = Math.min(access, access(top.getModifiers()));
        }
        StringJoiner members = Json.list();
        if (withMembers) {
            members(type).forEach((key, member) -> members.add(member(member)));
        }
        return Json.object(
                "canonical", Json.quote(type.getCanonicalName()),
                "top", Json.quote(top.getName()),
                "access", accessName(access),
                "is_interface", type.isInterface(),
                "is_abstract", Modifier.isAbstract(type.getModifiers()),
                "is_final", Modifier.isFinal(type.getModifiers()),
                "annotations", annotations(type),
                "is_enum", type.isEnum(),
                "is_inner", type.getEnclosingClass() != null && !Modifier.isStatic(type.getModifiers()),
                "is_deprecated", type.isAnnotationPresent(Deprecated.class),
                "type_parameters", list(type.getTypeParameters(), variable -> erasure(variable).getName()),
                "type_variables", list(type.getTypeParameters(), Type::getTypeName),
                "bounds", bounds(type),
                "is_self_bounded", isSelfBounded(type),
                "generic_supertypes", new Generics(type).supertypesAsJson(),
                "supertypes", Json.texts(supertypes),
                "members", members);
    }

    private static StringJoiner bounds(Class<?> type) {
        StringJoiner bounds = Json.list();
        for (TypeVariable<?> variable : type.getTypeParameters()) {
            bounds.add(Generics.NONE.json(variable.getBounds()[0]));
        }
        return bounds;
    }

    /** By their keys, such as {@code parse(java.lang.String,int)}; reflection's own order varies. */
    public static Map<String, Member> members(Class<?> type) {
        Map<String, Member> members = new TreeMap<>();
        for (Member[] kind : new Member[][] {type.getDeclaredConstructors(), type.getDeclaredMethods(), type.getDeclaredFields()}) {
            Arrays.stream(kind).filter(Describer::canBeWritten).forEach(member -> members.put(key(member), member));
        }
        return members;
    }

    /** Kotlin gives some methods a name such as {@code -deprecated_headers}, so that Java code cannot call them. */
    private static boolean canBeWritten(Member member) {
        return !member.isSynthetic()
                && (member instanceof Constructor || member.getName().codePoints().allMatch(Character::isJavaIdentifierPart));
    }

    private static String key(Member member) {
        if (member instanceof Field) {
            return member.getName();
        }
        String name = member instanceof Method ? member.getName() : "<init>";
        return Arrays.stream(((Executable) member).getParameterTypes())
                .map(Class::getName)
                .collect(Collectors.joining(",", name + "(", ")"));
    }

    public static String member(Member member) {
        Executable code = member instanceof Executable ? (Executable) member : null;
        Type result = member instanceof Field ? ((Field) member).getGenericType()
                : member instanceof Method ? ((Method) member).getGenericReturnType() : member.getDeclaringClass();
        StringJoiner parameters = Json.list();
        StringJoiner names = Json.list();
        for (Parameter parameter : code == null ? new Parameter[0] : code.getParameters()) {
            parameters.add(use(parameter.getParameterizedType(), Generics.NONE));
            names.add(Json.quote(parameter.isNamePresent() ? parameter.getName() : ""));
        }
        int modifiers = member.getModifiers();
        return Json.object(
                "key", Json.quote(key(member)),
                "annotations", annotations((AnnotatedElement) member),
                "access", accessName(access(modifiers)),
                "is_static", Modifier.isStatic(modifiers),
                "is_abstract", Modifier.isAbstract(modifiers),
                "is_final", Modifier.isFinal(modifiers),
                "is_varargs", code != null && code.isVarArgs(),
                "is_deprecated", ((AnnotatedElement) member).isAnnotationPresent(Deprecated.class),
                "type_parameters", list(code == null ? new Type[0] : code.getTypeParameters(), Type::getTypeName),
                "parameters", parameters,
                "parameter_names", names,
                "result", use(result, Generics.NONE),
                "checked", Json.texts(Arrays.stream(code == null ? new Class<?>[0] : code.getExceptionTypes())
                        .filter(type -> !RuntimeException.class.isAssignableFrom(type) && !Error.class.isAssignableFrom(type))
                        .map(Class::getName)
                        .collect(Collectors.toList())));
    }

    /** By simple name. Those that say who runs a test class have their values too, in brackets, and a pattern has its expression. */
    private static String annotations(AnnotatedElement element) {
        return list(element.getDeclaredAnnotations(), annotation -> {
            String name = annotation.annotationType().getSimpleName();
            if (name.equals("Pattern")) {
                return name + "(" + expressionOf(annotation) + ")";
            }
            return name.equals("ExtendWith") || name.equals("RunWith") ? name + "(" + annotation + ")" : name;
        });
    }

    private static String expressionOf(Annotation pattern) {
        try {
            return String.valueOf(pattern.annotationType().getMethod("regexp").invoke(pattern));
        } catch (ReflectiveOperationException isNotOfBeanValidation) {
            return "";
        }
    }

    public static String use(Type type, Generics seenFrom) {
        return Json.object(
                "class", Json.quote(seenFrom.classOf(type).getName()),
                "generic", seenFrom.json(type),
                "is_variable", type instanceof TypeVariable,
                "declared", Json.quote(source(type, false, true)),
                "overridden", Json.quote(source(type, true, true)));
    }

    /**
     * A caller cannot name a type variable, so it becomes a wildcard. An override in a subclass keeps
     * those of the method, and has the erasure for those of the class.
     */
    private static String source(Type type, boolean inOverride, boolean isOutermost) {
        if (type instanceof TypeVariable) {
            if (inOverride && ((TypeVariable<?>) type).getGenericDeclaration() instanceof Executable) {
                return type.getTypeName();
            }
            return inOverride || isOutermost ? "{" + erasure(type).getName() + "}" : "?";
        } else if (type instanceof ParameterizedType) {
            return Arrays.stream(((ParameterizedType) type).getActualTypeArguments())
                    .map(argument -> source(argument, inOverride, false))
                    .collect(Collectors.joining(", ", "{" + erasure(type).getName() + "}<", ">"));
        } else if (type instanceof WildcardType) {
            Type[] lower = ((WildcardType) type).getLowerBounds();
            Type bound = lower.length > 0 ? lower[0] : ((WildcardType) type).getUpperBounds()[0];
            String name = source(bound, inOverride, false);
            return name.equals("?") || bound == Object.class ? "?" : (lower.length > 0 ? "? super " : "? extends ") + name;
        }
        return "{" + erasure(type).getName() + "}";
    }

    /** As in {@code Node<N extends Node<N>>}, which only a subclass can stand in for. */
    private static boolean isSelfBounded(Class<?> type) {
        return type.getTypeParameters().length == 1 && erasure(type.getTypeParameters()[0]) == type;
    }

    /** Superclasses come before interfaces, nearest first. */
    private static void collectSupertypes(Class<?> type, Set<String> found) {
        for (Class<?> parent = type.getSuperclass(); parent != null; parent = parent.getSuperclass()) {
            found.add(parent.getName());
        }
        for (Class<?> each = type; each != null; each = each.getSuperclass()) {
            for (Class<?> parent : each.getInterfaces()) {
                if (found.add(parent.getName())) {
                    collectSupertypes(parent, found);
                }
            }
        }
    }

    private static <T> String list(T[] items, Function<T, String> name) {
        return Json.texts(Arrays.stream(items).map(name).collect(Collectors.toList()));
    }

    private static int access(int modifiers) {
        return Modifier.isPublic(modifiers) ? 3 : Modifier.isProtected(modifiers) ? 2 : Modifier.isPrivate(modifiers) ? 0 : 1;
    }

    private static String accessName(int access) {
        return Json.quote(new String[] {"private", "package", "protected", "public"}[access]);
    }
}
