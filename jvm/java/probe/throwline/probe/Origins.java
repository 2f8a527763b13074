package throwline.probe;

import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;

/** Whose a class is. The project's classes come from folders, and its libraries' from jars. */
public final class Origins {
    private static final ClassLoader CLASS_PATH = ClassLoader.getSystemClassLoader();
    /** These run the tests or generate classes. Their static state is how they work, and offers a test no setting. */
    private static final String[] TOOLS = {
        "org.junit.", "junit.", "org.opentest4j.", "org.testng.", "org.jacoco.", "net.bytebuddy.", "org.objenesis.", "throwline.",
    };
    private static final String[] LOGGERS = {
        "org.slf4j.", "ch.qos.logback.", "org.apache.logging.", "org.apache.log4j.", "org.apache.commons.logging.",
        "org.jboss.logging.", "org.tinylog.",
    };
    private static final String[] ASSERTIONS_AND_MOCKS = {"org.assertj.", "org.hamcrest.", "org.mockito.", "org.easymock.", "io.mockk."};

    private Origins() {}

    static boolean isProject(Class<?> type) {
        return type.getClassLoader() != null && location(type.getProtectionDomain()).endsWith("/");
    }

    /** Whether it is of a library whose static state is watched. */
    public static boolean isLibrary(Class<?> type) {
        return isLibrary(type.getClassLoader(), type.getName(), type.getProtectionDomain());
    }

    public static boolean isLibrary(ClassLoader loader, String className, ProtectionDomain domain) {
        return loader == CLASS_PATH && !startsWithAny(className, TOOLS) && location(domain).endsWith(".jar");
    }

    /** Whether a library threw an exception of its own, whose wording may change with its next version. */
    public static boolean isFromLibrary(Throwable exception) {
        Class<?> type = exception.getClass();
        if (!isInJar(type)) {
            return false;
        }
        StackTraceElement[] stack = exception.getStackTrace();
        try {
            return stack.length > 0 && isInJar(Class.forName(stack[0].getClassName(), false, type.getClassLoader()));
        } catch (ClassNotFoundException | LinkageError outOfItsSight) {
            return false;
        }
    }

    private static boolean isInJar(Class<?> type) {
        return type.getClassLoader() != null && location(type.getProtectionDomain()).endsWith(".jar");
    }

    static boolean isOfLogger(Class<?> type) {
        return startsWithAny(type.getName(), LOGGERS);
    }

    /** Loggers, assertions and mocks keep records of every test, close to their static fields. */
    static boolean keepsRecords(Class<?> type) {
        return isOfLogger(type) || startsWithAny(type.getName(), ASSERTIONS_AND_MOCKS);
    }

    private static boolean startsWithAny(String className, String[] prefixes) {
        for (String prefix : prefixes) {
            if (className.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    private static String location(ProtectionDomain domain) {
        CodeSource source = domain == null ? null : domain.getCodeSource();
        URL location = source == null ? null : source.getLocation();
        return location == null ? "" : location.getPath();
    }
}
