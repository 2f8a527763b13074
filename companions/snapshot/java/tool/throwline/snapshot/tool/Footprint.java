package throwline.snapshot.tool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** Finds where a client uses a library, and writes the folder that {@code throwline.snapshot.probe.Agent} records from. */
public final class Footprint {
    /** The jars that count as the library, and the whole class path that has them. */
    public record Version(List<Path> jars, List<Path> classpath) {}

    /** {@code other} is null if there is no second version. */
    public record Request(List<Path> client, Version current, Version other, Path out) {}

    /** A probe reports its position in {@code sites}. Both versions have {@code sharedClasses} of the classes. */
    record Answer(List<Api.Site> sites, List<Linking.Break> breaks, List<String> skipped, int sharedClasses) {}

    private Footprint() {}

    public static Object probe(Request request) throws IOException {
        Set<String> client = names(request.client());
        Set<String> library = names(request.current().jars());
        Set<String> others = names(request.other() == null ? List.of() : request.other().jars());
        int sharedClasses = (int) others.stream().filter(library::contains).count();
        library.addAll(others);
        // A client's copy of a library's class hides it.
        library.removeAll(client);
        writeAgent(request.out(), client, library);

        List<String> skipped = new ArrayList<>();
        List<Linking.Break> breaks = new ArrayList<>();
        try (Hierarchy current = hierarchy(request.client(), request.current())) {
            Api api = new Api(current, client, library);
            for (Path entry : request.client()) {
                probeEntry(entry, api, request.out().resolve("classes"), skipped);
            }
            writeUsed(request.out(), api);
            if (request.other() != null) {
                try (Hierarchy other = hierarchy(request.client(), request.other())) {
                    new TreeMap<>(api.used).forEach((site, used) -> Linking.check(site, used, current, other).ifPresent(breaks::add));
                }
            }
            return new Answer(api.sites, breaks, skipped, sharedClasses);
        }
    }

    private static void probeEntry(Path entry, Api api, Path out, List<String> skipped) throws IOException {
        try (ClassFiles files = new ClassFiles(entry)) {
            for (String name : files.names()) {
                byte[] original = files.read(name);
                byte[] probed = ClassProber.probe(name, original, api, skipped);
                CRC32 checksum = new CRC32();
                checksum.update(original);
                Path file = out.resolve(name + "." + checksum.getValue()).normalize();
                if (probed != null && file.startsWith(out)) {
                    Files.createDirectories(file.getParent());
                    Files.write(file, probed);
                }
            }
        }
    }

    private static Hierarchy hierarchy(List<Path> client, Version version) throws IOException {
        return new Hierarchy(Stream.concat(client.stream(), version.classpath().stream()).toList());
    }

    private static Set<String> names(List<Path> entries) throws IOException {
        Set<String> names = new TreeSet<>();
        for (Path entry : entries) {
            try (ClassFiles files = new ClassFiles(entry)) {
                names.addAll(files.names());
            }
        }
        return names;
    }

    /** For {@code throwline.runner.EdgeCases}. A method is listed with its last site, since the tests' classes come first. */
    private static void writeUsed(Path out, Api api) throws IOException {
        Map<String, Integer> sites = new TreeMap<>();
        api.used.forEach((site, used) -> {
            if (!used.isField()) {
                sites.merge(String.join("\t", used.owner().replace('/', '.'), used.name(), used.descriptor()), site, Math::max);
            }
        });
        Files.write(out.resolve("used.txt"), sites.entrySet().stream().map(used -> used.getValue() + "\t" + used.getKey()).toList());
    }

    /** The jar has only a manifest: the agent's class is on the boot class path. */
    private static void writeAgent(Path out, Set<String> client, Set<String> library) throws IOException {
        Files.createDirectories(out);
        Files.write(out.resolve("client.txt"), client.stream().map(name -> name.replace('/', '.')).toList());
        Files.write(out.resolve("library.txt"), library.stream().map(name -> name.replace('/', '.')).toList());
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", "throwline.snapshot.probe.Agent");
        manifest.getMainAttributes().putValue("Can-Retransform-Classes", "true");
        new JarOutputStream(Files.newOutputStream(out.resolve("agent.jar")), manifest).close();
    }
}
