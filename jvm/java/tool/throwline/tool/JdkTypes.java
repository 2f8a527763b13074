package throwline.tool;

import java.io.IOException;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.reflect.Modifier;
import java.util.List;

/** The public top-level classes of {@code java.base}, from which a missing import can be found. */
final class JdkTypes {
    private JdkTypes() {}

    static List<String> list() throws IOException {
        try (ModuleReader base = ModuleFinder.ofSystem().find("java.base").orElseThrow().open()) {
            return base.list()
                    .filter(file -> file.startsWith("java/") && file.endsWith(".class") && !file.contains("$"))
                    .map(file -> file.substring(0, file.length() - ".class".length()).replace('/', '.'))
                    .filter(JdkTypes::isPublic)
                    .sorted()
                    .toList();
        }
    }

    private static boolean isPublic(String name) {
        Class<?> type = Class.forName(Object.class.getModule(), name);
        return type != null && Modifier.isPublic(type.getModifiers());
    }
}
