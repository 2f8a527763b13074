package throwline.tool;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;

/** Small conveniences over ASM's tree API. */
final class Bytecode {
    static final String THROWABLE = "java/lang/Throwable";

    private Bytecode() {}

    /** The first real instruction after {@code node}, past labels, frames and line numbers. */
    static AbstractInsnNode next(AbstractInsnNode node) {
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

    static MethodInsnNode callProbes(String method, String descriptor) {
        return new MethodInsnNode(Opcodes.INVOKESTATIC, "throwline/probe/Probes", method, descriptor, false);
    }

    static InsnList list(AbstractInsnNode... instructions) {
        InsnList list = new InsnList();
        for (AbstractInsnNode instruction : instructions) {
            list.add(instruction);
        }
        return list;
    }
}
