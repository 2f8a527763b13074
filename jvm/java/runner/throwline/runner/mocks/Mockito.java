package throwline.runner.mocks;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The project's own Mockito, of whatever version, by reflection. A failure of its own is never the project's exception. */
final class Mockito {
    /** As in {@code analysis/src/style/draft.rs}. */
    private static final String STUB_MESSAGE = "simulated failure";
    private static final int SERVER_ERROR = 500;
    private static final String HTTP_STATUS = "org.springframework.http.HttpStatus";

    private final Class<?> api;
    private final ClassLoader loader;

    /** A call that a mock has received. */
    static final class Invocation {
        Method method;
        Object[] arguments;
        int order;
        boolean hasStub;
    }

    Mockito(ClassLoader loader) throws ClassNotFoundException {
        this.loader = loader;
        api = loader.loadClass("org.mockito.Mockito");
        MockitoOne.switchOffClassCache(loader);
    }

    Object mock(Class<?> type) throws ReflectiveOperationException {
        return call(api.getMethod("mock", Class.class), null, type);
    }

    /** Fills the fields of a test that are marked {@code @Mock} and {@code @InjectMocks}. */
    void fill(Object test) throws ReflectiveOperationException {
        call(loader.loadClass("org.mockito.MockitoAnnotations").getMethod("initMocks", Object.class), null, test);
    }

    boolean isMock(Object object) throws ReflectiveOperationException {
        return (Boolean) detail(object, "isMock") && !(Boolean) detail(object, "isSpy");
    }

    /** Each call with {@code arity} arguments gets the next of the values, and all later ones get the last. */
    void answer(Object mock, Method method, int arity, List<Object> values) throws ReflectiveOperationException {
        Object stubber = call(api.getMethod("doReturn", Object.class), null, values.get(0));
        for (Object value : values.subList(1, values.size())) {
            stubber = call(loader.loadClass("org.mockito.stubbing.Stubber").getMethod("doReturn", Object.class), stubber, value);
        }
        stub(stubber, mock, method, arity);
    }

    /** Gives the first argument that the exception was made with, a constant by its name, or null if Mockito has to make it. */
    Object fail(Object mock, Method method, int arity, Class<?> exception) throws ReflectiveOperationException {
        boolean isAllowed = RuntimeException.class.isAssignableFrom(exception);
        for (Class<?> declared : method.getExceptionTypes()) {
            isAllowed |= declared.isAssignableFrom(exception);
        }
        if (!isAllowed || Modifier.isAbstract(exception.getModifiers())) {
            throw new IllegalArgumentException("the method cannot throw " + exception);
        }
        Object first = STUB_MESSAGE;
        Throwable failure = made(exception, new Class<?>[] {String.class}, STUB_MESSAGE);
        if (failure == null && exception.getSimpleName().matches(".*(Http|Response|Status).*")) {
            first = SERVER_ERROR;
            failure = made(exception, new Class<?>[] {int.class, String.class}, SERVER_ERROR, STUB_MESSAGE);
        }
        if (failure == null) {
            String status = exception.getSimpleName().contains("Client") ? "BAD_REQUEST" : "INTERNAL_SERVER_ERROR";
            first = status;
            failure = withSpringStatus(exception, status);
        }
        if (failure == null) {
            first = null;
            failure = withoutConstructor(exception);
        }
        Method doThrow = doThrowOfObjects();
        Object argument = doThrow.isVarArgs() ? new Throwable[] {failure} : failure;
        stub(call(doThrow, null, argument), mock, method, arity);
        return first;
    }

    /** Null unless it is made from one of Spring's statuses. Its handler most often reads that, so it must not be missing. */
    private Throwable withSpringStatus(Class<?> exception, String name) throws ReflectiveOperationException {
        for (Constructor<?> constructor : exception.getConstructors()) {
            Class<?>[] parameters = constructor.getParameterTypes();
            // Spring 6 takes the interface HttpStatusCode, where Spring 5 takes the enum itself.
            if (parameters.length == 1 && parameters[0].getName().matches(HTTP_STATUS + "(Code)?")) {
                return made(exception, parameters, loader.loadClass(HTTP_STATUS).getField(name).get(null));
            }
        }
        return null;
    }

    /**
     * Makes it as {@code doThrow(Class)} does. That remembers classes by their names, and so would go on throwing one that has
     * since been loaded anew.
     */
    private Throwable withoutConstructor(Class<?> exception) throws ReflectiveOperationException {
        Class<?> maker = loader.loadClass("org.objenesis.ObjenesisStd");
        Object withoutCache = maker.getConstructor(boolean.class).newInstance(false);
        return (Throwable) call(maker.getMethod("newInstance", Class.class), withoutCache, exception);
    }

