package throwline.runner.mocks;

import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import throwline.probe.Tokens;
import throwline.runner.Describer;
import throwline.runner.Json;

/** One mock of a program, and what it was asked. {@code MockCall} in {@code jvm/src/explorer.rs} is the other end. */
final class MockCalls {
    private static final int MAX_METHODS = 16;

    final Object mock;
    private final Type type;
    private final int step;
    /** The test class's field that holds it; null if the step made it. */
    private final String field;

    MockCalls(Object mock, Type type, int step, String field) {
        this.mock = mock;
        this.type = type;
        this.step = step;
        this.field = field;
    }

    /** Adds one entry for each method that was called. */
    void describe(List<Mockito.Invocation> invocations, StringJoiner out) {
        Map<Method, List<Object[]>> byMethod = new LinkedHashMap<>();
        for (Mockito.Invocation invocation : invocations) {
            // Versions of Mockito differ in how a matcher takes variable arguments.
            if (!invocation.method.isVarArgs() && byMethod.size() < MAX_METHODS) {
                byMethod.computeIfAbsent(invocation.method, method -> new ArrayList<>()).add(invocation.arguments);
            }
        }
        Map<Type, Type> bindings = new HashMap<>();
        bind(type, bindings);
        byMethod.forEach((method, calls) -> out.add(describe(method, calls, bindings)));
    }

    private String describe(Method method, List<Object[]> calls, Map<Type, Type> bindings) {
        Type result = resolved(method.getGenericReturnType(), bindings);
        List<String> elements = new ArrayList<>();
        if (result instanceof ParameterizedType) {
            for (Type argument : ((ParameterizedType) result).getActualTypeArguments()) {
                elements.add(Describer.erasure(resolved(argument, bindings)).getName());
            }
        }
        Class<?> mocked = Describer.erasure(type);
        long namesakes = Arrays.stream(mocked.getMethods())
                .filter(other -> other.getName().equals(method.getName()) && other.getParameterCount() == method.getParameterCount())
                .count();
        List<String> parameters = new ArrayList<>();
        for (Type parameter : method.getGenericParameterTypes()) {
            parameters.add(Describer.erasure(resolved(parameter, bindings)).getName());
        }
        return Json.object("step", step, "field", Json.quote(field), "class", Json.quote(mocked.getName()),
                "declared_in", Json.quote(method.getDeclaringClass().getName()), "method", Describer.member(method),
                "parameters", Json.texts(parameters), "result", Json.quote(Describer.erasure(result).getName()),
                "result_arguments", Json.texts(elements), "is_overloaded", namesakes > 1, "arguments", commonArguments(calls));
    }

    /** The tokens of the arguments, if each has one and all calls had the same. */
    private static String commonArguments(List<Object[]> calls) {
        List<String> common = null;
        for (Object[] arguments : calls) {
            List<String> tokens = new ArrayList<>();
            for (Object argument : arguments) {
                tokens.add(argument == null ? null : Tokens.of(argument));
            }
            if (tokens.contains(null) || (common != null && !common.equals(tokens))) {
                return null;
            }
            common = tokens;
        }
        return Json.texts(common);
    }

    /** Notes what each type variable of {@code type} and its supertypes stands for, as {@code T} does in a repository. */
    private static void bind(Type type, Map<Type, Type> bindings) {
        Class<?> raw = Describer.erasure(type);
        if (type instanceof ParameterizedType) {
            Type[] arguments = ((ParameterizedType) type).getActualTypeArguments();
            for (int at = 0; at < arguments.length; at++) {
                bindings.putIfAbsent(raw.getTypeParameters()[at], resolved(arguments[at], bindings));
            }
        }
        for (Type parent : raw.getGenericInterfaces()) {
            bind(parent, bindings);
        }
        if (raw.getGenericSuperclass() != null) {
            bind(raw.getGenericSuperclass(), bindings);
        }
    }

    private static Type resolved(Type type, Map<Type, Type> bindings) {
        if (type instanceof TypeVariable) {
            return bindings.containsKey(type) ? bindings.get(type) : resolved(((TypeVariable<?>) type).getBounds()[0], bindings);
        }
        return type instanceof WildcardType ? resolved(((WildcardType) type).getUpperBounds()[0], bindings) : type;
    }
}
