package throwline.tool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Small conveniences over ASM's tree API. */
public final class Bytecode {
    static final String THROWABLE = "java/lang/Throwable";

    private Bytecode() {}

    /** The first real instruction after {@code node}, past labels, frames and line numbers. */
    public static AbstractInsnNode next(AbstractInsnNode node) {
        AbstractInsnNode next = node.getNext();
        while (next != null && next.getOpcode() < 0) {
            next = next.getNext();
        }
        return next;
    }

    /** The instruction that made the value which {@code node} consumes, casts aside. */
    static AbstractInsnNode producer(AbstractInsnNode node) {
        AbstractInsnNode previous = node.getPrevious();
        while (previous != null && (previous.getOpcode() < 0 || previous.getOpcode() == Opcodes.CHECKCAST)) {
            previous = previous.getPrevious();
        }
        return previous;
    }

    public static MethodInsnNode callProbes(String method, String descriptor) {
        return call("Probes", method, descriptor);
    }

    /** A call of a class in {@code throwline.probe}. */
    static MethodInsnNode call(String className, String method, String descriptor) {
        return new MethodInsnNode(Opcodes.INVOKESTATIC, "throwline/probe/" + className, method, descriptor, false);
    }

    /** A type's name as {@link Class#getName} gives it. */
    static String name(Type type) {
        return type.getSort() == Type.ARRAY ? type.getDescriptor().replace('/', '.') : type.getClassName();
    }

    /** How a search names a method: {@code a.B#parse(java.lang.String,int)}. */
    static String key(String owner, String name, String descriptor) {
        return Arrays.stream(Type.getArgumentTypes(descriptor))
                .map(Bytecode::name)
                .collect(Collectors.joining(",", owner.replace('/', '.') + "#" + name + "(", ")"));
    }

    /** The types of what a call takes from the stack, apart from an object under construction. */
    static List<Type> operands(MethodInsnNode call) {
        List<Type> operands = new ArrayList<>(List.of(Type.getArgumentTypes(call.desc)));
        if (call.getOpcode() != Opcodes.INVOKESTATIC && !call.name.equals("<init>")) {
            operands.add(0, Type.getObjectType(call.owner));
        }
        return operands;
    }

    /**
     * Adds code that copies the top of the stack to unused locals, and returns an instruction that
     * loads each. No jump lies between the store and the loads, so no frame changes.
     */
    static List<VarInsnNode> copyOperands(MethodNode method, List<Type> operands, InsnList code) {
        List<VarInsnNode> loads = new ArrayList<>();
        InsnList stores = new InsnList();
        int slot = method.maxLocals;
        for (Type operand : operands) {
            stores.insert(new VarInsnNode(operand.getOpcode(Opcodes.ISTORE), slot));
            loads.add(new VarInsnNode(operand.getOpcode(Opcodes.ILOAD), slot));
            slot += operand.getSize();
        }
        code.add(stores);
        loads.forEach(load -> code.add(load.clone(null)));
        return loads;
    }

    /** The classes of a folder, in a stable order. One that cannot be read is left out. */
    public static List<ClassNode> readAll(Path folder) throws IOException {
        List<ClassNode> types = new ArrayList<>();
        if (!Files.isDirectory(folder)) {
            return types;
        }
        try (Stream<Path> walk = Files.walk(folder)) {
            for (Path file : walk.filter(path -> path.toString().endsWith(".class")).sorted().toList()) {
                ClassNode type = new ClassNode();
                try {
                    new ClassReader(Files.readAllBytes(file)).accept(type, ClassReader.EXPAND_FRAMES);
                } catch (RuntimeException unreadable) {
                    continue;
                }
                if (file.equals(folder.resolve(type.name + ".class")) && type.module == null) {
                    types.add(type);
                }
            }
        }
        return types;
    }

    /** Returns false, and writes nothing, if the class has grown past the JVM's limits. */
    public static boolean write(ClassNode type, Path folder) throws IOException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        byte[] bytes;
        try {
            type.accept(writer);
            bytes = writer.toByteArray();
        } catch (IndexOutOfBoundsException | IllegalArgumentException tooLarge) {
            return false;
        }
        Path file = folder.resolve(type.name + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, bytes);
        return true;
    }

    public static InsnList list(AbstractInsnNode... instructions) {
        InsnList list = new InsnList();
        for (AbstractInsnNode instruction : instructions) {
            list.add(instruction);
        }
        return list;
    }
}
