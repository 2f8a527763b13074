package throwline.runner.mocks;

import java.io.File;
import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import throwline.guard.FileRules;
import throwline.probe.Restrictions;
import throwline.runner.ScratchFiles;
import throwline.runner.types.Describer;

/** Makes an object of a test class, and sets it up as JUnit and Mockito's extension would before a test. */
final class TestObjects {
    /** Those whose set-up for all tests has run. */
    private final Set<Class<?>> prepared = new HashSet<>();

    /** {@code mockito} is null in a project without it. */
    Object create(Class<?> testClass, Mockito mockito) throws ReflectiveOperationException {
        boolean hadTraces = Restrictions.leavesTraces;
        try {
            if (prepared.add(testClass)) {
                runMarked("BeforeAll|BeforeClass", testClass, null);
            }
            Constructor<?> constructor = testClass.getDeclaredConstructor();
            constructor.setAccessible(true);
            Object test = constructor.newInstance();
            giveFolders(test);
            if (mockito != null && isFilledByRunner(testClass)) {
                mockito.fill(test);
            }
            // Where one object serves all tests of the class, its set-up for all of them is not static.
            runMarked("BeforeAll|BeforeClass", testClass, test);
            runMarked("Before|BeforeEach|BeforeMethod", testClass, test);
            return test;
        } catch (InvocationTargetException failed) {
            throw new IllegalStateException("the set-up fails", failed.getCause());
        } finally {
            // Every test of the class leaves what its set-up leaves.
            Restrictions.leavesTraces = hadTraces;
        }
    }

    /** Fills each {@code @TempDir} field, and has each {@code TemporaryFolder} rule make its folder. */
    private static void giveFolders(Object test) throws ReflectiveOperationException {
        for (Member member : members(test.getClass())) {
            if (!(member instanceof Field) || Modifier.isStatic(member.getModifiers())) {
                continue;
            }
            Field field = (Field) member;
            if (Arrays.toString(field.getAnnotations()).contains("org.junit.jupiter.api.io.TempDir")) {
                File folder = ScratchFiles.anyFolder();
                field.setAccessible(true);
                field.set(test, field.getType() == File.class ? folder : folder.toPath());
            } else if (field.getType().getName().equals("org.junit.rules.TemporaryFolder")) {
                field.setAccessible(true);
                FileRules.hasWritten = true;
                field.getType().getMethod("create").invoke(field.get(test));
            }
        }
    }

    /**
     * Whether an extension, a runner, a listener or a rule makes the class's mocks. A class that calls {@code openMocks} itself must
     * not get them twice, since its object under test would keep the first ones.
     */
    private static boolean isFilledByRunner(Class<?> testClass) {
        for (Class<?> level = testClass; level != Object.class; level = level.getSuperclass()) {
            String annotations = Arrays.toString(level.getDeclaredAnnotations());
            if (annotations.contains("Mockito") || annotations.contains("Spring")) {
                return true;
            }
            for (Field field : level.getDeclaredFields()) {
                if (field.getType().getName().startsWith("org.mockito.junit.")) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Those of the superclasses come first, less the ones that a subclass declares again. */
    static List<Member> members(Class<?> testClass) {
        List<Map<String, Member>> levels = new ArrayList<>();
        for (Class<?> level = testClass; level != Object.class; level = level.getSuperclass()) {
            levels.add(0, Describer.members(level));
        }
        Map<String, Member> members = new LinkedHashMap<>();
        for (Map<String, Member> level : levels) {
            members.keySet().removeAll(level.keySet());
            members.putAll(level);
        }
        return new ArrayList<>(members.values());
    }

    /** Runs the static methods if {@code test} is null, and else the others. */
    private static void runMarked(String annotations, Class<?> testClass, Object test) throws ReflectiveOperationException {
        for (Member member : members(testClass)) {
            for (Annotation annotation : member instanceof Method ? ((Method) member).getAnnotations() : new Annotation[0]) {
                if (annotation.annotationType().getSimpleName().matches(annotations) && Modifier.isStatic(member.getModifiers()) == (test == null)) {
                    ((Method) member).setAccessible(true);
                    ((Method) member).invoke(test);
                }
            }
        }
    }
}
