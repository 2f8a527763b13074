import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Copies of a library's jar, for snapshot_mutants.py. {@code mark JAR COPY LOG} has each method note in LOG that it ran,
 * and who called it. {@code mutate JAR COPY METHOD} has one method do nothing and return null, zero or false.
 */
public final class ExtremeMutants {
    private static final String MARKS = "ExtremeMutants$Marks";

    private ExtremeMutants() {}

    /** It goes into the marked jar, and shares nothing with throwline's probes, whose gaps it must not inherit. */
    public static final class Marks {
        private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        private static final Set<String> DIRECT = ConcurrentHashMap.newKeySet();
        private static final Set<String> INNER = ConcurrentHashMap.newKeySet();

        private Marks() {}

        public static void ran(String method, String log) {
            if (!DIRECT.contains(method)) {
                boolean isDirect = STACK.walk(frames -> frames.skip(2).map(StackWalker.StackFrame::getDeclaringClass)
                        .filter(caller -> caller.getClassLoader() != null).findFirst()
                        .filter(caller -> caller.getProtectionDomain() != Marks.class.getProtectionDomain()).isPresent());
                if ((isDirect ? DIRECT : INNER).add(method)) {
                    try {
                        Files.writeString(Path.of(log), (isDirect ? "direct " : "inner ") + method + "\n", StandardOpenOption.APPEND);
                    } catch (IOException failure) {
                        throw new UncheckedIOException(failure);
                    }
                }
            }
        }
    }

    public static void main(String[] arguments) throws IOException {
        Path copy = Files.copy(Path.of(arguments[1]), Path.of(arguments[2]), StandardCopyOption.REPLACE_EXISTING);
        try (FileSystem jar = FileSystems.newFileSystem(copy)) {
            if (arguments[0].equals("mark")) {
                try (Stream<Path> files = Files.walk(jar.getPath("/"))) {
                    for (Path file : files.filter(any -> any.toString().endsWith(".class")).toList()) {
                        rewrite(file, (name, method) -> mark(name, method, arguments[3]));
                    }
                }
                Files.copy(ExtremeMutants.class.getResourceAsStream(MARKS + ".class"), jar.getPath(MARKS + ".class"));
            } else {
                rewrite(jar.getPath(arguments[3].split("\\.")[0] + ".class"), (name, method) -> {
                    if (name.equals(arguments[3])) {
                        empty(method);
                    }
                });
            }
        }
    }

    private static void rewrite(Path file, BiConsumer<String, MethodNode> change) throws IOException {
        ClassNode owner = new ClassNode();
        new ClassReader(Files.readAllBytes(file)).accept(owner, 0);
        for (MethodNode method : owner.methods) {
            if (method.instructions.size() > 0 && !method.name.startsWith("<")) {
                change.accept(owner.name + "." + method.name + method.desc, method);
            }
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        owner.accept(writer);
        Files.write(file, writer.toByteArray());
    }

    private static void mark(String name, MethodNode method, String log) {
        InsnList call = new InsnList();
        call.add(new LdcInsnNode(name));
        call.add(new LdcInsnNode(log));
        call.add(new MethodInsnNode(Opcodes.INVOKESTATIC, MARKS, "ran", "(Ljava/lang/String;Ljava/lang/String;)V"));
        method.instructions.insert(call);
    }

    private static void empty(MethodNode method) {
        Type result = Type.getReturnType(method.desc);
        method.instructions.clear();
        method.tryCatchBlocks.clear();
        method.localVariables = null;
        method.visibleLocalVariableAnnotations = null;
        method.invisibleLocalVariableAnnotations = null;
        method.instructions.add(new InsnNode(switch (result.getSort()) {
            case Type.VOID -> Opcodes.NOP;
            case Type.LONG -> Opcodes.LCONST_0;
            case Type.FLOAT -> Opcodes.FCONST_0;
            case Type.DOUBLE -> Opcodes.DCONST_0;
            case Type.OBJECT, Type.ARRAY -> Opcodes.ACONST_NULL;
            default -> Opcodes.ICONST_0;
        }));
        method.instructions.add(new InsnNode(result.getOpcode(Opcodes.IRETURN)));
    }
}
