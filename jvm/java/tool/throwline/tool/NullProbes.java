package throwline.tool;

import java.util.LinkedHashMap;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** The probes that show whether a method foresees a NullPointerException, or only happens to catch one. */
final class NullProbes {
    private static final String NULL_POINTER = "java/lang/NullPointerException";

    private NullProbes() {}

    static void add(ClassNode type, MethodNode method) {
        probeHandlers(method);
        // There, the constructor's call may be super(...), which leaves nothing on the stack.
        boolean constructsSubclass = NULL_POINTER.equals(type.superName) && method.name.equals("<init>");
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction instanceof MethodInsnNode call && call.owner.equals(NULL_POINTER) && call.name.equals("<init>")) {
                if (!constructsSubclass) {
                    method.instructions.insert(call, foreseen());
                }
            } else if (instruction instanceof TypeInsnNode test && test.getOpcode() == Opcodes.INSTANCEOF && test.desc.equals(NULL_POINTER)) {
                method.instructions.insertBefore(test, foreseen());
            }
        }
    }

    private static void probeHandlers(MethodNode method) {
        // The types of a multi-catch share one handler. A finally block has no type.
        Map<LabelNode, Boolean> namesNullPointer = new LinkedHashMap<>();
        for (TryCatchBlockNode block : method.tryCatchBlocks) {
            if (block.type != null) {
                namesNullPointer.merge(block.handler, block.type.equals(NULL_POINTER), Boolean::logicalOr);
            }
        }
        namesNullPointer.forEach((handler, isForeseen) ->
                method.instructions.insertBefore(Bytecode.next(handler), isForeseen ? foreseen() : caught()));
    }

    private static InsnList foreseen() {
        return Bytecode.list(new InsnNode(Opcodes.DUP), Bytecode.call("Intent", "foreseen", "(Ljava/lang/Object;)V"));
    }

    private static InsnList caught() {
        return Bytecode.list(new InsnNode(Opcodes.DUP), Bytecode.call("NullDereferences", "caught", "(Ljava/lang/Throwable;)V"));
    }
}
