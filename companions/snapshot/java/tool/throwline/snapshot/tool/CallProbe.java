package throwline.snapshot.tool;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.AnalyzerAdapter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.FrameNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.VarInsnNode;

/** Probes each call and field read of the library where it stands, so that no stack trace gains a frame. */
final class CallProbe {
    /** The types before an instruction, as a frame lists them. Both are null in a class that has no frames. */
    private record Place(AbstractInsnNode instruction, Api.Crossing crossing, int site, List<Object> locals, List<Object> stack) {}

    private CallProbe() {}

    /** Tells whether it added any. */
    static boolean add(String owner, MethodNode method, boolean hasFrames, String file, Api api) {
        if (List.of(method.instructions.toArray()).stream().allMatch(instruction -> crossing(instruction, api).isEmpty())) {
            return false;
        }
        Map<Label, LabelNode> labels = labels(method);
        AnalyzerAdapter types = hasFrames ? new AnalyzerAdapter(owner, method.access, method.name, method.desc, null) : null;
        List<Place> places = new ArrayList<>();
        int line = 0;
        for (AbstractInsnNode instruction : method.instructions) {
            line = instruction instanceof LineNumberNode number ? number.line : line;
            Optional<Api.Crossing> crossing = crossing(instruction, api);
            if (crossing.isPresent() && (types == null || types.locals != null)) {
                places.add(new Place(instruction, crossing.get(), api.add(crossing.get(), file, line, false),
                        types == null ? null : asFrame(types.locals, labels), types == null ? null : asFrame(types.stack, labels)));
            }
            if (types != null) {
                instruction.accept(types);
            }
        }
        int token = method.maxLocals;
        places.forEach(place -> probe(method, place, token));
        return true;
    }

    private static Optional<Api.Crossing> crossing(AbstractInsnNode instruction, Api api) {
        int opcode = instruction.getOpcode();
        if (instruction instanceof FieldInsnNode field && (opcode == Opcodes.GETFIELD || opcode == Opcodes.GETSTATIC)) {
            return api.call(new Member(field.owner, field.name, field.desc, 0), false);
        } else if (instruction instanceof MethodInsnNode call && !isEnumSwitch(call)) {
            return api.call(new Member(call.owner, call.name, call.desc, 0), opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE);
        }
        return Optional.empty();
    }

    /** The compiler's table absorbs a change of ordinals. */
    private static boolean isEnumSwitch(MethodInsnNode call) {
        return call.name.equals("ordinal") && call.getNext().getOpcode() == Opcodes.IALOAD;
    }

    /** A frame names an object under construction by the label of its {@code new}. */
    private static Map<Label, LabelNode> labels(MethodNode method) {
        for (AbstractInsnNode instruction : method.instructions.toArray()) {
            if (instruction.getOpcode() == Opcodes.NEW) {
                method.instructions.insertBefore(instruction, new LabelNode());
            }
        }
        Map<Label, LabelNode> labels = new HashMap<>();
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof LabelNode label) {
                labels.put(label.getLabel(), label);
            }
        }
        return labels;
    }

    private static List<Object> asFrame(List<Object> slots, Map<Label, LabelNode> labels) {
        List<Object> frame = new ArrayList<>();
        for (int i = 0; i < slots.size(); i += Emitter.size(slots.get(i))) {
            frame.add(slots.get(i) instanceof Label label ? labels.get(label) : slots.get(i));
        }
        return frame;
    }

    private static void probe(MethodNode method, Place place, int token) {
        Member member = place.crossing().member();
        int opcode = place.instruction().getOpcode();
        boolean isConstructor = member.name().equals("<init>");
        boolean hasReceiver = !isConstructor && opcode != Opcodes.INVOKESTATIC && opcode != Opcodes.GETSTATIC;
        Type[] arguments = member.isField() ? new Type[0] : Type.getArgumentTypes(member.descriptor());
        LabelNode start = new LabelNode();
        LabelNode end = new LabelNode();
        Emitter before = new Emitter(token);
        if (!isConstructor || mayCatchInConstructor(method, place, arguments.length)) {
            // The handler stands here, within the client's own try blocks, which must still catch what it rethrows.
            LabelNode handler = new LabelNode();
            LabelNode resume = new LabelNode();
            before.add(new JumpInsnNode(Opcodes.GOTO, resume)).add(handler).rethrow(place.locals()).add(resume);
            if (place.locals() != null) {
                before.add(new FrameNode(Opcodes.F_NEW, place.locals().size(), place.locals().toArray(), place.stack().size(), place.stack().toArray()));
            }
            method.tryCatchBlocks.add(0, new TryCatchBlockNode(start, end, handler, null));
        }
        int[] locals = new int[arguments.length];
        int next = token + 1;
        for (int i = arguments.length - 1; i >= 0; next += arguments[i--].getSize()) {
            locals[i] = next;
            before.add(new VarInsnNode(arguments[i].getOpcode(Opcodes.ISTORE), next));
        }
        method.maxLocals = Math.max(method.maxLocals, next);
        before.add(new InsnNode(hasReceiver ? Opcodes.DUP : Opcodes.ACONST_NULL));
        before.open(place.crossing().isLibrarys() ? "call" : "callIfLibrarys", place.site(), member);
        if (isConstructor) {
            before.add(new InsnNode(Opcodes.DUP));
        }
        for (int i = 0; i < arguments.length; i++) {
            before.argument(arguments[i], locals[i]).add(new VarInsnNode(arguments[i].getOpcode(Opcodes.ILOAD), locals[i]));
            if (arguments[i].getSort() >= Type.ARRAY) {
                // A test of weak references must find the object gone.
                before.add(new InsnNode(Opcodes.ACONST_NULL)).add(new VarInsnNode(Opcodes.ASTORE, locals[i]));
            }
        }
        Emitter after = new Emitter(token).add(end);
        if (isConstructor) {
            after.returned(Type.getObjectType(member.owner())).add(new InsnNode(Opcodes.POP));
        } else {
            after.returned(member.isField() ? Type.getType(member.descriptor()) : Type.getReturnType(member.descriptor()));
        }
        method.instructions.insertBefore(place.instruction(), before.add(start).code);
        method.instructions.insert(place.instruction(), after.code);
    }

    /** The verifier allows no handler around a constructor whose object is in a local, as with {@code super(...)}. */
    private static boolean mayCatchInConstructor(MethodNode method, Place place, int arguments) {
        if (place.locals() == null) {
            return !method.name.equals("<init>");
        }
        return !place.locals().contains(place.stack().get(place.stack().size() - arguments - 1));
    }
}
