package throwline.guard;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Starts the guard: swaps in the JDK's classes as {@code throwline.tool.JdkPatcher} rewrote them, so that they call
 * {@link Effects} and {@link World}. If that fails the JVM does not start, so no candidate runs unguarded.
 */
public final class Agent {
    private Agent() {}

    public static void premain(String rulesFile, Instrumentation jvm)
            throws IOException, ReflectiveOperationException, UnmodifiableClassException {
        Rules rules = Rules.read(new File(rulesFile));
        Attempts.start(rules);
        FileRules.start(rules);
        World.start(rules);
        LibraryClasses.start(rules, jvm);

        List<ClassDefinition> hooked = new ArrayList<>();
        try (ZipFile jar = new ZipFile(rules.one("agent"))) {
            addDefinitions(jar, "effects/", hooked);
            if (World.isShifted()) {
                addDefinitions(jar, "clock/", hooked);
            }
        }
        for (ClassDefinition definition : hooked) {
            letModuleCallGuard(definition.getDefinitionClass(), jvm);
        }
        jvm.redefineClasses(hooked.toArray(new ClassDefinition[0]));
        if (World.isShifted()) {
            jvm.addTransformer(new ClockCalls());
        }
    }

    private static void addDefinitions(ZipFile jar, String folder, List<ClassDefinition> definitions) throws IOException {
        for (ZipEntry entry : Collections.list(jar.entries())) {
            if (entry.getName().startsWith(folder)) {
                try (InputStream in = jar.getInputStream(entry)) {
                    Class<?> original = Class.forName(entry.getName().substring(folder.length()), false, null);
                    definitions.add(new ClassDefinition(original, readAll(in)));
                } catch (ClassNotFoundException notInThisJvm) {
                    // Its module is not loaded, so nothing can call it.
                }
            }
        }
    }

    private static byte[] readAll(InputStream in) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        byte[] buffer = new byte[8192];
        for (int read = in.read(buffer); read > 0; read = in.read(buffer)) {
            bytes.write(buffer, 0, read);
        }
        return bytes.toByteArray();
    }

    /** By reflection, since this class also loads on Java 8, which has no modules. */
    private static void letModuleCallGuard(Class<?> hooked, Instrumentation jvm) throws ReflectiveOperationException {
        for (Method redefine : Instrumentation.class.getMethods()) {
            if (redefine.getName().equals("redefineModule")) {
                Method moduleOf = Class.class.getMethod("getModule");
                Object module = moduleOf.invoke(hooked);
                Object guard = moduleOf.invoke(Agent.class);
                if (!(Boolean) module.getClass().getMethod("canRead", guard.getClass()).invoke(module, guard)) {
                    Set<Object> reads = Collections.singleton(guard);
                    redefine.invoke(jvm, module, reads, Collections.emptyMap(), Collections.emptyMap(),
                            Collections.emptySet(), Collections.emptyMap());
                }
            }
        }
    }
}
