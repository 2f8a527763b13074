package throwline.snapshot.probe;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.CRC32;

/** Swaps probed classes in as they load. The class path stays the build's, so tests find their resources as ever. */
public final class Agent {
    private static final String[] READ_PACKAGES = {"java.lang", "java.io", "java.util", "sun.nio.cs"};

    private Agent() {}

    /** {@code folder} is what {@code throwline.snapshot.tool.Footprint} wrote. */
    public static void premain(String folder, Instrumentation jvm) throws IOException, ReflectiveOperationException {
        Path probed = Paths.get(folder);
        openJdk(jvm);
        Origin.load(probed);
        Console.install();
        shiftIdentityHashes();
        Boundary.start(Paths.get(System.getProperty("throwline.snapshot.log")));
        saveUnfinishedTests(Long.getLong("throwline.snapshot.limit"));
        Path classes = probed.resolve("classes");
        jvm.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return loader == null || name == null || !Origin.isClient(name.replace('/', '.')) ? null : probed(classes, name, bytes);
            }
        });
        jvm.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                if (old != null) {
                    Origin.MOCKED.add(old);
                }
                return null;
            }
        }, true);
    }

    /** A test that hangs is killed at the limit, and the result that set it looping would go with it. */
    private static void saveUnfinishedTests(long limitMillis) {
        Thread watch = new Thread(() -> {
            while (true) {
                Thread.interrupted();
                LockSupport.parkNanos(Math.max(1, limitMillis / 8) * 1_000_000);
                Boundary.saveUnfinished(limitMillis / 2);
            }
        }, "throwline-watch");
        watch.setDaemon(true);
        watch.start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> Boundary.saveUnfinished(0), "throwline-exit"));
    }

    /** The checksum tells apart classes of one name, and leaves alone one that something else has rewritten. */
    private static byte[] probed(Path classes, String name, byte[] original) {
        CRC32 checksum = new CRC32();
        checksum.update(original);
        try {
            return Files.readAllBytes(classes.resolve(name + "." + checksum.getValue()));
        } catch (IOException hasNoProbes) {
            return null;
        }
    }

    /** To the probes alone: {@code --add-opens} would also open it to the tests. */
    private static void openJdk(Instrumentation jvm) throws ReflectiveOperationException {
        for (Method redefine : Instrumentation.class.getMethods()) {
            if (redefine.getName().equals("redefineModule")) {
                Method moduleOf = Class.class.getMethod("getModule");
                Map<String, Set<Object>> opens = new HashMap<>();
                for (String name : READ_PACKAGES) {
                    opens.put(name, Collections.singleton(moduleOf.invoke(Agent.class)));
                }
                redefine.invoke(jvm, moduleOf.invoke(Object.class), Collections.emptySet(), Collections.emptyMap(), opens,
                        Collections.emptySet(), Collections.emptyMap());
            }
        }
    }

    /** HotSpot hands out the same ones in each run, so they would pass for stable until the library changed. */
    private static void shiftIdentityHashes() {
        for (long left = Math.floorMod(System.nanoTime() >> 10, 10_007L); left > 0; left--) {
            System.identityHashCode(new Object());
        }
    }
}
