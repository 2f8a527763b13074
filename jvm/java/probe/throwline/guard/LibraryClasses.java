package throwline.guard;

import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.function.UnaryOperator;
import throwline.probe.Origins;

/**
 * Makes the classes of libraries hand over their static state as they load, since their jars are too many to rewrite
 * beforehand. The bytecode library for that has a loader of its own, so that it never meets the project's.
 */
public final class LibraryClasses implements ClassFileTransformer {
    private static Instrumentation jvm;
    private static List<String> hookClassPath;
    private static boolean isWatching;

    private UnaryOperator<byte[]> hook;

    private LibraryClasses() {}

    static void start(Rules rules, Instrumentation instrumentation) {
        jvm = instrumentation;
        hookClassPath = rules.all("hook");
    }

    /** From now on, if this JVM is guarded. */
    public static synchronized void watch() {
        if (jvm != null && !isWatching) {
            isWatching = true;
            hookClassPath.forEach(FileRules::allowReading);
            // A transformer cannot load the classes that it needs to judge a class.
            Origins.isLibrary(LibraryClasses.class);
            jvm.addTransformer(new LibraryClasses());
        }
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if (old != null || name == null || !Origins.isLibrary(loader, name.replace('/', '.'), domain)) {
            return null;
        }
        return hook().apply(bytes);
    }

    @SuppressWarnings("unchecked")
    private synchronized UnaryOperator<byte[]> hook() {
        if (hook == null) {
            try {
                URL[] entries = new URL[hookClassPath.size()];
                for (int at = 0; at < entries.length; at++) {
                    entries[at] = new File(hookClassPath.get(at)).toURI().toURL();
                }
                Class<?> type = Class.forName("throwline.hook.InitialiserHook", true, new URLClassLoader(entries, null));
                hook = (UnaryOperator<byte[]>) type.getConstructor().newInstance();
            } catch (IOException | ReflectiveOperationException broken) {
                // The JVM would swallow an exception here, and the test would pass unwatched.
                broken.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        }
        return hook;
    }
}
