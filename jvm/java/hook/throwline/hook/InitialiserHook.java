package throwline.hook;

import java.util.function.UnaryOperator;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Makes a class with static state call {@code StaticState.initialised} as the last step of its initialiser. */
public final class InitialiserHook implements UnaryOperator<byte[]> {
    private static final String INITIALISER = "<clinit>";

    /** Returns null for a class that needs no change. */
    @Override
    public byte[] apply(byte[] classFile) {
        ClassReader reader = new ClassReader(classFile);
        ClassWriter writer = new ClassWriter(reader, 0);
        Rewriter rewriter = new Rewriter(writer);
        reader.accept(rewriter, 0);
        return rewriter.needsHook() ? writer.toByteArray() : null;
    }

    /** A class file lists its fields before its methods, so one pass is enough. */
    private static final class Rewriter extends ClassVisitor {
        private String className;
        private boolean canNameClass;
        private boolean hasState;
        private boolean hasInitialiser;

        Rewriter(ClassVisitor next) {
            super(Opcodes.ASM9, next);
        }

        boolean needsHook() {
            return hasState && canNameClass;
        }

        @Override
        public void visit(int version, int access, String name, String signature, String parent, String[] interfaces) {
            className = name;
            // Older class files cannot name a class as a constant.
            canNameClass = (version & 0xffff) >= Opcodes.V1_5;
            super.visit(version, access, name, signature, parent, interfaces);
        }

        @Override
        public FieldVisitor visitField(int access, String name, String descriptor, String signature, Object constant) {
            if ((access & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)) == Opcodes.ACC_STATIC && constant == null) {
                hasState = true;
            }
            return super.visitField(access, name, descriptor, signature, constant);
        }

        @Override
        public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] exceptions) {
            MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
            if (!needsHook() || !name.equals(INITIALISER)) {
                return next;
            }
            hasInitialiser = true;
            return new MethodVisitor(Opcodes.ASM9, next) {
                @Override
                public void visitInsn(int opcode) {
                    if (opcode == Opcodes.RETURN) {
                        super.visitLdcInsn(Type.getObjectType(className));
                        super.visitMethodInsn(Opcodes.INVOKESTATIC, "throwline/probe/StaticState", "initialised", "(Ljava/lang/Class;)V", false);
                    }
                    super.visitInsn(opcode);
                }

                @Override
                public void visitMaxs(int stack, int locals) {
                    super.visitMaxs(stack + 1, locals);
                }
            };
        }

        @Override
        public void visitEnd() {
            if (needsHook() && !hasInitialiser) {
                MethodVisitor initialiser = visitMethod(Opcodes.ACC_STATIC, INITIALISER, "()V", null, null);
                initialiser.visitCode();
                initialiser.visitInsn(Opcodes.RETURN);
                initialiser.visitMaxs(0, 0);
                initialiser.visitEnd();
            }
            super.visitEnd();
        }
    }
}
