package throwline.snapshot.tool;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/** Places all the probes of one class of the client. */
final class ClassProber {
    private ClassProber() {}

    /** Null if it needs none. What cannot take them is named in {@code skipped}. */
    static byte[] probe(String name, byte[] original, Api api, List<String> skipped) {
        Set<String> tooLarge = new HashSet<>();
        int sites = api.sites.size();
        while (true) {
            try {
                return rewritten(original, api, tooLarge);
            } catch (MethodTooLargeException failure) {
                api.keepFirst(sites);
                skipped.add(name.replace('/', '.') + "." + failure.getMethodName() + " is too large for probes");
                if (!tooLarge.add(failure.getMethodName() + failure.getDescriptor())) {
                    return null;
                }
            } catch (ClassTooLargeException | IllegalArgumentException failure) {
                api.keepFirst(sites);
                skipped.add(name.replace('/', '.') + " cannot take probes: " + failure.getMessage());
                return null;
            }
        }
    }

    private static byte[] rewritten(byte[] original, Api api, Set<String> leftOut) {
        ClassNode owner = new ClassNode();
        new ClassReader(original).accept(owner, ClassReader.EXPAND_FRAMES);
        // Such as the table of an enum switch, which reads every constant.
        if ((owner.access & Opcodes.ACC_SYNTHETIC) != 0) {
            return null;
        }
        boolean hasFrames = (owner.version & 0xFFFF) >= Opcodes.V1_6;
        String folder = owner.name.substring(0, owner.name.lastIndexOf('/') + 1);
        String file = owner.sourceFile == null ? owner.name.split("\\$")[0] + ".java" : folder + owner.sourceFile;
        Map<String, Member> lambdas = Lambdas.of(owner, api);
        boolean isChanged = false;
        for (MethodNode method : owner.methods) {
            if (method.instructions.size() == 0 || leftOut.contains(method.name + method.desc)) {
                continue;
            }
            isChanged |= CallProbe.add(owner.name, method, hasFrames, file, api);
            Member lambda = lambdas.get(method.name + method.desc);
            Optional<Api.Crossing> answered = lambda == null ? api.overridden(new Member(owner.name, method.name, method.desc, method.access))
                    : Optional.of(new Api.Crossing(lambda, api.isLibrarys(lambda.owner())));
            if (answered.isPresent()) {
                BodyProbe.callback(method, hasFrames, answered.get(), api.add(answered.get(), file, firstLine(method), true), lambda != null);
                isChanged = true;
            } else if (method.name.equals("<clinit>")) {
                BodyProbe.initialiser(owner.name, method, hasFrames);
                isChanged = true;
            }
        }
        if (!isChanged) {
            return null;
        }
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        owner.accept(writer);
        return writer.toByteArray();
    }

    private static int firstLine(MethodNode method) {
        for (AbstractInsnNode instruction : method.instructions) {
            if (instruction instanceof LineNumberNode number) {
                return number.line;
            }
        }
        return 0;
    }
}
