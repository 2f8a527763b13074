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
    private static final int MAX_CALLS_WITH_ARGUMENTS = 8;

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
            if (byMethod.size() < MAX_METHODS) {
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
                .filter(other -> other.getName().equals(method.getName()))
                .filter(other -> other.getParameterCount() == method.getParameterCount() || method.isVarArgs())
                .count();
        List<String> parameters = new ArrayList<>();
        for (Type parameter : method.getGenericParameterTypes()) {
            parameters.add(generics.classOf(parameter).getName());
        }
        // Versions of Mockito differ in how one matcher takes variable arguments, so each argument gets its own.
        if (method.isVarArgs()) {
            parameters.remove(parameters.size() - 1);
            Class<?> element = method.getParameterTypes()[parameters.size()].getComponentType();
            while (parameters.size() < calls.get(0).arguments.length) {
                parameters.add(element.getName());
            }
        }
        return Json.object("step", step, "field", Json.quote(field), "class", Json.quote(mocked.getName()),
                "declared_in", Json.quote(method.getDeclaringClass().getName()), "method", Describer.member(method),
                "parameters", Json.texts(parameters), "result", Describer.use(method.getGenericReturnType(), generics),
                "count", calls.size(), "order", calls.get(calls.size() - 1).order,
                "has_stub", calls.stream().allMatch(call -> call.hasStub),
                "is_overloaded", namesakes > 1, "arguments", arguments(calls, results));
    }

    /** For each call, the tokens of its arguments; null if one has no token. */
    private static StringJoiner arguments(List<Mockito.Invocation> calls, List<Object> results) {
        if (calls.size() > MAX_CALLS_WITH_ARGUMENTS) {
            return null;
        }
        StringJoiner all = Json.list();
        for (Mockito.Invocation call : calls) {
            List<String> tokens = new ArrayList<>();
            for (Object argument : call.arguments) {
                tokens.add(argument == null ? null : token(argument, results));
            }
            if (tokens.contains(null)) {
                return null;
            }
            all.add(Json.texts(tokens));
        }
        return all;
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
