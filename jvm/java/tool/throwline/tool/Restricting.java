package throwline.tool;

import java.util.List;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Puts a call of {@code Restrictions} before each instruction that would end or stall a search's JVM, or is remembered. */
final class Restricting {
    private static final Pattern REFUSED = any(
            "java/lang/(System\\.exit|Runtime\\.(exit|halt|addShutdownHook))",
            "java/util/concurrent/\\w+\\.(submit|schedule.*|invoke.*|runAsync|supplyAsync)",
            "java/util/Timer\\..*");
    private static final Pattern SETS_GLOBAL = any("java/lang/System\\.(set.*|clearProperty)", "java/(util|net)/\\w+\\.setDefault");
    private static final Pattern BLOCKS = any(
            "java/lang/Thread\\.(sleep|join)",
            "java/lang/Object\\.wait",
            "java/util/concurrent/.*\\.(await.*|park.*|take.*|sleep|acquire.*|join)");
    private static final Pattern WAITS_FOR_RECEIVER = any("java/util/concurrent/(\\w*Future\\w*\\.(get|join)|CountDownLatch\\.await)");
    private static final Pattern STARTS_THREAD = any("java/lang/Thread\\.start", "java/util/concurrent/\\w*Executor\\w*\\.execute");

    private static final Pattern DRAWS = any(
            "java/(util|security)/.*Random\\w*\\.(next.*|ints|longs|doubles|generateSeed)",
            "java/lang/Math\\.random",
            "java/util/Collections\\.shuffle",
            "java(x/crypto|/security)/Key\\w*Generator\\.gen.*");

    private Restricting() {}

    static void add(MethodNode method) {
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            InsnList before = new InsnList();
            int opcode = instruction.getOpcode();
            if (opcode == Opcodes.NEWARRAY || opcode == Opcodes.ANEWARRAY) {
                before.add(Bytecode.list(new InsnNode(Opcodes.DUP), fence("allocates", "(I)V")));
            } else if (opcode == Opcodes.PUTSTATIC) {
                before.add(fence("leaveTrace", "()V"));
            } else if (instruction instanceof MethodInsnNode call) {
                fenceCall(method, call, before);
            }
            method.instructions.insertBefore(instruction, before);
        }
    }

    private static void fenceCall(MethodNode method, MethodInsnNode call, InsnList before) {
        String name = call.owner + "." + call.name;
        List<Type> operands = Bytecode.operands(call);
        boolean mayBeMock = call.getOpcode() == Opcodes.INVOKEINTERFACE;
        if (WAITS_FOR_RECEIVER.matcher(name).matches()) {
            fenceByReceiver("waitsFor", method, operands, before);
        } else if (mayBeMock && REFUSED.matcher(name).matches()) {
            fenceByReceiver("refuseUnlessMock", method, operands, before);
        } else if (mayBeMock && BLOCKS.matcher(name).matches()) {
            fenceByReceiver("waitsFor", method, operands, before);
        } else if (REFUSED.matcher(name).matches()) {
            before.add(fence("refuse", "()V"));
        } else if (SETS_GLOBAL.matcher(name).matches()) {
            before.add(fence("setsGlobal", "()V"));
        } else if (BLOCKS.matcher(name).matches()) {
            before.add(fence("blocks", "()V"));
        } else if (name.equals("javax/sql/DataSource.getConnection")) {
            fenceByReceiver("leaveTraceUnlessMock", method, operands, before);
        } else if (name.equals("java/lang/System.getenv")) {
            before.add(fence("readsVariable", "()V"));
        } else if (DRAWS.matcher(name).matches()) {
            before.add(fence("draws", "()V"));
        } else if (STARTS_THREAD.matcher(name).matches() && call.desc.equals("(Ljava/lang/Runnable;)V")) {
            redirect(call, "execute", "Ljava/util/concurrent/Executor;Ljava/lang/Runnable;");
        } else if (STARTS_THREAD.matcher(name).matches()) {
            operands.forEach(operand -> before.add(new InsnNode(Opcodes.POP)));
            redirect(call, "leaveTrace", "");
        } else if (name.matches("java/lang/System\\.(currentTimeMillis|nanoTime)")) {
            redirect(call, "now", "");
        } else if (name.matches("java/lang/Class(Loader)?\\.get(System)?Resource(s|AsStream)?")) {
            String check = call.owner.endsWith("Loader") ? "findsThroughLoader" : "findsResource";
            before.add(Bytecode.list(new InsnNode(Opcodes.DUP), fence(check, "(Ljava/lang/String;)V")));
        }
    }

    private static void fenceByReceiver(String check, MethodNode method, List<Type> operands, InsnList before) {
        before.add(Bytecode.copyOperands(method, operands, before).get(0));
        before.add(fence(check, "(Ljava/lang/Object;)V"));
    }

    /** The call keeps its result and takes the {@code parameters} of this descriptor. */
    private static void redirect(MethodInsnNode call, String to, String parameters) {
        MethodInsnNode other = fence(to, "(" + parameters + ")" + Type.getReturnType(call.desc).getDescriptor());
        call.setOpcode(Opcodes.INVOKESTATIC);
        call.owner = other.owner;
        call.name = other.name;
        call.desc = other.desc;
        call.itf = false;
    }

    private static MethodInsnNode fence(String method, String descriptor) {
        return Bytecode.call("Restrictions", method, descriptor);
    }

    static Pattern any(String... patterns) {
        return Pattern.compile(String.join("|", patterns));
    }
}
