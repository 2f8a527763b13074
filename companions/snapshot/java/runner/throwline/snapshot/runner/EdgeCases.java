package throwline.snapshot.runner;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import throwline.guard.Attempts;
import throwline.runner.Reporter;
import throwline.runner.Request;
import throwline.runner.SelfDriven;

/**
 * Stands in for a test class. It calls the library's static methods and constructors that the client uses, with plain
 * arguments and then with each one null, empty, zero, negative or false. A call is a test, which fails if it throws.
 */
public final class EdgeCases implements SelfDriven {
    /** Has only the class of an exception, since a message often tells of the library's insides. */
    private static final class Thrown extends Exception {
        private static final long serialVersionUID = 1;

        Thrown(Throwable thrown) {
            super(thrown.getClass().getName());
        }

        @Override
        public String toString() {
            return "throws " + getMessage();
        }
    }

    /** Each line of the list has a site, and the class, name and descriptor of what it calls. */
    @Override
    public void run(Request request, Reporter reporter) throws IOException {
        for (String line : Files.readAllLines(Paths.get(System.getProperty("throwline.snapshot.used")))) {
            String[] words = line.split("\t");
            MethodHandle method = find(words[1], words[2], words[3]);
            if (method != null && method.type().parameterCount() > 0) {
                Class<?>[] types = method.type().parameterArray();
                for (List<String> names : calls(types)) {
                    String call = String.join(", ", names);
                    if (request.selects(words[0], call)) {
                        reporter.started(words[0], call);
                        int refusals = Attempts.refusals();
                        Throwable thrown = call(method, types, names);
                        if (Attempts.refusals() != refusals) {
                            // What came of the call is then the guard's doing, so it is not compared.
                            thrown = new SecurityException(Attempts.lastRefused());
                        }
                        reporter.finished(words[0], call, thrown == null ? Reporter.Outcome.PASSED : Reporter.Outcome.FAILED, thrown);
                    }
                }
            }
        }
    }

    /** Null if it needs a receiver, is not public, or is not in this version. */
    private static MethodHandle find(String owner, String name, String descriptor) {
        try {
            ClassLoader loader = EdgeCases.class.getClassLoader();
            Class<?> type = Class.forName(owner, false, loader);
            MethodType signature = MethodType.fromMethodDescriptorString(descriptor, loader);
            MethodHandles.Lookup lookup = MethodHandles.publicLookup();
            return (name.equals("<init>") ? lookup.findConstructor(type, signature) : lookup.findStatic(type, name, signature)).asFixedArity();
        } catch (ReflectiveOperationException | TypeNotPresentException | LinkageError unusable) {
            return null;
        }
    }

    private static List<List<String>> calls(Class<?>[] types) {
        List<String> plain = new ArrayList<>();
        for (Class<?> type : types) {
            plain.add(values(type).keySet().iterator().next());
        }
        List<List<String>> calls = new ArrayList<>();
        calls.add(plain);
        for (int i = 0; i < types.length; i++) {
            for (String name : values(types[i]).keySet()) {
                if (!name.equals(plain.get(i))) {
                    List<String> varied = new ArrayList<>(plain);
                    varied.set(i, name);
                    calls.add(varied);
                }
            }
        }
        return calls;
    }

    private static Thrown call(MethodHandle method, Class<?>[] types, List<String> names) {
        List<Object> arguments = new ArrayList<>();
        for (int i = 0; i < types.length; i++) {
            arguments.add(values(types[i]).get(names.get(i)));
        }
        try {
            method.invokeWithArguments(arguments);
            return null;
        } catch (Throwable thrown) {
            return new Thrown(thrown);
        }
    }

    /** New objects by their names, the plain one first. */
    private static Map<String, Object> values(Class<?> type) {
        Map<String, Object> values = new LinkedHashMap<>();
        if (type == boolean.class) {
            values.put("true", true);
            values.put("false", false);
        } else if (type == char.class) {
            values.put("'a'", 'a');
        } else if (type.isPrimitive()) {
            // A byte widens to every other number.
            for (byte number = 1; number >= -1; number--) {
                values.put(String.valueOf(number), number);
            }
        } else {
            if (type.isAssignableFrom(String.class)) {
                values.put("\"a\"", "a");
                values.put("\"\"", "");
            } else if (type.isArray()) {
                values.put("[]", Array.newInstance(type.getComponentType(), 0));
            } else if (type.isAssignableFrom(ArrayList.class)) {
                values.put("[]", new ArrayList<>());
            } else if (type.isAssignableFrom(HashSet.class)) {
                values.put("[]", new HashSet<>());
            } else if (type.isAssignableFrom(HashMap.class)) {
                values.put("{}", new HashMap<>());
            }
            values.put("null", null);
        }
        return values;
    }
}
