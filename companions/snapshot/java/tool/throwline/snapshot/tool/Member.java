package throwline.snapshot.tool;

import java.util.Arrays;
import java.util.stream.Collectors;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** A method, constructor or field. */
record Member(String owner, String name, String descriptor, int access) {
    boolean isField() {
        return !descriptor.startsWith("(");
    }

    boolean is(int flags) {
        return (access & flags) != 0;
    }

    Member in(String otherOwner) {
        return new Member(otherOwner, name, descriptor, access);
    }

    /** What a call and the method that answers it have in common. */
    int signature() {
        return (name + descriptor).hashCode();
    }

    /** As users see it: {@code a.B.parse(String, int)}, {@code a.B.new()} or {@code a.B.FIELD}. */
    String title() {
        return owner.replace('/', '.') + "." + shortTitle();
    }

    /** With its modifiers and type: {@code static int parse(String, int)}. */
    String declaration() {
        Type type = isField() ? Type.getType(descriptor) : Type.getReturnType(descriptor);
        return (is(Opcodes.ACC_STATIC) ? "static " : "") + (name.equals("<init>") ? "" : simpleName(type) + " ") + shortTitle();
    }

    private String shortTitle() {
        return isField() ? name : Arrays.stream(Type.getArgumentTypes(descriptor)).map(Member::simpleName)
                .collect(Collectors.joining(", ", (name.equals("<init>") ? "new" : name) + "(", ")"));
    }

    private static String simpleName(Type type) {
        return type.getClassName().substring(type.getClassName().lastIndexOf('.') + 1);
    }
}
