package throwline.inline.tool;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import throwline.tool.Bytecode;
import throwline.tool.FlowGraph;

/**
 * Puts a call of {@code Sampler} at the start of each method and handler and at each outcome of a branch, so that a
 * sample knows what it covered. A probe on each line would tell little more, and slows hot loops.
 */
final class Covering {
    private static final String SAMPLER = "throwline/inline/probe/Sampler";

    private int probes;

    /**
     * @param sampling copies of some of the {@code classes}, whose targets call the sampler
     * @param files a number for each source file with targets, by its path in the package tree
     * @param aimed gets the classes again, with the probe of a throw at each target, so that a search can aim at it
     * @param firstSite the number of that probe at the first target
     */
    record Request(Path classes, Path sampling, Map<String, Integer> files, Path out, Path aimed, int firstSite) {}

    private Covering() {}

    static int cover(Request request) throws IOException {
        Covering covering = new Covering();
        Map<String, ClassNode> plain = read(request);
        for (ClassNode type : read(request).values()) {
            String source = type.name.substring(0, type.name.lastIndexOf('/') + 1) + type.sourceFile;
            type.methods.forEach(method -> covering.addProbes(method, request.files().getOrDefault(source, 0)));
            // One that grows too large does without coverage.
            ClassNode written = Bytecode.write(type, request.out()) ? type : plain.get(type.name);
            if (written != type) {
                Bytecode.write(written, request.out());
            }
            written.methods.forEach(method -> markTargets(method, request.firstSite()));
            Bytecode.write(written, request.aimed());
        }
        return covering.probes;
    }

    private static Map<String, ClassNode> read(Request request) throws IOException {
        Map<String, ClassNode> types = new TreeMap<>();
        for (Path folder : List.of(request.classes(), request.sampling())) {
            Bytecode.readAll(folder).forEach(type -> types.put(type.name, type));
        }
        return types;
    }

    private void addProbes(MethodNode method, int file) {
        if (method.instructions.size() == 0) {
            return;
        }
        List<AbstractInsnNode> entries = new ArrayList<>(List.of(method.instructions.getFirst()));
        method.tryCatchBlocks.forEach(block -> entries.add(block.handler));
        method.instructions.forEach(node -> entries.addAll(FlowGraph.outcomes(node)));
        Set<AbstractInsnNode> starts = new HashSet<>();
        entries.forEach(entry -> starts.add(entry.getOpcode() < 0 ? Bytecode.next(entry) : entry));
        int line = 0;
        for (AbstractInsnNode node : method.instructions.toArray()) {
            line = node instanceof LineNumberNode number ? number.line : line;
            if (starts.contains(node)) {
                InsnList probe = Bytecode.list(new LdcInsnNode(probes++), new LdcInsnNode(file << 16 | line),
                        new MethodInsnNode(Opcodes.INVOKESTATIC, SAMPLER, "hit", "(II)V", false));
                // A frame names an object under construction by the label of its NEW.
                if (node.getOpcode() == Opcodes.NEW) {
                    method.instructions.insert(node, probe);
                } else {
                    method.instructions.insertBefore(node, probe);
                }
            }
        }
    }

    private static void markTargets(MethodNode method, int firstSite) {
        for (AbstractInsnNode node : method.instructions.toArray()) {
            if (node instanceof MethodInsnNode call && call.owner.equals(SAMPLER) && call.name.equals("begin")) {
                AbstractInsnNode target = call.getPrevious().getPrevious().getPrevious();
                int id = target instanceof LdcInsnNode constant ? (Integer) constant.cst
                        : target instanceof IntInsnNode push ? push.operand : target.getOpcode() - Opcodes.ICONST_0;
                method.instructions.insertBefore(call, Bytecode.list(new InsnNode(Opcodes.ACONST_NULL), new LdcInsnNode(firstSite + id),
                        Bytecode.callProbes("fire", "(Ljava/lang/Throwable;I)V")));
            }
        }
    }
}
