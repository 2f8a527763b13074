package throwline.guard;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** The files and folders that a jar's {@code Class-Path} adds to a class path. A class loader looks there for any resource. */
final class ManifestEntries {
    private ManifestEntries() {}

    /** None for a file that is no jar. */
    static List<String> of(String path) {
        List<String> entries = new ArrayList<>();
        try (JarFile jar = new JarFile(path)) {
            Manifest manifest = jar.getManifest();
            String listed = manifest == null ? null : manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
            for (String entry : listed == null ? new String[0] : listed.trim().split("\\s+")) {
                entries.add(new File(new File(path).toURI().resolve(entry)).getPath());
            }
        } catch (IOException | IllegalArgumentException unreadable) {
            // A class loader passes over such a jar or entry too.
        }
        return entries;
    }
}
