package throwline.tool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Puts a call of {@code Conduct} before each call that changes a file, reaches out, or may go another way next time. */
final class Watching {
    private static final String CONDUCT = "Conduct";
    private static final Pattern REACHES_OUT = Fencing.any(
            "java/lang/(Runtime\\.exec|ProcessBuilder\\.start.*|ProcessHandle\\.destroy.*)",
            "java/net/(\\w*Socket\\.(<init>|connect|bind)|InetAddress\\.get(All)?ByName|http/HttpClient\\.send.*)",
            "java/nio/channels/\\w*(Socket|Datagram)Channel\\.open",
            "javax/net/(ssl/SSL)?(Server)?SocketFactory\\.create.*");
    private static final Pattern GAMBLES = Fencing.any(
            ".*[Rr]andom(?!Access).*",
            "java/lang/(System\\.(currentTimeMillis|nanoTime|identityHashCode)|Thread\\.start.*)",
            "java/time/.*\\.(now|system.*)",
            "java/util/(Calendar\\.getInstance|Collections\\.shuffle|Timer\\..*|.*\\.parallel.*)",
            "java/util/concurrent/\\w+\\.(submit|execute|schedule.*|invoke.*|\\w+Async)");

    record Request(Path classes, Path out) {}

    private Watching() {}

    /** Writes only the classes that gained a call, and returns their number. */
    static int watch(Request request) throws IOException {
        Files.createDirectories(request.out());
        int written = 0;
        for (ClassNode type : Bytecode.readAll(request.classes())) {
            written += add(type) && Bytecode.write(type, request.out()) ? 1 : 0;
        }
        return written;
    }

    static byte[] addTo(byte[] classFile) {
        ClassNode type = new ClassNode();
        new ClassReader(classFile).accept(type, ClassReader.EXPAND_FRAMES);
        add(type);
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        return writer.toByteArray();
    }

    private static boolean add(ClassNode type) {
        boolean hasChanged = false;
        for (MethodNode method : type.methods) {
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
                if (instruction instanceof MethodInsnNode call) {
                    InsnList before = before(method, call);
                    hasChanged |= before.size() > 0;
                    method.instructions.insertBefore(call, before);
                }
            }
        }
        return hasChanged;
    }

    private static InsnList before(MethodNode method, MethodInsnNode call) {
        InsnList before = new InsnList();
        String name = call.owner + "." + call.name;
        if (REACHES_OUT.matcher(name).matches()) {
            before.add(Bytecode.call(CONDUCT, "reachesOut", "()V"));
        } else if (GAMBLES.matcher(name).matches() || (name + call.desc).equals("java/util/Date.<init>()V")) {
            before.add(Bytecode.call(CONDUCT, "gambles", "()V"));
        } else {
            Fencing.checkFilesAndUrls(CONDUCT, method, call, before);
        }
        return before;
    }
}
