package throwline.snapshot.tool;

import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Probes the start and each end of a whole method: a callback or a static initialiser. */
final class BodyProbe {
    private BodyProbe() {}

    /** {@code method} answers {@code crossing}. A lambda has no receiver, and what it captures is no argument. */
    static void callback(MethodNode method, boolean hasFrames, Api.Crossing crossing, int site, boolean isLambda) {
        Emitter entry = new Emitter(method.maxLocals);
        entry.add(isLambda ? new InsnNode(Opcodes.ACONST_NULL) : new VarInsnNode(Opcodes.ALOAD, 0));
        entry.open(crossing.isLibrarys() ? "declaredCallback" : "callback", site, crossing.member());
        Type[] parameters = Type.getArgumentTypes(method.desc);
        int captured = parameters.length - Type.getArgumentCount(crossing.member().descriptor());
        int local = (method.access & Opcodes.ACC_STATIC) == 0 ? 1 : 0;
        for (int i = 0; i < parameters.length; local += parameters[i++].getSize()) {
            if (i >= captured) {
                entry.argument(parameters[i], local);
            }
        }
        surround(method, hasFrames, entry);
    }

    static void initialiser(String owner, MethodNode method, boolean hasFrames) {
        surround(method, hasFrames, new Emitter(method.maxLocals).openInitialiser(owner.replace('/', '.')));
    }

    private static void surround(MethodNode method, boolean hasFrames, Emitter entry) {
        int token = method.maxLocals++;
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction instanceof FrameNode frame) {
                frame.local = entry.withToken(frame.local);
            } else if (instruction.getOpcode() >= Opcodes.IRETURN && instruction.getOpcode() <= Opcodes.RETURN) {
                method.instructions.insertBefore(instruction, new Emitter(token).returned(Type.getReturnType(method.desc)).code);
            }
        }
        LabelNode start = new LabelNode();
        LabelNode handler = new LabelNode();
        method.instructions.insert(entry.add(start).code);
        method.instructions.add(new Emitter(token).add(handler).rethrow(hasFrames ? List.of() : null).code);
        method.tryCatchBlocks.add(new TryCatchBlockNode(start, handler, handler, null));
    }
}
