package throwline.snapshot.tool;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/** Finds the lambdas of a class. A method reference has no body to probe, so it is made a lambda first. */
final class Lambdas {
    private Lambdas() {}

    /** By the name and descriptor of each body, the interface's method that it implements. */
    static Map<String, Member> of(ClassNode owner, Api api) {
        Map<String, Member> bodies = new HashMap<>();
        for (MethodNode method : List.copyOf(owner.methods)) {
            int line = 0;
            for (AbstractInsnNode instruction : method.instructions) {
                line = instruction instanceof LineNumberNode number ? number.line : line;
                if (instruction instanceof InvokeDynamicInsnNode made && made.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")) {
                    Handle body = (Handle) made.bsmArgs[1];
                    boolean isLambda = body.getOwner().equals(owner.name) && body.getName().contains("lambda$");
                    // A serialisable reference is found again by the name of its target.
                    if (!isLambda && made.bsm.getName().equals("metafactory") && isOfInterest(body, api)) {
                        body = addCaller(owner, made, body, line);
                        made.bsmArgs[1] = body;
                    } else if (!isLambda) {
                        continue;
                    }
                    String type = Type.getReturnType(made.desc).getInternalName();
                    bodies.put(body.getName() + body.getDesc(), new Member(type, made.name, ((Type) made.bsmArgs[0]).getDescriptor(), 0));
                }
            }
        }
        return bodies;
    }

    private static boolean isOfInterest(Handle target, Api api) {
        boolean isVirtual = target.getTag() == Opcodes.H_INVOKEVIRTUAL || target.getTag() == Opcodes.H_INVOKEINTERFACE;
        return target.getTag() != Opcodes.H_INVOKESPECIAL && (api.isClients(target.getOwner())
                || api.call(new Member(target.getOwner(), target.getName(), target.getDesc(), 0), isVirtual).isPresent());
    }

    private static Handle addCaller(ClassNode owner, InvokeDynamicInsnNode made, Handle target, int line) {
        boolean isConstructor = target.getTag() == Opcodes.H_NEWINVOKESPECIAL;
        List<Type> parameters = new ArrayList<>(List.of(Type.getArgumentTypes(target.getDesc())));
        if (!isConstructor && target.getTag() != Opcodes.H_INVOKESTATIC) {
            parameters.add(0, Type.getObjectType(target.getOwner()));
        }
        // The factory wants the captured types exactly.
        Type[] captured = Type.getArgumentTypes(made.desc);
        for (int i = 0; i < captured.length; i++) {
            parameters.set(i, captured[i]);
        }
        Type result = isConstructor ? Type.getObjectType(target.getOwner()) : Type.getReturnType(target.getDesc());
        MethodNode caller = new MethodNode(Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC,
                "lambda$throwline$" + owner.methods.size(), Type.getMethodDescriptor(result, parameters.toArray(Type[]::new)), null, null);
        Label start = new Label();
        caller.visitLabel(start);
        caller.visitLineNumber(line, start);
        if (isConstructor) {
            caller.visitTypeInsn(Opcodes.NEW, target.getOwner());
            caller.visitInsn(Opcodes.DUP);
        }
        for (Type parameter : parameters) {
            caller.visitVarInsn(parameter.getOpcode(Opcodes.ILOAD), caller.maxLocals);
            caller.maxLocals += parameter.getSize();
        }
        int opcode = switch (target.getTag()) {
            case Opcodes.H_INVOKESTATIC -> Opcodes.INVOKESTATIC;
            case Opcodes.H_INVOKEVIRTUAL -> Opcodes.INVOKEVIRTUAL;
            case Opcodes.H_INVOKEINTERFACE -> Opcodes.INVOKEINTERFACE;
            default -> Opcodes.INVOKESPECIAL;
        };
        caller.visitMethodInsn(opcode, target.getOwner(), target.getName(), target.getDesc(), target.isInterface());
        caller.visitInsn(result.getOpcode(Opcodes.IRETURN));
        owner.methods.add(caller);
        return new Handle(Opcodes.H_INVOKESTATIC, owner.name, caller.name, caller.desc, (owner.access & Opcodes.ACC_INTERFACE) != 0);
    }
}
