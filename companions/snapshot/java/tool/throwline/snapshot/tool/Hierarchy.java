package throwline.snapshot.tool;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/** The declarations on a class path and in the JDK, read without loading any class. */
final class Hierarchy implements Closeable {
    private final List<ClassFiles> entries = new ArrayList<>();
    private final Map<String, Optional<ClassNode>> classes = new HashMap<>();
    private final Map<String, Set<String>> lineages = new HashMap<>();

    Hierarchy(List<Path> classpath) throws IOException {
        for (Path entry : classpath) {
            entries.add(new ClassFiles(entry));
        }
    }

    Optional<ClassNode> find(String name) {
        return classes.computeIfAbsent(name, this::read);
    }

    /** A class, its superclasses and then all their interfaces: the order in which the JVM looks for a method. */
    Set<String> lineage(String name) {
        return lineages.computeIfAbsent(name, start -> {
            Set<String> found = new LinkedHashSet<>();
            for (String level = start; level != null && found.add(level);) {
                level = find(level).map(node -> node.superName).orElse(null);
            }
            List<String> due = new ArrayList<>(found);
            for (int i = 0; i < due.size(); i++) {
                find(due.get(i)).ifPresent(node -> node.interfaces.stream().filter(found::add).forEach(due::add));
            }
            return found;
        });
    }

    /** The members of that name that {@code owner} declares or inherits, the nearest first. */
    Stream<Member> named(String owner, String name) {
        Stream<String> owners = name.equals("<init>") ? Stream.of(owner) : lineage(owner).stream();
        return owners.flatMap(level -> find(level).stream()).flatMap(node -> Stream.concat(
                node.methods.stream().filter(own -> own.name.equals(name)).map(own -> new Member(node.name, name, own.desc, own.access)),
                node.fields.stream().filter(own -> own.name.equals(name)).map(own -> new Member(node.name, name, own.desc, own.access))));
    }

    Stream<Member> declarations(Member used) {
        return named(used.owner(), used.name()).filter(member -> member.descriptor().equals(used.descriptor()));
    }

    private Optional<ClassNode> read(String name) {
        byte[] bytes = null;
        for (int i = 0; bytes == null && i < entries.size(); i++) {
            bytes = entries.get(i).read(name);
        }
        try (InputStream jdk = bytes == null ? ClassLoader.getPlatformClassLoader().getResourceAsStream(name + ".class") : null) {
            bytes = jdk == null ? bytes : jdk.readAllBytes();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        if (bytes == null) {
            return Optional.empty();
        }
        ClassNode node = new ClassNode();
        try {
            new ClassReader(bytes).accept(node, ClassReader.SKIP_CODE);
        } catch (IllegalArgumentException | IndexOutOfBoundsException damaged) {
            return Optional.empty();
        }
        return Optional.of(node);
    }

    @Override
    public void close() throws IOException {
        for (ClassFiles entry : entries) {
            entry.close();
        }
    }
}
