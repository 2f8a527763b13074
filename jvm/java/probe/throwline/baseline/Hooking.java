package throwline.baseline;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.RandomAccessFile;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.file.FileSystems;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;

/** Has {@code throwline.hook.BaselineHooks} make the JDK call {@link Reads}, and test frameworks {@link TestEvents}. */
final class Hooking implements ClassFileTransformer {
    private final List<Class<?>> jdkClasses = new ArrayList<>(
            Arrays.asList(System.class, ProcessBuilder.class, File.class, FileInputStream.class, FileOutputStream.class, RandomAccessFile.class));
    private final BiFunction<String, byte[], byte[]> hooks;
    private final boolean followsTests;

    private Hooking(BiFunction<String, byte[], byte[]> hooks, boolean followsTests) {
        this.hooks = hooks;
        this.followsTests = followsTests;
    }

    @SuppressWarnings("unchecked")
    static void start(Instrumentation jvm, ClassLoader hookLoader, boolean followsTests)
            throws ReflectiveOperationException, UnmodifiableClassException {
        Object hooks = Class.forName("throwline.hook.BaselineHooks", true, hookLoader).getConstructor().newInstance();
        Hooking hooking = new Hooking((BiFunction<String, byte[], byte[]>) hooks, followsTests);
        for (Class<?> type = FileSystems.getDefault().provider().getClass(); type != Object.class; type = type.getSuperclass()) {
            hooking.jdkClasses.add(type);
        }
        jvm.addTransformer(hooking, true);
        jvm.retransformClasses(hooking.jdkClasses.toArray(new Class<?>[0]));
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        boolean isFramework = followsTests && name != null
                && (name.startsWith("org/junit/") || name.startsWith("junit/") || name.startsWith("org/testng/"));
        if (!isFramework && !jdkClasses.contains(old)) {
            return null;
        }
        try {
            return hooks.apply(name, bytes);
        } catch (RuntimeException | LinkageError broken) {
            // The JVM would swallow this, and the measure would be wrong without a word.
            broken.printStackTrace();
            Runtime.getRuntime().halt(1);
            return null;
        }
    }
}
