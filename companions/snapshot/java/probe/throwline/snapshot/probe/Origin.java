package throwline.snapshot.probe;

import java.io.IOException;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.WeakHashMap;

/** Whose class it is, and a name for it that is the same in each run. */
final class Origin {
    enum Side {
        LIBRARY, CLIENT, JDK, OTHER
    }

    /** Classes that were rewritten after loading. A mock would count our call of its method as the test's. */
    static final Set<Class<?>> MOCKED = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private static final Set<String> LIBRARY = new HashSet<>();
    private static final Set<String> CLIENT = new HashSet<>();
    private static final ClassValue<Origin> OF = new ClassValue<Origin>() {
        @Override
        protected Origin computeValue(Class<?> type) {
            return new Origin(type);
        }
    };

    final Side side;
    final String name;
    final String quotedName;
    final boolean isLambda;

    private Origin(Class<?> type) {
        int lambda = type.getName().indexOf("$$Lambda");
        String host = lambda < 0 ? type.getName() : type.getName().substring(0, lambda);
        boolean isJdks = type.getClassLoader() == null || host.startsWith("java.");
        isLambda = lambda >= 0;
        side = CLIENT.contains(host) ? Side.CLIENT : LIBRARY.contains(host) ? Side.LIBRARY : isJdks ? Side.JDK : Side.OTHER;
        boolean isGenerated = isLambda || Proxy.isProxyClass(type) || side == Side.OTHER && host.matches(".*(\\$\\$|\\$Mockito|\\$ByteBuddy).*");
        // A library may rename its hidden classes, and the stages of a stream are no behaviour.
        boolean isHidden = (side == Side.LIBRARY || host.startsWith("java.util.stream.")) && !Modifier.isPublic(type.getModifiers());
        name = type.isArray() ? of(type.getComponentType()).name + "[]" : isGenerated || isHidden ? visibleName(type) : type.getName();
        quotedName = Texts.quote(name);
    }

    static void load(Path folder) throws IOException {
        LIBRARY.addAll(Files.readAllLines(folder.resolve("library.txt")));
        CLIENT.addAll(Files.readAllLines(folder.resolve("client.txt")));
    }

    static Origin of(Class<?> type) {
        return OF.get(type);
    }

    static boolean isClient(String name) {
        return CLIENT.contains(name);
    }

    static boolean isLibrarys(String name) {
        return LIBRARY.contains(name);
    }

    private static String visibleName(Class<?> type) {
        Class<?> parent = type.getSuperclass();
        Class<?>[] interfaces = type.getInterfaces();
        boolean hasTellingParent = parent != null && parent != Object.class && parent != Proxy.class;
        if (interfaces.length > 0 && (!hasTellingParent || type.getName().startsWith("java.util.stream."))) {
            return of(interfaces[0]).name;
        }
        return parent == null ? type.getName() : of(parent).name;
    }
}
