package throwline.astgen;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Runs an exception-flow program on a grid of inputs, beside the guard of each of its traces. The class has {@code count},
 * {@code run} and a {@code guardN} for each trace, and calls its field {@code onThrow} at each throw.
 */
final class Grid {
    record Input(int a, int b, String s, int[] v, int count) {
        @Override
        public String toString() {
            return "a = " + a + ", b = " + b + ", s = " + (s == null ? null : '"' + s + '"') + ", v = " + Arrays.toString(v) + ", count = " + count;
        }
    }

    /** {@code lines} are those of the calls and then of the throw. {@code solutions} are the solver's inputs for it. */
    record Trace(List<Integer> lines, List<Input> solutions) {}

    record Subject(String name, List<Trace> traces) {}

    /** Each text is the first input that shows it, or null. */
    static final class Seen {
        String fired;
        String firedAgainstGuard;
        String heldInVain;
        String guardThrew;
        String solvedInVain;
    }

    private static final List<Input> INPUTS = new ArrayList<>();

    static {
        for (int a : new int[] {0, 1, -1, 2, 7, Integer.MAX_VALUE, Integer.MIN_VALUE}) {
            for (int b : new int[] {0, 1, -1, 3}) {
                for (String s : new String[] {"ab", "", null}) {
                    for (int[] v : new int[][] {{2, -1}, {0}, {}, null}) {
                        INPUTS.add(new Input(a, b, s, v, 0));
                        INPUTS.add(new Input(a, b, s, v, 1));
                    }
                }
            }
        }
    }

    private final Class<?> type;
    private final Method entry;
    private final Set<List<Integer>> thrown = new HashSet<>();

    private Grid(Class<?> type) throws ReflectiveOperationException {
        this.type = type;
        entry = method("run");
        type.getField("onThrow").set(null, (Consumer<Throwable>) here -> thrown.add(lines(here)));
    }

    static List<List<Seen>> run(ClassLoader loader, List<Subject> subjects) throws ReflectiveOperationException {
        List<List<Seen>> all = new ArrayList<>();
        for (Subject subject : subjects) {
            all.add(new Grid(loader.loadClass(subject.name())).observe(subject.traces()));
        }
        return all;
    }

    private List<Seen> observe(List<Trace> traces) throws ReflectiveOperationException {
        List<Seen> seen = new ArrayList<>();
        List<Method> guards = new ArrayList<>();
        List<Input> inputs = new ArrayList<>(INPUTS);
        for (Trace trace : traces) {
            guards.add(method("guard" + seen.size()));
            seen.add(new Seen());
            inputs.addAll(trace.solutions());
        }
        for (Input input : inputs) {
            thrown.clear();
            call(entry, input);
            for (int i = 0; i < traces.size(); i++) {
                Object holds = call(guards.get(i), input);
                boolean fired = thrown.contains(traces.get(i).lines());
                Seen own = seen.get(i);
                own.fired = first(own.fired, fired, input);
                own.firedAgainstGuard = first(own.firedAgainstGuard, fired && !Boolean.TRUE.equals(holds), input);
                own.heldInVain = first(own.heldInVain, !fired && Boolean.TRUE.equals(holds), input);
                own.guardThrew = first(own.guardThrew, holds == null, input);
                own.solvedInVain = first(own.solvedInVain, !fired && traces.get(i).solutions().stream().anyMatch(any -> any == input), input);
            }
        }
        return seen;
    }

    private static String first(String earlier, boolean shows, Input input) {
        return earlier == null && shows ? input.toString() : earlier;
    }

    private Method method(String name) throws NoSuchMethodException {
        return type.getMethod(name, int.class, int.class, String.class, int[].class);
    }

    /** Null if it throws. */
    private Object call(Method method, Input input) throws ReflectiveOperationException {
        Object subject = type.getConstructor().newInstance();
        type.getField("count").setInt(subject, input.count());
        try {
            return method.invoke(subject, input.a(), input.b(), input.s(), input.v() == null ? null : input.v().clone());
        } catch (InvocationTargetException expected) {
            return null;
        }
    }

    private List<Integer> lines(Throwable here) {
        List<Integer> lines = new ArrayList<>();
        for (StackTraceElement frame : here.getStackTrace()) {
            if (frame.getClassName().equals(type.getName())) {
                lines.add(0, frame.getLineNumber());
            }
        }
        return lines;
    }
}
