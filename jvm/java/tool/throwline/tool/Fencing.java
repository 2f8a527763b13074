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
import org.objectweb.asm.tree.VarInsnNode;

/** Puts a call of {@code Fence} before each instruction that reaches outside the JVM, waits, or is remembered. */
final class Fencing {
    private static final Pattern REFUSED = any(
            "java/lang/System\\.(exit|load|loadLibrary)",
            "java/lang/Runtime\\.(exit|halt|exec|addShutdownHook|load|loadLibrary)",
            "java/lang/ProcessBuilder\\.start.*",
            "java/lang/ProcessHandle\\.destroy.*",
            "java/net/(\\w*Socket|Inet[46]?Address|InetSocketAddress|http/HttpClient)\\..*",
            "java/nio/channels/\\w*(Socket|Datagram)Channel\\..*",
            "java/util/concurrent/\\w+\\.(submit|schedule.*|invoke.*|runAsync|supplyAsync)",
            "(java/util/(Timer|prefs/\\w+)|java/sql/DriverManager|java/awt/(Desktop|Robot)|javax/naming/InitialContext)\\..*",
            "java/nio/file/(Files\\.create(Symbolic)?Link|FileSystems\\.newFileSystem)");
    private static final Pattern SETS_GLOBAL = any("java/lang/System\\.(set.*|clearProperty)", "java/(util|net)/\\w+\\.setDefault");
    private static final Pattern BLOCKS = any(
            "java/lang/Thread\\.(sleep|join)",
            "java/lang/Object\\.wait",
            "java/util/concurrent/.*\\.(await.*|park.*|take.*|sleep|acquire.*|join)",
            "java/util/concurrent/\\w*Future\\w*\\.get");
    private static final Pattern STARTS_THREAD = any("java/lang/Thread\\.start", "java/util/concurrent/\\w*Executor\\w*\\.execute");
    private static final Pattern READS = any(
            "java/io/File\\.(list.*|exists|is(Directory|File|Hidden)|length|can.*|lastModified)",
            "java/(io/File(InputStream|Reader)|util/(zip/Zip|jar/Jar)File)\\.<init>",
            "java/nio/file/Files\\.(read.*|is.*|exists|notExists|size|get.*|list|lines|walk.*|find|probe.*|mismatch)",
            "java/nio/file/Files\\.new(InputStream|BufferedReader|DirectoryStream)");
    private static final Pattern WRITES = any(
            "java/io/File\\.(delete.*|mkdirs?|create.*|renameTo|set.*)",
            "java/(io/(FileOutputStream|FileWriter|PrintWriter|PrintStream)|util/(Formatter|logging/FileHandler))\\.<init>",
            "java/nio/(file/Files\\..*|channels/\\w*FileChannel\\.open)");
    private static final Pattern CONNECTS = any("java/net/URL\\.(open.*|getContent)");

    private Fencing() {}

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
        if (REFUSED.matcher(name).matches()) {
            before.add(fence("refuse", "()V"));
        } else if (SETS_GLOBAL.matcher(name).matches()) {
            before.add(fence("setsGlobal", "()V"));
        } else if (BLOCKS.matcher(name).matches()) {
            before.add(fence("blocks", "()V"));
        } else if (STARTS_THREAD.matcher(name).matches()) {
            operands.forEach(operand -> before.add(new InsnNode(Opcodes.POP)));
            redirect(call, "leaveTrace");
        } else if (name.matches("java/lang/System\\.(currentTimeMillis|nanoTime)")) {
            redirect(call, "now");
        } else if (name.matches("java/lang/Class(Loader)?\\.get(System)?Resource(s|AsStream)?")) {
            String check = call.owner.endsWith("Loader") ? "findsThroughLoader" : "findsResource";
            before.add(Bytecode.list(new InsnNode(Opcodes.DUP), fence(check, "(Ljava/lang/String;)V")));
        } else {
            checkFilesAndUrls("Fence", method, call, before);
        }
    }

    /** Hands a call's files or URL to the class {@code guard}: its reads, writes, opens or connects. */
    static void checkFilesAndUrls(String guard, MethodNode method, MethodInsnNode call, InsnList before) {
        String name = call.owner + "." + call.name;
        List<Type> operands = Bytecode.operands(call);
        if (!name.startsWith("java")) {
            // A library's own code has no fence, so a file may not be handed to one that changes files.
            if (call.name.matches("(?i)(force|touch|delete|clean|move|copy|write|create).*")) {
                checkFiles(guard, method, call, "writes", before);
            }
        } else if (name.equals("java/io/RandomAccessFile.<init>")) {
            Bytecode.copyOperands(method, operands, before).forEach(before::add);
            before.add(Bytecode.call(guard, "opens", "(Ljava/lang/Object;Ljava/lang/String;)V"));
        } else if (CONNECTS.matcher(name).matches()) {
            before.add(Bytecode.copyOperands(method, operands, before).get(0));
            before.add(Bytecode.call(guard, "connects", "(Ljava/lang/Object;)V"));
        } else if (READS.matcher(name).matches()) {
            checkFiles(guard, method, call, "reads", before);
        } else if (WRITES.matcher(name).matches()) {
            checkFiles(guard, method, call, "writes", before);
        }
    }

    private static void checkFiles(String guard, MethodNode method, MethodInsnNode call, String check, InsnList before) {
        List<Type> operands = Bytecode.operands(call);
        List<VarInsnNode> loads = null;
        for (int i = 0; i < operands.size(); i++) {
            String type = operands.get(i).getClassName();
            boolean isName = i == 0 && call.name.equals("<init>") && type.equals("java.lang.String");
            boolean isSource = i == 0 && call.name.startsWith("copy");
            if (isName || type.equals("java.io.File") || type.equals("java.nio.file.Path")) {
                loads = loads == null ? Bytecode.copyOperands(method, operands, before) : loads;
                before.add(Bytecode.list(loads.get(i), Bytecode.call(guard, isSource ? "reads" : check, "(Ljava/lang/Object;)V")));
            }
        }
    }

    /** The call keeps its result and loses its operands. */
    private static void redirect(MethodInsnNode call, String to) {
        MethodInsnNode other = fence(to, "()" + Type.getReturnType(call.desc).getDescriptor());
        call.setOpcode(Opcodes.INVOKESTATIC);
        call.owner = other.owner;
        call.name = other.name;
        call.desc = other.desc;
        call.itf = false;
    }

    private static MethodInsnNode fence(String method, String descriptor) {
        return Bytecode.call("Fence", method, descriptor);
    }

    static Pattern any(String... patterns) {
        return Pattern.compile(String.join("|", patterns));
    }
}
