package throwline.runner;

import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import throwline.probe.Restrictions;
import throwline.probe.Tokens;
import throwline.runner.mocks.MockSteps;
import throwline.runner.types.Describer;

/** Runs the steps of a program by reflection, in one class loader: a call costs microseconds and no compiler. */
final class Interpreter {
    private final URLClassLoader loader;
    private final List<String> memberKeys;
    private final Map<String, Class<?>> classes = new HashMap<>();
    private final Map<Integer, Member> members = new HashMap<>();

    final MockSteps mockSteps;
    /** The declared type of each step's result in the last run. */
    final List<Class<?>> resultTypes = new ArrayList<>();

    /** {@code memberKeys} may grow; a step names a member by its position. */
    Interpreter(URLClassLoader loader, List<String> memberKeys) {
        this.loader = loader;
        this.memberKeys = memberKeys;
        mockSteps = new MockSteps(loader);
        for (Class<?> type : new Class<?>[] {
                void.class, boolean.class, byte.class, short.class, char.class, int.class, long.class, float.class, double.class}) {
            classes.put(type.getName(), type);
        }
    }

    void close() throws IOException {
        loader.close();
    }

    Class<?> load(String name) throws ClassNotFoundException {
        Class<?> type = classes.get(name);
        if (type == null) {
            type = Class.forName(name, false, loader);
            classes.put(name, type);
        }
        return type;
    }

    /**
     * Runs the steps until one throws, adding each one's value to {@code results}. Returns what was
     * thrown, if anything. A step that Java would not accept counts as refused.
     */
    Throwable run(String[] steps, List<Object> results) {
        Thread.currentThread().setContextClassLoader(loader);
        resultTypes.clear();
        try {
            for (String step : steps) {
                Object result = perform(step.split(" "), results);
                if (Restrictions.isRefused) {
                    break;
                }
                results.add(result);
            }
            return null;
        } catch (InvocationTargetException thrown) {
            return thrown.getCause();
        } catch (ReflectiveOperationException | RuntimeException | Error invalid) {
            Restrictions.isRefused = true;
            return invalid;
        }
    }

    private Object perform(String[] words, List<Object> results) throws ReflectiveOperationException {
        Object[] arguments = new Object[words.length - 1];
        for (int i = 0; i < arguments.length; i++) {
            String word = words[i + 1];
            arguments[i] = word.charAt(0) == 'r' ? results.get(Integer.parseInt(word.substring(1)))
                    : word.charAt(0) == 'k' ? load(word.substring(1)) : Tokens.read(word);
        }
        if (words[0].charAt(0) == '[') {
            Object array = Array.newInstance(load(words[0]).getComponentType(), arguments.length);
            for (int i = 0; i < arguments.length; i++) {
                Array.set(array, i, arguments[i]);
            }
            resultTypes.add(array.getClass());
            return array;
        }
        int number = Integer.parseInt(words[0]);
        if (!members.containsKey(number) && MockSteps.isOne(memberKeys.get(number))) {
            String[] key = memberKeys.get(number).split("#");
            resultTypes.add(Object.class);
            return mockSteps.perform(load(key[0]), key[1], arguments, results.size());
        }
        Member member = member(number);
        resultTypes.add(member instanceof Method ? ((Method) member).getReturnType()
                : member instanceof Field ? ((Field) member).getType() : member.getDeclaringClass());
        if (member instanceof Constructor) {
            return ((Constructor<?>) member).newInstance(arguments);
        }
        boolean isStatic = Modifier.isStatic(member.getModifiers());
        Object receiver = isStatic ? null : arguments[0];
        Object[] rest = isStatic ? arguments : Arrays.copyOfRange(arguments, 1, arguments.length);
        if (member instanceof Method) {
            return ((Method) member).invoke(receiver, rest);
        } else if (!memberKeys.get(number).endsWith("=")) {
            return ((Field) member).get(receiver);
        }
        ((Field) member).set(receiver, rest[0]);
        return null;
    }

    private Member member(int number) throws ClassNotFoundException {
        Member member = members.get(number);
        if (member == null) {
            String[] key = memberKeys.get(number).split("#");
            Class<?> owner = load(key[0]);
            // A test class stands for the members that it inherits too.
            for (Class<?> level = owner; member == null; level = level.getSuperclass()) {
                member = Describer.members(level).get(key[1].replace("=", ""));
            }
            if (owner.getClassLoader() != null) {
                ((AccessibleObject) member).setAccessible(true);
            }
            members.put(number, member);
        }
        return member;
    }
}
