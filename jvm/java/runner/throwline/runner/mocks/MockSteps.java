package throwline.runner.mocks;

import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import throwline.runner.Json;
import throwline.runner.types.Describer;

/**
 * The steps of a program that no member stands for: making a mock, stubbing it, setting up a test class, and signing a
 * user in. Their keys are made in {@code search/src/mocks}.
 */
public final class MockSteps {
    private final ClassLoader loader;
    /** Those of the current program. */
    private final List<MockCalls> mocks = new ArrayList<>();
    private final Map<Class<?>, Object> fixtures = new HashMap<>();
    /** For each mock, what its methods have been told to return. */
    private final Map<Object, Map<Method, List<Object>>> answers = new IdentityHashMap<>();
    /** Those that a test class's set-up made, if Mockito's extension will want them used. */
    private final List<Object> strictStubs = new ArrayList<>();
    private final TestObjects testObjects = new TestObjects();
    private final SignedInUser user;
    /** Null in a project without it. */
    private Mockito mockito;
    private boolean isUsed;

    public MockSteps(ClassLoader loader) {
        this.loader = loader;
        user = new SignedInUser(loader);
        try {
            mockito = new Mockito(loader);
        } catch (ClassNotFoundException | LinkageError absent) {
            mockito = null;
        }
    }

    /** Whether a member's key is that of such a step. */
    public static boolean isOne(String key) {
        return key.contains("#<") && !key.contains("#<init>");
    }

    /** {@code key} is the part after the class's name, and {@code step} the step's number. */
    public Object perform(Class<?> owner, String key, Object[] arguments, int step) throws ReflectiveOperationException {
        String[] words = key.split(" ");
        isUsed |= mockito != null;
        switch (words[0]) {
            case "<authenticate>()":
                user.set(arguments[0]);
                return null;
            case "<signIn>()":
                user.signIn(arguments[0], (String) arguments[1]);
                return null;
            case "<anonymous>()":
                user.stayAnonymous();
                return null;
            case "<mock>()":
                Object mock = mockito.mock(owner);
                mocks.add(new MockCalls(mock, owner, step, null));
                return mock;
            case "<fixture>()":
                // A test has one instance of its class, however many steps ask for it.
                if (!fixtures.containsKey(owner)) {
                    fixtures.put(owner, setUp(owner, step));
                }
                return fixtures.get(owner);
            case "<answer>":
                List<Object> values = answers.computeIfAbsent(arguments[0], unstubbed -> new HashMap<>())
                        .computeIfAbsent(stubbedMethod(words), unstubbed -> new ArrayList<>());
                values.add(arguments[1]);
                mockito.answer(arguments[0], stubbedMethod(words), Integer.parseInt(words[3]), values);
                return null;
            default:
                return mockito.fail(arguments[0], stubbedMethod(words), Integer.parseInt(words[3]), (Class<?>) arguments[1]);
        }
    }

    private Method stubbedMethod(String[] words) throws ClassNotFoundException {
        return (Method) Describer.members(Class.forName(words[1], false, loader)).get(words[2]);
    }

    /** Whether the current program has made this mock. Its class has no lasting name. */
    public boolean isMock(Object object) {
        return mocks.stream().anyMatch(calls -> calls.mock == object);
    }

    public boolean leavesStubUnused() {
        try {
            for (Object stub : strictStubs) {
                if (!mockito.wasUsed(stub)) {
                    return true;
                }
            }
        } catch (ReflectiveOperationException unknown) {
            // The test's own run will tell.
        }
        return false;
    }

    /** Ends the program, and gives the calls that its mocks received as JSON. {@code results} are those of its steps. */
    public String finish(List<Object> results) {
        StringJoiner calls = Json.list();
        if (isUsed) {
            try {
                for (MockCalls mock : mocks) {
                    mock.describe(mockito.invocations(mock.mock), results, calls);
                }
            } catch (ReflectiveOperationException | RuntimeException | LinkageError unknown) {
                // Then the search stubs nothing more for this program.
            }
            mockito.reset();
        }
        user.signOut();
        strictStubs.clear();
        answers.clear();
        mocks.clear();
        fixtures.clear();
        isUsed = false;
        return calls.toString();
    }

    private Object setUp(Class<?> testClass, int step) throws ReflectiveOperationException {
        // In a real test, the set-up runs before any statement has signed a user in.
        Object earlierContext = user.takeContext();
        Object test = testObjects.create(testClass, mockito);
        if (!user.isSet()) {
            user.restore(earlierContext);
        }
        for (Member member : TestObjects.members(testClass)) {
            if (member instanceof Field && (!Modifier.isStatic(member.getModifiers()) || isFilledByMockito((Field) member))) {
                Field field = (Field) member;
                field.setAccessible(true);
                Object value = field.get(test);
                if (value != null && mockito != null && mockito.isMock(value) && !isMock(value)) {
                    mocks.add(new MockCalls(value, field.getGenericType(), step, field.getName()));
                    if (isStrict(testClass)) {
                        strictStubs.addAll(mockito.strictStubs(value));
                    }
                }
            }
        }
        return test;
    }

    private static boolean isFilledByMockito(Field field) {
        return Arrays.stream(field.getAnnotations()).anyMatch(mark -> mark.annotationType().getName().equals("org.mockito.Mock"));
    }

    private static boolean isStrict(Class<?> testClass) {
        String annotations = Arrays.toString(testClass.getAnnotations());
        return annotations.contains("MockitoExtension") && !annotations.contains("LENIENT") && !annotations.contains("WARN");
    }
}
