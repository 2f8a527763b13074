package throwline.tool.lines;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;
import throwline.tool.Bytecode;

/** Gives classes that were built without line tables those of a second compilation, wherever the code is the same. */
public final class LineTables {
    private LineTables() {}

    /** @param twins the same sources, compiled with line tables */
    public record Request(Path classes, Path twins, Path out) {}

    /** Returns how many classes it wrote. */
    public static int add(Request request) throws IOException {
        Files.createDirectories(request.out());
        Map<String, ClassNode> twins = new HashMap<>();
        Bytecode.readAll(request.twins()).forEach(twin -> twins.put(twin.name, twin));
        int written = 0;
        for (ClassNode type : Bytecode.readAll(request.classes())) {
            ClassNode twin = twins.get(type.name);
            if (twin != null) {
                type.sourceFile = twin.sourceFile;
                for (MethodNode method : type.methods) {
                    twin.methods.stream()
                            .filter(other -> other.name.equals(method.name) && other.desc.equals(method.desc))
                            .forEach(other -> copyLines(other, method));
                }
            }
            written += Bytecode.write(type, request.out()) ? 1 : 0;
        }
        return written;
    }

    private static void copyLines(MethodNode from, MethodNode to) {
        List<AbstractInsnNode> code = instructions(to);
        if (!opcodes(instructions(from)).equals(opcodes(code)) || hasLines(to)) {
            return;
        }
        int position = 0;
        for (AbstractInsnNode node : from.instructions) {
            if (node instanceof LineNumberNode number) {
                LabelNode start = new LabelNode();
                to.instructions.insertBefore(code.get(position), Bytecode.list(start, new LineNumberNode(number.line, start)));
            } else if (node.getOpcode() >= 0) {
                position++;
            }
        }
    }

    private static boolean hasLines(MethodNode method) {
        return List.of(method.instructions.toArray()).stream().anyMatch(node -> node instanceof LineNumberNode);
    }

    /** Without labels, frames and line numbers. */
    private static List<AbstractInsnNode> instructions(MethodNode method) {
        List<AbstractInsnNode> real = new ArrayList<>(List.of(method.instructions.toArray()));
        real.removeIf(node -> node.getOpcode() < 0);
        return real;
    }

    private static List<Integer> opcodes(List<AbstractInsnNode> instructions) {
        return instructions.stream().map(AbstractInsnNode::getOpcode).toList();
    }
}
