package throwline.probe;

import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;

/** Whose a class is. The project's classes come from folders, and its libraries' from jars. */
public final class Origins {
    private static final ClassLoader CLASS_PATH = ClassLoader.getSystemClassLoader();
    /** Test frameworks and loggers keep records of every test, which are no state that a test leaves behind. */
    private static final String[] RECORD_KEEPERS = {
        "org.junit.", "junit.", "org.opentest4j.", "org.testng.", "org.assertj.", "org.hamcrest.", "org.jacoco.",
        "org.mockito.", "org.easymock.", "io.mockk.", "net.bytebuddy.", "org.objenesis.",
        "org.slf4j.", "ch.qos.logback.", "org.apache.logging.", "org.apache.log4j.", "org.apache.commons.logging.",
        "org.jboss.logging.", "org.tinylog.", "throwline.",
    };

    private Origins() {}

    static boolean isProject(Class<?> type) {
        return type.getClassLoader() != null && location(type.getProtectionDomain()).endsWith("/");
    }

    /** Whether it is of a library whose static state is watched. */
    public static boolean isLibrary(Class<?> type) {
        return isLibrary(type.getClassLoader(), type.getName(), type.getProtectionDomain());
    }

    public static boolean isLibrary(ClassLoader loader, String className, ProtectionDomain domain) {
        if (loader != CLASS_PATH || !location(domain).endsWith(".jar")) {
            return false;
        }
        for (String prefix : RECORD_KEEPERS) {
            if (className.startsWith(prefix)) {
                return false;
            }
        }
        return true;
    }

    private static String location(ProtectionDomain domain) {
        CodeSource source = domain == null ? null : domain.getCodeSource();
        URL location = source == null ? null : source.getLocation();
        return location == null ? "" : location.getPath();
    }
}
