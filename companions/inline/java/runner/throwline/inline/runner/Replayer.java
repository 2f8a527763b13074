package throwline.inline.runner;

import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URLClassLoader;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import throwline.guard.Attempts;
import throwline.guard.World;
import throwline.inline.probe.Checks;
import throwline.inline.probe.JsonReader;
import throwline.inline.probe.Likeness;
import throwline.inline.probe.Restorer;
import throwline.inline.probe.Snapshot;
import throwline.runner.GlobalState;
import throwline.runner.Json;
import throwline.runner.Reporter;
import throwline.runner.Request;
import throwline.runner.Role;

/**
 * Runs copies of target statements, each a method that takes values and returns its outputs. A request names one
 * method, and its answer is a line of JSON with the verdict of each case.
 */
public final class Replayer implements Role {
    private static final int MAX_SHOWN_CHARS = 400;
    private static final String PASSED = "\"passed\"";

    private final Reporter reporter;
    private URLClassLoader loader;
    private GlobalState before;
    private Object[] cases;

    public Replayer(Reporter reporter) {
        this.reporter = reporter;
    }

    @Override
    public void serve(Request request) throws IOException {
        if (request.has("load")) {
            if (loader != null) {
                loader.close();
                before.restore();
            }
            before = new GlobalState();
            loader = request.loader();
            Thread.currentThread().setContextClassLoader(loader);
        }
        if (request.has("case")) {
            cases = request.all("case").stream().map(JsonReader::read).toArray();
        }
        StringJoiner verdicts = Json.list();
        for (Object replayed : cases) {
            Map<?, ?> one = (Map<?, ?>) replayed;
            verdicts.add(request.has("confirms") ? confirmedVerdict(request, one) : verdict(request, one));
        }
        Thread.interrupted();
        reporter.write(verdicts.toString());
        reporter.flush();
    }

    /** A new test must also try nothing that the guard refuses, and pass on every day if it reads the clock. */
    private String confirmedVerdict(Request request, Map<?, ?> replayed) {
        Attempts.take();
        World.wasClockRead = false;
        int days = Integer.parseInt(request.one("days"));
        String verdict = verdict(request, replayed);
        for (int step = 1; step < days && World.wasClockRead && verdict.equals(PASSED); step++) {
            World.setDay(step);
            verdict = verdict(request, replayed);
        }
        World.setDay(0);
        String attempt = Attempts.take();
        return attempt == null ? verdict : Json.object("attempted", Json.quote(attempt));
    }

    private String verdict(Request request, Map<?, ?> replayed) {
        try {
            Object[] values = ((List<?>) replayed.get("values")).toArray();
            for (int i = 0; i < values.length; i++) {
                values[i] = Restorer.restore(values[i]);
            }
            Object[] outputs = (Object[]) run(request, values);
            if (request.has("outputs")) {
                StringJoiner snapshots = Json.list();
                Arrays.stream(outputs).map(Snapshot::of).forEach(snapshots::add);
                return Json.object("gave", snapshots);
            }
            List<?> checks = (List<?>) replayed.get("checks");
            for (int i = 0; i < checks.size(); i++) {
                Map<?, ?> check = (Map<?, ?>) checks.get(i);
                Object output = outputs[(Integer) check.get("output")];
                Integer element = (Integer) check.get("element");
                Checks.equal(i, element == null ? output : Array.get(output, element), Restorer.restore(check.get("value")));
            }
            return PASSED;
        } catch (Throwable thrown) {
            Throwable cause = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
            if (!request.has("details")) {
                return "\"failed\"";
            }
            return cause instanceof Checks.Failure ? differs((Checks.Failure) cause) : Json.object("threw", Json.quote(Reporter.describe(cause)));
        }
    }

    /** A statement that uses {@code this} is an instance method, and a static one gives the object. */
    private Object run(Request request, Object[] values) throws ReflectiveOperationException {
        Class<?> holder = Class.forName(request.one("class"), true, loader);
        if (!request.has("receiver")) {
            return method(holder, request.one("method")).invoke(null, (Object) values);
        }
        Object receiver = method(holder, request.one("receiver")).invoke(null, (Object) values);
        if (receiver == null) {
            throw new IllegalArgumentException("this is given as null");
        }
        return method(receiver.getClass(), request.one("method")).invoke(receiver, (Object) values);
    }

    private static Method method(Class<?> type, String name) throws NoSuchMethodException {
        Deque<Class<?>> lineage = new ArrayDeque<>(Arrays.asList(type));
        for (Class<?> level = lineage.poll(); level != null; level = lineage.poll()) {
            try {
                Method method = level.getDeclaredMethod(name, Object[].class);
                method.setAccessible(true);
                return method;
            } catch (NoSuchMethodException inherited) {
                lineage.addAll(Arrays.asList(level.getInterfaces()));
                lineage.add(level.getSuperclass() == null ? Object.class : level.getSuperclass());
                lineage.remove(Object.class);
            }
        }
        throw new NoSuchMethodException(type.getName() + " is not the class of the statement");
    }

    private static String differs(Checks.Failure failure) {
        Likeness.Difference difference = failure.difference;
        return Json.object("differs", Json.object("check", failure.check, "path", Json.quote(difference.path),
                "expected", shown(difference.expected), "actual", shown(difference.actual)));
    }

    private static String shown(Object value) {
        String snapshot;
        String text;
        try {
            snapshot = Snapshot.of(value);
        } catch (RuntimeException unreadable) {
            snapshot = "{\"opaque\":\"\"}";
        }
        try {
            text = Arrays.deepToString(new Object[] {value}).replaceAll("(?s)^\\[(.*)]$", "$1");
        } catch (RuntimeException | StackOverflowError broken) {
            text = value.getClass().getName();
        }
        return Json.object("value", snapshot, "text", Json.quote(text.length() > MAX_SHOWN_CHARS ? text.substring(0, MAX_SHOWN_CHARS) + "..." : text));
    }
}
