package throwline.astgen;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.eclipse.osgi.launch.Equinox;
import org.osgi.framework.Bundle;

/** Starts Eclipse's bundles without a workbench, and {@link Workspace} as one of them. */
public final class EclipseMain {
    private static final String MANIFEST = """
            Manifest-Version: 1.0
            Bundle-ManifestVersion: 2
            Bundle-SymbolicName: throwline.astgen
            Require-Bundle: org.eclipse.core.runtime,
              org.eclipse.core.resources,
              org.eclipse.text,
              org.eclipse.ltk.core.refactoring,
              org.eclipse.jdt.core,
              org.eclipse.jdt.core.manipulation
            """;

    private EclipseMain() {}

    @SuppressWarnings("unchecked")
    public static void main(String[] arguments) throws Exception {
        Path home = Path.of("").toAbsolutePath();
        Equinox framework = new Equinox(Map.of("org.osgi.framework.storage", home.resolve("osgi").toString(),
                "osgi.instance.area", home.resolve("workspace").toString()));
        framework.start();
        List<Bundle> bundles = new ArrayList<>();
        Bundle own = null;
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (Files.isDirectory(Path.of(entry))) {
                Path jar = zip(Path.of(entry), any -> true, home.resolve("driver.jar"), MANIFEST);
                own = framework.getBundleContext().installBundle(jar.toUri().toString());
            } else if (!Path.of(entry).getFileName().toString().matches(".*(gson|org\\.eclipse\\.osgi)-.*")) {
                bundles.add(framework.getBundleContext().installBundle("reference:file:" + entry));
            }
        }
        for (Bundle bundle : bundles) {
            bundle.start(Bundle.START_ACTIVATION_POLICY);
        }
        // Eclipse indexes all of a library before its first search, which takes long for a whole JDK.
        Path base = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");
        Path library = zip(base, file -> file.startsWith("java"), home.resolve("java.base.jar"), "Manifest-Version: 1.0\n");
        Function<Map<String, Object>, Object> engine = (Function<Map<String, Object>, Object>)
                own.loadClass("throwline.astgen.Workspace").getConstructor(Path.class).newInstance(library);
        Wire.serve(arguments, request -> engine.apply(Wire.GSON.fromJson(request, Map.class)));
    }

    private static Path zip(Path folder, Predicate<Path> isWanted, Path jar, String manifest) throws IOException {
        try (FileSystem zip = FileSystems.newFileSystem(jar, Map.of("create", "true", "compressionMethod", "STORED"));
                Stream<Path> all = Files.walk(folder)) {
            Files.writeString(Files.createDirectories(zip.getPath("META-INF")).resolve("MANIFEST.MF"), manifest);
            for (Path file : all.filter(Files::isRegularFile).map(folder::relativize).filter(isWanted).toList()) {
                Path copy = zip.getPath("/" + file.toString().replace(File.separatorChar, '/'));
                Files.createDirectories(copy.getParent());
                Files.copy(folder.resolve(file), copy);
            }
        }
        return jar;
    }
}
