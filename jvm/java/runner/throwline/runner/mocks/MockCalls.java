package throwline.runner.mocks;

import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import throwline.probe.Tokens;
import throwline.runner.Json;
import throwline.runner.types.Describer;
import throwline.runner.types.Generics;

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

    /** Adds one entry for each method that was called. {@code results} are those of the program's steps. */
    void describe(List<Mockito.Invocation> invocations, List<Object> results, StringJoiner out) {
        Map<Method, List<Mockito.Invocation>> byMethod = new LinkedHashMap<>();
        for (Mockito.Invocation invocation : invocations) {
            // Versions of Mockito differ in how a matcher takes variable arguments.
            if (!invocation.method.isVarArgs() && byMethod.size() < MAX_METHODS) {
                byMethod.computeIfAbsent(invocation.method, method -> new ArrayList<>()).add(invocation);
            }
        }
        if (!byMethod.isEmpty()) {
            Generics generics = new Generics(type);
            byMethod.forEach((method, calls) -> out.add(describe(method, calls, generics, results)));
        }
    }

    private String describe(Method method, List<Mockito.Invocation> calls, Generics generics, List<Object> results) {
        Class<?> mocked = Generics.erasure(type);
        long namesakes = Arrays.stream(mocked.getMethods())
                .filter(other -> other.getName().equals(method.getName()) && other.getParameterCount() == method.getParameterCount())
                .count();
        List<String> parameters = new ArrayList<>();
        for (Type parameter : method.getGenericParameterTypes()) {
            parameters.add(generics.classOf(parameter).getName());
        }
        return Json.object("step", step, "field", Json.quote(field), "class", Json.quote(mocked.getName()),
                "declared_in", Json.quote(method.getDeclaringClass().getName()), "method", Describer.member(method),
                "parameters", Json.texts(parameters), "result", Describer.use(method.getGenericReturnType(), generics),
                "count", calls.size(), "order", calls.get(calls.size() - 1).order,
                "is_overloaded", namesakes > 1, "arguments", commonArguments(calls, results));
    }

    /** The tokens of the arguments, if each has one and all calls had the same. */
    private static String commonArguments(List<Mockito.Invocation> calls, List<Object> results) {
        List<String> common = null;
        for (Mockito.Invocation call : calls) {
            List<String> tokens = new ArrayList<>();
            for (Object argument : call.arguments) {
                tokens.add(argument == null ? null : token(argument, results));
            }
            if (tokens.contains(null) || (common != null && !common.equals(tokens))) {
                return null;
            }
            common = tokens;
        }
        return Json.texts(common);
    }

    /** A literal's token, or {@code r3} for the very object that step 3 gave. */
    private static String token(Object argument, List<Object> results) {
        String literal = Tokens.of(argument);
        for (int step = 0; literal == null && step < results.size(); step++) {
            if (results.get(step) == argument) {
                return "r" + step;
            }
        }
        return literal;
    }
}