    /** Mockito 1 takes one exception, and later versions several. */
    private Method doThrowOfObjects() throws NoSuchMethodException {
        try {
            return api.getMethod("doThrow", Throwable[].class);
        } catch (NoSuchMethodException olderVersion) {
            return api.getMethod("doThrow", Throwable.class);
        }
    }

    /** Null unless any test can call that constructor as it stands. */
    private static Throwable made(Class<?> exception, Class<?>[] parameters, Object... arguments) {
        try {
            Constructor<?> constructor = exception.getConstructor(parameters);
            boolean isPlain = constructor.getExceptionTypes().length == 0 && !constructor.isAnnotationPresent(Deprecated.class);
            return isPlain ? (Throwable) constructor.newInstance(arguments) : null;
        } catch (ReflectiveOperationException hasNone) {
            return null;
        }
    }

    List<Invocation> invocations(Object mock) throws ReflectiveOperationException {
        Class<?> contract = loader.loadClass("org.mockito.invocation.InvocationOnMock");
        Class<?> record = loader.loadClass("org.mockito.invocation.Invocation");
        List<Invocation> invocations = new ArrayList<>();
        for (Object made : received(mock)) {
            Invocation invocation = new Invocation();
            invocation.method = (Method) call(contract.getMethod("getMethod"), made);
            invocation.arguments = (Object[]) call(contract.getMethod("getArguments"), made);
            invocation.order = (Integer) call(record.getMethod("getSequenceNumber"), made);
            invocation.hasStub = call(record.getMethod("stubInfo"), made) != null;
            invocations.add(invocation);
        }
        return invocations;
    }

    private Collection<?> received(Object mock) throws ReflectiveOperationException {
        try {
            return (Collection<?>) detail(mock, "getInvocations");
        } catch (NoSuchMethodException olderVersion) {
            return MockitoOne.invocations(mock, loader);
        }
    }

    /** The stubs of a mock that strict stubs would want used. Only versions with a JUnit 5 extension are asked. */
    List<Object> strictStubs(Object mock) throws ReflectiveOperationException {
        List<Object> stubs = new ArrayList<>();
        if (((Collection<?>) detail(mock, "getStubbings")).isEmpty()) {
            return stubs;
        }
        Object settings = detail(mock, "getMockCreationSettings");
        if (!(Boolean) call(loader.loadClass("org.mockito.mock.MockCreationSettings").getMethod("isLenient"), settings)) {
            for (Object stub : (Collection<?>) detail(mock, "getStubbings")) {
                if (!String.valueOf(ofStub(stub, "getStrictness")).equals("LENIENT")) {
                    stubs.add(stub);
                }
            }
        }
        return stubs;
    }

    boolean wasUsed(Object stub) throws ReflectiveOperationException {
        return (Boolean) ofStub(stub, "wasUsed");
    }

    private Object ofStub(Object stub, String getter) throws ReflectiveOperationException {
        return call(loader.loadClass("org.mockito.stubbing.Stubbing").getMethod(getter), stub);
    }

    /** Frees the mocks, which the inline mock maker would keep, and ends any stubbing that was left half done. */
    void reset() {
        try {
            api.getMethod("validateMockitoUsage").invoke(null);
        } catch (ReflectiveOperationException wasHalfDone) {
            // The check has also cleared the state.
        }
        try {
            loader.loadClass("org.mockito.MockitoFramework").getMethod("clearInlineMocks").invoke(api.getMethod("framework").invoke(null));
        } catch (ReflectiveOperationException olderVersion) {
            // It has no inline mocks to free.
        }
    }

    /** For any arguments. */
    private void stub(Object stubber, Object mock, Method method, int arity) throws ReflectiveOperationException {
        call(loader.loadClass("org.mockito.stubbing.Stubber").getMethod("when", Object.class), stubber, mock);
        Class<?>[] types = method.getParameterTypes();
        Object[] arguments = new Object[types.length];
        for (int at = 0; at < types.length; at++) {
            boolean isVariable = method.isVarArgs() && at == types.length - 1;
            arguments[at] = isVariable ? Array.newInstance(types[at].getComponentType(), arity - at)
                    : Array.get(Array.newInstance(types[at], 1), 0);
        }
        for (int at = 0; at < arity; at++) {
            call(api.getMethod("any"), null);
        }
        method.setAccessible(true);
        call(method, mock, arguments);
    }

    private Object detail(Object object, String getter) throws ReflectiveOperationException {
        Object details = call(api.getMethod("mockingDetails", Object.class), null, object);
        return call(loader.loadClass("org.mockito.MockingDetails").getMethod(getter), details);
    }

    private static Object call(Method method, Object receiver, Object... arguments) throws ReflectiveOperationException {
        try {
            return method.invoke(receiver, arguments);
        } catch (InvocationTargetException refused) {
            throw new IllegalStateException(refused.getCause());
        }
    }
}
