package throwline.snapshot.tool;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** The instructions that call {@code throwline.snapshot.probe.Boundary}. Its token is kept in the local {@code token}. */
final class Emitter {
    private static final String BOUNDARY = "throwline/snapshot/probe/Boundary";
    private static final String OBJECT = "Ljava/lang/Object;";
    /** By {@link Type#getSort}. */
    private static final List<String> BOXES = List.of("Void", "Boolean", "Character", "Byte", "Short", "Integer", "Float", "Long", "Double");

    final InsnList code = new InsnList();
    private final int token;

    Emitter(int token) {
        this.token = token;
    }

    Emitter add(AbstractInsnNode instruction) {
        code.add(instruction);
        return this;
    }

    /** Takes the receiver from the stack. */
    Emitter open(String probe, int site, Member member) {
        add(new LdcInsnNode(site)).add(new LdcInsnNode(member.signature()));
        return invoke(probe, "(" + OBJECT + "II)" + OBJECT).add(new VarInsnNode(Opcodes.ASTORE, token));
    }

    Emitter openInitialiser(String className) {
        add(new LdcInsnNode(className));
        return invoke("initialiser", "(Ljava/lang/String;)" + OBJECT).add(new VarInsnNode(Opcodes.ASTORE, token));
    }

    Emitter argument(Type type, int local) {
        return add(new VarInsnNode(type.getOpcode(Opcodes.ILOAD), local)).box(type).report("argument", OBJECT);
    }

    /** Leaves the result on the stack. */
    Emitter returned(Type type) {
        if (type.getSort() == Type.VOID) {
            return report("ended", "");
        }
        return add(new InsnNode(type.getSize() == 2 ? Opcodes.DUP2 : Opcodes.DUP)).box(type).report("returned", OBJECT);
    }

    /** The body of a handler. {@code locals} is null in a class that has no frames. */
    Emitter rethrow(List<Object> locals) {
        if (locals != null) {
            List<Object> all = withToken(locals);
            add(new FrameNode(Opcodes.F_NEW, all.size(), all.toArray(), 1, new Object[] {"java/lang/Throwable"}));
        }
        return add(new InsnNode(Opcodes.DUP)).report("threw", "Ljava/lang/Throwable;").add(new InsnNode(Opcodes.ATHROW));
    }

    /** A frame's locals, up to and with the token. */
    List<Object> withToken(List<Object> locals) {
        List<Object> all = new ArrayList<>(locals);
        for (int slots = locals.stream().mapToInt(Emitter::size).sum(); slots < token; slots++) {
            all.add(Opcodes.TOP);
        }
        all.add("java/lang/Object");
        return all;
    }

    static int size(Object frameType) {
        return Opcodes.LONG.equals(frameType) || Opcodes.DOUBLE.equals(frameType) ? 2 : 1;
    }

    private Emitter report(String probe, String value) {
        return add(new VarInsnNode(Opcodes.ALOAD, token)).invoke(probe, "(" + value + OBJECT + ")V");
    }

    private Emitter invoke(String probe, String descriptor) {
        return add(new MethodInsnNode(Opcodes.INVOKESTATIC, BOUNDARY, probe, descriptor, false));
    }

    private Emitter box(Type type) {
        if (type.getSort() >= Type.ARRAY) {
            return this;
        }
        String box = "java/lang/" + BOXES.get(type.getSort());
        return add(new MethodInsnNode(Opcodes.INVOKESTATIC, box, "valueOf", "(" + type.getDescriptor() + ")L" + box + ";", false));
    }
}
