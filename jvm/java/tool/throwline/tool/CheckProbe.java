package throwline.tool;

import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;

/**
 * Makes a candidate test reveal the exception object that it checks, so that it can be compared
 * with the one that the target threw.
 *
 * @param className the binary name of the class that holds the test
 * @param style where the object shows: as the result of {@code assertThrows} ("returned"), in a
 *     {@code catch} ("caught"), leaving the method for JUnit to judge ("escaping"), or leaving a
 *     lambda for AssertJ to judge ("lambda"). What the test takes from {@code getCause} counts too
 */
record CheckProbe(String className, String method, String style) {
    byte[] addTo(byte[] classFile) {
        ClassNode type = new ClassNode();
        new ClassReader(classFile).accept(type, ClassReader.EXPAND_FRAMES);
        for (MethodNode test : type.methods) {
            if (style.equals("lambda")) {
                if (test.name.startsWith("lambda$" + method + "$")) {
                    probeExit(test);
                }
            } else if (test.name.equals(method)) {
                probeResults(test, "getCause");
                switch (style) {
                    case "returned" -> {
                        probeResults(test, "assertThrows");
                        probeResults(test, "expectThrows");
                    }
                    case "caught" -> probeCatches(test);
                    case "escaping" -> probeExit(test);
                    default -> throw new IllegalArgumentException("unknown style of check: " + style);
                }
            }
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        return writer.toByteArray();
    }

    private static void probeResults(MethodNode test, String callee) {
        for (AbstractInsnNode instruction : test.instructions.toArray()) {
            if (instruction instanceof MethodInsnNode call && call.name.startsWith(callee)
                    && call.desc.endsWith(")Ljava/lang/Throwable;")) {
                test.instructions.insert(call, check());
            }
        }
    }

    private static void probeCatches(MethodNode test) {
        test.tryCatchBlocks.stream()
                .filter(block -> block.type != null)
                .map(block -> Bytecode.next(block.handler))
                .distinct()
                .toList()
                .forEach(first -> test.instructions.insertBefore(first, check()));
    }

    private static void probeExit(MethodNode test) {
        LabelNode start = new LabelNode();
        LabelNode handler = new LabelNode();
        test.instructions.insert(start);
        test.instructions.add(handler);
        test.instructions.add(new FrameNode(Opcodes.F_NEW, 0, new Object[0], 1, new Object[] {Bytecode.THROWABLE}));
        test.instructions.add(check());
        test.instructions.add(new InsnNode(Opcodes.ATHROW));
        test.tryCatchBlocks.add(new TryCatchBlockNode(start, handler, handler, null));
    }

    private static InsnList check() {
        return Bytecode.list(new InsnNode(Opcodes.DUP), Bytecode.callProbes("check", "(Ljava/lang/Throwable;)V"));
    }
}
