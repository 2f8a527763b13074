package throwline.tool;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Makes the classes on which a candidate is confirmed. They call {@code Chance} before what may go another way next
 * time, and hand their static state to {@code StaticState}.
 */
final class Watching {
    private static final String INITIALISER = "<clinit>";
    private static final Pattern BY_CHANCE = Fencing.any(
            ".*[Rr]andom(?!Access).*",
            "java/lang/(System\\.(currentTimeMillis|nanoTime|identityHashCode)|Thread\\.start.*)",
            "java/time/.*\\.(now|system.*|instant|millis)",
            "java/util/(Calendar\\.getInstance|Collections\\.shuffle|Timer\\..*|.*\\.parallel.*)",
            "java/util/concurrent/\\w+\\.(submit|execute|schedule.*|invoke.*|\\w+Async)");

    /** {@code siblings} are the class folders and jars of the project's other modules. */
    record Request(Path classes, Path testClasses, List<Path> siblings, Path out) {}

    private Watching() {}

    /** Returns the static fields, as {@code a.B.field}, that some code assigns after their class is initialised. */
    static Set<String> watch(Request request) throws IOException {
        Files.createDirectories(request.out());
        Set<String> assigned = new TreeSet<>();
        for (ClassNode type : Bytecode.readAll(request.classes())) {
            findAssignments(type, assigned);
            if (reportChance(type) | reportState(type)) {
                Bytecode.write(type, request.out());
            }
        }
        for (ClassNode type : Bytecode.readAll(request.testClasses())) {
            findAssignments(type, assigned);
        }
        for (Path sibling : request.siblings()) {
            for (ClassNode type : read(sibling)) {
                // All are written, since a class in a folder is known for the project's own.
                if (isFirstOnClassPath(type, request)) {
                    findAssignments(type, assigned);
                    reportChance(type);
                    reportState(type);
                    Bytecode.write(type, request.out());
                }
            }
        }
        return assigned;
    }

    /** For a candidate's own class, whose static fields are its business. */
    static byte[] addTo(byte[] classFile) {
        ClassNode type = new ClassNode();
        new ClassReader(classFile).accept(type, ClassReader.EXPAND_FRAMES);
        reportChance(type);
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        return writer.toByteArray();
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

    private static boolean reportChance(ClassNode type) {
        boolean hasChanged = false;
        for (MethodNode method : type.methods) {
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (instruction instanceof MethodInsnNode call && isByChance(call)) {
                    method.instructions.insertBefore(call, Bytecode.call("Chance", "takesPart", "()V"));
                    hasChanged = true;
                }
            }
        }
        return hasChanged;
    }

    private static boolean isByChance(MethodInsnNode call) {
        String name = call.owner + "." + call.name;
        return BY_CHANCE.matcher(name).matches() || (name + call.desc).matches("java/util/(Date|GregorianCalendar)\\.<init>\\(\\)V");
    }

    private static boolean reportState(ClassNode type) {
        // Older class files cannot name a class as a constant.
        if ((type.version & 0xffff) < Opcodes.V1_5 || type.fields.stream().noneMatch(Watching::isStaticState)) {
            return false;
        }
        MethodNode initialiser = type.methods.stream().filter(method -> method.name.equals(INITIALISER)).findAny().orElse(null);
        if (initialiser == null) {
            initialiser = new MethodNode(Opcodes.ACC_STATIC, INITIALISER, "()V", null, null);
            initialiser.instructions.add(new InsnNode(Opcodes.RETURN));
            type.methods.add(initialiser);
        }
        for (AbstractInsnNode instruction : initialiser.instructions.toArray()) {
            if (instruction.getOpcode() == Opcodes.RETURN) {
                initialiser.instructions.insertBefore(instruction, Bytecode.list(
                        new LdcInsnNode(Type.getObjectType(type.name)), Bytecode.call("StaticState", "initialised", "(Ljava/lang/Class;)V")));
            }
        }
        return true;
    }

    private static boolean isStaticState(FieldNode field) {
        return (field.access & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)) == Opcodes.ACC_STATIC && field.value == null;
    }
}
