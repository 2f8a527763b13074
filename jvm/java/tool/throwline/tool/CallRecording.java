package throwline.tool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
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
import org.objectweb.asm.tree.TypeInsnNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Writes a copy of test classes that tells {@code Recorder} of each call which a new test could repeat. */
final class CallRecording {
    private static final Pattern VARIES = Pattern.compile(
            "java/lang/(System\\.(currentTimeMillis|nanoTime)|Math\\.random)|.*Random\\w*\\..*|java/util/UUID\\.randomUUID"
            // These libraries fill objects with random values.
            + "|(org/instancio|uk/co/jemos/podam|com/navercorp/fixturemonkey|net/datafaker|com/github/javafaker)/.*");

    private static final Pattern READS_CLOCK = Pattern.compile(
            "java/time/\\w+\\.now\\(.*|java/util/Calendar\\.getInstance\\(.*|java/util/Date\\.<init>\\(\\)V");
    /** These turn a time into a number or a text. */
    private static final Pattern SPELLS_TIME = Pattern.compile(
            "java/(time/.*|util/(Date|Calendar)|sql/(Date|Time|Timestamp)|text/\\w*Format)\\..*\\)([IJ]|Ljava/lang/String;)");

    private final Set<String> testClasses;
    private final Pattern repeatable;

    /**
     * @param testClasses the binary names of the classes that hold tests or are their bases
     * @param repeatable matches the binary names of the classes whose members are recorded
     */
    record Request(Path classes, Path out, Set<String> testClasses, String repeatable) {}

    private CallRecording(Request request) {
        testClasses = request.testClasses();
        repeatable = Pattern.compile(request.repeatable());
    }

    /** Returns how many classes were written. The others run as they are. */
    static int add(Request request) throws IOException {
        Files.createDirectories(request.out());
        CallRecording recording = new CallRecording(request);
        int written = 0;
        for (ClassNode type : Bytecode.readAll(request.classes())) {
            if (recording.testClasses.contains(type.name.replace('/', '.'))) {
                type.methods.forEach(recording::record);
                written += Bytecode.write(type, request.out()) ? 1 : 0;
            }
        }
        return written;
    }

    private void record(MethodNode method) {
        // For each NEW that awaits its constructor, whether the object stays on the stack. Eclipse's compiler drops an
        // unused one, and this(...) and super(...) have no NEW at all.
        Deque<Boolean> unconstructed = new ArrayDeque<>();
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction.getOpcode() == Opcodes.NEW) {
                unconstructed.push(Bytecode.next(instruction).getOpcode() == Opcodes.DUP);
            } else if (instruction instanceof MethodInsnNode call) {
                boolean isNew = call.name.equals("<init>") && Boolean.TRUE.equals(unconstructed.poll());
                String signature = call.owner + "." + call.name + call.desc;
                if (VARIES.matcher(call.owner + "." + call.name).matches()) {
                    method.instructions.insertBefore(call, Bytecode.call("Recorder", "stop", "()V"));
                } else if (READS_CLOCK.matcher(signature).matches()) {
                    method.instructions.insertBefore(call, Bytecode.call("Recorder", "readsClock", "()V"));
                } else if (SPELLS_TIME.matcher(signature).matches()) {
                    method.instructions.insertBefore(call, Bytecode.call("Recorder", "spellsTime", "()V"));
                } else if (isRecorded(call.owner) && (isNew || call.getOpcode() != Opcodes.INVOKESPECIAL)) {
                    Type result = isNew ? Type.getObjectType(call.owner) : Type.getReturnType(call.desc);
                    record(method, call, Bytecode.key(call.owner, call.name, call.desc), Bytecode.operands(call), result);
                } else if (isHelper(call)) {
                    String key = "@" + Bytecode.key(call.owner, call.name, call.desc);
                    record(method, call, key, List.of(Type.getArgumentTypes(call.desc)), Type.getReturnType(call.desc));
                }
            } else if (instruction instanceof FieldInsnNode field && readsOwnObject(field)) {
                record(method, field, "@" + field.name, List.of(Type.getObjectType(field.owner)), Type.getType(field.desc));
            } else if (instruction instanceof FieldInsnNode field && isRecorded(field.owner) && field.getOpcode() != Opcodes.PUTSTATIC) {
                boolean isWrite = field.getOpcode() == Opcodes.PUTFIELD;
                List<Type> operands = new ArrayList<>();
                if (field.getOpcode() != Opcodes.GETSTATIC) {
                    operands.add(Type.getObjectType(field.owner));
                }
                if (isWrite) {
                    operands.add(Type.getType(field.desc));
                }
                String key = field.owner.replace('/', '.') + "#" + field.name + (isWrite ? "=" : "");
                record(method, field, key, operands, isWrite ? Type.VOID_TYPE : Type.getType(field.desc));
            }
        }
        if (isTest(method)) {
            method.instructions.insert(Bytecode.call("Recorder", "beginsBody", "()V"));
        }
    }

    private static boolean isTest(MethodNode method) {
        return method.instructions.size() > 0 && method.visibleAnnotations != null
                && method.visibleAnnotations.stream().anyMatch(annotation -> annotation.desc.endsWith("Test;"));
    }

    /** Whether a test reads an object from one of its class's fields. javac's own fields have a dollar sign. */
    private boolean readsOwnObject(FieldInsnNode field) {
        return field.getOpcode() == Opcodes.GETFIELD && testClasses.contains(field.owner.replace('/', '.'))
                && field.desc.startsWith("L") && !field.name.contains("$");
    }

    /** Whether a test has a method of its own class make an object. */
    private boolean isHelper(MethodInsnNode call) {
        return testClasses.contains(call.owner.replace('/', '.')) && !call.name.contains("$")
                && Type.getReturnType(call.desc).getSort() == Type.OBJECT;
    }

    private boolean isRecorded(String owner) {
        String name = owner.replace('/', '.');
        return !testClasses.contains(name) && !name.startsWith("[") && repeatable.matcher(name).matches();
    }

    private static void record(MethodNode method, AbstractInsnNode use, String key, List<Type> operands, Type result) {
        InsnList before = new InsnList();
        List<VarInsnNode> loads = Bytecode.copyOperands(method, operands, before);
        InsnList after = Bytecode.list(
                new InsnNode(result.getSort() >= Type.ARRAY ? Opcodes.DUP : Opcodes.ACONST_NULL),
                new LdcInsnNode(key),
                new LdcInsnNode(operands.size()),
                new TypeInsnNode(Opcodes.ANEWARRAY, "java/lang/Object"));
        for (int i = 0; i < operands.size(); i++) {
            after.add(Bytecode.list(new InsnNode(Opcodes.DUP), new LdcInsnNode(i), loads.get(i)));
            box(operands.get(i), after);
            after.add(new InsnNode(Opcodes.AASTORE));
        }
        after.add(Bytecode.call("Recorder", "called", "(Ljava/lang/Object;Ljava/lang/String;[Ljava/lang/Object;)V"));
        method.instructions.insertBefore(use, before);
        method.instructions.insert(use, after);
    }

    private static void box(Type type, InsnList code) {
        if (type.getSort() < Type.ARRAY) {
            String box = "java/lang/" + List.of("Void", "Boolean", "Character", "Byte", "Short", "Integer", "Float", "Long", "Double").get(type.getSort());
            code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, box, "valueOf", "(" + type.getDescriptor() + ")L" + box + ";", false));
        }
    }
}
