package throwline.tool;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import throwline.hook.InitialiserHook;

/**
 * Makes the classes on which a candidate is confirmed. They call {@code Chance} before what may go another way next
 * time, and hand their static state to {@code StaticState}.
 */
final class Watching {
    private static final String INITIALISER = "<clinit>";
    /** In a longer method, reports of its calls' results could pass the JVM's limit of 64 KB. */
    private static final int MAX_INSTRUCTIONS = 6_000;
    private static final InitialiserHook STATE_HOOK = new InitialiserHook();
    private static final Pattern BY_CHANCE = Restricting.any(
            ".*[Rr]andom(?!Access).*",
            "java/lang/(System\\.(currentTimeMillis|nanoTime|identityHashCode)|Thread\\.start.*)",
            "java/time/.*\\.(now|system.*|instant|millis)",
            "java/util/(Calendar\\.getInstance|Collections\\.shuffle|Timer\\..*|.*\\.parallel.*)",
            "java/util/concurrent/\\w+\\.(submit|execute|schedule.*|invoke.*|\\w+Async)");

    /** {@code siblings} are the class folders and jars of the project's other modules. */
    record Request(Path classes, Path testClasses, List<Path> siblings, Path out) {}

    /**
     * {@code assigned} are the static fields, as {@code a.B.field}, that some code assigns after their class is
     * initialised. {@code users} has, for each class, the module's classes that use its static members.
     */
    record StaticUse(Set<String> assigned, Map<String, Set<String>> users) {}

    private Watching() {}

    static StaticUse watch(Request request) throws IOException {
        Files.createDirectories(request.out());
        StaticUse use = new StaticUse(new TreeSet<>(), new TreeMap<>());
        for (ClassNode type : Bytecode.readAll(request.classes())) {
            findAssignments(type, use.assigned());
            findUsedClasses(type, use.users());
            writeWatched(type, request.out());
        }
        for (ClassNode type : Bytecode.readAll(request.testClasses())) {
            findAssignments(type, use.assigned());
            findUsedClasses(type, use.users());
        }
        for (Path sibling : request.siblings()) {
            for (ClassNode type : read(sibling)) {
                if (isFirstOnClassPath(type, request)) {
                    findAssignments(type, use.assigned());
                    writeWatched(type, request.out());
                }
            }
        }
        return use;
    }

    /** It is written even if it is unchanged, since a class in a folder is known for the project's own. */
    private static void writeWatched(ClassNode type, Path folder) throws IOException {
        Path file = folder.resolve(type.name + ".class");
        try {
            byte[] classFile = withCallsReported(type);
            byte[] hooked = STATE_HOOK.apply(classFile);
            Files.createDirectories(file.getParent());
            Files.write(file, hooked == null ? classFile : hooked);
        } catch (ClassTooLargeException | MethodTooLargeException tooLarge) {
            // The unwatched class, which is next on the class path, is used instead.
        }
    }

    /** For a candidate's own class, whose static fields are its business. */
    static byte[] addTo(byte[] classFile) {
        ClassNode type = new ClassNode();
        new ClassReader(classFile).accept(type, ClassReader.EXPAND_FRAMES);
        for (MethodNode method : type.methods) {
            if (method.visibleAnnotations != null && method.visibleAnnotations.stream().anyMatch(mark -> mark.desc.endsWith("/Test;"))) {
                markBody(method);
            }
        }
        return withCallsReported(type);
    }

    private static void markBody(MethodNode test) {
        for (AbstractInsnNode instruction : test.instructions.toArray()) {
            if (instruction.getOpcode() == Opcodes.RETURN) {
                test.instructions.insertBefore(instruction, Bytecode.call("StaticState", "bodyEnds", "()V"));
            }
        }
        if (test.instructions.size() > 0) {
            test.instructions.insert(Bytecode.call("StaticState", "bodyBegins", "()V"));
        }
    }

    private static byte[] withCallsReported(ClassNode type) {
        for (MethodNode method : type.methods) {
            // What an initialiser keeps is noted when it ends, with the settings that it has made.
            boolean reportsResults = !method.name.equals(INITIALISER) && method.instructions.size() <= MAX_INSTRUCTIONS;
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (instruction instanceof MethodInsnNode call && isByChance(call)) {
                    method.instructions.insertBefore(call, Bytecode.call("Chance", "takesPart", "()V"));
                }
                if (instruction instanceof MethodInsnNode call && mayHandOutSharedObject(call) && reportsResults) {
                    method.instructions.insert(call, reportResult(call));
                }
            }
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        return writer.toByteArray();
    }

    private static boolean mayHandOutSharedObject(MethodInsnNode call) {
        Type result = Type.getReturnType(call.desc);
        if (call.getOpcode() != Opcodes.INVOKESTATIC || result.getSort() != Type.OBJECT) {
            return false;
        } else if (call.owner.startsWith("java/") || call.owner.startsWith("throwline/")) {
            return result.getInternalName().equals("java/util/logging/Logger");
        }
        return !result.getInternalName().equals("java/lang/String");
    }

    private static InsnList reportResult(MethodInsnNode call) {
        InsnList report = new InsnList();
        report.add(new InsnNode(Opcodes.DUP));
        report.add(new LdcInsnNode(call.owner + "." + call.name));
        report.add(Bytecode.call("StaticState", "handedOut", "(Ljava/lang/Object;Ljava/lang/String;)V"));
        return report;
    }

    private static List<ClassNode> read(Path folderOrJar) throws IOException {
        if (!Files.isRegularFile(folderOrJar)) {
            return Bytecode.readAll(folderOrJar);
        }
        try (FileSystem jar = FileSystems.newFileSystem(folderOrJar)) {
            return Bytecode.readAll(jar.getPath("/"));
        }
    }

    private static boolean isFirstOnClassPath(ClassNode type, Request request) {
        String file = type.name + ".class";
        return !Files.exists(request.classes().resolve(file)) && !Files.exists(request.out().resolve(file));
    }

    private static void findAssignments(ClassNode type, Set<String> assigned) {
        for (MethodNode method : type.methods) {
            for (AbstractInsnNode instruction : method.instructions) {
                if (instruction instanceof FieldInsnNode field && field.getOpcode() == Opcodes.PUTSTATIC
                        && !(method.name.equals(INITIALISER) && field.owner.equals(type.name))) {
                    assigned.add(field.owner.replace('/', '.').replace('$', '.') + "." + field.name);
                }
            }
        }
    }

    private static void findUsedClasses(ClassNode type, Map<String, Set<String>> users) {
        for (MethodNode method : type.methods) {
            for (AbstractInsnNode instruction : method.instructions) {
                String used = null;
                if (instruction instanceof MethodInsnNode call && call.getOpcode() == Opcodes.INVOKESTATIC) {
                    used = call.owner;
                } else if (instruction instanceof FieldInsnNode field
                        && (field.getOpcode() == Opcodes.GETSTATIC || field.getOpcode() == Opcodes.PUTSTATIC)) {
                    used = field.owner;
                }
                if (used != null && !used.startsWith("java/")) {
                    users.computeIfAbsent(used.replace('/', '.'), name -> new TreeSet<>()).add(type.name.replace('/', '.'));
                }
            }
        }
    }

    private static boolean isByChance(MethodInsnNode call) {
        String name = call.owner + "." + call.name;
        return BY_CHANCE.matcher(name).matches() || (name + call.desc).matches("java/util/(Date|GregorianCalendar)\\.<init>\\(\\)V");
    }
}
