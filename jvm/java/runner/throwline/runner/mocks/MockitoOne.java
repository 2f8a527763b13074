package throwline.runner.mocks;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Collection;

/** What Mockito 1 offers only through its internal classes. It gets no new versions, so they will not change. */
final class MockitoOne {
    private MockitoOne() {}

    /** The calls that a mock has received. Version 1.10 made this public. */
    static Collection<?> invocations(Object mock, ClassLoader loader) throws ReflectiveOperationException {
        Class<?> util = loader.loadClass("org.mockito.internal.util.MockUtil");
        Object handler = util.getMethod("getMockHandler", Object.class).invoke(util.getConstructor().newInstance(), mock);
        Object container = loader.loadClass("org.mockito.internal.InternalMockHandler").getMethod("getInvocationContainer").invoke(handler);
        return (Collection<?>) loader.loadClass("org.mockito.internal.stubbing.InvocationContainer").getMethod("getInvocations").invoke(container);
    }

    /** It keeps a mock's class by name, and so would mock the old class once a search has loaded the project anew. */
    static void switchOffClassCache(ClassLoader loader) {
        try {
            loader.loadClass("org.mockito.cglib.proxy.Enhancer");
            Class<?> global = loader.loadClass("org.mockito.internal.configuration.GlobalConfiguration");
            Class<?> contract = loader.loadClass("org.mockito.configuration.IMockitoConfiguration");
            // The constructor finds the project's own configuration.
            global.getConstructor().newInstance();
            for (Field field : global.getDeclaredFields()) {
                if (field.getType() == ThreadLocal.class) {
                    field.setAccessible(true);
                    Object own = ((ThreadLocal<?>) field.get(null)).get();
                    InvocationHandler uncached = (proxy, method, arguments) ->
                            method.getName().equals("enableClassCache") ? Boolean.FALSE : method.invoke(own, arguments);
                    Object configuration = Proxy.newProxyInstance(contract.getClassLoader(), new Class<?>[] {contract}, uncached);
                    ThreadLocal.class.getMethod("set", Object.class).invoke(field.get(null), configuration);
                }
            }
        } catch (ReflectiveOperationException laterVersion) {
            // Its mock classes have names that never repeat.
        }
    }
}
